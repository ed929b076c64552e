//! Finds the types that each value can have, through variables and calls, and the one object that
//! it is if it is bound at all. That turns the names of a module into constants.

use lapidary_analysis::Constness;
use lapidary_analysis::dataflow::{
    Lattice, Program, Solution, SparseForward, solve_forward_across_calls,
};
use lapidary_ir::{Body, IntPredicate, Module, Op, Opcode, Symbol, Symbols, Type, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, pass};
use lapidary_py_runtime::abi;
use rustc_hash::FxHashMap;

use super::results;
use crate::dialect::Kind;
use crate::objects::{Object, Objects};
use crate::types::Types;

pass! {
    /// Propagates Python's types and constant objects through variables and calls.
    pub(super) struct PropagateTypes("py-propagate-types") {}
    const CONSTANTS = "Values replaced by constants";
    const DECIDED = "Identity tests decided";
    const DROPPED = "Function objects no longer stored";
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Fact {
    pub(super) types: Types,
    /// What it is, unless it is a signal.
    object: Constness,
}

impl Lattice for Fact {
    fn top() -> Self {
        Self::any_of(Types::ALL)
    }

    fn join(&self, other: &Self) -> Self {
        Self { types: self.types | other.types, object: self.object.join(&other.object) }
    }
}

impl Fact {
    fn any_of(types: Types) -> Self {
        Self {
            types,
            object: if types.meets(Types::ANY) { Constness::Varying } else { Constness::Unreached },
        }
    }

    fn constant(self) -> Option<Value> {
        let Constness::Constant(value) = self.object else { return None };
        Types::ANY.contains(self.types).then_some(value)
    }
}

struct Analysis<'a>(&'a Symbols);

impl SparseForward for Analysis<'_> {
    type Fact = Fact;

    fn constant(&self, value: Value) -> Fact {
        let fact = Fact::any_of(Types::of_constant(self.0, value));
        if Types::ANY.contains(fact.types) {
            Fact { object: Constness::Constant(value), ..fact }
        } else {
            fact
        }
    }

    fn transfer(&self, body: &Body, op: Op, facts: &[Fact]) -> Fact {
        let evident = Types::evident(body, self.0, body.result(op));
        match Kind::of(body, op) {
            None if body.opcode(op) == Opcode::SELECT => facts[1].join(&facts[2]),
            Some(Kind::Known) => Fact { types: facts[0].types & evident, ..facts[0] },
            Some(Kind::Item) => Fact::any_of(Types::ANY),
            Some(kind) if kind.may_do_anything() => {
                let types: Vec<_> = facts.iter().map(|fact| fact.types).collect();
                let given = results::certain(self.0, kind, body.operands(op), &types);
                Fact::any_of(given.unwrap_or(Types::ANY) | results::signals(kind))
            }
            _ => Fact::any_of(evident),
        }
    }
}

/// What is certain of the values of a whole program.
pub(super) struct Facts(FxHashMap<Symbol, Solution<Fact>>);

impl Facts {
    pub(super) fn new(module: &Module) -> Self {
        let program = Program::for_values(module, |_| true);
        let solutions = solve_forward_across_calls(&program, &Analysis(module.symbols()));
        Self(program.functions().iter().copied().zip(solutions).collect())
    }

    pub(super) fn runs(&self, function: Symbol, block: lapidary_ir::Block) -> bool {
        self.0[&function].block_runs(block)
    }

    pub(super) fn of(&self, symbols: &Symbols, function: Symbol, value: Value) -> Fact {
        if value.is_const() {
            Analysis(symbols).constant(value)
        } else {
            *self.0[&function].fact(value)
        }
    }
}

/// The operands of a test of two values for identity, and whether it asks if they are the same.
pub(super) fn identity_test(body: &Body, op: Op) -> Option<([Value; 2], bool)> {
    let operands = body
        .operands_of(body.result(op), Opcode::ICMP)
        .filter(|it: &[Value; 2]| body.ty(it[0]) == Type::PTR)?;
    let predicate = body.flags(op).int_predicate();
    predicate.is_equality().then_some((operands, predicate == IntPredicate::Eq))
}

impl Pass<Module> for PropagateTypes {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        if !super::is_python(module.symbols()) {
            return Ok(());
        }
        let facts = Facts::new(module);
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            if cx.scope().may_optimize() {
                apply(body, cx, &facts);
            }
            Ok(())
        })?;
        cx.add(DROPPED, drop_unread_functions(module));
        Ok(())
    }
}

fn apply(body: &mut Body, cx: &mut PassContext, facts: &Facts) {
    let (symbols, function) = (cx.symbols(), cx.function());
    let fact = |value| facts.of(symbols, function, value);
    for block in
        Vec::from_iter(body.blocks(Body::ROOT).filter(|&block| facts.runs(function, block)))
    {
        let ops = Vec::from_iter(body.ops(block));
        let values =
            body.block_args(block).iter().copied().chain(ops.iter().map(|&op| body.result(op)));
        for value in Vec::from_iter(values.filter(|&value| body.ty(value) == Type::PTR)) {
            if let Some(constant) = fact(value).constant().filter(|_| !body.is_unused(value)) {
                body.replace_all_uses(value, constant);
                cx.count(CONSTANTS);
            }
        }
        for op in ops {
            if let Some(([left, right], asks_same)) = identity_test(body, op)
                && !fact(left).types.meets(fact(right).types)
            {
                body.replace_op(op, (!asks_same).into());
                cx.count(DECIDED);
            } else if Kind::of(body, op) == Some(Kind::Known) && body.has_no_uses(op) {
                body.erase(op);
            }
        }
    }
}

/// Stores `None` in place of a function in each variable that is only asked whether it is bound. Its
/// code may then be known to have only direct calls.
fn drop_unread_functions(module: &mut Module) -> usize {
    let (program, symbols) = (Program::for_values(module, |_| true), module.symbols());
    let is_only_tested = |&(function, read): &(usize, Op)| {
        let body = program.bodies()[function];
        body.users(body.result(read))
            .all(|user| identity_test(body, user).is_some_and(|it| it.0[1] == symbols.unbound()))
    };
    let stores_function = |&&(function, write): &&(usize, Op)| {
        let body = program.bodies()[function];
        body.opcode(write) == Opcode::STORE
            && matches!(
                symbols.decode(body.operand(write, 0)),
                Some(Object::Static(abi::Type::Function, _))
            )
    };
    let variables = program.variables().iter().filter(|it| it.reads.iter().all(is_only_tested));
    let writes = variables.flat_map(|it| &it.writes).filter(stores_function);
    let writes: Vec<_> =
        writes.map(|&(function, op)| (program.functions()[function], op)).collect();
    for &(function, write) in &writes {
        if let Some((body, symbols)) = module.body_mut(function) {
            body.set_operand(write, 0, symbols.none());
        }
    }
    module.commit_requests();
    writes.len()
}
