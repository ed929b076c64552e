//! Vector code: from the iterations of a loop, and from like ops in straight-line code.

mod accesses;
mod cost;
mod emit;
mod groups;
mod plan;
mod reductions;
mod straight;
mod widen;

use lapidary_ir::{Body, Name, Symbol, Symbols, Target, VectorShape};
use lapidary_pass::{Pass, PassResult, Passes, pass};

use self::cost::Wish;
use self::plan::{Plan, Refusal};
pub use self::straight::SlpVectorizer;
use crate::loops::{LoopContext, LoopShape, LoopUnit};

/// How many iterations run at once in the loop for what a wide one leaves over.
const EPILOGUE_LANES: u32 = 4;

pass! {
    /// Runs several iterations of an innermost loop at once, in vectors.
    pub struct LoopVectorize("loop-vectorize") {
        /// How many iterations to run at once, whatever it costs; 0 to choose. A power of two.
        force_width: u32 = 0,
        /// Run what a wide vector loop leaves over in narrow vectors.
        epilogue: bool = false,
    }
    const VECTORIZED = "Loops vectorized";
    const GUARDED = "Loops vectorized behind a test for overlap";
    const EPILOGUES = "Remainders vectorized";
}

pub(crate) fn register_passes(passes: &mut Passes) {
    passes.add(LoopVectorize::default);
    passes.add::<Body, _>(SlpVectorizer::default);
}

/// The vector registers that a function may use without being asked to.
fn registers(target: &dyn Target, symbols: &Symbols, function: Symbol) -> Option<VectorShape> {
    let (cx, attrs) = (symbols.cx(), symbols[function].function_attrs());
    let is_barred =
        cx.has_attr(attrs, cx.name("noimplicitfloat")) || cx.has_attr(attrs, Name::STRICTFP);
    target.vector_shape(cx, attrs).filter(|_| !is_barred)
}

/// How to vectorize a loop, and in how many lanes.
fn plan(
    unit: &mut LoopUnit,
    cx: &LoopContext,
    shape: &LoopShape,
    wish: Wish,
) -> Result<(Plan, u32), Refusal> {
    let symbols = cx.symbols();
    let registers = registers(cx.target(), symbols, unit.function)
        .ok_or("the target has no vector registers")?;
    let plan = Plan::of(unit, symbols, shape, registers)?;
    let lanes = cost::choose_lanes(unit, symbols, shape, &plan, registers, wish)?;
    Ok((plan, lanes))
}

/// Vectorizes the old loop again, which runs what the vector loop leaves over.
fn vectorize_rest(unit: &mut LoopUnit, cx: &LoopContext) -> Option<()> {
    unit.update();
    let shape = unit.reshapable()?;
    let wish = Wish { width: Some(EPILOGUE_LANES.into()), interleave: None, is_asked: false };
    let (plan, fewer) = plan(unit, cx, &shape, wish).ok()?;
    emit::vectorize(unit, cx.symbols(), &shape, &plan, fewer);
    Some(())
}

impl Pass<LoopUnit> for LoopVectorize {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let symbols = cx.symbols();
        let Some(shape) = unit.reshapable().filter(|shape| unit.is_innermost(shape)) else {
            return Ok(());
        };
        let hints = unit.hints(&shape);
        let hint = |name| hints.number(cx.ir(), name);
        let is_asked = hint("vectorize.enable") == Some(1) || hint("vectorize.width").is_some();
        let is_off = hint("vectorize.enable") == Some(0)
            || hint("vectorize.width") == Some(1)
            || hint("disable_nonforced").is_some() && !is_asked;
        if is_off || hints.has(cx.ir(), "isvectorized") {
            return Ok(());
        }
        let wish = Wish {
            width: hint("vectorize.width")
                .or(Some(self.force_width.into()))
                .filter(|it| it.is_power_of_two()),
            interleave: hint("interleave.count").filter(|it| it.is_power_of_two()),
            is_asked: is_asked || self.force_width > 0,
        };
        let planned = plan(unit, cx, &shape, wish);
        match planned {
            Ok((plan, lanes)) => {
                unit.remark(cx, &shape, || format!("vectorized, {lanes} iterations at once"));
                cx.count(VECTORIZED);
                cx.add(GUARDED, usize::from(!plan.memory.checks.is_empty()));
                emit::vectorize(unit, symbols, &shape, &plan, lanes);
                let leaves_many = lanes > 2 * EPILOGUE_LANES && !wish.is_asked;
                if self.epilogue && leaves_many && vectorize_rest(unit, cx).is_some() {
                    cx.count(EPILOGUES);
                }
            }
            Err(reason) => unit.remark(cx, &shape, || format!("not vectorized: {reason}")),
        }
        Ok(())
    }
}
