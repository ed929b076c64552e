//! The built-in ops and their implementations of the interfaces.

mod ops;

use crate::{OpInfo, Registry};

pub(crate) fn register(registry: &mut Registry) {
    for &(name, traits, effects) in ops::OPS {
        let verify = Some(crate::verify::builtin_op as crate::VerifyFn);
        registry.add_op(OpInfo { traits, effects, verify, ..OpInfo::new(name) });
    }
}
