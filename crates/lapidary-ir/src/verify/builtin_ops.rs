//! The typing rules of the built-in ops.

use crate::{Body, Op, Symbols};

pub(crate) fn builtin_op(_body: &Body, _symbols: &Symbols, _op: Op) -> Result<(), String> {
    Ok(())
}
