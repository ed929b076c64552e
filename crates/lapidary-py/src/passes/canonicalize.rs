//! Simplifies Python's ops by what the definitions of their operands show.
//!
//! A test of a block's argument for a signal becomes an argument of its own where some edge decides
//! it, which is what `jump-threading` looks for.

use lapidary_ir::{Body, Def, Op, Symbols, Type, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use lapidary_py_runtime::abi::Singleton;
use rustc_hash::FxHashMap;

use super::propagate::identity_test;
use crate::dialect::Kind;
use crate::emit::{Builder, Emit};
use crate::objects::{Object, Objects};
use crate::types::Types;

pass! {
    /// Folds Python's operations on constants and on objects whose making is in sight.
    pub(super) struct Canonicalize("py-canonicalize") {}
    const FOLDED = "Operations folded";
}

impl Pass for Canonicalize {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        if !super::is_python(cx.symbols()) {
            return Ok(());
        }
        let order = cx.analysis::<lapidary_ir::DomTree>(body);
        for op in Vec::from_iter(order.preorder().iter().flat_map(|&block| body.ops(block))) {
            if let Some(value) =
                Kind::of(body, op).and_then(|kind| fold(body, cx.symbols(), op, kind))
            {
                body.replace_op(op, value);
                cx.count(FOLDED);
            }
        }
        simplify_identity_tests(body, cx.symbols());
        Ok(())
    }
}

fn fold(body: &Body, symbols: &Symbols, op: Op, kind: Kind) -> Option<Value> {
    let operands = body.operands(op);
    let items =
        || Kind::MakeTuple.operands_of(body, operands[0]).or_else(|| symbols.items_of(operands[0]));
    let is = |types: Types| types.contains(Types::evident(body, symbols, operands[0]));
    match kind {
        Kind::Binary | Kind::InPlace => super::fold_arithmetic(symbols, operands),
        Kind::Unpack => (symbols.word(items()?.len()) == operands[1]).then_some(operands[0]),
        Kind::GetItem => match symbols.decode(operands[1])? {
            Object::Small(index) => items()?.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        },
        Kind::Truth if is(Types::NONE) => Some(symbols.boolean(false)),
        Kind::Truth => is(Types::BOOL).then_some(operands[0]),
        Kind::Index => is(Types::INT).then_some(operands[0]),
        Kind::Iterate => is(Types::SEQUENCE).then_some(operands[0]),
        _ if kind.may_do_anything() => None,
        _ => body.fold(symbols, op),
    }
}

/// Whether a value is a certain constant, if that needs no test.
fn is_same(body: &Body, symbols: &Symbols, value: Value, constant: Value) -> Option<Value> {
    let types = |value| Types::evident(body, symbols, value);
    let differs = || matches!((symbols.decode(value), symbols.decode(constant)), (Some(one), Some(other)) if one != other);
    match Kind::BoxBool.operands_of(body, value) {
        Some(&[truth]) if constant == symbols.boolean(true) => Some(truth),
        _ if value == constant => Some(Value::TRUE),
        _ => (!types(value).meets(types(constant)) || differs()).then_some(Value::FALSE),
    }
}

pub(super) fn simplify_identity_tests(body: &mut Body, symbols: &Symbols) {
    let signals = [symbols.null(), symbols.singleton(Singleton::Stop), symbols.boolean(true)];
    let mut pending: Vec<_> =
        body.all_ops().filter(|&op| identity_test(body, op).is_some()).collect();
    let mut answers: FxHashMap<[Value; 2], Value> = FxHashMap::default();
    while let Some(test) = pending.pop() {
        let Some((pair @ [value, constant], asks_same)) = identity_test(body, test) else {
            continue;
        };
        let mut answer = is_same(body, symbols, value, constant).or(answers.get(&pair).copied());
        if answer.is_none() && signals.contains(&constant) {
            answer = answer_on_edges(body, symbols, value, constant, &mut pending);
            answers.extend(answer.map(|answer| (pair, answer)));
        }
        if let Some(answer) = answer {
            let answer =
                if asks_same { answer } else { Builder::before(body, symbols, test).not(answer) };
            body.replace_op(test, answer);
        }
    }
}

/// A new argument that says whether another is a constant.
fn answer_on_edges(
    body: &mut Body,
    symbols: &Symbols,
    arg: Value,
    constant: Value,
    tests: &mut Vec<Op>,
) -> Option<Value> {
    let Def::Arg(block, index) = body.def(arg) else { return None };
    let incoming: Vec<_> =
        body.edges_in(block).iter().map(|&it| (it, body.edge_args(it)[index as usize])).collect();
    incoming.iter().find_map(|&(_, value)| is_same(body, symbols, value, constant))?;
    let (answer, mut tested) = (body.add_block_arg(block, Type::I1), FxHashMap::default());
    for (edge, value) in incoming {
        let branch = body.edge_op(edge);
        let passed = is_same(body, symbols, value, constant).unwrap_or_else(|| {
            *tested.entry(branch).or_insert_with(|| {
                let test = Builder::before(body, symbols, branch).same(value, constant);
                tests.extend(body.defining_op(test));
                test
            })
        });
        body.push_edge_arg(edge, passed);
    }
    Some(answer)
}
