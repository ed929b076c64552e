//! Constants, and the objects of globals.

use lapidary_ir::{Constant, GlobalKind, Int, Layout, MAX_NESTING, Symbol, Type, Value, Variable};
use num_bigint::BigUint;

use super::{Machine, Outside, PureOp};
use crate::datum::{Datum, Scalar, Wide};
use crate::memory::{Byte, Bytes, Fill, Life, Object, ObjectId, Origin};
use crate::stop::{Step, malformed, unsupported};
use crate::world::{Exposure, Shared};

/// The least size of a variable that is only declared, since it may be larger than its type.
const DECLARED_SIZE: u64 = 1 << 12;

impl<'a> Machine<'a> {
    #[inline]
    pub(crate) fn layout(&self, ty: Type) -> Step<&'a Layout> {
        self.cx.layout(ty).ok_or_else(|| unsupported("memory that holds a type of no fixed size"))
    }

    #[inline]
    pub(crate) fn constant(&mut self, value: Value) -> Step<Datum> {
        match self.cx.as_int(value) {
            Some(int) => Ok(int.into()),
            None => self.nested_constant(value, 0),
        }
    }

    fn nested_constant(&mut self, value: Value, depth: usize) -> Step<Datum> {
        if let Some(known) = self.constants.get(&value) {
            return Ok(known.clone());
        }
        // Aliases lead from one constant to another, with no limit from the reader.
        if depth > 2 * MAX_NESTING {
            return Err(unsupported("so long a chain of aliases"));
        }
        let datum = self.evaluate_constant(value, depth + 1)?;
        self.constants.insert(value, datum.clone());
        Ok(datum)
    }

    fn evaluate_constant(&mut self, value: Value, depth: usize) -> Step<Datum> {
        let cx = self.cx;
        if let Some(int) = cx.as_int(value) {
            return Ok(int.into());
        }
        let (ty, constant) =
            cx.constant_type(value).zip(cx.as_constant(value)).ok_or_else(malformed)?;
        let width = self.scalar_width(ty);
        match (constant, width) {
            (Constant::Undef, _) => self.undef(ty),
            (Constant::Poison, _) => self.poison(ty),
            (&Constant::Float(bits), Some(width)) => Ok(Int::new(width, bits).into()),
            (Constant::Zero, Some(width)) => Ok(Wide::new(BigUint::ZERO, width, false).into()),
            (Constant::WideInt(digits), Some(width)) => {
                let bytes: Vec<u8> = digits.iter().flat_map(|digit| digit.to_le_bytes()).collect();
                Ok(Wide::new(BigUint::from_bytes_le(&bytes), width, false).into())
            }
            (&Constant::Symbol(symbol), _) => match self.program.symbols[symbol].kind {
                GlobalKind::Alias(target) => self.nested_constant(target, depth),
                _ => self.address_of(symbol).map(Datum::from),
            },
            (&Constant::BlockAddress(symbol, label), Some(width)) => {
                let origin = Origin::Label(symbol, label);
                self.shared_pointer(origin, 1, 1, width, Exposure::Private).map(Datum::from)
            }
            (Constant::Expr(expr), _) => {
                let operands = expr.operands.iter().map(|&part| self.nested_constant(part, depth));
                let operands = operands.collect::<Step<Vec<_>>>()?;
                let op = PureOp { opcode: expr.opcode, flags: expr.flags, props: expr.props, ty };
                let type_at = |index| expr.operands.get(index).and_then(|&v| cx.constant_type(v));
                self.compute(op, &operands, &|index| type_at(index).unwrap_or(ty))
            }
            (Constant::Derived(_, parts), _) => {
                self.nested_constant(*parts.first().ok_or_else(malformed)?, depth)
            }
            _ if self.member_count(ty).is_some() => self.collect(ty, &mut |machine, index, _| {
                machine.nested_constant(cx.member(value, index).ok_or_else(malformed)?, depth)
            }),
            (Constant::Zero | Constant::Metadata(_) | Constant::InlineAsm(_), _) => {
                Ok(Datum::Opaque)
            }
            _ => Err(unsupported("a constant of this kind")),
        }
    }

    pub(crate) fn address_of(&mut self, symbol: Symbol) -> Step<Scalar> {
        let global = &self.program.symbols[symbol];
        let bits = self.cx.data_layout().pointer(global.address_space).bits.min(Int::MAX_WIDTH);
        let layout = global.as_variable().and_then(|_| self.cx.layout(global.ty));
        let (mut size, natural) = layout.map_or((1, 1), |layout| (layout.size, layout.align));
        if let Some(memref) = self.cx.as_memref(global.ty) {
            let count = memref.element_count().ok_or_else(malformed)?;
            size = count.saturating_mul(self.element(global.ty)?.size);
        }
        if global.as_variable().is_some_and(|variable| variable.initializer.is_none()) {
            size = size.max(DECLARED_SIZE.min(1 << (bits.min(64) / 2)));
        }
        // A pass may raise the alignment of a global, and both runs must agree on its address.
        let align = global.align.unwrap_or(natural).max(64);
        let exposure = match global.as_variable().filter(|variable| !variable.constant) {
            Some(_) if !global.linkage.is_local() => Exposure::Public,
            // An analysis of the module may know that a callee leaves it alone.
            Some(_) if !self.sees_whole_module() => Exposure::Caller,
            _ => Exposure::Private,
        };
        self.shared_pointer(Origin::Global(symbol), size, align, bits, exposure)
    }

    fn sees_whole_module(&self) -> bool {
        match &self.outside {
            Outside::Process(_) => true,
            Outside::Observer(observer) => observer.sees_whole_module,
        }
    }

    fn shared_pointer(
        &mut self,
        origin: Origin,
        size: u64,
        align: u64,
        bits: u32,
        exposure: Exposure,
    ) -> Step<Scalar> {
        // A variable that a pass has laid out anew is another object.
        let fits = |id: &ObjectId| {
            let Shared { extent, exposure, .. } = self.world.shared(*id);
            exposure == Exposure::Public || (extent.size == size && extent.align >= align)
        };
        let id = match self.world.find(origin).filter(fits) {
            Some(id) => id,
            None => {
                let extent = self.world.place(origin, size, align, bits)?;
                let writable = self.variable(origin).is_some_and(|variable| !variable.constant);
                self.world.add(Shared { extent, exposure, writable })
            }
        };
        Ok(self.world.pointer_to(id, bits))
    }

    fn variable(&self, origin: Origin) -> Option<&'a Variable> {
        let Origin::Global(symbol) = origin else { return None };
        self.program.symbols[symbol].as_variable()
    }

    /// Gives this run its copy of a shared object, if it has none yet.
    #[inline]
    pub(crate) fn touch(&mut self, id: ObjectId) -> Step {
        if id.is_local() || self.memory.get(id).is_some() { Ok(()) } else { self.instantiate(id) }
    }

    fn instantiate(&mut self, id: ObjectId) -> Step {
        let Shared { extent, exposure, writable } = self.world.shared(id);
        let variable = self.variable(extent.origin);
        let writable = variable.map_or(writable, |variable| !variable.constant);
        let initializer = variable.and_then(|variable| variable.initializer);
        let (initializer, fill) = match &self.outside {
            Outside::Process(_) => (initializer, Fill::Zero),
            Outside::Observer(observer) => {
                let is_known = exposure == Exposure::Private
                    && variable.is_some_and(|variable| !variable.externally_initialized);
                match initializer.filter(|_| is_known) {
                    Some(initializer) => (Some(initializer), Fill::Zero),
                    None if exposure == Exposure::Public => {
                        (None, Fill::Arbitrary(id, observer.epoch))
                    }
                    None => (None, Fill::Arbitrary(id, 0)),
                }
            }
        };
        let bytes = Bytes::default();
        self.memory.adopt(Object { id, extent, life: Life::Live, writable, fill, bytes });
        match (initializer, extent.origin) {
            (Some(initializer), _) => self.initialize(id, 0, initializer),
            (None, Origin::Global(symbol)) if fill == Fill::Zero && variable.is_some() => {
                self.initialize_library_variable(symbol, id)
            }
            _ => Ok(()),
        }
    }

    /// Writes a constant into an object that is filled with zeros.
    fn initialize(&mut self, id: ObjectId, offset: u64, value: Value) -> Step {
        let cx = self.cx;
        let ty = cx.constant_type(value).ok_or_else(malformed)?;
        self.charge(1)?;
        match cx.as_constant(value) {
            _ if cx.is_zero(value) => Ok(()),
            Some(Constant::Bytes(bytes)) => {
                self.charge(bytes.len() as u64 / 16)?;
                let bytes: Vec<Byte> = bytes.iter().copied().map(Byte::of).collect();
                self.memory.write(id, offset, &bytes)
            }
            // In a process, as on a real machine, what a global leaves undefined is zero.
            Some(Constant::Undef) if matches!(self.outside, Outside::Process(_)) => Ok(()),
            _ if cx.as_shaped(ty).is_some() => {
                let stride = self.layout(cx.scalar_type(ty))?.size;
                (0..cx.member_count(ty).ok_or_else(malformed)?).try_for_each(|index| {
                    let element = cx.member(value, index).ok_or_else(malformed)?;
                    self.initialize(id, offset + index * stride, element)
                })
            }
            Some(Constant::Aggregate(members)) if cx.is_aggregate(ty) => {
                (0..).zip(members).try_for_each(|(index, &member)| {
                    let start = self.member_offset(ty, index)?;
                    self.initialize(id, offset + start, member)
                })
            }
            _ => {
                let datum = self.constant(value)?;
                self.write_value(id, offset, ty, &datum)
            }
        }
    }
}
