//! Memrefs: what one holds at run time, and the ops that allocate them and access their elements.

use lapidary_ir::dialects::{AppliedMap, DYNAMIC, MemRefAccess, Reduction, ShapedType};
use lapidary_ir::{Int, Name, Opcode, StructType, Type, TypeData, Value};

use super::{Flow, Indices, Interpretation, Visit, index_datum};
use crate::data::Data;
use crate::datum::{Datum, Scalar};
use crate::machine::Machine;
use crate::memory::{Fill, Origin};
use crate::stop::{Step, malformed, undefined, unsupported};

/// A view of a buffer. As a [`Datum`] it has these members in order. Numbers count elements.
#[derive(Clone)]
pub(crate) struct MemRef {
    pub(super) buffer: Scalar,
    pub(super) offset: i64,
    pub(super) sizes: Indices,
    pub(super) strides: Indices,
}

impl From<MemRef> for Datum {
    fn from(memref: MemRef) -> Self {
        let numbers = [memref.offset].into_iter().chain(memref.sizes).chain(memref.strides);
        [memref.buffer.into()].into_iter().chain(numbers.map(index_datum)).collect()
    }
}

impl MemRef {
    pub(super) fn row_major(buffer: Scalar, sizes: Indices) -> Self {
        let mut strides = Indices::from_elem(1, sizes.len());
        for inner in (1..sizes.len()).rev() {
            strides[inner - 1] = strides[inner].wrapping_mul(sizes[inner]);
        }
        Self { buffer, offset: 0, sizes, strides }
    }

    /// A memref of that type without a buffer. `dynamic` gives each size that the type leaves open.
    pub(crate) fn shaped(
        machine: &Machine,
        shape: &ShapedType,
        mut dynamic: impl FnMut() -> Option<i64>,
    ) -> Step<Self> {
        let size = |&size: &i64| if size == DYNAMIC { dynamic() } else { Some(size) };
        let sizes: Indices =
            shape.dims.iter().map(size).collect::<Option<_>>().ok_or_else(malformed)?;
        if sizes.iter().any(|&size| size < 0) {
            return Err(undefined("a memref of negative size"));
        }
        let mut memref = Self::row_major(Int::new(machine.pointer_bits(), 0).into(), sizes);
        if shape.layout.is_some() {
            let layout =
                shape.strides(machine.cx).ok_or_else(|| unsupported("a layout without strides"))?;
            let numbers = memref.strides.iter_mut().chain([&mut memref.offset]);
            let stated = numbers.zip(layout.strides.into_iter().chain([layout.offset]));
            stated.filter(|pair| pair.1 != DYNAMIC).for_each(|(number, stated)| *number = stated);
        }
        Ok(memref)
    }

    pub(crate) fn over(self, buffer: Scalar) -> Self {
        Self { buffer, ..self }
    }

    /// How many elements its buffer needs.
    pub(crate) fn reach(&self) -> u64 {
        let steps = self
            .sizes
            .iter()
            .zip(&self.strides)
            .map(|(size, stride)| (size - 1).saturating_mul(*stride));
        let last = steps.fold(self.offset, i64::saturating_add);
        if self.sizes.contains(&0) { 0 } else { last.unsigned_abs().saturating_add(1) }
    }

    pub(super) fn len(&self) -> i64 {
        self.sizes.iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    fn address(&self, indices: &[i64], element_size: u64) -> Step<Scalar> {
        let mut position = self.offset;
        for (dim, ((&index, &size), &stride)) in
            indices.iter().zip(&self.sizes).zip(&self.strides).enumerate()
        {
            if !(0..size).contains(&index) {
                return Err(undefined(format_args!(
                    "index {index} in dimension {dim}, whose size is {size}"
                )));
            }
            position = position.wrapping_add(index.wrapping_mul(stride));
        }
        Ok(self.buffer.plus((position as u64).wrapping_mul(element_size)))
    }

    /// The subscripts of the element at `position` in row-major order.
    pub(super) fn subscripts(sizes: &[i64], mut position: i64) -> Indices {
        let mut indices = Indices::from_elem(0, sizes.len());
        for (index, &size) in indices.iter_mut().zip(sizes).rev() {
            (*index, position) = (position % size.max(1), position / size.max(1));
        }
        indices
    }
}

/// How the elements of a memref lie in memory.
#[derive(Clone, Copy)]
pub(crate) struct Element {
    /// A type of LLVM's whose values have the same members.
    stored_as: Type,
    pub(crate) size: u64,
}

impl<'a> Machine<'a> {
    pub(super) fn memref(&mut self, datum: &Datum) -> Step<MemRef> {
        let [buffer, numbers @ ..] = datum.lanes() else { return Err(malformed()) };
        let buffer = self.demand(buffer, "the memref")?;
        let numbers = numbers.iter().map(|number| self.index(number, "the shape of the memref"));
        let numbers = numbers.collect::<Step<smallvec::SmallVec<[i64; 9]>>>()?;
        let (&offset, rest) = numbers.split_first().ok_or_else(malformed)?;
        let (sizes, strides) = rest.split_at(rest.len() / 2);
        Ok(MemRef { buffer, offset, sizes: sizes.into(), strides: strides.into() })
    }

    pub(super) fn shape(&self, ty: Type) -> Step<&'a ShapedType> {
        self.cx.as_memref(ty).ok_or_else(malformed)
    }

    /// The element of the memref type `ty`.
    pub(crate) fn element(&self, ty: Type) -> Step<Element> {
        let (cx, element) = (self.cx, self.shape(ty)?.element);
        let stored_as = match (cx.as_memref(element), cx.as_shaped(element)) {
            (Some(inner), _) if inner.ranked => {
                let numbers = std::iter::repeat_n(Type::I64, 1 + 2 * inner.dims.len());
                let fields = [Type::PTR].into_iter().chain(numbers).collect();
                cx.intern_type(TypeData::Struct(StructType { fields, packed: false }))
            }
            (None, Some(lanes)) => {
                let len = lanes.element_count().ok_or_else(malformed)?;
                cx.intern_type(TypeData::Array { element: lanes.element, len })
            }
            _ => cx.int_width(element).map_or(element, |width| cx.int_type(width)),
        };
        Ok(Element { stored_as, size: self.layout(stored_as)?.size })
    }

    pub(super) fn load_element(
        &mut self,
        memref: &MemRef,
        element: Element,
        at: &[i64],
    ) -> Step<Datum> {
        // A made-up descriptor would not fit its type.
        self.unsure |= self.cx.struct_type(element.stored_as).is_some()
            && memref.buffer.local_object().is_none();
        self.load(memref.address(at, element.size)?, element.stored_as)
    }

    fn store_element(
        &mut self,
        memref: &MemRef,
        element: Element,
        at: &[i64],
        value: &Datum,
    ) -> Step {
        self.store(memref.address(at, element.size)?, element.stored_as, value)
    }

    /// The memref and the subscripts that an access names.
    fn accessed(&mut self, visit: &Visit) -> Step<(MemRef, Element, Indices)> {
        let access = MemRefAccess::of(visit.body, visit.op).ok_or_else(malformed)?;
        let indices = match access.map {
            Some(map) => {
                self.evaluate(AppliedMap { map, operands: access.indices }, &map.results)?
            }
            None => self.indices(access.indices, "a subscript")?,
        };
        let memref = self.memref(visit.operand(access.stored.is_some().into())?)?;
        Ok((memref, self.element(visit.body.ty(access.memref))?, indices))
    }

    /// The memref that an op makes from the dynamic `sizes`, still without a buffer.
    pub(super) fn sized_result(&mut self, visit: &Visit, sizes: &[Value]) -> Step<MemRef> {
        let mut sizes = self.indices(sizes, "a size")?.into_iter();
        MemRef::shaped(self, self.shape(visit.body.result_type(visit.op))?, || sizes.next())
    }

    fn allocate_result(&mut self, visit: &Visit, sizes: &[Value], origin: Origin) -> Step<MemRef> {
        let (memref, ty) = (self.sized_result(visit, sizes)?, visit.body.result_type(visit.op));
        // The symbols of a layout would decide its strides.
        self.unsure |= sizes.len() > self.shape(ty)?.dynamic_dims();
        let element = self.element(ty)?;
        let stated = visit
            .body
            .property(visit.op, Name::ALIGNMENT)
            .and_then(|align| self.cx.as_number(align));
        let align = stated.map_or(1, i64::unsigned_abs).max(self.layout(element.stored_as)?.align);
        let size = memref.reach().saturating_mul(element.size);
        let buffer = self.allocate(origin, size, align, self.pointer_bits())?;
        // MLIR has no `undef`: what was never written is poison.
        buffer.object.into_iter().for_each(|id| self.memory.refill(id, Fill::Poison));
        Ok(memref.over(buffer))
    }
}

pub(super) fn interpretation(opcode: Opcode) -> Option<Interpretation> {
    Some(Interpretation(match opcode {
        Opcode::MEMREF_ALLOC | Opcode::MEMREF_ALLOCA => |machine, visit| {
            let on_heap = visit.body.opcode(visit.op) == Opcode::MEMREF_ALLOC;
            let origin = if on_heap { Origin::Heap } else { Origin::Stack };
            machine.allocate_result(visit, visit.body.operands(visit.op), origin).map(Flow::of)
        },
        Opcode::MEMREF_REALLOC => reallocate,
        Opcode::MEMREF_DEALLOC => |machine, visit| {
            let buffer = machine.memref(visit.operand(0)?)?.buffer;
            machine.free(buffer).map(|()| Flow::NOTHING)
        },
        Opcode::MEMREF_ALLOCA_SCOPE => |machine, visit| match visit.yielded.take() {
            Some(yielded) => {
                let height = machine.index(&visit.state[0], "the height of the stack")?;
                machine.shrink_stack(height as usize);
                Ok(Flow::Done(yielded.values))
            }
            None => {
                visit.state.push(index_datum(machine.stack.len() as i64));
                visit.enter(0, Data::new())
            }
        },
        Opcode::MEMREF_GET_GLOBAL => |machine, visit| {
            let buffer = machine.demand(visit.operand(0)?, "the global")?;
            Ok(Flow::of(MemRef { buffer, ..machine.sized_result(visit, &[])? }))
        },
        Opcode::MEMREF_LOAD | Opcode::AFFINE_LOAD => |machine, visit| {
            let (memref, element, at) = machine.accessed(visit)?;
            machine.load_element(&memref, element, &at).map(Flow::of)
        },
        Opcode::MEMREF_STORE | Opcode::AFFINE_STORE => |machine, visit| {
            let (memref, element, at) = machine.accessed(visit)?;
            machine.store_element(&memref, element, &at, visit.operand(0)?).map(|()| Flow::NOTHING)
        },
        Opcode::AFFINE_VECTOR_LOAD | Opcode::AFFINE_VECTOR_STORE => access_vector,
        Opcode::MEMREF_ATOMIC_RMW | Opcode::MEMREF_GENERIC_ATOMIC_RMW => update,
        // A transfer is complete as soon as it has started.
        Opcode::MEMREF_PREFETCH
        | Opcode::AFFINE_PREFETCH
        | Opcode::MEMREF_DMA_WAIT
        | Opcode::AFFINE_DMA_WAIT => |_, _| Ok(Flow::NOTHING),
        Opcode::MEMREF_DMA_START | Opcode::AFFINE_DMA_START => transfer,
        Opcode::MEMREF_COPY => copy,
        _ => return None,
    }))
}

fn reallocate(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let old = machine.memref(visit.operand(0)?)?;
    let new = machine.allocate_result(visit, &visit.body.operands(visit.op)[1..], Origin::Heap)?;
    let size = machine.element(visit.body.result_type(visit.op))?.size;
    machine.copy_bytes(new.buffer, old.buffer, old.reach().min(new.reach()) * size, false)?;
    machine.free(old.buffer).map(|()| Flow::of(new))
}

fn access_vector(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let (body, (memref, element, first)) = (visit.body, machine.accessed(visit)?);
    let stores = body.opcode(visit.op) == Opcode::AFFINE_VECTOR_STORE;
    let ty = if stores { body.ty(body.operand(visit.op, 0)) } else { body.result_type(visit.op) };
    let len = [machine.member_count(ty).ok_or_else(malformed)? as i64];
    let dims = machine.cx.as_shaped(ty).map_or(&len[..], |shape| &shape.dims);
    let lanes = machine.collect(ty, &mut |machine, lane, _| {
        let (mut at, within) = (first.clone(), MemRef::subscripts(dims, lane as i64));
        at.iter_mut()
            .rev()
            .zip(within.iter().rev())
            .for_each(|(index, step)| *index = index.wrapping_add(*step));
        if !stores {
            return machine.load_element(&memref, element, &at);
        }
        let value = visit.operand(0)?.lanes().get(lane as usize).ok_or_else(malformed)?;
        machine.store_element(&memref, element, &at, value).map(|()| Datum::Opaque)
    });
    lanes.map(Flow::of)
}

/// The atomic updates, which give the old value.
fn update(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let (memref, element, at) = machine.accessed(visit)?;
    let old = machine.load_element(&memref, element, &at)?;
    let new = match visit.yielded.take() {
        Some(yielded) => yielded.values.into_iter().next().ok_or_else(malformed)?,
        None if visit.body.opcode(visit.op) == Opcode::MEMREF_GENERIC_ATOMIC_RMW => {
            return visit.enter(0, [old].into());
        }
        None => {
            let kind =
                machine.cx.as_number(visit.property(Name::KIND)?).and_then(Reduction::from_number);
            let pair = [old.clone(), visit.operand(0)?.clone()];
            machine.reduce(kind.ok_or_else(malformed)?, visit.body.result_type(visit.op), &pair)?
        }
    };
    machine.store_element(&memref, element, &at, &new).map(|()| Flow::of(old))
}

fn copy(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let (from, to) = (machine.memref(visit.operand(0)?)?, machine.memref(visit.operand(1)?)?);
    if from.sizes != to.sizes {
        return Err(undefined("a copy between memrefs of different shapes"));
    }
    // Where the two overlap, the order of elements shows.
    machine.unsure |= from.buffer.object == to.buffer.object;
    let size = machine.element(visit.body.ty(visit.body.operand(visit.op, 0)))?.size;
    for position in 0..from.len() {
        machine.charge(1)?;
        let at = MemRef::subscripts(&from.sizes, position);
        machine.copy_bytes(to.address(&at, size)?, from.address(&at, size)?, size, true)?;
    }
    Ok(Flow::NOTHING)
}

/// `dma_start`, without a stride.
fn transfer(machine: &mut Machine, visit: &mut Visit) -> Step<Flow> {
    let (body, op) = (visit.body, visit.op);
    let size = machine.element(body.ty(body.operand(op, 0)))?.size;
    let mut rest = body.operands(op);
    let (mut addresses, mut count) = (Vec::new(), None);
    for key in [Name::SRC_MAP, Name::DST_MAP, Name::TAG_MAP] {
        if key == Name::TAG_MAP && body.opcode(op) == Opcode::MEMREF_DMA_START {
            count = rest.split_off_first();
        }
        let memref = machine.value(*rest.split_off_first().ok_or_else(malformed)?)?;
        let memref = machine.memref(&memref)?;
        let at = match AppliedMap::take(body, op, key, &mut rest) {
            Some(applied) => machine.evaluate(applied, &applied.map.results)?,
            None => machine.indices(
                rest.split_off(..memref.sizes.len()).ok_or_else(malformed)?,
                "a subscript",
            )?,
        };
        addresses.push(memref.address(&at, size)?);
    }
    let count = *count.or_else(|| rest.split_off_first()).ok_or_else(malformed)?;
    if !rest.is_empty() {
        return Err(unsupported("a transfer with a stride"));
    }
    let len = (machine.indices(&[count], "the number of elements")?[0] as u64).saturating_mul(size);
    machine.copy_bytes(addresses[1], addresses[0], len, true).map(|()| Flow::NOTHING)
}
