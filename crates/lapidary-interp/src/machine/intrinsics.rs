//! LLVM's intrinsics, other than those that are built-in ops.

use lapidary_ir::semantics::{Number, ScalarOp, overflowing};
use lapidary_ir::{Flags, Int, IntPredicate, Intrinsic, Opcode, Symbol, Type};

use super::{Call, Machine, PureOp, Reply};
use crate::datum::{Datum, Doubt, Scalar};
use crate::memory::{Fill, Life, Origin};
use crate::stop::{Step, Stop, malformed, or_poison, undefined, unsupported};

impl<'a> Machine<'a> {
    pub(crate) fn pointer_arg(&mut self, call: &Call, index: usize) -> Step<Scalar> {
        self.demand(call.arg(index)?, "a pointer argument")
    }

    pub(crate) fn int_arg(&mut self, call: &Call, index: usize) -> Step<Int> {
        self.number(call.arg(index)?, "an argument")
    }

    pub(crate) fn size_arg(&mut self, call: &Call, index: usize) -> Step<u64> {
        Ok(self.int_arg(call, index)?.to_u64().unwrap_or(u64::MAX))
    }

    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        symbol: Symbol,
        call: &Call<'a>,
    ) -> Step<Reply<'a>> {
        let ty = call.result_type();
        let result = match intrinsic {
            Intrinsic::Op(opcode) => {
                let (mut flags, mut args) = (call.flags() & Flags::PROMISES, &call.args[..]);
                if let (Some(promise), [operands @ .., _]) = (opcode.intrinsic_flag(), args) {
                    (flags, args) = (promise.when(self.int_arg(call, 1)?.is_one()), operands);
                }
                self.compute(PureOp { flags, ..PureOp::plain(opcode, ty) }, args, &|_| ty)?
            }
            Intrinsic::WithOverflow { opcode, signed } => {
                self.with_overflow(opcode, signed, call)?
            }
            Intrinsic::Expect | Intrinsic::ExpectWithProbability => call.arg(0)?.clone(),
            // The answers depend on how far optimization has got.
            Intrinsic::IsConstant => Datum::from(Int::from(false)).blurred(Doubt::empty()),
            Intrinsic::ObjectSize => {
                let unknown = if self.int_arg(call, 1)?.is_one() { 0 } else { u128::MAX };
                self.int_of(ty, unknown)?.blurred(Doubt::empty())
            }
            Intrinsic::StackSave => {
                let bits = self.scalar_width(ty).ok_or_else(malformed)?;
                self.allocate(Origin::Stack, 0, 1, bits)?.into()
            }
            Intrinsic::Trap => return Err(Stop::Abort("`llvm.trap` was called".into())),
            Intrinsic::FrameBound | Intrinsic::Other => {
                let name = self.program.symbols.name(symbol).ok_or_else(malformed)?;
                return self.call_by_name(&self.cx.text(name)["llvm.".len()..], call);
            }
            _ => return self.run_for_effect(intrinsic, call).map(|()| Reply::NOTHING),
        };
        Ok(Reply::of(result))
    }

    /// The integer or pointer of type `ty` with the low bits of `bits`.
    pub(crate) fn int_of(&self, ty: Type, bits: u128) -> Step<Datum> {
        match Number::of(self.cx, ty) {
            Some(Number::Int(width)) if !self.cx.is_vector(ty) => Ok(Int::new(width, bits).into()),
            _ => Err(malformed()),
        }
    }

    fn run_for_effect(&mut self, intrinsic: Intrinsic, call: &Call) -> Step {
        match intrinsic {
            Intrinsic::Assume => {
                self.unsure |= call.props.is_some_and(|props| !props.bundles.is_empty());
                match self.number(call.arg(0)?, "an assumption")?.is_zero() {
                    true => Err(undefined("an assumption does not hold")),
                    false => Ok(()),
                }
            }
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                let Some(&Datum::Scalar(pointer)) = call.args.last() else { return Ok(()) };
                let Some(id) = pointer.object else { return Ok(()) };
                let is_slot = |extent: crate::memory::Extent| {
                    extent.origin == Origin::Stack && extent.base == pointer.address()
                };
                if !self.extent(id).is_some_and(is_slot) {
                    return Err(unsupported("a lifetime marker on anything but a stack slot"));
                }
                self.memory.refill(id, Fill::Undef);
                if let Some(object) = self.memory.get_mut(id).filter(|slot| slot.life != Life::Dead)
                {
                    let starts = intrinsic == Intrinsic::LifetimeStart;
                    object.life = if starts { Life::Live } else { Life::Dormant };
                }
                Ok(())
            }
            Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset => {
                let len = self.size_arg(call, 2)?;
                if len == 0 {
                    return Ok(());
                }
                self.note_transfer(call, len)?;
                let to = self.pointer_arg(call, 0)?;
                if intrinsic == Intrinsic::Memset {
                    return self.set_bytes(to, call.arg(1)?, len);
                }
                let from = self.pointer_arg(call, 1)?;
                self.copy_bytes(to, from, len, intrinsic == Intrinsic::Memmove)
            }
            Intrinsic::StackRestore => {
                let marker = self.pointer_arg(call, 0)?.object;
                let position = self.stack.iter().rposition(|&slot| Some(slot) == marker);
                let kept =
                    position.ok_or_else(|| unsupported("a stack pointer that was not saved"))?;
                self.shrink_stack(kept + 1);
                Ok(())
            }
            Intrinsic::VaStart => {
                self.pointer_arg(call, 0).and_then(|list| self.start_varargs(list))
            }
            _ => Ok(()),
        }
    }

    fn with_overflow(&mut self, opcode: Opcode, signed: bool, call: &Call) -> Step<Datum> {
        let ty = *call.arg_types.first().ok_or_else(malformed)?;
        let result = self.apply(opcode, ty, ty, &call.args)?;
        let bits = self.cx.with_scalar_type(ty, Type::I1);
        let wrapped = self.map_numbers(bits, &call.args, &|ints| match *ints {
            [a, b] => Ok(overflowing(opcode, signed, a, b).ok_or_else(malformed)?.1.into()),
            _ => Err(malformed()),
        })?;
        Ok([result, wrapped].into_iter().collect())
    }

    /// Applies `compute` to each lane. Poison spreads, and any choice in an operand opens the result.
    pub(crate) fn map_numbers(
        &mut self,
        ty: Type,
        operands: &[Datum],
        compute: &dyn Fn(&[Int]) -> Step<Int>,
    ) -> Step<Datum> {
        self.lanewise(ty, operands, &mut |_, _, lanes| {
            let (mut ints, mut doubt) = (Vec::new(), Doubt::empty());
            for lane in lanes {
                match lane {
                    Datum::Scalar(scalar) => {
                        ints.push(scalar.int());
                        doubt |= scalar.doubt;
                    }
                    Datum::Poison => return Ok(Datum::Poison),
                    _ => return Err(malformed()),
                }
            }
            let result = Datum::from(compute(&ints)?);
            Ok(if lanes.iter().all(Datum::is_fixed) { result } else { result.blurred(doubt) })
        })
    }

    /// Runs an intrinsic that passes do not know, given its name after `llvm.`. Nothing has
    /// checked its signature.
    fn call_by_name(&mut self, name: &str, call: &Call<'a>) -> Step<Reply<'a>> {
        let cx = self.cx;
        let ty = call.result_type();
        let from = call.arg_types.first().copied().unwrap_or(ty);
        let words: Vec<&str> = name.split('.').collect();
        let result = match words[..] {
            ["memcpy" | "memset", "inline", ..] => {
                let same = if words[0] == "memcpy" { Intrinsic::Memcpy } else { Intrinsic::Memset };
                return self.run_for_effect(same, call).map(|()| Reply::NOTHING);
            }
            ["va_copy", ..] => {
                let (to, from) = (self.pointer_arg(call, 0)?, self.pointer_arg(call, 1)?);
                return self.copy_varargs(to, from).map(|()| Reply::NOTHING);
            }
            ["va_end" | "dbg" | "donothing" | "sideeffect" | "prefetch" | "pseudoprobe", ..]
            | ["localescape"]
            | ["fake", "use", ..]
            | ["var", "annotation", ..] => return Ok(Reply::NOTHING),
            ["invariant", "start" | "end", ..] => {
                self.unsure = true;
                self.undef(ty)?.blurred(Doubt::empty())
            }
            ["ubsantrap"] => return Err(Stop::Abort("`llvm.ubsantrap` was called".into())),
            ["threadlocal", "address", ..]
            | ["launder" | "strip", "invariant", "group", ..]
            | ["ssa", "copy", ..]
            | ["ptr", "annotation", ..]
            | ["arithmetic", "fence", ..]
            | ["annotation", ..] => call.arg(0)?.clone(),
            ["vscale", ..] => return Err(unsupported("`llvm.vscale`")),
            ["eh", "typeid", "for", ..] => {
                let type_info = self.pointer_arg(call, 0)?;
                self.int_of(ty, crate::libc::selector_of(type_info))?
            }
            ["load", "relative", ..] => {
                let (base, offset) = (self.pointer_arg(call, 0)?, self.int_arg(call, 1)?.signed());
                let distance = self.load(base.plus(offset as u64), Type::I32)?;
                let target =
                    base.plus(self.number(&distance, "a relative pointer")?.signed() as u64);
                target.pointing_into(self.object_at(target.address())).into()
            }
            ["ptrmask", ..] if from == ty => {
                self.lanewise(ty, &call.args, &mut |machine, _, lanes| {
                    let [Datum::Scalar(pointer), Datum::Scalar(mask)] = *lanes else {
                        return Ok(Datum::Poison);
                    };
                    let kept = !(!mask.int()).resize(pointer.int().width());
                    let masked = Datum::from(pointer.with_int(pointer.int() & kept));
                    let reach = 1u64
                        .checked_shl(128 - (!kept).unsigned().leading_zeros())
                        .unwrap_or(u64::MAX);
                    let is_exact = lanes[1].is_fixed()
                        && pointer.is_sure()
                        && !machine.may_be_misaligned(pointer, reach);
                    Ok(if is_exact { masked } else { masked.blurred(mask.doubt) })
                })?
            }
            [sign @ ("scmp" | "ucmp"), ..] if *call.arg_types == [from; 2] => {
                let width = self
                    .scalar_width(cx.scalar_type(ty))
                    .ok_or_else(malformed)?
                    .min(Int::MAX_WIDTH);
                let less = if sign == "scmp" { IntPredicate::Slt } else { IntPredicate::Ult };
                self.map_numbers(ty, &call.args, &|ints| {
                    let &[a, b] = ints else { return Err(malformed()) };
                    let is_less = |a, b| i128::from(lapidary_ir::compare_ints(less, a, b));
                    Ok(Int::from_signed(width, is_less(b, a) - is_less(a, b)))
                })?
            }
            ["is", "fpclass", ..] => {
                let kind = cx.float_kind(cx.scalar_type(from)).ok_or_else(malformed)?;
                let mask = self.int_arg(call, 1)?.unsigned();
                self.map_numbers(ty, &call.args, &|ints| {
                    Ok((mask >> kind.class_position(ints[0]) & 1 != 0).into())
                })?
            }
            [cast @ ("fptosi" | "fptoui"), "sat", ..] if call.args.len() == 1 => {
                let numbers = Number::of(cx, from).zip(Number::of(cx, ty));
                let (operand, result) = numbers.ok_or_else(malformed)?;
                let opcode = if cast == "fptosi" { Opcode::FPTOSI } else { Opcode::FPTOUI };
                let op = ScalarOp { opcode, flags: Flags::NONE, operand, result };
                self.map_numbers(ty, &call.args, &|ints| saturating_cast(op, ints[0]))?
            }
            ["vector", "reduce", operation, ..]
                if call.arg_types.iter().all(|&it| cx.scalar_type(it) == ty) =>
            {
                let mut lanes = call.args.iter().flat_map(Datum::lanes);
                let first = lanes.next().ok_or_else(malformed)?.clone();
                let total = lanes
                    .try_fold(first, |total, lane| self.combine(operation, ty, &total, lane))?;
                match call.flags().contains(Flags::REASSOC) {
                    true => total.blurred(Doubt::MAYBE_POISON),
                    false => total,
                }
            }
            ["masked", access @ ("load" | "store" | "gather" | "scatter"), ..] => {
                self.masked_access(access, call)?
            }
            _ => match self.call_math(words[0], call)? {
                Some(result) => result,
                None => return self.call_unknown(call),
            },
        };
        if ty != Type::VOID && !self.has_type(&result, ty) {
            return Err(malformed());
        }
        Ok(Reply::of(result))
    }

    /// The mask comes last, or just before the value for disabled lanes.
    fn masked_access(&mut self, access: &str, call: &Call) -> Step<Datum> {
        let (ty, pointers, mask, values) = match (access, &call.args[..]) {
            ("load" | "gather", [pointers, .., mask, rest]) => {
                (call.result_type(), pointers, mask, rest)
            }
            (_, [values, pointers, .., mask]) => (call.arg_types[0], pointers, mask, values),
            _ => return Err(malformed()),
        };
        if !self.has_type(values, ty) {
            return Err(malformed());
        }
        self.collect(ty, &mut |machine, index, lane_type| {
            let lane =
                |vector: &Datum| vector.lanes().get(index as usize).cloned().ok_or_else(malformed);
            if machine.number(&lane(mask)?, "a lane of the mask")?.is_zero() {
                return lane(values);
            }
            let pointer = match pointers {
                Datum::Members(_) => machine.demand(&lane(pointers)?, "the address")?,
                base => {
                    machine.demand(base, "the address")?.plus(machine.member_offset(ty, index)?)
                }
            };
            match access {
                "load" | "gather" => machine.load(pointer, lane_type),
                _ => machine.store(pointer, lane_type, &lane(values)?).map(|()| Datum::Opaque),
            }
        })
    }
}

fn saturating_cast(op: ScalarOp, float: Int) -> Step<Int> {
    let (Number::Float(kind), width) = (op.operand, op.result.width()) else {
        return Err(malformed());
    };
    Ok(or_poison(op.apply(&[Some(float)]))?.unwrap_or_else(|| {
        match (op.opcode, float.is_negative()) {
            _ if kind.is_nan(float) => Int::new(width, 0),
            (Opcode::FPTOSI, true) => Int::signed_min(width),
            (Opcode::FPTOSI, false) => Int::signed_max(width),
            (_, true) => Int::new(width, 0),
            (_, false) => Int::all_ones(width),
        }
    }))
}
