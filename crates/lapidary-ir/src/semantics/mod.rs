//! What each pure op computes: the one definition that constant folding and the interpreter share.
//!
//! A scalar is an [`Int`], which for a float holds its encoding. Nothing here depends on the host.

mod float;
mod fold;
mod integer;
mod math;
mod memory;

pub use integer::{compare_ints, extended, overflowing};
pub use math::is_approximate;

use crate::{Context, Flags, FloatKind, Int, Opcode, Type, TypeData};

/// Why an op gives no number.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fault {
    /// Its result is poison.
    Poison,
    /// Running it is undefined behaviour, for this reason.
    Undefined(&'static str),
    /// There is no definition for this op on these types.
    Unsupported,
}

/// The number that an op gives, or why it gives none.
pub type Computed = Result<Int, Fault>;

/// How the bits of a scalar are read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Number {
    /// An integer or an address of that width.
    Int(u32),
    /// A float.
    Float(FloatKind),
}

impl Number {
    /// How a scalar of type `ty`, or each lane of it, is read; `None` if [`Int`] cannot hold it.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let width = match *cx.type_data(cx.scalar_type(ty)) {
            TypeData::Float(kind) => return Some(Self::Float(kind)),
            TypeData::Ptr(space) => cx.data_layout().pointer(space).bits,
            _ => cx.int_width(cx.scalar_type(ty))?,
        };
        (1..=Int::MAX_WIDTH).contains(&width).then_some(Self::Int(width))
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(kind) => kind.bits(),
        }
    }
}

/// An op that works lane by lane, with all that its meaning depends on.
#[derive(Clone, Copy, Debug)]
pub struct ScalarOp {
    /// The operation.
    pub opcode: Opcode,
    /// Its promises and predicate.
    pub flags: Flags,
    /// How its last operand is read.
    pub operand: Number,
    /// How its result is read.
    pub result: Number,
}

impl ScalarOp {
    /// Computes one lane. An operand that is `None` is poison.
    ///
    /// Where the op may give several results, as with NaN payloads and fast-math, this is one.
    pub fn apply(self, operands: &[Option<Int>]) -> Computed {
        match (self.opcode, operands) {
            (Opcode::SELECT, &[condition, if_true, if_false]) => {
                let is_false = condition.ok_or(Fault::Poison)?.is_zero();
                let chosen = if is_false { if_false } else { if_true }.ok_or(Fault::Poison)?;
                float::keep_promises(self.flags, self.result, chosen)
            }
            (_, &[Some(a)]) => self.apply_to_numbers(&[a]),
            (_, &[Some(a), Some(b)]) => self.apply_to_numbers(&[a, b]),
            (_, &[Some(a), Some(b), Some(c)]) => self.apply_to_numbers(&[a, b, c]),
            (_, &[_, divisor]) => Err(integer::fault_with_poison(self.opcode, divisor)),
            (_, [_] | [_, _, _]) => Err(Fault::Poison),
            _ => Err(Fault::Unsupported),
        }
    }

    #[inline]
    fn apply_to_numbers(self, operands: &[Int]) -> Computed {
        let Self { opcode, flags, operand, result } = self;
        match (operand, result, operands) {
            (_, _, &[a]) if opcode == Opcode::BITCAST && a.width() == result.width() => Ok(a),
            (Number::Int(_), Number::Int(width), &[a]) => integer::unary(opcode, flags, a, width),
            (Number::Int(_), Number::Int(_), &[a, b]) => integer::binary(opcode, flags, a, b),
            (Number::Int(_), Number::Int(_), &[a, b, c]) => integer::funnel_shift(opcode, a, b, c),
            _ => float::apply(self, operands),
        }
    }
}
