//! Which values are still needed at each point, and the most that ever are at once.
//!
//! Constants count only where an op gives them. A value that a loop reads from outside is live
//! throughout the loop, be it one of blocks or an op's region.

use lapidary_ir::{Block, Body, Op, Table, Value};
use lapidary_pass::{Analysis, AnalysisContext, Printable};
use rustc_hash::FxHashSet;

use crate::dataflow::{Crossing, DenseAnalysis, DenseSolution, Direction, Lattice, Program};

#[derive(Clone, Default, PartialEq)]
struct LiveSet {
    values: FxHashSet<Value>,
    is_everything: bool,
}

impl Lattice for LiveSet {
    fn top() -> Self {
        Self { is_everything: true, ..Self::default() }
    }

    fn join(&self, other: &Self) -> Self {
        let mut joined = self.clone();
        joined.absorb(other);
        joined
    }

    fn absorb(&mut self, other: &Self) -> bool {
        let before = (self.values.len(), self.is_everything);
        self.values.extend(&other.values);
        self.is_everything |= other.is_everything;
        (self.values.len(), self.is_everything) != before
    }
}

struct Needs;

impl DenseAnalysis for Needs {
    type State = LiveSet;
    const DIRECTION: Direction = Direction::Backward;

    fn boundary(&self, _: &Body) -> LiveSet {
        LiveSet::default()
    }

    fn transfer(&self, body: &Body, op: Op, live: &mut LiveSet) {
        body.results(op).for_each(|result| _ = live.values.remove(&result));
        live.values.extend(body.operands(op).iter().filter(|operand| !operand.is_const()));
    }

    fn cross(&self, body: &Body, crossing: Crossing, live: &mut LiveSet) {
        crossing.defined(body).iter().for_each(|defined| _ = live.values.remove(defined));
        if let Crossing::Edge(edge) = crossing {
            live.values.extend(body.edge_args(edge).iter().filter(|arg| !arg.is_const()));
        }
    }
}

/// The values that are live where each block starts.
pub struct Liveness {
    at_start: Table<Block, LiveSet>,
    most_at_once: usize,
}

impl Liveness {
    /// Whether a value is needed once a block has received its arguments.
    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        self.at_start[block].values.contains(&value)
    }

    /// The most values that are live at any point between two ops.
    pub fn most_at_once(&self) -> usize {
        self.most_at_once
    }
}

impl Analysis for Liveness {
    const NAME: &'static str = "liveness";

    fn compute(body: &Body, _: &mut AnalysisContext<'_>) -> Self {
        let mut found = Self { at_start: Table::default(), most_at_once: 0 };
        DenseSolution::new(&Needs, &Program::function(body)).for_each(|_, op, live| {
            found.most_at_once = found.most_at_once.max(live.values.len());
            if body.prev_op(op).is_none() {
                found.at_start[body.block_of(op)] = live.clone();
            }
        });
        found
    }
}

impl Printable for Liveness {
    fn print(&self, _: &Body) -> String {
        format!("at most {} values live at once\n", self.most_at_once)
    }
}
