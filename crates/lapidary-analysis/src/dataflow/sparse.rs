//! The sparse forward solver: a fact for each value, and which edges can run.
//!
//! It is optimistic, after Wegman and Zadeck: a block counts only once an edge to it is found to
//! run, and a fact rises only when something that runs contradicts it.

use lapidary_ir::{Block, Body, Edge, Op, Opcode, RegionFlow, Table, Type, Value, Worklist};
use rayon::prelude::*;

use super::{Lattice, Program};

/// Which edges of a terminator, or which transfers of an op with regions, can run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Taken {
    /// None, as far as is known yet.
    None,
    /// The one at this position.
    Only(usize),
    /// Any of them.
    Any,
}

/// An analysis that derives facts about results from facts about operands.
pub trait SparseForward {
    /// What it knows of a value.
    type Fact: Lattice;

    /// The fact about a constant.
    fn constant(&self, value: Value) -> Self::Fact;

    /// The fact about a value that comes from outside, or that an op with regions makes: a
    /// parameter of a function with unknown callers, an induction variable.
    fn source(&self, _body: &Body, _value: Value) -> Self::Fact {
        Self::Fact::top()
    }

    /// The fact about the first result of an op.
    fn transfer(&self, body: &Body, op: Op, operands: &[Self::Fact]) -> Self::Fact;

    /// The fact about the result at `index`, which is not the first.
    fn transfer_further(
        &self,
        _body: &Body,
        _op: Op,
        _index: usize,
        _operands: &[Self::Fact],
    ) -> Self::Fact {
        Self::Fact::top()
    }

    /// Which edges of a terminator can run; for an op with [`RegionFlow`] and for its exits, which
    /// transfers.
    fn taken(&self, _body: &Body, _op: Op, _operands: &[Self::Fact]) -> Taken {
        Taken::Any
    }
}

/// What an analysis found.
pub struct Solution<F> {
    facts: Table<Value, F>,
    blocks: Table<Block, bool>,
    edges: Table<Edge, bool>,
}

impl<F: Lattice> Solution<F> {
    /// The fact about a result or a block argument.
    pub fn fact(&self, value: Value) -> &F {
        &self.facts[value]
    }

    /// Whether a block can run.
    pub fn block_runs(&self, block: Block) -> bool {
        self.blocks[block]
    }

    /// Whether an edge can run.
    pub fn edge_runs(&self, edge: Edge) -> bool {
        self.edges[edge]
    }
}

struct Solver<'a, A: SparseForward> {
    body: &'a Body,
    analysis: &'a A,
    solution: Solution<A::Fact>,
    /// Whether each op has been visited. A fact that rises matters only to those that have.
    visited: Table<Op, bool>,
    new_blocks: Vec<Block>,
    risen: Worklist<Value>,
    operands: Vec<A::Fact>,
    program: &'a Program<'a>,
    function: usize,
    /// The followed calls, returns and accesses that other functions have yet to hear of.
    outgoing: Vec<Op>,
}

/// Runs an analysis on a body until no fact rises.
pub fn solve_forward<A: SparseForward>(body: &Body, analysis: &A) -> Solution<A::Fact> {
    let program = Program::function(body);
    let mut solver = Solver::new(&program, 0, analysis);
    solver.settle();
    solver.solution
}

/// Runs an analysis on all the functions of a program, and returns what it found in each.
///
/// A parameter gets the facts of all calls that can run, and each of those calls that of all returns.
/// A read of a followed variable gets the facts of its initializer and of all writes that can run.
///
/// Functions settle on all cores, and hear of each other only between rounds, in a fixed order.
pub fn solve_forward_across_calls<A: SparseForward<Fact: Send> + Sync>(
    program: &Program<'_>,
    analysis: &A,
) -> Vec<Solution<A::Fact>> {
    let functions = 0..program.bodies().len();
    let start = |function| Some(Box::new(Solver::new(program, function, analysis)));
    let mut exchange = Exchange {
        program,
        solvers: functions.clone().into_par_iter().map(start).collect(),
        returned: vec![Vec::new(); functions.len()],
        held: program
            .variables()
            .iter()
            .map(|it| vec![analysis.constant(it.initializer)])
            .collect(),
        pending: functions.collect(),
    };
    while !exchange.pending.is_empty() {
        let pending = exchange.pending.drain(..);
        let mut awake: Vec<_> = pending.filter_map(|it| exchange.solvers[it].take()).collect();
        awake.par_iter_mut().with_min_len(4).for_each(|solver| solver.settle());
        let mut news = Vec::new();
        for mut solver in awake {
            let function = solver.function;
            news.extend(solver.outgoing.drain(..).map(|op| (function, op)));
            exchange.solvers[function] = Some(solver);
        }
        news.into_iter().for_each(|(function, op)| exchange.announce(function, op));
    }
    exchange.solvers.into_iter().flatten().map(|solver| solver.solution).collect()
}

/// Carries facts between the solvers of the functions.
struct Exchange<'a, A: SparseForward> {
    program: &'a Program<'a>,
    /// Each is taken out while it settles.
    solvers: Vec<Option<Box<Solver<'a, A>>>>,
    /// What each function returns, and what each variable holds.
    returned: Vec<Vec<A::Fact>>,
    held: Vec<Vec<A::Fact>>,
    pending: Vec<usize>,
}

impl<A: SparseForward> Exchange<'_, A> {
    fn announce(&mut self, function: usize, op: Op) {
        let (program, this_op) = (self.program, [(function, op)]);
        let Some(solver) = &self.solvers[function] else { return };
        let mut facts: Vec<_> =
            solver.body.operands(op).iter().map(|&it| solver.fact(it)).collect();
        // A return or a write tells its receivers if the facts rise. A call or a read only asks.
        let (known, receivers) = if let Some(callee) = program.callee(function, op) {
            self.solvers[callee].iter_mut().for_each(|solver| solver.call(&facts[1..]));
            self.pending.push(callee);
            (&mut self.returned[callee], None)
        } else if let Some(variable) = program.variable(function, op) {
            facts.pop();
            let reads = &program.variables()[variable].reads[..];
            (&mut self.held[variable], (!facts.is_empty()).then_some(reads))
        } else {
            self.returned[function].resize(facts.len(), A::Fact::default());
            (&mut self.returned[function], Some(program.callers(function)))
        };
        let receivers = receivers.map_or(&this_op[..], |all| {
            let pairs = known.iter_mut().zip(&facts);
            if pairs.fold(false, |rose, (known, new)| known.absorb(new) | rose) { all } else { &[] }
        });
        for &(function, op) in receivers {
            if let Some(solver) = self.solvers[function].as_mut().filter(|it| it.visited[op]) {
                let results = program.bodies()[function].results(op);
                results.zip(&*known).for_each(|(to, fact)| solver.raise(to, fact));
                self.pending.push(function);
            }
        }
    }
}

impl<'a, A: SparseForward> Solver<'a, A> {
    fn new(program: &'a Program<'a>, function: usize, analysis: &'a A) -> Self {
        let body = program.bodies()[function];
        let (facts, blocks) =
            (Table::with_len(body.value_capacity()), Table::with_len(body.block_capacity()));
        let solution = Solution { facts, blocks, edges: Table::default() };
        let (new_blocks, risen, operands, outgoing) = Default::default();
        let visited = Table::with_len(body.op_capacity());
        let mut solver = Self {
            body,
            analysis,
            solution,
            visited,
            new_blocks,
            risen,
            operands,
            program,
            function,
            outgoing,
        };
        let entry = body.entry_of(Body::ROOT).filter(|_| program.is_open(function));
        entry.into_iter().for_each(|entry| solver.enter_region(entry));
        solver
    }

    fn settle(&mut self) {
        loop {
            if let Some(value) = self.risen.pop() {
                self.revisit_uses(value);
            } else if let Some(block) = self.new_blocks.pop() {
                self.body.ops(block).for_each(|op| self.visit(op));
            } else {
                return;
            }
        }
    }

    fn call(&mut self, args: &[A::Fact]) {
        let top = A::Fact::top();
        for (&param, fact) in self.body.params().iter().zip(args) {
            self.raise(
                param,
                if self.program.is_copied(self.function, param) { &top } else { fact },
            );
        }
        self.body.entry_of(Body::ROOT).into_iter().for_each(|entry| self.reach(entry));
    }

    /// Follows the transfers of `op` that leave the place `from`.
    fn hand_on(&mut self, flow: RegionFlow, op: Op, from: Op) {
        let body = self.body;
        let facts: Vec<_> = body.operands(from).iter().map(|&operand| self.fact(operand)).collect();
        let taken = self.analysis.taken(body, from, &facts);
        for (position, transfer) in (flow.transfers)(body, op, from).into_iter().enumerate() {
            if taken != Taken::Any && taken != Taken::Only(position) {
                continue;
            }
            for (index, receiver) in transfer.receivers(body, op).into_iter().enumerate() {
                match transfer.operand_for(index) {
                    Some(operand) => self.raise(receiver, &facts[operand]),
                    None => self.raise(receiver, &self.analysis.source(body, receiver)),
                }
            }
            transfer.to.and_then(|to| body.entry_of(to)).into_iter().for_each(|it| self.reach(it));
        }
    }

    /// Follows an op into or out of a region or a function. Returns whether that is all it does.
    fn leave_block(&mut self, op: Op) -> bool {
        let body = self.body;
        if body.has_nested_regions() {
            if let Some(flow) = body.region_flow(op) {
                self.hand_on(flow, op, op);
                return true;
            }
            let parent = body.is_region_exit(op).then(|| body.parent_op(op)).flatten();
            if let Some((parent, flow)) = parent.and_then(|it| Some((it, body.region_flow(it)?))) {
                self.hand_on(flow, parent, op);
            }
        }
        let is_followed = match body.opcode(op) {
            Opcode::RET => {
                !self.program.callers(self.function).is_empty() && body.parent_op(op).is_none()
            }
            _ => {
                let (program, function) = (self.program, self.function);
                program.callee(function, op).or_else(|| program.variable(function, op)).is_some()
            }
        };
        if is_followed {
            self.outgoing.push(op);
            body.edges(op).iter().for_each(|&edge| self.follow(edge));
        }
        is_followed
    }

    fn fact(&self, value: Value) -> A::Fact {
        if value.is_const() {
            self.analysis.constant(value)
        } else {
            self.solution.facts[value].clone()
        }
    }

    fn raise(&mut self, value: Value, fact: &A::Fact) {
        if self.solution.facts[value].absorb(fact) {
            self.risen.push(value);
        }
    }

    fn reach(&mut self, block: Block) {
        if !std::mem::replace(&mut self.solution.blocks[block], true) {
            self.new_blocks.push(block);
        }
    }

    fn enter_region(&mut self, entry: Block) {
        for &arg in self.body.block_args(entry) {
            self.raise(arg, &self.analysis.source(self.body, arg));
        }
        self.reach(entry);
    }

    fn revisit_uses(&mut self, value: Value) {
        let body = self.body;
        for slot in body.uses(value) {
            match body.use_edge(slot) {
                Some(edge) if self.solution.edges[edge] => {
                    self.raise(
                        body.block_args(body.target(edge))[body.use_index(slot)],
                        &self.fact(value),
                    );
                }
                None if self.visited[body.user(slot)] => self.visit(body.user(slot)),
                _ => {}
            }
        }
    }

    fn visit(&mut self, op: Op) {
        let body = self.body;
        let is_new = !std::mem::replace(&mut self.visited[op], true);
        if self.leave_block(op) {
            return;
        }
        if is_new {
            let entries = body.regions(op).iter().filter_map(|&region| body.entry_of(region));
            entries.for_each(|entry| self.enter_region(entry));
        }
        let may_rise = body.result_type(op) != Type::VOID
            && self.solution.facts[body.result(op)] != A::Fact::top();
        if !may_rise && body.edges(op).is_empty() && body.further_results(op).is_empty() {
            return;
        }
        let mut operands = std::mem::take(&mut self.operands);
        operands.clear();
        operands.extend(body.operands(op).iter().map(|&operand| self.fact(operand)));
        if may_rise {
            self.raise(body.result(op), &self.analysis.transfer(body, op, &operands));
        }
        for (index, &result) in (1..).zip(body.further_results(op)) {
            self.raise(result, &self.analysis.transfer_further(body, op, index, &operands));
        }
        if !body.edges(op).is_empty() {
            match self.analysis.taken(body, op, &operands) {
                Taken::None => {}
                Taken::Only(index) => self.follow(body.edges(op)[index]),
                Taken::Any => body.edges(op).iter().for_each(|&edge| self.follow(edge)),
            }
        }
        self.operands = operands;
    }

    fn follow(&mut self, edge: Edge) {
        if !std::mem::replace(&mut self.solution.edges[edge], true) {
            let (body, target) = (self.body, self.body.target(edge));
            for (&arg, &passed) in body.block_args(target).iter().zip(body.edge_args(edge)) {
                self.raise(arg, &self.fact(passed));
            }
            self.reach(target);
        }
    }
}
