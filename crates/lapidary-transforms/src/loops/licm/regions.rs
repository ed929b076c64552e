//! Hoisting out of ops that repeat a region, such as `scf.for`.

use lapidary_analysis::{AliasAnalysis, Iteration};
use lapidary_ir::{Block, Body, Effects, Op, Point, Region, Traits};

use super::hoist::is_movable;

/// How many ops may be hoisted for each op of the function, since one may rise through many levels.
const MOVES_PER_OP: usize = 16;

/// Returns how many ops were hoisted.
pub(super) fn hoist(body: &mut Body, alias: &AliasAnalysis) -> usize {
    let (mut count, budget) = (0, MOVES_PER_OP * body.op_count());
    for block in body.all_blocks().into_iter().rev() {
        let region = body.region_of(block);
        let repeater = body.region_parent(region).filter(|&op| {
            body.is_entry(block)
                && body.region_flow(op).is_some()
                && !body.runs_at_most_once(region)
                && !body.has_traits(op, Traits::ISOLATED)
                && !body.is_graph_region(body.region_of(body.block_of(op)))
        });
        if let Some(repeater) = repeater.filter(|_| count < budget) {
            count += hoist_from(body, alias, block, repeater);
        }
    }
    count
}

/// Whether an op is sure to start by running this region.
fn starts_with(body: &Body, op: Op, region: Region) -> bool {
    body.region_flow(op).is_some_and(|flow| {
        let transfers = (flow.transfers)(body, op, op);
        let operands: Vec<_> = body.operands(op).iter().map(|&it| body.see_constant(it)).collect();
        let taken =
            if transfers.len() == 1 { Some(0) } else { (flow.taken)(body, op, op, &operands) };
        taken.is_some_and(|taken| transfers[taken].to == Some(region))
    })
}

fn hoist_from(body: &mut Body, alias: &AliasAnalysis, block: Block, repeater: Op) -> usize {
    let region = body.region_of(block);
    let (mut count, mut is_sure) = (0, starts_with(body, repeater, region));
    for op in body.ops(block).collect::<Vec<_>>() {
        if !body.regions(op).is_empty() {
            is_sure = is_sure && body.effects(alias.symbols(), op).always_continues();
            continue;
        }
        let effects = body.effects(alias.symbols(), op);
        is_sure &= effects.always_continues();
        let is_outside = |&value| body.defining_block(value).is_none_or(|it| it != block);
        let reads_the_same = || {
            let place = alias.location(body, op);
            place.is_some_and(|place| !alias.may_write(body, repeater, place, Iteration::Any))
        };
        if is_movable(body, op, effects)
            && body.operands(op).iter().all(is_outside)
            && (is_sure || effects.is_speculatable())
            && (!effects.contains(Effects::READ) || reads_the_same())
        {
            body.move_op(op, Point::Before(repeater));
            count += 1;
        }
    }
    count
}
