//! One lane of a pure op: its value from the shared semantics, and which of its bits stay open.

use lapidary_ir::semantics::{Number, ScalarOp, is_approximate};
use lapidary_ir::{Flags, FloatKind, Int, Opcode, Type};
use smallvec::SmallVec;

use super::{Machine, PureOp};
use crate::datum::{Datum, Doubt, Scalar};
use crate::stop::{Step, or_poison};

const ALL: u128 = u128::MAX;

impl Machine<'_> {
    /// Runs an op on scalars, the last of which has type `from`.
    pub(crate) fn compute_lane(&mut self, op: PureOp, from: Type, lanes: &[Datum]) -> Step<Datum> {
        let PureOp { opcode, flags, ty, .. } = op;
        let (Some(operand), Some(result)) = (Number::of(self.cx, from), Number::of(self.cx, ty))
        else {
            return self.compute_wide(op, from, lanes);
        };
        if opcode == Opcode::ADDRSPACECAST {
            return self.cast_address_space(&lanes[0], result.width());
        }
        let op = ScalarOp { opcode, flags, operand, result };
        let mut scalars = SmallVec::<[Scalar; 3]>::new();
        let mut ints = SmallVec::<[Option<Int>; 3]>::new();
        for lane in lanes {
            let scalar = if let Datum::Scalar(scalar) = *lane { Some(scalar) } else { None };
            scalars.extend(scalar);
            ints.push(scalar.map(Scalar::int));
        }
        if let [dividend, divisor] = lanes
            && opcode != Opcode::MATH_IPOWI
            && self.cx.registry().info(opcode).effects.contains(lapidary_ir::Effects::PARTIAL)
        {
            let divisor = self.number(divisor, "the divisor")?;
            self.unsure |= divisor.is_all_ones() && !dividend.is_fixed();
        }
        let Some(int) = or_poison(op.apply(&ints))? else { return Ok(Datum::Poison) };
        let mut scalar = Scalar::from(int);
        if opcode == Opcode::INTTOPTR || scalars.iter().any(|operand| operand.object.is_some()) {
            if let Some(exact) = self.compute_on_addresses(op, &scalars, scalar) {
                return Ok(exact.into());
            }
            scalars.iter_mut().for_each(|operand| *operand = self.without_object(*operand));
        }
        if !scalars.iter().all(|operand| operand.is_sure()) {
            scalar = inherit(op, &scalars, scalar);
        }
        if opcode == Opcode::INTTOPTR {
            scalar.object = self.object_at(scalar.address());
        }
        if matches!(operand, Number::Float(_)) || matches!(result, Number::Float(_)) {
            scalar = self.open_float_choices(op, &scalars, scalar);
        }
        Ok(scalar.into())
    }

    /// Applies the fast-math flags of a `select`, a block argument or a call to its value.
    pub(crate) fn apply_fast_math(&mut self, flags: Flags, ty: Type, value: Datum) -> Step<Datum> {
        let flags = flags & (Flags::NNAN | Flags::NINF | Flags::NSZ);
        if flags == Flags::NONE {
            return Ok(value);
        }
        if let Datum::Members(members) = value {
            return self.collect(ty, &mut |machine, index, ty| {
                machine.apply_fast_math(flags, ty, members[index as usize].clone())
            });
        }
        if self.cx.float_kind(ty).is_none() {
            return Ok(value);
        }
        // It is the op that keeps every bit of a float.
        let copy = PureOp { flags, ..PureOp::plain(Opcode::COPYSIGN, ty) };
        self.compute_lane(copy, ty, &[value.clone(), value])
    }

    /// Opens the bits of a result that the op itself leaves to the machine or the compiler.
    fn open_float_choices(&self, op: ScalarOp, operands: &[Scalar], result: Scalar) -> Scalar {
        let floats = |number, bits: Int| match number {
            Number::Float(kind) => Some((kind, bits)),
            Number::Int(_) => None,
        };
        let inputs = || operands.iter().filter_map(|operand| floats(op.operand, operand.int()));
        let output = floats(op.result, result.int());
        let sign = |kind: FloatKind| Int::signed_min(kind.bits());
        let is_zero = |(kind, bits): (FloatKind, Int)| (bits & !sign(kind)).is_zero();
        let fast = if matches!(op.operand, Number::Float(_)) { op.flags } else { Flags::NONE };
        let keeps_payload = matches!(op.opcode, Opcode::FNEG | Opcode::FABS | Opcode::COPYSIGN);
        let is_extreme = matches!(
            op.opcode,
            Opcode::MINNUM | Opcode::MAXNUM | Opcode::MINIMUM | Opcode::MAXIMUM
        );

        let rewritable = Flags::REASSOC | Flags::ARCP | Flags::CONTRACT | Flags::AFN;
        let rounds = !keeps_payload && !is_extreme && output.is_some();
        let may_flush = inputs().chain(output).any(|(kind, bits)| kind.is_denormal(bits))
            && self.flushes_denormals();
        let may_fuse = op.opcode == Opcode::FMULADD && {
            let ints: SmallVec<[_; 3]> = operands.iter().map(|scalar| Some(scalar.int())).collect();
            ScalarOp { opcode: Opcode::FMA, ..op }.apply(&ints) != Ok(result.int())
        };
        if (rounds && fast & rewritable != Flags::NONE)
            || may_flush
            || may_fuse
            || is_approximate(op.opcode)
        {
            let may_break = fast & (Flags::NNAN | Flags::NINF) != Flags::NONE || output.is_none();
            return result
                .opened(ALL, if may_break { Doubt::MAYBE_POISON } else { Doubt::empty() });
        }
        let Some((kind, bits)) = output else { return result };
        let is_signaling = |(kind, bits): (FloatKind, Int)| {
            kind.is_nan(bits) && bits.unsigned() & kind.quiet_bit() == 0
        };
        let mut open = 0;
        if !keeps_payload && inputs().any(is_signaling) {
            open = ALL;
        } else if !keeps_payload && kind.is_nan(bits) {
            open = sign(kind).unsigned() | (kind.quiet_bit() - 1);
        }
        let picks_a_zero =
            matches!(op.opcode, Opcode::MINNUM | Opcode::MAXNUM) && inputs().all(is_zero);
        if picks_a_zero || (fast.contains(Flags::NSZ) && inputs().chain(output).any(is_zero)) {
            open |= sign(kind).unsigned();
        }
        result.opened(open, Doubt::empty())
    }

    fn flushes_denormals(&self) -> bool {
        self.frames.iter().any(|frame| {
            let attrs = self.cx.entries(self.program.symbols[frame.symbol].function_attrs());
            attrs.iter().any(|entry| self.cx.bytes(entry.key).starts_with(b"denormal"))
        })
    }
}

/// Opens the bits of `result` that may depend on open bits of the operands.
fn inherit(op: ScalarOp, operands: &[Scalar], result: Scalar) -> Scalar {
    let mut doubt = operands.iter().fold(Doubt::empty(), |all, one| all | one.doubt.derived());
    if operands.iter().all(|operand| operand.open == 0) {
        return result.opened(0, doubt);
    }
    let is_shift = matches!(op.opcode, Opcode::SHL | Opcode::LSHR | Opcode::ASHR);
    if op.flags & Flags::PROMISES != Flags::NONE
        || matches!(op.opcode, Opcode::FPTOSI | Opcode::FPTOUI)
        || (is_shift && operands[1].open != 0)
    {
        doubt |= Doubt::MAYBE_POISON;
    }
    result.opened(open_bits(op, operands), doubt)
}

fn open_bits(op: ScalarOp, operands: &[Scalar]) -> u128 {
    let mask = |scalar: Scalar| scalar.int().with_bits(scalar.open);
    let may_be_set = |scalar: Scalar| scalar.int().unsigned() | scalar.open;
    let may_be_clear = |scalar: Scalar| !scalar.int().unsigned() | scalar.open;
    // An op that only moves bits about moves the open ones in the same way.
    let moved = |masks: &[Option<Int>]| {
        ScalarOp { flags: Flags::NONE, ..op }.apply(masks).map_or(ALL, Int::unsigned)
    };
    if let Number::Float(kind) = op.operand {
        let is_surely_nan = |scalar: &Scalar| {
            let fixed = scalar.int() & !mask(*scalar);
            kind.is_nan(fixed) && fixed.unsigned() & kind.quiet_bit() != 0
        };
        return match (op.opcode, operands) {
            (Opcode::FNEG, &[a]) => a.open,
            (Opcode::FABS, &[a]) => moved(&[Some(mask(a))]),
            (Opcode::COPYSIGN, &[a, b]) => moved(&[Some(mask(a)), Some(mask(b))]),
            // One quiet NaN does what any other does.
            _ if operands.iter().all(|scalar| scalar.open == 0 || is_surely_nan(scalar)) => 0,
            _ => ALL,
        };
    }
    match (op.opcode, operands) {
        (Opcode::AND, &[a, b]) => (a.open | b.open) & may_be_set(a) & may_be_set(b),
        (Opcode::OR, &[a, b]) => (a.open | b.open) & may_be_clear(a) & may_be_clear(b),
        (Opcode::XOR, &[a, b]) => a.open | b.open,
        (Opcode::MUL, &[a, b]) if may_be_set(a) == 0 || may_be_set(b) == 0 => 0,
        (Opcode::ADD | Opcode::SUB | Opcode::MUL, &[a, b]) => {
            ALL << (a.open | b.open).trailing_zeros()
        }
        (Opcode::SHL | Opcode::LSHR | Opcode::ASHR, &[a, count]) if count.open == 0 => {
            moved(&[Some(mask(a)), Some(count.int())])
        }
        (Opcode::FSHL | Opcode::FSHR, &[a, b, count]) if count.open == 0 => {
            moved(&[Some(mask(a)), Some(mask(b)), Some(count.int())])
        }
        (
            Opcode::TRUNC
            | Opcode::ZEXT
            | Opcode::SEXT
            | Opcode::PTRTOINT
            | Opcode::INTTOPTR
            | Opcode::BSWAP
            | Opcode::BITREVERSE,
            &[a],
        ) => moved(&[Some(mask(a))]),
        (Opcode::ICMP, &[a, b]) if op.flags.int_predicate().is_equality() => {
            let surely_differ = (a.int() ^ b.int()).unsigned() & !(a.open | b.open) != 0;
            if surely_differ { 0 } else { ALL }
        }
        (Opcode::ICMP, &[a, b]) => {
            let sign = Int::signed_min(a.int().width());
            let flip = if op.flags.int_predicate().is_signed() { sign } else { sign.with_bits(0) };
            let least = |scalar: Scalar| (scalar.int() ^ flip) & !mask(scalar) ^ flip;
            let most = |scalar: Scalar| ((scalar.int() ^ flip) | mask(scalar)) ^ flip;
            let holds = |a, b| lapidary_ir::compare_ints(op.flags.int_predicate(), a, b);
            if holds(least(a), most(b)) == holds(most(a), least(b)) { 0 } else { ALL }
        }
        _ => ALL,
    }
}
