//! MLIR's types and constants in LLVM IR.

use lapidary_ir::dialects::{MlirType, ShapeKind, ShapedType};
use lapidary_ir::{Constant, Context, FunctionType, StructType, Type, TypeData, Value};

use crate::lower::{Lowered, refuse};

/// The most rows and dimensions of a vector. An op on one is repeated for each row.
const MAX_ROWS: i64 = 1 << 16;
const MAX_VECTOR_RANK: usize = 64;

/// The most elements of a constant that are written out, as LLVM IR needs for all but zeros.
const MAX_ELEMENTS: u64 = 1 << 28;

/// The type that holds a value in memory or as a result. For a memref it is the descriptor.
pub(super) fn lower_type(cx: &Context, ty: Type) -> Lowered<Type> {
    Ok(match cx.type_data(ty) {
        TypeData::Index => Type::I64,
        TypeData::Function(_) => Type::PTR,
        &TypeData::Int(bits) => integer(cx, bits)?,
        &TypeData::Vector { element, .. } => cx.with_scalar_type(ty, lower_lane(cx, element)?),
        TypeData::Mlir(MlirType::Signed(bits) | MlirType::Unsigned(bits)) => integer(cx, *bits)?,
        TypeData::Mlir(MlirType::Float(name)) => match cx.bytes(*name) {
            [b'f', bits @ b'1'..=b'8', b'E', ..] => cx.int_type((bits - b'0').into()),
            _ => return refuse(format!("LLVM has no type for '{}'", cx.text(*name))),
        },
        &TypeData::Mlir(MlirType::Complex(part)) => structure(cx, &[lower_type(cx, part)?; 2]),
        TypeData::Mlir(MlirType::Shaped(shaped)) => match shaped.kind {
            ShapeKind::Vector => lower_vector(cx, shaped)?,
            ShapeKind::MemRef => descriptor_type(cx, shaped)?,
            ShapeKind::Tensor => return refuse("a 'tensor' must be bufferized first"),
        },
        TypeData::Mlir(MlirType::Opaque(name)) if cx.bytes(*name) == b"!llvm.ptr" => Type::PTR,
        TypeData::Mlir(MlirType::Opaque(name)) | TypeData::Dialect { name, .. } => {
            return refuse(format!("LLVM has no type for '{}'", cx.text(*name)));
        }
        TypeData::Mlir(MlirType::Tuple(_)) => return refuse("LLVM has no type for 'tuple'"),
        TypeData::Mlir(MlirType::None) => return refuse("LLVM has no type for 'none'"),
        _ => ty,
    })
}

fn integer(cx: &Context, bits: u32) -> Lowered<Type> {
    if (1..=1 << 23).contains(&bits) {
        Ok(cx.int_type(bits))
    } else {
        refuse(format!("LLVM has no type for 'i{bits}'"))
    }
}

fn lower_lane(cx: &Context, element: Type) -> Lowered<Type> {
    let lane = lower_type(cx, element)?;
    if cx.is_aggregate(lane) { refuse("LLVM has no 'vector' of aggregates") } else { Ok(lane) }
}

/// Arrays around the last dimension.
fn lower_vector(cx: &Context, vector: &ShapedType) -> Lowered<Type> {
    let (&len, outer) = vector.dims.split_last().unwrap_or((&1, &[]));
    if vector.scalable.iter().any(|&dim| dim as usize != outer.len()) {
        return refuse("only the last dimension of a 'vector' can be scalable");
    }
    let rows = outer.iter().try_fold(1i64, |rows, &size| rows.checked_mul(size));
    let fits = rows.is_some_and(|rows| rows <= MAX_ROWS) && outer.len() < MAX_VECTOR_RANK;
    let (Ok(len), true) = (len.try_into(), fits) else { return refuse("a 'vector' is too large") };
    let (element, scalable) = (lower_lane(cx, vector.element)?, !vector.scalable.is_empty());
    let row = cx.intern_type(TypeData::Vector { element, len, scalable });
    Ok(outer.iter().rfold(row, |inner, &size| array(cx, inner, size as u64)))
}

fn descriptor_type(cx: &Context, memref: &ShapedType) -> Lowered<Type> {
    let pointer = pointer_type(cx, memref)?;
    lower_type(cx, memref.element)?;
    if !memref.ranked {
        return Ok(structure(cx, &[Type::I64, Type::PTR]));
    }
    if memref.strides(cx).is_none_or(|layout| layout.strides.len() != memref.dims.len()) {
        return refuse("the layout of a 'memref' is not strided");
    }
    let list = array(cx, Type::I64, memref.dims.len() as u64);
    let fields = [pointer, pointer, Type::I64, list, list];
    Ok(structure(cx, &fields[..if memref.dims.is_empty() { 3 } else { 5 }]))
}

/// The type of a pointer to a memref's elements.
pub(super) fn pointer_type(cx: &Context, memref: &ShapedType) -> Lowered<Type> {
    match memref.space.map_or(Some(0), |space| cx.as_number(space)) {
        Some(space @ 0..0x100_0000) => Ok(cx.ptr_type(space as u32)),
        _ => refuse("the memory space of a 'memref' is not a number"),
    }
}

pub(super) fn array(cx: &Context, element: Type, len: u64) -> Type {
    cx.intern_type(TypeData::Array { element, len })
}

pub(super) fn structure(cx: &Context, fields: &[Type]) -> Type {
    cx.intern_type(TypeData::Struct(StructType { fields: fields.into(), packed: false }))
}

/// The types of the separate values that stand for one value, as arguments and inside a function.
pub(super) fn part_types(cx: &Context, ty: Type) -> Lowered<Vec<Type>> {
    let whole = lower_type(cx, ty)?;
    Ok(match cx.as_memref(ty) {
        Some(_) => leaves(cx, whole).into_iter().map(|(_, leaf)| leaf).collect(),
        None => vec![whole],
    })
}

/// The path to each member of an aggregate that is not one itself, in order, with its type.
pub(super) fn leaves(cx: &Context, ty: Type) -> Vec<(Vec<u32>, Type)> {
    if !cx.is_aggregate(ty) {
        return vec![(Vec::new(), ty)];
    }
    let members = (0u32..).map_while(|index| Some((index, cx.member_type(ty, index.into())?)));
    let within = |(index, member)| {
        leaves(cx, member).into_iter().map(move |(path, leaf)| ([vec![index], path].concat(), leaf))
    };
    members.flat_map(within).collect()
}

/// What a function with these results returns: nothing, one value, or a structure.
pub(super) fn result_type(cx: &Context, results: &[Type]) -> Lowered<Type> {
    let lowered = results.iter().map(|&ty| lower_type(cx, ty)).collect::<Lowered<Vec<_>>>()?;
    Ok(match *lowered {
        [] => Type::VOID,
        [only] => only,
        _ => structure(cx, &lowered),
    })
}

pub(super) fn lower_signature(cx: &Context, signature: &FunctionType) -> Lowered<FunctionType> {
    let params = signature.params.iter().map(|&ty| part_types(cx, ty));
    let params = params.collect::<Lowered<Vec<_>>>()?.concat().into();
    let result = result_type(cx, &signature.results)?;
    let results = (result != Type::VOID).then_some(result).into_iter().collect();
    Ok(FunctionType { params, results, variadic: signature.variadic })
}

/// A constant in its lowered type `ty`. The members of a dense one fill `ty` in row-major order.
pub(super) fn lower_constant(cx: &Context, constant: Value, ty: Type) -> Lowered<Value> {
    if cx.constant_type(constant) == Some(ty) && !is_opaque(cx, constant) {
        return Ok(constant);
    }
    if let Some(number) = cx.as_int(constant) {
        return Ok(cx.constant(ty, Constant::Int(number.unsigned())));
    }
    match cx.as_constant(constant) {
        Some(Constant::Zero) => Ok(cx.zero(ty)),
        Some(Constant::Undef) => Ok(cx.undef(ty)),
        Some(Constant::Poison) => Ok(cx.poison(ty)),
        Some(&Constant::Float(bits)) => Ok(cx.constant(ty, Constant::Int(bits))),
        Some(wide @ Constant::WideInt(_)) => Ok(cx.constant(ty, wide.clone())),
        Some(&Constant::Splat(lane)) => fill(cx, ty, &mut std::iter::repeat(lane), true),
        Some(Constant::Aggregate(members)) => fill(cx, ty, &mut members.iter().copied(), false),
        _ => refuse("its value is in a form that LLVM IR cannot hold"),
    }
}

fn is_opaque(cx: &Context, constant: Value) -> bool {
    matches!(cx.as_constant(constant), Some(Constant::Opaque(_)))
}

fn fill(
    cx: &Context,
    ty: Type,
    elements: &mut dyn Iterator<Item = Value>,
    is_uniform: bool,
) -> Lowered<Value> {
    let is_list = cx.is_vector(ty) || matches!(cx.type_data(ty), TypeData::Array { .. });
    if !is_list {
        let Some(element) = elements.next() else { return refuse("its value is too short") };
        return lower_constant(cx, element, ty);
    }
    let Some(member) = cx.member_type(ty, 0) else { return Ok(cx.zero(ty)) };
    if is_uniform && cx.is_vector(ty) {
        return Ok(cx.splat(ty, fill(cx, member, elements, true)?));
    }
    let Some(count @ ..=MAX_ELEMENTS) = cx.member_count(ty) else {
        return refuse("its value is too large to write out");
    };
    let members = if is_uniform {
        vec![fill(cx, member, elements, true)?; count as usize]
    } else {
        (0..count).map(|_| fill(cx, member, elements, false)).collect::<Lowered<_>>()?
    };
    Ok(cx.aggregate(ty, &members))
}
