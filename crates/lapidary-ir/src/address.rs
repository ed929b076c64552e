//! Constant offsets between addresses.

use crate::value::ValueKind;
use crate::{
    Body, ConstExpr, Constant, Context, Flags, Int, Opcode, Props, PropsData, Type, TypeData, Value,
};

/// An address as a base and a number of bytes past it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Offset {
    /// The address that is not itself a known distance from another.
    pub base: Value,
    /// The distance, wrapped to the width of the address space's offsets.
    pub bytes: i64,
    /// Whether every step promised to stay inside the object.
    pub in_bounds: bool,
}

/// How many steps [`Body::offset_from_base`] looks through.
const MAX_STEPS: usize = 16;

impl Context {
    /// How far a scalar `getelementptr` moves, if its indices are constants and no step overflows.
    pub fn gep_offset(&self, pointer: Type, props: Props, indices: &[Value]) -> Option<i64> {
        let width = self.data_layout().pointer(self.address_space(pointer)?).index_bits.min(64);
        let fits = |bytes: i64| {
            width == 64 || Int::from_signed(width, bytes.into()).signed() == bytes.into()
        };
        let mut ty = self.props_type(props)?;
        // Once simplified, every constant step counts bytes.
        if let (Type::I8, &[index]) = (ty, indices)
            && let ValueKind::SmallInt(_, bytes) = index.kind()
            && self.layout(ty)?.size == 1
        {
            return Some(bytes.into()).filter(|&bytes| fits(bytes));
        }
        let mut total = 0i64;
        for (position, &index) in indices.iter().enumerate() {
            let index =
                i64::try_from(self.as_int(index)?.signed()).ok().filter(|&index| fits(index))?;
            let step = match (position, self.type_data(ty)) {
                (0, _) if index == 0 => 0,
                (0, _) => i64::try_from(self.layout(ty)?.size).ok()?.checked_mul(index)?,
                (_, &TypeData::Array { element, .. }) => {
                    ty = element;
                    i64::try_from(self.layout(ty)?.size).ok()?.checked_mul(index)?
                }
                _ => {
                    let field = usize::try_from(index).ok()?;
                    let offset = *self.layout(ty)?.offsets.get(field)?;
                    ty = self.struct_type(ty)?.fields[field];
                    i64::try_from(offset).ok()?
                }
            };
            total = total.checked_add(step).filter(|&total| fits(total))?;
        }
        Some(total)
    }

    /// The properties of a `getelementptr` that counts bytes.
    pub fn byte_gep_props(&self) -> Props {
        self.props(PropsData::Type(Type::I8))
    }

    /// The constant address `bytes` past the constant `base`.
    #[doc(hidden)]
    pub fn offset_constant(&self, base: Value, bytes: i64, flags: Flags) -> Option<Value> {
        if bytes == 0 {
            return Some(base);
        }
        let ty = self.constant_type(base)?;
        let index_type = self.offset_type(ty)?;
        let width = self.int_width(index_type).filter(|&width| width <= 64)?;
        let operands = [base, self.int(index_type, Int::from_signed(width, bytes.into()))].into();
        let expr = ConstExpr {
            opcode: Opcode::GEP,
            flags,
            props: self.byte_gep_props(),
            operands,
            in_range: None,
        };
        Some(self.constant(ty, Constant::Expr(Box::new(expr))))
    }
}

impl Body {
    /// The flags, properties and operands of the `getelementptr`, op or constant, that gives `value`.
    #[inline]
    pub fn as_gep(&self, value: Value) -> Option<(Flags, Props, &[Value])> {
        if let Some(op) = self.defining_op(value) {
            return (self.opcode(op) == Opcode::GEP)
                .then(|| (self.flags(op), self.props(op), self.operands(op)));
        }
        match self.cx().as_constant(value)? {
            Constant::Expr(expr) if expr.opcode == Opcode::GEP => {
                Some((expr.flags, expr.props, &expr.operands))
            }
            _ => None,
        }
    }

    /// Takes an address apart by looking through constant offsets.
    pub fn offset_from_base(&self, address: Value) -> Offset {
        let mut found = Offset { base: address, bytes: 0, in_bounds: true };
        for _ in 0..MAX_STEPS {
            let Some((flags, props, operands)) = self.as_gep(found.base) else { break };
            let pointer = self.ty(found.base);
            let step = self.cx().gep_offset(pointer, props, &operands[1..]);
            let Some(bytes) = step.and_then(|step| step.checked_add(found.bytes)) else { break };
            let space = self.cx().address_space(pointer).unwrap_or_default();
            let width = self.cx().data_layout().pointer(space).index_bits.min(64);
            if width < 64 && Int::from_signed(width, bytes.into()).signed() != bytes.into() {
                break;
            }
            found = Offset {
                base: operands[0],
                bytes,
                in_bounds: found.in_bounds && flags.contains(Flags::INBOUNDS),
            };
        }
        found
    }
}
