//! What a callee would cost at one call, once it is folded with the arguments that are known.

use std::sync::{Mutex, PoisonError};

use lapidary_analysis::underlying_object;
use lapidary_ir::{
    Accesses, Block, Body, Call, DomTree, Edge, Intrinsic, OP_COST, Op, Opcode, Symbol, Symbols,
    Table, Target, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What it is worth that a call through a pointer becomes a direct one.
const DIRECT_CALL_BONUS: u32 = 20 * OP_COST;

/// What is known of a value of the callee.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Known {
    Constant(Value),
    /// It is a fixed offset into the caller's stack slot behind the argument at this position.
    Slot(usize),
}

/// What is known of each argument of a call.
pub(super) type Arguments = SmallVec<[Option<Known>; 6]>;

pub(super) fn arguments(caller: &Body, call: &Call<'_>) -> Arguments {
    let known = |(index, &arg): (usize, &Value)| match caller.see_constant(arg) {
        _ if call.arg_attr(index, lapidary_ir::Name::BYVAL).is_some() => Some(Known::Slot(index)),
        constant if constant.is_const() => Some(Known::Constant(constant)),
        _ => (caller.opcode_of(underlying_object(caller, arg)) == Some(Opcode::ALLOCA))
            .then_some(Known::Slot(index)),
    };
    call.args.iter().enumerate().map(known).collect()
}

/// The part of a callee that would remain.
#[derive(Clone, Copy, Default)]
pub(super) struct Price {
    pub(super) cost: u32,
    pub(super) branches: bool,
    pub(super) calls_itself: bool,
}

/// Prices one callee, at any number of calls.
pub(super) struct Pricer {
    /// The reachable blocks, each after those that lead to it except around a loop.
    order: Vec<Block>,
    rank: Table<Block, Option<u32>>,
    /// The prices so far, by arguments and limit. Most calls know as little as an earlier one.
    prices: Mutex<FxHashMap<(Arguments, u32), Price>>,
}

impl Pricer {
    pub(super) fn new(callee: &Body) -> Self {
        let order = match callee.all_blocks() {
            only if only.len() == 1 => only,
            _ => DomTree::new(callee).reverse_postorder().to_vec(),
        };
        let mut rank = Table::default();
        (0..).zip(&order).for_each(|(position, &block)| rank[block] = Some(position));
        Self { order, rank, prices: Mutex::default() }
    }

    /// Stops once the cost is past `limit`.
    pub(super) fn price(
        &self,
        callee: (Symbol, &Body),
        symbols: &Symbols,
        target: &dyn Target,
        args: Arguments,
        limit: u32,
    ) -> Price {
        let prices = || self.prices.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (args, limit);
        let known = prices().get(&key).copied();
        known.unwrap_or_else(|| {
            let price = self.simulate(callee, symbols, target, &key.0, limit);
            prices().insert(key, price);
            price
        })
    }

    fn simulate(
        &self,
        (symbol, body): (Symbol, &Body),
        symbols: &Symbols,
        target: &dyn Target,
        args: &Arguments,
        limit: u32,
    ) -> Price {
        let known = body.params().iter().zip(args).filter_map(|(&param, &arg)| Some((param, arg?)));
        let mut run = Simulation {
            symbol,
            body,
            symbols,
            known: known.collect(),
            savings: args.iter().map(|_| Some(0)).collect(),
            taken: Table::default(),
            price: Price::default(),
            bonus: 0,
        };
        for &block in &self.order {
            if !self.enter(&mut run, block) {
                continue;
            }
            for op in body.ops(block) {
                run.add(op, target.cost(body, symbols, op));
                if run.price.cost > limit.saturating_add(run.bonus) {
                    return run.price;
                }
            }
        }
        Price { cost: run.price.cost.saturating_sub(run.bonus), ..run.price }
    }

    /// Whether a block can still run. Its arguments are known where all the ways in agree.
    fn enter(&self, run: &mut Simulation<'_>, block: Block) -> bool {
        let (body, edges) = (run.body, run.body.edges_in(block));
        let is_late = |&edge: &Edge| self.rank[body.source(edge)] >= self.rank[block];
        let ways: SmallVec<[Edge; 4]> =
            edges.iter().copied().filter(|&edge| run.taken[edge]).collect();
        for (index, &arg) in body.block_args(block).iter().enumerate() {
            let mut passed = ways.iter().map(|&edge| run.see(body.edge_args(edge)[index]));
            let first = passed.next().flatten().filter(|_| !edges.iter().any(is_late));
            match first.filter(|&first| passed.all(|other| other == Some(first))) {
                Some(known) => _ = run.known.insert(arg, known),
                None => {
                    ways.iter().for_each(|&edge| run.keep_in_memory(body.edge_args(edge)[index]))
                }
            }
        }
        body.is_entry(block) || !ways.is_empty()
    }
}

struct Simulation<'a> {
    symbol: Symbol,
    body: &'a Body,
    symbols: &'a Symbols,
    known: FxHashMap<Value, Known>,
    /// For each argument, the cost of the accesses that go if its slot is promoted, while it can be.
    savings: SmallVec<[Option<u32>; 6]>,
    taken: Table<Edge, bool>,
    price: Price,
    bonus: u32,
}

impl Simulation<'_> {
    fn see(&self, value: Value) -> Option<Known> {
        match self.body.see_constant(value) {
            constant if constant.is_const() => Some(Known::Constant(constant)),
            _ => self.known.get(&value).copied(),
        }
    }

    fn charge(&mut self, cost: u32) {
        self.price.cost = self.price.cost.saturating_add(cost);
    }

    fn keep_in_memory(&mut self, value: Value) {
        if let Some(Known::Slot(index)) = self.see(value) {
            let lost = self.savings[index].take();
            self.charge(lost.unwrap_or(0));
        }
    }

    fn add(&mut self, op: Op, cost: u32) {
        let (body, original) = (self.body, self.body.operands(op));
        let mut operands: SmallVec<[Value; 4]> = SmallVec::from_slice(original);
        let (mut slot, mut differs) = (None, false);
        for (position, operand) in operands.iter_mut().enumerate() {
            match self.see(*operand) {
                Some(Known::Constant(constant)) => {
                    differs |= std::mem::replace(operand, constant) != constant
                }
                Some(Known::Slot(index)) => slot = slot.or(Some((position, index))),
                None => {}
            }
        }
        if let Some(way) = body.info(op).taken_edge.and_then(|taken| taken(body, op, &operands)) {
            self.taken[body.edges(op)[way]] = true;
            return;
        }
        body.edges(op).iter().for_each(|&edge| self.taken[edge] = true);
        self.price.branches |= body.has_traits(op, lapidary_ir::Traits::BRANCH);
        if differs && let Some(folded) = body.fold_with(self.symbols, op, &operands) {
            self.known.extend(self.see(folded).map(|known| (body.result(op), known)));
            return;
        }
        if let Some(call) = body.as_call(self.symbols, op) {
            self.price.calls_itself |= body.cx().as_symbol(operands[0]) == Some(self.symbol);
            self.bonus += if operands[0] != call.callee { DIRECT_CALL_BONUS } else { 0 };
            if body.intrinsic(self.symbols, op) == Some(Intrinsic::IsConstant) {
                self.known.insert(body.result(op), Known::Constant(operands[1].is_const().into()));
            }
        }
        if let Some((position, index)) = slot {
            if self.use_slot(op, &operands, position, index, cost).is_some() {
                return;
            }
            original.iter().for_each(|&value| self.keep_in_memory(value));
        }
        self.charge(cost);
    }

    /// Succeeds if the op, whose operand at `position` is in a slot, goes once that is promoted.
    fn use_slot(
        &mut self,
        op: Op,
        operands: &[Value],
        position: usize,
        index: usize,
        cost: u32,
    ) -> Option<()> {
        let (body, cx) = (self.body, self.body.cx());
        let accesses = cx.registry().interface::<Accesses>().get(body.opcode(op));
        let result = match (body.opcode(op), position) {
            (Opcode::GEP, 0) if operands[1..].iter().all(|it| it.is_const()) => Known::Slot(index),
            (Opcode::ICMP, 0)
                if cx.is_zero(operands[1]) && body.flags(op).int_predicate().is_equality() =>
            {
                Known::Constant(
                    body.flags(op).int_predicate().accepts(std::cmp::Ordering::Greater).into(),
                )
            }
            _ => {
                let is_access = accesses
                    .and_then(|it| it.0(body, op))
                    .is_some_and(|it| it.base == operands[position]);
                let is_bulk = matches!(
                    body.intrinsic(self.symbols, op),
                    Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)
                );
                if is_bulk {
                    self.charge(cost);
                } else {
                    *self.savings[index].as_mut().filter(|_| is_access)? += cost;
                }
                return Some(());
            }
        };
        self.known.insert(body.result(op), result);
        Some(())
    }
}
