//! Finds the pairs of instances that must keep their order.
//!
//! Any two that touch one element count, not only neighbours in time. So edges stay right however
//! parts are split or left out.

use lapidary_ir::{Body, Flags, Opcode};
use lapidary_isl::Result;

use super::Planner;
use super::nest::{Nest, Tie};
use super::part::Part;
use crate::model::{Node, Scop, Statement};
use crate::program::Reference;

/// For each statement that only gathers into its element with an operation that can be
/// reassociated, that operation. It is `ADD` for all whose result or poison depends on the order.
pub(super) fn gatherings(scop: &Scop, body: &Body) -> Result<Vec<Option<Opcode>>> {
    let each = |statement: &Statement| {
        let Some(path) = statement.accumulation(body)? else { return Ok(None) };
        let steps = path.iter().filter_map(|&node| match statement.nodes[node] {
            Node::Compute { like, .. } => Some((body.opcode(like), body.flags(like))),
            _ => None,
        });
        let exact = [
            Opcode::SMIN,
            Opcode::SMAX,
            Opcode::UMIN,
            Opcode::UMAX,
            Opcode::AND,
            Opcode::OR,
            Opcode::XOR,
        ];
        let kinds = steps.map(|(opcode, flags)| {
            if exact.contains(&opcode) && flags == Flags::NONE { opcode } else { Opcode::ADD }
        });
        Ok(kinds.reduce(|all, it| if all == it { all } else { Opcode::ADD }))
    };
    scop.statements.iter().map(each).collect()
}

impl Planner<'_> {
    /// The operation with which a part updates its element, if any order gives the same result.
    fn exact_gathering(&self, part: &Part) -> Option<Opcode> {
        let (run, statement) = (&part.run, &self.operations.scop.statements[part.run.statement]);
        let is_whole = run.leaves[statement.value] == crate::program::Leaf::None;
        let is_read_once = run.reads().filter(|it| *it.1 == run.write).count() == 1;
        self.gatherings[run.statement].filter(|&it| it != Opcode::ADD && is_whole && is_read_once)
    }

    fn tie(&self, [from, to]: [&Part; 2], references: [&Reference; 2]) -> Tie {
        let loops = |part| self.source_loops(part);
        let gathering = self.exact_gathering(from);
        if references == [&from.run.write, &to.run.write]
            && gathering.is_some()
            && gathering == self.exact_gathering(to)
        {
            Tie::Loose
        } else if self.is_expanded_scalar(references[0].array)
            && self.expansion(references[0].array).is_some_and(|it| it.depth == loops(from).len())
            && loops(from) == loops(to)
            && from.constraints == to.constraints
        {
            Tie::Glued
        } else {
            Tie::Ordered
        }
    }

    /// The nest of some parts, with all its edges.
    pub(super) fn connect(&self, parts: Vec<Part>) -> Result<Nest> {
        let mut nest = Nest::new(parts.clone())?;
        for (first, from) in parts.iter().enumerate() {
            for (second, to) in parts.iter().enumerate() {
                let written = to.references().into_iter().map(|it| [&from.run.write, it]);
                let read = from.references().into_iter().filter(|it| **it != from.run.write);
                for pair in written
                    .chain(read.map(|it| [it, &to.run.write]))
                    .filter(|it| it[0].array == it[1].array)
                {
                    nest.connect(
                        self.solver,
                        &self.known,
                        ([first, second], Some(pair), self.tie([from, to], pair)),
                    )?;
                }
                if self.operations.race_for_errno(&from.run, &to.run) {
                    nest.connect(self.solver, &self.known, ([first, second], None, Tie::Ordered))?;
                }
            }
        }
        Ok(nest)
    }
}
