//! Removes the redundant loads and the dead stores of global variables, one function at a time.
//!
//! It is `gvn`'s search for loads and `dse`'s for stores, kept to globals and adding no load. An op
//! that may write a global makes its value unknown, and so does a join with a path where it is unknown.

use lapidary_analysis::{AliasAnalysis, Origin};
use lapidary_ir::{Body, Op};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::dse::Overwrites;
use super::loads::Loads;

pass! {
    /// Reuses the values stored to and loaded from globals, and erases stores to them that nothing can read.
    pub struct GlobalLoadStoreElimination("global-load-store-elimination") {}
    const LOADS_REMOVED = "global loads removed";
    const STORES_REMOVED = "Stores to globals removed";
}

fn accesses_global(body: &Body, aliases: &AliasAnalysis<'_>, op: Op) -> bool {
    aliases.access(body, op).is_some_and(|access| {
        matches!(aliases.origin(body, aliases.object(body, access.base)), Origin::Global(_))
    })
}

impl Pass for GlobalLoadStoreElimination {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let aliases = AliasAnalysis::new(cx.symbols(), cx.function());
        let dominators = cx.analysis::<lapidary_ir::DomTree>(body);
        let ops = dominators.preorder().iter().flat_map(|&block| body.ops(block));
        let accesses: Vec<Op> = ops.filter(|&op| accesses_global(body, &aliases, op)).collect();
        if accesses.len() < 2 {
            return Ok(());
        }
        let mut loads = Loads::new(body, cx);
        let removed = accesses.iter().filter_map(|&op| loads.replace(body, op, false)).count();
        cx.add(LOADS_REMOVED, removed);
        loads.finish(body);
        let Some(overwrites) = Overwrites::new(body, cx, &aliases) else { return Ok(()) };
        for op in accesses {
            if body.is_live(op) && overwrites.is_dead(body, op) {
                body.erase(op);
                cx.count(STORES_REMOVED);
            }
        }
        Ok(())
    }
}
