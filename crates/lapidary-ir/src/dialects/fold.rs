//! Folds of MLIR's own ops. Those that work lane by lane fold constants through their semantics.

use super::{AffineExprData, AppliedMap, DYNAMIC, MemRefAccess, Slice};
use crate::{Body, FoldFn, Name, Op, Opcode, Symbols, Value};

pub(super) fn of_kind(opcode: Opcode) -> Option<FoldFn> {
    Some(match opcode {
        Opcode::INDEX_CAST | Opcode::INDEX_CASTUI => index_cast,
        Opcode::CEILDIVSI | Opcode::CEILDIVUI | Opcode::FLOORDIVSI => |body, _, _, operands| {
            let by_one = body.cx().as_splat_int(*operands.get(1)?)?.signed() == 1;
            by_one.then_some(operands[0])
        },
        Opcode::UNREALIZED_CAST | Opcode::MEMREF_CAST | Opcode::MEMREF_MEMORY_SPACE_CAST => cast,
        Opcode::MEMREF_COLLAPSE_SHAPE | Opcode::MEMREF_EXPAND_SHAPE => reshape,
        Opcode::MEMREF_SUBVIEW => subview,
        Opcode::MEMREF_TRANSPOSE => |body, _, op, operands| {
            let permutation = body.cx().as_map(body.property(op, Name::PERMUTATION)?)?;
            same_type(body, op, *operands.first()?).filter(|_| permutation.is_identity(body.cx()))
        },
        Opcode::MEMREF_ASSUME_ALIGNMENT => |body, _, op, operands| {
            let inner = body.defining_op(*operands.first()?)?;
            (body.opcode(inner) == body.opcode(op) && body.props(inner) == body.props(op))
                .then_some(operands[0])
        },
        Opcode::MEMREF_DIM => dim,
        Opcode::MEMREF_RANK => |body, _, _, operands| {
            let shape = body.cx().as_memref(body.ty(*operands.first()?))?;
            shape.ranked.then(|| body.cx().index(shape.dims.len() as i64))
        },
        Opcode::MEMREF_LOAD | Opcode::AFFINE_LOAD => load,
        Opcode::AFFINE_APPLY | Opcode::AFFINE_MIN | Opcode::AFFINE_MAX => affine,
        _ => return None,
    })
}

fn same_type(body: &Body, op: Op, value: Value) -> Option<Value> {
    (body.ty(value) == body.result_type(op) && body.further_results(op).is_empty()).then_some(value)
}

/// There and back again, if no bit is lost on the way.
fn index_cast(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, &between) = (body.cx(), operands.first()?);
    let inner = body.defining_op(between)?;
    let width = |value| cx.int_width(cx.scalar_type(body.ty(value)));
    let original = *body.operands(inner).first()?;
    (matches!(body.opcode(inner), Opcode::INDEX_CAST | Opcode::INDEX_CASTUI)
        && width(between)? >= width(original)?)
    .then(|| same_type(body, op, original))?
}

fn cast(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let &[source] = operands else { return None };
    same_type(body, op, source).or_else(|| {
        let inner = body.defining_op(source).filter(|&op| body.further_results(op).is_empty())?;
        let [original] = body.operands_of(body.result(inner), body.opcode(op))?;
        same_type(body, op, original)
    })
}

/// Reshapes keep the order of elements, so one that ends at the static type it began with is idle.
fn reshape(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let source = *operands.first()?;
    let shape = body.cx().as_memref(body.result_type(op))?;
    let inner = body.defining_op(source).filter(|&inner| {
        matches!(body.opcode(inner), Opcode::MEMREF_COLLAPSE_SHAPE | Opcode::MEMREF_EXPAND_SHAPE)
    });
    let strides = shape.strides(body.cx())?;
    let is_decided = shape.dynamic_dims() <= 1
        && (shape.layout.is_none() || !strides.strides.contains(&DYNAMIC));
    let original = || same_type(body, op, *body.operands(inner?).first()?);
    same_type(body, op, source).or_else(original).filter(|_| is_decided)
}

/// A view of everything.
fn subview(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let slice = Slice::of(body, op).filter(|_| operands == body.operands(op))?;
    let shape = body.cx().as_memref(body.ty(slice.source))?;
    let all =
        |values: &[Value], number| values.iter().all(|&v| body.known_number(v) == Some(number));
    let is_whole = |(dim, (&size, &whole)): (usize, (&Value, &i64))| match whole {
        DYNAMIC => {
            body.operands_of(size, Opcode::MEMREF_DIM)
                == Some([slice.source, body.cx().index(dim as i64)])
        }
        _ => body.known_number(size) == Some(whole),
    };
    (all(&slice.offsets, 0)
        && all(&slice.strides, 1)
        && slice.sizes.iter().zip(&shape.dims).enumerate().all(is_whole))
    .then(|| same_type(body, op, slice.source))?
}

fn dim(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    let (cx, &[memref, dim]) = (body.cx(), operands.first_chunk()?);
    let dim = usize::try_from(body.known_number(dim)?).ok()?;
    let shape = cx.as_memref(body.ty(memref))?;
    match *shape.dims.get(dim)? {
        DYNAMIC => {}
        size => return Some(cx.index(size)),
    }
    let maker = body.defining_op(memref)?;
    let earlier = shape.dims[..dim].iter().filter(|&&size| size == DYNAMIC).count();
    match body.opcode(maker) {
        Opcode::MEMREF_ALLOC | Opcode::MEMREF_ALLOCA => body.operands(maker).get(earlier).copied(),
        Opcode::MEMREF_REALLOC => body.operands(maker).get(1).copied(),
        Opcode::MEMREF_VIEW => body.operands(maker).get(2 + earlier).copied(),
        Opcode::MEMREF_REINTERPRET_CAST => Slice::of(body, maker)?.sizes.get(dim).copied(),
        // A subview leaves out only static dimensions, so the dynamic ones correspond.
        Opcode::MEMREF_SUBVIEW => {
            let fixed = cx.as_ints(body.property(maker, Name::STATIC_SIZES)?)?;
            let sizes = Slice::of(body, maker)?.sizes.into_iter().zip(fixed);
            sizes.filter(|size| *size.1 == DYNAMIC).nth(earlier).map(|size| size.0)
        }
        _ => None,
    }
}

/// An element of a constant global.
fn load(body: &Body, symbols: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, (&memref, indices)) = (body.cx(), operands.split_first()?);
    let [address] = body.operands_of(memref, Opcode::MEMREF_GET_GLOBAL)?;
    let contents = symbols.constant_content(cx.as_symbol(address)?)?;
    let access = MemRefAccess { indices, ..MemRefAccess::of(body, op)? };
    let element = match access.position(body, cx.as_memref(body.ty(memref))?) {
        Some(position) => cx.member(contents, position)?,
        None => cx.lane_value(contents),
    };
    same_type(body, op, element).filter(|&element| !cx.is_undef(element))
}

fn affine(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let applied = AppliedMap { operands, ..AppliedMap::of(body, op)? };
    let pick = if body.opcode(op) == Opcode::AFFINE_MAX { i64::max } else { i64::min };
    if let Some(number) = applied.known_extreme(body, pick) {
        return Some(body.cx().index(number));
    }
    let &[only] = &*applied.map.results else { return None };
    match body.cx().affine_expr_data(only) {
        AffineExprData::Dim(dim) => operands.get(dim as usize).copied(),
        AffineExprData::Symbol(at) => operands.get((applied.map.dims + at) as usize).copied(),
        _ => None,
    }
}
