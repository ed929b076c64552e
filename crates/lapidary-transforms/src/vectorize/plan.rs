//! Whether a loop can run in vectors, and what its vector form must compute.
//!
//! The loop leaves only from its latch, after a number of iterations that is known on entry. It
//! carries only counters, reductions and values for the next iteration. Its branches become masks and selects.

use lapidary_analysis::{Scev, is_hint};
use lapidary_ir::{Block, Def, Edge, Op, Opcode, Symbols, Traits, Value, VectorShape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::Memory;
use super::reductions::Reduction;
use crate::edit::lanes::has_vectors;
use crate::loops::{LoopShape, LoopUnit};

/// Why a loop stays as it is.
pub(super) type Refusal = &'static str;

/// The most ops in a loop that is looked at.
const MAX_OPS: usize = 512;

/// The start and step of an integer or pointer that moves evenly.
pub(super) type Counter = (Scev, Scev);

pub(super) enum Carried {
    Counter(Counter),
    Reduction(Reduction),
    /// What the iteration before computed, without its own argument.
    Previous,
}

pub(super) struct Plan {
    /// How often the loop goes back to its header, as an exact number.
    pub(super) count: Scev,
    pub(super) exit: Edge,
    /// What each argument of the header is.
    pub(super) carried: Vec<Carried>,
    pub(super) memory: Memory,
    /// The values of the loop that are needed in every lane, and its stores.
    pub(super) needed: FxHashSet<Value>,
    /// Those among them that are counted and not computed.
    pub(super) counters: FxHashMap<Value, Counter>,
    /// Whether a value leaves that only the last iteration, run by the old loop, can give.
    pub(super) needs_last: bool,
}

/// The loop's loads and stores, if its other ops do nothing that can be observed.
fn accesses(unit: &LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Result<Vec<Op>, Refusal> {
    let (body, mut found) = (&unit.body, Vec::new());
    for (count, op) in unit.ops(shape).enumerate() {
        match body.opcode(op) {
            _ if count == MAX_OPS => return Err("it is too large"),
            Opcode::LOAD | Opcode::STORE => found.push(op),
            Opcode::BR | Opcode::JUMP => {}
            _ if body.effects(symbols, op).is_pure() || is_hint(body, symbols, op) => {}
            _ if body.has_traits(op, Traits::CALL) => return Err("it calls a function"),
            _ => return Err("it holds a switch, or an op with effects"),
        }
    }
    Ok(found)
}

fn counter(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    value: Value,
) -> Option<Counter> {
    let mut evolution = unit.evolution(symbols);
    let described = evolution.of(value)?;
    evolution
        .as_recurrence(described, shape.id)
        .filter(|&(start, step)| unit.can_expand(start) && unit.can_expand(step))
}

/// Whether every iteration computes `next` before it does anything with `arg`.
fn is_used_after(unit: &LoopUnit, shape: &LoopShape, arg: Value, next: Value) -> bool {
    let body = &unit.body;
    let is_certain = |&op: &Op| {
        unit.contains(shape, body.block_of(op)) && always_runs(unit, shape, body.block_of(op))
    };
    body.defining_op(next).filter(is_certain).is_some_and(|source| {
        let mut earlier = unit.ops(shape).take_while(|&op| op != source).chain([source]);
        earlier.all(|op| body.inputs(op).all(|input| input != arg))
    })
}

impl Plan {
    pub(super) fn of(
        unit: &mut LoopUnit,
        symbols: &Symbols,
        shape: &LoopShape,
        registers: VectorShape,
    ) -> Result<Self, Refusal> {
        let exit = shape
            .latch_exit(&unit.body)
            .filter(|_| shape.exit_edges.len() == 1)
            .ok_or("it can be left early")?;
        let ops = accesses(unit, symbols, shape)?;
        let count = unit.evolution(symbols).backedge_count(shape.id);
        let count = count
            .filter(|&count| unit.can_expand(count))
            .ok_or("its trip count is not known on entry")?;
        let (mut carried, mut roots, mut handed_on) = (Vec::new(), Vec::new(), Vec::new());
        for [arg, _, next] in shape.carried(&unit.body) {
            let kind = counter(unit, symbols, shape, arg).map(Carried::Counter);
            let kind =
                kind.or_else(|| Reduction::of(unit, shape, arg, next).map(Carried::Reduction));
            let kind =
                kind.or_else(|| is_used_after(unit, shape, arg, next).then_some(Carried::Previous));
            handed_on.extend(matches!(kind, Some(Carried::Previous)).then_some(next));
            roots.extend(matches!(kind, Some(Carried::Reduction(_))).then_some(next));
            carried.push(kind.ok_or(
                "it carries a value that is no counter, and no reduction that may be regrouped",
            )?);
        }
        let can_leave = |value: &Value| unit.is_invariant(shape, *value) || roots.contains(value);
        let needs_last = !unit.body.edge_args(exit).iter().all(can_leave);
        let memory = Memory::of(unit, symbols, shape, &ops, count, registers)?;
        roots.extend(
            ops.iter().filter(|op| memory.accesses[op].is_store).map(|&op| unit.body.result(op)),
        );
        (!roots.is_empty()).then_some(()).ok_or("it computes nothing that vectors could")?;

        roots.extend(handed_on);
        let body = &unit.body;
        let ends = unit
            .blocks(shape)
            .iter()
            .filter(|&&block| block != shape.latch)
            .filter_map(|&block| body.last_op(block));
        roots.extend(ends.flat_map(|end| body.operands(end)));
        let (needed, counters) = Default::default();
        let mut plan = Self { count, exit, carried, memory, needed, counters, needs_last };
        while let Some(value) = roots.pop() {
            plan.need(unit, symbols, shape, value, &mut roots)?;
        }
        Ok(plan)
    }

    /// Notes that a value is needed in every lane, and adds to `pending` what it is computed from.
    fn need(
        &mut self,
        unit: &mut LoopUnit,
        symbols: &Symbols,
        shape: &LoopShape,
        value: Value,
        pending: &mut Vec<Value>,
    ) -> Result<(), Refusal> {
        let is_store = unit.body.opcode_of(value) == Some(Opcode::STORE);
        (is_store || has_vectors(&unit.body, value))
            .then_some(())
            .ok_or("it computes with a type that has no vectors")?;
        if unit.is_invariant(shape, value) || !self.needed.insert(value) {
            return Ok(());
        }
        let is_carried =
            matches!(unit.body.def(value), Def::Arg(block, _) if block == shape.header);
        if is_carried || unit.body.opcode_of(value) == Some(Opcode::TRUNC) {
            self.counters
                .extend(counter(unit, symbols, shape, value).map(|counter| (value, counter)));
        }
        let body = &unit.body;
        match body.def(value) {
            _ if is_carried || self.counters.contains_key(&value) => {}
            Def::Arg(block, index) => pending.extend(
                body.edges_in(block).iter().map(|&edge| body.edge_args(edge)[index as usize]),
            ),
            Def::Result(op, _) if let Some(access) = self.memory.accesses.get(&op) => {
                let operands = body.operands(op);
                pending.extend(&operands[..operands.len() - usize::from(access.walk.is_some())]);
            }
            Def::Result(op, _) => {
                let is_lanewise = body.has_traits(op, Traits::LANEWISE)
                    && body.regions(op).is_empty()
                    || matches!(body.opcode(op), Opcode::GEP | Opcode::FREEZE | Opcode::BITCAST);
                is_lanewise.then_some(()).ok_or("it holds an op that has no vector form")?;
                let may_run = always_runs(unit, shape, body.block_of(op))
                    || body.effects(symbols, op).is_speculatable();
                may_run.then_some(()).ok_or("it divides under a condition")?;
                pending.extend(body.operands(op));
            }
            Def::Const | Def::Missing => {}
        }
        Ok(())
    }
}

/// Whether every iteration runs a block.
pub(super) fn always_runs(unit: &LoopUnit, shape: &LoopShape, block: Block) -> bool {
    unit.graph.dominators.dominates(block, shape.latch)
}
