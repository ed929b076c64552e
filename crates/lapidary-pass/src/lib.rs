//! Lapidary's pass manager.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! A [`Pass`] is declared with [`pass!`] and runs on a [`Unit`]. A [`Pipeline`] is built in code or
//! read from text through [`Passes`], and takes functions through its passes on all cores. The edit
//! record of the IR tells it which [`Analysis`] is stale and which pass has nothing new to look at.
//! This crate knows no particular pass.

mod analysis;
mod builtin;
mod context;
mod contract;
mod declare;
mod file_name;
mod fingerprint;
mod function;
mod gate;
mod guard;
mod instrument;
mod log;
mod operation;
mod option;
mod pass;
pub mod phase;
mod pipeline;
mod queue;
mod remark;
mod rewrite;
mod sweep;
mod text;

pub use analysis::{
    Analysis, AnalysisContext, Input, ModuleAnalysis, ModuleAnalysisContext, OpAnalysis, Printable,
    Same, block_label,
};
pub use builtin::{EachFunction, EachOp, Fixpoint, Nest};
pub use context::{PassContext, Settings};
pub use contract::{Contract, Property};
pub use declare::{Declared, OptionInfo, PassInfo, Statistic};
#[doc(hidden)]
pub use file_name::as_file_name;
pub use function::FunctionScope;
pub use gate::Gate;
pub use guard::report_panics_as_errors;
pub use instrument::{Instrument, Kept, VerifyEach};
pub use log::{Activity, Log, Sample, Span, Timing};
pub use operation::Operation;
pub use option::OptionValue;
pub use pass::{Checked, Ir, Pass, PassError, PassResult, Role, Unit};
pub use pipeline::Pipeline;
pub use remark::{Details, Remark};
pub use rewrite::{
    ANY_WITH_REGIONS, ERASED, FOLDED, Pattern, Rewrite, Rewriter, Stop, rewrite_greedily,
};
pub use sweep::{Finished, ModuleScope, Prerequisites};
pub use text::{Listed, OptionText, Outline, OutlinedPass, Passes, PipelineError, Setup};
