//! Values, and typed references to the objects among them.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use crate::abi::{FLOAT_OFFSET, INT_BASE, INT_LIMIT, INT_ZERO, Singleton};
use crate::heap;
use crate::prelude::*;

/// State of the program, which has one thread.
#[repr(transparent)]
pub struct Global<T>(UnsafeCell<T>);

// SAFETY: only the program's one thread runs the runtime.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(content: T) -> Self {
        Self(UnsafeCell::new(content))
    }

    #[inline(always)]
    pub const fn get(&self) -> Ref<T> {
        Ref::at(self.0.get())
    }
}

/// A reference to an object. Each access borrows anew, since Python code may change it in between.
#[repr(transparent)]
pub struct Ref<T>(NonNull<T>);

impl<T> Clone for Ref<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ref<T> {}

impl<T> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the reference keeps its object alive, and objects do not move.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Ref<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Ref<T> {
    #[inline(always)]
    pub const fn at(address: *mut T) -> Self {
        // SAFETY: callers pass the address of an object.
        Self(unsafe { NonNull::new_unchecked(address) })
    }

    /// Moves `content` to the collected heap. It is never dropped.
    #[inline(always)]
    pub fn new(content: T) -> Self {
        Self::with_room(content, size_of::<T>())
    }

    /// The same in an object of `size` bytes, the rest of which are zero.
    #[inline(always)]
    pub fn with_room(content: T, size: usize) -> Self {
        let address = heap::allocate(size).cast::<T>();
        // SAFETY: the memory is new and large enough.
        unsafe { address.write(content) };
        Self::at(address)
    }

    #[inline(always)]
    pub fn address(self) -> *mut T {
        self.0.as_ptr()
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        Value(self.0.cast())
    }

    /// What lies `bytes` into the object.
    #[inline(always)]
    pub fn field<F>(self, bytes: usize) -> Ref<F> {
        Ref::at(self.address().wrapping_byte_add(bytes).cast())
    }
}

/// Any Python value, encoded as [`crate::abi`] says. `==` is Python's `is`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value(NonNull<u8>);

#[unsafe(export_name = "py_singletons")]
static SINGLETONS: Global<[[u64; 4]; 7]> = Global::new([[0; 4]; 7]);

const fn singleton(index: usize) -> Value {
    Value(Ref::at(SINGLETONS.0.get().cast::<[u64; 4]>().wrapping_add(index)).0.cast())
}

pub const NONE: Value = singleton(Singleton::None as usize);
pub const FALSE: Value = singleton(Singleton::False as usize);
pub const TRUE: Value = singleton(Singleton::True as usize);
pub const NOT_IMPLEMENTED: Value = singleton(Singleton::NotImplemented as usize);
pub const ELLIPSIS: Value = singleton(Singleton::Ellipsis as usize);
pub const STOP: Value = singleton(Singleton::Stop as usize);
/// Stands for an argument that was not given, or an entry that was removed.
pub const ABSENT: Value = singleton(Singleton::Unbound as usize);

/// How many items ahead of a walk through a sequence [`Value::prefetch`] is worth calling.
pub const AHEAD: usize = 8;

pub fn initialize_singletons() {
    use Type::{Bool, Ellipsis, None, NotImplemented, Object};
    let types = [None, Bool, Bool, NotImplemented, Ellipsis, Object, Object];
    for (index, ty) in types.into_iter().enumerate() {
        singleton(index).set_shape(ty.shape());
    }
    SINGLETONS.get()[Singleton::True as usize][1] = 1;
}

impl Value {
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.as_ptr() as u64
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        Ref::at(bits as *mut u8).value()
    }

    /// An integer that is known to be small.
    #[inline(always)]
    pub fn from_small(number: i64) -> Self {
        Self::from_bits((number as u64).wrapping_add(INT_ZERO))
    }

    #[inline(always)]
    pub fn small(self) -> Option<i64> {
        (self.bits() >= INT_BASE).then(|| self.bits().wrapping_sub(INT_ZERO) as i64)
    }

    /// The number, if this is exactly a `float`.
    #[inline(always)]
    pub fn float(self) -> Option<f64> {
        let bits = self.bits().wrapping_sub(FLOAT_OFFSET);
        (bits < INT_BASE - FLOAT_OFFSET).then(|| f64::from_bits(bits))
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.bits() < FLOAT_OFFSET
    }

    /// The object, whose layout the caller has found from its [`kind`](Self::kind).
    #[inline(always)]
    pub fn cast<T>(self) -> Ref<T> {
        debug_assert!(self.is_object());
        Ref(self.0.cast())
    }

    #[inline(always)]
    pub fn shape(self) -> Ref<Shape> {
        if self.is_object() {
            *self.cast()
        } else if self.bits() >= INT_BASE {
            Type::Int.shape()
        } else {
            Type::Float.shape()
        }
    }

    #[inline(always)]
    pub fn set_shape(self, shape: Ref<Shape>) {
        *self.cast() = shape;
    }

    #[inline(always)]
    pub fn class(self) -> Ref<Class> {
        self.shape().class
    }

    /// The built-in class whose layout it has.
    #[inline(always)]
    pub fn kind(self) -> Type {
        self.shape().kind
    }

    /// Whether its class is `ty` itself, which must be one whose objects take no attributes.
    #[inline(always)]
    pub fn is(self, ty: Type) -> bool {
        self.shape() == ty.shape()
    }

    /// Whether it has the layout of a built-in class, and a special method of that class's own.
    #[inline(always)]
    pub fn acts_as(self, ty: Type, which: Special) -> bool {
        self.is(ty)
            || self.kind() == ty && self.special(which) == ty.class().special[which as usize]
    }

    pub fn is_instance(self, ty: Type) -> bool {
        self.class().derives_from(ty.class())
    }

    /// The name of its class, as messages spell it.
    pub fn type_name(self) -> &'static str {
        self.class().display_name()
    }

    #[inline(always)]
    pub fn special(self, which: Special) -> Option<Value> {
        self.class().special[which as usize]
    }

    /// The items, if it has the layout of a list or of a tuple.
    #[inline(always)]
    pub fn items(self) -> Option<&'static [Value]> {
        matches!(self.kind(), Type::List | Type::Tuple).then(|| self.sequence())
    }

    /// The length of what is known to keep one after its shape.
    #[inline(always)]
    pub fn stored_len(self) -> usize {
        *self.cast::<u8>().field(crate::abi::offset::LEN)
    }

    /// The items of what is known to be a list or a tuple.
    #[inline(always)]
    pub fn sequence(self) -> &'static [Value] {
        let header = self.cast::<crate::types::tuple::Tuple>();
        // SAFETY: items that a list has outgrown stay valid for as long as they are referred to.
        unsafe { std::slice::from_raw_parts(header.items, header.len) }
    }

    /// Asks the processor for the start of an object that will be read soon.
    #[inline(always)]
    pub fn prefetch(self) {
        if self.is_object() {
            heap::prefetch(self.bits() as usize);
            heap::prefetch(self.bits() as usize + crate::abi::offset::TEXT_BYTES);
        }
    }

    pub fn unless_none(self) -> Option<Value> {
        (self != NONE).then_some(self)
    }
}

/// A successful result.
#[inline(always)]
pub fn ok(value: impl Into<Value>) -> Outcome {
    Ok(value.into())
}

macro_rules! conversions {
    ($($source:ty, |$it:pat_param| $made:expr;)*) => {$(
        impl From<$source> for Value {
            #[inline(always)]
            fn from($it: $source) -> Self {
                $made
            }
        }
    )*};
}

conversions! {
    (), |()| NONE;
    bool, |it| if it { TRUE } else { FALSE };
    f64, |it| Self::from_bits(it.to_bits().wrapping_add(FLOAT_OFFSET));
    u8, |it| Self::from_small(it.into());
    i32, |it| Self::from_small(it.into());
    usize, |it| (it as i64).into();
    i64, |it| if (-INT_LIMIT..INT_LIMIT).contains(&it) {
        Self::from_small(it)
    } else {
        i128::from(it).into()
    };
    &str, |it| crate::text::new_str(it);
    String, |it| crate::text::new_str(&it);
    Option<Value>, |it| it.unwrap_or(NONE);
}

impl<T> From<Ref<T>> for Value {
    #[inline(always)]
    fn from(object: Ref<T>) -> Self {
        object.value()
    }
}
