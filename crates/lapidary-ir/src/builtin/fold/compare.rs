//! Comparisons whose answer is known.

use std::cmp::Ordering;

use crate::{
    Body, GlobalKind, Int, IntPredicate, Linkage, Op, Opcode, Symbol, Symbols, UnnamedAddr, Value,
    compare_ints,
};

pub(super) fn icmp(body: &Body, symbols: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, ty) = (body.cx(), body.result_type(op));
    let (mut predicate, &[mut left, mut right]) = (body.flags(op).int_predicate(), operands) else {
        return None;
    };
    if left.is_const() && !right.is_const() || cx.is_zero(left) {
        (predicate, left, right) = (predicate.swapped(), right, left);
    }
    let answer = if left == right {
        predicate.accepts(Ordering::Equal)
    } else if let Some(bound) = cx.as_splat_int(right) {
        let holds = |bits| compare_ints(predicate, bound.with_bits(bits), bound);
        if bound.width() == 1 && holds(1) && !holds(0) {
            return Some(left);
        }
        against_extreme(predicate, bound)?
    } else {
        cx.address_space(body.ty(left))?;
        pointers(body, symbols, predicate, left, right)?
    };
    Some(cx.splat(ty, answer.into()))
}

/// The answer, where `predicate` says the same of the least and the greatest integer.
fn against_extreme(predicate: IntPredicate, bound: Int) -> Option<bool> {
    let least =
        if predicate.is_signed() { Int::signed_min(bound.width()) } else { bound.with_bits(0) };
    let answer = compare_ints(predicate, least, bound);
    (!predicate.is_equality() && answer == compare_ints(predicate, !least, bound)).then_some(answer)
}

fn pointers(
    body: &Body,
    symbols: &Symbols,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Option<bool> {
    let cx = body.cx();
    let (first, second) = (body.offset_from_base(left), body.offset_from_base(right));
    if first.base == second.base && !cx.is_undef(first.base) {
        let ordered = predicate.is_equality()
            || first.in_bounds && second.in_bounds && !predicate.is_signed();
        return ordered.then(|| predicate.accepts(first.bytes.cmp(&second.bytes)));
    }
    if !predicate.is_equality() || cx.address_space(body.ty(left)) != Some(0) {
        return None;
    }
    let is_slot = |base| body.opcode_of(base) == Some(Opcode::ALLOCA);
    let distinct = if cx.is_zero(right) {
        first.in_bounds
            && (is_slot(first.base)
                || cx.as_symbol(first.base).is_some_and(|symbol| is_somewhere(symbols, symbol)))
    } else {
        // One past the end of an object may be the start of the next, so only their insides count.
        [first, second].iter().all(|address| {
            cx.as_symbol(address.base)
                .and_then(|symbol| own_extent(symbols, symbol))
                .is_some_and(|size| (address.bytes as u64) < size)
        })
    };
    distinct.then_some(predicate == IntPredicate::Ne)
}

/// Whether the address of a global cannot be null.
fn is_somewhere(symbols: &Symbols, symbol: Symbol) -> bool {
    let global = &symbols[symbol];
    matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
        && global.linkage != Linkage::ExternWeak
        && !symbols.cx().has_attr(global.notes, symbols.cx().name("absolute_symbol"))
}

/// How many bytes a global has that no other global shares.
fn own_extent(symbols: &Symbols, symbol: Symbol) -> Option<u64> {
    let global = &symbols[symbol];
    // Two declarations may be names that another module gives to one thing.
    let is_defined = symbols.has_body(symbol)
        || global.as_variable().is_some_and(|variable| variable.initializer.is_some());
    if !is_defined || symbols.is_interposable(symbol) || global.unnamed_addr == UnnamedAddr::Global
    {
        return None;
    }
    if global.as_function().is_some() {
        Some(1)
    } else {
        Some(symbols.cx().layout(global.ty)?.size)
    }
}

pub(super) fn fcmp(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let predicate = body.flags(op).float_predicate();
    let possible: &[_] = if operands[0] == operands[1] {
        &[Some(Ordering::Equal)]
    } else {
        &[Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater)]
    };
    let answer = predicate.accepts(None);
    let settled = possible.iter().all(|&ordering| predicate.accepts(ordering) == answer);
    settled.then(|| body.cx().splat(body.result_type(op), answer.into()))
}
