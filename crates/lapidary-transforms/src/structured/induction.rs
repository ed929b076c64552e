//! What the constant bounds of a loop say of its induction variable.

use lapidary_ir::dialects::{AffineFor, ScfFor};
use lapidary_ir::{Body, Def, Value};

/// The least and the greatest of some numbers.
pub(super) type Range = (i64, i64);

/// The values that an induction variable takes, if its loop has constant bounds and runs.
pub(super) fn induction_range(body: &Body, value: Value) -> Option<Range> {
    let Def::Arg(block, 0) = body.def(value) else { return None };
    let op = body.region_parent(body.region_of(block))?;
    let (first, step) = match ScfFor::of(body, op) {
        Some(view) if view.unsigned => return None,
        Some(view) => (body.known_number(view.lower)?, body.known_number(view.step)?),
        None => {
            let view = AffineFor::of(body, op)?;
            (view.lower.known_extreme(body, i64::max)?, view.step)
        }
    };
    let steps = i64::try_from(body.trip_count(op, body.operands(op))?.checked_sub(1)?).ok()?;
    Some((first, first.checked_add(steps.checked_mul(step)?)?))
}
