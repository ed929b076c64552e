//! What unknown functions and ops do: as much as their attributes allow, and always the same.
//!
//! A call that passes may move, merge or remove is *quiet*: a function of its arguments and of
//! what they point to. Any other is an event of the trace, and overwrites all that it can reach.

use lapidary_ir::{
    Attr, Body, Constant, Dict, Effects, Flags, Handle, MemoryEffects, MemoryKind, Name, Op,
    Opcode, Tail, Traits, Type,
};

use super::inputs::key_of;
use super::limits::{allowed_through, captures, memory_effects};
use super::trace::{Action, Answer, Reach, Showing};
use crate::data::Data;
use crate::datum::{Datum, Doubt, Scalar};
use crate::machine::{Access, Call, Machine, Outside, Promises, Reply};
use crate::memory::{Byte, ByteState, Pieces};
use crate::stop::{Step, malformed, unsupported};
use crate::world::Exposure;

/// What a quiet function does with memory.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Habits {
    /// For each argument, whether it reads the first byte there, and how many it writes.
    pointees: Vec<(bool, u64)>,
    /// Whether it reads what other unknown functions write.
    reads_hidden_state: bool,
}

impl<'a> Machine<'a> {
    /// How many bytes the attributes of a parameter say that its pointee has.
    pub(super) fn pointee_size(&self, attrs: &[Dict]) -> u64 {
        let size = |key| match self.find_attr(attrs, key)? {
            Attr::Type(ty) => Some(self.cx.layout(ty)?.size),
            _ => None,
        };
        [Name::BYVAL, Name::SRET, Name::BYREF, Name::INALLOCA, Name::PREALLOCATED]
            .into_iter()
            .find_map(size)
            .unwrap_or(0)
    }

    /// The end of the last range that an argument's `initializes` lists.
    fn initialized_size(&self, attrs: &[Dict]) -> Option<u64> {
        let Attr::Text(ranges) = self.find_attr(attrs, self.cx.name("initializes"))? else {
            return None;
        };
        self.cx
            .text(ranges)
            .split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|word| word.parse().ok())
            .max()
    }

    fn reach_of(&self, call: &Call, effects: MemoryEffects, index: usize) -> Reach {
        let attrs = call.param_attrs(index);
        let initializes = self.initialized_size(&attrs).is_some();
        let mut access = effects.access(MemoryKind::Argument) & allowed_through(self.cx, &attrs);
        if initializes {
            access -= Effects::READ;
        }
        // Only pointers are looked through: a pass need not expect a number to be one.
        let ty = call.arg_types[index];
        let is_pointer = self.cx.address_space(ty).is_some() || self.cx.as_memref(ty).is_some();
        let keeps =
            effects.access(MemoryKind::Other).contains(Effects::WRITE) && captures(self.cx, &attrs);
        Reach {
            access: if is_pointer { access } else { Effects::empty() },
            captures: keeps,
            initializes,
        }
    }

    /// What names the callee in both runs, whatever the order in which names were interned.
    fn callee_key(&self, call: &Call) -> u64 {
        let name = call.function.and_then(|(symbol, _)| self.program.symbols.name(symbol));
        match (name, call.assembly().and_then(|text| self.cx.as_constant(text)), &call.callee) {
            (Some(name), ..) => key_of(self.cx.bytes(name)),
            (_, Some(Constant::InlineAsm(asm)), _) => key_of(self.cx.bytes(asm.text)),
            (.., Datum::Scalar(pointer)) => pointer.address(),
            _ => 0,
        }
    }

    pub(crate) fn observe_call(&mut self, call: &Call<'a>) -> Step<Reply<'a>> {
        let (cx, symbols, attrs) = (self.cx, self.program.symbols, call.function_attrs());
        let has = |key| attrs.iter().any(|&dict| cx.has_attr(dict, key));
        let effects = memory_effects(cx, &attrs);
        let reach: Vec<Reach> =
            (0..call.args.len()).map(|index| self.reach_of(call, effects, index)).collect();
        let beyond_arguments = effects.with(MemoryKind::Argument, Effects::empty()).any_access();
        let is_quiet = !has(Name::NORETURN)
            && (!effects.any_access().contains(Effects::WRITE)
                || (!beyond_arguments.contains(Effects::WRITE)
                    && has(Name::NOUNWIND)
                    && has(Name::WILLRETURN)));
        let pointee = |(index, reach): (usize, &Reach)| {
            let attrs = call.param_attrs(index);
            let size = self.initialized_size(&attrs).unwrap_or(1).max(self.pointee_size(&attrs));
            (
                reach.access.contains(Effects::READ),
                if reach.access.contains(Effects::WRITE) { size } else { 0 },
            )
        };
        let reads_hidden_state = effects.access(MemoryKind::Other).contains(Effects::READ);
        let habits = is_quiet.then(|| Habits {
            pointees: reach.iter().enumerate().map(pointee).collect(),
            reads_hidden_state,
        });

        let symbol = call.function.map(|(symbol, _)| symbol);
        let is_intrinsic = symbol.is_some_and(|symbol| symbols.intrinsic(symbol).is_some());
        let is_mistyped = symbol
            .zip(call.props)
            .is_some_and(|(symbol, props)| symbols[symbol].ty != props.signature);
        let has_alias_notes =
            call.site.is_some_and(|(body, op)| self.speaks_of_aliasing(body.notes(op)));
        let (key, observer) = (self.callee_key(call), self.observer()?);
        let is_repeated = observer.callees.contains_key(&key);
        let is_new = observer.matched.is_some() && !is_repeated;
        // The two runs must agree on what a function is like, whatever their attributes say.
        let agreed = observer.callees.entry(key).or_insert_with(|| habits.clone()).clone();
        let is_added = observer.sees_whole_module
            && symbol.is_some_and(|symbol| symbol.index() >= observer.known_symbols);
        observer.is_lost |= is_new && (is_intrinsic || is_added);
        // A pass may know more about an intrinsic than its attributes tell.
        self.unsure |=
            agreed != habits || is_intrinsic || is_mistyped || (has_alias_notes && is_quiet);
        if let Some(habits) = agreed {
            return self.call_quietly(call, key, &habits);
        }
        self.require_permission(effects)?;
        // To write the same again changes nothing, so such calls may be merged.
        self.unsure |= is_repeated && !effects.any_access().contains(Effects::READ);

        let mut values: Vec<_> =
            call.arg_types.iter().copied().zip(call.args.iter().cloned()).collect();
        let mut reach = reach;
        let action = call.assembly().map_or(Action::Call, Action::Assembly);
        if action == Action::Call {
            values.insert(0, (Type::PTR, call.callee.clone()));
            reach
                .insert(0, Reach { access: Effects::empty(), captures: false, initializes: false });
        }
        let first_argument = values.len() - call.args.len();
        let copies = (0..call.args.len())
            .any(|index| self.find_attr(&call.param_attrs(index), Name::BYVAL).is_some());
        let is_tail = matches!(call.flags().tail(), Tail::May | Tail::Must) && !copies;
        let mut showing = Showing {
            action,
            values,
            reach,
            effects,
            may_be_last: !has(Name::WILLRETURN),
            is_tail,
        };
        if has_alias_notes {
            showing.effects = MemoryEffects::everywhere(Effects::empty());
            showing.reach.iter_mut().for_each(|reach| reach.access = Effects::empty());
        }
        let may_halt = showing.may_be_last && !self.must_return();
        self.observe(showing, |machine| {
            let key = key_of(("event", machine.observer()?.number()));
            if let Some(thrown) = machine.make_up_exception(call, key)? {
                return Ok(thrown);
            }
            if has(Name::NORETURN) || (may_halt && machine.observer()?.has_seen_enough()) {
                return Ok(Answer::Halt);
            }
            if let Some(index) = machine.returned_argument(call) {
                return Ok(Answer::Echo(first_argument + index));
            }
            let mut promises = Promises::of(cx, &call.result_attrs());
            let factors = machine.size_factors(call);
            if !factors.is_empty() {
                promises.dereferenceable =
                    promises.dereferenceable.max(machine.product(call, &factors)?);
            }
            let result =
                |(index, &ty): (usize, &Type)| machine.make_up(ty, &promises, key_of((key, index)));
            call.result_types
                .iter()
                .enumerate()
                .map(result)
                .collect::<Step<_>>()
                .map(Answer::Results)
        })
    }

    fn returned_argument(&self, call: &Call) -> Option<usize> {
        let is_returned =
            |&index: &usize| self.find_attr(&call.param_attrs(index), Name::RETURNED).is_some();
        (0..call.args.len())
            .find(is_returned)
            .filter(|&index| call.arg_types[index] == call.result_type())
    }

    /// Throws now and then, and mostly what the call's own `landingpad` names.
    fn make_up_exception(&mut self, call: &Call, key: u64) -> Step<Option<Answer>> {
        let Some((body, op)) =
            call.site.filter(|(body, _)| body.spelling() != lapidary_ir::Spelling::Mlir)
        else {
            return Ok(None);
        };
        let pad = body
            .edges(op)
            .get(1)
            .filter(|_| body.opcode(op) == Opcode::INVOKE)
            .and_then(|&edge| body.first_op(body.target(edge)));
        let mut rng = self.world.inputs.rng(!key);
        let throws = self
            .world
            .inputs
            .odds_of_throwing(pad.is_some())
            .is_some_and(|odds| rng.u8(..odds) == 0);
        let is_inert = |assembly| matches!(self.cx.as_constant(assembly), Some(Constant::InlineAsm(asm)) if !asm.unwind);
        if !throws
            || call.assembly().is_some_and(is_inert)
            || pad.is_some_and(|pad| body.opcode(pad) != Opcode::LANDINGPAD)
            || self.find_attr(&call.function_attrs(), Name::NOUNWIND).is_some()
        {
            return Ok(None);
        }
        let nonnull = Promises { nonnull: true, ..Promises::NONE };
        let clauses = pad.map_or(&[][..], |pad| body.operands(pad));
        let named = clauses
            .get(rng.usize(..=clauses.len()))
            .filter(|&&clause| self.cx.as_symbol(clause).is_some());
        let type_info = match named {
            Some(&clause) => self.value(clause)?,
            None => self.make_up(Type::PTR, &nonnull, key_of("a foreign type"))?,
        };
        let object = self.make_up(Type::PTR, &nonnull, key)?;
        Ok(Some(Answer::Throw(
            self.demand(&object, "an exception")?,
            self.demand(&type_info, "its type")?,
        )))
    }

    /// What identifies a value in both runs, which place their own objects differently.
    fn digest(&self, value: &Datum, key: &mut u64, is_exact: &mut bool) {
        value.any_leaf(&mut |leaf| {
            match leaf {
                Datum::Scalar(scalar) => {
                    *is_exact &= scalar.is_sure();
                    let is_private = scalar
                        .object
                        .is_some_and(|id| self.world.exposure(id) == Exposure::Private);
                    *key = key_of((*key, (!is_private).then(|| scalar.int().unsigned())));
                }
                Datum::Wide(wide) => {
                    (*key, *is_exact) = (key_of((*key, &wide.bits)), *is_exact && !wide.open)
                }
                other => *is_exact &= !matches!(other, Datum::Poison),
            }
            false
        });
    }

    fn call_quietly(&mut self, call: &Call, mut key: u64, habits: &Habits) -> Step<Reply<'a>> {
        let mut is_exact = true;
        key = key_of((key, habits.reads_hidden_state.then_some(self.observer()?.epoch)));
        call.args.iter().for_each(|arg| self.digest(arg, &mut key, &mut is_exact));
        let pointers =
            call.args.iter().zip(&habits.pointees).filter_map(|(arg, &habit)| match *arg {
                Datum::Scalar(pointer @ Scalar { object: Some(_), .. }) => Some((pointer, habit)),
                _ => None,
            });
        for (pointer, _) in pointers.clone().filter(|(_, (reads, _))| *reads) {
            let Ok(place) = self.locate(pointer, 1, Access::Read) else { continue };
            let mut byte = [Byte::UNWRITTEN];
            self.read_bytes(place, &mut byte, None)?;
            let [Byte { state, bits, open, doubt, object, .. }] = byte;
            is_exact &= state == ByteState::Number && open == 0 && doubt.is_empty();
            key = key_of((
                key,
                object
                    .is_none_or(|id| self.world.exposure(id) != Exposure::Private)
                    .then_some(bits),
            ));
        }
        for (pointer, (_, len)) in pointers.filter(|(_, (_, len))| *len > 0) {
            self.unsure |= !is_exact;
            let Ok((id, offset)) = self.locate(pointer, len, Access::Write) else { continue };
            self.charge(len / 16)?;
            let mut rng = self.world.inputs.rng(!key);
            self.memory.write(
                id,
                offset,
                &(0..len).map(|_| Byte::of(rng.u8(..))).collect::<Pieces>(),
            )?;
        }
        if let Some(index) = self.returned_argument(call) {
            return Ok(Reply::of(call.args[index].clone()));
        }
        let promises = Promises::of(self.cx, &call.result_attrs());
        self.unsure |= promises.noalias;
        self.answer_by_key(key, call.result_types, &promises, is_exact).map(Reply::Results)
    }

    fn answer_by_key(
        &mut self,
        key: u64,
        types: &[Type],
        promises: &Promises,
        is_exact: bool,
    ) -> Step<Data> {
        let answer = |(index, &ty): (usize, &Type)| {
            let key = key_of((key, index));
            let made = self.make_up(ty, promises, key)?;
            let answer = self.world.inputs.answers.entry((key, ty)).or_insert(made);
            Ok(if is_exact { answer.clone() } else { answer.blurred(Doubt::MAYBE_POISON) })
        };
        types.iter().enumerate().map(answer).collect()
    }

    /// Runs an op of a dialect that we do not know, or a cast that stands for a conversion to come.
    pub(crate) fn execute_unknown(&mut self, body: &'a Body, op: Op) -> Step {
        let operands = self.values(body.operands(op))?;
        let types: Vec<Type> = body.results(op).map(|result| body.ty(result)).collect();
        let values: Vec<_> = body
            .operands(op)
            .iter()
            .map(|&operand| body.ty(operand))
            .zip(operands.clone())
            .collect();
        let is_cast = body.opcode(op) == Opcode::UNREALIZED_CAST;
        if is_cast && values.iter().map(|value| &value.0).eq(&types) {
            return self.finish(operands);
        }
        if matches!(self.outside, Outside::Process(_)) || !body.regions(op).is_empty() {
            return Err(unsupported(format_args!("`{}`", body.op_name(op))));
        }
        if is_cast {
            // A cast there and back gives the original, which this does not.
            self.unsure = true;
            let (mut key, mut is_exact) = (0, true);
            operands.iter().for_each(|operand| self.digest(operand, &mut key, &mut is_exact));
            let results = self.answer_by_key(key, &types, &Promises::NONE, is_exact)?;
            return self.finish(results);
        }
        // Lowering turns ops that we know into those of the vector dialect.
        let observer = self.observer()?;
        let is_new = observer.callees.insert(key_of(body.op_name(op)), None).is_none();
        observer.is_lost |=
            is_new && observer.matched.is_some() && body.op_name(op).starts_with("vector.");
        let is_last = body.next_op(op).is_none() || body.has_traits(op, Traits::TERMINATOR);
        let showing =
            Showing::new(Action::UnknownOp(body.props(op)), values, Effects::READ | Effects::WRITE);
        let reply = self.observe(showing, |machine| {
            let key = key_of(("event", machine.observer()?.number()));
            match is_last || machine.observer()?.has_seen_enough() {
                true => Ok(Answer::Halt),
                false => {
                    machine.answer_by_key(key, &types, &Promises::NONE, true).map(Answer::Results)
                }
            }
        });
        let Reply::Results(results) = reply? else { return Err(malformed()) };
        self.finish(results)
    }

    /// A volatile access to memory that others can see is an event.
    pub(super) fn observe_volatile(
        &mut self,
        body: &Body,
        op: Op,
        access: Access,
        operands: &[Datum],
    ) -> Step {
        if !body.flags(op).contains(Flags::VOLATILE) {
            return Ok(());
        }
        let values =
            body.operands(op).iter().map(|&operand| body.ty(operand)).zip(operands.iter().cloned());
        let showing = Showing {
            may_be_last: false,
            ..Showing::new(Action::Volatile(access), values.collect(), Effects::empty())
        };
        self.observe(showing, |_| Ok(Answer::Results(Data::new()))).map(|_| ())
    }
}
