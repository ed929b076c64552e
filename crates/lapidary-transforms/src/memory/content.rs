//! What a write leaves in a place, and how a read of that place is computed from it.

use lapidary_analysis::{
    Alias, AliasAnalysis, Allocation, BulkOp, Iteration, Location, MemoryState,
};
use lapidary_ir::{Body, Context, Dict, Intrinsic, Name, Op, Opcode, Spelling, Type, Value};

use crate::edit::builder::Builder;

/// The widest value, in bytes, that is taken apart or put together.
const MAX_BYTES: u64 = 16;

/// Where the value of a read comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Content {
    /// It exists.
    Value(Value),
    /// This earlier read gave it, or bytes that start with it.
    Loaded(Op),
    /// It starts `offset` bytes into the value that `write` stores.
    Part { write: Op, value: Value, offset: u64 },
    /// It is the byte that `write` fills memory with, repeated.
    Repeated { write: Op, byte: Value },
}

/// The size of a type whose values are nothing but their bytes.
fn plain_size(cx: &Context, ty: Type) -> Option<u64> {
    let size = cx.layout(ty)?.store_size;
    let is_plain = match cx.address_space(cx.scalar_type(ty)) {
        Some(space) => !cx.is_vector(ty) && cx.data_layout().is_integral(space),
        None => cx.bit_size(cx.scalar_type(ty))?.is_power_of_two() || !cx.is_vector(ty),
    };
    let is_pair = cx.float_kind(ty) == Some(lapidary_ir::FloatKind::DoubleDouble);
    (is_plain && !is_pair && size <= MAX_BYTES && cx.bit_size(ty)? == 8 * size).then_some(size)
}

impl Content {
    /// What a read of `ty` finds at a place in a state, if the op that made the state says so.
    pub(super) fn in_state(
        body: &Body,
        aliases: &AliasAnalysis<'_>,
        state: MemoryState,
        location: Location,
        ty: Type,
    ) -> Option<Self> {
        let cx = body.cx();
        if is_undefined(body, aliases, state, location) {
            return Some(Self::Value(cx.undef(ty)));
        }
        let MemoryState::Write(write) = state else { return None };
        if let Some(value) = aliases.access(body, write).and_then(|access| access.stored) {
            return Self::stored(body, aliases, write, value, location, ty);
        }
        let can_be_bytes = || body.spelling() == Spelling::Llvm && plain_size(cx, ty).is_some();
        let Some(bulk) = BulkOp::of(body, aliases.symbols(), write) else {
            let allocation = Allocation::of(body, aliases.symbols(), aliases.function(), write)?;
            let is_inside = aliases.object(body, location.base) == body.result(write);
            return (is_inside && allocation.zeroed && can_be_bytes())
                .then(|| Self::Value(cx.zero(ty)));
        };
        let offset = location.offset_in(bulk.target(body))?;
        match bulk.source(body) {
            None => can_be_bytes().then_some(Self::Repeated { write, byte: bulk.from }),
            Some(source) => {
                let content = aliases.symbols().constant_content(cx.as_symbol(source.base)?)?;
                let start = u64::try_from(source.start).ok()?.checked_add(offset)?;
                cx.read_constant(content, start, ty).map(Self::Value)
            }
        }
    }

    fn stored(
        body: &Body,
        aliases: &AliasAnalysis<'_>,
        write: Op,
        value: Value,
        location: Location,
        ty: Type,
    ) -> Option<Self> {
        let (cx, written) = (body.cx(), aliases.location(body, write)?);
        let is_same = aliases.alias(body, written, location, Iteration::Same) == Alias::Must;
        if is_same && body.ty(value) == ty {
            return Some(Self::Value(value));
        }
        let offset = if is_same { 0 } else { location.offset_in(written)? };
        if body.spelling() != Spelling::Llvm || body.opcode(write) != Opcode::STORE {
            return None;
        }
        let (size, whole) = (plain_size(cx, ty)?, plain_size(cx, body.ty(value)));
        if value.is_const() && (whole.is_some() || cx.is_aggregate(body.ty(value))) {
            return cx.read_constant(value, offset, ty).map(Self::Value);
        }
        // One lane that is poison would spoil the bits of the others.
        let keeps_poison_apart =
            size == whole? && !cx.is_vector(ty) || !cx.is_vector(body.ty(value));
        let is_pointer = |ty| cx.address_space(ty).is_some();
        let changes_space = is_pointer(ty) && is_pointer(body.ty(value));
        (keeps_poison_apart && !changes_space).then_some(Self::Part { write, value, offset })
    }

    /// The value that stands for a read of `ty` with these notes. Any ops that it takes go before the write.
    pub(super) fn build(self, body: &mut Body, cx: &Context, ty: Type, notes: Dict) -> Value {
        let size = |ty| plain_size(cx, ty).unwrap_or(0);
        match self {
            Self::Value(value) => value,
            Self::Loaded(earlier) if body.result_type(earlier) != ty => {
                weaken_notes(body, earlier, Dict::EMPTY);
                let write = body.next_op(earlier).expect("a load does not end its block");
                Self::Part { write, value: body.result(earlier), offset: 0 }
                    .build(body, cx, ty, notes)
            }
            Self::Loaded(earlier) => {
                weaken_notes(body, earlier, notes);
                body.result(earlier)
            }
            Self::Repeated { write, byte } => {
                Builder::before(body, cx, write).repeat_byte(byte, size(ty), ty)
            }
            Self::Part { write, mut value, offset } => {
                let whole = size(body.ty(value));
                let skipped =
                    if cx.data_layout().big_endian { whole - size(ty) - offset } else { offset };
                let mut builder = Builder::before(body, cx, write);
                if skipped > 0 {
                    let bits = cx.int_type(8 * whole as u32);
                    value = builder.convert(value, bits);
                    value = builder.op(Opcode::LSHR, bits, &[value, cx.uint(bits, 8 * skipped)]);
                }
                builder.convert(value, ty)
            }
        }
    }
}

/// Whether a read of `ty` can be computed from the result of `load`, which covers it.
///
/// A wider load is poison if any of its bytes is, and a pointer is more than its bits.
pub(super) fn can_reinterpret(body: &Body, load: Op, ty: Type) -> bool {
    let cx = body.cx();
    let size =
        |ty| plain_size(cx, ty).filter(|_| cx.address_space(ty).is_none() && !cx.is_vector(ty));
    let sizes = size(body.result_type(load)).zip(size(ty));
    body.opcode(load) == Opcode::LOAD
        && sizes.is_some_and(|(theirs, ours)| {
            theirs == ours || cx.has_attr(body.notes(load), Name::NOUNDEF)
        })
}

/// Whether a place has not been written since its object came to be, if `state` is its last change.
pub(super) fn is_undefined(
    body: &Body,
    aliases: &AliasAnalysis<'_>,
    state: MemoryState,
    location: Location,
) -> bool {
    let (symbols, object) = (aliases.symbols(), aliases.object(body, location.base));
    let Some(maker) = body.defining_op(object).filter(|_| body.spelling() == Spelling::Llvm) else {
        return false;
    };
    let is_slot = body.opcode(maker) == Opcode::ALLOCA;
    match state {
        MemoryState::Start(block) => is_slot && block == body.block_of(maker),
        MemoryState::Write(write) if write == maker => {
            let allocation = Allocation::of(body, symbols, aliases.function(), write);
            is_slot || allocation.is_some_and(|allocation| allocation.uninitialized)
        }
        MemoryState::Write(write) => {
            is_slot
                && body.intrinsic(symbols, write) == Some(Intrinsic::LifetimeStart)
                && body.operands(write).last() == Some(&object)
        }
        MemoryState::Join(_) => false,
    }
}

/// Drops the notes that could make the result of `kept` poison where that of a read with `other` is not.
fn weaken_notes(body: &mut Body, kept: Op, other: Dict) {
    let (cx, notes) = (body.cx(), body.notes(kept));
    if notes == other || cx.has_attr(notes, Name::NOUNDEF) {
        return;
    }
    let weaker = cx.retain_attrs(notes, |note| {
        matches!(
            note.key,
            Name::TBAA | Name::ALIAS_SCOPE | Name::NOALIAS | Name::ACCESS_GROUP | Name::LOC
        ) || cx.entries(other).contains(note)
    });
    if weaker != notes {
        body.set_notes(kept, weaker);
    }
}
