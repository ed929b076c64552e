//! Uses the `lapidary` crate as the author of a compiler would.

mod dataflow;
mod loops;
mod manager;
mod memory;
mod peepholes;
mod phases;
mod right_passes;
mod semantics;
mod sink;
mod wrong_passes;
