//! The interfaces through which passes see plain reads and writes of memory, and stack slots.

use crate::{Body, Op, Type, Value};

/// A read or write that is neither volatile nor atomic.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Access<'a> {
    /// The pointer, or the object that is indexed.
    pub base: Value,
    /// The operands that, with the op's properties, select a place in that object.
    pub indices: &'a [Value],
    /// How many bytes past `base` the place is, if that is known.
    pub offset: Option<u64>,
    /// The type that is read or written.
    pub ty: Type,
    /// What is written. A read gives its op's result.
    pub stored: Option<Value>,
}

/// The interface of ops that do nothing but read or write one value.
pub struct Accesses(pub for<'a> fn(&'a Body, Op) -> Option<Access<'a>>);

/// Storage that an op allocates and that dies, at the latest, when the function returns.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Slot {
    /// The type of its elements.
    pub element: Type,
    /// How many there are.
    pub count: u64,
}

/// The interface of ops whose result is a new stack slot of a fixed size.
pub struct AllocatesSlot(pub fn(&Body, Op) -> Option<Slot>);
