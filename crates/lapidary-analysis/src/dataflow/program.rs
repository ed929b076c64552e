//! The functions that a solver works on, and the calls between them that it follows.

use lapidary_ir::{Body, Linkage, Module, Name, Op, Opcode, Symbol, Symbols, Table, Value};
use rustc_hash::FxHashMap;

/// One function by itself, or a whole module. Functions are numbered from 0 in the module's order.
pub struct Program<'a> {
    bodies: Vec<&'a Body>,
    numbers: Table<Symbol, Option<usize>>,
    callees: FxHashMap<(usize, Op), usize>,
    callers: Vec<Vec<(usize, Op)>>,
    open: Vec<bool>,
}

/// The function whose body is what a call runs, on the very values that are passed.
fn followed_callee(body: &Body, symbols: &Symbols, op: Op) -> Option<Symbol> {
    let call = body.as_call(symbols, op).filter(|_| body.opcode(op) == Opcode::CALL)?;
    let (symbol, _) = call.direct?;
    let linkage = symbols[symbol].linkage;
    let is_copied = |index| {
        let copying = [Name::BYVAL, Name::INALLOCA, Name::PREALLOCATED];
        copying.into_iter().any(|key| call.arg_attr(index, key).is_some())
    };
    let is_plain = (linkage.is_local() || linkage == Linkage::External)
        && !symbols.is_interposable(symbol)
        && body.cx().function_type(call.props.signature)?.params.len() == call.args.len()
        && ![Name::NAKED, Name::PRESPLITCOROUTINE].into_iter().any(|key| call.has(key))
        && call.props.bundles.is_empty()
        && !(0..call.args.len()).any(is_copied);
    is_plain.then_some(symbol)
}

impl<'a> Program<'a> {
    /// One function, numbered 0. No call is followed.
    pub fn function(body: &'a Body) -> Self {
        let (numbers, callees) = Default::default();
        Self { bodies: vec![body], numbers, callees, callers: vec![Vec::new()], open: vec![true] }
    }

    /// Every function that a module defines. Plain calls by name are followed.
    pub fn module(module: &'a Module) -> Self {
        let symbols = module.symbols();
        let (numbers, callees, bodies, callers, open) = Default::default();
        let mut program = Self { bodies, numbers, callees, callers, open };
        for (symbol, body) in module.bodies() {
            program.numbers[symbol] = Some(program.bodies.len());
            program.bodies.push(body);
            program.callers.push(Vec::new());
            program.open.push(!symbols[symbol].linkage.is_local());
        }
        let mut mentioned: Vec<Value> =
            symbols.all().iter().flat_map(|&symbol| symbols[symbol].constants()).collect();
        for (caller, (_, body)) in module.bodies().enumerate() {
            for op in body.all_ops() {
                let callee = followed_callee(body, symbols, op).and_then(|it| program.numbers[it]);
                if let Some(callee) = callee {
                    program.callees.insert((caller, op), callee);
                    program.callers[callee].push((caller, op));
                }
                mentioned.extend(
                    body.inputs(op).skip(callee.is_some().into()).filter(|it| it.is_const()),
                );
            }
        }
        if let Some(outline) = module.outline() {
            mentioned.extend(outline.all_ops().flat_map(|op| outline.inputs(op)));
        }
        for symbol in lapidary_ir::symbols_in(module.cx(), mentioned.into_iter()) {
            program.number(symbol).into_iter().for_each(|function| program.open[function] = true);
        }
        program
    }

    /// The body of each function.
    pub fn bodies(&self) -> &[&'a Body] {
        &self.bodies
    }

    /// The number of a function of the module.
    pub fn number(&self, symbol: Symbol) -> Option<usize> {
        self.numbers[symbol]
    }

    /// The function that an op calls, if the call is followed.
    #[inline]
    pub fn callee(&self, function: usize, op: Op) -> Option<usize> {
        if self.callees.is_empty() { None } else { self.callees.get(&(function, op)).copied() }
    }

    /// The followed calls of a function, each with the function that it stands in.
    pub fn callers(&self, function: usize) -> &[(usize, Op)] {
        &self.callers[function]
    }

    /// Whether a function may be called in other ways too.
    pub fn is_open(&self, function: usize) -> bool {
        self.open[function]
    }
}
