//! The body of a vector loop: each needed op of the old loop, for all lanes at once.

use lapidary_ir::{Block, Body, Edge, Flags, Name, NewOp, Op, Opcode, Symbols, Type, Value};
use rustc_hash::FxHashMap;

use super::accesses::Access;
use super::plan::{Carried, Plan};
use crate::edit::intrinsics::{self, Aligned, Site};
use crate::edit::lanes::{self, vector_type};
use crate::loops::Expander;

/// The lanes in which something runs; `None` for all.
type Mask = Option<Value>;

pub(super) struct Widener<'a> {
    pub(super) symbols: &'a Symbols,
    pub(super) plan: &'a Plan,
    pub(super) lanes: u32,
    /// The ops before which code goes that runs once, and code that runs for each group.
    pub(super) before_loop: Op,
    pub(super) end: Op,
    /// The number of the group's first iteration.
    pub(super) index: Value,
    /// The first address and the step of each access that moves evenly.
    pub(super) walks: FxHashMap<Op, (Value, Value)>,
    pub(super) vectors: FxHashMap<Value, Value>,
    pub(super) masks: FxHashMap<Block, Value>,
    /// Each value that the next iteration gets as it is, with the header's argument for it and the
    /// vector of the group before.
    pub(super) handed_on: Vec<[Value; 3]>,
}

/// `number`, cut or extended with zeros to an integer type.
fn resize(body: &mut Body, at: &Expander, number: Value, ty: Type) -> Value {
    let opcode = match body.cx().int_width(body.ty(number)).cmp(&body.cx().int_width(ty)) {
        std::cmp::Ordering::Less => Opcode::ZEXT,
        std::cmp::Ordering::Equal => return number,
        std::cmp::Ordering::Greater => Opcode::TRUNC,
    };
    at.build(body, NewOp::new(opcode, ty, &[number]))
}

/// `start + step * iteration`, for an integer or a pointer.
pub(super) fn after_steps(
    body: &mut Body,
    at: &Expander,
    (start, step): (Value, Value),
    iteration: Value,
) -> Value {
    let iteration = resize(body, at, iteration, body.ty(step));
    let distance = at.binary(body, Opcode::MUL, iteration, step);
    at.advance(body, start, distance)
}

impl Widener<'_> {
    fn here(&self) -> Expander {
        Expander::before(self.end)
    }

    /// The vector for a value of the loop that has been widened, or for one from before it.
    pub(super) fn vector(&mut self, body: &mut Body, value: Value) -> Value {
        let once = Expander::before(self.before_loop);
        *self.vectors.entry(value).or_insert_with(|| lanes::splat(body, &once, value, self.lanes))
    }

    fn select(&self, body: &mut Body, operands: [Value; 3]) -> Value {
        self.here().build(body, NewOp::new(Opcode::SELECT, body.ty(operands[1]), &operands))
    }

    /// A condition may be poison in the lanes that do not reach it, so masks are joined by `select`.
    fn edge_mask(&mut self, body: &mut Body, edge: Edge) -> Mask {
        let (branch, reached) = (body.edge_op(edge), self.masks.get(&body.source(edge)).copied());
        let &[condition] = body.operands(branch) else { return reached };
        let mut taken = self.vector(body, condition);
        if body.edges(branch)[1] == edge {
            let ones = self.vector(body, Value::TRUE);
            taken = self.here().binary(body, Opcode::XOR, taken, ones);
        }
        let never = body.cx().zero(body.ty(taken));
        Some(reached.map_or(taken, |reached| self.select(body, [reached, taken, never])))
    }

    /// Widens a block other than the header's arguments. Those before it have been.
    pub(super) fn block(
        &mut self,
        body: &mut Body,
        block: Block,
        is_header: bool,
        always_runs: bool,
    ) {
        if !is_header {
            let edges = body.edges_in(block).to_vec();
            let masks: Vec<Mask> = edges.iter().map(|&edge| self.edge_mask(body, edge)).collect();
            for (index, arg) in body
                .block_args(block)
                .to_vec()
                .into_iter()
                .enumerate()
                .filter(|it| self.plan.needed.contains(&it.1))
            {
                let mut merged = None;
                for (&edge, &mask) in edges.iter().zip(&masks) {
                    let passed = self.vector(body, body.edge_args(edge)[index]);
                    merged = Some(mask.zip(merged).map_or(passed, |(mask, others)| {
                        self.select(body, [mask, passed, others])
                    }));
                }
                self.vectors.extend(merged.map(|merged| (arg, merged)));
            }
            let masks = masks.into_iter().collect::<Option<Vec<Value>>>().filter(|_| !always_runs);
            let reached = masks
                .into_iter()
                .flatten()
                .reduce(|a, b| self.here().binary(body, Opcode::OR, a, b));
            self.masks.extend(reached.map(|reached| (block, reached)));
        }
        for op in body.ops(block).collect::<Vec<Op>>() {
            let result = body.result(op);
            if self.plan.needed.contains(&result) && !self.plan.counters.contains_key(&result) {
                // What is built takes its place in the source from the op that it goes before.
                body.set_location(self.end, body.location(op));
                let vector = match self.plan.memory.accesses.get(&op) {
                    Some(&access) => self.access(body, op, access),
                    None => self.compute(body, op),
                };
                self.vectors.insert(result, vector);
            }
            for &[_, arg, earlier] in self.handed_on.iter().filter(|it| it[0] == result) {
                let (pair, last) = ([earlier, self.vectors[&result]], self.lanes - 1);
                self.vectors.insert(
                    arg,
                    lanes::shuffle_pair(body, &self.here(), pair, last..last + self.lanes),
                );
            }
        }
    }

    fn compute(&mut self, body: &mut Body, op: Op) -> Value {
        let (opcode, mut operands) = (body.opcode(op), body.operands(op).to_vec());
        for (position, operand) in operands.iter_mut().enumerate() {
            if opcode != Opcode::GEP || position == 0 || !operand.is_const() {
                *operand = self.vector(body, *operand);
            }
        }
        // A part of a total may overflow where the total did not.
        let is_part = |kind: &Carried| matches!(kind, Carried::Reduction(it) if it.chain.contains(&body.result(op)));
        let lost = match self.plan.carried.iter().any(is_part) {
            true if body.cx().float_kind(body.result_type(op)).is_none() => Flags::PROMISES,
            true => {
                Flags::NINF | Flags::NNAN.when(!matches!(opcode, Opcode::MINNUM | Opcode::MAXNUM))
            }
            false => Flags::NONE,
        };
        let new =
            NewOp::new(opcode, vector_type(body.cx(), body.result_type(op), self.lanes), &operands);
        self.here().build(body, new.flags(body.flags(op).without(lost)).props(body.props(op)))
    }

    /// Makes a load or store like `op`. Only its type of access still holds of its notes.
    fn like(&self, body: &mut Body, op: Op, ty: Type, operands: &[Value], align: u64) -> Value {
        let notes = body.cx().retain_attrs(body.notes(op), |note| note.key == Name::TBAA);
        let new = NewOp::new(body.opcode(op), ty, operands).flags(Flags::NONE.with_align(align));
        self.here().build(body, NewOp { notes, ..new })
    }

    fn address(&mut self, body: &mut Body, op: Op, lane: u32) -> Value {
        let here = self.here();
        let Some(&(start, step)) = self.walks.get(&op) else {
            let addresses = self.vector(body, body.operand(op, body.operands(op).len() - 1));
            return lanes::extract(body, &here, addresses, lane);
        };
        let first = after_steps(body, &here, (start, step), self.index);
        after_steps(body, &here, (first, step), body.cx().uint(Type::I64, lane.into()))
    }

    /// Each load of a group loads whole records, which `early-cse` shares. The last store stores them.
    fn member(
        &mut self,
        body: &mut Body,
        op: Op,
        group: &[Op],
        align: u64,
        stored: Option<Value>,
    ) -> Value {
        let (here, count, flags) = (self.here(), group.len() as u32, Flags::NONE.with_align(align));
        let address = self.address(body, group[0], 0);
        let Some(stored) = stored else {
            let ty = vector_type(body.cx(), body.result_type(op), count * self.lanes);
            let records = here.build(body, NewOp::new(Opcode::LOAD, ty, &[address]).flags(flags));
            let first = group.iter().take_while(|&&member| member != op).count() as u32;
            return lanes::shuffle(
                body,
                &here,
                records,
                (0..self.lanes).map(|lane| first + lane * count),
            );
        };
        let given = |&member: &Op| {
            if member == op {
                Some(stored)
            } else {
                self.vectors.get(&body.result(member)).copied()
            }
        };
        if let Some(members) = group.iter().map(given).collect::<Option<Vec<Value>>>() {
            let operands = [lanes::interleave(body, &here, &members, self.lanes), address];
            here.build(body, NewOp::new(Opcode::STORE, Type::VOID, &operands).flags(flags));
        }
        stored
    }

    fn access(&mut self, body: &mut Body, op: Op, access: Access) -> Value {
        let (here, count, ty) = (self.here(), self.lanes, body.result_type(op));
        let stored = access.is_store.then(|| self.vector(body, body.operand(op, 0)));
        // Lanes that the old loop skips need not be as aligned as those that it runs.
        let is_certain = !self.masks.contains_key(&body.block_of(op));
        let align = body.flags(op).align().filter(|_| is_certain).unwrap_or(1);
        if let Some(group) = self.plan.memory.group_of(op) {
            return self.member(body, op, group, align.min(access.size as u64), stored);
        }
        if !access.is_dense() {
            let distinct = if access.stride() == Some(0) { 1 } else { count };
            let mut one = |lane| {
                let address = self.address(body, op, lane);
                let operands: Vec<Value> = stored
                    .map(|it| lanes::extract(body, &here, it, lane))
                    .into_iter()
                    .chain([address])
                    .collect();
                self.like(body, op, ty, &operands, align)
            };
            let made: Vec<Value> = (0..distinct).map(&mut one).collect();
            return match (stored, &made[..]) {
                (Some(stored), _) => stored,
                (None, &[only]) => lanes::splat(body, &here, only, count),
                (None, _) => lanes::gather(body, &here, &made),
            };
        }
        let is_downward = access.stride() < Some(0);
        let turn = |body: &mut Body, vector| {
            if is_downward { lanes::shuffle(body, &here, vector, (0..count).rev()) } else { vector }
        };
        let address = self.address(body, op, if is_downward { count - 1 } else { 0 });
        let mask = self
            .masks
            .get(&body.block_of(op))
            .filter(|_| access.is_masked)
            .map(|&mask| turn(body, mask));
        let (place, site) = (Aligned { address, align }, Site::before(self.end));
        match (stored.map(|stored| turn(body, stored)), mask) {
            (Some(stored), None) => self.like(body, op, ty, &[stored, address], align),
            (Some(stored), Some(mask)) => {
                intrinsics::masked_store(body, self.symbols, site, stored, place, mask)
            }
            (None, mask) => {
                let ty = vector_type(body.cx(), ty, count);
                let loaded = match mask {
                    Some(mask) => {
                        intrinsics::masked_load(body, self.symbols, site, ty, place, mask)
                    }
                    None => self.like(body, op, ty, &[address], align),
                };
                turn(body, loaded)
            }
        }
    }
}
