//! Finding a name among the ancestors of a class, through one table of recent lookups.

use crate::prelude::*;

/// What a name finds among the ancestors of a class.
#[derive(Clone, Copy)]
struct Lookup {
    class: Ref<Class>,
    name: Value,
    found: Option<Value>,
}

const WAYS: usize = 8;

/// Recent lookups, for where there is no inline cache. All those of one name are in one row.
static LOOKUPS: Global<[[Option<Lookup>; WAYS]; 128]> = Global::new([[None; WAYS]; 128]);

/// A bit for each row that may hold any.
static USED_ROWS: Global<u128> = Global::new(0);

#[inline(always)]
fn row_of(name: Value) -> usize {
    name.text_hash() as usize % 128
}

#[inline(always)]
fn lookups_of(name: Value) -> Ref<[Option<Lookup>; WAYS]> {
    Ref::at(&raw mut LOOKUPS.get()[row_of(name)])
}

/// For when a class has gained, changed or lost an attribute of this name.
pub(super) fn forget(name: Value) {
    lookups_of(name).fill(None);
}

/// They keep nothing alive, so they must not outlast a collection.
pub fn forget_lookups() {
    while let rows @ 1.. = *USED_ROWS.get() {
        LOOKUPS.get()[rows.trailing_zeros() as usize] = [None; WAYS];
        *USED_ROWS.get() &= rows - 1;
    }
}

impl Ref<Class> {
    #[inline]
    pub fn lookup(self, name: Value) -> Option<Value> {
        let way = (self.address() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        let kept = lookups_of(name)
            .field::<Option<Lookup>>(way as usize % WAYS * size_of::<Option<Lookup>>());
        match *kept {
            Some(it) if it.class == self && it.name.has_same_text(name) => it.found,
            _ => self.search(name, kept),
        }
    }

    #[inline(never)]
    fn search(self, name: Value, mut kept: Ref<Option<Lookup>>) -> Option<Value> {
        let found = self.ancestors().find_map(|class| class.dict.get_name(name));
        *USED_ROWS.get() |= 1 << row_of(name);
        kept.insert(Lookup { class: self, name, found }).found
    }
}
