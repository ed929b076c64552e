//! Addresses, loads and stores.

use lapidary_analysis::is_always_readable;
use lapidary_ir::{Flags, Int, NewOp, Op, Opcode, Type};
use lapidary_pass::{Rewrite, Rewriter};

use super::{Rule, pair};
use crate::edit::obstacles::is_volatile_or_atomic;

pub(super) const RULES: &[Rule] = &[
    ("join-offsets", &[Opcode::GEP], join_offsets),
    ("offset-in-bytes", &[Opcode::GEP], offset_in_bytes),
    ("subtract-addresses", &[Opcode::SUB], subtract_addresses),
    ("load-either", &[Opcode::LOAD], load_either),
    ("store-poison", &[Opcode::STORE], store_poison),
];

/// Constant steps from an address are one step, in bytes.
fn join_offsets(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (ty, (&inner, indices)) = (r.result_type(op), r.operands(op).split_first()?);
    let step = r.cx.gep_offset(ty, r.props(op), indices)?;
    if step == 0 {
        return Some(inner.into());
    }
    let (inner_flags, inner_props, inner_operands) =
        r.as_gep(inner).filter(|_| !inner.is_const())?;
    let (base, first) =
        (inner_operands[0], r.cx.gep_offset(ty, inner_props, &inner_operands[1..])?);
    let index_type = r.cx.offset_type(ty)?;
    let width = r.cx.int_width(index_type).filter(|&width| width <= 64)?;
    let total = Int::from_signed(width, first.into())
        .checked_signed(Int::from_signed(width, step.into()), i128::checked_add)?;
    let both = r.flags(op) & inner_flags;
    let flags = Flags::INBOUNDS.when(both.contains(Flags::INBOUNDS))
        | both & Flags::NUW.when(first >= 0 && step >= 0);
    let props = r.cx.byte_gep_props();
    r.set_props(op, props);
    r.morph(Opcode::GEP, flags, &[base, r.cx.int(index_type, total)])
}

/// A constant step counts bytes, so that one address has one spelling whatever type led to it.
fn offset_in_bytes(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (ty, (&base, indices)) = (r.result_type(op), r.operands(op).split_first()?);
    (indices.iter().all(|index| index.is_const())
        && r.cx.props_type(r.props(op)) != Some(Type::I8))
    .then_some(())?;
    let (step, index_type) = (r.cx.gep_offset(ty, r.props(op), indices)?, r.cx.offset_type(ty)?);
    let bytes =
        Int::from_signed(r.cx.int_width(index_type).filter(|&width| width <= 64)?, step.into());
    let props = r.cx.byte_gep_props();
    r.set_props(op, props);
    r.morph(Opcode::GEP, r.flags(op), &[base, r.cx.int(index_type, bytes)])
}

/// The distance between two addresses with the same base is the difference of their offsets.
fn subtract_addresses(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (ty, (left, right)) = (r.result_type(op), pair(r, op)?);
    let ([end], [start]) =
        r.operands_of(left, Opcode::PTRTOINT).zip(r.operands_of(right, Opcode::PTRTOINT))?;
    if !r.cx.data_layout().is_integral(r.cx.address_space(r.ty(end))?)
        || r.cx.offset_type(r.ty(end)) != Some(ty)
    {
        return None;
    }
    if let Some((_, props, &[base, bytes])) = r.as_gep(end)
        && (base, r.ty(bytes), r.cx.props_type(props)) == (start, ty, Some(Type::I8))
    {
        return Some(bytes.into());
    }
    let (end, start) = (r.offset_from_base(end), r.offset_from_base(start));
    let width = r.cx.int_width(ty).filter(|&width| width <= 64 && end.base == start.base)?;
    Some(r.cx.int(ty, Int::from_signed(width, end.bytes.wrapping_sub(start.bytes).into())).into())
}

/// Loads from both of two addresses that are always valid, and chooses between the values. That lets
/// the slots behind `std::min(a, b)` be promoted.
fn load_either(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    let (ty, flags) = (r.result_type(op), r.flags(op));
    let [condition, yes, no] = r.operands_of(r.operand(op, 0), Opcode::SELECT)?;
    let (size, align) = (r.cx.layout(ty)?.store_size, flags.align()?);
    let is_plain = !is_volatile_or_atomic(r, op) && !r.cx.is_aggregate(ty);
    let attrs = r.cx.entries(r.symbols[r.function].function_attrs());
    // A sanitizer would report the read that the program does not make.
    if !is_plain
        || attrs.iter().any(|attr| r.cx.bytes(attr.key).starts_with(b"sanitize_"))
        || ![yes, no].iter().all(|&address| is_always_readable(r, r.symbols, address, size, align))
    {
        return None;
    }
    let [yes, no] =
        [yes, no].map(|address| r.build(NewOp::new(Opcode::LOAD, ty, &[address]).flags(flags)));
    Some(r.build(NewOp::new(Opcode::SELECT, ty, &[condition, yes, no])).into())
}

/// Whatever memory holds is as good as poison.
fn store_poison(r: &mut Rewriter<'_>, op: Op) -> Option<Rewrite> {
    (!is_volatile_or_atomic(r, op) && r.cx.is_poison(r.operand(op, 0))).then(|| {
        r.erase(op);
        Rewrite::Done
    })
}
