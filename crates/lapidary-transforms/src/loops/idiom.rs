//! Turns the stores of a loop that fills or copies an array into `memset`, `memcpy` or `memmove`.
//!
//! The loop has a known trip count and no other way out, and nothing else in it touches what is
//! written. Nothing is done under `-fno-builtin`, or in the function of that name itself, or to a loop
//! that is marked as vectorized: those that still store single elements are too short for a call.

use lapidary_analysis::{AliasAnalysis, BulkOp, Iteration, Location, Scev, may_call_builtin};
use lapidary_ir::{Body, Effects, Intrinsic, Name, Op, Opcode, Symbols, Type, Value};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Expander, LoopContext, LoopShape, LoopUnit};
use crate::edit::intrinsics::{self, Aligned, Site};

pass! {
    /// Replaces loops that fill or copy arrays with calls.
    pub struct LoopIdiom("loop-idiom") {}
    const FILLS = "Loops turned into memset";
    const COPIES = "Loops turned into memcpy or memmove";
}

/// The most ops that touch memory in a loop that is looked at.
const MAX_ACCESSES: usize = 32;

/// An access that moves by its own size in each iteration.
#[derive(Clone, Copy)]
struct Sweep {
    op: Op,
    place: Location,
    address: Scev,
    size: Scev,
    is_downward: bool,
    align: u64,
}

/// What a sweep writes.
enum Source {
    Byte(Value),
    Copy { from: Sweep, may_overlap: bool },
}

struct Finder<'a> {
    symbols: &'a Symbols,
    shape: &'a LoopShape,
    alias: AliasAnalysis<'a>,
    accesses: Vec<Op>,
}

impl Pass<LoopUnit> for LoopIdiom {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let symbols = cx.symbols();
        let Some(shape) = unit.reshapable() else { return Ok(()) };
        if unit.hints(&shape).has(symbols.cx(), "isvectorized") {
            return Ok(());
        }
        let Some(accesses) = plain_accesses(unit, symbols, &shape) else { return Ok(()) };
        let alias = unit.aliases(symbols, &shape);
        let finder = Finder { symbols, shape: &shape, alias, accesses };
        for &op in &finder.accesses {
            let Some((to, source)) = finder.recognize(unit, op) else { continue };
            if finder.replace(unit, to, &source).is_some() {
                let (statistic, call) = if matches!(source, Source::Byte(_)) {
                    (FILLS, "fills")
                } else {
                    (COPIES, "copies")
                };
                cx.count(statistic);
                unit.remark(cx, &shape, || {
                    format!("a store is replaced by a call that {call} memory")
                });
            }
        }
        Ok(())
    }
}

/// The ops that touch memory, if the loop always runs to its latch and leaves from there.
fn plain_accesses(unit: &LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Option<Vec<Op>> {
    let body = &unit.body;
    (unit.is_innermost(shape) && shape.exit_edges.len() == 1).then(|| shape.latch_exit(body))??;
    let mut accesses = Vec::new();
    for op in unit.ops(shape) {
        let effects = body.effects(symbols, op);
        (effects.always_continues() && accesses.len() < MAX_ACCESSES).then_some(())?;
        accesses.extend(effects.intersects(Effects::READ | Effects::WRITE).then_some(op));
    }
    Some(accesses)
}

/// The byte that a value repeats.
fn repeated_byte(body: &Body, value: Value, size: u64) -> Option<Value> {
    let cx = body.cx();
    if body.ty(value) == Type::I8 || cx.is_zero(value) {
        return Some(if body.ty(value) == Type::I8 { value } else { cx.zero(Type::I8) });
    }
    let bytes = cx.as_int(value).map(|it| it.unsigned()).or(cx.as_float(value))?.to_le_bytes();
    let repeats = bytes.get(..size as usize)?.iter().all(|&byte| byte == bytes[0]);
    repeats.then(|| cx.uint(Type::I8, bytes[0].into()))
}

impl Finder<'_> {
    fn sweep(&self, unit: &mut LoopUnit, op: Op) -> Option<Sweep> {
        let mut evolution = unit.evolution(self.symbols);
        let (body, cx) = (evolution.body(), self.symbols.cx());
        let block = body.is_live(op).then(|| body.block_of(op))?;
        let graph = evolution.graph();
        (graph.loops.contains(self.shape.id, block)
            && graph.dominators.dominates(block, self.shape.latch))
        .then_some(())?;
        let (address, length, place, align) = match BulkOp::of(body, self.symbols, op) {
            Some(fill) if fill.kind == Intrinsic::Memset => {
                (fill.to, fill.length, fill.target(body), 1)
            }
            _ => {
                let access = self.alias.access(body, op)?;
                let size = cx.layout(access.ty)?.size;
                let is_dense = cx.bit_size(access.ty) == size.checked_mul(8);
                (is_dense && !cx.has_attr(body.notes(op), Name::NONTEMPORAL)).then_some(())?;
                let length = cx.uint(cx.offset_type(body.ty(access.base))?, size);
                (access.base, length, self.alias.location(body, op)?, body.flags(op).align()?)
            }
        };
        (cx.address_space(body.ty(address)) == Some(0)).then_some(())?;
        let (address, size) = (evolution.of_at(address, block)?, evolution.of_at(length, block)?);
        let (_, step) = evolution.as_recurrence(address, self.shape.id)?;
        let is_downward = step != size;
        (!is_downward || evolution.scale(step, -1) == size).then_some(Sweep {
            op,
            place,
            address,
            size,
            is_downward,
            align,
        })
    }

    /// Whether an op other than the `ignored` may do any of `access` to what a sweep covers.
    fn is_disturbed(&self, unit: &LoopUnit, sweep: Sweep, access: Effects, ignored: &[Op]) -> bool {
        let (body, contains) = (&unit.body, |block| unit.contains(self.shape, block));
        self.accesses.iter().any(|&op| {
            let effects = || self.alias.effects_on(body, op, sweep.place, Iteration::Of(&contains));
            body.is_live(op) && !ignored.contains(&op) && effects().intersects(access)
        })
    }

    fn recognize(&self, unit: &mut LoopUnit, op: Op) -> Option<(Sweep, Source)> {
        let body = &unit.body;
        let value = match body.is_live(op).then(|| body.opcode(op))? {
            Opcode::STORE => body.operand(op, 0),
            _ => BulkOp::of(body, self.symbols, op)?.from,
        };
        let is_invariant = unit.is_invariant(self.shape, value);
        let load = body.defining_op(value).filter(|&it| body.opcode(it) == Opcode::LOAD);
        (is_invariant || load.is_some() && body.opcode(op) == Opcode::STORE).then_some(())?;
        let to = self.sweep(unit, op)?;
        let any = Effects::READ | Effects::WRITE;
        if is_invariant {
            let size = unit.body.cx().layout(unit.body.ty(value))?.size;
            let byte = repeated_byte(&unit.body, value, size)?;
            return (!self.is_disturbed(unit, to, any, &[op])).then_some((to, Source::Byte(byte)));
        }
        let from = self.sweep(unit, load?).filter(|from| from.is_downward == to.is_downward)?;
        let both = [op, from.op];
        (!self.is_disturbed(unit, to, any, &both)
            && !self.is_disturbed(unit, from, Effects::WRITE, &both))
        .then_some(())?;
        let may_overlap = self.is_disturbed(unit, from, Effects::WRITE, &[from.op]);
        if may_overlap {
            // Each element must be read before the loop writes over it.
            let mut evolution = unit.evolution(self.symbols);
            let lead = evolution.subtract(from.address, to.address);
            let lead = evolution.as_number(lead)?;
            (lead != 0 && (lead < 0) == to.is_downward && unit.body.has_one_use(value))
                .then_some(())?;
        }
        Some((to, Source::Copy { from, may_overlap }))
    }

    fn replace(&self, unit: &mut LoopUnit, to: Sweep, source: &Source) -> Option<()> {
        let (name, from) = match *source {
            Source::Byte(_) => ("memset", to),
            Source::Copy { from, may_overlap } => {
                (if may_overlap { "memmove" } else { "memcpy" }, from)
            }
        };
        may_call_builtin(self.symbols, unit.function, name).then_some(())?;
        let (id, mut evolution) = (self.shape.id, unit.evolution(self.symbols));
        let count = evolution.backedge_count(id)?;
        let trips = evolution.offset(count, 1);
        let trips = evolution.truncate(trips, evolution.width(to.size));
        let length = evolution.multiply(trips, to.size)?;
        let mut lowest = |sweep: Sweep| match sweep.is_downward {
            true => evolution.at_iteration(sweep.address, id, count),
            false => evolution.as_recurrence(sweep.address, id).map(|(start, _)| start),
        };
        let parts = [lowest(to)?, lowest(from)?, length];
        parts.iter().all(|&part| unit.can_expand(part)).then_some(())?;

        let jump = self.shape.entry_jump(&unit.body);
        let mut expander = Expander::before(jump);
        let [start, read, length] = parts.map(|part| expander.expand(unit, part));
        let (body, site) = (&mut unit.body, Site { like: to.op, ..Site::before(jump) });
        let target = Aligned { address: start, align: to.align };
        match *source {
            Source::Byte(byte) => intrinsics::fill(body, self.symbols, site, target, byte, length),
            Source::Copy { may_overlap, .. } => {
                let ends = [target, Aligned { address: read, align: from.align }];
                intrinsics::copy(body, self.symbols, site, ends, length, may_overlap)
            }
        };
        body.erase(to.op);
        if from.op != to.op && body.has_no_uses(from.op) {
            body.erase(from.op);
        }
        Some(())
    }
}
