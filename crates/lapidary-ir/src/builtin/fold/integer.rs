//! Identities of integer arithmetic. The constant operand of a commutative op comes second.

use crate::{Body, Flags, FoldFn, Int, Op, Opcode, Symbols, Value};

pub(super) fn of_kind(opcode: Opcode) -> Option<FoldFn> {
    Some(match opcode {
        Opcode::ADD => add,
        Opcode::SUB => sub,
        Opcode::MUL => mul,
        Opcode::UDIV | Opcode::SDIV | Opcode::UREM | Opcode::SREM => divide,
        Opcode::SHL | Opcode::LSHR | Opcode::ASHR => shift,
        Opcode::AND | Opcode::OR | Opcode::SMAX | Opcode::SMIN | Opcode::UMAX | Opcode::UMIN => {
            lattice
        }
        Opcode::XOR => xor,
        _ => return None,
    })
}

/// The other operand, if `value` is `opcode` on `known` and another in either order.
fn other_operand(body: &Body, value: Value, opcode: Opcode, known: Value) -> Option<Value> {
    let [left, right] = body.operands_of(value, opcode)?;
    (left == known).then_some(right).or((right == known).then_some(left))
}

fn add(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    let &[left, right] = operands else { return None };
    let restores = |difference, taken| match body.operands_of(difference, Opcode::SUB)? {
        [whole, part] if part == taken => Some(whole),
        _ => None,
    };
    body.cx()
        .is_zero(right)
        .then_some(left)
        .or_else(|| restores(left, right))
        .or_else(|| restores(right, left))
}

fn sub(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let &[left, right] = operands else { return None };
    if body.cx().is_zero(right) {
        return Some(left);
    }
    if left == right {
        return Some(body.cx().zero(body.result_type(op)));
    }
    other_operand(body, left, Opcode::ADD, right).or_else(|| {
        body.operands_of(right, Opcode::SUB)
            .filter(|&[whole, _]| whole == left)
            .map(|[_, part]| part)
    })
}

fn mul(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    let factor = body.cx().as_splat_int(operands[1])?;
    factor.is_zero().then_some(operands[1]).or(factor.is_one().then_some(operands[0]))
}

fn divide(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, ty) = (body.cx(), body.result_type(op));
    let &[dividend, divisor] = operands else { return None };
    let is_remainder = matches!(body.opcode(op), Opcode::UREM | Opcode::SREM);
    if cx.is_zero(divisor) || cx.is_undef_or_poison(divisor) {
        return None;
    }
    if cx.is_zero(dividend) {
        return Some(dividend);
    }
    if cx.as_splat_int(divisor).is_some_and(Int::is_one) {
        return Some(if is_remainder { cx.zero(ty) } else { dividend });
    }
    if dividend == divisor {
        return Some(cx.uint(ty, (!is_remainder).into()));
    }
    // A product that did not wrap divides evenly by its factor.
    let no_wrap = if matches!(body.opcode(op), Opcode::SDIV | Opcode::SREM) {
        Flags::NSW
    } else {
        Flags::NUW
    };
    let quotient = other_operand(body, dividend, Opcode::MUL, divisor)?;
    body.flags_of(dividend)
        .contains(no_wrap)
        .then(|| if is_remainder { cx.zero(ty) } else { quotient })
}

fn shift(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let &[value, count] = operands else { return None };
    let keeps_ones =
        body.opcode(op) == Opcode::ASHR && cx.as_splat_int(value).is_some_and(Int::is_all_ones);
    if cx.is_zero(count) || cx.is_zero(value) || keeps_ones {
        return Some(value);
    }
    if cx.as_splat_int(count).is_some_and(|count| count.shift_count().is_none()) {
        return Some(cx.poison(body.result_type(op)));
    }
    let inner = body.defining_op(value)?;
    let lossless = match (body.opcode(op), body.opcode(inner)) {
        (Opcode::LSHR, Opcode::SHL) => Flags::NUW,
        (Opcode::ASHR, Opcode::SHL) => Flags::NSW,
        (Opcode::SHL, Opcode::LSHR | Opcode::ASHR) => Flags::EXACT,
        _ => return None,
    };
    (body.flags(inner).contains(lossless) && body.operand(inner, 1) == count)
        .then(|| body.operand(inner, 0))
}

/// `and`, `or`, and the minima and maxima: each is idempotent and absorbs its dual.
fn lattice(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, ty, opcode) = (body.cx(), body.result_type(op), body.opcode(op));
    let &[left, right] = operands else { return None };
    if left == right {
        return Some(left);
    }
    let width = cx.int_width(cx.scalar_type(ty)).filter(|&width| width <= Int::MAX_WIDTH)?;
    let (dual, identity) = match opcode {
        Opcode::AND => (Opcode::OR, Int::all_ones(width)),
        Opcode::OR => (Opcode::AND, Int::new(width, 0)),
        Opcode::UMIN => (Opcode::UMAX, Int::all_ones(width)),
        Opcode::UMAX => (Opcode::UMIN, Int::new(width, 0)),
        Opcode::SMIN => (Opcode::SMAX, Int::signed_max(width)),
        _ => (Opcode::SMIN, Int::signed_min(width)),
    };
    match cx.as_splat_int(right) {
        Some(constant) if constant == identity => return Some(left),
        Some(constant) if constant == !identity => return Some(right),
        _ => {}
    }
    [(left, right), (right, left)].into_iter().find_map(|(compound, part)| {
        if matches!(opcode, Opcode::AND | Opcode::OR) && body.as_not(compound) == Some(part) {
            return Some(cx.int(ty, !identity));
        }
        (other_operand(body, compound, opcode, part).map(|_| compound))
            .or_else(|| other_operand(body, compound, dual, part).map(|_| part))
    })
}

fn xor(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let &[left, right] = operands else { return None };
    if body.cx().is_zero(right) {
        return Some(left);
    }
    if left == right {
        return Some(body.cx().zero(body.result_type(op)));
    }
    other_operand(body, left, Opcode::XOR, right)
        .or_else(|| other_operand(body, right, Opcode::XOR, left))
}
