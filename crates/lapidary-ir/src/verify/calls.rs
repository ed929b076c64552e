//! Calls, and the attributes that promise something of a value.

use super::typing::is_pointer;
use super::{Verdict, require};
use crate::{
    Attr, Body, Call, Context, Dict, FunctionType, Intrinsic, Name, Op, Opcode, SignatureAttrs,
    Symbols, Tail, Traits, Type,
};

/// `types` are those of the operands.
pub(super) fn call(body: &Body, symbols: &Symbols, op: Op, types: &[Type]) -> Verdict {
    let cx = body.cx();
    let call = body.as_call(symbols, op).ok_or("needs a callee and the properties of a call")?;
    let signature = cx.function_type(call.props.signature).ok_or("needs a signature")?;
    let (callee, args) = (types[0], &types[1..=call.args.len()]);
    let is_callable = cx.address_space(callee).is_some() || callee == call.props.signature;
    require(is_callable, "needs a callee that is a pointer")?;
    let fixed = signature.params.len();
    let has_enough = args.len() == fixed || (signature.variadic && args.len() > fixed);
    require(has_enough, "has the wrong number of arguments for its signature")?;
    // Any value can be passed as metadata.
    let fits = |(&arg, &param): (&Type, &Type)| arg == param || param == Type::METADATA;
    require(
        args.iter().zip(&signature.params).all(fits),
        "has an argument of the wrong type for its signature",
    )?;
    let results = body.results(op).map(|result| body.ty(result));
    require(results.eq(signature.results.iter().copied()), "has other results than its signature")?;
    attributes(cx, &call.props.attrs, args, signature.result())?;
    let edges = body.edges(op).len();
    match body.opcode(op) {
        Opcode::CALL => require(edges == 0, "has no edges")?,
        Opcode::INVOKE => require(edges == 2, "needs a normal edge and an unwind edge")?,
        _ => require(edges > 0, "needs an edge to fall through to")?,
    }
    match cx.as_symbol(call.callee).and_then(|symbol| symbols.intrinsic(symbol)) {
        Some(Intrinsic::Other) | None => Ok(()),
        Some(known) => intrinsic_call(body, &call, known),
    }
}

/// Whether an operand is an intrinsic where one may stand: anywhere in a call but among the
/// arguments of an ordinary function.
pub(super) fn names_intrinsic(body: &Body, symbols: &Symbols, op: Op, position: usize) -> bool {
    let is_intrinsic =
        |value| body.cx().as_symbol(value).and_then(|it| symbols.intrinsic(it)).is_some();
    body.has_traits(op, Traits::CALL)
        && is_intrinsic(body.operands(op)[position])
        && body
            .as_call(symbols, op)
            .is_none_or(|call| is_intrinsic(call.callee) || position > call.args.len())
}

fn intrinsic_call(body: &Body, call: &Call<'_>, intrinsic: Intrinsic) -> Verdict {
    let cx = body.cx();
    require(call.direct.is_some(), "must have the signature that its intrinsic is declared with")?;
    let immediates = match (intrinsic, call.args) {
        (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, &[slot]) => {
            let is_slot = body.opcode_of(slot) == Some(Opcode::ALLOCA);
            return require(
                is_slot || cx.is_poison(slot),
                "can mark only an 'alloca' with a lifetime",
            );
        }
        (Intrinsic::Op(opcode), [_, flag @ ..]) if opcode.intrinsic_flag().is_some() => flag,
        (Intrinsic::ObjectSize, [_, flags @ ..]) => flags,
        (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, [_, _, _, flag @ ..]) => flag,
        _ => &[],
    };
    let is_fixed = immediates.iter().all(|&flag| cx.as_int(flag).is_some());
    require(is_fixed, "must pass 'true' or 'false' for its intrinsic's flags")
}

/// Checks that the attributes that passes rely on suit the types that they are put on.
pub(super) fn attributes(
    cx: &Context,
    attrs: &SignatureAttrs,
    params: &[Type],
    result: Type,
) -> Verdict {
    let check = |attrs: Dict, ty: Type| {
        cx.entries(attrs).iter().try_for_each(|entry| match (entry.key, entry.value) {
            _ if entry.quoted => Ok(()),
            (Name::ALIGN | Name::NONNULL | Name::NOALIAS | Name::DEREFERENCEABLE, _)
            | (Name::BYVAL | Name::BYREF | Name::SRET | Name::INALLOCA, _) => {
                require(is_pointer(cx, ty), "has an attribute of pointers on another type")
            }
            (Name::RETURNED, _) => {
                let fits = ty == result || (cx.is_vector(ty) && cx.is_vector(result));
                require(fits, "has a 'returned' argument of another type than its result")
            }
            (Name::RANGE, Attr::List(bounds)) => {
                let fits = |bound: &Attr| {
                    let lane = Some(cx.scalar_type(ty));
                    matches!(*bound, Attr::Const(bound) if cx.constant_type(bound) == lane)
                };
                require(cx.items(bounds).iter().all(fits), "has a 'range' of the wrong type")
            }
            _ => Ok(()),
        })
    };
    check(attrs.result, result)?;
    attrs.params.iter().zip(params).try_for_each(|(&attrs, &ty)| check(attrs, ty))
}

/// Checks that a `musttail` call can take over the frame of a function with `caller`'s signature.
pub(super) fn tail_call(body: &Body, op: Op, caller: &FunctionType) -> Verdict {
    if body.flags(op).tail() != Tail::Must {
        return Ok(());
    }
    let cx = body.cx();
    let callee = cx.call_props(body.props(op)).and_then(|call| cx.function_type(call.signature));
    let agrees = callee.is_some_and(|callee| {
        callee.variadic == caller.variadic && callee.results == caller.results
    });
    require(agrees, "a 'musttail' call must return what its caller does, and be as variadic")?;
    let is_cast = |&next: &Op| {
        body.opcode(next) == Opcode::BITCAST && body.operands(next) == [body.result(op)]
    };
    let last = body.next_op(op).filter(is_cast).unwrap_or(op);
    let passes_on = |&value: &_| value == body.result(last) || cx.is_undef_or_poison(value);
    let returns =
        |next| body.opcode(next) == Opcode::RET && body.operands(next).iter().all(passes_on);
    require(
        body.next_op(last).is_some_and(returns),
        "a 'musttail' call must be followed by a 'ret' of its result",
    )
}
