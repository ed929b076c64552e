//! Lapidary's pass manager.
//!
//! A [`Pass`] is declared with [`pass!`] and runs on a [`Unit`]. A [`Pipeline`] is built in code or
//! read from text through [`Passes`], and takes functions through its passes on all cores. The edit
//! record of the IR tells it which [`Analysis`] is stale and which pass has nothing new to look at.
//! This crate knows no particular pass.

mod analysis;
mod containers;
mod context;
mod declare;
mod function;
mod instrument;
mod log;
mod pass;
pub mod phase;
mod pipeline;
mod rewrite;
mod sweep;
mod text;

pub use analysis::{Analysis, AnalysisContext, Input};
pub use containers::{EachFunction, Fixpoint, Nest};
pub use context::{PassContext, Settings};
pub use declare::{Declared, OptionInfo, OptionValue, PassInfo, Statistic};
pub use function::FunctionScope;
pub use instrument::{Instrument, Kept, VerifyEach};
pub use log::Log;
pub use pass::{Ir, Pass, PassError, PassResult, Role, Unit};
pub use pipeline::Pipeline;
pub use rewrite::{
    ANY_WITH_REGIONS, ERASED, FOLDED, Pattern, Rewrite, Rewriter, Stop, rewrite_greedily,
};
pub use sweep::{Finished, ModuleScope, Prerequisites};
pub use text::{Listed, OptionText, Passes, PipelineError, Printable, block_label};
