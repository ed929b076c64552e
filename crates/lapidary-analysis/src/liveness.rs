//! Which values are still needed at each point, and the most that ever are at once.
//!
//! Constants count only where an op gives them. A value that a loop reads from outside is live
//! throughout the loop, be it one of blocks or an op's region.

use lapidary_ir::{Block, Body, Handle, Op, Table, Value};
use lapidary_pass::{Analysis, AnalysisContext, Printable};

use crate::dataflow::{Crossing, DenseAnalysis, DenseSolution, Direction, Lattice, Program};

/// The words of a bit set that are not zero, in order: small both where few values of a large
/// function are live and where many are.
#[derive(Clone, Default, PartialEq)]
struct LiveSet {
    words: Vec<(u32, u64)>,
    len: usize,
    is_everything: bool,
}

/// The word and the bit of a value.
fn place(value: Value) -> (u32, u64) {
    ((value.index() / 64) as u32, 1 << (value.index() % 64))
}

impl LiveSet {
    fn find(&self, word: u32) -> Result<usize, usize> {
        self.words.binary_search_by_key(&word, |entry| entry.0)
    }

    fn contains(&self, value: Value) -> bool {
        let (word, bit) = place(value);
        self.find(word).is_ok_and(|at| self.words[at].1 & bit != 0)
    }

    fn add(&mut self, (word, bits): (u32, u64)) {
        let at = self.find(word).unwrap_or_else(|at| {
            self.words.insert(at, (word, 0));
            at
        });
        self.len += (bits & !self.words[at].1).count_ones() as usize;
        self.words[at].1 |= bits;
    }

    fn add_variables(&mut self, values: &[Value]) {
        values.iter().filter(|it| !it.is_const()).for_each(|&it| self.add(place(it)));
    }

    fn remove(&mut self, value: Value) {
        let (word, bit) = place(value);
        let Ok(at) = self.find(word) else { return };
        self.len -= usize::from(self.words[at].1 & bit != 0);
        self.words[at].1 &= !bit;
        if self.words[at].1 == 0 {
            self.words.remove(at);
        }
    }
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
        let before = (self.len, self.is_everything);
        other.words.iter().for_each(|&word| self.add(word));
        self.is_everything |= other.is_everything;
        (self.len, self.is_everything) != before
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
        body.results(op).for_each(|result| live.remove(result));
        live.add_variables(body.operands(op));
    }

    fn cross(&self, body: &Body, crossing: Crossing, live: &mut LiveSet) {
        crossing.defined(body).for_each(|defined| live.remove(defined));
        if let Crossing::Edge(edge) = crossing {
            live.add_variables(body.edge_args(edge));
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
        !value.is_const() && self.at_start[block].contains(value)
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
            found.most_at_once = found.most_at_once.max(live.len);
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
