//! Operand slots and the lists that link the uses of each value.
//!
//! Constants have no use lists, so bodies share nothing that changes. The operands of debug records
//! are weak: they lie on lists of their own, follow replacements, and never keep a value alive.

use super::{Body, DebugRecord, Edge, Op, Span};
use crate::handle::handle;
use crate::value::ValueKind;
use crate::{Handle, Table, Value};

handle! {
    /// One operand of an op, or one argument on an edge.
    pub Use
}

/// What a slot belongs to, as a handle under a two-bit tag.
#[derive(Clone, Copy)]
pub(super) struct Owner(u32);

impl Owner {
    const OP: u32 = 0;
    const EDGE: u32 = 1;
    const RECORD: u32 = 2;

    #[inline]
    pub(super) fn op(op: Op) -> Self {
        Self((op.index() as u32) << 2 | Self::OP)
    }

    pub(super) fn edge(edge: Edge) -> Self {
        Self((edge.index() as u32) << 2 | Self::EDGE)
    }

    pub(super) fn record(record: DebugRecord) -> Self {
        Self((record.index() as u32) << 2 | Self::RECORD)
    }

    #[inline]
    fn is(self, tag: u32) -> bool {
        self.0 & 3 == tag
    }

    #[inline]
    pub(super) fn handle<H: Handle>(self) -> H {
        H::from_index((self.0 >> 2) as usize)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) owner: Owner,
    prev: Option<Use>,
    next: Option<Use>,
}

#[derive(Clone, Default)]
pub(super) struct Slots {
    pub(super) values: Vec<Value>,
    pub(super) links: Vec<Link>,
    first_weak_use: Table<Value, Option<Use>>,
}

impl Slots {
    pub(super) fn reserve(&mut self, more: usize) {
        self.values.reserve(more);
        self.links.reserve(more);
    }
}

impl Body {
    #[inline]
    fn first_use(&self, value: Value) -> Option<Use> {
        match value.kind() {
            ValueKind::FirstResult(op) => self.ops[op].first_use,
            ValueKind::Local(local) => self.locals[local].first_use,
            _ => None,
        }
    }

    #[inline]
    fn list_head(&mut self, value: Value, owner: Owner) -> Option<&mut Option<Use>> {
        match value.kind() {
            ValueKind::Interned(_) | ValueKind::SmallInt(..) => None,
            _ if owner.is(Owner::RECORD) => Some(&mut self.slots.first_weak_use[value]),
            ValueKind::FirstResult(op) => Some(&mut self.ops[op].first_use),
            ValueKind::Local(local) => Some(&mut self.locals[local].first_use),
        }
    }

    /// Puts `value` in a slot that is on no list.
    #[inline]
    pub(super) fn fill(&mut self, slot: usize, value: Value) {
        self.slots.values[slot] = value;
        let this = Use::from_index(slot);
        let owner = self.slots.links[slot].owner;
        let Some(head) = self.list_head(value, owner) else { return };
        let next = head.replace(this);
        self.slots.links[slot] = Link { owner, prev: None, next };
        if let Some(next) = next {
            self.slots.links[next.index()].prev = Some(this);
        }
    }

    /// Takes a slot off its list and returns what it held.
    #[inline]
    pub(super) fn vacate(&mut self, slot: usize) -> Value {
        let value = std::mem::replace(&mut self.slots.values[slot], Value::FALSE);
        if value.is_const() {
            return value;
        }
        let Link { owner, prev, next } = self.slots.links[slot];
        if let Some(next) = next {
            self.slots.links[next.index()].prev = prev;
        }
        if let Some(prev) = prev {
            self.slots.links[prev.index()].next = next;
        } else if let Some(head) = self.list_head(value, owner) {
            *head = next;
        }
        if let Some(op) = self.defining_op(value).filter(|_| !owner.is(Owner::RECORD)) {
            self.record.touched(op);
        }
        value
    }

    /// Takes `capacity` new slots and fills the first ones with `values`.
    #[inline]
    pub(super) fn allocate_slots(
        &mut self,
        owner: Owner,
        values: &[Value],
        capacity: usize,
    ) -> Span {
        let start = self.slots.values.len();
        self.slots.values.resize(start + capacity, Value::FALSE);
        self.slots.links.resize(start + capacity, Link { owner, prev: None, next: None });
        for (index, &value) in values.iter().enumerate() {
            self.fill(start + index, value);
        }
        Span { start: start as u32, len: values.len() as u32 }
    }

    #[inline]
    pub(super) fn release_slots(&mut self, span: Span) {
        for slot in span.range() {
            self.vacate(slot);
        }
    }

    /// Puts `values` in place of those in `span`, moving only if there are more of them.
    pub(super) fn refill_slots(&mut self, owner: Owner, span: Span, values: &[Value]) -> Span {
        self.release_slots(span);
        if values.len() > span.len as usize {
            return self.allocate_slots(owner, values, values.len());
        }
        span.range().zip(values).for_each(|(slot, &value)| self.fill(slot, value));
        Span { start: span.start, len: values.len() as u32 }
    }

    #[inline]
    fn list_from(&self, first: Option<Use>) -> impl Iterator<Item = Use> + '_ {
        std::iter::successors(first, |slot| self.slots.links[slot.index()].next)
    }

    /// The uses of a value. Their order reflects the history of edits, so decide nothing by it.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        self.list_from(self.first_use(value))
    }

    pub(super) fn weak_uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        self.list_from(if value.is_const() { None } else { self.slots.first_weak_use[value] })
    }

    /// The op behind each use of a value.
    #[inline]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> + '_ {
        self.uses(value).map(|slot| self.user(slot))
    }

    /// Whether a result or block argument has no use.
    #[inline]
    pub fn is_unused(&self, value: Value) -> bool {
        self.first_use(value).is_none()
    }

    /// The use of a value that has exactly one.
    #[inline]
    pub fn only_use(&self, value: Value) -> Option<Use> {
        self.first_use(value).filter(|first| self.slots.links[first.index()].next.is_none())
    }

    /// Whether a value has exactly one use.
    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.only_use(value).is_some()
    }

    /// The op that has this operand, or the terminator whose edge has this argument.
    #[inline]
    pub fn user(&self, slot: Use) -> Op {
        let owner = self.slots.links[slot.index()].owner;
        if owner.is(Owner::EDGE) { self.edges[owner.handle::<Edge>()].from } else { owner.handle() }
    }

    /// The value that a use refers to.
    #[inline]
    pub fn used_value(&self, slot: Use) -> Value {
        self.slots.values[slot.index()]
    }

    /// The use behind each of an op's [inputs](Self::inputs).
    pub fn input_slots(&self, op: Op) -> impl Iterator<Item = Use> + '_ {
        let on_edges = self.edges(op).iter().flat_map(|&edge| self.edges[edge].args.range());
        self.ops[op].operands.range().chain(on_edges).map(Use::from_index)
    }

    /// The edge that the use is an argument on, if it is no operand.
    #[inline]
    pub fn use_edge(&self, slot: Use) -> Option<Edge> {
        let owner = self.slots.links[slot.index()].owner;
        owner.is(Owner::EDGE).then(|| owner.handle())
    }

    /// The position of a use among its op's operands or its edge's arguments.
    #[inline]
    pub fn use_index(&self, slot: Use) -> usize {
        let span = match self.use_edge(slot) {
            Some(edge) => self.edges[edge].args,
            None => self.ops[self.user(slot)].operands,
        };
        slot.index() - span.start as usize
    }

    /// Makes one use refer to another value.
    #[inline]
    pub fn set_use(&mut self, slot: Use, value: Value) {
        if self.slots.values[slot.index()] != value {
            self.vacate(slot.index());
            self.fill(slot.index(), value);
            self.record.touched(self.user(slot));
        }
    }

    /// Makes every use of `old`, debug records included, refer to `new`.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        while let Some(slot) = self.first_use(old) {
            self.set_use(slot, new);
        }
        self.replace_debug_uses(old, new);
    }

    /// Makes every debug record that mentions `old` mention `new`.
    #[inline]
    #[doc(hidden)]
    pub fn replace_debug_uses(&mut self, old: Value, new: Value) {
        while old != new
            && let Some(slot) = { self.weak_uses(old).next() }
        {
            self.vacate(slot.index());
            self.fill(slot.index(), new);
            self.record.edited();
        }
    }

    /// Replaces what still refers to a value that is about to go with poison.
    #[inline]
    pub(super) fn abandon(&mut self, value: Value) {
        if self.first_use(value).is_some() || self.weak_uses(value).next().is_some() {
            self.replace_all_uses(value, self.cx.poison(self.ty(value)));
        }
    }
}
