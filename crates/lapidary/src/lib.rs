//! An optimizing middle end.

pub mod cli;
