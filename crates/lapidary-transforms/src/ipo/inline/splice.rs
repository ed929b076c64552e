//! Puts a copy of the callee in the place of one call.

use lapidary_ir::{
    Attr, Block, Body, Copier, Name, NewOp, Op, Opcode, Point, Symbol, Symbols, Tail, Traits, Type,
    Value,
};
use lapidary_pass::PassContext;

use super::debug::{self, Inlined};
use super::legality::{Summary, calls_one_of, is_frame_slot};
use super::{scopes, unwind};
use crate::edit::builder::allocate_slot;
use crate::edit::cfg::{Args, append_jump, split_after, takes_branches};
use crate::edit::intrinsics::{self, Aligned, Site};

pub(super) fn inline_call(
    body: &mut Body,
    cx: &PassContext,
    call: Op,
    symbol: Symbol,
    callee: &Body,
    summary: &Summary,
) {
    let (symbols, block) = (cx.symbols(), body.block_of(call));
    let entry = body.entry_of(Body::ROOT).unwrap_or(block);
    let here = Site { at: Point::Before(call), like: call };
    let args: Args =
        (0..callee.params().len()).map(|index| pass_argument(body, symbols, here, index)).collect();
    let saved_stack = summary.grows_stack.then(|| intrinsics::stack_save(body, symbols, here));

    let is_invoke = body.opcode(call) == Opcode::INVOKE;
    let mut callee_blocks = callee.blocks(Body::ROOT);
    let last = callee_blocks
        .next()
        .and_then(|only| callee.last_op(only))
        .filter(|_| callee_blocks.next().is_none());
    let runs_straight = !is_invoke && last.is_some_and(|last| callee.opcode(last) == Opcode::RET);
    if !runs_straight && !takes_branches(body, body.region_of(block)) {
        enclose(body, call);
    }
    let block = body.block_of(call);
    if !runs_straight && block == entry {
        keep_in_entry(body, symbols, call);
    }
    // The call stays until the end, at the start of the block in which the caller goes on.
    let rest = (!runs_straight).then(|| {
        let rest = split_after(body, call);
        // Moved by itself, it leaves its debug records before the callee's code.
        body.move_op(call, Point::Start(rest));
        rest
    });

    let mut relabel = Inlined::new(
        symbols,
        symbols.cx().has_attr(symbols[symbol].notes, Name::DBG),
        // A call between described functions needs a location, and the callee may hold one.
        body.location(call).or_else(|| debug::somewhere_in(symbols, cx.function())),
    );
    let last_before = if runs_straight { body.prev_op(call) } else { body.last_op(block) };
    let start = Site { at: last_before.map_or(Point::Start(block), Point::After), like: call };
    let mut copier = Copier::new(callee, &args, &mut relabel);
    copier.copy(body, if runs_straight { here.at } else { Point::End(block) }, block);
    scopes::renew(body, symbols, &summary.restrictions, &copier.copies, start);
    let mut returns = Vec::new();
    for &(old, new) in copier.copies.iter().rev() {
        if is_frame_slot(callee, old) {
            body.move_op(new, Point::Start(entry));
            body.set_location(new, None);
        } else if body.opcode(new) == Opcode::RET {
            returns.push(new);
        } else if body.has_traits(new, Traits::CALL) && body.flags(new).tail() == Tail::May {
            // It may be handed the caller's slots, of which the callee knew nothing.
            body.set_flags(new, body.flags(new).with_tail(Tail::Unmarked));
        }
    }
    if is_invoke {
        unwind::redirect(body, symbols, call, copier.copies.iter().map(|&(_, new)| new));
    }
    saved_stack.into_iter().for_each(|saved| intrinsics::stack_restore(body, symbols, here, saved));
    join_returns(body, call, &returns, rest);
    if is_invoke {
        let normal = body.edges(call)[0];
        let (target, args) = (body.target(normal), Args::from(body.edge_args(normal)));
        append_jump(body, body.block_of(call), call, target, &args);
    }
    body.erase(call);
}

/// Moves before `call` what has its meaning only in the entry block, which is about to end there.
fn keep_in_entry(body: &mut Body, symbols: &Symbols, call: Op) {
    const BOUND: [&str; 3] =
        ["llvm.localescape", "llvm.gcroot", "llvm.experimental.convergence.entry"];
    let later: Vec<Op> =
        std::iter::successors(body.next_op(call), |&op| body.next_op(op)).collect();
    let mut before = call;
    for op in later.into_iter().rev() {
        if is_frame_slot(body, op) {
            body.move_op(op, Point::Start(body.block_of(call)));
        } else if calls_one_of(body, symbols, op, &BOUND) {
            body.move_op(op, Point::Before(before));
            before = op;
        }
    }
}

/// Puts an op into an `scf.execute_region` of its own, where it can become several blocks.
fn enclose(body: &mut Body, op: Op) {
    let wrapper = NewOp::new(Opcode::SCF_EXECUTE_REGION, Type::VOID, &[]).located_like(body, op);
    let wrapper = body.insert(Point::Before(op), wrapper);
    let results: Args = body.results(op).collect();
    for &result in &results {
        let outer = body.add_result(wrapper, body.ty(result));
        body.replace_all_uses(result, outer);
    }
    let region = body.add_region(wrapper);
    let block = body.append_block(region);
    body.move_op(op, Point::End(block));
    let end = NewOp::new(Opcode::SCF_YIELD, Type::VOID, &results).located_like(body, op);
    body.insert(Point::End(block), end);
}

/// What stands for a parameter: the argument, or for `byval`, the address of a copy.
fn pass_argument(body: &mut Body, symbols: &Symbols, site: Site, index: usize) -> Value {
    let (cx, arg) = (symbols.cx(), body.operand(site.like, index + 1));
    let attr = |key| body.as_call(symbols, site.like)?.arg_attr(index, key);
    let Some(Attr::Type(ty)) = attr(Name::BYVAL) else { return arg };
    let layout = cx.layout(ty).expect("the call was found to be legal");
    let declared = body
        .as_call(symbols, site.like)
        .and_then(|call| cx.int_attr(call.direct?.1.attrs.param(index), Name::ALIGN));
    let stated = if let Some(Attr::Int(align)) = attr(Name::ALIGN) { align } else { 1 };
    let align = layout.align.max(stated).max(declared.unwrap_or(1));
    let address = allocate_slot(body, ty, align).expect("the call stands in a block");
    let copy = Aligned { address, align };
    intrinsics::memcpy(
        body,
        symbols,
        site,
        copy,
        Aligned { address: arg, align: 1 },
        layout.store_size,
    );
    copy.address
}

/// Makes what the callee returns the call's results, going on in `rest` if the copy has blocks.
fn join_returns(body: &mut Body, call: Op, returns: &[Op], rest: Option<Block>) {
    let results: Args = body.results(call).collect();
    for (index, &result) in results.iter().enumerate() {
        let returned = match rest {
            Some(rest) => body.add_block_arg(rest, body.ty(result)),
            None => body.operand(returns[0], index),
        };
        body.replace_all_uses(result, returned);
    }
    for &ret in returns {
        if let Some(rest) = rest {
            append_jump(body, body.block_of(ret), ret, rest, &Args::from(body.operands(ret)));
        }
        body.erase(ret);
    }
}
