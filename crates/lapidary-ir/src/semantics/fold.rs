//! Constant folding. A result refines the op's: `undef` in an operand is mostly taken as zero.

use smallvec::SmallVec;

use super::{Fault, Number, ScalarOp, integer, overflowing};
use crate::{Constant, Context, Flags, Int, Opcode, Props, Traits, Type, Value};

/// The most members that folding writes out one by one.
pub(super) const MAX_MEMBERS: u64 = 4096;

type Operands = SmallVec<[Value; 3]>;

impl Context {
    /// A constant of type `ty` that refines the result of an op on constants.
    ///
    /// Gives `None` for undefined behaviour, for what depends on the address of a symbol, and where
    /// a denormal is involved, since the function may flush those. `index` has 64 bits, as in MLIR.
    pub fn fold_constants(
        &self,
        opcode: Opcode,
        flags: Flags,
        props: Props,
        ty: Type,
        operands: &[Value],
    ) -> Option<Value> {
        if let &[a, b] = operands
            && let (Some(a), Some(b)) = (self.as_int(a), self.as_int(b))
            && a.width() == b.width()
            && self.int_width(ty).is_some()
        {
            match integer::binary(opcode, flags, a, b) {
                Ok(result) => return Some(self.int(ty, result)),
                Err(Fault::Poison) => return Some(self.poison(ty)),
                Err(_) => {}
            }
        }
        match (opcode, operands) {
            (Opcode::CONSTANT, &[value]) => Some(value),
            (Opcode::FREEZE, &[value]) => self.fold_freeze(value),
            (Opcode::BITCAST, &[value]) => self.fold_bitcast(value, ty),
            (Opcode::GEP, _) => {
                operands.iter().any(|&value| self.is_poison(value)).then(|| self.poison(ty))
            }
            (Opcode::SELECT, &[Value::TRUE, chosen, _] | &[Value::FALSE, _, chosen]) => {
                Some(chosen)
            }
            (Opcode::SELECT, &[condition, ..])
                if !self.is_vector(self.constant_type(condition)?) =>
            {
                self.fold_lane(opcode, flags, ty, operands)
            }
            (Opcode::EXTRACTVALUE, &[aggregate]) => self
                .props_path(props)
                .iter()
                .try_fold(aggregate, |outer, &index| self.member(outer, index.into())),
            (Opcode::INSERTVALUE, &[aggregate, member]) => {
                self.with_member(aggregate, self.props_path(props), member)
            }
            (Opcode::EXTRACTELEMENT, &[vector, index]) => {
                match self.lane_index(self.constant_type(vector)?, index)? {
                    Some(index) => self.member(vector, index.into()),
                    None => Some(self.poison(ty)),
                }
            }
            (Opcode::INSERTELEMENT, &[vector, lane, index]) => match self.lane_index(ty, index)? {
                Some(index) => self.with_member(vector, &[index], lane),
                None => Some(self.poison(ty)),
            },
            (Opcode::SHUFFLEVECTOR, &[a, b, mask]) => self.fold_shuffle(ty, a, b, mask),
            _ if self.registry().info(opcode).traits.contains(Traits::LANEWISE) => {
                self.map_lanes(ty, operands, |ty, lanes| self.fold_lane(opcode, flags, ty, lanes))
            }
            _ => None,
        }
    }

    /// The structure of type `ty` that `add`, `sub` or `mul` with overflow gives for two constants.
    pub(crate) fn fold_with_overflow(
        &self,
        opcode: Opcode,
        signed: bool,
        ty: Type,
        a: Value,
        b: Value,
    ) -> Option<Value> {
        let member = |index| {
            self.map_lanes(self.member_type(ty, index)?, &[a, b], |ty, lanes| {
                let (Some(a), Some(b)) = (self.lane_bits(lanes[0])?, self.lane_bits(lanes[1])?)
                else {
                    return Some(self.poison(ty));
                };
                let (result, wrapped) = overflowing(opcode, signed, a, b)?;
                Some(if index == 0 { self.int(ty, result) } else { wrapped.into() })
            })
        };
        Some(self.aggregate(ty, &[member(0)?, member(1)?]))
    }

    /// The aggregate or vector of type `ty` with the members that `member` gives.
    pub(super) fn collect_members(
        &self,
        ty: Type,
        member: impl FnMut(u64) -> Option<Value>,
    ) -> Option<Value> {
        let count = self.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?;
        Some(self.aggregate(ty, &(0..count).map(member).collect::<Option<Vec<_>>>()?))
    }

    /// Applies `fold` to scalars, once to uniform vectors, or else to each lane.
    fn map_lanes(
        &self,
        ty: Type,
        operands: &[Value],
        fold: impl Fn(Type, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let scalar = self.scalar_type(ty);
        if scalar == ty {
            return fold(ty, operands);
        }
        let lanes = |index| -> Option<Operands> {
            operands.iter().map(|&vector| self.member(vector, index)).collect()
        };
        let varies = |&vector| matches!(self.as_constant(vector), Some(Constant::Aggregate(_)));
        if operands.iter().any(varies) {
            self.collect_members(ty, |index| fold(scalar, &lanes(index)?))
        } else {
            Some(self.splat(ty, fold(scalar, &lanes(0)?)?))
        }
    }

    /// The bits of a scalar constant, or `Some(None)` for poison.
    pub(super) fn lane_bits(&self, value: Value) -> Option<Option<Int>> {
        if let Some(int) = self.as_int(value) {
            return Some(Some(int));
        }
        let width = Number::of(self, self.constant_type(value)?)?.width();
        match *self.as_constant(value)? {
            Constant::Float(bits) => Some(Some(Int::new(width, bits))),
            Constant::Zero | Constant::Undef => Some(Some(Int::new(width, 0))),
            Constant::Poison => Some(None),
            _ => None,
        }
    }

    /// The scalar constant with these bits. The only pointer that has a number is `null`.
    pub(super) fn scalar_with_bits(&self, ty: Type, bits: Int) -> Option<Value> {
        match self.int_width(ty) {
            Some(width) => (width == bits.width()).then(|| self.int(ty, bits)),
            None if self.float_kind(ty).is_some() => Some(self.float(ty, bits.unsigned())),
            None => (self.address_space(ty).is_some() && bits.is_zero()).then(|| self.zero(ty)),
        }
    }

    fn fold_lane(&self, opcode: Opcode, flags: Flags, ty: Type, lanes: &[Value]) -> Option<Value> {
        if let (Opcode::SELECT, &[condition, if_true, if_false]) = (opcode, lanes) {
            return Some(match self.lane_bits(condition)? {
                None => self.poison(ty),
                Some(bit) if bit.is_zero() => if_false,
                Some(_) => if_true,
            });
        }
        let operands: SmallVec<[_; 3]> =
            lanes.iter().map(|&lane| self.lane_bits(lane)).collect::<Option<_>>()?;
        let reaches_any_value =
            matches!(opcode, Opcode::ADD | Opcode::SUB | Opcode::XOR | Opcode::TRUNC);
        if reaches_any_value
            && flags == Flags::NONE
            && !operands.contains(&None)
            && lanes.iter().any(|&lane| self.is_undef(lane))
        {
            return Some(self.undef(ty));
        }
        let operand = Number::of(self, self.constant_type(*lanes.last()?)?)?;
        let op = ScalarOp { opcode, flags, operand, result: Number::of(self, ty)? };
        match op.apply(&operands) {
            Ok(bits) if depends_on_machine(op, &operands, bits) => None,
            Ok(bits) => self.scalar_with_bits(ty, bits),
            Err(Fault::Poison) => Some(self.poison(ty)),
            Err(_) => None,
        }
    }

    fn fold_freeze(&self, value: Value) -> Option<Value> {
        let ty = self.constant_type(value)?;
        match self.as_constant(value) {
            Some(Constant::Undef | Constant::Poison) => {
                (self.layout(ty).is_some() || self.is_vector(ty)).then(|| self.zero(ty))
            }
            Some(&Constant::Splat(lane)) => Some(self.splat(ty, self.fold_freeze(lane)?)),
            Some(Constant::Aggregate(members)) => {
                self.collect_members(ty, |index| self.fold_freeze(*members.get(index as usize)?))
            }
            Some(Constant::Expr(_)) => None,
            _ => Some(value),
        }
    }

    /// The lane that `index` picks from a vector of type `ty`, or `Some(None)` if that is poison.
    fn lane_index(&self, ty: Type, index: Value) -> Option<Option<u32>> {
        let Some(index) = self.lane_bits(index)? else { return Some(None) };
        match index.to_u64().filter(|&index| self.member_type(ty, index).is_some()) {
            Some(index) => Some(Some(index as u32)),
            // A scalable vector may have more lanes than its type shows.
            None => self.member_count(ty).map(|_| None),
        }
    }

    fn with_member(&self, aggregate: Value, path: &[u32], member: Value) -> Option<Value> {
        let Some((&first, rest)) = path.split_first() else { return Some(member) };
        let changed = self.with_member(self.member(aggregate, first.into())?, rest, member)?;
        self.collect_members(self.constant_type(aggregate)?, |index| {
            if index == first.into() { Some(changed) } else { self.member(aggregate, index) }
        })
    }

    fn fold_shuffle(&self, ty: Type, a: Value, b: Value, mask: Value) -> Option<Value> {
        let len = self.member_count(self.constant_type(a)?);
        self.map_lanes(ty, &[mask], |ty, index| match self.as_u64(index[0]) {
            None => self.is_undef_or_poison(index[0]).then(|| self.poison(ty)),
            Some(index) => {
                self.member(a, index).or_else(|| self.member(b, index.checked_sub(len?)?))
            }
        })
    }
}

/// Whether the machine may compute other bits: it may flush denormals, and fuse an `fmuladd`.
fn depends_on_machine(op: ScalarOp, operands: &[Option<Int>], result: Int) -> bool {
    let is_denormal =
        |number, bits| matches!(number, Number::Float(kind) if kind.is_denormal(bits));
    match op.opcode {
        Opcode::FNEG | Opcode::FABS | Opcode::COPYSIGN => false,
        // Its expansion into products rounds differently from the exact power.
        Opcode::MATH_FPOWI => true,
        Opcode::FMULADD
            if (ScalarOp { opcode: Opcode::FMA, ..op }).apply(operands) != Ok(result) =>
        {
            true
        }
        _ => {
            is_denormal(op.result, result)
                || operands.iter().flatten().any(|&bits| is_denormal(op.operand, bits))
        }
    }
}
