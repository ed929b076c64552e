//! Splits a private aggregate into one variable for each part that is accessed.
//!
//! Every use must read or write one part, chosen by a constant, and two parts must be the same or
//! not overlap. An aggregate whose address is in another constant, or is indexed by a variable, stays.

use lapidary_ir::{
    Accesses, Body, Dict, Global, GlobalKind, Module, Op, Opcode, Registry, Symbol, Type, Value,
    Variable,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};
use rustc_hash::FxHashMap;

use super::{Kind, Survey};
use crate::edit::builder::align_at;

pass! {
    /// Splits private global aggregates whose parts are only accessed one by one.
    pub struct GlobalSroa("global-sroa") {}
    const SPLIT = "Globals split";
}

/// A part of a global that can be a variable of its own.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct GlobalPart {
    /// A constant that is the same for all accesses of this part, and for no other.
    pub key: Value,
    /// Its offset and size, if parts lie in bytes and so might overlap.
    pub bytes: Option<(u64, u64)>,
    /// Its type.
    pub ty: Type,
    /// What it holds at first.
    pub initial: Value,
}

/// The interface of ops that access one part of a global that is their operand.
pub struct SplitsGlobals {
    /// The part, if a constant selects it.
    pub part: fn(&Body, Op, &Global) -> Option<GlobalPart>,
    /// Makes the op do the same to the whole variable at that address. It may replace the op.
    pub redirect: fn(&mut Body, Op, Value),
}

pub(crate) fn register_interfaces(registry: &mut Registry) {
    for opcode in [Opcode::LOAD, Opcode::STORE] {
        let redirect = |body: &mut Body, op, address| {
            body.set_operand(op, body.operands(op).len() - 1, address)
        };
        registry.attach(opcode, SplitsGlobals { part: accessed_bytes, redirect });
    }
}

fn accessed_bytes(body: &Body, op: Op, global: &Global) -> Option<GlobalPart> {
    let cx = body.cx();
    let access = cx.registry().interface::<Accesses>().get(body.opcode(op))?.0(body, op)?;
    let offset = u64::try_from(body.offset_from_base(access.base).bytes).ok()?;
    let whole = cx.is_aggregate(global.ty) && (offset, access.ty) != (0, global.ty);
    let initial = cx
        .read_constant(global.as_variable()?.initializer?, offset, access.ty)
        .filter(|_| whole)?;
    let bytes = Some((offset, cx.layout(access.ty)?.store_size));
    Some(GlobalPart { key: cx.uint(Type::I64, offset), bytes, ty: access.ty, initial })
}

/// A part may hold the only other mention of an aggregate. This bounds such chains.
const MAX_ROUNDS: usize = 4;

impl Pass<Module> for GlobalSroa {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        for _ in 0..MAX_ROUNDS {
            let Some(survey) = Survey::new(module, cx.settings()) else { break };
            let mut gone = module.symbols().all().to_vec();
            gone.retain(|&symbol| split(module, &survey, symbol).is_some());
            if gone.is_empty() {
                break;
            }
            cx.add(SPLIT, gone.len());
            let gone: rustc_hash::FxHashSet<Symbol> = gone.into_iter().collect();
            module.remove_symbols(|symbol| gone.contains(&symbol));
        }
        Ok(())
    }
}

fn split(module: &mut Module, survey: &Survey, symbol: Symbol) -> Option<()> {
    let cx = module.cx().clone();
    let hooks = cx.registry().interface::<SplitsGlobals>();
    let (mentions, _) = survey.variable_uses(module.symbols(), symbol)?;
    let whole = module.symbols()[symbol].clone();
    let (mut parts, mut positions, mut chosen) = (Vec::new(), FxHashMap::default(), Vec::new());
    for mention in mentions {
        let body = module
            .body(mention.function)
            .filter(|body| body.is_live(mention.op) && matches!(mention.kind, Kind::Direct(_)))?;
        let hook = hooks.get(body.opcode(mention.op))?;
        let part = (hook.part)(body, mention.op, &whole)?;
        let position = *positions.entry(part.key).or_insert_with(|| {
            parts.push(part);
            parts.len() - 1
        });
        chosen.push((hook, (parts[position] == part).then_some(position)?));
    }
    let mut ranges: Vec<(u64, u64)> = parts.iter().filter_map(|part| part.bytes).collect();
    ranges.sort_unstable();
    if parts.is_empty() || ranges.windows(2).any(|pair| pair[0].0 + pair[0].1 > pair[1].0) {
        return None;
    }
    let addresses: Vec<Value> = parts
        .iter()
        .enumerate()
        .map(|(index, part)| add_part(module, symbol, &whole, index, part))
        .collect();
    for (mention, (hook, position)) in mentions.iter().zip(chosen) {
        (hook.redirect)(module.body_mut(mention.function)?.0, mention.op, addresses[position]);
    }
    Some(())
}

fn add_part(
    module: &mut Module,
    symbol: Symbol,
    whole: &Global,
    index: usize,
    part: &GlobalPart,
) -> Value {
    let cx = module.cx().clone();
    let variable = Variable {
        initializer: Some(part.initial),
        ..whole.as_variable().cloned().unwrap_or_default()
    };
    // The accesses may rely on the alignment that the part had in the whole.
    let inherited = whole.align.or_else(|| cx.preferred_align(whole.ty)).zip(part.bytes);
    let align = inherited.map(|(align, (offset, _))| {
        align_at(align, offset).max(cx.preferred_align(part.ty).unwrap_or(1))
    });
    let global = Global {
        kind: GlobalKind::Variable(variable),
        ty: part.ty,
        align,
        notes: Dict::EMPTY,
        ..whole.clone()
    };
    let stem = module.symbols().name(symbol).map_or(&b"part"[..], |name| cx.bytes(name));
    let mut names =
        (index..).map(|number| cx.name([stem, format!(".{number}").as_bytes()].concat()));
    let added = names.find_map(|name| module.symbols_mut().add(Some(name), global.clone()));
    module.symbols().address(added.expect("some name is free"))
}
