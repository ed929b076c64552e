//! Places in memory.

use lapidary_ir::{Access, Body, Dict, Name, Op, Touch, Value};

/// How far a [`Location`] reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Span {
    /// This many bytes from its start.
    Bytes(u64),
    /// Any number of bytes from its start.
    Onward,
    /// Any part of its object.
    Anywhere,
    /// The element that the indices of this op's [`Access`] select.
    Element(Op),
    /// The entry with this key.
    Key(Value),
}

/// The memory that an op reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Location {
    /// An address that is not a constant distance from another.
    pub base: Value,
    /// The distance of the first byte from it.
    pub start: i64,
    /// How far it reaches.
    pub span: Span,
    /// The metadata of the op, which may give it a type and alias scopes.
    #[doc(hidden)]
    pub notes: Dict,
    /// The kind of storage, as in [`Touch::resource`].
    #[doc(hidden)]
    pub resource: Name,
}

impl Location {
    /// The memory at `address`.
    pub fn new(body: &Body, address: Value, span: Span) -> Self {
        let found = body.offset_from_base(address);
        let (notes, resource) = (Dict::EMPTY, Name::EMPTY);
        Self { base: found.base, start: found.bytes, span, notes, resource }
    }

    /// The place that `op` accesses.
    pub(super) fn of_access(body: &Body, op: Op, access: &Access<'_>) -> Self {
        let size = body.cx().layout(access.ty).map(|layout| layout.store_size);
        let (offset, span) = match access.offset.zip(size) {
            Some((offset, size)) => (offset, Span::Bytes(size)),
            None => (0, Span::Element(op)),
        };
        let location = Self::new(body, access.base, span).noted(body.notes(op));
        Self { start: location.start.wrapping_add_unsigned(offset), ..location }
    }

    /// The place that a dialect's op touches in `object`.
    pub(super) fn of_touch(body: &Body, object: Value, touch: Touch) -> Self {
        let span = touch.key.map_or(Span::Anywhere, |key| Span::Key(body.see_constant(key)));
        Self { resource: touch.resource, ..Self::new(body, object, span) }
    }

    /// This place, with the type and scopes in `notes`.
    #[doc(hidden)]
    pub fn noted(self, notes: Dict) -> Self {
        Self { notes, ..self }
    }

    /// This place without its alias scopes, which may hold for only one iteration of a loop.
    #[doc(hidden)]
    pub fn unscoped(self, body: &Body) -> Self {
        let is_scope = |key| matches!(key, Name::ALIAS_SCOPE | Name::NOALIAS);
        self.noted(body.cx().retain_attrs(self.notes, |note| !is_scope(note.key)))
    }

    /// The number of its bytes, if that is known.
    pub fn size(self) -> Option<u64> {
        match self.span {
            Span::Bytes(size) => Some(size),
            _ => None,
        }
    }

    /// How many bytes into `outer` it starts, if it has the same base and lies wholly inside.
    pub fn offset_in(self, outer: Self) -> Option<u64> {
        let offset = u64::try_from(self.start.checked_sub(outer.start)?).ok()?;
        (self.base == outer.base && offset.checked_add(self.size()?)? <= outer.size()?)
            .then_some(offset)
    }
}
