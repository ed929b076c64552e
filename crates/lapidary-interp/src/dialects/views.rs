//! The ops that ask about a memref, or make another view of its buffer.
//!
//! They have no effects and may be speculated, so a view that cannot be made is poison.

use lapidary_ir::dialects::{AffineExprData, DYNAMIC, Slice};
use lapidary_ir::{Attr, Name, Opcode};

use super::{Flow, Indices, Interpretation, MemRef, Visit, index_datum};
use crate::data::Data;
use crate::datum::Datum;
use crate::machine::Machine;
use crate::stop::{Step, Stop, malformed, undefined};

pub(super) fn interpretation(opcode: Opcode) -> Option<Interpretation> {
    Some(Interpretation(match opcode {
        Opcode::MEMREF_DIM => |machine, visit| {
            let dim = machine.index(visit.operand(1)?, "the dimension")?;
            if let Datum::Poison = visit.operand(0)? {
                return Ok(Flow::of(Datum::Poison));
            }
            let sizes = machine.memref(visit.operand(0)?)?.sizes;
            let size = sizes
                .get(dim as usize)
                .ok_or_else(|| undefined(format_args!("a memref has no dimension {dim}")))?;
            Ok(Flow::of(index_datum(*size)))
        },
        Opcode::MEMREF_ASSUME_ALIGNMENT => |machine, visit| {
            let align =
                machine.cx.as_number(visit.property(Name::ALIGNMENT)?).ok_or_else(malformed)?;
            let buffer = machine.memref(visit.operand(0)?)?.buffer;
            machine.unsure |= !buffer.address().is_multiple_of(align as u64)
                || machine.may_be_misaligned(buffer, align as u64);
            Ok(Flow::Done(visit.operands.clone()))
        },
        Opcode::MEMREF_DISTINCT_OBJECTS => |machine, visit| {
            let mut objects = rustc_hash::FxHashSet::default();
            for operand in &visit.operands {
                machine.unsure |= !objects.insert(machine.memref(operand)?.buffer.object);
            }
            Ok(Flow::Done(visit.operands.clone()))
        },
        Opcode::MEMREF_RESHAPE => |machine, visit| {
            let (source, shape) =
                (machine.memref(visit.operand(0)?)?, machine.memref(visit.operand(1)?)?);
            let element = machine.element(visit.body.ty(visit.body.operand(visit.op, 1)))?;
            let size = |dim| {
                machine.charge(1)?;
                let size = machine.load_element(&shape, element, &[dim])?;
                machine.index(&size, "a size")
            };
            let sizes = (0..shape.len()).map(size).collect::<Step<_>>()?;
            fitted(machine, visit, MemRef::row_major(source.buffer, sizes)).map(Flow::of)
        },
        Opcode::MEMREF_RANK
        | Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX
        | Opcode::MEMREF_EXTRACT_STRIDED_METADATA
        | Opcode::MEMREF_CAST
        | Opcode::MEMREF_MEMORY_SPACE_CAST
        | Opcode::MEMREF_SUBVIEW
        | Opcode::MEMREF_REINTERPRET_CAST
        | Opcode::MEMREF_VIEW
        | Opcode::MEMREF_TRANSPOSE
        | Opcode::MEMREF_COLLAPSE_SHAPE
        | Opcode::MEMREF_EXPAND_SHAPE => |machine, visit| match inspect(machine, visit) {
            Err(Stop::Undefined(_)) => {
                Ok(Flow::Done(visit.body.results(visit.op).map(|_| Datum::Poison).collect()))
            }
            results => results.map(Flow::Done),
        },
        _ => return None,
    }))
}

fn inspect(machine: &mut Machine, visit: &Visit) -> Step<Data> {
    let source = machine.memref(visit.operand(0)?)?;
    let only = match visit.body.opcode(visit.op) {
        Opcode::MEMREF_RANK => index_datum(source.sizes.len() as i64),
        Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX => {
            source.buffer.with_int(source.buffer.int().resize(64)).into()
        }
        Opcode::MEMREF_EXTRACT_STRIDED_METADATA => {
            let mut parts = Data::from_iter(visit.operand(0)?.lanes().iter().cloned());
            parts[0] = MemRef::row_major(source.buffer, Indices::new()).into();
            return Ok(parts);
        }
        _ => {
            let view = view(machine, visit, source)?;
            fitted(machine, visit, view)?.into()
        }
    };
    Ok([only].into())
}

/// A memref as the result of an op, whose type must not contradict it.
fn fitted(machine: &Machine, visit: &Visit, mut memref: MemRef) -> Step<MemRef> {
    let shape = machine.shape(visit.body.result_type(visit.op))?;
    if !shape.ranked {
        return Ok(memref);
    }
    let agree = |stated: i64, actual: i64| stated == DYNAMIC || stated == actual;
    let mut fits = shape.dims.len() == memref.sizes.len()
        && shape
            .dims
            .iter()
            .zip(&memref.sizes)
            .all(|(&stated, &size)| size >= 0 && agree(stated, size));
    if let Some(layout) = shape.strides(machine.cx) {
        fits &= agree(layout.offset, memref.offset);
        for ((stated, stride), &size) in
            layout.strides.into_iter().zip(&mut memref.strides).zip(&memref.sizes)
        {
            // No step is ever taken along a dimension of one element.
            fits &= size <= 1 || agree(stated, *stride);
            *stride = if stated == DYNAMIC { *stride } else { stated };
        }
    }
    if fits { Ok(memref) } else { Err(undefined("a memref does not fit its type")) }
}

fn view(machine: &mut Machine, visit: &Visit, source: MemRef) -> Step<MemRef> {
    let (cx, body, op) = (machine.cx, visit.body, visit.op);
    let pick =
        |numbers: &Indices, dim: i64| numbers.get(dim as usize).copied().ok_or_else(malformed);
    let groups = || {
        let Attr::List(groups) = visit.property(Name::REASSOCIATION)? else {
            return Err(malformed());
        };
        let group = |&group| cx.as_numbers(group, 0).ok_or_else(malformed);
        cx.items(groups).iter().map(group).collect::<Step<Vec<_>>>()
    };
    let mut view = MemRef { sizes: Indices::new(), strides: Indices::new(), ..source };
    match body.opcode(op) {
        Opcode::MEMREF_SUBVIEW | Opcode::MEMREF_REINTERPRET_CAST => {
            return slice(machine, visit, source);
        }
        Opcode::MEMREF_VIEW => {
            let buffer = source.buffer.plus(machine.index(visit.operand(1)?, "the offset")? as u64);
            view = MemRef { buffer, ..machine.sized_result(visit, &body.operands(op)[2..])? };
        }
        Opcode::MEMREF_TRANSPOSE => {
            for &result in
                &cx.as_map(visit.property(Name::PERMUTATION)?).ok_or_else(malformed)?.results
            {
                let AffineExprData::Dim(dim) = cx.affine_expr_data(result) else {
                    return Err(malformed());
                };
                view.sizes.push(pick(&source.sizes, dim.into())?);
                view.strides.push(pick(&source.strides, dim.into())?);
            }
        }
        Opcode::MEMREF_COLLAPSE_SHAPE => {
            for group in groups()? {
                let (mut size, mut stride) = (1i64, 1);
                for &dim in group.iter().rev() {
                    let (outer_size, outer_stride) =
                        (pick(&source.sizes, dim)?, pick(&source.strides, dim)?);
                    if size == 1 {
                        stride = outer_stride;
                    } else if outer_size > 1
                        && size > 1
                        && outer_stride != stride.wrapping_mul(size)
                    {
                        return Err(undefined("the collapsed dimensions are not contiguous"));
                    }
                    size = size.wrapping_mul(outer_size);
                }
                view.sizes.push(size);
                view.strides.push(stride);
            }
        }
        Opcode::MEMREF_EXPAND_SHAPE => {
            let sizes =
                body.mixed_indices(op, Name::STATIC_OUTPUT_SHAPE, &mut &body.operands(op)[1..]);
            view.sizes = machine.indices(&sizes.ok_or_else(malformed)?, "a size")?;
            view.strides = Indices::from_elem(1, view.sizes.len());
            for (group, (&whole, &stride)) in
                groups()?.iter().zip(source.sizes.iter().zip(&source.strides))
            {
                let mut inner = 1i64;
                for &dim in group.iter().rev() {
                    let size = pick(&view.sizes, dim)?;
                    view.strides[dim as usize] = stride.wrapping_mul(inner);
                    inner = inner.wrapping_mul(size);
                }
                if inner != whole {
                    return Err(undefined("the expanded sizes do not multiply to the source's"));
                }
            }
        }
        _ => view = source,
    }
    Ok(view)
}

fn slice(machine: &mut Machine, visit: &Visit, source: MemRef) -> Step<MemRef> {
    let slice = Slice::of(visit.body, visit.op).ok_or_else(malformed)?;
    let offsets = machine.indices(&slice.offsets, "an offset")?;
    let (sizes, strides) =
        (machine.indices(&slice.sizes, "a size")?, machine.indices(&slice.strides, "a stride")?);
    if visit.body.opcode(visit.op) == Opcode::MEMREF_REINTERPRET_CAST {
        return Ok(MemRef {
            offset: *offsets.first().ok_or_else(malformed)?,
            sizes,
            strides,
            ..source
        });
    }
    let stated_sizes =
        machine.cx.as_ints(visit.property(Name::STATIC_SIZES)?).ok_or_else(malformed)?;
    let shape = machine.shape(visit.body.result_type(visit.op))?;
    let stated_strides = shape.strides(machine.cx).ok_or_else(malformed)?.strides;
    if [offsets.len(), sizes.len(), strides.len()] != [source.sizes.len(); 3] {
        return Err(malformed());
    }
    let mut view = MemRef { sizes: Indices::new(), strides: Indices::new(), ..source };
    for dim in 0..sizes.len() {
        view.offset = view.offset.wrapping_add(offsets[dim].wrapping_mul(source.strides[dim]));
        let (stride, next) = (strides[dim].wrapping_mul(source.strides[dim]), view.sizes.len());
        // The type leaves out dimensions of size one; its sizes and strides tell which.
        let is_next =
            shape.dims.get(next) == Some(&1) && [DYNAMIC, stride].contains(&stated_strides[next]);
        let has_spare = sizes.len() - dim > shape.dims.len().saturating_sub(next);
        if !(has_spare && stated_sizes[dim] == 1 && !is_next) {
            view.sizes.push(sizes[dim]);
            view.strides.push(stride);
        }
    }
    Ok(view)
}
