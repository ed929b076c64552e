//! Hooks around pipelines, passes and analyses.

use std::any::Any;

use lapidary_ir::{Diagnostic, verify_body};

use crate::{Ir, Log, PassError, PassInfo, PassResult, Remark};

/// What an [`Instrument`] keeps from before a pass until after it.
pub type Kept = Option<Box<dyn Any>>;

/// Watches passes run.
///
/// It is called on the thread that does the work. What it writes to the log comes out in the
/// module's order, whatever the number of threads. A pass that is skipped is not reported.
#[allow(unused_variables)]
pub trait Instrument: Send + Sync {
    /// Called before the pass `owner` runs its pipeline on `ir`. An error stops the pipeline.
    fn before_pipeline(&self, owner: &'static str, ir: Ir<'_>, log: &mut Log) -> PassResult {
        Ok(())
    }

    /// Called after that pipeline has succeeded.
    fn after_pipeline(&self, owner: &'static str, ir: Ir<'_>, log: &mut Log) {}

    /// Called before a pass runs on `ir`.
    fn before_pass(&self, pass: &PassInfo, ir: Ir<'_>, log: &mut Log) -> Kept {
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
    ) -> PassResult {
        Ok(())
    }

    /// Called after the pass has failed or panicked, when the IR may be in any state.
    fn pass_failed(&self, pass: &PassInfo, error: &PassError, log: &mut Log) {}

    /// Called as a pass makes a remark, when `ir` may be in the middle of an edit.
    fn on_remark(&self, remark: &Remark, ir: Ir<'_>) {}

    /// Called before an analysis that is not in the cache is computed.
    fn before_analysis(&self, name: &'static str, ir: Ir<'_>, log: &mut Log) {}

    /// Called once it is computed.
    fn after_analysis(&self, name: &'static str, ir: Ir<'_>, log: &mut Log) {}
}

/// Runs the verifier after each pass that changed something.
#[derive(Clone, Copy, Default, Debug)]
pub struct VerifyEach;

impl VerifyEach {
    fn verify(ir: Ir<'_>, log: &mut Log) -> PassResult {
        if let Ir::Function { body, .. } = ir
            && log.verified.replace(body.stamp()) == Some(body.stamp())
        {
            return Ok(());
        }
        ir.verify().map_err(|fault| {
            let function = match ir {
                Ir::Function { .. } => None,
                Ir::Module(module) => (module.bodies())
                    .find(|&(symbol, body)| verify_body(body, module.symbols(), symbol).is_err())
                    .map(|(symbol, _)| module.symbols().display_name(symbol)),
            };
            let message = format!("it left invalid IR: {fault}");
            PassError::fault(Diagnostic { message, ..fault }).in_function(function)
        })
    }
}

impl Instrument for VerifyEach {
    /// What the inliner breaks must not be laid to the first pass of its pipeline.
    fn before_pipeline(&self, _: &'static str, ir: Ir<'_>, log: &mut Log) -> PassResult {
        if matches!(ir, Ir::Module(_)) { Ok(()) } else { Self::verify(ir, log) }
    }

    fn after_pass(
        &self,
        _: &PassInfo,
        ir: Ir<'_>,
        changed: bool,
        _: Kept,
        log: &mut Log,
    ) -> PassResult {
        if changed { Self::verify(ir, log) } else { Ok(()) }
    }
}
