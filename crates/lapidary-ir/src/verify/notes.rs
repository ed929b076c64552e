//! The metadata attachments that passes read, or must keep in step with their edits.

use super::{Verdict, require};
use crate::{Attr, Body, MdOperand, Name, Op, Opcode};

#[inline]
pub(super) fn attachments(body: &Body, op: Op) -> Verdict {
    let cx = body.cx();
    cx.entries(body.notes(op)).iter().try_for_each(|entry| match (entry.key, entry.value) {
        (Name::RANGE, Attr::Metadata(node)) => range(body, op, cx.md_operands(node)),
        (Name::PROF, Attr::Metadata(node)) => weights(body, op, cx.md_operands(node)),
        (Name::NONNULL | Name::ALIGN | Name::DEREFERENCEABLE, Attr::Metadata(_)) => require(
            cx.address_space(body.result_type(op)).is_some(),
            "has an attachment that only a pointer can have",
        ),
        _ => Ok(()),
    })
}

fn range(body: &Body, op: Op, bounds: &[MdOperand]) -> Verdict {
    let (cx, lane) = (body.cx(), body.cx().scalar_type(body.result_type(op)));
    let fits =
        |bound: &MdOperand| matches!(*bound, MdOperand::Const(bound) if body.ty(bound) == lane);
    let are_pairs = !bounds.is_empty() && bounds.len().is_multiple_of(2);
    let is_valid = are_pairs && cx.int_width(lane).is_some() && bounds.iter().all(fits);
    require(is_valid, "needs pairs of integers of its own type as its '!range'")
}

fn weights(body: &Body, op: Op, profile: &[MdOperand]) -> Verdict {
    let [MdOperand::String(Name::BRANCH_WEIGHTS), rest @ ..] = profile else { return Ok(()) };
    let choices = match body.opcode(op) {
        Opcode::JUMP | Opcode::BR | Opcode::SWITCH | Opcode::INDIRECTBR => body.edges(op).len(),
        Opcode::SELECT => 2,
        _ => return Ok(()),
    };
    let count = rest.iter().filter(|item| matches!(item, MdOperand::Const(_))).count();
    require(count == choices, "needs one branch weight for each of its choices")
}
