//! Reads and writes MLIR 22's text format.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! The dialects builtin, func, arith, math, cf, scf, memref, affine and ub have their custom syntax;
//! any other has the generic one. [`lapidary_ir::dialects`] says how they are held.
//!
//! ```
//! let source = b"func.func @id(%x: i32) -> i32 { return %x : i32 }";
//! let module = lapidary_mlir::read(source, Default::default())?;
//! lapidary_ir::verify_module(&module)?;
//! let mut text = Vec::new();
//! lapidary_mlir::write(&module, lapidary_mlir::WriteOptions::default(), &mut text)?;
//! assert!(text.starts_with(b"module {\n  func.func @id(%x: i32) -> i32 {\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Function bodies are read and written on rayon's threads. Deeply nested input needs those, and
//! the calling thread, to have a stack of [`lapidary_ir::STACK_SIZE`].

mod embed;
mod float;
mod read;
mod syntax;
mod write;

pub use read::{ReadOptions, SPLIT_MARKER, read, read_with, split};
pub use write::{WriteOptions, write, write_function};
