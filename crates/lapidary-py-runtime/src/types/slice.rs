//! Slices, and the positions that they and indices select.

use crate::operators::comparisons;
use crate::prelude::*;

#[repr(C)]
pub struct Slice {
    shape: Ref<Shape>,
    /// The start, the stop and the step.
    pub bounds: [Value; 3],
}

/// The positions that a slice selects in a sequence.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
    pub count: usize,
}

/// A span up to this long is copied without a loop.
pub const SHORT: usize = 8;

impl Span {
    /// Calls `copy` with each index and its position. A short span has its last again and again,
    /// which costs less than the end of a loop that the processor does not foresee.
    #[inline(always)]
    pub fn copy(self, copy: impl Fn(usize, usize)) {
        let one = |index: usize| copy(index, (self.start + index as i64 * self.step) as usize);
        match self.count {
            count @ 1..=SHORT => (0..SHORT).for_each(|index| one(index.min(count - 1))),
            count => (0..count).for_each(one),
        }
    }

    #[inline]
    pub fn positions(self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.count).map(move |index| (self.start + index as i64 * self.step) as usize)
    }

    /// The positions, if the step is 1.
    #[inline]
    pub fn range(self) -> Option<std::ops::Range<usize>> {
        (self.step == 1).then(|| self.start as usize..self.start as usize + self.count)
    }

    pub fn includes(self, position: usize) -> bool {
        let distance = position as i64 - self.start;
        distance % self.step == 0 && (0..self.count as i64).contains(&(distance / self.step))
    }

    /// Fails unless `found` items can be put at these positions.
    pub fn check_fits(self, found: usize, what: &str) -> Outcome<()> {
        if self.step == 1 || found == self.count {
            return Ok(());
        }
        let count = self.count;
        fail!(
            ValueError,
            "attempt to assign {what} of size {found} to extended slice of size {count}"
        )
    }
}

#[inline(always)]
pub fn bound(value: Value) -> Outcome<Option<i64>> {
    match value.small() {
        Some(number) => Ok(Some(number)),
        None if value == NONE => Ok(None),
        None => convert_bound(value).map(Some),
    }
}

#[cold]
#[inline(never)]
fn convert_bound(value: Value) -> Outcome<i64> {
    if !value.has_index() {
        return fail!(
            TypeError,
            "slice indices must be integers or None or have an __index__ method"
        );
    }
    value.clamped_index()
}

impl Slice {
    #[inline]
    pub fn of(bounds: [Value; 3]) -> Self {
        Self { shape: Type::Slice.shape(), bounds }
    }

    /// The same slice, with bounds that run no more Python code.
    pub fn converted(&self) -> Outcome<Self> {
        let convert = |at: usize| Ok(bound(self.bounds[at])?.map_or(NONE, Value::from));
        let step = convert(2)?;
        Ok(Self::of([convert(0)?, convert(1)?, step]))
    }

    /// The positions in a built-in sequence, whose length `__index__` may yet change.
    #[inline(always)]
    pub fn span_in(&self, sequence: Value) -> Outcome<Span> {
        self.span(|| sequence.stored_len())
    }

    #[inline(always)]
    pub fn span(&self, len: impl FnOnce() -> usize) -> Outcome<Span> {
        let step = bound(self.bounds[2])?.unwrap_or(1).max(-i64::MAX);
        if step == 0 {
            return fail!(ValueError, "slice step cannot be zero");
        }
        let (start, stop, len) = (bound(self.bounds[0])?, bound(self.bounds[1])?, len() as i64);
        let (least, most) = if step < 0 { (-1, len - 1) } else { (0, len) };
        let place = |at: i64| if at < 0 { (at + len).max(least) } else { at.min(most) };
        let start = start.map_or(if step < 0 { most } else { least }, place);
        let stop = stop.map_or(if step < 0 { least } else { most }, place);
        let distance = if step < 0 { start - stop } else { stop - start }.max(0) as usize;
        let count = if step.abs() == 1 {
            distance
        } else {
            distance.div_ceil(step.unsigned_abs() as usize)
        };
        Ok(Span { start, stop, step, count })
    }
}

impl Value {
    pub fn as_slice(self) -> Option<Ref<Slice>> {
        self.is(Type::Slice).then(|| self.cast())
    }
}

/// The position that an index selects in a built-in sequence. `what` is as in "list assignment".
#[inline]
pub fn position(key: Value, sequence: Value, what: &str) -> Outcome<usize> {
    let index = match key.small() {
        Some(index) => index,
        None => convert(key, what)?,
    };
    // Only now, since `__index__` may change it.
    let len = sequence.stored_len();
    let position = if index < 0 { index + len as i64 } else { index } as usize;
    if position < len {
        Ok(position)
    } else {
        fail!(IndexError, "{}", format!("{what} index out of range").trim())
    }
}

#[cold]
fn convert(key: Value, what: &str) -> Outcome<i64> {
    let found = key.type_name();
    match what.split(' ').next().unwrap_or_default() {
        _ if key.has_index() => {
            let too_large = || fail!(IndexError, "cannot fit 'int' into an index-sized integer");
            key.to_int()?.as_i64().map_or_else(too_large, Ok)
        }
        "string" => fail!(TypeError, "string indices must be integers, not '{found}'"),
        "array" => fail!(TypeError, "array indices must be integers"),
        "deque" => fail!(TypeError, "sequence index must be integer, not '{found}'"),
        "" => fail!(TypeError, "byte indices must be integers or slices, not {found}"),
        class => fail!(TypeError, "{class} indices must be integers or slices, not {found}"),
    }
}

fn bounds(value: Value) -> Value {
    tuple(&value.cast::<Slice>().bounds)
}

pub const ORDER: Methods = comparisons!(|op, left, right: Value| match right.is(Type::Slice) {
    true => compare(op, bounds(left), bounds(right)),
    false => Ok(NOT_IMPLEMENTED),
});

pub const METHODS: Methods = &[
    ("__new__ _ _? _?", |a| {
        let bounds = a.get(2).map_or([NONE, a[1], NONE], |stop| [a[1], stop, a.get(3).into()]);
        ok(Ref::new(Slice::of(bounds)))
    }),
    ("@start", |a| Ok(a.this::<Slice>().bounds[0])),
    ("@stop", |a| Ok(a.this::<Slice>().bounds[1])),
    ("@step", |a| Ok(a.this::<Slice>().bounds[2])),
    ("__repr__", |a| ok(format!("slice{}", repr(bounds(a[0]))?.str()))),
    ("indices _", |a| {
        let Ok(len) = usize::try_from(a[1].index()?) else {
            return fail!(ValueError, "length should not be negative");
        };
        let Span { start, stop, step, .. } = a.this::<Slice>().span(|| len)?;
        Ok(tuple(&[start.into(), stop.into(), step.into()]))
    }),
];
