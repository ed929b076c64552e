//! Conversions between integer types.

use lapidary_ir::{Body, Flags, Int, Op, Opcode, Type, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, is_non_negative, pair, width_of};

pub(super) const RULES: &[Rule] = &[
    (
        "join-casts",
        &[
            Opcode::ZEXT,
            Opcode::SEXT,
            Opcode::TRUNC,
            Opcode::BITCAST,
            Opcode::FPEXT,
            Opcode::SITOFP,
            Opcode::UITOFP,
        ],
        join_casts,
    ),
    ("extend-truncated", &[Opcode::ZEXT, Opcode::SEXT], extend_truncated),
    ("sext-to-zext", &[Opcode::SEXT], sext_to_zext),
    ("compute-narrow", &[Opcode::TRUNC], compute_narrow),
];

/// How many ops deep a computation is narrowed.
const MAX_DEPTH: u32 = 4;

/// Two conversions in a row that one can do.
fn join_casts(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let inner = r.defining_op(r.operand(op, 0))?;
    let (&x, inner_flags) = (r.operands(inner).first()?, r.flags(inner));
    let (opcode, flags) = match (r.opcode(inner), r.opcode(op)) {
        (Opcode::ZEXT, Opcode::ZEXT | Opcode::SEXT) => (Opcode::ZEXT, inner_flags),
        (Opcode::ZEXT, Opcode::UITOFP | Opcode::SITOFP) => (Opcode::UITOFP, inner_flags),
        (Opcode::SEXT, outer @ (Opcode::SEXT | Opcode::SITOFP)) => (outer, Flags::NONE),
        (Opcode::TRUNC, Opcode::TRUNC) => (Opcode::TRUNC, r.flags(op).common_promises(inner_flags)),
        (Opcode::FPEXT, Opcode::FPEXT) => (Opcode::FPEXT, Flags::NONE),
        (Opcode::BITCAST, Opcode::BITCAST) => (Opcode::BITCAST, Flags::NONE),
        (extension @ (Opcode::ZEXT | Opcode::SEXT), Opcode::TRUNC) => {
            let grows = width_of(r, r.ty(x))? < width_of(r, r.result_type(op))?;
            if grows { (extension, inner_flags) } else { (Opcode::TRUNC, Flags::NONE) }
        }
        _ => return None,
    };
    r.morph(opcode, flags, &[x])
}

/// Extending what was truncated gives it back, if nothing was lost, or else masks it.
fn extend_truncated(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let narrow = r.operand(op, 0);
    let [x] = r.operands_of(narrow, Opcode::TRUNC).filter(|&[x]| r.ty(x) == r.result_type(op))?;
    let zero_extends = r.opcode(op) == Opcode::ZEXT;
    if r.flags_of(narrow).contains(if zero_extends { Flags::NUW } else { Flags::NSW }) {
        return Some(x.into());
    }
    let mask =
        Int::low_mask(width_of(r, r.ty(x)).filter(|_| zero_extends)?, width_of(r, r.ty(narrow))?);
    r.morph(Opcode::AND, Flags::NONE, &[x, r.cx.int(r.ty(x), mask)])
}

fn sext_to_zext(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let x = Some(r.operand(op, 0)).filter(|&x| is_non_negative(r, x))?;
    r.morph(Opcode::ZEXT, Flags::NNEG.when(r.spelling() == lapidary_ir::Spelling::Llvm), &[x])
}

/// Whether the low `width` bits of `value` can be computed in that width, and if so, how many
/// truncations that adds less how many extensions it saves.
fn narrowing_cost(body: &Body, value: Value, width: u32, depth: u32) -> i32 {
    let Some(op) = body.defining_op(value) else { return (!value.is_const()).into() };
    match narrow_step(body, op, width, depth) {
        Step::Extension(x) if width_of(body, body.ty(x)) == Some(width) => {
            -i32::from(body.has_one_use(value))
        }
        Step::Extension(_) => (!body.has_one_use(value)).into(),
        Step::Through(left, right) => {
            narrowing_cost(body, left, width, depth + 1)
                + narrowing_cost(body, right, width, depth + 1)
        }
        Step::Stop => 1,
    }
}

enum Step {
    /// The op extends this value.
    Extension(Value),
    /// The op's low bits follow from those of these operands.
    Through(Value, Value),
    Stop,
}

fn narrow_step(body: &Body, op: Op, width: u32, depth: u32) -> Step {
    let passes_low_bits = match body.opcode(op) {
        Opcode::ZEXT | Opcode::SEXT => return Step::Extension(body.operand(op, 0)),
        Opcode::ADD | Opcode::SUB | Opcode::MUL | Opcode::AND | Opcode::OR | Opcode::XOR => true,
        Opcode::SHL => body
            .cx()
            .as_splat_int(body.operand(op, 1))
            .is_some_and(|count| count.unsigned() < width.into()),
        _ => false,
    };
    match pair(body, op) {
        Some((left, right))
            if passes_low_bits && depth < MAX_DEPTH && body.has_one_use(body.result(op)) =>
        {
            Step::Through(left, right)
        }
        _ => Step::Stop,
    }
}

fn narrow(r: &mut Rewriter<'_>, value: Value, ty: Type, width: u32, depth: u32) -> Value {
    let step = r.defining_op(value).map(|op| (r.opcode(op), narrow_step(r, op, width, depth)));
    match step {
        Some((opcode, Step::Extension(x))) => {
            r.cast(if width_of(r, r.ty(x)) < Some(width) { opcode } else { Opcode::TRUNC }, x, ty)
        }
        Some((opcode, Step::Through(left, right))) => {
            let (left, right) =
                (narrow(r, left, ty, width, depth + 1), narrow(r, right, ty, width, depth + 1));
            r.binary(opcode, Flags::NONE, left, right)
        }
        _ => r.cast(Opcode::TRUNC, value, ty),
    }
}

/// Arithmetic that C promoted to `int` and then truncates is done in the narrow type.
fn compute_narrow(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (wide, ty) = (r.operand(op, 0), r.result_type(op));
    let (width, _) = width_of(r, ty).zip(width_of(r, r.ty(wide)))?;
    let is_arithmetic = matches!(narrow_step(r, r.defining_op(wide)?, width, 0), Step::Through(..));
    (is_arithmetic && narrowing_cost(r, wide, width, 0) < 1)
        .then(|| narrow(r, wide, ty, width, 0).into())
}
