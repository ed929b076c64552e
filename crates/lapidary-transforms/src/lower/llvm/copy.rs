//! `memref.copy`, as one `memmove` for each run of elements that is contiguous on both sides.

use lapidary_ir::{Flags, Op, Opcode, Type, Value};

use super::descriptor::{ALIGNED, MemRef, OFFSET, Unranked};
use super::function::Translator;
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, required};

impl Translator<'_> {
    pub fn copy(&mut self, op: Op) -> Lowered {
        let sides = [self.memref_operand(op, 0)?, self.memref_operand(op, 1)?];
        if sides.iter().all(|side| side.shape.ranked) {
            return copy_ranked(&mut self.b, &sides);
        }
        let descriptors = sides.each_ref().map(|side| self.in_memory(None, side));
        copy_unranked(&mut self.b, &sides, descriptors);
        Ok(())
    }
}

/// Whether the elements of `dim` follow those of the dimensions inside it, which span `run`.
fn continues(b: &Builder<'_>, memref: &MemRef<'_>, stride: Value, run: Value) -> bool {
    // Callers may pass padded rows for a row-major type of dynamic size, but MLIR's copy does not
    // allow for that either.
    memref.shape.layout.is_none() || stride == run && b.known(run).is_some()
}

fn copy_ranked(b: &mut Builder<'_>, sides: &[MemRef<'_>; 2]) -> Lowered {
    let (from, to) = (sides[0].ranked()?, sides[1].ranked()?);
    required((from.sizes.len() == to.sizes.len()).then_some(()))?;
    let best_known = |(&size, &same): (&Value, &Value)| if size.is_const() { size } else { same };
    let sizes: Values = from.sizes.iter().zip(&to.sizes).map(best_known).collect();
    let (mut outer, mut run) = (sizes.len(), b.i64(1));
    while let Some(dim) = outer.checked_sub(1)
        && continues(b, &sides[0], from.strides[dim], run)
        && continues(b, &sides[1], to.strides[dim], run)
    {
        (outer, run) = (dim, b.mul(run, sizes[dim]));
    }
    let element = sides[0].element;
    let bytes = b.mul(run, b.i64(b.size_and_align(element)?.0));
    let nest: Vec<_> = sizes[..outer].iter().map(|&size| b.open_counting(size, &[])).collect();
    let indices: Values = nest.iter().map(|open| open.counter).collect();
    // An empty run need not lie inside anything.
    let [source, target] = [from, to].map(|view| {
        let position = b.position(&view, &indices, Flags::NONE);
        b.gep(element, view.aligned, position, Flags::INBOUNDS.when(outer == sizes.len()))
    });
    if run == b.i64(1) {
        let value = b.load(element, source);
        b.store(value, target);
    } else {
        b.move_bytes(target, source, bytes);
    }
    nest.into_iter().rev().for_each(|open| _ = b.close_loop(open, &[]));
    Ok(())
}

/// Counts through the elements, and takes each count apart into indices.
fn copy_unranked(b: &mut Builder<'_>, sides: &[MemRef<'_>; 2], descriptors: [Unranked; 2]) {
    let rank = descriptors[0].rank;
    let size_of = |b: &mut Builder<'_>, dim| {
        let (size, _) = b.dimension_words(descriptors[0], dim);
        b.load(Type::I64, size)
    };
    let dims = b.open_counting(rank, &[b.i64(1)]);
    let size = size_of(b, dims.counter);
    let product = b.mul(dims.carried[0], size);
    let count = b.close_loop(dims, &[product])[0];

    let offsets = sides.each_ref().map(|side| b.field(side, OFFSET));
    let bases = sides.each_ref().map(|side| b.field(side, ALIGNED));
    let last_dim = b.binary(Opcode::SUB, rank, b.i64(1));
    let elements = b.open_counting(count, &[]);
    let dims = b.open_counting(rank, &[offsets[0], offsets[1], elements.counter]);
    let dim = b.binary(Opcode::SUB, last_dim, dims.counter);
    let size = size_of(b, dim);
    let index = b.binary(Opcode::UREM, dims.carried[2], size);
    let [from, to] = [0, 1].map(|side| {
        let (_, stride) = b.dimension_words(descriptors[side], dim);
        let stride = b.load(Type::I64, stride);
        let distance = b.mul(index, stride);
        b.add(dims.carried[side], distance)
    });
    let rest = b.binary(Opcode::UDIV, dims.carried[2], size);
    let positions = b.close_loop(dims, &[from, to, rest]);
    let element = sides[0].element;
    let [source, target] =
        [0, 1].map(|side| b.gep(element, bases[side], positions[side], Flags::INBOUNDS));
    let value = b.load(element, source);
    b.store(value, target);
    b.close_loop(elements, &[]);
}
