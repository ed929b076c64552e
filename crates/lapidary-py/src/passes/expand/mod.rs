//! Gives Python's operations fast paths for the types that their operands are likely to have.
//!
//! A guard is left out where the type is certain, and the call of the runtime goes when no guard is
//! left. Code that runs only once keeps the calls alone, which keeps building quick.

mod arithmetic;
mod builtins;
mod containers;
mod explain;
mod formulas;
mod numbers;
mod objects;

use lapidary_ir::{Body, DomTree, Module, Op, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, pass};
use lapidary_py_runtime::abi::{CACHE_SIZE, Comparison, MAX_CACHES, Singleton, Unary, offset};
use rustc_hash::FxHashMap;

use self::explain::why_dynamic;
use self::formulas::{Formula, Step};
use super::hints::Hints;
use super::propagate::Facts;
use super::results::{builtin, selected};
use super::site::{Exits, Site};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;
use crate::types::Types;

pass! {
    /// Gives Python's operations inline caches, and guarded fast paths on unboxed numbers.
    pub(super) struct Expand("expand-py-dialect") {}
    const EXPANDED = "Operations given fast paths";
    const FORMULAS = "Formulas computed unboxed";
    const DYNAMIC = "Operations left to the runtime";
    const CACHES = "Inline caches";
}

/// A value, with what is known of it.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    possible: Types,
    likely: Types,
}

impl Operand {
    fn is(self, types: Types) -> bool {
        types.contains(self.possible)
    }

    fn may_be(self, types: Types) -> bool {
        self.likely.meets(types)
    }
}

/// An op that may be given fast paths, with what was known of it before the first edit.
struct Plan {
    op: Op,
    kind: Kind,
    operands: Vec<Operand>,
    exits: Exits,
}

/// Which inline cache an op uses: the kind of use, the name, and for a call the number of arguments.
type CacheKey = (u8, Value, Value);

fn cache_key(body: &Body, op: Op) -> Option<CacheKey> {
    let (kind, operands) = (Kind::of(body, op)?, body.operands(op));
    let count = match kind {
        Kind::GetAttribute | Kind::SetAttribute => Value::FALSE,
        Kind::FindMethod => operands[2],
        _ => return None,
    };
    (operands[1].is_const() && count.is_const()).then_some((kind as u8, operands[1], count))
}

impl Pass<Module> for Expand {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        // Shapes have been laid out for the caches of an earlier run.
        let is_expanded = super::setting(module.symbols(), super::CACHES).is_some();
        if is_expanded || !super::is_python(module.symbols()) {
            return Ok(());
        }
        let mut caches = FxHashMap::default();
        for key in module
            .bodies()
            .flat_map(|(_, body)| body.all_ops().filter_map(|op| cache_key(body, op)))
        {
            if caches.len() < MAX_CACHES {
                let bytes = offset::CACHES + caches.len() * CACHE_SIZE;
                caches.entry(key).or_insert(bytes);
            }
        }
        cx.add(CACHES, caches.len());
        let (facts, hints) = (Facts::new(module), Hints::new(module));
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            for op in Vec::from_iter(body.all_ops()) {
                if let Some(&bytes) = cache_key(body, op).and_then(|key| caches.get(&key)) {
                    body.set_operand(op, body.operands(op).len() - 1, cx.symbols().word(bytes));
                }
            }
            if cx.scope().may_optimize() {
                expand_function(body, cx, &facts, &hints);
            }
            Ok(())
        })?;
        let symbols = module.symbols_mut();
        super::define_setting(symbols, super::CACHES, symbols.word(caches.len()));
        Ok(())
    }
}

fn expand_function(body: &mut Body, cx: &mut PassContext, facts: &Facts, hints: &Hints) {
    let (symbols, function) = (cx.symbols(), cx.function());
    let (hot, dominators) = (super::hot_blocks(body, cx), cx.analysis::<DomTree>(body));
    let operand = |&value: &Value| {
        let possible = facts.of(symbols, function, value).types & Types::ANY;
        let likely = Some(hints.of(function, value) & possible).filter(|&it| it != Types::EMPTY);
        Operand { value, possible, likely: likely.unwrap_or(possible) }
    };
    let plan = |op: Op| {
        let kind = Kind::of(body, op).filter(|kind| kind.may_do_anything())?;
        let operands: Vec<_> = body.operands(op).iter().map(operand).collect();
        let special = match kind {
            Kind::Test | Kind::Truth => Some(symbols.boolean(true)),
            Kind::Advance => Some(symbols.singleton(Singleton::Stop)),
            _ => None,
        };
        let may_raise = kind == Kind::Call && builtin(symbols, operands[1].value).is_none();
        let exits = if may_raise {
            Exits::default()
        } else {
            Exits::find(body, symbols, &dominators, op, special)
        };
        Some(Plan { op, kind, operands, exits })
    };
    let blocks =
        dominators.preorder().iter().filter(|&&block| hot[block] && facts.runs(function, block));
    let plans: Vec<_> = blocks.flat_map(|&block| body.ops(block)).filter_map(plan).collect();
    for formula in Formula::find_all(body, symbols, &dominators, &plans) {
        formula.expand(body, symbols);
        cx.count(FORMULAS);
    }
    for mut plan in plans {
        let values = body.operands(plan.op);
        plan.operands.iter_mut().zip(values).for_each(|(it, &value)| it.value = value);
        let step = Step::of(symbols, &plan);
        let Plan { op, kind, operands, exits } = plan;
        let mut site = Site::new(body, symbols, op, exits);
        match step {
            Some(step) => site.formula(&[step]),
            None => _ = add_cases(&mut site, kind, &operands),
        }
        if site.finish() {
            cx.count(EXPANDED);
            cx.remark(body, op, || super::HAS_FAST_PATH.to_owned());
        } else if let Some(reason) = why_dynamic(symbols, kind, &operands) {
            cx.count(DYNAMIC);
            cx.remark(body, op, || reason);
        }
    }
    super::canonicalize::simplify_identity_tests(body, symbols);
    // They would hide boxing from the folds that undo it.
    for known in Kind::Known.ops_in(body) {
        body.replace_op(known, body.operand(known, 0));
    }
}

fn add_cases(site: &mut Site<'_>, kind: Kind, operands: &[Operand]) -> Option<()> {
    let first = operands.first()?.value;
    match (kind, operands) {
        (Kind::Compare | Kind::Test, &[_, left, right]) => {
            let op = selected(site.table(), Comparison::ALL, first)?;
            site.order(op, left, right, Site::give_truth);
            site.text_equality(op, left, right);
        }
        (Kind::Unary, &[_, operand]) => {
            site.unary(selected(site.table(), Unary::ALL, first)?, operand)
        }
        (Kind::Index, &[number]) => site.identity(number, Types::SMALL),
        (Kind::Count, &[start, stop, step]) => site.count(start, stop, step),
        (Kind::Truth, &[operand]) => site.truth(operand),
        (Kind::GetItem, &[container, key]) => site.get_item(container, key),
        (Kind::SetItem, &[container, key, item]) => site.set_item(container, key, item),
        (Kind::Iterate, &[source]) => site.identity(source, Types::SEQUENCE),
        (Kind::Advance, &[source, index]) => site.advance(source, index.value),
        (Kind::Unpack, &[source, count]) => site.unpack(source, count.value),
        (Kind::Append, &[list, item]) => site.append(list, item.value),
        (Kind::GetAttribute, &[object, _, cache]) => site.get_attribute(object, cache.value),
        (Kind::SetAttribute, &[object, _, value, cache]) => {
            site.set_attribute(object, value.value, cache.value)
        }
        (Kind::FindMethod, &[object, _, _, cache]) => site.find_method(object, cache.value),
        (Kind::CallMethod, &[_, _, _, list, item]) if site.text_of(first)? == "append" => {
            site.append(list, item.value)
        }
        (Kind::Call, [_, callee, args @ ..]) => match builtin(site.table(), callee.value) {
            Some(name) => site.builtin(name, args),
            None if first == site.none() => site.call_function(*callee, args),
            None => {}
        },
        _ => {}
    }
    Some(())
}

impl Site<'_> {
    /// Goes on only if a value is an object, and otherwise tries the next case.
    fn only_object(&mut self, operand: Operand) {
        if !operand.is(Types::OBJECTS) {
            let is_object = self.op(Kind::IsObject, &[operand.value]);
            self.only_if(is_object);
        }
    }

    /// The same for a small integer, or an object of some types.
    fn only(&mut self, operand: Operand, types: Types) {
        if operand.is(types) {
            return;
        } else if types != Types::SMALL {
            self.only_object(operand);
        }
        let holds = self.is(operand.value, types);
        self.only_if(holds);
    }

    /// The case in which an op gives its operand.
    fn identity(&mut self, operand: Operand, types: Types) {
        if operand.may_be(types) {
            self.case(|site| {
                site.only(operand, types);
                site.give(operand.value);
            });
        }
    }
}
