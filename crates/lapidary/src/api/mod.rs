//! The promised part of each inner crate. `cargo xtask api` guards it.
//!
//! Rustdoc puts a comment on a `pub use` before the item's own, so each starts with a summary.

pub mod analysis;
pub mod interp;
pub mod ir;
pub mod llvm;
pub mod mlir;
pub mod pass;
#[cfg(feature = "polyhedral")]
pub mod poly;
pub mod transforms;
