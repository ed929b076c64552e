//! The bytes of one object. Only pages that were written take room, so objects may be huge.

use std::collections::BTreeMap;

use super::ObjectId;
use crate::datum::Doubt;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ByteState {
    /// It still holds what its object was filled with.
    Unwritten,
    Poison,
    Number,
}

/// One byte of memory, or one bit of a value that is being taken apart.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Byte {
    pub(crate) state: ByteState,
    pub(crate) bits: u8,
    pub(crate) open: u8,
    pub(crate) doubt: Doubt,
    /// The object whose address this is part of.
    pub(crate) object: Option<ObjectId>,
    /// Which byte of that address this is, counted from the least significant.
    pub(crate) part: u8,
    /// How many bytes that address has.
    pub(crate) parts: u8,
}

impl Byte {
    pub(crate) const UNWRITTEN: Self = Self { state: ByteState::Unwritten, ..Self::of(0) };
    pub(crate) const POISON: Self = Self { state: ByteState::Poison, ..Self::of(0) };

    pub(crate) const fn of(bits: u8) -> Self {
        let (state, doubt) = (ByteState::Number, Doubt::empty());
        Self { state, bits, open: 0, doubt, object: None, part: 0, parts: 0 }
    }

    /// `undef`, for which this run chooses `bits`.
    pub(crate) const fn undef(bits: u8) -> Self {
        Self { open: u8::MAX, doubt: Doubt::UNDEF, ..Self::of(bits) }
    }
}

const PAGE: u64 = 256;

#[derive(Clone, Default)]
pub(crate) struct Bytes {
    /// The first page, as far as it was written. Most objects have no other.
    head: Vec<Byte>,
    pages: BTreeMap<u64, Vec<Byte>>,
}

/// Cuts `len` bytes from `offset` into pieces: the page, the start in it, the part of the whole.
fn pieces(offset: u64, len: usize) -> impl Iterator<Item = (u64, usize, std::ops::Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = offset + done as u64;
        let part = done..len.min(done + (PAGE - at % PAGE) as usize);
        done = part.end;
        (!part.is_empty()).then_some((at / PAGE, (at % PAGE) as usize, part))
    })
}

impl Bytes {
    #[inline]
    pub(crate) fn read(&self, offset: u64, into: &mut [Byte]) {
        for (page, start, part) in pieces(offset, into.len()) {
            let page = if page == 0 { Some(&self.head) } else { self.pages.get(&page) };
            let held = page.and_then(|page| page.get(start..)).unwrap_or_default();
            let (known, rest) = into[part.clone()].split_at_mut(held.len().min(part.len()));
            known.copy_from_slice(&held[..known.len()]);
            rest.fill(Byte::UNWRITTEN);
        }
    }

    /// Returns how many more bytes are now held.
    #[inline]
    pub(crate) fn write(&mut self, offset: u64, from: &[Byte]) -> u64 {
        let mut grown = 0;
        for (page, start, part) in pieces(offset, from.len()) {
            let page = if page == 0 { &mut self.head } else { self.pages.entry(page).or_default() };
            let end = start + part.len();
            if page.len() < end {
                grown += (end - page.len()) as u64;
                page.resize(end, Byte::UNWRITTEN);
            }
            page[start..end].copy_from_slice(&from[part]);
        }
        grown
    }

    /// Forgets everything, and returns how many bytes were held.
    pub(crate) fn clear(&mut self) -> u64 {
        let held = self.head.len() + self.pages.values().map(Vec::len).sum::<usize>();
        self.head.clear();
        self.pages.clear();
        held as u64
    }

    /// The bytes that were written, with their offsets, in order.
    pub(crate) fn written(&self) -> impl Iterator<Item = (u64, Byte)> + '_ {
        let pages = [(&0, &self.head)].into_iter().chain(&self.pages);
        pages
            .flat_map(|(page, bytes)| (page * PAGE..).zip(bytes.iter().copied()))
            .filter(|(_, byte)| byte.state != ByteState::Unwritten)
    }
}
