//! Uses the `lapidary` crate as the author of a compiler would.

mod dataflow;
mod manager;
mod memory;
mod phases;
mod sink;
