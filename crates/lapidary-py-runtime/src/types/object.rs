//! `object`, `type` and `None`.

use crate::attribute::{look_up, missing, store};
use crate::class::{self, DEFINED};
use crate::operators::comparisons;
use crate::prelude::*;
use crate::protocols::hash_identity;

pub fn attribute_name(name: Value) -> Outcome {
    match name.kind() {
        Type::Str => Ok(name),
        _ => fail!(TypeError, "attribute name must be string, not '{}'", name.type_name()),
    }
}

fn overrides(class: Ref<Class>, which: Special) -> bool {
    class.special[which as usize] != Type::Object.class().special[which as usize]
}

fn has_arguments(a: Args) -> bool {
    a.all.len() > 1 || a.keywords.is_some_and(|it| it.len > 0)
}

pub const OBJECT: Methods = &[
    ("__new__ * **", |a| {
        if has_arguments(a) && overrides(a.class(), Special::New) {
            return fail!(
                TypeError,
                "object.__new__() takes exactly one argument (the type to instantiate)"
            );
        }
        crate::abstract_classes::require_concrete(a.class())?;
        ok(a.class().instantiate::<u8>())
    }),
    ("__init__ * **", |a| {
        if has_arguments(a) && overrides(a[0].class(), Special::Init) {
            return fail!(
                TypeError,
                "object.__init__() takes exactly one argument (the instance to initialize)"
            );
        }
        Ok(NONE)
    }),
    ("^__init_subclass__ **", |a| match has_arguments(a) {
        true => {
            let name = a.class().qualified_name.str();
            fail!(TypeError, "{name}.__init_subclass__() takes no keyword arguments")
        }
        false => Ok(NONE),
    }),
    ("__repr__", |a| ok(format!("<{} object at {:#x}>", a[0].class().full_name(), a[0].bits()))),
    ("__str__", |a| repr(a[0])),
    ("__format__ _", |a| match a[1].expect_str("__format__() argument")? {
        "" => to_str(a[0]),
        _ => {
            fail!(TypeError, "unsupported format string passed to {}.__format__", a[0].type_name())
        }
    }),
    ("__hash__", |a| ok(hash_identity(a[0]))),
    ("__getattribute__ _", |a| {
        look_up(a[0], attribute_name(a[1])?, None)?.ok_or_else(|| missing(a[0], a[1]))
    }),
    ("__setattr__ _ _", |a| ok(store(a[0], attribute_name(a[1])?, Some(a[2]), None)?)),
    ("__delattr__ _", |a| ok(store(a[0], attribute_name(a[1])?, None, None)?)),
    ("@__class__", |a| ok(a[0].class())),
];

pub const COMPARISONS: Methods = comparisons!(|op, this: Value, other| match op {
    Comparison::Eq if this == other => Ok(TRUE),
    Comparison::Ne => match call_special(this.special(Special::Eq).into(), &[this, other])? {
        same if same == NOT_IMPLEMENTED => Ok(same),
        same => ok(!truth(same)?),
    },
    _ => Ok(NOT_IMPLEMENTED),
});

pub const NONE_TYPE: Methods =
    &[("__new__", |_| Ok(NONE)), ("__repr__", |_| ok("None")), ("__bool__", |_| Ok(FALSE))];

fn new_type(a: Args) -> Outcome {
    match *a.all {
        [_, object] => ok(object.class()),
        [_, name, bases, dict] => {
            let kinds = [name, bases].map(Value::kind);
            let Some(dict) = dict.as_dict().filter(|_| kinds == [Type::Str, Type::Tuple]) else {
                return fail!(TypeError, "type.__new__() takes a str, a tuple and a dict");
            };
            let dict = dict.copy();
            if dict.get_str("__module__").is_none() {
                dict.set_name("__module__".into(), "__main__".into());
            }
            class::announce(class::define(name, bases, dict, 0)?, a.keywords)
        }
        _ => fail!(TypeError, "type() takes 1 or 3 arguments"),
    }
}

pub const TYPE: Methods = &[
    ("__new__ * **", new_type),
    ("__call__ * **", |a| call_with(a[0], &a.all[1..], a.keywords)),
    ("__repr__", |a| ok(format!("<class '{}'>", a.class().full_name()))),
    ("@__name__", |a| ok(a.class().name)),
    ("@__qualname__", |a| ok(a.class().qualified_name)),
    ("@__module__", |a| ok(a.class().module())),
    ("@__bases__", |a| ok(a.class().bases)),
    ("@__base__", |a| ok(a.class().bases.sequence().first().copied())),
    ("@__mro__", |a| ok(a.class().mro)),
    ("@__class__", |a| ok(a[0].class())),
    ("@__dict__", |a| ok(super::views::view(Type::MappingProxy, a.class().dict))),
    ("@__doc__", |a| match a.class().id {
        None => ok(a.class().dict.get_str("__doc__")),
        Some(_) => unsupported(format_args!("the documentation of a built-in")),
    }),
    ("mro", |a| ok(List::from_slice(a.class().mro.sequence()))),
    ("__subclasses__", |a| {
        let (found, built_in) = (List::new(), Type::ALL.iter().map(|ty| ty.class()));
        // There is room first, since a collection would change the list of classes.
        found.reserve(Type::ALL.len() + DEFINED.get().len());
        for class in built_in.chain(DEFINED.get().iter().copied()) {
            if class.bases.sequence().contains(&a[0]) {
                found.push(class.value());
            }
        }
        ok(found)
    }),
];
