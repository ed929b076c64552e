//! Walks up the states of memory, past the writes that leave a place alone.

use lapidary_ir::{Block, Body, Op};
use smallvec::{SmallVec, smallvec};

use super::{MemorySsa, MemoryState};
use crate::{Iteration, Location};

/// How many states one walk looks at.
const MAX_STATES: usize = 96;

impl MemorySsa<'_> {
    /// The earliest state found in which a place holds what it does before `op`.
    ///
    /// That is a write that may change the place, a join that one can reach, or where the budget ran
    /// out. It dominates `op`.
    pub fn last_change(&self, body: &Body, op: Op, location: Location) -> Option<MemoryState> {
        self.walk(body, self.before(body, op)?, location, None)
    }

    /// Whether a place holds the same before `later` as before `earlier`, which dominates it.
    pub fn is_unchanged(&self, body: &Body, location: Location, earlier: Op, later: Op) -> bool {
        let (goal, start) = (self.before(body, earlier), self.before(body, later));
        goal.is_some() && start.and_then(|start| self.walk(body, start, location, goal)) == goal
    }

    /// Whether a place holds the same before `later` as just after `write`, which dominates it.
    pub fn is_unchanged_after(
        &self,
        body: &Body,
        location: Location,
        write: Op,
        later: Op,
    ) -> bool {
        let goal = Some(MemoryState::Write(write));
        self.before(body, later).and_then(|start| self.walk(body, start, location, goal)) == goal
    }

    fn walk(
        &self,
        body: &Body,
        mut state: MemoryState,
        location: Location,
        goal: Option<MemoryState>,
    ) -> Option<MemoryState> {
        let mut budget = MAX_STATES;
        while Some(state) != goal && budget > 0 {
            budget -= 1;
            let earlier = match state {
                MemoryState::Write(op)
                    if !self.aliases.may_write(body, op, location, Iteration::Same) =>
                {
                    self.before(body, op)
                }
                MemoryState::Join(block) => self.above_join(body, block, location, &mut budget),
                _ => None,
            };
            let Some(earlier) = earlier else { break };
            state = earlier;
        }
        Some(state)
    }

    /// The state at the end of a join's dominator, if no path from there changes the place.
    fn above_join(
        &self,
        body: &Body,
        join: Block,
        location: Location,
        budget: &mut usize,
    ) -> Option<MemoryState> {
        let dominator = self.dominators.parent(join)?;
        let top = self.at_end(body, dominator)?;
        let repeats = |block| !self.dominators.dominates(block, dominator);
        let mut seen: SmallVec<[MemoryState; 32]> = smallvec![top, MemoryState::Join(join)];
        let mut next = 1;
        while let Some(&state) = seen.get(next) {
            next += 1;
            let mut add = |earlier: Option<MemoryState>| {
                *budget = budget.checked_sub(1)?;
                seen.extend(earlier.filter(|earlier| !seen.contains(earlier)));
                Some(())
            };
            match state {
                MemoryState::Join(block) => {
                    body.predecessors(block).try_for_each(|pred| add(self.at_end(body, pred)))?
                }
                MemoryState::Write(op)
                    if !self.aliases.may_write(body, op, location, Iteration::Of(&repeats)) =>
                {
                    add(self.before(body, op))?
                }
                _ => return None,
            }
        }
        Some(top)
    }
}
