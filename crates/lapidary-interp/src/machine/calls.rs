//! Calls: of bodies, of intrinsics, of the library and of the unknown.

use lapidary_ir::{
    Attr, Body, CallProps, Constant, Dict, Flags, Function, GlobalKind, Name, Op, Symbol, Type,
    Value,
};
use smallvec::SmallVec;

use super::{Frame, Machine, Outside};
use crate::data::Data;
use crate::datum::Datum;
use crate::memory::Origin;
use crate::stop::{Step, malformed, undefined, unsupported};

/// The most frames that a run may have.
const MAX_DEPTH: usize = 1 << 18;

/// The most registers that all frames together may have.
const MAX_REGISTERS: usize = 1 << 25;

/// What a library function goes on to do with the results of a callback.
pub(crate) type Continuation<'a> = Box<dyn FnOnce(&mut Machine<'a>, Data) -> Step<Reply<'a>> + 'a>;

/// How a call goes on.
pub(crate) enum Reply<'a> {
    Results(Data),
    Throw(Datum),
    /// The results are those of a call of this function with these arguments.
    Call(Datum, Data),
    /// Like `Call`, but the continuation gets the results.
    Callback(Datum, Data, Continuation<'a>),
    /// Control is already where it should be.
    Transferred,
}

impl Reply<'_> {
    pub(crate) const NOTHING: Self = Self::Results(Data::new());

    pub(crate) fn of(result: impl Into<Datum>) -> Self {
        Self::Results([result.into()].into())
    }
}

/// A call that is about to be made.
pub(crate) struct Call<'a> {
    pub(crate) callee: Datum,
    /// The function, if the callee is one of the module's.
    pub(crate) function: Option<(Symbol, &'a Function)>,
    /// The op that calls, unless the library does.
    pub(crate) site: Option<(&'a Body, Op)>,
    pub(crate) props: Option<&'a CallProps>,
    pub(crate) args: Data,
    pub(crate) arg_types: SmallVec<[Type; 4]>,
    pub(crate) result_types: &'a [Type],
}

impl Call<'_> {
    fn attrs(&self, pick: impl Fn(&lapidary_ir::SignatureAttrs) -> Dict) -> [Dict; 2] {
        let sides = [self.props.map(|props| &props.attrs), self.function.map(|(_, f)| &f.attrs)];
        sides.map(|attrs| attrs.map_or(Dict::EMPTY, &pick))
    }

    /// The attributes of an argument, at the call and at the function.
    pub(crate) fn param_attrs(&self, index: usize) -> [Dict; 2] {
        self.attrs(|attrs| attrs.param(index))
    }

    pub(crate) fn function_attrs(&self) -> [Dict; 2] {
        self.attrs(|attrs| attrs.function)
    }

    /// All that makes promises about the result.
    pub(crate) fn result_attrs(&self) -> [Dict; 3] {
        let [at_call, at_function] = self.attrs(|attrs| attrs.result);
        [at_call, at_function, self.site.map_or(Dict::EMPTY, |(body, op)| body.notes(op))]
    }

    pub(crate) fn flags(&self) -> Flags {
        self.site.map_or(Flags::NONE, |(body, op)| body.flags(op))
    }

    pub(crate) fn result_type(&self) -> Type {
        self.result_types.first().copied().unwrap_or(Type::VOID)
    }

    pub(crate) fn arg(&self, index: usize) -> Step<&Datum> {
        self.args.get(index).ok_or_else(|| undefined("a call with too few arguments"))
    }

    /// The assembly text that is called, if any.
    pub(crate) fn assembly(&self) -> Option<Value> {
        let (body, op) = self.site?;
        let callee = *body.operands(op).first()?;
        matches!(body.cx().as_constant(callee), Some(Constant::InlineAsm(_))).then_some(callee)
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn find_attr(&self, dicts: &[Dict], key: Name) -> Option<Attr> {
        dicts.iter().find_map(|&dict| self.cx.attr(dict, key))
    }

    /// The function that `callee` points to.
    fn function_at(&mut self, callee: &Datum) -> Step<Option<(Symbol, &'a Function)>> {
        if let Datum::Opaque = callee {
            return Ok(None);
        }
        let callee = self.demand(callee, "the callee")?;
        let id = callee.object.or_else(|| self.object_at(callee.address()));
        let symbols = self.program.symbols;
        match id.and_then(|id| self.extent(id)).map(|extent| (extent.origin, extent.base)) {
            Some((Origin::Input(_), _)) => Ok(None),
            Some((Origin::Global(symbol), base)) if base == callee.address() => {
                match &symbols[symbol].kind {
                    GlobalKind::Function(function) => Ok(Some((symbol, function))),
                    _ => Err(unsupported("a call of an ifunc or a variable")),
                }
            }
            _ => Err(undefined("a call of something that is not a function")),
        }
    }

    pub(super) fn execute_call(&mut self, body: &'a Body, op: Op) -> Step {
        let props = self.cx.call_props(body.props(op)).ok_or_else(malformed)?;
        let signature = self.cx.function_type(props.signature).ok_or_else(malformed)?;
        let in_bundles: usize = props.bundles.iter().map(|bundle| bundle.1 as usize).sum();
        let operands = body.operands(op);
        let args =
            operands.get(1..operands.len().saturating_sub(in_bundles)).ok_or_else(malformed)?;
        let callee = self.value(operands[0])?;
        let call = Call {
            function: self.function_at(&callee)?,
            callee,
            site: Some((body, op)),
            props: Some(props),
            args: self.values(args)?,
            arg_types: args.iter().map(|&arg| body.ty(arg)).collect(),
            result_types: &signature.results,
        };
        let reply = self.dispatch(call)?;
        self.deliver(reply)
    }

    /// A call that the library makes, with the types that the callee declares.
    fn call_from_outside(&mut self, callee: Datum, mut args: Data) -> Step<Reply<'a>> {
        let function = self.function_at(&callee)?;
        let ty = function.map(|(symbol, _)| self.program.symbols[symbol].ty);
        let signature = ty.and_then(|ty| self.cx.function_type(ty)).ok_or_else(malformed)?;
        args.truncate(signature.params.len());
        let fits = |(arg, &ty): (&Datum, &Type)| match arg {
            Datum::Scalar(arg) => {
                self.scalar_width(ty).is_none_or(|width| width == arg.int().width())
            }
            _ => true,
        };
        if args.len() < signature.params.len() || !args.iter().zip(&signature.params).all(fits) {
            return Err(undefined("a call of a function of another type"));
        }
        let (arg_types, result_types) = (signature.params[..].into(), &signature.results);
        self.dispatch(Call {
            callee,
            function,
            site: None,
            props: None,
            args,
            arg_types,
            result_types,
        })
    }

    fn dispatch(&mut self, mut call: Call<'a>) -> Step<Reply<'a>> {
        let stack_base = self.stack.len();
        for index in 0..call.args.len() {
            let attrs = call.param_attrs(index);
            if attrs != [Dict::EMPTY; 2] {
                let (ty, arg) = (call.arg_types[index], call.args[index].clone());
                let arg = self.enforce_all(&attrs, ty, arg, "an argument")?;
                call.args[index] = self.copy_if_by_value(&attrs, arg)?;
            }
        }
        let symbols = self.program.symbols;
        let Some((symbol, function)) = call.function else { return self.call_unknown(&call) };
        if let Some(intrinsic) = symbols.intrinsic(symbol) {
            if call.props.is_some_and(|props| props.signature != symbols[symbol].ty) {
                return Err(undefined("a call of a function of another type"));
            }
            return self.call_intrinsic(intrinsic, symbol, &call);
        }
        if symbols.has_body(symbol)
            && call.props.is_some_and(|props| props.convention != function.convention)
        {
            return Err(undefined("a call in another convention than the function's"));
        }
        if let Some(body) = (self.program.bodies)(symbol) {
            self.push_frame(symbol, body, stack_base, call)?;
            return Ok(Reply::Transferred);
        }
        let reply = match self.call_library(symbol, &call)? {
            Some(reply) => reply,
            None => self.call_unknown(&call)?,
        };
        self.shrink_stack(stack_base);
        Ok(reply)
    }

    fn copy_if_by_value(&mut self, attrs: &[Dict], arg: Datum) -> Step<Datum> {
        let Some(Attr::Type(ty)) = self.find_attr(attrs, Name::BYVAL) else { return Ok(arg) };
        let (layout, original) = (self.layout(ty)?, self.demand(&arg, "a byval argument")?);
        let stated = attrs.iter().filter_map(|&dict| self.cx.int_attr(dict, Name::ALIGN)).max();
        let align = stated.unwrap_or(1).max(layout.align);
        let copy = self.allocate(Origin::Stack, layout.size, align, original.int().width())?;
        self.copy_bytes(copy, original, layout.store_size, false)?;
        Ok(copy.into())
    }

    pub(crate) fn call_unknown(&mut self, call: &Call<'a>) -> Step<Reply<'a>> {
        match (&self.outside, call.function) {
            (Outside::Observer(_), _) => self.observe_call(call),
            (Outside::Process(_), Some((symbol, _))) => {
                let name = self.program.symbols.display_name(symbol);
                Err(unsupported(format_args!("the external function `{name}`")))
            }
            (Outside::Process(_), None) => Err(unsupported("inline assembly")),
        }
    }

    fn push_frame(
        &mut self,
        symbol: Symbol,
        body: &'a Body,
        stack_base: usize,
        mut call: Call<'a>,
    ) -> Step {
        let global = &self.program.symbols[symbol];
        let signature = self.cx.function_type(global.ty).ok_or_else(malformed)?;
        let fixed = signature.params.len();
        if !call.arg_types.starts_with(&signature.params)
            || !signature.results.starts_with(call.result_types)
        {
            return Err(undefined("a call of a function of another type"));
        }
        let base = self.frames.last().map_or(0, |frame| frame.base + frame.body.value_capacity());
        let end = base + body.value_capacity();
        if self.frames.len() >= MAX_DEPTH || end > MAX_REGISTERS {
            return Err(unsupported("so deep a stack of calls"));
        }
        if self.registers.len() < end {
            self.charge((end - self.registers.len()) as u64 / 64)?;
            self.registers.resize(end, Datum::Opaque);
        }
        self.note_entry(&call, stack_base)?;
        let varargs = signature.variadic.then(|| self.spill_varargs(&call, fixed)).transpose()?;
        let entry = body.entry_of(Body::ROOT).ok_or_else(malformed)?;
        let op = body.first_op(entry).ok_or_else(malformed)?;
        let regions = Vec::new();
        self.frames.push(Frame { symbol, body, op, base, stack_base, regions, varargs });
        call.args.truncate(fixed);
        self.enter_block(body, entry, call.args)
    }

    /// Carries out a reply to the running call, and whatever that leads to, without recursion.
    pub(crate) fn deliver(&mut self, mut reply: Reply<'a>) -> Step {
        loop {
            let depth = self.frames.len();
            reply = match reply {
                Reply::Transferred => return Ok(()),
                Reply::Throw(exception) => return self.unwind(exception),
                Reply::Call(callee, args) => self.call_from_outside(callee, args)?,
                Reply::Callback(callee, args, then) => {
                    self.continuations.push((depth, then));
                    Reply::Call(callee, args)
                }
                Reply::Results(results) => match self.continuations.pop_if(|top| top.0 == depth) {
                    Some((_, then)) => self.charge(1).and_then(|()| then(self, results))?,
                    None if depth == 0 => {
                        self.returned = Some(results);
                        return Ok(());
                    }
                    None => return self.finish_call(results),
                },
            };
        }
    }

    fn finish_call(&mut self, mut results: Data) -> Step {
        let &mut Frame { body, op, .. } = self.frame()?;
        let Some(props) = self.cx.call_props(body.props(op)) else { return self.finish(results) };
        if self.cx.has_attr(props.attrs.function, Name::NORETURN) {
            return Err(undefined("a noreturn call returns"));
        }
        let ty = body.result_type(op);
        if let Some(result) = results.first_mut().filter(|_| ty != Type::VOID) {
            let callee = self.cx.as_symbol(body.operand(op, 0));
            let function = callee.and_then(|symbol| self.program.symbols[symbol].as_function());
            let declared = function.map_or(Dict::EMPTY, |function| function.attrs.result);
            let value = self.apply_fast_math(body.flags(op), ty, result.clone())?;
            let attrs = [props.attrs.result, declared, body.notes(op)];
            *result = self.enforce_all(&attrs, ty, value, "the result")?;
        }
        self.finish(results)
    }
}
