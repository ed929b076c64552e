//! Sets. They probe and grow as CPython's do, so that those of numbers mostly come in its order.

use crate::heap;
use crate::operators::{arithmetic, comparisons};
use crate::prelude::*;
use crate::protocols::{repr_items, repr_once};

#[derive(Clone, Copy)]
#[repr(C)]
struct Slot {
    /// [`ABSENT`] once it is removed.
    key: Option<Value>,
    hash: i64,
}

#[repr(C)]
pub struct Set {
    shape: Ref<Shape>,
    len: usize,
    slots: *mut Slot,
    mask: usize,
    /// How many slots have ever held a key.
    filled: usize,
    /// Where `pop` goes on.
    finger: usize,
}

/// How many neighbours are tried before a jump.
const NEIGHBOURS: usize = 9;

impl Set {
    pub fn new(class: Ref<Class>) -> Ref<Self> {
        if class.id.is_some() {
            // Its first slots follow it.
            let size = size_of::<Self>() + 8 * size_of::<Slot>();
            let mut set = Ref::with_room(class.instances, size).field::<Self>(0);
            (set.slots, set.mask) = (set.field::<Slot>(size_of::<Self>()).address(), 7);
            return set;
        }
        let set = class.instantiate::<Self>();
        set.reset(8);
        set
    }

    fn of(class: Ref<Class>, items: Value) -> Outcome<Ref<Self>> {
        let set = Self::new(class);
        set.update(items).map(|()| set)
    }
}

fn as_set(value: Value) -> Option<Ref<Set>> {
    matches!(value.kind(), Type::Set | Type::FrozenSet).then(|| value.cast())
}

impl Ref<Set> {
    fn reset(mut self, size: usize) {
        self.slots = heap::allocate(size * size_of::<Slot>()).cast();
        (self.mask, self.len, self.filled) = (size - 1, 0, 0);
    }

    #[inline(always)]
    fn slot(self, index: usize) -> Ref<Slot> {
        Ref::at(self.slots.wrapping_add(index))
    }

    /// The slot of the key that `matches`, or else the one that it would go into.
    #[inline(always)]
    fn search(
        self,
        hash: i64,
        matches: impl Fn(Value) -> Outcome<bool>,
    ) -> Outcome<(Ref<Slot>, bool)> {
        let (mut index, mut rest, mut vacated) = (hash as usize, hash as usize, None);
        loop {
            let (slots, first) = (self.slots, index & self.mask);
            let count = if first + NEIGHBOURS <= self.mask { NEIGHBOURS + 1 } else { 1 };
            for slot in (first..first + count).map(|at| Ref::at(slots.wrapping_add(at))) {
                match slot.key {
                    None => return Ok((vacated.unwrap_or(slot), false)),
                    Some(key) if key == ABSENT => vacated = Some(slot),
                    Some(key) if slot.hash == hash && matches(key)? => return Ok((slot, true)),
                    Some(_) if self.slots != slots => {
                        return fail!(RuntimeError, "Set changed size during a comparison");
                    }
                    Some(_) => {}
                }
            }
            rest >>= 5;
            index = first.wrapping_mul(5).wrapping_add(rest).wrapping_add(1);
        }
    }

    #[inline(always)]
    fn find(self, key: Value, hash: i64) -> Outcome<Option<Ref<Slot>>> {
        let (slot, is_found) = self.search(hash, |other| equal(other, key))?;
        Ok(is_found.then_some(slot))
    }

    #[inline(always)]
    fn fill(mut self, mut slot: Ref<Slot>, key: Value, hash: i64) {
        (self.len, self.filled) = (self.len + 1, self.filled + usize::from(slot.key.is_none()));
        *slot = Slot { key: Some(key), hash };
    }

    fn insert(self, key: Value, hash: i64) -> Outcome<()> {
        if let (slot, false) = self.search(hash, |other| equal(other, key))? {
            self.fill(slot, key, hash);
            if self.filled * 5 >= self.mask * 3 {
                self.resize(self.len * if self.len > 50_000 { 2 } else { 4 });
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn insert_distinct(self, key: Value, hash: i64) {
        self.search(hash, |_| Ok(false)).into_iter().for_each(|it| self.fill(it.0, key, hash));
    }

    #[inline(never)]
    fn resize(self, least: usize) {
        let old = self.entries();
        self.reset((least + 1).next_power_of_two().max(8));
        old.for_each(|(key, hash)| self.insert_distinct(key, hash));
    }

    fn entries(self) -> impl Iterator<Item = (Value, i64)> {
        let slots = self.slots;
        let all = (0..=self.mask).map(move |at| *Ref::at(slots.wrapping_add(at)));
        all.filter_map(|slot| Some((slot.key.filter(|&key| key != ABSENT)?, slot.hash)))
    }

    pub fn add(self, key: Value) -> Outcome<()> {
        self.insert(key, hash(key)?)
    }

    /// A set is looked for as the frozen one that equals it.
    fn find_any(self, key: Value) -> Outcome<Option<Ref<Slot>>> {
        self.find(key, if key.is(Type::Set) { key.cast::<Set>().frozen_hash() } else { hash(key)? })
    }

    pub fn has(self, key: Value) -> Outcome<bool> {
        Ok(self.find_any(key)?.is_some())
    }

    fn discard(mut self, key: Value) -> Outcome<bool> {
        let Some(mut slot) = self.find_any(key)? else { return Ok(false) };
        (slot.key, self.len) = (Some(ABSENT), self.len - 1);
        Ok(true)
    }

    fn update(self, items: Value) -> Outcome<()> {
        let other = as_set(items);
        let more =
            other.map(|it| it.len).or(items.is(Type::Dict).then(|| items.cast::<Dict>().len));
        if let Some(more) = more.filter(|more| (self.filled + more) * 5 >= self.mask * 3) {
            self.resize((self.len + more) * 2);
        }
        match other {
            Some(other)
                if self.filled == 0 && self.mask == other.mask && other.filled == other.len =>
            {
                for index in 0..=other.mask {
                    let Slot { key, hash } = *other.slot(index);
                    key.into_iter().for_each(|key| self.fill(self.slot(index), key, hash));
                }
                Ok(())
            }
            Some(other) if self.filled == 0 => {
                Ok(other.entries().for_each(|(key, hash)| self.insert_distinct(key, hash)))
            }
            Some(other) => other.entries().try_for_each(|(key, hash)| self.insert(key, hash)),
            None => for_each(items, |key| self.add(key)),
        }
    }

    fn plain_class(self) -> Ref<Class> {
        self.value().kind().class()
    }

    fn copy(self) -> Outcome<Self> {
        Set::of(self.plain_class(), self.value())
    }

    fn is_within(self, whole: Self) -> Outcome<bool> {
        for (key, hash) in self.entries().take_while(|_| self.len <= whole.len) {
            if whole.find(key, hash)?.is_none() {
                return Ok(false);
            }
        }
        Ok(self.len <= whole.len)
    }

    /// Whether there is a key among `items` that it has, or that it lacks.
    fn has_any(self, items: Value, wanted: bool) -> Outcome<bool> {
        if let Some(items) = as_set(items) {
            let (few, many) =
                if wanted && items.len > self.len { (self, items) } else { (items, self) };
            for (key, hash) in few.entries() {
                if many.find(key, hash)?.is_some() == wanted {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        let items = iter(items)?;
        while let Some(key) = next(items)? {
            if self.find(key, hash(key)?)?.is_some() == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The keys of `items` that it has, or that it lacks.
    fn select(self, items: Value, class: Ref<Class>, wanted: bool) -> Outcome<Self> {
        let found = Set::new(class);
        if let Some(items) = as_set(items) {
            for (key, hash) in items.entries() {
                if self.find(key, hash)?.is_some() == wanted {
                    found.insert(key, hash)?;
                }
            }
            return Ok(found);
        }
        for_each(items, |key| if self.has(key)? == wanted { found.add(key) } else { Ok(()) })?;
        Ok(found)
    }

    fn combine(self, op: Binary, other: Value) -> Outcome<Self> {
        let class = self.plain_class();
        match (op, as_set(other)) {
            (Binary::And, Some(other)) if other.len > self.len => {
                other.select(self.value(), class, true)
            }
            (Binary::And, _) => self.select(other, class, true),
            (Binary::Sub, Some(other)) if self.len / 4 <= other.len => {
                other.select(self.value(), class, false)
            }
            (Binary::Xor, _) => Set::of(class, other)?.change(op, self.value()),
            _ => self.copy()?.change(op, other),
        }
    }

    fn change(mut self, op: Binary, other: Value) -> Outcome<Self> {
        match op {
            Binary::Or => self.update(other)?,
            Binary::And => {
                let Set { len, slots, mask, filled, .. } = *self.combine(op, other)?;
                (self.len, self.slots, self.mask, self.filled) = (len, slots, mask, filled);
            }
            _ if other == self.value() => self.reset(8),
            Binary::Sub => for_each(other, |key| self.discard(key).map(drop))?,
            _ => {
                let other = as_set(other).map_or_else(|| Set::of(Type::Set.class(), other), Ok)?;
                for (key, hash) in other.entries() {
                    if !self.discard(key)? {
                        self.insert(key, hash)?;
                    }
                }
            }
        }
        Ok(self)
    }

    fn frozen_hash(self) -> i64 {
        let shuffle = |hash: u64| (hash ^ 89869747 ^ hash << 16).wrapping_mul(3644798167);
        let mixed = self.entries().fold(0, |mixed, (_, hash)| mixed ^ shuffle(hash as u64));
        let mixed = mixed ^ (self.len as u64 + 1).wrapping_mul(1927868237);
        let hash = (mixed ^ mixed >> 11 ^ mixed >> 25).wrapping_mul(69069).wrapping_add(907133923);
        if hash == u64::MAX { 590923713 } else { hash as i64 }
    }
}

/// Compares two things that are like sets.
pub fn compare_any(op: Comparison, left: Value, right: Value) -> Outcome {
    if let Some((left, right)) = as_set(left).zip(as_set(right)) {
        let (order, is_negated) = (left.len.cmp(&right.len), op == Comparison::Ne);
        let (part, whole) = if order.is_le() { (left, right) } else { (right, left) };
        let sizes_fit = if is_negated { order.is_eq() } else { op.accepts(Some(order)) };
        return ok((sizes_fit && part.is_within(whole)?) != is_negated);
    }
    let order = len(left)?.cmp(&len(right)?);
    let (part, whole) = if order.is_le() { (left, right) } else { (right, left) };
    let (is_negated, items) = (op == Comparison::Ne, iter(part)?);
    let mut holds = if is_negated { order.is_eq() } else { op.accepts(Some(order)) };
    while holds && let Some(item) = next(items)? {
        holds = contains(whole, item)?;
    }
    ok(holds != is_negated)
}

fn this(a: Args) -> Ref<Set> {
    a.this()
}

fn other_set(a: Args) -> Outcome {
    as_set(a[1]).map_or_else(|| Set::of(Type::Set.class(), a[1]), Ok).map(Ref::value)
}

fn combine_all(a: Args, op: Binary) -> Outcome {
    let first = a.get(1).map_or_else(|| this(a).copy(), |other| this(a).combine(op, other))?;
    ok(a.all.iter().skip(2).try_fold(first, |set, &other| set.change(op, other))?)
}

fn change_all(a: Args, op: Binary) -> Outcome {
    ok(a.all[1..].iter().try_for_each(|&other| this(a).change(op, other).map(drop))?)
}

fn in_place(a: Args, op: Binary) -> Outcome {
    as_set(a[1]).map_or(Ok(NOT_IMPLEMENTED), |_| ok(this(a).change(op, a[1])?))
}

pub const ORDER: Methods = comparisons!(|op, left, right| match as_set(right) {
    Some(_) => compare_any(op, left, right),
    None => Ok(NOT_IMPLEMENTED),
});

pub const OPERATORS: Methods = arithmetic!(
    |op, left, right| match as_set(left).zip(as_set(right)) {
        Some((left, _)) => ok(left.combine(op, right)?),
        None => Ok(NOT_IMPLEMENTED),
    },
    And and Or or Xor xor Sub sub
);

pub const SHARED: Methods = &[
    ("__new__ _?", |a| {
        ok(a.get(1).map_or(Ok(Set::new(a.class())), |it| Set::of(a.class(), it))?)
    }),
    ("__hash__", |a| ok(this(a).frozen_hash())),
    ("__contains__ _", |a| ok(this(a).has(a[1])?)),
    ("__iter__", |a| {
        let (set, len, mut position) = (this(a), this(a).len, Some(0));
        iterator(Type::SetIterator, move || {
            let Some(start) = position else { return Ok(None) };
            if set.len != len {
                return fail!(RuntimeError, "Set changed size during iteration");
            }
            let found =
                (start..=set.mask).find(|&at| set.slot(at).key.is_some_and(|it| it != ABSENT));
            position = found.map(|at| at + 1);
            Ok(found.and_then(|at| set.slot(at).key))
        })
    }),
    ("__repr__", |a| {
        let name = a[0].type_name();
        repr_once(a[0], "set(...)", || match repr_items(collect(a[0])?.slice())? {
            items if items.is_empty() => Ok(format!("{name}()")),
            items if a[0].is(Type::Set) => Ok(format!("{{{items}}}")),
            items => Ok(format!("{name}({{{items}}})")),
        })
    }),
    ("copy", |a| ok(this(a).copy()?)),
    ("union *", |a| combine_all(a, Binary::Or)),
    ("intersection *", |a| combine_all(a, Binary::And)),
    ("difference *", |a| combine_all(a, Binary::Sub)),
    ("symmetric_difference _", |a| combine_all(a, Binary::Xor)),
    ("issubset _", |a| compare_any(Comparison::Le, a[0], other_set(a)?)),
    ("issuperset _", |a| ok(!this(a).has_any(a[1], false)?)),
    ("isdisjoint _", |a| ok(!this(a).has_any(a[1], true)?)),
];

pub const MUTABLE: Methods = &[
    ("__new__ * **", |a| ok(Set::new(a.class()))),
    ("__init__ _?", |a| {
        if this(a).filled > 0 {
            this(a).reset(8);
        }
        change_all(a, Binary::Or)
    }),
    ("add _", |a| ok(this(a).add(a[1])?)),
    ("discard _", |a| this(a).discard(a[1]).map(|_| NONE)),
    ("remove _", |a| match this(a).discard(a[1])? {
        true => Ok(NONE),
        false => Err(raise_with(Type::KeyError, &[a[1]])),
    }),
    ("pop", |a| {
        let mut set = this(a);
        while set.len > 0 {
            let mut slot = set.slot(set.finger & set.mask);
            set.finger = (set.finger & set.mask) + 1;
            if let Some(key) = slot.key.filter(|&key| key != ABSENT) {
                (slot.key, set.len) = (Some(ABSENT), set.len - 1);
                return Ok(key);
            }
        }
        fail!(KeyError, "pop from an empty set")
    }),
    ("clear", |a| ok(this(a).reset(8))),
    ("update *", |a| change_all(a, Binary::Or)),
    ("intersection_update *", |a| change_all(a, Binary::And)),
    ("difference_update *", |a| change_all(a, Binary::Sub)),
    ("symmetric_difference_update _", |a| change_all(a, Binary::Xor)),
    ("__ior__ _", |a| in_place(a, Binary::Or)),
    ("__iand__ _", |a| in_place(a, Binary::And)),
    ("__isub__ _", |a| in_place(a, Binary::Sub)),
    ("__ixor__ _", |a| in_place(a, Binary::Xor)),
];
