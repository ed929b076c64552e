//! Building vectors, and taking them apart.

use lapidary_ir::{Body, Context, NewOp, Opcode, Type, TypeData, Value};

use crate::loops::Expander;

/// The vector of `lanes` elements.
pub fn vector_type(cx: &Context, element: Type, lanes: u32) -> Type {
    cx.intern_type(TypeData::Vector { element, len: lanes, scalable: false })
}

/// The bits of a scalar type that lies in a vector as it does in an array.
pub fn lane_bits(cx: &Context, ty: Type) -> Option<u32> {
    let bits =
        cx.bit_size(ty).filter(|bits| [8, 16, 32, 64].contains(bits) && !cx.is_vector(ty))?;
    (cx.layout(ty)?.size * 8 == bits).then_some(bits as u32)
}

/// Whether a value can be a lane of a vector.
pub fn has_vectors(body: &Body, value: Value) -> bool {
    body.ty(value) == Type::I1 || lane_bits(body.cx(), body.ty(value)).is_some()
}

/// The lanes of `vector` at the given positions.
pub fn shuffle(
    body: &mut Body,
    at: &Expander,
    vector: Value,
    positions: impl Iterator<Item = u32>,
) -> Value {
    let nothing = body.cx().poison(body.ty(vector));
    shuffle_pair(body, at, [vector, nothing], positions)
}

/// The lanes at the given positions of two vectors of one type, side by side.
pub fn shuffle_pair(
    body: &mut Body,
    at: &Expander,
    [first, second]: [Value; 2],
    positions: impl Iterator<Item = u32>,
) -> Value {
    let (cx, ty) = (body.cx(), body.ty(first));
    let mask: Vec<Value> = positions.map(|position| cx.uint(Type::I32, position.into())).collect();
    let [mask_type, result] =
        [Type::I32, cx.scalar_type(ty)].map(|it| vector_type(cx, it, mask.len() as u32));
    let operands = [first, second, cx.aggregate(mask_type, &mask)];
    at.build(body, NewOp::new(Opcode::SHUFFLEVECTOR, result, &operands))
}

/// `vector`, with `value` in one lane.
pub fn insert(body: &mut Body, at: &Expander, vector: Value, lane: u32, value: Value) -> Value {
    let operands = [vector, value, body.cx().uint(Type::I64, lane.into())];
    at.build(body, NewOp::new(Opcode::INSERTELEMENT, body.ty(vector), &operands))
}

/// One lane of `vector`.
pub fn extract(body: &mut Body, at: &Expander, vector: Value, lane: u32) -> Value {
    let operands = [vector, body.cx().uint(Type::I64, lane.into())];
    at.build(
        body,
        NewOp::new(Opcode::EXTRACTELEMENT, body.cx().scalar_type(body.ty(vector)), &operands),
    )
}

/// The vector of these values, of which there is at least one.
pub fn gather(body: &mut Body, at: &Expander, values: &[Value]) -> Value {
    let (cx, element) = (body.cx(), body.ty(values[0]));
    let constants: Vec<Value> =
        values.iter().map(|&it| if it.is_const() { it } else { cx.poison(element) }).collect();
    let start = cx.aggregate(vector_type(cx, element, values.len() as u32), &constants);
    let rest = (0..).zip(values).filter(|(_, value)| !value.is_const());
    rest.fold(start, |vector, (lane, &value)| insert(body, at, vector, lane, value))
}

/// The vector with `value` in every lane.
pub fn splat(body: &mut Body, at: &Expander, value: Value, lanes: u32) -> Value {
    let ty = vector_type(body.cx(), body.ty(value), lanes);
    if value.is_const() {
        return body.cx().aggregate(ty, &vec![value; lanes as usize]);
    }
    let first = insert(body, at, body.cx().poison(ty), 0, value);
    shuffle(body, at, first, (0..lanes).map(|_| 0))
}

/// The first lane of each of `vectors`, which have `lanes` lanes, then the second of each, and so on.
pub(crate) fn interleave(body: &mut Body, at: &Expander, vectors: &[Value], lanes: u32) -> Value {
    let (count, mut level, mut width) = (vectors.len() as u32, vectors.to_vec(), lanes);
    while level.len() > 1 {
        width *= 2;
        let join =
            |pair: &[Value]| shuffle_pair(body, at, [pair[0], pair[pair.len() - 1]], 0..width);
        level = level.chunks(2).map(join).collect();
    }
    shuffle(
        body,
        at,
        level[0],
        (0..count * lanes).map(|place| place % count * lanes + place / count),
    )
}
