//! Made-up values. Each is a function of the seed and of a key that says what it is for, so it
//! does not matter in which order a run asks for them.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use fastrand::Rng;
use lapidary_ir::{FloatKind, Int, Name, Symbol, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::trace::objects_in;
use crate::data::Data;
use crate::datum::{Datum, Scalar, Wide};
use crate::dialects::MemRef;
use crate::machine::{Machine, Program, Promises};
use crate::memory::{Byte, ByteState, ObjectId, Origin, Pieces};
use crate::stop::{Step, malformed};
use crate::world::{Exposure, Shared};

/// How many bytes a roomy buffer has before the pointer to it, and how many after.
const LEAD: u64 = 1 << 10;
const ROOM: u64 = 1 << 20;

/// The most constants of a function that inputs are taken from.
const MAX_NUMBERS: usize = 64;

/// The most reads of memory that a counterexample shows.
const MAX_SHOWN: usize = 8;

pub(super) fn key_of(parts: impl Hash) -> u64 {
    FxBuildHasher.hash_one(parts)
}

/// The kind of value that a seed prefers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Small positive numbers and separate buffers, which most functions are defined for.
    Tame,
    /// Counts large enough for unrolled and vectorized loops.
    Long,
    Mixed,
    /// The ends of ranges, poison, null pointers and small buffers.
    Edge,
    /// Only the integers at which arithmetic wraps.
    Extreme,
}

#[derive(Default)]
pub(crate) struct Inputs {
    seed: u64,
    /// The integer constants of the function.
    numbers: Rc<[i128]>,
    /// What pure unknown functions have returned.
    pub(super) answers: FxHashMap<(u64, Type), Datum>,
    /// The first values that were made up for memory as the caller left it.
    shown: Vec<(ObjectId, u64, Type, Datum)>,
}

pub(super) fn numbers_in(program: Program, function: Symbol) -> Rc<[i128]> {
    let mut numbers = Vec::new();
    if let Some(body) = (program.bodies)(function) {
        let inputs = body.all_ops().flat_map(|op| body.inputs(op));
        numbers.extend(inputs.filter_map(|value| body.cx().as_splat_int(value)).map(Int::signed));
    }
    numbers.sort_unstable();
    numbers.dedup();
    numbers.iter().copied().step_by(1 + numbers.len() / MAX_NUMBERS).collect()
}

impl Inputs {
    pub(super) fn new(seed: u64, numbers: Rc<[i128]>) -> Self {
        Self { seed, numbers, ..Self::default() }
    }

    pub(super) fn rng(&self, key: u64) -> Rng {
        Rng::with_seed(key_of((self.seed, key)))
    }

    fn style(&self) -> Style {
        use Style::{Edge, Extreme, Long, Mixed, Tame};
        [Tame, Mixed, Edge, Long, Mixed, Edge, Extreme][self.seed as usize % 7]
    }

    /// One in how many calls throws, if any does. One that has a handler does so more often.
    pub(super) fn odds_of_throwing(&self, has_handler: bool) -> Option<u8> {
        match self.style() {
            Style::Tame | Style::Long => None,
            _ if has_handler => Some(3),
            Style::Edge => Some(8),
            _ => Some(64),
        }
    }

    fn is_tame(&self) -> bool {
        matches!(self.style(), Style::Tame | Style::Long)
    }

    fn int(&self, rng: &mut Rng, width: u32) -> Int {
        let number = match (self.style(), rng.u8(..16)) {
            (Style::Tame, _) => rng.i128(0..6),
            (Style::Extreme, _) => {
                let least = Int::signed_min(width).signed();
                [least, !least, -1, 1, 0][rng.usize(..9) / 2]
            }
            (Style::Long, 0..3) => rng.i128(0..3),
            (Style::Long, _) => rng.i128(3..70),
            (Style::Edge, 0..9) | (_, 0) => {
                let (least, bit) = (Int::signed_min(width).signed(), 1i128 << rng.u32(..width));
                [0, -1, least, least, !least, !least, least + 1, bit, bit.wrapping_sub(1)]
                    [rng.usize(..9)]
            }
            // The same throughout the run, so that values are equal now and then.
            (_, 1..3 | 9) => self.rng(0).i128(-3..12),
            (_, 3..7 | 10..12) if !self.numbers.is_empty() => {
                self.numbers[rng.usize(..self.numbers.len())].wrapping_add(rng.i128(-2..=2) / 2)
            }
            (_, 12..14) => rng.i128(..) >> rng.u32(..128),
            _ => rng.i128(-2..5),
        };
        Int::from_signed(width, number)
    }

    fn float(&self, rng: &mut Rng, kind: FloatKind) -> Int {
        const EDGES: [f64; 9] =
            [0.0, -0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 1e30];
        let number = match (self.style(), rng.u8(..8)) {
            (Style::Edge, 0..6) | (Style::Mixed, 0) => EDGES[rng.usize(..EDGES.len())],
            (_, 0..4) => f64::from(rng.i32(-4..12)) / 2.0,
            _ => (rng.f64() - 0.3) * 100.0,
        };
        kind.nearest_to(number).unwrap_or(Int::new(kind.bits(), 0))
    }
}

impl Machine<'_> {
    /// A value that keeps `promises`, if that is easy.
    pub(super) fn make_up(&mut self, ty: Type, promises: &Promises, key: u64) -> Step<Datum> {
        let mut rng = self.world.inputs.rng(key);
        self.build(ty, &mut |machine, ty| machine.make_up_leaf(ty, promises, &mut rng))
    }

    fn make_up_leaf(&mut self, ty: Type, promises: &Promises, rng: &mut Rng) -> Step<Datum> {
        let exposure = if promises.noalias { Exposure::Private } else { Exposure::Public };
        let style = self.world.inputs.style();
        if let Some(shape) = self.cx.as_memref(ty) {
            let usual = if style == Style::Long { 72 } else { 8 };
            let memref = MemRef::shaped(self, shape, || {
                Some(if style == Style::Edge { rng.i64(0..4) } else { usual })
            })?;
            let size =
                memref.reach().saturating_mul(self.element(ty).map_or(1, |element| element.size));
            return Ok(memref
                .over(self.input_buffer(rng.u64(..), 0, size, 64, self.pointer_bits(), exposure)?)
                .into());
        }
        // A value of a type that we do not know is only ever passed on.
        let width = self.scalar_width(ty).unwrap_or(64);
        if self.cx.address_space(ty).is_some() || self.cx.function_type(ty).is_some() {
            let may_be_null = !promises.nonnull && self.cx.address_space(ty).is_some();
            if may_be_null && rng.u8(..if self.world.inputs.is_tame() { 24 } else { 5 }) == 0 {
                return Ok(Int::new(width, 0).into());
            }
            let (lead, size) = match style == Style::Edge && rng.bool() {
                true => (0, 4 << rng.u8(..4)),
                false => (LEAD.min(1 << (width.min(64) / 3)), ROOM.min(1 << (width.min(64) / 2))),
            };
            let (size, align) = (size.max(promises.dereferenceable), promises.align.max(64));
            let lead = lead.next_multiple_of(align);
            return self
                .input_buffer(rng.u64(..), lead, size, align, width.min(Int::MAX_WIDTH), exposure)
                .map(Datum::from);
        }
        let (inputs, kind) = (&self.world.inputs, self.cx.float_kind(ty));
        if width > Int::MAX_WIDTH {
            let bits = num_bigint::BigUint::from(inputs.int(rng, Int::MAX_WIDTH).unsigned());
            return Ok(Wide::new(
                bits << (u32::from(rng.bool()) * (width - Int::MAX_WIDTH)),
                width,
                false,
            )
            .into());
        }
        let mut candidate = || match kind {
            Some(kind) => inputs.float(rng, kind),
            None => inputs.int(rng, width),
        };
        let found = (0..8).map(|_| candidate()).find(|&int| promises.admits(kind, int));
        let least =
            promises.ranges.first().map(|range| range.0).filter(|least| least.width() == width);
        Ok(found.or(least).unwrap_or(Int::new(width, 0)).into())
    }

    /// A pointer `lead` bytes into the buffer that `key` names.
    fn input_buffer(
        &mut self,
        key: u64,
        lead: u64,
        size: u64,
        align: u64,
        bits: u32,
        exposure: Exposure,
    ) -> Step<Scalar> {
        let origin = Origin::Input(key_of((key, lead, size, align, bits)));
        let id = match self.world.find(origin) {
            Some(id) => id,
            None => {
                let extent = self.world.place(origin, lead.saturating_add(size), align, bits)?;
                self.world.add(Shared { extent, exposure, writable: true })
            }
        };
        Ok(self.world.pointer_to(id, bits).plus(lead))
    }

    pub(super) fn make_up_arguments(&mut self, function: Symbol) -> Step<Data> {
        let global = &self.program.symbols[function];
        let (signature, function) =
            self.cx.function_type(global.ty).zip(global.as_function()).ok_or_else(malformed)?;
        let (mut args, mut shareable) = (Data::new(), Vec::<(Type, Datum)>::new());
        for (index, &ty) in signature.params.iter().enumerate() {
            let attrs = function.attrs.param(index);
            let mut promises = Promises::of(self.cx, &[attrs]);
            let pointee = self.pointee_size(&[attrs]);
            promises.dereferenceable = promises.dereferenceable.max(pointee);
            promises.nonnull |= pointee > 0;
            let mut arg = self.make_up(ty, &promises, key_of(("argument", index)))?;
            let (mut rng, style) =
                (self.world.inputs.rng(key_of(("variation", index))), self.world.inputs.style());
            let is_buffer =
                matches!(arg.lanes(), [Datum::Scalar(first), ..] if first.object.is_some());
            if promises.noalias {
                objects_in(&arg).into_iter().for_each(|id| self.world.show_to_caller(id));
            }
            if is_buffer
                && !promises.noalias
                && pointee == 0
                && !self.cx.has_attr(attrs, Name::SWIFTERROR)
            {
                shareable.push((ty, arg.clone()));
                let (other_type, other) = &shareable[rng.usize(..shareable.len())];
                if style != Style::Tame && *other_type == ty {
                    let shift = promises.align.max(4) * [0, 0, 0, 1, 2, 4][rng.usize(..6)];
                    arg = match *other {
                        Datum::Scalar(pointer) => pointer.plus(shift).into(),
                        ref memref => memref.clone(),
                    };
                }
            }
            let may_be_poison = !promises.noundef && !is_buffer && self.scalar_width(ty).is_some();
            args.push(if may_be_poison && style == Style::Edge && rng.u8(..6) == 0 {
                Datum::Poison
            } else {
                arg
            });
        }
        Ok(args)
    }

    /// What [`Fill::Arbitrary`](crate::memory::Fill::Arbitrary) holds, made up to suit `wanted`.
    pub(crate) fn arbitrary_bytes(
        &mut self,
        content: (ObjectId, u32),
        offset: u64,
        len: usize,
        wanted: Option<(Type, &Promises)>,
    ) -> Step<Pieces> {
        let mut bytes = Pieces::from_elem(Byte::UNWRITTEN, len);
        self.world.contents.entry(content).or_default().read(offset, &mut bytes);
        let is_missing = |byte: &Byte| byte.state == ByteState::Unwritten;
        if !bytes.iter().any(is_missing) {
            return Ok(bytes);
        }
        let mut made = Pieces::new();
        let skipped = match wanted.filter(|_| bytes.iter().all(is_missing)) {
            Some((ty, promises)) => {
                let value = self.make_up(ty, promises, key_of((content, offset)))?;
                self.codec().split(&value, self.scalar_width(ty).ok_or_else(malformed)?, &mut made);
                if content.1 == 0 && self.world.inputs.shown.len() < MAX_SHOWN {
                    self.world.inputs.shown.push((content.0, offset, ty, value));
                }
                0
            }
            None => {
                let size = u64::from(self.pointer_bits().div_ceil(8));
                for word in offset / size..(offset + len as u64).div_ceil(size) {
                    self.make_up_word(key_of((content, word)), &mut made)?;
                }
                offset % size
            }
        };
        let gaps = bytes
            .iter_mut()
            .zip(made.into_iter().skip(skipped as usize))
            .filter(|(byte, _)| is_missing(byte));
        gaps.for_each(|(byte, made)| *byte = Byte { open: 0, ..made });
        self.world.contents.entry(content).or_default().write(offset, &bytes);
        Ok(bytes)
    }

    /// The bytes of a word whose type is not known, as when it is copied: a pointer or a number.
    fn make_up_word(&mut self, key: u64, into: &mut Pieces) -> Step {
        let bits = self.pointer_bits().next_multiple_of(8);
        let ty =
            if self.world.inputs.rng(!key).bool() { Type::PTR } else { self.cx.int_type(bits) };
        let word = self.make_up(ty, &Promises::NONE, key)?;
        self.codec().split(&word, bits, into);
        Ok(())
    }

    pub(super) fn describe_input(&self, function: Symbol, args: &Data) -> String {
        let symbols = self.program.symbols;
        let types = self
            .cx
            .function_type(symbols[function].ty)
            .map_or(&[][..], |signature| &signature.params);
        let args: Vec<_> = types.iter().copied().zip(args.iter().cloned()).collect();
        let mut text =
            format!("{}({})", symbols.display_name(function), self.describe_values(&args));
        for (position, (id, offset, ty, value)) in self.world.inputs.shown.iter().enumerate() {
            let place = self.describe_place(*id, self.world.shared(*id).extent.base + offset);
            let joint = if position == 0 { " with" } else { "," };
            text += &format!("{joint} {} at {place}", value.display(self.cx, *ty));
        }
        text
    }
}
