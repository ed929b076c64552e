//! Turns the code of each generator into a state machine.
//!
//! A `py.yield` saves the values that are needed after it in the generator's frame, and returns.
//! Those values pass through stack slots, which `mem2reg` takes away again.

use std::sync::{Mutex, PoisonError};

use lapidary_analysis::Liveness;
use lapidary_ir::{Block, Body, Def, Diagnostic, Module, Op, Opcode, Point, Symbol, Type, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, Role, pass};
use lapidary_py_runtime::abi::{self, offset};
use rustc_hash::FxHashMap;

use crate::dialect::Kind;
use crate::emit::{Builder, Cursor, Emit, Field};
use crate::objects::{Objects, define};

pass! {
    /// Turns Python's generators into state machines, whose frames are objects.
    pub(super) struct LowerGenerators("py-lower-generators") {}
    const SAVED = "Values kept in frames";
}

/// The code and the description of the generator that an op makes.
fn code_of(body: &Body, op: Op) -> Result<(Symbol, Value), Diagnostic> {
    let (code, description) = (body.cx().as_symbol(body.operand(op, 0)), body.operand(op, 1));
    let found = code.zip(description.is_const().then_some(description));
    found.ok_or_else(|| {
        Diagnostic::new(body.origin(op), "the code of this generator is not a constant")
    })
}

impl Pass<Module> for LowerGenerators {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let (mut sizes, mut descriptions) = (FxHashMap::default(), Vec::new());
        for (_, body) in module.bodies() {
            for op in Kind::MakeGenerator.ops_in(body) {
                let (code, description) = code_of(body, op)?;
                if sizes.insert(code, offset::FRAME + 8 * (body.operands(op).len() - 2)).is_none() {
                    descriptions.push((code, description));
                }
            }
        }
        let grown = Mutex::new(sizes.clone());
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            // One that is never made may still have its code.
            let size = sizes.get(&cx.function()).copied();
            let size =
                size.or_else(|| (!Kind::Yield.ops_in(body).is_empty()).then_some(offset::FRAME));
            if let Some(size) = size.filter(|_| body.params().len() == 2) {
                let size = make_machine(body, cx, size);
                grown.lock().unwrap_or_else(PoisonError::into_inner).insert(cx.function(), size);
            }
            Ok(())
        })?;
        let (sizes, symbols) =
            (grown.into_inner().unwrap_or_else(PoisonError::into_inner), module.symbols_mut());
        let machine = |(code, description)| {
            let name = format!("{}.machine", symbols.display_name(code));
            (
                code,
                define(symbols, &name, true, |it, _| it.record(&[it.address(code), description])),
            )
        };
        let machines: FxHashMap<_, _> = descriptions.into_iter().map(machine).collect();
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            for op in Kind::MakeGenerator.ops_in(body) {
                let (code, captured) = (code_of(body, op)?.0, body.operands(op)[2..].to_vec());
                let mut builder = Builder::before(body, cx.symbols(), op);
                let generator = builder.allocate(abi::Type::Generator, sizes[&code]);
                builder.store(machines[&code], Field::Header, generator, offset::MACHINE);
                builder.store_all(&captured, Field::Capture, generator, offset::FRAME);
                body.replace_op(op, generator);
            }
            Ok(())
        })
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// Where a value is kept while the generator runs, and while it does not.
#[derive(Clone, Copy)]
struct Home {
    slot: Value,
    bytes: usize,
}

/// Returns how large the generator is, given how large it is without its variables.
fn make_machine(body: &mut Body, cx: &mut PassContext, mut size: usize) -> usize {
    let (symbols, this, sent) = (cx.symbols(), body.params()[0], body.params()[1]);
    let entry = body.entry_of(Body::ROOT).expect("it has parameters");
    let mut builder =
        Builder { body, symbols, cursor: Cursor { at: Point::End(entry), origin: None } };
    let mut reserve = |bytes: u64| {
        let end = size + bytes.next_multiple_of(8) as usize;
        std::mem::replace(&mut size, end)
    };
    let first = builder.body.first_op(entry).expect("a block has a terminator");
    let start = builder.split_before(first);
    let dispatch = builder.end(Opcode::JUMP, &[], &[(start, &[])]);
    for slot in Vec::from_iter(
        builder.body.all_ops().filter(|&op| builder.body.opcode(op) == Opcode::ALLOCA),
    ) {
        let bytes = reserve(lapidary_analysis::slot_size(builder.body, slot).unwrap_or(8));
        builder.cursor.at = Point::Before(dispatch);
        let address = builder.element(this, Type::I8, builder.word(bytes));
        builder.body.replace_op(slot, address);
    }
    let suspensions: Vec<_> =
        Kind::Yield.ops_in(builder.body).into_iter().map(|op| suspend(&mut builder, op)).collect();

    let (body, liveness) = (&*builder.body, cx.analysis::<Liveness>(builder.body));
    let defined = |block| {
        body.block_args(block).iter().copied().chain(body.ops(block).map(|op| body.result(op)))
    };
    let values: Vec<_> = body.blocks(Body::ROOT).skip(1).flat_map(defined).collect();
    let needed = |&(_, after): &(Op, Block)| -> Vec<Value> {
        values
            .iter()
            .copied()
            .filter(|&it| it != body.block_args(after)[0] && liveness.is_live_in(after, it))
            .collect()
    };
    let (needed, mut homes): (Vec<_>, FxHashMap<Value, Home>) =
        (suspensions.iter().map(needed).collect(), FxHashMap::default());
    for &value in needed.iter().flatten() {
        homes.entry(value).or_insert_with(|| {
            let bytes = reserve(
                symbols.cx().layout(builder.body.ty(value)).map_or(8, |layout| layout.size),
            );
            Home { slot: demote(&mut builder, value), bytes }
        });
    }
    cx.add(SAVED, homes.len());

    let (mut cases, mut edges) = (Vec::new(), vec![(start, &[][..])]);
    for (state, (&(op, after), needed)) in (1..).zip(suspensions.iter().zip(needed)) {
        let (block, item) = (builder.body.block_of(op), builder.body.operand(op, 0));
        builder.enter(block);
        builder.body.last_op(block).into_iter().chain([op]).for_each(|op| builder.body.erase(op));
        let resumed = builder.new_block(&[]);
        for value in needed {
            let (Home { slot, bytes }, ty) = (homes[&value], builder.body.ty(value));
            builder.enter(block);
            let saved = builder.read(ty, slot);
            builder.store(saved, Field::Capture, this, bytes);
            builder.enter(resumed);
            let restored = builder.load(ty, Field::Capture, this, bytes);
            builder.write(restored, slot);
        }
        builder.enter(block);
        builder.store(builder.word(state), Field::Header, this, offset::STATE);
        builder.end(Opcode::RET, &[item], &[]);
        builder.enter(resumed);
        builder.jump(after, &[sent]);
        cases.push(builder.word(state));
        edges.push((resumed, &[]));
    }

    builder.body.erase(dispatch);
    builder.enter(entry);
    let too_deep = builder.new_block(&[]);
    let depth = builder.begin_call(too_deep);
    cases.insert(0, builder.load(Type::I64, Field::Header, this, offset::STATE));
    builder.end(Opcode::SWITCH, &cases, &edges);
    for exit in
        Vec::from_iter(builder.body.all_ops().filter(|&op| builder.body.opcode(op) == Opcode::RET))
    {
        builder.cursor.at = Point::Before(exit);
        builder.end_call(depth);
    }
    builder.enter(too_deep);
    builder.op(Kind::TooDeep, &[]);
    builder.end(Opcode::RET, &[builder.null()], &[]);
    size
}

/// Ends a block after a `py.yield`. Returns it, and the block that receives what is sent.
fn suspend(builder: &mut Builder<'_>, op: Op) -> (Op, Block) {
    let next = builder.body.next_op(op).expect("a block has a terminator");
    let (after, result) = (builder.split_before(next), builder.body.result(op));
    let received = builder.body.add_block_arg(after, Type::PTR);
    builder.body.replace_all_uses(result, received);
    builder.jump(after, &[builder.null()]);
    (op, after)
}

/// Makes a value reach its users through a stack slot, which this returns.
fn demote(builder: &mut Builder<'_>, value: Value) -> Value {
    let (ty, mut read) = (builder.body.ty(value), FxHashMap::default());
    let slot = builder.slot(ty);
    for place in Vec::from_iter(builder.body.uses(value)) {
        let user = builder.body.user(place);
        builder.cursor.at = Point::Before(user);
        let copy = *read.entry(user).or_insert_with(|| builder.read(ty, slot));
        builder.body.set_use(place, copy);
    }
    let at = match builder.body.def(value) {
        Def::Result(op, _) => Point::After(op),
        Def::Arg(block, _) => Point::Start(block),
        _ => return slot,
    };
    let elsewhere = std::mem::replace(&mut builder.cursor.at, at);
    builder.write(value, slot);
    builder.cursor.at = elsewhere;
    slot
}
