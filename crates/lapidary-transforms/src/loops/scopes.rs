//! Alias scopes that are declared in a loop, and so speak of one iteration of it.

use lapidary_analysis::{Loop, Loops};
use lapidary_ir::{
    Attr, Body, Constant, Context, Dict, Intrinsic, Md, MdOperand, Name, NamedAttr, Op, Symbols,
};
use rustc_hash::FxHashMap;

/// The list of scopes that an op declares.
pub(super) fn declared_by(body: &Body, symbols: &Symbols, op: Op) -> Option<Md> {
    (body.intrinsic(symbols, op)? == Intrinsic::NoAliasScopeDecl).then_some(())?;
    match body.cx().as_constant(body.operand(op, 1))? {
        &Constant::Metadata(list) => Some(list),
        _ => None,
    }
}

pub(super) fn scopes_in(cx: &Context, list: Md) -> impl Iterator<Item = Md> {
    cx.md_operands(list).iter().filter_map(|&operand| match operand {
        MdOperand::Node(scope) => Some(scope),
        _ => None,
    })
}

/// Drops the notes that name a scope outside the loop which declares it. Once that loop is rotated,
/// copied or deleted, nothing would say which run of the declaration they belong to.
pub(super) fn confine_scopes(body: &mut Body, symbols: &Symbols, loops: &Loops) {
    let cx = symbols.cx();
    // A scope that several loops declare has no home.
    let mut homes = FxHashMap::<Md, Option<Loop>>::default();
    let outermost = loops.all().filter(|&each| loops.parent(each).is_none());
    for &block in outermost.flat_map(|each| loops.blocks(each)) {
        let lists = body.ops(block).filter_map(|op| declared_by(body, symbols, op));
        for scope in lists.flat_map(|list| scopes_in(cx, list)) {
            let here = loops.innermost(block);
            homes.entry(scope).or_insert(here).take_if(|home| Some(*home) != here);
        }
    }
    if homes.is_empty() {
        return;
    }
    for op in body.all_ops().collect::<Vec<_>>() {
        let (notes, block) = (body.notes(op), body.block_of(op));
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
