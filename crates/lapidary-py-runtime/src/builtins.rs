//! The built-in functions.

use crate::abi::Unary;
use crate::attribute::delete_attribute;
use crate::class::name;
use crate::iteration::until_stop;
use crate::modules::{Module, io};
use crate::native;
use crate::operators::unary;
use crate::prelude::*;
use crate::text::format::{self, Spec};
use crate::text::{character, unicode};
use crate::types::object::attribute_name;
use crate::types::{generic, int, sort};

pub fn initialize() {
    FUNCTIONS.iter().for_each(|function| _ = native::define(function, "builtins", None));
}

fn derives_from_any(class: Ref<Class>, classes: Value, complaint: &str) -> Outcome<bool> {
    if let Some(other) = classes.as_class() {
        return crate::abstract_classes::is_subclass(class, other);
    } else if classes.is(Type::Union) {
        return derives_from_any(class, classes.cast::<generic::Form>().args, complaint);
    } else if classes.kind() != Type::Tuple {
        return fail!(TypeError, "{complaint}");
    }
    for &inner in classes.sequence() {
        if nested("", || derives_from_any(class, inner, complaint))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the truth of some item is `wanted`.
fn has_truth(iterable: Value, wanted: bool) -> Outcome<bool> {
    let items = iter(iterable)?;
    while let Some(item) = next(items)? {
        if truth(item)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn extreme(a: Args, name: &str, better: Comparison) -> Outcome {
    let (key, default) = (a.keyword("key").and_then(Value::unless_none), a.keyword("default"));
    if let (None, &[items]) = (key, a.all)
        && crate::iteration::is_plain_sequence(items)
        && let items @ [first, ..] = items.sequence()
        && items.iter().all(|item| item.small().is_some())
    {
        // Small integers are in the order of their encodings.
        let rank = |item: &&Value| item.bits() ^ u64::from(better == Comparison::Lt).wrapping_neg();
        return Ok(*items.iter().max_by_key(rank).unwrap_or(first));
    }
    let mut best = None;
    let mut consider = |item: Value| {
        let rank = key.map_or(Ok(item), |key| call(key, &[item]))?;
        if best.map_or(Ok(true), |(best, _)| holds(better, rank, best))? {
            best = Some((rank, item));
        }
        Ok(())
    };
    match a.all {
        &[items] => for_each(items, consider)?,
        _ if default.is_some() => {
            return fail!(
                TypeError,
                "Cannot specify a default for {name}() with multiple positional arguments"
            );
        }
        items => items.iter().try_for_each(|&item| consider(item))?,
    }
    best.map(|best| best.1)
        .or(default)
        .map_or_else(|| fail!(ValueError, "{name}() arg is an empty sequence"), Ok)
}

fn sum(a: Args) -> Outcome {
    let mut total = a.get(1).unwrap_or(0.into());
    match total.kind() {
        Type::Str => fail!(TypeError, "sum() can't sum strings [use ''.join(seq) instead]"),
        Type::Bytes => fail!(TypeError, "sum() can't sum bytes [use b''.join(seq) instead]"),
        _ => {
            for_each(a[0], |item| {
                Ok(total = match (total.small().zip(item.small()), total.float().zip(item.float()))
                {
                    (Some((x, y)), _) => (x + y).into(),
                    (_, Some((x, y))) => (x + y).into(),
                    _ => binary(Binary::Add, total, item)?,
                })
            })?;
            Ok(total)
        }
    }
}

fn in_base(a: Args, kind: char) -> Outcome {
    ok(Spec { kind: Some(kind), alternate: true, ..Spec::default() }.integer(a[0].to_int()?, 0)?)
}

fn ord(a: Args) -> Outcome {
    let found = a[0].type_name();
    if a[0].kind() != Type::Str && !a[0].is_bytes_like() {
        return fail!(TypeError, "ord() expected string of length 1, but {found} found");
    }
    match (a.this::<Text>().len, a[0].bytes()) {
        (1, &[byte]) => ok(byte),
        (1, _) => ok(a[0].str().chars().next().unwrap_or_default() as i32),
        (len, _) => {
            fail!(TypeError, "ord() expected a character, but string of length {len} found")
        }
    }
}

fn dir(a: Args) -> Outcome {
    if let Some(method) = a[0].class().lookup(name!("__dir__")) {
        return sorted(Args { all: &[call_special(method, &[a[0]])?], keywords: None });
    }
    let (names, class) = (Dict::new(), a[0].as_class().unwrap_or(a[0].class()));
    if a[0].kind() == Type::Module {
        names.update(a.this::<Module>().snapshot().value())?;
    } else {
        class.ancestors().try_for_each(|class| names.update(class.dict.value()))?;
        if a[0].class().has_dict {
            names.update(a[0].attribute_dict().value())?;
        }
    }
    sorted(Args { all: &[names.value()], keywords: None })
}

fn sorted(a: Args) -> Outcome {
    let list = collect(a[0])?;
    sort::sort(list, a).map(|()| list.value())
}

fn iterate(a: Args) -> Outcome {
    let (Some(sentinel), mut function) = (a.get(1), Some(a[0])) else { return iter(a[0]) };
    iterator(Type::CallableIterator, move || {
        let Some(callee) = function else { return Ok(None) };
        match until_stop(call(callee, &[]))? {
            Some(item) if !equal(sentinel, item)? => Ok(Some(item)),
            _ => Ok(function.take().and(None)),
        }
    })
}

pub fn exit(a: Args) -> Outcome {
    Err(raise_with(Type::SystemExit, a.all))
}

pub const FUNCTIONS: Methods = &[
    ("abs _", |a| unary(Unary::Abs, a[0])),
    ("all _", |a| ok(!has_truth(a[0], false)?)),
    ("any _", |a| ok(has_truth(a[0], true)?)),
    ("ascii _", |a| unicode::ascii(a[0])),
    ("bin _", |a| in_base(a, 'b')),
    ("oct _", |a| in_base(a, 'o')),
    ("hex _", |a| in_base(a, 'x')),
    ("callable _", |a| ok(a[0].special(Special::Call).is_some())),
    ("chr _", |a| Ok(character(unicode::from_code(a[0])?))),
    ("ord _", ord),
    ("dir _", dir),
    ("divmod _ _", |a| binary(Binary::DivMod, a[0], a[1])),
    ("exit code?", exit),
    ("quit code?", exit),
    ("format _ _?", |a| {
        let spec = a.get(1).unwrap_or(name!(""));
        spec.expect_str("format() argument 2").and_then(|_| format::format(a[0], spec))
    }),
    ("getattr _ _ _?", |a| match a.get(2) {
        Some(default) => Ok(find_attribute(a[0], attribute_name(a[1])?)?.unwrap_or(default)),
        None => get_attribute(a[0], attribute_name(a[1])?),
    }),
    ("hasattr _ _", |a| ok(find_attribute(a[0], attribute_name(a[1])?)?.is_some())),
    ("setattr _ _ _", |a| ok(set_attribute(a[0], attribute_name(a[1])?, a[2])?)),
    ("delattr _ _", |a| ok(delete_attribute(a[0], attribute_name(a[1])?)?)),
    ("hash _", |a| ok(hash(a[0])?)),
    ("id _", |a| ok(i128::from(a[0].bits()))),
    ("input _?", io::input),
    ("isinstance _ _", |a| {
        let complaint = "isinstance() arg 2 must be a type, a tuple of types, or a union";
        ok(derives_from_any(a[0].class(), a[1], complaint)?)
    }),
    ("issubclass _ _", |a| {
        let complaint = "issubclass() arg 2 must be a class, a tuple of classes, or a union";
        match a[0].as_class() {
            Some(class) => ok(derives_from_any(class, a[1], complaint)?),
            None => fail!(TypeError, "issubclass() arg 1 must be a class"),
        }
    }),
    ("iter _ _?", iterate),
    ("len _", |a| ok(len(a[0])?)),
    ("max _ * key? default?", |a| extreme(a, "max", Comparison::Gt)),
    ("min _ * key? default?", |a| extreme(a, "min", Comparison::Lt)),
    ("next _ _?", |a| match (a.get(1), a[0].special(Special::Next)) {
        (None, Some(method)) => call_special(method, &[a[0]]),
        (default, _) => ok(next(a[0])?.or(default)),
    }),
    ("open file mode? buffering? encoding? errors? newline?", io::open),
    ("pow base exp mod?", |a| match a.given(2) {
        Some(modulus) if a[0].class().id.is_some() => int::modular_power(a[0], a[1], modulus),
        Some(modulus) => call_method(a[0], "__pow__", &[a[1], modulus]),
        None => binary(Binary::Pow, a[0], a[1]),
    }),
    ("print * sep? end? file? flush?", io::print),
    ("repr _", |a| repr(a[0])),
    ("round number ndigits?", |a| match (a[0].class().lookup(name!("__round__")), a.given(1)) {
        (Some(method), None) => call_special(method, &[a[0]]),
        (Some(method), Some(places)) => call_special(method, &[a[0], places]),
        (None, _) => fail!(TypeError, "type {} doesn't define __round__ method", a[0].type_name()),
    }),
    ("sorted _ ; key? reverse?", sorted),
    ("sum _ start?", sum),
    ("vars _", |a| match find_attribute(a[0], name!("__dict__"))? {
        Some(dict) => Ok(dict),
        None => fail!(TypeError, "vars() argument must have __dict__ attribute"),
    }),
];
