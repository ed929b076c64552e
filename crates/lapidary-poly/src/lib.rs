//! The polyhedral optimizer: it turns loops into a model, transforms that, and writes new loops
//! behind one test, with the old ones as the fallback.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.

mod api;
mod build;
mod cache;
mod codegen;
mod dependences;
mod detect;
mod flow;
mod guard;
mod jscop;
mod machine;
mod model;
mod passes;
mod plan;
mod program;
mod reductions;
mod survey;
mod unit;

pub use api::{Loop, Parallelism, ScopAnalysis, Statement};
pub use detect::blocks_of_regions;
pub use jscop::Refusal;
pub use lapidary_isl::version as isl_version;
pub use unit::{ScopContext, ScopUnit};

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(passes: &mut lapidary_pass::Passes) {
    passes.add_nest(detect::EachScop::default);
    passes::register(passes);
    passes.add(plan::PlanLoops::default);
    codegen::register(passes);
}
