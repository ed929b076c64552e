//! The conditionals and loops of scf and affine. Parallel loops run in order.

use lapidary_ir::dialects::{
    AffineFor, AffineParallel, AppliedMap, Reduction, ScfFor, ScfParallel,
};
use lapidary_ir::{Int, Name, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{Flow, Visit, index_datum};
use crate::data::Data;
use crate::datum::Datum;
use crate::machine::Machine;
use crate::stop::{Step, malformed, undefined, unsupported};

/// Runs one of an op's regions once.
pub(super) fn choose(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    if let Some(yielded) = visit.yielded.take() {
        return Ok(Flow::Done(yielded.values));
    }
    let chosen = match visit.body.opcode(visit.op) {
        Opcode::SCF_IF => machine.number(visit.operand(0)?, "the condition")?.is_zero().into(),
        Opcode::SCF_INDEX_SWITCH => {
            let selector = machine.index(visit.operand(0)?, "the selector of a switch")?;
            let cases = machine.cx.as_ints(visit.property(Name::CASES)?).ok_or_else(malformed)?;
            cases.iter().position(|&case| case == selector).map_or(0, |case| case + 1)
        }
        Opcode::AFFINE_IF => {
            let applied = AppliedMap::of(visit.body, visit.op).ok_or_else(malformed)?;
            let set = AppliedMap::condition(visit.body, visit.op).ok_or_else(malformed)?;
            let values = machine.evaluate(applied, &applied.map.results)?;
            let fails = |(value, &is_equality): (i64, &bool)| value < 0 || is_equality && value > 0;
            values.into_iter().zip(&set.is_equality).any(fails).into()
        }
        _ => 0,
    };
    visit.enter(chosen, Data::new())
}

pub(super) fn repeat(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    match visit.yielded.take() {
        Some(mut yielded) if visit.body.regions(visit.op).first() == Some(&yielded.region) => {
            let condition =
                machine.number(yielded.values.first().ok_or_else(malformed)?, "the condition")?;
            yielded.values.remove(0);
            if condition.is_zero() {
                Ok(Flow::Done(yielded.values))
            } else {
                visit.enter(1, yielded.values)
            }
        }
        Some(yielded) => visit.enter(0, yielded.values),
        None => visit.enter(0, visit.operands.clone()),
    }
}

/// The values that an induction variable takes.
#[derive(Clone, Copy)]
struct Span {
    first: i128,
    end: i128,
    step: i128,
}

impl Span {
    fn new(first: impl Into<i128>, end: impl Into<i128>, step: impl Into<i128>) -> Step<Self> {
        let span = Self { first: first.into(), end: end.into(), step: step.into() };
        if span.step > 0 { Ok(span) } else { Err(undefined("the step of a loop is not positive")) }
    }

    /// From the greatest of `lower` to the least of `upper`.
    fn between(lower: &[i64], upper: &[i64], step: i64) -> Step<Self> {
        let (&first, &end) = lower.iter().max().zip(upper.iter().min()).ok_or_else(malformed)?;
        Self::new(first, end, step)
    }

    fn len(self) -> u128 {
        if self.end > self.first {
            self.end.abs_diff(self.first).div_ceil(self.step as u128)
        } else {
            0
        }
    }

    fn at(self, position: u128) -> i128 {
        self.first.wrapping_add((position as i128).wrapping_mul(self.step))
    }
}

fn counter(count: u128) -> Datum {
    Int::new(128, count).into()
}

/// The number that an op keeps at `position` of its state.
fn kept(visit: &Visit, position: usize) -> u128 {
    match visit.state.get(position) {
        Some(Datum::Scalar(count)) => count.int().unsigned(),
        _ => 0,
    }
}

/// `scf.for` and `affine.for`. The state is the number of iterations that have started.
pub(super) fn count(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let (span, inits, width) = if let Some(view) = AffineFor::of(visit.body, visit.op) {
        let lower = machine.evaluate(view.lower, &view.lower.map.results)?;
        let upper = machine.evaluate(view.upper, &view.upper.map.results)?;
        (Span::between(&lower, &upper, view.step)?, view.inits, 64)
    } else {
        let view = ScfFor::of(visit.body, visit.op).ok_or_else(malformed)?;
        let mut bound = |index| machine.number(visit.operand(index)?, "a bound of a loop");
        let bounds = [bound(0)?, bound(1)?, bound(2)?];
        let read = |int: Int| if view.unsigned { int.unsigned() as i128 } else { int.signed() };
        let span = Span::new(read(bounds[0]), read(bounds[1]), read(bounds[2]))?;
        // Lowered, the loop would wrap round here rather than end.
        let beyond = span.at(span.len());
        machine.unsure |= read(Int::from_signed(bounds[0].width(), beyond)) != beyond;
        (span, view.inits, bounds[0].width())
    };
    let mut carried = match visit.yielded.take() {
        Some(yielded) => yielded.values,
        None => machine.values(inits)?,
    };
    let started = kept(visit, 0);
    if started >= span.len() {
        return Ok(Flow::Done(carried));
    }
    visit.state = [counter(started + 1)].into();
    carried.insert(0, Int::from_signed(width, span.at(started)).into());
    visit.enter(0, carried)
}

fn spans(machine: &mut Machine, visit: &Visit) -> Step<SmallVec<[Span; 4]>> {
    if let Some(view) = AffineParallel::of(visit.body, visit.op) {
        let span = |dim: usize| {
            let lower = machine.evaluate(view.lower, view.lower_groups[dim])?;
            Span::between(
                &lower,
                &machine.evaluate(view.upper, view.upper_groups[dim])?,
                view.steps[dim],
            )
        };
        return (0..view.steps.len()).map(span).collect();
    }
    let view = ScfParallel::of(visit.body, visit.op).ok_or_else(malformed)?;
    if visit.body.opcode(visit.op) == Opcode::SCF_FORALL && !view.inits.is_empty() {
        return Err(unsupported("`scf.forall` on tensors"));
    }
    let mut bounds = |values: &[Value]| machine.indices(values, "a bound of a loop");
    let (lower, upper, steps) = (bounds(&view.lower)?, bounds(&view.upper)?, bounds(&view.steps)?);
    lower
        .into_iter()
        .zip(upper)
        .zip(steps)
        .map(|((first, end), step)| Span::new(first, end, step))
        .collect()
}

/// The parallel loops. The state is the number of iterations that have started, the number of
/// totals that the last has added to, the totals, and then what that iteration yielded.
pub(super) fn sweep(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    const TOTALS: usize = 2;
    let (body, op) = (visit.body, visit.op);
    let count = body.results(op).count();
    let by_kind = AffineParallel::of(body, op).map(|view| view.reductions);
    match visit.yielded.take() {
        None => {
            let totals = match &by_kind {
                Some(kinds) => (kinds.iter().zip(body.results(op)))
                    .map(|(&kind, result)| {
                        machine
                            .build(body.ty(result), &mut |machine, ty| neutral(machine, kind, ty))
                    })
                    .collect::<Step<Data>>()?,
                None => machine.values(ScfParallel::of(body, op).ok_or_else(malformed)?.inits)?,
            };
            visit.state = [counter(0), counter(count as u128)].into_iter().chain(totals).collect();
        }
        Some(yielded) if body.regions(op).first() == Some(&yielded.region) => {
            visit.state.truncate(TOTALS + count);
            visit.state[1] = counter(0);
            visit.state.extend(yielded.values);
        }
        Some(reduced) => {
            let position = kept(visit, 1) as usize;
            visit.state[TOTALS + position] =
                reduced.values.into_iter().next().ok_or_else(malformed)?;
            visit.state[1] = counter(position as u128 + 1);
        }
    }
    for (position, result) in body.results(op).enumerate().skip(kept(visit, 1) as usize) {
        let pair = [position, count + position]
            .map(|at| visit.state.get(TOTALS + at).cloned().ok_or_else(malformed));
        let pair = pair.into_iter().collect::<Step<Data>>()?;
        let Some(kinds) = &by_kind else {
            let reduce = body.region_entry(op, 0).and_then(|block| body.last_op(block));
            let region = reduce.and_then(|reduce| body.regions(reduce).get(position));
            return Ok(Flow::Enter(*region.ok_or_else(malformed)?, pair));
        };
        visit.state[TOTALS + position] = machine.reduce(kinds[position], body.ty(result), &pair)?;
    }
    let (spans, started) = (spans(machine, visit)?, kept(visit, 0));
    let (mut rest, mut point) = (started, Data::new());
    for span in spans.iter().rev().filter(|span| span.len() > 0) {
        point.insert(0, index_datum(span.at(rest % span.len()) as i64));
        rest /= span.len();
    }
    // As a nest, the outer loops would go round for nothing, perhaps beyond any budget.
    machine.unsure |= point.len() < spans.len() && spans.iter().any(|span| span.len() > 4);
    if rest > 0 || point.len() < spans.len() {
        return Ok(Flow::Done(visit.state.iter().skip(TOTALS).take(count).cloned().collect()));
    }
    visit.state[0] = counter(started + 1);
    visit.enter(0, point)
}

impl Machine<'_> {
    /// Combines an old value with a new one.
    pub(super) fn reduce(&mut self, kind: Reduction, ty: Type, pair: &[Datum]) -> Step<Datum> {
        match kind.opcode {
            Some(opcode) => self.apply(opcode, ty, ty, pair),
            None => pair.last().cloned().ok_or_else(malformed),
        }
    }
}

/// What a reduction of no values gives.
fn neutral(machine: &mut Machine, kind: Reduction, ty: Type) -> Step<Datum> {
    let width =
        machine.scalar_width(ty).filter(|&width| width <= Int::MAX_WIDTH).ok_or_else(malformed)?;
    let float = |number| {
        machine.cx.float_kind(ty).and_then(|kind| kind.nearest_to(number)).ok_or_else(malformed)
    };
    Ok(Datum::from(match kind.opcode {
        None => return Ok(Datum::Poison),
        Some(Opcode::FMUL) => float(1.0)?,
        Some(Opcode::MAXIMUM) => float(f64::NEG_INFINITY)?,
        Some(Opcode::MINIMUM) => float(f64::INFINITY)?,
        Some(Opcode::MAXNUM | Opcode::MINNUM) => float(f64::NAN)?,
        Some(Opcode::MUL) => Int::new(width, 1),
        Some(Opcode::AND | Opcode::UMIN) => Int::all_ones(width),
        Some(Opcode::SMAX) => Int::signed_min(width),
        Some(Opcode::SMIN) => Int::signed_max(width),
        Some(_) => Int::new(width, 0),
    }))
}
