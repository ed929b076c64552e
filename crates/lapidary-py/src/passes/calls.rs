//! Turns Python's calls into direct ones, which the inliner can take in: outright where the callee
//! is certain, and behind a guard where its name suggests it.

use lapidary_ir::{Body, Module, Op, Symbols, Type, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, pass};
use lapidary_py_runtime::abi::offset;
use rustc_hash::FxHashMap;

use super::functions::Function;
use super::site::{Exits, Site};
use crate::dialect::Kind;
use crate::emit::{Builder, Emit, Field};
use crate::objects::Objects;
use crate::types::Types;

pass! {
    /// Binds the arguments of Python calls whose callee is certain, and calls its code directly.
    pub(super) struct ResolveCalls("py-resolve-calls") {}
    const RESOLVED = "Calls made direct";
}

pass! {
    /// Calls the methods and constructors that a name suggests directly, behind a guard.
    pub(super) struct GuessCalls("py-guess-calls") {
        /// The most functions that one call is tested for.
        max_guesses: u32 = 3,
        /// The most ops in a method for which a guard pays, since it may then be inlined.
        max_size: u32 = 100,
    }
    const METHODS = "Guarded calls of methods";
    const CONSTRUCTORS = "Guarded constructions";
}

impl Pass for ResolveCalls {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let symbols = cx.symbols();
        for op in Vec::from_iter(body.all_ops()) {
            let Some((entry, args)) = resolve(body, symbols, op) else { continue };
            let result = Builder::before(body, symbols, op).call(Type::PTR, entry, &args);
            body.replace_op(op, result);
            cx.count(RESOLVED);
        }
        Ok(())
    }
}

fn resolve(body: &Body, symbols: &Symbols, op: Op) -> Option<(Value, Vec<Value>)> {
    let (callee, names, args) = match (Kind::of(body, op)?, body.operands(op)) {
        (Kind::Call, [_, callee, args @ ..]) => (callee, &[][..], args),
        (Kind::CallNamed, [callee, names, args @ ..]) => (callee, symbols.items_of(*names)?, args),
        _ => return None,
    };
    let function = Function::of(body, symbols, *callee)?;
    Some((symbols.address(function.entry), function.bind(symbols, args, names)?))
}

/// The functions that a method's name or `Class.__init__` may stand for, with their sizes.
type Guesses = FxHashMap<String, Vec<(Function, usize)>>;

impl Pass<Module> for GuessCalls {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let (symbols, mut guesses) = (module.symbols(), Guesses::default());
        for function in Function::all(module)
            .into_iter()
            .filter(|it| it.object.is_const() && it.is_method(symbols))
        {
            let (name, size) = (
                function.qualified_name(symbols),
                module.body(function.entry).map_or(0, Body::op_count),
            );
            for (dot, _) in name.rmatch_indices('.').take(2) {
                guesses.entry(name[dot + 1..].to_owned()).or_default().push((function, size));
            }
            guesses.entry(name).or_default().push((function, size));
        }
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            let hot = super::hot_blocks(body, cx);
            let ops =
                body.all_ops().filter(|&op| hot[body.block_of(op)] && cx.scope().may_optimize());
            for op in Vec::from_iter(ops) {
                self.guess(body, cx, op, &guesses);
            }
            Ok(())
        })
    }
}

impl GuessCalls {
    fn guess(
        &self,
        body: &mut Body,
        cx: &mut PassContext,
        op: Op,
        guesses: &Guesses,
    ) -> Option<()> {
        let kind =
            Kind::of(body, op).filter(|&kind| matches!(kind, Kind::Call | Kind::CallMethod))?;
        let (symbols, operands) = (cx.symbols(), body.operands(op).to_vec());
        // For a constructor, the class holds the place of the object that is yet to be made.
        let given = &operands[if kind == Kind::Call { 1 } else { 3 }..];
        let named = guesses.get(&symbols.text_of(operands[0])?)?.iter();
        let bound: Vec<_> = named
            .filter_map(|&(it, size)| Some((it, size, it.bind(symbols, given, &[])?)))
            .collect();
        (bound.len() <= self.max_guesses as usize).then_some(())?;
        let mut site = Site::new(body, symbols, op, Exits::default());
        for (function, size, args) in bound {
            let is_exact = function.takes(symbols, given.len()) && args.len() == given.len() + 1;
            if kind == Kind::Call {
                site.case(|site| construct(site, function, args));
                cx.count(CONSTRUCTORS);
            } else if size <= self.max_size as usize || !is_exact {
                let (entry, code) = (symbols.address(function.entry), operands[1]);
                site.case(|site| {
                    // The runtime calls a method through this where it must bind the arguments.
                    let binder = || {
                        site.declared(
                            &format!("py_call{}", given.len()),
                            &vec![Type::PTR; given.len() + 1],
                            Type::PTR,
                        )
                    };
                    let tests = if is_exact {
                        vec![(code, entry)]
                    } else {
                        vec![(operands[2], function.object), (code, binder())]
                    };
                    for (found, expected) in tests {
                        let holds = site.same(found, expected);
                        site.only_if(holds);
                    }
                    let result = site.call(Type::PTR, entry, &args);
                    site.give(result);
                });
                cx.count(METHODS);
            }
        }
        site.finish();
        Some(())
    }
}

fn construct(site: &mut Site<'_>, initializer: Function, mut args: Vec<Value>) {
    let (class, entry) = (args[1], site.table().address(initializer.entry));
    let is_object = site.op(Kind::IsObject, &[class]);
    site.only_if(is_object);
    // No other object has the address of a function's code in this place.
    let found = site.load(Type::PTR, Field::Header, class, offset::INITIALIZER);
    let is_expected = site.same(found, entry);
    site.only_if(is_expected);
    let shape = site.load(Type::PTR, Field::Header, class, offset::INITIALIZER + 8);
    let size = site.load(Type::I64, Field::Header, class, offset::INITIALIZER + 16);
    let object = site.op(Kind::Allocate, &[size]);
    site.store(shape, Field::Shape, object, 0);
    args[1] = site.known(object, Types::OTHER);
    let (returned, [failed, misused]) =
        (site.call(Type::PTR, entry, &args), [(); 2].map(|()| site.new_block(&[])));
    for (value, when, to) in [(site.null(), true, failed), (site.none(), false, misused)] {
        let is_same = site.same(returned, value);
        site.escape_if(is_same, when, to, &[]);
    }
    site.give(args[1]);
    site.enter(misused);
    site.op(Kind::Initialized, &[args[1], returned]);
    site.jump(failed, &[]);
    site.enter(failed);
    site.give(site.null());
}
