//! Restates a place, seen at the top of a block, in the values that hold on an edge into that block.

use lapidary_analysis::{Iteration, Location, Span};
use lapidary_ir::{Body, Def, Edge, Handle, Op, Opcode, Value};
use smallvec::SmallVec;

use super::Loads;

/// How many ops deep an address is restated.
const MAX_DEPTH: usize = 4;

/// How many users of a value are searched for an op that computes an address.
const MAX_USERS: usize = 32;

type Operands = SmallVec<[Value; 4]>;

impl Loads<'_> {
    /// Whether `value` is computed before the target of `edge` is entered.
    pub(super) fn is_above(&self, body: &Body, value: Value, edge: Edge) -> bool {
        let join = body.target(edge);
        body.defining_block(value)
            .is_none_or(|home| home != join && self.memory.dominators.dominates(home, join))
    }

    pub(super) fn translate(
        &self,
        body: &Body,
        mut location: Location,
        edge: Edge,
    ) -> Option<Location> {
        let aliases = &self.memory.aliases;
        let is_above = |&value: &Value| self.is_above(body, value, edge);
        let selects_alike = match location.span {
            Span::Element(op) => {
                body.is_live(op) && aliases.access(body, op)?.indices.iter().all(is_above)
            }
            Span::Key(key) => is_above(&key),
            _ => true,
        };
        if !selects_alike {
            return None;
        }
        if self.reach.goes_back(body, edge) {
            let join = body.target(edge);
            let repeats = |block| block == join || !self.memory.dominators.dominates(block, join);
            location = aliases.carried(body, location, Iteration::Of(&repeats));
        }
        if is_above(&location.base) {
            return Some(location);
        }
        let (address, bytes) = match body.defining_op(location.base) {
            Some(op) if body.opcode(op) == Opcode::GEP => {
                let operands = self.operands_on(body, op, edge, MAX_DEPTH)?;
                match body.cx().gep_offset(body.result_type(op), body.props(op), &operands[1..]) {
                    Some(bytes) => (operands[0], bytes),
                    None => match self.find_like(body, op, &operands, edge) {
                        Some(like) => (like, 0),
                        // It is not computed yet, but will come to the same.
                        None if body.operands(op).iter().all(is_above) => return Some(location),
                        None => return None,
                    },
                }
            }
            _ => (self.value_on(body, location.base, edge, MAX_DEPTH)?, 0),
        };
        let found = body.offset_from_base(address);
        let start = found.bytes.checked_add(bytes)?.checked_add(location.start)?;
        Some(Location { base: found.base, start, ..location })
    }

    fn operands_on(&self, body: &Body, op: Op, edge: Edge, depth: usize) -> Option<Operands> {
        let (operands, depth) = (body.operands(op), depth.checked_sub(1)?);
        let is_simple = operands.len() <= 4
            && body.regions(op).is_empty()
            && body.further_results(op).is_empty();
        if !is_simple || !body.info(op).effects.is_empty() || body.opcode(op) == Opcode::FREEZE {
            return None;
        }
        operands.iter().map(|&operand| self.value_on(body, operand, edge, depth)).collect()
    }

    fn value_on(&self, body: &Body, value: Value, edge: Edge, depth: usize) -> Option<Value> {
        match body.def(value) {
            _ if self.is_above(body, value, edge) => Some(value),
            Def::Arg(block, index) if block == body.target(edge) => {
                Some(body.edge_args(edge)[index as usize])
            }
            Def::Result(op, _) => {
                let operands = self.operands_on(body, op, edge, depth)?;
                let folded = body.fold_with(self.memory.aliases.symbols(), op, &operands);
                folded.or_else(|| self.find_like(body, op, &operands, edge))
            }
            _ => None,
        }
    }

    /// The result of an op that is like `op`, has these operands, promises no more, and runs before `edge`.
    fn find_like(&self, body: &Body, op: Op, operands: &[Value], edge: Edge) -> Option<Value> {
        let &variable = operands.iter().rfind(|operand| !operand.is_const())?;
        let kind = |op| (body.opcode(op), body.result_type(op), body.props(op));
        let is_like = |&other: &Op| {
            kind(other) == kind(op)
                && body.operands(other) == operands
                && body.flags(op).common_promises(body.flags(other)) == body.flags(other)
                && other.index() < self.first_new_op
                && self.memory.dominators.is_available_on(body, body.result(other), edge)
        };
        body.users(variable).take(MAX_USERS).find(is_like).map(|other| body.result(other))
    }
}
