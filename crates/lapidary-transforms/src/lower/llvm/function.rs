//! Writes a body of blocks and branches anew in LLVM's ops, dominators first.

use std::sync::Arc;

use lapidary_ir::{
    Attr, Block, Body, Context, Diagnostic, DomTree, Name, Op, Opcode, Point, Region, Spelling,
    Symbols, Table, Type, Value,
};
use rustc_hash::FxHashSet;

use super::descriptor::{MemRef, fixed_parts};
use super::line_tables::Subprogram;
use super::runtime::Messages;
use super::stack::Frame;
use super::types::{lower_constant, lower_type, part_types};
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, Refusal, refuse, required};

pub(super) struct Translator<'a> {
    pub old: &'a Body,
    pub cx: &'a Context,
    pub b: Builder<'a>,
    pub frame: Frame,
    messages: &'a Messages,
    subprogram: Option<Subprogram>,
    dominators: DomTree,
    parts: Table<Value, Values>,
    blocks: Table<Block, Option<Block>>,
}

/// Whether the op's region becomes part of the function's own blocks.
pub(super) fn has_inlined_region(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::MEMREF_ALLOCA_SCOPE | Opcode::MEMREF_GENERIC_ATOMIC_RMW)
}

pub(super) fn translate(
    cx: &Arc<Context>,
    symbols: &Symbols,
    messages: &Messages,
    subprogram: Option<Subprogram>,
    old: &Body,
) -> Result<Body, Diagnostic> {
    let mut new = Body::new(cx.clone(), Spelling::Llvm);
    new.reserve(old.op_count());
    let entry = new.append_block(Body::ROOT);
    let mut translator = Translator {
        old,
        cx,
        b: Builder::new(&mut new, symbols, Point::End(entry)),
        frame: Frame::new(old, entry),
        messages,
        subprogram,
        dominators: DomTree::new(old),
        parts: Table::default(),
        blocks: Table::default(),
    };
    for &param in old.params() {
        let types = part_types(cx, old.ty(param)).map_err(|why| why.of("func.func", None))?;
        let parts =
            types.into_iter().map(|ty| translator.b.body.add_block_arg(entry, ty)).collect();
        translator.define(param, parts);
    }
    translator.region(Body::ROOT, None)?;
    Ok(new)
}

impl<'a> Translator<'a> {
    /// The new values that stand for an old one.
    pub fn parts(&self, value: Value) -> Lowered<Values> {
        if !value.is_const() {
            let parts = &self.parts[value];
            return required((!parts.is_empty()).then(|| parts.clone()));
        }
        let ty = self.old.ty(value);
        let parts = part_types(self.cx, ty)?.into_iter().zip(fixed_parts(self.cx, ty));
        parts
            .map(|(ty, fixed)| fixed.map_or_else(|| lower_constant(self.cx, value, ty), Ok))
            .collect()
    }

    /// The new value of an old one that is not a memref.
    pub fn single(&self, value: Value) -> Lowered<Value> {
        let parts = self.parts(value)?;
        required((parts.len() == 1).then(|| parts[0]))
    }

    pub fn singles(&self, values: &[Value]) -> Lowered<Values> {
        values.iter().map(|&value| self.single(value)).collect()
    }

    pub fn operand(&self, op: Op, index: usize) -> Lowered<Value> {
        self.single(*required(self.old.operands(op).get(index))?)
    }

    pub fn memref(&self, value: Value) -> Lowered<MemRef<'a>> {
        MemRef::new(self.cx, self.old.ty(value), self.parts(value)?)
    }

    pub fn memref_operand(&self, op: Op, index: usize) -> Lowered<MemRef<'a>> {
        self.memref(*required(self.old.operands(op).get(index))?)
    }

    /// The memref that an op gives, without its parts.
    pub fn memref_result(&self, op: Op) -> Lowered<MemRef<'a>> {
        MemRef::new(self.cx, self.old.result_type(op), Values::new())
    }

    pub fn number_property(&self, op: Op, key: Name) -> Option<i64> {
        self.cx.as_number(self.old.property(op, key)?)
    }

    /// Gives an old value its parts. Those that its type fixes become constants.
    pub fn define(&mut self, value: Value, mut parts: Values) {
        for (part, fixed) in parts.iter_mut().zip(fixed_parts(self.cx, self.old.ty(value))) {
            *part = fixed.unwrap_or(*part);
        }
        self.parts[value] = parts;
    }

    /// Gives the results of an op one new value each.
    pub fn define_results(&mut self, op: Op, values: &[Value]) {
        for (result, &value) in self.old.results(op).zip(values) {
            self.define(result, Values::from_elem(value, 1));
        }
    }

    /// Defines an old value from the form that it has in memory.
    pub fn define_whole(&mut self, value: Value, whole: Value) {
        let is_memref = self.cx.as_memref(self.old.ty(value)).is_some();
        let parts = if is_memref { self.b.unpack(whole) } else { Values::from_elem(whole, 1) };
        self.define(value, parts);
    }

    /// An old value in the form that it has in memory.
    pub fn whole(&mut self, value: Value) -> Lowered<Value> {
        let (ty, parts) = (lower_type(self.cx, self.old.ty(value))?, self.parts(value)?);
        Ok(self.b.pack(ty, &parts))
    }

    /// Makes a block whose arguments define these old values. Fixed parts need no argument.
    pub fn block_defining(&mut self, values: impl Iterator<Item = Value>) -> Lowered<Block> {
        let block = self.b.new_block(&[]);
        for value in values {
            let ty = self.old.ty(value);
            let parts = part_types(self.cx, ty)?.into_iter().zip(fixed_parts(self.cx, ty));
            let arg = |(ty, fixed): (Type, Option<Value>)| {
                fixed.unwrap_or_else(|| self.b.body.add_block_arg(block, ty))
            };
            self.parts[value] = parts.map(arg).collect();
        }
        Ok(block)
    }

    /// What an edge passes to such a block.
    fn block_args(&self, values: &[Value]) -> Lowered<Values> {
        let mut args = Values::new();
        for &value in values {
            let parts =
                self.parts(value)?.into_iter().zip(fixed_parts(self.cx, self.old.ty(value)));
            args.extend(parts.filter(|(_, fixed)| fixed.is_none()).map(|(part, _)| part));
        }
        Ok(args)
    }

    /// Translates a region from the current block on. What it yields goes to `exit`.
    fn region(&mut self, region: Region, exit: Option<Block>) -> Result<(), Diagnostic> {
        let old = self.old;
        let mut blocks: Vec<_> =
            old.blocks(region).filter(|&block| self.dominators.is_reachable(block)).collect();
        let Some((&entry, rest)) = blocks.split_first() else { return Ok(()) };
        self.blocks[entry] = Some(self.b.block());
        for &block in rest.iter().rev() {
            let new = self.block_defining(old.block_args(block).iter().copied());
            let branch = || old.edge_op(old.edges_in(block)[0]);
            self.blocks[block] = Some(new.map_err(|why| why.at(old, branch()))?);
        }
        blocks.sort_by_key(|&block| self.dominators.preorder_index(block));
        for block in blocks {
            let Some(new) = self.blocks[block] else { continue };
            self.b.enter(new);
            for op in old.ops(block) {
                self.b.origin = old.origin(op);
                self.b.location =
                    self.subprogram.map(|scope| scope.locate(self.cx, old.location(op)));
                match old.opcode(op) {
                    Opcode::MEMREF_ALLOCA_SCOPE => self.stack_scope(op)?,
                    Opcode::MEMREF_GENERIC_ATOMIC_RMW => self.generic_atomic(op)?,
                    _ => self.op(op, exit).map_err(|why| why.at(old, op))?,
                }
            }
        }
        Ok(())
    }

    /// Translates the region of `op` here, and goes on after it with the op's results defined.
    pub fn inline_region(&mut self, op: Op) -> Result<(), Diagnostic> {
        let refused = |why: Refusal| why.at(self.old, op);
        let region = *required(self.old.regions(op).first()).map_err(refused)?;
        let exit = self.block_defining(self.old.results(op)).map_err(refused)?;
        self.region(region, Some(exit))?;
        self.b.enter(exit);
        Ok(())
    }

    fn op(&mut self, op: Op, exit: Option<Block>) -> Lowered {
        let (old, operands) = (self.old, self.old.operands(op));
        let Some(rule) = Self::rule(old, op) else {
            return match old.opcode(op) {
                Opcode::MEMREF_ALLOCA_SCOPE_RETURN | Opcode::MEMREF_ATOMIC_YIELD => {
                    self.b.jump(required(exit)?, &self.block_args(operands)?);
                    Ok(())
                }
                Opcode::NESTED_FUNC => refuse("it stands inside another function"),
                _ => refuse("it has no lowering to LLVM IR"),
            };
        };
        old.results(op).try_for_each(|result| lower_type(self.cx, old.ty(result)).map(drop))?;
        rule(self, op)
    }

    fn rule(old: &Body, op: Op) -> Option<Rule<'a>> {
        Some(match old.opcode(op) {
            Opcode::JUMP | Opcode::BR | Opcode::UNREACHABLE => Self::branch,
            Opcode::SWITCH => Self::switch,
            Opcode::CF_ASSERT => Self::assert,
            Opcode::CALL => Self::call,
            Opcode::RET => Self::ret,
            Opcode::CONSTANT
            | Opcode::FUNC_CONSTANT
            | Opcode::UNREALIZED_CAST
            | Opcode::MEMREF_DISTINCT_OBJECTS => Self::forward,
            opcode => {
                return Self::allocation_rule(opcode)
                    .or_else(|| Self::access_rule(old, op))
                    .or_else(|| Self::view_rule(opcode))
                    .or_else(|| Self::arith_rule(old, op));
            }
        })
    }

    /// An op whose results are its operands, once both are lowered.
    pub fn forward(&mut self, op: Op) -> Lowered {
        let operands = self.old.operands(op);
        if self.old.results(op).count() != operands.len() {
            return refuse("it has not as many results as operands");
        }
        for (result, &operand) in self.old.results(op).zip(operands) {
            let parts = self.parts(operand)?;
            if self.b.types(&parts) != part_types(self.cx, self.old.ty(result))? {
                return refuse("its operand and its result are different types in LLVM IR");
            }
            self.define(result, parts);
        }
        Ok(())
    }

    fn add_edge(&mut self, to: Op, like: lapidary_ir::Edge) -> Lowered {
        let args = self.block_args(self.old.edge_args(like))?;
        self.b.body.add_edge(to, required(self.blocks[self.old.target(like)])?, &args);
        Ok(())
    }

    fn branch(&mut self, op: Op) -> Lowered {
        let new = self.b.effect(self.old.opcode(op), &self.singles(self.old.operands(op))?);
        self.old.edges(op).iter().try_for_each(|&edge| self.add_edge(new, edge))
    }

    /// MLIR takes the first of two equal cases, and LLVM allows only one.
    fn switch(&mut self, op: Op) -> Lowered {
        let mut seen = FxHashSet::default();
        let pairs = self.singles(self.old.operands(op))?.into_iter().zip(self.old.edges(op));
        let (operands, edges): (Values, Vec<_>) = pairs
            .enumerate()
            .filter(|&(index, (case, _))| index == 0 || seen.insert(case))
            .map(|(_, (operand, &edge))| (operand, edge))
            .unzip();
        let new = self.b.effect(Opcode::SWITCH, &operands);
        edges.into_iter().try_for_each(|edge| self.add_edge(new, edge))
    }

    fn assert(&mut self, op: Op) -> Lowered {
        let Some(Attr::String(text)) = self.old.property(op, Name::MSG) else {
            return required(None);
        };
        self.b.assert(self.operand(op, 0)?, *required(self.messages.get(&text))?);
        Ok(())
    }
}

/// How one kind of op is translated.
pub(super) type Rule<'a> = fn(&mut Translator<'a>, Op) -> Lowered;
