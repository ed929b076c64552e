//! The reference interpreter: the executable meaning of Lapidary's IR.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! [`run`] runs a module as a process, with a C library and checked memory. [`Comparison`] runs a
//! function before and after a transformation, and says whether the second refines the first.
//! A dialect gives meaning to its own ops by attaching an [`Interpretation`] to them.
//!
//! Calls and regions take no host stack, but nested types and constants do: use a thread with
//! [`STACK_SIZE`](lapidary_ir::STACK_SIZE) for input that you did not write.

mod check;
mod data;
mod datum;
mod dialects;
mod libc;
mod machine;
mod memory;
mod process;
mod stop;
mod world;

pub use check::{Comparison, Counterexample, Obstacle, Verdict};
pub use data::{Data, DataIter};
pub use datum::{Datum, Scalar, Wide};
pub use dialects::{Flow, Interpretation, Visit, Yielded};
pub use machine::{Machine, Program};
pub use process::{Ending, Invocation, run};
pub use stop::{Step, Stop};
