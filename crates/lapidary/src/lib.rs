//! An optimizing middle end: one IR, one pass manager, and the passes that make programs fast.
//!
//! ```
//! use lapidary::pass::{Log, Settings};
//!
//! let text = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}\n";
//! let toolbox = lapidary::Toolbox::standard();
//! let pipeline = toolbox.passes.parse("default<O1>")?;
//! let mut module = lapidary::llvm::read(text.as_bytes(), toolbox.registry.into())?;
//! lapidary::ir::verify_module(&module)?;
//! pipeline.run_on(&mut module, &Settings::default(), &mut Log::default())?;
//!
//! let mut written = Vec::new();
//! lapidary::llvm::write(&module, &mut written)?;
//! assert_eq!(written, b"define i32 @f(i32 %x) {\n  ret i32 %x\n}\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod annexes;
mod api;
mod check_each;
pub mod cli;
mod messages;
mod pipelines;
mod targets;
mod toolbox;

pub use annexes::Annexes;
#[cfg(feature = "polyhedral")]
pub use api::poly;
pub use api::{analysis, interp, ir, llvm, mlir, pass, transforms};
pub use check_each::CheckEach;
pub use messages::render_error;
pub use pipelines::ExtensionPoint;
pub use targets::TargetPipeline;
pub use toolbox::{Plugin, Toolbox};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/dataflow.md")]
struct DataflowGuide;
