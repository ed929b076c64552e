//! Block arguments that are unused, always the same value, or the twin of another.

use lapidary_ir::{Block, Body, Flags, Opcode, Value};
use smallvec::SmallVec;

/// How many earlier arguments each is compared with.
const MAX_TWINS: usize = 16;

/// Removes the arguments of a block that it can do without. Returns whether there were any.
pub(super) fn simplify(body: &mut Body, block: Block) -> bool {
    let is_opaque = |&edge| body.opcode(body.edge_op(edge)) == Opcode::UNKNOWN;
    if body.block_args(block).is_empty()
        || body.is_entry(block)
        || body.edges_in(block).iter().any(is_opaque)
    {
        return false;
    }
    let mut doomed: SmallVec<[bool; 16]> = SmallVec::new();
    for index in 0..body.block_args(block).len() {
        let arg = body.block_args(block)[index];
        if let Some(same) =
            only_value(body, block, index).or_else(|| twin(body, block, index, &doomed))
        {
            body.replace_all_uses(arg, same);
        }
        doomed.push(body.is_unused(arg));
    }
    // Replacing a later argument may have given an earlier one a use.
    doomed
        .iter_mut()
        .zip(body.block_args(block))
        .for_each(|(doomed, &arg)| *doomed &= body.is_unused(arg));
    let mut verdicts = doomed.iter();
    body.remove_block_args(block, |_| verdicts.next() == Some(&true));
    doomed.contains(&true)
}

fn incoming(body: &Body, block: Block, index: usize) -> impl Iterator<Item = Value> {
    body.edges_in(block).iter().map(move |&edge| body.edge_args(edge)[index])
}

fn only_value(body: &Body, block: Block, index: usize) -> Option<Value> {
    let (cx, arg) = (body.cx(), body.block_args(block)[index]);
    let (mut only, mut has_undef, mut has_poison) = (None, false, false);
    for passed in incoming(body, block, index).filter(|&passed| passed != arg) {
        if cx.is_undef_or_poison(passed) {
            *(if cx.is_undef(passed) { &mut has_undef } else { &mut has_poison }) = true;
        } else if *only.get_or_insert(passed) != passed {
            return None;
        }
    }
    let Some(only) = only else {
        return Some(if has_undef { cx.undef(body.ty(arg)) } else { cx.poison(body.ty(arg)) });
    };
    // A value that some edge does not pass need not be available here, and must be no worse than `undef`.
    let is_everywhere = only.is_const()
        || body.defining_block(only).is_some_and(|home| {
            body.is_entry(home) && body.opcode_of(only) != Some(Opcode::INVOKE)
        });
    let fills_gaps = is_everywhere && (!has_undef || body.is_well_defined(only));
    (fills_gaps || !(has_undef || has_poison)).then_some(only)
}

fn twin(body: &Body, block: Block, index: usize, doomed: &[bool]) -> Option<Value> {
    let args = body.block_args(block);
    let is_twin = |&other: &usize| {
        !doomed[other]
            && body.arg_info(args[other]).flags.without(body.arg_info(args[index]).flags)
                == Flags::NONE
            && incoming(body, block, other).eq(incoming(body, block, index))
    };
    (index.saturating_sub(MAX_TWINS)..index).find(is_twin).map(|other| args[other])
}
