//! memref, and the ops of affine that have no regions.

use super::layouts::all_agree;
use super::{MALFORMED, Subject, Verdict, require};
use crate::dialects::{AppliedMap, DYNAMIC, MemRefAccess, Reduction, ShapedType, Slice};
use crate::{Name, Opcode, Type};

const WRONG_ELEMENT: &str = "needs a value of the memref's element type";

impl Subject<'_> {
    /// Checks the subscripts, and returns the type of an element.
    pub(super) fn access(&self, access: MemRefAccess<'_>) -> Result<Type, &'static str> {
        let (memref, count) = (self.ranked(self.body.ty(access.memref))?, access.indices.len());
        let (inputs, subscripts) =
            access.map.map_or((count, count), |map| (map.inputs(), map.results.len()));
        require(
            inputs == count && subscripts == memref.dims.len(),
            "needs a subscript for each dimension",
        )?;
        self.are_indices(access.indices).map(|()| memref.element)
    }

    fn element_op(&self, access: MemRefAccess<'_>) -> Verdict {
        let (element, stored) =
            (self.access(access)?, access.stored.map(|value| self.body.ty(value)));
        let has_lanes =
            |vector| self.cx.is_vector(vector) && self.cx.scalar_type(vector) == element;
        match (self.opcode, stored, self.results) {
            (Opcode::MEMREF_LOAD | Opcode::AFFINE_LOAD, _, &[ty])
            | (Opcode::MEMREF_STORE | Opcode::AFFINE_STORE, Some(ty), []) => {
                require(ty == element, WRONG_ELEMENT)
            }
            (Opcode::AFFINE_VECTOR_LOAD, _, &[ty])
            | (Opcode::AFFINE_VECTOR_STORE, Some(ty), []) => {
                require(has_lanes(ty), "needs a vector of the memref's element type")
            }
            (Opcode::MEMREF_ATOMIC_RMW, Some(ty), &[result]) => {
                let kind = self.cx.as_number(self.property(Name::KIND)?);
                self.combines(kind.and_then(Reduction::from_number).ok_or(MALFORMED)?, ty)?;
                require(ty == element && result == element, WRONG_ELEMENT)
            }
            (Opcode::MEMREF_PREFETCH | Opcode::AFFINE_PREFETCH, _, []) => {
                let locality = self.cx.as_number(self.property(Name::LOCALITY_HINT)?);
                require(matches!(locality, Some(0..=3)), "needs a locality from 0 to 3")
            }
            _ => Err(MALFORMED),
        }
    }

    /// Checks that exactly `count` operands, all indices, follow the first `skipped`.
    fn indices_after(&self, skipped: usize, count: usize) -> Verdict {
        let rest = self.body.operands(self.op).get(skipped..).filter(|rest| rest.len() == count);
        self.are_indices(rest.ok_or("needs an index for each number that is not static")?)
    }

    /// The length of the list under `key`, and how many of its numbers are dynamic.
    fn mixed(&self, key: Name) -> Result<(usize, usize), &'static str> {
        let numbers = self.cx.as_ints(self.property(key)?).ok_or(MALFORMED)?;
        Ok((numbers.len(), numbers.iter().filter(|&&number| number == DYNAMIC).count()))
    }

    pub(super) fn memory(&self) -> Verdict {
        use Opcode as O;
        let (body, cx, op) = (self.body, self.cx, self.op);
        if let Some(alignment) = body.property(op, Name::ALIGNMENT) {
            let is_valid =
                cx.as_number(alignment).is_some_and(|bytes| bytes > 0 && bytes.count_ones() == 1);
            require(is_valid, "needs an alignment that is a power of two")?;
        }
        if let Some(access) = MemRefAccess::of(body, op) {
            return self.element_op(access);
        }
        match (self.opcode, self.operands, self.results) {
            (O::AFFINE_APPLY | O::AFFINE_MIN | O::AFFINE_MAX, _, [Type::INDEX]) => {
                let applied = AppliedMap::of(body, op).ok_or(MALFORMED)?;
                require(
                    self.opcode != O::AFFINE_APPLY || applied.map.results.len() == 1,
                    "needs a map with one result",
                )?;
                self.bound(applied)
            }
            (O::AFFINE_DELINEARIZE_INDEX, _, results @ [_, ..])
            | (O::AFFINE_LINEARIZE_INDEX, _, results @ [_]) => {
                let (len, dynamic) = self.mixed(Name::STATIC_BASIS)?;
                let inputs = self.operands.len().checked_sub(dynamic).ok_or(MALFORMED)?;
                let (one, many) = if self.opcode == O::AFFINE_LINEARIZE_INDEX {
                    (1, inputs)
                } else {
                    (inputs, results.len())
                };
                require(
                    one == 1 && (many == len || many == len + 1),
                    "needs an index for each size of its basis",
                )?;
                require(self.operands.iter().chain(results).all(|&ty| ty == Type::INDEX), MALFORMED)
            }
            (O::MEMREF_ALLOC | O::MEMREF_ALLOCA, _, &[result]) => {
                let memref = self.ranked(result)?;
                let symbols = memref.layout.and_then(|layout| match cx.as_map(layout) {
                    Some(map) => Some(map.symbols as usize),
                    None => memref.strides(cx).map(|it| {
                        it.strides.iter().chain([&it.offset]).filter(|&&n| n == DYNAMIC).count()
                    }),
                });
                self.indices_after(0, memref.dynamic_dims() + symbols.unwrap_or(0))
            }
            (O::MEMREF_DEALLOC, &[memref], [])
            | (O::MEMREF_DIM, &[memref, Type::INDEX], [Type::INDEX])
            | (
                O::MEMREF_RANK | O::MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX,
                &[memref],
                [Type::INDEX],
            ) => self.memref(memref).map(drop),
            (O::MEMREF_DMA_START | O::AFFINE_DMA_START, &[memref, _, _, _, ..], [])
            | (O::MEMREF_DMA_WAIT | O::AFFINE_DMA_WAIT, &[memref, _, ..], []) => {
                let fits = |&ty: &Type| ty == Type::INDEX || cx.as_memref(ty).is_some();
                require(self.operands.iter().all(fits), "needs values of type 'index'")?;
                self.memref(memref).map(drop)
            }
            (O::MEMREF_COPY, &[from, to], []) => {
                self.compatible(self.memref(from)?, self.memref(to)?)
            }
            (O::MEMREF_ASSUME_ALIGNMENT, [_], _) | (O::MEMREF_DISTINCT_OBJECTS, [_, ..], _) => {
                require(self.operands == self.results, MALFORMED)?;
                self.operands.iter().try_for_each(|&ty| self.ranked(ty).map(drop))
            }
            (O::MEMREF_EXTRACT_STRIDED_METADATA, &[source], [base, rest @ ..]) => {
                let (source, base) = (self.ranked(source)?, self.ranked(*base)?);
                require(
                    base.dims.is_empty() && *rest == vec![Type::INDEX; 1 + 2 * source.dims.len()],
                    MALFORMED,
                )
            }
            (_, &[from, ..], &[to]) => {
                let (from, to) = (self.memref(from)?, self.memref(to)?);
                self.view(from, to).and_then(|()| self.view_layout(from, to))
            }
            _ => Err(MALFORMED),
        }
    }

    fn compatible(&self, from: &ShapedType, to: &ShapedType) -> Verdict {
        let shapes_agree = !from.ranked
            || !to.ranked
            || (from.dims.len() == to.dims.len() && all_agree(&from.dims, &to.dims));
        require(
            shapes_agree && from.element == to.element,
            "needs memrefs of compatible shapes and one element type",
        )
    }

    /// An op that makes one memref from another.
    fn view(&self, from: &ShapedType, to: &ShapedType) -> Verdict {
        let (cx, rank, new_rank) = (self.cx, from.dims.len(), to.dims.len());
        require(
            self.opcode == Opcode::MEMREF_VIEW || from.element == to.element,
            "cannot change the element type",
        )?;
        let are_ranked = from.ranked && to.ranked;
        match self.opcode {
            Opcode::MEMREF_CAST | Opcode::MEMREF_MEMORY_SPACE_CAST => {
                self.indices_after(1, 0).and(self.compatible(from, to))
            }
            Opcode::MEMREF_REALLOC if (rank, new_rank) == (1, 1) => {
                self.indices_after(1, to.dynamic_dims())
            }
            Opcode::MEMREF_VIEW if rank == 1 && from.element == Type::I8 && to.ranked => {
                self.indices_after(1, 1 + to.dynamic_dims())
            }
            Opcode::MEMREF_RESHAPE if self.operands.len() == 2 => {
                require(self.ranked(self.operands[1])?.dims.len() == 1, MALFORMED)
            }
            Opcode::MEMREF_SUBVIEW | Opcode::MEMREF_REINTERPRET_CAST if to.ranked => {
                let Slice { offsets, sizes, strides, .. } =
                    Slice::of(self.body, self.op).ok_or(MALFORMED)?;
                let is_subview = self.opcode == Opcode::MEMREF_SUBVIEW;
                let lengths = if is_subview { [rank; 3] } else { [1, new_rank, new_rank] };
                let fits = [offsets.len(), sizes.len(), strides.len()] == lengths
                    && new_rank <= sizes.len();
                require(
                    fits && (from.ranked || !is_subview),
                    "needs an offset, a size and a stride for each dimension",
                )?;
                self.are_indices(&self.body.operands(self.op)[1..])
            }
            Opcode::MEMREF_TRANSPOSE if are_ranked && rank == new_rank => {
                let map =
                    cx.as_map(self.property(Name::PERMUTATION)?).filter(|map| map.inputs() == rank);
                let map = map.ok_or(MALFORMED)?;
                let mut order: Vec<_> = map
                    .results
                    .iter()
                    .map(|&dim| map.evaluate(cx, dim, &|at| Some(at as i64)))
                    .collect();
                order.sort_unstable();
                require(
                    order.into_iter().eq((0..rank as i64).map(Some)),
                    "needs a permutation of its dimensions",
                )?;
                self.indices_after(1, 0)
            }
            Opcode::MEMREF_COLLAPSE_SHAPE if are_ranked => {
                self.indices_after(1, 0).and(self.regroups(&from.dims, &to.dims))
            }
            Opcode::MEMREF_EXPAND_SHAPE if are_ranked => {
                let (len, dynamic) = self.mixed(Name::STATIC_OUTPUT_SHAPE)?;
                require(len == new_rank, "needs a size for each dimension of its result")?;
                self.indices_after(1, dynamic).and(self.regroups(&to.dims, &from.dims))
            }
            _ => Err(MALFORMED),
        }
    }
}
