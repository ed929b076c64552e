//! Drops the statements of a model that do nothing, and joins those that differ only in when they run.
//!
//! A statement does nothing if it never runs, copies an element to itself, writes what nothing
//! reads, or is overwritten within the same iteration. One with a call that may set `errno` stays.

use lapidary_isl::{Dim, Result, Set};
use lapidary_pass::{Pass, PassResult, Statistic, pass};

use super::{Draft, finish, rewrite};
use crate::model::Statement;
use crate::{ScopContext, ScopUnit};

pass! {
    /// Drops the statements of a polyhedral model that do nothing, and joins equal ones.
    pub struct Simplify("simplify", "polly-simplify") {
        /// The most operations that isl may spend on one region.
        budget: u64 = 500_000,
        /// Whether to print the model afterwards.
        print: bool = false,
    }
    const NEVER_RUN = "Statements that never run";
    const IDLE = "Copies of an element to itself";
    const UNUSED = "Statements whose value is unused";
    const OVERWRITTEN = "Statements whose value is overwritten";
    const JOINED = "Statements joined with an equal one";
}

impl Pass<ScopUnit> for Simplify {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        rewrite(unit, cx, self.budget, |draft| {
            for at in (0..draft.scop.statements.len()).rev() {
                if let Some((statistic, reason)) = why_needless(draft, at)? {
                    remove(draft, at, statistic, reason);
                }
            }
            remove_unused(draft);
            for at in (0..draft.scop.statements.len()).rev() {
                join_with_later(draft, at)?;
            }
            Ok(())
        });
        finish(unit, cx, self, self.print)
    }
}

fn remove(draft: &mut Draft, at: usize, statistic: Statistic, reason: &str) {
    let name = draft.name(draft.scop.statements[at].write.array);
    draft.note(statistic, at, format!("a write to '{name}' is dropped: {reason}"));
    draft.scop.statements.remove(at);
}

fn why_needless(draft: &Draft, at: usize) -> Result<Option<(Statistic, &'static str)>> {
    let statement = &draft.scop.statements[at];
    Ok(if statement.domain.plain_is_empty()? {
        Some((NEVER_RUN, "it never runs"))
    } else if draft.has_effects(at) {
        None
    } else if statement.is_idle_copy()? {
        Some((IDLE, "the element holds that value"))
    } else {
        is_overwritten(draft, at)?.then_some((OVERWRITTEN, "the next one overwrites it"))
    })
}

fn is_overwritten(Draft { scop, .. }: &Draft, at: usize) -> Result<bool> {
    let statement = &scop.statements[at];
    let array = statement.write.array;
    let is_harmless =
        |it: &&Statement| it.common_depth(statement) == statement.depth() && !it.reads_array(array);
    for later in scop.statements[at + 1..].iter().take_while(is_harmless) {
        if later.write.array == array
            && scop.covers(later, statement)?
            && let Some(write) = statement.adopt_access(later, &later.write)?
            && statement.is_same_element(&write, &statement.write)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Drops the writes to scalars and temporaries on which no result depends.
fn remove_unused(draft: &mut Draft) {
    let statements = &draft.scop.statements;
    let is_root =
        |&at: &usize| draft.scop[statements[at].write.array].is_live_out() || draft.has_effects(at);
    let mut pending: Vec<usize> = (0..statements.len()).filter(is_root).collect();
    let mut is_needed = vec![false; statements.len()];
    let mut is_read = vec![false; draft.scop.arrays.len()];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_needed[at], true) {
            for (_, read) in statements[at].reads() {
                if !std::mem::replace(&mut is_read[read.array.0], true) {
                    pending.extend(draft.scop.writers_of(read.array));
                }
            }
        }
    }
    for at in (0..is_needed.len()).rev().filter(|&at| !is_needed[at]) {
        remove(draft, at, UNUSED, "nothing uses it");
    }
}

fn interfere(first: &Statement, second: &Statement) -> bool {
    let touches = |it: &Statement, array| it.accesses().any(|access| access.array == array);
    touches(first, second.write.array) || touches(second, first.write.array)
}

/// Whether a statement can move past others of the same iteration: those that it has to do with
/// run only in other iterations.
fn can_pass(draft: &Draft, statement: &Statement, others: &[Statement]) -> Result<bool> {
    let depth = statement.depth();
    for other in others.iter().filter(|other| interfere(statement, other)) {
        let iterations = other.domain.project_out(Dim::SET, depth, other.depth() - depth);
        let both = statement.adopt_set(&iterations, depth).intersect(&statement.domain);
        if !draft.scop.rules_out(&both)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Joins a statement with a later one that does the same in other iterations, as the two ways
/// around a loop that may not run leave them.
fn join_with_later(draft: &mut Draft, at: usize) -> Result<()> {
    let statements = &draft.scop.statements;
    let first = &statements[at];
    let shares_loops = |&it: &usize| statements[it].common_depth(first) == first.depth();
    for later in (at + 1..statements.len()).take_while(shares_loops) {
        let second = &statements[later];
        if second.depth() != first.depth()
            || second.write.array != first.write.array
            || !first.resembles(second)
        {
            continue;
        }
        let between = &statements[at + 1..later];
        for (kept, moved) in [(at, later), (later, at)] {
            if let Some(domain) =
                joint_domain(&statements[kept], &statements[moved], &draft.scop.context)?
                && can_pass(draft, &statements[moved], between)?
                && !draft.races_with(moved, at + 1..later)?
            {
                let statement = &draft.scop.statements[kept];
                let (nodes, write) = (statement.adopt_nodes(statement)?, &statement.write);
                let (Some(nodes), Some(write)) = (nodes, statement.adopt_access(statement, write)?)
                else {
                    continue;
                };
                let statement = &mut draft.scop.statements[kept];
                (statement.nodes, statement.write, statement.domain) = (nodes, write, domain);
                remove(draft, moved, JOINED, "an equal one takes its place");
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Where either runs, if that is a simple set and `kept` does what `moved` does where that runs.
fn joint_domain(kept: &Statement, moved: &Statement, context: &Set) -> Result<Option<Set>> {
    let other = kept.adopt_set(&moved.domain, kept.depth());
    let mut functions = kept.accesses().flat_map(|access| &access.subscripts);
    if !functions.try_fold(true, |all, it| it.n_piece().map(|pieces| all && pieces == 1))?
        || !kept.domain.is_disjoint(&other)?
        || !moved.computes_like(kept)?
    {
        return Ok(None);
    }
    let Some(write) = moved.adopt_access(kept, &kept.write)? else { return Ok(None) };
    let domain =
        kept.domain.union(&other).intersect_params(context).coalesce().gist_params(context);
    Ok((moved.is_same_element(&write, &moved.write)? && domain.n_basic_set()? == 1)
        .then_some(domain))
}
