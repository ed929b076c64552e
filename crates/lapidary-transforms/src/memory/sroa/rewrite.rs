//! Gives each part a slot of its own, and restates every access in terms of those.

use lapidary_ir::{
    Body, Context, DebugKind, DebugRecordData, Flags, NewOp, Op, Opcode, Point, PropsData, Symbols,
    Type, Value,
};

use super::accesses::{Kind, SlotAccess, SlotUses};
use super::parts::{Part, covered, members};
use crate::edit::builder::{Builder, align_at, aligned_argument};
use crate::edit::intrinsics::{self, Aligned, Site};

/// Replaces a slot by one for each part that needs storage, and returns the ops that allocate those.
pub(super) fn split(
    body: &mut Body,
    symbols: &Symbols,
    slot: Op,
    uses: &SlotUses,
    parts: &[Part],
) -> Vec<Op> {
    let cx = symbols.cx();
    let whole =
        Aligned { address: body.result(slot), align: body.flags(slot).align().unwrap_or(1) };
    let homes: Vec<Option<Aligned>> = parts
        .iter()
        .map(|part| part.is_needed.then(|| allocate(body, cx, slot, whole, part)))
        .collect();
    declare_fragments(body, uses, parts, &homes);
    for access in &uses.accesses {
        Splitter { body, symbols, cx, parts, homes: &homes, at: access.op }.rewrite(access);
    }
    for &marker in &uses.markers {
        let mut operands = body.operands(marker).to_vec();
        // Without any markers a slot lives throughout, which is always safe.
        for (part, home) in parts.iter().zip(&homes).filter(|_| !uses.has_inner_marker) {
            let (Some(home), [_, size @ .., address]) = (home, &mut operands[..]) else { continue };
            *address = home.address;
            size.iter_mut().for_each(|size| *size = cx.uint(body.ty(*size), part.end - part.start));
            let new = NewOp::new(Opcode::CALL, Type::VOID, &operands)
                .props(without_param_attrs(body, marker));
            body.insert(Point::Before(marker), new.located_like(body, marker));
        }
        body.erase(marker);
    }
    uses.addresses.iter().rev().for_each(|&(op, _)| body.erase(op));
    homes.iter().flatten().filter_map(|home| body.defining_op(home.address)).collect()
}

fn without_param_attrs(body: &Body, call: Op) -> lapidary_ir::Props {
    let plain = body
        .cx()
        .call_props(body.props(call))
        .map(|old| lapidary_ir::CallProps::plain(old.signature));
    plain.map_or(body.props(call), |plain| body.cx().props(PropsData::Call(plain)))
}

fn allocate(body: &mut Body, cx: &Context, slot: Op, whole: Aligned, part: &Part) -> Aligned {
    let ty = part.ty.unwrap_or_else(|| {
        cx.intern_type(lapidary_ir::TypeData::Array {
            element: Type::I8,
            len: part.end - part.start,
        })
    });
    let align = align_at(whole.align, part.start);
    let pointer = Some(body.result_type(slot))
        .filter(|&ty| cx.address_space(ty).is_some())
        .unwrap_or(Type::PTR);
    let count = [cx.uint(Type::I32, 1)];
    let new = NewOp::new(Opcode::ALLOCA, pointer, &count)
        .flags(Flags::NONE.with_align(align))
        .props(cx.props(PropsData::Type(ty)));
    let address = body.insert_value(Point::Before(slot), new.located_like(body, slot));
    let name = body
        .value_name(whole.address)
        .map(|name| cx.name([cx.bytes(name), format!(".{}", part.start).as_bytes()].concat()));
    body.set_value_name(address, name);
    Aligned { address, align }
}

/// Declares each part as a fragment of the source variables that lived in the slot.
fn declare_fragments(body: &mut Body, uses: &SlotUses, parts: &[Part], homes: &[Option<Aligned>]) {
    let Some(&(slot, _)) = uses.addresses.first() else { return };
    let records = uses.addresses.iter().flat_map(|&(op, offset)| {
        body.debug_users(body.result(op)).map(move |record| (record, offset))
    });
    for (record, offset) in records.collect::<Vec<_>>() {
        let data = body.debug_record(record);
        if data.kind != DebugKind::Declare {
            continue;
        }
        body.erase_debug_record(record);
        let Some(([], fragment)) =
            data.expression.map(|expression| body.cx().split_fragment(expression))
        else {
            continue;
        };
        let Some(total) = body.cx().variable_bits(data.subject) else { continue };
        let (first, size) = fragment.unwrap_or((0, total));
        for (part, home) in parts.iter().zip(homes) {
            let (Some(home), Some(start)) = (home, part.start.checked_add_signed(-offset)) else {
                continue;
            };
            let (start, bits) =
                (start.saturating_mul(8), (part.end - part.start).saturating_mul(8));
            if start.saturating_add(bits) <= size {
                let fragment = (bits != total).then_some((first.saturating_add(start), bits));
                let expression = Some(body.cx().debug_expression(&[], fragment));
                body.add_debug_record(
                    Point::After(slot),
                    DebugRecordData { expression, ..data },
                    &[home.address],
                );
            }
        }
    }
}

struct Splitter<'a> {
    body: &'a mut Body,
    symbols: &'a Symbols,
    cx: &'a Context,
    parts: &'a [Part],
    homes: &'a [Option<Aligned>],
    /// The access being replaced.
    at: Op,
}

impl Splitter<'_> {
    fn rewrite(&mut self, access: &SlotAccess) {
        let op = access.op;
        match access.kind {
            Kind::Load(ty) => {
                let value = self.read(ty, access.start);
                self.body.replace_all_uses(self.body.result(op), value);
            }
            Kind::Store(_) => {
                let accesses = self.cx.registry().interface::<lapidary_ir::Accesses>();
                let stored = accesses
                    .get(self.body.opcode(op))
                    .and_then(|access| access.0(self.body, op)?.stored);
                self.write(stored.expect("the op was found to write"), access.start);
            }
            _ => covered(self.parts, access.start, access.end)
                .for_each(|index| self.transfer(access, index)),
        }
        self.body.erase(op);
    }

    fn builder(&mut self) -> Builder<'_> {
        Builder::before(self.body, self.cx, self.at)
    }

    /// The address `offset` bytes past the argument at `position` of a copy.
    fn other_end(&mut self, copy: Op, position: usize, offset: u64) -> Aligned {
        let start = aligned_argument(self.body, self.symbols, copy, position);
        self.builder().inside(start, offset)
    }

    fn bytes_of(&self, ty: Type) -> u64 {
        self.cx.layout(ty).map_or(0, |layout| layout.store_size)
    }

    /// The members of a value at `start`, if it has to be taken apart along them.
    fn members_to_split(&self, ty: Type, start: u64) -> Option<Vec<(Type, u64)>> {
        let spans_parts = covered(self.parts, start, start + self.bytes_of(ty)).len() > 1;
        (self.cx.is_aggregate(ty) || spans_parts && self.cx.is_vector(ty))
            .then(|| members(self.cx, ty))
            .flatten()
    }

    /// How far up a part lies in the integer made of the bytes from `start` to `end`.
    fn shift_of(&self, part: &Part, start: u64, end: u64, ty: Type) -> Option<Value> {
        let bytes =
            if self.cx.data_layout().big_endian { end - part.end } else { part.start - start };
        (bytes > 0).then(|| self.cx.uint(ty, 8 * bytes))
    }

    fn read(&mut self, ty: Type, start: u64) -> Value {
        let cx = self.cx;
        if let Some(members) = self.members_to_split(ty, start) {
            let mut whole = if members.is_empty() { cx.zero(ty) } else { cx.poison(ty) };
            for (index, (member, offset)) in (0u32..).zip(members) {
                let member = self.read(member, start + offset);
                whole = match cx.is_vector(ty) {
                    true => self.builder().op(
                        Opcode::INSERTELEMENT,
                        ty,
                        &[whole, member, cx.uint(Type::I64, index.into())],
                    ),
                    false => self.builder().build(
                        NewOp::new(Opcode::INSERTVALUE, ty, &[whole, member])
                            .props(cx.props(PropsData::Path([index].into()))),
                    ),
                };
            }
            return whole;
        }
        let end = start + self.bytes_of(ty);
        let indices = covered(self.parts, start, end);
        let mut pieced = None;
        for index in indices.clone() {
            let (Some(home), Some(held)) = (self.homes[index], self.parts[index].ty) else {
                continue;
            };
            let piece = self.builder().load(held, home);
            if indices.len() == 1 {
                return self.builder().convert(piece, ty);
            }
            let wide = cx.int_type(8 * (end - start) as u32);
            let mut piece = self.builder().convert(piece, wide);
            if let Some(shift) = self.shift_of(&self.parts[index], start, end, wide) {
                piece = self
                    .builder()
                    .build(NewOp::new(Opcode::SHL, wide, &[piece, shift]).flags(Flags::NUW));
            }
            pieced = Some(pieced.map_or(piece, |low| {
                self.builder()
                    .build(NewOp::new(Opcode::OR, wide, &[low, piece]).flags(Flags::DISJOINT))
            }));
        }
        match pieced {
            Some(pieced) => self.builder().convert(pieced, ty),
            None if self.body.spelling() == lapidary_ir::Spelling::Llvm => cx.undef(ty),
            None => cx.poison(ty),
        }
    }

    fn write(&mut self, value: Value, start: u64) {
        let (cx, ty) = (self.cx, self.body.ty(value));
        if let Some(members) = self.members_to_split(ty, start) {
            for (index, (member, offset)) in (0u32..).zip(members) {
                let member = match cx.is_vector(ty) {
                    true => self.builder().op(
                        Opcode::EXTRACTELEMENT,
                        member,
                        &[value, cx.uint(Type::I64, index.into())],
                    ),
                    false => self.builder().build(
                        NewOp::new(Opcode::EXTRACTVALUE, member, &[value])
                            .props(cx.props(PropsData::Path([index].into()))),
                    ),
                };
                self.write(member, start + offset);
            }
            return;
        }
        let end = start + self.bytes_of(ty);
        let indices = covered(self.parts, start, end);
        let value = if indices.len() > 1 {
            self.builder().convert(value, cx.int_type(8 * (end - start) as u32))
        } else {
            value
        };
        for index in indices {
            let (Some(home), Some(held)) = (self.homes[index], self.parts[index].ty) else {
                continue;
            };
            let wide = self.body.ty(value);
            let shift = self.shift_of(&self.parts[index], start, end, wide);
            let piece =
                shift.map_or(value, |shift| self.builder().op(Opcode::LSHR, wide, &[value, shift]));
            let piece = self.builder().convert(piece, held);
            self.builder().store(piece, home);
        }
    }

    /// Does to one part what a copy or a fill does to it.
    fn transfer(&mut self, access: &SlotAccess, index: usize) {
        let (part, op) = (&self.parts[index], access.op);
        // Copying out bytes that were never written may leave the target as it is.
        let Some(home) = self.homes[index] else { return };
        let (size, site) = (part.end - part.start, Site { at: Point::Before(op), like: op });
        if access.kind == Kind::Fill {
            let byte = self.body.operand(op, 2);
            return match part.ty {
                Some(ty) => {
                    let filled = self.builder().repeat_byte(byte, size, ty);
                    self.builder().store(filled, home);
                }
                None => intrinsics::memset(self.body, self.symbols, site, home, byte, size),
            };
        }
        let other =
            self.other_end(op, usize::from(access.kind == Kind::CopyIn), part.start - access.start);
        let (to, from) = if access.kind == Kind::CopyIn { (home, other) } else { (other, home) };
        match part.ty {
            Some(ty) => {
                let value = self.builder().load(ty, from);
                self.builder().store(value, to);
            }
            None => intrinsics::memcpy(self.body, self.symbols, site, to, from, size),
        }
    }
}
