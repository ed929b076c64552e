//! What Lapidary asks of the operating system. This crate is internal, and has no stable API.

pub mod files;
pub mod interruption;
pub mod threads;
