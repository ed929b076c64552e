//! The verifier: what every module must satisfy, before and after each pass.

mod builtin_ops;
mod calls;
mod exceptions;
mod globals;
mod mlir;
mod notes;
mod structure;
mod typing;

use rayon::prelude::*;

pub(crate) use self::builtin_ops::builtin_op;
pub(crate) use self::mlir::mlir_op;
pub use self::structure::verify_body;
use crate::{Diagnostic, Module};

/// The rule that is broken, if any. It is no `String`, since nearly every check passes.
type Verdict = Result<(), &'static str>;

#[inline]
fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

/// Checks a whole module, in parallel, and reports the first fault in the module's order.
pub fn verify_module(module: &Module) -> Result<(), Diagnostic> {
    let (symbols, checker) = (module.symbols(), globals::GlobalChecker::new(module));
    module.outline().map_or(Ok(()), |outline| structure::verify_outline(outline, symbols))?;
    let check = |symbol| {
        // The rules for globals are LLVM's.
        if module.outline().is_none() {
            let fault = |message| Diagnostic::new(symbols[symbol].origin, message);
            checker.global(symbol).map_err(fault)?;
        }
        module.body(symbol).map_or(Ok(()), |body| verify_body(body, symbols, symbol))
    };
    let faults =
        symbols.all().par_iter().with_max_len(64).filter_map(|&symbol| check(symbol).err());
    // Searching for the first would make the threads wait for each other.
    faults.collect::<Vec<_>>().into_iter().next().map_or(Ok(()), Err)
}
