//! The ops that make and free memrefs.

use lapidary_ir::dialects::{DYNAMIC, MlirAttr, ShapedType};
use lapidary_ir::{Flags, Name, Op, Opcode, Type, Value};

use super::descriptor::{ALLOCATED, Descriptor, MemRef};
use super::function::{Rule, Translator};
use crate::lower::affine_expr::Application;
use crate::lower::build::Values;
use crate::lower::{Lowered, refuse, required};

/// What `malloc` guarantees on the 64-bit targets.
const MALLOC_ALIGN: u64 = 16;

impl<'a> Translator<'a> {
    pub fn allocation_rule(opcode: Opcode) -> Option<Rule<'a>> {
        Some(match opcode {
            Opcode::MEMREF_ALLOC | Opcode::MEMREF_ALLOCA => Self::allocate,
            Opcode::MEMREF_REALLOC => Self::reallocate,
            Opcode::MEMREF_DEALLOC => Self::deallocate,
            Opcode::MEMREF_GET_GLOBAL => Self::global,
            _ => return None,
        })
    }

    /// The numbers in a list, each of them fixed or else the next of `dynamic`.
    pub fn mixed(&self, numbers: &[i64], dynamic: &mut &[Value]) -> Lowered<Values> {
        let value = |&number: &i64| match number {
            DYNAMIC => self.single(*required(dynamic.split_off_first())?),
            _ => Ok(self.b.i64(number)),
        };
        numbers.iter().map(value).collect()
    }

    /// The descriptor of elements that lie from `aligned` on in row-major order.
    pub fn contiguous(&mut self, allocated: Value, aligned: Value, sizes: Values) -> Descriptor {
        let strides = self.b.row_major(&sizes, self.b.i64(1));
        Descriptor { allocated, aligned, offset: self.b.i64(0), sizes, strides }
    }

    pub fn alignment(&self, op: Op) -> Lowered<Option<u64>> {
        match self.number_property(op, Name::ALIGNMENT).map(|align| align as u64) {
            None | Some(0) => Ok(None),
            Some(align) if align.is_power_of_two() && align <= 1 << 32 => Ok(Some(align)),
            Some(_) => refuse("its alignment is not a power of two up to 2^32"),
        }
    }

    fn allocate(&mut self, op: Op) -> Lowered {
        let (memref, mut operands) = (self.memref_result(op)?, self.old.operands(op));
        let sizes = self.mixed(&memref.shape.dims, &mut operands)?;
        let null = self.cx.zero(memref.pointer);
        let (mut new, count);
        if memref.shape.layout.is_none() {
            count = self.b.product(&sizes);
            new = self.contiguous(null, null, sizes);
        } else {
            let (offset, strides) = self.layout(memref.shape, operands)?;
            new = Descriptor { allocated: null, aligned: null, offset, sizes, strides };
            count = self.extent(&new);
        }
        (new.allocated, new.aligned) = if self.old.opcode(op) == Opcode::MEMREF_ALLOCA {
            let slot =
                self.slot(Some(self.old.result(op)), memref.element, count, self.alignment(op)?);
            let slot = self.b.cast(Opcode::ADDRSPACECAST, slot, memref.pointer);
            (slot, slot)
        } else {
            self.on_heap(op, &memref, count)?
        };
        self.define(self.old.result(op), new.into_parts());
        Ok(())
    }

    /// The offset and strides that a layout has for these values of its symbols.
    fn layout(&mut self, shape: &ShapedType, mut symbols: &[Value]) -> Lowered<(Value, Values)> {
        let map = match required(shape.layout.and_then(|layout| self.cx.as_mlir_attr(layout)))? {
            MlirAttr::Strided(layout) => {
                let offset = self.mixed(&[layout.offset], &mut symbols)?[0];
                return Ok((offset, self.mixed(&layout.strides, &mut symbols)?));
            }
            MlirAttr::Map(map) => map,
            _ => return required(None),
        };
        let symbols = self.singles(symbols)?;
        let mut position_of = |unit: Option<usize>| {
            let point = (0..shape.dims.len()).map(|dim| self.b.i64((Some(dim) == unit).into()));
            let inputs: Values = point.chain(symbols.iter().copied()).collect();
            let results = self.b.apply(Application { map, inputs: &inputs, ty: Type::I64 })?;
            required(results.first().copied())
        };
        let offset = position_of(None)?;
        let neighbours: Lowered<Values> =
            (0..shape.dims.len()).map(Some).map(position_of).collect();
        let stride = |neighbour| self.b.binary(Opcode::SUB, neighbour, offset);
        Ok((offset, neighbours?.into_iter().map(stride).collect()))
    }

    /// How many elements reach from the aligned pointer to the farthest of a view.
    fn extent(&mut self, view: &Descriptor) -> Value {
        let (b, mut farthest) = (&mut self.b, view.offset);
        for (&size, &stride) in view.sizes.iter().zip(&view.strides) {
            let last = b.binary(Opcode::SUB, size, b.i64(1));
            let reach = b.mul(last, stride);
            let forward = b.binary(Opcode::SMAX, reach, b.i64(0));
            farthest = b.add(farthest, forward);
        }
        b.add(farthest, b.i64(1))
    }

    /// The allocated and the aligned pointer to `count` new elements.
    fn on_heap(&mut self, op: Op, memref: &MemRef<'_>, count: Value) -> Lowered<(Value, Value)> {
        let (size, natural) = self.b.size_and_align(memref.element)?;
        let align = self.alignment(op)?.unwrap_or(1).max(natural);
        let b = &mut self.b;
        let slack = b.i64(if align > MALLOC_ALIGN { align as i64 - 1 } else { 0 });
        let bytes = b.mul(count, b.i64(size));
        let bytes = b.add(bytes, slack);
        let allocated = b.malloc(bytes);
        let mut aligned = allocated;
        if align > MALLOC_ALIGN {
            // A step from the allocated pointer, unlike a rounded integer, keeps its provenance.
            let address = b.cast(Opcode::PTRTOINT, allocated, Type::I64);
            let negated = b.binary(Opcode::SUB, b.i64(0), address);
            let padding = b.binary(Opcode::AND, negated, slack);
            aligned = b.gep(Type::I8, allocated, padding, Flags::INBOUNDS);
        }
        Ok([allocated, aligned].map(|at| b.cast(Opcode::ADDRSPACECAST, at, memref.pointer)).into())
    }

    fn reallocate(&mut self, op: Op) -> Lowered {
        let (source, memref) = (self.memref_operand(op, 0)?.ranked()?, self.memref_result(op)?);
        let sizes = self.mixed(&memref.shape.dims, &mut &self.old.operands(op)[1..])?;
        let (&[old_count], &[count]) = (&*source.sizes, &*sizes) else { return required(None) };
        let (allocated, aligned) = self.on_heap(op, &memref, count)?;
        let kept = self.b.binary(Opcode::UMIN, old_count, count);
        let bytes = self.b.mul(kept, self.b.i64(self.b.size_and_align(memref.element)?.0));
        self.b.move_bytes(aligned, source.aligned, bytes);
        self.b.free(source.allocated);
        let new = self.contiguous(allocated, aligned, sizes);
        self.define(self.old.result(op), new.into_parts());
        Ok(())
    }

    fn deallocate(&mut self, op: Op) -> Lowered {
        let allocated = self.b.field(&self.memref_operand(op, 0)?, ALLOCATED);
        self.b.free(allocated);
        Ok(())
    }

    fn global(&mut self, op: Op) -> Lowered {
        let memref = self.memref_result(op)?;
        let address = self.b.cast(Opcode::ADDRSPACECAST, self.operand(op, 0)?, memref.pointer);
        let new = self.contiguous(address, address, self.mixed(&memref.shape.dims, &mut &[][..])?);
        self.define(self.old.result(op), new.into_parts());
        Ok(())
    }
}
