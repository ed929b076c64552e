//! The sparse backward solver: a fact for each value, gathered from what is done with it.
//!
//! A value that is only handed on, along an edge, through a region or across a followed call, gets
//! the fact of its receiver. Every other use is the analysis's to judge.

use lapidary_ir::{Body, Def, Op, Opcode, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lattice, Program};

/// An analysis that derives facts about operands from facts about results.
pub trait SparseBackward {
    /// What it knows of a value.
    type Fact: Lattice;

    /// What an op adds to the fact about its operand at `index`, given those about its results.
    fn transfer(&self, body: &Body, op: Op, index: usize, results: &[Self::Fact]) -> Self::Fact;
}

/// A value with the number of its function.
type Place = (usize, Value);

/// Which values are handed to which, and the operands that do nothing else.
#[derive(Default)]
struct Handovers {
    sources: FxHashMap<Place, Vec<Place>>,
    only_handed_on: FxHashSet<(usize, Op, usize)>,
}

impl Handovers {
    fn link(&mut self, source: Place, receiver: Place) {
        self.sources.entry(receiver).or_default().push(source);
    }

    fn add(&mut self, program: &Program<'_>, function: usize, op: Op) {
        let body = program.bodies()[function];
        for &edge in body.edges(op) {
            for (&passed, &arg) in
                body.edge_args(edge).iter().zip(body.block_args(body.target(edge)))
            {
                self.link((function, passed), (function, arg));
            }
        }
        for (from, transfer) in body.all_transfers(op) {
            let receivers = transfer.receivers(body, op).into_iter().skip(transfer.first_receiver);
            for (index, receiver) in transfer.passed.zip(receivers) {
                self.link((function, body.operand(from, index)), (function, receiver));
                self.only_handed_on.insert((function, from, index));
            }
        }
        if let Some(callee) = program.callee(function, op) {
            for (index, &param) in (1..).zip(program.bodies()[callee].params()) {
                self.link((function, body.operand(op, index)), (callee, param));
                self.only_handed_on.insert((function, op, index));
            }
        }
        if body.opcode(op) == Opcode::RET && body.parent_op(op).is_none() {
            for &(caller, call) in program.callers(function) {
                for (&returned, result) in
                    body.operands(op).iter().zip(program.bodies()[caller].results(call))
                {
                    self.link((function, returned), (caller, result));
                }
            }
            let handed_on = if program.is_open(function) { 0 } else { body.operands(op).len() };
            self.only_handed_on.extend((0..handed_on).map(|index| (function, op, index)));
        }
    }
}

struct Solver<'a, A: SparseBackward> {
    program: &'a Program<'a>,
    analysis: &'a A,
    handovers: &'a Handovers,
    facts: Vec<Table<Value, A::Fact>>,
    risen: Vec<Place>,
}

/// Runs an analysis until no fact rises, and returns the facts of each function.
pub fn solve_backward<A: SparseBackward>(
    program: &Program<'_>,
    analysis: &A,
) -> Vec<Table<Value, A::Fact>> {
    let bodies = program.bodies().iter().enumerate();
    let ops: Vec<_> =
        bodies.flat_map(|(function, body)| body.all_ops().map(move |op| (function, op))).collect();
    let mut handovers = Handovers::default();
    ops.iter().for_each(|&(function, op)| handovers.add(program, function, op));
    let facts = program.bodies().iter().map(|_| Table::default()).collect();
    let mut solver = Solver { program, analysis, handovers: &handovers, facts, risen: Vec::new() };
    ops.iter().rev().for_each(|&(function, op)| solver.visit(function, op));
    while let Some((function, value)) = solver.risen.pop() {
        let fact = solver.facts[function][value].clone();
        for &source in handovers.sources.get(&(function, value)).into_iter().flatten() {
            solver.raise(source, &fact);
        }
        if let Def::Result(op, _) = program.bodies()[function].def(value) {
            solver.visit(function, op);
        }
    }
    solver.facts
}

impl<A: SparseBackward> Solver<'_, A> {
    fn raise(&mut self, (function, value): Place, fact: &A::Fact) {
        if !value.is_const() && self.facts[function][value].absorb(fact) {
            self.risen.push((function, value));
        }
    }

    fn visit(&mut self, function: usize, op: Op) {
        let body = self.program.bodies()[function];
        let results: Vec<_> = body.results(op).map(|it| self.facts[function][it].clone()).collect();
        for (index, &operand) in body.operands(op).iter().enumerate() {
            if !operand.is_const()
                && !self.handovers.only_handed_on.contains(&(function, op, index))
            {
                self.raise((function, operand), &self.analysis.transfer(body, op, index, &results));
            }
        }
        // An op that we do not know may do anything with what it passes to its successors.
        if body.opcode(op) == Opcode::UNKNOWN {
            for passed in body.inputs(op).skip(body.operands(op).len()) {
                self.raise((function, passed), &A::Fact::top());
            }
        }
    }
}
