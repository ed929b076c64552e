//! All the memory that an op touches.

use lapidary_ir::{
    AtomicOrdering, Attr, Body, Call, Context, Dict, Effects, Frees, Intrinsic, MemoryEffects,
    MemoryKind, Name, Op, Opcode, PropsData, Symbols, Value,
};
use smallvec::SmallVec;

use super::{AliasAnalysis, Iteration, Location, Origin, READ_WRITE, Span};

/// How many ops in the regions of another are asked, before that one is taken to touch everything.
const MAX_NESTED_OPS: usize = 256;

/// The memory that an op may read or write, apart from running its regions.
#[derive(Clone, Debug)]
pub struct Footprint {
    /// The places that its operands lead to.
    pub places: SmallVec<[(Location, Effects); 2]>,
    /// What it does to each kind of storage in all objects that have escaped.
    pub escaped: SmallVec<[(Name, Effects); 1]>,
    /// What it does to `errno`.
    pub errno: Effects,
    /// What a call does to memory that no address leads to, such as the state of a machine.
    pub hidden: Effects,
    /// What it does even to objects that have not escaped.
    pub everything: Effects,
}

/// A `memcpy`, `memmove` or `memset` that is not volatile.
#[derive(Clone, Copy, Debug)]
pub struct BulkOp {
    /// Which of them.
    pub kind: Intrinsic,
    /// The address that is written.
    pub to: Value,
    /// The address that is read, or the byte that is written.
    pub from: Value,
    /// The number of bytes.
    pub length: Value,
}

impl BulkOp {
    /// Views an op as one.
    pub fn of(body: &Body, symbols: &Symbols, op: Op) -> Option<Self> {
        match (body.intrinsic(symbols, op)?, body.operands(op)) {
            (
                kind @ (Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset),
                &[_, to, from, length, Value::FALSE],
            ) => Some(Self { kind, to, from, length }),
            _ => None,
        }
    }

    fn span(self, body: &Body) -> Span {
        body.cx().as_u64(self.length).map_or(Span::Onward, Span::Bytes)
    }

    /// The place that is written.
    pub fn target(self, body: &Body) -> Location {
        Location::new(body, self.to, self.span(body))
    }

    /// The place that is read.
    pub fn source(self, body: &Body) -> Option<Location> {
        (self.kind != Intrinsic::Memset).then(|| Location::new(body, self.from, self.span(body)))
    }
}

fn memory_allowed_by(cx: &Context, attrs: Dict) -> MemoryEffects {
    let all = MemoryEffects::everywhere;
    cx.entries(attrs).iter().filter(|entry| !entry.quoted).fold(
        all(READ_WRITE),
        |allowed, entry| {
            allowed.intersect(match (entry.key, entry.value) {
                (Name::MEMORY, Attr::Memory(memory)) => memory,
                (Name::READNONE, _) => all(Effects::empty()),
                (Name::READONLY, _) => all(Effects::READ),
                (Name::WRITEONLY, _) => all(Effects::WRITE),
                (Name::ARGMEMONLY, _) => {
                    all(Effects::empty()).with(MemoryKind::Argument, READ_WRITE)
                }
                _ => return allowed,
            })
        },
    )
}

/// Whether an op only tells the optimizer something, so that its effects are there to keep it in place.
pub fn is_hint(body: &Body, symbols: &Symbols, op: Op) -> bool {
    matches!(body.intrinsic(symbols, op), Some(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl))
}

/// Whether an op calls `setjmp` or its like, to which control can come back from any later call.
pub fn returns_twice(body: &Body, symbols: &Symbols, op: Op) -> bool {
    body.as_call(symbols, op).is_some_and(|call| call.has(Name::RETURNS_TWICE))
        || body.intrinsic(symbols, op) == Some(Intrinsic::FrameBound)
}

/// The kinds of memory that a call may read and write.
pub fn call_memory(cx: &Context, call: &Call<'_>) -> MemoryEffects {
    if !call.props.bundles.is_empty() || call.inline_asm().is_some_and(|asm| asm.side_effects) {
        return MemoryEffects::everywhere(READ_WRITE);
    }
    let declared = call.direct.map_or(Dict::EMPTY, |(_, function)| function.attrs.function);
    memory_allowed_by(cx, call.props.attrs.function).intersect(memory_allowed_by(cx, declared))
}

/// What a call, whose [memory](call_memory) is given, may do through its argument at `index`.
pub(crate) fn argument_access(call: &Call<'_>, memory: MemoryEffects, index: usize) -> Effects {
    let has = |key| call.arg_attr(index, key).is_some();
    if has(Name::BYVAL) {
        return Effects::READ;
    }
    let mut access = memory.access(MemoryKind::Argument);
    for (key, denied) in [
        (Name::READNONE, READ_WRITE),
        (Name::READONLY, Effects::WRITE),
        (Name::WRITEONLY, Effects::READ),
    ] {
        if access.intersects(denied) && has(key) {
            access -= denied;
        }
    }
    access
}

impl Footprint {
    fn add_call(&mut self, body: &Body, symbols: &Symbols, op: Op, call: &Call<'_>) {
        let (cx, notes) = (body.cx(), body.notes(op));
        let whole = |address| Location::new(body, address, Span::Anywhere);
        if let Some(bulk) = BulkOp::of(body, symbols, op) {
            self.places.push((bulk.target(body).noted(notes), Effects::WRITE));
            self.places.extend(bulk.source(body).map(|from| (from.noted(notes), Effects::READ)));
            return;
        }
        match (body.intrinsic(symbols, op), call.args) {
            (Some(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl), _) => return,
            (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), &[.., slot]) => {
                return self.places.push((whole(slot), Effects::WRITE));
            }
            (Some(Intrinsic::StackRestore | Intrinsic::FrameBound), _) => {
                self.everything = READ_WRITE
            }
            // After a second return, memory is as some later call left it.
            _ if call.has(Name::RETURNS_TWICE) => self.everything = READ_WRITE,
            _ => {}
        }
        let memory = call_memory(cx, call);
        let mut escaped = memory.access(MemoryKind::Other);
        self.errno = memory.access(MemoryKind::Errno);
        for kind in [MemoryKind::Inaccessible, MemoryKind::Target0, MemoryKind::Target1] {
            self.hidden |= memory.access(kind);
        }
        for (index, &arg) in call.args.iter().enumerate() {
            let ty = body.ty(arg);
            if cx.address_space(ty).is_some() {
                self.places.push((whole(arg).noted(notes), argument_access(call, memory, index)));
            } else if cx.int_width(ty).is_none() && cx.float_kind(cx.scalar_type(ty)).is_none() {
                escaped |= memory.access(MemoryKind::Argument);
            }
        }
        if call.result_attr(Name::NOALIAS).is_some() {
            self.places.push((whole(body.result(op)), Effects::WRITE));
        }
        self.escaped.push((Name::EMPTY, escaped));
    }

    /// Adds a volatile or atomic access. It is taken to read and write, so that none is moved past it.
    fn add_ordered(&mut self, body: &Body, op: Op, address: Value, moved: Value) {
        let size = body.cx().layout(body.ty(moved)).map(|layout| layout.store_size);
        let location = Location::new(body, address, size.map_or(Span::Onward, Span::Bytes));
        self.places.push((location, READ_WRITE));
        let is_relaxed =
            |order| matches!(order, AtomicOrdering::Unordered | AtomicOrdering::Monotonic);
        if let PropsData::Atomic(atomic) = body.cx().props_data(body.props(op))
            && !(is_relaxed(atomic.ordering) && atomic.failure_ordering.is_none_or(is_relaxed))
        {
            self.escaped.push((Name::EMPTY, READ_WRITE));
        }
    }
}

impl AliasAnalysis<'_> {
    /// The memory that an op touches, apart from running its regions.
    #[doc(hidden)]
    pub fn footprint(&self, body: &Body, op: Op) -> Footprint {
        let (places, escaped, none) = (SmallVec::new(), SmallVec::new(), Effects::empty());
        let mut found = Footprint { places, escaped, errno: none, hidden: none, everything: none };
        let (opcode, registry) = (body.opcode(op), body.cx().registry());
        let whole = |address| Location::new(body, address, Span::Anywhere);
        if let Some(location) = self.location(body, op) {
            found.places.push((location, body.info(op).effects & READ_WRITE));
            return found;
        }
        if let Some(call) = body.as_call(self.symbols, op) {
            found.add_call(body, self.symbols, op, &call);
            return found;
        }
        let effects = body.own_effects(self.symbols, op);
        match (opcode, body.operands(op), self.touches.get(opcode)) {
            (Opcode::LOAD, &[address], _) => found.add_ordered(body, op, address, body.result(op)),
            (Opcode::STORE, &[moved, address], _)
            | (Opcode::CMPXCHG | Opcode::ATOMICRMW, &[address, moved, ..], _) => {
                found.add_ordered(body, op, address, moved)
            }
            // Whatever ran before it was entered is accounted for by the call that unwound.
            (Opcode::LANDINGPAD, ..) => return found,
            (.., Some(touches)) => touches.0(body, op, &mut |touch| match touch.object {
                Some(object) => {
                    found.places.push((Location::of_touch(body, object, touch), touch.access))
                }
                None => found.escaped.push((touch.resource, touch.access)),
            }),
            _ if !effects.intersects(READ_WRITE) => {}
            (_, &[object, ..], _) if registry.interface::<Frees>().get(opcode).is_some() => {
                found.places.push((whole(object), Effects::WRITE))
            }
            _ => found.escaped.push((Name::EMPTY, effects & READ_WRITE)),
        }
        if effects.contains(Effects::ALLOCATE) && self.origin(body, body.result(op)).is_local() {
            found.places.push((whole(body.result(op)), Effects::WRITE));
        }
        found
    }

    /// Which of `wanted` the op, with those in its regions, may do to a place.
    pub(super) fn access_to(
        &self,
        body: &Body,
        op: Op,
        location: Location,
        iteration: Iteration<'_>,
        wanted: Effects,
    ) -> Effects {
        let mut found = self.own_access(body, op, location, iteration, wanted);
        if !body.regions(op).is_empty() {
            found |= self.nested_access(body, op, location, wanted);
        }
        if found.contains(Effects::WRITE) && self.is_immutable_at(body, op, location) {
            found -= Effects::WRITE;
        }
        found
    }

    /// Metadata calls a place constant only once it holds its value, so what defines that still counts.
    fn is_immutable_at(&self, body: &Body, op: Op, location: Location) -> bool {
        let is_opaque =
            body.as_call(self.symbols, op).is_some() && body.intrinsic(self.symbols, op).is_none();
        let is_own = || self.origins(body, location.base).iter().any(|origin| origin.1.is_local());
        let trusted = location.notes != Dict::EMPTY && is_opaque && !is_own();
        self.is_constant(body, if trusted { location } else { location.noted(Dict::EMPTY) })
    }

    fn nested_access(&self, body: &Body, op: Op, location: Location, wanted: Effects) -> Effects {
        let (mut found, mut pending, mut budget) = (Effects::empty(), vec![op], MAX_NESTED_OPS);
        while let Some(outer) = pending.pop() {
            let blocks = body.regions(outer).iter().flat_map(|&region| body.blocks(region));
            for inner in blocks.flat_map(|block| body.ops(block)) {
                found |= self.own_access(body, inner, location, Iteration::Any, wanted);
                budget -= 1;
                if found == wanted || budget == 0 {
                    return wanted;
                }
                pending.extend((!body.regions(inner).is_empty()).then_some(inner));
            }
        }
        found
    }

    fn own_access(
        &self,
        body: &Body,
        op: Op,
        location: Location,
        iteration: Iteration<'_>,
        wanted: Effects,
    ) -> Effects {
        let most = body.info(op).effects;
        if !most.intersects(wanted | Effects::ALLOCATE) && body.info(op).effects_of.is_none() {
            return Effects::empty();
        }
        if let Some(place) = self.location(body, op) {
            let access = most & wanted;
            let meets = !access.is_empty() && self.may_alias(body, place, location, iteration);
            return if meets { access } else { Effects::empty() };
        }
        let footprint = self.footprint(body, op);
        let mut found = footprint.everything & wanted;
        let overlaps = |resource| {
            [resource, Name::EMPTY].contains(&location.resource) || resource == Name::EMPTY
        };
        let kinds = footprint.escaped.iter().filter(|kind| overlaps(kind.0));
        let escaped = kinds.fold(Effects::empty(), |all, kind| all | kind.1) & wanted;
        let errno = footprint.errno & wanted;
        if !(escaped | errno).is_empty() && !self.scopes_exclude(body, op, location, iteration) {
            let may_be_errno = location.size().is_none_or(|size| size <= 4);
            for (object, origin) in self.origins(body, location.base) {
                found |= match origin {
                    Origin::Slot | Origin::Fresh => escaped & self.exposure(body, object, Some(op)),
                    Origin::Restricted => (escaped | errno) & self.exposure(body, object, Some(op)),
                    _ if may_be_errno => escaped | errno,
                    _ => escaped,
                };
            }
        }
        for &(place, access) in &footprint.places {
            if !found.contains(access & wanted) && self.may_alias(body, place, location, iteration)
            {
                found |= access & wanted;
            }
        }
        found
    }

    /// Whether the scopes on a call keep all that it does from a place.
    fn scopes_exclude(
        &self,
        body: &Body,
        op: Op,
        location: Location,
        iteration: Iteration<'_>,
    ) -> bool {
        body.as_call(self.symbols, op).is_some()
            && self.notes_exclude(body, body.notes(op), location.notes, iteration)
    }
}
