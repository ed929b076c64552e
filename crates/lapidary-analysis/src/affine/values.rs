//! From integers and pointers to polynomials.

use lapidary_ir::dialects::AppliedMap;
use lapidary_ir::{Flags, Op, Opcode, Props, Value};

use super::{Affine, Atom, Condition, Fits, Obstacle, Piecewise, Polynomial, Provided, Root};
use crate::KnownBits;
use crate::pointers::{Offset, arithmetic_width, gep_offsets};

/// How deeply questions may lead to other questions.
const MAX_DEPTH: u32 = 24;

/// How deeply piecewise functions may nest.
const MAX_NESTING: u32 = 6;

/// The most conditions that a value may rest on.
const MAX_FITS: usize = 32;

/// A value: an integer, or a number of bytes past a root.
#[derive(Clone, Debug)]
pub(super) struct Form {
    pub(super) root: Option<Root>,
    /// It has the same low bits as the value.
    pub(super) sum: Polynomial,
    /// Whether it is the signed number itself, unless the value is poison.
    pub(super) is_exact: bool,
    pub(super) fits: Vec<Fits>,
}

impl Form {
    fn exactly(sum: impl Into<Polynomial>) -> Self {
        Self { root: None, sum: sum.into(), is_exact: true, fits: Vec::new() }
    }
}

pub(super) fn merge(fits: &mut Vec<Fits>, more: impl IntoIterator<Item = Fits>) {
    for fit in more {
        if !fits.contains(&fit) {
            fits.push(fit);
        }
    }
}

impl Affine<'_> {
    /// A polynomial that has the same low bits as an integer, which the op `at` uses.
    pub fn bits(&mut self, value: Value, at: Op) -> Result<Provided<Polynomial>, Obstacle> {
        let Form { root, sum, fits, .. } = self.form(value, at)?;
        match root {
            None => Ok(Provided { answer: sum, fits }),
            Some(_) => Err(Obstacle::new(at, "it is a pointer")),
        }
    }

    pub(super) fn width(&self, value: Value) -> Option<u32> {
        arithmetic_width(self.body, value)
    }

    /// The part in which an op uses its operands; none if that is before the outline.
    fn part_of(&self, op: Op) -> Option<usize> {
        let outline = self.outline;
        let of_way = || {
            let mut ways = outline.ways.iter().filter(|way| way.op == op);
            let tested = ways.clone().find(|way| way.test != super::Test::Always);
            tested.or_else(|| ways.next_back()).map(|way| way.from)
        };
        outline.place_of(op).map(|it| it.0).or_else(of_way)
    }

    pub(super) fn require(
        &self,
        number: &Polynomial,
        range: [i128; 2],
        at: Op,
        fits: &mut Vec<Fits>,
    ) {
        let [least, most] = range;
        if number.as_number().is_none_or(|it| it < least || it > most) {
            merge(fits, [Fits { number: number.clone(), least, most, part: self.part_of(at) }]);
        }
    }

    /// The signed number that an integer is.
    pub(super) fn signed(
        &mut self,
        value: Value,
        at: Op,
        fits: &mut Vec<Fits>,
    ) -> Result<Polynomial, Obstacle> {
        let (form, width) = (self.form(value, at)?, self.width(value).unwrap_or(64));
        merge(fits, form.fits);
        if width < 8 && !form.is_exact {
            let half = 1 << (width - 1);
            return Ok(self.modulo(form.sum + half, 2 * half, at)? - half);
        }
        if !form.is_exact {
            self.require(&form.sum, [-1 << (width - 1), (1 << (width - 1)) - 1], at, fits);
        }
        Ok(form.sum)
    }

    /// The unsigned number that an integer is.
    pub(super) fn unsigned(
        &mut self,
        value: Value,
        at: Op,
        fits: &mut Vec<Fits>,
    ) -> Result<Polynomial, Obstacle> {
        let (form, width) = (self.form(value, at)?, self.width(value).unwrap_or(64));
        merge(fits, form.fits);
        // An invariant `i1` is taken whole, as 0 or 1.
        if width == 1 && self.invariant_of(value).is_some() && form.sum.as_number().is_none() {
            return Ok(form.sum);
        }
        if width < 8 || form.sum.as_number().is_some() {
            return self.modulo(form.sum, 1 << width, at);
        }
        self.require(&form.sum, [0, (1 << width) - 1], at, fits);
        Ok(form.sum)
    }

    pub(super) fn piecewise(
        &mut self,
        function: Piecewise,
        at: Op,
    ) -> Result<Polynomial, Obstacle> {
        let parts = function.numbers();
        let nesting = |atom| if let Atom::Function(id) = atom { self.functions[id].1 } else { 0 };
        let nesting = parts.iter().flat_map(|it| it.atoms()).map(nesting).max().unwrap_or(0) + 1;
        if nesting > MAX_NESTING || !parts.iter().all(|it| it.is_affine()) {
            return Err(Obstacle::new(
                at,
                "it divides or compares a product of variables, or does so too often",
            ));
        }
        let id = self.functions.iter().position(|it| it.0 == function).unwrap_or_else(|| {
            self.functions.push((function, nesting));
            self.functions.len() - 1
        });
        Ok(Atom::Function(id).into())
    }

    pub(super) fn floor(
        &mut self,
        number: Polynomial,
        by: i128,
        at: Op,
    ) -> Result<Polynomial, Obstacle> {
        let varying = number.clone() - number.constant();
        match varying.divide_exactly(&by.into()) {
            Some(quotient) => Ok(quotient + number.constant().div_euclid(by)),
            None => self.piecewise(Piecewise::Floor(number, by), at),
        }
    }

    fn modulo(&mut self, number: Polynomial, by: i128, at: Op) -> Result<Polynomial, Obstacle> {
        Ok(number.clone() - self.floor(number, by, at)? * by)
    }

    /// The form of a value. Where no op is to blame for its having none, `at` is.
    pub(super) fn form(&mut self, value: Value, at: Op) -> Result<Form, Obstacle> {
        let value = self.outline.resolve(self.body, value);
        if let Some(known) = self.forms.get(&value) {
            return known.clone();
        }
        let at = self.body.defining_op(value).unwrap_or(at);
        let Some(width) = self.width(value) else {
            return Err(Obstacle::new(at, "it is no integer of up to 64 bits"));
        };
        if let Some(number) = self.body.cx().as_int(value) {
            return Ok(Form::exactly(number.signed()));
        }
        let invariant = self.invariant_of(value);
        let too_involved = || Obstacle::new(at, "its computation is too involved");
        self.depth += 1;
        let found = match self.depth > MAX_DEPTH {
            true => Err(too_involved()),
            false => self.take_apart(value, invariant.is_some(), at),
        };
        self.depth -= 1;
        let found = found.and_then(|form| {
            (form.sum.is_modest() && form.fits.len() <= MAX_FITS)
                .then_some(form)
                .ok_or_else(too_involved)
        });
        let form = match invariant {
            // Narrow numbers do wrap, and large factors are those of hashes.
            Some(id) => Ok(found
                .ok()
                .filter(|it| width > 1 && it.fits.iter().all(|it| it.most > 1 << 16))
                .filter(|it| {
                    it.root.is_some()
                        || it.sum.terms().all(|it| it.0.is_empty() || it.1.abs() < 1 << 24)
                })
                .unwrap_or_else(|| {
                    let whole = match self.body.cx().address_space(self.body.ty(value)) {
                        Some(_) => Form { root: Some(Root::Invariant(id)), ..Form::exactly(0) },
                        None => Form { is_exact: width > 1, ..Form::exactly(Atom::Invariant(id)) },
                    };
                    Form { fits: self.steadiness(id), ..whole }
                })),
            None => found,
        };
        self.forms.insert(value, form.clone());
        form
    }

    fn take_apart(&mut self, value: Value, is_invariant: bool, at: Op) -> Result<Form, Obstacle> {
        let body = self.body;
        if let Some((_, props, operands)) = body.as_gep(value) {
            let (mut base, offset) =
                (self.form(operands[0], at)?, self.offset(props, &operands[1..], at)?);
            merge(&mut base.fits, offset.fits);
            return Ok(Form { sum: base.sum + offset.sum, ..base });
        }
        let Some(op) = body.defining_op(value).filter(|&op| body.regions(op).is_empty()) else {
            return match self.invariant_of(value).map(|id| self.invariant_value(id)) {
                Some(same) if same != value => {
                    // Its twin may stand in a branch that is not taken.
                    let mut form = self.form(same, at)?;
                    form.fits.iter_mut().for_each(|it| it.part = None);
                    Ok(form)
                }
                _ => self.joined(value, at),
            };
        };
        let (opcode, flags, operands) = (body.opcode(op), body.flags(op), body.operands(op));
        let mut fits = Vec::new();
        let exact = |sum, fits| Ok(Form { root: None, sum, is_exact: true, fits });
        let is_wider = |it| self.width(value) > self.width(it);
        match (opcode, operands) {
            (Opcode::SEXT, &[narrow]) => exact(self.signed(narrow, op, &mut fits)?, fits),
            (Opcode::INDEX_CAST, &[narrow]) if is_wider(narrow) => {
                exact(self.signed(narrow, op, &mut fits)?, fits)
            }
            (Opcode::ZEXT, &[narrow])
                if flags.contains(Flags::NNEG) && self.form(narrow, op)?.is_exact =>
            {
                self.form(narrow, op)
            }
            (Opcode::ZEXT, &[narrow]) => exact(self.unsigned(narrow, op, &mut fits)?, fits),
            (Opcode::INDEX_CASTUI, &[narrow]) if self.width(value) > self.width(narrow) => {
                exact(self.unsigned(narrow, op, &mut fits)?, fits)
            }
            (Opcode::TRUNC | Opcode::INDEX_CAST | Opcode::INDEX_CASTUI, &[wide]) => {
                let form = self.form(wide, op)?;
                let keeps = flags.contains(Flags::NSW) || self.width(wide) == self.width(value);
                Ok(Form { is_exact: form.is_exact && keeps, ..form })
            }
            (Opcode::FREEZE, &[frozen]) if !is_invariant => {
                Ok(Form { is_exact: false, ..self.form(frozen, op)? })
            }
            (_, &[left, right]) if self.is_ring_op(op) => {
                let (left, right) = (self.form(left, op)?, self.form(right, op)?);
                self.combine(op, left, right)
            }
            (Opcode::OR, &[left, right]) if !is_invariant => self.beside(op, left, right),
            (Opcode::AFFINE_APPLY | Opcode::AFFINE_MIN | Opcode::AFFINE_MAX, _) => {
                let applied =
                    AppliedMap::of(body, op).ok_or_else(|| Obstacle::new(op, "it has no map"))?;
                let numbers = self.applied(applied, op, &mut fits)?;
                let kind =
                    if opcode == Opcode::AFFINE_MIN { Piecewise::Min } else { Piecewise::Max };
                exact(self.extreme(kind, numbers, op)?, fits)
            }
            // A size that a front end clamps is taken to need no clamping.
            (Opcode::SMAX, &[size, least])
                if is_invariant
                    && body.known_number(least).is_some_and(|it| (0..=1).contains(&it)) =>
            {
                let size = self.signed(size, op, &mut fits)?;
                self.require(
                    &size,
                    [body.known_number(least).unwrap_or(0).into(), i64::MAX.into()],
                    op,
                    &mut fits,
                );
                exact(size, fits)
            }
            (Opcode::USUB_SAT, &[size, taken])
                if is_invariant
                    && body.known_number(taken).is_some_and(|it| (0..=8).contains(&it)) =>
            {
                let rest =
                    self.unsigned(size, op, &mut fits)? - self.unsigned(taken, op, &mut fits)?;
                self.require(
                    &rest,
                    [0, (1 << (self.width(value).unwrap_or(64) - 1)) - 1],
                    op,
                    &mut fits,
                );
                exact(rest, fits)
            }
            _ if is_invariant => Err(Obstacle::new(op, "it is taken whole")),
            (Opcode::LOAD, _) if body.cx().address_space(body.ty(value)).is_some() => {
                Ok(Form { root: Some(Root::Row(op)), ..Form::exactly(0) })
            }
            _ => self.in_pieces(op),
        }
    }

    /// Whether an op adds, subtracts or multiplies, whatever it is called.
    pub(super) fn is_ring_op(&self, op: Op) -> bool {
        let body = self.body;
        let constant = || body.cx().as_int(body.see_constant(body.operand(op, 1)));
        match body.opcode(op) {
            Opcode::ADD | Opcode::SUB | Opcode::MUL => true,
            Opcode::SHL => constant().is_some_and(|it| it.shift_count().is_some()),
            Opcode::XOR if constant().is_some_and(|it| it.is_all_ones()) => true,
            Opcode::OR if body.flags(op).contains(Flags::DISJOINT) => true,
            Opcode::OR | Opcode::XOR => {
                let [left, right] = [0, 1].map(|it| KnownBits::of(body, body.operand(op, it)));
                left.zip(right).is_some_and(|(left, right)| {
                    left.zeros
                        .with_bits(left.zeros.unsigned() | right.zeros.unsigned())
                        .is_all_ones()
                })
            }
            _ => false,
        }
    }

    /// An `or` is a sum, provided that one side stays clear of the bits that the other may have.
    fn beside(&mut self, op: Op, left: Value, right: Value) -> Result<Form, Obstacle> {
        let possible = |value| {
            let zeros = KnownBits::of(self.body, value).map_or(0, |it| it.zeros.unsigned());
            let bits = !zeros & ((1 << self.width(value).unwrap_or(64)) - 1);
            (bits.trailing_zeros(), u128::BITS - bits.leading_zeros())
        };
        let (low, high) =
            if possible(left) < possible(right) { (left, right) } else { (right, left) };
        let (start @ 1..64, end) = possible(high) else {
            return Err(Obstacle::new(op, "it is an `or` of numbers whose bits may overlap"));
        };
        let (mut low, high) = (self.form(low, op)?, self.form(high, op)?);
        let (_, below_end) = low.sum.divide(&(1 << end).into());
        self.require(&below_end, [0, (1 << start) - 1], op, &mut low.fits);
        self.combine(op, low, high)
    }

    fn combine(&mut self, op: Op, mut left: Form, right: Form) -> Result<Form, Obstacle> {
        let (opcode, flags) = (self.body.opcode(op), self.body.flags(op));
        let keeps = flags.contains(Flags::NSW) || matches!(opcode, Opcode::OR | Opcode::XOR);
        let sum = match opcode {
            Opcode::SUB => left.sum - right.sum,
            Opcode::MUL => left.sum * right.sum,
            Opcode::SHL => left.sum * (1 << (right.sum.constant() & 63)),
            Opcode::XOR if right.sum == (-1).into() => -left.sum - 1,
            _ => left.sum + right.sum,
        };
        if sum.terms().any(|it| it.0.iter().filter(|it| !it.is_invariant()).count() > 1) {
            return Err(Obstacle::new(
                op,
                "it multiplies two numbers that both change in the loops",
            ));
        }
        merge(&mut left.fits, right.fits);
        Ok(Form { sum, is_exact: keeps && left.is_exact && right.is_exact, ..left })
    }

    /// How far a `getelementptr` moves.
    pub(super) fn offset(
        &mut self,
        props: Props,
        indices: &[Value],
        at: Op,
    ) -> Result<Form, Obstacle> {
        let odd = || Obstacle::new(at, "it steps through a type without a fixed size");
        let mut total = Form::exactly(0);
        for offset in gep_offsets(self.body.cx(), props, indices) {
            let (index, size) = match offset.ok_or_else(odd)? {
                Offset::Elements(index, size) => (index, u32::try_from(size).map_err(|_| odd())?),
                Offset::Field(start) => {
                    total.sum = total.sum + i128::from(start);
                    continue;
                }
            };
            let index = if self.width(index) == Some(64) {
                let form = self.form(index, at)?;
                merge(&mut total.fits, form.fits);
                form.sum
            } else {
                self.signed(index, at, &mut total.fits)?
            };
            total.sum = total.sum + index * i128::from(size);
        }
        Ok(total)
    }

    /// An argument where branches meet, if all bring the same.
    fn joined(&mut self, arg: Value, at: Op) -> Result<Form, Obstacle> {
        let incoming = self.outline.incoming(arg);
        let at = incoming.first().map_or(at, |it| self.outline.ways[it.0].op);
        let differs = || Obstacle::new(at, "its value depends on the branch that was taken");
        let forms = incoming.iter().map(|it| self.form(it.1, at)).collect::<Result<Vec<_>, _>>()?;
        let mut forms = forms.into_iter();
        let first = forms.next().ok_or_else(differs)?;
        forms.try_fold(first, |mut all, next| {
            all.is_exact &= next.is_exact;
            merge(&mut all.fits, next.fits);
            ((all.root, &all.sum) == (next.root, &next.sum)).then_some(all).ok_or_else(differs)
        })
    }

    /// Divisions by constants, extremes and choices.
    fn in_pieces(&mut self, op: Op) -> Result<Form, Obstacle> {
        use Opcode as O;
        let (body, mut fits) = (self.body, Vec::new());
        let (opcode, operands) = (body.opcode(op), body.operands(op));
        let constant = operands.get(1).and_then(|&it| body.cx().as_int(body.see_constant(it)));
        let divisor = match opcode {
            O::LSHR | O::ASHR => {
                constant.and_then(|it| it.shift_count()).filter(|&it| it > 0).map(|it| 1 << it)
            }
            _ => constant.map(|it| it.signed()).filter(|&it| it > 1),
        };
        let mut is_exact = true;
        let sum = match (opcode, operands, divisor) {
            (O::UDIV | O::LSHR | O::UREM | O::ASHR, &[left, _], Some(by)) => {
                let left = match opcode {
                    O::ASHR => self.signed(left, op, &mut fits)?,
                    _ => self.unsigned(left, op, &mut fits)?,
                };
                if opcode == O::UREM {
                    self.modulo(left, by, op)?
                } else {
                    self.floor(left, by, op)?
                }
            }
            (O::SDIV | O::SREM, &[left, _], Some(by)) => {
                let left = self.signed(left, op, &mut fits)?;
                let (down, up) =
                    (self.floor(left.clone(), by, op)?, -self.floor(-left.clone(), by, op)?);
                let choice = Piecewise::Choice(
                    Condition::NotNegative(left.clone()),
                    down.clone(),
                    up.clone(),
                );
                let quotient = if down == up { down } else { self.piecewise(choice, op)? };
                if opcode == O::SDIV { quotient } else { left - quotient * by }
            }
            (O::AND, &[left, _], _) if constant.is_some() => {
                let (mask, left) = (constant.map_or(0, |it| it.signed()), self.form(left, op)?);
                merge(&mut fits, left.fits);
                let (low, high) = (mask & -mask, mask + (mask & -mask));
                if mask == 0 || high & (high - 1) != 0 {
                    return Err(Obstacle::new(op, "it picks bits that are not next to each other"));
                }
                is_exact = mask > 0 || left.is_exact;
                let kept = self.floor(left.sum.clone(), low, op)? * low;
                if high > 1 << 15 {
                    // So wide a mask stands for a conversion.
                    self.require(&left.sum, [0, high - 1], op, &mut fits);
                    kept
                } else if high > 0 {
                    kept - self.floor(left.sum, high, op)? * high
                } else {
                    kept
                }
            }
            (O::SMIN | O::SMAX | O::UMIN | O::UMAX | O::USUB_SAT, &[left, right], _) => {
                is_exact = matches!(opcode, O::SMIN | O::SMAX);
                let [left, right] = [left, right].map(|it| match is_exact {
                    true => self.signed(it, op, &mut fits),
                    false => self.unsigned(it, op, &mut fits),
                });
                let function = match opcode {
                    O::SMIN | O::UMIN => Piecewise::Min(left?, right?),
                    O::USUB_SAT => Piecewise::Max(left? - right?, 0.into()),
                    _ => Piecewise::Max(left?, right?),
                };
                self.piecewise(function, op)?
            }
            (O::ABS, &[only], _) => {
                let number = self.signed(only, op, &mut fits)?;
                is_exact = body.flags(op).contains(Flags::NSW);
                self.piecewise(Piecewise::Max(number.clone(), -number), op)?
            }
            (O::SELECT, &[condition, then, otherwise], _) => {
                let condition = self.truth(condition, op, &mut fits)?;
                let (then, otherwise) = (self.form(then, op)?, self.form(otherwise, op)?);
                if then.root != otherwise.root {
                    return Err(Obstacle::new(
                        op,
                        "it chooses between two arrays; give each its own loops or statement",
                    ));
                }
                merge(&mut fits, then.fits.into_iter().chain(otherwise.fits));
                let sum =
                    self.piecewise(Piecewise::Choice(condition, then.sum, otherwise.sum), op)?;
                return Ok(Form {
                    root: then.root,
                    sum,
                    is_exact: then.is_exact && otherwise.is_exact,
                    fits,
                });
            }
            (O::ICMP, ..) => {
                let condition = self.truth(body.result(op), op, &mut fits)?;
                is_exact = false;
                self.piecewise(Piecewise::Choice(condition, 1.into(), 0.into()), op)?
            }
            (O::LOAD | O::MEMREF_LOAD | O::AFFINE_LOAD, ..) => {
                return Err(Obstacle::new(
                    op,
                    "it is loaded from an element that differs or is written from one iteration to the next",
                ));
            }
            (O::UDIV | O::SDIV | O::UREM | O::SREM, ..) => {
                return Err(Obstacle::new(
                    op,
                    "it divides by a variable; to wrap around, write `i + 1 < n ? i + 1 : 0`",
                ));
            }
            _ => {
                return Err(Obstacle::new(
                    op,
                    format!("it is the result of `{}`", body.op_name(op)),
                ));
            }
        };
        Ok(Form { root: None, sum, is_exact, fits })
    }
}
