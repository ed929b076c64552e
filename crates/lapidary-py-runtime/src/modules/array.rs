//! `array.array`.

use std::ops::Range;

use crate::heap;
use crate::iteration::indexed;
use crate::operators::comparisons;
use crate::prelude::*;
use crate::protocols::repr_items;
use crate::types::list::{self, insertion_point, popped_position, repetitions};
use crate::types::slice::position;

#[repr(C)]
pub struct Array {
    shape: Ref<Shape>,
    len: usize,
    data: *mut u8,
    capacity: usize,
    code: u8,
    item_size: usize,
}

fn new(code: u8, bytes: &[u8]) -> Ref<Array> {
    let item_size = match code.to_ascii_lowercase() {
        b'b' => 1,
        b'h' => 2,
        b'i' | b'f' => 4,
        _ => 8,
    };
    let data = heap::allocate_plain(bytes.len());
    let capacity = bytes.len() / item_size;
    let array = Ref::new(Array {
        shape: Type::Array.shape(),
        len: capacity,
        data,
        capacity,
        code,
        item_size,
    });
    array.bytes().copy_from_slice(bytes);
    array
}

impl Ref<Array> {
    #[inline]
    fn bytes(self) -> &'static mut [u8] {
        // SAFETY: these are its items.
        unsafe { std::slice::from_raw_parts_mut(self.data, self.len * self.item_size) }
    }

    #[inline]
    fn item_bytes(self, index: usize) -> &'static mut [u8] {
        &mut self.bytes()[index * self.item_size..][..self.item_size]
    }

    fn get(self, index: usize) -> Value {
        let bytes = self.item_bytes(index);
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * bytes.len();
        // A NaN with a payload cannot be encoded.
        let plain = |number: f64| if number.is_nan() { f64::NAN.copysign(number) } else { number };
        match self.code {
            b'd' => plain(f64::from_bits(bits)).into(),
            b'f' => plain(f32::from_bits(bits as u32).into()).into(),
            b'a'.. => ((bits as i64) << unused >> unused).into(),
            _ => i128::from(bits).into(),
        }
    }

    /// The bytes of an item, and then some more.
    fn encode(self, item: Value) -> Outcome<[u8; 8]> {
        let bits = 8 * self.item_size as u32;
        let (least, most) = match self.code {
            b'd' => return Ok(item.to_float()?.to_le_bytes()),
            b'f' => return Ok(u64::from((item.to_float()? as f32).to_bits()).to_le_bytes()),
            b'a'.. => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => (0, (1 << bits) - 1),
        };
        let number = item.to_int()?.as_i128().unwrap_or(i128::MAX);
        let what = match self.code {
            _ if (least..=most).contains(&number) => return Ok((number as u64).to_le_bytes()),
            b'b' => "signed char",
            b'B' => "unsigned byte integer",
            b'h' => "signed short integer",
            b'H' => "unsigned short",
            b'i' => "signed integer",
            b'I' => "unsigned int",
            _ => return fail!(OverflowError, "int too big to convert"),
        };
        let side = if number < least { "less than minimum" } else { "greater than maximum" };
        fail!(OverflowError, "{what} is {side}")
    }

    fn splice(mut self, range: Range<usize>, new: &[u8]) -> Outcome {
        let (size, old_len) = (self.item_size, self.len);
        let len = old_len - range.len() + new.len() / size;
        if len > self.capacity {
            let (old, capacity) = (self.bytes(), len.max(old_len + old_len / 2));
            (self.data, self.capacity) = (heap::allocate_plain(capacity * size), capacity);
            self.bytes().copy_from_slice(old);
        }
        self.len = len.max(old_len);
        self.bytes().copy_within(range.end * size..old_len * size, range.start * size + new.len());
        self.bytes()[range.start * size..][..new.len()].copy_from_slice(new);
        ok(self.len = len)
    }

    fn insert(self, at: usize, item: Value) -> Outcome {
        // Converting the item may shorten the array.
        let (bytes, at) = (self.encode(item)?, at.min(self.len));
        self.splice(at..at, &bytes[..self.item_size])
    }

    fn extend(self, items: Value) -> Outcome {
        ok(items_of(items)?.iter().try_for_each(|&item| self.insert(self.len, item).map(drop))?)
    }

    fn extend_from_bytes(self, data: Value) -> Outcome {
        if !data.is_bytes_like() {
            return fail!(TypeError, "a bytes-like object is required, not '{}'", data.type_name());
        } else if !data.bytes().len().is_multiple_of(self.item_size) {
            return fail!(ValueError, "bytes length not a multiple of item size");
        }
        let old_len = self.len;
        self.splice(old_len..old_len, data.bytes())?;
        // Compiled code reads doubles as they are.
        for index in (old_len..self.len).filter(|_| self.code == b'd') {
            self.item_bytes(index).copy_from_slice(&self.encode(self.get(index))?);
        }
        Ok(NONE)
    }

    /// The bytes of another array of the same kind.
    fn bytes_of(self, other: Value, complaint: &str) -> Outcome<Vec<u8>> {
        match other.is(Type::Array).then(|| other.cast::<Array>()) {
            Some(other) if other.code == self.code => Ok(other.bytes().to_vec()),
            _ => fail!(TypeError, "{complaint}"),
        }
    }

    fn select(self, positions: impl Iterator<Item = usize>) -> Vec<u8> {
        positions.flat_map(|at| self.item_bytes(at).iter().copied()).collect()
    }
}

fn this(a: Args) -> Ref<Array> {
    a.this()
}

fn repeat(a: Args) -> Outcome {
    let Some(count) = repetitions(a[1], this(a).bytes().len())? else { return Ok(NOT_IMPLEMENTED) };
    let (mut array, unit) = (new(this(a).code, &[]), this(a).bytes());
    array.data = heap::allocate_plain(count * unit.len());
    (array.len, array.capacity) = (count * this(a).len, count * this(a).len);
    array.bytes().chunks_mut(unit.len().max(1)).for_each(|chunk| chunk.copy_from_slice(unit));
    ok(array)
}

fn extend(a: Args) -> Outcome {
    if a[1].is(Type::Array) {
        let bytes = this(a).bytes_of(a[1], "can only extend with array of same kind")?;
        return this(a).splice(this(a).len..this(a).len, &bytes);
    }
    this(a).extend(a[1])
}

fn find(a: Args, method: &str) -> Outcome<usize> {
    let missing = || fail!(ValueError, "array.{method}(x): x not in array");
    list::find_between(collect(a[0])?.slice(), a)?.map_or_else(missing, Ok)
}

const MISMATCH: &str = "bad argument type for built-in operation";

pub const ORDER: Methods = comparisons!(|op, left, right: Value| match right.kind() {
    Type::Array => compare(op, collect(left)?.value(), collect(right)?.value()),
    _ => Ok(NOT_IMPLEMENTED),
});

pub const METHODS: Methods = &[
    ("__new__ _ _?", |a| {
        let array = match *a[1].expect_str("array() argument 1")?.as_bytes() {
            [b'u'] => return unsupported(format_args!("an array of characters")),
            [code] if b"bBhHiIlLqQfd".contains(&code) => new(code, &[]),
            _ => {
                return fail!(
                    ValueError,
                    "bad typecode (must be b, B, u, h, H, i, I, l, L, q, Q, f or d)"
                );
            }
        };
        match a.get(2) {
            Some(data) if data.is_bytes_like() => array.extend_from_bytes(data)?,
            items => items.map_or(Ok(NONE), |items| array.extend(items))?,
        };
        ok(array)
    }),
    ("@typecode", |a| Ok(crate::text::character(this(a).code.into()))),
    ("@itemsize", |a| ok(this(a).item_size)),
    ("__repr__", |a| {
        match (char::from(this(a).code), repr_items(collect(a[0])?.slice())?.as_str()) {
            (code, "") => ok(format!("array('{code}')")),
            (code, items) => ok(format!("array('{code}', [{items}])")),
        }
    }),
    ("__iter__", |a| {
        let array = this(a);
        indexed(Type::Iterator, move |index| Ok((index < array.len).then(|| array.get(index))))
    }),
    ("__getitem__ _", |a| {
        let array = this(a);
        let Some(slice) = a[1].as_slice() else {
            return Ok(array.get(position(a[1], a[0], "array")?));
        };
        let (span, size) = (slice.span_in(a[0])?, array.item_size);
        match span.range() {
            Some(range) => {
                ok(new(array.code, &array.bytes()[range.start * size..range.end * size]))
            }
            None => ok(new(array.code, &array.select(span.positions()))),
        }
    }),
    ("__setitem__ _ _", |a| {
        let (array, size) = (this(a), this(a).item_size);
        let Some(slice) = a[1].as_slice() else {
            let (bytes, at) = (array.encode(a[2])?, position(a[1], a[0], "array assignment")?);
            return ok(array.item_bytes(at).copy_from_slice(&bytes[..size]));
        };
        let (span, bytes) = (slice.span_in(a[0])?, array.bytes_of(a[2], MISMATCH)?);
        span.check_fits(bytes.len() / size, "array")?;
        let items = span.positions().zip(bytes.chunks(size));
        match span.range() {
            Some(range) => array.splice(range, &bytes),
            None => ok(items.for_each(|(at, item)| array.item_bytes(at).copy_from_slice(item))),
        }
    }),
    ("__delitem__ _", |a| match a[1].as_slice() {
        None => {
            position(a[1], a[0], "array assignment").and_then(|at| this(a).splice(at..at + 1, &[]))
        }
        Some(slice) => {
            let (span, len) = (slice.span_in(a[0])?, this(a).len);
            this(a).splice(0..len, &this(a).select((0..len).filter(|&at| !span.includes(at))))
        }
    }),
    ("__add__ _", |a| {
        ok(new(this(a).code, &[this(a).bytes(), &this(a).bytes_of(a[1], MISMATCH)?[..]].concat()))
    }),
    ("__iadd__ _", |a| extend(a).map(|_| a[0])),
    ("__mul__ _", repeat),
    ("__imul__ _", |a| match repeat(a)? {
        repeated if repeated == NOT_IMPLEMENTED => Ok(repeated),
        repeated => this(a).splice(0..this(a).len, repeated.cast::<Array>().bytes()).map(|_| a[0]),
    }),
    ("__deepcopy__ _", |a| ok(new(this(a).code, this(a).bytes()))),
    ("__rmul__ _", repeat),
    ("__copy__", |a| ok(new(this(a).code, this(a).bytes()))),
    ("append _", |a| this(a).insert(this(a).len, a[1])),
    ("insert _ _", |a| this(a).insert(insertion_point(a[1], a[0])?, a[2])),
    ("extend _", extend),
    ("fromlist _", |a| this(a).extend(a[1])),
    ("frombytes _", |a| this(a).extend_from_bytes(a[1])),
    ("tolist", |a| ok(collect(a[0])?)),
    ("tobytes", |a| Ok(crate::text::new_bytes(this(a).bytes()))),
    ("count _", |a| list::count(collect(a[0])?.slice(), a[1])),
    ("index _ _? _?", |a| ok(find(a, "index")?)),
    ("remove _", |a| find(a, "remove").and_then(|at| this(a).splice(at..at + 1, &[]))),
    ("pop _?", |a| {
        let at = popped_position(a, "array")?;
        let item = this(a).get(at);
        this(a).splice(at..at + 1, &[]).map(|_| item)
    }),
    ("reverse", |a| this(a).splice(0..this(a).len, &this(a).select((0..this(a).len).rev()))),
];
