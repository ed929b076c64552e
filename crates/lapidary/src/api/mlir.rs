//! Reads and writes MLIR 22's text format.

pub use lapidary_mlir::*;
