//! Which edge a built-in branch takes.

use crate::{Body, Op, Opcode, TakenEdgeFn, Value};

pub(super) fn of_kind(opcode: Opcode) -> Option<TakenEdgeFn> {
    Some(match opcode {
        Opcode::JUMP => |_, _, _| Some(0),
        Opcode::BR => |body, _, operands| Some(body.cx().as_int(operands[0])?.is_zero().into()),
        Opcode::SWITCH => switch,
        _ => return None,
    })
}

fn switch(body: &Body, _: Op, operands: &[Value]) -> Option<usize> {
    let (&selector, cases) = operands.split_first()?;
    if !cases.is_empty() {
        body.cx().as_int(selector)?;
    }
    Some(cases.iter().position(|&case| case == selector).map_or(0, |case| case + 1))
}
