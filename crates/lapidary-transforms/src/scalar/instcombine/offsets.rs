//! Two addresses in one array: their order and their distance are those of their indices.

use lapidary_ir::{Body, Flags, IntPredicate, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, comparing, pair};

pub(super) const RULES: &[Rule] = &[
    ("compare-indices", &[Opcode::ICMP], compare_indices),
    ("distance-of-index", &[Opcode::SUB], distance_of_index),
];

/// The address `base + index * size`, inside one object.
#[derive(Clone, Copy)]
struct Element {
    base: Value,
    index: Value,
    size: u64,
}

fn as_element(body: &Body, address: Value) -> Option<Element> {
    let (cx, (flags, props, &[base, index])) = (body.cx(), body.as_gep(address)?) else {
        return None;
    };
    let size = cx.layout(cx.props_type(props)?)?.size;
    let is_plain = cx.address_space(body.ty(address)) == Some(0)
        && cx.offset_type(body.ty(address)) == Some(body.ty(index));
    (is_plain && flags.contains(Flags::INBOUNDS) && size > 0).then_some(Element {
        base,
        index,
        size,
    })
}

fn compare_indices(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op)?;
    let zero = |element: Element| r.cx.zero(r.ty(element.index));
    let indices = match (as_element(r, left), as_element(r, right)) {
        (Some(ours), _) if ours.base == right => [ours.index, zero(ours)],
        (_, Some(theirs)) if theirs.base == left => [zero(theirs), theirs.index],
        (Some(ours), Some(theirs)) if (ours.base, ours.size) == (theirs.base, theirs.size) => {
            [ours.index, theirs.index]
        }
        _ => return None,
    };
    let predicate = match r.flags(op).int_predicate() {
        IntPredicate::Ult => IntPredicate::Slt,
        IntPredicate::Ule => IntPredicate::Sle,
        IntPredicate::Ugt => IntPredicate::Sgt,
        IntPredicate::Uge => IntPredicate::Sge,
        other => Some(other).filter(|it| it.is_equality())?,
    };
    r.morph(Opcode::ICMP, comparing(predicate), &indices)
}

fn distance_of_index(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (left, right) = pair(r, op).filter(|_| r.cx.data_layout().is_integral(0))?;
    let ([end], [start]) =
        r.operands_of(left, Opcode::PTRTOINT).zip(r.operands_of(right, Opcode::PTRTOINT))?;
    let element =
        as_element(r, end).filter(|it| it.base == start && r.ty(it.index) == r.ty(left))?;
    let flags = Flags::NSW | r.flags_of(end) & Flags::NUW;
    r.morph(Opcode::MUL, flags, &[element.index, r.cx.uint(r.ty(left), element.size)])
}
