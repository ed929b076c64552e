//! Folding the primitives on values whose origin is in sight.

use lapidary_ir::{Body, Op, Symbols, Type, Value};
use lapidary_py_runtime::abi::{self, FLOAT_OFFSET, INT_ZERO};

use super::Kind;
use crate::objects::{Object, Objects};
use crate::types::Types;

pub(super) fn fold(body: &Body, symbols: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, &first) = (symbols.cx(), operands.first()?);
    let from = |kind: Kind| kind.operands_of(body, first).map(|operands| operands[0]);
    let number = || cx.as_u64(*operands.get(1)?);
    let types = || Types::evident(body, symbols, first);
    match Kind::of(body, op)? {
        Kind::Is => types().decides(Types(number()? as u32)).map(Value::from),
        Kind::IsObject => types().decides(Types::OBJECTS).map(Value::from),
        Kind::Known => {
            let known = Types(number()? as u32);
            let is_evident = |value| known.contains(Types::evident(body, symbols, value));
            match body.operands_of(first, lapidary_ir::Opcode::SELECT) {
                Some([_, set, unset]) if unset == symbols.unbound() && is_evident(set) => Some(set),
                _ => is_evident(first).then_some(first),
            }
        }
        Kind::BoxInt => Some(symbols.small(cx.as_u64(first)? as i64)),
        Kind::BoxBool => Some(symbols.boolean(cx.as_u64(first)? == 1)),
        Kind::BoxFloat => {
            let number = f64::from_bits(cx.as_float(first)? as u64);
            (!number.is_nan()).then(|| symbols.float(number))
        }
        Kind::WrapFloat => from(Kind::AsFloat),
        Kind::AsInt => from(Kind::BoxInt)
            .or_else(|| Some(cx.uint(Type::I64, symbols.bits(first)?.wrapping_sub(INT_ZERO)))),
        Kind::AsFloat => from(Kind::BoxFloat).or_else(|| from(Kind::WrapFloat)).or_else(|| {
            Some(cx.float(Type::F64, symbols.bits(first)?.wrapping_sub(FLOAT_OFFSET).into()))
        }),
        Kind::Item => match symbols.decode(first) {
            Some(Object::Static(abi::Type::Tuple, fields)) => fields.get(3..)?,
            _ => Kind::MakeTuple.operands_of(body, first)?,
        }
        .get(number()? as usize)
        .copied(),
        _ => None,
    }
}
