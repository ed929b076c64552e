//! The built-in ops and their implementations of the interfaces.

mod ops;

use crate::{OpInfo, Registry};

pub(crate) const OP_COUNT: u16 = ops::OPS.len() as u16;

pub(crate) fn register(registry: &mut Registry) {
    for &(name, traits, effects) in ops::OPS {
        let verify = Some(crate::verify::builtin_op as crate::VerifyFn);
        registry.add_op(OpInfo { traits, effects, verify, ..OpInfo::new(name) });
    }
}
