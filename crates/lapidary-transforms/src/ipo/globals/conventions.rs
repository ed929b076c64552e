//! Lets the code generator choose how to call a function that is only ever called by name, here.

use lapidary_ir::{CallProps, GlobalKind, Module, Name, PropsData, Spelling, Symbol};

use super::{Mention, Survey};
use crate::edit::obstacles::is_must_tail;

/// Gives such functions and their calls `fastcc`. Returns how many.
pub(super) fn make_fast(module: &mut Module, survey: &Survey) -> usize {
    let (fast, mut count) = (module.cx().name("fastcc"), 0);
    for symbol in module.symbols().all().to_vec() {
        let calls = survey.all_uses(module.symbols(), symbol);
        let Some(calls) = calls.filter(|calls| may_change(module, symbol, calls) == Some(true))
        else {
            continue;
        };
        for call in calls {
            if let Some((body, symbols)) = module.body_mut(call.function)
                && let Some(props) = symbols.cx().call_props(body.props(call.op))
            {
                let props = CallProps { convention: fast, ..props.clone() };
                body.set_props(call.op, symbols.cx().props(PropsData::Call(props)));
            }
        }
        let mut global = module.symbols()[symbol].clone();
        if let GlobalKind::Function(function) = &mut global.kind {
            function.convention = fast;
        }
        module.symbols_mut().set(symbol, global);
        count += 1;
    }
    count
}

/// Both ends of a `musttail` call must have one convention.
fn may_change(module: &Module, symbol: Symbol, calls: &[Mention]) -> Option<bool> {
    let (cx, global) = (module.cx(), &module.symbols()[symbol]);
    let (function, body) = (global.as_function()?, module.body(symbol)?);
    let is_in_frame = |&param: &lapidary_ir::Dict| {
        cx.has_attr(param, Name::INALLOCA) || cx.has_attr(param, Name::PREALLOCATED)
    };
    let is_plain = |call: &Mention| {
        module.body(call.function).is_some_and(|body| {
            let props = cx.call_props(body.props(call.op));
            !is_must_tail(body, call.op)
                && props.is_some_and(|props| props.convention == Name::EMPTY)
        })
    };
    Some(
        function.convention == Name::EMPTY
            && body.spelling() == Spelling::Llvm
            && !calls.is_empty()
            && !cx.function_type(global.ty)?.variadic
            && !cx.has_attr(function.attrs.function, Name::NAKED)
            && !function.attrs.params.iter().any(is_in_frame)
            && calls.iter().all(is_plain)
            && !body.all_ops().any(|op| is_must_tail(body, op)),
    )
}
