//! Takes a test whose outcome never changes out of its loop.
//!
//! If it leaves the loop before anything has happened, it simply moves before the loop. Otherwise a
//! small innermost loop is copied for either outcome, once.

use lapidary_analysis::LoopHints;
use lapidary_ir::{Edge, Name, OP_COST, Op, Opcode, Point, Symbols, Traits, Value};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Expander, LoopContext, LoopCopy, LoopShape, LoopUnit};
use crate::edit::cfg::{Args, forget_assignments, keep_only_edge};

pass! {
    /// Moves branches on invariant conditions out of loops.
    pub struct LoopUnswitch("loop-unswitch", "simple-loop-unswitch") {
        /// Whether a loop may be copied.
        nontrivial: bool = true,
        /// The most instructions in a loop that is copied.
        threshold: u32 = 32,
    }
    const EXITS_MOVED = "Invariant exits moved before loops";
    const COPIED = "Loops copied for an invariant condition";
}

/// How many exits are moved out of one loop, and how many blocks are passed to find each.
const MAX_EXITS: usize = 16;

const NO_COPY: &str = "unswitch.nontrivial.disable";

impl Pass<LoopUnit> for LoopUnswitch {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        for _ in 0..MAX_EXITS {
            let Some(shape) = unit.reshapable() else { return Ok(()) };
            let Some((exit, args)) = find_early_exit(unit, cx.symbols(), &shape) else { break };
            move_exit(unit, &shape, exit, &args);
            unit.update();
            cx.count(EXITS_MOVED);
        }
        if self.nontrivial && self.copy_for_each_outcome(unit, cx).is_some() {
            cx.count(COPIED);
        }
        Ok(())
    }
}

/// An exit on an invariant condition that comes before any effect, and what it passes.
fn find_early_exit(unit: &LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Option<(Edge, Args)> {
    let (body, mut block) = (&unit.body, shape.header);
    for _ in 0..MAX_EXITS {
        let branch = body.last_op(block).filter(|&last| body.has_traits(last, Traits::BRANCH))?;
        let next = match (body.opcode(branch), body.edges(branch)) {
            (Opcode::JUMP, &[edge]) => Ok(body.target(edge)),
            (Opcode::BR, &[yes, no]) if unit.is_invariant(shape, body.operand(branch, 0)) => {
                let leaves = |&edge: &Edge| !unit.contains(shape, body.target(edge));
                Err([yes, no].into_iter().find(leaves)?)
            }
            _ => return None,
        };
        body.ops(block).all(|op| body.effects(symbols, op).is_removable()).then_some(())?;
        match next {
            Ok(next) if unit.graph.loops.headed_by(next).is_none() => block = next,
            Ok(_) => return None,
            Err(exit) => {
                let carried = shape.carried(body);
                let at_first = |&value: &Value| match unit.is_invariant(shape, value) {
                    true => Some(value),
                    false => carried.iter().find(|it| it[0] == value).map(|it| it[1]),
                };
                return Some((
                    exit,
                    body.edge_args(exit).iter().map(at_first).collect::<Option<_>>()?,
                ));
            }
        }
    }
    None
}

fn move_exit(unit: &mut LoopUnit, shape: &LoopShape, exit: Edge, args: &[Value]) {
    unit.close_debug_records(shape);
    let (branch, target) = (unit.body.edge_op(exit), unit.body.target(exit));
    let leaves_if = usize::from(unit.body.edges(branch)[1] == exit);
    let ways = unit.branch_before(shape, unit.body.operand(branch, 0), shape.header, shape.header);
    let body = &mut unit.body;
    let weights = body.cx().retain_attrs(body.notes(branch), |note| note.key == Name::PROF);
    if let Some(guard) = body.last_op(shape.preheader) {
        body.set_notes(guard, weights);
        body.set_location(guard, body.location(branch));
    }
    let skipped = unit.graph.dominators.ancestors(body.block_of(branch));
    for block in skipped.take_while(|&block| block != shape.preheader) {
        forget_assignments(body, block, Point::Before(body.edge_op(ways[leaves_if])));
    }
    body.redirect_edge(ways[leaves_if], target, args);
    keep_only_edge(body, branch, 1 - leaves_if);
}

/// The invariant condition that a branch tests, alone or together with another.
fn invariant_condition(unit: &LoopUnit, shape: &LoopShape, branch: Op) -> Option<Value> {
    let body = &unit.body;
    let condition = (body.opcode(branch) == Opcode::BR).then(|| body.operand(branch, 0))?;
    let joint = body.defining_op(condition).filter(|&op| match body.opcode(op) {
        Opcode::SELECT => body.operands(op)[1..].iter().any(|arm| arm.is_const()),
        opcode => matches!(opcode, Opcode::AND | Opcode::OR),
    });
    let parts = joint.into_iter().flat_map(|op| body.operands(op)).copied();
    [condition].into_iter().chain(parts).find(|&it| !it.is_const() && unit.is_invariant(shape, it))
}

impl LoopUnswitch {
    fn copy_for_each_outcome(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> Option<()> {
        let (symbols, shape) = (cx.symbols(), unit.reshapable()?);
        let hints = unit.hints(&shape);
        let is_unwanted = unit.is_for_size(symbols)
            || unit.function_has(symbols, Name::COLD)
            || hints.has(cx.ir(), NO_COPY)
            || hints.has(cx.ir(), "disable_nonforced");
        (unit.is_innermost(&shape) && !is_unwanted).then_some(())?;
        let branches = unit.blocks(&shape).iter().filter_map(|&block| unit.body.last_op(block));
        let condition =
            branches.into_iter().find_map(|it| invariant_condition(unit, &shape, it))?;
        let limit = self.threshold.saturating_mul(OP_COST);
        let cost = unit.cost_of_copying(symbols, cx.target(), &shape, limit)?;
        unit.spend_growth(cost).then_some(())?;

        let hints: LoopHints = hints.edited(cx.ir(), &[], &[(NO_COPY, None)]);
        unit.set_hints(unit.body.edge_op(shape.back), hints);
        let [yes, no] = [true, false].map(|outcome| {
            let mut copy = LoopCopy::default();
            copy.substitute(condition, outcome.into());
            unit.clone_loop(symbols, &shape, copy).block(shape.header)
        });
        // The loop might never have reached its test.
        let condition =
            Expander::before(shape.entry_jump(&unit.body)).freeze(&mut unit.body, condition);
        unit.branch_before(&shape, condition, yes, no);
        Some(())
    }
}
