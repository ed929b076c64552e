//! `--check-each`: runs what a pass has changed, before and after, on the interpreter.
//!
//! A function pass must keep the meaning of the function by itself, so every callee is unknown. A
//! module pass must keep only that of the functions that others can call, so those are what can
//! convict it. A function that only the module can call is cleared by its own behaviour if that is
//! unchanged, and otherwise by theirs.

use std::collections::VecDeque;

use lapidary_analysis::SymbolGraph;
use lapidary_interp::{Comparison, Counterexample, Obstacle, Program, Verdict};
use lapidary_ir::{Body, Diagnostic, Module, Stamp, Symbol, Symbols, Table, symbols_in_body};
use lapidary_pass::{
    Instrument, Ir, Kept, Log, PassError, PassInfo, PassResult, Statistic, VerifyEach,
};
use rayon::prelude::*;

/// The name under which its statistics appear.
const NAME: &str = "check-each";
const JUDGED: Statistic = Statistic("Changed functions judged");
const NOT_JUDGED: Statistic = Statistic("Changed functions not judged");
const NOT_JUDGED_BECAUSE: &str = "Not judged: ";

/// How many callers are run for one internal function, and how many are looked at to find them.
const MAX_CALLERS: usize = 3;
const MAX_SEARCHED: usize = 64;

/// Stops a pipeline at the first pass that leaves invalid IR, or a function that does not refine
/// what it was. It counts in the [`Log`] how many changed functions it could judge.
///
/// ```
/// use lapidary::pass::{Log, Settings};
/// use lapidary::{CheckEach, Toolbox};
///
/// let toolbox = Toolbox::standard();
/// let pipeline = toolbox.passes.parse("instcombine")?;
/// let text = b"define i8 @f(i8 %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}";
/// let mut module = lapidary::llvm::read(text, toolbox.registry.into())?;
/// let (mut settings, mut log) = (Settings::default(), Log::default());
/// settings.instruments.push(Box::new(CheckEach));
/// pipeline.run_on(&mut module, &settings, &mut log)?;
/// assert!(CheckEach::summary(&log).contains("judged 1 of 1"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Default, Debug)]
pub struct CheckEach;

/// A module as it was, with the stamps that its bodies had. A copy has others.
struct Original {
    module: Module,
    stamps: Table<Symbol, Option<Stamp>>,
}

impl Instrument for CheckEach {
    fn before_pass(&self, _: &PassInfo, ir: Ir<'_>, _: &mut Log) -> Kept {
        Some(match ir {
            Ir::Function { body, .. } => Box::new(body.clone()),
            Ir::Module(module) => {
                let mut stamps = Table::default();
                module.bodies().for_each(|(symbol, body)| stamps[symbol] = Some(body.stamp()));
                Box::new(Original { module: module.clone(), stamps })
            }
        })
    }

    fn after_pass(
        &self,
        pass: &PassInfo,
        ir: Ir<'_>,
        changed: bool,
        kept: Kept,
        log: &mut Log,
    ) -> PassResult {
        let Some(kept) = kept.filter(|_| changed) else { return Ok(()) };
        VerifyEach.after_pass(pass, ir, changed, None, log)?;
        match ir {
            Ir::Function { symbol, body, symbols } => kept
                .downcast()
                .map_or(Ok(()), |before| check_function(symbols, symbol, &before, body, log)),
            Ir::Module(module) => {
                kept.downcast().map_or(Ok(()), |before| check_module(*before, module, log))
            }
        }
    }
}

impl CheckEach {
    /// A line that says how many functions could not be judged, and why.
    pub fn summary(log: &Log) -> String {
        let rows: Vec<_> = log.statistics().into_iter().filter(|row| row.0 == NAME).collect();
        let count =
            |wanted: Statistic| rows.iter().find(|row| row.1 == wanted.0).map_or(0, |row| row.2);
        let (judged, rest) = (count(JUDGED), count(NOT_JUDGED));
        let reasons = rows.iter().filter_map(|row| {
            Some(format!("{} {}", row.2, row.1.strip_prefix(NOT_JUDGED_BECAUSE)?))
        });
        let reasons = if rest == 0 {
            String::new()
        } else {
            format!(" ({})", reasons.collect::<Vec<_>>().join(", "))
        };
        format!(
            "{NAME}: judged {judged} of {} changed functions; could not judge {rest}{reasons}\n",
            judged + rest
        )
    }
}

fn count(log: &mut Log, obstacle: Option<Obstacle>) {
    let Some(obstacle) = obstacle else { return log.add(NAME, JUDGED, 1) };
    let reason = match obstacle {
        Obstacle::Undefined => "Not judged: undefined on every input",
        Obstacle::OutOfSteps => "Not judged: out of steps",
        Obstacle::Unsure => "Not judged: with several possible results",
        Obstacle::Unreached => "Not judged: not reached through a caller",
        _ => "Not judged: beyond the interpreter",
    };
    log.add(NAME, NOT_JUDGED, 1);
    log.add(NAME, Statistic(reason), 1);
}

fn fault(symbols: &Symbols, function: Symbol, counterexample: &Counterexample) -> Box<PassError> {
    let message = format!("its result does not refine the original\n{counterexample}");
    let mut error = PassError::fault(Diagnostic::new(symbols[function].origin, message));
    error.function = Some(symbols.display_name(function));
    error
}

fn check_function(
    symbols: &Symbols,
    function: Symbol,
    before: &Body,
    after: &Body,
    log: &mut Log,
) -> PassResult {
    let [before, after] =
        [before, after].map(|body| move |symbol| (symbol == function).then_some(body));
    let (before, after) = (Program::new(symbols, &before), Program::new(symbols, &after));
    match Comparison::new(before, after, function).on_seeded_inputs() {
        Verdict::Refines(_) => count(log, None),
        Verdict::Unjudged(obstacle) => count(log, Some(obstacle)),
        Verdict::Differs(counterexample) => return Err(fault(symbols, function, &counterexample)),
    }
    Ok(())
}

/// The functions whose body or attributes have changed, or that name a variable that has.
fn changed_functions(original: &Original, module: &Module) -> Vec<Symbol> {
    let (old, new) = (original.module.symbols(), module.symbols());
    let has_changed = |&(symbol, body): &(Symbol, &Body)| {
        let is_changed_variable =
            |named: Symbol| new[named].as_function().is_none() && old[named] != new[named];
        original.stamps[symbol].is_some_and(|stamp| {
            stamp != body.stamp()
                || old[symbol] != new[symbol]
                || symbols_in_body(body).into_iter().any(is_changed_variable)
        })
    };
    module.bodies().filter(has_changed).map(|(symbol, _)| symbol).collect()
}

/// For each of `functions`, the nearest functions that lead to it and are `wanted`.
fn callers_of(
    module: &Module,
    functions: &[Symbol],
    wanted: impl Fn(Symbol) -> bool,
) -> Vec<Symbol> {
    let graph = SymbolGraph::references(module);
    let mut users: Table<Symbol, Vec<Symbol>> = Table::default();
    for &user in module.symbols().all() {
        graph.targets(user).iter().for_each(|&used| users[used].push(user));
    }
    let mut callers = Vec::new();
    for &function in functions {
        let (mut seen, mut pending) = (vec![function], VecDeque::from([function]));
        while let Some(next) = pending.pop_front() {
            for &user in users[next].iter().take(MAX_SEARCHED) {
                if seen.len() < MAX_SEARCHED && !seen.contains(&user) {
                    seen.push(user);
                    pending.push_back(user);
                }
            }
        }
        callers.extend(seen.into_iter().filter(|&caller| wanted(caller)).take(MAX_CALLERS));
    }
    callers
}

fn check_module(mut original: Original, module: &Module, log: &mut Log) -> PassResult {
    let (changed, symbols) = (changed_functions(&original, module), module.symbols());
    // What a pass says of a function that is only declared, it knows from elsewhere.
    for symbol in original.module.symbols().all().to_vec() {
        let old = original.module.symbols();
        if !old.has_body(symbol)
            && old[symbol].as_function().is_some()
            && old[symbol].ty == symbols[symbol].ty
        {
            original.module.symbols_mut().set(symbol, symbols[symbol].clone());
        }
    }
    let old = &original.module;
    let constructors = |module: &Module| {
        let list = module.symbols().lookup(module.cx().name("llvm.global_ctors"));
        list.map(|list| module.symbols()[list].kind.clone())
    };
    // Once a pass has run a constructor, the variables no longer start alike.
    if constructors(old) != constructors(module) {
        changed.iter().for_each(|_| count(log, Some(Obstacle::Unsupported)));
        return Ok(());
    }
    let compare = |&function: &Symbol| {
        // A body that was dropped is still what the function does.
        let (before, after) =
            (|symbol| old.body(symbol), |symbol| module.body(symbol).or(old.body(symbol)));
        let before = Program::new(old.symbols(), &before);
        let after = Program::new(symbols, &after);
        let mut comparison = Comparison::new(before, after, function);
        comparison.sees_whole_module = true;
        (function, comparison.on_seeded_inputs())
    };
    let is_public = |symbol| {
        let both = [old, module];
        both.iter().all(|module| {
            module.body(symbol).is_some() && !module.symbols()[symbol].linkage.is_local()
        })
    };
    let mut verdicts: Vec<_> = changed.par_iter().map(compare).collect();
    let doubtful = verdicts.iter().filter(|(function, verdict)| {
        !is_public(*function) && !matches!(verdict, Verdict::Refines(_))
    });
    let mut callers =
        callers_of(old, &doubtful.map(|(function, _)| *function).collect::<Vec<_>>(), is_public);
    let mut is_compared: Table<Symbol, bool> = Table::default();
    changed.iter().for_each(|&function| is_compared[function] = true);
    callers.retain(|&caller| !std::mem::replace(&mut is_compared[caller], true));
    verdicts.par_extend(callers.par_iter().map(compare));

    let mut is_cleared: Table<Symbol, bool> = Table::default();
    for (function, verdict) in &verdicts {
        match verdict {
            Verdict::Refines(ran) if is_public(*function) => {
                ran.iter().for_each(|&ran| is_cleared[ran] = true)
            }
            Verdict::Refines(_) => is_cleared[*function] = true,
            Verdict::Differs(counterexample) if is_public(*function) => {
                return Err(fault(symbols, *function, counterexample));
            }
            _ => {}
        }
    }
    for (function, verdict) in &verdicts[..changed.len()] {
        let obstacle =
            if let &Verdict::Unjudged(obstacle) = verdict { obstacle } else { Obstacle::Unreached };
        count(log, (!is_cleared[*function]).then_some(obstacle));
    }
    Ok(())
}
