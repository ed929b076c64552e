//! Deletes a loop that does nothing, and opens one that never goes round.
//!
//! A loop that may not end stays, unless the language promises progress (`mustprogress`).

use lapidary_analysis::{Loop, LoopHints, is_hint};
use lapidary_ir::{Name, Point, Symbols, Traits};
use lapidary_pass::{Pass, PassResult, pass};

use super::{LoopContext, LoopShape, LoopUnit};
use crate::edit::cfg::{Args, edges_agree, forget_assignments, keep_only_edge};

pass! {
    /// Deletes loops that have no effect, and back edges that are never taken.
    pub struct LoopDeletion("loop-deletion") {}
    const DELETED = "Loops deleted";
    const OPENED = "Back edges removed";
}

impl Pass<LoopUnit> for LoopDeletion {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let Some(shape) = unit.reshapable() else { return Ok(()) };
        let branch = unit.body.edge_op(shape.back);
        if delete(unit, cx.symbols(), &shape).is_some() {
            cx.count(DELETED);
            cx.remark(&unit.body, branch, || "a loop is deleted, as nothing needs it".to_owned());
        } else if open(unit, cx.symbols(), &shape).is_some() {
            cx.count(OPENED);
        }
        Ok(())
    }
}

/// Whether nothing that a loop does can be observed, apart from its values and whether it ends.
pub(super) fn has_no_effects(unit: &LoopUnit, symbols: &Symbols, shape: &LoopShape) -> bool {
    let body = &unit.body;
    unit.ops(shape).all(|op| match body.has_traits(op, Traits::TERMINATOR) {
        true => body.has_traits(op, Traits::BRANCH),
        false => body.effects(symbols, op).is_removable() || is_hint(body, symbols, op),
    })
}

/// Whether a loop without effects ends, once those inside it do.
fn ends(unit: &mut LoopUnit, symbols: &Symbols, of: Loop) -> bool {
    let (body, loops) = (&unit.body, &unit.graph.loops);
    let mut back_edges =
        body.edges_in(loops.header(of)).iter().filter(|&&it| loops.contains(of, body.source(it)));
    unit.function_has(symbols, Name::MUSTPROGRESS)
        || back_edges
            .all(|&edge| LoopHints::on(body, body.edge_op(edge)).has(body.cx(), "mustprogress"))
        || unit.evolution(symbols).max_backedge_count(of).is_some()
}

fn delete(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Option<()> {
    let (body, exit) = (&unit.body, *shape.exit_edges.first()?);
    let has_one_result = shape.exit_edges.iter().all(|&other| edges_agree(body, exit, other))
        && body.edge_args(exit).iter().all(|&value| unit.is_invariant(shape, value));
    (has_one_result && has_no_effects(unit, symbols, shape)).then_some(())?;
    let blocks = unit.blocks(shape).to_vec();
    let nest: Vec<Loop> = blocks.iter().filter_map(|&it| unit.graph.loops.headed_by(it)).collect();
    nest.into_iter().all(|each| ends(unit, symbols, each)).then_some(())?;
    let body = &mut unit.body;
    let jump = shape.entry_jump(body);
    blocks.into_iter().for_each(|block| forget_assignments(body, block, Point::Before(jump)));
    let args = Args::from(body.edge_args(exit));
    body.redirect_edge(shape.entry, body.target(exit), &args);
    Some(())
}

fn open(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape) -> Option<()> {
    let exit = shape.latch_exit(&unit.body)?;
    (unit.evolution(symbols).max_backedge_count(shape.id)? == 0).then_some(())?;
    let branch = unit.body.edge_op(exit);
    let position = unit.body.edges(branch).iter().position(|&edge| edge == exit)?;
    keep_only_edge(&mut unit.body, branch, position);
    unit.set_hints(branch, LoopHints(None));
    Some(())
}
