//! Makes code that was inlined at an `invoke` unwind to that invoke's handler.

use lapidary_ir::{Block, Body, Effects, Name, Op, Opcode, Symbols, Tail, Value};

use crate::edit::cfg::{Args, append_jump, split_after};

pub(super) fn redirect(
    body: &mut Body,
    symbols: &Symbols,
    invoke: Op,
    inlined: impl DoubleEndedIterator<Item = Op>,
) {
    let unwind = body.edges(invoke)[1];
    let handler = body.target(unwind);
    let Some(outer_pad) = body.first_op(handler) else { return };
    let mut past_pad = None;
    // Last to first, so that splitting a block moves each op once.
    for op in inlined.rev() {
        match body.opcode(op) {
            Opcode::CALL if may_throw(body, symbols, op) => {
                let normal = split_after(body, op);
                body.set_opcode(op, Opcode::INVOKE);
                body.set_flags(
                    op,
                    body.flags(op).with_tail(Tail::Unmarked).without(lapidary_ir::Flags::PROMISES),
                );
                body.set_notes(
                    op,
                    body.cx().retain_attrs(body.notes(op), |note| note.key != Name::PROF),
                );
                body.add_edge(op, normal, &[]);
                body.add_edge(op, handler, &Args::from(body.edge_args(unwind)));
            }
            // The unwinder decides at one pad per frame whether to stop, so it must see the outer clauses too.
            Opcode::LANDINGPAD => {
                let mut clauses = body.operands(op).to_vec();
                clauses.extend(
                    body.operands(outer_pad)
                        .iter()
                        .filter(|clause| !body.operands(op).contains(clause)),
                );
                body.set_operands(op, &clauses);
                body.set_flags(op, body.flags(op) | body.flags(outer_pad));
            }
            Opcode::RESUME => {
                let target =
                    *past_pad.get_or_insert_with(|| split_handler(body, handler, outer_pad));
                let passed: Args =
                    body.edge_args(unwind).iter().copied().chain([body.operand(op, 0)]).collect();
                append_jump(body, body.block_of(op), op, target, &passed);
                body.erase(op);
            }
            _ => {}
        }
    }
}

fn may_throw(body: &Body, symbols: &Symbols, op: Op) -> bool {
    let is_quiet_assembly = body
        .as_call(symbols, op)
        .is_some_and(|call| call.inline_asm().is_some_and(|asm| !asm.unwind));
    !is_quiet_assembly
        && body.intrinsic(symbols, op).is_none()
        && body.effects(symbols, op).contains(Effects::UNWIND)
}

/// Splits a handler after its pad. The second half takes the handler's arguments and the exception.
fn split_handler(body: &mut Body, handler: Block, pad: Op) -> Block {
    let received: Vec<Value> =
        body.block_args(handler).iter().copied().chain([body.result(pad)]).collect();
    // Many calls share a handler, and a split for each would make a chain as long.
    if let Some(jump) = body.next_op(pad).filter(|&next| body.opcode(next) == Opcode::JUMP)
        && body.edge_args(body.edges(jump)[0]) == received
        && received.iter().all(|&value| body.has_one_use(value))
    {
        return body.target(body.edges(jump)[0]);
    }
    let rest = split_after(body, pad);
    for &value in &received {
        let arg = body.add_block_arg(rest, body.ty(value));
        body.replace_all_uses(value, arg);
    }
    append_jump(body, handler, pad, rest, &received);
    rest
}
