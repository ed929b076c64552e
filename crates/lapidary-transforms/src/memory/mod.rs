//! Passes that move values out of memory, and that remove reads, writes, copies and allocations.

mod content;
mod dse;
mod global_accesses;
mod gvn;
mod heap_to_stack;
mod joins;
mod library_calls;
mod load_forwarding;
mod loads;
mod mem2reg;
mod memcpyopt;
mod nested;
mod promote;
mod sroa;

pub(crate) use lapidary_analysis::returns_twice;
use lapidary_analysis::{AliasAnalysis, MemorySsa, Reach};
use lapidary_ir::{Body, DomTree, Op};
use lapidary_pass::PassContext;

pub use self::dse::Dse;
pub(crate) use self::dse::written_place;
pub use self::global_accesses::GlobalLoadStoreElimination;
pub use self::gvn::Gvn;
pub use self::heap_to_stack::HeapToStack;
pub(crate) use self::library_calls::register_patterns;
pub use self::load_forwarding::LoadForwarding;
pub use self::mem2reg::Mem2Reg;
pub use self::memcpyopt::MemcpyOpt;
pub use self::sroa::Sroa;

fn memory_ssa<'a>(body: &Body, cx: &mut PassContext<'a>) -> MemorySsa<'a> {
    let aliases =
        AliasAnalysis::new(cx.symbols(), cx.function()).with_reach(cx.analysis::<Reach>(body));
    MemorySsa::new(body, aliases, cx.analysis::<DomTree>(body))
}

/// Turns those of `slots` that are only loaded and stored, at one type, into SSA values.
pub(crate) fn promote_slots(body: &mut Body, cx: &mut PassContext<'_>, slots: &[Op]) {
    let variables: Vec<_> =
        slots.iter().filter_map(|&slot| promote::Variable::of(body, cx.symbols(), slot)).collect();
    promote::promote(body, cx, &variables);
}
