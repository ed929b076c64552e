//! Calling anything that can be called.

use crate::abi::MAX_DIRECT;
use crate::modules::functools::{Memo, Partial};
use crate::modules::operator::Accessor;
use crate::native::Native;
use crate::prelude::*;
use crate::text::integers;
use crate::types::descriptors::{self, BoundMethod};
use crate::types::float;
use crate::types::function::Function;
use crate::types::set::Set;

const CALLING: &str = " while calling a Python object";

#[inline(always)]
pub fn call(callee: Value, args: &[Value]) -> Outcome {
    match callee.kind() {
        Type::Function if callee.cast::<Function>().arity == args.len() as i64 => {
            callee.cast::<Function>().enter(args)
        }
        Type::Native => callee.cast::<Native>().call(args),
        _ => call_named(callee, args, &[]),
    }
}

/// Calls what was found in the class of `args[0]`, as a method of that.
#[inline(always)]
pub fn call_special(method: Value, args: &[Value]) -> Outcome {
    if is_method(method) { call(method, args) } else { call_descriptor(method, args, &[]) }
}

/// Whether binding an attribute of a class only puts the object before the other arguments.
#[inline(always)]
pub fn is_method(value: Value) -> bool {
    match value.kind() {
        Type::Function | Type::Memo => true,
        Type::Native => value.cast::<Native>().is_method(),
        _ => false,
    }
}

#[inline(never)]
fn call_descriptor(method: Value, args: &[Value], names: &[Value]) -> Outcome {
    if is_method(method) {
        return call_named(method, args, names);
    }
    call_named(descriptors::bind(method, Some(args[0]), args[0].class())?, &args[1..], names)
}

pub fn call_with(callee: Value, args: &[Value], keywords: Option<Ref<Dict>>) -> Outcome {
    with_names(args, keywords, |all, names| call_either(callee, all, names))
}

/// Turns a dictionary of keywords into more arguments, and their names.
#[inline(always)]
pub fn with_names(
    args: &[Value],
    keywords: Option<Ref<Dict>>,
    then: impl FnOnce(&[Value], &[Value]) -> Outcome,
) -> Outcome {
    let Some(keywords) = keywords.filter(|it| it.len > 0) else { return then(args, &[]) };
    let mut few = [NONE; 2 * MAX_DIRECT];
    let count = args.len() + keywords.len;
    let (all, names) = room(&mut few, count + keywords.len).split_at_mut(count);
    all.iter_mut().zip(args).for_each(|(to, &from)| *to = from);
    for (index, (name, value)) in keywords.pairs().enumerate() {
        if name.kind() != Type::Str {
            return fail!(TypeError, "keywords must be strings");
        }
        (names[index], all[args.len() + index]) = (name, value);
    }
    then(all, names)
}

/// Places for `count` values that the collector sees: those in the frame, if they are enough.
#[inline(always)]
pub fn room(few: &mut [Value], count: usize) -> &mut [Value] {
    few.get_mut(..count).unwrap_or_else(|| List::filled(NONE, count).slice_mut())
}

#[inline(always)]
pub fn with_both<T>(first: &[Value], second: &[Value], then: impl FnOnce(&[Value]) -> T) -> T {
    let mut few = [NONE; MAX_DIRECT];
    let all = room(&mut few, first.len() + second.len());
    all.iter_mut().zip(first.iter().chain(second)).for_each(|(to, &from)| *to = from);
    then(all)
}

#[inline(always)]
pub fn with_first<T>(first: Value, rest: &[Value], then: impl FnOnce(&[Value]) -> T) -> T {
    if rest.len() < MAX_DIRECT {
        let mut all = [first; MAX_DIRECT];
        // By index, since a call of `memcpy` would cost more than these few words.
        (1..MAX_DIRECT).take_while(|&at| at <= rest.len()).for_each(|at| all[at] = rest[at - 1]);
        return then(&all[..=rest.len()]);
    }
    let all = List::from_slice(&[first]);
    all.extend_from_slice(rest);
    then(all.slice())
}

/// Calls with arguments the last of which are passed under `names`.
#[inline(never)]
pub fn call_named(callee: Value, args: &[Value], names: &[Value]) -> Outcome {
    match callee.kind() {
        Type::Function => callee.cast::<Function>().call(args, names),
        Type::Native if names.is_empty() => callee.cast::<Native>().call(args),
        Type::Native => callee.cast::<Native>().call_named(args, names),
        Type::Memo => nested(CALLING, || callee.cast::<Memo>().call(args, names)),
        Type::Partial if callee.class().id.is_some() => {
            nested(CALLING, || callee.cast::<Partial>().call(args, names))
        }
        Type::ItemGetter | Type::AttrGetter if args.len() == 1 && names.is_empty() => {
            callee.cast::<Accessor>().apply(args[0])
        }
        Type::Method => {
            let BoundMethod { function, this, .. } = *callee.cast();
            with_first(this, args, |all| call_either(function, all, names))
        }
        Type::Type if callee.class().id.is_some() => construct(callee.cast(), args, names),
        _ => match callee.special(Special::Call) {
            Some(method) => nested(CALLING, || {
                with_first(callee, args, |all| call_descriptor(method, all, names))
            }),
            None => fail!(TypeError, "'{}' object is not callable", callee.type_name()),
        },
    }
}

#[inline(always)]
pub fn call_either(callee: Value, args: &[Value], names: &[Value]) -> Outcome {
    if names.is_empty() { call(callee, args) } else { call_named(callee, args, names) }
}

#[inline(always)]
fn inherits_from_object(class: Ref<Class>, which: Special) -> bool {
    class.special[which as usize] == Type::Object.class().special[which as usize]
}

/// The `__init__` of a plain class.
#[inline(always)]
pub fn plain_initializer(class: Ref<Class>) -> Option<Ref<Function>> {
    let init = class.special[Special::Init as usize].filter(|init| init.is(Type::Function))?;
    (inherits_from_object(class, Special::New) && class.missing_methods.is_none())
        .then(|| init.cast())
}

#[inline(always)]
pub fn initialized(object: Value, returned: Value) -> Outcome {
    if returned != NONE {
        return fail!(TypeError, "__init__() should return None, not '{}'", returned.type_name());
    }
    Ok(object)
}

/// The usual calls of built-in classes, without the way through `__new__` and `__init__`.
#[inline(always)]
fn construct_directly(ty: Type, args: &[Value]) -> Option<Outcome> {
    Some(match (ty, args) {
        (Type::Type, &[object]) => ok(object.class()),
        (Type::Str, &[object]) => to_str(object),
        (Type::Bool, &[object]) => truth(object).map(Value::from),
        (Type::Int, []) => ok(0),
        (Type::Int, &[text]) if text.is(Type::Str) => integers::parse(text, 10),
        (Type::Float, &[text]) if text.is(Type::Str) => float::parse(text).map(Value::from),
        (Type::List, []) => ok(List::with_capacity(4)),
        (Type::List, &[items]) => collect(items).map(Ref::value),
        (Type::Dict, []) => ok(Dict::new()),
        (Type::Set, []) => ok(Set::new(ty.class())),
        _ => return None,
    })
}

#[inline(never)]
fn construct(class: Ref<Class>, args: &[Value], names: &[Value]) -> Outcome {
    let built_in = class.id.filter(|_| names.is_empty());
    if let Some(made) = built_in.and_then(|ty| construct_directly(ty, args)) {
        return made;
    }
    if class.id == Some(Type::Dict) && args.len() == names.len() {
        let dict = Dict::with_capacity(names.len());
        names.iter().zip(args).for_each(|(&name, &value)| dict.set_name(name, value));
        return ok(dict);
    }
    let object = if !inherits_from_object(class, Special::New) {
        let new: Value = class.special[Special::New as usize].into();
        let new = if new.is(Type::Native) { new } else { descriptors::bind(new, None, class)? };
        with_first(class.value(), args, |all| call_either(new, all, names))?
    } else if class.instances.kind != Type::Object {
        return fail!(TypeError, "cannot create '{}' instances", class.display_name());
    } else if inherits_from_object(class, Special::Init) && !args.is_empty() {
        return fail!(TypeError, "{}() takes no arguments", class.display_name());
    } else {
        crate::abstract_classes::require_concrete(class)?;
        class.instantiate::<u8>().value()
    };
    let is_type_of = class.id == Some(Type::Type);
    if is_type_of
        || inherits_from_object(object.class(), Special::Init)
        || !object.class().derives_from(class)
    {
        return Ok(object);
    }
    let init = object.special(Special::Init).into();
    initialized(object, with_first(object, args, |all| call_descriptor(init, all, names))?)
}
