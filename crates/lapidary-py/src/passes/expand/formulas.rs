//! Fast paths for one or more binary operators in a row.
//!
//! Where the operands of `a * b + c` may be integers or floats, each operator by itself has to test
//! them and box its result. A formula has one path for integers and one for floats, which test only
//! what comes in and box only what goes out. In between an integer may fill a word. The operators
//! stay behind it as its slow path, each with fast paths of its own.

use lapidary_ir::{Body, DomTree, Op, Opcode, Symbols, Value};
use lapidary_py_runtime::abi::Binary;
use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::{Form, Number};
use super::{Operand, Plan, Site};
use crate::dialect::Kind;
use crate::emit::Emit;
use crate::objects::Objects;
use crate::passes::results::selected;
use crate::passes::site::{Exits, test_after};
use crate::types::Types;

/// The most operators in a formula.
const MAX_STEPS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Step {
    op: Op,
    operator: Binary,
    operands: [Operand; 2],
}

impl Step {
    pub(super) fn of(symbols: &Symbols, plan: &Plan) -> Option<Self> {
        let (Kind::Binary | Kind::InPlace, &[operator, left, right]) =
            (plan.kind, &plan.operands[..])
        else {
            return None;
        };
        let operator = selected(symbols, Binary::ALL, operator.value)?;
        Some(Self { op: plan.op, operator, operands: [left, right] })
    }
}

/// Operators with nothing between them but their tests for exceptions, and `py.known`.
pub(super) struct Formula {
    steps: Vec<Step>,
    /// All the ops from the first operator to the branch after the last.
    ops: Vec<Op>,
    exits: Exits,
}

/// What a value is, apart from what has been said to be known of it.
fn origin(body: &Body, mut value: Value) -> Value {
    while let Some(&[inner, _]) = Kind::Known.operands_of(body, value) {
        value = inner;
    }
    value
}

/// The form of each step, if all have one.
fn forms(
    body: &Body,
    symbols: &Symbols,
    steps: &[Step],
    prefers_integers: bool,
) -> Option<Vec<Form>> {
    let mut made = FxHashMap::default();
    let form = |step: &Step| {
        let likely =
            step.operands.map(|it| *made.get(&origin(body, it.value)).unwrap_or(&it.likely));
        let constant = symbols.as_small(step.operands[1].value);
        let form = Form::choose(step.operator, likely, constant, prefers_integers)?;
        made.insert(body.result(step.op), form.result());
        Some(form)
    };
    steps.iter().map(form).collect()
}

/// The ways to compute some steps, in the order in which they are tried.
fn versions(body: &Body, symbols: &Symbols, steps: &[Step]) -> Vec<Vec<Form>> {
    let both = [true, false].map(|prefers_integers| forms(body, symbols, steps, prefers_integers));
    let mut versions = Vec::from_iter(both.into_iter().flatten());
    versions.dedup();
    versions
}

impl Formula {
    /// The formulas of two operators or more. The plans are in an order that follows dominance.
    pub(super) fn find_all(
        body: &Body,
        symbols: &Symbols,
        dominators: &DomTree,
        plans: &[Plan],
    ) -> Vec<Self> {
        let steps = Vec::from_iter(plans.iter().filter_map(|plan| Step::of(symbols, plan)));
        let mut unused = FxHashMap::from_iter(steps.iter().map(|&step| (step.op, step)));
        let mut formulas = Vec::new();
        for first in steps {
            if let Some(formula) = Self::longest(body, symbols, dominators, &unused, first.op) {
                formula.steps.iter().for_each(|step| _ = unused.remove(&step.op));
                formulas.push(formula);
            }
        }
        formulas
    }

    fn longest(
        body: &Body,
        symbols: &Symbols,
        dominators: &DomTree,
        unused: &FxHashMap<Op, Step>,
        first: Op,
    ) -> Option<Self> {
        let (mut steps, mut ops, mut ends, mut next) = (vec![], vec![], vec![], Some(first));
        while let Some(op) = next.filter(|_| steps.len() < MAX_STEPS) {
            if Kind::of(body, op) == Some(Kind::Known) {
                ops.push(op);
                next = body.next_op(op);
                continue;
            }
            let tested = test_after(body, body.result(op), symbols.null(), body.next_op(op));
            let Some((&step, (test, _, returned))) = unused.get(&op).zip(tested) else { break };
            steps.push(step);
            ops.extend([op, test, body.edge_op(returned)]);
            ends.push((ops.len(), returned));
            let block = body.target(returned);
            let is_straight = body.edges_in(block).len() == 1 && body.block_args(block).is_empty();
            next = body.first_op(block).filter(|_| is_straight);
        }
        (2..=steps.len()).rev().find_map(|count| {
            let (steps, (end, returned)) = (&steps[..count], ends[count - 1]);
            let ops = &ops[..end];
            // A handler may use a result too, and the fast paths do not pass through the operators.
            let is_covered = |user: Op| {
                ops.contains(&user)
                    || dominators.edge_dominates(body, returned, body.block_of(user))
            };
            let is_possible = !versions(body, symbols, steps).is_empty()
                && values(body, ops).all(|value| body.users(value).all(is_covered));
            let exits = Exits::across(ops.to_vec(), returned);
            is_possible.then(|| Self { steps: steps.to_vec(), ops: ops.to_vec(), exits })
        })
    }

    pub(super) fn expand(mut self, body: &mut Body, symbols: &Symbols) {
        for step in &mut self.steps {
            // An earlier formula may have replaced them.
            let values = &body.operands(step.op)[1..];
            step.operands.iter_mut().zip(values).for_each(|(it, &value)| it.value = value);
        }
        let goes_out =
            |&value: &Value| body.uses(value).any(|slot| self.exits.is_after(body, slot));
        let results = Vec::from_iter(values(body, &self.ops).filter(goes_out));
        let mut site = Site::new(body, symbols, self.ops[0], self.exits).giving(results);
        site.formula(&self.steps);
        site.finish();
    }
}

/// The Python values that the ops of a formula give.
fn values<'a>(body: &'a Body, ops: &'a [Op]) -> impl Iterator<Item = Value> + 'a {
    let gives_value = |&&op: &&Op| !matches!(body.opcode(op), Opcode::ICMP | Opcode::BR);
    ops.iter().filter(gives_value).map(|&op| body.result(op))
}

impl Site<'_> {
    pub(super) fn formula(&mut self, steps: &[Step]) {
        let (body, symbols, _) = self.parts();
        for forms in versions(body, symbols, steps) {
            self.case(|site| site.version(steps, &forms));
        }
    }

    fn version(&mut self, steps: &[Step], forms: &[Form]) {
        let body = &*self.body();
        let inputs =
            Vec::from_iter(steps.iter().map(|it| it.operands.map(|it| origin(body, it.value))));
        let results = Vec::from_iter(steps.iter().map(|step| body.result(step.op)));
        let mut integers = Vec::new();
        for ((step, form), inputs) in steps.iter().zip(forms).zip(&inputs) {
            let given =
                step.operands.iter().zip(inputs).map(|(&it, &value)| Operand { value, ..it });
            let is_integral = form.result() == Types::SMALL;
            integers.extend(given.filter(|it| is_integral && !results.contains(&it.value)));
        }
        self.only_integers(&integers);

        let mut made = FxHashMap::default();
        for (at, step) in steps.iter().enumerate() {
            let operands = [0, 1].map(|side| {
                let given = Operand { value: inputs[at][side], ..step.operands[side] };
                made.get(&given.value).copied().unwrap_or(Number::Boxed(given))
            });
            made.insert(results[at], self.operate(forms[at], operands));
        }
        let consumed = FxHashSet::from_iter(inputs.into_iter().flatten());
        for result in results.iter().filter(|&result| !consumed.contains(result)) {
            if let Number::Float(float, true) = made[result] {
                self.only_number(float);
            }
        }
        let given = Vec::from_iter(self.results().to_vec().into_iter().map(|result| {
            let result = origin(self.body(), result);
            made.get(&result).map_or(result, |&number| self.boxed(number))
        }));
        self.give_all(&given);
    }
}
