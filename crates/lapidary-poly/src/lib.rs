//! The polyhedral optimizer: it turns loops into a model, transforms that, and writes new loops
//! behind one test, with the old ones as the fallback.

pub mod api;
#[allow(dead_code, unused_imports)]
mod codegen;
mod dependences;
mod flow;
mod jscop;
mod machine;
pub mod model;
mod passes;
mod plan;
#[allow(dead_code, unused_imports)]
mod program;
mod unit;

pub use unit::{ScopContext, ScopUnit};

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(passes: &mut lapidary_pass::Passes) {
    passes::register(passes);
    passes.add(plan::PlanLoops::default);
    codegen::register(passes);
}

/// The blocks of each static control part of a function.
pub fn blocks_of_regions(
    _: &mut lapidary_ir::Body,
    _: &mut lapidary_pass::PassContext,
) -> Vec<Vec<lapidary_ir::Block>> {
    vec![]
}
