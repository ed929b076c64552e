//! Building the built-in ops that move bytes: loads, stores, addresses and reinterpretations.

use lapidary_ir::{
    Attr, Body, Constant, Context, Flags, Int, Name, NewOp, Op, Opcode, Point, Symbols, Type, Value,
};

use super::intrinsics::{Aligned, Site};

/// The alignment of the address `offset` bytes past one with `align`.
pub(crate) fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// The pointer argument of a call at `position`, with the alignment that is stated for it.
pub(crate) fn aligned_argument(
    body: &Body,
    symbols: &Symbols,
    call: Op,
    position: usize,
) -> Aligned {
    let stated = body.as_call(symbols, call).and_then(|call| call.arg_attr(position, Name::ALIGN));
    let align = if let Some(Attr::Int(align)) = stated { align } else { 1 };
    Aligned { address: body.operand(call, position + 1), align }
}

/// Adds ops at one place, folding those on constants.
pub(crate) struct Builder<'a> {
    body: &'a mut Body,
    cx: &'a Context,
    site: Site,
}

impl<'a> Builder<'a> {
    /// Builds just before `op`, at its place in the source.
    pub(crate) fn before(body: &'a mut Body, cx: &'a Context, op: Op) -> Self {
        Self::at(body, cx, Site::before(op))
    }

    pub(crate) fn at(body: &'a mut Body, cx: &'a Context, site: Site) -> Self {
        Self { body, cx, site }
    }

    pub(crate) fn build(&mut self, new: NewOp<'_>) -> Value {
        self.body.insert_or_fold(self.site.at, new.located_like(self.body, self.site.like))
    }

    pub(crate) fn op(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.build(NewOp::new(opcode, ty, operands))
    }

    pub(crate) fn load(&mut self, ty: Type, from: Aligned) -> Value {
        let flags = Flags::NONE.with_align(from.align);
        self.build(NewOp::new(Opcode::LOAD, ty, &[from.address]).flags(flags))
    }

    pub(crate) fn store(&mut self, value: Value, to: Aligned) -> Value {
        let flags = Flags::NONE.with_align(to.align);
        self.build(NewOp::new(Opcode::STORE, Type::VOID, &[value, to.address]).flags(flags))
    }

    /// The address `bytes` past `base`.
    pub(crate) fn offset(&mut self, base: Value, bytes: i64, flags: Flags) -> Value {
        if bytes == 0 {
            return base;
        }
        let (cx, ty) = (self.cx, self.body.ty(base));
        let operands = [base, cx.uint(cx.offset_type(ty).unwrap_or(Type::I64), bytes as u64)];
        self.build(NewOp::new(Opcode::GEP, ty, &operands).flags(flags).props(cx.byte_gep_props()))
    }

    /// The address `bytes` further into the same object.
    pub(crate) fn inside(&mut self, start: Aligned, bytes: u64) -> Aligned {
        let address = self.offset(start.address, bytes as i64, Flags::INBOUNDS);
        Aligned { address, align: align_at(start.align, bytes) }
    }

    /// Reinterprets the bits of a value, dropping high ones or adding zeros as the sizes need.
    pub(crate) fn convert(&mut self, mut value: Value, to: Type) -> Value {
        let (cx, from) = (self.cx, self.body.ty(value));
        let is_pointer = |ty| cx.address_space(ty).is_some();
        let (from_bits, to_bits) =
            (cx.bit_size(from).unwrap_or(0) as u32, cx.bit_size(to).unwrap_or(0) as u32);
        if from == to {
            return value;
        }
        if from_bits == to_bits && !is_pointer(from) && !is_pointer(to) {
            return self.op(Opcode::BITCAST, to, &[value]);
        }
        let steps = [
            (
                if is_pointer(from) { Opcode::PTRTOINT } else { Opcode::BITCAST },
                cx.int_type(from_bits),
            ),
            (if from_bits < to_bits { Opcode::ZEXT } else { Opcode::TRUNC }, cx.int_type(to_bits)),
            (if is_pointer(to) { Opcode::INTTOPTR } else { Opcode::BITCAST }, to),
        ];
        for (opcode, ty) in steps {
            if self.body.ty(value) != ty {
                value = self.op(opcode, ty, &[value]);
            }
        }
        value
    }

    /// The value of type `ty` whose `size` bytes are all `byte`.
    pub(crate) fn repeat_byte(&mut self, byte: Value, size: u64, ty: Type) -> Value {
        if self.cx.is_zero(byte) {
            return self.cx.zero(ty);
        }
        let wide = self.cx.int_type(8 * size as u32);
        let ones = match 8 * size as u32 {
            bits @ ..=Int::MAX_WIDTH => self.cx.int(wide, Int::new(bits, u128::MAX / 0xff)),
            _ => {
                let digit =
                    |index: u64| (u64::MAX / 0xff) >> (8 * (8 * index + 8).saturating_sub(size));
                self.cx
                    .constant(wide, Constant::WideInt((0..size.div_ceil(8)).map(digit).collect()))
            }
        };
        let byte = self.convert(byte, wide);
        let repeated = if size == 1 { byte } else { self.op(Opcode::MUL, wide, &[byte, ones]) };
        self.convert(repeated, ty)
    }
}

/// A slot of type `ty` in the frame.
pub(crate) fn allocate_slot(body: &mut Body, ty: Type, align: u64) -> Option<Value> {
    let (cx, entry) = (body.cx(), body.entry_of(Body::ROOT)?);
    let (one, pointer) = ([cx.uint(Type::I32, 1)], cx.ptr_type(cx.data_layout().alloca_space));
    let new = NewOp::new(Opcode::ALLOCA, pointer, &one).flags(Flags::NONE.with_align(align));
    let new = new.props(cx.props(lapidary_ir::PropsData::Type(ty)));
    Some(body.insert_value(Point::Start(entry), new))
}
