//! The built-in ops and their implementations of the interfaces.

mod branches;
mod effects;
mod fold;
mod memory;
mod ops;

use crate::{OpInfo, Registry};

pub(crate) const OP_COUNT: u16 = ops::OPS.len() as u16;

pub(crate) fn register(registry: &mut Registry) {
    for (index, &(name, traits, effects)) in ops::OPS.iter().enumerate() {
        let opcode = crate::Opcode(index as u16);
        registry.add_op(OpInfo {
            traits,
            effects,
            effects_of: effects::of_kind(opcode),
            fold: fold::of_kind(opcode),
            verify: Some(crate::verify::builtin_op),
            taken_edge: branches::of_kind(opcode),
            ..OpInfo::new(name)
        });
    }
    memory::register(registry);
}
