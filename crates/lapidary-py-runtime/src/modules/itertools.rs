//! `itertools`.

use crate::iteration::Step;
use crate::prelude::*;
use crate::types::iterators::{filter, iterators};
use crate::types::tuple::tuple_of;

/// CPython shows the state of these.
const REPR: crate::native::Method =
    ("__repr__", |a| unsupported(format_args!("showing an {}", a[0].type_name())));

pub fn methods_of(ty: Type) -> Methods {
    match ty {
        Type::Accumulate => &[("__new__ iterable func? ; initial?", accumulate)],
        Type::Chain => {
            &[("__new__ *", |a| chain(tuple(&a.all[1..]))), ("^from_iterable _", |a| chain(a[1]))]
        }
        Type::Combinations => &[("__new__ iterable r", |a| combinations(a, Type::Combinations))],
        Type::Multisets => &[("__new__ iterable r", |a| combinations(a, Type::Multisets))],
        Type::Compress => &[("__new__ data selectors", compress)],
        Type::Count => &[("__new__ start? step?", count), REPR],
        Type::Cycle => &[("__new__ _", cycle)],
        Type::DropWhile => &[("__new__ _ _", drop_while)],
        Type::FilterFalse => &[("__new__ _ _", |a| filter(Type::FilterFalse, a, false))],
        Type::GroupBy => &[("__new__ iterable key?", group_by)],
        Type::Islice => &[("__new__ _ _ _? _?", islice)],
        Type::Pairwise => &[("__new__ _", pairwise)],
        Type::Permutations => &[("__new__ iterable r?", permutations)],
        Type::Product => &[("__new__ * repeat?", product)],
        Type::Repeat => &[("__new__ object times?", repeat), REPR],
        Type::StarMap => &[("__new__ _ _", star_map)],
        Type::TakeWhile => &[("__new__ _ _", take_while)],
        Type::ZipLongest => &[("__new__ * fillvalue?", zip_longest)],
        _ => &[],
    }
}

pub const FUNCTIONS: Methods = &[("tee _ _?", tee)];

/// The next item, or else leaves the closure with nothing.
macro_rules! next_or_end {
    ($source:expr) => {
        match next($source)? {
            Some(item) => item,
            None => return Ok(None),
        }
    };
}

fn accumulate(a: Args) -> Outcome {
    let (items, function) = (iter(a[1])?, a.given(2));
    let (mut initial, mut total) = (a.keyword("initial").and_then(Value::unless_none), None);
    iterator(Type::Accumulate, move || {
        let item = if let Some(initial) = initial.take() { initial } else { next_or_end!(items) };
        total = Some(match (total, function) {
            (None, _) => item,
            (Some(total), None) => binary(Binary::Add, total, item)?,
            (Some(total), Some(function)) => call(function, &[total, item])?,
        });
        Ok(total)
    })
}

fn chain(iterables: Value) -> Outcome {
    let (sources, mut current) = (iter(iterables)?, None);
    iterator(Type::Chain, move || {
        loop {
            if let Some(item) = current.map_or(Ok(None), next)? {
                return Ok(Some(item));
            }
            current = Some(iter(next_or_end!(sources))?);
        }
    })
}

fn length(value: Value, name: &str) -> Outcome<usize> {
    usize::try_from(value.index()?).or_else(|_| fail!(ValueError, "{name} must be non-negative"))
}

/// Numbers that the collector frees.
fn numbers(count: usize, number: impl Fn(usize) -> usize) -> Outcome<Ref<usize>> {
    let size = crate::types::list::checked_size(count, 8)?;
    let start = Ref::at(crate::heap::allocate_plain(size).cast());
    at_most(start, count).iter_mut().enumerate().for_each(|(index, it)| *it = number(index));
    Ok(start)
}

fn at_most(start: Ref<usize>, count: usize) -> &'static mut [usize] {
    // SAFETY: `numbers` has made at least that many.
    unsafe { std::slice::from_raw_parts_mut(start.address(), count) }
}

/// Gives a tuple of `width` items for each state of the indices, which `advance` goes through.
fn selections(
    ty: Type,
    (indices, count): (Ref<usize>, usize),
    (width, mut has_more): (usize, bool),
    item: impl Fn(usize, usize) -> Value + Copy + 'static,
    advance: impl Fn(&mut [usize]) -> bool + Copy + 'static,
) -> Outcome {
    iterator(ty, move || {
        let indices = at_most(indices, count);
        let row = has_more.then(|| tuple_of((0..width).map(|place| item(place, indices[place]))));
        has_more = has_more && advance(indices);
        Ok(row)
    })
}

fn combinations(a: Args, ty: Type) -> Outcome {
    let (pool, width) = (collect(a[1])?.slice(), length(a[2], "r")?);
    let gap = usize::from(ty == Type::Combinations);
    let advance = move |indices: &mut [usize]| {
        let is_last = |place: usize| indices[place] + gap * (width - 1 - place) == pool.len() - 1;
        let Some(place) = (0..width).rfind(|&place| !is_last(place)) else { return false };
        let first = indices[place] + 1;
        indices[place..].iter_mut().enumerate().for_each(|(offset, it)| *it = first + gap * offset);
        true
    };
    let exists = width == 0 || gap * (width - 1) < pool.len();
    let indices = numbers(width, |place| gap * place)?;
    selections(ty, (indices, width), (width, exists), move |_, at| pool[at], advance)
}

fn permutations(a: Args) -> Outcome {
    let pool = collect(a[1])?.slice();
    let width = a.given(2).map_or(Ok(pool.len()), |it| length(it, "r"))?;
    // With the unused indices in falling order, the next permutation of all changes the used ones.
    let advance = move |indices: &mut [usize]| {
        indices[width..].reverse();
        let Some(pivot) = indices.windows(2).rposition(|pair| pair[0] < pair[1]) else {
            return false;
        };
        let larger = indices.iter().rposition(|&it| it > indices[pivot]).unwrap_or(pivot);
        indices.swap(pivot, larger);
        indices[pivot + 1..].reverse();
        true
    };
    let indices = (numbers(pool.len(), |place| place)?, pool.len());
    selections(
        Type::Permutations,
        indices,
        (width, width <= pool.len()),
        move |_, at| pool[at],
        advance,
    )
}

fn product(a: Args) -> Outcome {
    let pools = List::new();
    a.all[1..].iter().try_for_each(|&items| collect(items).map(|pool| pools.push(pool.value())))?;
    let repeat = a.keyword("repeat").map_or(Ok(1), |it| length(it, "repeat"))?;
    let pools = binary(Binary::Mul, pools.value(), repeat.into())?.sequence();
    let advance = move |indices: &mut [usize]| {
        indices.iter_mut().zip(pools).rev().any(|(index, pool)| {
            *index = if *index + 1 < pool.sequence().len() { *index + 1 } else { 0 };
            *index != 0
        })
    };
    let (width, exists) = (pools.len(), pools.iter().all(|pool| !pool.sequence().is_empty()));
    let item = move |place: usize, at: usize| pools[place].sequence()[at];
    selections(Type::Product, (numbers(width, |_| 0)?, width), (width, exists), item, advance)
}

fn compress(a: Args) -> Outcome {
    let (items, selectors) = (iter(a[1])?, iter(a[2])?);
    iterator(Type::Compress, move || {
        loop {
            let item = next_or_end!(items);
            if truth(next_or_end!(selectors))? {
                return Ok(Some(item));
            }
        }
    })
}

fn count(a: Args) -> Outcome {
    let (mut number, step) = (a.get(1).unwrap_or(0.into()), a.get(2).unwrap_or(1.into()));
    iterator(Type::Count, move || {
        let following = binary(Binary::Add, number, step)?;
        Ok(Some(std::mem::replace(&mut number, following)))
    })
}

fn cycle(a: Args) -> Outcome {
    let (mut source, saved, mut position) = (Some(iter(a[1])?), List::new(), 0);
    iterator(Type::Cycle, move || {
        if let Some(item) = source.map_or(Ok(None), next)? {
            saved.push(item);
            return Ok(Some(item));
        }
        (source, position) = (None, position + 1);
        Ok((saved.len > 0).then(|| saved.slice()[(position - 1) % saved.len]))
    })
}

fn drop_while(a: Args) -> Outcome {
    let (test, items, mut is_dropping) = (a[1], iter(a[2])?, true);
    iterator(Type::DropWhile, move || {
        loop {
            let item = next_or_end!(items);
            is_dropping = is_dropping && truth(call(test, &[item])?)?;
            if !is_dropping {
                return Ok(Some(item));
            }
        }
    })
}

fn take_while(a: Args) -> Outcome {
    let (test, items, mut has_ended) = (a[1], iter(a[2])?, false);
    iterator(Type::TakeWhile, move || {
        let Some(item) = (if has_ended { None } else { next(items)? }) else { return Ok(None) };
        has_ended = !truth(call(test, &[item])?)?;
        Ok((!has_ended).then_some(item))
    })
}

struct Groups {
    items: Value,
    key: Option<Value>,
    /// The key and the item that have been read and not yet given.
    ahead: Option<(Value, Value)>,
    current_key: Option<Value>,
    /// How many groups have begun.
    count: usize,
}

impl Ref<Groups> {
    fn peek(mut self) -> Step {
        if self.ahead.is_none() {
            let item = next_or_end!(self.items);
            self.ahead = Some((self.key.map_or(Ok(item), |key| call(key, &[item]))?, item));
        }
        Ok(self.ahead.map(|ahead| ahead.0))
    }

    fn next_in_group(mut self) -> Step {
        match self.current_key.zip(self.peek()?) {
            Some((current, key)) if equal(current, key)? => {
                Ok(self.ahead.take().map(|ahead| ahead.1))
            }
            _ => Ok(None),
        }
    }
}

fn group_by(a: Args) -> Outcome {
    let (items, key) = (iter(a[1])?, a.given(2));
    let mut groups = Ref::new(Groups { items, key, ahead: None, current_key: None, count: 0 });
    iterator(Type::GroupBy, move || {
        groups.count += 1;
        while groups.next_in_group()?.is_some() {}
        let Some((key, _)) = groups.ahead else { return Ok(None) };
        let number = groups.count;
        groups.current_key = Some(key);
        let group = move || if groups.count == number { groups.next_in_group() } else { Ok(None) };
        Ok(Some(tuple(&[key, iterator(Type::Grouper, group)?])))
    })
}

fn islice(a: Args) -> Outcome {
    let bound = |index: usize, what: &str| match a.given(index).map(Value::as_i64) {
        None => Ok(None),
        Some(Some(number @ 0..)) => Ok(Some(number as usize)),
        Some(_) => fail!(
            ValueError,
            "{what} for islice() must be None or an integer: 0 <= x <= sys.maxsize."
        ),
    };
    let stop = bound(if a.all.len() == 3 { 2 } else { 3 }, "Stop argument")?.unwrap_or(usize::MAX);
    let mut wanted = if a.all.len() == 3 { 0 } else { bound(2, "Indices")?.unwrap_or(0) };
    let Some(step @ 1..) = a.given(4).map_or(Some(1), Value::as_i64) else {
        return fail!(ValueError, "Step for islice() must be a positive integer or None.");
    };
    let (items, mut taken) = (iter(a[1])?, 0);
    iterator(Type::Islice, move || {
        while taken < wanted {
            next_or_end!(items);
            taken += 1;
        }
        if taken >= stop {
            return Ok(None);
        }
        (taken, wanted) = (taken + 1, (wanted + step as usize).min(stop));
        next(items)
    })
}

fn pairwise(a: Args) -> Outcome {
    let (items, mut previous) = (iter(a[1])?, None);
    iterator(Type::Pairwise, move || {
        let first = if let Some(previous) = previous { previous } else { next_or_end!(items) };
        Ok(Some(tuple(&[first, *previous.insert(next_or_end!(items))])))
    })
}

fn repeat(a: Args) -> Outcome {
    let (item, mut left) = (a[1], a.index_or(2, i64::MAX)?.max(0));
    iterator(Type::Repeat, move || {
        left -= 1;
        Ok((left >= 0).then_some(item))
    })
}

fn star_map(a: Args) -> Outcome {
    let (function, rows) = (a[1], iter(a[2])?);
    iterator(Type::StarMap, move || call(function, items_of(next_or_end!(rows))?).map(Some))
}

fn zip_longest(a: Args) -> Outcome {
    let (sources, fill) =
        (List::from_slice(iterators(&a.all[1..])?), a.keyword("fillvalue").into());
    iterator(Type::ZipLongest, move || {
        let row = List::with_capacity(sources.len);
        for index in 0..sources.len {
            let item = sources.slice()[index].unless_none().map_or(Ok(None), next)?;
            if item.is_none() {
                sources.slice_mut()[index] = NONE;
            }
            row.push(item.unwrap_or(fill));
        }
        Ok(sources.slice().iter().any(|&source| source != NONE).then(|| tuple(row.slice())))
    })
}

/// The copies go along one linked list, so what all have passed is freed.
fn tee(a: Args) -> Outcome {
    struct Link(Option<(Value, Ref<Link>)>);
    let (items, copies, mut link) = (iter(a[0])?, List::new(), Ref::new(Link(None)));
    for _ in 0..a.get(1).map_or(Ok(2), |it| length(it, "n"))? {
        copies.push(iterator(Type::Tee, move || {
            if link.0.is_none() {
                link.0 = Some((next_or_end!(items), Ref::new(Link(None))));
            }
            Ok(link.0.map(|(item, rest)| {
                link = rest;
                item
            }))
        })?);
    }
    Ok(tuple(copies.slice()))
}
