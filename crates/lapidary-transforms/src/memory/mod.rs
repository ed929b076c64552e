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

use lapidary_analysis::{AliasAnalysis, MemorySsa, Reach};
use lapidary_ir::{Body, DomTree, Name, Op, Symbols};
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

/// Whether an op calls `setjmp` or its like, to which control can come back from any later call.
pub(crate) fn returns_twice(body: &Body, symbols: &Symbols, op: Op) -> bool {
    body.as_call(symbols, op).is_some_and(|call| call.has(Name::RETURNS_TWICE))
        || body.intrinsic(symbols, op) == Some(lapidary_ir::Intrinsic::FrameBound)
}
