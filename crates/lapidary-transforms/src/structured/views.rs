//! Rules for views of memrefs: what is constant moves from their operands into their types.

use lapidary_ir::dialects::{DYNAMIC, MlirAttr, ShapedType, Slice, Strides};
use lapidary_ir::{Body, Name, Op, Opcode, Type, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::Rules;
use super::memref::before_cast;

pub(super) const RULES: Rules = &[
    (
        "Known offsets, sizes and strides forwarded",
        forward_metadata,
        &[Opcode::MEMREF_EXTRACT_STRIDED_METADATA],
    ),
    (
        "Reinterpretations taken from the first source",
        skip_views,
        &[Opcode::MEMREF_REINTERPRET_CAST],
    ),
    ("Subviews made more static", fix_subview, &[Opcode::MEMREF_SUBVIEW]),
];

fn forward_metadata(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    if let Some(source) = before_cast(body, body.operand(op, 0)) {
        body.set_operand(op, 0, source);
        return Some(Rewrite::Done);
    }
    let shape = body.cx.as_memref(body.ty(body.operand(op, 0)))?;
    let Strides { offset, strides } = shape.strides(body.cx)?;
    let numbers = std::iter::once(offset).chain(shape.dims.iter().copied()).chain(strides);
    let pairs = body.further_results(op).iter().copied().zip(numbers);
    let known: Vec<_> =
        pairs.filter(|&(result, number)| number != DYNAMIC && !body.is_unused(result)).collect();
    for &(result, number) in &known {
        let number = body.cx.index(number);
        body.replace_all_uses(result, number);
    }
    known.first().map(|_| Rewrite::Done)
}

/// A reinterpretation takes only the buffer from its source, which these views pass on.
fn skip_views(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let view = body.defining_op(body.operand(op, 0))?;
    let keeps_buffer = matches!(
        body.opcode(view),
        Opcode::MEMREF_CAST
            | Opcode::MEMREF_REINTERPRET_CAST
            | Opcode::MEMREF_EXTRACT_STRIDED_METADATA
    );
    let source = *body.operands(view).first().filter(|_| keeps_buffer)?;
    body.set_operand(op, 0, source);
    Some(Rewrite::Done)
}

fn product(left: i64, right: i64) -> i64 {
    left.checked_mul(right).filter(|_| left != DYNAMIC && right != DYNAMIC).unwrap_or(DYNAMIC)
}

/// The type of a subview that drops no dimension, unless it is sure to reach out of bounds.
fn subview_type(
    body: &Body,
    source: Value,
    [offsets, sizes, steps]: &[Vec<i64>; 3],
) -> Option<Type> {
    let shape = body.cx().as_memref(body.ty(source))?;
    let mut layout = shape.strides(body.cx())?;
    for (dim, &whole) in shape.dims.iter().enumerate().filter(|&(_, &whole)| whole != DYNAMIC) {
        let (first, span) = (offsets[dim], product(sizes[dim].saturating_sub(1), steps[dim]));
        if first >= whole
            || first != DYNAMIC && span != DYNAMIC && first.saturating_add(span) >= whole
        {
            return None;
        }
    }
    for ((stride, &offset), &step) in layout.strides.iter_mut().zip(offsets).zip(steps) {
        let skipped = if offset == 0 { 0 } else { product(offset, *stride) };
        let is_known = skipped != DYNAMIC && layout.offset != DYNAMIC;
        layout.offset = layout.offset.checked_add(skipped).filter(|_| is_known).unwrap_or(DYNAMIC);
        *stride = product(*stride, step);
    }
    let layout = Some(body.cx().mlir_attr(MlirAttr::Strided(layout)));
    Some(body.cx().shaped_type(ShapedType { dims: sizes[..].into(), layout, ..shape.clone() }))
}

fn fix_subview(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let slice = Slice::of(body, op)?;
    let source = before_cast(body, slice.source).unwrap_or(slice.source);
    let mut operands = vec![source];
    let lists = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| {
        let fix = |&value: &Value| {
            let known = body.known_number(value).filter(|&number| number >= 0);
            operands.extend(known.is_none().then_some(value));
            known.unwrap_or(DYNAMIC)
        };
        list.iter().map(fix).collect::<Vec<i64>>()
    });
    let is_simpler = source != slice.source || operands.len() < body.operands(op).len();
    let rank = body.cx.as_memref(body.result_type(op))?.dims.len();
    if !is_simpler || rank != slice.sizes.len() || lists[1].contains(&0) || lists[2].contains(&0) {
        return None;
    }
    let ty = subview_type(body, source, &lists)?;
    for (key, list) in
        [Name::STATIC_OFFSETS, Name::STATIC_SIZES, Name::STATIC_STRIDES].into_iter().zip(lists)
    {
        let list = body.cx.mlir_attr(MlirAttr::Ints(Type::I64, list.into()));
        body.set_property(op, key, list);
    }
    body.set_operands(op, &operands);
    super::retype(body, op, ty);
    Some(Rewrite::Done)
}
