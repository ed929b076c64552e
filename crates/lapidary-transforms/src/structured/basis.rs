//! The sizes by which `affine.delinearize_index` splits an index, and `affine.linearize_index` joins one.

use lapidary_ir::dialects::DYNAMIC;
use lapidary_ir::{Body, Name, Op, Value};

/// The sizes of all but the outermost of `count` coordinates, given the operands that follow them.
pub(crate) fn inner_basis(
    body: &Body,
    op: Op,
    mut dynamic: &[Value],
    count: usize,
) -> Option<Vec<Value>> {
    let basis = body.mixed_indices(op, Name::STATIC_BASIS, &mut dynamic)?;
    Some(basis.get((basis.len() + 1).checked_sub(count)?..)?.to_vec())
}

/// What an `affine.linearize_index` joins, and the sizes of all but the first.
pub(crate) fn coordinates(body: &Body, op: Op) -> Option<(Vec<Value>, Vec<Value>)> {
    let fixed = body.cx().as_ints(body.property(op, Name::STATIC_BASIS)?)?;
    let dynamic = fixed.iter().filter(|&&size| size == DYNAMIC).count();
    let (parts, dynamic) =
        body.operands(op).split_at(body.operands(op).len().checked_sub(dynamic)?);
    Some((parts.to_vec(), inner_basis(body, op, dynamic, parts.len())?))
}
