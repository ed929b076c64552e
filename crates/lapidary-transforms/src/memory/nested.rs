//! Splits a variable that nested regions touch into one variable for each region.
//!
//! ```text
//! scf.for ... {               %in = load %v
//!   store %x, %v        =>    %out = scf.for ... iter_args(%arg = %in) {
//! }                             store %arg, %v; store %x, %v; yield (load %v)
//!                             }
//!                             store %out, %v
//! ```
//!
//! The loads and stores that this adds last only until the variables are promoted.

use lapidary_ir::{Body, NewOp, Op, Opcode, Point, Region, Type, Value};
use rustc_hash::FxHashMap;

use super::promote::{Touch, Variable};

/// The ops around `inner`, innermost first, up to the region that `slot` stands in.
fn ops_between(body: &Body, slot: Op, inner: Op) -> impl Iterator<Item = Op> + '_ {
    let home = body.parent_op(slot);
    std::iter::successors(body.parent_op(inner), |&op| body.parent_op(op))
        .take_while(move |&op| Some(op) != home)
}

/// Whether the value of a slot can be brought to a touch and, if that writes, back out.
pub(super) fn can_reach(body: &Body, slot: Op, user: Op, touch: Touch) -> bool {
    !body.is_graph_region(body.region_of(body.block_of(slot)))
        && ops_between(body, slot, user).all(|op| match touch {
            Touch::Read => body.region_flow(op).is_some(),
            _ => body.carrier(op).is_some(),
        })
}

struct Splitter<'a> {
    body: &'a mut Body,
    slot: Op,
    ty: Type,
    touches: Vec<(Op, Touch)>,
}

impl Splitter<'_> {
    fn read(&mut self, before: Op) -> Value {
        let address = [self.body.result(self.slot)];
        let load =
            self.body.insert(Point::Before(before), NewOp::new(Opcode::LOAD, self.ty, &address));
        self.touches.push((load, Touch::Read));
        self.body.result(load)
    }

    fn write(&mut self, at: Point, value: Value) {
        let operands = [value, self.body.result(self.slot)];
        let store = self.body.insert(at, NewOp::new(Opcode::STORE, Type::VOID, &operands));
        self.touches.push((store, Touch::Write));
    }

    fn pass_through(&mut self, op: Op, is_written: bool) {
        let incoming = self.read(op);
        let carrier = self.body.carrier(op).filter(|_| is_written);
        let result = carrier.and_then(|_| self.body.add_carried_value(op, self.ty, incoming));
        result.into_iter().for_each(|result| self.write(Point::After(op), result));
        for region in self.body.regions(op).to_vec() {
            let Some(entry) = self.body.entry_of(region) else { continue };
            let arg = carrier.filter(|it| it.into_regions).and(self.body.block_args(entry).last());
            self.write(Point::Start(entry), arg.copied().unwrap_or(incoming));
            for exit in Vec::from_iter(self.body.region_exits(region).filter(|_| is_written)) {
                let (outgoing, last) = (self.read(exit), self.body.operands(exit).len() - 1);
                self.body.set_operand(exit, last, outgoing);
            }
        }
    }
}

/// Variables that stand for `variable`, each touched in one region only.
pub(super) fn split(body: &mut Body, variable: &Variable) -> Vec<Variable> {
    let (mut around, mut written) = (Vec::new(), FxHashMap::default());
    for &(user, touch) in &variable.touches {
        for op in ops_between(body, variable.slot, user) {
            let known = written.get(&op).copied();
            if known == Some(true) || known.is_some() && touch == Touch::Read {
                break;
            }
            around.extend(known.is_none().then_some(op));
            written.insert(op, touch != Touch::Read);
        }
    }
    let (slot, Some(ty)) = (variable.slot, variable.ty.filter(|_| !around.is_empty())) else {
        return vec![variable.clone()];
    };
    let mut splitter = Splitter { body, slot, ty, touches: variable.touches.clone() };
    around.into_iter().for_each(|op| splitter.pass_through(op, written[&op]));
    let (mut parts, mut numbers): (Vec<Variable>, FxHashMap<Region, usize>) = Default::default();
    for touch in splitter.touches {
        let number = *numbers.entry(body.region_of(body.block_of(touch.0))).or_insert_with(|| {
            parts.push(Variable { slot, ty: Some(ty), touches: Vec::new() });
            parts.len() - 1
        });
        parts[number].touches.push(touch);
    }
    parts
}
