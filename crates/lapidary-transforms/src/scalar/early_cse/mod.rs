//! Common subexpressions, found in one walk down the dominator tree.
//!
//! An op is replaced by an equal one that dominates it. A read is replaced by what was last read or
//! written there, unless a write that may overlap it can come between; a write of what is there
//! already, or one that the next overwrites unread, is erased. A condition is known below the branch
//! on it. Volatile and atomic accesses stay, and nothing is carried across them.

mod expressions;
mod memory;
mod regions;

use lapidary_analysis::{AliasAnalysis, Location, Span, call_memory};
use lapidary_ir::{
    Access, Accesses, Block, Body, DomTree, Effects, Interface, Intrinsic, MemoryKind, Op, Opcode,
    Symbols, Table, Traits, Type, Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, Statistic, pass};
use rustc_hash::FxHashMap;

pub(crate) use self::expressions::{Expressions, is_visible, merge_into};
use self::memory::{Memory, State};

pass! {
    /// Replaces ops and loads that repeat earlier ones, and erases stores that change nothing.
    pub struct EarlyCse("early-cse", "cse") {}
    const SIMPLIFIED = "Ops folded or unused";
    const OPS_REUSED = "Ops replaced by earlier ones";
    const LOADS_REUSED = "Loads replaced";
    const STORES_ERASED = "Stores erased";
    const CONDITIONS_KNOWN = "Conditions known from a branch";
}

impl Pass for EarlyCse {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let dominators = cx.analysis::<DomTree>(body);
        let mut walk = Walk {
            symbols: cx.symbols(),
            aliases: AliasAnalysis::new(cx.symbols(), cx.function()),
            accesses: cx.ir().registry().interface(),
            dominators: &dominators,
            expressions: Expressions::with_capacity(body.op_count() / 2),
            with_regions: FxHashMap::default(),
            memory: Memory::new(body),
            conditions: Table::with_len(body.value_capacity()),
            unread_store: None,
        };
        let mut steps = Vec::from_iter(body.entry_of(Body::ROOT).map(Step::Enter));
        while let Some(step) = steps.pop() {
            walk.take(body, cx, step, &mut steps);
        }
        Ok(())
    }
}

/// The walk goes through an op's regions before the rest of its block.
enum Step {
    Enter(Block),
    /// Goes on after an op whose regions are done, in the state that the op leaves.
    Resume(Op, State),
}

struct Walk<'a> {
    symbols: &'a Symbols,
    aliases: AliasAnalysis<'a>,
    accesses: Interface<'a, Accesses>,
    dominators: &'a DomTree,
    expressions: Expressions,
    with_regions: FxHashMap<Vec<regions::Word>, Op>,
    memory: Memory,
    /// What a condition is in the blocks that one block dominates.
    conditions: Table<Value, Option<(Block, Value)>>,
    /// The last store of this block, if nothing since could have seen it.
    unread_store: Option<(Op, Location)>,
}

impl Walk<'_> {
    fn take(&mut self, body: &mut Body, cx: &mut PassContext, step: Step, steps: &mut Vec<Step>) {
        let (block, mut next) = match step {
            Step::Enter(block) => {
                self.enter(body, block);
                (block, body.first_op(block))
            }
            Step::Resume(op, state) => {
                let (block, next) = (body.block_of(op), body.next_op(op));
                self.reuse_whole(body, op).into_iter().for_each(|statistic| cx.count(statistic));
                self.memory.resume(state);
                self.unread_store = None;
                (block, next)
            }
        };
        let is_ordered = !body.is_graph_region(body.region_of(block));
        while let Some(op) = next {
            next = body.next_op(op);
            if !is_ordered {
                self.memory.write(None);
                self.unread_store = None;
            }
            self.apply_conditions(body, op).into_iter().for_each(|statistic| cx.count(statistic));
            self.visit(body, op).into_iter().for_each(|statistic| cx.count(statistic));
            if body.has_nested_regions() && body.is_live(op) && !body.regions(op).is_empty() {
                steps.push(Step::Resume(op, self.memory.state()));
                let entries = body.regions(op).iter().filter_map(|&inner| body.entry_of(inner));
                steps.extend(entries.rev().map(Step::Enter));
                return;
            }
        }
        self.memory.leave(block);
        let (first, children) = (steps.len(), self.dominators.children(block));
        let is_beside = |&child: &Block| body.is_block_live(child) && !body.is_entry(child);
        steps.extend(children.filter(is_beside).map(Step::Enter));
        steps[first..].reverse();
    }

    fn reuse_whole(&mut self, body: &mut Body, op: Op) -> Option<Statistic> {
        let earlier =
            self.with_regions.entry(regions::describe(body, self.symbols, op)?).or_insert(op);
        if *earlier == op || !is_visible(body, self.dominators, *earlier, op) {
            *earlier = op;
            return None;
        }
        merge_into(body, op, *earlier);
        Some(OPS_REUSED)
    }

    fn enter(&mut self, body: &Body, block: Block) {
        self.memory.enter(body, block);
        self.unread_store = None;
        if let &[edge] = body.edges_in(block)
            && let branch = body.edge_op(edge)
            && body.opcode(branch) == Opcode::BR
            && !body.operand(branch, 0).is_const()
        {
            self.conditions[body.operand(branch, 0)] =
                Some((block, (body.edges(branch)[0] == edge).into()));
        }
    }

    fn apply_conditions(&self, body: &mut Body, op: Op) -> Option<Statistic> {
        let &first = body.operands(op).first().filter(|first| !first.is_const())?;
        let (_, known) = self.conditions[first]
            .filter(|&(below, _)| self.dominators.dominates(below, body.block_of(op)))?;
        body.set_operand(op, 0, known);
        Some(CONDITIONS_KNOWN)
    }

    fn visit(&mut self, body: &mut Body, op: Op) -> Option<Statistic> {
        let effects = body.effects(self.symbols, op);
        let ends_block = body.has_traits(op, Traits::TERMINATOR);
        if !ends_block && effects.is_removable() {
            if body.has_no_uses(op) {
                body.erase_unused(op);
                return Some(SIMPLIFIED);
            }
            if let Some(value) = body.fold(self.symbols, op) {
                body.replace_op(op, value);
                return Some(SIMPLIFIED);
            }
        }
        if let Some(access) =
            self.accesses.get(body.opcode(op)).and_then(|accesses| accesses.0(body, op))
            && let Access { base, offset: Some(offset), ty, stored, .. } = access
        {
            let size = body.cx().layout(ty).map(|layout| layout.store_size);
            let mut place = Location::new(body, base, size.map_or(Span::Anywhere, Span::Bytes));
            place.start = place.start.wrapping_add_unsigned(offset);
            return match stored {
                Some(value) => self.write(body, op, place, value),
                None => self.read(body, op, place, ty),
            };
        }
        if effects.intersects(Effects::READ | Effects::UNWIND | Effects::DIVERGE) {
            self.unread_store = None;
        }
        if effects.contains(Effects::WRITE) {
            self.clobber(body, op);
        } else if body.region_flow(op).is_some() {
            self.memory.pass_into_regions(body, op);
        }
        if ends_block
            || effects.intersects(Effects::WRITE | Effects::ALLOCATE | Effects::PINNED)
            || !body.regions(op).is_empty()
        {
            return None;
        }
        let state = effects.contains(Effects::READ).then(|| self.memory.state());
        let earlier = self.expressions.find_or_add(body, op, state, |earlier| {
            is_visible(body, self.dominators, earlier, op)
        })?;
        merge_into(body, op, earlier);
        Some(OPS_REUSED)
    }

    fn clobber(&mut self, body: &Body, op: Op) {
        match body.intrinsic(self.symbols, op) {
            Some(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl) => {}
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                self.memory.write(
                    body.operands(op).last().map(|&slot| Location::new(body, slot, Span::Anywhere)),
                );
            }
            _ if self.has_bounded_writes(body, op) => self.memory.write_by_call(op),
            _ => {
                let access = self.accesses.get(body.opcode(op)).and_then(|it| it.0(body, op));
                self.memory
                    .write(access.map(|access| Location::new(body, access.base, Span::Anywhere)));
            }
        }
    }

    fn has_bounded_writes(&self, body: &Body, op: Op) -> bool {
        body.as_call(self.symbols, op).is_some_and(|call| {
            !call_memory(body.cx(), &call).access(MemoryKind::Other).contains(Effects::WRITE)
                && !body.effects(self.symbols, op).contains(Effects::PINNED)
        })
    }

    /// The earlier read or write that shows what `place` holds at `op`, and that value.
    fn content(&self, body: &Body, op: Op, place: Location, ty: Type) -> Option<(Op, Value)> {
        let source = self.memory.find(body, &self.aliases, place, ty, |earlier| {
            is_visible(body, self.dominators, earlier, op)
        })?;
        let access = self.accesses.get(body.opcode(source))?.0(body, source)?;
        Some((source, access.stored.unwrap_or(body.result(source))))
    }

    fn read(&mut self, body: &mut Body, op: Op, place: Location, ty: Type) -> Option<Statistic> {
        match self.content(body, op, place, ty) {
            Some((source, value)) if value == body.result(source) => merge_into(body, op, source),
            Some((_, value)) => body.replace_op(op, value),
            None => {
                self.memory.remember(place, ty, op);
                self.unread_store = None;
                return None;
            }
        }
        Some(LOADS_REUSED)
    }

    fn write(
        &mut self,
        body: &mut Body,
        op: Op,
        place: Location,
        value: Value,
    ) -> Option<Statistic> {
        let ty = body.ty(value);
        if self.content(body, op, place, ty).is_some_and(|(_, held)| held == value) {
            body.erase(op);
            return Some(STORES_ERASED);
        }
        self.memory.write(Some(place));
        self.memory.remember(place, ty, op);
        let overwritten = self
            .unread_store
            .replace((op, place))
            .filter(|&(_, earlier)| earlier == place && place.size().is_some())?;
        body.erase(overwritten.0);
        Some(STORES_ERASED)
    }
}
