//! Hooks around passes.

use std::any::Any;

use lapidary_ir::Diagnostic;

use crate::{Ir, Log, PassError, PassInfo, PassResult};

/// What an [`Instrument`] keeps from before a pass until after it.
pub type Kept = Option<Box<dyn Any>>;

/// Watches passes run. It is called on the thread that runs the pass.
pub trait Instrument: Send + Sync {
    /// Called before a pass runs on `ir`.
    fn before_pass(&self, _pass: &PassInfo, _ir: Ir<'_>, _log: &mut Log) -> Kept {
        None
    }

    /// Called after the pass has succeeded. An error stops the pipeline.
    fn after_pass(
        &self,
        pass: &PassInfo,
        ir: Ir<'_>,
        changed: bool,
        kept: Kept,
        log: &mut Log,
    ) -> PassResult;
}

/// Runs the verifier after each pass that changed something.
#[derive(Clone, Copy, Default, Debug)]
pub struct VerifyEach;

impl Instrument for VerifyEach {
    fn after_pass(
        &self,
        _: &PassInfo,
        ir: Ir<'_>,
        changed: bool,
        _: Kept,
        _: &mut Log,
    ) -> PassResult {
        match changed.then(|| ir.verify()) {
            Some(Err(fault)) => {
                let message = format!("it left invalid IR: {fault}");
                Err(PassError::fault(Diagnostic { message, ..fault }))
            }
            _ => Ok(()),
        }
    }
}
