//! Finds the static control parts of a function, and takes each through a pipeline.
//!
//! A region starts as all the nests that follow one another. Where no model can be built, it
//! shrinks to those before the obstacle, and at last gives way to the loops inside its first nest.

mod branching;
mod graph;
mod screen;
mod structured;

use lapidary_analysis::affine::Obstacle;
use lapidary_ir::{Block, Body, Op, Spelling};
use lapidary_pass::{Details, Nest, Pass, PassContext, PassResult, Pipeline, Role, pass};

pub(crate) use self::graph::Stretch;
pub(crate) use self::screen::is_hint;
pub(crate) use self::structured::{is_loop, used_after};
use crate::ScopUnit;
use crate::build::Model;

/// How deeply the loops of a region may nest.
const MOST_DEPTH: u32 = 12;

/// How many regions are tried for one loop, before it is tried alone.
const MOST_ATTEMPTS: usize = 4;

pass! {
    /// Runs a pipeline on the polyhedral model of each static control part.
    pub struct EachScop("scop") {
        /// The passes, which one region goes through before the next.
        pipeline: Pipeline<ScopUnit> = Pipeline::default(),
        /// Whether regions without a loop inside another are modelled too.
        process_unprofitable: bool = false,
        /// Whether the program aborts where it would take the old loops, to show that it does not.
        abort_on_fallback: bool = false,
        /// The most operations that isl may spend on building one model.
        budget: u64 = 1_000_000,
    }
    const REGIONS = "Regions modelled";
    const LOOPS = "Loops in a model";
    const REJECTED = "Loops around others that no model holds";
}

/// The code that a model stands for.
#[derive(Clone)]
pub(crate) enum Region {
    Blocks(Stretch),
    /// Consecutive ops of MLIR.
    Ops(Vec<Op>),
}

type Finder<'a> = Box<dyn FnMut(&Body, &mut PassContext) -> Option<(Region, Model)> + 'a>;

impl EachScop {
    /// Gives one region after another. The body may be edited in between.
    fn finder(&self, body: &Body, cx: &mut PassContext) -> Finder<'_> {
        match body.spelling() {
            _ if !cx.scope().may_optimize() => Box::new(|_, _| None),
            Spelling::Llvm => {
                let mut search = branching::Search::new(self, body);
                Box::new(move |body, cx| search.next(body, cx))
            }
            Spelling::Mlir => {
                let mut search = structured::Search::new(self, body);
                Box::new(move |body, cx| search.next(body, cx))
            }
        }
    }
}

impl Region {
    pub(crate) fn blocks(&self, body: &Body) -> Vec<Block> {
        match self {
            Self::Blocks(stretch) => stretch.blocks.clone(),
            Self::Ops(ops) => {
                let regions =
                    ops.iter().filter(|&&op| body.is_live(op)).flat_map(|&op| body.regions(op));
                regions.flat_map(|&it| body.blocks_within(it)).collect()
            }
        }
    }
}

impl Pass for EachScop {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let mut next = self.finder(body, cx);
        let mut namesakes = rustc_hash::FxHashMap::<String, usize>::default();
        while let Some((region, mut model)) = next(body, cx) {
            // Inlined copies of a nest have the same labels, but each needs its own JScop file.
            let count = namesakes.entry(model.scop.name.clone()).or_default();
            *count += 1;
            if *count > 1 {
                model.scop.name += &format!("~{count}");
            }
            model.entry.aborts = self.abort_on_fallback;
            cx.count(REGIONS);
            cx.add(LOOPS, model.scop.loops.len());
            let mut unit = ScopUnit::new(body.take(), region, model);
            if cx.settings().remarks {
                unit.describe_loops(cx.symbols());
            }
            let outcome = self.pipeline.run(&mut unit, &mut cx.enter_part());
            *body = unit.body;
            outcome?;
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Container
    }
}

impl Nest<Body> for EachScop {
    type Inner = ScopUnit;
}

/// The blocks of each static control part of a function.
pub fn blocks_of_regions(body: &mut Body, cx: &mut PassContext) -> Vec<Vec<Block>> {
    let options = EachScop::default();
    let mut next = options.finder(body, cx);
    std::iter::from_fn(|| Some(next(body, cx)?.0.blocks(body))).collect()
}

/// Says why a loop is in no region. Without an obstacle, it was not worth one.
fn report(
    options: &EachScop,
    body: &Body,
    cx: &mut PassContext,
    of: Op,
    obstacle: Option<Obstacle>,
    [is_nest, is_outermost]: [bool; 2],
) {
    match obstacle {
        Some(Obstacle { op, reason }) if is_nest || options.process_unprofitable => {
            cx.add(REJECTED, usize::from(is_nest));
            // Ops that passes have made or moved may have no line.
            let line = body.location(op).and_then(|it| body.cx().describe_location(it));
            let op = if line.is_none_or(|it| it.contains(":0:")) && body.location(of).is_some() {
                of
            } else {
                op
            };
            cx.detailed_remark(body, op, || {
                (format!("not modelled: {reason}"), Details::default().with_ops(body, [of]))
            });
        }
        _ if is_outermost => {
            cx.remark(body, of, || "left as it is: a single loop has no other order".to_owned())
        }
        _ => {}
    }
}
