//! Function passes in a shared library, which `lapidary opt --load-plugin FILE` loads.
//!
//! The two sides meet only in a C ABI, so a plugin survives upgrades of Lapidary and of rustc.
//! In C, include `include/lapidary.h`. In Rust, build a `cdylib` that implements [`Plugin`]:
//!
//! ```
//! use lapidary_plugin::{Function, Pass, Plugin};
//!
//! struct Tidy;
//!
//! impl Plugin for Tidy {
//!     const NAME: &str = "tidy";
//!     const PASSES: &[Pass<Self>] = &[Pass::new("erase-dead", "Erases dead ops.", erase_dead)];
//!
//!     fn new(_arguments: &[&str]) -> Result<Self, String> {
//!         Ok(Tidy)
//!     }
//! }
//!
//! fn erase_dead(_: &Tidy, function: Function<'_>) {
//!     for op in function.ops().into_iter().rev().filter(|op| op.is_dead()) {
//!         op.erase();
//!     }
//! }
//!
//! lapidary_plugin::export!(Tidy);
//! ```

#[doc(hidden)]
pub mod abi;
mod export;
mod handles;
#[cfg(feature = "host")]
#[doc(hidden)]
pub mod host;

#[doc(hidden)]
pub use export::describe;
pub use export::{Pass, Plugin};
pub use handles::{Block, Function, Op, Type, Value};
