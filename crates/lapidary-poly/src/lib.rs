//! The polyhedral optimizer: it turns loops into a model, transforms that, and writes new loops
//! behind one test, with the old ones as the fallback.

#[allow(dead_code, unused_imports)]
mod codegen;
pub mod model;
#[allow(dead_code, unused_imports)]
mod program;
mod unit;

pub use unit::{ScopContext, ScopUnit};

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(_passes: &mut lapidary_pass::Passes) {}
