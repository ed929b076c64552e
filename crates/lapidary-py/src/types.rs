//! Sets of the types that the compiler tells apart.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use lapidary_ir::{Body, Symbols, Value};
use lapidary_py_runtime::abi::{self, Singleton};

use crate::dialect::Kind;
use crate::objects::{Object, Objects};

/// Each bit but `OTHER` is one exact class, without its subclasses.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Types(pub(crate) u32);

/// The name and the class of each bit.
const BITS: [(&str, abi::Type); 14] = [
    ("int", abi::Type::Int),
    ("big int", abi::Type::Int),
    ("float", abi::Type::Float),
    ("bool", abi::Type::Bool),
    ("None", abi::Type::None),
    ("str", abi::Type::Str),
    ("list", abi::Type::List),
    ("tuple", abi::Type::Tuple),
    ("dict", abi::Type::Dict),
    ("set", abi::Type::Set),
    ("range", abi::Type::Range),
    ("array", abi::Type::Array),
    ("function", abi::Type::Function),
    ("object", abi::Type::Object),
];

impl Types {
    pub(crate) const EMPTY: Self = Self(0);
    pub(crate) const SMALL: Self = Self(1);
    pub(crate) const BIG: Self = Self(1 << 1);
    pub(crate) const FLOAT: Self = Self(1 << 2);
    pub(crate) const BOOL: Self = Self(1 << 3);
    pub(crate) const NONE: Self = Self(1 << 4);
    pub(crate) const STR: Self = Self(1 << 5);
    pub(crate) const LIST: Self = Self(1 << 6);
    pub(crate) const TUPLE: Self = Self(1 << 7);
    pub(crate) const DICT: Self = Self(1 << 8);
    pub(crate) const SET: Self = Self(1 << 9);
    pub(crate) const RANGE: Self = Self(1 << 10);
    pub(crate) const ARRAY: Self = Self(1 << 11);
    pub(crate) const FUNCTION: Self = Self(1 << 12);
    pub(crate) const OTHER: Self = Self(1 << 13);
    pub(crate) const ANY: Self = Self((1 << BITS.len()) - 1);
    pub(crate) const INT: Self = Self(Self::SMALL.0 | Self::BIG.0);
    /// The numbers that are no objects.
    pub(crate) const UNBOXED: Self = Self(Self::SMALL.0 | Self::FLOAT.0);
    pub(crate) const SEQUENCE: Self = Self(Self::LIST.0 | Self::TUPLE.0);
    pub(crate) const NUMBER: Self = Self(Self::INT.0 | Self::FLOAT.0 | Self::BOOL.0);
    pub(crate) const OBJECTS: Self = Self(Self::ANY.0 & !Self::UNBOXED.0);

    // The signals. Code tests for one before it uses a value, so only comparisons take note of them.
    pub(crate) const RAISED: Self = Self(1 << 14);
    pub(crate) const UNBOUND: Self = Self(1 << 15);
    pub(crate) const STOP: Self = Self(1 << 16);
    pub(crate) const ALL: Self = Self((1 << 17) - 1);

    pub(crate) fn contains(self, other: Self) -> bool {
        other - self == Self::EMPTY
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self & other != Self::EMPTY
    }

    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::EMPTY }
    }

    pub(crate) fn each(self) -> impl Iterator<Item = Self> {
        (0..BITS.len()).map(|bit| Self(1 << bit)).filter(move |&bit| self.meets(bit))
    }

    /// Whether a value of these types is of one of `wanted`, if that is certain.
    pub(crate) fn decides(self, wanted: Self) -> Option<bool> {
        let values = self & Self::ANY;
        (!values.meets(wanted) || wanted.contains(values)).then_some(values.meets(wanted))
    }

    /// The class that its lowest bit stands for.
    pub(crate) fn class(self) -> abi::Type {
        BITS.get(self.0.trailing_zeros() as usize).map_or(abi::Type::Object, |bit| bit.1)
    }

    /// The types of the objects of a built-in class.
    pub(crate) fn of_class(class: abi::Type) -> Self {
        let bits = Self::ANY.each().filter(|bit| bit.class() == class);
        bits.reduce(BitOr::bitor).unwrap_or(Self::OTHER)
    }

    /// What the definition of a value shows by itself.
    pub(crate) fn evident(body: &Body, symbols: &Symbols, value: Value) -> Self {
        let Some(op) = body.defining_op(value) else { return Self::of_constant(symbols, value) };
        match Kind::of(body, op) {
            Some(Kind::BoxInt) => Self::SMALL,
            Some(Kind::BoxFloat) => Self::FLOAT,
            Some(Kind::BoxBool) => Self::BOOL,
            Some(Kind::MakeTuple | Kind::StackTuple) => Self::TUPLE,
            Some(Kind::MakeList) => Self::LIST,
            Some(Kind::MakeFunction) => Self::FUNCTION,
            Some(Kind::MakeGenerator | Kind::MakeCell) => Self::OTHER,
            Some(Kind::Known) => {
                symbols.cx().as_u64(body.operand(op, 1)).map_or(Self::ALL, |it| Self(it as u32))
            }
            _ => Self::ALL,
        }
    }

    pub(crate) fn of_constant(symbols: &Symbols, value: Value) -> Self {
        match symbols.decode(value) {
            Some(Object::Small(_)) => Self::SMALL,
            Some(Object::Float(_)) => Self::FLOAT,
            Some(Object::Singleton(Singleton::None)) => Self::NONE,
            Some(Object::Singleton(Singleton::False | Singleton::True)) => Self::BOOL,
            Some(Object::Singleton(Singleton::Stop)) => Self::STOP,
            Some(Object::Singleton(Singleton::Unbound)) => Self::UNBOUND,
            Some(Object::Static(class, _)) => Self::of_class(class),
            Some(_) => Self::OTHER,
            None if value == symbols.null() => Self::RAISED,
            None => Self::ALL,
        }
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Types {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> =
            self.each().map(|bit| BITS[bit.0.trailing_zeros() as usize].0).collect();
        out.write_str(&if names.len() > 4 { "anything".to_owned() } else { names.join(" or ") })
    }
}
