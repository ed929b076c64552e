//! What loads and stores touch.

use lapidary_ir::dialects::{AppliedMap, MemRefAccess};
use lapidary_ir::{Intrinsic, Op, Opcode, Type, Value};

use super::values::merge;
use super::{Affine, Atom, Fits, Obstacle, Polynomial, Provided};
use crate::BulkOp;

/// What an address is derived from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Root {
    /// A pointer or a `memref` that is an [invariant](Affine::invariant).
    Invariant(usize),
    /// The pointer that this op loads, which varies.
    Row(Op),
}

/// An element that is read or written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The array.
    pub root: Root,
    /// For a pointer, the one number of bytes past it. For a `memref`, its subscripts.
    pub offsets: Vec<Polynomial>,
    /// The type of the element.
    pub ty: Type,
    /// The alignment of its address.
    pub align: u64,
}

impl Affine<'_> {
    /// The element that an op writes, or the one that it reads. A bulk operation handles one
    /// element in each iteration of its loop.
    pub fn place(&mut self, op: Op, is_written: bool) -> Result<Provided<Place>, Obstacle> {
        let (body, mut fits) = (self.body, Vec::new());
        if let Some(access) = MemRefAccess::of(body, op) {
            let varies = || Obstacle::new(op, "its `memref` changes in the loops");
            let root = Root::Invariant(self.invariant_of(access.memref).ok_or_else(varies)?);
            let offsets = match access.map {
                Some(map) => {
                    self.applied(AppliedMap { map, operands: access.indices }, op, &mut fits)?
                }
                None => access
                    .indices
                    .iter()
                    .map(|&it| self.signed(it, op, &mut fits))
                    .collect::<Result<_, _>>()?,
            };
            let ty = body.ty(access.stored.unwrap_or_else(|| body.result(op)));
            return Ok(Provided { answer: Place { root, offsets, ty, align: 1 }, fits });
        }
        let (mut step, mut align) = (Polynomial::default(), body.flags(op).align().unwrap_or(1));
        let (address, ty) =
            match (BulkOp::of(body, self.symbols, op), body.opcode(op), body.operands(op)) {
                (Some(bulk), ..) => {
                    let ty = self.bulk_element(bulk, op);
                    step = Polynomial::from(self.bulk_counter(op)) * self.size_of(ty);
                    let stated = body.as_call(self.symbols, op).and_then(|call| {
                        call.arg_attr(usize::from(!is_written), lapidary_ir::Name::ALIGN)
                    });
                    let stated =
                        if let Some(lapidary_ir::Attr::Int(bytes)) = stated { bytes } else { 1 };
                    align = 1 << (stated | self.size_of(ty) as u64).trailing_zeros();
                    (if is_written { bulk.to } else { bulk.from }, ty)
                }
                (_, Opcode::LOAD, &[address]) => (address, body.result_type(op)),
                (_, Opcode::STORE, &[value, address]) => (address, body.ty(value)),
                _ => return Err(Obstacle::new(op, "it is no load and no store")),
            };
        let form = self.form(address, op)?;
        let root = form.root.ok_or_else(|| Obstacle::new(op, "its address is no pointer"))?;
        Ok(Provided {
            answer: Place { root, offsets: vec![form.sum + step], ty, align },
            fits: form.fits,
        })
    }

    fn size_of(&self, ty: Type) -> i128 {
        self.body.cx().layout(ty).map_or(1, |it| it.size.max(1).into())
    }

    fn bulk_counter(&self, op: Op) -> Atom {
        Atom::Counter(self.outline.loops.iter().position(|it| it.op == op).unwrap_or(0))
    }

    /// The type in which a bulk operation counts: that of the other accesses to its arrays.
    fn bulk_element(&mut self, bulk: BulkOp, op: Op) -> Type {
        let (body, cx, outline) = (self.body, self.body.cx(), self.outline);
        let roots = [bulk.to, bulk.from].map(|it| self.form(it, op).ok().and_then(|it| it.root));
        let Ok(length) = self.form(bulk.length, op) else { return Type::I8 };
        let accesses = outline.ops().filter_map(|op| match (body.opcode(op), body.operands(op)) {
            (Opcode::LOAD, &[address]) => Some((address, body.result_type(op))),
            (Opcode::STORE, &[value, address]) => Some((address, body.ty(value))),
            _ => None,
        });
        let mut types: Vec<Type> = accesses
            .filter(|it| {
                self.form(it.0, op).is_ok_and(|it| it.root.is_some() && roots.contains(&it.root))
            })
            .map(|it| it.1)
            .collect();
        types.retain(|&ty| {
            let is_zero = bulk.kind != Intrinsic::Memset || cx.is_zero(bulk.from);
            let bits = cx.int_width(ty).or(cx.float_kind(ty).map(|it| it.bits()));
            is_zero && bits.is_some_and(|bits| i128::from(bits) == 8 * self.size_of(ty))
        });
        let divides = |&ty: &Type| length.sum.divide_exactly(&self.size_of(ty).into()).is_some();
        types.into_iter().find(divides).unwrap_or(Type::I8)
    }

    /// The counter of a bulk operation, and how many elements it handles.
    pub(super) fn bulk_count(
        &mut self,
        op: Op,
        fits: &mut Vec<Fits>,
    ) -> Result<Option<(Atom, Polynomial)>, Obstacle> {
        let Some(bulk) = BulkOp::of(self.body, self.symbols, op) else { return Ok(None) };
        let (ty, mut own) = (self.bulk_element(bulk, op), Vec::new());
        let length = self.unsigned(bulk.length, op, &mut own)?;
        // A length that wraps may seem to leave no iteration in which to test it.
        let inside = self.outline.place_of(op).map(|it| it.0);
        let header = inside.and_then(|it| self.outline.parts[it].dominator);
        own.iter_mut().filter(|it| it.part == inside).for_each(|it| it.part = header);
        merge(fits, own);
        Ok(Some((self.bulk_counter(op), self.floor(length, self.size_of(ty), op)?)))
    }

    /// The value that a plain store writes.
    #[doc(hidden)]
    pub fn stored(&self, op: Op) -> Option<Value> {
        match self.body.opcode(op) {
            Opcode::STORE => Some(self.body.operand(op, 0)),
            _ => MemRefAccess::of(self.body, op)?.stored,
        }
    }
}
