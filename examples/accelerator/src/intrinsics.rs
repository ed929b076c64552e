//! Rewrites the dialect as calls of `llvm.accel.*`, for a back end in LLVM.
//!
//! The loop counters are memory that the program cannot reach. The attributes say so, and that
//! keeps later passes, ours or LLVM's, from moving an address out of its loop.

use std::collections::HashMap;

use lapidary::ir::{
    Attr, Block, Body, CallProps, Effects, Function, Global, GlobalKind, MemoryEffects, MemoryKind,
    Name, NamedAttr, NewOp, Op, Opcode, Point, PropsData, Symbols, Type, Value,
};
use lapidary::pass::{Pass, PassContext, PassResult, Role, pass};

use crate::dialect::Accel;
use crate::machine::{LOOP_LEVELS, LOWERED};

pass! {
    /// Rewrites the accelerator's ops as branches and calls of its intrinsics.
    pub struct ToIntrinsics("accel-to-intrinsics") requires [LOWERED] destroys [LOWERED] {}
}

/// A name, and what it does to one kind of memory.
type Intrinsic = (&'static str, MemoryKind, Effects);

const READ_WRITE: Effects = Effects::READ.union(Effects::WRITE);
const ARGUMENT: Intrinsic =
    ("argument", MemoryKind::Inaccessible, Effects::WRITE.union(Effects::DIVERGE));
const SIZE: Intrinsic = ("size", MemoryKind::Other, Effects::empty());
const POSITIVE: Intrinsic = ("positive", MemoryKind::Other, Effects::empty());
const BEGIN: Intrinsic = ("loop.begin", MemoryKind::Inaccessible, READ_WRITE);
const NEXT: Intrinsic = ("loop.next", MemoryKind::Inaccessible, READ_WRITE);
const ADDRESS: Intrinsic = ("address", MemoryKind::Inaccessible, Effects::READ);
const LOAD: Intrinsic = ("load", MemoryKind::Argument, Effects::READ);
const STORE: Intrinsic = ("store", MemoryKind::Argument, Effects::WRITE);

impl Pass for ToIntrinsics {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let ops = Vec::from_iter(body.all_ops().filter_map(|op| Some((op, Accel::of(body, op)?))));
        let (mut levels, mut counters) = (HashMap::new(), HashMap::new());
        for &(op, _) in ops.iter().filter(|it| it.1 == Accel::Loop) {
            let around = std::iter::successors(body.parent_op(op), |&it| body.parent_op(it));
            levels
                .insert(op, around.filter(|&it| Accel::of(body, it) == Some(Accel::Loop)).count());
            counters
                .extend(body.region_entry(op, 0).map(|it| (body.block_args(it)[0], levels[&op])));
        }
        for &(op, kind) in &ops {
            let (mut args, ty) = (body.operands(op).to_vec(), body.result_type(op));
            let (intrinsic, overload) = match kind {
                Accel::Argument => (ARGUMENT, Some(body.ty(args[0]))),
                Accel::Size => (SIZE, None),
                Accel::Load => (LOAD, Some(ty)),
                Accel::Store => (STORE, Some(body.ty(args[2]))),
                Accel::Address => {
                    let mut strides = [cx.ir().zero(Type::I64); LOOP_LEVELS];
                    args[2..].chunks(2).for_each(|pair| strides[counters[&pair[0]]] = pair[1]);
                    args.splice(2.., strides);
                    (ADDRESS, None)
                }
                Accel::Loop | Accel::When | Accel::End => continue,
            };
            let result = call(body, cx.symbols(), op, intrinsic, overload, ty, &args);
            body.replace_results(op, &[result]);
        }
        for &(op, _) in ops.iter().filter(|it| matches!(it.1, Accel::Loop | Accel::When)) {
            flatten(body, cx.symbols(), op, levels.get(&op).copied());
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// Calls an intrinsic just before `op`.
fn call(
    body: &mut Body,
    symbols: &Symbols,
    op: Op,
    (name, memory, effects): Intrinsic,
    overload: Option<Type>,
    result: Type,
    args: &[Value],
) -> Value {
    let cx = symbols.cx();
    let suffix = overload.map_or(String::new(), |ty| {
        let kind = if cx.float_kind(ty).is_some() { 'f' } else { 'i' };
        format!(".{kind}{}", cx.bit_size(ty).unwrap_or_default())
    });
    let params = Vec::from_iter(args.iter().map(|&arg| body.ty(arg)));
    let signature = cx.simple_function_type(&params, result);
    let callee = symbols.request(cx.name(format!("llvm.accel.{name}{suffix}")), || {
        let memory = MemoryEffects::everywhere(Effects::empty()).with(memory, effects);
        let returns = effects.always_continues().then_some(Name::WILLRETURN);
        let words = [Name::NOUNWIND].into_iter().chain(returns).map(|key| (key, Attr::Unit));
        let attrs = words.chain([(Name::MEMORY, Attr::Memory(memory))]);
        let mut function = Function::default();
        function.attrs.function =
            cx.dict(&Vec::from_iter(attrs.map(|it| NamedAttr::new(it.0, it.1))));
        Global::new(GlobalKind::Function(function), signature)
    });
    let operands = [&[symbols.address(callee)], args].concat();
    let props = cx.props(PropsData::Call(CallProps::plain(signature)));
    let new = NewOp::new(Opcode::CALL, result, &operands).props(props).located_like(body, op);
    body.insert_value(Point::Before(op), new)
}

/// Turns a region into blocks. A loop has a level.
fn flatten(body: &mut Body, symbols: &Symbols, op: Op, level: Option<usize>) {
    let entry = body.region_entry(op, 0).expect("it is verified");
    let end = body.last_op(entry).expect("it is verified");
    let level = level.map(|level| body.cx().uint(Type::I32, level as u64));
    let counters = usize::from(level.is_some());
    let receivers = [body.block_args(entry)[counters..].to_vec(), body.results(op).collect()];
    let firsts = [body.first_op(entry), body.next_op(op)];

    let mut blocks = [body.block_of(op); 2];
    for side in [1, 0] {
        blocks[side] = body.insert_block_after(body.block_of(op));
        for &value in &receivers[side] {
            let arg = body.add_block_arg(blocks[side], body.ty(value));
            body.replace_all_uses(value, arg);
        }
        body.move_tail(firsts[side].expect("a terminator follows"), blocks[side]);
    }

    let sizes = body.operands(op)[..1 + counters].to_vec();
    let (test, args) =
        (if level.is_some() { BEGIN } else { POSITIVE }, [level.as_slice(), &sizes].concat());
    let enters = call(body, symbols, op, test, None, Type::I1, &args);
    let repeats = level.map(|level| call(body, symbols, end, NEXT, None, Type::I1, &[level]));
    branch(body, end, repeats, &blocks[1 - counters..], 0);
    branch(body, op, Some(enters), &blocks, sizes.len());
}

/// Replaces `op` by a branch that hands on its operands from the position `first`.
fn branch(body: &mut Body, op: Op, condition: Option<Value>, targets: &[Block], first: usize) {
    let opcode = if condition.is_some() { Opcode::BR } else { Opcode::JUMP };
    let new = NewOp::new(opcode, Type::VOID, condition.as_slice()).located_like(body, op);
    let (branch, carried) =
        (body.insert(Point::Before(op), new), body.operands(op)[first..].to_vec());
    targets.iter().for_each(|&target| _ = body.add_edge(branch, target, &carried));
    body.erase(op);
}
