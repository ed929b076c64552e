//! The interfaces through which passes see reads and writes of memory, and the objects in it.

use crate::{Body, Effects, Name, Op, Symbols, Type, Value};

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

/// A part of an object that an op reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Touch {
    /// The object; none for every object that has escaped.
    pub object: Option<Value>,
    /// The kind of storage, such as the entries of dictionaries. Two kinds never overlap, except
    /// that [`Name::EMPTY`] includes them all.
    pub resource: Name,
    /// Which entry; none for any. Different constants select different entries.
    pub key: Option<Value>,
    /// Whether it may be read, and whether written. A write with a key replaces the entry.
    pub access: Effects,
}

/// The interface of ops that can list all the memory that they touch.
///
/// An operand escapes unless it occurs once and is listed as an object.
pub struct Touches(pub fn(&Body, Op, &mut dyn FnMut(Touch)));

/// The interface of ops that read, and whose result may follow from the last op to write there.
///
/// It is given the reader, and then that writer or the op that made the object.
pub struct FoldsRead(pub fn(&Body, &Symbols, Op, Op) -> Option<Value>);

/// The interface of ops whose result is a new object on the heap, and that can go if it is not read.
pub struct AllocatesHeap {
    /// How many elements the object has, if it could live on the stack: its layout is known, and
    /// it owns nothing that must be released.
    pub stack_elements: fn(&Body, Op) -> Option<u64>,
    /// Turns the op into one that allocates a stack slot.
    pub move_to_stack: fn(&mut Body, Op),
}

/// The interface of ops that do nothing but release the object that is their first operand.
pub struct Frees;

/// The interface of ops whose results give access to the object that is their first operand, and no other.
pub struct Views;
