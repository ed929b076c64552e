//! Every way in which a slot is used, as ranges of its bytes.

use lapidary_analysis::slot_size;
use lapidary_ir::{Accesses, Body, Intrinsic, Op, Opcode, Symbols, Type, Value};

/// What an op does to a range of the slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    /// A `memset`.
    Fill,
    /// A `memcpy` or `memmove` from elsewhere.
    CopyIn,
    /// A `memcpy` or `memmove` to elsewhere.
    CopyOut,
}

pub(super) struct SlotAccess {
    pub(super) op: Op,
    pub(super) kind: Kind,
    pub(super) start: u64,
    pub(super) end: u64,
}

/// The size of a larger slot, in bits, might not fit a machine word.
const MAX_SLOT_BYTES: u64 = 1 << 56;

#[derive(Default)]
pub(super) struct SlotUses {
    pub(super) accesses: Vec<SlotAccess>,
    /// The markers of the slot's lifetime.
    pub(super) markers: Vec<Op>,
    /// Whether a marker points into the slot, and so says nothing of the bytes before it.
    pub(super) has_inner_marker: bool,
    /// The ops that compute addresses in the slot, with their offsets, each after its base.
    pub(super) addresses: Vec<(Op, i64)>,
}

impl SlotUses {
    /// The uses of a slot, if all are understood.
    pub(super) fn find(body: &Body, symbols: &Symbols, slot: Op) -> Option<Self> {
        let (cx, size) = (body.cx(), slot_size(body, slot).filter(|&size| size <= MAX_SLOT_BYTES)?);
        let accesses = cx.registry().interface::<Accesses>();
        let mut found = Self { addresses: vec![(slot, 0)], ..Self::default() };
        let mut transfers = rustc_hash::FxHashSet::default();
        let mut next = 0;
        while let Some(&(source, offset)) = found.addresses.get(next) {
            let address = body.result(source);
            for operand in body.uses(address) {
                let op = body.user(operand);
                if body.use_edge(operand).is_some() || body.parent_op(op) != body.parent_op(slot) {
                    return None;
                }
                let (kind, displacement, length) = if let Some(access) =
                    accesses.get(body.opcode(op))
                {
                    let access = access.0(body, op).filter(|access| {
                        access.base == address && access.stored != Some(address)
                    })?;
                    let kind = if access.stored.is_some() {
                        Kind::Store(access.ty)
                    } else {
                        Kind::Load(access.ty)
                    };
                    (kind, access.offset?, cx.layout(access.ty)?.store_size)
                } else if body.opcode(op) == Opcode::GEP {
                    let step = cx.gep_offset(
                        body.result_type(op),
                        body.props(op),
                        &body.operands(op)[1..],
                    )?;
                    found.addresses.push((op, offset.checked_add(step)?));
                    continue;
                } else {
                    let kind = match (body.intrinsic(symbols, op)?, body.use_index(operand)) {
                        (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {
                            found.markers.push(op);
                            found.has_inner_marker |= offset != 0;
                            continue;
                        }
                        (Intrinsic::Memset, 1) => Kind::Fill,
                        (Intrinsic::Memcpy | Intrinsic::Memmove, 1) => Kind::CopyIn,
                        (Intrinsic::Memcpy | Intrinsic::Memmove, 2) => Kind::CopyOut,
                        _ => return None,
                    };
                    let &[_, _, _, length, Value::FALSE] = body.operands(op) else { return None };
                    // A copy from one part of the slot to another may overlap itself.
                    transfers.insert(op).then_some((kind, 0, cx.as_u64(length)?))?
                };
                let start = u64::try_from(offset).ok()?.checked_add(displacement)?;
                let end = start.checked_add(length).filter(|&end| end <= size)?;
                found.accesses.push(SlotAccess { op, kind, start, end });
            }
            next += 1;
        }
        Some(found)
    }
}
