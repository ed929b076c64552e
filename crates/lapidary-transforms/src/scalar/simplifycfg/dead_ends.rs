//! Code that runs only on the way to undefined behaviour, or after a call that never returns.

use lapidary_ir::{Block, Body, Name, NewOp, Opcode, Point, Spelling, Symbols, Tail, Traits, Type};

/// Ends a block right after its first call that does not return.
pub(super) fn cut_after_last_call(body: &mut Body, symbols: &Symbols, block: Block) -> Option<()> {
    let never_returns = |&op: &_| {
        body.opcode(op) == Opcode::CALL
            && body.as_call(symbols, op).is_some_and(|call| call.has(Name::NORETURN))
            && body.flags(op).tail() != Tail::Must
    };
    let call = body.ops(block).find(never_returns).filter(|_| body.spelling() == Spelling::Llvm)?;
    body.next_op(call).filter(|&next| body.opcode(next) != Opcode::UNREACHABLE)?;
    while let Some(last) = body.last_op(block).filter(|&last| last != call) {
        body.erase(last);
    }
    body.insert(
        Point::End(block),
        NewOp::new(Opcode::UNREACHABLE, Type::VOID, &[]).located_like(body, call),
    );
    Some(())
}

/// Erases the ops from which control always goes on to an `unreachable`.
pub(super) fn clear_before_unreachable(
    body: &mut Body,
    symbols: &Symbols,
    block: Block,
) -> Option<()> {
    let end = body.last_op(block).filter(|&last| body.opcode(last) == Opcode::UNREACHABLE)?;
    let before = body.stamp();
    while let Some(op) = body.prev_op(end)
        && body.effects(symbols, op).always_continues()
        && !body.has_traits(op, Traits::EXCEPTION_PAD)
        && body.result_type(op) != Type::TOKEN
    {
        body.erase(op);
    }
    (body.stamp() != before).then_some(())
}
