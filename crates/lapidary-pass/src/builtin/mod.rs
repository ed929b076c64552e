//! The passes that belong to the pass manager itself.

mod analyses;
mod fixpoint;
mod legality;
mod nests;
mod plain;

pub(crate) use self::analyses::KnownAnalysis;
pub use self::fixpoint::Fixpoint;
pub use self::nests::{EachFunction, EachOp, Nest};
use crate::{Operation, Passes};
use lapidary_ir::{Body, DomTree, Module};

pub(crate) fn register(passes: &mut Passes) {
    passes.add(Fixpoint::<Module>::default);
    passes.add_nest(EachFunction::default);
    passes.add_nest::<Body, _>(EachOp::default);
    passes.add_nest::<Operation, _>(EachOp::default);
    passes.add(legality::CheckLegal::default);
    plain::register(passes);
    analyses::register(passes);
    passes.add_printable::<DomTree>();
}
