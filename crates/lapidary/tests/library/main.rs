//! Uses the `lapidary` crate as the author of a compiler would.

mod dataflow;
mod manager;
mod phases;
mod sink;
