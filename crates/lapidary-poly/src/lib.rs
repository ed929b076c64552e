//! The polyhedral optimizer: it turns loops into a model, transforms that, and writes new loops
//! behind one test, with the old ones as the fallback.

mod api;
#[allow(dead_code, unused_imports)]
mod codegen;
mod dependences;
mod flow;
mod jscop;
pub mod model;
mod passes;
#[allow(dead_code, unused_imports)]
mod program;
mod unit;

pub use api::{Loop, Parallelism, ScopAnalysis, Statement};
pub use unit::{ScopContext, ScopUnit};

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(passes: &mut lapidary_pass::Passes) {
    passes::register(passes);
}
