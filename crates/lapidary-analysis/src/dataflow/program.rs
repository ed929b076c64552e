//! The functions that a solver works on, and the calls between them that it follows.

use lapidary_ir::{
    Accesses, Body, Call, Linkage, Module, Name, Op, Opcode, Spelling, Symbol, Symbols, Table,
    Traits, Value, symbols_in, symbols_in_body,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// One function by itself, or a whole module. Functions are numbered from 0 in the module's order.
#[derive(Default)]
pub struct Program<'a> {
    bodies: Vec<&'a Body>,
    functions: Vec<Symbol>,
    numbers: Table<Symbol, Option<usize>>,
    callees: FxHashMap<(usize, Op), usize>,
    callers: Vec<Vec<(usize, Op)>>,
    open: Vec<bool>,
    /// The parameters that point to a copy of what the argument points to.
    copied: FxHashSet<(usize, Value)>,
    variables: Vec<Variable>,
    accessed: FxHashMap<(usize, Op), usize>,
}

/// A variable that only plain reads and writes of all of it can reach.
#[non_exhaustive]
pub struct Variable {
    /// Its first value.
    pub initializer: Value,
    /// Its reads, each with the function that it stands in.
    pub reads: Vec<(usize, Op)>,
    /// Its writes, likewise.
    pub writes: Vec<(usize, Op)>,
}

/// What one body does with globals.
#[derive(Default)]
struct Mentions {
    calls: Vec<(Op, usize)>,
    copied: Vec<(usize, usize)>,
    accesses: Vec<(Op, Symbol)>,
    others: Vec<Symbol>,
}

fn is_copied(call: &Call<'_>, index: usize) -> bool {
    let copying = [Name::BYVAL, Name::INALLOCA, Name::PREALLOCATED];
    copying.into_iter().any(|key| call.arg_attr(index, key).is_some())
}

/// Whether a call runs this very body, and gets what one of its returns gives.
fn runs_as_written(symbols: &Symbols, symbol: Symbol, body: &Body) -> bool {
    let (linkage, attrs) = (symbols[symbol].linkage, symbols[symbol].function_attrs());
    let may_return = |op| body.opcode(op) == Opcode::UNKNOWN;
    let mut ends = body.blocks(Body::ROOT).filter_map(|block| body.last_op(block));
    (linkage.is_local() || linkage == Linkage::External)
        && !symbols.is_interposable(symbol)
        && ![Name::NAKED, Name::PRESPLITCOROUTINE, Name::RETURNS_TWICE]
            .iter()
            .any(|&key| body.cx().has_attr(attrs, key))
        && (body.spelling() == Spelling::Llvm || !ends.any(may_return))
}

/// The local variable that an op reads or writes whole, without letting its address out.
fn accessed_variable(body: &Body, symbols: &Symbols, op: Op) -> Option<Symbol> {
    let cx = body.cx();
    let symbol = cx.as_symbol(*body.operands(op).last()?)?;
    let global = &symbols[symbol];
    let is_hidden = global.linkage.is_local() && global.section.is_none();
    global.as_variable().filter(|it| is_hidden && !it.constant && !it.externally_initialized)?;
    let access = cx.registry().interface::<Accesses>().get(body.opcode(op))?.0(body, op)?;
    let is_whole = cx.as_symbol(access.base) == Some(symbol) && access.offset == Some(0);
    (is_whole && access.ty == global.ty).then_some(symbol)
}

impl<'a> Program<'a> {
    /// One function, numbered 0. No call is followed.
    pub fn function(body: &'a Body) -> Self {
        Self { bodies: vec![body], callers: vec![Vec::new()], open: vec![true], ..Self::default() }
    }

    /// Every function that a module defines. Plain calls by name are followed.
    pub fn module(module: &'a Module) -> Self {
        Self::build(module, &|_| true, false)
    }

    /// The functions that `include` accepts, for the sparse forward solver alone.
    ///
    /// That also follows invokes, calls that copy an argument or pass variable ones, and
    /// private variables that are only read and written whole. The other functions may do anything
    /// with the globals that they name.
    pub fn for_values(module: &'a Module, include: impl Fn(Symbol) -> bool) -> Self {
        Self::build(module, &include, true)
    }

    fn build(module: &'a Module, include: &dyn Fn(Symbol) -> bool, for_values: bool) -> Self {
        let (symbols, mut program) = (module.symbols(), Self::default());
        let (included, others): (Vec<_>, Vec<_>) = module.bodies().partition(|it| include(it.0));
        let mut followed: Table<Symbol, Option<usize>> = Table::default();
        for (number, (symbol, body)) in included.into_iter().enumerate() {
            program.numbers[symbol] = Some(number);
            followed[symbol] = runs_as_written(symbols, symbol, body).then_some(number);
            program.bodies.push(body);
            program.functions.push(symbol);
            program.callers.push(Vec::new());
            program.open.push(!symbols[symbol].linkage.is_local());
        }
        let surveys: Vec<_> = (program.bodies.par_iter())
            .map(|body| Mentions::of(body, symbols, &followed, for_values))
            .collect();
        let held = symbols.all().iter().flat_map(|&symbol| symbols[symbol].held(module.cx()));
        let unseen = others.into_iter().map(|it| it.1).chain(module.outline());
        let mut escapes: Table<Symbol, bool> = Table::default();
        for symbol in (symbols_in(module.cx(), held).into_iter())
            .chain(unseen.flat_map(symbols_in_body))
            .chain(surveys.iter().flat_map(|found| found.others.iter().copied()))
        {
            escapes[symbol] = true;
            program.number(symbol).into_iter().for_each(|function| program.open[function] = true);
        }
        let mut variables: Table<Symbol, Option<usize>> = Table::default();
        for (function, found) in surveys.into_iter().enumerate() {
            for (op, callee) in found.calls {
                program.callees.insert((function, op), callee);
                program.callers[callee].push((function, op));
            }
            for (callee, index) in found.copied {
                program.copied.insert((callee, program.bodies[callee].params()[index]));
            }
            for (op, symbol) in found.accesses.into_iter().filter(|access| !escapes[access.1]) {
                let Some(initializer) = symbols[symbol].constants().next() else { continue };
                let number = *variables[symbol].get_or_insert_with(|| {
                    let (reads, writes) = Default::default();
                    program.variables.push(Variable { initializer, reads, writes });
                    program.variables.len() - 1
                });
                program.accessed.insert((function, op), number);
                let Variable { reads, writes, .. } = &mut program.variables[number];
                let is_read = program.bodies[function].results(op).next().is_some();
                if is_read { reads } else { writes }.push((function, op));
            }
        }
        program
    }

    /// The symbol of each function of a module.
    pub fn functions(&self) -> &[Symbol] {
        &self.functions
    }

    /// The variables that are followed.
    #[doc(hidden)]
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The position of the variable that an op reads or writes, if that is followed.
    #[inline]
    pub(super) fn variable(&self, function: usize, op: Op) -> Option<usize> {
        let may_name_one = !self.accessed.is_empty()
            && self.bodies[function].operands(op).last().is_some_and(|last| last.is_const());
        if may_name_one { self.accessed.get(&(function, op)).copied() } else { None }
    }

    /// Whether a parameter is not the argument itself, but points to a copy.
    pub(super) fn is_copied(&self, function: usize, param: Value) -> bool {
        self.copied.contains(&(function, param))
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
        let is_call =
            !self.callees.is_empty() && self.bodies[function].has_traits(op, Traits::CALL);
        if is_call { self.callees.get(&(function, op)).copied() } else { None }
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

impl Mentions {
    fn of(
        body: &Body,
        symbols: &Symbols,
        followed: &Table<Symbol, Option<usize>>,
        for_values: bool,
    ) -> Self {
        let (mut found, mut constants) = (Self::default(), Vec::new());
        for op in body.all_ops() {
            let mut inputs = 0..usize::MAX;
            if found.follows(body, symbols, op, followed, for_values).is_some() {
                inputs.start = 1;
            } else if for_values && let Some(variable) = accessed_variable(body, symbols, op) {
                found.accesses.push((op, variable));
                inputs.end = body.operands(op).len() - 1;
            }
            let others = body.inputs(op).take(inputs.end).skip(inputs.start);
            constants.extend(others.filter(|input| input.is_const()));
        }
        Self { others: symbols_in(body.cx(), constants.into_iter()), ..found }
    }

    /// Notes an op if it is a call that is followed.
    fn follows(
        &mut self,
        body: &Body,
        symbols: &Symbols,
        op: Op,
        followed: &Table<Symbol, Option<usize>>,
        for_values: bool,
    ) -> Option<()> {
        let call = body.as_call(symbols, op).filter(|call| call.props.bundles.is_empty())?;
        let callee = followed[call.direct?.0]?;
        let fixed = body.cx().function_type(call.props.signature)?.params.len();
        let mut copied = (0..fixed).filter(|&index| is_copied(&call, index)).peekable();
        let is_followed = match body.opcode(op) {
            Opcode::CALL => for_values || fixed == call.args.len() && copied.peek().is_none(),
            opcode => for_values && opcode == Opcode::INVOKE,
        };
        is_followed.then(|| {
            self.calls.push((op, callee));
            self.copied.extend(copied.map(|index| (callee, index)));
        })
    }
}
