//! Memref descriptors, as separate values.
//!
//! A ranked memref is its allocated pointer, its aligned pointer, an offset, its sizes and its
//! strides. An unranked one is its rank and the address of those words in memory.

use lapidary_ir::dialects::{DYNAMIC, ShapedType};
use lapidary_ir::{Context, Flags, Opcode, Type, Value};

use super::types::{lower_type, pointer_type};
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, required};

/// The position of each word in a descriptor. The strides follow the sizes.
pub(super) const ALLOCATED: usize = 0;
pub(super) const ALIGNED: usize = 1;
pub(super) const OFFSET: usize = 2;
pub(super) const SIZES: usize = 3;

#[derive(Clone)]
pub(super) struct Descriptor {
    /// What `free` takes.
    pub allocated: Value,
    /// What offsets are counted from.
    pub aligned: Value,
    pub offset: Value,
    pub sizes: Values,
    pub strides: Values,
}

impl Descriptor {
    pub fn from_parts(parts: &[Value]) -> Option<Self> {
        let (&[allocated, aligned, offset], lists) = parts.split_first_chunk()?;
        let (sizes, strides) = lists.split_at(lists.len() / 2);
        Some(Self { allocated, aligned, offset, sizes: sizes.into(), strides: strides.into() })
    }

    pub fn into_parts(self) -> Values {
        let head = [self.allocated, self.aligned, self.offset];
        head.into_iter().chain(self.sizes).chain(self.strides).collect()
    }
}

/// A memref with what its type says of its elements.
pub(super) struct MemRef<'a> {
    pub shape: &'a ShapedType,
    pub element: Type,
    pub pointer: Type,
    pub parts: Values,
}

impl<'a> MemRef<'a> {
    pub fn new(cx: &'a Context, ty: Type, parts: Values) -> Lowered<Self> {
        let shape = required(cx.as_memref(ty))?;
        let (element, pointer) = (lower_type(cx, shape.element)?, pointer_type(cx, shape)?);
        Ok(Self { shape, element, pointer, parts })
    }

    pub fn ranked(&self) -> Lowered<Descriptor> {
        required(Descriptor::from_parts(&self.parts))
    }

    /// The rank and the descriptor's address, if the type has no rank.
    pub fn unranked(&self) -> Option<Unranked> {
        let &[rank, address] = &*self.parts else { return None };
        Some(Unranked { rank, address })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Unranked {
    pub rank: Value,
    pub address: Value,
}

/// For each part of a value of type `ty`, the constant that the type fixes it to.
pub(super) fn fixed_parts(cx: &Context, ty: Type) -> impl Iterator<Item = Option<Value>> {
    let numbers = cx.as_memref(ty).and_then(|memref| {
        let layout = memref.strides(cx)?;
        Some([&[DYNAMIC, DYNAMIC, layout.offset], &*memref.dims, &layout.strides].concat())
    });
    let fixed = |number| (number != DYNAMIC).then(|| cx.uint(Type::I64, number as u64));
    numbers.into_iter().flatten().map(fixed).chain(std::iter::repeat(None))
}

impl Builder<'_> {
    pub(super) fn product(&mut self, sizes: &[Value]) -> Value {
        sizes.iter().fold(self.i64(1), |product, &size| self.mul(product, size))
    }

    /// The strides of elements that lie `innermost` apart, in row-major order.
    pub(super) fn row_major(&mut self, sizes: &[Value], innermost: Value) -> Values {
        let mut strides = Values::from_elem(innermost, sizes.len());
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.mul(strides[dim], sizes[dim]);
        }
        strides
    }

    /// The offset of the element at `indices`.
    pub(super) fn position(&mut self, view: &Descriptor, indices: &[Value], flags: Flags) -> Value {
        indices.iter().zip(&view.strides).fold(view.offset, |sum, (&index, &stride)| {
            let term = self.promising(Opcode::MUL, flags, index, stride);
            self.promising(Opcode::ADD, flags, sum, term)
        })
    }

    /// The number of words in the descriptor of a memref of that rank.
    pub(super) fn word_count(&mut self, rank: Value) -> Value {
        let lists = self.add(rank, rank);
        self.add(lists, self.i64(SIZES as i64))
    }

    pub(super) fn copy_descriptor(&mut self, from: Unranked, to: Value) {
        let words = self.word_count(from.rank);
        let bytes = self.mul(words, self.i64(8));
        self.move_bytes(to, from.address, bytes);
    }

    /// The address of a word of a descriptor in memory.
    pub(super) fn word(&mut self, descriptor: Value, position: usize) -> Value {
        self.gep(Type::I64, descriptor, self.i64(position as i64), Flags::INBOUNDS)
    }

    /// The addresses of the size and of the stride of a dimension.
    pub(super) fn dimension_words(&mut self, of: Unranked, dim: Value) -> (Value, Value) {
        let sizes = self.word(of.address, SIZES);
        let size = self.gep(Type::I64, sizes, dim, Flags::INBOUNDS);
        (size, self.gep(Type::I64, size, of.rank, Flags::INBOUNDS))
    }

    /// One of the words before the sizes, of a ranked or unranked memref.
    pub(super) fn field(&mut self, memref: &MemRef<'_>, position: usize) -> Value {
        let Some(unranked) = memref.unranked() else { return memref.parts[position] };
        let address = self.word(unranked.address, position);
        self.load(if position == OFFSET { Type::I64 } else { memref.pointer }, address)
    }
}
