//! Masks and shifts.

use lapidary_analysis::KnownBits;
use lapidary_ir::{Body, Flags, Int, NewOp, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, against_constant, constant_like, pair, width_of};

const LOGIC: &[Opcode] = &[Opcode::AND, Opcode::OR, Opcode::XOR];
const SHIFTS: &[Opcode] = &[Opcode::SHL, Opcode::LSHR, Opcode::ASHR];

pub(super) const RULES: &[Rule] = &[
    ("needless-mask", &[Opcode::AND, Opcode::OR], needless_mask),
    ("unread-bits", &[Opcode::AND, Opcode::SHL, Opcode::LSHR, Opcode::TRUNC], unread_bits),
    ("known-result", &[Opcode::LSHR, Opcode::TRUNC], known_result),
    ("invert-comparison", &[Opcode::XOR], invert_comparison),
    ("de-morgan", &[Opcode::AND, Opcode::OR], de_morgan),
    ("join-masks", LOGIC, join_masks),
    ("logic-before-extension", LOGIC, logic_before_extension),
    ("join-shifts", SHIFTS, join_shifts),
    ("shift-and-back", &[Opcode::SHL, Opcode::LSHR], shift_and_back),
    ("rotate", &[Opcode::OR], rotate),
];

/// A mask that changes no bit that is not known already.
fn needless_mask(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (x, mask) = against_constant(r, op)?;
    let known = KnownBits::of(r, x)?;
    let (forced, agree) =
        if r.opcode(op) == Opcode::AND { (!mask, known.zeros) } else { (mask, known.ones) };
    if (forced & !agree).is_zero() {
        return Some(x.into());
    }
    let result = if r.opcode(op) == Opcode::AND { known.ones & mask } else { known.ones | mask };
    (forced | known.zeros | known.ones).is_all_ones().then(|| constant_like(r, x, result).into())
}

/// An operand of the op that gives `value` which agrees with it on the bits in `read`.
fn same_where_read(body: &Body, value: Value, read: Int) -> Option<Value> {
    let op = body.defining_op(value)?;
    let opcode = Some(body.opcode(op)).filter(|opcode| LOGIC.contains(opcode))?;
    let (left, right) = pair(body, op)?;
    [(left, right), (right, left)].into_iter().find_map(|(kept, other)| {
        let known = KnownBits::of(body, other)?;
        let neutral = if opcode == Opcode::AND { known.ones } else { known.zeros };
        (read & !neutral).is_zero().then_some(kept)
    })
}

/// Looks past a mask, or a piece that is or-ed in, which only affects bits that are thrown away.
fn unread_bits(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let x = r.operand(op, 0);
    r.opcode_of(x).filter(|opcode| LOGIC.contains(opcode))?;
    let all = Int::all_ones(width_of(r, r.ty(x))?);
    let read = match r.opcode(op) {
        Opcode::TRUNC => Int::low_mask(all.width(), width_of(r, r.result_type(op))?),
        Opcode::AND => against_constant(r, op)?.1,
        Opcode::SHL => all.shift_right(against_constant(r, op)?.1.shift_count()?),
        _ => all.shift_left(against_constant(r, op)?.1.shift_count()?),
    };
    let simpler = same_where_read(r, x, read)?;
    r.set_operand(op, 0, simpler);
    r.set_flags(op, Flags::NONE);
    Some(Rewrite::Done)
}

fn known_result(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let constant = KnownBits::of(r, r.result(op))?.constant()?;
    Some(r.cx.int(r.result_type(op), constant).into())
}

/// The negation of a comparison is the opposite comparison.
fn invert_comparison(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let compared = r.as_not(r.result(op)).filter(|&compared| r.has_one_use(compared))?;
    let inner = r.defining_op(compared)?;
    let flags = match (r.opcode(inner), r.flags(inner)) {
        (Opcode::ICMP, flags) => flags.with_int_predicate(flags.int_predicate().inverse()),
        (Opcode::FCMP, flags) => flags.with_float_predicate(flags.float_predicate().inverse()),
        _ => return None,
    };
    let (left, right) = pair(r, inner)?;
    r.morph(r.opcode(inner), flags, &[left, right])
}

/// `~x & ~y` is `~(x | y)`, and the dual.
fn de_morgan(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let (x, y) = r
        .as_not(left)
        .zip(r.as_not(right))
        .filter(|_| r.has_one_use(left) && r.has_one_use(right))?;
    let [_, ones] = r.operands_of(left, Opcode::XOR)?;
    let dual = if r.opcode(op) == Opcode::AND { Opcode::OR } else { Opcode::AND };
    let joined = r.binary(dual, Flags::NONE, x, y);
    r.morph(Opcode::XOR, Flags::NONE, &[joined, ones])
}

/// `(x & a) op (x & b)` is `x & (a op b)`.
fn join_masks(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let ((x, first), (y, second)) =
        r.with_constant(left, Opcode::AND).zip(r.with_constant(right, Opcode::AND))?;
    let mask = match r.opcode(op) {
        _ if x != y => return None,
        Opcode::AND => first & second,
        Opcode::OR => first | second,
        _ => first ^ second,
    };
    r.morph(Opcode::AND, Flags::NONE, &[x, constant_like(r, x, mask)])
}

/// Logic on numbers that were extended with zeros is done before the extension.
fn logic_before_extension(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (opcode, (left, right)) = (r.opcode(op), pair(r, op)?);
    let [x] = r.operands_of(left, Opcode::ZEXT).filter(|_| r.has_one_use(left))?;
    let width = width_of(r, r.ty(x))?;
    let y = match r.cx.as_splat_int(right) {
        Some(wide) if opcode == Opcode::AND || wide.resize(width).resize(wide.width()) == wide => {
            constant_like(r, x, wide.resize(width))
        }
        _ => r
            .operands_of(right, Opcode::ZEXT)
            .filter(|&[y]| r.ty(y) == r.ty(x) && r.has_one_use(right))?[0],
    };
    let narrow = r.binary(opcode, r.flags(op), x, y);
    r.morph(Opcode::ZEXT, Flags::NONE, &[narrow])
}

/// Two shifts the same way are one.
fn join_shifts(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (opcode, (inner, second)) = (r.opcode(op), against_constant(r, op)?);
    let (x, first) = r.with_constant(inner, opcode)?;
    let (total, width) = (first.shift_count()? + second.shift_count()?, width_of(r, r.ty(x))?);
    match opcode {
        _ if total < width => r.morph(
            opcode,
            r.flags(op).common_promises(r.flags_of(inner)),
            &[x, r.cx.uint(r.ty(x), total.into())],
        ),
        Opcode::ASHR => r.morph(opcode, Flags::NONE, &[x, r.cx.uint(r.ty(x), (width - 1).into())]),
        _ => Some(r.cx.zero(r.ty(x)).into()),
    }
}

/// Shifting there and back clears the bits that fell off.
fn shift_and_back(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (inner, count) = against_constant(r, op)?;
    let all = Int::all_ones(width_of(r, r.ty(inner))?);
    let ((x, first), mask) = match r.opcode(op) {
        Opcode::LSHR => {
            (r.with_constant(inner, Opcode::SHL)?, all.shift_right(count.shift_count()?))
        }
        _ => (
            r.with_constant(inner, Opcode::LSHR).or(r.with_constant(inner, Opcode::ASHR))?,
            all.shift_left(count.shift_count()?),
        ),
    };
    (first == count).then_some(())?;
    r.morph(Opcode::AND, Flags::NONE, &[x, constant_like(r, x, mask)])
}

/// `x << n | x >> (width - n)` is a rotation.
fn rotate(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op).filter(|_| r.spelling().can_spell(Opcode::FSHL))?;
    let halves =
        |high, low| r.with_constant(high, Opcode::SHL).zip(r.with_constant(low, Opcode::LSHR));
    let ((x, up), (y, down)) = halves(left, right).or_else(|| halves(right, left))?;
    if x != y
        || up.shift_count()? + down.shift_count()? != up.width()
        || !r.has_one_use(left)
        || !r.has_one_use(right)
    {
        return None;
    }
    Some(r.build(NewOp::new(Opcode::FSHL, r.ty(x), &[x, x, constant_like(r, x, up)])).into())
}
