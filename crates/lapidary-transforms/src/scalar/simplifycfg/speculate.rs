//! Turns a branch around a little arithmetic into `select`.
//!
//! ```text
//! br i1 %c, side, join(%x)                %y = add i32 %x, 1
//! side: %y = add i32 %x, 1         =>     %z = select i1 %c, i32 %y, i32 %x
//!       br join(%y)                       br join(%z)
//! ```

use lapidary_ir::{
    Block, Body, Edge, Flags, Name, NewOp, OP_COST, Op, Opcode, Point, Spelling, Value,
};
use lapidary_pass::PassContext;

use super::chains::private_target;
use super::loop_notes;
use crate::edit::cfg::{Args, forget_assignments, keep_only_edge};

/// What the ops that would now always run may cost, together with the selects.
const BUDGET: u32 = 5 * OP_COST;

/// How many ops, even free ones, a side may hold.
const MAX_OPS: usize = 4;

/// One way from the branch to the join.
#[derive(Clone, Copy)]
struct Arm {
    /// The block in between, if there is one.
    side: Option<Block>,
    /// The edge that enters the join.
    edge: Edge,
}

impl Arm {
    /// The ways along an edge: directly, and through the block that only it enters.
    fn all(body: &Body, edge: Edge) -> [Option<Self>; 2] {
        let through = private_target(body, edge).and_then(|side| {
            let jump = body.last_op(side).filter(|&last| body.opcode(last) == Opcode::JUMP)?;
            Some(Self { side: Some(side), edge: body.edges(jump)[0] })
        });
        [Some(Self { side: None, edge }), through]
    }

    /// What its ops cost, if they may run in any case.
    fn cost(self, body: &Body, cx: &PassContext) -> Option<u32> {
        let Some(side) = self.side else { return Some(0) };
        cost(body, cx, side)
            .filter(|_| loop_notes::pragmas(body, body.edge_op(self.edge)).is_none())
    }
}

/// The two ways on which the edges of a branch meet again, and what they cost together.
fn meeting_arms(body: &Body, cx: &PassContext, yes: Edge, no: Edge) -> Option<(Arm, Arm, u32)> {
    let others = Arm::all(body, no);
    for yes in Arm::all(body, yes).into_iter().flatten() {
        for &no in others.iter().flatten() {
            if body.target(yes.edge) == body.target(no.edge)
                && let Some(first) = yes.cost(body, cx)
                && let Some(second) = no.cost(body, cx)
            {
                return Some((yes, no, first + second));
            }
        }
    }
    None
}

/// What the ops before a block's terminator cost, if they are few and may run in any case.
pub(super) fn cost(body: &Body, cx: &PassContext, block: Block) -> Option<u32> {
    let mut cost = 0;
    for (count, op) in body.ops(block).take_while(|&op| body.next_op(op).is_some()).enumerate() {
        if count == MAX_OPS
            || !body.regions(op).is_empty()
            || !body.effects(cx.symbols(), op).is_speculatable()
        {
            return None;
        }
        cost += cx.target().cost(body, cx.symbols(), op);
    }
    Some(cost)
}

/// Moves those ops to just before `branch`.
pub(super) fn hoist(body: &mut Body, cx: &PassContext, block: Block, branch: Op) {
    while let Some(op) = body.first_op(block).filter(|&first| body.next_op(first).is_some()) {
        body.move_op(op, Point::Before(branch));
        body.set_location(op, body.location(op).map(|location| cx.ir().without_line(location)));
        body.set_notes(
            op,
            cx.ir().retain_attrs(body.notes(op), |_| body.spelling() == Spelling::Mlir),
        );
    }
}

pub(super) fn flatten(body: &mut Body, cx: &PassContext, branch: Op) -> Option<()> {
    let (Opcode::BR, &[yes, no]) = (body.opcode(branch), body.edges(branch)) else { return None };
    let (yes, no, cost) = meeting_arms(body, cx, yes, no)?;
    let join = body.target(yes.edge);
    let choices: Vec<(Value, Value)> =
        std::iter::zip(body.edge_args(yes.edge), body.edge_args(no.edge))
            .map(|(&yes, &no)| (yes, no))
            .collect();
    let selected = || choices.iter().filter(|(yes, no)| yes != no).map(|&(yes, _)| body.ty(yes));
    let is_selectable = |ty| body.spelling() == Spelling::Mlir || !cx.ir().is_aggregate(ty);
    // A branch that the programmer expects to go one way is cheaper than any work on the other.
    let is_predictable = cx.ir().has_attr(body.notes(branch), Name::PROF) && cost > 0;
    if cost + OP_COST * selected().count() as u32 > BUDGET
        || is_predictable
        || !selected().all(is_selectable)
    {
        return None;
    }

    for side in [yes.side, no.side].into_iter().flatten() {
        forget_assignments(body, side, Point::Start(join));
        hoist(body, cx, side, branch);
    }
    let condition = body.operand(branch, 0);
    let notes = cx.ir().retain_attrs(body.notes(branch), |note| {
        matches!(note.key, Name::PROF | Name::UNPREDICTABLE)
    });
    let select = |&(yes, no): &(Value, Value)| {
        if yes == no {
            return yes;
        }
        let operands = [condition, yes, no];
        let new = NewOp {
            notes,
            flags: Flags::NONE,
            ..NewOp::new(Opcode::SELECT, body.ty(yes), &operands)
        };
        body.insert_value(Point::Before(branch), new.located_like(body, branch))
    };
    let args: Args = choices.iter().map(select).collect();
    keep_only_edge(body, branch, 0);
    body.redirect_edge(body.edges(branch)[0], join, &args);
    [yes.side, no.side].into_iter().flatten().for_each(|side| body.erase_block(side));
    Some(())
}
