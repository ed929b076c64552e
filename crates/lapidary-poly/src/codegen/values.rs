//! The computation of one statement, for one iteration or a vector of them.

use lapidary_ir::{Int, NewOp, Opcode, Type, Value};
use lapidary_transforms::edit::lanes;

use super::emitter::Emitter;
use crate::model::{Node, NodeId};
use crate::program::{Leaf, Linear, Run};

/// A run whose nodes are being computed.
#[derive(Clone)]
struct Evaluation<'r> {
    run: &'r Run,
    harmless: &'r [bool],
    values: Vec<Option<Value>>,
    /// The lanes that have come this far, unless all have.
    mask: Option<Value>,
}

impl Emitter<'_> {
    pub(super) fn run(&mut self, run: &Run) {
        let (harmless, mask) = (self.operations.harmless_nodes(run), self.together.mask());
        let mut at =
            Evaluation { run, harmless: &harmless, values: vec![None; harmless.len()], mask };
        let finish = |emitter: &mut Self, at: &mut Evaluation| {
            let value = emitter.evaluate(at, run.value);
            emitter.write(&run.write, value, at.mask);
        };
        match run.guard.map(|guard| self.evaluate(&mut at, guard)) {
            Some(guard) if self.together.vector.is_none() => {
                self.when(guard, |it| finish(it, &mut at))
            }
            guard => {
                at.mask = guard.map(|guard| self.narrowed(mask, guard)).or(mask);
                finish(self, &mut at);
            }
        }
    }

    /// A condition may be poison in the lanes that do not reach it, so masks are joined by `select`.
    fn narrowed(&mut self, mask: Option<Value>, condition: Value) -> Value {
        let condition = self.spread(condition);
        let never = self.code.cx.zero(self.code.body.ty(condition));
        mask.map_or(condition, |mask| self.code.select(mask, condition, never))
    }

    fn evaluate(&mut self, at: &mut Evaluation, root: NodeId) -> Value {
        for (node, is_sure) in self.operations.needs(at.run, &[root]) {
            // What is harmless is computed ahead, so that a choice needs no branch.
            let is_ready =
                self.operations.operands(at.run, node).iter().all(|&it| at.values[it].is_some());
            if at.values[node].is_none() && (is_sure || at.harmless[node] && is_ready) {
                at.values[node] = Some(self.node(at, node));
            }
        }
        at.values[root].expect("a root is sure to be needed")
    }

    fn node(&mut self, at: &mut Evaluation, node: NodeId) -> Value {
        let (operations, run) = (self.operations, at.run);
        let given = |operand: &NodeId| at.values[*operand].expect("operands come first");
        match (&run.leaves[node], operations.node(run, node)) {
            (Leaf::Read(reference), _) => {
                let mask = if at.harmless[node] { self.together.mask() } else { at.mask };
                self.read(reference, mask)
            }
            (Leaf::Index(index), _) => self.index(index, operations.ty(run, node)),
            (Leaf::None, Node::Invariant(id)) => self.invariants[id.0],
            (Leaf::None, Node::Choose(parts)) => {
                let condition = given(&parts[0]);
                self.choose(at, condition, [parts[1], parts[2]])
            }
            (Leaf::None, Node::Compute { operands, .. }) => {
                let operation = operations.operation(run, node).expect("the node has an op");
                let operands: Vec<Value> = operands.iter().map(given).collect();
                self.compute(operation.like, operation.is_lanewise, operands)
            }
            _ => self.code.cx.zero(operations.ty(run, node)),
        }
    }

    fn index(&mut self, index: &Linear, ty: Type) -> Value {
        let (cx, mut value) = (self.code.cx, self.code.sum(index));
        let bits = cx.int_width(ty).unwrap_or(64);
        if bits != 64 {
            value =
                self.code.op(if bits < 64 { Opcode::TRUNC } else { Opcode::SEXT }, ty, &[value]);
        }
        let Some(vector) = self.together.vector.as_ref().filter(|it| index.mentions(&it.iterator))
        else {
            return value;
        };
        let (slope, count) = (index.coefficient(&vector.iterator), vector.lanes);
        let each = |lane| cx.int(ty, Int::from_signed(bits, slope.wrapping_mul(i128::from(lane))));
        let vector_type = lanes::vector_type(cx, ty, count);
        let steps = cx.aggregate(vector_type, &(0..count).map(each).collect::<Vec<_>>());
        let value = self.spread(value);
        self.code.op(Opcode::ADD, vector_type, &[value, steps])
    }

    fn compute(&mut self, like: NewOp<'static>, is_lanewise: bool, operands: Vec<Value>) -> Value {
        let count = self.together.vector.as_ref().map_or(1, |it| it.lanes);
        if !operands.iter().any(|&it| self.has_lanes(it)) {
            return self.code.imitate(NewOp { operands: &operands, ..like });
        }
        if is_lanewise {
            let operands: Vec<Value> = operands.into_iter().map(|it| self.spread(it)).collect();
            let ty = lanes::vector_type(self.code.cx, like.ty, count);
            return self.code.imitate(NewOp { operands: &operands, ty, ..like });
        }
        let here = self.code.here();
        let one_lane = |lane| {
            let each = operands.iter().map(|&operand| match self.has_lanes(operand) {
                true => lanes::extract(&mut self.code.body, &here, operand, lane),
                false => operand,
            });
            let operands: Vec<Value> = each.collect();
            self.code.imitate(NewOp { operands: &operands, ..like })
        };
        let results: Vec<Value> = (0..count).map(one_lane).collect();
        lanes::gather(&mut self.code.body, &here, &results)
    }

    fn choose(&mut self, at: &Evaluation, condition: Value, arms: [NodeId; 2]) -> Value {
        let values = match (arms.map(|arm| at.values[arm]), &self.together.vector) {
            ([Some(then), Some(otherwise)], _) => [then, otherwise],
            (_, Some(_)) => {
                let (ty, ones) = (
                    self.code.body.ty(condition),
                    self.code.cx.splat(self.code.body.ty(condition), Value::TRUE),
                );
                let conditions = [condition, self.code.op(Opcode::XOR, ty, &[condition, ones])];
                [0, 1].map(|arm| {
                    let mask = Some(self.narrowed(at.mask, conditions[arm]));
                    self.evaluate(&mut Evaluation { mask, ..at.clone() }, arms[arm])
                })
            }
            (_, None) => return self.branch(at, condition, arms),
        };
        let mut operands = [condition, values[0], values[1]];
        if operands.iter().any(|&it| self.has_lanes(it)) {
            operands = operands.map(|it| self.spread(it));
        }
        self.code.select(operands[0], operands[1], operands[2])
    }

    fn branch(&mut self, at: &Evaluation, condition: Value, arms: [NodeId; 2]) -> Value {
        let (ty, known) = (self.operations.ty(at.run, arms[0]), self.known.clone());
        let slot = self.code.slots(ty, 1);
        let arm = |emitter: &mut Self, arm| {
            let value = emitter.evaluate(&mut at.clone(), arm);
            emitter.code.store(value, slot);
            emitter.known = known.clone();
        };
        let open = self.code.open_if(condition);
        arm(self, arms[0]);
        let open = self.code.open_else(open);
        arm(self, arms[1]);
        self.code.close_if(open);
        self.code.load(ty, slot)
    }
}
