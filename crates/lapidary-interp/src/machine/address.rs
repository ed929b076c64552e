//! Arithmetic on addresses, which keeps track of the object that they belong to.

use lapidary_ir::semantics::{ScalarOp, overflowing};
use lapidary_ir::{Flags, Int, Opcode, Type, TypeData, UnnamedAddr};

use super::{Machine, PureOp};
use crate::datum::{Datum, Doubt, Scalar};
use crate::memory::{Extent, Life, ObjectId, Origin};
use crate::stop::{Step, malformed, unsupported};

impl Machine<'_> {
    /// Where an object lies, unless it is long dead.
    #[inline]
    pub(crate) fn extent(&self, id: ObjectId) -> Option<Extent> {
        match id.is_local() {
            true => self.memory.get(id).map(|object| object.extent),
            false => Some(self.world.shared(id).extent),
        }
    }

    pub(crate) fn object_at(&self, address: u64) -> Option<ObjectId> {
        self.memory.local_at(address).or_else(|| self.world.shared_at(address))
    }

    /// An address as a plain number, in which only alignment fixes any bit of a local object's.
    pub(super) fn without_object(&self, scalar: Scalar) -> Scalar {
        let Some(object) = scalar.local_object() else { return scalar.pointing_into(None) };
        let align = self.extent(object).map_or(1, |extent| extent.align);
        scalar.pointing_into(None).opened(!u128::from(align - 1), Doubt::empty())
    }

    /// Whether `len` bytes at `pointer` lie in its object.
    pub(super) fn is_inside(&self, pointer: Scalar, len: u64) -> bool {
        let extent = pointer.object.and_then(|object| self.extent(object));
        extent.is_some_and(|extent| extent.offset_of(pointer.address(), len).is_some())
    }

    /// The `result` of an op on addresses, if it does not depend on where objects lie.
    pub(super) fn compute_on_addresses(
        &self,
        op: ScalarOp,
        operands: &[Scalar],
        result: Scalar,
    ) -> Option<Scalar> {
        if !operands.iter().all(|operand| operand.is_sure()) {
            return None;
        }
        let keeps = |from: Scalar| {
            let is_whole = from.int().width() == result.int().width();
            (is_whole && op.flags == Flags::NONE).then(|| result.pointing_into(from.object))
        };
        match (op.opcode, operands) {
            (Opcode::PTRTOINT | Opcode::PTRTOADDR, &[a]) => keeps(a),
            (Opcode::INTTOPTR, &[a]) if self.is_inside(a, 0) => keeps(a),
            (Opcode::SUB, &[a, b]) if a.object == b.object => {
                (self.is_inside(a, 0) && self.is_inside(b, 0)).then_some(result)
            }
            (Opcode::ADD | Opcode::SUB, &[a, b]) if b.object.is_none() => keeps(a),
            (Opcode::ADD, &[a, b]) if a.object.is_none() => keeps(b),
            (Opcode::ICMP, &[a, b]) => {
                let open = !self.compares_alike_everywhere(op.flags, a, b);
                let may_break = open && op.flags.contains(Flags::SAMESIGN);
                let doubt = if may_break { Doubt::MAYBE_POISON } else { Doubt::empty() };
                Some(result.opened(open.into(), doubt))
            }
            _ => None,
        }
    }

    fn compares_alike_everywhere(&self, flags: Flags, a: Scalar, b: Scalar) -> bool {
        let predicate = flags.int_predicate();
        // The linker may merge globals whose address is not significant.
        let may_merge = |pointer: Scalar| match pointer.object.and_then(|id| self.extent(id)) {
            Some(Extent { origin: Origin::Global(symbol), .. }) => {
                self.program.symbols[symbol].unnamed_addr != UnnamedAddr::No
            }
            extent => extent.is_some_and(|extent| matches!(extent.origin, Origin::Label(..))),
        };
        let is_distinct = |pointer: Scalar| {
            let local = pointer.local_object().and_then(|id| self.memory.get(id));
            self.is_inside(pointer, 1) && local.is_none_or(|object| object.life == Life::Live)
        };
        let is_null = |pointer: Scalar| pointer.object.is_none() && pointer.int().is_zero();
        let inside = |pointer| is_null(pointer) || self.is_inside(pointer, 0);
        if a.object == b.object && predicate.is_equality() {
            true
        } else if a.object == b.object || is_null(a) || is_null(b) {
            (a.local_object().or(b.local_object()).is_none())
                || (inside(a) && inside(b) && !predicate.is_signed())
        } else if may_merge(a) && may_merge(b) {
            false
        } else {
            a.local_object().or(b.local_object()).is_none()
                || (predicate.is_equality() && is_distinct(a) && is_distinct(b))
        }
    }

    /// Every address space is a view of the one memory, as far as its pointers reach.
    pub(super) fn cast_address_space(&mut self, pointer: &Datum, width: u32) -> Step<Datum> {
        let Datum::Scalar(pointer) = *pointer else { return Ok(Datum::Poison) };
        let cast = pointer.with_int(pointer.int().resize(width));
        if cast.address() != pointer.address() {
            return Err(unsupported("a cast to an address space that is too small"));
        }
        // What becomes of null and of mere numbers is up to the target.
        let open = if pointer.object.is_none() { u128::MAX } else { 0 };
        Ok(cast.opened(open, Doubt::empty()).into())
    }

    pub(super) fn element_pointer(&mut self, op: PureOp, operands: &[Datum]) -> Step<Datum> {
        let element = self.cx.props_type(op.props).ok_or_else(malformed)?;
        self.lanewise(op.ty, operands, &mut |machine, ty, lanes| {
            Ok(machine
                .offset_pointer(op.flags, ty, element, lanes)?
                .map_or(Datum::Poison, Into::into))
        })
    }

    /// One lane of a `getelementptr`; `None` is poison.
    fn offset_pointer(
        &self,
        flags: Flags,
        ty: Type,
        mut element: Type,
        lanes: &[Datum],
    ) -> Step<Option<Scalar>> {
        let cx = self.cx;
        let [Datum::Scalar(base), indices @ ..] = lanes else { return Ok(None) };
        let space = cx.address_space(ty).ok_or_else(malformed)?;
        let width = cx.data_layout().pointer(space).index_bits.min(base.int().width());
        let (unsigned, signed) = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
        let checked = |opcode, a, b| {
            let wraps = |signed| overflowing(opcode, signed, a, b).is_none_or(|(_, wraps)| wraps);
            let broken = (unsigned && wraps(false)) || (signed && wraps(true));
            overflowing(opcode, false, a, b).filter(|_| !broken).map(|(result, _)| result)
        };
        let (mut pointer, mut total) = (*base, Int::new(width, 0));
        let (mut open, mut doubt) = (base.open != 0, Doubt::empty());
        for (position, index) in indices.iter().enumerate() {
            let index = match *index {
                Datum::Scalar(index) => self.without_object(index),
                Datum::Poison => return Ok(None),
                _ => return Err(malformed()),
            };
            (open, doubt) = (open || index.open != 0, doubt | index.doubt.derived());
            let (index, narrow) = (index.int(), index.int().resize_signed(width));
            let (offset, inner) = match *cx.type_data(element) {
                TypeData::Struct(_) | TypeData::Named { .. } if position > 0 => {
                    let field = index.unsigned() as u64;
                    let start = self.layout(element)?.offsets.get(field as usize);
                    let found = start.zip(cx.member_type(element, field)).ok_or_else(malformed)?;
                    (Some(narrow.with_bits((*found.0).into())), found.1)
                }
                ref outer => {
                    let inner = match *outer {
                        _ if position == 0 => element,
                        TypeData::Array { element, .. } | TypeData::Vector { element, .. } => {
                            element
                        }
                        _ => return Err(malformed()),
                    };
                    let stride = narrow.with_bits(self.layout(inner)?.size.into());
                    let truncates = index.width() > width
                        && ((signed && narrow.signed() != index.signed())
                            || (unsigned && narrow.unsigned() != index.unsigned()));
                    (checked(Opcode::MUL, narrow, stride).filter(|_| !truncates), inner)
                }
            };
            element = inner;
            let Some((offset, sum)) =
                offset.zip(offset.and_then(|o| checked(Opcode::ADD, total, o)))
            else {
                return Ok(None);
            };
            total = sum;
            match self.advance(flags, pointer, offset) {
                Some(next) => pointer = next,
                None => return Ok(None),
            }
        }
        if open && flags != Flags::NONE {
            doubt |= Doubt::MAYBE_POISON;
        }
        pointer.doubt = pointer.doubt.derived();
        Ok(Some(pointer.opened(if open { u128::MAX } else { 0 }, doubt)))
    }

    /// Adds an offset to the low bits of an address; `None` if that breaks a promise in `flags`.
    fn advance(&self, flags: Flags, pointer: Scalar, offset: Int) -> Option<Scalar> {
        if offset.is_zero() {
            return Some(pointer);
        }
        let low = pointer.int().resize(offset.width());
        let sum = low + offset;
        let carries = sum.unsigned() < low.unsigned();
        if (flags.contains(Flags::NUW) && carries)
            || (flags.contains(Flags::NSW) && carries != offset.is_negative())
        {
            return None;
        }
        let moved = pointer.with_int(pointer.int() ^ (low ^ sum).resize(pointer.int().width()));
        if flags == Flags::NONE || (self.is_inside(pointer, 0) && self.is_inside(moved, 0)) {
            return Some(moved);
        }
        let has_bounds = pointer.object.and_then(|object| self.extent(object)).is_some();
        if flags.contains(Flags::INBOUNDS) && (has_bounds || pointer.int().is_zero()) {
            return None;
        }
        Some(moved.opened(0, Doubt::MAYBE_POISON))
    }
}
