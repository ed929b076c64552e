//! What runs that are compared have in common: where globals lie, and their made-up input.
//!
//! Input is made up when it is first read, to suit the type that reads it. That is how a pointer
//! loaded from a buffer comes to point at another buffer. Later runs find the same bytes.

use std::collections::BTreeMap;

use lapidary_ir::Int;
use rustc_hash::FxHashMap;

use crate::check::Inputs;
use crate::datum::Scalar;
use crate::memory::{Bytes, Extent, ObjectId, Origin};
use crate::stop::{Step, unsupported};

/// Who besides the function under test can see a shared object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Exposure {
    /// Its caller, and whatever it calls.
    Public,
    /// Only its caller, until the address escapes.
    Caller,
    /// No one, until the address escapes.
    Private,
}

#[derive(Clone, Copy)]
pub(crate) struct Shared {
    pub(crate) extent: Extent,
    pub(crate) exposure: Exposure,
    pub(crate) writable: bool,
}

/// Objects lie at least this far apart, so that the end of one is not the start of the next.
const GAP: u64 = 16;

pub(crate) struct World {
    shared: Vec<Shared>,
    by_origin: FxHashMap<Origin, ObjectId>,
    by_base: BTreeMap<u64, ObjectId>,
    /// The next free address for pointers of under 32 bits, and for the others.
    next_address: [u64; 2],
    /// The bytes made up so far for each [`Fill::Arbitrary`](crate::memory::Fill::Arbitrary).
    pub(crate) contents: FxHashMap<(ObjectId, u32), Bytes>,
    pub(crate) inputs: Inputs,
}

impl World {
    pub(crate) fn new(inputs: Inputs) -> Self {
        let (shared, by_origin, by_base, contents) = Default::default();
        Self { shared, by_origin, by_base, next_address: [0x500, 0x1230_0000], contents, inputs }
    }

    /// Finds room that pointers of `bits` bits reach, and that is aligned no better than asked.
    pub(crate) fn place(
        &mut self,
        origin: Origin,
        size: u64,
        align: u64,
        bits: u32,
    ) -> Step<Extent> {
        let next = &mut self.next_address[usize::from(bits >= 32)];
        let mut find = || {
            let base = next.checked_next_multiple_of(align)? | align;
            let end = base.checked_add(size)?.checked_add(GAP)?;
            *next = Some(end).filter(|end| end >> (bits.min(64) - 1) == 0)?;
            Some(Extent { origin, base, size, align })
        };
        find().ok_or_else(|| unsupported(format_args!("{size} more bytes at {bits}-bit addresses")))
    }

    pub(crate) fn add(&mut self, shared: Shared) -> ObjectId {
        let id = ObjectId::shared(self.shared.len());
        self.by_base.insert(shared.extent.base, id);
        self.by_origin.insert(shared.extent.origin, id);
        self.shared.push(shared);
        id
    }

    pub(crate) fn shared(&self, id: ObjectId) -> Shared {
        self.shared[id.index()]
    }

    pub(crate) fn show_to_caller(&mut self, id: ObjectId) {
        self.shared[id.index()].exposure = Exposure::Caller;
    }

    pub(crate) fn exposure(&self, id: ObjectId) -> Exposure {
        if id.is_local() { Exposure::Private } else { self.shared(id).exposure }
    }

    pub(crate) fn find(&self, origin: Origin) -> Option<ObjectId> {
        self.by_origin.get(&origin).copied()
    }

    /// The shared object that holds `address` or ends there.
    pub(crate) fn shared_at(&self, address: u64) -> Option<ObjectId> {
        let (_, &id) = self.by_base.range(..=address).next_back()?;
        self.shared(id).extent.offset_of(address, 0).map(|_| id)
    }

    /// The address of a shared object, as a pointer of `bits` bits.
    pub(crate) fn pointer_to(&self, id: ObjectId, bits: u32) -> Scalar {
        Scalar::from(Int::new(bits, self.shared(id).extent.base.into())).pointing_into(Some(id))
    }
}
