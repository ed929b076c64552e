//! Constant addresses, and what constant memory holds.

use crate::{Body, Constant, Flags, Linkage, Op, Props, Symbols, Value};

pub(super) fn gep(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, ty) = (body.cx(), body.result_type(op));
    let (&base, indices) = operands.split_first()?;
    if body.ty(base) != ty {
        return None;
    }
    if indices.iter().all(|&index| cx.is_zero(index)) {
        return Some(base);
    }
    if !base.is_const() {
        return None;
    }
    let inner = body.offset_from_base(base);
    if !matches!(cx.as_constant(inner.base)?, Constant::Symbol(_) | Constant::Zero) {
        return None;
    }
    let bytes = cx.gep_offset(ty, body.props(op), indices)?.checked_add(inner.bytes)?;
    // The sum of two steps is kept inside the object only as far as it fits the offset's width.
    let fits = i32::try_from(bytes).is_ok() && cx.bit_size(cx.offset_type(ty)?)? >= 32;
    let in_bounds = fits && inner.in_bounds && body.flags(op).contains(Flags::INBOUNDS);
    cx.offset_constant(inner.base, bytes, Flags::INBOUNDS.when(in_bounds))
}

pub(super) fn load(body: &Body, symbols: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    if !operands[0].is_const()
        || body.flags(op).contains(Flags::VOLATILE)
        || body.props(op) != Props::NONE
    {
        return None;
    }
    let address = body.offset_from_base(operands[0]);
    let content = symbols.constant_content(body.cx().as_symbol(address.base)?)?;
    body.cx().read_constant(content, address.bytes.try_into().ok()?, body.result_type(op))
}

impl Symbols {
    /// What a variable holds throughout every run of the program.
    pub fn constant_content(&self, symbol: crate::Symbol) -> Option<Value> {
        let variable = self[symbol].as_variable()?;
        let is_final = !self.is_interposable(symbol) && self[symbol].linkage != Linkage::Appending;
        variable
            .initializer
            .filter(|_| variable.constant && !variable.externally_initialized && is_final)
    }
}
