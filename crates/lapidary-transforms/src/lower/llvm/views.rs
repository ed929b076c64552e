//! The ops that make one descriptor from another, or ask about one.

use lapidary_ir::dialects::{AffineExprData, DYNAMIC, ShapedType, Slice};
use lapidary_ir::{Attr, Flags, IntPredicate, Name, Op, Opcode, Type, Value};

use super::descriptor::{ALIGNED, ALLOCATED, Descriptor, MemRef, OFFSET, Unranked};
use super::function::{Rule, Translator};
use super::types::part_types;
use crate::lower::build::Values;
use crate::lower::{Lowered, required};

impl<'a> Translator<'a> {
    pub fn view_rule(opcode: Opcode) -> Option<Rule<'a>> {
        Some(match opcode {
            Opcode::MEMREF_DIM => Self::dim,
            Opcode::MEMREF_RANK => Self::rank,
            Opcode::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX => Self::aligned_pointer,
            Opcode::MEMREF_EXTRACT_STRIDED_METADATA => Self::metadata,
            Opcode::MEMREF_ASSUME_ALIGNMENT => Self::assume_alignment,
            Opcode::MEMREF_CAST => Self::cast,
            Opcode::MEMREF_MEMORY_SPACE_CAST => Self::cast_space,
            Opcode::MEMREF_RESHAPE => Self::reshape,
            Opcode::MEMREF_REINTERPRET_CAST => |t, op| t.derive(op, Self::reinterpreted),
            Opcode::MEMREF_SUBVIEW => |t, op| t.derive(op, Self::sliced),
            Opcode::MEMREF_VIEW => |t, op| t.derive(op, Self::viewed),
            Opcode::MEMREF_TRANSPOSE => |t, op| t.derive(op, Self::transposed),
            Opcode::MEMREF_COLLAPSE_SHAPE => |t, op| t.derive(op, Self::collapsed),
            Opcode::MEMREF_EXPAND_SHAPE => |t, op| t.derive(op, Self::expanded),
            _ => return None,
        })
    }

    /// Defines the ranked result of an op from its first operand.
    fn derive(
        &mut self,
        op: Op,
        view: fn(&mut Self, Op, &MemRef<'a>) -> Lowered<Descriptor>,
    ) -> Lowered {
        let new = view(self, op, &self.memref_operand(op, 0)?)?;
        let rank = self.memref_result(op)?.shape.dims.len();
        required((new.sizes.len() == rank && new.strides.len() == rank).then_some(()))?;
        self.define(self.old.result(op), new.into_parts());
        Ok(())
    }

    fn ints(&self, op: Op, key: Name) -> Lowered<&'a [i64]> {
        required(self.old.property(op, key).and_then(|list| self.cx.as_ints(list)))
    }

    fn dim(&mut self, op: Op) -> Lowered {
        let (memref, dim) = (self.memref_operand(op, 0)?, self.operand(op, 1)?);
        let size = if let Some(unranked) = memref.unranked() {
            let (size, _) = self.b.dimension_words(unranked, dim);
            self.b.load(Type::I64, size)
        } else {
            let sizes = memref.ranked()?.sizes;
            let first = sizes.first().copied().unwrap_or(self.cx.poison(Type::I64));
            (0..).zip(sizes).skip(1).fold(first, |otherwise, (position, size)| {
                let is_asked = self.b.compare_to(IntPredicate::Eq, dim, position);
                self.b.select(is_asked, size, otherwise)
            })
        };
        self.define_results(op, &[size]);
        Ok(())
    }

    fn rank(&mut self, op: Op) -> Lowered {
        let memref = self.memref_operand(op, 0)?;
        let fixed = self.b.i64(memref.shape.dims.len() as i64);
        self.define_results(op, &[memref.unranked().map_or(fixed, |unranked| unranked.rank)]);
        Ok(())
    }

    fn aligned_pointer(&mut self, op: Op) -> Lowered {
        let aligned = self.b.field(&self.memref_operand(op, 0)?, ALIGNED);
        let address = self.b.cast(Opcode::PTRTOINT, aligned, Type::I64);
        self.define_results(op, &[address]);
        Ok(())
    }

    fn metadata(&mut self, op: Op) -> Lowered {
        let parts = self.memref_operand(op, 0)?.ranked()?.into_parts();
        self.define_results(op, &parts[ALIGNED..]);
        let base = [parts[ALLOCATED], parts[ALIGNED], self.b.i64(0)];
        self.define(self.old.result(op), Values::from_slice(&base));
        Ok(())
    }

    fn assume_alignment(&mut self, op: Op) -> Lowered {
        let memref = self.memref_operand(op, 0)?;
        let [aligned, offset] = [ALIGNED, OFFSET].map(|word| self.b.field(&memref, word));
        let first = self.b.gep(memref.element, aligned, offset, Flags::NONE);
        self.b.assume_aligned(first, required(self.alignment(op)?)? as i64);
        self.define(self.old.result(op), memref.parts);
        Ok(())
    }

    /// The descriptor in memory, in a [slot](Self::slot) of `owner` unless it is there already.
    pub fn in_memory(&mut self, owner: Option<Value>, memref: &MemRef<'_>) -> Unranked {
        memref.unranked().unwrap_or_else(|| {
            let address = self.slot(owner, Type::I64, self.b.i64(memref.parts.len() as i64), None);
            self.store_words(address, &memref.parts);
            Unranked { rank: self.b.i64(memref.shape.dims.len() as i64), address }
        })
    }

    fn store_words(&mut self, descriptor: Value, words: &[Value]) {
        for (position, &word) in words.iter().enumerate() {
            let address = self.b.word(descriptor, position);
            self.b.store(word, address);
        }
    }

    fn define_unranked(&mut self, op: Op, Unranked { rank, address }: Unranked) {
        self.define(self.old.result(op), Values::from_slice(&[rank, address]));
    }

    fn cast(&mut self, op: Op) -> Lowered {
        let (source, result) = (self.memref_operand(op, 0)?, self.old.result(op));
        if !self.memref_result(op)?.shape.ranked {
            let unranked = self.in_memory(Some(result), &source);
            self.define_unranked(op, unranked);
            return Ok(());
        }
        let Some(unranked) = source.unranked() else { return self.forward(op) };
        let types = part_types(self.cx, self.old.ty(result))?.into_iter().enumerate();
        let load = |(position, ty)| {
            let address = self.b.word(unranked.address, position);
            self.b.load(ty, address)
        };
        let parts = types.map(load).collect();
        self.define(result, parts);
        Ok(())
    }

    fn cast_space(&mut self, op: Op) -> Lowered {
        let (mut source, pointer) = (self.memref_operand(op, 0)?, self.memref_result(op)?.pointer);
        let pointers = [ALLOCATED, ALIGNED].map(|word| {
            let old = self.b.field(&source, word);
            self.b.cast(Opcode::ADDRSPACECAST, old, pointer)
        });
        if let Some(unranked) = source.unranked() {
            let words = self.b.word_count(unranked.rank);
            let address = self.slot(Some(self.old.result(op)), Type::I64, words, None);
            self.b.copy_descriptor(unranked, address);
            self.store_words(address, &pointers);
            self.define_unranked(op, Unranked { address, ..unranked });
        } else {
            source.parts[..OFFSET].copy_from_slice(&pointers);
            self.define(self.old.result(op), source.parts);
        }
        Ok(())
    }

    fn reshape(&mut self, op: Op) -> Lowered {
        let (source, shape) = (self.memref_operand(op, 0)?, self.memref_operand(op, 1)?);
        let head = [ALLOCATED, ALIGNED, OFFSET].map(|word| self.b.field(&source, word));
        let size_at = |t: &mut Self, dim| {
            let address = t.b.element(&shape, &[dim])?;
            let size = t.b.load(shape.element, address);
            Ok(t.b.resize(size, Type::I64, Opcode::SEXT))
        };
        let result = self.memref_result(op)?.shape;
        if result.ranked {
            let size = |(dim, &fixed): (i64, &i64)| match fixed {
                DYNAMIC => size_at(self, self.b.i64(dim)),
                _ => Ok(self.b.i64(fixed)),
            };
            let sizes = (0..).zip(&result.dims).map(size).collect::<Lowered<_>>()?;
            let new = self.contiguous(head[ALLOCATED], head[ALIGNED], sizes);
            self.define(self.old.result(op), new.into_parts());
            return Ok(());
        }
        let rank = *required(shape.ranked()?.sizes.first())?;
        let words = self.b.word_count(rank);
        let new = Unranked {
            rank,
            address: self.slot(Some(self.old.result(op)), Type::I64, words, None),
        };
        self.store_words(new.address, &head);
        let last_dim = self.b.binary(Opcode::SUB, rank, self.b.i64(1));
        let dims = self.b.open_counting(rank, &[self.b.i64(1)]);
        let (dim, stride) = (self.b.binary(Opcode::SUB, last_dim, dims.counter), dims.carried[0]);
        let size = size_at(self, dim)?;
        let (size_word, stride_word) = self.b.dimension_words(new, dim);
        self.b.store(size, size_word);
        self.b.store(stride, stride_word);
        let outer_stride = self.b.mul(stride, size);
        self.b.close_loop(dims, &[outer_stride]);
        self.define_unranked(op, new);
        Ok(())
    }

    fn reinterpreted(&mut self, op: Op, source: &MemRef<'a>) -> Lowered<Descriptor> {
        let slice = required(Slice::of(self.old, op))?;
        Ok(Descriptor {
            allocated: self.b.field(source, ALLOCATED),
            aligned: self.b.field(source, ALIGNED),
            offset: self.single(*required(slice.offsets.first())?)?,
            sizes: self.singles(&slice.sizes)?,
            strides: self.singles(&slice.strides)?,
        })
    }

    fn sliced(&mut self, op: Op, source: &MemRef<'a>) -> Lowered<Descriptor> {
        let (slice, source) = (required(Slice::of(self.old, op))?, source.ranked()?);
        let offset = self.b.position(&source, &self.singles(&slice.offsets)?, Flags::NONE);
        let steps = self.singles(&slice.strides)?.into_iter().zip(&source.strides);
        let strides: Values = steps.map(|(step, &stride)| self.b.mul(stride, step)).collect();
        let sizes = self.singles(&slice.sizes)?;
        required((sizes.len() == strides.len()).then_some(()))?;
        let kept = self.kept_dims(
            self.ints(op, Name::STATIC_SIZES)?,
            &strides,
            self.memref_result(op)?.shape,
        );
        let [sizes, strides] =
            [sizes, strides].map(|all| kept.iter().map(|&dim| all[dim]).collect());
        Ok(Descriptor { offset, sizes, strides, ..source })
    }

    /// The dimensions of a slice that its type has. Between two of size one, the stride decides.
    fn kept_dims(&self, sizes: &[i64], strides: &[Value], result: &ShapedType) -> Vec<usize> {
        let wanted_strides =
            result.strides(self.cx).map(|layout| layout.strides).unwrap_or_default();
        let (given_ones, wanted_ones) = (ones_from(sizes), ones_from(&result.dims));
        let mut kept = Vec::new();
        for (dim, &stride) in strides.iter().enumerate() {
            let Some(&wanted) = wanted_strides.get(kept.len()) else { break };
            let can_drop = given_ones[dim] > wanted_ones[kept.len()];
            let matches = wanted == DYNAMIC && !stride.is_const() || stride == self.b.i64(wanted);
            if !can_drop || wanted_ones[kept.len()] > 0 && matches {
                kept.push(dim);
            }
        }
        kept
    }

    fn viewed(&mut self, op: Op, source: &MemRef<'a>) -> Lowered<Descriptor> {
        let (source, shift) = (source.ranked()?, self.operand(op, 1)?);
        let dims = &self.memref_result(op)?.shape.dims;
        let sizes = self.mixed(dims, &mut &self.old.operands(op)[2..])?;
        let aligned = self.b.gep(Type::I8, source.aligned, shift, Flags::NONE);
        Ok(self.contiguous(source.allocated, aligned, sizes))
    }

    fn transposed(&mut self, op: Op, source: &MemRef<'a>) -> Lowered<Descriptor> {
        let source = source.ranked()?;
        let map = self.old.property(op, Name::PERMUTATION).and_then(|map| self.cx.as_map(map));
        let pick = |&result: &_| match self.cx.affine_expr_data(result) {
            AffineExprData::Dim(dim) => {
                Some((*source.sizes.get(dim as usize)?, source.strides[dim as usize]))
            }
            _ => None,
        };
        let (sizes, strides) = required(required(map)?.results.iter().map(pick).collect())?;
        Ok(Descriptor { sizes, strides, ..source })
    }

    /// How many dimensions each group of the `reassociation` has.
    fn group_lengths(&self, op: Op) -> Lowered<Vec<usize>> {
        let items =
            |list| if let Attr::List(list) = list { Some(self.cx.items(list)) } else { None };
        let groups = self.old.property(op, Name::REASSOCIATION).and_then(items);
        required(required(groups)?.iter().map(|&group| Some(items(group)?.len())).collect())
    }

    fn collapsed(&mut self, op: Op, source: &MemRef<'a>) -> Lowered<Descriptor> {
        let (is_row_major, source) = (source.shape.layout.is_none(), source.ranked()?);
        let mut dims = &source
            .sizes
            .iter()
            .copied()
            .zip(source.strides.iter().copied())
            .collect::<Vec<_>>()[..];
        let (mut sizes, mut strides) = (Values::new(), Values::new());
        for length in self.group_lengths(op)? {
            let group = required(dims.split_off(..length))?;
            let (&(mut size, mut stride), outer) = required(group.split_last())?;
            for &(outer_size, outer_stride) in outer.iter().rev() {
                if !is_row_major {
                    // The stride of a dimension of size one means nothing.
                    let is_unit = self.b.compare_to(IntPredicate::Eq, size, 1);
                    stride = self.b.select(is_unit, outer_stride, stride);
                }
                size = self.b.mul(outer_size, size);
            }
            sizes.push(size);
            strides.push(stride);
        }
        Ok(Descriptor { sizes, strides, ..source })
    }

    fn expanded(&mut self, op: Op, source: &MemRef<'a>) -> Lowered<Descriptor> {
        let (source, fixed) = (source.ranked()?, self.ints(op, Name::STATIC_OUTPUT_SHAPE)?);
        let sizes = self.mixed(fixed, &mut &self.old.operands(op)[1..])?;
        let (mut rest, mut strides) = (&sizes[..], Values::new());
        for (length, &stride) in self.group_lengths(op)?.into_iter().zip(&source.strides) {
            strides.extend(self.b.row_major(required(rest.split_off(..length))?, stride));
        }
        // A source of rank zero has no groups.
        strides.resize(sizes.len(), self.b.i64(1));
        Ok(Descriptor { sizes, strides, ..source })
    }
}

/// For each position, how many sizes from there on are one before any other comes.
fn ones_from(sizes: &[i64]) -> Vec<usize> {
    let mut runs = vec![0; sizes.len() + 1];
    for dim in (0..sizes.len()).rev().filter(|&dim| sizes[dim] == 1) {
        runs[dim] = runs[dim + 1] + 1;
    }
    runs
}
