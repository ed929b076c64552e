//! Shapes: the class of an object and where its attributes lie, with inline caches.
//!
//! Objects that were given the same attributes in the same order share a shape. The caches are in the
//! shape and not at the place of use: the compiler numbers the names that a program gets, sets and
//! calls, so a place that sees many classes is as fast as one that sees a single one.
//!
//! After the part that its class fixes, an object has one word for what overflows, and then its
//! attributes. One whose `__dict__` was asked for keeps them all in that, and its shape caches none.

use std::collections::BTreeMap;

use crate::abi::{CACHE_SIZE, SHAPE_STRIDE, offset};
use crate::heap;
use crate::prelude::*;

/// An object with more attributes than this keeps them in a dictionary.
const MAX_ATTRIBUTES: usize = 96;
/// So does one whose attributes would make a shape branch more often than this.
const MAX_TRANSITIONS: usize = 32;

#[repr(C)]
pub struct Shape {
    pub class: Ref<Class>,
    pub kind: Type,
    pub is_dictionary: bool,
    /// The shape without the last attribute, and that attribute's name.
    parent: Option<Ref<Shape>>,
    name: Option<Value>,
    count: usize,
    /// How many attributes fit in the object itself.
    pub capacity: usize,
    transitions: Option<Ref<Dict>>,
    /// The transition that was last taken.
    latest: Option<Ref<Shape>>,
}

const _: () = assert!(size_of::<Shape>() <= offset::CACHES && size_of::<Cache>() == CACHE_SIZE);

/// What a shape knows of one use of one name. Compiled code reads the first two words.
///
/// | Use | `first` | `second` |
/// |---|---|---|
/// | Getting | The offset in the object | As `how` says, if there is no offset |
/// | Setting | The offset in the object | The shape that the object then has |
/// | Calling | The callee | The code to call it through, or as `how` says if the object holds it |
#[repr(C)]
pub struct Cache {
    pub first: usize,
    pub second: usize,
    pub how: How,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)]
pub enum How {
    Unknown,
    Constant,
    /// The position of a module's variable.
    Variable,
    /// The attribute's number.
    Overflow,
    /// The offset of one of `__slots__`.
    Slot,
    /// The function of a property.
    Getter,
    /// An attribute that the runtime computes.
    Computed,
    /// A function to bind to the object.
    Method,
    /// Nothing, but the cache is still listed as filled.
    Stale,
}

/// A cache of the runtime's own, for the last shape that it was used with. It must lie in the heap.
#[repr(C)]
pub struct Recent {
    cache: Cache,
    shape: Option<Ref<Shape>>,
}

#[unsafe(export_name = "py_shapes")]
static SHAPES: Global<[[usize; SHAPE_STRIDE / 8]; Type::ALL.len()]> =
    Global::new([[0; SHAPE_STRIDE / 8]; Type::ALL.len()]);

/// The caches that are filled, by a name's hash. Setting that name in any class or module empties them.
static FILLED: Global<BTreeMap<i64, Vec<Ref<Cache>>>> = Global::new(BTreeMap::new());

impl Type {
    #[inline(always)]
    pub(crate) fn shape(self) -> Ref<Shape> {
        SHAPES.get().field(self as usize * SHAPE_STRIDE)
    }
}

impl Ref<Cache> {
    #[inline(never)]
    pub fn fill(mut self, name: Value, first: usize, second: usize, how: How) {
        if !self.is_listed() {
            FILLED.get().entry(name.text_hash()).or_default().push(self);
        }
        *self = Cache { first, second, how };
    }
}

impl Ref<Recent> {
    #[inline(always)]
    pub fn cache_for(mut self, object: Value) -> Ref<Cache> {
        if self.shape.replace(object.shape()) != self.shape && self.cache.is_listed() {
            self.cache = Cache { first: 0, second: 0, how: How::Stale };
        }
        self.field(0)
    }
}

impl Cache {
    fn is_listed(&self) -> bool {
        self.first != 0 || self.how != How::Unknown
    }
}

fn empty(caches: &mut Vec<Ref<Cache>>) {
    caches.drain(..).for_each(|mut it| *it = Cache { first: 0, second: 0, how: How::Unknown });
}

pub fn invalidate(name: Value) {
    FILLED.get().get_mut(&name.text_hash()).into_iter().for_each(empty);
}

pub fn invalidate_all() {
    FILLED.get().values_mut().for_each(empty);
}

/// Drops the references that must not keep a shape or a class alive.
pub fn forget_dead(is_alive: impl Fn(usize) -> bool) {
    for caches in FILLED.get().values_mut() {
        caches.retain(|cache| is_alive(cache.address() as usize));
    }
    crate::class::DEFINED.get().retain(|class| is_alive(class.address() as usize));
}

impl Shape {
    pub fn root(class: Ref<Class>, kind: Type, capacity: usize) -> Self {
        let (parent, name, transitions, latest) = (None, None, None, None);
        Self {
            class,
            kind,
            is_dictionary: false,
            parent,
            name,
            count: 0,
            capacity,
            transitions,
            latest,
        }
    }

    pub fn allocate(self) -> Ref<Self> {
        static MADE: Global<usize> = Global::new(0);
        let size = offset::CACHES + STATE.get().caches * CACHE_SIZE;
        // Large cells are aligned alike, so shapes at their starts would evict each other.
        *MADE.get() += 1;
        let lead = *MADE.get() % (size / 256).max(1) * 64;
        let address = heap::allocate(lead + size).wrapping_add(lead).cast::<Self>();
        // SAFETY: the memory is new and large enough.
        unsafe { address.write(self) };
        Ref::at(address)
    }
}

impl Ref<Shape> {
    /// The cache at `offset`, where 0 stands for none.
    #[inline(always)]
    pub fn cache(self, offset: usize) -> Option<Ref<Cache>> {
        (offset != 0).then(|| self.field(offset))
    }

    /// The number of an attribute.
    #[inline]
    pub fn find(mut self, name: Value) -> Option<usize> {
        loop {
            if self.name?.has_same_text(name) {
                return Some(self.count - 1);
            }
            self = self.parent?;
        }
    }

    /// Where the attribute with a number lies in the object itself, if it does.
    pub fn offset(self, index: usize) -> Option<usize> {
        (index < self.capacity).then(|| self.class.size + 8 * (index + 1))
    }

    fn with(mut self, name: Value) -> Option<Self> {
        if self.latest.is_some_and(|it| it.name.is_some_and(|it| it.has_same_text(name))) {
            return self.latest;
        } else if self.transitions.is_none() {
            if self == self.class.id.map_or(Type::Object, |id| id).shape() {
                heap::add_root(&raw const self.transitions, 8);
            }
            self.transitions = Some(Dict::new());
        }
        let transitions = self.transitions?;
        if let Some(known) = transitions.get_name(name) {
            self.latest = Some(known.cast());
            return self.latest;
        }
        (self.count < MAX_ATTRIBUTES && transitions.len < MAX_TRANSITIONS).then_some(())?;
        let (parent, count) = (Some(self), self.count + 1);
        let next =
            Shape { parent, name: Some(name), count, transitions: None, latest: None, ..*self }
                .allocate();
        transitions.set_name(name, next.value());
        Some(next)
    }
}

/// The attributes that an object has of its own. Its class must allow it some.
impl Value {
    fn overflow<T>(self) -> Ref<Option<Ref<T>>> {
        self.cast::<u8>().field(self.class().size)
    }

    /// The attribute with a number.
    pub fn attribute_at(self, index: usize) -> Ref<Value> {
        let shape = self.shape();
        match (shape.offset(index), *self.overflow::<List>()) {
            (Some(offset), _) => self.cast::<u8>().field(offset),
            (None, list) => {
                let items = list.expect("it has overflowed").items;
                Ref::at(items.wrapping_add(index - shape.capacity))
            }
        }
    }

    pub fn own_attribute(self, name: Value) -> Option<Value> {
        if self.shape().is_dictionary {
            return (*self.overflow::<Dict>())?.get_name(name);
        }
        self.shape().find(name).map(|index| *self.attribute_at(index))
    }

    pub fn set_own_attribute(self, name: Value, value: Value) {
        let shape = self.shape();
        if let Some(index) = shape.find(name) {
            return *self.attribute_at(index) = value;
        }
        let Some(next) = (!shape.is_dictionary).then(|| shape.with(name)).flatten() else {
            return self.attribute_dict().set_name(name, value);
        };
        if let Some(offset) = shape.offset(shape.count) {
            *self.cast::<u8>().field(offset) = value;
        } else {
            self.overflow().get_or_insert_with(List::new).push(value);
            shape.class.make_room_for(next.count);
        }
        self.set_shape(next);
    }

    /// `__dict__`.
    pub fn attribute_dict(self) -> Ref<Dict> {
        let mut shape = self.shape();
        if shape.is_dictionary {
            return *self.overflow().get_or_insert_with(Dict::new);
        }
        let (dict, names) = (Dict::new(), List::new());
        while let Some((name, parent)) = shape.name.zip(shape.parent) {
            names.push(name);
            shape = parent;
        }
        // Not by a reversed iterator, which may hold only an address beside the items.
        for (index, name) in std::iter::from_fn(|| names.pop()).enumerate() {
            dict.set_name(name, *self.attribute_at(index));
        }
        self.set_attribute_dict(dict);
        dict
    }

    pub fn set_attribute_dict(self, dict: Ref<Dict>) {
        let (mut class, shape) = (self.class(), self.shape());
        if !shape.is_dictionary {
            if class.dictionary_shape.is_none() {
                if class.id.is_some() {
                    heap::add_root(&raw const class.dictionary_shape, 8);
                }
                let made = Shape { is_dictionary: true, ..Shape::root(class, shape.kind, 0) };
                class.dictionary_shape = Some(made.allocate());
            }
            self.set_shape(class.dictionary_shape.unwrap_or(shape));
        }
        *self.overflow() = Some(dict);
    }
}
