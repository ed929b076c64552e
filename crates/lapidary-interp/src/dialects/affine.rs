//! Affine maps, and the ops that compute indices.

use lapidary_ir::dialects::{AffineExpr, AppliedMap};
use lapidary_ir::{Name, Opcode, Type};

use super::{Flow, Indices, Visit, index_datum};
use crate::data::Data;
use crate::datum::{Datum, Doubt};
use crate::machine::Machine;
use crate::stop::{Step, malformed, undefined};

/// Affine arithmetic is rewritten as if it never wrapped, which is safe to assume below this.
const SAFE_MAGNITUDE: u64 = 1 << 24;

fn is_safe(index: &i64) -> bool {
    index.unsigned_abs() < SAFE_MAGNITUDE
}

impl Machine<'_> {
    /// The values of some results of a map, on which the course of the run depends.
    pub(super) fn evaluate(
        &mut self,
        applied: AppliedMap,
        results: &[AffineExpr],
    ) -> Step<Indices> {
        let inputs = self.indices(applied.operands, "an input of an affine map")?;
        self.unsure |= !inputs.iter().all(is_safe);
        let evaluate = |&result| {
            let value = applied.map.evaluate(self.cx, result, &|at| inputs.get(at).copied());
            value.ok_or_else(|| undefined("an affine division by a number that is not positive"))
        };
        results.iter().map(evaluate).collect()
    }

    /// The results of a pure op on indices: poison if an operand is, or if `compute` gives none.
    pub(super) fn compute_indices(
        &mut self,
        operands: &[Datum],
        count: usize,
        compute: impl FnOnce(&[i64]) -> Option<Indices>,
    ) -> Data {
        let number = |operand: &Datum| match operand {
            Datum::Scalar(scalar) => Some(scalar.int().signed() as i64),
            _ => None,
        };
        let inputs: Option<Indices> = operands.iter().map(number).collect();
        let Some((inputs, results)) = inputs.as_ref().zip(inputs.as_deref().and_then(compute))
        else {
            // Lowering makes a division of it, which is undefined rather than poison.
            self.unsure = true;
            return std::iter::repeat_n(Datum::Poison, count).collect();
        };
        let is_exact = operands.iter().all(Datum::is_fixed) && inputs.iter().all(is_safe);
        let results = results.into_iter().map(index_datum);
        results
            .map(|result| if is_exact { result } else { result.blurred(Doubt::MAYBE_POISON) })
            .collect()
    }
}

pub(super) fn apply(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let map = AppliedMap::of(visit.body, visit.op).ok_or_else(malformed)?.map;
    let pick = if visit.body.opcode(visit.op) == Opcode::AFFINE_MAX { i64::max } else { i64::min };
    Ok(Flow::Done(machine.compute_indices(&visit.operands, 1, |inputs| {
        let evaluate =
            |&result| map.evaluate(visit.body.cx(), result, &|at| inputs.get(at).copied());
        let extreme = map.results.iter().map(evaluate).reduce(|a, b| Some(pick(a?, b?)))??;
        Some(Indices::from_slice(&[extreme]))
    })))
}

/// The first `count` operands of an op, followed by its whole basis.
fn with_basis(machine: &mut Machine, visit: &Visit, count: usize) -> Step<Data> {
    let (indices, mut dynamic) =
        visit.body.operands(visit.op).split_at_checked(count).ok_or_else(malformed)?;
    let basis = visit.body.mixed_indices(visit.op, Name::STATIC_BASIS, &mut dynamic);
    if visit.body.result_type(visit.op) != Type::INDEX {
        return Err(malformed());
    }
    machine.values(&[indices, &basis.ok_or_else(malformed)?].concat())
}

pub(super) fn linearize(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let fixed = machine.cx.as_ints(visit.property(Name::STATIC_BASIS)?).ok_or_else(malformed)?;
    let dynamic = fixed.iter().filter(|&&size| size == lapidary_ir::dialects::DYNAMIC).count();
    let count = visit.operands.len().checked_sub(dynamic).ok_or_else(malformed)?;
    let is_disjoint = visit.body.property(visit.op, Name::DISJOINT).is_some();
    let operands = with_basis(machine, visit, count)?;
    Ok(Flow::Done(machine.compute_indices(&operands, 1, |inputs| {
        let (indices, basis) = inputs.split_at(count);
        let (mut sum, mut stride) = (0i64, 1i64);
        let mut sizes = basis.iter().rev();
        for &index in indices.iter().rev() {
            let size = sizes.next();
            if is_disjoint && size.is_some_and(|&size| !(0..size).contains(&index)) {
                return None;
            }
            sum = sum.checked_add(index.checked_mul(stride)?)?;
            stride = stride.checked_mul(*size.unwrap_or(&1))?;
        }
        Some(Indices::from_slice(&[sum]))
    })))
}

pub(super) fn delinearize(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let count = visit.body.results(visit.op).count();
    let operands = with_basis(machine, visit, 1)?;
    Ok(Flow::Done(machine.compute_indices(&operands, count, |inputs| {
        let (mut rest, mut results) = (inputs[0], Indices::new());
        for &size in inputs[1..].iter().rev().take(count.saturating_sub(1)) {
            results.push(rest.checked_rem_euclid(size).filter(|_| size > 0)?);
            rest = rest.div_euclid(size);
        }
        results.push(rest);
        results.reverse();
        Some(results)
    })))
}
