//! Where a slot is cut, and what type each part has.

use std::ops::Range;

use lapidary_ir::{AllocatesSlot, Body, Context, Op, Type, TypeData};

use super::accesses::{Kind, SlotUses};

/// The most members that one load or store is taken apart into.
const MAX_MEMBERS: u64 = 64;

/// The most parts that one copy or fill is turned into.
const MAX_PARTS_PER_TRANSFER: usize = 128;

/// A range that is only copied and filled is cut along its declared members if it is at most this long.
const MAX_COPIED_BYTES: u64 = 64;

/// A range of the slot that every access covers whole or not at all.
pub(super) struct Part {
    pub(super) start: u64,
    pub(super) end: u64,
    /// The type of the SSA values that will hold it; none if it stays in memory.
    pub(super) ty: Option<Type>,
    /// Whether it is both written and read. Otherwise it needs no storage.
    pub(super) is_needed: bool,
}

/// The parts that lie between two cuts.
pub(super) fn covered(parts: &[Part], start: u64, end: u64) -> Range<usize> {
    parts.partition_point(|part| part.start < start)..parts.partition_point(|part| part.start < end)
}

/// The type and offset of each member of an aggregate, or lane of a vector, if there are few.
pub(super) fn members(cx: &Context, ty: Type) -> Option<Vec<(Type, u64)>> {
    let count = cx.member_count(ty).filter(|&count| count <= MAX_MEMBERS)?;
    let member = |index: u64| {
        let member = cx.member_type(ty, index)?;
        let offset = match cx.type_data(ty) {
            TypeData::Array { .. } => index * cx.layout(member)?.size,
            TypeData::Vector { .. } => {
                index * cx.bit_size(member).filter(|bits| bits % 8 == 0)? / 8
            }
            _ => cx.layout(ty)?.offsets[index as usize],
        };
        Some((member, offset))
    };
    (0..count).map(member).collect()
}

/// Appends the scalars and vectors that make up a value of type `ty` at `start`.
fn leaves(
    cx: &Context,
    ty: Type,
    start: u64,
    found: &mut Vec<(Type, u64, u64)>,
    budget: &mut u64,
) -> Option<()> {
    *budget = budget.checked_sub(1)?;
    if cx.is_aggregate(ty) {
        return members(cx, ty)?
            .into_iter()
            .try_for_each(|(member, offset)| leaves(cx, member, start + offset, found, budget));
    }
    found.push((ty, start, start + cx.layout(ty)?.store_size));
    Some(())
}

/// Whether values of a type convert to an integer of their size in memory and back.
fn is_convertible(cx: &Context, ty: Type) -> bool {
    let is_whole_bytes = |ty| cx.bit_size(ty).is_some_and(|bits| bits % 8 == 0 && bits <= 1024);
    match *cx.type_data(ty) {
        TypeData::Int(bits) => bits <= 1024,
        TypeData::Float(kind) => kind != lapidary_ir::FloatKind::DoubleDouble,
        TypeData::Ptr(space) => cx.data_layout().is_integral(space) && is_whole_bytes(ty),
        TypeData::Vector { element, .. } => {
            cx.address_space(element).is_none() && is_whole_bytes(element) && is_whole_bytes(ty)
        }
        _ => false,
    }
}

/// Which of two types for the same bytes keeps more: a pointer its provenance, lanes their own
/// poison, an integer the bits of a signalling NaN. No two types rank alike.
fn rank(cx: &Context, ty: Type) -> impl Ord {
    let lanes = cx.member_count(ty).unwrap_or(1);
    let kind = cx.float_kind(cx.scalar_type(ty)).map_or(u8::MAX, |kind| kind as u8);
    (lanes, cx.address_space(ty).is_some(), cx.bit_size(ty).unwrap_or(0), kind, !cx.is_vector(ty))
}

/// How to cut a slot, unless it cannot be done or gains nothing.
pub(super) fn plan(body: &Body, slot: Op, uses: &SlotUses) -> Option<Vec<Part>> {
    let cx = body.cx();
    let mut typed = Vec::new();
    for access in &uses.accesses {
        if let Kind::Load(ty) | Kind::Store(ty) = access.kind {
            leaves(cx, ty, access.start, &mut typed, &mut (2 * MAX_MEMBERS))?;
        }
    }
    let declared = declared_leaves(body, slot);
    let transfers = || {
        uses.accesses.iter().filter(|access| !matches!(access.kind, Kind::Load(_) | Kind::Store(_)))
    };
    let mut cuts: Vec<u64> = typed.iter().flat_map(|leaf| [leaf.1, leaf.2]).collect();
    cuts.extend(transfers().flat_map(|access| [access.start, access.end]));
    let sorted = |cuts: &mut Vec<u64>| {
        cuts.sort_unstable();
        cuts.dedup();
    };
    sorted(&mut cuts);

    // A vector that is cut anywhere is cut at every lane. That may in turn cut another.
    loop {
        let is_cut = |leaf: &(Type, u64, u64)| {
            cx.is_vector(leaf.0)
                && cuts
                    .get(cuts.partition_point(|&cut| cut <= leaf.1))
                    .is_some_and(|&cut| cut < leaf.2)
        };
        let vectors: Vec<_> = typed.extract_if(.., |leaf| is_cut(leaf)).collect();
        if vectors.is_empty() {
            break;
        }
        for (ty, start, _) in vectors {
            for (lane, offset) in members(cx, ty)? {
                typed.push((lane, start + offset, start + offset + cx.layout(lane)?.store_size));
                cuts.push(start + offset);
            }
        }
        sorted(&mut cuts);
    }

    let mut parts: Vec<Part> = cuts
        .windows(2)
        .map(|pair| Part { start: pair[0], end: pair[1], ty: None, is_needed: false })
        .collect();
    choose_types(cx, &mut parts, &typed)?;
    let mut parts: Vec<Part> =
        parts.into_iter().flat_map(|part| type_copied_part(cx, part, &declared)).collect();
    if transfers()
        .any(|access| covered(&parts, access.start, access.end).len() > MAX_PARTS_PER_TRANSFER)
    {
        return None;
    }
    mark_needed(&mut parts, uses);
    let is_filled = |part: &Part| {
        transfers().any(|access| {
            access.kind == Kind::Fill && access.start <= part.start && part.end <= access.end
        })
    };
    if parts.iter().any(|part| part.ty.is_some_and(|ty| !is_convertible(cx, ty)) && is_filled(part))
    {
        return None;
    }
    let stays_whole = matches!(parts[..], [Part { ty: None, is_needed: true, .. }]);
    (!stays_whole).then_some(parts)
}

/// Gives a type to each part that is loaded or stored.
fn choose_types(cx: &Context, parts: &mut [Part], typed: &[(Type, u64, u64)]) -> Option<()> {
    let (exact, spanning): (Vec<_>, Vec<_>) =
        typed.iter().partition(|&&(_, start, end)| covered(parts, start, end).len() == 1);
    for &(ty, start, end) in exact {
        let part = &mut parts[covered(parts, start, end).start];
        let old = *part.ty.get_or_insert(ty);
        // Going between address spaces through an integer would lose provenance.
        let both_pointers = cx.address_space(old).is_some() && cx.address_space(ty).is_some();
        if old != ty && (both_pointers || !is_convertible(cx, old) || !is_convertible(cx, ty)) {
            return None;
        }
        part.ty = Some(std::cmp::max_by_key(old, ty, |&ty| rank(cx, ty)));
    }
    for &(ty, start, end) in spanning {
        for index in covered(parts, start, end) {
            let part = &mut parts[index];
            let held = *part.ty.get_or_insert_with(|| {
                cx.int_type(8 * (part.end - part.start).min(1 << 16) as u32)
            });
            (is_convertible(cx, ty) && is_convertible(cx, held)).then_some(())?;
        }
    }
    // An integer that does not fill its bytes would lose the rest of what is copied or pieced in.
    for part in parts {
        let bits = 8 * (part.end - part.start);
        if part.ty.and_then(|ty| cx.int_width(ty)).is_some_and(|width| u64::from(width) < bits) {
            part.ty = Some(cx.int_type(u32::try_from(bits).ok().filter(|&bits| bits <= 1024)?));
        } else if part.ty.and_then(|ty| cx.bit_size(ty)).is_some_and(|size| size < bits) {
            return None;
        }
    }
    Some(())
}

/// The scalars that the slot was declared to hold, if there are few.
fn declared_leaves(body: &Body, slot: Op) -> Vec<(Type, u64, u64)> {
    let mut found = Vec::new();
    let declared = body
        .cx()
        .registry()
        .interface::<AllocatesSlot>()
        .get(body.opcode(slot))
        .and_then(|allocates| allocates.0(body, slot));
    if declared
        .and_then(|declared| {
            leaves(body.cx(), declared.element, 0, &mut found, &mut (2 * MAX_MEMBERS))
        })
        .is_none()
    {
        found.clear();
    }
    found
}

/// Gives a part that is only copied or filled the types that were declared for it, if it is short.
fn type_copied_part(cx: &Context, part: Part, declared: &[(Type, u64, u64)]) -> Vec<Part> {
    if part.ty.is_some() || part.end - part.start > MAX_COPIED_BYTES {
        return vec![part];
    }
    let is_usable = |&&(ty, start, end): &&(Type, u64, u64)| {
        part.start <= start
            && end <= part.end
            && end - start >= 4
            && is_convertible(cx, ty)
            && cx.bit_size(ty) == Some(8 * (end - start))
    };
    let mut pieces = Vec::new();
    let mut rest = part.start;
    let gap = |start: u64, end: u64| {
        let ty = matches!(end - start, 1..=8).then(|| cx.int_type(8 * (end - start) as u32));
        (start < end).then_some(Part { start, end, ty, is_needed: false })
    };
    for &(ty, start, end) in declared.iter().filter(is_usable) {
        pieces.extend(gap(rest, start));
        // Floating-point registers may change the bits of a NaN on the way.
        let ty =
            if cx.float_kind(ty).is_some() { cx.int_type(8 * (end - start) as u32) } else { ty };
        pieces.push(Part { start, end, ty: Some(ty), is_needed: false });
        rest = end;
    }
    pieces.extend(gap(rest, part.end));
    if pieces.len() > 4 { vec![part] } else { pieces }
}

fn mark_needed(parts: &mut [Part], uses: &SlotUses) {
    let (mut read, mut written) = (vec![false; parts.len()], vec![false; parts.len()]);
    for access in &uses.accesses {
        let marks = if matches!(access.kind, Kind::Load(_) | Kind::CopyOut) {
            &mut read
        } else {
            &mut written
        };
        marks[covered(parts, access.start, access.end)].fill(true);
    }
    parts
        .iter_mut()
        .enumerate()
        .for_each(|(index, part)| part.is_needed = read[index] && written[index]);
}
