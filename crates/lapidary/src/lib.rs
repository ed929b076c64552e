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
mod check_each;
pub mod cli;
mod messages;
mod pipelines;
mod targets;
mod toolbox;

pub use annexes::Annexes;
pub use check_each::CheckEach;
pub use lapidary_analysis as analysis;
pub use lapidary_interp as interp;
pub use lapidary_ir as ir;
pub use lapidary_llvm as llvm;
pub use lapidary_mlir as mlir;
pub use lapidary_pass as pass;
#[cfg(feature = "polyhedral")]
pub use lapidary_poly::api as poly;
pub use lapidary_transforms as transforms;
pub use messages::render_error;
pub use pipelines::ExtensionPoint;
pub use targets::TargetPipeline;
pub use toolbox::{Plugin, Toolbox};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/dataflow.md")]
struct DataflowGuide;
