//! Gives the regions of classes, functions and generators functions of their own.
//!
//! What a region uses from outside is captured in its object. A function that is defined at most
//! once is an object in the program's data, and keeps what it captures in variables.

use lapidary_ir::{
    Block, Body, Module, NewOp, Op, Opcode, Point, Region, Spelling, Symbol, Symbols, Table, Type,
    Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, Role, pass};
use lapidary_py_runtime::abi::{self, Code, offset};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::Kind;
use crate::emit::{Builder, Emit, Field};
use crate::objects::{Objects, add_global, define, function};

pass! {
    /// Turns the body of each Python class into a function that fills its namespace.
    pub(super) struct ClassBodyOutlining("class-body-outlining") {}
}

pass! {
    /// Lifts Python's nested functions and generators to the module, with what they capture.
    pub(super) struct FuncOutlining("func-outlining") {}
    const STATIC = "Functions made static objects";
    const CLOSURES = "Closures and generators outlined";
}

impl Pass for ClassBodyOutlining {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        for class in Kind::Class.ops_in(body) {
            let (operands, from) = (body.operands(class).to_vec(), body.regions(class)[0]);
            let mut builder = Builder::before(body, cx.symbols(), class);
            let parts =
                [operands[0], builder.none(), builder.none(), builder.word(1), Value::FALSE];
            let filler = builder.insert(NewOp::new(Kind::Func.opcode(cx.ir()), Type::PTR, &parts));
            let region = builder.body.add_region(filler);
            for block in Vec::from_iter(builder.body.blocks(from)) {
                builder.body.place_block(block, region, None);
            }
            let filler = builder.body.result(filler);
            let built = builder.op(Kind::BuildClass, &[&[filler], &operands[1..]].concat());
            body.replace_op(class, built);
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

impl Pass<Module> for FuncOutlining {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        for symbol in Vec::from_iter(module.bodies().map(|it| it.0)) {
            let Some(mut body) = module.set_body(symbol, None) else { continue };
            let has_code =
                |&op: &Op| matches!(Kind::of(&body, op), Some(Kind::Func | Kind::Generator));
            let mut ops: Vec<_> = body.all_ops().filter(has_code).collect();
            // Inner ones first, and otherwise in the order of the source.
            let depth = |op| std::iter::successors(Some(op), |&op| body.parent_op(op)).count();
            ops.sort_by_cached_key(|&op| (std::cmp::Reverse(depth(op)), body.origin(op)));
            let outcome: PassResult = ops.into_iter().try_for_each(|op| {
                let is_static = outline(module, &mut body, op)?;
                cx.count(if is_static { STATIC } else { CLOSURES });
                Ok(())
            });
            module.set_body(symbol, Some(body));
            module.commit_requests();
            outcome?;
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// The values that a region uses from outside, in the order of their first uses.
fn captures(body: &Body, region: Region) -> Vec<Value> {
    let inputs =
        body.blocks(region).flat_map(|block| body.ops(block)).flat_map(|op| body.inputs(op));
    let is_outside =
        |&value: &Value| body.defining_block(value).is_some_and(|it| body.region_of(it) != region);
    let mut seen = FxHashSet::default();
    inputs.filter(is_outside).filter(|&value| seen.insert(value)).collect()
}

fn symbol_name(symbols: &Symbols, code: Value, is_generator: bool) -> Option<String> {
    let part = |part| symbols.text_of(symbols.part_of(code, part)?);
    let suffix = if is_generator { ".resume" } else { "" };
    Some(format!("{}.{}{suffix}", part(Code::Module)?, part(Code::QualifiedName)?))
}

/// Returns whether the function became a static object.
fn outline(module: &mut Module, body: &mut Body, op: Op) -> Result<bool, lapidary_ir::Diagnostic> {
    let (region, operands) = (body.regions(op)[0], body.operands(op).to_vec());
    let (captured, is_generator) =
        (captures(body, region), Kind::of(body, op) == Some(Kind::Generator));
    let is_plain = |block| body.ops(block).all(|op| body.regions(op).is_empty());
    let name = symbol_name(module.symbols(), operands[0], is_generator)
        .filter(|_| body.blocks(region).all(is_plain) && captured.iter().all(|&it| body.ty(it) == Type::PTR))
        .ok_or_else(|| {
            let message = "this cannot be outlined: it lacks a description, holds a class or captures a number";
            lapidary_ir::Diagnostic::new(body.origin(op), message)
        })?;
    let is_static = operands.get(4) == Some(&Value::TRUE) && operands[3].is_const();
    let arity = body.entry_of(region).map_or(0, |entry| body.block_args(entry).len());
    let (parameters, symbols) = (vec![Type::PTR; arity], module.symbols_mut());
    let mut global = lapidary_ir::Global {
        origin: body.origin(op),
        ..function(symbols, &parameters, Type::PTR)
    };
    if body.users(body.result(op)).any(|user| Kind::of(body, user) == Some(Kind::BuildClass)) {
        super::mark_as_top_level(symbols.cx(), &mut global);
    }
    let symbol: Symbol = add_global(symbols, &name, global);
    let homes: Vec<_> = (captured.iter().filter(|_| is_static))
        .map(|_| define(symbols, &format!("{name}.captured"), false, |it, _| it.unbound()))
        .collect();

    let mut outlined = Body::new(body.shared_cx().clone(), Spelling::Llvm);
    let mut builder = Builder::start(&mut outlined, symbols, &parameters);
    let (this, first) =
        (builder.body.params()[0], if is_generator { offset::FRAME } else { offset::CAPTURES });
    let fetch = |(index, &value): (usize, &Value)| match homes.get(index) {
        Some(&home) => (value, builder.load(Type::PTR, Field::Variable, home, 0)),
        None => (value, builder.load(Type::PTR, Field::Capture, this, first + 8 * index)),
    };
    let values = captured.iter().enumerate().map(fetch).collect();
    copy_region(body, region, &mut outlined, values);

    let entry = symbols.address(symbol);
    let object = is_static.then(|| {
        define(symbols, &format!("{name}.object"), false, |it, _| {
            let [defaults, keywords] =
                [1, 2].map(|at| if operands[at].is_const() { operands[at] } else { it.none() });
            let shape = it.shape(abi::Type::Function);
            it.record(&[
                shape,
                operands[3],
                entry,
                operands[0],
                defaults,
                keywords,
                it.null(),
                it.null(),
            ])
        })
    });
    let mut builder = Builder::before(body, symbols, op);
    let made = match object {
        Some(object) => {
            homes
                .iter()
                .zip(&captured)
                .for_each(|(&home, &value)| builder.store(value, Field::Variable, home, 0));
            let fields = [(operands[1], offset::DEFAULTS), (operands[2], offset::KEYWORD_DEFAULTS)];
            for (value, bytes) in fields.into_iter().filter(|field| !field.0.is_const()) {
                builder.store(value, Field::Header, object, bytes);
            }
            object
        }
        None if is_generator => {
            builder.op(Kind::MakeGenerator, &[&[entry, operands[0]], &captured[..]].concat())
        }
        None => builder
            .op(Kind::MakeFunction, &[&[operands[3], entry], &operands[..3], &captured].concat()),
    };
    body.replace_op(op, made);
    module.set_body(symbol, Some(outlined));
    Ok(is_static)
}

/// Appends a region's code to a body that has only its entry block.
fn copy_region(from: &Body, region: Region, into: &mut Body, mut values: FxHashMap<Value, Value>) {
    let mut blocks: Table<Block, Option<Block>> = Table::default();
    for block in from.blocks(region) {
        let entry = into.entry_of(Body::ROOT).filter(|_| from.is_entry(block));
        let copy = entry.unwrap_or_else(|| into.append_block(Body::ROOT));
        for (index, &arg) in from.block_args(block).iter().enumerate() {
            let new = if entry.is_some() {
                into.params()[index]
            } else {
                into.add_block_arg(copy, from.ty(arg))
            };
            values.insert(arg, new);
        }
        blocks[block] = Some(copy);
    }
    let copy_of = |block| blocks[block].expect("edges stay within their region");
    for op in from.blocks(region).flat_map(|block| from.ops(block)) {
        let mut map = |into: &mut Body, old: &[Value]| -> Vec<Value> {
            let new = |&value: &Value| match value.is_const() {
                true => value,
                false => *values.entry(value).or_insert_with(|| into.placeholder(from.ty(value))),
            };
            old.iter().map(new).collect()
        };
        let opcode =
            if Kind::of(from, op) == Some(Kind::Return) { Opcode::RET } else { from.opcode(op) };
        let operands = map(into, from.operands(op));
        let new = NewOp { opcode, operands: &operands, ..from.describe(op) };
        let copy = into.insert(Point::End(copy_of(from.block_of(op))), new);
        for &edge in from.edges(op) {
            let args = map(into, from.edge_args(edge));
            into.add_edge(copy, copy_of(from.target(edge)), &args);
        }
        if let Some(placeholder) = values.insert(from.result(op), into.result(copy)) {
            into.replace_all_uses(placeholder, into.result(copy));
        }
    }
}
