//! Passes that move values out of memory.

mod mem2reg;
mod nested;
mod promote;
mod sroa;

pub use self::mem2reg::Mem2Reg;
pub use self::sroa::Sroa;
