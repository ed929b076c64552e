//! Reads and writes MLIR 22's text format.
//!
//! The dialects builtin, func, arith, math, cf, scf, memref, affine and ub have their custom syntax;
//! any other has the generic one.
//!
//! Function bodies are read and written on the current rayon pool. For deeply nested input, its
//! threads and the calling one need stacks of [`STACK_SIZE`](crate::ir::STACK_SIZE).

/// Turns text into a module.
///
/// ```
/// let text = b"func.func @id(%x: i32) -> i32 { return %x : i32 }";
/// let module = lapidary::mlir::read(text, Default::default())?;
/// lapidary::ir::verify_module(&module)?;
/// assert_eq!(module.bodies().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_mlir::read;
/// Turns text into a module, with options.
///
/// ```
/// use lapidary::mlir::{self, ReadOptions, WriteOptions};
///
/// let mut reading = ReadOptions::default();
/// reading.locate_in = Some("in.mlir");
/// let module = mlir::read_with(b"func.func private @f()", Default::default(), &reading)?;
///
/// let (mut writing, mut text) = (WriteOptions::new(), Vec::new());
/// writing.debug_info = true;
/// mlir::write(&module, writing, &mut text)?;
/// assert!(String::from_utf8(text)?.contains(r#"@f() loc("in.mlir":1:1)"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_mlir::read_with;
/// Turns a module into text.
///
/// ```
/// let module = lapidary::mlir::read(b"func.func private @f(i32)", Default::default())?;
/// let mut text = Vec::new();
/// lapidary::mlir::write(&module, Default::default(), &mut text)?;
/// assert_eq!(text, b"module {\n  func.func private @f(i32)\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_mlir::write;
/// Turns one function into text.
///
/// ```
/// let module = lapidary::mlir::read(b"func.func @f() { return }", Default::default())?;
/// let (symbol, body) = module.bodies().next().unwrap();
/// let text = lapidary::mlir::write_function(body, module.symbols(), symbol).unwrap();
/// assert_eq!(text, b"func.func @f() {\n  return\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_mlir::write_function;
pub use lapidary_mlir::{ReadOptions, WriteOptions};
