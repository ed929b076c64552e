//! Stable sorting. Keys that are all numbers, or all strings, need no Python code to compare.

use crate::prelude::*;

/// A key and its item.
type Pair = [Value; 2];

/// Runs up to this long are sorted by insertion, with the comparisons that CPython makes.
const SHORT: usize = 64;

/// Sorts as the keywords `key` and `reverse` say.
pub fn sort(list: Ref<List>, a: Args) -> Outcome<()> {
    let key = a.keyword("key").and_then(Value::unless_none);
    let reverse = a.keyword("reverse").map_or(Ok(0), Value::index)? != 0;
    if key.is_none() && list.slice().iter().all(|item| item.small().is_some()) {
        list.slice_mut()
            .sort_unstable_by_key(|item| item.bits() ^ u64::from(reverse).wrapping_neg());
        return Ok(());
    }
    let (count, flat) = (list.len, List::with_capacity(2 * list.len));
    for &item in list.slice() {
        flat.push(key.map_or(Ok(item), |key| call(key, &[item]))?);
        flat.push(item);
    }
    let pairs = flat.slice_mut().as_chunks_mut::<2>().0;
    if reverse {
        pairs.reverse();
    }
    let all = |test: fn(Value) -> bool| pairs.iter().all(|pair| test(pair[0]));
    if all(|key| key.small().is_some()) {
        pairs.sort_by_key(|pair| pair[0].bits());
    } else if all(|key| key.float().is_some_and(|it| !it.is_nan())) {
        let number = |pair: &Pair| pair[0].float().unwrap_or(0.0) + 0.0;
        pairs.sort_by(|x, y| number(x).total_cmp(&number(y)));
    } else if all(|key| key.is(Type::Str)) {
        pairs.sort_by_key(|pair| pair[0].bytes());
    } else {
        let spare = List::filled(NONE, if count < SHORT { 0 } else { count });
        merge_sort(pairs, spare.slice_mut().as_chunks_mut::<2>().0)?;
    }
    if reverse {
        pairs.reverse();
    }
    if list.len != count {
        return fail!(ValueError, "list modified during sort");
    }
    list.slice_mut().iter_mut().zip(pairs).for_each(|(item, pair)| *item = pair[1]);
    Ok(())
}

/// `<`, which is quick on tuples that differ in a number or a string.
#[inline]
pub fn is_less(left: Value, right: Value) -> Outcome<bool> {
    if left.is(Type::Tuple) && right.is(Type::Tuple) {
        for (&x, &y) in left.sequence().iter().zip(right.sequence()) {
            match (x.small().zip(y.small()), x.float().zip(y.float())) {
                _ if x == y => {}
                (Some((x, y)), _) => return Ok(x < y),
                (_, Some((x, y))) if x != y => return Ok(x < y),
                _ if x.is(Type::Str) && y.is(Type::Str) => match x.bytes().cmp(y.bytes()) {
                    std::cmp::Ordering::Equal => {}
                    order => return Ok(order.is_lt()),
                },
                _ => break,
            }
        }
    }
    holds(Comparison::Lt, left, right)
}

fn precedes(first: Pair, second: Pair) -> Outcome<bool> {
    is_less(first[0], second[0])
}

fn insertion_sort(pairs: &mut [Pair]) -> Outcome<()> {
    let &mut [first, second, ..] = pairs else { return Ok(()) };
    let (is_falling, mut sorted) = (precedes(second, first)?, 2);
    while sorted < pairs.len() && precedes(pairs[sorted], pairs[sorted - 1])? == is_falling {
        sorted += 1;
    }
    if is_falling {
        pairs[..sorted].reverse();
    }
    for end in sorted..pairs.len() {
        let (mut low, mut high, pair) = (0, end, pairs[end]);
        while low < high {
            let middle = low + (high - low) / 2;
            (low, high) =
                if precedes(pair, pairs[middle])? { (low, middle) } else { (middle + 1, high) };
        }
        pairs.copy_within(low..end, low + 1);
        pairs[low] = pair;
    }
    Ok(())
}

fn merge_sort(pairs: &mut [Pair], spare: &mut [Pair]) -> Outcome<()> {
    if pairs.len() < SHORT {
        return insertion_sort(pairs);
    }
    let middle = pairs.len() / 2;
    merge_sort(&mut pairs[..middle], spare)?;
    merge_sort(&mut pairs[middle..], spare)?;
    if !precedes(pairs[middle], pairs[middle - 1])? {
        return Ok(());
    }
    spare[..middle].copy_from_slice(&pairs[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let to = left + right - middle;
        if right < pairs.len() && precedes(pairs[right], spare[left])? {
            (pairs[to], right) = (pairs[right], right + 1);
        } else {
            (pairs[to], left) = (spare[left], left + 1);
        }
    }
    Ok(())
}
