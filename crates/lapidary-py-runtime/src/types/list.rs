//! Lists, and the methods that tuples share with them.

use std::ops::Range;
use std::ptr::NonNull;

use super::slice::{SHORT, Slice, position};
use super::tuple::tuple_of;
use crate::heap;
use crate::iteration::{indexed, is_iterable, is_plain_sequence};
use crate::operators::comparisons;
use crate::prelude::*;
use crate::protocols::{repr_items, repr_once};

/// The items of a short list follow it, until it outgrows them.
#[repr(C)]
pub struct List {
    shape: Ref<Shape>,
    pub len: usize,
    pub items: *mut Value,
    capacity: usize,
}

const MAX_INLINE_ITEMS: usize = 16;

/// `count * size`, if that much can be allocated.
pub fn checked_size(count: usize, size: usize) -> Outcome<usize> {
    let total = count.checked_mul(size).filter(|&total| heap::could_hold(total));
    total.ok_or_else(|| raise_with(Type::MemoryError, &[]))
}

impl List {
    #[inline]
    pub fn new() -> Ref<Self> {
        Self::with_capacity(0)
    }

    #[inline(always)]
    pub fn with_capacity(capacity: usize) -> Ref<Self> {
        let inline = if capacity <= MAX_INLINE_ITEMS { capacity.next_multiple_of(2) } else { 0 };
        let items = NonNull::dangling().as_ptr();
        let header = Self { shape: Type::List.shape(), len: 0, items, capacity: inline };
        let mut list = Ref::with_room(header, size_of::<Self>() + 8 * inline);
        if inline > 0 {
            list.items = list.field::<Value>(size_of::<Self>()).address();
        } else if capacity > 0 {
            list.reallocate(capacity);
        }
        list
    }

    /// The iterator must not allocate.
    #[inline]
    pub fn of(items: impl ExactSizeIterator<Item = Value>) -> Ref<Self> {
        let mut list = Self::with_capacity(items.len());
        let start = list.items;
        list.len = items.len();
        // SAFETY: there is room for them all.
        items.enumerate().for_each(|(index, item)| unsafe { start.add(index).write(item) });
        list
    }

    #[inline]
    pub fn from_slice(items: &[Value]) -> Ref<Self> {
        Self::of(items.iter().copied())
    }

    pub fn filled(item: Value, count: usize) -> Ref<Self> {
        Self::of(std::iter::repeat_n(item, count))
    }
}

impl Ref<List> {
    #[inline(always)]
    pub fn slice(self) -> &'static [Value] {
        self.value().sequence()
    }

    /// No Python code may run while this is in use.
    #[inline(always)]
    pub fn slice_mut(self) -> &'static mut [Value] {
        // SAFETY: these are the items.
        unsafe { std::slice::from_raw_parts_mut(self.items, self.len) }
    }

    #[inline(never)]
    fn reallocate(mut self, capacity: usize) {
        let items = heap::allocate(8 * capacity).cast::<Value>();
        // SAFETY: the new memory is large enough.
        unsafe { items.copy_from_nonoverlapping(self.items, self.len) };
        (self.items, self.capacity) = (items, capacity);
    }

    #[inline(always)]
    pub fn reserve(self, more: usize) {
        if self.capacity - self.len < more {
            let grown = if self.len < 1 << 12 { 2 * self.len } else { self.len + self.len / 2 };
            self.reallocate((self.len + more).max(grown).max(4).next_multiple_of(2));
        }
    }

    #[inline(always)]
    pub fn push(mut self, item: Value) {
        self.reserve(1);
        // SAFETY: there is room.
        unsafe { self.items.add(self.len).write(item) };
        self.len += 1;
    }

    #[inline]
    pub fn pop(mut self) -> Option<Value> {
        let last = std::mem::replace(self.slice_mut().last_mut()?, NONE);
        self.len -= 1;
        Some(last)
    }

    pub fn clear(mut self) {
        (self.len, self.capacity, self.items) = (0, 0, NonNull::dangling().as_ptr());
    }

    pub fn extend_from_slice(mut self, items: &[Value]) {
        self.reserve(items.len());
        // SAFETY: there is room.
        unsafe { self.items.add(self.len).copy_from(items.as_ptr(), items.len()) };
        self.len += items.len();
    }

    pub fn extend(self, iterable: Value) -> Outcome<()> {
        if is_plain_sequence(iterable) || iterable == self.value() {
            self.extend_from_slice(iterable.sequence());
            return Ok(());
        }
        if iterable.class().id.is_some() && iterable.special(Special::Len).is_some() {
            self.reserve(checked_size(len(iterable)?, 8)? / 8);
        }
        if let Some(text) = iterable.as_str().filter(|_| iterable.is(Type::Str)) {
            return Ok(text.chars().for_each(|letter| self.push(crate::text::character(letter))));
        }
        for_each(iterable, |item| Ok(self.push(item)))
    }

    /// Puts `items`, which are not its own, in the place of a range.
    #[inline]
    pub fn splice(mut self, range: Range<usize>, items: &[Value]) {
        let (old_len, new_len) = (self.len, self.len - range.len() + items.len());
        if new_len != old_len {
            self.reserve(new_len.saturating_sub(old_len));
            let rest = self.items.wrapping_add(range.start + items.len());
            // SAFETY: there is room.
            unsafe { rest.copy_from(self.items.add(range.end), old_len - range.end) };
            self.slice_mut()[new_len.min(old_len)..].fill(NONE);
            self.len = new_len;
        }
        self.slice_mut()[range.start..][..items.len()].copy_from_slice(items);
    }
}

/// A list or a tuple, as `like` is.
#[inline]
fn same_kind(like: Value, items: impl ExactSizeIterator<Item = Value>) -> Outcome {
    if like.kind() == Type::List { ok(List::of(items)) } else { Ok(tuple_of(items)) }
}

/// The same with items that are yet to be written, and the address of those.
#[inline(always)]
fn blank_like(like: Value, len: usize) -> (Value, *mut Value) {
    if like.kind() != Type::List {
        let tuple = super::tuple::blank(len);
        return (tuple.value(), tuple.items);
    }
    let mut list = List::with_capacity(len);
    list.len = len;
    (list.value(), list.items)
}

/// Two lists, or two tuples, one after the other.
#[inline(never)]
pub fn concatenate(left: Value, right: Value) -> Value {
    let (first, second) = (left.sequence(), right.sequence());
    let (made, items) = blank_like(left, first.len() + second.len());
    for (start, part) in [(0, first), (first.len(), second)] {
        // SAFETY: there is room for them all.
        part.iter()
            .enumerate()
            .for_each(|(at, &item)| unsafe { items.add(start + at).write(item) });
    }
    made
}

#[inline(always)]
pub fn get_slice(sequence: Value, slice: &Slice) -> Outcome {
    let (span, items) = (slice.span_in(sequence)?, sequence.sequence());
    let (made, to) = blank_like(sequence, span.count);
    match span.range().filter(|_| span.count > SHORT) {
        // SAFETY, of both: the span lies within the items, and there is room for it.
        Some(range) => unsafe {
            to.copy_from_nonoverlapping(items.as_ptr().add(range.start), span.count)
        },
        None => span.copy(|index, at| unsafe { to.add(index).write(*items.get_unchecked(at)) }),
    }
    Ok(made)
}

#[inline(always)]
pub fn set_slice(list: Ref<List>, slice: &Slice, value: Value) -> Outcome<()> {
    let source = match value {
        _ if value == list.value() || is_plain_sequence(value) => value,
        _ if is_iterable(value) => collect(value)?.value(),
        _ => return fail!(TypeError, "can only assign an iterable"),
    };
    // In this order, since `__index__` may change the source.
    let (span, mut items) = (slice.span_in(list.value())?, source.sequence());
    if source == list.value() {
        items = List::from_slice(items).slice();
    }
    span.check_fits(items.len(), "sequence")?;
    match span.range() {
        Some(range) if range.len() != items.len() || items.len() > SHORT => {
            list.splice(range, items)
        }
        _ => {
            let to = list.items;
            // SAFETY: the span lies within the list, and is as long as the items.
            span.copy(|index, at| unsafe { to.add(at).write(*items.get_unchecked(index)) })
        }
    }
    Ok(())
}

fn delete_item(a: Args) -> Outcome {
    let list = a.this::<List>();
    let Some(slice) = a[1].as_slice() else {
        let at = position(a[1], a[0], "list assignment")?;
        return ok(list.splice(at..at + 1, &[]));
    };
    let span = slice.span_in(list.value())?;
    if let Some(range) = span.range() {
        return ok(list.splice(range, &[]));
    }
    let kept = (0..list.len).filter(|&at| !span.includes(at));
    kept.enumerate().for_each(|(to, from)| list.slice_mut()[to] = list.slice()[from]);
    ok(list.splice(list.len - span.count..list.len, &[]))
}

pub fn compare_items(op: Comparison, left: Value, right: Value) -> Outcome {
    if left.kind() != right.kind() {
        return Ok(NOT_IMPLEMENTED);
    }
    let (ours, theirs) = (left.sequence(), right.sequence());
    if op.is_equality() && ours.len() != theirs.len() && left.kind() == Type::List {
        return ok(op == Comparison::Ne);
    }
    nested(" in comparison", || {
        for (&x, &y) in ours.iter().zip(theirs) {
            if !equal(x, y)? {
                return if op.is_equality() { ok(op == Comparison::Ne) } else { compare(op, x, y) };
            }
        }
        ok(op.accepts(Some(ours.len().cmp(&theirs.len()))))
    })
}

/// How often a sequence is to be repeated, if `count` is an integer.
pub fn repetitions(count: Value, bytes_each: usize) -> Outcome<Option<usize>> {
    if !count.has_index() {
        return Ok(None);
    }
    let count = count.index()?.max(0) as usize;
    checked_size(count, bytes_each).map(|size| Some(if size == 0 { 0 } else { count }))
}

fn repeat(a: Args) -> Outcome {
    let items = a[0].sequence();
    match (repetitions(a[1], 8 * items.len())?, items) {
        (None, _) => Ok(NOT_IMPLEMENTED),
        (Some(count), &[only]) => same_kind(a[0], std::iter::repeat_n(only, count)),
        (Some(count), _) => {
            same_kind(a[0], (0..count * items.len()).map(|at| items[at % items.len()]))
        }
    }
}

#[inline]
pub fn find(items: &[Value], wanted: Value) -> Outcome<Option<usize>> {
    let is_text = wanted.is(Type::Str);
    for (index, &item) in items.iter().enumerate() {
        if if is_text && item.is(Type::Str) {
            item.has_same_text(wanted)
        } else {
            equal(item, wanted)?
        } {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// `sequence.index(item, start, stop)`, with nothing in place of an error.
pub fn find_between(items: &[Value], a: Args) -> Outcome<Option<usize>> {
    let range = Slice::of([a.get(2).into(), a.get(3).into(), NONE]).span(|| items.len())?.range();
    let range = range.unwrap_or_default();
    Ok(find(&items[range.clone()], a[1])?.map(|index| index + range.start))
}

pub fn count(items: &[Value], wanted: Value) -> Outcome {
    ok(items.iter().try_fold(0, |sum, &item| Ok(sum + usize::from(equal(item, wanted)?)))?)
}

/// Where `insert` puts an item in a built-in sequence.
pub fn insertion_point(index: Value, sequence: Value) -> Outcome<usize> {
    let (index, len) = (index.index()?, sequence.stored_len());
    Ok(if index < 0 { (index + len as i64).max(0) as usize } else { len.min(index as usize) })
}

/// Which item `pop` takes.
#[inline]
pub fn popped_position(a: Args, class: &str) -> Outcome<usize> {
    let index = a.index_or(1, -1)?;
    if a[0].stored_len() == 0 {
        return fail!(IndexError, "pop from empty {class}");
    }
    position(index.into(), a[0], "pop")
}

fn class_name(a: Args) -> &'static str {
    if a[0].kind() == Type::List { "list" } else { "tuple" }
}

pub const ORDER: Methods = comparisons!(compare_items);

pub const SHARED: Methods = &[
    ("__getitem__ _", |a| match a[1].as_slice() {
        Some(slice) => get_slice(a[0], &slice),
        None => position(a[1], a[0], class_name(a)).map(|at| a[0].sequence()[at]),
    }),
    ("__iter__", |a| {
        let this = a[0];
        let class =
            if this.kind() == Type::List { Type::ListIterator } else { Type::TupleIterator };
        indexed(class, move |index| Ok(crate::iteration::item_of(this, index)))
    }),
    ("__contains__ _", |a| ok(find(a[0].sequence(), a[1])?.is_some())),
    ("__add__ _", |a| {
        if a[1].kind() != a[0].kind() {
            return Ok(NOT_IMPLEMENTED);
        }
        Ok(concatenate(a[0], a[1]))
    }),
    ("__mul__ _", repeat),
    ("__rmul__ _", repeat),
    ("count _", |a| count(a[0].sequence(), a[1])),
    ("index _ _? _?", |a| match find_between(a[0].sequence(), a)? {
        Some(index) => ok(index),
        None if a[0].kind() == Type::Tuple => fail!(ValueError, "tuple.index(x): x not in tuple"),
        None => fail!(ValueError, "{} is not in list", repr(a[1])?.str()),
    }),
];

fn this(a: Args) -> Ref<List> {
    a.this()
}

pub const METHODS: Methods = &[
    ("__new__ * **", |a| {
        let list = a.class().instantiate::<List>();
        list.clear();
        ok(list)
    }),
    ("__init__ _?", |a| {
        this(a).clear();
        ok(a.get(1).map_or(Ok(()), |items| this(a).extend(items))?)
    }),
    ("__repr__", |a| {
        repr_once(a[0], "[...]", || Ok(format!("[{}]", repr_items(a[0].sequence())?)))
    }),
    ("__setitem__ _ _", |a| match a[1].as_slice() {
        Some(slice) => ok(set_slice(this(a), &slice, a[2])?),
        None => {
            let at = position(a[1], a[0], "list assignment")?;
            ok(this(a).slice_mut()[at] = a[2])
        }
    }),
    ("__delitem__ _", delete_item),
    ("__reversed__", |a| {
        let (list, len) = (this(a), this(a).len);
        let item = move |index: usize| list.slice().get(len.checked_sub(index + 1)?).copied();
        indexed(Type::ListReverseIterator, move |index| Ok(item(index)))
    }),
    ("__iadd__ _", |a| this(a).extend(a[1]).map(|()| a[0])),
    ("__imul__ _", |a| {
        let Some(items) = repeat(a)?.items() else { return Ok(NOT_IMPLEMENTED) };
        this(a).splice(0..this(a).len, items);
        Ok(a[0])
    }),
    ("append _", |a| ok(this(a).push(a[1]))),
    ("extend _", |a| ok(this(a).extend(a[1])?)),
    ("insert _ _", |a| {
        let at = insertion_point(a[1], a[0])?;
        ok(this(a).splice(at..at, &[a[2]]))
    }),
    ("pop _?", |a| {
        if let Some(last) = (a.all.len() == 1).then(|| this(a).pop()).flatten() {
            return Ok(last);
        }
        let at = popped_position(a, "list")?;
        let item = this(a).slice()[at];
        this(a).splice(at..at + 1, &[]);
        Ok(item)
    }),
    ("remove _", |a| match find(a[0].sequence(), a[1])?.filter(|&at| at < this(a).len) {
        Some(at) => ok(this(a).splice(at..at + 1, &[])),
        None => fail!(ValueError, "list.remove(x): x not in list"),
    }),
    ("clear", |a| ok(this(a).clear())),
    ("copy", |a| ok(List::from_slice(a[0].sequence()))),
    ("reverse", |a| ok(this(a).slice_mut().reverse())),
    ("sort ; key? reverse?", |a| ok(super::sort::sort(this(a), a)?)),
];
