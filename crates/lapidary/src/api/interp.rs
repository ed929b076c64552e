//! The reference interpreter: the executable meaning of Lapidary's IR.

pub use lapidary_interp::*;
