//! Sends an edge past a branch whose way is known on that edge, through a copy of the branch's block.
//!
//! ```text
//! a: br test(0)                          a: br copy
//! b: br test(%x)                 =>      copy: call f(); br zero
//! test(%v): call f()                     b: br test(%x)
//!           br (%v == 0), zero, other    test(%v): as before
//! ```
//!
//! Only small blocks are copied, and never the header of a loop or a block on the way into one,
//! since the loop would get a second entry.

use lapidary_analysis::{Facts, Loops};
use lapidary_ir::{
    Block, Body, DomTree, Edge, Effects, Handle, Name, OP_COST, Op, Opcode, Point, Table, Traits,
    Type, Use, Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::cfg::{Args, append_jump, erase_dead_blocks};
use crate::edit::obstacles::is_unknown_branch;
use crate::edit::place::copy_with;
use crate::edit::ssa::SsaUpdater;

pass! {
    /// Sends edges past the branches that they decide, copying the ops in between.
    pub struct JumpThreading("jump-threading") destroys [crate::loops::LOOPS_CANONICAL] {
        /// The most that a copied block may cost. An ordinary op costs 5.
        threshold: u32 = 35,
    }
    const THREADED = "Edges threaded";
    const COPIED = "Blocks copied";
}

/// One round uncovers the next, where branches follow each other.
const MAX_ROUNDS: usize = 3;

/// Another walk over the whole function is made only after a thread for this many of its ops.
const OPS_PER_THREAD: usize = 100;

/// How many ops, even free ones, a copied block may hold.
const MAX_OPS: usize = 24;

/// How many ways a copied block may lead, since each edge into it looks at them all.
const MAX_WAYS: usize = 1024;

/// How many blocks the repair of SSA form may visit, for each op of the function.
const WORK_PER_OP: usize = 16;

/// The edges into one block that all decide its branch the same way.
struct Thread {
    block: Block,
    way: usize,
    edges: Vec<Edge>,
}

impl Pass for JumpThreading {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        if body.has_nested_regions()
            || body
                .blocks(Body::ROOT)
                .filter_map(|it| body.last_op(it))
                .any(|op| is_unknown_branch(body, op))
        {
            return Ok(());
        }
        let mut budget = WORK_PER_OP * (body.op_count() + 100);
        for _ in 0..MAX_ROUNDS {
            let (before, threads) = (body.stamp(), self.find_threads(body, cx));
            let is_worth_another = threads.len() * OPS_PER_THREAD >= body.op_count();
            let mut doubled = Doubled::default();
            for thread in threads {
                budget = budget.saturating_sub(thread.apply(body, cx, &mut doubled));
                if budget == 0 {
                    break;
                }
            }
            if body.stamp() == before {
                break;
            }
            let dominators = cx.analysis::<DomTree>(body);
            doubled.mend_debug_records(body, &dominators);
            erase_dead_blocks(body, |block| dominators.is_reachable(block));
            if budget == 0 || !is_worth_another {
                break;
            }
        }
        Ok(())
    }
}

impl JumpThreading {
    fn find_threads(&self, body: &Body, cx: &mut PassContext) -> Vec<Thread> {
        let mut can_copy: Table<Block, bool> = Table::default();
        body.blocks(Body::ROOT)
            .filter(|&block| self.can_copy(body, cx, block))
            .for_each(|it| can_copy[it] = true);
        if can_copy.is_untouched() {
            return Vec::new();
        }
        let (dominators, loops) = (cx.analysis::<DomTree>(body), cx.analysis::<Loops>(body));
        loops.all().for_each(|each| can_copy[loops.header(each)] = false);
        let enters_loop = |from, to| loops.loop_apart_from(to, from).is_some();
        let is_header = |block| loops.innermost(block).is_some_and(|it| loops.header(it) == block);

        let mut facts = Facts::new(cx.symbols(), Some(cx.function()), &dominators);
        let (mut threads, mut places) = (Vec::new(), FxHashMap::default());
        for &from in dominators.preorder() {
            facts.enter(body, from);
            body.ops(from).for_each(|op| facts.pass(body, op));
            facts.leave(body, from, |facts, edge| {
                let block = body.target(edge);
                if !can_copy[block]
                    || enters_loop(from, block)
                    || body.opcode(body.edge_op(edge)) == Opcode::CALLBR
                {
                    return;
                }
                let Some(way) = way_after(body, facts, edge) else { return };
                if !is_header(body.target(body.edges_out(block)[way])) {
                    let place = *places.entry((block, way)).or_insert(threads.len());
                    threads.extend((place == threads.len()).then(|| Thread {
                        block,
                        way,
                        edges: Vec::new(),
                    }));
                    threads[place].edges.push(edge);
                }
            });
        }
        threads
    }

    fn can_copy(&self, body: &Body, cx: &PassContext, block: Block) -> bool {
        let Some(branch) = body.last_op(block).filter(|_| body.edges_in(block).len() > 1) else {
            return false;
        };
        let bonus = match body.opcode(branch) {
            Opcode::BR => 0,
            Opcode::SWITCH if body.edges(branch).len() <= MAX_WAYS => 6 * OP_COST,
            _ => return false,
        };
        let is_copyable = |op| {
            !body.effects(cx.symbols(), op).contains(Effects::PINNED)
                && !body.has_traits(op, Traits::EXCEPTION_PAD)
                && body.result_type(op) != Type::TOKEN
                && body.further_results(op).is_empty()
                && body.intrinsic(cx.symbols(), op)
                    != Some(lapidary_ir::Intrinsic::NoAliasScopeDecl)
        };
        let ops = || body.ops(block).take_while(|&op| op != branch);
        let is_small = cx.ir().has_attr(cx.function_attrs(), Name::OPTSIZE);
        let allowed = if is_small {
            self.threshold.min(2 * OP_COST)
        } else {
            self.threshold.saturating_add(bonus)
        };
        ops().nth(MAX_OPS).is_none()
            && ops().all(is_copyable)
            && ops().map(|op| cx.target().cost(body, cx.symbols(), op)).sum::<u32>() <= allowed
    }
}

/// The edge that the branch of the block after `edge` takes, where control comes that way.
fn way_after(body: &Body, facts: &mut Facts<'_>, edge: Edge) -> Option<usize> {
    let branch = body.last_op(body.target(edge))?;
    facts.look_ahead(body, edge);
    let range = facts.range(body, body.operand(branch, 0))?;
    let cases = &body.operands(branch)[1..];
    let can_happen = |&case: &Value| body.cx().as_int(case).is_none_or(|it| range.contains(it));
    match (body.opcode(branch), range.constant()) {
        (Opcode::BR, known) => known.map(|truth| truth.is_zero().into()),
        _ if range.is_full() => None,
        (_, known) => {
            cases.iter().position(can_happen).map_or(Some(0), |case| known.map(|_| case + 1))
        }
    }
}

impl Thread {
    /// Returns the work done.
    fn apply(self, body: &mut Body, cx: &mut PassContext, doubled: &mut Doubled) -> usize {
        let Self { block, way, edges } = self;
        let copy = body.insert_block_after(block);
        cx.add(THREADED, edges.len());
        cx.count(COPIED);
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        let mut defined: Vec<Value> = body.block_args(block).to_vec();
        for &arg in &defined {
            let new = body.add_block_arg(copy, body.ty(arg));
            body.set_value_name(new, body.value_name(arg));
            copies.insert(arg, new);
        }
        for edge in edges {
            body.redirect_edge(edge, copy, &Args::from(body.edge_args(edge)));
        }
        let map = |copies: &FxHashMap<Value, Value>, values: &[Value]| -> Args {
            values.iter().map(|value| *copies.get(value).unwrap_or(value)).collect()
        };
        for op in body.ops(block).collect::<Vec<Op>>() {
            for record in body.debug_records_before(op).collect::<Vec<_>>() {
                let operands = map(&copies, body.debug_operands(record));
                body.add_debug_record(Point::End(copy), body.debug_record(record), &operands);
            }
            if let Some(&out) = body.edges(op).get(way) {
                let args = map(&copies, body.edge_args(out));
                append_jump(body, copy, op, body.target(out), &args);
            } else {
                let operands = map(&copies, body.operands(op));
                let new = copy_with(body, op, &operands, Point::End(copy));
                let new = body.result(new);
                body.set_value_name(new, body.value_name(body.result(op)));
                copies.insert(body.result(op), new);
                defined.push(body.result(op));
            }
        }
        defined
            .into_iter()
            .map(|old| join_definitions(body, (block, old), (copy, copies[&old]), doubled))
            .sum()
    }
}

/// Makes the uses beyond two blocks see whichever of their two values control came by.
fn join_definitions(
    body: &mut Body,
    (block, old): (Block, Value),
    (copy, new): (Block, Value),
    doubled: &mut Doubled,
) -> usize {
    let is_beyond = |&slot: &Use| body.block_of(body.user(slot)) != block;
    let mut users: Vec<Op> = body.uses(old).filter(is_beyond).map(|slot| body.user(slot)).collect();
    let visited = body.uses(old).count();
    users.sort_unstable_by_key(|user| user.index());
    users.dedup();
    let mut updater = SsaUpdater::new(body.ty(old), body.value_name(old));
    updater.define(block, old);
    updater.define(copy, new);
    users.into_iter().for_each(|user| updater.rewrite(body, user, old));
    let work = visited + updater.work();
    if body.debug_users(old).next().is_some() {
        doubled.values.insert(old);
        doubled.stand_ins.extend(updater.into_known().map(|(at, value)| ((old, at), value)));
    }
    work
}

/// The values that debug records mention, and that have been given a second definition.
#[derive(Default)]
struct Doubled {
    values: FxHashSet<Value>,
    /// What stands for one of them in a block, where the code needs that anyway.
    stand_ins: FxHashMap<(Value, Block), Value>,
}

impl Doubled {
    /// A record that control can now reach by the copy must not mention the original.
    fn mend_debug_records(&self, body: &mut Body, dominators: &DomTree) {
        for &block in if self.values.is_empty() { &[] } else { dominators.preorder() } {
            let records = body.ops(block).flat_map(|op| body.debug_records_before(op));
            for record in records.collect::<Vec<_>>() {
                let reaches = |value: &Value| {
                    body.defining_block(*value).is_none_or(|home| dominators.dominates(home, block))
                };
                let mend = |&old: &Value| match self.values.contains(&old) && !reaches(&old) {
                    true => (self.stand_ins.get(&(old, block)).copied().filter(reaches))
                        .unwrap_or_else(|| body.cx().poison(body.ty(old))),
                    false => old,
                };
                let operands: Args = body.debug_operands(record).iter().map(mend).collect();
                body.set_debug_record(record, body.debug_record(record), &operands);
            }
        }
    }
}
