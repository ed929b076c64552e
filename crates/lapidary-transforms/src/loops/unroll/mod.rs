//! Unrolling: a loop with few iterations becomes straight code, and a small one does several
//! iterations for each test. A first iteration is peeled off if a value is invariant after it.
//!
//! `#pragma unroll` lifts the limits, and `#pragma nounroll` keeps a loop as it is.

mod full;
mod partial;

use lapidary_ir::{Context, Name, OP_COST, Opcode};
use lapidary_pass::{Pass, PassResult, pass};

use super::{LoopContext, LoopShape, LoopUnit};

pass! {
    /// Unrolls loops fully or in part, and peels them.
    pub struct LoopUnroll("loop-unroll") {
        /// The most instructions that a loop may become, or up to four times that if as much folds.
        threshold: u32 = 150,
        /// The most instructions in a loop once it is unrolled in part; 0 for no such unrolling.
        partial_threshold: u32 = 32,
    }
    const UNROLLED_FULLY = "Loops unrolled fully";
    const UNROLLED_IN_PART = "Loops unrolled in part";
    const PEELED = "Loops peeled";
}

pass! {
    /// Unrolls loops fully and peels them, leaving the others for the vectorizer.
    pub struct LoopUnrollFull("loop-unroll-full") {
        /// The most instructions that a loop may become, or up to four times that if as much folds.
        threshold: u32 = 150,
    }
    const ONLY_UNROLLED_FULLY = "Loops unrolled fully";
    const ONLY_PEELED = "Loops peeled";
}

/// What a loop may cost once it is unrolled as a pragma asks.
const PRAGMA_LIMIT: u32 = 16_384 * OP_COST;

/// The most that a loop may cost for its first iteration to be peeled.
const PEEL_LIMIT: u32 = 32 * OP_COST;

/// What the pragmas of a loop ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wish {
    None,
    Never,
    /// Fully if the count is known, and otherwise as seems best.
    Unroll,
    Fully,
    By(u64),
}

fn wish_of(unit: &LoopUnit, cx: &Context, shape: &LoopShape) -> Wish {
    let hints = unit.hints(shape);
    match hints.number(cx, "unroll.count") {
        _ if hints.has(cx, "unroll.disable") => Wish::Never,
        Some(..2) => Wish::Never,
        Some(factor) => Wish::By(factor),
        None if hints.has(cx, "unroll.full") => Wish::Fully,
        None if hints.has(cx, "unroll.enable") => Wish::Unroll,
        None if hints.has(cx, "disable_nonforced") => Wish::Never,
        None => Wish::None,
    }
}

impl Pass<LoopUnit> for LoopUnrollFull {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        LoopUnroll { threshold: self.threshold, partial_threshold: 0 }.run(unit, cx)
    }
}

impl Pass<LoopUnit> for LoopUnroll {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let Some(shape) = unit.reshapable() else { return Ok(()) };
        let wish = wish_of(unit, cx.ir(), &shape);
        if wish == Wish::Never || wish == Wish::None && !unit.is_innermost(&shape) {
            return Ok(());
        }
        let [full, partial] =
            [self.threshold, self.partial_threshold].map(|it| it.saturating_mul(OP_COST));
        let branch = unit.body.edge_op(shape.back);
        if full::unroll(unit, cx, &shape, wish, full).is_some() {
            cx.count(UNROLLED_FULLY);
            cx.remark(&unit.body, branch, || "a loop is unrolled fully".to_owned());
        } else if wish == Wish::None && peel(unit, cx, &shape).is_some() {
            cx.count(PEELED);
        } else if partial > 0 && partial::unroll(unit, cx, &shape, wish, partial).is_some() {
            cx.count(UNROLLED_IN_PART);
        } else if partial > 0 && wish != Wish::None {
            let why = "its trip count is not known, it is too large, or it cannot be copied";
            unit.remark(cx, &shape, || format!("loop not unrolled as its pragma asks: {why}"));
        }
        Ok(())
    }
}

/// Peels the first iteration if something that the loop tests is invariant from the second on.
fn peel(unit: &mut LoopUnit, cx: &mut LoopContext, shape: &LoopShape) -> Option<()> {
    let (symbols, body) = (cx.symbols(), &unit.body);
    let is_test =
        |op| matches!(body.opcode(op), Opcode::BR | Opcode::SELECT | Opcode::ICMP | Opcode::SWITCH);
    let settles = shape.carried(body).into_iter().any(|[arg, _, next]| {
        let mut operands = body.uses(arg).filter(|&slot| body.use_edge(slot).is_none());
        unit.is_invariant(shape, next) && operands.any(|slot| is_test(body.user(slot)))
    });
    (settles && !unit.is_for_size(symbols) && !unit.function_has(symbols, Name::COLD))
        .then_some(())?;
    let cost = unit.cost_of_copying(symbols, cx.target(), shape, PEEL_LIMIT)?;
    unit.spend_growth(cost).then_some(())?;
    unit.close_debug_records(shape);
    unit.insert_iteration(symbols, shape, shape.entry);
    Some(())
}
