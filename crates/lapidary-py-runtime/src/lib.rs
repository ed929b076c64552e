//! The runtime of compiled Python programs: the collector, the object model and the built-ins.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! Without the feature `runtime`, this is only [`abi`].
//!
//! The collector finds references on the stack and in its own heap, and nowhere else. So a value
//! must never be held only by a `Vec` or a `Box` across an allocation: use a `List`.

// `ok(effect())` is how a built-in gives `None`, and `fail!` is always a whole result.
#![allow(clippy::unit_arg, clippy::bind_instead_of_map)]

pub mod abi;

#[cfg(feature = "runtime")]
mod abstract_classes;
#[cfg(feature = "runtime")]
mod attribute;
#[cfg(feature = "runtime")]
mod builtins;
#[cfg(feature = "runtime")]
mod call;
#[cfg(feature = "runtime")]
mod class;
#[cfg(feature = "runtime")]
mod entry;
#[cfg(feature = "runtime")]
mod exception;
#[cfg(feature = "runtime")]
mod heap;
#[cfg(feature = "runtime")]
mod iteration;
#[cfg(feature = "runtime")]
mod modules;
#[cfg(feature = "runtime")]
mod native;
#[cfg(feature = "runtime")]
mod operators;
#[cfg(feature = "runtime")]
mod patterns;
#[cfg(feature = "runtime")]
mod protocols;
#[cfg(feature = "runtime")]
mod scratch;
#[cfg(feature = "runtime")]
mod shape;
#[cfg(feature = "runtime")]
mod start;
#[cfg(feature = "runtime")]
mod text;
#[cfg(feature = "runtime")]
mod traceback;
#[cfg(feature = "runtime")]
mod types;
#[cfg(feature = "runtime")]
mod value;

/// What nearly every file of the runtime uses.
#[cfg(feature = "runtime")]
mod prelude {
    pub use crate::abi::{Binary, Comparison, Type};
    pub use crate::attribute::{call_method, find_attribute, get_attribute, set_attribute};
    pub use crate::call::{call, call_special, call_with};
    pub use crate::class::{Class, Special};
    pub(crate) use crate::exception::fail;
    pub use crate::exception::{Outcome, Raised, catch, nested, raise_with, unsupported};
    pub use crate::iteration::{collect, for_each, items_of, iter, iterator, next};
    pub use crate::native::{Args, Methods};
    pub use crate::operators::{binary, compare, equal, holds};
    pub use crate::protocols::{contains, get_item, hash, len, repr, set_item, to_str, truth};
    pub use crate::shape::Shape;
    pub use crate::start::STATE;
    pub use crate::text::Text;
    pub use crate::types::dict::Dict;
    pub use crate::types::list::List;
    pub use crate::types::tuple::tuple;
    pub use crate::value::{ABSENT, FALSE, Global, NONE, NOT_IMPLEMENTED, Ref, TRUE, Value, ok};
}
