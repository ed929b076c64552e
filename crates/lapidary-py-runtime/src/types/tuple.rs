//! Tuples.

use crate::abi::offset;
use crate::prelude::*;
use crate::protocols::{repr_items, repr_once};

/// A list starts the same way. The items of a plain tuple follow.
#[repr(C)]
pub struct Tuple {
    shape: Ref<Shape>,
    pub len: usize,
    pub items: *mut Value,
}

impl Tuple {
    /// A tuple of items that lie elsewhere.
    #[inline(always)]
    pub fn view(items: &[Value]) -> Self {
        Self { shape: Type::Tuple.shape(), len: items.len(), items: items.as_ptr().cast_mut() }
    }
}

/// A tuple of any class. The items of a named tuple are also its first slots.
pub fn instance(class: Ref<Class>, items: &[Value]) -> Value {
    let named = class.item_names.map_or(0, |names| names.sequence().len());
    let made = if named == items.len() && named > 0 {
        let mut made = class.instantiate::<Tuple>();
        (made.len, made.items) = (named, made.field::<Value>(offset::TUPLE_ITEMS).address());
        made
    } else {
        class.adopt(tuple(items)).cast()
    };
    for (index, &item) in items.iter().enumerate().take(named) {
        *made.field(offset::TUPLE_ITEMS + 8 * index) = item;
    }
    made.value()
}

#[inline]
pub fn tuple(items: &[Value]) -> Value {
    tuple_of(items.iter().copied())
}

/// One whose items are yet to be written.
#[inline(always)]
pub fn blank(len: usize) -> Ref<Tuple> {
    let header = Tuple { shape: Type::Tuple.shape(), len, items: std::ptr::null_mut() };
    let mut made = Ref::with_room(header, offset::TUPLE_ITEMS + 8 * len);
    made.items = made.field::<Value>(offset::TUPLE_ITEMS).address();
    made
}

/// The iterator must not allocate.
#[inline]
pub fn tuple_of(items: impl ExactSizeIterator<Item = Value>) -> Value {
    let made = blank(items.len());
    items.enumerate().for_each(|(index, item)| *made.field(offset::TUPLE_ITEMS + 8 * index) = item);
    made.value()
}

#[inline]
pub fn are_equal(left: &[Value], right: &[Value]) -> Outcome<bool> {
    if left.iter().zip(right).all(|(x, y)| x == y) {
        return Ok(left.len() == right.len());
    }
    nested(" in comparison", || {
        for (&x, &y) in left.iter().zip(right) {
            if !equal(x, y)? {
                return Ok(false);
            }
        }
        Ok(left.len() == right.len())
    })
}

/// The variant of xxHash that CPython has, so that sets of tuples come in its order.
#[inline]
pub fn hash_items(items: &[Value]) -> Outcome<i64> {
    const PRIMES: [u64; 3] = [11400714785074694791, 14029467366897019727, 2870177450012600261];
    let mut state = PRIMES[2];
    for &item in items {
        state = state.wrapping_add((hash(item)? as u64).wrapping_mul(PRIMES[1]));
        state = state.rotate_left(31).wrapping_mul(PRIMES[0]);
    }
    let state = state.wrapping_add(items.len() as u64 ^ PRIMES[2] ^ 3527539) as i64;
    Ok(if state == -1 { 1546275796 } else { state })
}

pub const METHODS: Methods = &[
    ("__new__ _?", |a| match a.get(1) {
        Some(same) if same.is(Type::Tuple) && a.class().id.is_some() => Ok(same),
        items => Ok(instance(a.class(), items.map_or(Ok(&[][..]), items_of)?)),
    }),
    ("__hash__", |a| ok(hash_items(a[0].sequence())?)),
    ("__repr__", |a| {
        let comma = if a[0].sequence().len() == 1 { "," } else { "" };
        repr_once(a[0], "(...)", || Ok(format!("({}{comma})", repr_items(a[0].sequence())?)))
    }),
];
