//! Gives local functions the signatures that they need: aggregates are split, and unused parameters
//! and results go.
//!
//! ```text
//! define internal i32 @f({i32, i8} %s, i64 %n) {       define internal i32 @f(i32 %s.0) {
//!   %x = extractvalue {i32, i8} %s, 0             =>     ret i32 %s.0
//!   ret i32 %x                                         }
//! }
//! ```
//!
//! An aggregate in memory is split too, if nothing can change it during the call and the function
//! only loads from fixed places in it. Each round splits one level.
//!
//! A function keeps its signature if not every call of it is seen, or if something else depends on
//! it: variable arguments, `musttail`, a special convention, or an attribute that counts parameters.

mod plan;
mod rewrite;
mod usage;

use lapidary_ir::{Global, GlobalKind, Module, Symbol, Table};
use lapidary_pass::phase::{Form, Phase, Rewriting};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use self::plan::{Fate, Plan};
use self::usage::Usage;

pass! {
    /// Splits the aggregate parameters of local functions, and drops unused parameters and results.
    pub struct ScalarizeArguments("scalarize-arguments") {
        /// The most members that an aggregate value may have to be split.
        max_members: u32 = 31,
        /// The most values that may be passed in place of an aggregate in memory.
        max_loads: u32 = 4,
    }
    const ARGUMENTS_SPLIT = "Arguments split";
    const ARGUMENTS_DROPPED = "Arguments dropped";
    const RESULTS_DROPPED = "Results dropped";
}

/// Each round looks at the whole module, so deeper nests and longer chains of calls are left.
const MAX_ROUNDS: u32 = 8;

impl Pass<Module> for ScalarizeArguments {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        cx.run_phase(&Scalarize(self), module)
    }
}

struct Scalarize<'a>(&'a ScalarizeArguments);

/// The new signatures.
type Plans = Table<Symbol, Option<Plan>>;

impl Phase for Scalarize<'_> {
    const FORM: Form = Form::Rebuild;
    type Analysis = Usage;
    type State = Plans;

    fn stub(&self, rw: &mut Rewriting<'_, '_, Self>, symbol: Symbol) -> Option<Global> {
        let plan = Plan::new(self.0, rw.module(), rw.analysis(), symbol)?;
        let mut global = Global { ty: plan.signature, ..rw.global(symbol).clone() };
        if let GlobalKind::Function(function) = &mut global.kind {
            function.attrs = plan.attrs(&rw.ir(), &function.attrs);
        }
        let split = plan.params.iter().filter(|fate| fate.is_split()).count();
        rw.count(ARGUMENTS_SPLIT, split);
        rw.count(ARGUMENTS_DROPPED, plan.params.iter().filter(|&it| *it == Fate::Dropped).count());
        rw.count(RESULTS_DROPPED, plan.is_result_dropped.iter().filter(|&&it| it).count());
        if split > 0 && rw.round() + 1 < MAX_ROUNDS {
            rw.ask_for_another_round();
        }
        rw.state[symbol] = Some(plan);
        Some(global)
    }

    fn finalize(&self, rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        let is_affected = |rw: &Rewriting<'_, '_, Self>, function| {
            let callees = rw.analysis().calls_in(function).iter().map(|call| call.1);
            callees.chain([function]).any(|symbol| rw.state[symbol].is_some())
        };
        rw.edit_each(is_affected, |edit| {
            let (calls, own) = (edit.analysis.calls_in(edit.function), &edit.state[edit.function]);
            let calls = calls.iter().filter_map(|&(op, it)| Some((op, edit.state[it].as_ref()?)));
            rewrite::function(edit.body, edit.symbols, own.as_ref(), calls);
        });
        Ok(())
    }
}
