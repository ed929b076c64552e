//! Rules for allocations, casts and copies of memrefs.

use lapidary_ir::dialects::{DYNAMIC, MemRefAccess, ShapedType};
use lapidary_ir::{Body, NewOp, Op, Opcode, Value};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rules, replace, retype};

const ALLOCATIONS: &[Opcode] = &[Opcode::MEMREF_ALLOC, Opcode::MEMREF_ALLOCA];

/// The ops that work on a memref of any layout and sizes, and whose results do not show them.
const TAKING_ANY_SHAPE: &[Opcode] = &[
    Opcode::MEMREF_LOAD,
    Opcode::MEMREF_STORE,
    Opcode::MEMREF_ATOMIC_RMW,
    Opcode::MEMREF_PREFETCH,
    Opcode::MEMREF_DEALLOC,
    Opcode::MEMREF_COPY,
    Opcode::MEMREF_DIM,
    Opcode::MEMREF_RANK,
    Opcode::MEMREF_DMA_START,
    Opcode::MEMREF_DMA_WAIT,
    Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
    Opcode::AFFINE_LOAD,
    Opcode::AFFINE_STORE,
    Opcode::AFFINE_PREFETCH,
    Opcode::AFFINE_DMA_START,
    Opcode::AFFINE_DMA_WAIT,
];

pub(super) const RULES: Rules = &[
    ("Allocations that nothing reads erased", erase_unread, ALLOCATIONS),
    (
        "Constant sizes put into types",
        fix_sizes,
        &[Opcode::MEMREF_ALLOC, Opcode::MEMREF_ALLOCA, Opcode::MEMREF_VIEW],
    ),
    ("Memref casts looked through", look_through_casts, TAKING_ANY_SHAPE),
    ("Memref casts joined", join_casts, &[Opcode::MEMREF_CAST]),
    ("Idle copies erased", erase_idle_copy, &[Opcode::MEMREF_COPY]),
    ("Sizes of views taken from their source", size_of_source, &[Opcode::MEMREF_DIM]),
];

/// How many uses of an allocation are looked at each time that it loses one.
const MAX_USES: usize = 256;

fn erase_unread(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let only_fills = |slot| match body.opcode(body.user(slot)) {
        Opcode::MEMREF_STORE
        | Opcode::AFFINE_STORE
        | Opcode::AFFINE_VECTOR_STORE
        | Opcode::MEMREF_COPY => body.use_index(slot) == 1,
        opcode => opcode == Opcode::MEMREF_DEALLOC,
    };
    let memref = body.result(op);
    if !body.uses(memref).enumerate().all(|(count, slot)| count < MAX_USES && only_fills(slot)) {
        return None;
    }
    Vec::from_iter(body.users(memref)).into_iter().for_each(|user| body.erase(user));
    replace(body, op, &[])
}

fn fix_sizes(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    body.operands(op).iter().find(|operand| operand.is_const())?;
    let mut shape =
        body.cx.as_memref(body.result_type(op)).filter(|it| it.layout.is_none())?.clone();
    let (leading, sizes) =
        body.operands(op).split_at(body.operands(op).len().checked_sub(shape.dynamic_dims())?);
    let mut operands = leading.to_vec();
    for (size, &given) in shape.dims.iter_mut().filter(|size| **size == DYNAMIC).zip(sizes) {
        match body.known_number(given) {
            Some(known @ 0..) => *size = known,
            _ => operands.push(given),
        }
    }
    if operands.len() == body.operands(op).len() {
        return None;
    }
    let ty = body.cx.shaped_type(shape);
    body.set_operands(op, &operands);
    retype(body, op, ty);
    Some(Rewrite::Done)
}

/// Whether all that the type `vague` says of a memref, `exact` says too.
pub(super) fn says_no_less(body: &Body, exact: &ShapedType, vague: &ShapedType) -> bool {
    let covers = |(&exact, &vague): (&i64, &i64)| vague == DYNAMIC || vague == exact;
    let layouts = || {
        let (exact, vague) = (exact.strides(body.cx())?, vague.strides(body.cx())?);
        Some(
            covers((&exact.offset, &vague.offset))
                && exact.strides.iter().zip(&vague.strides).all(covers),
        )
    };
    // No layout also says that the rows follow one another, which `?` as a stride does not.
    let is_row_major = || {
        let packed = ShapedType { layout: None, ..exact.clone() }.strides(body.cx());
        packed.is_some_and(|it| {
            !it.strides.contains(&DYNAMIC) && exact.strides(body.cx()) == Some(it)
        })
    };
    exact.ranked
        && (!vague.ranked
            || exact.dims.len() == vague.dims.len()
                && exact.dims.iter().zip(&vague.dims).all(covers)
                && (exact.layout == vague.layout
                    || (vague.layout.is_some() || is_row_major()) && layouts() == Some(true)))
}

/// What `value` is a cast of, if the cast only forgets.
pub(super) fn before_cast(body: &Body, value: Value) -> Option<Value> {
    let [source] = body.operands_of(value, Opcode::MEMREF_CAST)?;
    let shape = |value| body.cx().as_memref(body.ty(value));
    says_no_less(body, shape(source)?, shape(value)?).then_some(source)
}

fn look_through_casts(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let first = MemRefAccess::of(body, op).map_or(0, |access| access.stored.iter().len());
    let (index, source) = (first..body.operands(op).len())
        .find_map(|index| Some((index, before_cast(body, body.operand(op, index))?)))?;
    let rank = body.cx.as_memref(body.ty(source))?.dims.len() as i64;
    let is_valid = match *body.operands(op) {
        // On a ranked type, a dimension that is out of range or a size that differs is an error.
        [_, dim] if body.opcode(op) == Opcode::MEMREF_DIM => {
            rank > 0 && body.known_number(dim).is_none_or(|dim| (0..rank).contains(&dim))
        }
        [from, to] if body.opcode(op) == Opcode::MEMREF_COPY => {
            sizes_agree(body, source, if index == 0 { to } else { from })?
        }
        _ => true,
    };
    is_valid.then(|| body.set_operand(op, index, source)).map(|()| Rewrite::Done)
}

fn sizes_agree(body: &Body, first: Value, second: Value) -> Option<bool> {
    let [first, second] = [first, second].map(|value| body.cx().as_memref(body.ty(value)));
    let (first, second) = (first?, second?);
    let agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    Some(
        !second.ranked
            || first.dims.len() == second.dims.len()
                && first.dims.iter().zip(&second.dims).all(agree),
    )
}

/// Two casts are one, if what the second gives is true of the source.
fn join_casts(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let [source] = body.operands_of(body.operand(op, 0), Opcode::MEMREF_CAST)?;
    let (from, to) =
        (body.cx.as_memref(body.ty(source))?, body.cx.as_memref(body.result_type(op))?);
    (says_no_less(body, from, to) || says_no_less(body, to, from))
        .then(|| body.set_operand(op, 0, source))
        .map(|()| Rewrite::Done)
}

fn erase_idle_copy(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let &[from, to] = body.operands(op) else { return None };
    let is_empty = |value| body.cx.as_memref(body.ty(value)).is_some_and(|it| it.dims.contains(&0));
    (from == to || is_empty(from) || is_empty(to)).then(|| replace(body, op, &[]))?
}

/// Views that keep every size.
fn size_of_source(body: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (view, dim) = (body.defining_op(body.operand(op, 0))?, body.operand(op, 1));
    let source = *body.operands(view).first()?;
    let is_ranked = body.cx.as_memref(body.ty(source))?.ranked;
    let keeps_sizes = matches!(
        body.opcode(view),
        Opcode::MEMREF_CAST | Opcode::MEMREF_MEMORY_SPACE_CAST | Opcode::MEMREF_ASSUME_ALIGNMENT
    );
    (keeps_sizes && is_ranked && body.cx.as_memref(body.result_type(view))?.ranked).then(|| {
        let ty = body.result_type(op);
        body.build(NewOp::new(Opcode::MEMREF_DIM, ty, &[source, dim])).into()
    })
}
