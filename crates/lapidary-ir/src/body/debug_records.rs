//! Debug records: notes between ops that say where a source variable is.
//!
//! They are no ops, so no pass counts them and debug information cannot change the code. The
//! records before an op form a ring that the op holds by its last member, so that those of an
//! erased op join the next one's in constant time.

use smallvec::SmallVec;

use super::uses::Owner;
use super::{Body, Op, Point, Span};
use crate::handle::{Arena, handle};
use crate::{Handle, Md, Value};

handle! {
    /// A debug record in a body.
    pub DebugRecord
}

/// What a debug record says.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum DebugKind {
    /// From here on, the variable has this value.
    Value,
    /// The variable lives at this address.
    Declare,
    /// The variable has this value throughout.
    DeclareValue,
    /// The variable is assigned here. The record's last operand is its address.
    Assign {
        /// Links the record to the stores that make the assignment.
        id: Md,
        /// Applies to the address.
        address_expression: Md,
    },
    /// A source label stands here.
    Label,
}

/// A debug record without its operands.
///
/// An operand that is no value, such as `!{}`, is a constant of type `metadata`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct DebugRecordData {
    /// What it says.
    pub kind: DebugKind,
    /// The variable or label.
    pub subject: Md,
    /// How the variable follows from the operands. A label has none.
    pub expression: Option<Md>,
    /// Its place in the source program.
    pub location: Option<Md>,
    /// Whether the operands are written as a `DIArgList`.
    pub arg_list: bool,
}

#[derive(Clone)]
struct Entry {
    data: DebugRecordData,
    operands: Span,
    next: DebugRecord,
    live: bool,
}

#[derive(Clone, Default)]
pub(super) struct Records(Arena<DebugRecord, Entry>);

impl Body {
    /// Whether the body has, or had, any debug record.
    #[inline]
    #[doc(hidden)]
    pub fn has_debug_records(&self) -> bool {
        self.debug.0.len() > 0
    }

    /// Joins two rings, each given by its last member.
    pub(super) fn join_records(
        &mut self,
        first: Option<DebugRecord>,
        second: Option<DebugRecord>,
    ) -> Option<DebugRecord> {
        if let (Some(first), Some(second)) = (first, second) {
            let (first_head, second_head) = (self.debug.0[first].next, self.debug.0[second].next);
            (self.debug.0[first].next, self.debug.0[second].next) = (second_head, first_head);
        }
        second.or(first)
    }

    /// The ring at a point, and whether the point lies at its end.
    fn ring_at(&mut self, at: Point) -> (&mut Option<DebugRecord>, bool) {
        let (next, block) = match at {
            Point::Before(op) => (Some(op), self.block_of(op)),
            Point::After(op) => (self.next_op(op), self.block_of(op)),
            Point::Start(block) => (self.first_op(block), block),
            Point::End(block) => (None, block),
        };
        let ring = next
            .map_or(&mut self.blocks[block].trailing_records, |op| &mut self.sources[op].records);
        (ring, matches!(at, Point::Before(_) | Point::End(_)))
    }

    pub(super) fn prepend_records(&mut self, records: DebugRecord, at: Point) {
        let ring = *self.ring_at(at).0;
        *self.ring_at(at).0 = self.join_records(Some(records), ring);
    }

    fn ring(&self, last: Option<DebugRecord>) -> impl Iterator<Item = DebugRecord> + '_ {
        let first = last.map(|last| self.debug.0[last].next);
        std::iter::successors(first, move |&record| {
            (Some(record) != last).then(|| self.debug.0[record].next)
        })
        .filter(|&record| self.debug.0[record].live)
    }

    pub(super) fn discard_records(&mut self, last: Option<DebugRecord>) {
        let records: SmallVec<[DebugRecord; 8]> = self.ring(last).collect();
        records.into_iter().for_each(|record| self.erase_debug_record(record));
    }

    /// Adds a debug record. One at the end of a block goes before the next op that is appended.
    #[doc(hidden)]
    pub fn add_debug_record(
        &mut self,
        at: Point,
        data: DebugRecordData,
        operands: &[Value],
    ) -> DebugRecord {
        let record = DebugRecord::from_index(self.debug.0.len());
        let operands = self.allocate_slots(Owner::record(record), operands, operands.len());
        self.debug.0.push(Entry { data, operands, next: record, live: true });
        match self.ring_at(at) {
            (&mut ring, true) => *self.ring_at(at).0 = self.join_records(ring, Some(record)),
            (_, false) => self.prepend_records(record, at),
        }
        self.record.edited();
        record
    }

    /// The debug records just before an op, in order.
    #[inline]
    #[doc(hidden)]
    pub fn debug_records_before(&self, op: Op) -> impl Iterator<Item = DebugRecord> + '_ {
        self.ring(if self.has_debug_records() { self.sources[op].records } else { None })
    }

    /// The debug record behind each mention of a value.
    #[inline]
    #[doc(hidden)]
    pub fn debug_users(&self, value: Value) -> impl Iterator<Item = DebugRecord> + '_ {
        self.weak_uses(value).map(|slot| self.slots.links[slot.index()].owner.handle())
    }

    /// What a debug record says.
    #[doc(hidden)]
    pub fn debug_record(&self, record: DebugRecord) -> DebugRecordData {
        self.debug.0[record].data
    }

    /// The values that a debug record mentions. They may no longer be available where it stands.
    #[doc(hidden)]
    pub fn debug_operands(&self, record: DebugRecord) -> &[Value] {
        &self.slots.values[self.debug.0[record].operands.range()]
    }

    /// Changes a debug record.
    #[doc(hidden)]
    pub fn set_debug_record(
        &mut self,
        record: DebugRecord,
        data: DebugRecordData,
        operands: &[Value],
    ) {
        if self.debug_record(record) != data || self.debug_operands(record) != operands {
            let span =
                self.refill_slots(Owner::record(record), self.debug.0[record].operands, operands);
            (self.debug.0[record].data, self.debug.0[record].operands) = (data, span);
            self.record.edited();
        }
    }

    /// Erases a debug record.
    #[doc(hidden)]
    pub fn erase_debug_record(&mut self, record: DebugRecord) {
        if self.record.assign(&mut self.debug.0[record].live, false) {
            let operands = std::mem::take(&mut self.debug.0[record].operands);
            self.release_slots(operands);
        }
    }
}
