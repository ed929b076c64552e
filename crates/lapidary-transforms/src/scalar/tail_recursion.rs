//! Turns a function's tail calls of itself into a loop.
//!
//! ```text
//! f(%n): ...                               f(%n0): br top(%n0, 1)
//!        %r = tail call f(%m)       =>     top(%n, %product): ...
//!        ret mul %r, %n                           br top(%m, mul %product, %n)
//! ```
//!
//! One associative op may lie between the call and the return. A function stays as it is if its
//! stack would grow in the loop, or an argument lives in the frame.

use lapidary_ir::{Body, Flags, Int, Name, NewOp, Op, Opcode, Point, Symbol, Symbols, Tail, Value};

use crate::edit::cfg::{Args, append_jump};
use crate::edit::obstacles::is_must_tail;

/// A call of the function itself, after which it only returns.
struct Recursion {
    call: Op,
    /// The op that combines the result with another value.
    combine: Option<Op>,
}

/// The value that leaves what an associative op is applied to unchanged.
fn identity(body: &Body, op: Op) -> Option<Value> {
    let (cx, ty) = (body.cx(), body.result_type(op));
    let width = cx.int_width(ty).filter(|&width| width <= Int::MAX_WIDTH)?;
    Some(match body.opcode(op) {
        Opcode::ADD | Opcode::OR | Opcode::XOR => cx.zero(ty),
        Opcode::MUL => cx.uint(ty, 1),
        Opcode::AND => cx.int(ty, Int::all_ones(width)),
        _ => return None,
    })
}

/// What the function returns after the terminator `end`, if that is all it does.
fn returned_after(body: &Body, end: Op) -> Option<Args> {
    match (body.opcode(end), body.edges(end)) {
        (Opcode::RET, _) => Some(body.operands(end).into()),
        (Opcode::JUMP, &[edge]) => {
            let exit = body.target(edge);
            let ret = body.first_op(exit).filter(|&first| body.opcode(first) == Opcode::RET)?;
            (body.operands(ret) == body.block_args(exit)).then(|| body.edge_args(edge).into())
        }
        _ => None,
    }
}

impl Recursion {
    fn at(body: &Body, symbols: &Symbols, function: Symbol, call: Op) -> Option<Self> {
        let view = body.as_call(symbols, call).filter(|_| body.flags(call).tail() == Tail::May)?;
        view.direct
            .filter(|(callee, it)| *callee == function && it.convention == view.props.convention)?;
        let (result, next) = (body.result(call), body.next_op(call)?);
        if let Some(returned) = returned_after(body, next) {
            return returned
                .iter()
                .all(|&value| value == result)
                .then_some(Self { call, combine: None });
        }
        identity(body, next)?;
        body.operands(next).iter().find(|&&operand| operand != result)?;
        let returned = returned_after(body, body.next_op(next)?)?;
        (body.operands(next).contains(&result) && returned[..] == [body.result(next)])
            .then_some(Self { call, combine: Some(next) })
    }
}

/// Returns how many calls became jumps.
pub(super) fn make_loop(
    body: &mut Body,
    symbols: &Symbols,
    function: Symbol,
    calls: &[Op],
) -> Option<usize> {
    let mut found: Vec<Recursion> =
        calls.iter().filter_map(|&call| Recursion::at(body, symbols, function, call)).collect();
    let combiner = found.iter().find_map(|it| it.combine);
    let combining = combiner.and_then(|op| Some((body.opcode(op), identity(body, op)?)));
    found
        .retain(|it| it.combine.is_none_or(|op| Some(body.opcode(op)) == combining.map(|it| it.0)));
    let (like, entry) = (found.first()?.call, body.entry_of(Body::ROOT)?);

    let (cx, attrs) = (symbols.cx(), &symbols[function].as_function()?.attrs);
    let is_tied = |&param| {
        [Name::BYVAL, Name::INALLOCA, Name::PREALLOCATED, Name::SWIFTERROR]
            .iter()
            .any(|&key| cx.has_attr(param, key))
    };
    let slots: Vec<Op> = body.all_ops().filter(|&op| body.opcode(op) == Opcode::ALLOCA).collect();
    if symbols.is_interposable(function)
        || cx.function_type(symbols[function].ty)?.variadic
        || attrs.params.iter().any(is_tied)
        || slots
            .iter()
            .any(|&slot| body.block_of(slot) != entry || !body.operand(slot, 0).is_const())
        || body.all_ops().any(|op| is_must_tail(body, op))
    {
        return None;
    }

    let top = body.insert_block_after(entry);
    body.move_tail(body.first_op(entry)?, top);
    slots.into_iter().for_each(|slot| body.move_op(slot, Point::End(entry)));
    let mut start = Args::from(body.params());
    for &param in &start {
        let carried = body.add_block_arg(top, body.ty(param));
        body.set_value_name(carried, body.value_name(param));
        body.replace_all_uses(param, carried);
    }
    let total = combining.map(|(opcode, identity)| {
        start.push(identity);
        (opcode, body.add_block_arg(top, body.ty(identity)))
    });
    let enter = append_jump(body, entry, like, top, &start);
    body.set_location(enter, None);

    let combined = |body: &mut Body, at: Op, (opcode, total): (Opcode, Value), value: Value| {
        let operands = [total, value];
        let new = NewOp::new(opcode, body.ty(total), &operands).flags(Flags::NONE);
        body.insert_value(Point::Before(at), new.located_like(body, at))
    };
    for &Recursion { call, combine } in &found {
        let (block, mut args) = (body.block_of(call), Args::from(&body.operands(call)[1..]));
        args.extend(total.map(|total| match combine {
            Some(op) => {
                let other = body.operand(op, usize::from(body.operand(op, 0) == body.result(call)));
                combined(body, call, total, other)
            }
            None => total.1,
        }));
        while let Some(next) = body.next_op(call) {
            body.erase(next);
        }
        append_jump(body, block, call, top, &args);
        body.erase(call);
    }
    let returns: Vec<Op> = body.all_ops().filter(|&op| body.opcode(op) == Opcode::RET).collect();
    for (ret, total) in returns.into_iter().zip(total.into_iter().cycle()) {
        let value = combined(body, ret, total, body.operand(ret, 0));
        body.set_operand(ret, 0, value);
    }
    Some(found.len())
}
