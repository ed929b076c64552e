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

use std::collections::BTreeMap;

use lapidary_ir::{Body, Handle, NewOp, Op, Opcode, Point, Region, Type, Value};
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

    /// `carried` is the result that is kept for the variable, and how many more follow it.
    fn pass_through(&mut self, op: Op, carried: Option<(Value, usize)>) {
        let incoming = self.read(op);
        let following = carried.map(|(_, following)| following);
        let enters = following.filter(|_| self.body.carrier(op).is_some_and(|it| it.into_regions));
        let pass = |body: &mut Body, place: Op, following: usize, value: Value| {
            body.set_operand(place, body.operands(place).len() - 1 - following, value);
        };
        enters.into_iter().for_each(|following| pass(self.body, op, following, incoming));
        carried.into_iter().for_each(|(result, _)| self.write(Point::After(op), result));
        for region in self.body.regions(op).to_vec() {
            let Some(entry) = self.body.entry_of(region) else { continue };
            let arg =
                enters.and_then(|following| self.body.block_args(entry).iter().nth_back(following));
            self.write(Point::Start(entry), arg.copied().unwrap_or(incoming));
            let Some(following) = following else { continue };
            for exit in Vec::from_iter(self.body.region_exits(region)) {
                let outgoing = self.read(exit);
                pass(self.body, exit, following, outgoing);
            }
        }
    }
}

/// The ops in whose regions a variable is touched, each with whether it is written there.
fn ops_around(body: &Body, variable: &Variable) -> Vec<(Op, bool)> {
    let (mut around, mut written) = (Vec::new(), FxHashMap::default());
    for &(user, touch) in variable.touches.iter().filter(|_| variable.ty.is_some()) {
        for op in ops_between(body, variable.slot, user) {
            let known = written.get(&op).copied();
            if known == Some(true) || known.is_some() && touch == Touch::Read {
                break;
            }
            around.extend(known.is_none().then_some(op));
            written.insert(op, touch != Touch::Read);
        }
    }
    around.into_iter().map(|op| (op, written[&op])).collect()
}

/// Variables that stand for these, each touched in one region only.
pub(super) fn split(body: &mut Body, variables: &[Variable]) -> Vec<Variable> {
    let arounds: Vec<_> = variables.iter().map(|variable| ops_around(body, variable)).collect();
    // Each op grows once, since that copies its operands.
    let mut wanted: BTreeMap<usize, (Op, Vec<(Type, Value)>)> = BTreeMap::new();
    for (variable, around) in variables.iter().zip(&arounds) {
        for &(op, _) in around.iter().filter(|(_, is_written)| *is_written) {
            let blank = variable.ty.map(|ty| (ty, body.cx().poison(ty)));
            wanted.entry(op.index()).or_insert((op, Vec::new())).1.extend(blank);
        }
    }
    let mut spare: FxHashMap<Op, _> = (wanted.into_values())
        .filter_map(|(op, added)| Some((op, body.add_carried_values(op, &added)?.into_iter())))
        .collect();
    let mut parts = Vec::new();
    for (variable, around) in variables.iter().zip(arounds) {
        let (slot, Some(ty)) = (variable.slot, variable.ty.filter(|_| !around.is_empty())) else {
            parts.push(variable.clone());
            continue;
        };
        let mut splitter = Splitter { body, slot, ty, touches: variable.touches.clone() };
        for (op, is_written) in around {
            let results = spare.get_mut(&op).filter(|_| is_written);
            splitter.pass_through(op, results.and_then(|left| Some((left.next()?, left.len()))));
        }
        let mut numbers: FxHashMap<Region, usize> = FxHashMap::default();
        for touch in splitter.touches {
            let number =
                *numbers.entry(body.region_of(body.block_of(touch.0))).or_insert_with(|| {
                    parts.push(Variable { slot, ty: Some(ty), touches: Vec::new() });
                    parts.len() - 1
                });
            parts[number].touches.push(touch);
        }
    }
    parts
}
