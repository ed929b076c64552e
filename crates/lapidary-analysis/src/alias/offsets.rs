//! The distance between two addresses that are computed from one, as a sum of scaled indices.

use lapidary_ir::{Body, Flags, Int, Opcode, Value};
use smallvec::SmallVec;

use super::{Alias, Iteration, Location, Span};
use crate::KnownBits;
use crate::pointers::{Offset, gep_offsets};

/// How many `getelementptr`s are taken apart, and how many ops of each index.
const MAX_STEPS: usize = 6;

/// How a narrow index is widened.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Widening {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy)]
struct Term {
    index: Value,
    widening: Widening,
    scale: i128,
    /// Whether a flag promises that the widened index is not negative.
    is_natural: bool,
}

/// `root + constant + terms`, modulo the size of the address space.
struct Sum {
    root: Value,
    constant: i128,
    terms: SmallVec<[Term; 4]>,
    /// Whether it also holds without the modulus.
    is_exact: bool,
    width: u32,
}

impl Sum {
    fn of(body: &Body, location: Location, width: u32) -> Option<Self> {
        let (cx, constant, terms) = (body.cx(), location.start.into(), SmallVec::new());
        let mut sum = Self { root: location.base, constant, terms, is_exact: true, width };
        for _ in 0..MAX_STEPS {
            let Some((flags, props, operands)) = body.as_gep(sum.root) else { break };
            sum.is_exact &= flags.contains(Flags::INBOUNDS);
            let is_natural = flags.contains(Flags::INBOUNDS | Flags::NUW);
            for offset in gep_offsets(cx, props, &operands[1..]) {
                match offset? {
                    Offset::Field(start) => sum.constant += i128::from(start),
                    Offset::Elements(index, size) => {
                        let (widening, scale) = (Widening::Signed, size.into());
                        sum.add(body, Term { index, widening, scale, is_natural })?
                    }
                }
            }
            sum.root = operands[0];
        }
        Some(sum)
    }

    /// Adds a term, looking through the ops that are linear in one operand.
    fn add(&mut self, body: &Body, mut term: Term) -> Option<()> {
        let cx = body.cx();
        for step in 0.. {
            let bits = cx.int_width(body.ty(term.index)).filter(|&bits| bits <= self.width)?;
            let read = |number: Int| match term.widening {
                Widening::Signed => number.signed(),
                Widening::Unsigned => number.unsigned() as i128,
            };
            if term.scale.abs() > 1 << 40 {
                return None;
            }
            if let Some(number) = cx.as_int(term.index) {
                self.constant += read(number) * term.scale;
                return Some(());
            }
            let Some(op) = body.defining_op(term.index).filter(|_| step < MAX_STEPS) else { break };
            let flags = body.flags(op);
            let promise = if term.widening == Widening::Signed { Flags::NSW } else { Flags::NUW };
            match (body.opcode(op), body.operands(op)) {
                (Opcode::SEXT, &[narrow]) if term.widening == Widening::Signed => {
                    term.index = narrow
                }
                (Opcode::ZEXT, &[narrow]) => {
                    let is_natural = flags.contains(Flags::NNEG);
                    let widening = if is_natural { Widening::Signed } else { Widening::Unsigned };
                    term = Term { index: narrow, widening, is_natural, ..term };
                }
                (
                    opcode @ (Opcode::ADD | Opcode::OR | Opcode::MUL | Opcode::SHL),
                    &[left, right],
                ) => {
                    let Some(number) = cx.as_int(right) else { break };
                    let is_exact = flags.contains(if opcode == Opcode::OR {
                        Flags::DISJOINT
                    } else {
                        promise
                    });
                    if !is_exact && (bits < self.width || opcode == Opcode::OR) {
                        break;
                    }
                    match opcode {
                        Opcode::MUL => term.scale *= read(number),
                        Opcode::SHL => term.scale <<= number.shift_count()?,
                        _ => self.constant += read(number) * term.scale,
                    }
                    self.is_exact &= is_exact;
                    term = Term { index: left, is_natural: false, ..term };
                }
                _ => break,
            }
        }
        self.terms.push(term);
        Some(())
    }

    /// Subtracts another sum. Only indices that `is_fixed` accepts cancel.
    fn subtract(&mut self, other: &Sum, is_fixed: impl Fn(Value) -> bool) {
        self.constant -= other.constant;
        self.is_exact &= other.is_exact;
        for &term in &other.terms {
            let same =
                |ours: &&mut Term| (ours.index, ours.widening) == (term.index, term.widening);
            match self.terms.iter_mut().find(same).filter(|_| is_fixed(term.index)) {
                Some(ours) => ours.scale -= term.scale,
                None => self.terms.push(Term { scale: -term.scale, ..term }),
            }
        }
        self.terms.retain(|term| term.scale != 0);
    }

    /// The least and the greatest value.
    fn bounds(&self, body: &Body) -> (i128, i128) {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), term| {
            let bits = body.cx().int_width(body.ty(term.index)).unwrap_or(64);
            let known = KnownBits::of(body, term.index)
                .filter(|known| term.widening == Widening::Unsigned || known.is_non_negative());
            let (least, most) = match (known, term.widening) {
                (Some(known), _) => (0, (!known.zeros).unsigned() as i128),
                (None, Widening::Unsigned) => (0, 1 << bits),
                (None, _) => (if term.is_natural { 0 } else { -1 << (bits - 1) }, 1 << (bits - 1)),
            };
            let (first, second) = (least * term.scale, most * term.scale);
            (low + first.min(second), high + first.max(second))
        })
    }

    /// A number that divides every term.
    fn stride(&self) -> i128 {
        let divisor = self.terms.iter().fold(0, |mut a: i128, term| {
            let mut b = term.scale.abs();
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        });
        if self.is_exact { divisor } else { 1 << divisor.trailing_zeros().min(self.width) }
    }
}

fn index_width(body: &Body, address: Value) -> u32 {
    let space = body.cx().address_space(body.ty(address));
    space.map_or(64, |space| body.cx().data_layout().pointer(space).index_bits).clamp(8, 64)
}

/// How two places lie when the first starts `gap` bytes past the second.
pub(super) fn compare_at(body: &Body, first: Location, second: Location, gap: i128) -> Alias {
    let width = index_width(body, first.base);
    let gap = Int::from_signed(width, gap).signed();
    let (lower, upper) =
        if gap < 0 { (first.span, second.span) } else { (second.span, first.span) };
    match (lower, upper) {
        (Span::Bytes(size), Span::Bytes(other)) if gap == 0 && size == other => Alias::Must,
        // No object fills half of the address space, so the upper place cannot wrap around.
        (Span::Bytes(size), Span::Bytes(_) | Span::Onward) if gap.abs() >= size.into() => Alias::No,
        _ => Alias::May,
    }
}

/// How two places lie whose bases differ, but are derived from one address.
pub(super) fn compare(
    body: &Body,
    first: Location,
    second: Location,
    iteration: Iteration<'_>,
) -> Option<Alias> {
    let reach = |location: Location| match location.span {
        Span::Bytes(size) => Some(i128::from(size)),
        Span::Onward => Some(i128::MAX),
        _ => None,
    };
    let (size, other_size) = (reach(first)?, reach(second)?);
    let width = index_width(body, first.base);
    let (mut gap, other) = (Sum::of(body, first, width)?, Sum::of(body, second, width)?);
    if gap.root != other.root || !iteration.fixes(body, gap.root) || gap.terms.len() > 64 {
        return None;
    }
    gap.subtract(&other, |index| iteration.fixes(body, index));
    if gap.terms.is_empty() {
        return Some(compare_at(body, first, second, gap.constant));
    }
    let stride = gap.stride();
    let phase = gap.constant.rem_euclid(stride);
    if phase >= other_size && stride - phase >= size {
        return Some(Alias::No);
    }
    let (low, high) = gap.bounds(body);
    let cannot_wrap = gap.is_exact || low.abs().max(high.abs()) < 1 << (width - 2);
    (cannot_wrap && (low >= other_size || -high >= size)).then_some(Alias::No)
}
