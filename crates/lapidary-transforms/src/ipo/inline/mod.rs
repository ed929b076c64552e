//! Inlining, bottom-up over the call graph and in parallel.
//!
//! Functions are put in postorder once. Each may then inline only those before it, and starts as
//! soon as the ones it might inline are finished. So a cycle of calls is cut at a fixed place, and
//! what a function sees of its callees does not depend on timing.

mod attributes;
mod debug;
mod legality;
mod splice;
mod unwind;

use std::sync::OnceLock;

use lapidary_analysis::SymbolGraph;
use lapidary_ir::{Body, Call, Global, Module, Name, OP_COST, Op, Symbol, Symbols, Table};
use lapidary_pass::{
    Finished, Pass, PassContext, PassResult, Pipeline, Prerequisites, Role, Statistic, pass,
};
use rustc_hash::FxHashMap;

use self::legality::Summary;
use super::globaldce::RemoveUnreachable;

pass! {
    /// Inlines the calls that are marked `alwaysinline`, and removes such functions once unused.
    pub struct AlwaysInline("always-inline") {}
    const FORCED_CALLS_INLINED = "Calls inlined";
}

pass! {
    /// Inlines cheap calls, callees first, and simplifies each function before its callers see it.
    pub struct Inliner("inliner", "inline") {
        /// The most by which a callee may cost more than the call. An ordinary op costs 5.
        threshold: u32 = 250,
        /// The passes that each function goes through once its calls are inlined.
        optimization_pipeline: Pipeline<Body> = Pipeline::default(),
    }
    const CALLS_INLINED = "Calls inlined";
    const TOO_EXPENSIVE = "Callsites considered too expensive to inline";
}

/// A caller takes in no more optional callees once it has this many ops.
const MAX_CALLER_OPS: usize = 200_000;

/// How many times smaller than the front end's output a simplified function may turn out.
const SHRINKAGE: usize = 12;

impl Pass<Module> for AlwaysInline {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let policy =
            Policy { threshold: None, inlined: FORCED_CALLS_INLINED, then: &Pipeline::default() };
        if policy.run(module, cx)? {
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
        let policy = Policy {
            threshold: Some(self.threshold),
            inlined: CALLS_INLINED,
            then: &self.optimization_pipeline,
        };
        policy.run(module, cx).map(|_| ())
    }
}

struct Policy<'a> {
    /// The threshold for calls that are not forced; none to leave those alone.
    threshold: Option<u32>,
    inlined: Statistic,
    then: &'a Pipeline<Body>,
}

/// Whether a call must be inlined. A mark on the call outranks one on the function.
fn is_forced(symbols: &Symbols, call: &Call<'_>) -> bool {
    call.has(Name::ALWAYSINLINE)
        && !symbols.cx().has_attr(call.props.attrs.function, Name::NOINLINE)
}

/// What one sweep learns of a function.
#[derive(Default)]
struct Findings {
    summary: OnceLock<Summary>,
    took_in_code: OnceLock<()>,
}

impl Policy<'_> {
    /// Whether a call could be inlined, judging by the callee as it is before the sweep.
    fn is_candidate(&self, module: &Module, call: &Call<'_>) -> bool {
        let Some(callee) = call.direct.and_then(|(symbol, _)| module.body(symbol)) else {
            return false;
        };
        let limit =
            |threshold: u32| SHRINKAGE * ((threshold / OP_COST) as usize + 5 + call.args.len());
        is_forced(module.symbols(), call)
            || self.threshold.is_some_and(|threshold| callee.op_count() <= limit(threshold))
                && !call.has(Name::NOINLINE)
    }

    /// Returns whether any call was a candidate.
    fn run(
        &self,
        module: &mut Module,
        cx: &mut PassContext<'_, Module>,
    ) -> Result<bool, Box<lapidary_pass::PassError>> {
        let graph = SymbolGraph::calls(module, |call| self.is_candidate(module, call));
        let mut findings: Table<Symbol, Option<Findings>> = Table::default();
        let mut prerequisites = Prerequisites::default();
        let mut adjusted: Vec<(Symbol, Global)> = Vec::new();
        let order = graph.postorder(module.bodies().map(|(symbol, _)| symbol));
        let has_candidates = order.iter().any(|&caller| !graph.targets(caller).is_empty());
        if !has_candidates && self.then.is_empty() {
            return Ok(false);
        }
        for caller in order {
            prerequisites[caller] = graph
                .targets(caller)
                .iter()
                .copied()
                .filter(|&callee| findings[callee].is_some())
                .collect();
            findings[caller] = Some(Findings::default());
            // Symbols cannot change during the sweep, so a caller takes on beforehand what its callees need.
            if let Some(merged) =
                attributes::prepare_caller(module.symbols(), caller, &prerequisites[caller])
            {
                adjusted.push((caller, module.symbols()[caller].clone()));
                module.symbols_mut().set(caller, merged);
            }
        }
        let outcome = cx.sweep(module, &prerequisites, |body, cx, finished| {
            self.inline_calls(body, cx, finished, &findings);
            self.then.run(body, cx)
        });
        for (caller, original) in adjusted {
            if findings[caller].as_ref().is_some_and(|found| found.took_in_code.get().is_none()) {
                module.symbols_mut().set(caller, original);
            }
        }
        outcome.map(|()| has_candidates)
    }

    fn inline_calls(
        &self,
        body: &mut Body,
        cx: &mut PassContext,
        finished: Finished<'_>,
        findings: &Table<Symbol, Option<Findings>>,
    ) {
        if finished.is_empty() {
            return;
        }
        let symbols = cx.symbols();
        let callees: FxHashMap<_, _> = finished
            .iter()
            .map(|&(symbol, body)| (symbols.address(symbol), (symbol, body)))
            .collect();
        let callee_of = |op: Op| Some((op, *callees.get(&body.as_call(symbols, op)?.callee)?));
        let calls: Vec<_> = body.all_ops().filter_map(callee_of).collect();
        let mut caught = None;
        // Last to first, so that splitting a block moves each op once.
        for (op, (symbol, callee)) in calls.into_iter().rev() {
            let Some((theirs, ours)) =
                findings[symbol].as_ref().zip(findings[cx.function()].as_ref())
            else {
                continue;
            };
            let summary = theirs.summary.get_or_init(|| Summary::of(callee, symbols, cx.target()));
            let verdict = self.judge(body, cx, op, summary).and_then(|()| {
                let Some(thrown) = summary.exception_type else { return Ok(()) };
                let own = || body.all_ops().find_map(|op| legality::exception_type(body, op));
                let agrees = *caught.get_or_insert_with(|| own().unwrap_or(thrown)) == thrown;
                agrees.then_some(()).ok_or("its exceptions have another type")
            });
            match verdict {
                Ok(()) => {
                    cx.remark(body, op, || format!("inlined '{}'", symbols.display_name(symbol)));
                    splice::inline_call(body, cx, op, symbol, callee, summary);
                    ours.took_in_code.get_or_init(|| ());
                    cx.count(self.inlined);
                }
                Err(reason) => cx.remark(body, op, || {
                    format!("'{}' is not inlined: {reason}", symbols.display_name(symbol))
                }),
            }
        }
    }

    fn judge(
        &self,
        body: &Body,
        cx: &mut PassContext,
        op: Op,
        summary: &Summary,
    ) -> Result<(), &'static str> {
        let (symbols, caller) = (cx.symbols(), cx.function());
        let call = body.as_call(symbols, op).ok_or("it is no call")?;
        let (callee, _) = call.direct.ok_or("the call has another signature")?;
        let forced = is_forced(symbols, &call);
        if !forced {
            let threshold = self.threshold.ok_or("the call is not marked alwaysinline")?;
            let may_optimize = |function| cx.settings().may_optimize(symbols, function);
            if call.has(Name::NOINLINE) || !may_optimize(caller) || !may_optimize(callee) {
                return Err("it or its caller is marked to be left alone");
            }
            let is_size_critical =
                cx.ir().has_attr(cx.function_attrs(), Name::MINSIZE) || call.has(Name::COLD);
            let allowed = cx.target().cost(body, symbols, op).saturating_add(if is_size_critical {
                0
            } else {
                threshold
            });
            if summary.cost > allowed || body.op_count() > MAX_CALLER_OPS {
                cx.count(TOO_EXPENSIVE);
                return Err("it is too large");
            }
        }
        legality::check(body, symbols, op, &call, summary, forced)?;
        attributes::check(symbols, caller, callee, summary, forced)
    }
}
