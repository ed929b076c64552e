//! Alias scopes that are declared in a loop, and so speak of one iteration of it.

use lapidary_analysis::{Loop, Loops, declared_scopes, scopes_in};
use lapidary_ir::{Attr, Block, Body, Constant, Dict, Md, Name, NamedAttr, Symbols, Value};
use rustc_hash::FxHashMap;

/// The callee of the ops that declare scopes, if a loop holds one.
pub(super) fn find_declarer(body: &Body, symbols: &Symbols, loops: &Loops) -> Option<Value> {
    let outermost = loops.all().filter(|&each| loops.parent(each).is_none());
    let mut ops = outermost.flat_map(|each| loops.blocks(each)).flat_map(|&block| body.ops(block));
    ops.find(|&op| declared_scopes(body, symbols, op).is_some()).map(|op| body.operand(op, 0))
}

/// Drops the notes in `blocks` that name a scope outside the loop there which declares it. Once that
/// loop is rotated, copied or deleted, nothing would say which run of the declaration they belong to.
pub(super) fn confine_scopes(body: &mut Body, loops: &Loops, declarer: Value, blocks: &[Block]) {
    let ops: Vec<_> = blocks.iter().flat_map(|&block| body.ops(block)).collect();
    // A scope that several loops declare has no home.
    let mut homes = FxHashMap::<Md, Option<Loop>>::default();
    for &op in &ops {
        if let &[callee, list] = body.operands(op)
            && callee == declarer
            && let Some(&Constant::Metadata(list)) = body.cx().as_constant(list)
            && let here @ Some(_) = loops.innermost(body.block_of(op))
        {
            for scope in scopes_in(body.cx(), list) {
                homes.entry(scope).or_insert(here).take_if(|home| Some(*home) != here);
            }
        }
    }
    if homes.is_empty() {
        return;
    }
    for op in ops {
        let (cx, notes, block) = (body.cx(), body.notes(op), body.block_of(op));
        let is_astray = |scope| {
            homes.get(&scope).is_some_and(|home| home.is_none_or(|it| !loops.contains(it, block)))
        };
        let strays = |note: &NamedAttr| match (note.key, note.value) {
            (Name::ALIAS_SCOPE | Name::NOALIAS, Attr::Metadata(list)) => {
                scopes_in(cx, list).any(is_astray)
            }
            _ => false,
        };
        if notes != Dict::EMPTY && cx.entries(notes).iter().any(strays) {
            body.set_notes(op, cx.retain_attrs(notes, |note| !strays(note)));
        }
    }
}
