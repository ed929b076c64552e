//! Lapidary's pass manager.

pub use lapidary_pass::*;
