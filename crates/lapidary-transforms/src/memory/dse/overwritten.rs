//! The search forward from a write for anything that can read what it wrote.

use std::sync::Arc;

use lapidary_analysis::{Alias, AliasAnalysis, Iteration, Location, Origin, Reach, Release, Span};
use lapidary_ir::{
    Attr, Block, Body, Def, DomTree, Edge, Effects, Intrinsic, Name, Op, Opcode, Table, Traits,
    Value,
};
use lapidary_pass::PassContext;
use smallvec::{SmallVec, smallvec};

use super::written_place;

/// How many ops and edges the search from one write looks at.
const MAX_STEPS: usize = 96;

/// An op that touches memory, may not continue, or ends its block.
#[derive(Clone, Copy)]
struct Step {
    op: Op,
    effects: Effects,
}

pub(in crate::memory) struct Overwrites<'a, 'b> {
    aliases: &'b AliasAnalysis<'a>,
    dominators: Arc<DomTree>,
    reach: Arc<Reach>,
    /// Those of all reachable blocks, block after block.
    steps: Vec<Step>,
    first_step: Table<Block, u32>,
    /// For an op that writes, the position of the step after it.
    next_step: Table<Op, u32>,
    writes: Vec<Op>,
}

/// What one op means for the bytes that are still to be accounted for.
enum Outcome {
    Observed,
    Gone,
    Left(Location),
}

impl<'a, 'b> Overwrites<'a, 'b> {
    /// Prepares searches, unless control can come back to a call from anywhere, as with `setjmp`.
    pub(in crate::memory) fn new(
        body: &Body,
        cx: &mut PassContext<'_>,
        aliases: &'b AliasAnalysis<'a>,
    ) -> Option<Self> {
        let dominators = cx.analysis::<DomTree>(body);
        let (mut steps, mut writes) = (Vec::new(), Vec::new());
        let mut first_step = Table::with_len(body.block_capacity());
        let mut next_step = Table::with_len(body.op_capacity());
        let matters = Effects::READ | Effects::WRITE | Effects::UNWIND | Effects::DIVERGE;
        for &block in dominators.reverse_postorder() {
            if body.is_graph_region(body.region_of(block)) {
                continue;
            }
            first_step[block] = steps.len() as u32;
            for op in body.ops(block) {
                let effects = body.effects(cx.symbols(), op);
                if effects.intersects(matters) || body.next_op(op).is_none() {
                    steps.push(Step { op, effects });
                }
                if effects.contains(Effects::PINNED)
                    && crate::memory::returns_twice(body, cx.symbols(), op)
                {
                    return None;
                }
                if effects.contains(Effects::WRITE) && body.next_op(op).is_some() {
                    next_step[op] = steps.len() as u32;
                    writes.push(op);
                }
            }
        }
        let reach = cx.analysis::<Reach>(body);
        Some(Self { aliases, dominators, reach, steps, first_step, next_step, writes })
    }

    /// The ops that write, in reverse postorder.
    pub(super) fn writes(&self) -> &[Op] {
        &self.writes
    }

    /// Whether `write` does nothing but write a place that nothing reads before it is overwritten or gone.
    pub(in crate::memory) fn is_dead(&self, body: &Body, write: Op) -> bool {
        let place = written_place(body, self.aliases, write).filter(|_| self.next_step[write] > 0);
        place.and_then(|place| self.search(body, write, place)).is_some()
    }

    fn search(&self, body: &Body, write: Op, place: Location) -> Option<()> {
        let mut pending: SmallVec<[(u32, Location); 8]> = smallvec![(self.next_step[write], place)];
        let mut entered: SmallVec<[(Block, Location); 16]> = SmallVec::new();
        let (mut budget, mut is_ever_gone) = (MAX_STEPS, false);
        while let Some((mut position, mut place)) = pending.pop() {
            let last = loop {
                budget = budget.checked_sub(1)?;
                let step = self.steps[position as usize];
                position += 1;
                if !body.is_live(step.op) {
                    continue;
                }
                match self.outcome(body, step, place) {
                    Outcome::Observed => return None,
                    Outcome::Gone => break None,
                    Outcome::Left(rest) => place = rest,
                }
                if body.next_op(step.op).is_none() {
                    break Some(step.op);
                }
            };
            is_ever_gone |= last.is_none();
            for &edge in last.map_or(&[][..], |last| body.edges(last)) {
                budget = budget.checked_sub(1)?;
                let next = (body.target(edge), self.along(body, place, edge)?);
                if !entered.contains(&next) {
                    entered.push(next);
                    pending.push((self.first_step[next.0], next.1));
                }
            }
        }
        is_ever_gone.then_some(())
    }

    /// The place as seen beyond an edge. Around a loop its address may come to mean another.
    fn along(&self, body: &Body, place: Location, edge: Edge) -> Option<Location> {
        if !self.reach.goes_back(body, edge) {
            return Some(place);
        }
        let header = body.target(edge);
        let repeats = |block| block == header || !self.dominators.dominates(block, header);
        let is_fixed = |value| body.defining_block(value).is_none_or(|block| !repeats(block));
        if is_fixed(place.base) && !matches!(place.span, Span::Element(_) | Span::Key(_)) {
            return Some(self.aliases.carried(body, place, Iteration::Of(&repeats)));
        }
        let object = self.aliases.object(body, place.base);
        (is_fixed(object) && self.aliases.origin(body, object).is_local())
            .then(|| Location::new(body, object, Span::Anywhere))
    }

    fn outcome(&self, body: &Body, Step { op, effects }: Step, place: Location) -> Outcome {
        let aliases = self.aliases;
        let gone_if = |is_gone| if is_gone { Outcome::Gone } else { Outcome::Observed };
        if body.next_op(op).is_none() && body.edges(op).is_empty() {
            return gone_if(match body.opcode(op) {
                Opcode::UNREACHABLE => true,
                Opcode::RET => body.parent_op(op).is_none() && self.dies(body, place, None),
                Opcode::RESUME => self.dies(body, place, Some(op)),
                _ => false,
            });
        }
        if effects.contains(Effects::WRITE)
            && self.ended_object(body, op).is_some_and(|ended| {
                aliases.object(body, ended) == aliases.object(body, place.base)
            })
        {
            return Outcome::Gone;
        }
        if effects.contains(Effects::READ) && aliases.may_read(body, op, place, Iteration::Same)
            || !effects.always_continues() && !self.dies(body, place, Some(op))
        {
            return Outcome::Observed;
        }
        let is_plain = effects.contains(Effects::WRITE) && !body.has_traits(op, Traits::TERMINATOR);
        let Some(written) = is_plain.then(|| written_place(body, aliases, op)).flatten() else {
            return Outcome::Left(place);
        };
        if (written.base, written.resource) == (place.base, place.resource)
            && written.size().is_some()
        {
            return uncovered(place, written).map_or(Outcome::Gone, Outcome::Left);
        }
        let is_same = aliases.object(body, written.base) == aliases.object(body, place.base)
            && aliases.alias(body, written, place, Iteration::Same) == Alias::Must;
        if is_same { Outcome::Gone } else { Outcome::Left(place) }
    }

    /// The object that an op frees, or whose lifetime it ends.
    fn ended_object(&self, body: &Body, op: Op) -> Option<Value> {
        let symbols = self.aliases.symbols();
        match body.intrinsic(symbols, op) {
            Some(Intrinsic::LifetimeEnd) => body.operands(op).last().copied(),
            None if body.opcode(op) != Opcode::STORE => {
                Some(Release::of(body, symbols, self.aliases.function(), op)?.object)
            }
            _ => None,
        }
    }

    /// Whether nobody can read a place once the function is left at `unwinding`, or else by returning.
    fn dies(&self, body: &Body, place: Location, unwinding: Option<Op>) -> bool {
        let aliases = self.aliases;
        aliases.origins(body, place.base).iter().all(|&(object, origin)| {
            match (origin, body.def(object)) {
                (Origin::Slot, _) => true,
                (Origin::Fresh, _) if unwinding.is_some() => {
                    aliases.exposure(body, object, unwinding).is_empty()
                }
                (Origin::Fresh, _) => !aliases.with_escape(body, object, |escape| escape.escapes()),
                (Origin::Restricted | Origin::Parameter, Def::Arg(_, index)) => {
                    let key = if unwinding.is_some() {
                        Name::DEAD_ON_UNWIND
                    } else {
                        Name::DEAD_ON_RETURN
                    };
                    body.cx().attr(aliases.param_attrs(index as usize), key) == Some(Attr::Unit)
                }
                _ => false,
            }
        })
    }
}

/// The bytes of `place` that `written`, which has the same base, leaves at its ends; none if it leaves none.
fn uncovered(place: Location, written: Location) -> Option<Location> {
    let range = |location: Location| {
        Some((
            i128::from(location.start),
            i128::from(location.start) + i128::from(location.size()?),
        ))
    };
    let Some(((mut start, mut end), (from, to))) = range(place).zip(range(written)) else {
        return Some(place);
    };
    if from <= start {
        start = start.max(to);
    } else if to >= end {
        end = end.min(from);
    }
    let Ok(first) = i64::try_from(start) else { return Some(place) };
    (start < end).then(|| Location {
        start: first,
        span: Span::Bytes((end - start) as u64),
        ..place
    })
}
