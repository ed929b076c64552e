//! Merges the scalars that ways copy to each other, wherever their values are never needed at once.
//! That gives back the variables of the source: `sum = 0; for (...) sum += x`.

use std::collections::BTreeSet;

use lapidary_analysis::affine::Goal;

use super::Builder;
use super::statements::{Seat, rename};
use crate::guard::Last;
use crate::model::{ArrayId, Node, Statement, Storage};

type Scalars = BTreeSet<ArrayId>;

impl Builder<'_> {
    pub(super) fn coalesce(&mut self, statements: Vec<(Seat, Statement)>) -> Vec<Statement> {
        let mut clashes = self.clashes(&statements);
        // A guard is computed even where the source does not come by, so what it reads must stay as it is.
        let pinned: Scalars = statements.iter().flat_map(|it| read_by_guard(&it.1)).collect();
        let mut copies: Vec<_> = statements
            .iter()
            .filter_map(|(_, it)| Some((it.depth(), it.write.array, it.copied()?.array)))
            .collect();
        copies.retain(|it| {
            [it.1, it.2].iter().all(|it| self.arrays[it.0].is_scalar() && !pinned.contains(it))
        });
        copies.sort_by_key(|it| std::cmp::Reverse(it.0));
        let mut merged: Vec<ArrayId> = (0..self.arrays.len()).map(ArrayId).collect();
        for (_, first, second) in copies {
            let (kept, dropped) = (merged[first.0], merged[second.0]);
            if kept != dropped && clashes[kept.0].iter().all(|it| merged[it.0] != dropped) {
                merged.iter_mut().filter(|it| **it == dropped).for_each(|it| *it = kept);
                let more = std::mem::take(&mut clashes[dropped.0]);
                clashes[kept.0].extend(more);
            }
        }
        let escaping = self.entry.escaping.iter_mut().filter_map(|last| match last {
            Last::Scalar(array) => Some(array),
            Last::Invariant(_) => None,
        });
        for array in escaping.chain(&mut self.entry.results) {
            *array = merged[array.0];
            self.arrays[array.0].storage = Storage::Scalar { escapes: true };
        }
        let mut kept: Vec<Statement> = Vec::new();
        for (_, mut statement) in statements {
            statement.accesses_mut().for_each(|it| it.array = merged[it.array.0]);
            let array = statement.write.array;
            if !self.arrays[array.0].is_scalar()
                || statement.copied().is_none_or(|it| it.array != array)
            {
                rename(&mut statement, format!("Stmt{}", kept.len()));
                kept.push(statement);
            }
        }
        kept
    }

    /// For each scalar, those that are written while it is needed, or are needed when it is written.
    fn clashes(&self, statements: &[(Seat, Statement)]) -> Vec<Scalars> {
        let outline = self.outline;
        let mut clashes = vec![Scalars::new(); self.arrays.len()];
        let mut needed = vec![Scalars::new(); outline.parts.len()];
        let mut go_back = |seat, live: &mut Scalars| {
            for (_, statement) in statements.iter().rev().filter(|it| it.0 == seat) {
                let (written, copied) =
                    (statement.write.array, statement.copied().map(|it| it.array));
                live.remove(&written);
                for &other in live.iter().filter(|&&it| Some(it) != copied) {
                    clashes[written.0].insert(other);
                    clashes[other.0].insert(written);
                }
                live.extend(
                    statement
                        .reads()
                        .map(|it| it.1.array)
                        .filter(|it| self.arrays[it.0].is_scalar()),
                );
            }
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (position, part) in outline.parts.iter().enumerate().rev() {
                let mut live = Scalars::new();
                if position + 1 == outline.parts.len() {
                    live.extend(&self.entry.results);
                    for last in &self.entry.escaping {
                        if let Last::Scalar(array) = last {
                            live.insert(*array);
                        }
                    }
                }
                for &way in &part.ways_out {
                    let mut after = match outline.ways[way].to {
                        Goal::Part(next) => needed[next].clone(),
                        Goal::Repeat(repeated) => {
                            needed[outline.loops[repeated].parts.start].clone()
                        }
                        Goal::Failure => continue,
                    };
                    go_back(Seat::Way(way), &mut after);
                    live.extend(after);
                }
                go_back(Seat::Part(position), &mut live);
                has_grown |= live != needed[position];
                needed[position] = live;
            }
        }
        clashes
    }
}

fn read_by_guard(statement: &Statement) -> Vec<ArrayId> {
    let (mut is_needed, mut read) = (vec![false; statement.nodes.len()], Vec::new());
    statement.guard.into_iter().for_each(|it| is_needed[it] = true);
    for (id, node) in statement.nodes.iter().enumerate().rev() {
        match node {
            _ if !is_needed[id] => {}
            Node::Read(access) => read.push(access.array),
            _ => node.operands().iter().for_each(|&it| is_needed[it] = true),
        }
    }
    read
}
