//! Tuples whose items have names. Those lie in the object, so inline caches read them as attributes.

use crate::class::{self, name};
use crate::native;
use crate::prelude::*;
use crate::types::tuple;

fn name_items(mut class: Ref<Class>, names: Value) -> Outcome<()> {
    if class.id.is_some() || class.layout() != Type::Tuple.class() {
        return fail!(TypeError, "only the items of a plain class of tuples can be named");
    }
    class.has_dict = false;
    for &name in names.sequence() {
        name.expect_str("the name of an item")?;
        class.add_member(name, true);
    }
    Ok(class.item_names = Some(names))
}

/// A class like `sys.version_info`.
pub fn structure(module: &str, name: &str, fields: &str) -> Outcome<Ref<Class>> {
    const REPR: native::Method = ("__repr__", |a| {
        let names = a[0].class().item_names.map_or(&[][..], Value::sequence);
        let show = |(name, &item): (&Value, _)| Ok(format!("{}={}", name.str(), repr(item)?.str()));
        let parts: Vec<_> = names.iter().zip(a[0].sequence()).map(show).collect::<Outcome<_>>()?;
        ok(format!("{}({})", a[0].class().full_name(), parts.join(", ")))
    });
    let (members, names) = (Dict::new(), List::new());
    members.set_name(name!("__module__"), module.into());
    members.set_name(name!("__slots__"), tuple(&[]));
    members.set_name(name!("__repr__"), native::define(&REPR, "tuple", Some(Type::Tuple)).1);
    let class = class::define(name.into(), tuple(&[Type::Tuple.value()]), members, 0)?;
    fields.split(' ').for_each(|field| names.push(field.into()));
    name_items(class, tuple(names.slice())).map(|()| class)
}

/// The items after those that were passed by position, if the call has no fault.
fn other_items(class: Ref<Class>, names: &[Value], keywords: Ref<Dict>) -> Option<Ref<List>> {
    let (items, mut unused) = (List::with_capacity(names.len()), keywords.len);
    for &name in names {
        let given = keywords.get_name(name).inspect(|_| unused -= 1);
        let default = || class.lookup(name!("_field_defaults"))?.as_dict()?.get_name(name);
        items.push(given.or_else(default)?);
    }
    (unused == 0).then_some(items)
}

fn new(a: Args) -> Outcome {
    let Some((class, names)) = a[0].as_class().and_then(|it| Some((it, it.item_names?))) else {
        return fail!(TypeError, "expected a class of named tuples");
    };
    let (given, names) = (&a.all[1..], names.sequence());
    if given.len() == names.len() && a.keywords.is_none() {
        return Ok(tuple::instance(class, given));
    }
    let keywords = a.keywords.unwrap_or_else(Dict::new);
    match names.get(given.len()..).and_then(|rest| other_items(class, rest, keywords)) {
        Some(others) => {
            crate::call::with_both(given, others.slice(), |all| Ok(tuple::instance(class, all)))
        }
        None => call_method(a[0], "_refuse", &[given.len().into(), keywords.value()]),
    }
}

/// What `namedtuple` is made of.
pub const HELPERS: Methods = &[
    ("_new_record _ * **", new),
    ("_name_items _ _", |a| match a[0].as_class().filter(|_| a[1].is(Type::Tuple)) {
        Some(class) => ok(name_items(class, a[1])?),
        None => fail!(TypeError, "expected a class and a tuple"),
    }),
];
