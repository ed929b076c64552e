//! The loads, stores and `alloca` of memref and affine, as accesses and slots.

use super::{AppliedMap, MemRefAccess, ShapedType};
use crate::{Access, Accesses, AllocatesSlot, Body, Op, Opcode, Registry, Slot};

pub(super) fn register(registry: &mut Registry) {
    for opcode in
        [Opcode::MEMREF_LOAD, Opcode::MEMREF_STORE, Opcode::AFFINE_LOAD, Opcode::AFFINE_STORE]
    {
        registry.attach(opcode, Accesses(access));
    }
    registry.attach(Opcode::MEMREF_ALLOCA, AllocatesSlot(slot));
}

fn access(body: &Body, op: Op) -> Option<Access<'_>> {
    let view = MemRefAccess::of(body, op)?;
    let shape = body.cx().as_memref(body.ty(view.memref))?;
    let offset = match view.position(body, shape).filter(|_| shape.layout.is_none()) {
        Some(0) => Some(0),
        position => position
            .zip(body.cx().layout(shape.element))
            .and_then(|(position, layout)| position.checked_mul(layout.size)),
    };
    let MemRefAccess { stored, memref: base, indices, .. } = view;
    Some(Access { base, indices, offset, ty: shape.element, stored })
}

fn slot(body: &Body, op: Op) -> Option<Slot> {
    let shape = body.cx().as_memref(body.result_type(op)).filter(|shape| shape.layout.is_none())?;
    Some(Slot { element: shape.element, count: shape.element_count()? })
}

impl MemRefAccess<'_> {
    /// The row-major position of the element, if its subscripts are constants within bounds.
    pub(super) fn position(self, body: &Body, shape: &ShapedType) -> Option<u64> {
        let step = |position: u64, (subscript, &size): (Option<i64>, &i64)| {
            let subscript = subscript.filter(|subscript| (0..size).contains(subscript))?;
            position.checked_mul(size as u64)?.checked_add(subscript as u64)
        };
        match self.map {
            Some(map) => {
                let subscripts = AppliedMap { map, operands: self.indices }.known_results(body);
                subscripts.zip(&shape.dims).try_fold(0, step)
            }
            None => {
                let subscripts = self.indices.iter().map(|&index| body.known_number(index));
                subscripts.zip(&shape.dims).try_fold(0, step)
            }
        }
    }
}
