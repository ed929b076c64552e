//! Reading, writing and atomically updating the elements of memrefs.

use lapidary_ir::dialects::{MemRefAccess, Reduction};
use lapidary_ir::{
    AtomicOrdering, AtomicProps, Attr, Block, Body, Diagnostic, Flags, MdKind, MdOperand, Name,
    NamedAttr, NewOp, Op, Opcode, Props, PropsData, Type, Value,
};

use super::descriptor::MemRef;
use super::function::{Rule, Translator};
use super::runtime::{Behaviour, mangled};
use super::types::{leaves, lower_type, structure};
use crate::lower::affine::{VECTOR_LOAD, VECTOR_STORE};
use crate::lower::build::{Builder, Values};
use crate::lower::{Lowered, Refusal, refuse, required};

/// A loop that computes an element's new value from its old one, until no other thread interferes.
struct Retry {
    address: Value,
    header: Block,
    old_bits: Value,
    old: Value,
}

impl Builder<'_> {
    /// The address of an element, which MLIR requires to be within the sizes.
    pub(super) fn element(&mut self, memref: &MemRef<'_>, indices: &[Value]) -> Lowered<Value> {
        let view = memref.ranked()?;
        required((indices.len() == view.sizes.len()).then_some(()))?;
        let is_forward = |&step: &Value| self.known(step).is_some_and(|known| !known.is_negative());
        let ascends = memref.shape.layout.is_none()
            || is_forward(&view.offset) && view.strides.iter().all(is_forward);
        let position = self.position(&view, indices, Flags::NSW | Flags::NUW.when(ascends));
        let flags = Flags::INBOUNDS | Flags::NUW.when(ascends);
        Ok(self.gep(memref.element, view.aligned, position, flags))
    }

    fn atomic(&self, ordering: AtomicOrdering, fails: bool, operation: Option<&str>) -> Props {
        self.cx.props(PropsData::Atomic(AtomicProps {
            ordering,
            failure_ordering: fails.then_some(AtomicOrdering::Monotonic),
            scope: None,
            operation: operation.map(|name| self.cx.name(name)),
        }))
    }

    /// The integer type through which values of `ty` are exchanged.
    fn atomic_bits(&self, ty: Type) -> Lowered<Type> {
        match self.cx.bit_size(ty) {
            Some(bits @ (8 | 16 | 32 | 64 | 128)) => Ok(self.cx.int_type(bits as u32)),
            _ => refuse("LLVM has no atomic access of that width"),
        }
    }

    fn open_retry(&mut self, address: Value, ty: Type) -> Lowered<Retry> {
        let bits = self.atomic_bits(ty)?;
        let props = self.atomic(AtomicOrdering::Monotonic, false, None);
        let flags = self.aligned_for(bits);
        let first =
            self.value(NewOp::new(Opcode::LOAD, bits, &[address]).flags(flags).props(props));
        let header = self.new_block(&[bits]);
        self.jump(header, &[first]);
        let old_bits = self.enter(header)[0];
        Ok(Retry { address, header, old_bits, old: self.cast(Opcode::BITCAST, old_bits, ty) })
    }

    fn close_retry(&mut self, retry: &Retry, new: Value) {
        let bits = self.ty(retry.old_bits);
        let operands = [retry.address, retry.old_bits, self.cast(Opcode::BITCAST, new, bits)];
        let exchange =
            NewOp::new(Opcode::CMPXCHG, structure(self.cx, &[bits, Type::I1]), &operands);
        let props = self.atomic(AtomicOrdering::AcqRel, true, None);
        let outcome = self.value(exchange.flags(self.aligned_for(bits)).props(props));
        let (found, succeeded) = (self.extract(outcome, &[0]), self.extract(outcome, &[1]));
        let done = self.new_block(&[]);
        self.branch(succeeded, (done, &[]), (retry.header, &[found]));
        self.enter(done);
    }
}

/// LLVM's name for a kind of `atomicrmw`, if it has one.
fn atomic_operation(opcode: Option<Opcode>) -> Option<&'static str> {
    let Some(opcode) = opcode else { return Some("xchg") };
    Some(match opcode {
        Opcode::ADD => "add",
        Opcode::AND => "and",
        Opcode::OR => "or",
        Opcode::XOR => "xor",
        Opcode::SMAX => "max",
        Opcode::SMIN => "min",
        Opcode::UMAX => "umax",
        Opcode::UMIN => "umin",
        Opcode::FADD => "fadd",
        Opcode::MAXNUM => "fmax",
        Opcode::MINNUM => "fmin",
        Opcode::MAXIMUM => "fmaximum",
        Opcode::MINIMUM => "fminimum",
        _ => return None,
    })
}

impl<'a> Translator<'a> {
    pub fn access_rule(old: &Body, op: Op) -> Option<Rule<'a>> {
        Some(match old.opcode(op) {
            Opcode::MEMREF_LOAD => Self::load,
            Opcode::MEMREF_STORE => Self::store,
            Opcode::MEMREF_ATOMIC_RMW => Self::atomic,
            Opcode::MEMREF_PREFETCH => Self::prefetch,
            Opcode::MEMREF_COPY => Self::copy,
            Opcode::UNKNOWN if old.op_name(op) == VECTOR_LOAD => Self::load_vector,
            Opcode::UNKNOWN if old.op_name(op) == VECTOR_STORE => Self::store_vector,
            _ => return None,
        })
    }

    fn address(&mut self, op: Op) -> Lowered<Value> {
        let access = required(MemRefAccess::of(self.old, op))?;
        self.b.element(&self.memref(access.memref)?, &self.singles(access.indices)?)
    }

    fn is_set(&self, op: Op, key: Name) -> bool {
        self.old.property(op, key) == Some(Attr::Const(Value::TRUE))
    }

    /// Gives a new load or store the hints of the old one.
    fn carry_hints(&mut self, from: Op, to: Op) -> Lowered {
        if let Some(align) = self.alignment(from)? {
            self.b.body.set_flags(to, Flags::NONE.with_align(align));
        }
        if self.is_set(from, Name::NONTEMPORAL) {
            let one =
                self.cx.md(MdKind::Tuple([MdOperand::Const(self.cx.uint(Type::I32, 1))].into()));
            let hint = NamedAttr::new(Name::NONTEMPORAL, Attr::Metadata(one));
            self.b.body.set_notes(to, self.cx.dict(&[hint]));
        }
        Ok(())
    }

    fn load(&mut self, op: Op) -> Lowered {
        let address = self.address(op)?;
        let loaded = self.b.load(lower_type(self.cx, self.old.result_type(op))?, address);
        self.carry_hints(op, required(self.b.body.defining_op(loaded))?)?;
        self.define_whole(self.old.result(op), loaded);
        Ok(())
    }

    fn store(&mut self, op: Op) -> Lowered {
        let (address, stored) = (self.address(op)?, self.whole(self.old.operand(op, 0))?);
        let store = self.b.store(stored, address);
        self.carry_hints(op, store)
    }

    /// A prefetch may name a place outside the memref.
    fn prefetch(&mut self, op: Op) -> Lowered {
        let access = required(MemRefAccess::of(self.old, op))?;
        let (memref, indices) = (self.memref(access.memref)?, self.singles(access.indices)?);
        let view = memref.ranked()?;
        let position = self.b.position(&view, &indices, Flags::NONE);
        let address = self.b.gep(memref.element, view.aligned, position, Flags::NONE);
        let locality = self.number_property(op, Name::LOCALITY_HINT).unwrap_or(0).clamp(0, 3);
        let [writes, is_data] =
            [Name::IS_WRITE, Name::IS_DATA_CACHE].map(|key| self.is_set(op, key));
        let hints =
            [writes.into(), locality, is_data.into()].map(|hint| self.b.number(Type::I32, hint));
        let name = format!("llvm.prefetch.{}", mangled(self.cx, memref.pointer));
        self.b.call_named(
            &name,
            Behaviour::Returns,
            Type::VOID,
            &[&[address], &hints[..]].concat(),
        );
        Ok(())
    }

    fn atomic(&mut self, op: Op) -> Lowered {
        let kind = required(self.number_property(op, Name::KIND).and_then(Reduction::from_number))?;
        let (address, operand) = (self.address(op)?, self.operand(op, 0)?);
        let (ty, b) = (self.b.ty(operand), &mut self.b);
        let flags = b.aligned_for(b.atomic_bits(ty)?);
        let old = if let Some(operation) = atomic_operation(kind.opcode) {
            let props = b.atomic(AtomicOrdering::AcqRel, false, Some(operation));
            b.value(
                NewOp::new(Opcode::ATOMICRMW, ty, &[address, operand]).flags(flags).props(props),
            )
        } else {
            let retry = b.open_retry(address, ty)?;
            let new = b.binary(required(kind.opcode)?, retry.old, operand);
            b.close_retry(&retry, new);
            retry.old
        };
        self.define_results(op, &[old]);
        Ok(())
    }

    pub fn generic_atomic(&mut self, op: Op) -> Result<(), Diagnostic> {
        let old = self.old;
        let refused = |why: Refusal| why.at(old, op);
        let retry = self.open_generic_atomic(op).map_err(refused)?;
        self.inline_region(op)?;
        self.b.close_retry(&retry, self.single(old.result(op)).map_err(refused)?);
        self.define_results(op, &[retry.old]);
        Ok(())
    }

    fn open_generic_atomic(&mut self, op: Op) -> Lowered<Retry> {
        let address = self.address(op)?;
        let retry = self.b.open_retry(address, lower_type(self.cx, self.old.result_type(op))?)?;
        let block = required(self.old.region_entry(op, 0))?;
        self.define_whole(*required(self.old.block_args(block).first())?, retry.old);
        Ok(retry)
    }

    /// The address of each row of a vector of type `ty`. `operands` are the memref and its indices.
    fn rows(&mut self, operands: &[Value], ty: Type) -> Lowered<Vec<Row>> {
        let (&memref, indices) = required(operands.split_first())?;
        let (memref, indices) = (self.memref(memref)?, self.singles(indices)?);
        if memref.element == ty {
            let first = self.b.element(&memref, &indices)?;
            return Ok(vec![Row { first, ty, element: ty, stride: None }]);
        }
        let (element, stride) = (memref.element, memref.ranked()?.strides.last().copied());
        // LLVM packs the lanes of a vector closer than it packs odd-sized elements.
        let is_dense = stride.is_none_or(|stride| stride == self.b.i64(1))
            && self.cx.bit_size(element) == Some(8 * self.b.size_and_align(element)?.0 as u64);
        let stride = (!is_dense).then(|| stride.unwrap_or(self.b.i64(1)));
        let row = |(path, ty): (Vec<u32>, Type)| {
            let mut indices = indices.clone();
            required((path.len() < indices.len().max(1)).then_some(()))?;
            required((self.cx.scalar_type(ty) == element).then_some(()))?;
            for (index, &step) in indices.iter_mut().rev().skip(1).zip(path.iter().rev()) {
                *index = self.b.add(*index, self.b.i64(step.into()));
            }
            Ok(Row { first: self.b.element(&memref, &indices)?, ty, element, stride })
        };
        leaves(self.cx, ty).into_iter().map(row).collect()
    }

    fn load_vector(&mut self, op: Op) -> Lowered {
        let ty = lower_type(self.cx, self.old.result_type(op))?;
        let rows = self.rows(self.old.operands(op), ty)?;
        let rows = rows.iter().map(|row| row.load(&mut self.b)).collect::<Lowered<Values>>()?;
        let vector = self.b.pack(ty, &rows);
        self.define_results(op, &[vector]);
        Ok(())
    }

    fn store_vector(&mut self, op: Op) -> Lowered {
        let vector = self.operand(op, 0)?;
        let rows = self.rows(&self.old.operands(op)[1..], self.b.ty(vector))?;
        let is_whole = rows.iter().all(|row| row.ty == self.b.ty(vector));
        let values = if is_whole { Values::from_elem(vector, 1) } else { self.b.unpack(vector) };
        rows.iter().zip(values).try_for_each(|(row, value)| row.store(&mut self.b, value))
    }
}

/// Where a vector of one dimension lies in a memref.
struct Row {
    first: Value,
    ty: Type,
    element: Type,
    /// The distance between lanes, unless they can be accessed at once.
    stride: Option<Value>,
}

impl Row {
    fn lane_address(&self, b: &mut Builder<'_>, stride: Value, lane: u64) -> Value {
        let distance = b.mul(stride, b.i64(lane as i64));
        b.gep(self.element, self.first, distance, Flags::INBOUNDS)
    }

    fn load(&self, b: &mut Builder<'_>) -> Lowered<Value> {
        let Some(stride) = self.stride else {
            let flags = b.aligned_for(self.element);
            return Ok(b.value(NewOp::new(Opcode::LOAD, self.ty, &[self.first]).flags(flags)));
        };
        b.collect_lanes(self.ty, |b, lane| {
            let address = self.lane_address(b, stride, lane);
            Ok(b.load(self.element, address))
        })
    }

    fn store(&self, b: &mut Builder<'_>, vector: Value) -> Lowered {
        let Some(stride) = self.stride else {
            let store = b.store(vector, self.first);
            b.body.set_flags(store, b.aligned_for(self.element));
            return Ok(());
        };
        for lane in 0..b.lane_count(self.ty)? {
            let (value, address) = (b.lane(vector, lane), self.lane_address(b, stride, lane));
            b.store(value, address);
        }
        Ok(())
    }
}
