//! Selects, branches and block arguments.

use lapidary_ir::{Body, Def, Flags, IntPredicate, NewOp, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};
use smallvec::SmallVec;

use super::{Rule, build_not, width_of};
use crate::edit::weights;

const ON_CONSTANTS: &[Opcode] = &[
    Opcode::ICMP,
    Opcode::ZEXT,
    Opcode::SEXT,
    Opcode::TRUNC,
    Opcode::ADD,
    Opcode::MUL,
    Opcode::AND,
    Opcode::OR,
    Opcode::XOR,
    Opcode::SHL,
    Opcode::LSHR,
];

pub(super) const RULES: &[Rule] = &[
    ("choose-on-negation", &[Opcode::SELECT, Opcode::BR], choose_on_negation),
    ("select-of-bits", &[Opcode::SELECT], select_of_bits),
    ("select-twice", &[Opcode::SELECT], select_twice),
    ("select-extreme", &[Opcode::SELECT], select_extreme),
    ("into-select", ON_CONSTANTS, into_select),
    ("into-block-argument", &[Opcode::ICMP, Opcode::TRUNC, Opcode::XOR], into_block_argument),
];

/// How many edges may enter a block for an op to be moved onto them.
const MAX_EDGES: usize = 32;

/// Choosing on `!c` is choosing the other way on `c`.
fn choose_on_negation(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let condition = r.as_not(r.operand(op, 0))?;
    if let &[_, yes, no] = r.operands(op) {
        r.set_operands(op, &[condition, no, yes]);
    } else {
        // A dialect's own weights are properties, which would now be the wrong way round.
        r.set_props(op, lapidary_ir::Props::NONE);
        r.set_operand(op, 0, condition);
        r.swap_edges(op, 0, 1);
    }
    weights::swap(r, op);
    Some(Rewrite::Done)
}

/// Choosing between zero and one, or zero and minus one, extends the condition.
fn select_of_bits(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (ty, &[condition, yes, no]) = (r.result_type(op), r.operands(op)) else { return None };
    let (yes, no) = r.cx.as_splat_int(yes).zip(r.cx.as_splat_int(no))?;
    if width_of(r, ty).is_none()
        || r.cx.is_vector(ty) != r.cx.is_vector(r.ty(condition))
        || !(yes.is_zero() || no.is_zero())
    {
        return None;
    }
    let extension = match yes | no {
        set if set.is_one() => Opcode::ZEXT,
        set if set.is_all_ones() => Opcode::SEXT,
        _ => return None,
    };
    let bit = if no.is_zero() { condition } else { build_not(r, condition) };
    Some(r.cast(extension, bit, ty).into())
}

/// Inside an arm of a `select`, its condition is known.
fn select_twice(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (arm, inner) = [1, 2].into_iter().find_map(|arm| {
        let inner: [Value; 3] = r.operands_of(r.operand(op, arm), Opcode::SELECT)?;
        (inner[0] == r.operand(op, 0)).then_some((arm, inner))
    })?;
    r.set_operand(op, arm, inner[arm]);
    Some(Rewrite::Done)
}

/// Choosing the lesser or the greater of two integers.
fn select_extreme(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let &[condition, yes, no] = r.operands(op) else { return None };
    let (predicate, left, right) =
        r.as_icmp(condition).filter(|_| width_of(r, r.ty(yes)).is_some())?;
    let predicate = match (yes, no) {
        arms if arms == (left, right) => predicate,
        arms if arms == (right, left) => predicate.swapped(),
        _ => return None,
    };
    let opcode = match predicate {
        IntPredicate::Slt | IntPredicate::Sle => Opcode::SMIN,
        IntPredicate::Sgt | IntPredicate::Sge => Opcode::SMAX,
        IntPredicate::Ult | IntPredicate::Ule => Opcode::UMIN,
        IntPredicate::Ugt | IntPredicate::Uge => Opcode::UMAX,
        IntPredicate::Eq | IntPredicate::Ne => return None,
    };
    r.morph(opcode, Flags::NONE, &[left, right])
}

/// The first operand of an op, if it has no other use and any second operand is a constant.
fn sole_variable(body: &Body, op: Op) -> Option<Value> {
    let (&first, rest) = body.operands(op).split_first()?;
    (rest.iter().all(|operand| operand.is_const()) && body.has_one_use(first)).then_some(first)
}

/// What an op gives with the constant `first` as its first operand.
fn evaluate(r: &Rewriter<'_>, op: Op, first: Value) -> Option<Value> {
    let mut operands: SmallVec<[Value; 2]> = r.operands(op).into();
    operands[0] = Some(first).filter(|first| first.is_const())?;
    r.fold_with(r.symbols, op, &operands).filter(|folded| folded.is_const())
}

/// An op on a choice between constants is a choice between its results.
fn into_select(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let chosen = sole_variable(r, op)?;
    let [condition, yes, no] = r.operands_of(chosen, Opcode::SELECT)?;
    let operands = [condition, evaluate(r, op, yes)?, evaluate(r, op, no)?];
    let notes = r.notes(r.defining_op(chosen)?);
    Some(
        r.build(NewOp { notes, ..NewOp::new(Opcode::SELECT, r.result_type(op), &operands) }).into(),
    )
}

/// An op on a block argument is done on the way in, where at most one edge passes a value that is
/// no constant. A branch on the result can then be bypassed.
fn into_block_argument(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let arg = sole_variable(r, op)?;
    let Def::Arg(block, index) = r.def(arg) else { return None };
    if r.block_of(op) != block || !(2..=MAX_EDGES).contains(&r.edges_in(block).len()) {
        return None;
    }
    let edges: SmallVec<[_; 4]> = r.edges_in(block).into();
    let results: SmallVec<[_; 4]> =
        edges.iter().map(|&edge| evaluate(r, op, r.edge_args(edge)[index as usize])).collect();
    let mut unknown =
        edges.iter().zip(&results).filter(|(_, result)| result.is_none()).map(|(&edge, _)| edge);
    let computed = unknown.next();
    // Moving the op onto a back edge could go round the loop for ever.
    let is_fit = |edge| {
        let passed = r.edge_args(edge)[index as usize];
        r.opcode(r.edge_op(edge)) == Opcode::JUMP
            && r.defining_op(passed).is_some_and(|source| r.opcode(source) == Opcode::ZEXT)
    };
    if unknown.next().is_some()
        || computed.is_some_and(|edge| !is_fit(edge))
        || edges.iter().any(|&edge| r.opcode(r.edge_op(edge)) == Opcode::UNKNOWN)
    {
        return None;
    }
    let ty = r.result_type(op);
    let new_arg = r.add_block_arg(block, ty);
    for (edge, result) in edges.into_iter().zip(results) {
        let passed = result.unwrap_or_else(|| {
            let mut operands: SmallVec<[Value; 2]> = r.operands(op).into();
            operands[0] = r.edge_args(edge)[index as usize];
            let (jump, new) =
                (r.edge_op(edge), NewOp::new(r.opcode(op), ty, &operands).flags(r.flags(op)));
            let new = new.located_like(r, jump);
            r.insert_value(lapidary_ir::Point::Before(jump), new)
        });
        r.push_edge_arg(edge, passed);
    }
    r.replace_op(op, new_arg);
    r.remove_block_args(block, |candidate| candidate == arg);
    Some(Rewrite::Done)
}
