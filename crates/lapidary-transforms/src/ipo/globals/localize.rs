//! Turns a variable that one function uses into SSA values of that function.
//!
//! No value may pass from one call to another, so either the function runs once, or it writes the
//! variable before it reads it, and no other call of it, on this thread or another, can come between.

use lapidary_analysis::{AliasAnalysis, Reach, is_ordered};
use lapidary_ir::{Body, DomTree, Effects, Module, Name, Op, Symbol, Symbols, Type, Value};
use lapidary_pass::PassContext;
use rustc_hash::FxHashMap;

use super::{Kind, Survey};
use crate::edit::builder::{Builder, allocate_slot};
use crate::edit::intrinsics::Aligned;
use crate::memory::{promote_slots, returns_twice};

/// How many calls deep a function is shown to run once.
const MAX_CALLERS: usize = 8;

/// How many stores are tried as the one that comes before a load.
const MAX_STORES: usize = 16;

/// What is known of the control flow of the functions asked about.
#[derive(Default)]
pub(super) struct Runs(FxHashMap<Symbol, Option<Flow>>);

struct Flow {
    dominators: DomTree,
    reach: Reach,
    /// Whether it neither calls itself nor synchronizes with a thread that could call it.
    runs_alone: bool,
}

fn may_synchronize(body: &Body, symbols: &Symbols, op: Op) -> bool {
    match body.as_call(symbols, op) {
        Some(call) => body.intrinsic(symbols, op).is_none() && !call.has(Name::NOSYNC),
        None => {
            is_ordered(body, op)
                || body.own_effects(symbols, op).contains(Effects::READ | Effects::WRITE)
        }
    }
}

impl Runs {
    /// None for a function that control can come back into, as with `setjmp`.
    fn flow(&mut self, module: &Module, function: Symbol) -> Option<&Flow> {
        let body = module.body(function)?;
        let find =
            || {
                let dominators = DomTree::new(body);
                let reach = Reach::new(body, &dominators);
                let runs_alone = is_not_recursive(module, function)
                    && !body.all_ops().any(|op| may_synchronize(body, module.symbols(), op));
                (!body.all_ops().any(|op| returns_twice(body, module.symbols(), op)))
                    .then_some(Flow { dominators, reach, runs_alone })
            };
        self.0.entry(function).or_insert_with(find).as_ref()
    }

    /// Whether a function is `main` and not recursive, or is called at one place of one that runs once.
    fn runs_once(&mut self, module: &Module, survey: &Survey, mut function: Symbol) -> Option<()> {
        let symbols = module.symbols();
        for _ in 0..MAX_CALLERS {
            if symbols.name(function).is_some_and(|name| module.cx().bytes(name) == b"main") {
                let is_unnamed = survey.mentions[function].is_empty() && !survey.is_held[function];
                return (is_unnamed && is_not_recursive(module, function)).then_some(());
            }
            let &[call] = survey.all_uses(symbols, function)? else { return None };
            let body = module.body(call.function).filter(|body| {
                matches!(call.kind, Kind::Call) && body.parent_op(call.op).is_none()
            })?;
            self.flow(module, call.function)
                .filter(|flow| !flow.reach.may_repeat(body.block_of(call.op)))?;
            function = call.function;
        }
        None
    }
}

fn is_not_recursive(module: &Module, function: Symbol) -> bool {
    module.cx().has_attr(module.symbols()[function].function_attrs(), Name::NORECURSE)
}

pub(super) struct Plan {
    ty: Type,
    initial: Value,
    accesses: Vec<Op>,
}

impl Plan {
    pub(super) fn new(
        module: &Module,
        survey: &Survey,
        runs: &mut Runs,
        symbol: Symbol,
    ) -> Option<Self> {
        let (cx, (mentions, initializer)) =
            (module.cx(), survey.variable_uses(module.symbols(), symbol)?);
        let function = mentions.first()?.function;
        let (body, ty) = (module.body(function)?, mentions[0].as_plain(module)?.ty);
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        for mention in mentions {
            let access =
                mention.as_plain(module).filter(|access| (access.offset, access.ty) == (0, ty))?;
            (mention.function == function && body.parent_op(mention.op).is_none()).then_some(())?;
            if access.stored.is_some() { &mut stores } else { &mut loads }.push(mention.op);
        }
        let is_whole = cx.constant_type(initializer) == Some(ty);
        let initial = if is_whole { initializer } else { cx.read_constant(initializer, 0, ty)? };
        let Flow { dominators, runs_alone, .. } = runs.flow(module, function)?;
        let comes_before = |store: Op, load: Op| match (body.block_of(store), body.block_of(load)) {
            (first, second) if first == second => body.precedes(store, load),
            (first, second) => dominators.dominates(first, second),
        };
        let is_written_first =
            |&load: &Op| stores.iter().take(MAX_STORES).any(|&store| comes_before(store, load));
        if !(*runs_alone && loads.iter().all(is_written_first)) {
            runs.runs_once(module, survey, function)?;
        }
        Some(Self { ty, initial, accesses: [loads, stores].concat() })
    }
}

/// Gives each variable a slot, and promotes those.
pub(super) fn apply(body: &mut Body, cx: &mut PassContext<'_>, plans: &[Plan]) {
    let aliases = AliasAnalysis::new(cx.symbols(), cx.function());
    let mut slots = Vec::new();
    for plan in plans {
        let Some(address) = allocate_slot(body, plan.ty, 1) else { return };
        let (slot, home) = (body.defining_op(address), Aligned { address, align: 1 });
        let Some(first) = slot.and_then(|slot| body.next_op(slot)) else { return };
        Builder::before(body, cx.ir(), first).store(plan.initial, home);
        for &op in &plan.accesses {
            let stored = aliases.access(body, op).and_then(|access| access.stored);
            let mut builder = Builder::before(body, cx.ir(), op);
            match stored {
                Some(value) => _ = builder.store(value, home),
                None => {
                    let value = builder.load(plan.ty, home);
                    body.replace_all_uses(body.result(op), value);
                }
            }
            body.erase(op);
        }
        slots.extend(slot);
    }
    promote_slots(body, cx, &slots);
}
