//! Finds the static control parts of a function, and takes each through a pipeline.
//!
//! A region starts as all the nests that follow one another. Where no model can be built, it
//! shrinks to those before the obstacle, and at last gives way to the loops inside its first nest.

mod regions;
mod screen;

use lapidary_analysis::affine::{Obstacle, Outline};
use lapidary_analysis::{Loop, Loops};
use lapidary_ir::{Block, Body, DomTree, Handle, Op, Spelling, Table};
use lapidary_pass::{
    Details, Nest, Pass, PassContext, PassResult, Pipeline, Role, block_label, pass,
};

use self::regions::Graph;
pub(crate) use self::regions::Region;
pub(crate) use self::screen::is_hint;
use crate::ScopUnit;
use crate::build::{Model, Source};

/// How many regions are tried for one loop, before it is tried alone.
const MOST_ATTEMPTS: usize = 4;

pass! {
    /// Runs a pipeline on the polyhedral model of each static control part.
    pub struct EachScop("scop") {
        /// The passes, which one region goes through before the next.
        pipeline: Pipeline<ScopUnit> = Pipeline::default(),
        /// Whether regions without a loop inside another are modelled too.
        process_unprofitable: bool = false,
        /// The most operations that isl may spend on building one model.
        budget: u64 = 1_000_000,
    }
    const REGIONS = "Regions modelled";
    const LOOPS = "Loops in a model";
    const REJECTED = "Loops around others that no model holds";
}

impl Pass for EachScop {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let mut search = Search::new(self, body);
        while let Some((region, model)) = search.next(body, cx) {
            let mut unit = ScopUnit::new(body.take(), region, model);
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
    let mut search = Search::new(&options, body);
    std::iter::from_fn(|| Some(search.next(body, cx)?.0.blocks)).collect()
}

/// How far the search of one function has come. The body may be edited between its steps.
struct Search<'a> {
    options: &'a EachScop,
    /// The headers of the loops that have had their turn.
    is_done: Table<Block, bool>,
    /// Blocks from this number on are generated code.
    generated: usize,
}

impl<'a> Search<'a> {
    fn new(options: &'a EachScop, body: &Body) -> Self {
        Self { options, is_done: Table::default(), generated: body.block_capacity() }
    }

    fn next(&mut self, body: &Body, cx: &mut PassContext) -> Option<(Region, Model)> {
        if !cx.scope().may_optimize() || body.spelling() != Spelling::Llvm {
            return None;
        }
        let loops = cx.analysis::<Loops>(body);
        let takes_all = self.options.process_unprofitable;
        if !loops.all().any(|it| takes_all || cx.settings().remarks || loops.height(it) > 1) {
            return None;
        }
        let dominators = cx.analysis::<DomTree>(body);
        let graph = Graph {
            body,
            symbols: cx.symbols(),
            loops: loops.clone(),
            dominators: dominators.clone(),
        };
        let mut fails = None;
        for each in dominators.reverse_postorder().iter().filter_map(|&it| loops.headed_by(it)) {
            let Some(latch) = graph.latch(each).filter(|_| self.is_open(&graph, each)) else {
                continue;
            };
            let outcome = graph.screen_loop(each, latch).map_err(Some).and_then(|()| {
                let is_free = |it| self.is_open(&graph, it) && graph.screen_loop(it, latch).is_ok();
                let mut regions = graph.regions_from(
                    each,
                    fails.get_or_insert_with(|| graph.failures()),
                    &is_free,
                );
                if regions.is_empty() {
                    return Err(Some(Obstacle::new(
                        latch,
                        "it can be left for several places, as by `return` or `goto`",
                    )));
                }
                regions.retain(|it| takes_all || it.nests.iter().any(|&it| loops.height(it) > 1));
                self.best(&graph, cx, regions)
            });
            self.is_done[loops.header(each)] = true;
            match outcome {
                Ok((region, model)) => {
                    region.blocks.iter().for_each(|&block| self.is_done[block] = true);
                    cx.count(REGIONS);
                    cx.add(
                        LOOPS,
                        region.blocks.iter().filter_map(|&it| loops.headed_by(it)).count(),
                    );
                    return Some((region, model));
                }
                Err(Some(obstacle)) if takes_all || loops.height(each) > 1 => {
                    cx.add(REJECTED, usize::from(loops.height(each) > 1));
                    explain(body, cx, latch, obstacle);
                }
                Err(_) if loops.parent(each).is_some() => {}
                Err(_) => cx.remark(body, latch, || {
                    "left as it is: a single loop has no other order".to_owned()
                }),
            }
        }
        None
    }

    fn is_open(&self, graph: &Graph, each: Loop) -> bool {
        let header = graph.loops.header(each);
        header.index() < self.generated && !self.is_done[header] && !graph.is_fallback(each)
    }

    /// The first of some regions that has a model; or else what is wrong with the last one tried.
    fn best(
        &self,
        graph: &Graph,
        cx: &PassContext,
        mut regions: Vec<Region>,
    ) -> Result<(Region, Model), Option<Obstacle>> {
        let (body, mut obstacle) = (graph.body, None);
        for attempt in 0.. {
            if regions.is_empty() {
                break;
            }
            let region =
                regions.remove(if attempt < MOST_ATTEMPTS { 0 } else { regions.len() - 1 });
            let found = match self.model(graph, cx, &region) {
                Ok(model) => return Ok((region, model)),
                Err(found) => found,
            };
            let (block, smallest) =
                (body.block_of(found.op), regions.last().map(|it| it.nests.len()));
            regions.retain(|it| {
                attempt < MOST_ATTEMPTS
                    && (!it.blocks.contains(&block) || Some(it.nests.len()) == smallest)
            });
            obstacle = Some(found);
        }
        Err(obstacle)
    }

    fn model(&self, graph: &Graph, cx: &PassContext, region: &Region) -> Result<Model, Obstacle> {
        let Graph { body, symbols, .. } = *graph;
        let outline = Outline::of_blocks(
            body,
            symbols,
            &graph.loops,
            &region.entries,
            &region.blocks,
            region.exit,
        )?;
        let name =
            format!("{}---{}", block_label(body, region.blocks[0]), block_label(body, region.exit));
        let escaping = region.uses_after(body).into_iter().map(|it| it.0).collect();
        let results = body.block_args(region.exit).iter().map(|&it| body.ty(it)).collect();
        let source = Source {
            body,
            symbols,
            function: cx.function(),
            outline: &outline,
            name,
            escaping,
            results,
        };
        Model::of(&source, self.options.budget)
    }
}

fn explain(body: &Body, cx: &mut PassContext, latch: Op, Obstacle { op, reason }: Obstacle) {
    cx.detailed_remark(body, op, || {
        (format!("not modelled: {reason}"), Details::default().with_ops(body, [latch]))
    });
}
