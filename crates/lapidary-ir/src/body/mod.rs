//! A function's body, which owns everything beneath it.
//!
//! Records lie in vectors and name each other by 32-bit handles, so side tables are vectors too and
//! bodies can be edited in parallel. Erasing leaves a tombstone; handles are never reused. Every
//! edit goes through a method that records it.

mod debug_records;
mod edges;
mod layout;
mod ops;
mod record;
mod uses;
mod values;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::debug_records::{DebugKind, DebugRecord, DebugRecordData};
pub use self::layout::Point;
pub use self::ops::NewOp;
pub use self::record::Stamp;
pub use self::uses::Use;
pub use self::values::Def;
use crate::handle::{Arena, handle};
use crate::{Context, Dict, Flags, Md, Name, Opcode, Props, Type, Value};

handle! {
    /// An operation in a body.
    pub Op
}

handle! {
    /// A sequence of ops that is entered at its start, where it receives its arguments.
    pub Block
}

handle! {
    /// A list of blocks, entered at the first: a whole body, or a part of an op.
    pub Region
}

handle! {
    /// One way from a terminator to a block, with the values for that block's arguments.
    pub Edge
}

handle!(pub(crate) Local);
handle!(Extra);

/// The text format that a body will be written in. Rewrites keep to what it can spell.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Spelling {
    /// LLVM IR.
    Llvm,
    /// MLIR's dialects.
    Mlir,
}

/// A run of operand slots.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone)]
struct OpData {
    opcode: Opcode,
    flags: Flags,
    ty: Type,
    first_use: Option<Use>,
    operands: Span,
    props: Props,
    notes: Dict,
    extra: Option<Extra>,
}

/// Where an op stands. An erased op has no block.
#[derive(Clone, Default)]
struct Position {
    block: Option<Block>,
    prev: Option<Op>,
    next: Option<Op>,
    order: u32,
}

/// What passes seldom read of an op.
#[derive(Clone, Default)]
struct OpSource {
    name: Option<Name>,
    location: Option<Md>,
    /// The offset in the input, plus one.
    origin: u32,
    /// The last of the debug records that stand before the op.
    records: Option<DebugRecord>,
}

/// What most ops do not have.
#[derive(Clone, Default)]
struct ExtraData {
    edges: SmallVec<[Edge; 4]>,
    regions: SmallVec<[Region; 4]>,
    further_results: SmallVec<[Value; 4]>,
}

#[derive(Clone)]
struct LocalData {
    ty: Type,
    def: Def,
    first_use: Option<Use>,
    name: Option<Name>,
    info: ArgInfo,
}

/// What a block argument carries besides its type and name, as LLVM's `phi` does.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct ArgInfo {
    /// Its fast-math flags.
    pub flags: Flags,
    /// Its place in the source program.
    pub location: Option<Md>,
    /// Its metadata attachments.
    pub notes: Dict,
}

/// An erased block, or one that is not placed yet, has no region.
#[derive(Clone, Default)]
struct BlockData {
    region: Option<Region>,
    prev: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    args: SmallVec<[Value; 4]>,
    preds: SmallVec<[Edge; 4]>,
    name: Option<Name>,
    label: Option<Name>,
    /// Debug records after the last op, which wait for the next to be appended.
    trailing_records: Option<DebugRecord>,
}

#[derive(Clone, Default)]
struct RegionData {
    parent: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

#[derive(Clone)]
struct EdgeData {
    from: Op,
    to: Block,
    args: Span,
    /// How many slots the arguments can grow to without moving.
    capacity: u32,
    /// The position in the target's list of predecessors.
    slot: u32,
}

/// The blocks, ops and values of one function.
#[derive(Clone)]
pub struct Body {
    cx: Arc<Context>,
    spelling: Spelling,
    ops: Arena<Op, OpData>,
    positions: Arena<Op, Position>,
    sources: Arena<Op, OpSource>,
    extras: Arena<Extra, ExtraData>,
    locals: Arena<Local, LocalData>,
    blocks: Arena<Block, BlockData>,
    regions: Arena<Region, RegionData>,
    edges: Arena<Edge, EdgeData>,
    slots: uses::Slots,
    debug: debug_records::Records,
    live_ops: usize,
    record: record::EditRecord,
}

impl Body {
    /// The outermost region. The arguments of its first block are the function's parameters.
    pub const ROOT: Region = Region::at(0);

    /// A body without blocks.
    pub fn new(cx: Arc<Context>, spelling: Spelling) -> Self {
        let mut regions = Arena::default();
        regions.push(RegionData::default());
        Self {
            cx,
            spelling,
            ops: Arena::default(),
            positions: Arena::default(),
            sources: Arena::default(),
            extras: Arena::default(),
            locals: Arena::default(),
            blocks: Arena::default(),
            regions,
            edges: Arena::default(),
            slots: uses::Slots::default(),
            debug: debug_records::Records::default(),
            live_ops: 0,
            record: record::EditRecord::default(),
        }
    }

    /// Moves the body out, with its edit record, and leaves one without blocks.
    #[doc(hidden)]
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.cx.clone(), self.spelling))
    }

    /// Makes room for about `ops` more ops.
    #[doc(hidden)]
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.positions.reserve(ops);
        self.sources.reserve(ops);
        self.slots.reserve(2 * ops);
    }

    /// Makes room for about `blocks` more blocks, with their terminators' edges.
    #[doc(hidden)]
    pub fn reserve_blocks(&mut self, blocks: usize) {
        self.blocks.reserve(blocks);
        self.extras.reserve(blocks);
        self.edges.reserve(blocks + blocks / 2);
    }

    /// The context that its types and constants live in.
    #[inline]
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    /// That context, for another body to share.
    pub fn shared_cx(&self) -> &Arc<Context> {
        &self.cx
    }

    /// The format whose ops the body keeps to.
    #[inline]
    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    /// How many ops there are, those in regions included.
    #[inline]
    pub fn op_count(&self) -> usize {
        self.live_ops
    }

    /// The length of a table that holds every op.
    #[inline]
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// The length of a table that holds every block.
    #[inline]
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// The length of a table that holds every result and block argument.
    #[inline]
    pub fn value_capacity(&self) -> usize {
        2 * self.ops.len().max(self.locals.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_stay_small() {
        assert_eq!(size_of::<Option<Value>>(), 4);
        assert_eq!(size_of::<OpData>(), 32);
        assert_eq!(size_of::<Position>(), 16);
        assert_eq!(size_of::<OpSource>(), 16);
        assert_eq!(size_of::<uses::Link>(), 12);
    }
}
