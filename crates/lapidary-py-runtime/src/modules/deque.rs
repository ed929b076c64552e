//! `collections.deque`, as a ring whose size is a power of two.

use crate::class::name;
use crate::operators::comparisons;
use crate::prelude::*;
use crate::protocols::{repr_items, repr_once};
use crate::types::list;
use crate::types::slice::position;

#[repr(C)]
pub struct Deque {
    shape: Ref<Shape>,
    len: usize,
    ring: Ref<List>,
    head: usize,
    limit: Option<usize>,
    /// Counts changes of its length, so that iterators notice them.
    version: usize,
}

impl Ref<Deque> {
    #[inline]
    fn item(self, index: usize) -> &'static mut Value {
        &mut self.ring.slice_mut()[self.head.wrapping_add(index) & (self.ring.len - 1)]
    }

    fn to_list(self) -> Ref<List> {
        List::of((0..self.len).map(|index| *self.item(index)))
    }

    fn assign(mut self, items: Ref<List>) {
        let (len, size) = (items.len, (items.len + 1).next_power_of_two().max(4));
        self.ring = List::of((0..size).map(|at| items.slice().get(at).copied().into()));
        (self.len, self.head, self.version) = (len, 0, self.version + 1);
    }

    #[inline]
    fn push(mut self, item: Value, at_left: bool) {
        if self.len == self.ring.len {
            self.assign(self.to_list());
        }
        self.head = self.head.wrapping_sub(at_left.into());
        *self.item(if at_left { 0 } else { self.len }) = item;
        (self.len, self.version) = (self.len + 1, self.version + 1);
        if self.limit.is_some_and(|limit| self.len > limit) {
            _ = self.pop(!at_left);
        }
    }

    #[inline]
    fn pop(mut self, at_left: bool) -> Outcome {
        let Some(last) = self.len.checked_sub(1) else {
            return fail!(IndexError, "pop from an empty deque");
        };
        let item = std::mem::replace(self.item(if at_left { 0 } else { last }), NONE);
        (self.head, self.len) = (self.head.wrapping_add(at_left.into()), last);
        self.version += 1;
        Ok(item)
    }

    fn extend(self, items: Value, at_left: bool) -> Outcome {
        let items = if items == self.value() { self.to_list().value() } else { items };
        ok(for_each(items, |item| Ok(self.push(item, at_left)))?)
    }

    fn splice(self, range: std::ops::Range<usize>, new: &[Value]) -> Outcome {
        let items = self.to_list();
        items.splice(range, new);
        ok(self.assign(items))
    }

    fn iterate(self, backwards: bool) -> Outcome {
        let (version, len) = (self.version, self.len);
        crate::iteration::indexed(Type::DequeIterator, move |index| match self.version == version {
            true => {
                Ok((index < len)
                    .then(|| *self.item(if backwards { len - 1 - index } else { index })))
            }
            false => fail!(RuntimeError, "deque mutated during iteration"),
        })
    }

    fn with_items(self, items: Value) -> Outcome {
        call(self.value().class().value(), &[items, self.limit.map(Value::from).into()])
    }
}

fn this(a: Args) -> Ref<Deque> {
    a.this()
}

fn repeat(a: Args) -> Outcome {
    this(a).with_items(binary(Binary::Mul, this(a).to_list().value(), a[1])?)
}

pub const ORDER: Methods = comparisons!(|op, left: Value, right: Value| match right.kind() {
    Type::Deque =>
        compare(op, left.cast::<Deque>().to_list().value(), right.cast::<Deque>().to_list().value()),
    _ => Ok(NOT_IMPLEMENTED),
});

pub const METHODS: Methods = &[
    ("__new__ * **", |a| {
        let mut deque = a.class().instantiate::<Deque>();
        deque.limit = None;
        deque.assign(List::new());
        ok(deque)
    }),
    ("__init__ iterable? maxlen?", |a| {
        let Ok(limit) = a.given(2).map(Value::index).transpose()?.map(usize::try_from).transpose()
        else {
            return fail!(ValueError, "maxlen must be non-negative");
        };
        this(a).limit = limit;
        if this(a).len > 0 {
            this(a).assign(List::new());
        }
        a.get(1).map_or(Ok(NONE), |items| this(a).extend(items, false))
    }),
    ("@maxlen", |a| ok(this(a).limit.map(Value::from))),
    ("__repr__", |a| {
        let limit = this(a).limit.map(|limit| format!(", maxlen={limit}")).unwrap_or_default();
        let name = a[0].class().name.str();
        repr_once(a[0], "[...]", || {
            Ok(format!("{name}([{}]{limit})", repr_items(this(a).to_list().slice())?))
        })
    }),
    ("__iter__", |a| this(a).iterate(false)),
    ("__reversed__", |a| this(a).iterate(true)),
    ("__getitem__ _", |a| Ok(*this(a).item(position(a[1], a[0], "deque")?))),
    ("__setitem__ _ _", |a| ok(*this(a).item(position(a[1], a[0], "deque")?) = a[2])),
    ("__delitem__ _", |a| {
        position(a[1], a[0], "deque").and_then(|at| this(a).splice(at..at + 1, &[]))
    }),
    ("__add__ _", |a| match a[1].kind() {
        Type::Deque => binary(Binary::Add, this(a).to_list().value(), collect(a[1])?.value())
            .and_then(|items| this(a).with_items(items)),
        _ => Ok(NOT_IMPLEMENTED),
    }),
    ("__contains__ _", |a| ok(list::find(this(a).to_list().slice(), a[1])?.is_some())),
    ("__iadd__ _", |a| this(a).extend(a[1], false).map(|_| a[0])),
    ("__mul__ _", repeat),
    ("__imul__ _", |a| ok(this(a).assign(collect(repeat(a)?)?)).map(|_| a[0])),
    ("__rmul__ _", repeat),
    ("append _", |a| ok(this(a).push(a[1], false))),
    ("appendleft _", |a| ok(this(a).push(a[1], true))),
    ("pop", |a| this(a).pop(false)),
    ("popleft", |a| this(a).pop(true)),
    ("extend _", |a| this(a).extend(a[1], false)),
    ("extendleft _", |a| this(a).extend(a[1], true)),
    ("clear", |a| ok(this(a).assign(List::new()))),
    ("copy", |a| this(a).with_items(a[0])),
    ("__copy__", |a| this(a).with_items(a[0])),
    ("count _", |a| list::count(this(a).to_list().slice(), a[1])),
    ("index _ _? _?", |a| match list::find_between(this(a).to_list().slice(), a)? {
        Some(index) => ok(index),
        None => fail!(ValueError, "{} is not in deque", repr(a[1])?.str()),
    }),
    ("remove _", |a| {
        let index = call(get_attribute(Type::Deque.value(), name!("index"))?, a.all)?;
        position(index, a[0], "deque").and_then(|at| this(a).splice(at..at + 1, &[]))
    }),
    ("insert _ _", |a| {
        if this(a).limit == Some(this(a).len) {
            return fail!(IndexError, "deque already at its maximum size");
        }
        list::insertion_point(a[1], a[0]).and_then(|at| this(a).splice(at..at, &[a[2]]))
    }),
    ("reverse", |a| {
        let items = this(a).to_list();
        items.slice_mut().reverse();
        ok(this(a).assign(items))
    }),
    ("rotate _?", |a| {
        let (steps, len) = (a.index_or(1, 1)?, this(a).len.max(1) as i64);
        let right = steps.rem_euclid(len);
        let to_right = right <= len - right;
        for _ in 0..right.min(len - right) {
            this(a).push(this(a).pop(!to_right)?, to_right);
        }
        Ok(NONE)
    }),
];
