//! The runtime of compiled Python programs: the collector, the object model and the built-ins.
//!
//! Without the feature `runtime`, this is only [`abi`]. Nothing here is a supported API.
//!
//! The collector finds references on the stack and in its own heap, and nowhere else. So a value
//! must never be held only by a `Vec` or a `Box` across an allocation: use a `List`.

pub mod abi;

macro_rules! runtime_modules {
    ($($name:ident)*) => { $(#[cfg(feature = "runtime")] mod $name;)* };
}

runtime_modules! {
    attribute builtins call class entry exception heap iteration modules native operators
    protocols shape start text traceback types value
}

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
