//! Repeating a pipeline until it has nothing left to do.
//!
//! The edit record says at no cost that a round changed nothing. A round that did edit is hashed,
//! since the edits may have led back to where an earlier round ended.

use crate::{Details, Pass, PassContext, PassResult, Pipeline, Remark, Role, Unit, pass};

pass! {
    /// Repeats a pipeline until a round changes nothing, or brings back what an earlier round left.
    pub struct Fixpoint<U>("fixpoint") {
        /// The most rounds to run. Reaching it is no error.
        max_iteration_count: u32 = 10,
        /// Whether to keep silent about passes that undo each other.
        quiet: bool = false,
        /// The passes to repeat.
        optimization_pipeline: Pipeline<U> = Pipeline::default(),
    }
    const CAP_REACHED = "Max iterations reached";
    const ROUNDS = "Rounds run";
    const SKIPPED = "Passes skipped";
    const CYCLES = "Cycles found";
}

/// A round that edited the unit.
struct Round {
    /// Of the unit after it.
    fingerprint: u64,
    editors: Vec<&'static str>,
}

/// The passes that edited in any of the rounds, each once and quoted.
fn editors_in(rounds: &[Round]) -> Vec<String> {
    let mut names = Vec::new();
    for name in rounds.iter().flat_map(|round| &round.editors).map(|name| format!("'{name}'")) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn enumerate(names: &[String]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}

impl<U: Unit> Fixpoint<U> {
    /// Runs the pipeline once, and returns the passes that edited.
    fn round(
        &self,
        unit: &mut U,
        cx: &mut PassContext<'_, U>,
    ) -> Result<Vec<&'static str>, Box<crate::PassError>> {
        let was_naming = std::mem::replace(&mut cx.names_editors, true);
        let earlier = std::mem::take(&mut cx.log.editors);
        let outcome = self.optimization_pipeline.run(unit, cx);
        let editors = std::mem::replace(&mut cx.log.editors, earlier);
        cx.names_editors = was_naming;
        if was_naming {
            editors.iter().for_each(|pass| cx.log.note_editor(pass));
        }
        let skipped = std::mem::take(&mut cx.log.skipped);
        cx.add(SKIPPED, skipped);
        cx.count(ROUNDS);
        outcome.map(|()| editors)
    }

    fn report_cycle(&self, cycle: &[Round], unit: &U, cx: &mut PassContext<'_, U>) {
        cx.count(CYCLES);
        let editors = editors_in(cycle);
        let fault = match editors.len() {
            _ if self.quiet => return,
            // Building the same IR again is wasteful, but no one's to put right by reordering.
            0 | 1 if cycle.len() == 1 => return,
            1 => "keeps undoing itself",
            _ => "keep undoing each other",
        };
        let function = unit.ir(&cx.scope).function_name();
        let place = function.map(|name| format!("in '{name}': ")).unwrap_or_default();
        cx.print(&format!("warning: fixpoint: {place}{} {fault}\n", enumerate(&editors)));
    }
}

impl<U: Unit> Pass<U> for Fixpoint<U> {
    fn run(&self, unit: &mut U, cx: &mut PassContext<'_, U>) -> PassResult {
        let mut rounds: Vec<Round> = Vec::new();
        for _ in 0..self.max_iteration_count {
            let before = unit.stamp();
            let editors = self.round(unit, cx)?;
            if unit.stamp() == before {
                return Ok(());
            }
            let fingerprint = unit.ir(&cx.scope).fingerprint();
            let same = rounds.iter().position(|earlier| earlier.fingerprint == fingerprint);
            rounds.push(Round { fingerprint, editors });
            if let Some(same) = same {
                self.report_cycle(&rounds[same + 1..], unit, cx);
                return Ok(());
            }
        }
        cx.count(CAP_REACHED);
        if let Some(last) = rounds.last().filter(|_| cx.settings.remarks) {
            let editors = enumerate(&editors_in(std::slice::from_ref(last)));
            let message = format!("{editors} still changed the IR in round {}", rounds.len());
            let function = unit.ir(&cx.scope).function_name();
            let remark = Remark {
                pass: cx.pass,
                function,
                location: None,
                origin: None,
                message,
                details: Details::default(),
            };
            cx.log.remark(cx.settings, unit.ir(&cx.scope), remark);
        }
        Ok(())
    }

    fn repeats(&self) -> bool {
        self.max_iteration_count > 1
    }

    fn role(&self) -> Role {
        Role::Container
    }
}
