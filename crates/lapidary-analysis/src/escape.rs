//! Escape analysis: what becomes of a pointer and of those derived from it.

use bitflags::bitflags;
use lapidary_ir::{
    Accesses, Attr, Body, Call, Context, Effects, Flags, Frees, Intrinsic, Name, Op, Opcode,
    Symbols, Touches, Traits, Use, Value, Views,
};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::alias::{READ_WRITE, argument_access};
use crate::{BulkOp, call_memory};

/// How many uses are looked at before a pointer is taken to escape.
const MAX_USES: usize = 1024;

/// How many of the ops that let it escape are told apart.
const MAX_EXITS: usize = 8;

bitflags! {
    /// What of a pointer outlives a use. These are the parts of LLVM's `captures(...)`.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Capture: u8 {
        /// Whether it is null.
        const ADDRESS_IS_NULL = 1;
        /// Its value as a number.
        const ADDRESS = 3;
        /// The right to read through it.
        const READ_PROVENANCE = 4;
        /// The right to read and write through it.
        const PROVENANCE = 12;
    }
}

impl Capture {
    /// What a call keeps of its argument at `index`, or returns of it.
    pub fn by_call(cx: &Context, call: &Call<'_>, index: usize) -> Self {
        let declared = call.direct.map(|(_, function)| function.attrs.param(index));
        let attrs = declared.into_iter().chain([call.props.attrs.param(index)]);
        let entries = attrs.flat_map(|dict| cx.entries(dict)).filter(|entry| !entry.quoted);
        let allowed = entries.fold(Self::all(), |allowed, entry| match (entry.key, entry.value) {
            (Name::NOCAPTURE | Name::BYVAL, _) => Self::empty(),
            (Name::CAPTURES, Attr::Text(text)) => allowed & Self::parse(cx.bytes(text)),
            _ => allowed,
        });
        if call.arg_attr(index, Name::RETURNED).is_some() { Self::all() } else { allowed }
    }

    fn parse(text: &[u8]) -> Self {
        let part = |word: &[u8]| match word {
            b"" | b"none" | b"ret" => Self::empty(),
            b"address_is_null" => Self::ADDRESS_IS_NULL,
            b"address" => Self::ADDRESS,
            b"read_provenance" => Self::READ_PROVENANCE,
            b"provenance" => Self::PROVENANCE,
            _ => Self::all(),
        };
        text.split(|byte| b" ,:".contains(byte)).map(part).collect()
    }

    /// What can be done to the object with the parts that were kept.
    pub fn access(self) -> Effects {
        if self.contains(Self::PROVENANCE) {
            READ_WRITE
        } else if self.contains(Self::READ_PROVENANCE) {
            Effects::READ
        } else {
            Effects::empty()
        }
    }
}

/// What one use does with a pointer.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PointerUse {
    /// This value may point into the same object.
    Derives(Value),
    /// The function returns it.
    Returns,
    /// The op reads or writes through it, and keeps some of it.
    Touches(Effects, Capture),
}

impl PointerUse {
    const ESCAPES: Self = Self::Touches(READ_WRITE, Capture::all());

    /// Classifies a use.
    pub fn of(body: &Body, symbols: &Symbols, slot: Use) -> Self {
        let (op, index) = (body.user(slot), body.use_index(slot));
        match body.use_edge(slot) {
            Some(edge) if body.opcode(op) != Opcode::UNKNOWN && !may_be_deferred(body, op) => {
                Self::Derives(body.block_args(body.target(edge))[index])
            }
            Some(_) => Self::ESCAPES,
            None => Self::of_operand(body, symbols, op, index),
        }
    }

    /// Classifies the use that is the operand at `index` of an op.
    pub fn of_operand(body: &Body, symbols: &Symbols, op: Op, index: usize) -> Self {
        if may_be_deferred(body, op) {
            return Self::ESCAPES;
        }
        let through = |access| {
            let is_volatile = body.flags(op).contains(Flags::VOLATILE);
            Self::Touches(access, if is_volatile { Capture::ADDRESS } else { Capture::empty() })
        };
        match (body.opcode(op), index) {
            (Opcode::GEP, 0) | (Opcode::SELECT, 1 | 2) => Self::Derives(body.result(op)),
            (Opcode::LOAD, 0) => through(Effects::READ),
            (Opcode::STORE, 1) => through(Effects::WRITE),
            (Opcode::CMPXCHG | Opcode::ATOMICRMW, 0) => through(READ_WRITE),
            (Opcode::RET, _) => Self::Returns,
            (Opcode::ICMP | Opcode::PTRTOADDR, _) => {
                Self::Touches(Effects::empty(), Capture::ADDRESS)
            }
            _ => match body.as_call(symbols, op) {
                Some(call) => Self::of_argument(body, symbols, op, &call, index),
                None => Self::of_dialect(body, op, index),
            },
        }
    }

    fn of_argument(
        body: &Body,
        symbols: &Symbols,
        op: Op,
        call: &Call<'_>,
        operand: usize,
    ) -> Self {
        let plain = |access| Self::Touches(access, Capture::empty());
        let Some(index) = operand.checked_sub(1) else { return plain(Effects::READ) };
        match body.intrinsic(symbols, op) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => plain(Effects::WRITE),
            Some(Intrinsic::Assume | Intrinsic::ObjectSize) => plain(Effects::empty()),
            Some(_) if BulkOp::of(body, symbols, op).is_some() => {
                plain(if index == 0 { Effects::WRITE } else { Effects::READ })
            }
            _ if index >= call.args.len() => Self::ESCAPES,
            _ => Self::Touches(
                argument_access(call, call_memory(body.cx(), call), index),
                Capture::by_call(body.cx(), call, index),
            ),
        }
    }

    fn of_dialect(body: &Body, op: Op, index: usize) -> Self {
        let (registry, opcode) = (body.cx().registry(), body.opcode(op));
        let pointer = body.operand(op, index);
        let (mut access, mut is_listed) = (Effects::empty(), false);
        if index == 0 && registry.interface::<Views>().get(opcode).is_some() {
            return Self::Derives(body.result(op));
        } else if index == 0 && registry.interface::<Frees>().get(opcode).is_some() {
            (access, is_listed) = (Effects::WRITE, true);
        } else if let Some(found) =
            registry.interface::<Accesses>().get(opcode).and_then(|of| of.0(body, op))
        {
            access = if found.stored.is_some() { Effects::WRITE } else { Effects::READ };
            is_listed = found.base == pointer;
        } else if let Some(touches) = registry.interface::<Touches>().get(opcode) {
            touches.0(body, op, &mut |touch| {
                if touch.object == Some(pointer) {
                    (access, is_listed) = (access | touch.access, true);
                }
            });
        }
        let occurrences = body.operands(op).iter().filter(|&&operand| operand == pointer).count();
        let is_contained = is_listed && occurrences == 1;
        if is_contained { Self::Touches(access, Capture::empty()) } else { Self::ESCAPES }
    }
}

/// Whether an op is a volatile or atomic access.
pub fn is_ordered(body: &Body, op: Op) -> bool {
    match body.opcode(op) {
        Opcode::LOAD | Opcode::STORE => {
            body.flags(op).contains(Flags::VOLATILE) || body.props(op) != lapidary_ir::Props::NONE
        }
        opcode => matches!(opcode, Opcode::CMPXCHG | Opcode::ATOMICRMW),
    }
}

/// Whether an op lies in a region that is not simply run, and so may be kept with the values it uses.
fn may_be_deferred(body: &Body, op: Op) -> bool {
    let mut outer = std::iter::successors(Some(op), |&inner| body.parent_op(inner)).skip(1);
    body.has_nested_regions() && !outer.all(|op| body.has_traits(op, Traits::NESTED_EFFECTS))
}

/// Calls `visit` with each use of `pointer` and of what is derived from it, until that returns `None`.
///
/// Returns `None` then, or if there are too many.
pub fn for_each_pointer_use(
    body: &Body,
    symbols: &Symbols,
    pointer: Value,
    mut visit: impl FnMut(Use, PointerUse) -> Option<()>,
) -> Option<()> {
    let (mut pending, mut budget): (SmallVec<[Value; 8]>, _) = (smallvec![pointer], MAX_USES);
    let mut merged = FxHashSet::default();
    while let Some(value) = pending.pop() {
        for slot in body.uses(value) {
            budget = budget.checked_sub(1)?;
            let kind = PointerUse::of(body, symbols, slot);
            if let PointerUse::Derives(derived) = kind
                && derived != pointer
                && (body.opcode_of(derived) == Some(Opcode::GEP) || merged.insert(derived))
            {
                pending.push(derived);
            }
            visit(slot, kind)?;
        }
    }
    Some(())
}

/// What a function does with a result, a parameter or a block argument that is a pointer.
#[derive(Clone, Debug)]
pub struct Escape {
    /// Whether it is read through, and whether written through, also by those who capture it.
    pub access: Effects,
    /// What is kept of it, other than by returning it.
    #[doc(hidden)]
    pub captured: Capture,
    /// Whether it is returned.
    pub returned: bool,
    /// Whether some access through it is volatile or atomic.
    pub is_ordered: bool,
    /// The ops after which others can reach the object, and how, unless they are too many.
    exits: Option<SmallVec<[(Op, Effects); 2]>>,
}

impl Escape {
    /// Follows `pointer` through offsets, selects and block arguments.
    pub fn of(body: &Body, symbols: &Symbols, pointer: Value) -> Self {
        Self::ignoring(body, symbols, pointer, |_| false)
    }

    /// The same, apart from the uses that `ignored` picks, such as those in recursive calls.
    #[doc(hidden)]
    pub fn ignoring(
        body: &Body,
        symbols: &Symbols,
        pointer: Value,
        ignored: impl Fn(Use) -> bool,
    ) -> Self {
        let (access, captured, exits) = (Effects::empty(), Capture::empty(), Some(SmallVec::new()));
        let mut found = Self { access, captured, returned: false, is_ordered: false, exits };
        let finished = for_each_pointer_use(body, symbols, pointer, |slot, kind| {
            match kind {
                _ if ignored(slot) => {}
                PointerUse::Derives(_) => {}
                PointerUse::Returns => found.returned = true,
                PointerUse::Touches(access, capture) => {
                    found.is_ordered |= is_ordered(body, body.user(slot));
                    found.add(body.user(slot), access, capture)
                }
            }
            Some(())
        });
        match finished.filter(|()| !pointer.is_const()) {
            Some(()) => found,
            None => Self {
                access: READ_WRITE,
                captured: Capture::all(),
                returned: true,
                is_ordered: true,
                exits: None,
            },
        }
    }

    fn add(&mut self, op: Op, access: Effects, capture: Capture) {
        self.access |= access | capture.access();
        self.captured |= capture;
        if let Some(exits) = self.exits.as_mut().filter(|_| !capture.access().is_empty()) {
            exits.push((op, capture.access()));
            self.exits.take_if(|exits| exits.len() > MAX_EXITS);
        }
    }

    /// Whether any other code can reach the object, now or after the function returns.
    pub fn escapes(&self) -> bool {
        self.returned || !self.captured.access().is_empty()
    }

    /// What others can do to the object after those of the capturing ops that `has_run` accepts.
    pub(crate) fn exposure_where(&self, has_run: impl Fn(Op) -> bool) -> Effects {
        let Some(exits) = &self.exits else { return self.captured.access() };
        exits.iter().filter(|exit| has_run(exit.0)).map(|exit| exit.1).collect()
    }
}
