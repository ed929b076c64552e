//! Keeps what `noalias` parameters and alias scopes say, once the call that they held for is gone.
//!
//! Each inlined copy gets scopes of its own, declared where the call stood, since they speak of one
//! run of the callee.

use lapidary_analysis::{AliasAnalysis, BulkOp, Escape, Loops, Origin, declared_scopes, scopes_in};
use lapidary_ir::{
    Attr, Body, Constant, Context, Def, Md, MdKind, MdNode, MdOperand, Name, NamedAttr, Op,
    Spelling, Symbol, Symbols, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::edit::intrinsics::{self, Site};

/// How many `noalias` parameters of a callee are followed.
const MAX_PARAMS: usize = 16;

/// A set of those parameters, a bit for each.
type Params = u16;

/// For each access of a callee, the `noalias` parameters that alone it may be based on, and those
/// that it is not based on.
#[derive(Default)]
pub(super) struct Restrictions {
    count: usize,
    accesses: FxHashMap<Op, (Params, Params)>,
}

impl Restrictions {
    /// Straight code has already gained what it could from its parameters, so only loops get any.
    pub(super) fn of(body: &Body, symbols: &Symbols, function: Symbol) -> Self {
        let aliases = AliasAnalysis::new(symbols, function);
        let is_restricted = |param: &Value| aliases.origin(body, *param) == Origin::Restricted;
        let params: Vec<Value> =
            body.params().iter().copied().filter(is_restricted).take(MAX_PARAMS).collect();
        if params.is_empty()
            || body.spelling() != Spelling::Llvm
            || Loops::new(body).all().next().is_none()
        {
            return Self::default();
        }
        let set_of = |is_in: &dyn Fn(Value) -> bool| -> Params {
            params
                .iter()
                .enumerate()
                .filter(|&(_, &param)| is_in(param))
                .map(|(bit, _)| 1 << bit)
                .sum()
        };
        let (all, escaping) =
            (set_of(&|_| true), set_of(&|param| Escape::of(body, symbols, param).escapes()));
        let mut accesses = FxHashMap::default();
        for op in body.all_ops() {
            if aliases.access(body, op).is_none() && BulkOp::of(body, symbols, op).is_none() {
                continue;
            }
            let (mut possible, mut is_only_those) = (0, true);
            let places = aliases.footprint(body, op).places;
            for (object, origin) in
                places.iter().flat_map(|(place, _)| aliases.origins(body, place.base))
            {
                let named = set_of(&|param| param == object);
                is_only_those &= named != 0;
                possible |= match origin {
                    Origin::Unknown => all,
                    Origin::Foreign if !matches!(body.def(object), Def::Arg(..)) => escaping,
                    Origin::Foreign => all,
                    _ => named,
                };
            }
            accesses.insert(op, (if is_only_those { possible } else { 0 }, all & !possible));
        }
        Self { count: params.len(), accesses }
    }
}

/// A node that names itself first, and so equals no other.
fn unique(cx: &Context, rest: Option<Md>) -> Md {
    let node = cx.reserve_md();
    let operands = [node].into_iter().chain(rest).map(MdOperand::Node).collect();
    cx.define_md(node, MdNode { distinct: true, kind: MdKind::Tuple(operands) });
    node
}

fn list_of(cx: &Context, scopes: &[Md]) -> Md {
    cx.md(MdKind::Tuple(scopes.iter().copied().map(MdOperand::Node).collect()))
}

/// The scopes and domains of one inlined copy.
#[derive(Default)]
struct Renewed {
    copies: FxHashMap<Md, Md>,
    scopes: Vec<Md>,
}

impl Renewed {
    fn scope(&mut self, cx: &Context, old: Md) -> Md {
        if let Some(&copy) = self.copies.get(&old) {
            return copy;
        }
        let domain = match cx.md_operands(old).get(1) {
            Some(&MdOperand::Node(domain)) if domain != old => {
                *self.copies.entry(domain).or_insert_with(|| unique(cx, None))
            }
            _ => unique(cx, None),
        };
        let copy = unique(cx, Some(domain));
        self.copies.insert(old, copy);
        self.scopes.push(copy);
        copy
    }
}

/// Gives the copies of a callee's ops their scopes. `start` is before all of them.
pub(super) fn renew(
    body: &mut Body,
    symbols: &Symbols,
    restrictions: &Restrictions,
    copies: &[(Op, Op)],
    start: Site,
) {
    let (cx, mut renewed) = (symbols.cx(), Renewed::default());
    let domain = (restrictions.count > 0).then(|| unique(cx, None));
    let of_params: Vec<Md> = (0..restrictions.count).map(|_| unique(cx, domain)).collect();
    let mut declared = Vec::new();
    for &(old, new) in copies {
        if let Some(list) = declared_scopes(body, symbols, new) {
            let scopes: Vec<Md> =
                scopes_in(cx, list).map(|scope| renewed.scope(cx, scope)).collect();
            body.set_operand(
                new,
                1,
                cx.constant(Type::METADATA, Constant::Metadata(list_of(cx, &scopes))),
            );
            declared.extend(scopes);
        }
        let (based_on, apart_from) = restrictions.accesses.get(&old).copied().unwrap_or_default();
        for (key, params) in [(Name::ALIAS_SCOPE, based_on), (Name::NOALIAS, apart_from)] {
            let stated =
                cx.md_attr(body.notes(new), key).into_iter().flat_map(|list| scopes_in(cx, list));
            let mut scopes: Vec<Md> = stated.map(|scope| renewed.scope(cx, scope)).collect();
            scopes.extend(
                of_params
                    .iter()
                    .enumerate()
                    .filter(|(bit, _)| params >> bit & 1 == 1)
                    .map(|it| it.1),
            );
            if !scopes.is_empty() {
                let note = NamedAttr::new(key, Attr::Metadata(list_of(cx, &scopes)));
                body.set_notes(new, cx.with_entry(body.notes(new), note));
            }
        }
    }
    let declared: rustc_hash::FxHashSet<Md> = declared.into_iter().collect();
    for &scope in renewed.scopes.iter().filter(|scope| !declared.contains(scope)).chain(&of_params)
    {
        intrinsics::declare_scope(body, symbols, start, list_of(cx, &[scope]));
    }
}
