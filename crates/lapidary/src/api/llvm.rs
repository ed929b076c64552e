//! Reads and writes the text form of LLVM IR.

pub use lapidary_llvm::*;
