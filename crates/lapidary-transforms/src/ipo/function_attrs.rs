//! Infers attributes of functions from their bodies, callees first.
//!
//! Only a definition that is sure to be the one that runs gets any: another copy of an inline
//! function may have been optimized less, and do more. Functions that call each other share what
//! they do to memory. MLIR has no such attributes, so its modules stay as they are.

use lapidary_analysis::{
    AliasAnalysis, Capture, Escape, Location, Loops, Origin, SymbolGraph, call_memory, is_non_null,
};
use lapidary_ir::{
    Attr, Body, Context, Def, Dict, Effects, Flags, GlobalKind, Linkage, MemoryEffects, MemoryKind,
    Module, Name, NamedAttr, Op, Opcode, SignatureAttrs, Spelling, Symbol, Symbols, Table, Traits,
    Value,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use super::READ_WRITE;

pass! {
    /// Infers what functions do to memory and to their pointer parameters, and whether they return.
    pub struct FunctionAttrs("function-attrs") {}
    const IMPROVED = "Functions given attributes";
}

impl Pass<Module> for FunctionAttrs {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let graph = SymbolGraph::calls(module, |_| true);
        let mut is_member: Table<Symbol, bool> = Table::default();
        for mut group in graph.components(module.bodies().map(|(symbol, _)| symbol)) {
            let is_cycle = group.len() > 1 || graph.targets(group[0]).contains(&group[0]);
            group.retain(|&it| {
                is_exact(module, it) && cx.settings().may_optimize(module.symbols(), it)
            });
            group.iter().for_each(|&symbol| is_member[symbol] = true);
            let behaviour = Behaviour::of(module, &group, &is_member, is_cycle);
            for &symbol in &group {
                is_member[symbol] = false;
                let mut global = module.symbols()[symbol].clone();
                if let (GlobalKind::Function(function), Some(body)) =
                    (&mut global.kind, module.body(symbol))
                {
                    infer_params(body, module.symbols(), symbol, &mut function.attrs);
                    infer_result(body, module.symbols(), symbol, &mut function.attrs);
                    behaviour.state(body, &mut function.attrs);
                }
                if global != module.symbols()[symbol] {
                    module.symbols_mut().set(symbol, global);
                    cx.count(IMPROVED);
                }
            }
        }
        Ok(())
    }
}

fn is_exact(module: &Module, symbol: Symbol) -> bool {
    let global = &module.symbols()[symbol];
    matches!(global.linkage, Linkage::External | Linkage::Internal | Linkage::Private)
        && !module.symbols().is_interposable(symbol)
        && global.as_function().is_some_and(|function| function.prologue.is_none())
        && module.body(symbol).is_some_and(|body| body.spelling() == Spelling::Llvm)
}

fn add(cx: &Context, dict: &mut Dict, key: Name) {
    if !cx.has_attr(*dict, key) {
        *dict = cx.with_entry(*dict, NamedAttr::new(key, Attr::Unit));
    }
}

/// What any function of a group may do.
struct Behaviour {
    memory: MemoryEffects,
    /// Where the pointers lead that the members hand each other.
    handed_on: MemoryEffects,
    /// Whether it may unwind, and whether an op may never finish.
    effects: Effects,
    frees: bool,
    recurses: bool,
}

fn widen(memory: &mut MemoryEffects, kind: MemoryKind, access: Effects) {
    *memory = memory.with(kind, memory.access(kind) | access);
}

/// Adds an access to a place, by the kinds of memory that it may be in.
fn touch(
    memory: &mut MemoryEffects,
    body: &Body,
    aliases: &AliasAnalysis<'_>,
    place: Location,
    access: Effects,
) {
    for (object, origin) in aliases.origins(body, place.base) {
        let is_constant =
            |symbol: Symbol| aliases.symbols()[symbol].as_variable().is_some_and(|it| it.constant);
        let kinds: &[MemoryKind] = match origin {
            Origin::Slot if !matches!(body.def(object), Def::Arg(..)) => &[],
            Origin::Global(symbol) if access == Effects::READ && is_constant(symbol) => &[],
            Origin::Slot | Origin::Restricted | Origin::Parameter => &[MemoryKind::Argument],
            Origin::Global(_) | Origin::Fresh => &[MemoryKind::Other, MemoryKind::Errno],
            Origin::Foreign | Origin::Unknown => {
                &[MemoryKind::Argument, MemoryKind::Other, MemoryKind::Errno]
            }
        };
        kinds.iter().for_each(|&kind| widen(memory, kind, access));
    }
}

/// Whether an `invoke` has a handler for every exception.
fn catches_all(body: &Body, op: Op) -> bool {
    let pad = body.edges(op).get(1).and_then(|&edge| body.first_op(body.target(edge)));
    pad.filter(|&pad| body.opcode(pad) == Opcode::LANDINGPAD).is_some_and(|pad| {
        body.operands(pad).iter().any(|&clause| {
            body.cx().address_space(body.ty(clause)).is_some() && body.cx().is_zero(clause)
        })
    })
}

impl Behaviour {
    fn of(
        module: &Module,
        group: &[Symbol],
        is_member: &Table<Symbol, bool>,
        is_cycle: bool,
    ) -> Self {
        let none = MemoryEffects::everywhere(Effects::empty());
        let effects = if is_cycle { Effects::DIVERGE } else { Effects::empty() };
        let mut found =
            Self { memory: none, handed_on: none, effects, frees: false, recurses: is_cycle };
        for (symbol, body) in group.iter().filter_map(|&it| Some((it, module.body(it)?))) {
            let aliases = AliasAnalysis::new(module.symbols(), symbol);
            body.all_ops().for_each(|op| found.add_op(body, &aliases, is_member, op));
        }
        let through_arguments = found.memory.access(MemoryKind::Argument);
        for kind in MemoryKind::ALL {
            widen(&mut found.memory, kind, found.handed_on.access(kind) & through_arguments);
        }
        found
    }

    fn add_op(
        &mut self,
        body: &Body,
        aliases: &AliasAnalysis<'_>,
        is_member: &Table<Symbol, bool>,
        op: Op,
    ) {
        let (symbols, everything) = (aliases.symbols(), MemoryEffects::everywhere(READ_WRITE));
        let effects = body.own_effects(symbols, op);
        let call = body.as_call(symbols, op);
        if call.is_none() && effects.is_pure() || body.opcode(op) == Opcode::LANDINGPAD {
            return;
        }
        if let Some(call) = call {
            let is_special = !call.props.bundles.is_empty() || call.has(Name::STRICTFP);
            if !is_special && call.direct.is_some_and(|(callee, _)| is_member[callee]) {
                for &arg in
                    call.args.iter().filter(|&&arg| body.cx().int_width(body.ty(arg)).is_none())
                {
                    let place = Location::new(body, arg, lapidary_analysis::Span::Anywhere);
                    touch(&mut self.handed_on, body, aliases, place, READ_WRITE);
                }
                return;
            }
            let is_known =
                body.intrinsic(symbols, op).is_some_and(|it| it != lapidary_ir::Intrinsic::Other);
            let memory = if is_special { everything } else { call_memory(body.cx(), &call) };
            if !is_known || is_special || effects.contains(Effects::DIVERGE) {
                let kinds =
                    MemoryKind::ALL.into_iter().filter(|&kind| kind != MemoryKind::Argument);
                kinds.for_each(|kind| widen(&mut self.memory, kind, memory.access(kind)));
            }
            self.frees |= !is_known && effects.contains(Effects::WRITE) && !call.has(Name::NOFREE);
            self.recurses |=
                !is_known && !call.has(Name::NORECURSE) && !call.has(body.cx().name("nocallback"));
        }
        if call.is_none() && !body.opcode(op).is_llvm_instruction() {
            (self.memory, self.frees, self.recurses) = (everything, true, true);
        }
        let caught = if catches_all(body, op) { Effects::UNWIND } else { Effects::empty() };
        self.effects |= effects - caught;
        if self.memory == everything {
            return;
        }
        let footprint = aliases.footprint(body, op);
        let is_volatile = match call {
            Some(_) => is_volatile_bulk(body, symbols, op),
            None => {
                !body.has_traits(op, Traits::TERMINATOR) && body.flags(op).contains(Flags::VOLATILE)
            }
        };
        if !footprint.everything.is_empty() || is_volatile {
            self.memory = everything;
        }
        for (place, access) in footprint.places {
            touch(&mut self.memory, body, aliases, place, access);
        }
        // What has escaped may be what a parameter points to.
        for (_, access) in footprint.escaped {
            let kinds = [MemoryKind::Argument, MemoryKind::Other, MemoryKind::Errno];
            kinds.into_iter().for_each(|kind| widen(&mut self.memory, kind, access));
        }
    }

    fn state(&self, body: &Body, attrs: &mut SignatureAttrs) {
        let cx = body.cx();
        let has = |key| cx.has_attr(attrs.function, key);
        let mut memory = self.memory;
        let writes_argument = [Name::WRITABLE, Name::INALLOCA, Name::PREALLOCATED];
        if attrs
            .params
            .iter()
            .any(|&param| writes_argument.iter().any(|&key| cx.has_attr(param, key)))
        {
            widen(&mut memory, MemoryKind::Argument, READ_WRITE);
        }
        if let Some(Attr::Memory(stated)) = cx.attr(attrs.function, Name::MEMORY) {
            memory = memory.intersect(stated);
        }
        let has_old_spelling = [Name::READNONE, Name::READONLY, Name::WRITEONLY, Name::ARGMEMONLY]
            .into_iter()
            .any(has);
        let can_return = body
            .all_blocks()
            .into_iter()
            .filter_map(|it| body.last_op(it))
            .any(|it| body.opcode(it) == Opcode::RET);
        let must_end = has(Name::MUSTPROGRESS) && !memory.any_access().contains(Effects::WRITE)
            || !self.effects.contains(Effects::DIVERGE) && Loops::new(body).all().next().is_none();
        let inferred = [
            (Name::NOUNWIND, !self.effects.contains(Effects::UNWIND)),
            (Name::WILLRETURN, must_end && can_return && !has(Name::NORETURN)),
            (Name::NORETURN, !can_return),
            (Name::NOFREE, !self.frees),
            (Name::NORECURSE, !self.recurses),
        ];
        inferred.into_iter().filter(|it| it.1).for_each(|it| add(cx, &mut attrs.function, it.0));
        if memory != MemoryEffects::everywhere(READ_WRITE) && !has_old_spelling {
            attrs.function =
                cx.with_entry(attrs.function, NamedAttr::new(Name::MEMORY, Attr::Memory(memory)));
        }
    }
}

fn is_volatile_bulk(body: &Body, symbols: &Symbols, op: Op) -> bool {
    use lapidary_ir::Intrinsic::{Memcpy, Memmove, Memset};
    matches!(body.intrinsic(symbols, op), Some(Memcpy | Memmove | Memset))
        && body.operands(op).last() != Some(&Value::FALSE)
}

fn infer_params(body: &Body, symbols: &Symbols, symbol: Symbol, attrs: &mut SignatureAttrs) {
    let cx = body.cx();
    let mut params: Vec<Dict> = (0..body.params().len()).map(|index| attrs.param(index)).collect();
    for (index, (&param, dict)) in body.params().iter().zip(&mut params).enumerate() {
        let has_any = |dict, keys: &[Name]| keys.iter().any(|&key| cx.has_attr(dict, key));
        let is_special =
            has_any(*dict, &[Name::INALLOCA, Name::PREALLOCATED, Name::SWIFTERROR, Name::RETURNED]);
        if cx.address_space(body.ty(param)).is_none() || is_special {
            continue;
        }
        // Handing a parameter to itself does nothing new, unless it comes back as the result.
        let escape = Escape::ignoring(body, symbols, param, |slot| {
            let call =
                body.as_call(symbols, body.user(slot)).filter(|_| body.use_edge(slot).is_none());
            call.and_then(|call| call.direct).is_some_and(|it| it.0 == symbol)
                && body.use_index(slot) == index + 1
        });
        if escape.returned {
            continue;
        }
        let kept = [(Capture::empty(), "none"), (Capture::ADDRESS, "address")];
        if let Some((_, text)) = kept.into_iter().find(|it| it.0.contains(escape.captured))
            && !has_any(*dict, &[Name::NOCAPTURE])
            && (text == "none" || !has_any(*dict, &[Name::CAPTURES]))
        {
            *dict = cx.with_entry(*dict, NamedAttr::new(Name::CAPTURES, Attr::Text(cx.name(text))));
        }
        let stated = [
            Name::READNONE,
            Name::READONLY,
            Name::WRITEONLY,
            Name::WRITABLE,
            cx.name("initializes"),
        ];
        match escape.access {
            _ if has_any(*dict, &stated) => {}
            READ_WRITE => {}
            Effects::READ => add(cx, dict, Name::READONLY),
            Effects::WRITE => add(cx, dict, Name::WRITEONLY),
            _ => add(cx, dict, Name::READNONE),
        }
    }
    if params.iter().enumerate().any(|(index, &dict)| dict != attrs.param(index)) {
        attrs.params = params.into();
    }
}

fn infer_result(body: &Body, symbols: &Symbols, symbol: Symbol, attrs: &mut SignatureAttrs) {
    let cx = body.cx();
    let returns = body.all_blocks().into_iter().filter_map(|block| body.last_op(block));
    let returned: Vec<Value> = returns
        .filter(|&op| body.opcode(op) == Opcode::RET)
        .flat_map(|op| body.operands(op))
        .copied()
        .collect();
    if returned.first().is_none_or(|&value| cx.address_space(body.ty(value)).is_none()) {
        return;
    }
    if returned.iter().all(|&value| is_non_null(body, symbols, symbol, value)) {
        add(cx, &mut attrs.result, Name::NONNULL);
    }
    let aliases = AliasAnalysis::new(symbols, symbol);
    let is_new = |(object, origin): (Value, Origin)| {
        cx.is_zero(object)
            || origin == Origin::Fresh
                && Escape::of(body, symbols, object).captured.access().is_empty()
    };
    if returned.iter().all(|&value| aliases.origins(body, value).into_iter().all(is_new)) {
        add(cx, &mut attrs.result, Name::NOALIAS);
    }
}
