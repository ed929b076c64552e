//! Results and block arguments.

use super::{ArgInfo, Block, Body, LocalData, Op};
use crate::value::ValueKind;
use crate::{Name, Type, Value};

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Def {
    /// The result of an op, at that position.
    Result(Op, u32),
    /// The argument of a block, at that position.
    Arg(Block, u32),
    /// It is a constant.
    Const,
    /// Nowhere: it is a placeholder, or an argument that was removed.
    Missing,
}

impl Body {
    pub(super) fn new_local(&mut self, ty: Type, def: Def) -> Value {
        let data = LocalData { ty, def, first_use: None, name: None, info: ArgInfo::default() };
        Value::local(self.locals.push(data))
    }

    pub(super) fn set_def(&mut self, value: Value, def: Def) {
        if let ValueKind::Local(local) = value.kind() {
            self.locals[local].def = def;
        }
    }

    /// A value that stands in for one not built yet, until its uses are replaced.
    #[doc(hidden)]
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.new_local(ty, Def::Missing)
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::FirstResult(op) => self.ops[op].ty,
            ValueKind::Local(local) => self.locals[local].ty,
            ValueKind::SmallInt(ty, _) => ty,
            ValueKind::Interned(index) => self.cx.constants.get(index).0,
        }
    }

    /// Changes the type of a result or block argument. Its uses are the caller's to mend.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        match value.kind() {
            ValueKind::FirstResult(op) => self.record.assign(&mut self.ops[op].ty, ty),
            ValueKind::Local(local) => self.record.assign(&mut self.locals[local].ty, ty),
            _ => false,
        };
    }

    /// Where a value comes from.
    #[inline]
    pub fn def(&self, value: Value) -> Def {
        match value.kind() {
            ValueKind::FirstResult(op) => Def::Result(op, 0),
            ValueKind::Local(local) => self.locals[local].def,
            _ => Def::Const,
        }
    }

    /// The op that a value is a result of.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.def(value) {
            Def::Result(op, _) => Some(op),
            _ => None,
        }
    }

    /// The block in which a value is defined.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.def(value) {
            Def::Result(op, _) => self.positions[op].block,
            Def::Arg(block, _) => Some(block),
            Def::Const | Def::Missing => None,
        }
    }

    /// The name that a value had in the input. Names need not be unique.
    #[inline]
    pub fn value_name(&self, value: Value) -> Option<Name> {
        match value.kind() {
            ValueKind::FirstResult(op) => self.sources[op].name,
            ValueKind::Local(local) => self.locals[local].name,
            _ => None,
        }
    }

    /// Names a result or block argument.
    #[inline]
    pub fn set_value_name(&mut self, value: Value, name: Option<Name>) {
        match value.kind() {
            ValueKind::FirstResult(op) => self.record.assign(&mut self.sources[op].name, name),
            ValueKind::Local(local) => self.record.assign(&mut self.locals[local].name, name),
            _ => false,
        };
    }

    /// The flags, location and metadata of a block argument.
    #[doc(hidden)]
    pub fn arg_info(&self, arg: Value) -> ArgInfo {
        match arg.kind() {
            ValueKind::Local(local) => self.locals[local].info,
            _ => ArgInfo::default(),
        }
    }

    /// Sets the flags, location and metadata of a block argument.
    #[doc(hidden)]
    pub fn set_arg_info(&mut self, arg: Value, info: ArgInfo) {
        if let ValueKind::Local(local) = arg.kind() {
            self.record.assign(&mut self.locals[local].info, info);
        }
    }

    /// The arguments of a block.
    #[inline]
    pub fn block_args(&self, block: Block) -> &[Value] {
        &self.blocks[block].args
    }

    /// The parameters of the function.
    pub fn params(&self) -> &[Value] {
        self.entry_of(Self::ROOT).map_or(&[], |entry| self.block_args(entry))
    }

    /// Appends an argument to a block. Each incoming edge then needs a
    /// [value for it](Self::push_edge_arg).
    pub fn add_block_arg(&mut self, block: Block, ty: Type) -> Value {
        let arg = self.new_local(ty, Def::Arg(block, self.blocks[block].args.len() as u32));
        self.blocks[block].args.push(arg);
        self.record.edited();
        arg
    }

    /// Removes the arguments of a block that `doomed` picks, from the block and from every edge to
    /// it. Their remaining uses become poison.
    pub fn remove_block_args(&mut self, block: Block, mut doomed: impl FnMut(Value) -> bool) {
        let args = self.blocks[block].args.clone();
        let keep: smallvec::SmallVec<[bool; 16]> = args.iter().map(|&arg| !doomed(arg)).collect();
        if !keep.contains(&false) {
            return;
        }
        for index in 0..self.blocks[block].preds.len() {
            self.retain_edge_args(self.blocks[block].preds[index], &keep);
        }
        self.blocks[block].args.clear();
        for (arg, keep) in args.into_iter().zip(keep) {
            if keep {
                self.set_def(arg, Def::Arg(block, self.blocks[block].args.len() as u32));
                self.blocks[block].args.push(arg);
            } else {
                self.abandon(arg);
                self.set_def(arg, Def::Missing);
            }
        }
        self.record.edited();
    }
}
