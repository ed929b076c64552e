//! One sweep up the call graph.
//!
//! A function may inline only those before it in a fixed order, and starts as soon as the ones that
//! it might inline are finished. Callees come first, and within a cycle the smaller functions. So
//! what a function sees of its callees does not depend on timing.

use std::sync::{Mutex, OnceLock, PoisonError};

use lapidary_analysis::{Probabilities, SymbolGraph};
use lapidary_ir::{
    Body, Call, Global, Module, Name, OP_COST, Op, Stamp, Symbol, Symbols, Table, Type,
};
use lapidary_pass::{Finished, PassContext, PassError, Pipeline, Prerequisites, Statistic};
use rustc_hash::FxHashMap;

use super::legality::{self, Summary};
use super::price::{self, Price, Pricer};
use super::{DIRECT_RECURSIONS, Inliner, TOO_EXPENSIVE, attributes, splice};

/// A caller takes in no more optional callees once it has this many ops.
const MAX_CALLER_OPS: usize = 50_000;

/// How many times smaller a function may turn out before the first round has simplified it.
const FIRST_SHRINKAGE: usize = 12;

/// How many times smaller it may turn out afterwards, by folding.
const LATER_SHRINKAGE: usize = 4;

/// A function with one user is simplified before that looks at it only up to this many ops.
const MIN_WAITING_OPS: usize = 200;

/// More than the ops of a function cost on average.
const DEAR_OP_COST: u32 = 4 * OP_COST;

/// A large function that has been simplified is so again only once it has grown by this part.
const LARGE_OPS: usize = 1000;
const NOTABLE_PART: usize = 16;

/// The thresholds for calls that hardly run, and in callers that are to be small or smallest.
const COLD_THRESHOLD: u32 = 45;
const SMALL_THRESHOLD: u32 = 50;
const SMALLEST_THRESHOLD: u32 = 5;

/// What a function remembers from round to round.
#[derive(Default)]
pub(super) struct History {
    /// Its state when its passes last ended.
    simplified: Option<Stamp>,
    /// Its state when a round last looked at its calls.
    judged: Option<Stamp>,
    /// In how many rounds it has taken in each callee that lies on a cycle.
    cyclic_callees: FxHashMap<Symbol, u32>,
}

pub(super) type Histories = Table<Symbol, Option<Mutex<History>>>;

/// What one sweep learns of a function.
#[derive(Default)]
struct Findings {
    is_on_cycle: bool,
    /// Whether one other function alone refers to it, so that it could go.
    has_one_user: bool,
    summary: OnceLock<Summary>,
    pricer: OnceLock<Pricer>,
    took_in_code: OnceLock<()>,
}

pub(super) struct Round<'a> {
    /// The options for calls that are not forced; none to leave those alone.
    pub(super) options: Option<&'a Inliner>,
    pub(super) inlined: Statistic,
    pub(super) then: Option<&'a Pipeline<Body>>,
    pub(super) is_first: bool,
    pub(super) is_last: bool,
}

/// Whether a call must be inlined. A mark on the call outranks one on the function.
fn is_forced(symbols: &Symbols, call: &Call<'_>) -> bool {
    call.has(Name::ALWAYSINLINE)
        && !symbols.cx().has_attr(call.props.attrs.function, Name::NOINLINE)
}

/// One call, with the finished body of what it calls.
struct Site<'a> {
    op: Op,
    callee: (Symbol, &'a Body),
    findings: &'a Findings,
    is_cold: bool,
    is_only_use: bool,
    /// In how many earlier rounds the caller took in this callee, where that could go on for ever.
    repeats: u32,
}

impl Round<'_> {
    /// Returns whether anything was inlined.
    pub(super) fn run(
        &self,
        module: &mut Module,
        cx: &mut PassContext<'_, Module>,
        histories: &mut Histories,
    ) -> Result<bool, Box<PassError>> {
        let mut findings: Table<Symbol, Findings> = Table::default();
        let counts_users = self.options.is_some_and(|options| options.last_call_bonus > 0);
        let users = counts_users.then(|| SymbolGraph::references(module).count_sources(module));
        for (symbol, _) in module.bodies() {
            let is_local = module.symbols()[symbol].linkage.is_local();
            findings[symbol].has_one_user =
                is_local && users.as_ref().is_some_and(|it| it[symbol] == 1);
            histories[symbol].get_or_insert_default();
        }
        let graph = SymbolGraph::calls(module, |call| self.is_candidate(module, call, &findings));
        if self.then.is_none() && module.bodies().all(|(it, _)| graph.targets(it).is_empty()) {
            return Ok(false);
        }
        let mut prerequisites = Prerequisites::default();
        let mut is_placed: Table<Symbol, bool> = Table::default();
        let mut adjusted: Vec<(Symbol, Global)> = Vec::new();
        for mut group in graph.components(module.bodies().map(|(symbol, _)| symbol)) {
            group.sort_by_key(|&symbol| module.body(symbol).map(Body::op_count));
            for &caller in &group {
                let callees = graph.targets(caller);
                prerequisites[caller] =
                    callees.iter().copied().filter(|&it| is_placed[it]).collect();
                is_placed[caller] = true;
                findings[caller].is_on_cycle = group.len() > 1 || callees.contains(&caller);
                // Symbols cannot change during the sweep, so a caller takes on beforehand what its callees need.
                if let Some(merged) =
                    attributes::prepare_caller(module.symbols(), caller, &prerequisites[caller])
                {
                    adjusted.push((caller, module.symbols()[caller].clone()));
                    module.symbols_mut().set(caller, merged);
                }
            }
        }
        let outcome = cx.sweep(module, &prerequisites, |body, cx, finished| {
            let history = histories[cx.function()].as_ref().expect("every function has one");
            let mut history = history.lock().unwrap_or_else(PoisonError::into_inner);
            // The first round leaves out calls around a cycle, so the second looks at all again.
            let (was_simplified, size) =
                (history.simplified == Some(body.stamp()), body.op_count());
            let state = Some(body.stamp()).filter(|_| !self.is_first);
            if std::mem::replace(&mut history.judged, state).is_none_or(|it| it != body.stamp()) {
                let mut inline = |body: &mut Body, cx: &mut PassContext| {
                    self.inline_calls(body, cx, finished, &findings, &mut history);
                    Ok(())
                };
                if self.options.is_some() {
                    cx.optionally(body, inline)
                } else {
                    inline(body, cx)
                }?;
            }
            if was_simplified && size >= LARGE_OPS && body.op_count() < size + size / NOTABLE_PART {
                history.simplified = Some(body.stamp());
            }
            // Its one caller is likely to take it in and simplify it. If not, the next round does.
            let can_wait = self.is_first
                && !self.is_last
                && findings[cx.function()].has_one_user
                && body.op_count() > MIN_WAITING_OPS
                && cx.ir().attr(cx.function_attrs(), Name::NOINLINE).is_none();
            if history.simplified != Some(body.stamp()) && !can_wait {
                self.then.iter().try_for_each(|passes| passes.run(body, cx))?;
                history.simplified = Some(body.stamp());
            }
            Ok(())
        });
        let took_in_code = |caller: Symbol| findings[caller].took_in_code.get().is_some();
        for (caller, original) in adjusted.into_iter().filter(|it| !took_in_code(it.0)) {
            module.symbols_mut().set(caller, original);
        }
        outcome.map(|()| module.bodies().any(|(caller, _)| took_in_code(caller)))
    }

    /// Whether a call could be inlined, judging by the callee as it is before the sweep.
    fn is_candidate(
        &self,
        module: &Module,
        call: &Call<'_>,
        findings: &Table<Symbol, Findings>,
    ) -> bool {
        let Some((symbol, callee)) = call.direct.and_then(|(it, _)| Some((it, module.body(it)?)))
        else {
            return false;
        };
        let may_fit = |options: &Inliner| {
            let bonus = if findings[symbol].has_one_user { options.last_call_bonus } else { 0 };
            let shrinkage = if self.is_first { FIRST_SHRINKAGE } else { LATER_SHRINKAGE };
            let ops =
                (options.threshold.saturating_add(bonus) / OP_COST) as usize + 5 + call.args.len();
            callee.op_count() <= shrinkage * ops && !call.has(Name::NOINLINE)
        };
        is_forced(module.symbols(), call) || self.options.is_some_and(may_fit)
    }

    fn inline_calls(
        &self,
        body: &mut Body,
        cx: &mut PassContext,
        finished: Finished<'_>,
        findings: &Table<Symbol, Findings>,
        history: &mut History,
    ) {
        if finished.is_empty() {
            return;
        }
        let symbols = cx.symbols();
        let sites = self.sites(body, cx, finished, findings, history);
        let mut caught = None;
        // Last to first, so that splitting a block moves each op once.
        for site in sites.into_iter().rev() {
            let (op, (symbol, callee)) = (site.op, site.callee);
            let summary =
                site.findings.summary.get_or_init(|| Summary::of(callee, symbols, symbol));
            let verdict = self
                .judge(body, cx, &site, summary)
                .and_then(|()| agree_on_exceptions(body, summary, &mut caught));
            let name = || symbols.display_name(symbol);
            if let Err(reason) = verdict {
                cx.remark(body, op, || format!("'{}' is not inlined: {reason}", name()));
                continue;
            }
            cx.remark(body, op, || format!("inlined '{}'", name()));
            splice::inline_call(body, cx, op, symbol, callee, summary);
            findings[cx.function()].took_in_code.get_or_init(|| ());
            history
                .cyclic_callees
                .extend(site.findings.is_on_cycle.then_some((symbol, site.repeats + 1)));
            cx.count(self.inlined);
        }
    }

    fn sites<'a>(
        &self,
        body: &Body,
        cx: &mut PassContext,
        finished: Finished<'a>,
        findings: &'a Table<Symbol, Findings>,
        history: &History,
    ) -> Vec<Site<'a>> {
        let symbols = cx.symbols();
        let mut callees: FxHashMap<_, _> =
            finished.iter().map(|&callee| (symbols.address(callee.0), (callee, 0))).collect();
        let mut calls = Vec::new();
        for op in body.all_ops() {
            body.inputs(op).filter(|input| input.is_const()).for_each(|input| {
                callees.get_mut(&input).into_iter().for_each(|(_, mentions)| *mentions += 1);
            });
            let call = body.as_call(symbols, op).filter(|call| callees.contains_key(&call.callee));
            calls.extend(call.map(|call| (op, call.callee, call.has(Name::COLD))));
        }
        let may_differ = self.options.is_some_and(|it| it.threshold > COLD_THRESHOLD)
            && body.blocks(Body::ROOT).nth(1).is_some();
        let likely = may_differ.then(|| cx.analysis::<Probabilities>(body));
        let site = |(op, address, is_marked)| {
            let (callee, mentions) = callees[&address];
            Site {
                op,
                callee,
                findings: &findings[callee.0],
                is_cold: is_marked
                    || likely.as_ref().is_some_and(|it| it.is_cold(body.block_of(op))),
                is_only_use: findings[callee.0].has_one_user && mentions == 1,
                repeats: history.cyclic_callees.get(&callee.0).copied().unwrap_or(0),
            }
        };
        calls.into_iter().map(site).collect()
    }

    fn judge(
        &self,
        body: &Body,
        cx: &mut PassContext,
        site: &Site<'_>,
        summary: &Summary,
    ) -> Result<(), &'static str> {
        let (symbols, caller, op) = (cx.symbols(), cx.function(), site.op);
        let call = body.as_call(symbols, op).ok_or("it is no call")?;
        let (callee, _) = call.direct.ok_or("the call has another signature")?;
        let forced = is_forced(symbols, &call);
        legality::check(body, symbols, op, &call, summary, forced)?;
        attributes::check(symbols, caller, callee, summary, forced)?;
        if forced {
            return Ok(());
        }
        let options = self.options.ok_or("the call is not marked alwaysinline")?;
        let may_optimize = |function| cx.settings().may_optimize(symbols, function);
        if call.has(Name::NOINLINE) || !may_optimize(caller) || !may_optimize(callee) {
            return Err("it or its caller is marked to be left alone");
        }
        let (threshold, straight_bonus) = threshold_at(options, cx, &call, site);
        let allowed = threshold.saturating_add(cx.target().cost(body, symbols, op));
        let most = allowed.saturating_add(straight_bonus);
        let (args, (_, code)) = (price::arguments(body, &call), site.callee);
        let pricer = || site.findings.pricer.get_or_init(|| Pricer::new(code));
        let surely_fits = site.is_only_use && code.op_count() <= (allowed / DEAR_OP_COST) as usize;
        let price = if surely_fits {
            Price::default()
        } else {
            pricer().price(site.callee, symbols, cx.target(), args, most)
        };
        if price.cost > if price.branches { allowed } else { most }
            || body.op_count() > MAX_CALLER_OPS
        {
            cx.count(TOO_EXPENSIVE);
            return Err("it is too large");
        }
        if price.calls_itself {
            cx.count(DIRECT_RECURSIONS);
            return Err("it would still call itself");
        }
        Ok(())
    }
}

/// The most by which a callee may cost more than this call, and how much more if it has no branches.
fn threshold_at(
    options: &Inliner,
    cx: &PassContext,
    call: &Call<'_>,
    site: &Site<'_>,
) -> (u32, u32) {
    let wants = |key| cx.ir().has_attr(cx.function_attrs(), key);
    let usual = options.threshold;
    let (threshold, straight_bonus) = match () {
        () if wants(Name::MINSIZE) => (usual.min(SMALLEST_THRESHOLD), 0),
        () if site.is_cold => (usual.min(COLD_THRESHOLD), 0),
        () if wants(Name::OPTSIZE) => (usual.min(SMALL_THRESHOLD), 0),
        () if call.has(Name::INLINEHINT) => (usual.saturating_add(usual / 2), usual / 2),
        () => (usual, usual / 2),
    };
    // Inlining the only call costs no size, but cold code would crowd the hot code around it.
    let bonus = if site.is_only_use && !site.is_cold { options.last_call_bonus } else { 0 };
    let penalty = options.cycle_penalty.saturating_mul(site.repeats);
    (threshold.saturating_add(bonus).saturating_sub(penalty), straight_bonus)
}

/// The landing pads of one function all give the same type. `caught` remembers the caller's.
fn agree_on_exceptions(
    body: &Body,
    summary: &Summary,
    caught: &mut Option<Type>,
) -> Result<(), &'static str> {
    let Some(thrown) = summary.exception_type else { return Ok(()) };
    let own = || body.all_ops().find_map(|op| legality::exception_type(body, op));
    let agrees = *caught.get_or_insert_with(|| own().unwrap_or(thrown)) == thrown;
    agrees.then_some(()).ok_or("its exceptions have another type")
}
