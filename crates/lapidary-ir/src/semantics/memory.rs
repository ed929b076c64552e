//! Reading one constant's bits as another type: bitcasts, and loads from constant memory.

use std::ops::Range;

use super::Number;
use super::fold::MAX_MEMBERS;
use crate::{Constant, Context, Int, Type, TypeData, Value};

impl Context {
    /// What a load of `ty` finds `offset` bytes into memory that holds the constant `stored`.
    ///
    /// Gives `None` for a load that leaves the constant or takes an address apart.
    pub fn read_constant(&self, stored: Value, offset: u64, ty: Type) -> Option<Value> {
        let size = self.layout(ty)?.store_size;
        if offset.checked_add(size)? > self.layout(self.constant_type(stored)?)?.size {
            return None;
        }
        self.read_within(stored, offset, ty, &mut { MAX_MEMBERS })
    }

    /// Reads in bounds. `budget` limits how many members, at any depth, are read one by one.
    fn read_within(&self, stored: Value, offset: u64, ty: Type, budget: &mut u64) -> Option<Value> {
        *budget = budget.checked_sub(1)?;
        let size = self.layout(ty)?.store_size;
        let (stored, offset) = self.innermost(stored, offset, size, ty)?;
        if offset == 0 && self.constant_type(stored)? == ty {
            return Some(stored);
        }
        if let Some(uniform) = self.uniform_as(stored, ty) {
            return Some(uniform);
        }
        if self.member_count(ty).is_some() {
            return self.collect_members(ty, |index| {
                let start = offset + self.member_offset(ty, index)?;
                self.read_within(stored, start, self.member_type(ty, index)?, budget)
            });
        }
        let width = Number::of(self, ty).filter(|_| !self.is_pair_of_doubles(ty))?.width();
        let mut bits = 0;
        for index in 0..size {
            let byte = self.byte_of(stored, offset + index)?;
            bits |= u128::from(byte) << (8 * self.significance(index, size));
        }
        // Only a store of the same type defines the bits that fill up an odd width.
        let number = Some(Int::new(width, bits)).filter(|number| number.unsigned() == bits)?;
        self.scalar_with_bits(ty, number)
    }

    /// The same constant in another type, if it is zero, `undef` or poison throughout.
    fn uniform_as(&self, value: Value, ty: Type) -> Option<Value> {
        match self.as_constant(value) {
            Some(Constant::Undef) => Some(self.undef(ty)),
            Some(Constant::Poison) => Some(self.poison(ty)),
            _ => (self.is_zero(value) && self.layout(ty).is_some()).then(|| self.zero(ty)),
        }
    }

    /// Descends to the smallest member that holds `size` bytes at `offset`, or one of type `wanted`.
    fn innermost(
        &self,
        mut value: Value,
        mut offset: u64,
        size: u64,
        wanted: Type,
    ) -> Option<(Value, u64)> {
        loop {
            let ty = self.constant_type(value)?;
            let inner = self.member_at(ty, offset).filter(|(_, span)| offset + size <= span.end);
            match inner.and_then(|(index, span)| Some((self.member(value, index)?, span))) {
                Some((member, span)) if offset != 0 || ty != wanted => {
                    (value, offset) = (member, offset - span.start);
                }
                _ => return Some((value, offset)),
            }
        }
    }

    /// The distance between the elements of an array, or of a vector whose lanes are whole bytes.
    fn stride(&self, ty: Type) -> Option<u64> {
        match *self.type_data(ty) {
            TypeData::Array { element, .. } => Some(self.layout(element)?.size),
            TypeData::Vector { element, scalable: false, .. } => {
                self.bit_size(element).filter(|bits| bits % 8 == 0).map(|bits| bits / 8)
            }
            _ => None,
        }
    }

    fn member_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match self.stride(ty) {
            Some(stride) => Some(stride * index),
            None => self.layout(ty)?.offsets.get(index as usize).copied(),
        }
    }

    /// The last member that starts at or before `offset`, and the bytes that it covers.
    fn member_at(&self, ty: Type, offset: u64) -> Option<(u64, Range<u64>)> {
        let index = match self.stride(ty) {
            Some(stride) => offset.checked_div(stride)?,
            None => {
                let offsets = &self.layout(ty)?.offsets;
                offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64
            }
        };
        let size = self.layout(self.member_type(ty, index)?)?.store_size;
        let start = self.member_offset(ty, index)?;
        Some((index, start..start + size))
    }

    /// The weight of the part at `index` in memory, among `count` parts of one number.
    fn significance(&self, index: u64, count: u64) -> u64 {
        if self.data_layout().big_endian { count - 1 - index } else { index }
    }

    /// One byte of a constant. Padding, `undef` and poison may be anything, and are zero.
    fn byte_of(&self, stored: Value, offset: u64) -> Option<u8> {
        let (value, offset) = self.innermost(stored, offset, 1, Type::I8)?;
        let ty = self.constant_type(value)?;
        let size = self.layout(ty)?.store_size;
        if offset >= size || self.is_aggregate(ty) || self.is_zero(value) {
            return Some(0);
        }
        let Some(bits) = self.lane_bits(value)?.filter(|_| !self.is_undef(value)) else {
            return Some(0);
        };
        let is_plain = bits.width() % 8 == 0 && !self.is_pair_of_doubles(ty);
        is_plain
            .then(|| bits.shift_right(8 * self.significance(offset, size) as u32).unsigned() as u8)
    }

    /// The order of that type's halves does not follow the order of bytes.
    fn is_pair_of_doubles(&self, ty: Type) -> bool {
        self.float_kind(self.scalar_type(ty)) == Some(crate::FloatKind::DoubleDouble)
    }

    pub(super) fn fold_bitcast(&self, value: Value, ty: Type) -> Option<Value> {
        let from = self.constant_type(value)?;
        if from == ty {
            return Some(value);
        }
        if let Some(uniform) = self.uniform_as(value, ty) {
            return Some(uniform);
        }
        if self.is_pair_of_doubles(from) || self.is_pair_of_doubles(ty) {
            return None;
        }
        let lane_count = |ty| if self.is_vector(ty) { self.member_count(ty) } else { Some(1) };
        let (from_count, to_count) = (lane_count(from)?, lane_count(ty)?);
        let from_width = u64::from(Number::of(self, from)?.width());
        let to_width = Number::of(self, ty)?.width();
        if from_count * from_width != to_count * u64::from(to_width) {
            return None;
        }
        // Both sides are one long number, cut into lanes.
        let lane = |index| {
            let start = self.significance(index, to_count) * u64::from(to_width);
            let (mut bits, mut filled) = (0, 0);
            while filled < u64::from(to_width) {
                let (part, skipped) =
                    ((start + filled) / from_width, (start + filled) % from_width);
                let source = match self.is_vector(from) {
                    true => self.member(value, self.significance(part, from_count))?,
                    false => value,
                };
                let Some(source) = self.lane_bits(source)? else {
                    return Some(self.poison(self.scalar_type(ty)));
                };
                bits |= source.unsigned() >> skipped << filled;
                filled += from_width - skipped;
            }
            self.scalar_with_bits(self.scalar_type(ty), Int::new(to_width, bits))
        };
        if self.is_vector(ty) { self.collect_members(ty, lane) } else { lane(0) }
    }
}
