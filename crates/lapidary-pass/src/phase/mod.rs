//! Rewriting phases: jobs on a whole module that start from its roots.
//!
//! One round of a [`Phase`] runs its [analysis](PhaseAnalysis) to a fixpoint, rewrites what the
//! annexes reach, then what the externals reach, and lets it [finalize](Phase::finalize). Both
//! [forms](Form) work through one [`Rewriting`], and differ only in where the results go.

mod analysis;
mod output;
mod rewriting;

use lapidary_ir::{Diagnostic, Global, Module, Replacements, Symbol};

pub use self::analysis::{PhaseAnalysis, Round};
pub use self::rewriting::{Edit, Rewriting};
use crate::{PassContext, PassError, PassResult, Pipeline};

/// Where the results of a phase go.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Form {
    /// Into the module, at once. What is not reached stays as it is.
    InPlace,
    /// Into a fresh module, which holds only what was reached and replaces the old one at the end.
    /// Until then the old one can be read as it was, and after an error it stays.
    Rebuild,
}

/// What runs in the name of a phase.
#[non_exhaustive]
pub enum Resolved {
    /// The phase.
    Itself,
    /// Other passes.
    Other(Pipeline),
    /// Nothing.
    Nothing,
}

/// Whether something outside the module may use a global, which makes it a root.
///
/// In place that includes the `linkonce` definitions that nothing here uses: they stay, so the
/// system's linker may pick them for other objects.
pub fn is_external(module: &Module, symbol: Symbol, form: Form) -> bool {
    let linkage = module.symbols()[symbol].linkage;
    match form {
        Form::InPlace => !linkage.is_local(),
        // In MLIR an attribute may name a declaration, and its linkage does not show that.
        Form::Rebuild => {
            !linkage.is_discardable()
                && (module.symbols().is_defined(symbol) || module.outline().is_some())
        }
    }
}

/// The hooks of a rewriting phase. With none overridden it changes nothing that is reached.
///
/// `self` holds only options. What the hooks learn belongs in [`Self::State`].
pub trait Phase: Sized {
    /// Where its results go.
    const FORM: Form;

    /// Whether the annexes are rewritten. If not, they stay as they are.
    const REWRITES_ANNEXES: bool = true;

    /// What runs to a fixpoint before each round, or `()`.
    type Analysis: PhaseAnalysis;

    /// What the hooks share. Each round starts with a fresh one.
    type State: Default;

    /// The most rounds that the analysis may take, and the most that the phase may. More is an error.
    fn max_rounds(&self) -> u32 {
        1024
    }

    /// Lets other passes, or none, run in its place.
    fn resolve(&self, _module: &Module) -> Resolved {
        Resolved::Itself
    }

    /// The rules by which types and constants change throughout.
    fn replacements(&self) -> Option<&dyn Replacements> {
        None
    }

    /// Which globals are the externals.
    fn is_external(&self, module: &Module, symbol: Symbol) -> bool {
        is_external(module, symbol, Self::FORM)
    }

    /// Called after the analysis, before anything is reached.
    fn start(&self, _rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        Ok(())
    }

    /// Called for each annex and each external. It may [protect](Rewriting::protect) one instead.
    fn rewrite_root(&self, rw: &mut Rewriting<'_, '_, Self>, root: Symbol) {
        rw.reach(root);
    }

    /// The new description of a global, if it changes.
    ///
    /// It is asked for when the global is first reached, before its content is rewritten. Users of
    /// the global see it from then on, which is what lets a cycle be rewritten.
    fn stub(&self, _rw: &mut Rewriting<'_, '_, Self>, _symbol: Symbol) -> Option<Global> {
        None
    }

    /// Rewrites a global that was reached. What it names afterwards is reached in turn.
    fn rewrite(&self, _rw: &mut Rewriting<'_, '_, Self>, _symbol: Symbol) -> PassResult {
        Ok(())
    }

    /// Does the work that was put off until all is rewritten. What it edits or reaches is followed.
    fn finalize(&self, _rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        Ok(())
    }
}

fn unsettled(what: &str, rounds: u32) -> Box<PassError> {
    PassError::fault(Diagnostic::new(
        None,
        format!("{what} reached no fixpoint in {rounds} rounds"),
    ))
}

impl PassContext<'_, Module> {
    /// Runs a phase until it asks for no further round.
    pub fn run_phase<P: Phase>(&mut self, phase: &P, module: &mut Module) -> PassResult {
        match phase.resolve(module) {
            Resolved::Itself => {}
            Resolved::Other(pipeline) => return pipeline.run(module, self),
            Resolved::Nothing => return Ok(()),
        }
        let max_rounds = phase.max_rounds();
        for round in 0..max_rounds {
            module.symbols_mut().commit_requests();
            let analysis = analysis::solve(module, self, max_rounds)
                .ok_or_else(|| unsettled("its analysis", max_rounds))?;
            if !Rewriting::new(phase, module, self, analysis, round).run()? {
                return Ok(());
            }
        }
        Err(unsettled("it", max_rounds))
    }
}
