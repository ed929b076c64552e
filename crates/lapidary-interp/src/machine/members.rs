//! The pure ops on whole vectors and aggregates.

use lapidary_ir::{Flags, Int, Opcode, Traits, Type, TypeData};

use super::{Machine, PureOp};
use crate::data::Data;
use crate::datum::{Datum, Doubt, Scalar, Wide};
use crate::memory::{Codec, Pieces};
use crate::stop::{Step, malformed, unsupported};

/// The most members that a value in a register may have, at all its levels together.
const MAX_MEMBERS: u64 = 1 << 22;

impl Machine<'_> {
    /// Runs a pure op. `operand_type` gives the type of the operand at each position.
    pub(crate) fn compute(
        &mut self,
        op: PureOp,
        operands: &[Datum],
        operand_type: &dyn Fn(usize) -> Type,
    ) -> Step<Datum> {
        let cx = self.cx;
        match (op.opcode, operands) {
            (Opcode::CONSTANT, [value]) => Ok(value.clone()),
            (Opcode::GEP, _) => self.element_pointer(op, operands),
            (Opcode::FREEZE, [value]) => self.freeze(value, op.ty),
            (Opcode::BITCAST, [value]) => self.bitcast(value, operand_type(0), op.ty),
            (Opcode::SELECT, [Datum::Members(_), ..]) => {
                self.lanewise(op.ty, operands, &mut |machine, ty, lanes| {
                    machine.select(op.flags, ty, lanes)
                })
            }
            (Opcode::SELECT, _) => self.select(op.flags, op.ty, operands),
            (Opcode::EXTRACTVALUE, [aggregate]) => {
                let mut path = cx.props_path(op.props).iter();
                let member = path.try_fold(aggregate, |outer, &at| outer.lanes().get(at as usize));
                member.cloned().ok_or_else(malformed)
            }
            (Opcode::INSERTVALUE, [aggregate, member]) => {
                with_member(aggregate, cx.props_path(op.props), member)
            }
            (Opcode::EXTRACTELEMENT, [vector, index]) => {
                self.at_lane(op.ty, vector, index, |at| Ok(vector.lanes()[at as usize].clone()))
            }
            (Opcode::INSERTELEMENT, [vector, lane, index]) => {
                self.at_lane(op.ty, vector, index, |at| with_member(vector, &[at], lane))
            }
            (Opcode::SHUFFLEVECTOR, [a, b, mask]) => {
                let pick = |index: &Datum| match index {
                    Datum::Scalar(index) if index.is_sure() => {
                        a.lanes().iter().chain(b.lanes()).nth(index.address() as usize).cloned()
                    }
                    _ => None,
                };
                Ok(mask.lanes().iter().map(|index| pick(index).unwrap_or(Datum::Poison)).collect())
            }
            _ if cx.registry().info(op.opcode).traits.contains(Traits::LANEWISE) => {
                let from = cx.scalar_type(operand_type(operands.len().wrapping_sub(1)));
                self.lanewise(op.ty, operands, &mut |machine, ty, lanes| {
                    machine.compute_lane(PureOp { ty, ..op }, from, lanes)
                })
            }
            _ => Err(unsupported(format_args!("`{}`", cx.registry().info(op.opcode).name))),
        }
    }

    /// Runs a built-in op without flags on operands of type `from`.
    pub fn apply(
        &mut self,
        opcode: Opcode,
        from: Type,
        to: Type,
        operands: &[Datum],
    ) -> Step<Datum> {
        self.compute(PureOp::plain(opcode, to), operands, &|_| from)
    }

    /// Makes a value of type `ty` from each lane of the operands. A scalar stands in every lane.
    #[inline]
    pub(crate) fn lanewise(
        &mut self,
        ty: Type,
        operands: &[Datum],
        compute: &mut impl FnMut(&mut Self, Type, &[Datum]) -> Step<Datum>,
    ) -> Step<Datum> {
        let scalar = self.cx.scalar_type(ty);
        if scalar == ty {
            return compute(self, ty, operands);
        }
        self.collect(ty, &mut |machine, index, _| {
            let lane = |operand: &Datum| match operand {
                Datum::Members(lanes) => lanes.get(index as usize).cloned().ok_or_else(malformed),
                scalar => Ok(scalar.clone()),
            };
            compute(machine, scalar, &operands.iter().map(lane).collect::<Step<Data>>()?)
        })
    }

    /// How many members a value has. A scalable vector is as short as it can be.
    pub(crate) fn member_count(&self, ty: Type) -> Option<u64> {
        match *self.cx.type_data(ty) {
            TypeData::Vector { len, .. } => Some(len.into()),
            _ => self.cx.member_count(ty),
        }
    }

    /// The same at all levels together. A few lines of named structures can make that vast.
    fn total_members(&mut self, ty: Type) -> u64 {
        let (cx, count) = (self.cx, self.member_count(ty).unwrap_or(0));
        if !cx.is_aggregate(ty) {
            return count;
        }
        if let Some(&known) = self.member_totals.get(&ty) {
            return known;
        }
        let inner = match (cx.struct_type(ty), cx.member_type(ty, 0)) {
            (Some(members), _) => {
                let totals = members.fields.iter().map(|&field| self.total_members(field));
                totals.fold(0, u64::saturating_add)
            }
            (_, element) => element.map_or(0, |it| self.total_members(it).saturating_mul(count)),
        };
        *self.member_totals.entry(ty).or_insert(inner.saturating_add(count))
    }

    /// Whether a value has the shape and the widths of type `ty`.
    pub(super) fn has_type(&self, value: &Datum, ty: Type) -> bool {
        match value {
            Datum::Scalar(scalar) => self.scalar_width(ty) == Some(scalar.int().width()),
            Datum::Wide(wide) => self.scalar_width(ty) == Some(wide.width),
            Datum::Poison => self.member_count(ty).is_none(),
            Datum::Opaque => self.member_count(ty).is_none() && self.scalar_width(ty).is_none(),
            Datum::Members(members) => {
                self.member_count(ty) == Some(members.len() as u64)
                    && (0..).zip(members.iter()).all(|(index, member)| {
                        self.cx.member_type(ty, index).is_some_and(|ty| self.has_type(member, ty))
                    })
            }
        }
    }

    /// Makes a vector or an aggregate of what `member` gives for each index and type.
    pub(crate) fn collect(
        &mut self,
        ty: Type,
        member: &mut dyn FnMut(&mut Self, u64, Type) -> Step<Datum>,
    ) -> Step<Datum> {
        let count = self.member_count(ty).ok_or_else(malformed)?;
        if self.total_members(ty) > MAX_MEMBERS {
            return Err(unsupported(format_args!("a value with over {MAX_MEMBERS} members")));
        }
        self.charge(count / 4)?;
        let cx = self.cx;
        (0..count)
            .map(|index| member(self, index, cx.member_type(ty, index).ok_or_else(malformed)?))
            .collect()
    }

    /// Makes a value of type `ty` from what `leaf` gives for each scalar type in it.
    pub(crate) fn build(
        &mut self,
        ty: Type,
        leaf: &mut dyn FnMut(&mut Self, Type) -> Step<Datum>,
    ) -> Step<Datum> {
        match self.member_count(ty) {
            Some(_) => self.collect(ty, &mut |machine, _, member| machine.build(member, leaf)),
            None => leaf(self, ty),
        }
    }

    pub(crate) fn poison(&mut self, ty: Type) -> Step<Datum> {
        self.build(ty, &mut |_, _| Ok(Datum::Poison))
    }

    pub(crate) fn undef(&mut self, ty: Type) -> Step<Datum> {
        self.build(ty, &mut |machine, ty| {
            Ok(match machine.scalar_width(ty) {
                Some(width) if width <= Int::MAX_WIDTH => {
                    let int = Int::new(width, u128::from_le_bytes([machine.undef_byte; 16]));
                    Scalar::from(int).opened(u128::MAX, Doubt::UNDEF).into()
                }
                Some(width) => Wide::new(0u8.into(), width, true).into(),
                None => Datum::Opaque,
            })
        })
    }

    /// The bits that hold a number or a pointer of type `ty`.
    #[inline]
    pub(crate) fn scalar_width(&self, ty: Type) -> Option<u32> {
        self.cx.int_width(ty).or_else(|| match self.cx.is_vector(ty) {
            true => None,
            false => self.cx.bit_size(ty)?.try_into().ok(),
        })
    }

    fn freeze(&mut self, value: &Datum, ty: Type) -> Step<Datum> {
        Ok(match value {
            Datum::Members(members) => {
                return self.collect(ty, &mut |machine, index, ty| {
                    machine.freeze(members.get(index as usize).ok_or_else(malformed)?, ty)
                });
            }
            Datum::Poison => {
                let undef = self.undef(ty)?;
                self.freeze(&undef, ty)?
            }
            &Datum::Scalar(mut scalar) => {
                let may_be_anything = scalar.doubt.contains(Doubt::MAYBE_POISON);
                scalar.doubt = Doubt::empty();
                scalar.opened(if may_be_anything { u128::MAX } else { 0 }, Doubt::empty()).into()
            }
            other => other.clone(),
        })
    }

    pub(crate) fn select(&mut self, flags: Flags, ty: Type, operands: &[Datum]) -> Step<Datum> {
        let [condition, if_true, if_false] = operands else { return Err(malformed()) };
        let Datum::Scalar(condition) = condition else { return self.poison(ty) };
        let (chosen, other) =
            if condition.int().is_zero() { (if_false, if_true) } else { (if_true, if_false) };
        let chosen = self.apply_fast_math(flags, ty, chosen.clone())?;
        if condition.is_sure() {
            return Ok(chosen);
        }
        let mut doubt = condition.doubt;
        other.any_leaf(&mut |leaf| {
            doubt |=
                if let Datum::Scalar(scalar) = leaf { scalar.doubt } else { Doubt::MAYBE_POISON };
            false
        });
        doubt |= if flags == Flags::NONE { Doubt::empty() } else { Doubt::MAYBE_POISON };
        Ok(chosen.blurred(doubt))
    }

    /// Gives what `access` makes of the lane that `index` picks, or poison if it picks none.
    fn at_lane(
        &mut self,
        ty: Type,
        vector: &Datum,
        index: &Datum,
        access: impl FnOnce(u32) -> Step<Datum>,
    ) -> Step<Datum> {
        let position = match index {
            Datum::Scalar(index) => index.int().to_u64(),
            Datum::Wide(index) => u64::try_from(&index.bits).ok(),
            _ => None,
        };
        match position.filter(|&position| position < vector.lanes().len() as u64) {
            Some(position) if index.is_fixed() => access(position as u32),
            Some(position) => Ok(access(position as u32)?.blurred(Doubt::MAYBE_POISON)),
            None => self.poison(ty),
        }
    }

    pub(crate) fn bitcast(&mut self, value: &Datum, from: Type, to: Type) -> Step<Datum> {
        let width = |ty| self.scalar_width(self.cx.scalar_type(ty)).ok_or_else(malformed);
        let (from_width, to_width) = (width(from)?, width(to)?);
        let unit = if (from_width | to_width) % 8 == 0 { 8 } else { 1 };
        let codec = Codec { unit, big_endian: self.cx.data_layout().big_endian };
        let mut pieces = Pieces::new();
        value.lanes().iter().for_each(|lane| codec.split(lane, from_width, &mut pieces));
        let mut lanes = pieces.chunks_exact_mut((to_width / unit) as usize);
        self.build(to, &mut |_, _| Ok(codec.join(lanes.next().ok_or_else(malformed)?, to_width)))
    }
}

fn with_member(aggregate: &Datum, path: &[u32], member: &Datum) -> Step<Datum> {
    let Some((&first, rest)) = path.split_first() else { return Ok(member.clone()) };
    let mut members = aggregate.lanes().to_vec();
    let slot = members.get_mut(first as usize).ok_or_else(malformed)?;
    *slot = with_member(slot, rest, member)?;
    Ok(Datum::Members(members.into()))
}
