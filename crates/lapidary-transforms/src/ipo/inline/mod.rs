//! Inlining, in rounds that each go up the call graph in parallel.
//!
//! A round runs its pipeline up to the function passes at the end. Then each function takes in its
//! cheap callees and goes through those passes, before its own callers look at it. A later round sees the
//! calls that have become direct or cheap meanwhile, and those that a cycle hid.

mod attributes;
mod debug;
mod legality;
mod price;
mod round;
mod scopes;
mod splice;
mod unwind;

use lapidary_ir::{Module, Name};
use lapidary_pass::{Pass, PassContext, PassResult, Pipeline, Role, pass};

use self::round::{Histories, Round};
use super::globaldce::RemoveUnreachable;

pass! {
    /// Inlines the calls that are marked `alwaysinline`, and removes such functions once unused.
    pub struct AlwaysInline("always-inline") {}
    const FORCED_CALLS_INLINED = "Calls inlined";
}

pass! {
    /// Inlines cheap calls, callees first, and simplifies each function before its callers see it.
    pub struct Inliner("inliner", "inline") {
        /// The most by which a folded callee may cost more than the call. An ordinary op costs 5.
        threshold: u32 = 250,
        /// What the threshold loses each time that a caller takes in the same recursive callee.
        cycle_penalty: u32 = 50,
        /// What the threshold gains at the only call of a function that can then be removed.
        last_call_bonus: u32 = 15_000,
        /// The most rounds.
        max_inlining_iterations: u32 = 8,
        /// The passes of each round.
        optimization_pipeline: Pipeline<Module> = Pipeline::default(),
    }
    const CALLS_INLINED = "Calls inlined";
    const PIPELINE_RUNS = "Optimization pipeline run";
    const DIRECT_RECURSIONS = "Direct recursions discarded";
    const TOO_EXPENSIVE = "Callsites considered too expensive to inline";
    const SETTLED = "No more inlining changes to be done";
}

impl Pass<Module> for AlwaysInline {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let round = Round {
            options: None,
            inlined: FORCED_CALLS_INLINED,
            then: None,
            is_first: true,
            is_last: true,
        };
        if round.run(module, cx, &mut Histories::default())? {
            let unused = RemoveUnreachable(&|symbols, symbol| {
                symbols.has_body(symbol)
                    && symbols.cx().has_attr(symbols[symbol].function_attrs(), Name::ALWAYSINLINE)
            });
            cx.run_phase(&unused, module)?;
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

impl Pass<Module> for Inliner {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let mut histories = Histories::default();
        for number in 0..self.max_inlining_iterations {
            let then = self.optimization_pipeline.run_up_to_sweep(module, cx)?;
            cx.count(PIPELINE_RUNS);
            let round = Round {
                options: Some(self),
                inlined: CALLS_INLINED,
                then,
                is_first: number == 0,
                is_last: number + 1 == self.max_inlining_iterations,
            };
            // The first round may have made a call direct without inlining any.
            if !round.run(module, cx, &mut histories)? && (number > 0 || then.is_none()) {
                cx.count(SETTLED);
                break;
            }
        }
        Ok(())
    }

    fn repeats(&self) -> bool {
        self.max_inlining_iterations > 1
    }
}
