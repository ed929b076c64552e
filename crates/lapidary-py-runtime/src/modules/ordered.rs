//! The cores of `heapq` and `bisect`. Both compare in CPython's order, so ties fall the same way.

use crate::prelude::*;
use crate::types::sort::is_less;

fn heap(a: Args) -> Outcome<Ref<List>> {
    match a[0].kind() {
        Type::List => Ok(a.this()),
        _ => fail!(TypeError, "heap argument must be list, not {}", a[0].type_name()),
    }
}

/// Whether the item at one position is less than that at another.
#[inline(always)]
fn precedes(heap: Ref<List>, first: usize, second: usize) -> Outcome<bool> {
    let len = heap.len;
    let is_less = is_less(heap.slice()[first], heap.slice()[second])?;
    if heap.len == len {
        Ok(is_less)
    } else {
        fail!(RuntimeError, "list changed size during iteration")
    }
}

fn rise(heap: Ref<List>, top: usize, mut at: usize) -> Outcome<()> {
    while at > top && precedes(heap, at, (at - 1) / 2)? {
        heap.slice_mut().swap(at, (at - 1) / 2);
        at = (at - 1) / 2;
    }
    Ok(())
}

/// Takes an item down to a leaf and back up, which needs fewer comparisons than stopping on the way.
fn sink(heap: Ref<List>, top: usize) -> Outcome<()> {
    let mut at = top;
    while let mut child = 2 * at + 1
        && child < heap.len
    {
        // One of these pairs is compared next.
        heap.slice().iter().skip(2 * child + 1).take(4).for_each(|later| later.prefetch());
        child += usize::from(child + 1 < heap.len && !precedes(heap, child, child + 1)?);
        heap.slice_mut().swap(at, child);
        at = child;
    }
    rise(heap, top, at)
}

fn replace(heap: Ref<List>, item: Value) -> Outcome {
    let Some(first) = heap.slice_mut().first_mut() else {
        return fail!(IndexError, "index out of range");
    };
    let least = std::mem::replace(first, item);
    sink(heap, 0).map(|()| least)
}

pub const HEAP: Methods = &[
    ("heappush _ _", |a| {
        heap(a)?.push(a[1]);
        ok(rise(a.this(), 0, a.this::<List>().len - 1)?)
    }),
    ("heappop _", |a| match heap(a)?.pop() {
        Some(only) if a.this::<List>().len == 0 => Ok(only),
        last => replace(a.this(), last.into()),
    }),
    ("heapreplace _ _", |a| replace(heap(a)?, a[1])),
    ("heappushpop _ _", |a| match heap(a)?.slice().first() {
        Some(&least) if is_less(least, a[1])? => replace(a.this(), a[1]),
        _ => Ok(a[1]),
    }),
    ("heapify _", |a| ok((0..heap(a)?.len / 2).rev().try_for_each(|top| sink(a.this(), top))?)),
];

fn key_of(a: Args, item: Value) -> Outcome {
    a.keyword("key").and_then(Value::unless_none).map_or(Ok(item), |key| call(key, &[item]))
}

fn bisect(a: Args, wanted: Value, is_right: bool) -> Outcome<usize> {
    let Ok(mut low) = usize::try_from(a.index_or(2, 0)?) else {
        return fail!(ValueError, "lo must be non-negative");
    };
    let mut high = a.given(3).map_or_else(|| len(a[0]), |it| Ok(it.index()?.max(0) as usize))?;
    while low < high {
        let middle = low.midpoint(high);
        let direct = a[0].is(Type::List).then(|| a[0].sequence().get(middle).copied()).flatten();
        let key = key_of(a, direct.map_or_else(|| get_item(a[0], middle.into()), Ok)?)?;
        let goes_left = if is_right { is_less(wanted, key)? } else { !is_less(key, wanted)? };
        (low, high) = if goes_left { (low, middle) } else { (middle + 1, high) };
    }
    Ok(low)
}

fn insort(a: Args, is_right: bool) -> Outcome {
    call_method(a[0], "insert", &[bisect(a, key_of(a, a[1])?, is_right)?.into(), a[1]])
}

pub const BISECT: Methods = &[
    ("bisect_left a x lo? hi? ; key?", |a| ok(bisect(a, a[1], false)?)),
    ("bisect_right a x lo? hi? ; key?", |a| ok(bisect(a, a[1], true)?)),
    ("insort_left a x lo? hi? ; key?", |a| insort(a, false)),
    ("insort_right a x lo? hi? ; key?", |a| insort(a, true)),
];
