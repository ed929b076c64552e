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
    (
        "Reinterpretations made more static",
        fix_reinterpretation,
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
    let is_known = left == 0 || right == 0 || left != DYNAMIC && right != DYNAMIC;
    left.checked_mul(right).filter(|_| is_known).unwrap_or(DYNAMIC)
}

/// The offsets, sizes and strides of a view, each a number or [`DYNAMIC`].
type Lists = [Vec<i64>; 3];

const KEYS: [Name; 3] = [Name::STATIC_OFFSETS, Name::STATIC_SIZES, Name::STATIC_STRIDES];

/// The lists of a view with its constant operands taken in, and the operands that are left.
fn take_constants(body: &Body, slice: &Slice, source: Value) -> Option<(Lists, Vec<Value>)> {
    let mut operands = vec![source];
    let lists = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| {
        let fix = |&value: &Value| {
            let known = body.known_number(value).filter(|&number| number != DYNAMIC);
            operands.extend(known.is_none().then_some(value));
            known.unwrap_or(DYNAMIC)
        };
        list.iter().map(fix).collect::<Vec<i64>>()
    });
    let all_from = |list: &[i64], least| list.iter().all(|&it| it == DYNAMIC || it >= least);
    (all_from(&lists[0], 0) && all_from(&lists[1], 1) && all_from(&lists[2], 1))
        .then_some((lists, operands))
}

fn respell(
    body: &mut Body,
    op: Op,
    lists: Lists,
    operands: &[Value],
    dims: &[i64],
    layout: Strides,
) -> Option<Rewrite> {
    let layout = Some(body.cx().mlir_attr(MlirAttr::Strided(layout)));
    let old = body.cx().as_memref(body.result_type(op))?.clone();
    let ty = body.cx().shaped_type(ShapedType { dims: dims.into(), layout, ..old });
    for (key, list) in KEYS.into_iter().zip(lists) {
        let list = body.cx().mlir_attr(MlirAttr::Ints(Type::I64, list.into()));
        body.set_property(op, key, list);
    }
    body.set_operands(op, operands);
    super::retype(body, op, ty);
    Some(Rewrite::Done)
}

fn fix_reinterpretation(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    body.operands(op).iter().find(|operand| operand.is_const())?;
    let slice = Slice::of(body, op)?;
    let (lists, operands) = take_constants(body, &slice, slice.source)
        .filter(|it| it.1.len() < body.operands(op).len())?;
    let layout = Strides { offset: *lists[0].first()?, strides: lists[2][..].into() };
    let dims = lists[1].clone();
    respell(body, op, lists, &operands, &dims, layout)
}

/// The layout of a subview that drops no dimension, unless it is sure to reach out of bounds.
fn subview_layout(
    body: &Body,
    source: Value,
    [offsets, sizes, steps]: [&[i64]; 3],
) -> Option<Strides> {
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
        let skipped = product(offset, *stride);
        let is_known = skipped != DYNAMIC && layout.offset != DYNAMIC;
        layout.offset = layout.offset.checked_add(skipped).filter(|_| is_known).unwrap_or(DYNAMIC);
        *stride = product(*stride, step);
    }
    Some(layout)
}

/// The dimensions of its source that a subview keeps, unless it keeps some of size one and drops
/// others, which only their strides would tell apart.
fn kept_dimensions(body: &Body, op: Op, new_sizes: &[i64]) -> Option<Vec<usize>> {
    let rank = body.cx().as_memref(body.result_type(op))?.dims.len();
    let sizes = body.cx().as_ints(body.property(op, Name::STATIC_SIZES)?)?;
    let is_kept = |sizes: &[i64], dim: usize| rank == sizes.len() || sizes[dim] != 1;
    let kept: Vec<_> = (0..sizes.len()).filter(|&dim| is_kept(sizes, dim)).collect();
    (kept.len() == rank && kept.iter().all(|&dim| is_kept(new_sizes, dim))).then_some(kept)
}

fn fix_subview(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let uncast = before_cast(body, body.operand(op, 0));
    uncast.or(body.operands(op).iter().copied().find(|operand| operand.is_const()))?;
    let slice = Slice::of(body, op)?;
    let source = uncast.unwrap_or(slice.source);
    let (lists, operands) = take_constants(body, &slice, source)
        .filter(|it| uncast.is_some() || it.1.len() < body.operands(op).len())?;
    let kept = kept_dimensions(body, op, &lists[1])?;
    let mut layout = subview_layout(body, source, lists.each_ref().map(|list| &list[..]))?;
    layout.strides = kept.iter().map(|&dim| layout.strides[dim]).collect();
    let dims: Vec<_> = kept.iter().map(|&dim| lists[1][dim]).collect();
    respell(body, op, lists, &operands, &dims, layout)
}
