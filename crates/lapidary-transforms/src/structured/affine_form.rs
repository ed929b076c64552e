//! The simplest form of an affine map together with its operands.
//!
//! Constants and `affine.apply` are taken into the map, like terms are added up, and each input
//! that still matters appears once. Every step also holds where sums and products wrap, or else
//! rests on the constant bounds of loops, within which they do not.

use lapidary_ir::dialects::{AffineExpr, AffineExprData, AffineMap, AffineOperator, AppliedMap};
use lapidary_ir::{Body, Context, Opcode, Value};
use smallvec::SmallVec;

use super::induction::{Range, induction_range};

/// The most operators that one result may take in from other ops.
const MAX_COMPOSED: usize = 48;

/// The most terms in a sum, and inputs of a map, that are worked on.
const MAX_TERMS: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Atom {
    /// The input at this position, with its range if that is known.
    Input(usize, Option<Range>),
    /// A division, or a product of two variables: the operator's position in [`COMPOUND`].
    Compound(usize, Box<(Sum, Sum)>),
}

const COMPOUND: [AffineOperator; 4] =
    [AffineOperator::Mul, AffineOperator::FloorDiv, AffineOperator::CeilDiv, AffineOperator::Mod];

/// Multiples of atoms, in ascending order of atoms, and a constant.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) struct Sum {
    terms: Vec<(Atom, i64)>,
    pub(super) constant: i64,
}

/// `i64::MIN` has no negation, and so no spelling.
fn spellable(number: Option<i64>) -> Option<i64> {
    number.filter(|&number| number != i64::MIN)
}

impl Atom {
    fn range(&self) -> Option<Range> {
        let (operator, (left, right)) = match self {
            Self::Input(_, range) => return *range,
            Self::Compound(kind, pair) => (COMPOUND[*kind], &**pair),
        };
        match (operator, right.as_number().filter(|&by| by > 0)?) {
            (AffineOperator::Mod, by) => Some((0, by - 1)),
            (_, by) => {
                let (least, most) = left.range()?;
                operator.apply(least, by).zip(operator.apply(most, by))
            }
        }
    }
}

impl Sum {
    /// The least and the greatest value, if they are known and nothing wraps on the way.
    pub(super) fn range(&self) -> Option<Range> {
        self.terms.iter().try_fold((self.constant, self.constant), |sum, (atom, factor)| {
            let (least, most) = atom.range()?;
            let (first, last) = (least.checked_mul(*factor)?, most.checked_mul(*factor)?);
            sum.0.checked_add(first.min(last)).zip(sum.1.checked_add(first.max(last)))
        })
    }

    /// A division of a sum that does not wrap, if its range or its factors leave less to divide.
    fn divide_bounded(&self, operator: AffineOperator, by: i64) -> Option<Self> {
        self.range()?;
        let (mut whole, rest): (Vec<_>, Vec<_>) =
            self.terms.iter().cloned().partition(|term| term.1 % by == 0);
        let rest = Self { terms: rest, constant: self.constant };
        let (least, most) = rest.range()?;
        let rounding =
            if operator == AffineOperator::Mod { AffineOperator::FloorDiv } else { operator };
        let quotient = rounding.apply(least, by).filter(|&it| rounding.apply(most, by) == Some(it));
        let divided = match quotient {
            Some(quotient) if operator == AffineOperator::Mod => {
                rest.plus(Self::number(quotient)?.times(-by)?)?
            }
            Some(quotient) => Self::number(quotient)?,
            None if whole.is_empty() => return None,
            None => Self::combine(operator, rest, Self::number(by)?)?,
        };
        whole.iter_mut().for_each(|term| term.1 /= by);
        whole.retain(|_| operator != AffineOperator::Mod);
        divided.plus(Self { terms: whole, constant: 0 })
    }

    fn number(constant: i64) -> Option<Self> {
        Some(Self { terms: Vec::new(), constant: spellable(Some(constant))? })
    }

    fn atom(atom: Atom) -> Self {
        Self { terms: vec![(atom, 1)], constant: 0 }
    }

    pub(super) fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        self.constant = spellable(self.constant.checked_add(other.constant))?;
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by(|term| term.0.cmp(&atom)) {
                Ok(at) => self.terms[at].1 = spellable(self.terms[at].1.checked_add(factor))?,
                Err(at) => self.terms.insert(at, (atom, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        (self.terms.len() <= MAX_TERMS).then_some(self)
    }

    fn times(mut self, factor: i64) -> Option<Self> {
        for number in self.terms.iter_mut().map(|term| &mut term.1).chain([&mut self.constant]) {
            *number = spellable(number.checked_mul(factor))?;
        }
        self.terms.retain(|term| term.1 != 0);
        Some(self)
    }

    fn combine(operator: AffineOperator, mut left: Self, right: Self) -> Option<Self> {
        match (operator, left.as_number(), right.as_number()) {
            (AffineOperator::Add, ..) => return left.plus(right),
            (AffineOperator::Mul, _, Some(factor)) => return left.times(factor),
            (AffineOperator::Mul, Some(factor), _) => return right.times(factor),
            (_, Some(left), Some(right @ 1..)) => {
                return Self::number(operator.apply(left, right)?);
            }
            (AffineOperator::FloorDiv | AffineOperator::CeilDiv, _, Some(1)) => return Some(left),
            (AffineOperator::Mod, _, Some(modulus @ 1..)) if modulus.count_ones() == 1 => {
                left.terms.retain(|term| term.1 % modulus != 0);
                if let Some(number) = left.as_number() {
                    return Self::number(number.rem_euclid(modulus));
                }
            }
            _ => {}
        }
        let divisor = right.as_number().filter(|&by| by > 0);
        if let Some(simpler) = divisor.and_then(|by| left.divide_bounded(operator, by)) {
            return Some(simpler);
        }
        let kind = COMPOUND.iter().position(|&compound| compound == operator)?;
        Some(Self::atom(Atom::Compound(kind, Box::new((left, right)))))
    }

    fn mark_inputs(&self, used: &mut [bool]) {
        for (atom, _) in &self.terms {
            match atom {
                Atom::Input(input, _) => used[*input] = true,
                Atom::Compound(_, pair) => {
                    [&pair.0, &pair.1].iter().for_each(|it| it.mark_inputs(used))
                }
            }
        }
    }

    /// The expression, unless it would multiply two dimensions or divide by one.
    fn write(&self, cx: &Context, leaves: &[AffineExprData]) -> Option<AffineExpr> {
        let number = |number| cx.affine_expr(AffineExprData::Const(number));
        let binary =
            |operator, left, right| cx.affine_expr(AffineExprData::Binary(operator, left, right));
        let mut parts = SmallVec::<[AffineExpr; 8]>::new();
        for (atom, factor) in &self.terms {
            let atom = match atom {
                Atom::Input(input, _) => cx.affine_expr(leaves[*input]),
                Atom::Compound(kind, pair) => {
                    let (left, right) = (pair.0.write(cx, leaves)?, pair.1.write(cx, leaves)?);
                    if cx.mentions_dims(right) && (*kind != 0 || cx.mentions_dims(left)) {
                        return None;
                    }
                    binary(COMPOUND[*kind], left, right)
                }
            };
            parts.push(if *factor == 1 {
                atom
            } else {
                binary(AffineOperator::Mul, atom, number(*factor))
            });
        }
        parts.extend((self.constant != 0 || parts.is_empty()).then(|| number(self.constant)));
        parts.into_iter().reduce(|sum, part| binary(AffineOperator::Add, sum, part))
    }
}

/// A map being simplified: its results, over inputs that are each a dimension or a symbol.
pub(super) struct Form {
    pub(super) results: Vec<Sum>,
    inputs: Vec<(Value, bool)>,
}

struct Reader<'a> {
    body: &'a Body,
    inputs: Vec<(Value, bool)>,
    /// How many more operators may be taken in from `affine.apply` ops.
    budget: usize,
}

impl Reader<'_> {
    fn read(&mut self, applied: AppliedMap<'_>, expr: AffineExpr, is_inner: bool) -> Option<Sum> {
        if is_inner {
            self.budget = self.budget.checked_sub(1)?;
        }
        let (position, is_symbol) = match self.body.cx().affine_expr_data(expr) {
            AffineExprData::Const(number) => return Sum::number(number),
            AffineExprData::Binary(operator, left, right) => {
                let left = self.read(applied, left, is_inner)?;
                return Sum::combine(operator, left, self.read(applied, right, is_inner)?);
            }
            AffineExprData::Dim(dim) => (dim, false),
            AffineExprData::Symbol(symbol) => (applied.map.dims + symbol, true),
        };
        let value = *applied.operands.get(position as usize)?;
        if let Some(number) = self.body.known_number(value).and_then(Sum::number) {
            return Some(number);
        }
        let apply =
            self.body.defining_op(value).filter(|&op| self.body.opcode(op) == Opcode::AFFINE_APPLY);
        match apply
            .filter(|_| is_inner || self.budget > 0)
            .and_then(|op| AppliedMap::of(self.body, op))
        {
            Some(inner) => self.read(inner, *inner.map.results.first()?, true),
            None => {
                let range = induction_range(self.body, value);
                Some(Sum::atom(Atom::Input(self.input(value, is_symbol)?, range)))
            }
        }
    }

    fn input(&mut self, value: Value, is_symbol: bool) -> Option<usize> {
        let is_symbol = is_symbol && !self.body.is_affine_induction(value);
        let known = self.inputs.iter().position(|input| input.0 == value);
        let at = known.unwrap_or(self.inputs.len());
        self.inputs.extend(known.is_none().then_some((value, false)));
        self.inputs[at].1 |= is_symbol;
        (at < MAX_TERMS).then_some(at)
    }
}

impl Form {
    /// Reads a map, taking in the `affine.apply` ops among its operands if `compose` says so.
    pub(super) fn read(body: &Body, applied: AppliedMap<'_>, compose: bool) -> Option<Self> {
        let mut reader = Reader { body, inputs: Vec::new(), budget: 0 };
        // Inputs keep their order, so that a form that is read again stays as it is.
        for &operand in applied.operands {
            reader.input(operand, false)?;
        }
        let mut results = Vec::with_capacity(applied.map.results.len());
        for &result in &applied.map.results {
            reader.budget = if compose { 2 * MAX_COMPOSED } else { 0 };
            results.push(reader.read(applied, result, false)?);
        }
        Some(Self { results, inputs: reader.inputs })
    }

    /// Drops the results that `pick` can never prefer to another.
    pub(super) fn keep_extremes(&mut self, pick: fn(i64, i64) -> i64) {
        let wins = |ours: &Sum, theirs: &Sum| {
            if ours.terms == theirs.terms {
                return pick(ours.constant, theirs.constant) == ours.constant;
            }
            let gap = || {
                ours.range().and(theirs.range())?;
                ours.clone().plus(theirs.clone().times(-1)?)?.range()
            };
            gap().is_some_and(|(least, most)| pick(least, 0) == least && pick(most, 0) == most)
        };
        if self.results.len() > MAX_TERMS {
            return;
        }
        let mut kept: Vec<Sum> = Vec::new();
        for result in self.results.drain(..) {
            if !kept.iter().any(|earlier| wins(earlier, &result)) {
                kept.retain(|earlier| !wins(&result, earlier));
                kept.push(result);
            }
        }
        self.results = kept;
    }

    /// Makes constants of the constraints whose range decides them.
    pub(super) fn decide_constraints(&mut self, is_equality: &[bool]) {
        for (result, &is_equality) in self.results.iter_mut().zip(is_equality) {
            let constant = match result.range().filter(|_| !result.terms.is_empty()) {
                Some((_, ..0)) => -1,
                Some((1.., _)) if is_equality => -1,
                Some((0.., _)) if !is_equality => 0,
                _ => continue,
            };
            *result = Sum { terms: Vec::new(), constant };
        }
    }

    /// The map and its operands, unless the result would not be affine.
    pub(super) fn write(&self, cx: &Context) -> Option<(AffineMap, Vec<Value>)> {
        let mut used = vec![false; self.inputs.len()];
        self.results.iter().for_each(|result| result.mark_inputs(&mut used));
        let (mut dims, mut symbols) = (Vec::new(), Vec::new());
        let leaf = |(&(value, is_symbol), used): (&(Value, bool), bool)| {
            let list = if is_symbol { &mut symbols } else { &mut dims };
            let at = list.len() as u32;
            list.extend(used.then_some(value));
            if is_symbol { AffineExprData::Symbol(at) } else { AffineExprData::Dim(at) }
        };
        let leaves: Vec<_> = self.inputs.iter().zip(used).map(leaf).collect();
        let results =
            self.results.iter().map(|sum| sum.write(cx, &leaves)).collect::<Option<_>>()?;
        let map = AffineMap { dims: dims.len() as u32, symbols: symbols.len() as u32, results };
        dims.append(&mut symbols);
        Some((map, dims))
    }
}
