//! Constants. Every one has exactly one encoding, which the constructors here choose.

use crate::value::ValueKind;
use crate::{Context, Flags, Int, Md, Name, Opcode, Props, Symbol, Type, TypeData, Value};

/// What a constant is.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Constant {
    /// An integer of at most 128 bits. [`Context::as_int`] reads it.
    Int(u128),
    /// A wider integer, as 64-bit digits from the least significant, without leading zeros.
    WideInt(Box<[u64]>),
    /// The encoding of a floating-point number.
    Float(u128),
    /// All bits clear in a type that is not a scalar number: `null`, `zeroinitializer` or `none`.
    Zero,
    /// Any value, chosen anew at each use.
    Undef,
    /// The result of a broken promise, which spreads to what is computed from it.
    Poison,
    /// The members of a structure, an array or a vector.
    Aggregate(Box<[Value]>),
    /// An array of `i8`. Also the elements of a large tensor, each little-endian, which is never
    /// an operand.
    Bytes(Box<[u8]>),
    /// A vector with one value in every lane.
    Splat(Value),
    /// The address of a global.
    Symbol(Symbol),
    /// The address of the block of a function that has that [label](crate::Body::label).
    #[doc(hidden)]
    BlockAddress(Symbol, Name),
    /// An op on constants, left for the linker to compute.
    #[doc(hidden)]
    Expr(Box<ConstExpr>),
    /// A pointer derived from constants in a way that a keyword names, such as `no_cfi`.
    #[doc(hidden)]
    Derived(Name, Box<[Value]>),
    /// Assembly text, as the callee of a call.
    #[doc(hidden)]
    InlineAsm(InlineAsm),
    /// Metadata, as an argument of an intrinsic.
    Metadata(Md),
    /// A string or a constant, as an argument of type `metadata`.
    #[doc(hidden)]
    MetadataLeaf(crate::MdOperand),
    /// One that only its text format understands, such as MLIR's `dense_resource<...>`.
    #[doc(hidden)]
    Opaque(crate::Attr),
}

/// An op whose operands are all constants.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ConstExpr {
    /// The operation.
    pub opcode: Opcode,
    /// Its flags.
    pub flags: Flags,
    /// Its properties.
    pub props: Props,
    /// Its operands.
    pub operands: Box<[Value]>,
    /// For an address, the offsets from it between which it may be used (`inrange`).
    pub in_range: Option<(i64, i64)>,
}

/// A piece of inline assembly.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct InlineAsm {
    /// The instructions.
    pub text: Name,
    /// The constraints on inputs and outputs.
    pub constraints: Name,
    /// Whether it does more than the constraints say.
    pub side_effects: bool,
    /// Whether it needs an aligned stack.
    pub align_stack: bool,
    /// Whether it is in Intel's syntax.
    pub intel_dialect: bool,
    /// Whether it may unwind.
    pub unwind: bool,
}

impl Constant {
    /// The constants that this one is made of.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Aggregate(parts) | Self::Derived(_, parts) => parts,
            Self::Splat(lane) => std::slice::from_ref(lane),
            Self::Expr(expr) => &expr.operands,
            _ => &[],
        }
    }
}

impl Context {
    fn intern_constant(&self, ty: Type, constant: Constant) -> Value {
        Value::interned(self.constants.intern((ty, constant)))
    }

    /// The constant of type `ty` that `constant` describes, in its one encoding.
    pub fn constant(&self, ty: Type, constant: Constant) -> Value {
        match constant {
            Constant::Int(bits) => match self.int_width(ty) {
                Some(width) if width > Int::MAX_WIDTH => {
                    self.constant(ty, Constant::WideInt([bits as u64, (bits >> 64) as u64].into()))
                }
                width => self.int(ty, Int::new(width.unwrap_or(Int::MAX_WIDTH).max(1), bits)),
            },
            Constant::WideInt(digits) => {
                let len = digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
                self.intern_constant(ty, Constant::WideInt(digits[..len].into()))
            }
            Constant::Zero => self.zero(ty),
            Constant::Aggregate(members) => self.aggregate(ty, &members),
            Constant::Splat(lane) => self.splat(ty, lane),
            Constant::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => self.zero(ty),
            other => self.intern_constant(ty, other),
        }
    }

    /// An integer constant; for a vector type, that integer in every lane.
    #[inline]
    pub fn int(&self, ty: Type, value: Int) -> Value {
        Value::small_int(ty, value.signed()).unwrap_or_else(|| self.large_int(ty, value))
    }

    fn large_int(&self, ty: Type, value: Int) -> Value {
        let scalar = self.scalar_type(ty);
        if scalar != ty {
            return self.splat(ty, self.int(scalar, value));
        }
        debug_assert_eq!(self.int_width(ty), Some(value.width()));
        self.intern_constant(ty, Constant::Int(value.unsigned()))
    }

    /// The number `value`, truncated to the integer type `ty` or to each of its lanes.
    #[inline]
    pub fn uint(&self, ty: Type, value: u64) -> Value {
        self.splat(ty, self.constant(self.scalar_type(ty), Constant::Int(value.into())))
    }

    /// The floating-point constant with that encoding; for a vector type, in every lane.
    pub fn float(&self, ty: Type, bits: u128) -> Value {
        self.splat(ty, self.intern_constant(self.scalar_type(ty), Constant::Float(bits)))
    }

    /// The constant of any type that has all bits clear.
    pub fn zero(&self, ty: Type) -> Value {
        match self.type_data(ty) {
            _ if self.int_width(ty).is_some() => self.constant(ty, Constant::Int(0)),
            TypeData::Float(_) => self.intern_constant(ty, Constant::Float(0)),
            _ => self.intern_constant(ty, Constant::Zero),
        }
    }

    /// `undef`.
    pub fn undef(&self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Undef)
    }

    /// `poison`.
    pub fn poison(&self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Poison)
    }

    /// The constant that has `member` throughout, if it has a spelling without members.
    fn uniform(&self, ty: Type, member: Value) -> Option<Value> {
        match self.as_constant(member) {
            Some(Constant::Undef) => Some(self.undef(ty)),
            Some(Constant::Poison) => Some(self.poison(ty)),
            _ => self.is_zero(member).then(|| self.zero(ty)),
        }
    }

    /// The vector with `lane` in every lane; for a scalar type, `lane` itself.
    #[inline]
    pub fn splat(&self, ty: Type, lane: Value) -> Value {
        if !self.is_vector(ty) {
            return lane;
        }
        self.uniform(ty, lane).unwrap_or_else(|| self.intern_constant(ty, Constant::Splat(lane)))
    }

    /// The structure, array or vector with these constant members.
    pub fn aggregate(&self, ty: Type, members: &[Value]) -> Value {
        let Some(&first) = members.first() else { return self.zero(ty) };
        if self.is_vector(ty) && members.iter().all(|&lane| lane == first) {
            return self.splat(ty, first);
        }
        let all = |test: fn(&Self, Value) -> bool| members.iter().all(|&member| test(self, member));
        if (all(Self::is_zero) || all(Self::is_poison) || all(Self::is_undef))
            && let Some(uniform) = self.uniform(ty, first)
        {
            return uniform;
        }
        if matches!(self.type_data(ty), TypeData::Array { element: Type::I8, .. })
            && let Some(bytes) =
                members.iter().map(|&byte| Some(self.as_int(byte)?.unsigned() as u8)).collect()
        {
            return self.intern_constant(ty, Constant::Bytes(bytes));
        }
        self.intern_constant(ty, Constant::Aggregate(members.into()))
    }

    /// The type of a constant; `None` for a result or a block argument.
    #[inline]
    pub fn constant_type(&self, value: Value) -> Option<Type> {
        match value.kind() {
            ValueKind::SmallInt(ty, _) => Some(ty),
            ValueKind::Interned(index) => Some(self.constants.get(index).0),
            _ => None,
        }
    }

    /// What a constant is. Small integers are not stored, so ask [`Self::as_int`] first.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        match value.kind() {
            ValueKind::Interned(index) => Some(&self.constants.get(index).1),
            _ => None,
        }
    }

    /// The value of a scalar integer constant of at most 128 bits.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<Int> {
        match value.kind() {
            ValueKind::SmallInt(ty, small) => Some(Value::decode_small(ty, small)),
            ValueKind::Interned(index) => match *self.constants.get(index) {
                (ty, Constant::Int(bits)) => Some(Int::new(self.int_width(ty)?, bits)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value of a scalar integer constant, read as unsigned, if it fits.
    #[inline]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    /// The one value in every lane of a constant vector; any other value itself.
    #[inline]
    pub fn lane_value(&self, value: Value) -> Value {
        let ValueKind::Interned(index) = value.kind() else { return value };
        match *self.constants.get(index) {
            (_, Constant::Splat(lane)) => lane,
            (ty, Constant::Zero) if self.is_vector(ty) => self.zero(self.scalar_type(ty)),
            _ => value,
        }
    }

    /// The value of an integer constant, or of every lane of a constant vector.
    #[inline]
    pub fn as_splat_int(&self, value: Value) -> Option<Int> {
        self.as_int(self.lane_value(value))
    }

    /// The encoding of a scalar floating-point constant.
    #[inline]
    pub fn as_float(&self, value: Value) -> Option<u128> {
        match *self.as_constant(value)? {
            Constant::Float(bits) => Some(bits),
            _ => None,
        }
    }

    /// The global whose address `value` is.
    #[inline]
    pub fn as_symbol(&self, value: Value) -> Option<Symbol> {
        match *self.as_constant(value)? {
            Constant::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Whether `value` is a constant with all bits clear.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        match self.as_constant(value) {
            Some(Constant::Zero | Constant::Int(0) | Constant::Float(0)) => true,
            Some(Constant::WideInt(digits)) => digits.is_empty(),
            Some(_) => false,
            None => matches!(value.kind(), ValueKind::SmallInt(_, 0)),
        }
    }

    /// Whether `value` is the constant `undef`.
    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(Constant::Undef))
    }

    /// Whether `value` is the constant `poison`.
    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(Constant::Poison))
    }

    /// Whether `value` is the constant `undef` or `poison`.
    #[inline]
    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.as_constant(value), Some(Constant::Undef | Constant::Poison))
    }

    /// A member of a constant structure, array or vector.
    pub fn member(&self, aggregate: Value, index: u64) -> Option<Value> {
        let ty = self.member_type(self.constant_type(aggregate)?, index)?;
        match self.as_constant(aggregate)? {
            Constant::Zero => Some(self.zero(ty)),
            Constant::Undef => Some(self.undef(ty)),
            Constant::Poison => Some(self.poison(ty)),
            Constant::Splat(lane) => Some(*lane),
            Constant::Aggregate(members) => members.get(index as usize).copied(),
            Constant::Bytes(bytes) => {
                let element = bytes.chunks(self.bit_size(ty)? as usize / 8).nth(index as usize)?;
                let bits = element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Some(match self.float_kind(ty) {
                    Some(_) => self.float(ty, bits.into()),
                    None => self.uint(ty, bits),
                })
            }
            _ => None,
        }
    }
}
