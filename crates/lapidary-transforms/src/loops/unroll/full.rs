//! Full unrolling, priced by running the loop on the constants that are known.

use lapidary_ir::{Block, Edge, NewOp, OP_COST, Op, Opcode, Point, Symbols, Target, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{PRAGMA_LIMIT, Wish};
use crate::edit::cfg::{Args, keep_only_edge};
use crate::loops::{LoopContext, LoopShape, LoopUnit};

/// The most iterations that are unrolled without a pragma.
const MAX_TRIPS: u64 = 64;

/// The most iterations that are unrolled when the loop may end sooner.
const MAX_UNCERTAIN_TRIPS: u64 = 8;

/// The most by which folding raises the threshold.
const MAX_BOOST: u32 = 4;

pub(super) fn unroll(
    unit: &mut LoopUnit,
    cx: &mut LoopContext,
    shape: &LoopShape,
    wish: Wish,
    threshold: u32,
) -> Option<()> {
    let symbols = cx.symbols();
    let mut evolution = unit.evolution(symbols);
    let trips = evolution.max_backedge_count(shape.id)?.checked_add(1)?;
    let exits = evolution.exit_counts(shape.id);
    let is_last = |count| evolution.as_number(count) == Some(i128::from(trips) - 1);
    let counted = exits.iter().find(|exit| exit.count.is_some_and(is_last)).map(|exit| exit.edge);
    let is_forced = match wish {
        Wish::By(factor) => (factor >= trips).then_some(true)?,
        _ => wish != Wish::None && counted.is_some(),
    };
    let most_trips = match counted {
        _ if is_forced => PRAGMA_LIMIT.into(),
        Some(_) => MAX_TRIPS,
        None => MAX_UNCERTAIN_TRIPS,
    };
    (trips <= most_trips).then_some(())?;
    let limit = if is_forced { PRAGMA_LIMIT } else { threshold.saturating_mul(MAX_BOOST) };
    let size = unit.cost_of_copying(symbols, cx.target(), shape, limit)?;
    let rolled = size.saturating_mul(trips as u32);
    if is_forced {
        (rolled <= PRAGMA_LIMIT).then_some(())?;
    } else {
        let run =
            Simulation { unit, symbols, target: cx.target(), shape, known: FxHashMap::default() };
        let unrolled = run.cost(trips, counted, limit)?;
        let allowed = match counted {
            _ if unit.is_for_size(symbols) => size,
            Some(_) => {
                let boosted = u64::from(threshold) * u64::from(rolled) / u64::from(unrolled.max(1));
                boosted.min(limit.into()) as u32
            }
            None => threshold / 3,
        };
        (unrolled <= allowed.max(size) && unit.spend_growth(unrolled.saturating_sub(size)))
            .then_some(())?;
    }
    straighten(unit, symbols, shape, trips, counted);
    Some(())
}

/// Replaces a loop with `trips` iterations. The exit `counted` is taken in the last and in no other.
fn straighten(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    trips: u64,
    counted: Option<Edge>,
) {
    unit.close_debug_records(shape);
    let test = counted.map(|exit| {
        let branch = unit.body.edge_op(exit);
        (unit.body.source(exit), usize::from(unit.body.edges(branch)[1] == exit))
    });
    let mut edge = shape.entry;
    for trip in 1..=trips {
        let copy = unit.insert_iteration(symbols, shape, edge);
        let body = &mut unit.body;
        let mut back = copy.back;
        if let Some((block, leaving)) = test.filter(|test| copy.block(test.0) != test.0)
            && let Some(branch) =
                body.last_op(copy.block(block)).filter(|&it| body.opcode(it) == Opcode::BR)
        {
            let kept = if trip == trips { leaving } else { 1 - leaving };
            back = back.filter(|&back| body.edges(branch)[1 - kept] != back);
            keep_only_edge(body, branch, kept);
        }
        let Some(back) = back else { return };
        edge = back;
    }
    let body = &mut unit.body;
    let never = body.insert_block_after(body.source(edge));
    body.insert(Point::End(never), NewOp::new(Opcode::UNREACHABLE, Type::VOID, &[]));
    body.redirect_edge(edge, never, &[]);
}

struct Simulation<'a> {
    unit: &'a LoopUnit,
    symbols: &'a Symbols,
    target: &'a dyn Target,
    shape: &'a LoopShape,
    /// The values of this iteration that are constants.
    known: FxHashMap<Value, Value>,
}

impl Simulation<'_> {
    fn map(&self, values: &[Value]) -> Args {
        values.iter().map(|value| *self.known.get(value).unwrap_or(value)).collect()
    }

    /// What is left of `trips` iterations after folding, if that is at most `limit`.
    fn cost(mut self, trips: u64, counted: Option<Edge>, limit: u32) -> Option<u32> {
        let (body, shape) = (&self.unit.body, self.shape);
        let (mut cost, mut passed) = (0, Args::from(body.edge_args(shape.entry)));
        let test = counted.map(|exit| body.edge_op(exit));
        for _ in 0..trips {
            let args = body.block_args(shape.header).iter().copied().zip(passed);
            self.known = args.filter(|(_, value)| value.is_const()).collect();
            let mut live = FxHashSet::<Block>::from_iter([shape.header]);
            for &block in self.unit.blocks(shape) {
                for op in body.ops(block).filter(|_| live.contains(&block)).collect::<Vec<_>>() {
                    let is_test =
                        test.is_some_and(|it| it == op || body.operand(it, 0) == body.result(op));
                    let left = self.run(op, &mut live);
                    cost += if is_test { 0 } else { left };
                }
            }
            (cost <= limit).then_some(())?;
            passed = self.map(body.edge_args(shape.back));
        }
        Some(cost)
    }

    /// What is left of one op.
    fn run(&mut self, op: Op, live: &mut FxHashSet<Block>) -> u32 {
        let body = &self.unit.body;
        let (operands, edges) = (self.map(body.operands(op)), body.edges(op));
        if let Some(taken) = body.info(op).taken_edge.and_then(|decide| decide(body, op, &operands))
        {
            live.insert(body.target(edges[taken]));
            return 0;
        }
        live.extend(edges.iter().map(|&edge| body.target(edge)));
        if *operands != *body.operands(op) && body.effects(self.symbols, op).is_removable() {
            if let Some(folded) = body.fold_with(self.symbols, op, &operands) {
                self.known.extend(folded.is_const().then_some((body.result(op), folded)));
                return 0;
            }
            if body.opcode(op) == Opcode::GEP && operands[1..].iter().all(|index| index.is_const())
            {
                return 0;
            }
        }
        // Nothing is saved by unrolling around a call.
        match self.target.cost(body, self.symbols, op) {
            cost if cost > 4 * OP_COST => 2 * cost,
            cost => cost,
        }
    }
}
