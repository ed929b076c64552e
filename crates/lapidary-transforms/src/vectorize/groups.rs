//! Accesses that together cover each element of an array of records, as `a[2i]` and `a[2i + 1]` do.
//!
//! One wide access and shuffles then take the place of an access for each lane.

use lapidary_analysis::{AliasAnalysis, Iteration};
use lapidary_ir::Op;

use super::accesses::Access;
use super::plan::always_runs;
use crate::loops::{LoopShape, LoopUnit};

/// The most members of a record.
const MAX_MEMBERS: i128 = 8;

/// The accesses of the members of one record, lowest address first.
pub(super) type Group = Vec<Op>;

/// `accesses` describes `ops`, which are all of the loop's, in order.
pub(super) fn find(
    unit: &mut LoopUnit,
    aliases: &AliasAnalysis<'_>,
    shape: &LoopShape,
    ops: &[Op],
    accesses: &[Access],
) -> Vec<Group> {
    let member_count = |at: usize| {
        let Access { size, .. } = accesses[at];
        accesses[at].stride().filter(|stride| stride % size == 0).map(|stride| stride / size)
    };
    let is_fit = |&at: &usize| {
        member_count(at).is_some_and(|count| (2..=MAX_MEMBERS).contains(&count))
            && always_runs(unit, shape, unit.body.block_of(ops[at]))
    };
    let mut free: Vec<usize> = (0..ops.len()).filter(is_fit).collect();
    let mut groups = Vec::new();
    for lowest in free.clone() {
        let members = (0..member_count(lowest).unwrap_or(0)).map(|member| {
            let mut evolution = unit.evolution(aliases.symbols());
            let start =
                evolution.offset(accesses[lowest].walk?.start, member * accesses[lowest].size);
            let kind = |at: usize| {
                (
                    accesses[at].is_store,
                    accesses[at].stride(),
                    aliases.access(evolution.body(), ops[at]).map(|it| it.ty),
                )
            };
            free.iter().copied().find(|&at| {
                accesses[at].walk.is_some_and(|it| it.start == start) && kind(at) == kind(lowest)
            })
        });
        let Some(members) = members.collect::<Option<Vec<usize>>>() else { continue };
        if !accesses[lowest].is_store || can_wait(unit, aliases, shape, ops, &members) {
            free.retain(|at| !members.contains(at));
            groups.push(members.into_iter().map(|at| ops[at]).collect());
        }
    }
    groups
}

/// Whether the stores at these places in `ops` can all be made where the last of them is.
fn can_wait(
    unit: &LoopUnit,
    aliases: &AliasAnalysis<'_>,
    shape: &LoopShape,
    ops: &[Op],
    members: &[usize],
) -> bool {
    let (body, contains) = (&unit.body, |block| unit.contains(shape, block));
    let last = members.iter().copied().max().unwrap_or(0);
    members.iter().all(|&member| {
        let is_apart = |at: usize| {
            let places = aliases.location(body, ops[member]).zip(aliases.location(body, ops[at]));
            places.is_some_and(|(ours, theirs)| {
                !aliases.may_alias(body, ours, theirs, Iteration::Of(&contains))
            })
        };
        (member..last).all(|at| members.contains(&at) || is_apart(at))
    })
}
