//! Simplifies the globals that only this module can name.
//!
//! The first of these rules that fits a variable applies, and all are tried again after a change:
//!
//! - If it is never read, it goes with its stores.
//! - If every store writes what it starts with, it becomes a constant. So it does if it starts
//!   undefined and every store writes one constant; a read before that store may give anything.
//! - If one function alone uses it, and no value passes from one call to the next, it becomes SSA values.
//!
//! A variable whose address escapes, or that has a volatile or atomic access, is left alone.

use lapidary_analysis::AliasAnalysis;
use lapidary_ir::{Effects, GlobalKind, Module, Opcode, Symbol, Table, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, pass};

use super::{Mention, Survey, conventions, localize};
use crate::memory::written_place;

pass! {
    /// Removes private variables that are never read, makes constants of those that never change,
    /// and lets private functions use the fast calling convention.
    pub struct FoldGlobals("fold-globals", "globalopt") {}
    const NO_LOAD = "No-load Globals removed";
    const SINGLE_REGION = "Single-region Globals converted";
    const SINGLE_STORE = "Single-store Globals converted";
    const CONSTANT = "Globals marked constant";
    const FAST_CALLS = "Functions given the fast calling convention";
}

/// Erasing the stores to one variable may free another whose address they held. This bounds such chains.
const MAX_ROUNDS: usize = 4;

impl Pass<Module> for FoldGlobals {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        for round in 1.. {
            let Some(survey) = Survey::new(module, cx.settings()) else { break };
            let may_free_more = fold_variables(module, cx, &survey)?;
            if !may_free_more || round == MAX_ROUNDS {
                cx.add(FAST_CALLS, conventions::make_fast(module, &survey));
                break;
            }
        }
        Ok(())
    }
}

/// Returns whether a global went whose uses may have held the address of another.
fn fold_variables(
    module: &mut Module,
    cx: &mut PassContext<'_, Module>,
    survey: &Survey,
) -> Result<bool, Box<lapidary_pass::PassError>> {
    let mut doomed: Table<Symbol, bool> = Table::default();
    let mut local: Table<Symbol, Vec<localize::Plan>> = Table::default();
    let mut runs = localize::Runs::default();
    for symbol in module.symbols().all().to_vec() {
        let Some((mentions, initial)) = survey.variable_uses(module.symbols(), symbol) else {
            continue;
        };
        let is_constant =
            module.symbols()[symbol].as_variable().is_some_and(|variable| variable.constant);
        let is_live = |mention: &Mention| {
            module.body(mention.function).is_some_and(|body| body.is_live(mention.op))
        };
        if is_constant || !mentions.iter().all(is_live) {
            continue;
        }
        let writes = || mentions.iter().filter(|mention| mention.access().contains(Effects::WRITE));
        if mentions.iter().all(|&mention| only_writes(module, symbol, mention)) {
            erase(module, mentions.iter());
            doomed[symbol] = true;
            cx.count(NO_LOAD);
        } else if let Some(content) = fixed_content(module, symbol, initial, writes().copied()) {
            cx.count(if writes().next().is_some() { SINGLE_STORE } else { CONSTANT });
            erase(module, writes());
            let mut global = module.symbols()[symbol].clone();
            if let GlobalKind::Variable(variable) = &mut global.kind {
                (variable.constant, variable.initializer) = (true, Some(content));
            }
            module.symbols_mut().set(symbol, global);
        } else if let Some(plan) = localize::Plan::new(module, survey, &mut runs, symbol) {
            local[mentions[0].function].push(plan);
            doomed[symbol] = true;
            cx.count(SINGLE_REGION);
        }
    }
    if !local.is_untouched() {
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            localize::apply(body, cx, &local[cx.function()]);
            Ok(())
        })?;
    }
    if doomed.is_untouched() {
        return Ok(false);
    }
    erase_addresses(module, &doomed);
    module.remove_symbols(|symbol| doomed[symbol]);
    Ok(true)
}

fn erase<'a>(module: &mut Module, mentions: impl Iterator<Item = &'a Mention>) {
    for mention in mentions {
        if let Some((body, _)) =
            module.body_mut(mention.function).filter(|(body, _)| body.is_live(mention.op))
        {
            body.erase(mention.op);
        }
    }
}

/// Erases the ops through which MLIR took the addresses of globals that are no longer used.
fn erase_addresses(module: &mut Module, doomed: &Table<Symbol, bool>) {
    if module.outline().is_none() {
        return;
    }
    for (_, body) in module.bodies_mut().0 {
        let takes_address = |&op: &lapidary_ir::Op| {
            body.opcode(op) == Opcode::MEMREF_GET_GLOBAL
                && body.cx().as_symbol(body.operand(op, 0)).is_some_and(|symbol| doomed[symbol])
        };
        let ops: Vec<_> = body.all_ops().filter(takes_address).collect();
        ops.into_iter().for_each(|op| body.erase(op));
    }
}

/// Whether an op does nothing but write to `symbol`.
fn only_writes(module: &Module, symbol: Symbol, mention: Mention) -> bool {
    let Some(body) = module.body(mention.function) else { return false };
    let aliases = AliasAnalysis::new(module.symbols(), mention.function);
    let is_target = |place: lapidary_analysis::Location| {
        body.cx().as_symbol(aliases.object(body, place.base)) == Some(symbol)
    };
    // Leak checkers take an object for lost unless some variable holds its address.
    let holds_object = |value: Value| {
        body.opcode(mention.op) == Opcode::STORE
            && !value.is_const()
            && body.cx().address_space(body.ty(value)).is_some()
    };
    written_place(body, &aliases, mention.op).is_some_and(is_target)
        && !aliases
            .access(body, mention.op)
            .and_then(|access| access.stored)
            .is_some_and(holds_object)
}

/// What a variable may be taken to hold throughout, given all its writes.
fn fixed_content(
    module: &Module,
    symbol: Symbol,
    initial: Value,
    writes: impl Iterator<Item = Mention>,
) -> Option<Value> {
    let (cx, global) = (module.cx(), &module.symbols()[symbol]);
    let mut content = initial;
    for write in writes {
        let access = write.as_plain(module)?;
        let stored = access.stored.filter(|value| value.is_const())?;
        let is_whole = (access.offset, access.ty) == (0, global.ty);
        if is_whole && cx.is_undef_or_poison(content) && is_static(module, stored) {
            content = stored;
        }
        let held =
            if is_whole { content } else { cx.read_constant(content, access.offset, access.ty)? };
        (held == stored).then_some(())?;
    }
    Some(content)
}

/// Whether the linker can compute a constant.
fn is_static(module: &Module, value: Value) -> bool {
    let cx = module.cx();
    match cx.as_symbol(value).map(|symbol| &module.symbols()[symbol]) {
        Some(global) => global.thread_local.is_none() && global.details == lapidary_ir::Dict::EMPTY,
        None => cx.as_constant(value).is_none_or(|constant| constant.parts().is_empty()),
    }
}
