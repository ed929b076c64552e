//! Removes and shortens copies of memory.
//!
//! A copy reads from where its source was copied from, or becomes a fill if its source was filled. A
//! temporary that is built only to be copied is built in the destination. Two slots that a copy
//! links become one if neither is written while the other is needed. Adjacent stores of one byte
//! become a fill. Volatile copies stay, and so does all in a function that calls `setjmp`.

mod coalesce;
mod fills;
mod forward;
mod in_place;

use lapidary_analysis::{BulkOp, MemorySsa, PointerUse, Reach, for_each_pointer_use, slot_size};
use lapidary_ir::{Body, Effects, Intrinsic, Name, Op, Opcode, Spelling, Symbols, Value};
use lapidary_pass::{Pass, PassContext, PassResult, Statistic, pass};

pass! {
    /// Forwards copies of memory, builds values where they are copied to, and joins stores into fills.
    pub struct MemcpyOpt("memcpyopt") {}
    const FORWARDED = "Copies that read from further back";
    const TO_FILL = "Copies turned into fills";
    const ERASED = "Copies that change nothing";
    const NOT_OVERLAPPING = "Moves turned into copies";
    const IN_PLACE = "Temporaries built in their destination";
    const COALESCED = "Slots merged";
    const ARGUMENTS = "Arguments passed without a copy";
    const FILLS = "Fills made from stores";
}

impl Pass for MemcpyOpt {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let symbols = cx.symbols();
        if body.spelling() != Spelling::Llvm || body.has_nested_regions() {
            return Ok(());
        }
        let made = fills::join_stores(body, symbols, cx.function());
        cx.add(FILLS, made);
        let is_copy =
            |op| BulkOp::of(body, symbols, op).is_some_and(|bulk| bulk.kind != Intrinsic::Memset);
        if !body.all_ops().any(is_copy)
            || body.all_ops().any(|op| super::returns_twice(body, symbols, op))
        {
            return Ok(());
        }
        let (mut memory, reach) = (super::memory_ssa(body, cx), cx.analysis::<Reach>(body));
        let ops = memory.dominators.preorder().iter().flat_map(|&block| body.ops(block));
        let calls: Vec<Op> = ops.filter(|&op| body.as_call(symbols, op).is_some()).collect();
        for call in calls {
            if !body.is_live(call) {
                continue;
            }
            if body.intrinsic(symbols, call).is_none() {
                cx.add(ARGUMENTS, forward::arguments(body, &memory, call));
            } else {
                simplify_copy(body, &mut memory, &reach, call, &mut |done| cx.count(done));
            }
        }
        Ok(())
    }
}

fn simplify_copy(
    body: &mut Body,
    memory: &mut MemorySsa<'_>,
    reach: &Reach,
    mut op: Op,
    count: &mut dyn FnMut(Statistic),
) -> Option<()> {
    let symbols = memory.aliases.symbols();
    BulkOp::of(body, symbols, op)?.source(body)?;
    if let Some((done, new)) = forward::source(body, memory, op) {
        count(done);
        op = new?;
    }
    if let Some(new) = forward::without_overlap(body, memory, op) {
        count(NOT_OVERLAPPING);
        op = new;
    }
    if in_place::build_in_destination(body, memory, reach, op).is_some() {
        count(IN_PLACE);
    } else {
        coalesce::slots(body, symbols, reach, op)?;
        count(COALESCED);
    }
    Some(())
}

/// The op and the size of the slot in the frame that `address` is the start of.
fn frame_slot(body: &Body, address: Value) -> Option<(Op, u64)> {
    let op = body.defining_op(address).filter(|&op| body.opcode(op) == Opcode::ALLOCA)?;
    Some((op, slot_size(body, op).filter(|_| body.is_entry(body.block_of(op)))?))
}

/// The uses of a slot of which nothing is kept.
#[derive(Default)]
struct SlotUses {
    /// The ops that read or write it. One may be listed twice.
    accesses: Vec<(Op, Effects)>,
    markers: Vec<Op>,
    /// The addresses in it, each after the one it is derived from.
    derived: Vec<Value>,
}

impl SlotUses {
    /// The most uses of a slot that is worked on. Each copy of it looks at them all.
    const MAX: usize = 128;

    fn of(body: &Body, symbols: &Symbols, slot: Value) -> Option<Self> {
        let (mut uses, mut budget) = (Self::default(), Self::MAX);
        for_each_pointer_use(body, symbols, slot, |place, kind| {
            let user = body.user(place);
            budget = budget.checked_sub(1)?;
            match (kind, body.intrinsic(symbols, user)) {
                (_, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
                    (body.operands(user).last() == Some(&slot)).then(|| uses.markers.push(user))?
                }
                (_, Some(Intrinsic::ObjectSize | Intrinsic::Assume)) => return None,
                (PointerUse::Derives(derived), _) => uses.derived.push(derived),
                (PointerUse::Touches(access, kept), _) if kept.is_empty() => {
                    uses.accesses.push((user, access))
                }
                _ => return None,
            }
            Some(())
        })?;
        Some(uses)
    }

    /// Drops what the accesses say of aliasing, which was said of a separate object.
    fn forget_aliasing(&self, body: &mut Body) {
        for &(op, _) in &self.accesses {
            let cx = body.cx();
            let kept = cx.retain_attrs(body.notes(op), |note| {
                !matches!(
                    note.key,
                    Name::TBAA | Name::ALIAS_SCOPE | Name::NOALIAS | Name::INVARIANT_LOAD
                ) && !matches!(cx.bytes(note.key), b"tbaa.struct" | b"invariant.group")
            });
            body.set_notes(op, kept);
        }
    }
}

/// Erases the debug records that place variables in a slot, which will now hold others too.
fn forget_variables(body: &mut Body, slot: Value) {
    body.replace_debug_uses(slot, body.cx().poison(body.ty(slot)));
}

/// Makes sure that `address`, for which `known` is stated, has an alignment, by raising that of its slot.
fn ensure_alignment(body: &mut Body, address: Value, known: u64, wanted: u64) -> Option<()> {
    if known < wanted {
        let found = body.offset_from_base(address);
        let (slot, _) =
            frame_slot(body, found.base).filter(|_| (found.bytes as u64).is_multiple_of(wanted))?;
        let flags = body.flags(slot);
        body.set_flags(slot, flags.with_align(flags.align()?.max(wanted)));
    }
    Some(())
}
