//! Finds the regions among MLIR's structured loops: nests that follow one another in a block.

use lapidary_analysis::affine::{Obstacle, Outline};
use lapidary_ir::{Block, Body, Op, Opcode, Symbols, Value};
use lapidary_pass::PassContext;

use super::screen::screen;
use super::{EachScop, MOST_ATTEMPTS, MOST_DEPTH, Region, report};
use crate::build::{Model, Source};
use crate::guard::FALLBACK_HINT;

/// The most nests that are tried as one region.
const MOST_NESTS: usize = 32;

pub(crate) fn is_loop(body: &Body, op: Op) -> bool {
    matches!(body.opcode(op), Opcode::SCF_FOR | Opcode::AFFINE_FOR)
}

/// The results of some ops that others use.
pub(crate) fn used_after(body: &Body, ops: &[Op]) -> Vec<Value> {
    let is_outside = |user| {
        std::iter::successors(Some(user), |&it| body.parent_op(it)).all(|it| !ops.contains(&it))
    };
    ops.iter()
        .flat_map(|&op| body.results(op))
        .filter(|&it| body.users(it).any(is_outside))
        .collect()
}

/// How far the search of one function has come. The body may be edited between its steps.
pub(super) struct Search<'a> {
    options: &'a EachScop,
    /// The ops with regions that wait for their turn, the next one last.
    pending: Vec<Op>,
}

fn with_regions(body: &Body, blocks: impl Iterator<Item = Block>) -> Vec<Op> {
    let mut ops: Vec<Op> =
        blocks.flat_map(|it| body.ops(it)).filter(|&op| !body.regions(op).is_empty()).collect();
    ops.reverse();
    ops
}

/// Says what plainly keeps an op out of any region; or else how deeply loops nest in it.
fn screen_nest(body: &Body, symbols: &Symbols, op: Op) -> Result<u32, Obstacle> {
    let (mut pending, mut height) = (vec![(op, 0)], 0);
    while let Some((op, depth)) = pending.pop() {
        let depth = depth + u32::from(is_loop(body, op));
        if depth > MOST_DEPTH {
            return Err(Obstacle::new(op, "it has too many levels"));
        }
        screen(body, symbols, op)?;
        height = height.max(depth);
        let blocks = body.regions(op).iter().flat_map(|&it| body.blocks(it));
        pending.extend(blocks.flat_map(|it| body.ops(it)).map(|it| (it, depth)));
    }
    Ok(height)
}

impl<'a> Search<'a> {
    pub(super) fn new(options: &'a EachScop, body: &Body) -> Self {
        Self { options, pending: with_regions(body, body.blocks(Body::ROOT)) }
    }

    pub(super) fn next(&mut self, body: &Body, cx: &mut PassContext) -> Option<(Region, Model)> {
        while let Some(op) = self.pending.pop() {
            if body.cx().has_attr(body.notes(op), body.cx().name(FALLBACK_HINT)) {
                continue;
            } else if is_loop(body, op) {
                let outcome = screen_nest(body, cx.symbols(), op)
                    .map_err(Some)
                    .and_then(|_| self.best(body, cx, op));
                match outcome {
                    Ok((ops, model)) => {
                        self.pending.retain(|it| !ops.contains(it));
                        return Some((Region::Ops(ops), model));
                    }
                    Err(obstacle) => {
                        let inside = body.regions(op).iter().flat_map(|&it| body.blocks_within(it));
                        let is_nest =
                            inside.flat_map(|it| body.ops(it)).any(|it| is_loop(body, it));
                        let is_outermost =
                            std::iter::successors(body.parent_op(op), |&it| body.parent_op(it))
                                .all(|it| !is_loop(body, it));
                        report(self.options, body, cx, op, obstacle, [is_nest, is_outermost]);
                    }
                }
            }
            // What runs in parallel, or is not understood, could not share the stack slots of new loops.
            if is_loop(body, op)
                || matches!(body.opcode(op), Opcode::SCF_IF | Opcode::AFFINE_IF | Opcode::SCF_WHILE)
            {
                self.pending.extend(with_regions(
                    body,
                    body.regions(op).iter().flat_map(|&it| body.blocks(it)),
                ));
            }
        }
        None
    }

    /// The longest stretch from a loop on that has a model; or else what is wrong with that loop.
    fn best(
        &self,
        body: &Body,
        cx: &PassContext,
        first: Op,
    ) -> Result<(Vec<Op>, Model), Option<Obstacle>> {
        let (symbols, mut ops, mut ends, mut is_nested) =
            (cx.symbols(), Vec::new(), Vec::new(), false);
        for op in std::iter::successors(Some(first), |&it| body.next_op(it)) {
            // The old ops move into a region, where what they define is no symbol of affine.
            let is_symbol = body.opcode(op) != Opcode::CONSTANT
                && body.results(op).any(|it| body.feeds_affine_index(it));
            let Ok(height) = screen_nest(body, symbols, op) else { break };
            if is_symbol || body.next_op(op).is_none() || ends.len() == MOST_NESTS {
                break;
            }
            ops.push(op);
            is_nested |= height > 1;
            ends.extend(
                (height > 0 && (is_nested || self.options.process_unprofitable))
                    .then_some(ops.len()),
            );
        }
        let mut obstacle = None;
        let skipped = ends.len().saturating_sub(MOST_ATTEMPTS).max(1);
        for &end in ends.iter().skip(skipped).rev().chain(ends.first()) {
            let model = Outline::of_ops(body, symbols, &ops[..end]).and_then(|outline| {
                let (name, escaping) = (
                    format!("nest{}", body.origin(first).unwrap_or(0)),
                    used_after(body, &ops[..end]),
                );
                let source = Source {
                    body,
                    symbols,
                    function: cx.function(),
                    outline: &outline,
                    name,
                    escaping,
                    results: Vec::new(),
                };
                Model::of(&source, self.options.budget)
            });
            match model {
                Ok(model) => return Ok((ops[..end].to_vec(), model)),
                Err(found) => obstacle = Some(found),
            }
        }
        Err(obstacle)
    }
}
