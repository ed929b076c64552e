//! Loop-invariant code motion: hoists what every iteration computes alike, sinks what only the last
//! one needs, and keeps in a register what the loop reads and writes at one address.
//!
//! An op that may fault is hoisted only if the first iteration is sure to run it, and a store is
//! never added to a path that had none, unless no other thread can see the place.

mod hoist;
mod memory;
mod promote;
mod regions;
mod sink;

use lapidary_analysis::AliasAnalysis;
use lapidary_ir::Body;
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::nest::for_each_loop;
use super::{LoopContext, LoopUnit};
use memory::LoopMemory;

pass! {
    /// Moves work out of loops, and keeps memory that a loop updates in registers.
    pub struct Licm("licm", "loop-invariant-code-motion") {
        /// Whether memory that a loop updates is kept in a register, and ops are sunk to its exits.
        promote: bool = true,
    }
    const HOISTED = "Ops hoisted";
    const SUNK = "Ops sunk to exits";
    const PROMOTED = "Places kept in registers";
}

impl Pass<LoopUnit> for Licm {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let Some(shape) = unit.shape() else { return Ok(()) };
        let symbols = cx.symbols();
        let mut memory = LoopMemory::new(unit, &shape, unit.aliases(symbols, &shape));
        let sure = hoist::sure_ops(unit, symbols, &shape);
        cx.add(HOISTED, hoist::hoist(unit, &shape, &mut memory, &sure));
        if self.promote && unit.reshapable().is_some() {
            let promoted = promote::promote(unit, &shape, &mut memory, &sure);
            cx.add(PROMOTED, promoted);
            cx.add(SUNK, sink::sink(unit, symbols, &shape));
        }
        Ok(())
    }
}

/// On a function it also hoists out of ops that repeat their regions.
impl Pass<Body> for Licm {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        if body.has_nested_regions() {
            let alias = AliasAnalysis::new(cx.symbols(), cx.function());
            cx.add(HOISTED, regions::hoist(body, &alias));
        }
        for_each_loop(body, cx, |unit, cx| Pass::<LoopUnit>::run(self, unit, cx))
    }
}
