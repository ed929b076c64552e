//! What a glance at an address tells: how it is computed, whether it is null, and whether it
//! can be read.

use lapidary_ir::{
    AllocatesSlot, Body, Context, Def, Flags, Linkage, Name, Op, Opcode, Props, Symbol, Symbols,
    TypeData, Value,
};

/// How many steps are followed back from an address to its object.
const MAX_STEPS: usize = 8;

/// What one index of a `getelementptr` adds to the address.
pub(crate) enum Offset {
    /// The bytes before a field.
    Field(u64),
    /// The index, times the size of an element.
    Elements(Value, u64),
}

/// The offset for each index of a `getelementptr`; none where a type has no fixed size.
pub(crate) fn gep_offsets(
    cx: &Context,
    props: Props,
    indices: &[Value],
) -> impl Iterator<Item = Option<Offset>> {
    let mut reached = cx.props_type(props);
    indices.iter().enumerate().map(move |(position, &index)| {
        let outer = reached?;
        let element = match cx.type_data(outer) {
            _ if position == 0 => outer,
            &TypeData::Array { element, .. } => element,
            _ => {
                let field = usize::try_from(cx.as_u64(index)?).ok()?;
                reached = cx.struct_type(outer)?.fields.get(field).copied();
                return cx.layout(outer)?.offsets.get(field).copied().map(Offset::Field);
            }
        };
        reached = Some(element);
        Some(Offset::Elements(index, cx.layout(element)?.size))
    })
}

/// The width of an integer, or of a pointer that is no more than its address, if it is 1 to 64.
pub(crate) fn arithmetic_width(body: &Body, value: Value) -> Option<u32> {
    let (cx, ty) = (body.cx(), body.ty(value));
    let width = cx.int_width(ty).or_else(|| {
        let space = cx.address_space(ty).filter(|&space| cx.data_layout().is_integral(space))?;
        let layout = cx.data_layout().pointer(space);
        (layout.bits == layout.index_bits).then_some(layout.bits)
    });
    width.filter(|width| (1..=64).contains(width))
}

/// The size in bytes of the stack slot that an op allocates.
pub fn slot_size(body: &Body, op: Op) -> Option<u64> {
    let slot = body.cx().registry().interface::<AllocatesSlot>().get(body.opcode(op))?.0(body, op)?;
    body.cx().layout(slot.element)?.size.checked_mul(slot.count)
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
