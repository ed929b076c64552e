//! The ops of memref and affine, as accesses, objects and views.

use super::{AppliedMap, MemRefAccess, ShapedType};
use crate::{
    Access, Accesses, AllocatesHeap, AllocatesSlot, Body, Effects, Frees, Name, Op, Opcode,
    Registry, Slot, Touch, Touches, Views,
};

pub(super) fn register(registry: &mut Registry) {
    for opcode in
        [Opcode::MEMREF_LOAD, Opcode::MEMREF_STORE, Opcode::AFFINE_LOAD, Opcode::AFFINE_STORE]
    {
        registry.attach(opcode, Accesses(access));
    }
    registry.attach(Opcode::MEMREF_ALLOCA, AllocatesSlot(slot));
    let heap = AllocatesHeap {
        stack_elements: |body, op| Some(slot(body, op)?.count),
        move_to_stack: |body, op| body.set_opcode(op, Opcode::MEMREF_ALLOCA),
    };
    registry.attach(Opcode::MEMREF_ALLOC, heap);
    registry.attach(Opcode::MEMREF_DEALLOC, Frees);
    registry.attach(Opcode::MEMREF_COPY, Touches(copy));
    for opcode in [
        Opcode::MEMREF_GET_GLOBAL,
        Opcode::MEMREF_CAST,
        Opcode::MEMREF_ASSUME_ALIGNMENT,
        Opcode::MEMREF_SUBVIEW,
        Opcode::MEMREF_REINTERPRET_CAST,
        Opcode::MEMREF_VIEW,
        Opcode::MEMREF_TRANSPOSE,
        Opcode::MEMREF_COLLAPSE_SHAPE,
        Opcode::MEMREF_EXPAND_SHAPE,
    ] {
        registry.attach(opcode, Views);
    }
}

fn copy(body: &Body, op: Op, found: &mut dyn FnMut(Touch)) {
    for (&memref, access) in body.operands(op).iter().zip([Effects::READ, Effects::WRITE]) {
        found(Touch { object: Some(memref), resource: Name::EMPTY, key: None, access });
    }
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
