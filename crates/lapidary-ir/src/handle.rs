//! Typed 32-bit handles and the dense tables that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A small integer that names one record of a table.
pub trait Handle: Copy + Eq {
    /// The handle of the record at `index`.
    fn from_index(index: usize) -> Self;
    /// The position of the record.
    fn index(self) -> usize;
}

/// Declares a handle. It stores its index plus one, so that `Option` costs nothing.
///
/// Handles have no `Ord`: interned ones depend on thread timing, and local ones on edit history.
macro_rules! handle {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        $vis struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: u32) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index))
            }
        }

        impl $crate::Handle for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::at(index as u32)
            }
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}#{}", stringify!($name), self.0.get() - 1)
            }
        }
    };
}
pub(crate) use handle;

/// Owns the records that handles of type `K` name.
#[derive(Clone)]
pub(crate) struct Arena<K, V> {
    records: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Arena<K, V> {
    fn default() -> Self {
        Self { records: Vec::new(), key: PhantomData }
    }
}

impl<K: Handle, V> Arena<K, V> {
    #[inline]
    pub(crate) fn push(&mut self, record: V) -> K {
        self.records.push(record);
        K::from_index(self.records.len() - 1)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.records.reserve(more);
    }
}

impl<K: Handle, V> Index<K> for Arena<K, V> {
    type Output = V;
    #[inline]
    fn index(&self, key: K) -> &V {
        &self.records[key.index()]
    }
}

impl<K: Handle, V> IndexMut<K> for Arena<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.records[key.index()]
    }
}

/// A side table with an entry for every handle. Entries start as the default and appear on demand.
#[derive(Clone)]
pub struct Table<K, V> {
    entries: Vec<V>,
    absent: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), absent: V::default(), key: PhantomData }
    }
}

impl<K: Handle, V: Default> Table<K, V> {
    /// A table that holds the first `len` handles without growing.
    pub fn with_len(len: usize) -> Self {
        let mut table = Self::default();
        table.entries.resize_with(len, V::default);
        table
    }

    /// Whether no entry was ever written.
    #[doc(hidden)]
    pub fn is_untouched(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries so far, by handle.
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.entries.iter_mut().enumerate().map(|(index, entry)| (K::from_index(index), entry))
    }

    #[cold]
    fn grow_to_hold(&mut self, index: usize) {
        // Most tables are filled in ascending order, so they skip the smallest sizes.
        let len = (index + 1).max(self.entries.len() * 3 / 2).max(32);
        self.entries.resize_with(len, V::default);
    }
}

/// Tables are equal if they give the same for every handle, however far each has grown.
impl<K: Handle, V: PartialEq> PartialEq for Table<K, V> {
    fn eq(&self, other: &Self) -> bool {
        let mut keys = (0..self.entries.len().max(other.entries.len())).map(K::from_index);
        keys.all(|key| self[key] == other[key])
    }
}

impl<K: Handle, V> Index<K> for Table<K, V> {
    type Output = V;
    #[inline]
    fn index(&self, key: K) -> &V {
        self.entries.get(key.index()).unwrap_or(&self.absent)
    }
}

impl<K: Handle, V: Default> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.entries.len() {
            self.grow_to_hold(key.index());
        }
        &mut self.entries[key.index()]
    }
}

/// A last-in, first-out list of handles that holds each at most once.
pub struct Worklist<K> {
    stack: Vec<K>,
    queued: Table<K, bool>,
}

impl<K> Default for Worklist<K> {
    fn default() -> Self {
        Self { stack: Vec::new(), queued: Table::default() }
    }
}

impl<K: Handle> Worklist<K> {
    /// Adds `item` unless it is already waiting.
    #[inline]
    pub fn push(&mut self, item: K) {
        if !std::mem::replace(&mut self.queued[item], true) {
            self.stack.push(item);
        }
    }

    /// Takes the item added last.
    #[inline]
    pub fn pop(&mut self) -> Option<K> {
        let item = self.stack.pop()?;
        self.queued[item] = false;
        Some(item)
    }
}

impl<K: Handle> Extend<K> for Worklist<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}
