//! A short list of values, which takes no allocation for the operands of most ops.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::datum::Datum;

type Storage = SmallVec<[Datum; 2]>;

/// The operands or results of an op. It reads as a slice.
#[derive(Clone, Default, Debug)]
pub struct Data(Storage);

impl Data {
    /// An empty list.
    #[inline]
    pub const fn new() -> Self {
        Self(Storage::new_const())
    }

    /// Appends a value.
    #[inline]
    pub fn push(&mut self, datum: Datum) {
        self.0.push(datum);
    }

    /// Puts a value before the one at `index`, which is at most the length.
    pub fn insert(&mut self, index: usize, datum: Datum) {
        self.0.insert(index, datum);
    }

    /// Takes out the value at `index`, which must be there.
    pub fn remove(&mut self, index: usize) -> Datum {
        self.0.remove(index)
    }

    /// Keeps the first `len` values.
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }
}

impl Deref for Data {
    type Target = [Datum];

    #[inline]
    fn deref(&self) -> &[Datum] {
        &self.0
    }
}

impl DerefMut for Data {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Datum] {
        &mut self.0
    }
}

impl<const N: usize> From<[Datum; N]> for Data {
    #[inline]
    fn from(values: [Datum; N]) -> Self {
        values.into_iter().collect()
    }
}

impl FromIterator<Datum> for Data {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Datum>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Extend<Datum> for Data {
    fn extend<I: IntoIterator<Item = Datum>>(&mut self, values: I) {
        self.0.extend(values);
    }
}

impl<'a> IntoIterator for &'a Data {
    type Item = &'a Datum;
    type IntoIter = std::slice::Iter<'a, Datum>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Data {
    type Item = Datum;
    type IntoIter = DataIter;

    #[inline]
    fn into_iter(self) -> DataIter {
        DataIter(self.0.into_iter())
    }
}

/// The values of a [`Data`], moved out in order.
pub struct DataIter(smallvec::IntoIter<[Datum; 2]>);

impl Iterator for DataIter {
    type Item = Datum;

    #[inline]
    fn next(&mut self) -> Option<Datum> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}
