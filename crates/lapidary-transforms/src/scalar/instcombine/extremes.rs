//! Choices and comparisons that spell a magnitude, a bound or a three-way order.

use lapidary_analysis::Range;
use lapidary_ir::{Flags, Int, IntPredicate, Op, Opcode, compare_ints};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, against_constant, comparing, width_of};

pub(super) const RULES: &[Rule] = &[
    ("select-magnitude", &[Opcode::SELECT], select_magnitude),
    ("select-bound", &[Opcode::SELECT], select_bound),
    ("compare-three-way", &[Opcode::ICMP], compare_three_way),
];

/// `x < 0 ? -x : x` is the magnitude of `x`.
fn select_magnitude(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let &[condition, yes, no] = r.operands(op) else { return None };
    let (predicate, x, bound) =
        r.as_icmp(condition).filter(|_| r.spelling().can_spell(Opcode::ABS))?;
    let (negated, same) = match (predicate, r.cx.as_splat_int(bound)?.signed()) {
        (IntPredicate::Slt, 0 | 1) => (yes, no),
        (IntPredicate::Sgt, -1 | 0) => (no, yes),
        _ => return None,
    };
    r.operands_of(negated, Opcode::SUB)
        .filter(|&[zero, it]| r.cx.is_zero(zero) && it == x && same == x)?;
    width_of(r, r.ty(x))?;
    r.morph(Opcode::ABS, r.flags_of(negated) & Flags::NSW, &[x])
}

/// `x < 10 ? x : 9` is the lesser of the two, and so on for each bound that is off by one.
fn select_bound(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let &[condition, yes, no] = r.operands(op) else { return None };
    let (predicate, x, bound) = r.as_icmp(condition).filter(|it| it.1 == yes || it.1 == no)?;
    let (keeps, limit) = if x == yes { (predicate, no) } else { (predicate.inverse(), yes) };
    let kept = Range::satisfying(keeps, Range::of_number(r.cx.as_splat_int(bound)?)?)?;
    let number = r.cx.as_splat_int(limit).filter(|_| width_of(r, r.ty(x)).is_some())?;
    let extremes = [
        (Opcode::SMIN, IntPredicate::Sle, IntPredicate::Slt),
        (Opcode::SMAX, IntPredicate::Sge, IntPredicate::Sgt),
        (Opcode::UMIN, IntPredicate::Ule, IntPredicate::Ult),
        (Opcode::UMAX, IntPredicate::Uge, IntPredicate::Ugt),
    ];
    let is_kept = |order| Range::satisfying(order, Range::exactly(number)) == Some(kept);
    let (opcode, ..) =
        extremes.into_iter().find(|&(_, weak, strict)| is_kept(weak) || is_kept(strict))?;
    r.morph(opcode, Flags::NONE, &[x, limit])
}

/// Testing the -1, 0 or 1 of `llvm.scmp` or `llvm.ucmp` is comparing its arguments.
fn compare_three_way(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let (order, bound) = against_constant(r, op)?;
    let call = r.as_call(r.symbols, r.defining_op(order)?)?;
    let (name, &[x, y]) = (r.cx.bytes(r.symbols.name(call.direct?.0)?), call.args) else {
        return None;
    };
    let signed = name.starts_with(b"llvm.scmp.");
    (signed || name.starts_with(b"llvm.ucmp.")).then_some(())?;
    let is_well_formed = r.ty(x) == r.ty(y)
        && r.cx.with_scalar_type(r.ty(x), lapidary_ir::Type::I1) == r.result_type(op);
    width_of(r, r.ty(x)).filter(|_| is_well_formed && bound.width() > 1)?;
    let holds = |order| {
        compare_ints(
            r.flags(op).int_predicate(),
            Int::from_signed(bound.width(), order as i128),
            bound,
        )
    };
    let agrees = |it: &IntPredicate| {
        (it.is_equality() || it.is_signed() == signed)
            && [Less, Equal, Greater].into_iter().all(|order| it.accepts(order) == holds(order))
    };
    r.morph(Opcode::ICMP, comparing(IntPredicate::ALL.into_iter().find(agrees)?), &[x, y])
}
