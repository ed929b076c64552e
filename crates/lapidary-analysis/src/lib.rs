//! Facts about the IR that passes share. Nothing here edits it.

mod constants;
pub mod dataflow;
mod frontiers;
mod known_bits;
mod liveness;
mod loops;
mod pointers;
mod references;

pub use constants::{Constants, Constness};
pub use frontiers::Frontiers;
pub use known_bits::KnownBits;
pub use liveness::Liveness;
pub use loops::{Loop, Loops};
pub use pointers::{Extent, is_always_readable, is_non_null, slot_size, underlying_object};
pub use references::{SymbolGraph, symbols_in, symbols_in_body};
