//! Moves a loop's test from its top to its bottom, leaving a copy before the loop as a guard.
//!
//! ```text
//! while (i < n) { body }    =>    if (i < n) do { body } while (i < n);
//! ```
//!
//! The body then runs whenever the loop is entered, so its loads can be hoisted. A header that is
//! large or cannot be copied stays; if the latch only counts, it joins the test before it instead.

use lapidary_analysis::LoopHints;
use lapidary_ir::{Block, Body, Edge, Name, OP_COST, Opcode, Point, Symbols, Target, Value};
use lapidary_pass::{Pass, PassResult, pass};
use rustc_hash::FxHashMap;

use super::canonical::join_edges;
use super::copy::cost_of_copying;
use super::{LoopContext, LoopCopy, LoopShape, LoopUnit};
use crate::edit::cfg::{Args, forget_assignments};

pass! {
    /// Moves the test of each loop to its bottom.
    pub struct LoopRotate("loop-rotate") {
        /// The most instructions in a header that is copied.
        max_header_size: u32 = 16,
    }
    const ROTATED = "Loops rotated";
    const LATCHES_MERGED = "Latches merged into a test";
}

impl Pass<LoopUnit> for LoopRotate {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let symbols = cx.symbols();
        let Some(shape) = unit.reshapable() else { return Ok(()) };
        let body = &unit.body;
        if shape.exit_edges.iter().any(|&edge| body.source(edge) == shape.latch) {
            return Ok(());
        }
        let size = if unit.function_has(symbols, Name::MINSIZE) { 0 } else { self.max_header_size };
        let limit = size.saturating_mul(OP_COST);
        let inward = way_into_loop(unit, &shape).filter(|_| {
            cost_of_copying(body, symbols, cx.target(), &[shape.header], limit).is_some()
        });
        let to_latch = way_to_light_latch(unit, symbols, cx.target(), &shape);
        let is_empty = body.first_op(shape.latch) == body.last_op(shape.latch);
        match (inward, to_latch) {
            (_, Some(edge)) if inward.is_none_or(|inward| inward == edge || is_empty) => {
                merge_latch(unit, &shape, edge);
                cx.count(LATCHES_MERGED);
            }
            (Some(inward), _) => {
                rotate(unit, symbols, &shape, inward);
                cx.count(ROTATED);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The edge on which the header goes on, if it ends in a test that may leave the loop.
fn way_into_loop(unit: &LoopUnit, shape: &LoopShape) -> Option<Edge> {
    let body = &unit.body;
    let branch = body.last_op(shape.header).filter(|&last| body.opcode(last) == Opcode::BR)?;
    let stays = |edge| unit.contains(shape, body.target(edge));
    match *body.edges(branch) {
        [yes, no] if stays(yes) != stays(no) && shape.latch != shape.header => {
            Some(if stays(yes) { yes } else { no })
        }
        _ => None,
    }
}

/// The one edge into a latch that does next to nothing, if it comes from a test of this loop.
fn way_to_light_latch(
    unit: &LoopUnit,
    symbols: &Symbols,
    target: &dyn Target,
    shape: &LoopShape,
) -> Option<Edge> {
    let body = &unit.body;
    let (&[edge], jump) = (body.edges_in(shape.latch), body.edge_op(shape.back)) else {
        return None;
    };
    let (test, source) = (body.edge_op(edge), body.source(edge));
    let is_test = body.opcode(test) == Opcode::BR
        && unit.graph.loops.innermost(source) == Some(shape.id)
        && body.successors(source).any(|next| !unit.contains(shape, next));
    let mut ops = body.ops(shape.latch).take_while(|&op| op != jump).enumerate();
    let is_light = ops.all(|(count, op)| {
        count == 0
            && body.effects(symbols, op).is_speculatable()
            && target.cost(body, symbols, op) <= OP_COST
    });
    (is_test && is_light && body.opcode(jump) == Opcode::JUMP && body.label(shape.latch).is_none())
        .then_some(edge)
}

/// Replaces the arguments of the block that only `edge` enters.
fn bind_args(body: &mut Body, edge: Edge) {
    let block = body.target(edge);
    for index in 0..body.block_args(block).len() {
        body.replace_all_uses(body.block_args(block)[index], body.edge_args(edge)[index]);
    }
    body.remove_block_args(block, |_| true);
}

fn merge_latch(unit: &mut LoopUnit, shape: &LoopShape, edge: Edge) {
    let (hints, test) = (unit.hints(shape), unit.body.edge_op(edge));
    let body = &mut unit.body;
    bind_args(body, edge);
    forget_assignments(body, shape.latch, Point::Start(shape.header));
    while let Some(op) = body.first_op(shape.latch).filter(|&op| body.next_op(op).is_some()) {
        body.move_op(op, Point::Before(test));
    }
    let args = Args::from(body.edge_args(shape.back));
    body.redirect_edge(edge, shape.header, &args);
    unit.set_hints(test, hints);
}

fn rotate(unit: &mut LoopUnit, symbols: &Symbols, shape: &LoopShape, inward: Edge) -> Option<()> {
    unit.close_debug_records(shape);
    let (header, hints, body) = (shape.header, unit.hints(shape), &mut unit.body);
    if body.edges_in(body.target(inward)).len() > 1 || body.label(body.target(inward)).is_some() {
        join_edges(body, &[inward], header);
    }
    let passed_on = pass_values_on(body, header, inward);
    unit.detach_debug_records(&[header], &passed_on);

    let body = &mut unit.body;
    let mut copy = LoopCopy::default();
    copy.renew_scopes(body, symbols, &[header]);
    shape.carried(body).into_iter().for_each(|[arg, first, _]| copy.substitute(arg, first));
    body.erase(shape.entry_jump(body));
    let (guard, edges) = copy.copy_ops(body, symbols, header, shape.preheader)?;
    for edge in edges {
        body.add_edge(guard, body.target(edge), &copy.map(body.edge_args(edge)));
    }
    if copy.declares_scopes() {
        // The header now shares an iteration with the body of the one before.
        for op in body.ops(header).collect::<Vec<_>>() {
            let is_kept = |note: &lapidary_ir::NamedAttr| {
                !matches!(note.key, Name::ALIAS_SCOPE | Name::NOALIAS)
            };
            body.set_notes(op, body.cx().retain_attrs(body.notes(op), is_kept));
        }
    }

    bind_args(body, shape.back);
    let (closing, test) = (body.edge_op(shape.back), body.edge_op(inward));
    if body.opcode(closing) == Opcode::JUMP {
        body.erase(closing);
        body.move_tail(body.first_op(header)?, shape.latch);
    } else {
        body.place_block(
            header,
            body.region_of(header),
            body.next_block(shape.latch).filter(|&it| it != header),
        );
        unit.set_hints(closing, LoopHints(None));
    }
    unit.set_hints(test, hints);
    Some(())
}

/// Makes the values of the header that the rest of the loop uses arguments on `inward`.
fn pass_values_on(body: &mut Body, header: Block, inward: Edge) -> FxHashMap<Value, Value> {
    let results = body.ops(header).flat_map(|op| body.results(op));
    let values: Vec<Value> = body.block_args(header).iter().copied().chain(results).collect();
    let mut passed_on = FxHashMap::default();
    for value in values {
        let uses = body.uses(value).filter(|&slot| body.block_of(body.user(slot)) != header);
        let uses: Vec<_> = uses.collect();
        if !uses.is_empty() {
            let arg = body.add_block_arg(body.target(inward), body.ty(value));
            body.set_value_name(arg, body.value_name(value));
            uses.into_iter().for_each(|slot| body.set_use(slot, arg));
            body.push_edge_arg(inward, value);
            passed_on.insert(value, arg);
        }
    }
    passed_on
}
