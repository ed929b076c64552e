//! Lapidary's IR: SSA with block arguments, nested regions and an open set of ops.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! A [`Module`] holds a shared [`Context`] of interned data, a table of [`Symbols`] and a [`Body`]
//! for each function. This crate knows no pass, no file format and no particular target.

mod access;
mod address;
mod attr;
mod body;
mod builtin;
mod call;
mod constant;
mod context;
mod copy;
mod data_layout;
mod debug_info;
mod diagnostic;
pub mod dialects;
mod dominance;
mod effects;
mod flags;
mod global;
mod handle;
mod int;
mod intern;
mod intrinsic;
mod link;
mod matching;
mod metadata;
mod module;
mod name;
mod op_table;
mod processors;
mod props;
mod references;
mod regions;
mod registry;
mod remap;
pub mod semantics;
mod symbols;
mod target;
mod triples;
mod types;
mod value;
mod verify;

pub use access::{
    Access, Accesses, AllocatesHeap, AllocatesSlot, FoldsRead, Frees, Slot, Touch, Touches, Views,
};
pub use address::Offset;
pub use attr::{Attr, AttrList, Dict, NamedAttr, SignatureAttrs};
pub use body::{
    ArgInfo, Block, Body, DebugKind, DebugRecord, DebugRecordData, Def, Edge, NewOp, Op, Point,
    Region, Spelling, Stamp, Use,
};
pub use call::Call;
pub use constant::{ConstExpr, Constant, InlineAsm};
pub use context::Context;
pub use copy::{Copier, Relabel};
pub use data_layout::{DataLayout, Layout, PointerLayout};
pub use diagnostic::{Diagnostic, ProgramPlace};
pub use dominance::DomTree;
pub use effects::{Effects, MemoryEffects, MemoryKind};
pub use flags::{Flags, FloatPredicate, IntPredicate, Tail};
pub use global::{Function, Global, GlobalKind, Linkage, UnnamedAddr, Variable, Visibility};
pub use handle::{Handle, Table, Worklist};
pub use int::Int;
pub use intrinsic::Intrinsic;
pub use link::{LinkInput, Linked, internalize, link};
pub use metadata::{Md, MdKind, MdNode, MdOperand, SourceLocation};
pub use module::{Module, ModuleHeader};
pub use name::Name;
pub use props::{AtomicOrdering, AtomicProps, CallProps, Props, PropsData};
pub use references::{symbols_in, symbols_in_body};
pub use regions::{CarriesValues, RegionFlow, Transfer, Transfers};
pub use registry::{
    EffectsFn, FoldFn, Interface, OpInfo, Opcode, Registry, TakenEdgeFn, Traits, VerifyFn,
};
pub use remap::{Remap, Replacements};
pub use semantics::compare_ints;
pub use symbols::{Symbol, Symbols};
pub use target::{Cache, Cost, GenericTarget, OP_COST, Target, VectorShape};
pub use types::{FloatKind, FunctionType, StructType, Type, TypeData};
pub use value::Value;
pub use verify::{verify_body, verify_module};

/// How deeply types, constants, attributes and regions may nest. Readers refuse deeper input, so
/// code that recurses over them is bounded; it needs a stack of [`STACK_SIZE`].
pub const MAX_NESTING: usize = 1024;

/// The stack that a thread needs to work on input nested [`MAX_NESTING`] deep.
pub const STACK_SIZE: usize = 32 << 20;
