//! The verifier: what every module must satisfy, before and after each pass.

mod builtin_ops;
mod structure;

use rayon::prelude::*;

pub(crate) use self::builtin_ops::builtin_op;
pub use self::structure::verify_body;
use crate::{Diagnostic, Module};

/// Checks a whole module, its bodies in parallel, and reports the first fault in the module's order.
pub fn verify_module(module: &Module) -> Result<(), Diagnostic> {
    let bodies: Vec<_> = module.bodies().collect();
    let faults =
        bodies.par_iter().map(|&(symbol, body)| verify_body(body, module.symbols(), symbol).err());
    faults.find_map_first(|fault| fault).map_or(Ok(()), Err)
}
