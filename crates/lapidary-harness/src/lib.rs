//! Builds and runs programs for Lapidary's tests and benchmarks.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.

pub mod kernels;
pub mod languages;
pub mod process;
pub mod workshop;
