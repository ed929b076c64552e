//! Finds the regions of a control-flow graph.

use lapidary_analysis::affine::{Obstacle, Outline};
use lapidary_analysis::{Loop, Loops};
use lapidary_ir::{Block, Body, DomTree, Handle, Table};
use lapidary_pass::{PassContext, block_label};
use rustc_hash::FxHashMap;

use super::graph::{Graph, Stretch};
use super::{EachScop, MOST_ATTEMPTS, Region, report};
use crate::build::{Model, Source};

/// How far the search of one function has come. The body may be edited between its steps.
pub(super) struct Search<'a> {
    options: &'a EachScop,
    /// The headers of the loops that have had their turn.
    is_done: Table<Block, bool>,
    /// Blocks from this number on are generated code.
    generated: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(options: &'a EachScop, body: &Body) -> Self {
        Self { options, is_done: Table::default(), generated: body.block_capacity() }
    }

    pub(super) fn next(&mut self, body: &Body, cx: &mut PassContext) -> Option<(Region, Model)> {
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
        let (mut fails, mut screened) = (None, FxHashMap::default());
        let order: Vec<Loop> =
            dominators.reverse_postorder().iter().filter_map(|&it| loops.headed_by(it)).collect();
        // For each loop or the function, the position of the last loop directly in it that is worth a region.
        let mut last_nests = FxHashMap::default();
        for (position, &each) in order.iter().enumerate().filter(|it| self.is_open(&graph, *it.1)) {
            let Some(latch) = graph.latch(each) else { continue };
            let outcome = graph.screen_loop(each, latch);
            if outcome.is_ok() && (takes_all || loops.height(each) > 1) {
                last_nests.insert(loops.parent(each), position);
            }
            screened.insert(each, (latch, outcome));
        }
        for (position, &each) in order.iter().enumerate() {
            let Some((latch, outcome)) = screened.remove(&each) else { continue };
            let outcome = outcome.map_err(Some).and_then(|()| {
                last_nests
                    .get(&loops.parent(each))
                    .filter(|&&last| last >= position)
                    .ok_or(None)?;
                let is_free = |it| it == each || screened.get(&it).is_some_and(|it| it.1.is_ok());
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
                    return Some((Region::Blocks(region), model));
                }
                Err(obstacle) => {
                    let standing = [loops.height(each) > 1, loops.parent(each).is_none()];
                    report(self.options, body, cx, latch, obstacle, standing);
                }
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
        mut regions: Vec<Stretch>,
    ) -> Result<(Stretch, Model), Option<Obstacle>> {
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

    fn model(&self, graph: &Graph, cx: &PassContext, region: &Stretch) -> Result<Model, Obstacle> {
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
