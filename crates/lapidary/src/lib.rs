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
//!
//! | To | Start at |
//! |---|---|
//! | Read and write IR | [`llvm`], [`mlir`] |
//! | Run pipelines, in an order of your own | [`Toolbox`], [`pass::Pipeline`], [`transforms`] |
//! | Look at IR, build it and edit it | [`ir`] |
//! | Write a pass or an analysis | [`pass`], [`analysis`] |
//! | Add ops | [`ir::Registry`] |
//! | Compile for a machine of your own | [`ir::Target`], [`TargetPipeline`] |
//! | Run IR, and check passes | [`interp`], [`CheckEach`] |
//! | Make a `lapidary` command with your additions | [`Plugin`], [`cli::main_with`] |
//!
//! # What is promised
//!
//! All that these pages show keeps working in later releases. What they hide, and the crates
//! `lapidary-*` other than `lapidary-plugin`, may change in any.
//!
//! A type may grow if it is `#[non_exhaustive]`, or if its page leaves out some fields or
//! variants. Match such an enum with a `_` arm. Make such a structure with its constructor or its
//! default. For descriptions such as [`ir::OpInfo`], [`ir::NewOp`] and [`ir::Global`], `..` works too:
//!
//! ```
//! use lapidary::ir::{Effects, OpInfo};
//!
//! const SWAP: OpInfo = OpInfo { effects: Effects::empty(), ..OpInfo::new("toy.swap") };
//! assert!(SWAP.fold.is_none());
//! ```
//!
//! # Threads
//!
//! Readers, writers and pipelines work on the current pool of `rayon` 1. For input that you did not
//! write, give its threads, and the calling one, a stack of [`ir::STACK_SIZE`].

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
