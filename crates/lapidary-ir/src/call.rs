//! A view of any op that calls a function.

use crate::{
    Attr, Body, CallProps, Constant, Function, Intrinsic, Name, Op, Symbol, Symbols, Value,
};

/// An op with [`Traits::CALL`](crate::Traits::CALL), seen together with what it calls.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    body: &'a Body,
    /// What is called.
    pub callee: Value,
    /// The arguments.
    pub args: &'a [Value],
    /// How the call is made.
    pub props: &'a CallProps,
    /// The function that is called by name, with the signature that it has.
    pub direct: Option<(Symbol, &'a Function)>,
}

impl Body {
    /// Views an op as a call, if it is one.
    #[inline]
    pub fn as_call<'a>(&'a self, symbols: &'a Symbols, op: Op) -> Option<Call<'a>> {
        if !self.has_traits(op, crate::Traits::CALL) {
            return None;
        }
        let props = self.cx().call_props(self.props(op))?;
        let (&callee, rest) = self.operands(op).split_first()?;
        let bundled: u32 = props.bundles.iter().map(|bundle| bundle.1).sum();
        let args = rest.get(..rest.len().checked_sub(bundled as usize)?)?;
        let direct = self.cx().as_symbol(callee).and_then(|symbol| {
            let global = &symbols[symbol];
            Some((symbol, global.as_function().filter(|_| global.ty == props.signature)?))
        });
        Some(Call { body: self, callee, args, props, direct })
    }

    /// The intrinsic that an op calls.
    #[inline]
    pub fn intrinsic(&self, symbols: &Symbols, op: Op) -> Option<Intrinsic> {
        if self.opcode(op) != crate::Opcode::CALL {
            return None;
        }
        symbols.intrinsic(self.cx().as_symbol(*self.operands(op).first()?)?)
    }
}

impl Call<'_> {
    /// The attribute of the call as a whole, or else of the function that it names.
    #[inline]
    pub fn attr(&self, key: Name) -> Option<Attr> {
        let cx = self.body.cx();
        cx.attr(self.props.attrs.function, key)
            .or_else(|| cx.attr(self.direct?.1.attrs.function, key))
    }

    /// Whether the call or the function that it names has an attribute.
    #[inline]
    pub fn has(&self, key: Name) -> bool {
        self.attr(key).is_some()
    }

    /// The attribute of an argument, or else of the parameter that receives it.
    #[inline]
    pub fn arg_attr(&self, index: usize, key: Name) -> Option<Attr> {
        let cx = self.body.cx();
        cx.attr(self.props.attrs.param(index), key)
            .or_else(|| cx.attr(self.direct?.1.attrs.param(index), key))
    }

    /// The attribute of the call's result, or else of the function's.
    pub fn result_attr(&self, key: Name) -> Option<Attr> {
        let cx = self.body.cx();
        cx.attr(self.props.attrs.result, key).or_else(|| cx.attr(self.direct?.1.attrs.result, key))
    }

    /// The assembly that is called in place of a function.
    #[doc(hidden)]
    pub fn inline_asm(&self) -> Option<&crate::InlineAsm> {
        match self.body.cx().as_constant(self.callee)? {
            Constant::InlineAsm(asm) => Some(asm),
            _ => None,
        }
    }
}
