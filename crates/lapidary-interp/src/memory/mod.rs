//! Checked memory: objects with bounds and lifetimes, which pointers remember.

mod bytes;
mod codec;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

pub(crate) use bytes::{Byte, ByteState, Bytes};
pub(crate) use codec::{Codec, Pieces};
use lapidary_ir::{Name, Symbol};

use crate::stop::{Step, unsupported};

/// The most bytes that a run may have written and not freed.
const MAX_HELD: u64 = 1 << 28;

/// Names an object. A *local* one is allocated by the run; a *shared* one, such as a global, is
/// part of the [`World`](crate::world::World) and is the same in every run there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct ObjectId {
    slot: u32,
    /// Tells apart the objects that have had the slot.
    generation: NonZeroU32,
}

impl ObjectId {
    pub(crate) fn shared(index: usize) -> Self {
        Self { slot: index as u32, generation: NonZeroU32::MAX }
    }

    #[inline]
    pub(crate) fn is_local(self) -> bool {
        self.generation != NonZeroU32::MAX
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.slot as usize
    }
}

/// Where an object comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Origin {
    Stack,
    Heap,
    Global(Symbol),
    /// The block with that label, whose address was taken.
    Label(Symbol, Name),
    /// The buffer that was made up as an input under that key.
    Input(u64),
}

/// Where an object lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) origin: Origin,
    pub(crate) base: u64,
    pub(crate) size: u64,
    pub(crate) align: u64,
}

impl Extent {
    /// The offset of `address`, if `len` bytes from there lie inside.
    #[inline]
    pub(crate) fn offset_of(self, address: u64, len: u64) -> Option<u64> {
        let offset = address.checked_sub(self.base)?;
        (offset.checked_add(len)? <= self.size).then_some(offset)
    }
}

/// What the bytes of an object hold until they are written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Fill {
    Undef,
    Poison,
    Zero,
    /// What the world makes up for that object as the call with that number left it.
    Arbitrary(ObjectId, u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Life {
    Live,
    /// A stack slot whose lifetime has ended and may start again.
    Dormant,
    Dead,
}

#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) id: ObjectId,
    pub(crate) extent: Extent,
    pub(crate) life: Life,
    pub(crate) writable: bool,
    pub(crate) fill: Fill,
    pub(crate) bytes: Bytes,
}

/// The objects of one run.
#[derive(Default)]
pub(crate) struct Memory {
    locals: Vec<Object>,
    /// The shared objects that this run has touched.
    shared: Vec<Option<Object>>,
    vacant: Vec<ObjectId>,
    /// Whether dead objects stay, so that two runs can be compared afterwards.
    pub(crate) keeps_dead: bool,
    live_by_base: BTreeMap<u64, ObjectId>,
    held: u64,
}

impl Memory {
    /// Adds a local object.
    pub(crate) fn allocate(&mut self, extent: Extent, fill: Fill) -> ObjectId {
        let first = ObjectId { slot: self.locals.len() as u32, generation: NonZeroU32::MIN };
        let id = self.vacant.pop().unwrap_or(first);
        let bytes = self.locals.get_mut(id.index()).map(|old| std::mem::take(&mut old.bytes));
        let bytes = bytes.unwrap_or_default();
        let object = Object { id, extent, life: Life::Live, writable: true, fill, bytes };
        match self.locals.get_mut(id.index()) {
            Some(slot) => *slot = object,
            None => self.locals.push(object),
        }
        self.live_by_base.insert(extent.base, id);
        id
    }

    /// Adds this run's copy of a shared object.
    pub(crate) fn adopt(&mut self, object: Object) {
        let index = object.id.index();
        self.shared.resize(self.shared.len().max(index + 1), None);
        self.shared[index] = Some(object);
    }

    /// Ends the life of an object.
    pub(crate) fn free(&mut self, id: ObjectId) {
        self.refill(id, Fill::Undef);
        let Some(object) = self.get_mut(id).filter(|object| object.life != Life::Dead) else {
            return;
        };
        object.life = Life::Dead;
        let base = object.extent.base;
        self.live_by_base.remove(&base);
        let next = ObjectId { generation: id.generation.saturating_add(1), ..id };
        if next.is_local() && !self.keeps_dead {
            self.vacant.push(next);
        }
    }

    /// The object, unless it is long dead, or is shared and still untouched.
    #[inline]
    pub(crate) fn get(&self, id: ObjectId) -> Option<&Object> {
        if id.is_local() {
            self.locals.get(id.index()).filter(|object| object.id == id)
        } else {
            self.shared.get(id.index())?.as_ref()
        }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        if id.is_local() {
            self.locals.get_mut(id.index()).filter(|object| object.id == id)
        } else {
            self.shared.get_mut(id.index())?.as_mut()
        }
    }

    pub(crate) fn touched_shared(&self) -> impl Iterator<Item = &Object> {
        self.shared.iter().flatten()
    }

    /// The live local object that holds `address` or ends there.
    pub(crate) fn local_at(&self, address: u64) -> Option<ObjectId> {
        let (_, &id) = self.live_by_base.range(..=address).next_back()?;
        self.get(id)?.extent.offset_of(address, 0).map(|_| id)
    }

    /// Replaces the whole content of an object.
    pub(crate) fn refill(&mut self, id: ObjectId, fill: Fill) {
        if let Some(object) = self.get_mut(id) {
            object.fill = fill;
            self.held -= object.bytes.clear();
        }
    }

    /// Writes bytes that are known to lie inside the object.
    #[inline]
    pub(crate) fn write(&mut self, id: ObjectId, offset: u64, bytes: &[Byte]) -> Step {
        self.held += self.get_mut(id).map_or(0, |object| object.bytes.write(offset, bytes));
        if self.held > MAX_HELD {
            return Err(unsupported(format_args!("more than {} MiB of data", MAX_HELD >> 20)));
        }
        Ok(())
    }
}
