//! A hash-consing table that threads share.
//!
//! Entries never move, so reading takes no lock. Neither does interning something seen lately: a
//! direct-mapped array of ids answers first, and only a miss locks one shard.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

const SHARDS: usize = 32;
const RECENT: usize = 1 << 13;

/// Pairs of a folded hash and an id. Keeping the hash lets a shard grow without reading entries.
type Shard = HashTable<(u32, u32)>;

pub(crate) struct Interner<T> {
    entries: boxcar::Vec<T>,
    /// Each holds an id plus one, or zero.
    recent: Box<[AtomicU32]>,
    shards: [Mutex<Shard>; SHARDS],
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            entries: boxcar::Vec::new(),
            recent: (0..RECENT).map(|_| AtomicU32::new(0)).collect(),
            shards: std::array::from_fn(|_| Mutex::default()),
        }
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(7) ^ u64::from(hash) << 32
}

impl<T> Interner<T> {
    #[inline]
    pub(crate) fn get(&self, index: usize) -> &T {
        &self.entries[index]
    }

    /// Adds an entry that is equal to no other.
    pub(crate) fn push_unique(&self, entry: T) -> u32 {
        self.entries.push(entry) as u32
    }

    /// Finds the entry that `matches` the key, or adds the one that `make` builds from it.
    #[inline]
    pub(crate) fn intern_with<K: Hash>(
        &self,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> u32 {
        let wide = FxBuildHasher.hash_one(&key);
        let hash = (wide >> 32) as u32 ^ wide as u32;
        let recent = &self.recent[hash as usize % RECENT];
        if let Some(id) = recent.load(Ordering::Acquire).checked_sub(1)
            && matches(self.get(id as usize), &key)
        {
            return id;
        }
        let shard = &self.shards[(hash >> 27) as usize % SHARDS];
        let mut shard = shard.lock().unwrap_or_else(PoisonError::into_inner);
        let same =
            |&(other, id): &(u32, u32)| other == hash && matches(self.get(id as usize), &key);
        let id = match shard.entry(spread(hash), same, |&(hash, _)| spread(hash)) {
            Entry::Occupied(found) => found.get().1,
            Entry::Vacant(free) => free.insert((hash, self.push_unique(make(key)))).get().1,
        };
        recent.store(id + 1, Ordering::Release);
        id
    }
}

impl<T: Hash + Eq> Interner<T> {
    #[inline]
    pub(crate) fn intern(&self, entry: T) -> u32 {
        self.intern_with(entry, T::eq, |entry| entry)
    }
}

impl<T: Hash + Eq + Copy> Interner<Box<[T]>> {
    #[inline]
    pub(crate) fn intern_slice(&self, items: &[T]) -> u32 {
        self.intern_with(items, |entry, items| **entry == **items, Box::from)
    }
}
