//! Sparse conditional constant propagation across calls, returns and local variables.
//!
//! ```text
//! define internal i32 @f(i32 %x) {          define internal i32 @f(i32 %x) {
//!   %y = add i32 %x, 1                 =>     ret i32 3
//!   ret i32 %y                              }
//! }
//! %r = call i32 @f(i32 2)                   call i32 @f(i32 2), and 3 for %r
//! ```
//!
//! Parameters are known only where every call is seen, and results only where the linker cannot
//! choose another body. Functions that may not be optimized are taken to do anything. Signatures
//! stay: `scalarize-arguments` drops what has become unused.

use lapidary_analysis::dataflow::{
    Program, Solution, SparseForward, Taken, solve_forward_across_calls,
};
use lapidary_analysis::{Constants, Constness};
use lapidary_ir::{
    Attr, Body, Context, Dict, GlobalKind, MemoryKind, Module, Name, NamedAttr, Op, PropsData,
    Symbol, Symbols, Table, Value, symbols_in,
};
use lapidary_pass::phase::{Edit, Form, Phase, PhaseAnalysis, Rewriting, Round};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use crate::scalar::sccp::{Applied, apply};

pass! {
    /// Propagates constants through parameters, results and local variables, following only the
    /// branches and calls that can run.
    pub struct IpSccp("ipsccp") {}
    const VALUES_REPLACED = "Values replaced by constants";
    const BRANCHES_DECIDED = "Branches decided";
    const BLOCKS_REMOVED = "Blocks removed";
    const STORES_REMOVED = "Stores to constant variables removed";
}

impl Pass<Module> for IpSccp {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        cx.run_phase(&Propagate, module)
    }
}

/// The constants that mean the same on every thread, since a variable can carry one to another.
struct OnAnyThread<'a> {
    constants: Constants<'a>,
    /// The globals, if any is thread-local.
    suspects: Option<&'a Symbols>,
}

impl<'a> OnAnyThread<'a> {
    fn new(symbols: &'a Symbols) -> Self {
        let has_any = symbols.all().iter().any(|&it| symbols[it].thread_local.is_some());
        Self { constants: Constants::new(symbols), suspects: has_any.then_some(symbols) }
    }

    fn screen(&self, fact: Constness) -> Constness {
        let (Constness::Constant(value), Some(symbols)) = (fact, self.suspects) else {
            return fact;
        };
        let named = symbols_in(symbols.cx(), [value].into_iter());
        if named.iter().any(|&it| symbols[it].thread_local.is_some()) {
            Constness::Varying
        } else {
            fact
        }
    }
}

impl SparseForward for OnAnyThread<'_> {
    type Fact = Constness;

    fn constant(&self, value: Value) -> Constness {
        self.screen(self.constants.constant(value))
    }

    fn transfer(&self, body: &Body, op: Op, operands: &[Constness]) -> Constness {
        self.screen(self.constants.transfer(body, op, operands))
    }

    fn taken(&self, body: &Body, op: Op, operands: &[Constness]) -> Taken {
        self.constants.taken(body, op, operands)
    }
}

#[derive(Default)]
struct Findings {
    solution: Option<Solution<Constness>>,
    /// Writes to variables whose every read is replaced.
    needless_writes: Vec<Op>,
    /// Whether a pointer parameter becomes a constant, so that its memory is no argument's any more.
    loses_pointer: bool,
    /// The calls that it makes of such functions.
    outdated_calls: Vec<Op>,
}

#[derive(Default)]
struct Facts(Table<Symbol, Findings>);

impl PhaseAnalysis for Facts {
    /// The solver reaches the fixpoint by itself, so one round is all it takes.
    fn round(&mut self, module: &Module, round: &mut Round<'_>) {
        let (symbols, cx) = (module.symbols(), module.cx());
        let program = Program::for_values(module, |it| round.settings().may_optimize(symbols, it));
        let functions = program.functions();
        let solutions = solve_forward_across_calls(&program, &OnAnyThread::new(symbols));
        let is_constant = |function: usize, value| {
            matches!(solutions[function].fact(value), Constness::Constant(_))
        };
        for variable in program.variables() {
            let is_replaced = |&(function, read): &(usize, Op)| {
                let body = program.bodies()[function];
                is_constant(function, body.result(read))
                    || !solutions[function].block_runs(body.block_of(read))
            };
            if !variable.reads.is_empty() && variable.reads.iter().all(is_replaced) {
                for &(function, write) in &variable.writes {
                    self.0[functions[function]].needless_writes.push(write);
                }
            }
        }
        for (function, body) in program.bodies().iter().enumerate() {
            let is_pointer = |param| cx.address_space(cx.scalar_type(body.ty(param))).is_some();
            if body.params().iter().any(|&it| is_pointer(it) && is_constant(function, it)) {
                self.0[functions[function]].loses_pointer = true;
                for &(caller, call) in program.callers(function) {
                    self.0[functions[caller]].outdated_calls.push(call);
                }
            }
        }
        for (&function, solution) in functions.iter().zip(solutions) {
            self.0[function].solution = Some(solution);
        }
    }

    fn lattice(&self, function: Symbol, value: Value) -> Option<Value> {
        let solution = self.0[function].solution.as_ref().filter(|_| !value.is_const());
        match solution.map_or(Constness::Varying, |solution| *solution.fact(value)) {
            Constness::Unreached => None,
            Constness::Constant(constant) => Some(constant),
            Constness::Arbitrary | Constness::Varying => Some(value),
        }
    }
}

struct Propagate;

impl Phase for Propagate {
    const FORM: Form = Form::InPlace;
    type Analysis = Facts;
    type State = ();

    fn rewrite(&self, rw: &mut Rewriting<'_, '_, Self>, symbol: Symbol) -> PassResult {
        if rw.analysis().0[symbol].loses_pointer {
            let mut global = rw.global(symbol).clone();
            if let GlobalKind::Function(function) = &mut global.kind {
                function.attrs.function = beyond_arguments(&rw.ir(), function.attrs.function);
            }
            rw.set_global(symbol, global);
        }
        Ok(())
    }

    fn finalize(&self, rw: &mut Rewriting<'_, '_, Self>) -> PassResult {
        for (applied, stores) in rw.edit_each(|_, _| true, propagate) {
            rw.count(VALUES_REPLACED, applied.values);
            rw.count(BRANCHES_DECIDED, applied.branches);
            rw.count(BLOCKS_REMOVED, applied.blocks);
            rw.count(STORES_REMOVED, stores);
        }
        Ok(())
    }
}

fn propagate(edit: Edit<'_, Propagate>) -> (Applied, usize) {
    let Edit { function, body, symbols, analysis, .. } = edit;
    let Findings { solution, needless_writes, outdated_calls, .. } = &analysis.0[function];
    let Some(solution) = solution else { return Default::default() };
    needless_writes.iter().for_each(|&write| body.erase(write));
    outdated_calls.iter().for_each(|&call| widen_call(body, call));
    let applied = apply(body, symbols, solution, |value| analysis.abstracted(function, value));
    (applied, needless_writes.len())
}

fn widen_call(body: &mut Body, call: Op) {
    let Some(mut props) = body.cx().call_props(body.props(call)).cloned() else { return };
    props.attrs.function = beyond_arguments(body.cx(), props.attrs.function);
    body.set_props(call, body.cx().props(PropsData::Call(props)));
}

/// These attributes, allowing for all memory what they allow for that of the arguments.
fn beyond_arguments(cx: &Context, attrs: Dict) -> Dict {
    let attrs =
        cx.retain_attrs(attrs, |it| it.quoted || !cx.bytes(it.key).ends_with(b"argmemonly"));
    let Some(Attr::Memory(memory)) = cx.attr(attrs, Name::MEMORY) else { return attrs };
    let access = memory.access(MemoryKind::Other) | memory.access(MemoryKind::Argument);
    let memory = Attr::Memory(memory.with(MemoryKind::Other, access));
    cx.with_entry(attrs, NamedAttr::new(Name::MEMORY, memory))
}
