//! Moves small objects from the heap to the frame.
//!
//! The object must have a constant size, must not escape, and may be freed only by this function,
//! directly. One made in a loop reuses a single slot, so it must not outlive its iteration. A function
//! that may call itself is left alone unless its language limits recursion, and no frame grows by more
//! than [`MAX_GROWTH`] elements.

use lapidary_analysis::{
    AliasAnalysis, Allocation, BoundedOnStack, LibraryFunction, PointerUse, Reach, Release,
    for_each_pointer_use,
};
use lapidary_ir::{
    AllocatesHeap, Body, Effects, Name, Op, Opcode, Symbol, Symbols, Tail, Type, TypeData,
};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use crate::edit::builder::allocate_slot;
use crate::edit::cfg::erase_call;
use crate::edit::intrinsics::{self, Aligned, Site};

pass! {
    /// Allocates small objects that do not escape on the stack.
    pub struct HeapToStack("heap-to-stack") {
        /// The most elements that an object may have. Those of `malloc` and its like are bytes.
        max_object_size: u32 = 32,
    }
    const REPLACED = "Heap allocations replaced";
}

/// How many elements one run adds to a frame at most, unless one object may have more.
const MAX_GROWTH: u64 = 4096;

/// The alignment that the C library gives every object.
const MALLOC_ALIGN: u64 = 16;

impl Pass for HeapToStack {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let (symbols, function) = (cx.symbols(), cx.function());
        let allocations: Vec<(Op, Allocation<'_>)> = body
            .all_ops()
            .filter_map(|op| Some((op, Allocation::of(body, symbols, function, op)?)))
            .collect();
        if allocations.is_empty()
            || body.all_ops().any(|op| super::returns_twice(body, symbols, op))
        {
            return Ok(());
        }
        let (reach, aliases) = (cx.analysis::<Reach>(body), AliasAnalysis::new(symbols, function));
        let hooks = cx.ir().registry().interface::<AllocatesHeap>();
        let bounded = cx.ir().registry().interface::<BoundedOnStack>();
        let may_recurse = may_recurse(body, symbols, function);
        let mut room = MAX_GROWTH.max(self.max_object_size.into());
        for (op, allocation) in allocations {
            let hook = hooks.get(body.opcode(op));
            let size = hook.map_or(allocation.size, |hook| (hook.stack_elements)(body, op));
            let repeats = reach.may_repeat(body.block_of(op)) || body.parent_op(op).is_some();
            let is_bounded = bounded.get(body.opcode(op)).is_some();
            let found = match size {
                _ if may_recurse && !is_bounded => Err("the function may call itself"),
                _ if hook.is_none() && !allocation.zeroed && !allocation.uninitialized => {
                    Err("its allocator gives it a content")
                }
                Some(_) if repeats && hook.is_some() && !is_bounded => {
                    Err("it may be allocated many times")
                }
                Some(size @ 1..) if size <= room.min(self.max_object_size.into()) => {
                    Users::of(body, &aliases, op, allocation, repeats)
                        .ok_or("it escapes or outlives its iteration")
                }
                _ => Err("its size is unknown or too great"),
            };
            let users = match found {
                Ok(users) => users,
                Err(reason) => {
                    cx.remark(body, op, || format!("an object stays on the heap: {reason}"));
                    continue;
                }
            };
            match hook {
                Some(hook) => (hook.move_to_stack)(body, op),
                None if replace_call(body, symbols, op, allocation).is_some() => {}
                None => continue,
            }
            users.releases.into_iter().for_each(|release| erase_call(body, release));
            for call in users.tail_calls {
                body.set_flags(call, body.flags(call).with_tail(Tail::Unmarked));
            }
            room -= size.unwrap_or(0);
            cx.count(REPLACED);
        }
        Ok(())
    }
}

fn may_recurse(body: &Body, symbols: &Symbols, function: Symbol) -> bool {
    let is_leaf = |op| match body.as_call(symbols, op) {
        Some(_) => {
            body.intrinsic(symbols, op).is_some()
                || LibraryFunction::called_by(body, symbols, function, op).is_some()
                || Allocation::of(body, symbols, function, op).is_some()
                || Release::of(body, symbols, function, op).is_some()
        }
        None => {
            body.own_effects(symbols, op) != Effects::all() || body.opcode(op).is_llvm_instruction()
        }
    };
    !symbols.cx().has_attr(symbols[function].function_attrs(), Name::NORECURSE)
        && !body.all_ops().all(is_leaf)
}

/// The users of an object that must change when it moves.
#[derive(Default)]
struct Users {
    releases: Vec<Op>,
    /// A call marked `tail` promises not to touch the frame.
    tail_calls: Vec<Op>,
}

impl Users {
    fn of(
        body: &Body,
        aliases: &AliasAnalysis<'_>,
        maker: Op,
        allocation: Allocation<'_>,
        repeats: bool,
    ) -> Option<Self> {
        let (symbols, object) = (aliases.symbols(), body.result(maker));
        let mut users = Self::default();
        for_each_pointer_use(body, symbols, object, |slot, kind| {
            let user = body.user(slot);
            if let Some(release) = Release::of(body, symbols, aliases.function(), user)
                .filter(|_| body.use_edge(slot).is_none())
            {
                let is_ours = release.family == allocation.family
                    && aliases.object(body, release.object) == object;
                return is_ours.then(|| users.releases.push(user));
            }
            let (access, kept) = match kind {
                PointerUse::Derives(_) => {
                    return (!repeats || body.use_edge(slot).is_none()).then_some(());
                }
                PointerUse::Returns => return None,
                PointerUse::Touches(access, kept) => (access, kept),
            };
            if !kept.is_empty() && body.opcode(user) != Opcode::ICMP {
                return None;
            }
            let Some(call) = body.as_call(symbols, user) else { return Some(()) };
            let index = body.use_index(slot).checked_sub(1)?;
            let keeps_alive = !access.contains(Effects::WRITE)
                || body.intrinsic(symbols, user).is_some()
                || call.has(Name::NOFREE)
                || call.arg_attr(index, Name::NOFREE).is_some();
            let tail = body.flags(user).tail();
            users.tail_calls.extend((tail == Tail::May).then_some(user));
            (keeps_alive && tail != Tail::Must).then_some(())
        })?;
        Some(users)
    }
}

fn replace_call(
    body: &mut Body,
    symbols: &Symbols,
    call: Op,
    allocation: Allocation<'_>,
) -> Option<()> {
    let (cx, size) = (symbols.cx(), allocation.size?);
    let stated = match body.as_call(symbols, call)?.result_attr(Name::ALIGN) {
        Some(lapidary_ir::Attr::Int(align)) => align,
        _ => 1,
    };
    let align = allocation.align.map_or(Some(MALLOC_ALIGN), |align| cx.as_u64(align))?.max(stated);
    let fits = align.is_power_of_two() && align <= 64;
    if !fits
        || body.spelling() != lapidary_ir::Spelling::Llvm
        || body.result_type(call) != cx.ptr_type(cx.data_layout().alloca_space)
    {
        return None;
    }
    let address = allocate_slot(
        body,
        cx.intern_type(TypeData::Array { element: Type::I8, len: size }),
        align,
    )?;
    if allocation.zeroed {
        intrinsics::memset(
            body,
            symbols,
            Site::before(call),
            Aligned { address, align },
            cx.uint(Type::I8, 0),
            size,
        );
    }
    body.set_value_name(address, body.value_name(body.result(call)));
    body.replace_all_uses(body.result(call), address);
    erase_call(body, call);
    Some(())
}
