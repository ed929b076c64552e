//! What follows from taking an edge, or from entering a region.

use lapidary_ir::{Block, Body, Edge, Flags, Int, IntPredicate, Op, Opcode, Type, Value};

use super::{Facts, Range};

/// How many ops back a condition is followed.
const MAX_DEPTH: u32 = 6;

/// The interface through which a dialect says what else holds when an op's result is true or false.
///
/// It gives values with the integer constants that they then are.
pub struct Implies(pub fn(&Body, Op, bool) -> Vec<(Value, Value)>);

impl Facts<'_> {
    /// Learns what holds when control takes an edge.
    pub(super) fn take(&mut self, body: &Body, edge: Edge) {
        let branch = body.edge_op(edge);
        match (body.opcode(branch), body.operands(branch)) {
            (Opcode::BR, &[condition]) => {
                self.assume(body, condition, body.edges(branch)[0] == edge)
            }
            (Opcode::SWITCH, [selector, cases @ ..]) => {
                let left = match (self.positions[edge] as usize).checked_sub(1) {
                    Some(case) => body.cx().as_int(cases[case]).and_then(Range::of_number),
                    None => self.range(body, *selector).map(|all| without_cases(body, all, cases)),
                };
                left.into_iter().for_each(|range| self.learn(body, *selector, range, 0));
            }
            _ => {}
        }
    }

    /// Learns the condition under which alone the region that starts with `entry` runs.
    pub(super) fn enter_region(&mut self, body: &Body, entry: Block) -> Option<()> {
        let region = body.region_of(entry);
        let op = body.region_parent(region)?;
        let (flow, &[condition]) = (body.region_flow(op)?, body.operands(op)) else { return None };
        (body.ty(condition) == Type::I1).then_some(())?;
        let never_runs =
            |&truth: &bool| (flow.most_runs)(body, op, region, &[truth.into()]) == Some(0);
        let excluded = [true, false].into_iter().find(never_runs)?;
        self.assume(body, condition, !excluded);
        Some(())
    }

    pub(super) fn assume(&mut self, body: &Body, condition: Value, truth: bool) {
        self.learn(body, condition, Range::exactly(truth.into()), 0);
    }

    /// Learns the range of a value, and what that says of those that it is computed from.
    pub(super) fn learn(&mut self, body: &Body, value: Value, range: Range, depth: u32) {
        let Some((range, op)) = self.narrow(body, value, range).zip(body.defining_op(value)) else {
            return;
        };
        if depth == MAX_DEPTH {
            return;
        }
        let (cx, opcode, depth) = (body.cx(), body.opcode(op), depth + 1);
        let truth = range.constant().filter(|_| range.width() == 1).map(Int::is_one);
        let number = |value| cx.as_int(body.see_constant(value));
        match (opcode, body.operands(op), truth) {
            (Opcode::ICMP, &[left, right], Some(truth)) => {
                let predicate = body.flags(op).int_predicate();
                let predicate = if truth { predicate } else { predicate.inverse() };
                self.learn_comparison(body, predicate, left, right, depth);
            }
            (Opcode::AND, &[left, right], _) | (Opcode::OR, &[left, right], _) => {
                // Neither operand of `and` is less than it, and neither of `or` greater.
                let order =
                    if opcode == Opcode::AND { IntPredicate::Uge } else { IntPredicate::Ule };
                for (operand, bound) in
                    [left, right].into_iter().zip([Range::satisfying(order, range); 2])
                {
                    bound.into_iter().for_each(|bound| self.learn(body, operand, bound, depth));
                }
            }
            (Opcode::SELECT, &[condition, yes, no], _) => {
                let is_excluded =
                    |arm| self.range(body, arm).is_some_and(|it| it.intersect(range).is_none());
                let (truth, arm) = match (is_excluded(yes), is_excluded(no)) {
                    (false, true) => (true, yes),
                    (true, false) => (false, no),
                    _ => return,
                };
                // An arm that is poison lies in any range, but would have made the result poison.
                self.learn(body, condition, Range::exactly(truth.into()), depth);
                self.learn(body, arm, range, depth);
            }
            (Opcode::XOR, &[x, mask], _)
                if let Some((all, mask)) = range.constant().zip(number(mask)) =>
            {
                self.learn(body, x, Range::exactly(all ^ mask), depth)
            }
            (Opcode::ADD, &[x, added], _) if let Some(added) = number(added) => {
                self.learn(body, x, range.shifted(-added), depth)
            }
            (Opcode::ZEXT | Opcode::SEXT, &[x], _) if let Some(before) = self.range(body, x) => {
                self.learn(body, x, range.unary(Opcode::TRUNC, Flags::NONE, before.width()), depth)
            }
            (Opcode::TRUNC, &[x], _) if body.flags(op).contains(Flags::NUW) => {
                let wide = self
                    .range(body, x)
                    .map(|it| range.unary(Opcode::ZEXT, Flags::NONE, it.width()));
                wide.into_iter().for_each(|wide| self.learn(body, x, wide, depth));
            }
            (_, _, Some(truth))
                if let Some(implies) = cx.registry().interface::<Implies>().get(opcode) =>
            {
                for (implied, constant) in implies.0(body, op, truth) {
                    let constant =
                        cx.as_int(constant).filter(|_| body.ty(implied) == body.ty(constant));
                    constant
                        .and_then(Range::of_number)
                        .into_iter()
                        .for_each(|it| self.learn(body, implied, it, depth));
                }
            }
            _ => {}
        }
    }

    fn learn_comparison(
        &mut self,
        body: &Body,
        predicate: IntPredicate,
        left: Value,
        right: Value,
        depth: u32,
    ) {
        for (predicate, value, bound) in
            [(predicate, left, right), (predicate.swapped(), right, left)]
        {
            let Some(bound) = self.range(body, bound) else { return };
            if let Some(range) = Range::satisfying(predicate, bound) {
                self.learn(body, value, range, depth);
            }
        }
        self.relate(predicate, left, right);
    }
}

/// `range` without the cases that lie at its ends.
fn without_cases(body: &Body, range: Range, cases: &[Value]) -> Range {
    let mut numbers: Vec<Int> = cases.iter().filter_map(|&case| body.cx().as_int(case)).collect();
    numbers.sort_by_key(|&number| (number - range.first()).unsigned());
    let without = |range: Range, &number: &Int| {
        Range::exactly(number).complement().and_then(|rest| rest.intersect(range)).unwrap_or(range)
    };
    numbers.iter().chain(numbers.iter().rev()).fold(range, without)
}
