//! Builds and runs programs for Lapidary's tests and benchmarks.

pub mod kernels;
pub mod languages;
pub mod process;
pub mod workshop;
