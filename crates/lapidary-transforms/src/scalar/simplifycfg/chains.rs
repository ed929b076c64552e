//! Joins a branch with the next, where that block does nothing but test on.
//!
//! ```text
//! br (x == 1), a, next; next: br (x == 5), b, c     =>     switch x, c [1: a, 5: b]
//! br p, next, no;       next: br q, yes, no         =>     br (p && q), yes, no
//! ```

use lapidary_ir::{
    Block, Body, Edge, Flags, Int, IntPredicate, Name, NewOp, OP_COST, Op, Opcode, Point, Spelling,
    Type, Value,
};
use lapidary_pass::PassContext;
use smallvec::SmallVec;

use super::{loop_notes, speculate};
use crate::edit::cfg::{Args, edges_agree, forget_assignments};

/// The most cases that are gathered into one switch.
const MAX_CASES: usize = 128;

/// Whether a branch carries nothing that would be lost.
fn is_bare(body: &Body, branch: Op) -> bool {
    !body.cx().has_attr(body.notes(branch), Name::PROF)
        && loop_notes::pragmas(body, branch).is_none()
        && body.spelling() == Spelling::Llvm
}

/// The block after `edge`, if nothing else enters it.
pub(super) fn private_target(body: &Body, edge: Edge) -> Option<Block> {
    let next = body.target(edge);
    let is_private = body.edges_in(next).len() == 1
        && body.block_args(next).is_empty()
        && body.label(next).is_none();
    (is_private && next != body.source(edge)).then_some(next)
}

/// A branch on whether one integer is one of some constants.
struct Choice {
    selector: Value,
    default: Edge,
    cases: SmallVec<[(Value, Edge); 2]>,
}

impl Choice {
    fn of(body: &Body, branch: Op) -> Option<Self> {
        match (body.opcode(branch), body.operands(branch), body.edges(branch)) {
            (Opcode::SWITCH, [selector, cases @ ..], [default, edges @ ..])
                if cases.len() < MAX_CASES =>
            {
                let cases = cases.iter().copied().zip(edges.iter().copied()).collect();
                Some(Self { selector: *selector, default: *default, cases })
            }
            (Opcode::BR, &[test], &[yes, no]) => {
                let (predicate, selector, case) =
                    body.as_icmp(test).filter(|it| it.0.is_equality())?;
                body.cx().as_int(case).filter(|_| body.has_one_use(test))?;
                let (equal, default) =
                    if predicate == IntPredicate::Eq { (yes, no) } else { (no, yes) };
                Some(Self { selector, default, cases: SmallVec::from_elem((case, equal), 1) })
            }
            _ => None,
        }
        .filter(|_| is_bare(body, branch))
    }
}

/// Makes one switch of two choices on the same value, the second where the first finds no case.
pub(super) fn gather_cases(body: &mut Body, branch: Op) -> Option<()> {
    let first = Choice::of(body, branch)?;
    let next = private_target(body, first.default)?;
    let end = body.last_op(next)?;
    let mut second = Choice::of(body, end).filter(|second| second.selector == first.selector)?;
    let is_part =
        |op| op == end || body.opcode(end) == Opcode::BR && body.result(op) == body.operand(end, 0);
    body.ops(next).all(is_part).then_some(())?;
    second.cases.retain(|(case, _)| first.cases.iter().all(|earlier| earlier.0 != *case));
    // Two edges between the same blocks cannot pass different values.
    let later = || second.cases.iter().map(|case| case.1).chain([second.default]);
    let conflicts = |ours| {
        later().any(|theirs| {
            body.target(ours) == body.target(theirs) && !edges_agree(body, ours, theirs)
        })
    };
    (!first.cases.iter().any(|case| conflicts(case.1))).then_some(())?;

    let cases = first.cases.iter().chain(&second.cases);
    let operands: Vec<Value> =
        [first.selector].into_iter().chain(cases.clone().map(|case| case.0)).collect();
    let way = |edge| (body.target(edge), Args::from(body.edge_args(edge)));
    let ways: Vec<(Block, Args)> =
        [second.default].into_iter().chain(cases.map(|case| case.1)).map(way).collect();
    let switch = NewOp::new(Opcode::SWITCH, Type::VOID, &operands).located_like(body, branch);
    let switch = body.insert(Point::Before(branch), switch);
    forget_assignments(body, next, Point::Before(switch));
    body.erase(branch);
    ways.iter().for_each(|(target, args)| _ = body.add_edge(switch, *target, args));
    body.erase_block(next);
    Some(())
}

/// A switch whose cases follow each other and go the same way tests a range.
pub(super) fn test_range(body: &mut Body, switch: Op) -> Option<()> {
    (body.opcode(switch) == Opcode::SWITCH).then_some(())?;
    let Choice { selector, cases, .. } =
        Choice::of(body, switch).filter(|it| it.cases.len() > 1)?;
    cases.iter().all(|case| edges_agree(body, case.1, cases[0].1)).then_some(())?;
    let mut numbers: Vec<Int> =
        cases.iter().map(|case| body.cx().as_int(case.0)).collect::<Option<_>>()?;
    numbers.sort_by_key(|number| number.signed());
    let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
    ((last - first).unsigned() == numbers.len() as u128 - 1).then_some(())?;

    let ty = body.ty(selector);
    let moved = [selector, body.cx().int(ty, -first)];
    let moved = body.insert_value(
        Point::Before(switch),
        NewOp::new(Opcode::ADD, ty, &moved).located_like(body, switch),
    );
    let compared = [moved, body.cx().int(ty, last - first)];
    let is_outside = NewOp::new(Opcode::ICMP, Type::I1, &compared)
        .flags(Flags::NONE.with_int_predicate(IntPredicate::Ugt));
    let is_outside =
        body.insert_value(Point::Before(switch), is_outside.located_like(body, switch));
    let keep: Vec<bool> = (0..=cases.len()).map(|position| position < 2).collect();
    body.retain_edges(switch, &keep);
    body.set_opcode(switch, Opcode::BR);
    body.set_operands(switch, &[is_outside]);
    Some(())
}

/// Makes one branch of two that share a destination, if the second's condition is cheap.
pub(super) fn join_conditions(body: &mut Body, cx: &PassContext, branch: Op) -> Option<()> {
    (body.opcode(branch) == Opcode::BR && is_bare(body, branch)).then_some(())?;
    let (onward, next, end, shared) = (0..2).find_map(|onward| {
        let (next, out) =
            (private_target(body, body.edges(branch)[onward])?, body.edges(branch)[1 - onward]);
        let end = body
            .last_op(next)
            .filter(|&end| body.opcode(end) == Opcode::BR && is_bare(body, end))?;
        Some((
            onward,
            next,
            end,
            body.edges(end).iter().position(|&edge| edges_agree(body, edge, out))?,
        ))
    })?;
    let other = body.edges(end)[1 - shared];
    let (target, args) = (body.target(other), Args::from(body.edge_args(other)));
    if target == body.target(body.edges(end)[shared])
        || speculate::cost(body, cx, next)? > 2 * OP_COST
    {
        return None;
    }
    forget_assignments(body, next, Point::Before(branch));
    speculate::hoist(body, cx, next, branch);
    let (first, second) = (body.operand(branch, 0), body.operand(end, 0));
    let mut build = |opcode, operands: &[Value]| {
        body.insert_value(
            Point::Before(branch),
            NewOp::new(opcode, Type::I1, operands).located_like(body, branch),
        )
    };
    let second = if shared == onward { build(Opcode::XOR, &[second, Value::TRUE]) } else { second };
    // A `select` keeps a second condition that is poison from mattering where it was not tested.
    let arms =
        if onward == 0 { [first, second, Value::FALSE] } else { [first, Value::TRUE, second] };
    let joined = build(Opcode::SELECT, &arms);
    body.set_operand(branch, 0, joined);
    body.redirect_edge(body.edges(branch)[onward], target, &args);
    body.erase_block(next);
    Some(())
}
