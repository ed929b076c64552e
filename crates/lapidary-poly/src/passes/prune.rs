//! Gives up on a region in which no loop could change places with another, nor be split.

use lapidary_pass::{Pass, PassResult, pass};

use crate::model::{Statement, Storage};
use crate::{ScopContext, ScopUnit};

pass! {
    /// Leaves alone a region whose polyhedral model has too few loops to reorder.
    pub struct PruneUnprofitable("prune-unprofitable", "polly-prune-unprofitable") {
        /// The least sum of the loop depths of the statements that write arrays.
        depth: usize = 2,
        /// Whether to print the model of each region that is kept.
        print: bool = false,
    }
    const PRUNED = "Regions left alone";
    const KEPT = "Regions kept";
}

impl Pass<ScopUnit> for PruneUnprofitable {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let scop = unit.scop();
        // In a nest, a scalar that stays inside can still become an array.
        let counts = |it: &&Statement| match scop[it.write.array].storage {
            Storage::Scalar { escapes } => !escapes && it.depth() > 1,
            _ => true,
        };
        let depth: usize = scop.statements.iter().filter(counts).map(Statement::depth).sum();
        if depth < self.depth && scop.schedule.is_none() {
            cx.count(PRUNED);
            unit.abandon(cx, "it writes arrays in too few loops for another order to help");
            return Ok(());
        }
        cx.count(KEPT);
        super::finish(unit, cx, self, self.print)
    }
}
