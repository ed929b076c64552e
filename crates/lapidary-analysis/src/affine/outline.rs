//! Code as a list of straight parts, with the ways between them and the loops around them.

use lapidary_ir::{Block, Body, Def, DomTree, Edge, Effects, Op, Opcode, Symbols, Value};
use rustc_hash::FxHashMap;

use super::Obstacle;
use crate::{BulkOp, Loops};

/// The most ops of a prelude.
const MAX_PRELUDE: usize = 128;

/// How deeply the loops of a whole function may nest.
const MAX_LOOP_DEPTH: u32 = 64;

/// When control takes a way.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Test {
    /// Each time that its part has run.
    Always,
    /// When an `i1` has this value.
    Is(Value, bool),
    /// When an integer is one of the constants, or with `false` none of them.
    Among(Value, Vec<Value>, bool),
    /// When a structured loop or a bulk operation has another iteration to run, or the condition
    /// of an `affine.if` holds; with `false`, when not.
    #[doc(hidden)]
    Enters(Op, bool),
}

/// Where a way leads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Goal {
    /// To a later part.
    Part(usize),
    /// To the next iteration of a loop.
    Repeat(usize),
    /// Out of the outline, and not to its end: to a panic, say.
    Failure,
}

/// A transfer of control.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Way {
    /// The part that it leaves.
    pub from: usize,
    /// Where it leads.
    pub to: Goal,
    /// When it is taken.
    pub test: Test,
    /// What the arguments there get.
    pub values: Vec<Value>,
    /// The op that takes it.
    pub op: Op,
}

/// Ops that run one after the other.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Part {
    /// The innermost loop around it.
    pub within: Option<usize>,
    /// The values that the ways into it give.
    pub args: Vec<Value>,
    /// The ops, none of which is control flow.
    pub ops: Vec<Op>,
    /// The ways from earlier parts.
    pub ways_in: Vec<usize>,
    /// The ways that leave it.
    pub ways_out: Vec<usize>,
    /// The last other part that every path to it runs through.
    pub dominator: Option<usize>,
}

/// A loop. A `memset` or `memcpy` is one too, around a part that holds only that op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutlineLoop {
    /// Its parts. Each iteration starts with the first.
    pub parts: std::ops::Range<usize>,
    /// The loop around it.
    pub parent: Option<usize>,
    /// How many loops it lies in, itself included.
    pub depth: usize,
    /// The ways to its next iteration.
    pub repeats: Vec<usize>,
    /// The structured loop or bulk operation, or else the branch that closes it.
    pub op: Op,
}

/// Code with one entry and one end. Parts, ways and loops are named by their positions here.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// Each after those that lead to it. The first is empty and starts the code; the last is empty
    /// and ends it.
    pub parts: Vec<Part>,
    /// The ways.
    pub ways: Vec<Way>,
    /// Each loop before those inside it.
    pub loops: Vec<OutlineLoop>,
    /// The ops that run just before it, as far back as none of them writes.
    pub prelude: Vec<Op>,
    /// For each op, its part and its position there.
    places: FxHashMap<Op, (usize, usize)>,
    /// The part of each argument, and of each induction variable.
    pub(super) args: FxHashMap<Value, usize>,
}

impl Outline {
    /// The outline of some blocks, which are left for `exit` unless they fail.
    ///
    /// They are whole natural loops and what lies between. Each comes after those that lead to it,
    /// and those of a loop stand together. Only `entries` enter them: one edge of a branch, or all.
    #[doc(hidden)]
    pub fn of_blocks(
        body: &Body,
        symbols: &Symbols,
        loops: &Loops,
        entries: &[Edge],
        blocks: &[Block],
        exit: Block,
    ) -> Result<Self, Obstacle> {
        Self::lay_out(body, symbols, loops, entries, blocks, Some(exit))
    }

    /// The outline of a whole function. Each `ret` is a way to its end, with the results.
    pub fn of_function(
        body: &Body,
        symbols: &Symbols,
        loops: &Loops,
        dominators: &DomTree,
    ) -> Result<Self, Obstacle> {
        let mut blocks = dominators.reverse_postorder().to_vec();
        blocks.retain(|&block| body.region_of(block) == Body::ROOT);
        let ranks: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let is_tangled = |&&block: &&Block| {
            let is_odd = |it| !loops.is_natural(it) || loops.depth(it) > MAX_LOOP_DEPTH;
            loops.headed_by(block).is_some_and(is_odd)
        };
        if let Some(op) = blocks.iter().find(is_tangled).and_then(|&block| body.last_op(block)) {
            return Err(Obstacle::new(op, "this loop has several entries, or lies too deep"));
        }
        blocks.sort_by_cached_key(|&block| {
            let around = std::iter::successors(loops.innermost(block), |&it| loops.parent(it));
            let mut path = vec![ranks[&block]];
            path.extend(around.map(|it| ranks[&loops.header(it)]));
            path.reverse();
            path
        });
        Self::lay_out(body, symbols, loops, &[], &blocks, None)
    }

    fn lay_out(
        body: &Body,
        symbols: &Symbols,
        loops: &Loops,
        entries: &[Edge],
        blocks: &[Block],
        exit: Option<Block>,
    ) -> Result<Self, Obstacle> {
        let mut this = Self::default();
        this.add_part(None, &[]);
        this.prelude =
            entries.first().map_or(Vec::new(), |&it| prelude(body, symbols, body.edge_op(it)));
        let (mut firsts, mut numbers) = (FxHashMap::default(), FxHashMap::default());
        let (mut branches, mut returns) = (vec![(0, entries)], Vec::new());
        for &block in blocks {
            let Some(end) = body.last_op(block) else { continue };
            if let Some(headed) = loops.headed_by(block) {
                let parent = loops.parent(headed).and_then(|it| numbers.get(&it).copied());
                numbers.insert(headed, this.add_loop(parent, end));
            }
            let within = loops.innermost(block).and_then(|it| numbers.get(&it).copied());
            if exit.is_none() && body.is_entry(block) {
                let first = this.add_part(None, &[]);
                this.add_way(0, Goal::Part(first), Test::Always, &[], end);
            } else {
                firsts.insert(block, this.add_part(within, body.block_args(block)));
            }
            let ops: Vec<Op> = body.ops(block).filter(|&op| op != end).collect();
            branches.push((this.add_ops(body, symbols, &ops)?, body.edges(end)));
            if exit.is_none() && body.edges(end).is_empty() {
                returns.push((this.parts.len() - 1, end));
            }
        }
        let last = this.add_part(None, &[]);
        firsts.extend(exit.map(|exit| (exit, last)));
        for (from, op) in returns {
            let to = if body.opcode(op) == Opcode::RET { Goal::Part(last) } else { Goal::Failure };
            this.add_way(from, to, Test::Always, body.operands(op), op);
        }
        for (from, edges) in branches {
            for (index, &edge) in edges.iter().enumerate() {
                let op = body.edge_op(edge);
                let to = match firsts.get(&body.target(edge)) {
                    Some(&first) if first > from => Goal::Part(first),
                    Some(&first) => Goal::Repeat(this.loop_headed_by(first).ok_or_else(|| {
                        Obstacle::new(op, "this jumps into the middle of a loop")
                    })?),
                    None => Goal::Failure,
                };
                let test = match (body.opcode(op), body.operands(op)) {
                    _ if edges.len() == 1 => Test::Always,
                    (Opcode::BR, &[condition]) => Test::Is(condition, index == 0),
                    (Opcode::SWITCH, [value, cases @ ..]) => match index.checked_sub(1) {
                        Some(case) => Test::Among(*value, vec![cases[case]], true),
                        None => Test::Among(*value, cases.to_vec(), false),
                    },
                    _ => {
                        return Err(Obstacle::new(
                            op,
                            format!("`{}` ends a block", body.op_name(op)),
                        ));
                    }
                };
                if let Goal::Repeat(repeated) = to {
                    this.loops[repeated].op = op;
                }
                this.add_way(from, to, test, body.edge_args(edge), op);
            }
        }
        Ok(this.finished())
    }

    /// The outline of consecutive ops, among which are structured loops.
    pub fn of_ops(body: &Body, symbols: &Symbols, ops: &[Op]) -> Result<Self, Obstacle> {
        let mut this = Self::default();
        this.add_part(None, &[]);
        if let (Some(&first), Some(&last)) = (ops.first(), ops.last()) {
            let start = this.add_part(None, &[]);
            this.add_way(0, Goal::Part(start), Test::Always, &[], first);
            let (from, end) = (this.add_ops(body, symbols, ops)?, this.add_part(None, &[]));
            this.add_way(from, Goal::Part(end), Test::Always, &[], last);
        }
        Ok(this.finished())
    }

    pub(super) fn add_part(&mut self, within: Option<usize>, args: &[Value]) -> usize {
        let position = self.parts.len();
        self.parts.push(Part { within, args: args.to_vec(), ..Part::default() });
        self.args.extend(args.iter().map(|&arg| (arg, position)));
        self.loops_around(position)
            .into_iter()
            .for_each(|it| self.loops[it].parts.end = position + 1);
        position
    }

    /// Starts a loop, whose first part is the next.
    pub(super) fn add_loop(&mut self, parent: Option<usize>, op: Op) -> usize {
        let (start, depth) = (self.parts.len(), parent.map_or(0, |it| self.loops[it].depth) + 1);
        self.loops.push(OutlineLoop {
            parts: start..start,
            parent,
            depth,
            repeats: Vec::new(),
            op,
        });
        self.loops.len() - 1
    }

    pub(super) fn add_way(&mut self, from: usize, to: Goal, test: Test, values: &[Value], op: Op) {
        let id = self.ways.len();
        self.ways.push(Way { from, to, test, values: values.to_vec(), op });
        self.parts[from].ways_out.push(id);
        match to {
            Goal::Part(part) => self.parts[part].ways_in.push(id),
            Goal::Repeat(repeated) => self.loops[repeated].repeats.push(id),
            Goal::Failure => {}
        }
    }

    /// Appends ops to the last part, and returns the part in which they end.
    pub(super) fn add_ops(
        &mut self,
        body: &Body,
        symbols: &Symbols,
        ops: &[Op],
    ) -> Result<usize, Obstacle> {
        for &op in ops {
            if BulkOp::of(body, symbols, op).is_some() {
                self.add_counted(op, [&[], &[], &[]], |this| {
                    this.place(op);
                    Ok(Vec::new())
                })?;
            } else if body.regions(op).is_empty() {
                self.place(op);
            } else {
                self.add_structured(body, symbols, op)?;
            }
        }
        Ok(self.parts.len() - 1)
    }

    fn place(&mut self, op: Op) {
        let last = self.parts.len() - 1;
        self.places.insert(op, (last, self.parts[last].ops.len()));
        self.parts[last].ops.push(op);
    }

    /// Appends a loop that tests before each iteration. `fill` gives the values for the next.
    pub(super) fn add_counted(
        &mut self,
        op: Op,
        [first, carried, results]: [&[Value]; 3],
        fill: impl FnOnce(&mut Self) -> Result<Vec<Value>, Obstacle>,
    ) -> Result<usize, Obstacle> {
        let before = self.parts.len() - 1;
        let around = self.parts[before].within;
        let this = self.add_loop(around, op);
        let (header, start) = (self.add_part(Some(this), carried), self.add_part(Some(this), &[]));
        self.add_way(before, Goal::Part(header), Test::Always, first, op);
        self.add_way(header, Goal::Part(start), Test::Enters(op, true), &[], op);
        let next = fill(self)?;
        self.add_way(self.parts.len() - 1, Goal::Repeat(this), Test::Always, &next, op);
        let after = self.add_part(around, results);
        self.add_way(header, Goal::Part(after), Test::Enters(op, false), carried, op);
        Ok(header)
    }

    fn finished(mut self) -> Self {
        for part in 0..self.parts.len() {
            let sources = self.parts[part].ways_in.iter().map(|&way| self.ways[way].from);
            self.parts[part].dominator = sources.reduce(|mut first, mut second| {
                while first != second {
                    let later = if first > second { &mut first } else { &mut second };
                    *later = self.parts[*later].dominator.unwrap_or(0);
                }
                first
            });
        }
        self
    }

    /// Whether every path to `below` runs through `above`, or they are one.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let chain = std::iter::successors(Some(below), |&it| self.parts[it].dominator);
        chain.take_while(|&it| it >= above).any(|it| it == above)
    }

    /// The loop that a part is the first of.
    pub fn loop_headed_by(&self, part: usize) -> Option<usize> {
        self.parts[part].within.filter(|&it| self.loops[it].parts.start == part)
    }

    /// The loops around a part, outermost first.
    pub fn loops_around(&self, part: usize) -> Vec<usize> {
        let outward = std::iter::successors(self.parts[part].within, |&it| self.loops[it].parent);
        let mut loops: Vec<usize> = outward.collect();
        loops.reverse();
        loops
    }

    /// The outermost loop that a way leaves, other than in failure.
    pub fn loop_left_by(&self, way: usize) -> Option<usize> {
        let Way { from, to, .. } = self.ways[way];
        let goal = match to {
            Goal::Part(part) => part,
            Goal::Repeat(repeated) => self.loops[repeated].parts.start,
            Goal::Failure => return None,
        };
        self.loops_around(from).into_iter().find(|&it| !self.loops[it].parts.contains(&goal))
    }

    /// The ways on which a loop ends, other than in failure.
    pub fn exits(&self, of: usize) -> Vec<usize> {
        let parts = self.loops[of].parts.clone();
        let leaves = |&way: &usize| match self.ways[way].to {
            Goal::Part(part) => !parts.contains(&part),
            Goal::Repeat(repeated) => repeated < of,
            Goal::Failure => false,
        };
        parts
            .clone()
            .flat_map(|part| self.parts[part].ways_out.iter().copied())
            .filter(leaves)
            .collect()
    }

    /// Whether a part lies in a loop, at any depth. Every part lies in none.
    pub fn is_within(&self, part: usize, within: Option<usize>) -> bool {
        within.is_none_or(|it| self.loops[it].parts.contains(&part))
    }

    /// How many loops are around a part.
    pub fn depth(&self, part: usize) -> usize {
        self.parts[part].within.map_or(0, |it| self.loops[it].depth)
    }

    /// The part of an op and its position there, if it is in the outline.
    pub fn place_of(&self, op: Op) -> Option<(usize, usize)> {
        self.places.get(&op).copied()
    }

    /// The part that defines a value; none if it comes from outside.
    pub fn home(&self, body: &Body, value: Value) -> Option<usize> {
        self.args.get(&value).copied().or_else(|| match body.def(value) {
            Def::Result(op, _) => Some(self.place_of(op)?.0),
            _ => None,
        })
    }

    /// For an argument, each way that gives it a value, with that value. Repeats come last.
    pub fn incoming(&self, arg: Value) -> Vec<(usize, Value)> {
        let Some(&part) = self.args.get(&arg) else { return Vec::new() };
        let Some(index) = self.parts[part].args.iter().position(|&it| it == arg) else {
            return Vec::new();
        };
        let repeats = self.loop_headed_by(part).map_or(&[][..], |it| &self.loops[it].repeats);
        let ways = self.parts[part].ways_in.iter().chain(repeats);
        ways.map(|&way| (way, self.ways[way].values[index])).collect()
    }

    /// A value, or what it always equals if it is an argument that only hands one on.
    pub fn resolve(&self, body: &Body, mut value: Value) -> Value {
        for _ in 0..32 {
            let incoming = self.incoming(value);
            let mut others = incoming.iter().map(|it| it.1).filter(|&it| it != value);
            match others.next().filter(|&first| others.all(|other| other == first)) {
                Some(only) => value = only,
                None => break,
            }
        }
        body.see_constant(value)
    }

    /// Its ops, in order.
    pub fn ops(&self) -> impl Iterator<Item = Op> {
        self.parts.iter().flat_map(|part| part.ops.iter().copied())
    }
}

/// The ops up to `last` that run in a row and write nothing.
fn prelude(body: &Body, symbols: &Symbols, last: Op) -> Vec<Op> {
    let earlier = |&op: &Op| match body.edges_in(body.block_of(op)) {
        &[only] => body.prev_op(op).or(Some(body.edge_op(only))),
        _ => body.prev_op(op),
    };
    let ops = std::iter::successors(Some(last), earlier).take(MAX_PRELUDE);
    let mut ops: Vec<Op> =
        ops.take_while(|&op| !body.effects(symbols, op).contains(Effects::WRITE)).collect();
    ops.reverse();
    ops
}
