//! Stable sorting. Most keys are ordered by a word each, and compared in full only where those tie.

use std::cmp::Ordering;

use crate::prelude::*;
use crate::value::AHEAD;

/// A key and its item.
type Pair = [Value; 2];

/// Runs up to this long are sorted by insertion, with the comparisons that CPython makes.
const SHORT: usize = 64;

/// Sorts as the keywords `key` and `reverse` say.
pub fn sort(list: Ref<List>, a: Args) -> Outcome<()> {
    let key = a.keyword("key").and_then(Value::unless_none);
    let reverse = a.keyword("reverse").map_or(Ok(0), Value::index)? != 0;
    if key.is_none() && sort_plain(list.slice_mut(), reverse) {
        return Ok(());
    }
    let (count, flat) = (list.len, List::with_capacity(2 * list.len));
    let items = list.slice();
    for (at, &item) in items.iter().enumerate() {
        items.get(at + AHEAD).into_iter().for_each(|later| later.prefetch());
        flat.push(key.map_or(Ok(item), |key| call(key, &[item]))?);
        flat.push(item);
    }
    let pairs = flat.slice_mut().as_chunks_mut::<2>().0;
    if reverse {
        pairs.reverse();
    }
    let spare = List::filled(NONE, if count < SHORT { 0 } else { 2 * count });
    let spare = spare.slice_mut().as_chunks_mut::<2>().0;
    if count > SHORT {
        sort_by_rank(pairs, spare, Part::default())?;
    } else {
        merge_sort(pairs, spare)?;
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

/// Sorts items that are all small integers, all floats or a few strings, and says whether they are.
fn sort_plain(items: &mut [Value], reverse: bool) -> bool {
    let directed = |order: Ordering| if reverse { order.reverse() } else { order };
    if items.iter().all(|item| item.small().is_some()) {
        items.sort_unstable_by_key(|item| item.bits() ^ u64::from(reverse).wrapping_neg());
    } else if items.iter().all(|item| item.float().is_some_and(|it| !it.is_nan())) {
        items
            .sort_by(|x, y| directed(x.float().partial_cmp(&y.float()).unwrap_or(Ordering::Equal)));
    } else if items.len() <= SHORT && items.iter().all(|item| item.is(Type::Str)) {
        items.sort_by(|x, &y| directed(x.text_order(y)));
    } else {
        return false;
    }
    true
}

/// The first part in which some keys may differ.
#[derive(Clone, Copy, Default)]
struct Part {
    /// The item, if they are tuples.
    field: usize,
    /// The byte, if they or those items are strings.
    offset: usize,
}

impl Part {
    fn of(self, key: Value) -> Option<Value> {
        if key.acts_as(Type::Tuple, Special::Lt) {
            key.sequence().get(self.field).copied()
        } else {
            Some(key)
        }
    }
}

fn sort_by_rank(pairs: &mut [Pair], spare: &mut [Pair], part: Part) -> Outcome<()> {
    const FEW: usize = 4;
    const MAX_FIELDS: usize = 8;
    const MAX_OFFSET: usize = 64;
    let is_worthwhile = pairs.len() > FEW && part.field < MAX_FIELDS && part.offset < MAX_OFFSET;
    let Some(mut ranks) = is_worthwhile.then(|| ranks(pairs, part)).flatten() else {
        return merge_sort(pairs, spare);
    };
    ranks.sort_unstable();
    ranks.iter().zip(&mut *spare).for_each(|(&rank, pair)| *pair = pairs[rank as u64 as usize]);
    pairs.copy_from_slice(&spare[..pairs.len()]);
    let mut start = 0;
    for tied in ranks.chunk_by(|x, y| x >> 64 == y >> 64) {
        let tied = &mut pairs[start..][..tied.len()];
        start += tied.len();
        let [[key, _], _, ..] = *tied else { continue };
        // Numbers of one rank are equal, but strings may differ further on.
        let text = part.of(key).filter(|it| it.is_object());
        let differs =
            |text| tied.iter().any(|it| !part.of(it[0]).is_some_and(|it| it.has_same_text(text)));
        if text.is_some_and(differs) {
            sort_by_rank(tied, spare, Part { offset: part.offset + 8, ..part })?;
        } else if key.kind() == Type::Tuple {
            sort_by_rank(tied, spare, Part { field: part.field + 1, offset: 0 })?;
        }
    }
    Ok(())
}

/// For each key a word that orders it, apart from ties, and below that its position. The keys must
/// all be numbers, or all strings, or all tuples that have one or the other there.
fn ranks(pairs: &[Pair], part: Part) -> Option<Vec<u128>> {
    let rank = |key: Value| {
        let (first, class) = (part.of(key)?, (key.kind() == Type::Tuple).then(|| key.class()));
        if first.is(Type::Str) {
            let bytes = first.bytes().get(part.offset..).unwrap_or_default();
            return Some(((class, true), crate::abi::leading_word(bytes)));
        }
        let number =
            first.float().or(first.small().map(|it| it as f64)).filter(|it| !it.is_nan())?;
        // Adding zero makes the two zeros one.
        let bits = (number + 0.0).to_bits();
        Some(((class, false), if number < 0.0 { !bits } else { bits | 1 << 63 }))
    };
    let ((kind, _), mut ranks) = (rank(pairs.first()?[0])?, Vec::with_capacity(pairs.len()));
    for (at, pair) in pairs.iter().enumerate() {
        pairs.get(at + AHEAD).into_iter().for_each(|later| later[0].prefetch());
        ranks.push(u128::from(rank(pair[0]).filter(|it| it.0 == kind)?.1) << 64 | at as u128);
    }
    Some(ranks)
}

/// The order of two sequences, if they first differ in a number or a string.
#[inline(always)]
pub fn evident_order(left: &[Value], right: &[Value]) -> Option<Ordering> {
    for (&x, &y) in left.iter().zip(right).filter(|(x, y)| x != y) {
        if let Some((x, y)) = x.small().zip(y.small()) {
            return Some(x.cmp(&y));
        }
        let order = match x.float().zip(y.float()) {
            Some((x, y)) => x.partial_cmp(&y)?,
            None if x.is(Type::Str) && y.is(Type::Str) => x.text_order(y),
            None => return None,
        };
        if order.is_ne() {
            return Some(order);
        }
    }
    Some(left.len().cmp(&right.len()))
}

/// `<`, which is quick on what is usually sorted.
#[inline(always)]
pub fn is_less(left: Value, right: Value) -> Outcome<bool> {
    if left.acts_as(Type::Tuple, Special::Lt)
        && right.shape() == left.shape()
        && let Some(order) = evident_order(left.sequence(), right.sequence())
    {
        return Ok(order.is_lt());
    } else if left.is(Type::Str) && right.is(Type::Str) {
        return Ok(left.text_order(right).is_lt());
    }
    holds(Comparison::Lt, left, right)
}

#[inline]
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
