//! How control and values go through the regions of scf, affine and memref.

use smallvec::smallvec;

use super::{AffineFor, AppliedMap, ScfFor};
use crate::{
    Body, CarriesValues, Name, NewOp, Op, Opcode, Point, Region, RegionFlow, Registry, Transfer,
    Transfers, Type, Value,
};

pub(super) fn register(registry: &mut Registry) {
    let choice = RegionFlow { transfers: choice, taken: chosen, most_runs: choice_runs };
    for opcode in [
        Opcode::SCF_IF,
        Opcode::AFFINE_IF,
        Opcode::SCF_INDEX_SWITCH,
        Opcode::SCF_EXECUTE_REGION,
        Opcode::MEMREF_ALLOCA_SCOPE,
    ] {
        registry.attach(opcode, choice);
        registry.attach(opcode, CarriesValues { into_regions: false, prepare: add_else });
    }
    let counted = RegionFlow {
        transfers: counted_loop,
        taken: |body, op, from, operands| {
            (from == op).then(|| Some((body.trip_count(op, operands)? == 0).into()))?
        },
        most_runs: |body, op, _, operands| body.trip_count(op, operands),
    };
    let unbounded = RegionFlow {
        transfers: while_loop,
        taken: |_, _, _, _| None,
        most_runs: |_, _, _, _| None,
    };
    let conditional = RegionFlow { taken: while_taken, ..unbounded };
    for (opcode, flow) in [
        (Opcode::SCF_FOR, counted),
        (Opcode::AFFINE_FOR, counted),
        (Opcode::SCF_WHILE, conditional),
    ] {
        registry.attach(opcode, flow);
        registry.attach(opcode, CarriesValues { into_regions: true, prepare: |_, _| {} });
    }
    for opcode in [
        Opcode::SCF_PARALLEL,
        Opcode::SCF_FORALL,
        Opcode::AFFINE_PARALLEL,
        Opcode::MEMREF_GENERIC_ATOMIC_RMW,
    ] {
        registry.attach(opcode, RegionFlow { transfers: repeated, ..unbounded });
    }
}

fn handing_on_nothing(to: Option<Region>) -> Transfer {
    Transfer { to, passed: 0..0, first_receiver: 0 }
}

/// One of the regions runs, once, and yields the results. One without a block is skipped.
fn choice(body: &Body, op: Op, from: Op) -> Transfers {
    if from == op {
        let filled = |&region| body.entry_of(region).map(|_| region);
        return body.regions(op).iter().map(filled).map(handing_on_nothing).collect();
    }
    let yielded = if body.opcode(from) == Opcode::UNKNOWN { 0 } else { body.operands(from).len() };
    smallvec![Transfer { to: None, passed: 0..yielded, first_receiver: 0 }]
}

fn chosen(body: &Body, op: Op, from: Op, operands: &[Value]) -> Option<usize> {
    let cx = body.cx();
    match body.opcode(op) {
        _ if from != op => Some(0),
        Opcode::SCF_IF => Some((body.known_number(*operands.first()?)? == 0).into()),
        Opcode::SCF_INDEX_SWITCH => {
            let cases = cx.as_ints(body.property(op, Name::CASES)?)?;
            if cases.is_empty() {
                return Some(0);
            }
            let selector = body.known_number(*operands.first()?)?;
            Some(cases.iter().position(|&case| case == selector).map_or(0, |case| case + 1))
        }
        Opcode::AFFINE_IF => {
            let set = AppliedMap::condition(body, op)?;
            let values = AppliedMap { map: &set.constraints, operands }.known_results(body);
            let mut taken = Some(0);
            for (value, &is_equality) in values.zip(&set.is_equality) {
                match value {
                    Some(value) if value < 0 || is_equality && value > 0 => return Some(1),
                    Some(_) => {}
                    None => taken = None,
                }
            }
            taken
        }
        _ => Some(0),
    }
}

fn choice_runs(body: &Body, op: Op, region: Region, operands: &[Value]) -> Option<u64> {
    let is_chosen = |index| body.regions(op).get(index) == Some(&region);
    Some(chosen(body, op, op, operands).is_none_or(is_chosen).into())
}

fn add_else(body: &mut Body, op: Op) {
    let is_affine = body.opcode(op) == Opcode::AFFINE_IF;
    if let Some(&region) = body.regions(op).last().filter(|&&last| body.entry_of(last).is_none()) {
        let block = body.append_block(region);
        let opcode = if is_affine { Opcode::AFFINE_YIELD } else { Opcode::SCF_YIELD };
        body.insert(Point::End(block), NewOp::new(opcode, Type::VOID, &[]).located_like(body, op));
    }
}

/// The op and its yield both pass the carried values: into an iteration, or else out.
fn counted_loop(body: &Body, op: Op, from: Op) -> Transfers {
    let end = body.operands(from).len();
    let passed = end.saturating_sub(body.results(op).count())..end;
    smallvec![
        Transfer {
            to: body.regions(op).first().copied(),
            passed: passed.clone(),
            first_receiver: 1
        },
        Transfer { to: None, passed, first_receiver: 0 },
    ]
}

fn while_loop(body: &Body, op: Op, from: Op) -> Transfers {
    let (region, end) = (|index| body.regions(op).get(index).copied(), body.operands(from).len());
    let to = |to, start| Transfer { to, passed: start..end, first_receiver: 0 };
    match body.opcode(from) {
        Opcode::SCF_CONDITION => smallvec![to(region(1), 1), to(None, 1)],
        _ => smallvec![to(region(0), 0)],
    }
}

fn while_taken(body: &Body, _: Op, from: Op, operands: &[Value]) -> Option<usize> {
    match body.opcode(from) {
        Opcode::SCF_CONDITION => Some((body.known_number(*operands.first()?)? == 0).into()),
        _ => Some(0),
    }
}

/// The region runs any number of times, and the op makes its arguments and the results.
fn repeated(body: &Body, op: Op, _: Op) -> Transfers {
    [body.regions(op).first().copied(), None].into_iter().map(handing_on_nothing).collect()
}

impl<'a> AppliedMap<'a> {
    /// Each result of the map, where constant operands decide it.
    pub fn known_results(self, body: &'a Body) -> impl Iterator<Item = Option<i64>> + 'a {
        let input = move |index: usize| body.known_number(*self.operands.get(index)?);
        self.map.results.iter().map(move |&result| self.map.evaluate(body.cx(), result, &input))
    }

    /// The least or the greatest result, where constant operands decide it.
    pub fn known_extreme(self, body: &Body, pick: fn(i64, i64) -> i64) -> Option<i64> {
        self.known_results(body).reduce(|first, second| Some(pick(first?, second?)))?
    }
}

impl Body {
    /// How often an `scf.for` or `affine.for` would run its region, given these operands.
    pub fn trip_count(&self, op: Op, operands: &[Value]) -> Option<u64> {
        let (distance, step): (i128, i128) = if let Some(view) = AffineFor::of(self, op) {
            let (lower, upper) = operands.split_at_checked(view.lower.operands.len())?;
            let lower =
                AppliedMap { operands: lower, ..view.lower }.known_extreme(self, i64::max)?;
            let upper =
                AppliedMap { operands: upper, ..view.upper }.known_extreme(self, i64::min)?;
            (i128::from(upper) - i128::from(lower), view.step.into())
        } else {
            let unsigned = ScfFor::of(self, op)?.unsigned;
            let &[lower, upper, step] = operands.first_chunk()?;
            if lower == upper && !self.cx().is_undef_or_poison(lower) {
                return Some(0);
            }
            let number = |value| {
                let int = self.cx().as_int(self.see_constant(value))?;
                if unsigned { int.unsigned().try_into().ok() } else { Some(int.signed()) }
            };
            match number(upper)?.checked_sub(number(lower)?)? {
                ..=0 => return Some(0),
                distance => (distance, number(step)?),
            }
        };
        (step > 0)
            .then(|| if distance > 0 { (distance - 1) / step + 1 } else { 0 })?
            .try_into()
            .ok()
    }
}
