//! Lapidary's IR: SSA with block arguments, nested regions and an open set of ops.

pub use lapidary_ir::*;
