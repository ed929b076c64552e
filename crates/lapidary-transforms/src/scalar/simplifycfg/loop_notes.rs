//! The `!llvm.loop` note, which hangs on the branches that close a loop.
//!
//! Its pragmas, such as `mustprogress`, must never come to speak of another loop. With debug
//! information every loop has a note of the lines that it spans, and that alone decides nothing.

use lapidary_ir::{Block, Body, Md, MdOperand, Name, NamedAttr, Op, Table};

/// The note of a branch, if it says more than where the loop is.
pub(crate) fn pragmas(body: &Body, branch: Op) -> Option<Md> {
    let cx = body.cx();
    let note = cx.md_attr(body.notes(branch), Name::LOOP)?;
    let is_place = |operand: &MdOperand| match *operand {
        MdOperand::Node(node) => node == note || cx.source_location(node).is_some(),
        _ => false,
    };
    (!cx.md_operands(note).iter().all(is_place)).then_some(note)
}

/// Gives `to` the note of `from`, whose back edge it is about to take over. Returns false,
/// having done nothing, if it closes a loop already whose pragmas differ.
pub(super) fn take_over(body: &mut Body, is_header: &Table<Block, bool>, from: Op, to: Op) -> bool {
    let closes_loop = |&edge| is_header[body.target(edge)];
    if pragmas(body, from) != pragmas(body, to) && body.edges(to).iter().any(closes_loop) {
        return false;
    }
    let cx = body.cx();
    let notes = match cx.attr(body.notes(from), Name::LOOP) {
        Some(note) => cx.with_entry(body.notes(to), NamedAttr::new(Name::LOOP, note)),
        None => cx.retain_attrs(body.notes(to), |note| note.key != Name::LOOP),
    };
    body.set_notes(to, notes);
    true
}
