//! `list[int]` and `int | None` outside annotations, as in the aliases of types.

use crate::class::name;
use crate::prelude::*;
use crate::value::ELLIPSIS;

#[repr(C)]
pub struct Form {
    shape: Ref<Shape>,
    /// The class that was subscripted, or `None` in a union.
    origin: Value,
    pub args: Value,
}

pub fn alias(origin: Value, key: Value) -> Outcome {
    let args = if key.is(Type::Tuple) { key } else { tuple(&[key]) };
    ok(Ref::new(Form { shape: Type::Alias.shape(), origin, args }))
}

fn union(left: Value, right: Value) -> Outcome {
    let members = List::new();
    for side in [left, right] {
        let only = [if side == NONE { Type::None.value() } else { side }];
        let more = match only[0].kind() {
            Type::Union => side.cast::<Form>().args.sequence(),
            Type::Type | Type::Alias => &only,
            _ => return Ok(NOT_IMPLEMENTED),
        };
        for &member in more {
            if !contains(members.value(), member)? {
                members.push(member);
            }
        }
    }
    match *members.slice() {
        [only] => Ok(only),
        ref all => {
            ok(Ref::new(Form { shape: Type::Union.shape(), origin: NONE, args: tuple(all) }))
        }
    }
}

fn show(part: Value) -> Outcome<String> {
    match part.as_class() {
        Some(class) => Ok(class.full_name()),
        None if part == ELLIPSIS => Ok("...".to_owned()),
        None => Ok(repr(part)?.str().to_owned()),
    }
}

/// What equal forms have in common.
fn identity(form: Value) -> Outcome {
    let Form { origin, args, .. } = *form.cast();
    if origin == NONE { call(Type::FrozenSet.value(), &[args]) } else { Ok(tuple(&[origin, args])) }
}

pub const OPERATORS: Methods =
    &[("__or__ _", |a| union(a[0], a[1])), ("__ror__ _", |a| union(a[1], a[0]))];

pub const SHARED: Methods = &[
    ("@__args__", |a| Ok(a.this::<Form>().args)),
    ("__getitem__ _", |_| unsupported(format_args!("subscripting a generic alias"))),
    ("__hash__", |a| ok(hash(identity(a[0])?)?)),
    ("__eq__ _", |a| match a[0].class() == a[1].class() {
        true => ok(equal(identity(a[0])?, identity(a[1])?)?),
        false => Ok(NOT_IMPLEMENTED),
    }),
];

pub const ALIAS: Methods = &[
    ("__new__ _ _", |a| alias(a[1], a[2])),
    ("@__origin__", |a| Ok(a.this::<Form>().origin)),
    ("__call__ * **", |a| call_with(a.this::<Form>().origin, &a.all[1..], a.keywords)),
    ("__getattr__ _", |a| {
        get_attribute(a.this::<Form>().origin, super::object::attribute_name(a[1])?)
    }),
    ("__mro_entries__ _", |a| Ok(tuple(&[a.this::<Form>().origin]))),
    ("__repr__", |a| {
        let Form { origin, args, .. } = *a.this();
        let parts: Vec<_> = args.sequence().iter().map(|&it| show(it)).collect::<Outcome<_>>()?;
        let inside = if parts.is_empty() { "()".to_owned() } else { parts.join(", ") };
        ok(format!("{}[{inside}]", show(origin)?))
    }),
];

pub const UNION: Methods = &[("__repr__", |a| {
    let member = |&it: &Value| show(if it == Type::None.value() { NONE } else { it });
    let members = a.this::<Form>().args.sequence().iter().map(member);
    ok(members.collect::<Outcome<Vec<_>>>()?.join(" | "))
})];

/// The bases of a class, with what stands for classes replaced by those.
pub fn resolve_bases(bases: Value) -> Outcome {
    let resolved = List::new();
    for &base in bases.sequence() {
        let is_class = base.kind() == Type::Type;
        match if is_class { None } else { find_attribute(base, name!("__mro_entries__"))? } {
            Some(entries) => resolved.extend(call(entries, &[bases])?)?,
            None => resolved.push(base),
        }
    }
    Ok(tuple(resolved.slice()))
}
