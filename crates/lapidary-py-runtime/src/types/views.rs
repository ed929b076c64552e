//! The keys, values and items of a dictionary, and the read-only view of a class's.

use crate::iteration::is_iterable;
use crate::operators::{arithmetic, comparisons};
use crate::prelude::*;
use crate::protocols::repr_once;

pub fn view(ty: Type, dict: Ref<Dict>) -> Value {
    Ref::new([ty.shape().value(), dict.value()]).value()
}

fn viewed(view: Value) -> Ref<Dict> {
    view.cast::<[Value; 2]>()[1].cast()
}

pub fn iterate(dict: Ref<Dict>, view: Type, backwards: bool) -> Outcome {
    walk(dict, view, backwards, |pair| tuple(&pair))
}

/// An iterator over the items of a view that gives each of them in the same tuple.
pub fn lend(items: Value) -> Outcome {
    let lent = tuple(&[NONE; 2]);
    walk(viewed(items), Type::Items, false, move |pair| {
        *lent.cast::<u8>().field(crate::abi::offset::TUPLE_ITEMS) = pair;
        lent
    })
}

#[inline(always)]
fn walk(
    dict: Ref<Dict>,
    view: Type,
    backwards: bool,
    pair: impl Fn([Value; 2]) -> Value + Copy + 'static,
) -> Outcome {
    let (len, mut given, mut position) = (dict.len, 0, if backwards { usize::MAX } else { 0 });
    let class = match view {
        Type::Keys => Type::KeyIterator,
        Type::Values => Type::ValueIterator,
        _ => Type::ItemIterator,
    };
    iterator(class, move || {
        if given > len {
            return Ok(None);
        } else if dict.len != len {
            return fail!(RuntimeError, "dictionary changed size during iteration");
        }
        given += 1;
        match (dict.step(&mut position, backwards), view) {
            (None, _) => {
                given = len + 1;
                Ok(None)
            }
            _ if given > len => fail!(RuntimeError, "dictionary keys changed during iteration"),
            (Some((key, _)), Type::Keys) => Ok(Some(key)),
            (Some((_, value)), Type::Values) => Ok(Some(value)),
            (Some((key, value)), _) => Ok(Some(pair([key, value]))),
        }
    })
}

pub const SHARED: Methods = &[
    ("__len__", |a| ok(viewed(a[0]).len)),
    ("__iter__", |a| iterate(viewed(a[0]), a[0].kind(), false)),
    ("__reversed__", |a| iterate(viewed(a[0]), a[0].kind(), true)),
    ("__repr__", |a| {
        let mut ancestors = viewed(a[0]).value().class().ancestors();
        let is_ordered = ancestors.any(|it| it.full_name() == "collections.OrderedDict");
        let name = ["", "o"][usize::from(is_ordered)].to_owned() + a[0].type_name();
        repr_once(a[0], "...", || Ok(format!("{name}({})", repr(collect(a[0])?.value())?.str())))
    }),
];

fn as_set(items: Value) -> Outcome {
    call(Type::Set.value(), &[items])
}

pub const SET: Methods = &[
    ("__contains__ _", |a| {
        match (a[0].kind(), a[1].items().filter(|_| a[1].kind() == Type::Tuple)) {
            (Type::Keys, _) => ok(viewed(a[0]).get(a[1])?.is_some()),
            (_, Some(&[key, value])) => {
                ok(viewed(a[0]).get(key)?.map_or(Ok(false), |it| equal(it, value))?)
            }
            _ => Ok(FALSE),
        }
    }),
    ("isdisjoint _", |a| call_method(as_set(a[0])?, "isdisjoint", &[a[1]])),
];

pub const OPERATORS: Methods = arithmetic!(
    |op, left, right| match is_iterable(left) && is_iterable(right) {
        true => binary(op, as_set(left)?, as_set(right)?),
        false => Ok(NOT_IMPLEMENTED),
    },
    And and Or or Xor xor Sub sub
);

pub const ORDER: Methods = comparisons!(|op, left, right: Value| match right.kind() {
    Type::Set | Type::FrozenSet | Type::Keys | Type::Items =>
        super::set::compare_any(op, left, right),
    _ => Ok(NOT_IMPLEMENTED),
});

fn proxied(a: Args) -> Value {
    viewed(a[0]).value()
}

pub const PROXY: Methods = &[
    ("__new__ _", |a| match a[1].as_dict() {
        Some(dict) if a[1].is(Type::Dict) => Ok(view(Type::MappingProxy, dict)),
        _ => unsupported(format_args!("a mappingproxy of a '{}'", a[1].type_name())),
    }),
    ("__reversed__", |a| iterate(viewed(a[0]), Type::Keys, true)),
    ("__len__", |a| ok(viewed(a[0]).len)),
    ("__iter__", |a| iter(proxied(a))),
    ("__getitem__ _", |a| get_item(proxied(a), a[1])),
    ("__contains__ _", |a| ok(contains(proxied(a), a[1])?)),
    ("__repr__", |a| ok(format!("mappingproxy({})", repr(proxied(a))?.str()))),
    ("__str__", |a| repr(proxied(a))),
    ("get _ _?", |a| call_method(proxied(a), "get", &a.all[1..])),
    ("keys", |a| Ok(view(Type::Keys, viewed(a[0])))),
    ("values", |a| Ok(view(Type::Values, viewed(a[0])))),
    ("items", |a| Ok(view(Type::Items, viewed(a[0])))),
    ("copy", |a| ok(viewed(a[0]).copy())),
];
