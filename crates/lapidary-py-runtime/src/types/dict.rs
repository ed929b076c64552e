//! Dictionaries: entries in the order of insertion, and an open table of their positions.
//!
//! The table is probed six slots at a time, by a byte of each hash, so that a search seldom takes
//! a branch that the processor cannot foresee, or reads an entry in vain.

use std::ptr::null_mut;

use super::views;
use crate::abi::hash_bytes;
use crate::class::name;
use crate::heap;
use crate::iteration::is_iterable;
use crate::operators::is_evidently_equal;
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
    table: *mut Group,
    /// 1 less than the number of groups.
    mask: u32,
    /// How many more entries the table takes.
    room: u32,
    /// How many entries there are, the removed ones included.
    used: u32,
    /// All entries before this one are removed.
    first: u32,
}

const SLOTS: usize = 6;
/// Where the entries of a dictionary that was made small lie in it, until it outgrows them.
const OWN_ENTRIES: usize = size_of::<Dict>() + size_of::<Group>();

/// Half a cache line.
#[repr(C)]
struct Group {
    /// For each slot 0 if it is free, [`VACATED`], or the [`tag`] of a hash. The free ones are last.
    tags: [u8; 8],
    positions: [u32; SLOTS],
}

/// The tag of a slot whose entry was removed.
const VACATED: u8 = 1;

#[inline(always)]
fn tag(hash: i64) -> u8 {
    ((hash as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8 | 0x80
}

impl Group {
    /// The high bit of each byte whose slot has this tag, and rarely that of another slot in use.
    #[inline(always)]
    fn candidates(&self, tag: u8) -> u64 {
        const ONES: u64 = u64::MAX / 255;
        let differences = u64::from_le_bytes(self.tags) ^ (ONES * u64::from(tag));
        differences.wrapping_sub(ONES) & !differences & (ONES << 7)
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.tags[SLOTS - 1] != 0
    }
}

/// Where the table refers to an entry.
#[derive(Clone, Copy)]
struct Slot {
    group: Ref<Group>,
    index: usize,
    entry: Ref<Entry>,
}

impl Value {
    #[inline]
    pub fn as_dict(self) -> Option<Ref<Dict>> {
        (self.kind() == Type::Dict).then(|| self.cast())
    }
}

impl Dict {
    fn empty() -> Self {
        let (shape, entries, table) = (Type::Dict.shape(), null_mut(), null_mut());
        Self { shape, len: 0, entries, table, mask: 0, room: 0, used: 0, first: 0 }
    }

    pub fn new() -> Ref<Self> {
        Ref::new(Self::empty())
    }

    pub fn with_capacity(capacity: usize) -> Ref<Self> {
        if (1..SLOTS).contains(&capacity) {
            // One object, which is quicker to make, to search and to mark.
            let mut dict =
                Ref::with_room(Self::empty(), OWN_ENTRIES + (SLOTS - 1) * size_of::<Entry>());
            dict.table = dict.field::<Group>(size_of::<Self>()).address();
            (dict.entries, dict.room) =
                (dict.field::<Entry>(OWN_ENTRIES).address(), SLOTS as u32 - 1);
            return dict;
        }
        let dict = Self::new();
        if capacity > 0 {
            dict.rebuild(capacity, 0);
        }
        dict
    }
}

impl Ref<Dict> {
    #[inline(always)]
    fn entry(self, position: usize) -> Ref<Entry> {
        Ref::at(self.entries.wrapping_add(position))
    }

    /// The groups in which a hash may be, in order.
    #[inline(always)]
    fn probes(self, hash: i64) -> impl Iterator<Item = Ref<Group>> {
        let (table, mask) = (self.table, self.mask as usize);
        let (mut group, mut rest) = (hash as usize, hash as usize);
        std::iter::repeat_with(move || {
            let found = Ref::at(table.wrapping_add(group & mask));
            rest >>= 5;
            group = group.wrapping_mul(5).wrapping_add(rest).wrapping_add(1);
            found
        })
    }

    #[inline(always)]
    fn first_slot(self, group: Ref<Group>, candidates: u64) -> Slot {
        let index = candidates.trailing_zeros() as usize / 8;
        Slot { group, index, entry: self.entry(group.positions[index] as usize) }
    }

    /// The slot of the entry whose key `matches`.
    #[inline(always)]
    fn search(self, hash: i64, matches: impl Fn(Value) -> Outcome<bool>) -> Outcome<Option<Slot>> {
        #[allow(clippy::while_immutable_condition, reason = "comparing may change it")]
        'anew: while self.len > 0 {
            let table = self.table;
            for group in self.probes(hash) {
                let mut candidates = group.candidates(tag(hash));
                while candidates != 0 {
                    let slot = self.first_slot(group, candidates);
                    let key = slot.entry.key;
                    if slot.entry.hash == hash {
                        let is_match = matches(key)?;
                        // Comparing may have changed the dictionary.
                        if self.table != table || slot.entry.key != key {
                            continue 'anew;
                        } else if is_match {
                            return Ok(Some(slot));
                        }
                    }
                    candidates &= (candidates - 1) & group.candidates(tag(hash));
                }
                if !group.is_full() {
                    return Ok(None);
                }
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn locate(self, key: Value, hash: i64) -> Outcome<Option<Slot>> {
        self.search(hash, |other| equal(other, key))
    }

    /// Most searches end at the first group, with no key, the very same one or an evident match.
    #[inline(always)]
    fn glance(self, key: Value, hash: i64) -> Option<Option<Ref<Entry>>> {
        let Some(group) = self.probes(hash).take(self.len.min(1)).next() else { return Some(None) };
        match group.candidates(tag(hash)) {
            0 => (!group.is_full()).then_some(None),
            candidates => {
                let entry = self.first_slot(group, candidates).entry;
                (entry.key == key || entry.hash == hash && is_evidently_equal(entry.key, key))
                    .then_some(Some(entry))
            }
        }
    }

    #[inline(always)]
    fn find(self, key: Value, hash: i64) -> Outcome<Option<Ref<Entry>>> {
        self.glance(key, hash).map_or_else(|| Ok(self.locate(key, hash)?.map(|it| it.entry)), Ok)
    }

    #[inline(always)]
    fn find_name(self, name: Value) -> Option<Ref<Entry>> {
        let hash = name.text_hash();
        self.glance(name, hash)
            .unwrap_or_else(|| self.find_text(hash, |key| key.has_same_text(name)))
    }

    #[inline(always)]
    pub fn get(self, key: Value) -> Outcome<Option<Value>> {
        self.get_hashed(key, hash(key)?)
    }

    #[inline(always)]
    pub fn get_hashed(self, key: Value, hash: i64) -> Outcome<Option<Value>> {
        Ok(self.find(key, hash)?.map(|entry| entry.value))
    }

    #[inline(never)]
    fn find_text(self, hash: i64, is_it: impl Fn(Value) -> bool) -> Option<Ref<Entry>> {
        Some(self.search(hash, |key| Ok(key.kind() == Type::Str && is_it(key))).ok()??.entry)
    }

    /// Looks a string up by its text, which runs no Python code.
    pub fn get_name(self, name: Value) -> Option<Value> {
        Some(self.find_name(name)?.value)
    }

    pub fn get_str(self, name: &str) -> Option<Value> {
        Some(self.find_text(hash_bytes(name.as_bytes()), |key| key.str() == name)?.value)
    }

    pub fn set_name(self, name: Value, value: Value) {
        match self.find_name(name) {
            Some(mut entry) => entry.value = value,
            None => self.append(Entry { hash: name.text_hash(), key: name, value }),
        }
    }

    #[inline]
    pub fn set(self, key: Value, value: Value) -> Outcome<()> {
        self.set_hashed(key, hash(key)?, value)
    }

    #[inline(always)]
    pub fn set_hashed(self, key: Value, hash: i64, value: Value) -> Outcome<()> {
        match self.find(key, hash)? {
            Some(mut entry) => entry.value = value,
            None => self.append(Entry { hash, key, value }),
        }
        Ok(())
    }

    #[inline]
    fn append(self, entry: Entry) {
        if self.room == 0 {
            self.rebuild(self.len + self.len / 2 + 1, 0);
        }
        self.place(entry);
    }

    /// Appends where there is room.
    #[inline(always)]
    fn place(mut self, entry: Entry) {
        *self.entry(self.used as usize) = entry;
        if let Some(mut group) = self.probes(entry.hash).find(|group| !group.is_full()) {
            let tags = u64::from_le_bytes(group.tags);
            let index = 8 - tags.leading_zeros() as usize / 8;
            // As one word, since the next search would have to wait for a single byte.
            group.tags = (tags | u64::from(tag(entry.hash)) << (8 * index)).to_le_bytes();
            group.positions[index] = self.used;
        }
        (self.used, self.room, self.len) = (self.used + 1, self.room - 1, self.len + 1);
    }

    /// Leaves a `gap` before the first entry, which counts toward the capacity.
    #[inline(never)]
    fn rebuild(mut self, capacity: usize, gap: u32) {
        let groups = if capacity < SLOTS { 1 } else { capacity.div_ceil(4).next_power_of_two() };
        let (old, room) = (self.live_entries(), (4 * groups).max(SLOTS - 1));
        let (table_size, entries_size) = (size_of::<Group>() * groups, size_of::<Entry>() * room);
        // A small table lies beside its entries, so that a search waits for memory only once.
        let (table, entries) = if groups <= 16 {
            let both = heap::allocate(table_size + entries_size);
            (both, both.wrapping_add(table_size))
        } else {
            (heap::allocate_plain(table_size), heap::allocate(entries_size))
        };
        let outgrown = self.entries;
        (self.table, self.entries) = (table.cast(), entries.cast());
        (self.mask, self.room) = (groups as u32 - 1, room as u32 - gap);
        (self.len, self.used, self.first) = (0, gap, gap);
        old.for_each(|entry| self.place(entry));
        self.abandon(outgrown);
    }

    /// Entries that lie in the object itself would go on keeping what they hold alive.
    fn abandon(self, entries: *mut Entry) {
        let mut own = self.field::<[Entry; SLOTS - 1]>(OWN_ENTRIES);
        if own.address().cast() == entries {
            own.fill(Entry { hash: 0, key: ABSENT, value: NONE });
        }
    }

    /// The entries as they are now, or some of them if the dictionary changes meanwhile.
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

    pub fn remove(self, key: Value) -> Outcome<Option<Value>> {
        Ok(self.locate(key, hash(key)?)?.map(|slot| self.vacate(slot)))
    }

    fn vacate(mut self, mut slot: Slot) -> Value {
        let value = slot.entry.value;
        (slot.group.tags[slot.index], self.len) = (VACATED, self.len - 1);
        self.erase(slot.entry);
        value
    }

    #[inline]
    fn erase(mut self, mut entry: Ref<Entry>) {
        (entry.key, entry.value) = (ABSENT, NONE);
        while self.first < self.used && self.entry(self.first as usize).key == ABSENT {
            self.first += 1;
        }
        while self.first < self.used && self.entry(self.used as usize - 1).key == ABSENT {
            self.used -= 1;
        }
    }

    /// Makes an entry the last or the first, and returns its value.
    pub fn move_to_end(mut self, key: Value, hash: i64, is_last: bool) -> Outcome<Option<Value>> {
        loop {
            let Some(mut slot) = self.locate(key, hash)? else { return Ok(None) };
            let (entry, end) = (*slot.entry, if is_last { self.used - 1 } else { self.first });
            if slot.group.positions[slot.index] == end {
                return Ok(Some(entry.value));
            } else if self.room == 0 || !is_last && self.first == 0 {
                self.rebuild(2 * self.len + 8, if is_last { 0 } else { self.len as u32 });
                continue;
            }
            let position = if is_last { end + 1 } else { end - 1 };
            (*self.entry(position as usize), slot.group.positions[slot.index]) = (entry, position);
            (self.first, self.used) = (self.first.min(position), self.used.max(position + 1));
            self.room -= 1;
            self.erase(slot.entry);
            return Ok(Some(entry.value));
        }
    }

    /// Removes the last or the first pair, which runs no Python code.
    pub fn pop_end(self, is_last: bool) -> Option<[Value; 2]> {
        let last = self.used.checked_sub(1).filter(|_| self.len > 0)?;
        let Entry { hash, key, .. } = *self.entry(if is_last { last } else { self.first } as usize);
        let slot = self.search(hash, |other| Ok(other == key)).ok()??;
        Some([key, self.vacate(slot)])
    }

    pub fn copy(self) -> Self {
        let copy = Dict::with_capacity(self.len);
        copy.place_all(self);
        copy
    }

    /// Fills one that is new, and has room, with the entries of another.
    fn place_all(mut self, other: Self) {
        let groups = self.mask as usize + 1;
        let is_dense = other.used as usize == other.len && other.room + other.used == self.room;
        if other.len == 0 || other.mask != self.mask || !is_dense {
            return other.live_entries().for_each(|entry| self.place(entry));
        }
        // SAFETY: both have the same sizes.
        unsafe {
            self.table.copy_from_nonoverlapping(other.table, groups);
            self.entries.copy_from_nonoverlapping(other.entries, other.len);
        }
        (self.len, self.used, self.room) = (other.len, other.used, other.room);
    }

    pub fn update(self, other: Value) -> Outcome<()> {
        let has_own_order =
            other.special(Special::Iter) != Type::Dict.class().special[Special::Iter as usize];
        if let Some(other) = other.as_dict().filter(|_| !has_own_order) {
            if self.len == 0 && other.len > 0 {
                self.rebuild(other.len, 0);
                return Ok(self.place_all(other));
            }
            return other
                .live_entries()
                .try_for_each(|it| self.set_hashed(it.key, it.hash, it.value));
        } else if let Some(keys) = find_attribute(other, name!("keys"))? {
            return for_each(call(keys, &[])?, |key| self.set(key, get_item(other, key)?));
        }
        let mut index = 0;
        for_each(other, |pair| {
            if !pair.is(Type::Tuple) && !is_iterable(pair) {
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
    let mut text = String::from("{");
    for (key, value) in dict.pairs() {
        text += if text.len() == 1 { "" } else { ", " };
        text += repr(key)?.str();
        text += ": ";
        text += repr(value)?.str();
    }
    Ok(text + "}")
}

fn pop_item(a: Args, is_last: bool, prefix: &str) -> Outcome {
    match this(a).pop_end(is_last) {
        Some(pair) => Ok(tuple(&pair)),
        None => fail!(KeyError, "{prefix}dictionary is empty"),
    }
}

/// The value of a key that is missing, which only a subclass can have.
#[inline(never)]
pub fn missing(dict: Value, key: Value) -> Outcome {
    let method = dict.special(Special::Missing).ok_or_else(|| no_such(key))?;
    call_special(method, &[dict, key])
}

fn count(dict: Ref<Dict>, key: Value) -> Outcome<()> {
    let hash = hash(key)?;
    match dict.find(key, hash)? {
        None => dict.append(Entry { hash, key, value: 1.into() }),
        Some(mut entry) => match entry.value.small() {
            Some(count) => entry.value = (count + 1).into(),
            None => dict.set(key, binary(Binary::Add, entry.value, 1.into())?)?,
        },
    }
    Ok(())
}

/// Methods for `Counter` and `OrderedDict`.
pub const HELPERS: Methods = &[
    ("_count _", |a| ok(for_each(a[1], |key| count(this(a), key))?)),
    ("move_to_end key last?", |a| {
        let is_last = a.get(2).map_or(Ok(true), truth)?;
        match (this(a).move_to_end(a[1], hash(a[1])?, is_last)?, a[1].kind()) {
            (Some(_), _) => Ok(NONE),
            (None, Type::Tuple) => Err(raise_with(Type::KeyError, a[1].sequence())),
            (None, _) => Err(no_such(a[1])),
        }
    }),
    ("popitem last?", |a| pop_item(a, a.get(1).map_or(Ok(true), truth)?, "")),
];

pub const METHODS: Methods = &[
    ("__new__ * **", |a| ok(a.class().instantiate::<Dict>())),
    ("__init__ _? **", update),
    ("update _? **", update),
    ("__repr__", |a| repr_once(a[0], "{...}", || describe(this(a)))),
    ("__getitem__ _", |a| this(a).get(a[1])?.map_or_else(|| missing(a[0], a[1]), Ok)),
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
    ("popitem", |a| pop_item(a, true, "popitem(): ")),
    ("keys", |a| Ok(views::view(Type::Keys, this(a)))),
    ("values", |a| Ok(views::view(Type::Values, this(a)))),
    ("items", |a| Ok(views::view(Type::Items, this(a)))),
    ("copy", |a| ok(this(a).copy())),
    ("clear", |a| {
        let mut dict = this(a);
        dict.abandon(dict.entries);
        (dict.entries, dict.table) = (null_mut(), null_mut());
        ok((dict.len, dict.used, dict.first, dict.room) = (0, 0, 0, 0))
    }),
    ("^fromkeys _ _?", |a| {
        let dict = call(a[0], &[])?;
        for_each(a[1], |key| set_item(dict, key, a.get(2).into())).map(|()| dict)
    }),
];
