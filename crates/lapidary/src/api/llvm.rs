//! Reads and writes the text form of LLVM IR.
//!
//! Both directions work in parallel on the current rayon pool, and give the same result on any
//! number of threads. For deeply nested input, those threads and the calling one need stacks of
//! [`STACK_SIZE`](crate::ir::STACK_SIZE).

/// Why a module could not be written.
///
/// ```
/// use lapidary::llvm::{self, WriteError};
///
/// let text = b"func.func private @f(memref<4xf32>)";
/// let module = lapidary::mlir::read(text, Default::default())?;
/// let error = llvm::write(&module, &mut Vec::new()).unwrap_err();
/// assert!(matches!(error, WriteError::Unspellable(_)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_llvm::WriteError;
/// Turns text into a module.
///
/// ```
/// let text = b"define i8 @same(i8 %x) {\n  ret i8 %x\n}";
/// let module = lapidary::llvm::read(text, Default::default())?;
/// lapidary::ir::verify_module(&module)?;
/// assert_eq!(module.bodies().count(), 1);
///
/// let text = b"@answer = global i8 forty-two";
/// let error = lapidary::llvm::read(text, Default::default()).err().unwrap();
/// assert!(error.render("in.ll", text).starts_with("in.ll:1:21: error:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_llvm::read;
/// Turns a module into text.
///
/// ```
/// let module = lapidary::llvm::read(b"@answer = global i8 u0x2A", Default::default())?;
/// let mut text = Vec::new();
/// lapidary::llvm::write(&module, &mut text)?;
/// assert_eq!(text, b"@answer = global i8 42\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_llvm::write;
/// Turns one function into text.
///
/// ```
/// let module = lapidary::llvm::read(b"define void @f() { ret void }", Default::default())?;
/// let (symbol, body) = module.bodies().next().unwrap();
/// let mut text = Vec::new();
/// lapidary::llvm::write_function(body, module.symbols(), symbol, &mut text)?;
/// assert_eq!(text, b"define void @f() {\n  ret void\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub use lapidary_llvm::write_function;
