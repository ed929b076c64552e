//! Calling anything that can be called.

use crate::abi::MAX_DIRECT;
use crate::native::Native;
use crate::prelude::*;
use crate::types::descriptors::{self, BoundMethod};
use crate::types::function::Function;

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
    value.is(Type::Function) || value.is(Type::Native) && value.cast::<Native>().is_method()
}

#[inline(never)]
fn call_descriptor(method: Value, args: &[Value], names: &[Value]) -> Outcome {
    if is_method(method) {
        return call_named(method, args, names);
    }
    call_named(descriptors::bind(method, Some(args[0]), args[0].class())?, &args[1..], names)
}

pub fn call_with(callee: Value, args: &[Value], keywords: Option<Ref<Dict>>) -> Outcome {
    let Some(keywords) = keywords.filter(|it| it.len > 0) else { return call(callee, args) };
    let (all, names) = (List::from_slice(args), List::new());
    for (name, value) in keywords.pairs() {
        if name.kind() != Type::Str {
            return fail!(TypeError, "keywords must be strings");
        }
        names.push(name);
        all.push(value);
    }
    call_named(callee, all.slice(), names.slice())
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
        Type::Native => {
            let (positional, named) = args.split_at(args.len() - names.len());
            let keywords = Dict::new();
            names.iter().zip(named).for_each(|(&name, &value)| keywords.set_name(name, value));
            callee.cast::<Native>().call_with(positional, keywords)
        }
        Type::Method => {
            let BoundMethod { function, this, .. } = *callee.cast();
            with_first(this, args, |all| call_either(function, all, names))
        }
        Type::Type => construct(callee.cast(), args, names),
        _ => match callee.special(Special::Call) {
            Some(method) => nested(" while calling a Python object", || {
                with_first(callee, args, |all| call_descriptor(method, all, names))
            }),
            None => fail!(TypeError, "'{}' object is not callable", callee.type_name()),
        },
    }
}

#[inline(always)]
fn call_either(callee: Value, args: &[Value], names: &[Value]) -> Outcome {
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
    inherits_from_object(class, Special::New).then(|| init.cast())
}

#[inline(always)]
pub fn initialized(object: Value, returned: Value) -> Outcome {
    if returned != NONE {
        return fail!(TypeError, "__init__() should return None, not '{}'", returned.type_name());
    }
    Ok(object)
}

fn construct(class: Ref<Class>, args: &[Value], names: &[Value]) -> Outcome {
    if let (Some(Type::Str), &[object], []) = (class.id, args, names) {
        return to_str(object);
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
