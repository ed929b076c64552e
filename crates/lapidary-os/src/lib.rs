//! What Lapidary asks of the operating system.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.

pub mod files;
pub mod interruption;
pub mod threads;
