//! Loops as a unit of the pass manager, and the passes on them.

mod canonical;
mod closed;
mod copy;
mod deletion;
mod expand;
mod forward;
mod idiom;
mod indvars;
mod licm;
mod nest;
mod rotate;
mod scopes;
mod unit;
mod unroll;
mod unswitch;

use lapidary_ir::Body;
use lapidary_pass::Passes;

pub use canonical::LoopShape;
pub use copy::LoopCopy;
pub use deletion::LoopDeletion;
pub use expand::Expander;
pub use forward::LoopLoadElim;
pub use idiom::LoopIdiom;
pub use indvars::IndVars;
pub use licm::Licm;
pub use nest::{EachLoop, LOOPS_CANONICAL, LoopSimplify};
pub use rotate::LoopRotate;
pub use unit::{LoopContext, LoopUnit};
pub use unroll::{LoopUnroll, LoopUnrollFull};
pub use unswitch::LoopUnswitch;

pub(crate) fn register_passes(passes: &mut Passes) {
    passes.add_nest(EachLoop::default);
    passes.add(LoopSimplify::default);
    passes.add(IndVars::default);
    passes.add::<Body, _>(Licm::default);
    passes.add::<LoopUnit, _>(Licm::default);
    passes.add(LoopDeletion::default);
    passes.add(LoopIdiom::default);
    passes.add(LoopLoadElim::default);
    passes.add(LoopRotate::default);
    passes.add(LoopUnroll::default);
    passes.add(LoopUnrollFull::default);
    passes.add(LoopUnswitch::default);
    passes.add_printable::<lapidary_analysis::EvolutionReport>();
}
