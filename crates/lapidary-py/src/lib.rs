//! Python for Lapidary: the front end, the dialects `pyHIR`, `py` and `pyMem`, and their passes.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.

mod dialect;
mod emit;
mod front;
mod objects;
mod passes;
mod source;
mod types;

pub use dialect::register_dialects;
pub use passes::{EXPLAINING_PASS, HAS_FAST_PATH, register_passes};
pub use source::{File, Program};

/// The stack that a thread needs to read and translate the deepest program.
pub const STACK_SIZE: usize = 256 << 20;

/// The machine that programs are compiled for, which is the one that the runtime was.
const TARGET: &str = env!("LAPIDARY_TARGET");

/// The runtime, as a static library.
pub static RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libruntime.a"));
