//! Building the ops that only LLVM IR has.

use lapidary_ir::{Flags, NewOp, Op, Opcode, PropsData, Type, Value};

use super::types::leaves;
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, refuse};

impl Builder<'_> {
    pub(super) fn i64(&self, number: i64) -> Value {
        self.number(Type::I64, number)
    }

    /// The distance in bytes between values of a type, and their alignment.
    pub(super) fn size_and_align(&self, ty: Type) -> Lowered<(i64, u64)> {
        match self.cx.layout(ty).map(|layout| (layout.size.try_into(), layout.align)) {
            Some((Ok(size), align)) => Ok((size, align)),
            _ => refuse("its elements have no fixed size"),
        }
    }

    /// Flags that state the alignment that a type has by nature.
    pub(super) fn aligned_for(&self, ty: Type) -> Flags {
        let layout = self.cx.layout(ty).or_else(|| self.cx.layout(self.cx.scalar_type(ty)));
        Flags::NONE.with_align(layout.map_or(1, |layout| layout.align))
    }

    /// Truncates an integer, or widens it with `extension`.
    pub(super) fn resize(&mut self, value: Value, ty: Type, extension: Opcode) -> Value {
        let width = |ty| self.cx.int_width(self.cx.scalar_type(ty));
        let opcode = if width(ty) < width(self.ty(value)) { Opcode::TRUNC } else { extension };
        self.cast(opcode, value, ty)
    }

    pub(super) fn gep(&mut self, element: Type, base: Value, index: Value, flags: Flags) -> Value {
        if self.cx.is_zero(index) {
            return base;
        }
        let props = self.cx.props(PropsData::Type(element));
        self.value(NewOp::new(Opcode::GEP, self.ty(base), &[base, index]).flags(flags).props(props))
    }

    pub(super) fn load(&mut self, ty: Type, address: Value) -> Value {
        self.value(NewOp::new(Opcode::LOAD, ty, &[address]).flags(self.aligned_for(ty)))
    }

    pub(super) fn store(&mut self, value: Value, address: Value) -> Op {
        let flags = self.aligned_for(self.ty(value));
        self.op(NewOp::new(Opcode::STORE, Type::VOID, &[value, address]).flags(flags))
    }

    pub(super) fn alloca(&mut self, element: Type, count: Value, align: Option<u64>) -> Value {
        let natural = self.aligned_for(element);
        let flags = natural.with_align(align.max(natural.align()).unwrap_or(1));
        let props = self.cx.props(PropsData::Type(element));
        self.value(NewOp::new(Opcode::ALLOCA, Type::PTR, &[count]).flags(flags).props(props))
    }

    pub(super) fn extract(&mut self, aggregate: Value, path: &[u32]) -> Value {
        let step = |outer, &index: &u32| self.cx.member_type(outer, index.into());
        match path.iter().try_fold(self.ty(aggregate), step) {
            Some(ty) if !path.is_empty() => {
                let props = self.cx.props(PropsData::Path(path.into()));
                self.value(NewOp::new(Opcode::EXTRACTVALUE, ty, &[aggregate]).props(props))
            }
            _ => aggregate,
        }
    }

    pub(super) fn insert(&mut self, aggregate: Value, path: &[u32], member: Value) -> Value {
        if path.is_empty() {
            return member;
        }
        let (ty, props) = (self.ty(aggregate), self.cx.props(PropsData::Path(path.into())));
        self.value(NewOp::new(Opcode::INSERTVALUE, ty, &[aggregate, member]).props(props))
    }

    /// The innermost members of an aggregate; any other value itself.
    pub(super) fn unpack(&mut self, whole: Value) -> Values {
        leaves(self.cx, self.ty(whole)).iter().map(|(path, _)| self.extract(whole, path)).collect()
    }

    /// The value of type `ty` that [`Self::unpack`] gives these parts for.
    pub(super) fn pack(&mut self, ty: Type, parts: &[Value]) -> Value {
        if let &[whole] = parts
            && self.ty(whole) == ty
        {
            return whole;
        }
        let (paths, empty) = (leaves(self.cx, ty), self.cx.poison(ty));
        paths
            .iter()
            .zip(parts)
            .fold(empty, |whole, ((path, _), &part)| self.insert(whole, path, part))
    }

    pub(super) fn lane(&mut self, vector: Value, index: u64) -> Value {
        let (ty, index) = (self.cx.scalar_type(self.ty(vector)), self.i64(index as i64));
        self.value(NewOp::new(Opcode::EXTRACTELEMENT, ty, &[vector, index]))
    }

    /// The vector whose lanes `lane` builds.
    pub(super) fn collect_lanes(
        &mut self,
        ty: Type,
        mut lane: impl FnMut(&mut Self, u64) -> Lowered<Value>,
    ) -> Lowered<Value> {
        (0..self.lane_count(ty)?).try_fold(self.cx.poison(ty), |vector, index| {
            let operands = [vector, lane(self, index)?, self.i64(index as i64)];
            Ok(self.value(NewOp::new(Opcode::INSERTELEMENT, ty, &operands)))
        })
    }

    /// The length of a vector that is to be handled lane by lane.
    pub(super) fn lane_count(&self, ty: Type) -> Lowered<u64> {
        match self.cx.member_count(ty) {
            Some(count @ ..=0x1_0000) => Ok(count),
            _ => refuse("it must be done lane by lane, and the 'vector' is scalable or too long"),
        }
    }
}
