//! Hands what one iteration stores to the next, which would load it, in a register.
//!
//! ```text
//! for i: a[i] = a[i - 1] + b[i]      =>      x = a[0]; for i: a[i] = x = x + b[i]
//! ```
//!
//! Every iteration must make both accesses, the load before any way out, and nothing else in the
//! loop may write there.

use lapidary_analysis::{Iteration, Scev};
use lapidary_ir::{Effects, NewOp, Op, Opcode, Symbols};
use lapidary_pass::{Pass, PassResult, pass};

use super::{Expander, LoopContext, LoopShape, LoopUnit};

pass! {
    /// Replaces a load by what the iteration before stored there.
    pub struct LoopLoadElim("loop-load-elim") {}
    const FORWARDED = "Loads replaced";
}

/// The most writes in a loop, and the most loads of its header that are looked at.
const MAX_ACCESSES: usize = 16;

impl Pass<LoopUnit> for LoopLoadElim {
    fn run(&self, unit: &mut LoopUnit, cx: &mut LoopContext) -> PassResult {
        let Some(shape) = unit.reshapable().filter(|shape| unit.is_innermost(shape)) else {
            return Ok(());
        };
        let (body, symbols) = (&unit.body, cx.symbols());
        let writes: Vec<Op> = unit
            .ops(&shape)
            .filter(|&op| body.effects(symbols, op).contains(Effects::WRITE))
            .collect();
        let certain =
            body.ops(shape.header).take_while(|&op| body.effects(symbols, op).always_continues());
        let loads: Vec<Op> =
            certain.filter(|&op| body.opcode(op) == Opcode::LOAD).take(MAX_ACCESSES).collect();
        for load in loads.into_iter().filter(|_| (1..=MAX_ACCESSES).contains(&writes.len())) {
            let Some((store, first)) = source(unit, symbols, &shape, &writes, load) else {
                continue;
            };
            let mut before = Expander::before(shape.entry_jump(&unit.body));
            let (address, body) = ([before.expand(unit, first)], &mut unit.body);
            let first =
                NewOp::new(Opcode::LOAD, body.result_type(load), &address).flags(body.flags(load));
            let (first, carried) =
                (before.build(body, first), body.add_block_arg(shape.header, first.ty));
            body.push_edge_arg(shape.entry, first);
            body.push_edge_arg(shape.back, body.operand(store, 0));
            body.replace_op(load, carried);
            unit.memo.forget();
            cx.count(FORWARDED);
        }
        Ok(())
    }
}

/// The store whose value a load finds an iteration later, and the load's first address.
fn source(
    unit: &mut LoopUnit,
    symbols: &Symbols,
    shape: &LoopShape,
    writes: &[Op],
    load: Op,
) -> Option<(Op, Scev)> {
    let (aliases, body) = (unit.aliases(symbols, shape), &unit.body);
    let (place, contains) = (aliases.location(body, load)?, |block| unit.contains(shape, block));
    let mut writers = writes
        .iter()
        .copied()
        .filter(|&op| aliases.may_write(body, op, place, Iteration::Of(&contains)));
    let store = writers
        .next()
        .filter(|&op| body.opcode(op) == Opcode::STORE && writers.next().is_none())?;
    let written = aliases.access(body, store).filter(|it| it.ty == body.result_type(load))?;
    let (addresses, size) = ([body.operand(load, 0), written.base], place.size()?);
    let block = Some(body.block_of(store))
        .filter(|&it| unit.graph.dominators.dominates(it, shape.latch))?;

    let mut evolution = unit.evolution(symbols);
    let (read, written) =
        (evolution.of_at(addresses[0], shape.header)?, evolution.of_at(addresses[1], block)?);
    let (first, step) = evolution.as_recurrence(read, shape.id)?;
    // With a shorter step, this iteration's store could overlap its load.
    evolution.as_number(step).filter(|step| step.unsigned_abs() >= size.into())?;
    (evolution.add(read, step) == written && unit.can_expand(first)).then_some((store, first))
}
