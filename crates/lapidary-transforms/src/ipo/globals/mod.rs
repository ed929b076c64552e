//! Passes on the globals that only this module can name, and the survey of their uses.

mod conventions;
mod fold;
mod localize;
mod split;

use lapidary_analysis::{AliasAnalysis, Escape, PointerUse};
use lapidary_ir::{
    Body, Effects, Module, Op, Opcode, Symbol, Symbols, Table, Traits, Value, symbols_in,
    symbols_in_body,
};
use lapidary_pass::Settings;
use rayon::prelude::*;

pub use self::fold::FoldGlobals;
pub(crate) use self::split::register_interfaces;
pub use self::split::{GlobalPart, GlobalSroa, SplitsGlobals};

/// What an op does with the address of a global.
#[derive(Clone, Copy)]
enum Kind {
    /// It reads or writes a known place, or an entry, and keeps nothing.
    Direct(Effects),
    /// It, or what is computed from it, compares the address or reads or writes somewhere.
    Indirect(Effects),
    /// It calls the function.
    Call,
    /// Anything else.
    Escape,
}

#[derive(Clone, Copy)]
struct Mention {
    function: Symbol,
    op: Op,
    kind: Kind,
}

/// Every mention of each global.
struct Survey {
    mentions: Table<Symbol, Vec<Mention>>,
    /// Whether it is named outside all bodies, as in another's initializer.
    is_held: Table<Symbol, bool>,
}

impl Survey {
    /// Gives `None` if an op that no dialect has registered could name a global unseen.
    fn new(module: &Module, settings: &Settings) -> Option<Self> {
        let symbols = module.symbols();
        let has_unknown = |body: &Body| body.all_ops().any(|op| body.opcode(op) == Opcode::UNKNOWN);
        if let Some(outline) = module.outline()
            && (has_unknown(outline) || module.bodies().any(|(_, body)| has_unknown(body)))
        {
            return None;
        }
        let bodies: Vec<_> = module.bodies().collect();
        let found: Vec<_> = bodies
            .par_iter()
            .map(|&(function, body)| {
                mentions_in(body, symbols, function, settings.may_optimize(symbols, function))
            })
            .collect();
        let mut survey = Self { mentions: Table::default(), is_held: Table::default() };
        found
            .into_iter()
            .flatten()
            .for_each(|(symbol, mention)| survey.mentions[symbol].push(mention));
        let held = symbols_in(
            module.cx(),
            symbols.all().iter().flat_map(|&symbol| symbols[symbol].held(module.cx())),
        );
        for symbol in
            held.into_iter().chain(module.outline().map(symbols_in_body).unwrap_or_default())
        {
            survey.is_held[symbol] = true;
        }
        Some(survey)
    }

    /// The mentions of a global, if there can be no other use of it.
    fn all_uses(&self, symbols: &Symbols, symbol: Symbol) -> Option<&[Mention]> {
        let mentions = &self.mentions[symbol];
        let escapes = self.is_held[symbol]
            || mentions.iter().any(|mention| matches!(mention.kind, Kind::Escape));
        (symbols[symbol].linkage.is_local() && !escapes).then_some(mentions)
    }

    /// The same for a variable whose first value is known and that the linker places as it likes.
    fn variable_uses(&self, symbols: &Symbols, symbol: Symbol) -> Option<(&[Mention], Value)> {
        let global = &symbols[symbol];
        let variable = global.as_variable().filter(|variable| !variable.externally_initialized)?;
        self.all_uses(symbols, symbol)
            .filter(|_| global.section.is_none() && global.comdat.is_none())
            .zip(variable.initializer)
    }
}

fn mentions_in(
    body: &Body,
    symbols: &Symbols,
    function: Symbol,
    may_edit: bool,
) -> Vec<(Symbol, Mention)> {
    let (cx, mut found) = (body.cx(), Vec::new());
    for op in body.all_ops() {
        for (index, value) in body.inputs(op).enumerate() {
            if !value.is_const() || cx.as_constant(value).is_none() {
                continue;
            }
            let mut note = |symbol, op, kind| {
                found.push((
                    symbol,
                    Mention { function, op, kind: if may_edit { kind } else { Kind::Escape } },
                ))
            };
            match cx
                .as_symbol(body.offset_from_base(value).base)
                .filter(|_| index < body.operands(op).len())
            {
                Some(symbol)
                    if !symbols[symbol].linkage.is_local()
                        && symbols[symbol].as_variable().is_some() => {}
                Some(symbol) if symbols[symbol].as_function().is_some() => {
                    let is_called = index == 0
                        && body.as_call(symbols, op).is_some_and(|call| call.direct.is_some());
                    note(symbol, op, if is_called { Kind::Call } else { Kind::Escape });
                }
                Some(symbol) if body.opcode(op) == Opcode::MEMREF_GET_GLOBAL => {
                    for slot in body.uses(body.result(op)) {
                        let user = body.user(slot);
                        note(
                            symbol,
                            user,
                            classify(body, symbols, user, PointerUse::of(body, symbols, slot)),
                        );
                    }
                }
                Some(symbol) => note(
                    symbol,
                    op,
                    classify(body, symbols, op, PointerUse::of_operand(body, symbols, op, index)),
                ),
                None => symbols_in(cx, std::iter::once(value))
                    .into_iter()
                    .for_each(|symbol| note(symbol, op, Kind::Escape)),
            }
        }
    }
    found
}

fn classify(body: &Body, symbols: &Symbols, op: Op, found: PointerUse) -> Kind {
    match found {
        PointerUse::Derives(derived) => {
            let escape = Escape::of(body, symbols, derived);
            if escape.escapes() || escape.is_ordered {
                Kind::Escape
            } else {
                Kind::Indirect(escape.access)
            }
        }
        PointerUse::Touches(_, kept) if !kept.access().is_empty() => Kind::Escape,
        _ if lapidary_analysis::is_ordered(body, op) => Kind::Escape,
        PointerUse::Touches(access, kept)
            if kept.is_empty() && !body.has_traits(op, Traits::CALL) =>
        {
            Kind::Direct(access)
        }
        PointerUse::Touches(access, _) => Kind::Indirect(access),
        PointerUse::Returns => Kind::Escape,
    }
}

/// A plain read or write at a known offset into a global.
#[derive(Clone, Copy)]
struct PlainAccess {
    offset: u64,
    ty: lapidary_ir::Type,
    /// What is written, with a `constant` op seen through.
    stored: Option<Value>,
}

impl Mention {
    fn access(self) -> Effects {
        match self.kind {
            Kind::Direct(access) | Kind::Indirect(access) => access,
            Kind::Call | Kind::Escape => Effects::READ | Effects::WRITE,
        }
    }

    fn as_plain(self, module: &Module) -> Option<PlainAccess> {
        let body = module.body(self.function).filter(|_| matches!(self.kind, Kind::Direct(_)))?;
        let access = AliasAnalysis::new(module.symbols(), self.function).access(body, self.op)?;
        let start = u64::try_from(body.offset_from_base(access.base).bytes).ok()?;
        let stored = access.stored.map(|value| body.see_constant(value));
        Some(PlainAccess { offset: start.checked_add(access.offset?)?, ty: access.ty, stored })
    }
}
