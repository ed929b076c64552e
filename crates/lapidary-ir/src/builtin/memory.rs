//! `load`, `store` and `alloca` as accesses and slots.

use crate::{Access, Accesses, AllocatesSlot, Body, Flags, Op, Opcode, Props, Registry, Slot};

pub(super) fn register(registry: &mut Registry) {
    registry.attach(Opcode::LOAD, Accesses(access));
    registry.attach(Opcode::STORE, Accesses(access));
    registry.attach(Opcode::ALLOCA, AllocatesSlot(slot));
}

fn access(body: &Body, op: Op) -> Option<Access<'_>> {
    if body.flags(op).contains(Flags::VOLATILE) || body.props(op) != Props::NONE {
        return None;
    }
    let (base, ty, stored) = match *body.operands(op) {
        [base] => (base, body.result_type(op), None),
        [value, base] => (base, body.ty(value), Some(value)),
        _ => return None,
    };
    Some(Access { base, indices: &[], offset: Some(0), ty, stored })
}

fn slot(body: &Body, op: Op) -> Option<Slot> {
    let flags = body.flags(op);
    if flags.contains(Flags::INALLOCA) || flags.contains(Flags::SWIFTERROR) {
        return None;
    }
    let element = body.cx().props_type(body.props(op))?;
    Some(Slot { element, count: body.cx().as_u64(body.operand(op, 0))? })
}
