//! Branch weights: the `!prof` note that says how often each edge is taken.

use lapidary_ir::{Attr, Body, MdKind, MdOperand, Name, NamedAttr, Op, Type};

/// Gives the edges of a branch, or the arms of a `select`, weights that the programmer expects.
pub(crate) fn set_expected(body: &mut Body, op: Op, weights: impl Iterator<Item = u32>) {
    let cx = body.cx();
    let tags = [Name::BRANCH_WEIGHTS, cx.name("expected")].map(MdOperand::String);
    let weights = weights.map(|weight| MdOperand::Const(cx.uint(Type::I32, weight.into())));
    set_operands(body, op, tags.into_iter().chain(weights).collect());
}

fn set_operands(body: &mut Body, op: Op, operands: Box<[MdOperand]>) {
    let note = NamedAttr::new(Name::PROF, Attr::Metadata(body.cx().md(MdKind::Tuple(operands))));
    body.set_notes(op, body.cx().with_entry(body.notes(op), note));
}

/// Rearranges the weights of an op, if it has any: edge `n` gets that of the edge `order[n]`.
pub(crate) fn reorder(body: &mut Body, op: Op, order: impl Iterator<Item = usize>) {
    let cx = body.cx();
    let Some(node) = cx.md_attr(body.notes(op), Name::PROF) else { return };
    let operands = cx.md_operands(node);
    let (tags, weights) = operands.split_at(
        operands.iter().take_while(|operand| matches!(operand, MdOperand::String(_))).count(),
    );
    let reordered = tags.iter().map(Some).chain(order.map(|old| weights.get(old)));
    match reordered.map(Option::<&MdOperand>::copied).collect() {
        Some(operands) => set_operands(body, op, operands),
        None => body.set_notes(op, cx.retain_attrs(body.notes(op), |note| note.key != Name::PROF)),
    }
}

/// Exchanges the two weights of an op.
pub(crate) fn swap(body: &mut Body, op: Op) {
    reorder(body, op, [1, 0].into_iter());
}
