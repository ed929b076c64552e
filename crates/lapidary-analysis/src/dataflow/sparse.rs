//! The sparse forward solver: a fact for each value, and which edges can run.
//!
//! It is optimistic, after Wegman and Zadeck: a block counts only once an edge to it is found to
//! run, and a fact rises only when something that runs contradicts it.

use lapidary_ir::{Block, Body, Edge, Op, Table, Type, Value, Worklist};

use super::Lattice;

/// Which edges of a terminator can run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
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

    /// The fact about the first result of an op. Further results get the top.
    fn transfer(&self, body: &Body, op: Op, operands: &[Self::Fact]) -> Self::Fact;

    /// Which edges of a terminator can run.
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
}

/// Runs an analysis on a body until no fact rises.
pub fn solve_forward<A: SparseForward>(body: &Body, analysis: &A) -> Solution<A::Fact> {
    let facts = Table::with_len(body.value_capacity());
    let solution =
        Solution { facts, blocks: Table::with_len(body.block_capacity()), edges: Table::default() };
    let (new_blocks, risen, operands) = Default::default();
    let visited = Table::with_len(body.op_capacity());
    let mut solver = Solver { body, analysis, solution, visited, new_blocks, risen, operands };
    body.entry_of(Body::ROOT).into_iter().for_each(|entry| solver.enter_region(entry));
    loop {
        if let Some(value) = solver.risen.pop() {
            solver.revisit_uses(value);
        } else if let Some(block) = solver.new_blocks.pop() {
            body.ops(block).for_each(|op| solver.visit(op));
        } else {
            return solver.solution;
        }
    }
}

impl<A: SparseForward> Solver<'_, A> {
    fn fact(&self, value: Value) -> A::Fact {
        if value.is_const() {
            self.analysis.constant(value)
        } else {
            self.solution.facts[value].clone()
        }
    }

    fn raise(&mut self, value: Value, fact: &A::Fact) {
        let joined = self.solution.facts[value].join(fact);
        if joined != self.solution.facts[value] {
            self.solution.facts[value] = joined;
            self.risen.push(value);
        }
    }

    fn reach(&mut self, block: Block) {
        if !std::mem::replace(&mut self.solution.blocks[block], true) {
            self.new_blocks.push(block);
        }
    }

    fn enter_region(&mut self, entry: Block) {
        self.body.block_args(entry).iter().for_each(|&arg| self.raise(arg, &A::Fact::top()));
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
        if !std::mem::replace(&mut self.visited[op], true) {
            body.further_results(op).iter().for_each(|&result| self.raise(result, &A::Fact::top()));
            let entries = body.regions(op).iter().filter_map(|&region| body.entry_of(region));
            entries.for_each(|entry| self.enter_region(entry));
        }
        let may_rise = body.result_type(op) != Type::VOID
            && self.solution.facts[body.result(op)] != A::Fact::top();
        if !may_rise && body.edges(op).is_empty() {
            return;
        }
        let mut operands = std::mem::take(&mut self.operands);
        operands.clear();
        operands.extend(body.operands(op).iter().map(|&operand| self.fact(operand)));
        if may_rise {
            self.raise(body.result(op), &self.analysis.transfer(body, op, &operands));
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
