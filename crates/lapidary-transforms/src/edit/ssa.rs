//! Restores SSA form for a value that has been given several definitions.
//!
//! It needs no dominator tree, so it works in the middle of a pass's edits. A query visits the
//! blocks between the use and the definitions, and no block twice in the life of an updater.

use lapidary_ir::{Block, Body, Name, Op, Type, Use, Value};
use rustc_hash::FxHashMap;

/// The definitions of one variable, in the blocks of one region.
///
/// All are [defined](Self::define) before the first query, and no edge changes afterwards. Edges
/// into the blocks in between must take arguments, which those of an unknown op do not.
pub(crate) struct SsaUpdater {
    ty: Type,
    name: Option<Name>,
    at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
}

/// What the variable is at the start of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value(Value),
    /// Whatever it is at the start of the block with this number in the query.
    Start(usize),
}

impl SsaUpdater {
    /// A variable without definitions. Where none reaches, it is poison.
    pub(crate) fn new(ty: Type, name: Option<Name>) -> Self {
        Self { ty, name, at_end: FxHashMap::default(), at_start: FxHashMap::default() }
    }

    /// Says that the variable is `value` at the end of `block`.
    pub(crate) fn define(&mut self, block: Block, value: Value) {
        self.at_end.insert(block, value);
    }

    /// How many blocks the queries have visited, for a caller's budget.
    pub(crate) fn work(&self) -> usize {
        self.at_start.len()
    }

    /// The variable on entry to each block that the queries have visited, in no order.
    pub(crate) fn into_known(self) -> impl Iterator<Item = (Block, Value)> {
        self.at_start.into_iter()
    }

    /// Replaces `old` among the inputs of `user` by the variable as it is at the start of its block.
    pub(crate) fn rewrite(&mut self, body: &mut Body, user: Op, old: Value) {
        let holds_old = |&slot: &Use| body.used_value(slot) == old;
        let places = body.input_slots(user).filter(holds_old);
        // A query may add arguments to the user's edges, which moves their uses.
        let places: Vec<_> =
            places.map(|slot| (body.use_edge(slot), body.use_index(slot))).collect();
        let value = self.value_at_start(body, body.block_of(user));
        for (edge, index) in places {
            match edge {
                Some(edge) => body.set_edge_arg(edge, index, value),
                None => body.set_operand(user, index, value),
            }
        }
    }

    /// The variable on entry to a block. Block arguments are added where definitions meet.
    pub(crate) fn value_at_start(&mut self, body: &mut Body, block: Block) -> Value {
        if let Some(&known) = self.at_start.get(&block) {
            return known;
        }
        let (blocks, incoming) = self.search(body, block);
        let mut sources = resolve(&incoming, body.cx().poison(self.ty));
        let joins: Vec<usize> =
            (0..blocks.len()).filter(|&at| sources[at] == Source::Start(at)).collect();
        for &at in &joins {
            let arg = body.add_block_arg(blocks[at], self.ty);
            body.set_value_name(arg, self.name);
            sources[at] = Source::Value(arg);
        }
        let mut value_of = |source| match find(&mut sources, source) {
            Source::Value(value) => value,
            Source::Start(_) => unreachable!("every join has its argument"),
        };
        for &at in &joins {
            for (position, &source) in incoming[at].iter().enumerate() {
                body.push_edge_arg(body.edges_in(blocks[at])[position], value_of(source));
            }
        }
        for (at, &visited) in blocks.iter().enumerate() {
            self.at_start.insert(visited, value_of(Source::Start(at)));
        }
        self.at_start[&block]
    }

    /// The blocks back from `block` to where the variable is known, and what each edge brings.
    fn search(&self, body: &Body, block: Block) -> (Vec<Block>, Vec<Vec<Source>>) {
        let (mut blocks, mut incoming) = (vec![block], Vec::new());
        let mut numbers = FxHashMap::from_iter([(block, 0)]);
        while let Some(&next) = blocks.get(incoming.len()) {
            let source = |pred| match self.at_end.get(&pred).or(self.at_start.get(&pred)) {
                Some(&value) => Source::Value(value),
                None => Source::Start(*numbers.entry(pred).or_insert_with(|| {
                    blocks.push(pred);
                    blocks.len() - 1
                })),
            };
            incoming.push(body.predecessors(next).map(source).collect());
        }
        (blocks, incoming)
    }
}

/// Follows blocks that only pass the variable on, and shortens the way for the next time.
fn find(sources: &mut [Source], from: Source) -> Source {
    let mut found = from;
    while let Source::Start(at) = found
        && sources[at] != found
    {
        found = sources[at];
    }
    let mut step = from;
    while let Source::Start(at) = step
        && step != found
    {
        step = std::mem::replace(&mut sources[at], found);
    }
    found
}

/// Gives each block the one source of all its edges, or itself where they differ.
fn resolve(incoming: &[Vec<Source>], missing: Value) -> Vec<Source> {
    /// Each sweep goes from the definitions towards the use. Only loops need another.
    const MAX_SWEEPS: usize = 8;

    let mut sources: Vec<Source> = (0..incoming.len()).map(Source::Start).collect();
    let mut open: Vec<usize> = (0..incoming.len()).rev().collect();
    for _ in 0..MAX_SWEEPS {
        let before = open.len();
        open.retain(|&at| {
            let found = incoming[at].iter().map(|&source| find(&mut sources, source));
            let mut others = found.filter(|&source| source != Source::Start(at));
            let first = others.next().unwrap_or(Source::Value(missing));
            let is_join = others.any(|other| other != first);
            if !is_join {
                sources[at] = first;
            }
            is_join
        });
        if open.len() == before {
            break;
        }
    }
    sources
}
