//! Turns the ops of scf into blocks and branches. Parallel loops become sequential nests.
//!
//! Outer ops go before inner ones, and later ones before earlier ones, so that no op moves more
//! than a few times.

use lapidary_ir::dialects::{ScfFor, ScfParallel};
use lapidary_ir::{Block, Body, Diagnostic, Name, Op, Opcode, Point, Region, Symbols, Type, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Role, pass};

use super::build::{Builder, Values};
use super::loops::Range;
use super::{Lowered, refuse, required};

pass! {
    /// Turns the ops of scf into blocks and branches, except in regions that must stay one block.
    pub struct ConvertScfToCf("convert-scf-to-cf") {}
}

impl Pass for ConvertScfToCf {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        Ok(flatten(body, cx.symbols(), |opcode| opcode == Opcode::NESTED_FUNC)?)
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// Flattens the body, and the regions of the ops other than scf's that `descends` accepts.
pub(super) fn flatten(
    body: &mut Body,
    symbols: &Symbols,
    descends: fn(Opcode) -> bool,
) -> Result<(), Diagnostic> {
    let mut pending = Vec::new();
    push_nests(body, &[Body::ROOT], &mut pending);
    while let Some(op) = pending.pop() {
        let rule = rule(body.opcode(op));
        if rule.is_some() || descends(body.opcode(op)) {
            push_nests(body, body.regions(op), &mut pending);
        }
        let Some(rule) = rule else { continue };
        let mut b = Builder::before(body, symbols, op);
        b.at = Point::End(b.block());
        let aside = b.body.new_block();
        b.body.move_tail(op, aside);
        let results = rule(&mut b, op);
        b.body.move_tail(op, b.block());
        let results = results.map_err(|why| why.at(b.body, op))?;
        b.replace(op, &results);
    }
    Ok(())
}

fn push_nests(body: &Body, regions: &[Region], pending: &mut Vec<Op>) {
    let blocks = regions.iter().flat_map(|&region| body.blocks(region));
    for op in blocks.flat_map(|block| body.ops(block)) {
        match body.opcode(op) {
            // It is gone by then, and its regions have become part of the loop.
            Opcode::SCF_REDUCE => push_nests(body, body.regions(op), pending),
            Opcode::SCF_IN_PARALLEL => {}
            _ => pending.extend((!body.regions(op).is_empty()).then_some(op)),
        }
    }
}

type Rule = fn(&mut Builder<'_>, Op) -> Lowered<Values>;

fn rule(opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::SCF_FOR => counted,
        Opcode::SCF_PARALLEL | Opcode::SCF_FORALL => parallel,
        Opcode::SCF_WHILE => repeated,
        Opcode::SCF_IF => conditional,
        Opcode::SCF_INDEX_SWITCH => switch,
        Opcode::SCF_EXECUTE_REGION => execute,
        _ => return None,
    })
}

/// Moves the ops of `block` here, for these arguments. Its terminator stays, and is returned.
fn splice(b: &mut Builder<'_>, block: Block, args: &[Value]) -> Lowered<Op> {
    for (old, &new) in Values::from(b.body.block_args(block)).into_iter().zip(args) {
        b.body.replace_all_uses(old, new);
    }
    let (first, end) = required(b.body.first_op(block).zip(b.body.last_op(block)))?;
    b.body.move_tail(first, b.block());
    b.body.move_op(end, Point::End(block));
    Ok(end)
}

/// Splices a block, and returns the operands of its terminator.
fn run(b: &mut Builder<'_>, block: Option<Block>, args: &[Value]) -> Lowered<Values> {
    let end = splice(b, required(block)?, args)?;
    Ok(b.body.operands(end).into())
}

/// Makes the block at which the results of `op` arrive.
fn exit_of(b: &mut Builder<'_>, op: Op) -> Block {
    let types: Vec<_> = b.body.results(op).map(|result| b.ty(result)).collect();
    b.new_block(&types)
}

fn counted(b: &mut Builder<'_>, op: Op) -> Lowered<Values> {
    let ScfFor { lower, upper, step, unsigned, inits, block, .. } =
        required(ScfFor::of(b.body, op))?;
    let open = b.open_loop(Range { lower, upper, step, unsigned }, &Values::from(inits));
    let args: Values = [open.counter].iter().chain(&open.carried).copied().collect();
    let yielded = run(b, Some(block), &args)?;
    Ok(b.close_loop(open, &yielded))
}

fn parallel(b: &mut Builder<'_>, op: Op) -> Lowered<Values> {
    let ScfParallel { lower, upper, steps, inits, block, .. } =
        required(ScfParallel::of(b.body, op))?;
    if b.body.opcode(op) == Opcode::SCF_FORALL && !inits.is_empty() {
        return refuse("it shares tensors, which must be bufferized first");
    }
    let mut totals = Values::from(inits);
    let mut nest = Vec::new();
    for ((lower, upper), step) in lower.into_iter().zip(upper).zip(steps) {
        let open = b.open_loop(Range { lower, upper, step, unsigned: false }, &totals);
        totals.clone_from(&open.carried);
        nest.push(open);
    }
    let end = splice(b, block, &nest.iter().map(|open| open.counter).collect::<Values>())?;
    for (index, total) in totals.iter_mut().enumerate() {
        let next = *required(b.body.operands(end).get(index))?;
        *total = *required(run(b, b.body.region_entry(end, index), &[*total, next])?.first())?;
    }
    Ok(nest.into_iter().rev().fold(totals, |totals, open| b.close_loop(open, &totals)))
}

fn repeated(b: &mut Builder<'_>, op: Op) -> Lowered<Values> {
    let inits = Values::from(b.body.operands(op));
    let (exit, rest, header) = (exit_of(b, op), b.new_block(&[]), b.new_block(&b.types(&inits)));
    b.jump(header, &inits);
    let carried = b.enter(header);
    let tested = run(b, b.body.region_entry(op, 0), &carried)?;
    let (&goes_on, passed) = required(tested.split_first())?;
    b.branch(goes_on, (rest, &[]), (exit, passed));
    b.enter(rest);
    let yielded = run(b, b.body.region_entry(op, 1), passed)?;
    b.jump(header, &yielded);
    Ok(b.enter(exit))
}

/// Ends the current block in `chooser`, with an edge to each region of `op`.
fn choose(b: &mut Builder<'_>, op: Op, chooser: Op) -> Lowered<Values> {
    let exit = exit_of(b, op);
    for index in 0..b.body.regions(op).len() {
        let region = b.body.region_entry(op, index);
        let arm = if region.is_some() { b.new_block(&[]) } else { exit };
        b.body.add_edge(chooser, arm, &[]);
        if region.is_some() {
            b.enter(arm);
            let yielded = run(b, region, &[])?;
            b.jump(exit, &yielded);
        }
    }
    Ok(b.enter(exit))
}

fn conditional(b: &mut Builder<'_>, op: Op) -> Lowered<Values> {
    let &[condition] = b.body.operands(op) else { return required(None) };
    let branch = b.effect(Opcode::BR, &[condition]);
    choose(b, op, branch)
}

fn switch(b: &mut Builder<'_>, op: Op) -> Lowered<Values> {
    let &[selector] = b.body.operands(op) else { return required(None) };
    let cases = required(b.body.property(op, Name::CASES).and_then(|cases| b.cx.as_ints(cases)))?;
    let mut operands = vec![b.cast(Opcode::INDEX_CAST, selector, Type::I64)];
    operands.extend(cases.iter().map(|&case| b.number(Type::I64, case)));
    let switch = b.effect(Opcode::SWITCH, &operands);
    choose(b, op, switch)
}

fn execute(b: &mut Builder<'_>, op: Op) -> Lowered<Values> {
    let blocks: Vec<_> = b.body.blocks(*required(b.body.regions(op).first())?).collect();
    let exit = exit_of(b, op);
    b.jump(*required(blocks.first())?, &[]);
    for block in blocks {
        b.body.place_block(block, b.body.region_of(exit), Some(exit));
        let end = required(b.body.last_op(block))?;
        if b.body.opcode(end) == Opcode::SCF_YIELD {
            let yielded = Values::from(b.body.operands(end));
            b.body.erase(end);
            b.enter(block);
            b.jump(exit, &yielded);
        }
    }
    Ok(b.enter(exit))
}
