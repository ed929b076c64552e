//! What a glance at an address tells: its object, whether it is null, and what it may overlap.

use lapidary_ir::{
    AllocatesSlot, Body, Def, Flags, Linkage, Name, Op, Opcode, Symbol, Symbols, Value,
};

/// How many steps are followed back from an address to its object.
const MAX_STEPS: usize = 8;

/// The bytes that an op reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Extent {
    /// An address that is not a constant distance from another.
    pub base: Value,
    /// The distance of the first byte from it.
    pub start: i64,
    /// How many bytes there are, if that is known.
    pub size: Option<u64>,
}

impl Extent {
    /// The `size` bytes at `offset` past `address`.
    pub fn new(body: &Body, address: Value, offset: u64, size: Option<u64>) -> Self {
        let found = body.offset_from_base(address);
        Self { base: found.base, start: found.bytes.wrapping_add_unsigned(offset), size }
    }

    /// Whether the two may share a byte, when both are evaluated in the same iteration of every loop.
    pub fn may_overlap(self, body: &Body, symbols: &Symbols, other: Self) -> bool {
        if self.base != other.base {
            let (ours, theirs) =
                (underlying_object(body, self.base), underlying_object(body, other.base));
            return ours == theirs || !are_distinct(body, symbols, ours, theirs);
        }
        // Small distances and sizes cannot wrap around even a 16-bit address space.
        let (Some(size @ ..0x4000), Some(other_size @ ..0x4000)) = (self.size, other.size) else {
            return true;
        };
        match other.start.checked_sub(self.start) {
            Some(gap @ 0..0x4000) => (gap as u64) < size,
            Some(gap @ -0x4000..0) => gap.unsigned_abs() < other_size,
            _ => true,
        }
    }
}

/// The address from which `address` is derived by offsets, as far as a short search shows.
pub fn underlying_object(body: &Body, address: Value) -> Value {
    let bases = std::iter::successors(Some(address), |&derived| Some(body.as_gep(derived)?.2[0]));
    bases.take(MAX_STEPS).last().unwrap_or(address)
}

/// The size in bytes of the stack slot that an op allocates.
pub fn slot_size(body: &Body, op: Op) -> Option<u64> {
    let slot = body.cx().registry().interface::<AllocatesSlot>().get(body.opcode(op))?.0(body, op)?;
    body.cx().layout(slot.element)?.size.checked_mul(slot.count)
}

fn are_distinct(body: &Body, symbols: &Symbols, first: Value, second: Value) -> bool {
    let is_slot = |object| {
        body.defining_op(object).is_some_and(|op| {
            matches!(body.opcode(op), Opcode::MEMREF_ALLOC | Opcode::MEMREF_ALLOCA)
                || slot_size(body, op).is_some()
        })
    };
    let is_variable = |object| {
        body.cx().as_symbol(object).is_some_and(|symbol| symbols[symbol].as_variable().is_some())
    };
    // What the caller passes was there before this call's slots.
    let is_param = |object| matches!(body.def(object), Def::Arg(block, _) if body.entry_of(Body::ROOT) == Some(block));
    match (is_slot(first), is_slot(second)) {
        (true, true) => true,
        (true, false) => is_variable(second) || is_param(second),
        (false, true) => is_variable(first) || is_param(first),
        (false, false) => is_variable(first) && is_variable(second),
    }
}

/// Whether `size` bytes at `address` can be read anywhere in the function, with that alignment.
pub fn is_always_readable(
    body: &Body,
    symbols: &Symbols,
    address: Value,
    size: u64,
    align: u64,
) -> bool {
    let found = body.offset_from_base(address);
    let object = match (body.defining_op(found.base), body.cx().as_symbol(found.base)) {
        (Some(op), _) if body.is_entry(body.block_of(op)) => {
            slot_size(body, op).zip(body.flags(op).align())
        }
        (_, Some(symbol)) => {
            let global = &symbols[symbol];
            let is_there = global.as_variable().is_some() && global.linkage != Linkage::ExternWeak;
            body.cx()
                .layout(global.ty)
                .filter(|_| is_there && global.thread_local.is_none())
                .map(|layout| layout.store_size)
                .zip(global.align)
        }
        _ => None,
    };
    let (Some((object_size, object_align)), Ok(start)) = (object, u64::try_from(found.bytes))
    else {
        return false;
    };
    start.saturating_add(size) <= object_size
        && object_align >= align
        && start.is_multiple_of(align)
}

/// Whether `address`, in the body of `function`, is never null unless it is poison.
pub fn is_non_null(body: &Body, symbols: &Symbols, function: Symbol, mut address: Value) -> bool {
    let cx = body.cx();
    let Some(attrs) = symbols[function].as_function().map(|function| &function.attrs) else {
        return false;
    };
    let null_is_invalid = cx.address_space(body.ty(address)) == Some(0)
        && !cx.has_attr(attrs.function, Name::NULL_POINTER_IS_VALID);
    for _ in 0..MAX_STEPS {
        match body.as_gep(address) {
            Some((flags, _, operands)) if null_is_invalid && flags.contains(Flags::INBOUNDS) => {
                address = operands[0]
            }
            _ => break,
        }
    }
    let says_so = |has: &dyn Fn(Name) -> bool| {
        has(Name::NONNULL) || null_is_invalid && has(Name::DEREFERENCEABLE)
    };
    match body.def(address) {
        Def::Arg(block, index) if body.entry_of(Body::ROOT) == Some(block) => {
            says_so(&|key| cx.has_attr(attrs.param(index as usize), key))
        }
        Def::Result(op, _) => match body.opcode(op) {
            Opcode::ALLOCA => null_is_invalid,
            Opcode::LOAD => says_so(&|key| cx.has_attr(body.notes(op), key)),
            _ => body
                .as_call(symbols, op)
                .is_some_and(|call| says_so(&|key| call.result_attr(key).is_some())),
        },
        _ => false,
    }
}
