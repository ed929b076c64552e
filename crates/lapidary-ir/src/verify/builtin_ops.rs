//! The rules of the built-in ops.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::typing::{Typed, is_float, is_sized};
use super::{Verdict, calls, exceptions, notes, require};
use crate::{
    AtomicOrdering, AtomicProps, Body, Constant, Op, Opcode, Props, PropsData, Spelling, Symbols,
    Traits, Type,
};

pub(crate) fn builtin_op(body: &Body, symbols: &Symbols, op: Op) -> Result<(), String> {
    if body.spelling() == Spelling::Mlir && crate::dialects::is_shared(body.opcode(op)) {
        return super::mlir_op(body, symbols, op);
    }
    check(body, symbols, op).map_err(|rule| {
        let name = if body.opcode(op) == Opcode::JUMP { "br" } else { body.info(op).name };
        format!("'{name}' {rule}")
    })
}

#[inline]
fn check(body: &Body, symbols: &Symbols, op: Op) -> Verdict {
    use Opcode as O;
    let (opcode, operands, traits) = (body.opcode(op), body.operands(op), body.info(op).traits);
    if opcode == O::UNKNOWN {
        return Ok(());
    }
    notes::attachments(body, op)?;
    let type_of = |&operand| body.ty(operand);
    let types: &[Type] = match operands {
        [] => &[],
        [only] => &[type_of(only)],
        [first, second] => &[type_of(first), type_of(second)],
        _ => &operands.iter().map(type_of).collect::<SmallVec<[Type; 8]>>(),
    };
    let (cx, props, result) = (body.cx(), body.props(op), body.result_type(op));
    let typed = Typed { cx, opcode, props, result, operands, types };
    if traits.intersects(Traits::CALL | Traits::EXCEPTION_PAD | Traits::TERMINATOR) {
        return match opcode {
            O::CALL | O::INVOKE | O::CALLBR => calls::call(body, symbols, op, types),
            _ if traits.contains(Traits::EXCEPTION_PAD) => exceptions::pad(body, op),
            _ => terminator(body, op, &typed),
        };
    }
    require(
        body.edges(op).is_empty() && body.further_results(op).is_empty(),
        "has no edges and one result",
    )?;
    match opcode {
        O::ALLOCA | O::LOAD | O::STORE | O::VA_ARG | O::FENCE | O::CMPXCHG | O::ATOMICRMW => {
            memory(&typed)
        }
        _ => typed.computation(),
    }
}

fn terminator(body: &Body, op: Op, typed: &Typed<'_>) -> Verdict {
    use Opcode as O;
    let cx = typed.cx;
    require(typed.result == Type::VOID, "has no result")?;
    match (typed.opcode, typed.types, body.edges(op).len()) {
        (O::JUMP, [], 1) | (O::RET, _, 0) | (O::UNREACHABLE, [], 0) | (O::RESUME, [_], 0) => Ok(()),
        (O::BR, &[condition], 2) => {
            require(condition == Type::I1, "needs a condition of type 'i1'")
        }
        (O::INDIRECTBR, &[address], _) => {
            require(cx.address_space(address).is_some(), "needs a pointer")
        }
        (O::SWITCH, &[selector, ..], edges) if edges == typed.types.len() => {
            require(cx.int_width(selector).is_some(), "selects by an integer")?;
            let is_number = |&case| {
                cx.as_int(case).is_some()
                    || matches!(cx.as_constant(case), Some(Constant::WideInt(_)))
            };
            let cases = &typed.operands[1..];
            let fits = cases.iter().all(is_number) && typed.types.iter().all(|&ty| ty == selector);
            require(fits, "needs constant cases of its selector's type")?;
            let distinct = || cases.iter().collect::<FxHashSet<_>>().len() == cases.len();
            require(distinct(), "has the same case twice")
        }
        (O::CATCHRET, [_], 1) => exceptions::leaves(body, op, O::CATCHPAD),
        (O::CLEANUPRET, [_], 0 | 1) => exceptions::leaves(body, op, O::CLEANUPPAD),
        _ => Err("has the wrong number of operands or edges"),
    }
}

#[inline]
fn memory(typed: &Typed<'_>) -> Verdict {
    use Opcode as O;
    let (cx, result) = (typed.cx, typed.result);
    let (address, value, expected) = match (typed.opcode, typed.types) {
        (O::LOAD, &[address]) => (address, result, result),
        (O::STORE, &[value, address]) => (address, value, Type::VOID),
        (O::ATOMICRMW, &[address, value]) => (address, value, value),
        (O::CMPXCHG, &[address, old, new]) => {
            require(old == new, "needs values of one type")?;
            let gives_pair =
                cx.struct_type(result).is_some_and(|pair| *pair.fields == [old, Type::I1]);
            (address, old, if gives_pair { result } else { Type::VOID })
        }
        (O::ALLOCA, &[count]) => {
            require(cx.int_width(count).is_some(), "needs an integer count")?;
            (result, cx.props_type(typed.props).unwrap_or(Type::VOID), result)
        }
        (O::VA_ARG, &[_]) => return require(result != Type::VOID, "needs a result"),
        (O::FENCE, []) => return atomic(typed, Type::I8),
        _ => return Err("has the wrong number of operands"),
    };
    require(cx.address_space(address).is_some(), "needs a pointer as its address")?;
    require(is_sized(cx, value), "needs a type that has a size")?;
    require(result == expected, "has the wrong result type")?;
    match typed.opcode {
        O::LOAD | O::STORE if typed.props == Props::NONE => Ok(()),
        O::ALLOCA => Ok(()),
        _ => atomic(typed, value),
    }
}

fn atomic(typed: &Typed<'_>, value: Type) -> Verdict {
    use AtomicOrdering::{AcqRel, Acquire, Monotonic, Release, Unordered};
    let cx = typed.cx;
    let &PropsData::Atomic(AtomicProps { ordering, failure_ordering, operation, .. }) =
        cx.props_data(typed.props)
    else {
        return Err("needs an ordering");
    };
    let forbidden: &[_] = match typed.opcode {
        Opcode::LOAD => &[Release, AcqRel],
        Opcode::STORE => &[Acquire, AcqRel],
        Opcode::FENCE => &[Unordered, Monotonic],
        _ => &[Unordered],
    };
    let fails_badly = matches!(failure_ordering, Some(Unordered | Release | AcqRel));
    require(!forbidden.contains(&ordering) && !fails_badly, "cannot have this ordering")?;
    let has_whole_size = cx.bit_size(value).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
    require(has_whole_size, "needs a number or a pointer of 1, 2, 4, 8... bytes")?;
    let is_integer = cx.int_width(value).is_some();
    match (typed.opcode, operation.map(|name| cx.bytes(name))) {
        (Opcode::CMPXCHG, _) => require(
            failure_ordering.is_some() && (is_integer || cx.address_space(value).is_some()),
            "works on an integer or a pointer, with two orderings",
        ),
        (Opcode::ATOMICRMW, None) => Err("needs an operation"),
        (_, Some(b"xchg") | None) => Ok(()),
        (_, Some([b'f', ..])) => require(is_float(cx, value), "needs a float for this operation"),
        (_, Some(_)) => require(is_integer, "needs an integer for this operation"),
    }
}
