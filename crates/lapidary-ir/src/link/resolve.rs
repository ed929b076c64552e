//! Which definition each name gets, and which symbol of the output each global of an input becomes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LinkInput;
use super::comdats::Comdats;
use crate::{
    Diagnostic, Global, GlobalKind, Linkage, Module, Name, Symbol, Table, Type, Variable,
    symbols_in,
};

/// A global of an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Claim {
    pub(super) input: usize,
    pub(super) symbol: Symbol,
}

/// The globals that go by one name.
pub(super) struct Group {
    pub(super) winner: Claim,
    pub(super) claims: Vec<Claim>,
}

/// What a global of an input becomes.
#[derive(Clone, Copy, Default)]
pub(super) struct Fate {
    /// What its uses refer to.
    pub(super) target: Option<Symbol>,
    /// Its group, unless it is local.
    pub(super) group: Option<usize>,
    /// A local copy of an overridden definition, for the aliases that stand for it.
    pub(super) copy: Option<Symbol>,
}

pub(super) struct Resolution {
    pub(super) groups: Vec<Group>,
    pub(super) fates: Vec<Table<Symbol, Fate>>,
}

/// How much a claim to a name weighs. Among equals the first wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakReference,
    Reference,
    Discarded,
    AvailableExternally,
    LinkOnce,
    Weak,
    /// With its size.
    Common(u64),
    Appending,
    Strong,
}

fn strength(module: &Module, symbol: Symbol, discarded: bool) -> Strength {
    let global = &module.symbols()[symbol];
    match global.linkage {
        _ if discarded => Strength::Discarded,
        Linkage::ExternWeak => Strength::WeakReference,
        _ if !module.symbols().is_defined(symbol) => Strength::Reference,
        Linkage::AvailableExternally => Strength::AvailableExternally,
        Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::LinkOnce,
        Linkage::Weak | Linkage::WeakOdr => Strength::Weak,
        Linkage::Common => Strength::Common(module.cx().layout(global.ty).map_or(0, |it| it.size)),
        Linkage::Appending => Strength::Appending,
        Linkage::External | Linkage::Internal | Linkage::Private => Strength::Strong,
    }
}

/// Whether `new` takes a name from `old`.
fn beats(
    inputs: &[LinkInput<'_>],
    comdats: &Comdats<'_>,
    new: Claim,
    old: Claim,
) -> Result<bool, Diagnostic> {
    let [(ours, our_global), (theirs, their_global)] = [new, old].map(|Claim { input, symbol }| {
        let LinkInput { module, is_annex, .. } = inputs[input];
        let strength = strength(module, symbol, comdats.discarded[input][symbol]);
        ((strength >= Strength::LinkOnce && !is_annex, strength), &module.symbols()[symbol])
    });
    let (weaker, stronger) = (ours.1.min(theirs.1), ours.1.max(theirs.1));
    let fault = if ours == theirs && weaker == Strength::Strong {
        "is already defined in"
    } else if our_global.thread_local.is_some() != their_global.thread_local.is_some() {
        "is thread-local only here or only in"
    } else if weaker != stronger
        && weaker > Strength::Discarded
        && [weaker, stronger].contains(&Strength::Appending)
    {
        "is 'appending' only here or only in"
    } else {
        return Ok(ours > theirs);
    };
    let (input, earlier) = (&inputs[new.input], inputs[old.input].name);
    let name = input.module.symbols().display_name(new.symbol);
    Err(input.error_at(new.symbol, format!("'@{name}' {fault} {earlier}")))
}

/// The name by which other modules know a global. For an intrinsic, which may be declared under one
/// name for several overloads, the types of its result and parameters belong to it.
fn public_name(module: &Module, symbol: Symbol) -> Option<(&[u8], Vec<Option<u64>>)> {
    let (cx, symbols) = (module.cx(), module.symbols());
    let name = symbols.name(symbol).filter(|_| !symbols[symbol].linkage.is_local())?;
    let signature = symbols.intrinsic(symbol).and(cx.function_type(symbols[symbol].ty));
    let types = signature.into_iter().flat_map(|it| it.params.iter().chain(&it.results));
    let shape = |&ty: &Type| {
        let float = cx.float_kind(cx.scalar_type(ty)).map(|kind| kind as u64);
        [cx.bit_size(ty).filter(|_| !cx.is_aggregate(ty)), cx.member_count(ty), float]
    };
    Some((cx.bytes(name), types.flat_map(shape).collect()))
}

/// Adds symbols to the output, as stubs.
struct Namer<'a> {
    output: &'a mut Module,
    public: FxHashSet<&'a [u8]>,
    renamed: u64,
}

impl Namer<'_> {
    fn add(&mut self, module: &Module, symbol: Symbol, is_public: bool) -> Option<Symbol> {
        let (cx, symbols) = (self.output.cx().clone(), module.symbols());
        let stem = symbols.name(symbol).map(|name| module.cx().bytes(name));
        let mut name = stem.map(|stem| cx.name(stem));
        let is_taken = |name: Name| {
            self.output.symbols().lookup(name).is_some()
                || !is_public && self.public.contains(cx.bytes(name))
        };
        // The suffix of an intrinsic must read as a type.
        let joint = if symbols.intrinsic(symbol).is_some() { ".v0i" } else { "." };
        while name.is_some_and(is_taken) {
            self.renamed += 1;
            name = stem
                .map(|it| cx.name([it, format!("{joint}{}", self.renamed).as_bytes()].concat()));
        }
        let stub = Global::new(GlobalKind::Variable(Variable::default()), Type::I8);
        let address_space = symbols[symbol].address_space;
        self.output.symbols_mut().add(name, Global { address_space, ..stub })
    }
}

pub(super) fn resolve(
    inputs: &[LinkInput<'_>],
    comdats: &Comdats<'_>,
    output: &mut Module,
) -> Result<Resolution, Diagnostic> {
    let (mut groups, mut by_name) = (Vec::<Group>::new(), FxHashMap::default());
    let mut fates = vec![Table::<Symbol, Fate>::default(); inputs.len()];
    for (input, LinkInput { module, .. }) in inputs.iter().enumerate() {
        for &symbol in module.symbols().all() {
            let Some(name) = public_name(module, symbol) else { continue };
            let (claim, index) =
                (Claim { input, symbol }, *by_name.entry(name).or_insert(groups.len()));
            fates[input][symbol].group = Some(index);
            match groups.get_mut(index) {
                None => groups.push(Group { winner: claim, claims: Vec::new() }),
                Some(group) if beats(inputs, comdats, claim, group.winner)? => group.winner = claim,
                Some(_) => {}
            }
            groups[index].claims.push(claim);
        }
    }
    let mut namer =
        Namer { output, public: by_name.keys().map(|name| name.0).collect(), renamed: 0 };
    for (input, LinkInput { module, .. }) in inputs.iter().enumerate() {
        let symbols = module.symbols();
        let wins = |symbol: Symbol, fate: Fate| {
            fate.group.is_none_or(|group| groups[group].winner == Claim { input, symbol })
        };
        let mut kept = Vec::new();
        for &symbol in symbols.all() {
            let fate = fates[input][symbol];
            if wins(symbol, fate) {
                let target = namer.add(module, symbol, fate.group.is_some());
                fates[input][symbol].target = target;
                let claims = fate.group.iter().flat_map(|&group| &groups[group].claims);
                claims.for_each(|claim| fates[claim.input][claim.symbol].target = target);
                kept.push(symbol);
            }
        }
        // An alias stands for a definition and not for a name, so an override does not move it.
        while let Some(symbol) = kept.pop() {
            let GlobalKind::Alias(target) = symbols[symbol].kind else { continue };
            for base in symbols_in(module.cx(), [target].into_iter()) {
                let is_odr =
                    matches!(symbols[base].linkage, Linkage::LinkOnceOdr | Linkage::WeakOdr);
                let fate = &mut fates[input][base];
                if !(wins(base, *fate) || is_odr || comdats.discarded[input][base])
                    && fate.copy.is_none()
                {
                    fate.copy = namer.add(module, base, false);
                    kept.push(base);
                }
            }
        }
    }
    Ok(Resolution { groups, fates })
}
