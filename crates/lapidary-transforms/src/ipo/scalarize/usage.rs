//! Which signatures may change, and which of their parameters and results are needed.
//!
//! A value that is only passed to unneeded parameters, or returned as an unneeded result, is not
//! needed either. So what a recursive function merely hands to itself goes too.

use lapidary_analysis::dataflow::Program;
use lapidary_ir::{
    Context, Dict, Intrinsic, Module, Name, Op, Opcode, SignatureAttrs, Spelling, Symbol, Symbols,
    Table, Value,
};
use lapidary_pass::phase::{PhaseAnalysis, Round};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::edit::obstacles::is_must_tail;

/// The attributes and attachments that refer to parameters or results by their positions.
const POSITIONAL: [&str; 5] = ["allocsize", "allockind", "arg_attrs", "res_attrs", "callback"];

/// The conventions that give no parameter a meaning by its position.
const PLAIN_CONVENTIONS: [&[u8]; 4] = [b"", b"ccc", b"fastcc", b"coldcc"];

/// A function whose signature may change.
struct Signature {
    /// Each unneeded parameter, with the poison that can stand for it.
    unneeded: FxHashMap<Value, Value>,
    is_result_needed: Vec<bool>,
}

#[derive(Default)]
pub(super) struct Usage {
    signatures: Table<Symbol, Option<Signature>>,
    calls: Table<Symbol, Vec<(Op, Symbol)>>,
}

impl Usage {
    /// Whether each result of a function is needed, if its signature may change.
    pub(super) fn needed_results(&self, function: Symbol) -> Option<&[bool]> {
        self.signatures[function].as_ref().map(|signature| &*signature.is_result_needed)
    }

    /// The calls that a function makes of those whose signatures may change.
    pub(super) fn calls_in(&self, function: Symbol) -> &[(Op, Symbol)] {
        &self.calls[function]
    }
}

fn counts_positions(cx: &Context, attrs: Dict) -> bool {
    let is_positional = |key| POSITIONAL.iter().any(|name| name.as_bytes() == cx.bytes(key));
    cx.entries(attrs).iter().any(|entry| is_positional(entry.key))
}

fn ties_signature(cx: &Context, convention: Name, attrs: &SignatureAttrs) -> bool {
    let ties = |&param: &Dict| {
        let keys = [Name::INALLOCA, Name::PREALLOCATED, Name::SWIFTERROR];
        keys.into_iter().any(|key| cx.has_attr(param, key))
    };
    !PLAIN_CONVENTIONS.contains(&cx.bytes(convention))
        || counts_positions(cx, attrs.function)
        || attrs.params.iter().any(ties)
}

fn may_change(program: &Program<'_>, symbols: &Symbols, symbol: Symbol, number: usize) -> bool {
    let (cx, global, body) = (symbols.cx(), &symbols[symbol], program.bodies()[number]);
    let (Some(function), Some(ty)) = (global.as_function(), cx.function_type(global.ty)) else {
        return false;
    };
    let ties_callee = |&(caller, op): &(usize, Op)| {
        let body = program.bodies()[caller];
        let ties = |it: &lapidary_ir::CallProps| ties_signature(cx, it.convention, &it.attrs);
        is_must_tail(body, op) || cx.call_props(body.props(op)).is_none_or(ties)
    };
    let ties_caller =
        |op| is_must_tail(body, op) || body.intrinsic(symbols, op) == Some(Intrinsic::FrameBound);
    // What a dialect attaches, such as `llvm.emit_c_interface`, may rely on the signature.
    let is_annotated = body.spelling() == Spelling::Mlir && global.notes != Dict::EMPTY;
    !(program.is_open(number)
        || program.callers(number).is_empty()
        || ty.variadic
        || is_annotated
        || function.prologue.is_some()
        || ties_signature(cx, function.convention, &function.attrs)
        || counts_positions(cx, global.notes)
        || counts_positions(cx, global.details)
        || program.callers(number).iter().any(ties_callee)
        || body.all_ops().any(ties_caller))
}

/// Numbers the parameters, then the results, of each function that may change.
struct Slots<'a> {
    program: &'a Program<'a>,
    first: Vec<Option<usize>>,
}

impl Slots<'_> {
    /// The slots that a value is handed to, unless something else uses it.
    fn receivers(&self, function: usize, value: Value) -> Option<Vec<usize>> {
        let body = self.program.bodies()[function];
        let receiver = |slot| {
            let (user, index) = (body.user(slot), body.use_index(slot));
            match self.program.callee(function, user) {
                _ if body.use_edge(slot).is_some() => None,
                Some(callee) => Some(self.first[callee]? + index - 1),
                None if body.opcode(user) == Opcode::RET && body.parent_op(user).is_none() => {
                    Some(self.first[function]? + body.params().len() + index)
                }
                None => None,
            }
        };
        body.uses(value).map(receiver).collect()
    }

    /// For each slot of a function, those that make it needed, unless it is anyway.
    fn dependencies(&self, function: usize, results: usize) -> Vec<Option<Vec<usize>>> {
        let program = self.program;
        let of_result = |index| {
            let at_call = |&(caller, call): &(usize, Op)| {
                self.receivers(caller, program.bodies()[caller].results(call).nth(index)?)
            };
            let all: Option<Vec<_>> = program.callers(function).iter().map(at_call).collect();
            all.map(|all| all.concat())
        };
        let params = program.bodies()[function].params().iter();
        params.map(|&it| self.receivers(function, it)).chain((0..results).map(of_result)).collect()
    }
}

fn needed_slots(dependencies: Vec<Option<Vec<usize>>>) -> Vec<bool> {
    let mut needed: Vec<bool> = dependencies.iter().map(Option::is_none).collect();
    let mut sources = vec![Vec::new(); needed.len()];
    for (slot, receivers) in dependencies.into_iter().enumerate() {
        receivers.into_iter().flatten().for_each(|receiver| sources[receiver].push(slot));
    }
    let mut pending: Vec<usize> = (0..needed.len()).filter(|&slot| needed[slot]).collect();
    while let Some(slot) = pending.pop() {
        let sources = sources[slot].iter().copied();
        pending.extend(sources.filter(|&it| !std::mem::replace(&mut needed[it], true)));
    }
    needed
}

impl PhaseAnalysis for Usage {
    fn round(&mut self, module: &Module, round: &mut Round<'_>) {
        let (symbols, cx) = (module.symbols(), module.cx());
        let program = Program::for_values(module, |it| round.settings().may_optimize(symbols, it));
        let functions = program.functions();
        let results = |it: usize| {
            cx.function_type(symbols[functions[it]].ty).map_or(0, |ty| ty.results.len())
        };
        let changing: Vec<usize> = (0..functions.len())
            .into_par_iter()
            .filter(|&it| may_change(&program, symbols, functions[it], it))
            .collect();
        let (mut slots, mut next) =
            (Slots { program: &program, first: vec![None; functions.len()] }, 0);
        for &function in &changing {
            slots.first[function] = Some(next);
            next += program.bodies()[function].params().len() + results(function);
        }
        let dependencies =
            changing.par_iter().flat_map_iter(|&it| slots.dependencies(it, results(it)));
        let mut needed = needed_slots(dependencies.collect()).into_iter();
        for function in changing {
            let body = program.bodies()[function];
            let unneeded = body.params().iter().zip(&mut needed).filter(|it| !it.1);
            let unneeded = unneeded.map(|(&param, _)| (param, cx.poison(body.ty(param)))).collect();
            let is_result_needed = needed.by_ref().take(results(function)).collect();
            self.signatures[functions[function]] = Some(Signature { unneeded, is_result_needed });
            for &(caller, call) in program.callers(function) {
                self.calls[functions[caller]].push((call, functions[function]));
            }
        }
    }

    fn lattice(&self, function: Symbol, value: Value) -> Option<Value> {
        let poison = self.signatures[function].as_ref().and_then(|it| it.unneeded.get(&value));
        Some(poison.copied().unwrap_or(value))
    }
}
