//! Statements that only gather values into an element, so that their instances may change places.

use lapidary_ir::{Body, Flags, Opcode};
use lapidary_isl::Result;

use crate::model::{Node, NodeId, Scop, Statement};

impl Scop {
    /// Whether a statement's instances give the same result in any order.
    pub(crate) fn is_reduction(&self, at: usize, body: &Body) -> Result<bool> {
        let statement = &self.statements[at];
        let Some(accumulator) =
            statement.accumulation(body)?.and_then(|path| path.first().copied())
        else {
            return Ok(false);
        };
        let written = statement.relation(self, &statement.write);
        for (id, read) in statement.reads().filter(|it| it.1.array == statement.write.array) {
            let overlap = || statement.relation(self, read).range().intersect(&written.range());
            if id != accumulator && !self.rules_out(&overlap())? {
                return Ok(false);
            }
        }
        Ok(!written.is_injective()?)
    }
}

impl Statement {
    /// The nodes from a read of the element that it writes to its value, if they only gather
    /// other values into that element, with one operation that can be reassociated.
    pub(crate) fn accumulation(&self, body: &Body) -> Result<Option<Vec<NodeId>>> {
        let mut reads = self.reads().filter(|it| it.1.array == self.write.array);
        let mut path = loop {
            let Some((id, read)) = reads.next() else { return Ok(None) };
            if self.is_same_element(read, &self.write)? {
                break vec![id];
            }
        };
        let mut operation = None;
        while let Some(&last) = path.last().filter(|&&last| last != self.value) {
            let mut uses = self.nodes.iter().enumerate().flat_map(|(id, node)| {
                let positions = node.operands().iter().enumerate().filter(move |it| *it.1 == last);
                positions.map(move |(position, _)| (id, position))
            });
            let (Some((user, position)), None) = (uses.next(), uses.next()) else {
                return Ok(None);
            };
            let Node::Compute { like, .. } = self.nodes[user] else { return Ok(None) };
            let step = gathers_with(body.opcode(like), body.flags(like), position);
            if step.is_none() || operation.is_some() && operation != step {
                return Ok(None);
            }
            operation = step;
            path.push(user);
        }
        let is_tested = self.guard.is_some_and(|guard| path.contains(&guard))
            || self.nodes.iter().any(|node| node.operands().contains(&self.value));
        Ok((operation.is_some() && !is_tested).then_some(path))
    }
}

/// The associative and commutative operation that an op applies to its operand at `position`.
fn gathers_with(opcode: Opcode, flags: Flags, position: usize) -> Option<Opcode> {
    use Opcode as O;
    match (opcode, position) {
        (O::ADD | O::MUL | O::AND | O::OR | O::XOR | O::SMIN | O::SMAX | O::UMIN | O::UMAX, _) => {
            Some(opcode)
        }
        (O::SUB, 0) => Some(O::ADD),
        _ if !flags.contains(Flags::REASSOC) => None,
        (O::FADD | O::FMUL | O::MINNUM | O::MAXNUM | O::MINIMUM | O::MAXIMUM, _) => Some(opcode),
        (O::FSUB, 0) | (O::FMULADD, 2) => Some(O::FADD),
        _ => None,
    }
}
