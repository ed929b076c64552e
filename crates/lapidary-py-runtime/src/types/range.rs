//! Ranges, whose bounds are integers of any size.

use super::int;
use crate::abi::Binary::{Add, FloorDiv, Mod, Mul, Sub};
use crate::iteration::indexed;
use crate::prelude::*;
use crate::protocols::search;

#[repr(C)]
pub struct Range {
    shape: Ref<Shape>,
    start: Value,
    stop: Value,
    step: Value,
    count: Value,
}

/// How many items there are between integers.
pub fn count(start: Value, stop: Value, step: Value) -> Outcome {
    match [start, stop, step].map(Value::small) {
        [_, _, Some(0)] => fail!(ValueError, "range() arg 3 must not be zero"),
        [Some(start), Some(stop), Some(step)] => {
            let distance = ((stop - start) * step.signum()).max(0) as u64;
            ok(if step.abs() == 1 { distance } else { distance.div_ceil(step.unsigned_abs()) }
                as i64)
        }
        _ => {
            let negated = binary(FloorDiv, binary(Sub, start, stop)?, step)?;
            if negated.is_negative() { binary(Sub, 0.into(), negated) } else { ok(0) }
        }
    }
}

fn new(start: Value, stop: Value, step: Value) -> Outcome<Ref<Range>> {
    let count = count(start, stop, step)?;
    Ok(Ref::new(Range { shape: Type::Range.shape(), start, stop, step, count }))
}

pub fn is_small(range: Ref<Range>) -> bool {
    [range.start, range.stop, range.step, range.count].iter().all(|it| it.small().is_some())
}

/// An item of a range that [`is_small`].
#[inline]
pub fn small_item(range: Ref<Range>, index: usize) -> Option<Value> {
    let index = Some(index as i64).filter(|&index| Some(index) < range.count.small())?;
    Some(Value::from_small(range.start.small()? + index * range.step.small()?))
}

impl Ref<Range> {
    fn at_index(self, index: Value) -> Outcome {
        binary(Add, self.start, binary(Mul, index, self.step)?)
    }

    fn iterate(self) -> Outcome {
        if is_small(self) {
            return indexed(Type::RangeIterator, move |index| Ok(small_item(self, index)));
        }
        indexed(Type::RangeIterator, move |index| {
            int::order(index.into(), self.count)
                .is_lt()
                .then(|| self.at_index(index.into()))
                .transpose()
        })
    }

    fn len(self) -> Outcome<usize> {
        let too_long = || fail!(OverflowError, "Python int too large to convert to C ssize_t");
        self.count.as_i64().map_or_else(too_long, |count| Ok(count as usize))
    }

    fn find(self, item: Value) -> Outcome<Option<Value>> {
        let Some(item) = (match item.as_float() {
            Some(number) => (number.fract() == 0.0).then(|| int::from_float(number)).transpose()?,
            None => (item.kind() == Type::Int).then_some(item),
        }) else {
            return Ok(None);
        };
        let distance = binary(Sub, item, self.start)?;
        let index = binary(FloorDiv, distance, self.step)?;
        let is_inside = !index.is_negative() && int::order(index, self.count).is_lt();
        Ok((is_inside && !truth(binary(Mod, distance, self.step)?)?).then_some(index))
    }

    /// What equal ranges have in common.
    fn identity(self) -> Value {
        let unless =
            |least, part| if self.count.small().is_some_and(|it| it < least) { NONE } else { part };
        tuple(&[self.count, unless(1, self.start), unless(2, self.step)])
    }
}

fn get_item(a: Args) -> Outcome {
    let this = a.this::<Range>();
    if let Some(slice) = a[1].as_slice() {
        let len = this.len()?;
        let span = slice.span(|| len)?;
        let (start, stop) = (this.at_index(span.start.into())?, this.at_index(span.stop.into())?);
        return ok(new(start, stop, binary(Mul, this.step, span.step.into())?)?);
    } else if !a[1].has_index() {
        return fail!(
            TypeError,
            "range indices must be integers or slices, not {}",
            a[1].type_name()
        );
    }
    let index = a[1].to_int()?;
    let index = if index.is_negative() { binary(Add, index, this.count)? } else { index };
    if index.is_negative() || int::order(index, this.count).is_ge() {
        return fail!(IndexError, "range object index out of range");
    }
    this.at_index(index)
}

pub const METHODS: Methods = &[
    ("__new__ _ _? _?", |a| match a.get(2) {
        None => ok(new(0.into(), a[1].to_int()?, 1.into())?),
        Some(stop) => {
            ok(new(a[1].to_int()?, stop.to_int()?, a.get(3).map_or(ok(1), Value::to_int)?)?)
        }
    }),
    ("@start", |a| Ok(a.this::<Range>().start)),
    ("@stop", |a| Ok(a.this::<Range>().stop)),
    ("@step", |a| Ok(a.this::<Range>().step)),
    ("__len__", |a| ok(a.this::<Range>().len()?)),
    ("__bool__", |a| ok(truth(a.this::<Range>().count)?)),
    ("__iter__", |a| a.this::<Range>().iterate()),
    ("__reversed__", |a| {
        let this = a.this::<Range>();
        let last = this.at_index(binary(Sub, this.count, 1.into())?)?;
        new(last, this.at_index((-1).into())?, binary(Sub, 0.into(), this.step)?)?.iterate()
    }),
    ("__getitem__ _", get_item),
    ("__contains__ _", |a| match a[1].class().id {
        Some(_) => ok(a.this::<Range>().find(a[1])?.is_some()),
        None => ok(search(a[0], a[1])?),
    }),
    ("count _", |a| ok(i32::from(contains(a[0], a[1])?))),
    ("index _", |a| match a.this::<Range>().find(a[1])? {
        Some(index) => Ok(index),
        None => fail!(ValueError, "{} is not in range", repr(a[1])?.str()),
    }),
    ("__eq__ _", |a| match a[1].is(Type::Range) {
        true => ok(equal(a.this::<Range>().identity(), a[1].cast::<Range>().identity())?),
        false => Ok(NOT_IMPLEMENTED),
    }),
    ("__hash__", |a| ok(hash(a.this::<Range>().identity())?)),
    ("__repr__", |a| {
        let Range { start, stop, step, .. } = *a.this();
        let shown = &[start, stop, step][..if step.small() == Some(1) { 2 } else { 3 }];
        ok(format!("range{}", repr(tuple(shown))?.str()))
    }),
];
