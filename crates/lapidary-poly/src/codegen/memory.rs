//! Reading and writing the elements of arrays.

use lapidary_ir::{Opcode, Value};
use lapidary_transforms::edit::intrinsics::{self, Aligned, Site};
use lapidary_transforms::edit::lanes;

use super::emitter::{Cell, Emitter};
use crate::model::{Storage, Stride};
use crate::program::{Linear, Reference, Walk};

impl Emitter<'_> {
    /// `base + Σ subscript × stride`, with all that is constant added last, so that neighbours
    /// share the rest.
    fn offset(&mut self, base: Value, subscripts: &[Linear], strides: &[Value]) -> Value {
        let (mut address, mut constant) = (base, self.code.number(0));
        for (subscript, &stride) in subscripts.iter().zip(strides) {
            let (terms, fixed) = (self.code.terms(subscript), self.code.number(subscript.constant));
            let steps = match stride.is_const() {
                true => {
                    let bytes = self.code.binary(Opcode::MUL, fixed, stride);
                    constant = self.code.binary(Opcode::ADD, constant, bytes);
                    terms
                }
                false => self.code.binary(Opcode::ADD, terms, fixed),
            };
            let bytes = self.code.binary(Opcode::MUL, steps, stride);
            address = self.code.binary(Opcode::GEP, address, bytes);
        }
        self.code.binary(Opcode::GEP, address, constant)
    }

    pub(super) fn address(&mut self, reference: &Reference) -> Aligned {
        let (array, subscripts) =
            (&self.operations.scop[reference.array], &reference.subscripts[..]);
        let values = |strides: &[Stride]| -> Vec<Value> {
            let each = |stride: &Stride| match *stride {
                Stride::Bytes(bytes) => self.code.number(bytes.into()),
                Stride::Invariant(id) => self.invariants[id.0],
            };
            strides.iter().map(each).collect()
        };
        match array.storage {
            Storage::Strided { base, ref strides, align } => {
                let strides = values(strides);
                Aligned {
                    address: self.offset(self.invariants[base.0], subscripts, &strides),
                    align,
                }
            }
            Storage::Rows { table, ref strides, align } => {
                let (strides, table) = (values(strides), self.invariants[table.0]);
                let entry = self.offset(table, &subscripts[..1], &strides[..1]);
                let row = self.code.load_fixed(self.code.body.ty(table), entry);
                Aligned { address: self.offset(row, &subscripts[1..], &strides[1..]), align }
            }
            _ => {
                let buffer = self.buffers[&reference.array].clone();
                let align = self.code.cx.layout(array.element).map_or(1, |layout| layout.align);
                Aligned { address: self.offset(buffer.origin, subscripts, &buffer.strides), align }
            }
        }
    }

    /// Asks for an element's cache line. It need not exist, but a pointer to its row must.
    pub(super) fn prefetch(&mut self, element: &Reference) {
        let (address, site) = (self.address(element).address, Site::before(self.code.end));
        // LLVM's code generator crashes on some other address spaces.
        if self.code.cx.address_space(self.code.body.ty(address)) == Some(0) {
            intrinsics::prefetch(&mut self.code.body, self.code.symbols, site, address);
        }
    }

    /// The address that one lane of the vector has.
    fn lane_address(&mut self, reference: &Reference, iterator: &str, lane: u32) -> Aligned {
        let moved = Linear::name(iterator) + i128::from(lane);
        self.address(&reference.map(|subscript| subscript.substitute(iterator, &moved)))
    }

    /// A vector in the order of memory, or back in that of the iterations.
    fn turned(&mut self, vector: Value, walk: Walk, count: u32) -> Value {
        let here = self.code.here();
        match walk {
            Walk::Backward => lanes::shuffle(&mut self.code.body, &here, vector, (0..count).rev()),
            _ => vector,
        }
    }

    /// Loads from memory. Only a contiguous vector takes a mask.
    pub(super) fn load(&mut self, reference: &Reference, mask: Option<Value>) -> Value {
        let ty = self.type_of(reference);
        let Some(vector) = self.together.across(reference).cloned() else {
            let from = self.address(reference);
            return self.code.load(ty, from);
        };
        let (walk, count) = (self.operations.walk(reference, &vector.iterator), vector.lanes);
        if self.operations.skips_one(reference, &vector.iterator) {
            // The two overlap by one element, so that the second ends with the last lane's.
            let first = self.row_address(reference, &vector.iterator, 0);
            let size = self.operations.bytes(self.code.cx.scalar_type(ty));
            let address = self.code.with_number(
                Opcode::GEP,
                first.address,
                i128::from(size) * i128::from(count - 1),
            );
            let halves = [first, Aligned { address, ..first }].map(|from| self.code.load(ty, from));
            let (lanes, here) =
                ((0..count).map(|lane| 2 * lane + u32::from(2 * lane >= count)), self.code.here());
            return lanes::shuffle_pair(&mut self.code.body, &here, halves, lanes);
        }
        if walk == Walk::Scattered {
            let each = (0..count).map(|lane| {
                let from = self.lane_address(reference, &vector.iterator, lane);
                self.code.load(self.code.cx.scalar_type(ty), from)
            });
            let (values, here) = (each.collect::<Vec<_>>(), self.code.here());
            return lanes::gather(&mut self.code.body, &here, &values);
        }
        let lowest = if walk == Walk::Backward { count - 1 } else { 0 };
        let from = self.lane_address(reference, &vector.iterator, lowest);
        let from = self.whole_vector(reference, from);
        let loaded = match mask.map(|mask| self.turned(mask, walk, count)) {
            Some(mask) => {
                let (site, symbols) = (Site::before(self.code.end), self.code.symbols);
                intrinsics::masked_load(&mut self.code.body, symbols, site, ty, from, mask)
            }
            None => self.code.load(ty, from),
        };
        self.turned(loaded, walk, count)
    }

    /// Where a vector starts that runs along the row of one lane.
    pub(super) fn row_address(
        &mut self,
        reference: &Reference,
        iterator: &str,
        lane: u32,
    ) -> Aligned {
        let at = self.lane_address(reference, iterator, lane);
        self.whole_vector(reference, at)
    }

    /// The first lane of a vector need not be one that the source touches.
    fn whole_vector(&self, reference: &Reference, at: Aligned) -> Aligned {
        let size = self.operations.element_bytes(reference.array);
        Aligned { align: at.align.min(size), ..at }
    }

    pub(super) fn store(&mut self, reference: &Reference, value: Value, mask: Option<Value>) {
        let Some(vector) = self.together.across(reference).cloned() else {
            let to = self.address(reference);
            return self.code.store(value, to);
        };
        let (walk, count) = (self.operations.walk(reference, &vector.iterator), vector.lanes);
        if walk == Walk::Scattered {
            for lane in 0..count {
                let (to, here) =
                    (self.lane_address(reference, &vector.iterator, lane), self.code.here());
                let value = lanes::extract(&mut self.code.body, &here, value, lane);
                self.code.store(value, to);
            }
            return;
        }
        let lowest = if walk == Walk::Backward { count - 1 } else { 0 };
        let to = self.lane_address(reference, &vector.iterator, lowest);
        let (to, value) = (self.whole_vector(reference, to), self.turned(value, walk, count));
        match mask.map(|mask| self.turned(mask, walk, count)) {
            Some(mask) => {
                let (site, symbols) = (Site::before(self.code.end), self.code.symbols);
                intrinsics::masked_store(&mut self.code.body, symbols, site, value, to, mask);
            }
            None => self.code.store(value, to),
        }
    }

    /// What an element holds, in the lanes of `mask`.
    pub(super) fn read(&mut self, reference: &Reference, mask: Option<Value>) -> Value {
        if let Some(&value) = self.known.get(reference) {
            return value;
        }
        let (value, is_whole) = match self.cells.get(reference) {
            Some(&Cell::Fixed(value)) => return value,
            Some(&Cell::Variable(slot, ty)) => (self.code.load(ty, slot), true),
            None => (self.load(reference, mask), mask == self.together.mask()),
        };
        if is_whole {
            self.known.insert(reference.clone(), value);
        }
        value
    }

    /// Writes an element, in the lanes of `mask`.
    pub(super) fn write(&mut self, reference: &Reference, value: Value, mask: Option<Value>) {
        let mut value = self.spread(value);
        let only_some = mask.filter(|_| mask != self.together.mask());
        if let Some(&Cell::Variable(slot, _)) = self.cells.get(reference) {
            if let Some(mask) = only_some {
                let old = self.read(reference, None);
                value = self.code.select(mask, value, old);
            }
            self.known.insert(reference.clone(), value);
            return self.code.store(value, slot);
        }
        self.store(reference, value, mask);
        let vector = self.together.vector.as_ref().map(|it| (it.iterator.as_str(), it.lanes));
        self.known.retain(|other, _| are_apart(reference, other, vector));
        if only_some.is_none() {
            self.known.insert(reference.clone(), value);
        }
    }
}

/// Whether two references plainly share no element, in any lanes.
fn are_apart(first: &Reference, second: &Reference, vector: Option<(&str, u32)>) -> bool {
    let differ = |(first, second): (&Linear, &Linear)| {
        let reach = match vector {
            Some((iterator, lanes)) => {
                first.slope(iterator)?.saturating_abs().saturating_mul(i128::from(lanes) - 1)
            }
            None => 0,
        };
        (first.distance(second)?.saturating_abs() > reach).then_some(())
    };
    first.array != second.array
        || first.subscripts.iter().zip(&second.subscripts).find_map(differ).is_some()
}
