//! Marks calls `tail`, so that the code generator can turn those before a return into jumps.
//!
//! The mark promises that the callee touches nothing in the caller's frame. So it goes on no call
//! that can run after the address of a stack slot, or of a `byval` parameter, has been let out.

use lapidary_ir::{
    Block, Body, Intrinsic, Name, Op, Opcode, Spelling, Symbols, Table, Tail, Value, Worklist,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

pass! {
    /// Marks the calls that cannot touch their caller's frame as tail calls, and loops on recursive ones.
    pub struct TailCallElim("tailcallelim") {}
    const MARKED = "Calls marked as tail calls";
    const LOOPED = "Recursive calls turned into jumps";
}

impl Pass for TailCallElim {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let (ir, symbols) = (cx.ir(), cx.symbols());
        let disabled = ir.string_attr(cx.function_attrs(), "disable-tail-calls") == Some(b"true");
        let Some(function) = symbols[cx.function()]
            .as_function()
            .filter(|_| !disabled && body.spelling() == Spelling::Llvm)
        else {
            return Ok(());
        };
        let in_frame = |index| {
            [Name::BYVAL, Name::INALLOCA, Name::PREALLOCATED]
                .iter()
                .any(|&key| ir.has_attr(function.attrs.param(index), key))
        };
        let mut frame: Vec<Value> = (0..body.params().len())
            .filter(|&index| in_frame(index))
            .map(|index| body.params()[index])
            .collect();
        let (mut calls, mut recursive) = (Vec::new(), Vec::new());
        let own = symbols.address(cx.function());
        for op in body.all_ops() {
            frame.extend((body.opcode(op) == Opcode::ALLOCA).then(|| body.result(op)));
            let Some(call) = body.as_call(symbols, op) else { continue };
            let intrinsic = body.intrinsic(symbols, op);
            // A list of variable arguments points into the frame, wherever the list itself is.
            if call.has(Name::RETURNS_TWICE)
                || matches!(intrinsic, Some(Intrinsic::FrameBound | Intrinsic::VaStart))
            {
                return Ok(());
            }
            recursive.extend((body.opcode(op) == Opcode::CALL && call.callee == own).then_some(op));
            let is_plain =
                intrinsic.is_none() && call.inline_asm().is_none() && call.props.bundles.is_empty();
            calls.extend(
                (is_plain
                    && body.opcode(op) == Opcode::CALL
                    && body.flags(op).tail() == Tail::Unmarked)
                    .then_some(op),
            );
        }
        let first_exposed = exposed_from(body, symbols, frame);
        for &call in &calls {
            if first_exposed[body.block_of(call)].is_none_or(|order| body.order(call) < order) {
                body.set_flags(call, body.flags(call).with_tail(Tail::May));
                cx.count(MARKED);
            }
        }
        cx.add(
            LOOPED,
            super::tail_recursion::make_loop(body, symbols, cx.function(), &recursive).unwrap_or(0),
        );
        Ok(())
    }
}

/// For each block, the order number from which an address in the frame may be known outside.
fn exposed_from(
    body: &Body,
    symbols: &Symbols,
    mut addresses: Vec<Value>,
) -> Table<Block, Option<u32>> {
    let mut first: Table<Block, Option<u32>> = Table::default();
    let mut exposing = Worklist::default();
    let mut derived: Table<Op, bool> = Table::default();
    while let Some(address) = addresses.pop() {
        for slot in body.uses(address) {
            let user = body.user(slot);
            match body.opcode(user) {
                Opcode::GEP => addresses.extend(
                    (!std::mem::replace(&mut derived[user], true)).then(|| body.result(user)),
                ),
                Opcode::LOAD | Opcode::ICMP => {}
                Opcode::STORE if body.use_index(slot) == 1 => {}
                _ if matches!(
                    body.intrinsic(symbols, user),
                    Some(
                        Intrinsic::LifetimeStart
                            | Intrinsic::LifetimeEnd
                            | Intrinsic::Memcpy
                            | Intrinsic::Memmove
                            | Intrinsic::Memset
                    )
                ) => {}
                _ => {
                    let (block, order) = (body.block_of(user), body.order(user));
                    first[block] = Some(first[block].map_or(order, |earlier| earlier.min(order)));
                    exposing.push(block);
                }
            }
        }
    }
    while let Some(block) = exposing.pop() {
        exposing.extend(body.successors(block).filter(|&next| first[next].replace(0) != Some(0)));
    }
    first
}
