//! `enumerate`, `zip`, `map`, `filter` and `reversed`.

use crate::iteration::{indexed, item_or_end};
use crate::prelude::*;

pub fn methods_of(ty: Type) -> Option<Methods> {
    Some(match ty {
        Type::Enumerate => &[("__new__ iterable start?", enumerate)],
        Type::Zip => &[("__new__ * strict?", zip)],
        Type::Map => &[("__new__ _ _ *", map)],
        Type::Filter => &[("__new__ _ _", |a| filter(Type::Filter, a, true))],
        Type::Reversed => &[("__new__ _", reversed)],
        _ => return None,
    })
}

fn enumerate(a: Args) -> Outcome {
    let (mut count, items) = (a.get(2).map_or(ok(0), Value::to_int)?, iter(a[1])?);
    iterator(Type::Enumerate, move || {
        let Some(item) = next(items)? else { return Ok(None) };
        let pair = tuple(&[count, item]);
        count = binary(Binary::Add, count, 1.into())?;
        Ok(Some(pair))
    })
}

pub fn iterators(iterables: &[Value]) -> Outcome<&'static [Value]> {
    let all = List::with_capacity(iterables.len());
    iterables.iter().try_for_each(|&iterable| iter(iterable).map(|it| all.push(it)))?;
    Ok(all.slice())
}

/// A tuple of the next item of each, or the position of the first that has ended.
fn next_of_each(sources: &[Value]) -> Outcome<Result<Value, usize>> {
    let row = tuple(sources);
    for (index, &source) in sources.iter().enumerate() {
        let Some(item) = next(source)? else { return Ok(Err(index)) };
        *row.cast::<u8>().field(crate::abi::offset::TUPLE_ITEMS + 8 * index) = item;
    }
    Ok(Ok(row))
}

fn zip(a: Args) -> Outcome {
    let is_strict = a.keyword("strict").map_or(Ok(false), truth)?;
    let sources = iterators(&a.all[1..])?;
    let uneven = |index: usize, how: &str| {
        let earlier = if index == 1 { " 1".to_owned() } else { format!("s 1-{index}") };
        fail!(ValueError, "zip() argument {} is {how} than argument{earlier}", index + 1)
    };
    iterator(Type::Zip, move || match next_of_each(sources)? {
        Ok(row) => Ok((!sources.is_empty()).then_some(row)),
        Err(_) if !is_strict => Ok(None),
        Err(0) => {
            for (index, &source) in sources.iter().enumerate().skip(1) {
                if next(source)?.is_some() {
                    return uneven(index, "longer");
                }
            }
            Ok(None)
        }
        Err(index) => uneven(index, "shorter"),
    })
}

fn map(a: Args) -> Outcome {
    let (function, sources) = (a[1], iterators(&a.all[2..])?);
    let apply = move |args: &[Value]| crate::iteration::until_stop(call(function, args));
    iterator(Type::Map, move || match *sources {
        [only] => next(only)?.map_or(Ok(None), |item| apply(&[item])),
        _ => next_of_each(sources)?.map_or(Ok(None), |row| apply(row.sequence())),
    })
}

pub fn filter(ty: Type, a: Args, wanted: bool) -> Outcome {
    let (test, items) = (a.given(1), iter(a[2])?);
    iterator(ty, move || {
        while let Some(item) = next(items)? {
            if truth(test.map_or(Ok(item), |test| call(test, &[item]))?)? == wanted {
                return Ok(Some(item));
            }
        }
        Ok(None)
    })
}

fn reversed(a: Args) -> Outcome {
    let sequence = a[1];
    match (sequence.special(Special::Reversed), sequence.special(Special::GetItem)) {
        (Some(method), _) if method != NONE => call_special(method, &[sequence]),
        (None, Some(_)) => {
            let len = len(sequence)?;
            indexed(Type::Reversed, move |index| {
                len.checked_sub(index + 1).map_or(Ok(None), |at| item_or_end(sequence, at))
            })
        }
        _ => fail!(TypeError, "'{}' object is not reversible", sequence.type_name()),
    }
}
