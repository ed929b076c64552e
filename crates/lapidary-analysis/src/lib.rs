//! Facts about the IR that passes share. Nothing here edits it.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.

pub mod affine;
mod alias;
mod constants;
pub mod dataflow;
mod escape;
mod evolution;
mod frontiers;
mod known_bits;
mod library;
mod liveness;
mod loops;
mod memory_ssa;
mod pointers;
mod probability;
mod ranges;
mod reach;
mod references;

pub use alias::{
    Alias, AliasAnalysis, BulkOp, Footprint, Iteration, Location, Origin, Origins, Span,
    call_memory, declared_scopes, is_hint, returns_twice, scopes_in, underlying_object,
};
pub use constants::{Constants, Constness};
pub use escape::{Capture, Escape, PointerUse, for_each_pointer_use, is_ordered};
pub use evolution::{
    Evolution, EvolutionMemo, EvolutionReport, ExitCount, Expr, Expressions, Interval, Scev, Sign,
};
pub use frontiers::Frontiers;
pub use known_bits::KnownBits;
pub use library::{
    Allocation, Behaviour, BoundedOnStack, Family, LibraryFunction, Release, forbids_builtin,
    may_call_builtin,
};
pub use liveness::Liveness;
pub use loops::{Dominators, Loop, LoopGraph, LoopHints, Loops, Refreshed};
pub use memory_ssa::{MemorySsa, MemoryState};
pub use pointers::{is_always_readable, is_non_null, slot_size};
pub use probability::Probabilities;
pub use ranges::{Facts, Implies, Range, Ranges};
pub use reach::Reach;
pub use references::SymbolGraph;
