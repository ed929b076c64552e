//! `operator`. It is native because, as an attribute of a class, none of its functions is a method.

use crate::abi::Unary;
use crate::operators::{operate, unary};
use crate::prelude::*;
use crate::protocols::{delete_item, repr_items};
use crate::shape::Recent;
use crate::types::list;
use crate::{attribute, heap};

macro_rules! operators {
    ($($op:ident $name:literal $in_place:literal)*) => {
        &[$(
            (concat!($name, " _ _"), |a| binary(Binary::$op, a[0], a[1])),
            (concat!($in_place, " _ _"), |a| operate(Binary::$op, a[0], a[1], true)),
        )*]
    };
}

pub const ARITHMETIC: Methods = operators! {
    Add "add" "iadd" Add "concat" "iconcat" Sub "sub" "isub" Mul "mul" "imul"
    Div "truediv" "itruediv" FloorDiv "floordiv" "ifloordiv" Mod "mod" "imod" Pow "pow" "ipow"
    Shl "lshift" "ilshift" Shr "rshift" "irshift" And "and_" "iand" Or "or_" "ior" Xor "xor" "ixor"
    MatMul "matmul" "imatmul"
};

pub const FUNCTIONS: Methods = &[
    ("lt _ _", |a| compare(Comparison::Lt, a[0], a[1])),
    ("le _ _", |a| compare(Comparison::Le, a[0], a[1])),
    ("eq _ _", |a| compare(Comparison::Eq, a[0], a[1])),
    ("ne _ _", |a| compare(Comparison::Ne, a[0], a[1])),
    ("gt _ _", |a| compare(Comparison::Gt, a[0], a[1])),
    ("ge _ _", |a| compare(Comparison::Ge, a[0], a[1])),
    ("is_ _ _", |a| ok(a[0] == a[1])),
    ("is_not _ _", |a| ok(a[0] != a[1])),
    ("neg _", |a| unary(Unary::Neg, a[0])),
    ("pos _", |a| unary(Unary::Pos, a[0])),
    ("abs _", |a| unary(Unary::Abs, a[0])),
    ("inv _", |a| unary(Unary::Invert, a[0])),
    ("invert _", |a| unary(Unary::Invert, a[0])),
    ("not_ _", |a| ok(!truth(a[0])?)),
    ("truth _", |a| ok(truth(a[0])?)),
    ("index _", |a| a[0].to_int()),
    ("contains _ _", |a| ok(contains(a[0], a[1])?)),
    ("countOf _ _", |a| list::count(items_of(a[0])?, a[1])),
    ("getitem _ _", |a| get_item(a[0], a[1])),
    ("setitem _ _ _", |a| ok(set_item(a[0], a[1], a[2])?)),
    ("delitem _ _", |a| ok(delete_item(a[0], a[1])?)),
    ("call _ * **", |a| call_with(a[0], &a.all[1..], a.keywords)),
];

/// An `itemgetter`, an `attrgetter` or a `methodcaller`.
#[repr(C)]
pub struct Accessor {
    shape: Ref<Shape>,
    pub(super) args: Value,
    keywords: Option<Ref<Dict>>,
    has_dots: bool,
    /// For each name, a cache for getting and one for setting.
    caches: *mut [Recent; 2],
}

fn follow(object: Value, path: Value) -> Outcome {
    path.str().split('.').try_fold(object, |object, name| get_attribute(object, name.into()))
}

impl Ref<Accessor> {
    pub(super) fn recent(self, index: usize, is_store: bool) -> Ref<Recent> {
        Ref::at(self.caches.wrapping_add(index).cast::<Recent>().wrapping_add(is_store.into()))
    }

    #[inline(always)]
    pub(super) fn attribute(self, index: usize, object: Value, name: Value) -> Outcome {
        let cache = self.recent(index, false).cache_for(object);
        match (cache.first != 0).then(|| *object.cast::<u8>().field(cache.first)).flatten() {
            Some(value) => Ok(value),
            None => attribute::get_cached(object, name, Some(cache)),
        }
    }

    #[inline(never)]
    pub fn apply(self, object: Value) -> Outcome {
        let (kind, args) = (self.shape.kind, self.args.sequence());
        let get = |index, key| match kind {
            Type::ItemGetter => get_item(object, key),
            _ if self.has_dots => follow(object, key),
            _ => self.attribute(index, object, key),
        };
        match (kind, args) {
            (Type::MethodCaller, _) => {
                call_with(get_attribute(object, args[0])?, &args[1..], self.keywords)
            }
            (_, &[only]) => get(0, only),
            _ => {
                let found = crate::types::tuple::blank(args.len());
                for (index, &key) in args.iter().enumerate() {
                    *Ref::at(found.items.wrapping_add(index)) = get(index, key)?;
                }
                ok(found)
            }
        }
    }
}

/// Each keyword argument, after a comma.
pub fn repr_keywords(keywords: Ref<Dict>) -> Outcome<String> {
    let show = |(name, value)| Ok(format!(", {}={}", to_str(name)?.str(), repr(value)?.str()));
    keywords.pairs().map(show).collect()
}

fn new(a: Args) -> Outcome {
    accessor(a.class().instances, &a.all[1..], a.keywords)
}

pub(super) fn accessor(shape: Ref<Shape>, args: &[Value], keywords: Option<Ref<Dict>>) -> Outcome {
    let (names, complaint) = match shape.kind {
        Type::AttrGetter => (args, "attribute name must be a string"),
        Type::MethodCaller => (&args[..1], "method name must be a string"),
        _ => (&[][..], ""),
    };
    if names.iter().any(|name| name.kind() != Type::Str) {
        return fail!(TypeError, "{complaint}");
    }
    let has_dots = names.iter().any(|name| name.bytes().contains(&b'.'));
    let caches = heap::allocate(names.len() * size_of::<[Recent; 2]>()).cast();
    ok(Ref::new(Accessor { shape, args: tuple(args), keywords, has_dots, caches }))
}

pub const GETTER: Methods = &[("__new__ _ *", new)];

pub const CALLER: Methods = &[("__new__ _ * **", new)];

pub const ACCESSOR: Methods = &[
    ("__call__ _", |a| a.this::<Accessor>().apply(a[1])),
    ("__deepcopy__ _", |a| Ok(a[0])),
    ("__repr__", |a| {
        let Accessor { args, keywords, .. } = *a.this();
        let keywords = keywords.map(repr_keywords).transpose()?.unwrap_or_default();
        ok(format!("{}({}{keywords})", a[0].type_name(), repr_items(args.sequence())?))
    }),
];
