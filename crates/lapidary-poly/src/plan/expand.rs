//! Gives each iteration its own copy of a scalar or a row of scratch, so that reusing it ties no
//! iterations together. [`contract`](super::contract) later takes back what the loops do not need.

use lapidary_isl::{Dim, Expr, Result};

use super::Planner;
use super::part::Part;
use crate::model::{ArrayId, Scop, Statement};
use crate::program::{Leaf, Linear, Reference, counter_name};

/// An array that stands in for another.
#[derive(Clone)]
pub(super) struct Expansion {
    pub(super) array: ArrayId,
    pub(super) original: ArrayId,
    /// The least and the greatest subscript of each dimension.
    pub(super) extents: Vec<[Expr; 2]>,
    /// How many loops are around its deepest use.
    pub(super) depth: usize,
}

/// Whether earlier statements of the same iteration write all that each use of an array touches.
/// If it outlives the region, the first statement must write all of it.
fn is_scratch(scop: &Scop, array: ArrayId, users: &[&Statement]) -> Result<bool> {
    let is_live_out = scop[array].is_live_out();
    for (position, user) in users.iter().enumerate() {
        let write = (is_live_out && position > 0).then_some(&user.write);
        for access in user.reads().map(|it| it.1).chain(write).filter(|it| it.array == array) {
            let mut left = user.relation(scop, access);
            let writers = users[..position].iter().take(if is_live_out { 1 } else { position });
            for writer in writers.filter(|it| it.write.array == array && it.guard.is_none()) {
                let shared = writer.common_depth(user);
                let written = writer.relation(scop, &writer.write).project_out(
                    Dim::In,
                    shared,
                    writer.depth() - shared,
                );
                let written = written
                    .add_dims(Dim::In, user.depth() - shared)
                    .set_tuple_name(Dim::In, &user.name);
                left = left.subtract(&written);
            }
            if !scop.rules_out(&left.wrap())? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The constraints that pick the last iteration of a part's first loops, if those form a box.
fn last_iteration(part: &Part, outer: &[String]) -> Option<Vec<Linear>> {
    let is_alone = |sum: &&Linear| part.counters.iter().filter(|it| sum.mentions(it)).count() == 1;
    let each = outer.iter().map(|counter| {
        let bounds: Vec<_> = part.constraints.iter().filter(|it| it.mentions(counter)).collect();
        match bounds.iter().filter(|it| it.coefficient(counter) < 0).collect::<Vec<_>>()[..] {
            [upper] if upper.coefficient(counter) == -1 && bounds.iter().all(is_alone) => {
                Some(-(*upper).clone())
            }
            _ => None,
        }
    });
    each.collect()
}

impl Planner<'_> {
    pub(super) fn expansion(&self, array: ArrayId) -> Option<&Expansion> {
        self.expansions.iter().find(|it| it.array == array)
    }

    /// Whether an array stands for a scalar. Its layout is still open, and it may need no memory.
    pub(super) fn is_expanded_scalar(&self, array: ArrayId) -> bool {
        self.expansion(array).is_some_and(|it| self.operations.scop[it.original].rank() == 0)
    }

    /// Expands an array over the loops that all its uses share, if it is scratch in those.
    pub(super) fn expand(&mut self, parts: &mut Vec<Part>, original: ArrayId) -> Result<()> {
        let scop = &self.operations.scop;
        let users: Vec<_> = scop
            .statements
            .iter()
            .filter(|it| it.accesses().any(|it| it.array == original))
            .collect();
        let Some(first) =
            users.first().filter(|it| it.write.array == original && it.guard.is_none())
        else {
            return Ok(());
        };
        let outer = users.iter().map(|it| it.common_depth(first)).min().unwrap_or(0);
        let depth = users.iter().map(|it| it.depth()).max().unwrap_or(0);
        let outer: Vec<String> = (0..outer).map(counter_name).collect();
        let uses =
            || parts.iter().flat_map(|it| it.run.references()).filter(|it| it.array == original);
        let is_fixed = |it: &Reference| {
            it.subscripts
                .iter()
                .all(|sum| sum.is_plain() && !outer.iter().any(|it| sum.mentions(it)))
        };
        let is_writer = |part: &&Part| part.run.write.array == original;
        let (rank, is_live_out) = (scop[original].rank(), scop[original].is_live_out());
        // A row of scratch only stands in the way of loops that could be tiled.
        let is_worth = rank == 0 || rank == 1 && depth > 2;
        if outer.is_empty()
            || !is_worth
            || !uses().all(is_fixed)
            || !is_scratch(scop, original, &users)?
        {
            return Ok(());
        }
        let expanded = |array, iteration: &[Linear], it: &Reference| Reference {
            array,
            subscripts: [iteration, &it.subscripts].concat(),
        };
        let written = |array, it: &Part| expanded(array, &it.iteration(outer.len()), &it.run.write);
        let array = ArrayId(scop.arrays.len());
        let mut copy_out = None;
        if is_live_out {
            let is_first = |part: &&Part| scop.statements[part.run.statement].name == first.name;
            let [writer] = parts.iter().filter(is_first).collect::<Vec<_>>()[..] else {
                return Ok(());
            };
            let Some(last) = last_iteration(writer, &outer) else { return Ok(()) };
            let (mut part, write) = (writer.clone(), &writer.run.write);
            part.run = writer.run.copying(
                writer.run.value,
                Leaf::Read(written(array, writer)),
                write.clone(),
            );
            part.constraints.extend(last);
            // It comes after every statement of the iteration.
            part.time[2 * outer.len()] = Linear::from(2 * scop.statements.len() as i128 + 1);
            copy_out = Some(part);
        }
        let writes: Vec<_> =
            parts.iter().filter(is_writer).map(|it| (it, written(array, it))).collect();
        if writes.is_empty() {
            return Ok(());
        }
        let extent = |at: usize| {
            self.extent_of(
                &writes.iter().map(|it| (it.0, &it.1.subscripts[at])).collect::<Vec<_>>(),
            )
        };
        let extents = (0..outer.len() + rank).map(extent).collect::<Result<Vec<_>>>()?;
        let (stem, element) = (format!("{}_each", scop[original].name), scop[original].element);
        self.operations.scop.add_temporary(&stem, element, extents.len());
        for part in parts.iter_mut() {
            let iteration = part.iteration(outer.len());
            for reference in part.run.references_mut().filter(|it| it.array == original) {
                *reference = expanded(array, &iteration, reference);
            }
        }
        if let Some(part) = copy_out {
            let after =
                parts.iter().rposition(|it| it.run.references().any(|it| it.array == array));
            parts.insert(after.map_or(0, |it| it + 1), part);
        }
        self.expansions.push(Expansion { array, original, extents, depth });
        Ok(())
    }
}
