//! Iteration, and the iterators that are closures of Rust's.

use crate::exception::Exception;
use crate::prelude::*;
use crate::types::generator::Generator;

pub type Step = Outcome<Option<Value>>;

/// The closure's captures lie in the object, where the collector sees them.
#[repr(C)]
struct Closure<F> {
    shape: Ref<Shape>,
    advance: fn(Value) -> Step,
    step: F,
}

/// An iterator of a class that gives what `step` does.
pub fn iterator<F: FnMut() -> Step + Copy + 'static>(ty: Type, step: F) -> Outcome {
    let advance = |this: Value| (this.cast::<Closure<F>>().step)();
    ok(Ref::new(Closure { shape: ty.shape(), advance, step }))
}

/// An iterator that gives `item(0)`, `item(1)` and so on, until the first that is nothing.
pub fn indexed(ty: Type, item: impl Fn(usize) -> Step + Copy + 'static) -> Outcome {
    let mut position = Some(0);
    iterator(ty, move || {
        let Some(index) = position else { return Ok(None) };
        let found = item(index)?;
        position = found.map(|_| index + 1);
        Ok(found)
    })
}

pub const METHODS: Methods = &[
    ("__iter__", |a| Ok(a[0])),
    ("__next__", |a| next(a[0])?.ok_or_else(|| raise_with(Type::StopIteration, &[]))),
];

pub fn iter(value: Value) -> Outcome {
    match (value.special(Special::Iter), value.special(Special::GetItem)) {
        (Some(method), _) if method != NONE => match call_special(method, &[value])? {
            made if made.special(Special::Next).is_some() => Ok(made),
            other => {
                fail!(TypeError, "iter() returned non-iterator of type '{}'", other.type_name())
            }
        },
        (None, Some(_)) => indexed(Type::Iterator, move |index| item_or_end(value, index)),
        _ => fail!(TypeError, "'{}' object is not iterable", value.type_name()),
    }
}

pub fn is_iterable(value: Value) -> bool {
    value.special(Special::Iter).or(value.special(Special::GetItem)).is_some()
}

pub fn item_or_end(sequence: Value, index: usize) -> Step {
    let ended = |_| catch(Type::IndexError).or_else(|_| catch(Type::StopIteration)).map(|_| None);
    get_item(sequence, index.into()).map(Some).or_else(ended)
}

#[inline(always)]
pub fn next(iterator: Value) -> Step {
    match iterator.kind() {
        Type::Iterator => (iterator.cast::<Closure<()>>().advance)(iterator),
        Type::Generator => iterator.cast::<Generator>().resume(Some(NONE)),
        _ => match iterator.special(Special::Next) {
            Some(method) => until_stop(call_special(method, &[iterator])),
            None => fail!(TypeError, "'{}' object is not an iterator", iterator.type_name()),
        },
    }
}

/// Takes a `StopIteration` for the end.
pub fn until_stop(outcome: Outcome) -> Step {
    outcome.map(Some).or_else(|_| catch(Type::StopIteration).map(|_| None))
}

/// What a `StopIteration` that is pending carries.
pub fn catch_returned() -> Outcome {
    let stop = catch(Type::StopIteration)?;
    ok(stop.cast::<Exception>().args.sequence().first().copied())
}

#[inline(always)]
pub fn is_plain_sequence(value: Value) -> bool {
    value.is(Type::List) || value.is(Type::Tuple)
}

/// An item of a list or a tuple, for a walk through them all.
#[inline(always)]
pub fn item_of(sequence: Value, index: usize) -> Option<Value> {
    sequence.sequence().get(index + crate::value::AHEAD).into_iter().for_each(|it| it.prefetch());
    sequence.sequence().get(index).copied()
}

#[inline]
pub fn for_each(iterable: Value, mut visit: impl FnMut(Value) -> Outcome<()>) -> Outcome<()> {
    let source = if is_plain_sequence(iterable) { None } else { Some(iter(iterable)?) };
    for index in 0.. {
        let item = match source {
            None => item_of(iterable, index),
            Some(source) => next(source)?,
        };
        let Some(item) = item else { break };
        visit(item)?;
    }
    Ok(())
}

/// `list(iterable)`.
pub fn collect(iterable: Value) -> Outcome<Ref<List>> {
    if is_plain_sequence(iterable) {
        return Ok(List::from_slice(iterable.sequence()));
    }
    let size = if iterable.is(Type::Str) { iterable.cast::<Text>().len } else { 4 };
    let list = List::with_capacity(size);
    list.extend(iterable).map(|()| list)
}

/// The items of an iterable, which are its own if it is a list or a tuple.
#[inline]
pub fn items_of(iterable: Value) -> Outcome<&'static [Value]> {
    if is_plain_sequence(iterable) {
        Ok(iterable.sequence())
    } else {
        Ok(collect(iterable)?.slice())
    }
}

/// A list or a tuple of `count` items. With a `star`, the one at that position is a list of the rest.
pub fn unpack(value: Value, count: usize, star: Option<usize>) -> Outcome {
    let is_direct = value.is(Type::List) || value.acts_as(Type::Tuple, Special::Iter);
    if is_direct && value.sequence().len() == count && star.is_none() {
        return Ok(value);
    } else if !is_iterable(value) {
        return fail!(TypeError, "cannot unpack non-iterable {} object", value.type_name());
    }
    let (source, items) = (iter(value)?, List::with_capacity(count + 8));
    while (star.is_some() || items.len <= count)
        && let Some(item) = next(source)?
    {
        items.push(item);
    }
    let found = items.len;
    match star {
        None if found > count => fail!(ValueError, "too many values to unpack (expected {count})"),
        None if found < count => {
            fail!(ValueError, "not enough values to unpack (expected {count}, got {found})")
        }
        None => ok(items),
        Some(_) if found < count - 1 => {
            let least = count - 1;
            fail!(
                ValueError,
                "not enough values to unpack (expected at least {least}, got {found})"
            )
        }
        Some(star) => {
            let rest = star..star + found + 1 - count;
            let starred = List::from_slice(&items.slice()[rest.clone()]);
            items.splice(rest, &[starred.value()]);
            ok(items)
        }
    }
}
