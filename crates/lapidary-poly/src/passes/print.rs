//! Passes that show the model and its dependences.

use lapidary_pass::{Pass, PassResult, Role, pass};

use crate::dependences::Kind;
use crate::{ScopContext, ScopUnit};

/// What isl may spend on a text.
const BUDGET: u64 = 10_000_000;

pass! {
    /// Prints the polyhedral model: arrays, domains, schedules and accesses.
    pub struct PrintModel("print-model", "polly-print-scops") {}
}

impl Pass<ScopUnit> for PrintModel {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        model(unit, cx, "model");
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

pub(super) fn model(unit: &ScopUnit, cx: &mut ScopContext, title: &str) {
    let text = unit.scop().isl.within(BUDGET, || unit.scop().text(cx.ir()));
    show(unit, cx, title, text);
}

fn show(unit: &ScopUnit, cx: &mut ScopContext, title: &str, text: lapidary_isl::Result<String>) {
    let text = text.unwrap_or_else(|error| format!("  unknown: {error}\n"));
    let function = cx.symbols().display_name(cx.function());
    cx.print(&format!("{title} of {} in '{function}':\n{text}", unit.scop().name));
}

pass! {
    /// Finds the value-based dependences of a polyhedral model, with its reductions, for the passes that follow.
    pub struct FindDependences("dependences", "polly-dependences") {
        /// The most operations that isl may spend on one region.
        budget: u64 = crate::cache::DEPENDENCE_BUDGET,
        /// Whether to print them.
        print: bool = false,
    }
    const ORDERING = "Dependences between two statements";
    const REDUCTIONS = "Reductions";
}

impl Pass<ScopUnit> for FindDependences {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let found = unit.dependences_within(cx, self.budget);
        match &found {
            Ok(found) => {
                for it in &found.all {
                    cx.count(if it.kind == Kind::Reduction { REDUCTIONS } else { ORDERING });
                }
            }
            Err(error) => unit.abandon(cx, format_args!("while finding dependences, {error}")),
        }
        if self.print {
            let scop = unit.scop();
            let text = found.and_then(|found| scop.isl.within(BUDGET, || Ok(found.text(scop))));
            show(unit, cx, "dependences", text);
        }
        Ok(())
    }
}
