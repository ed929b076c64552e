//! Truth, length, hashing, items, membership and conversion to text, on any values.

use crate::class::name;
use crate::iteration::is_plain_sequence;
use crate::prelude::*;
use crate::text::format::repr_float;
use crate::text::integers::decimal;
use crate::types::set::Set;
use crate::types::slice::Slice;
use crate::types::{dict, float, generic, int, list, tuple};

#[inline(always)]
pub fn truth(value: Value) -> Outcome<bool> {
    if value == TRUE || value == FALSE || value == NONE { Ok(value == TRUE) } else { test(value) }
}

#[inline(never)]
fn test(value: Value) -> Outcome<bool> {
    if !value.is_object() {
        return Ok(value.small() != Some(0) && value.float() != Some(0.0));
    }
    let Some(method) = value.special(Special::Bool) else {
        return Ok(value.special(Special::Len).is_none() || len(value)? != 0);
    };
    match call_special(method, &[value])? {
        result if result.is(Type::Bool) => Ok(result == TRUE),
        other => fail!(TypeError, "__bool__ should return bool, returned {}", other.type_name()),
    }
}

#[inline]
pub fn len(value: Value) -> Outcome<usize> {
    let kind = value.kind();
    if kind as u8 <= Type::Deque as u8 && value.acts_as(kind, Special::Len) {
        return Ok(value.stored_len());
    }
    let Some(method) = value.special(Special::Len) else {
        return fail!(TypeError, "object of type '{}' has no len()", value.type_name());
    };
    usize::try_from(call_special(method, &[value])?.index()?)
        .or_else(|_| fail!(ValueError, "__len__() should return >= 0"))
}

/// `__len__` of the classes that keep their length after their shape.
pub const SIZED: Methods = &[("__len__", |a| ok(a[0].stored_len()))];

#[inline(always)]
pub fn hash(value: Value) -> Outcome<i64> {
    match value.small() {
        Some(number) => Ok(if number == -1 { -2 } else { number }),
        None if value.is(Type::Str) => Ok(value.text_hash()),
        None => hash_slowly(value),
    }
}

pub fn hash_identity(value: Value) -> i64 {
    (value.bits() >> 4) as i64
}

#[inline(never)]
fn hash_slowly(value: Value) -> Outcome<i64> {
    if let Some(number) = value.float() {
        return Ok(float::hash(number));
    } else if value.acts_as(Type::Tuple, Special::Hash) {
        return tuple::hash_items(value.sequence());
    }
    match value.special(Special::Hash).and_then(Value::unless_none) {
        None => fail!(TypeError, "unhashable type: '{}'", value.type_name()),
        found if found == Type::Object.class().special[Special::Hash as usize] => {
            Ok(hash_identity(value))
        }
        Some(method) => match call_special(method, &[value])? {
            result if result.kind() != Type::Int => {
                fail!(TypeError, "__hash__ method should return an integer")
            }
            result => {
                Ok(result.as_i64().filter(|&it| it != -1).unwrap_or_else(|| int::hash(result)))
            }
        },
    }
}

#[inline(always)]
pub fn get_item(object: Value, key: Value) -> Outcome {
    if object.acts_as(Type::Dict, Special::GetItem) {
        return object.cast::<Dict>().get(key)?.map_or_else(|| dict::missing(object, key), Ok);
    } else if let Some(index) = key.small() {
        let place = |len: usize| if index < 0 { index + len as i64 } else { index } as usize;
        if (object.is(Type::List) || object.acts_as(Type::Tuple, Special::GetItem))
            && let Some(&item) = object.sequence().get(place(object.sequence().len()))
        {
            return Ok(item);
        } else if object.is(Type::Str)
            && let len = object.cast::<Text>().len
            && place(len) < len
        {
            return Ok(crate::text::methods::item(object, place(len)));
        }
    }
    match object.special(Special::GetItem) {
        Some(method) => call_special(method, &[object, key]),
        None => subscript_class(object, key),
    }
}

#[cold]
fn subscript_class(object: Value, key: Value) -> Outcome {
    let Some(class) = object.as_class() else {
        return fail!(TypeError, "'{}' object is not subscriptable", object.type_name());
    };
    use Type::{Deque, FrozenSet, Tuple};
    let is_generic = matches!(
        class.instances.kind,
        Type::List | Tuple | Type::Dict | Type::Set | FrozenSet | Deque | Type::Type
    );
    match find_attribute(object, name!("__class_getitem__"))? {
        Some(hook) => call(hook, &[key]),
        None if is_generic => generic::alias(object, key),
        None => fail!(TypeError, "type '{}' is not subscriptable", class.display_name()),
    }
}

/// `object[start:stop:step]`.
#[inline(always)]
pub fn get_slice(object: Value, bounds: [Value; 3]) -> Outcome {
    let slice = Slice::of(bounds);
    match object.class().id {
        Some(Type::List | Type::Tuple) => list::get_slice(object, &slice),
        Some(Type::Str) => crate::text::get_slice(object, &slice),
        _ => get_item(object, Ref::new(slice).value()),
    }
}

#[inline(always)]
pub fn set_item(object: Value, key: Value, value: Value) -> Outcome<()> {
    if object.acts_as(Type::Dict, Special::SetItem) {
        return object.cast::<Dict>().set(key, value);
    }
    match object.special(Special::SetItem) {
        Some(method) => call_special(method, &[object, key, value]).map(drop),
        None => {
            fail!(TypeError, "'{}' object does not support item assignment", object.type_name())
        }
    }
}

pub fn delete_item(object: Value, key: Value) -> Outcome<()> {
    let name = object.type_name();
    match object.special(Special::DelItem) {
        Some(method) => call_special(method, &[object, key]).map(drop),
        None if object.special(Special::Len).is_some() && key.kind() == Type::Int => {
            fail!(TypeError, "'{name}' object doesn't support item deletion")
        }
        None => fail!(TypeError, "'{name}' object does not support item deletion"),
    }
}

#[inline]
pub fn contains(container: Value, item: Value) -> Outcome<bool> {
    if container.acts_as(Type::Dict, Special::Contains) {
        return Ok(container.cast::<Dict>().get(item)?.is_some());
    } else if container.is(Type::Set) {
        return container.cast::<Set>().has(item);
    } else if container.is(Type::Str) && item.is(Type::Str) {
        return Ok(crate::text::methods::find(container.bytes(), item.bytes()).is_some());
    } else if is_plain_sequence(container) {
        return Ok(list::find(container.sequence(), item)?.is_some());
    }
    let name = || container.type_name();
    match container.special(Special::Contains) {
        Some(method) if method == NONE => {
            fail!(TypeError, "'{}' object is not a container", name())
        }
        Some(method) => truth(call_special(method, &[container, item])?),
        None if container
            .special(Special::Iter)
            .or(container.special(Special::GetItem))
            .is_none() =>
        {
            fail!(TypeError, "argument of type '{}' is not iterable", name())
        }
        None => search(container, item),
    }
}

/// Whether iteration comes to `item`.
pub fn search(container: Value, item: Value) -> Outcome<bool> {
    let items = iter(container)?;
    while let Some(next) = next(items)? {
        if equal(next, item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn text_from(value: Value, which: Special, name: &str, place: &str) -> Outcome {
    let text = nested(place, || call_special(value.special(which).into(), &[value]))?;
    if text.kind() != Type::Str {
        return fail!(TypeError, "{name} returned non-string (type {})", text.type_name());
    }
    Ok(text)
}

pub fn repr(value: Value) -> Outcome {
    match value.small() {
        Some(number) => Ok(decimal(number)),
        None if let Some(number) = value.float() => Ok(repr_float(number)),
        None => text_from(value, Special::Repr, "__repr__", " while getting the repr of an object"),
    }
}

pub fn to_str(value: Value) -> Outcome {
    match value.small() {
        Some(number) => Ok(decimal(number)),
        None if value.is(Type::Str) => Ok(value),
        None if let Some(number) = value.float() => Ok(repr_float(number)),
        None => text_from(value, Special::Str, "__str__", " while getting the str of an object"),
    }
}

/// The `repr` of a container, or `again` where it holds itself.
pub fn repr_once(container: Value, again: &str, make: impl FnOnce() -> Outcome<String>) -> Outcome {
    let open = *STATE.get().in_repr.get_or_insert_with(List::new);
    if open.slice().contains(&container) {
        return ok(again);
    }
    open.push(container);
    let made = make();
    open.pop();
    ok(made?)
}

/// The `repr` of each item, with commas between.
pub fn repr_items(items: &[Value]) -> Outcome<String> {
    let mut text = String::new();
    for (index, &item) in items.iter().enumerate() {
        text += if index == 0 { "" } else { ", " };
        text += repr(item)?.str();
    }
    Ok(text)
}
