//! Allocating, loading and storing, with every check that makes an access undefined.

use lapidary_ir::{Body, Flags, Int, IntPredicate, Op, Opcode, PropsData, Type};

use super::{Machine, Promises, PureOp};
use crate::datum::{Datum, Scalar};
use crate::memory::{Byte, ByteState, Codec, Fill, Life, ObjectId, Origin, Pieces};
use crate::stop::{Step, malformed, undefined, unsupported};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

impl Access {
    pub(crate) fn verb(self) -> &'static str {
        if self == Self::Read { "read" } else { "write" }
    }
}

/// How many bytes are copied or set at a time.
const CHUNK: u64 = 1 << 12;

impl Machine<'_> {
    #[inline]
    pub(crate) fn codec(&self) -> Codec {
        Codec { unit: 8, big_endian: self.cx.data_layout().big_endian }
    }

    /// The width of a pointer in address space 0.
    pub(crate) fn pointer_bits(&self) -> u32 {
        self.cx.data_layout().pointer(0).bits.min(Int::MAX_WIDTH)
    }

    /// Makes an uninitialized object and a pointer of `bits` bits to it.
    pub(crate) fn allocate(
        &mut self,
        origin: Origin,
        size: u64,
        align: u64,
        bits: u32,
    ) -> Step<Scalar> {
        let extent = self.world.place(origin, size, align, bits)?;
        let id = self.memory.allocate(extent, Fill::Undef);
        if origin == Origin::Stack {
            self.stack.push(id);
        }
        Ok(Scalar::from(Int::new(bits, extent.base.into())).pointing_into(Some(id)))
    }

    /// Frees the stack slots after the first `len`.
    pub(crate) fn shrink_stack(&mut self, len: usize) {
        for id in self.stack.drain(len.min(self.stack.len())..) {
            self.memory.free(id);
        }
    }

    /// The object and offset of `len` bytes at `pointer`, if they may be accessed.
    #[inline]
    pub(crate) fn locate(
        &mut self,
        pointer: Scalar,
        len: u64,
        access: Access,
    ) -> Step<(ObjectId, u64)> {
        let place = self.find_bytes(pointer, len, access)?;
        self.check_permission(place.0, access).map(|()| place)
    }

    /// Like [`Self::locate`], whatever the running functions have promised.
    #[inline]
    pub(crate) fn find_bytes(
        &mut self,
        pointer: Scalar,
        len: u64,
        access: Access,
    ) -> Step<(ObjectId, u64)> {
        let verb = access.verb();
        let address = pointer.address();
        self.unsure |= pointer.object.is_none();
        let Some(id) = pointer.object.or_else(|| self.object_at(address)) else {
            return Err(match address {
                0 => undefined(format_args!("{verb} through a null pointer")),
                _ => undefined(format_args!("{verb} at {address:#x}, where no object lies")),
            });
        };
        self.touch(id)?;
        let Some(object) = self.memory.get(id).filter(|object| object.life != Life::Dead) else {
            return Err(undefined(format_args!("{verb} of an object whose lifetime has ended")));
        };
        let Some(offset) = object.extent.offset_of(address, len) else {
            let (offset, size) =
                (address.wrapping_sub(object.extent.base) as i64, object.extent.size);
            return Err(undefined(format_args!(
                "{verb} of {len} bytes at offset {offset} of an object of {size} bytes"
            )));
        };
        if access == Access::Write {
            if object.life == Life::Dormant {
                return Err(undefined("write of an object whose lifetime has ended"));
            }
            if !object.writable {
                return Err(undefined("write to constant memory"));
            }
        }
        Ok((id, offset))
    }

    /// Reads bytes that lie in the object. Input is made up to suit `ty` and its promises.
    #[inline]
    pub(crate) fn read_bytes(
        &mut self,
        (id, offset): (ObjectId, u64),
        into: &mut [Byte],
        wanted: Option<(Type, &Promises)>,
    ) -> Step {
        let object = self.memory.get(id).ok_or_else(malformed)?;
        if object.life != Life::Live {
            into.fill(Byte::POISON);
            return Ok(());
        }
        object.bytes.read(offset, into);
        let fill = object.fill;
        self.complete_bytes(fill, offset, into, wanted)
    }

    /// Replaces the unwritten among `bytes`, which start at `offset`, with what `fill` stands for.
    #[inline]
    pub(crate) fn complete_bytes(
        &mut self,
        fill: Fill,
        offset: u64,
        bytes: &mut [Byte],
        wanted: Option<(Type, &Promises)>,
    ) -> Step {
        if bytes.iter().all(|byte| byte.state != ByteState::Unwritten) {
            return Ok(());
        }
        let filling = match fill {
            Fill::Undef => Pieces::from_elem(Byte::undef(self.undef_byte), bytes.len()),
            Fill::Poison => Pieces::from_elem(Byte::POISON, bytes.len()),
            Fill::Zero => Pieces::from_elem(Byte::of(0), bytes.len()),
            Fill::Arbitrary(id, epoch) => {
                self.arbitrary_bytes((id, epoch), offset, bytes.len(), wanted)?
            }
        };
        let gaps =
            bytes.iter_mut().zip(filling).filter(|(byte, _)| byte.state == ByteState::Unwritten);
        gaps.for_each(|(byte, filling)| *byte = filling);
        Ok(())
    }

    pub(crate) fn member_offset(&self, ty: Type, index: u64) -> Step<u64> {
        let member = self.cx.member_type(ty, index).ok_or_else(malformed)?;
        Ok(match self.layout(ty)?.offsets.get(index as usize) {
            Some(&offset) => offset,
            None if self.cx.is_vector(ty) => index * self.layout(member)?.store_size,
            None => index * self.layout(member)?.size,
        })
    }

    /// The integer that holds a vector whose lanes are not whole bytes.
    fn packed_type(&self, ty: Type) -> Option<Type> {
        let lane = self.scalar_width(self.cx.scalar_type(ty)).filter(|_| self.cx.is_vector(ty))?;
        let bits = self.cx.bit_size(ty).filter(|_| lane % 8 != 0)?;
        Some(self.cx.int_type(bits.try_into().ok()?))
    }

    fn read_value(
        &mut self,
        (id, offset): (ObjectId, u64),
        ty: Type,
        promises: &Promises,
    ) -> Step<Datum> {
        if let Some(width) = self.scalar_width(ty) {
            let mut bytes = Pieces::from_elem(Byte::UNWRITTEN, width.div_ceil(8) as usize);
            self.read_bytes((id, offset), &mut bytes, Some((ty, promises)))?;
            return Ok(self.codec().join(&mut bytes, width));
        }
        if let Some(packed) = self.packed_type(ty) {
            let bits = self.read_value((id, offset), packed, &Promises::NONE)?;
            return self.bitcast(&bits, packed, ty);
        }
        self.collect(ty, &mut |machine, index, member| {
            let start = offset + machine.member_offset(ty, index)?;
            machine.read_value((id, start), member, promises)
        })
    }

    pub(crate) fn write_value(
        &mut self,
        id: ObjectId,
        offset: u64,
        ty: Type,
        value: &Datum,
    ) -> Step {
        if let Some(width) = self.scalar_width(ty) {
            let mut bytes = Pieces::new();
            self.codec().split(value, width, &mut bytes);
            return self.memory.write(id, offset, &bytes);
        }
        if let Some(packed) = self.packed_type(ty) {
            let bits = self.bitcast(value, ty, packed)?;
            return self.write_value(id, offset, packed, &bits);
        }
        // A store leaves padding undefined.
        let size = self.layout(ty)?.store_size;
        self.write_repeated(id, offset, size, Byte::undef(self.undef_byte))?;
        (0..).zip(value.lanes()).try_for_each(|(index, member)| {
            let member_type = self.cx.member_type(ty, index).ok_or_else(malformed)?;
            self.write_value(id, offset + self.member_offset(ty, index)?, member_type, member)
        })
    }

    fn write_repeated(&mut self, id: ObjectId, offset: u64, len: u64, byte: Byte) -> Step {
        self.charge(len / 16)?;
        let chunk = Pieces::from_elem(byte, len.min(CHUNK) as usize);
        (0..len).step_by(CHUNK as usize).try_for_each(|done| {
            self.memory.write(id, offset + done, &chunk[..(len - done).min(CHUNK) as usize])
        })
    }

    /// Loads a value of type `ty`.
    pub fn load(&mut self, pointer: Scalar, ty: Type) -> Step<Datum> {
        let place = self.locate(pointer, self.layout(ty)?.store_size, Access::Read)?;
        self.read_value(place, ty, &Promises::NONE)
    }

    /// Stores a value of type `ty`.
    pub fn store(&mut self, pointer: Scalar, ty: Type, value: &Datum) -> Step {
        let (id, offset) = self.locate(pointer, self.layout(ty)?.store_size, Access::Write)?;
        // Passes copy memory as wide integers, which spreads poison to its neighbours.
        self.unsure |= value.any_leaf(&mut |leaf| matches!(leaf, Datum::Poison));
        self.write_value(id, offset, ty, value)
    }

    /// Sets `len` bytes to `value`, which has eight bits.
    pub(crate) fn set_bytes(&mut self, to: Scalar, value: &Datum, len: u64) -> Step {
        if len == 0 {
            return Ok(());
        }
        let (id, offset) = self.locate(to, len, Access::Write)?;
        let mut byte = Pieces::new();
        self.codec().split(value, 8, &mut byte);
        if byte[0].bits == 0
            && value.is_fixed()
            && self.extent(id).is_some_and(|all| all.size == len)
            && len > CHUNK
        {
            self.memory.refill(id, Fill::Zero);
            return Ok(());
        }
        self.unsure |= byte[0].state == ByteState::Poison;
        self.write_repeated(id, offset, len, byte[0])
    }

    /// Copies `len` bytes. Unless they `may_overlap`, the two ranges are equal or apart.
    pub(crate) fn copy_bytes(
        &mut self,
        to: Scalar,
        from: Scalar,
        len: u64,
        may_overlap: bool,
    ) -> Step {
        if len == 0 {
            return Ok(());
        }
        let (source, start) = self.locate(from, len, Access::Read)?;
        let (target, offset) = self.locate(to, len, Access::Write)?;
        if !may_overlap && source == target && (1..len).contains(&start.abs_diff(offset)) {
            return Err(undefined("a copy between ranges that overlap"));
        }
        self.charge(len / 16)?;
        let chunks = len.div_ceil(CHUNK);
        for index in 0..chunks {
            let done = CHUNK * if offset <= start { index } else { chunks - 1 - index };
            let mut bytes = Pieces::from_elem(Byte::UNWRITTEN, (len - done).min(CHUNK) as usize);
            self.read_bytes((source, start + done), &mut bytes, None)?;
            self.memory.write(target, offset + done, &bytes)?;
        }
        Ok(())
    }

    /// The address that an op accesses, which must be as aligned as the op says.
    #[inline]
    fn aligned(&mut self, pointer: &Datum, flags: Flags, ty: Type) -> Step<Scalar> {
        let pointer = self.demand(pointer, "the address")?;
        let align = flags.align().map_or_else(|| self.layout(ty).map(|layout| layout.align), Ok)?;
        if !pointer.address().is_multiple_of(align) {
            return Err(undefined(format_args!("an access that is not aligned to {align} bytes")));
        }
        self.unsure |= self.may_be_misaligned(pointer, align);
        Ok(pointer)
    }

    /// Whether an address is aligned only by the luck of where its object lies.
    #[inline]
    pub(crate) fn may_be_misaligned(&self, pointer: Scalar, align: u64) -> bool {
        let extent = pointer.local_object().and_then(|id| self.extent(id));
        extent.is_some_and(|extent| extent.align < align)
    }

    pub(super) fn execute_access(&mut self, body: &Body, op: Op) -> Step<Datum> {
        let (ty, flags) = (body.result_type(op), body.flags(op));
        let operands = self.values(body.operands(op))?;
        match (body.opcode(op), &operands[..]) {
            (Opcode::ALLOCA, [count]) => {
                let layout =
                    self.layout(self.cx.props_type(body.props(op)).ok_or_else(malformed)?)?;
                let count = self.number(count, "the number of elements")?.to_u64();
                let size =
                    count.and_then(|count| count.checked_mul(layout.size)).unwrap_or(u64::MAX);
                let bits = self.scalar_width(ty).ok_or_else(malformed)?.min(Int::MAX_WIDTH);
                let align = flags.align().unwrap_or(layout.align);
                self.allocate(Origin::Stack, size, align, bits).map(Datum::from)
            }
            (Opcode::LOAD, [pointer]) => {
                let pointer = self.aligned(pointer, flags, ty)?;
                let len = self.layout(ty)?.store_size;
                let place = self.locate(pointer, len, Access::Read)?;
                self.note_access(body, op, place, len, Access::Read, &operands)?;
                let promises = self.promises(body.notes(op));
                let none = Promises::NONE;
                let promises = promises.as_deref().unwrap_or(&none);
                let value = self.read_value(place, ty, promises)?;
                self.enforce(promises, ty, value, "the loaded value")
            }
            (Opcode::STORE, [value, pointer]) => {
                let ty = body.ty(body.operand(op, 0));
                let pointer = self.writing(body, op, pointer, ty, &operands)?;
                self.store(pointer, ty, value).map(|()| Datum::Opaque)
            }
            (Opcode::CMPXCHG, [pointer, expected, new]) => {
                let ty = body.ty(body.operand(op, 1));
                let pointer = self.writing(body, op, pointer, ty, &operands)?;
                let old = self.load(pointer, ty)?;
                let equal = self.compare(IntPredicate::Eq, ty, &old, expected)?;
                if self.number(&equal, "the comparison of a cmpxchg")?.is_one() {
                    self.store(pointer, ty, new)?;
                }
                Ok([old, equal].into_iter().collect())
            }
            (Opcode::ATOMICRMW, [pointer, value]) => {
                let PropsData::Atomic(props) = self.cx.props_data(body.props(op)) else {
                    return Err(malformed());
                };
                let pointer = self.writing(body, op, pointer, ty, &operands)?;
                let old = self.load(pointer, ty)?;
                let operation = self.cx.text(props.operation.ok_or_else(malformed)?);
                let new = self.combine(&operation, ty, &old, value)?;
                self.store(pointer, ty, &new).map(|()| old)
            }
            (Opcode::VA_ARG, [list]) => {
                let list = self.demand(list, "the argument list")?;
                self.next_vararg(list, ty)
            }
            (Opcode::FENCE, _) => Ok(Datum::Opaque),
            _ => Err(malformed()),
        }
    }

    /// The checked address at which `op` writes a value of type `ty`.
    #[inline]
    fn writing(
        &mut self,
        body: &Body,
        op: Op,
        pointer: &Datum,
        ty: Type,
        operands: &[Datum],
    ) -> Step<Scalar> {
        let pointer = self.aligned(pointer, body.flags(op), ty)?;
        let len = self.layout(ty)?.store_size;
        let place = self.locate(pointer, len, Access::Write)?;
        self.note_access(body, op, place, len, Access::Write, operands)?;
        Ok(pointer)
    }

    pub(crate) fn compare(
        &mut self,
        predicate: IntPredicate,
        ty: Type,
        a: &Datum,
        b: &Datum,
    ) -> Step<Datum> {
        let flags = Flags::NONE.with_int_predicate(predicate);
        let op =
            PureOp { flags, ..PureOp::plain(Opcode::ICMP, self.cx.with_scalar_type(ty, Type::I1)) };
        self.compute(op, &[a.clone(), b.clone()], &|_| ty)
    }

    /// What an `atomicrmw` or a reduction with that operation makes of two values.
    pub(crate) fn combine(
        &mut self,
        operation: &str,
        ty: Type,
        old: &Datum,
        value: &Datum,
    ) -> Step<Datum> {
        let both = [old.clone(), value.clone()];
        let cx = self.cx;
        let mut apply = |opcode, operands: &[Datum]| self.apply(opcode, ty, ty, operands);
        let opcode = match operation {
            "xchg" => return Ok(value.clone()),
            "max" => Opcode::SMAX,
            "min" => Opcode::SMIN,
            "fmax" => Opcode::MAXNUM,
            "fmin" => Opcode::MINNUM,
            "fmaximum" => Opcode::MAXIMUM,
            "fminimum" => Opcode::MINIMUM,
            "usub_sat" => Opcode::USUB_SAT,
            "nand" | "uinc_wrap" | "udec_wrap" | "usub_cond" => {
                let width = cx.int_width(ty).filter(|&width| width <= Int::MAX_WIDTH);
                let width = width.ok_or_else(malformed)?;
                let number = |value| Datum::from(Int::from_signed(width, value));
                let below = apply(Opcode::ADD, &[old.clone(), number(-1)])?;
                let (tested, if_less, otherwise) = match operation {
                    "uinc_wrap" => (old, apply(Opcode::ADD, &[old.clone(), number(1)])?, number(0)),
                    "udec_wrap" => (&below, below.clone(), value.clone()),
                    "usub_cond" => (old, old.clone(), apply(Opcode::SUB, &both)?),
                    _ => {
                        let common = apply(Opcode::AND, &both)?;
                        return apply(Opcode::XOR, &[common, number(-1)]);
                    }
                };
                let is_less = self.compare(IntPredicate::Ult, ty, tested, value)?;
                return self.select(Flags::NONE, ty, &[is_less, if_less, otherwise]);
            }
            name => {
                cx.registry().opcode(name).ok_or_else(|| unsupported(format_args!("`{name}`")))?
            }
        };
        apply(opcode, &both)
    }
}
