//! The functions that a plugin calls. `include/lapidary.h` says what each does.

use lapidary_ir::{
    Body, CallProps, Diagnostic, Flags, FloatPredicate, Function, Global, GlobalKind, Int,
    IntPredicate, MdKind, Name, NewOp, Op, Opcode, Point, PropsData, SourceLocation, Type, Value,
};
use lapidary_pass::PassError;

use super::call::{Call, Checked, Entity, serve};
use crate::abi::{self, Api, Handle, Text};

/// Defines the functions and the table of them. One that follows a pointer is marked `unsafe`.
macro_rules! api {
    ($(
        $([$safety:tt])? fn $name:ident($call:ident $(, $param:ident: $ty:ty)*) $(-> $result:ty)? $work:block
    )*) => {
        $($($safety)? extern "C" fn $name($($param: $ty),*) $(-> $result)? {
            serve(stringify!($name), |$call| $work)
        })*

        pub(super) static API: Api = Api { $($name),* };
    };
}

api! {
    fn function_name(call) -> Text {
        let name = call.cx.symbols().display_name(call.cx.function());
        Ok(call.text(name))
    }

    fn entry_block(call, op: Handle, region: usize) -> Handle {
        let regions = if op == 0 { &[Body::ROOT] } else { call.body.regions(call.op(op)?) };
        let entry = regions.iter().filter_map(|&it| call.body.entry_of(it)).nth(region);
        Ok(call.handle(entry.map(Entity::Block)))
    }

    fn next_block(call, block: Handle) -> Handle {
        Ok(call.handle(call.body.next_block(call.block(block)?).map(Entity::Block)))
    }

    fn block_argument(call, block: Handle, index: usize) -> Handle {
        let argument = call.body.block_args(call.block(block)?).get(index).copied();
        Ok(call.handle(argument.map(Entity::Value)))
    }

    fn first_op(call, block: Handle) -> Handle {
        Ok(call.handle(call.body.first_op(call.block(block)?).map(Entity::Op)))
    }

    fn next_op(call, op: Handle) -> Handle {
        Ok(call.handle(call.body.next_op(call.op(op)?).map(Entity::Op)))
    }

    fn op_name(call, op: Handle) -> Text {
        let (op, cx) = (call.op(op)?, call.cx.ir());
        Ok(match *cx.props_data(call.body.props(op)) {
            PropsData::Unknown(name, _) => call.text(cx.bytes(name)),
            _ => call.text(call.body.info(op).name),
        })
    }

    fn operand(call, op: Handle, index: usize) -> Handle {
        let operand = call.body.operands(call.op(op)?).get(index).copied();
        Ok(call.handle(operand.map(Entity::Value)))
    }

    fn result(call, op: Handle, index: usize) -> Handle {
        let result = call.body.results(call.op(op)?).nth(index);
        Ok(call.handle(result.map(Entity::Value)))
    }

    fn successor(call, op: Handle, index: usize) -> Handle {
        let target = call.body.edges(call.op(op)?).get(index).map(|&edge| call.body.target(edge));
        Ok(call.handle(target.map(Entity::Block)))
    }

    [unsafe] fn has_flag(call, op: Handle, flag: Text) -> bool {
        // SAFETY: the plugin passes a string.
        let (op, flag) = (call.op(op)?, unsafe { string(flag) }?);
        Ok(with_flag(call.body, op, &flag, true) == Some(call.body.flags(op)))
    }

    fn is_dead(call, op: Handle) -> bool {
        Ok(call.body.is_dead(call.cx.symbols(), call.op(op)?))
    }

    fn defining_op(call, value: Handle) -> Handle {
        Ok(call.handle(call.body.defining_op(call.value(value)?).map(Entity::Op)))
    }

    [unsafe] fn users(call, value: Handle, users: *mut Handle, capacity: usize) -> usize {
        let value = call.value(value)?;
        let all = if value.is_const() { Vec::new() } else { call.body.users(value).collect() };
        for (index, &user) in all.iter().take(if users.is_null() { 0 } else { capacity }).enumerate() {
            let user = call.handle(Some(Entity::Op(user)));
            // SAFETY: the plugin passes room for `capacity` handles.
            unsafe { users.add(index).write(user) };
        }
        Ok(all.len())
    }

    fn symbol_name(call, value: Handle) -> Text {
        let (value, symbols) = (call.value(value)?, call.cx.symbols());
        let name = symbols.cx().as_symbol(value).and_then(|symbol| symbols.name(symbol));
        Ok(name.map_or(std::ptr::null(), |name| call.text(symbols.cx().bytes(name))))
    }

    [unsafe] fn as_integer(call, value: Handle, number: *mut i64) -> bool {
        let known = call.body.known_number(call.value(value)?);
        if let Some(known) = known.filter(|_| !number.is_null()) {
            // SAFETY: the plugin passes room for a number.
            unsafe { number.write(known) };
        }
        Ok(known.is_some())
    }

    fn type_of(call, value: Handle) -> Handle {
        Ok(call.handle(Some(Entity::Type(call.body.ty(call.value(value)?)))))
    }

    fn integer_width(call, ty: Handle) -> u32 {
        Ok(call.cx.ir().int_width(call.ty(ty)?).unwrap_or(0))
    }

    fn integer_type(call, width: u32) -> Handle {
        let width = checked_width(Some(width))?;
        Ok(call.handle(Some(Entity::Type(call.cx.ir().int_type(width)))))
    }

    fn integer(call, ty: Handle, number: i64) -> Handle {
        let (ty, cx) = (call.ty(ty)?, call.cx.ir());
        let number = Int::from_signed(checked_width(cx.int_width(ty))?, number.into());
        Ok(call.handle(Some(Entity::Value(cx.int(ty, number)))))
    }

    [unsafe] fn insert(
        call, before: Handle, name: Text, ty: Handle, operands: *const Handle, count: usize
    ) -> Handle {
        // SAFETY: the plugin passes a string, and that many handles.
        let (name, operands) = unsafe { (string(name)?, abi::items(operands, count)) };
        let opcode = call.cx.ir().registry().opcode(&name).filter(|&it| it != Opcode::UNKNOWN);
        let opcode = opcode.ok_or_else(|| format!("'{name}', which names no op,"))?;
        let (before, ty, operands) = call.new_op(before, ty, operands)?;
        let new = NewOp::new(opcode, ty, &operands).located_like(call.body, before);
        let op = call.body.insert(Point::Before(before), new);
        Ok(call.handle(Some(Entity::Op(op))))
    }

    [unsafe] fn insert_call(
        call, before: Handle, callee: Text, ty: Handle, args: *const Handle, count: usize
    ) -> Handle {
        // SAFETY: the plugin passes a string, and that many handles.
        let (callee, args) = unsafe { (string(callee)?, abi::items(args, count)) };
        let (before, ty, args) = call.new_op(before, ty, args)?;
        let op = call.insert_call(before, &callee, ty, &args)?;
        Ok(call.handle(Some(Entity::Op(op))))
    }

    [unsafe] fn set_flag(call, op: Handle, flag: Text, on: bool) {
        // SAFETY: the plugin passes a string.
        let (op, flag) = (call.op(op)?, unsafe { string(flag) }?);
        let refusal = || format!("'{flag}', which is no flag of '{}',", call.body.info(op).name);
        let flags = with_flag(call.body, op, &flag, on).ok_or_else(refusal)?;
        call.body.set_flags(op, flags);
        Ok(())
    }

    fn set_operand(call, op: Handle, index: usize, value: Handle) {
        let (op, value) = (call.op(op)?, call.value(value)?);
        call.body.operands(op).get(index).ok_or("an index past the last operand")?;
        call.body.set_operand(op, index, value);
        Ok(())
    }

    fn replace_uses(call, old: Handle, replacement: Handle) {
        let (old, replacement) = (call.value(old)?, call.value(replacement)?);
        require(!old.is_const(), "a constant, whose uses are not known,")?;
        require(call.body.ty(old) == call.body.ty(replacement), "values of different types")?;
        call.body.replace_all_uses(old, replacement);
        Ok(())
    }

    fn erase(call, op: Handle) {
        let op = call.op(op)?;
        require(call.body.has_no_uses(op), "an op whose result is still used")?;
        call.body.erase_unused(op);
        Ok(())
    }

    fn count(call, statistic: usize, amount: u64) {
        let statistic = *call.statistics.get(statistic).ok_or("an index past its last statistic")?;
        call.cx.add(statistic, amount.try_into().unwrap_or(usize::MAX));
        Ok(())
    }

    [unsafe] fn remark(call, op: Handle, message: Text) {
        // SAFETY: the plugin passes a string.
        let (op, message) = (call.op(op)?, unsafe { string(message) }?);
        call.cx.remark(call.body, op, || message);
        Ok(())
    }

    [unsafe] fn fail(call, op: Handle, message: Text) {
        let origin = if op == 0 { None } else { call.body.origin(call.op(op)?) };
        let origin = origin.or(call.cx.symbols()[call.cx.function()].origin);
        // SAFETY: the plugin passes a string.
        call.outcome = Err(Diagnostic::new(origin, unsafe { string(message) }?).into());
        Ok(())
    }

    [unsafe] fn crash(call, message: Text) {
        // SAFETY: the plugin passes a string.
        call.outcome = Err(PassError::fault(Diagnostic::new(None, unsafe { string(message) }?)));
        Ok(())
    }
}

/// # Safety
/// As for [`abi::string`].
unsafe fn string(text: Text) -> Checked<String> {
    // SAFETY: the caller's promise.
    unsafe { abi::string(text) }.ok_or_else(|| "a null string".into())
}

fn require(holds: bool, misuse: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(misuse.into()) }
}

fn checked_width(width: Option<u32>) -> Checked<u32> {
    let width = width.filter(|width| (1..=Int::MAX_WIDTH).contains(width));
    width.ok_or_else(|| format!("something other than an integer of 1 to {} bits", Int::MAX_WIDTH))
}

/// The flags of an op with one set or cleared, if it can have that one. A predicate is only ever set.
fn with_flag(body: &Body, op: Op, word: &str, on: bool) -> Option<Flags> {
    let (flags, opcode) = (body.flags(op), body.opcode(op));
    if let Some(&(_, flag)) = lapidary_llvm::flag_words(opcode).iter().find(|it| it.0 == word) {
        return Some(if on { flags | flag } else { flags.without(flag) });
    }
    match opcode {
        Opcode::ICMP if on => (IntPredicate::ALL.into_iter().find(|it| it.name() == word))
            .map(|predicate| flags.with_int_predicate(predicate)),
        Opcode::FCMP if on => FloatPredicate::from_name(word.as_bytes())
            .map(|predicate| flags.with_float_predicate(predicate)),
        _ => None,
    }
}

impl Call<'_, '_> {
    fn new_op(
        &self,
        before: Handle,
        ty: Handle,
        inputs: &[Handle],
    ) -> Checked<(Op, Type, Vec<Value>)> {
        let ty = if ty == 0 { Type::VOID } else { self.ty(ty)? };
        Ok((self.op(before)?, ty, inputs.iter().map(|&it| self.value(it)).collect::<Checked<_>>()?))
    }

    fn insert_call(&mut self, before: Op, callee: &str, ty: Type, args: &[Value]) -> Checked<Op> {
        let (symbols, cx) = (self.cx.symbols(), self.cx.ir());
        require(!callee.is_empty(), "an empty name")?;
        let symbol = symbols.request(cx.name(callee), || {
            let params: Vec<Type> = args.iter().map(|&arg| self.body.ty(arg)).collect();
            let signature = cx.simple_function_type(&params, ty);
            Global::new(GlobalKind::Function(Function::default()), signature)
        });
        let function = symbols[symbol].as_function();
        let function = function.ok_or_else(|| format!("'{callee}', which is no function,"))?;
        let mut props = CallProps::plain(symbols[symbol].ty);
        // Some attributes, such as `signext` and `byval`, say how values are passed.
        props.convention = function.convention;
        props.attrs.params = function.attrs.params.clone();
        props.attrs.result = function.attrs.result;
        let operands = [&[symbols.address(symbol)], args].concat();
        let mut new = NewOp::new(Opcode::CALL, ty, &operands).located_like(self.body, before);
        new.props = cx.props(PropsData::Call(props));
        // LLVM wants a location on each call that could be inlined into code with debug information.
        new.location = new.location.or_else(|| {
            let scope = cx.md_attr(symbols[self.cx.function()].notes, Name::DBG)?;
            let (line, column, inlined_at, implicit, atom_group, atom_rank) = Default::default();
            let nowhere =
                SourceLocation { line, column, scope, inlined_at, implicit, atom_group, atom_rank };
            Some(cx.md(MdKind::Location(nowhere)))
        });
        Ok(self.body.insert(Point::Before(before), new))
    }
}
