//! What the front end says about aliasing: the types of accesses, and alias scopes.

use lapidary_ir::{
    Block, Body, Constant, Context, Dict, Intrinsic, Md, MdOperand, Name, Op, Symbols,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How deep a hierarchy of types is followed. Metadata may be cyclic.
const MAX_DEPTH: usize = 64;

/// Lists of scopes longer than this are not compared, since that takes their product.
const MAX_SCOPES: usize = 64;

fn node(operand: &MdOperand) -> Option<Md> {
    match *operand {
        MdOperand::Node(node) => Some(node),
        _ => None,
    }
}

fn number(cx: &Context, operand: &MdOperand) -> Option<u64> {
    match *operand {
        MdOperand::Const(value) => cx.as_u64(value),
        MdOperand::Int(number) => Some(number),
        _ => None,
    }
}

/// An access of type `access`, `offset` bytes into an object of type `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: Md,
    access: Md,
    offset: u64,
}

impl Tag {
    /// Reads a tag in the format with paths through structures, whose types start with a name.
    fn of(cx: &Context, tag: Md) -> Option<Self> {
        let [base, access, offset, ..] = cx.md_operands(tag) else { return None };
        let tag = Self { base: node(base)?, access: node(access)?, offset: number(cx, offset)? };
        matches!(cx.md_operands(tag.access), [MdOperand::String(_), ..]).then_some(tag)
    }

    /// The type of the access and its ancestors, up to the root.
    fn lineage(self, cx: &Context) -> SmallVec<[Md; 8]> {
        let parent = |&ty: &Md| node(cx.md_operands(ty).get(1)?);
        std::iter::successors(Some(self.access), parent).take(MAX_DEPTH).collect()
    }

    /// Whether the two may overlap, if the path of this access leads through the object of `inner`.
    fn meets_inside(self, cx: &Context, inner: Self, common: Md) -> Option<bool> {
        if self.access == self.base && self.access == common {
            return Some(true);
        }
        let (mut ty, mut offset) = (self.base, self.offset);
        for _ in 0..MAX_DEPTH {
            if ty == inner.base {
                return Some(offset == inner.offset || ty == self.access || ty == inner.access);
            }
            let start =
                |field: &[MdOperand]| field.get(1).and_then(|at| number(cx, at)).unwrap_or(0);
            // Fields are pairs of a type and an offset, in ascending order. A lone type is a parent.
            let fields = cx.md_operands(ty).get(1..)?;
            let field = match fields.as_chunks::<2>() {
                (pairs, []) => {
                    &pairs[..pairs.partition_point(|it| start(it) <= offset)].last()?[..]
                }
                _ => fields.chunks(2).take_while(|field| start(field) <= offset).last()?,
            };
            (ty, offset) = (node(&field[0])?, offset - start(field));
        }
        Some(true)
    }
}

/// Whether accesses with these `!tbaa` tags may overlap.
pub(super) fn types_may_alias(cx: &Context, first: Md, second: Md) -> bool {
    let (Some(first), Some(second)) = (Tag::of(cx, first), Tag::of(cx, second)) else {
        return true;
    };
    let theirs = second.lineage(cx);
    // Types with different roots come from different languages, and say nothing of each other.
    let Some(common) = first.lineage(cx).into_iter().find(|ty| theirs.contains(ty)) else {
        return true;
    };
    let met = first.meets_inside(cx, second, common);
    met.or_else(|| second.meets_inside(cx, first, common)).unwrap_or(false)
}

/// Whether the metadata of an access says that nothing writes the place.
pub(super) fn is_immutable(cx: &Context, notes: Dict) -> bool {
    let says_so = |tag| match cx.md_operands(tag) {
        [_, _, _, flag] => Tag::of(cx, tag).is_some() && number(cx, flag) == Some(1),
        _ => false,
    };
    cx.has_attr(notes, Name::INVARIANT_LOAD) || cx.md_attr(notes, Name::TBAA).is_some_and(says_so)
}

/// Whether, in some domain, `second` is `!noalias` with every scope of `first`, and each `holds`.
pub(super) fn scopes_exclude(
    cx: &Context,
    first: Dict,
    second: Dict,
    holds: &dyn Fn(Md) -> bool,
) -> bool {
    let list = |notes, key| {
        Some(cx.md_operands(cx.md_attr(notes, key)?)).filter(|list| list.len() <= MAX_SCOPES)
    };
    let Some(scopes) = list(first, Name::ALIAS_SCOPE) else { return false };
    let Some(excluded) = list(second, Name::NOALIAS) else { return false };
    let domain = |scope: &MdOperand| node(cx.md_operands(node(scope)?).get(1)?);
    let is_excluded =
        |scope: &MdOperand| excluded.contains(scope) && node(scope).is_some_and(holds);
    scopes
        .iter()
        .filter(|scope| excluded.contains(scope))
        .filter_map(domain)
        .any(|shared| scopes.iter().filter(|scope| domain(scope) == Some(shared)).all(is_excluded))
}

/// Whether every scope that `notes` mention `holds`.
pub(super) fn all_scopes(cx: &Context, notes: Dict, holds: impl Fn(Md) -> bool) -> bool {
    let lists = [Name::ALIAS_SCOPE, Name::NOALIAS].map(|key| cx.md_attr(notes, key));
    lists
        .into_iter()
        .flatten()
        .map(|list| cx.md_operands(list))
        .all(|scopes| scopes.len() <= MAX_SCOPES && scopes.iter().filter_map(node).all(&holds))
}

/// The list of scopes that an op declares.
pub fn declared_scopes(body: &Body, symbols: &Symbols, op: Op) -> Option<Md> {
    (body.intrinsic(symbols, op)? == Intrinsic::NoAliasScopeDecl).then_some(())?;
    match body.cx().as_constant(body.operand(op, 1))? {
        &Constant::Metadata(list) => Some(list),
        _ => None,
    }
}

/// The scopes in a list.
pub fn scopes_in(cx: &Context, list: Md) -> impl Iterator<Item = Md> {
    cx.md_operands(list).iter().filter_map(node)
}

/// The blocks in which each scope starts anew.
pub(super) type ScopeStarts = FxHashMap<Md, SmallVec<[Block; 1]>>;

pub(super) fn scope_starts(
    body: &Body,
    symbols: &Symbols,
    ops: impl Iterator<Item = Op>,
) -> ScopeStarts {
    let (cx, mut starts) = (body.cx(), ScopeStarts::default());
    for op in ops {
        if let Some(list) = declared_scopes(body, symbols, op) {
            for scope in scopes_in(cx, list) {
                starts.entry(scope).or_default().push(body.block_of(op));
            }
        }
    }
    starts
}
