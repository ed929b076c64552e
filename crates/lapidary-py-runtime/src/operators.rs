//! Arithmetic operators and comparisons, on any values.

use std::cmp::Ordering;

use crate::abi::Unary;
use crate::prelude::*;
use crate::types::{float, int, list, set, sort, tuple};

/// The number, if it is a float or a small integer, which a float holds exactly.
#[inline(always)]
fn as_double(value: Value) -> Option<f64> {
    value.float().or_else(|| value.small().map(|it| it as f64))
}

#[inline]
pub fn binary(op: Binary, left: Value, right: Value) -> Outcome {
    operate(op, left, right, false)
}

#[inline(always)]
pub fn operate(op: Binary, left: Value, right: Value, in_place: bool) -> Outcome {
    if left.is_object() || right.is_object() {
        dispatch(op, left, right, in_place)
    } else {
        operate_on_numbers(op, left, right, in_place)
    }
}

#[inline(never)]
fn operate_on_numbers(op: Binary, left: Value, right: Value, in_place: bool) -> Outcome {
    let quick = if let Some((x, y)) = left.small().zip(right.small()) {
        int::operate_on_words(op, x, y)?
    } else if let Some((x, y)) = as_double(left).zip(as_double(right)) {
        float::operate(op, x, y)?
    } else {
        NOT_IMPLEMENTED
    };
    if quick == NOT_IMPLEMENTED { dispatch_slowly(op, left, right, in_place) } else { Ok(quick) }
}

/// Calls a special method, if there is one and it knows what to do.
#[inline(always)]
fn attempt(method: Option<Value>, this: Value, other: Value) -> Outcome<Option<Value>> {
    let Some(method) = method else { return Ok(None) };
    Ok(Some(call_special(method, &[this, other])?).filter(|&it| it != NOT_IMPLEMENTED))
}

#[inline(always)]
fn dispatch(op: Binary, left: Value, right: Value, in_place: bool) -> Outcome {
    let shape = left.shape();
    if shape == right.shape() {
        if shape == Type::Int.shape() && op != Binary::MatMul {
            return int::operate(op, left, right);
        } else if shape == Type::Str.shape() && op == Binary::Add {
            return Ok(crate::text::concatenate(left, right));
        } else if (shape == Type::Tuple.shape() || shape == Type::List.shape() && !in_place)
            && op == Binary::Add
        {
            return Ok(list::concatenate(left, right));
        }
    }
    dispatch_slowly(op, left, right, in_place)
}

#[inline(never)]
fn dispatch_slowly(op: Binary, left: Value, right: Value, in_place: bool) -> Outcome {
    let (ours, theirs) = (left.class(), right.class());
    if ours.id == Some(Type::Int) && theirs.id == Some(Type::Bool) && op != Binary::MatMul {
        return int::operate(op, left, right);
    }
    let find = |class: Ref<Class>, first: Special| class.special[first as usize + op as usize];
    if in_place && let Some(result) = attempt(find(ours, Special::IAdd), left, right)? {
        return Ok(result);
    }
    let mut reflected = find(theirs, Special::RAdd).filter(|_| ours != theirs);
    if reflected.is_some()
        && reflected != find(ours, Special::RAdd)
        && theirs.derives_from(ours)
        && let Some(result) = attempt(reflected.take(), right, left)?
    {
        return Ok(result);
    }
    if let Some(result) = attempt(find(ours, Special::Add), left, right)? {
        return Ok(result);
    }
    attempt(reflected, right, left)?.map_or_else(|| refuse(op, left, right, in_place), Ok)
}

#[cold]
fn refuse(op: Binary, left: Value, right: Value, in_place: bool) -> Outcome {
    use Type::{ByteArray, Bytes, Deque, Str, Tuple};
    let is_sequence =
        |it: Value| matches!(it.kind(), Type::List | Tuple | Str | Bytes | ByteArray | Deque);
    let (ours, theirs) = (left.type_name(), right.type_name());
    match op {
        Binary::Add if matches!(left.kind(), Bytes | ByteArray) => {
            fail!(TypeError, "can't concat {theirs} to {ours}")
        }
        Binary::Add if is_sequence(left) => {
            let ours = left.kind().class().name.str();
            fail!(TypeError, "can only concatenate {ours} (not \"{theirs}\") to {ours}")
        }
        Binary::Mul if is_sequence(left) || is_sequence(right) => {
            let count = if is_sequence(left) { theirs } else { ours };
            fail!(TypeError, "can't multiply sequence by non-int of type '{count}'")
        }
        _ => {
            let suffix = match op {
                _ if in_place => "=",
                Binary::Pow => " or pow()",
                _ => "",
            };
            let op = op.text();
            fail!(
                TypeError,
                "unsupported operand type(s) for {op}{suffix}: '{ours}' and '{theirs}'"
            )
        }
    }
}

pub fn unary(op: Unary, operand: Value) -> Outcome {
    match operand.class().special[Special::Neg as usize + op as usize] {
        Some(method) => call_special(method, &[operand]),
        None => fail!(TypeError, "bad operand type for {}: '{}'", op.text(), operand.type_name()),
    }
}

impl Comparison {
    /// Whether it holds of operands in this order, where none is that of a NaN.
    #[inline(always)]
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let bit = order.map_or(8, |order| 1 << (order as i8 + 1));
        [1, 3, 2, 13, 4, 6][self as usize] & bit != 0
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    fn swapped(self) -> Self {
        [Self::Gt, Self::Ge, Self::Eq, Self::Ne, Self::Lt, Self::Le][self as usize]
    }
}

#[inline(always)]
pub fn compare(op: Comparison, left: Value, right: Value) -> Outcome {
    if left.is_object() || right.is_object() {
        let are_texts = left.is(Type::Str) && right.is(Type::Str);
        return if are_texts {
            compare_texts(op, left, right)
        } else {
            compare_objects(op, left, right)
        };
    }
    ok(op.accepts(as_double(left).partial_cmp(&as_double(right))))
}

#[inline(never)]
fn compare_texts(op: Comparison, left: Value, right: Value) -> Outcome {
    if op.is_equality() {
        return ok(left.has_same_text(right) == (op == Comparison::Eq));
    }
    ok(op.accepts(Some(left.text_order(right))))
}

#[inline(never)]
fn compare_objects(op: Comparison, left: Value, right: Value) -> Outcome {
    let (ours, theirs) = (left.class(), right.class());
    match ours.id.filter(|_| ours == theirs) {
        Some(Type::Int) => return ok(op.accepts(Some(int::order(left, right)))),
        Some(Type::Set | Type::FrozenSet) => return set::compare_any(op, left, right),
        Some(Type::Tuple | Type::List) => {
            return match sort::evident_order(left.sequence(), right.sequence()) {
                None => list::compare_items(op, left, right),
                order => ok(op.accepts(order)),
            };
        }
        _ => {}
    }
    // What `object` has would only compare identities, as the end of this function does.
    let find = |class: Ref<Class>, op: Comparison| {
        let index = Special::Lt as usize + op as usize;
        let is_inherited =
            |index: usize| class.special[index] == Type::Object.class().special[index];
        let is_default = is_inherited(index) && (op != Comparison::Ne || is_inherited(index - 1));
        class.special[index].filter(|_| !is_default)
    };
    let mut reflected = find(theirs, op.swapped());
    if reflected.is_some()
        && ours != theirs
        && theirs.derives_from(ours)
        && let Some(result) = attempt(reflected.take(), right, left)?
    {
        return Ok(result);
    }
    if let Some(result) = attempt(find(ours, op), left, right)? {
        return Ok(result);
    }
    match attempt(reflected, right, left)? {
        Some(result) => Ok(result),
        None if op.is_equality() => ok((left == right) == (op == Comparison::Eq)),
        None => {
            let (op, ours, theirs) = (op.text(), left.type_name(), right.type_name());
            fail!(TypeError, "'{op}' not supported between instances of '{ours}' and '{theirs}'")
        }
    }
}

#[inline(always)]
pub fn holds(op: Comparison, left: Value, right: Value) -> Outcome<bool> {
    match left.small().zip(right.small()) {
        Some((x, y)) => Ok(op.accepts(Some(x.cmp(&y)))),
        None => truth(compare(op, left, right)?),
    }
}

/// Equality as containers test it: an object equals itself.
#[inline(always)]
pub fn equal(left: Value, right: Value) -> Outcome<bool> {
    if left == right || left.small().and(right.small()).is_some() {
        return Ok(left == right);
    }
    are_equal(left, right)
}

/// Whether two objects are equal strings, or tuples of the very same items.
#[inline(always)]
pub fn is_evidently_equal(left: Value, right: Value) -> bool {
    if left.is(Type::Str) {
        return right.is(Type::Str) && left.has_same_text(right);
    }
    left.is(Type::Tuple) && right.is(Type::Tuple) && left.sequence().iter().eq(right.sequence())
}

#[inline(never)]
fn are_equal(left: Value, right: Value) -> Outcome<bool> {
    if left.is(Type::Str) && right.is(Type::Str) {
        Ok(left.has_same_text(right))
    } else if left.acts_as(Type::Tuple, Special::Eq) && right.acts_as(Type::Tuple, Special::Eq) {
        tuple::are_equal(left.sequence(), right.sequence())
    } else {
        holds(Comparison::Eq, left, right)
    }
}

/// The rows for the six comparisons, given a function of the operator and the two operands.
macro_rules! comparisons {
    ($compare:expr) => {
        &[
            ("__lt__ _", |a| $compare(Comparison::Lt, a[0], a[1])),
            ("__le__ _", |a| $compare(Comparison::Le, a[0], a[1])),
            ("__eq__ _", |a| $compare(Comparison::Eq, a[0], a[1])),
            ("__ne__ _", |a| $compare(Comparison::Ne, a[0], a[1])),
            ("__gt__ _", |a| $compare(Comparison::Gt, a[0], a[1])),
            ("__ge__ _", |a| $compare(Comparison::Ge, a[0], a[1])),
        ]
    };
}
pub(crate) use comparisons;

/// The rows for operators and their reflections, likewise.
macro_rules! arithmetic {
    ($operate:expr, $($op:ident $name:ident)*) => {
        &[$(
            (concat!("__", stringify!($name), "__ _"), |a| $operate(Binary::$op, a[0], a[1])),
            (concat!("__r", stringify!($name), "__ _"), |a| $operate(Binary::$op, a[1], a[0])),
        )*]
    };
}
pub(crate) use arithmetic;
