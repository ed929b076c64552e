//! Dictionaries: entries in the order of insertion, and an open table of their positions.

use std::ptr::null_mut;

use super::views;
use crate::abi::hash_bytes;
use crate::class::name;
use crate::heap;
use crate::iteration::is_iterable;
use crate::prelude::*;
use crate::protocols::repr_once;

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    hash: i64,
    /// [`ABSENT`] once it is removed.
    key: Value,
    value: Value,
}

#[repr(C)]
pub struct Dict {
    shape: Ref<Shape>,
    pub len: usize,
    entries: *mut Entry,
    /// For each slot, 1 more than the position of an entry; 0 if it is free.
    table: *mut u32,
    mask: u32,
    /// How many more entries the table takes.
    room: u32,
    /// How many entries there are, the removed ones included.
    used: u32,
    /// All entries before this one are removed.
    first: u32,
}

/// The slot of an entry that was removed.
const VACATED: u32 = u32::MAX;

impl Value {
    #[inline]
    pub fn as_dict(self) -> Option<Ref<Dict>> {
        (self.kind() == Type::Dict).then(|| self.cast())
    }
}

impl Dict {
    pub fn new() -> Ref<Self> {
        let (shape, entries, table) = (Type::Dict.shape(), null_mut(), null_mut());
        Ref::new(Self { shape, len: 0, entries, table, mask: 0, room: 0, used: 0, first: 0 })
    }

    pub fn with_capacity(capacity: usize) -> Ref<Self> {
        let dict = Self::new();
        if capacity > 0 {
            dict.rebuild(capacity);
        }
        dict
    }
}

impl Ref<Dict> {
    #[inline(always)]
    fn entry(self, position: usize) -> Ref<Entry> {
        Ref::at(self.entries.wrapping_add(position))
    }

    /// The slots in which a hash may be, in order.
    #[inline(always)]
    fn probes(self, hash: i64) -> impl Iterator<Item = Ref<u32>> {
        let (table, mask) = (self.table, self.mask as usize);
        let (mut slot, mut rest) = (hash as usize, hash as usize);
        std::iter::repeat_with(move || {
            let found = Ref::at(table.wrapping_add(slot & mask));
            rest >>= 5;
            slot = slot.wrapping_mul(5).wrapping_add(rest).wrapping_add(1);
            found
        })
    }

    /// The slot of the entry whose key `matches`.
    #[inline(always)]
    fn search(
        self,
        hash: i64,
        matches: impl Fn(Value) -> Outcome<bool>,
    ) -> Outcome<Option<Ref<u32>>> {
        #[allow(clippy::while_immutable_condition, reason = "comparing may change it")]
        'anew: while self.len > 0 {
            let table = self.table;
            for slot in self.probes(hash) {
                let position = match *slot {
                    0 => return Ok(None),
                    VACATED => continue,
                    position => position,
                };
                let entry = self.entry(position as usize - 1);
                if entry.hash == hash {
                    let is_match = matches(entry.key)?;
                    // Comparing may have changed the dictionary.
                    if self.table != table || *slot != position {
                        continue 'anew;
                    } else if is_match {
                        return Ok(Some(slot));
                    }
                }
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn find(self, key: Value, hash: i64) -> Outcome<Option<Ref<Entry>>> {
        Ok(self.search(hash, |other| equal(other, key))?.map(|slot| self.entry(*slot as usize - 1)))
    }

    #[inline]
    pub fn get(self, key: Value) -> Outcome<Option<Value>> {
        Ok(self.find(key, hash(key)?)?.map(|entry| entry.value))
    }

    #[inline]
    fn find_text(self, hash: i64, is_it: impl Fn(Value) -> bool) -> Option<Ref<Entry>> {
        let slot = self.search(hash, |key| Ok(key.kind() == Type::Str && is_it(key))).ok()??;
        Some(self.entry(*slot as usize - 1))
    }

    /// Looks a string up by its text, which runs no Python code.
    pub fn get_name(self, name: Value) -> Option<Value> {
        Some(self.find_text(name.text_hash(), |key| key.has_same_text(name))?.value)
    }

    pub fn get_str(self, name: &str) -> Option<Value> {
        Some(self.find_text(hash_bytes(name.as_bytes()), |key| key.str() == name)?.value)
    }

    pub fn set_name(self, name: Value, value: Value) {
        match self.find_text(name.text_hash(), |key| key.has_same_text(name)) {
            Some(mut entry) => entry.value = value,
            None => self.append(Entry { hash: name.text_hash(), key: name, value }),
        }
    }

    #[inline]
    pub fn set(self, key: Value, value: Value) -> Outcome<()> {
        let hash = hash(key)?;
        match self.find(key, hash)? {
            Some(mut entry) => entry.value = value,
            None => self.append(Entry { hash, key, value }),
        }
        Ok(())
    }

    fn append(mut self, entry: Entry) {
        if self.room == 0 {
            self.rebuild(2 * self.len);
        }
        *self.entry(self.used as usize) = entry;
        (self.used, self.room, self.len) = (self.used + 1, self.room - 1, self.len + 1);
        let free = self.probes(entry.hash).find(|slot| **slot == 0);
        free.into_iter().for_each(|mut slot| *slot = self.used);
    }

    #[inline(never)]
    fn rebuild(mut self, capacity: usize) {
        let slots = (capacity * 3).div_ceil(2).next_power_of_two().max(8);
        let (old, room) = (self.live_entries(), slots * 2 / 3);
        let table = heap::allocate_plain(4 * slots).cast();
        (self.entries, self.table) = (heap::allocate(size_of::<Entry>() * room).cast(), table);
        (self.mask, self.room) = (slots as u32 - 1, room as u32);
        (self.len, self.used, self.first) = (0, 0, 0);
        old.for_each(|entry| self.append(entry));
    }

    /// The entries as they are now, whatever happens to the dictionary.
    fn live_entries(self) -> impl Iterator<Item = Entry> {
        let entries = self.entries;
        let all =
            (self.first..self.used).map(move |at| *Ref::at(entries.wrapping_add(at as usize)));
        all.filter(|entry| entry.key != ABSENT)
    }

    pub fn pairs(self) -> impl Iterator<Item = (Value, Value)> {
        self.live_entries().map(|entry| (entry.key, entry.value))
    }

    /// The next pair from `position` on, or before it.
    #[inline]
    pub fn step(self, position: &mut usize, backwards: bool) -> Option<(Value, Value)> {
        *position = (*position).clamp(self.first as usize, self.used as usize);
        while *position != if backwards { self.first } else { self.used } as usize {
            *position = if backwards { *position - 1 } else { *position + 1 };
            let entry = self.entry(*position - usize::from(!backwards));
            if entry.key != ABSENT {
                return Some((entry.key, entry.value));
            }
        }
        None
    }

    pub fn remove(mut self, key: Value) -> Outcome<Option<Value>> {
        let Some(mut slot) = self.search(hash(key)?, |other| equal(other, key))? else {
            return Ok(None);
        };
        let mut entry = self.entry(std::mem::replace(&mut *slot, VACATED) as usize - 1);
        let value = entry.value;
        (entry.key, entry.value, self.len) = (ABSENT, NONE, self.len - 1);
        while self.first < self.used && self.entry(self.first as usize).key == ABSENT {
            self.first += 1;
        }
        while self.first < self.used && self.entry(self.used as usize - 1).key == ABSENT {
            self.used -= 1;
        }
        Ok(Some(value))
    }

    pub fn copy(self) -> Self {
        let copy = Dict::with_capacity(self.len);
        self.live_entries().for_each(|entry| copy.append(entry));
        copy
    }

    pub fn update(self, other: Value) -> Outcome<()> {
        let has_own_order =
            other.special(Special::Iter) != Type::Dict.class().special[Special::Iter as usize];
        if let Some(other) = other.as_dict().filter(|_| !has_own_order) {
            return other.pairs().try_for_each(|(key, value)| self.set(key, value));
        } else if let Some(keys) = find_attribute(other, name!("keys"))? {
            return for_each(call(keys, &[])?, |key| self.set(key, get_item(other, key)?));
        }
        let mut index = 0;
        for_each(other, |pair| {
            if !is_iterable(pair) {
                return fail!(
                    TypeError,
                    "cannot convert dictionary update sequence element #{index} to a sequence"
                );
            }
            match *items_of(pair)? {
                [key, value] => self.set(key, value).map(|()| index += 1),
                ref other => fail!(
                    ValueError,
                    "dictionary update sequence element #{index} has length {}; 2 is required",
                    other.len()
                ),
            }
        })
    }

    fn has_same_items(self, other: Self) -> Outcome<bool> {
        for Entry { hash, key, value } in self.live_entries().take_while(|_| self.len == other.len)
        {
            if !other.find(key, hash)?.map_or(Ok(false), |entry| equal(value, entry.value))? {
                return Ok(false);
            }
        }
        Ok(self.len == other.len)
    }
}

fn this(a: Args) -> Ref<Dict> {
    a.this()
}

fn no_such(key: Value) -> Raised {
    raise_with(Type::KeyError, &[key])
}

fn update(a: Args) -> Outcome {
    let mut sources = a.get(1).into_iter().chain(a.keywords.map(Ref::value));
    ok(sources.try_for_each(|source| this(a).update(source))?)
}

fn union(first: Value, second: Value) -> Outcome {
    let Some(union) =
        first.as_dict().filter(|_| second.kind() == Type::Dict).map(Ref::<Dict>::copy)
    else {
        return Ok(NOT_IMPLEMENTED);
    };
    union.update(second).map(|()| union.value())
}

fn describe(dict: Ref<Dict>) -> Outcome<String> {
    let describe = |(key, value)| Ok(format!("{}: {}", repr(key)?.str(), repr(value)?.str()));
    Ok(format!("{{{}}}", dict.pairs().map(describe).collect::<Outcome<Vec<_>>>()?.join(", ")))
}

pub const METHODS: Methods = &[
    ("__new__ * **", |a| ok(a.class().instantiate::<Dict>())),
    ("__init__ _? **", update),
    ("update _? **", update),
    ("__repr__", |a| repr_once(a[0], "{...}", || describe(this(a)))),
    ("__getitem__ _", |a| match (this(a).get(a[1])?, a[0].special(Special::Missing)) {
        (Some(value), _) => Ok(value),
        (None, Some(missing)) => call_special(missing, a.all),
        (None, None) => Err(no_such(a[1])),
    }),
    ("__setitem__ _ _", |a| ok(this(a).set(a[1], a[2])?)),
    ("__delitem__ _", |a| this(a).remove(a[1])?.map(|_| NONE).ok_or_else(|| no_such(a[1]))),
    ("__contains__ _", |a| ok(this(a).get(a[1])?.is_some())),
    ("__iter__", |a| views::iterate(this(a), Type::Keys, false)),
    ("__reversed__", |a| views::iterate(this(a), Type::Keys, true)),
    ("__eq__ _", |a| match a[1].as_dict() {
        Some(other) => ok(nested(" in comparison", || this(a).has_same_items(other))?),
        None => Ok(NOT_IMPLEMENTED),
    }),
    ("__or__ _", |a| union(a[0], a[1])),
    ("__ror__ _", |a| union(a[1], a[0])),
    ("__ior__ _", |a| this(a).update(a[1]).map(|()| a[0])),
    ("get _ _?", |a| ok(this(a).get(a[1])?.or(a.get(2)))),
    ("setdefault _ _?", |a| {
        let (hash, value) = (hash(a[1])?, a.get(2).into());
        let Some(entry) = this(a).find(a[1], hash)? else {
            this(a).append(Entry { hash, key: a[1], value });
            return Ok(value);
        };
        Ok(entry.value)
    }),
    ("pop _ _?", |a| this(a).remove(a[1])?.or(a.get(2)).ok_or_else(|| no_such(a[1]))),
    ("popitem", |a| match this(a).step(&mut { usize::MAX }, true) {
        Some((key, value)) => this(a).remove(key).map(|_| tuple(&[key, value])),
        None => fail!(KeyError, "popitem(): dictionary is empty"),
    }),
    ("keys", |a| Ok(views::view(Type::Keys, this(a)))),
    ("values", |a| Ok(views::view(Type::Values, this(a)))),
    ("items", |a| Ok(views::view(Type::Items, this(a)))),
    ("copy", |a| ok(this(a).copy())),
    ("clear", |a| {
        let mut dict = this(a);
        (dict.entries, dict.table) = (null_mut(), null_mut());
        ok((dict.len, dict.used, dict.first, dict.room) = (0, 0, 0, 0))
    }),
    ("^fromkeys _ _?", |a| {
        let dict = call(a[0], &[])?;
        for_each(a[1], |key| set_item(dict, key, a.get(2).into())).map(|()| dict)
    }),
];
