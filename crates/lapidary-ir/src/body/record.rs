//! The record of edits, from which analyses are invalidated and worklists are fed.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Body, Op};

/// The state of a body's edit record. Equal stamps mean that nothing was edited in between.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Stamp {
    body: u64,
    edits: u64,
    cfg_edits: u64,
}

impl Stamp {
    /// Whether the blocks, regions and edges are as they were at `other`.
    #[inline]
    pub fn same_cfg(self, other: Stamp) -> bool {
        self.body == other.body && self.cfg_edits == other.cfg_edits
    }
}

pub(super) struct EditRecord {
    stamp: Stamp,
    journal: Option<Vec<Op>>,
}

impl Default for EditRecord {
    fn default() -> Self {
        static BODIES: AtomicU64 = AtomicU64::new(0);
        let body = BODIES.fetch_add(1, Ordering::Relaxed);
        Self { stamp: Stamp { body, edits: 0, cfg_edits: 0 }, journal: None }
    }
}

/// A copy goes its own way, so no stamp of the original may match it.
impl Clone for EditRecord {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl EditRecord {
    #[inline]
    pub(super) fn edited(&mut self) {
        self.stamp.edits += 1;
    }

    #[inline]
    pub(super) fn edited_cfg(&mut self) {
        self.stamp.edits += 1;
        self.stamp.cfg_edits += 1;
    }

    /// Notes that `op` is new or changed, or lost a use.
    #[inline]
    pub(super) fn touched(&mut self, op: Op) {
        self.edited();
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }

    /// Writes a field. Writing what it already holds is no edit.
    #[inline]
    pub(super) fn assign<T: PartialEq>(&mut self, field: &mut T, new: T) -> bool {
        let differs = *field != new;
        if differs {
            *field = new;
            self.edited();
        }
        differs
    }
}

impl Body {
    /// The state of the edit record now.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.record.stamp
    }

    /// Starts or stops listing the ops that are added or changed, or that lose a use.
    #[doc(hidden)]
    pub fn keep_journal(&mut self, keep: bool) {
        self.record.journal = keep.then(Vec::new);
    }

    /// Moves the ops listed since the last call to the end of `into`. They may repeat, or be erased.
    #[inline]
    #[doc(hidden)]
    pub fn drain_journal(&mut self, into: &mut Vec<Op>) {
        if let Some(journal) = &mut self.record.journal {
            into.append(journal);
        }
    }
}
