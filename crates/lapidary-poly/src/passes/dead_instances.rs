//! Drops the statement instances on which no final value depends.
//!
//! ```text
//! for i in 0..n: A[i] = f(i)        for i in m..n: A[i] = f(i)
//! for i in 0..m: A[i] = g(i)   =>   for i in 0..m: A[i] = g(i)
//! ```
//!
//! It follows reads backwards from the last writes. Every few steps the live instances are widened
//! to their affine hull, so that a chain as long as a loop ends. A call that may set `errno` is live.

use lapidary_isl::{Result, UnionMap, UnionSet};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Draft, finish, rewrite};
use crate::flow::Side;
use crate::model::ArrayId;
use crate::{ScopContext, ScopUnit};

pass! {
    /// Drops the iterations of a polyhedral model's statements on which no final value depends.
    pub struct DeadInstances("dead-instances", "polly-dce") {
        /// How many exact steps are taken before each widening.
        precise_steps: u32 = 2,
        /// The most operations that isl may spend on one region.
        budget: u64 = 1_000_000,
        /// Whether to print the model afterwards.
        print: bool = false,
    }
    const DROPPED = "Statements dropped";
    const NARROWED = "Statements that run in fewer iterations";
}

impl Pass<ScopUnit> for DeadInstances {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        rewrite(unit, cx, self.budget, |draft| {
            let live = live_instances(draft, self.precise_steps)?;
            for at in (0..draft.scop.statements.len()).rev() {
                let statement = &draft.scop.statements[at];
                let domain = live.extract_set(&statement.domain.get_space()).coalesce();
                let name = draft.name(statement.write.array);
                if draft.scop.rules_out(&domain)? {
                    draft.note(
                        DROPPED,
                        at,
                        format!("a write to '{name}' is dropped: nothing uses it"),
                    );
                    draft.scop.statements.remove(at);
                } else if !draft.scop.rules_out(&statement.domain.subtract(&domain))? {
                    draft.note(
                        NARROWED,
                        at,
                        format!("a write to '{name}' runs only where it is used"),
                    );
                    draft.scop.statements[at].domain = domain;
                }
            }
            Ok(())
        });
        finish(unit, cx, self, self.print)
    }
}

fn live_instances(draft: &Draft, precise_steps: u32) -> Result<UnionSet> {
    let (scop, space) = (&draft.scop, draft.scop.context.get_space());
    let (mut live, mut needs) = (UnionSet::empty(&space), UnionMap::empty(&space));
    for array in (0..scop.arrays.len()).map(ArrayId) {
        let writes = scop.writes_of(array);
        for read in scop.reads_of(array) {
            for (_, pairs) in scop.nearest(&read, &writes, Side::Before)?.dependences {
                needs = needs.union(&UnionMap::from_map(&pairs.reverse()));
            }
        }
        for write in &writes {
            let mut last = scop.statements[write.statement].domain.clone();
            if !draft.has_effects(write.statement) {
                if !scop[array].is_live_out() {
                    continue;
                }
                for later in writes.iter().filter(|it| it.hides) {
                    last = last.subtract(&scop.conflicts(write, later, 0).domain());
                }
            }
            live = live.union(&UnionSet::from_set(&last));
        }
    }
    let (all, mut steps) = (scop.domain(), 0);
    loop {
        let needed = live.apply(&needs);
        if needed.is_subset(&live)? {
            return Ok(live);
        }
        live = live.union(&needed).coalesce();
        steps += 1;
        if steps > precise_steps {
            (live, steps) = (live.affine_hull().intersect(&all), 0);
        }
    }
}
