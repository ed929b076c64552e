//! MLIR's `scf` and `affine` ops.

use lapidary_ir::dialects::{
    AffineExpr, AffineExprData, AffineFor, AffineOperator, AppliedMap, ScfFor,
};
use lapidary_ir::{Block, Body, Op, Opcode, Symbols, Value};

use super::values::Form;
use super::{
    Affine, Atom, Condition, Counter, Fits, Goal, Obstacle, Outline, Piecewise, Polynomial, Test,
};

/// How deeply ops may nest in an outline.
const MAX_NESTING: usize = 24;

impl Outline {
    pub(super) fn add_structured(
        &mut self,
        body: &Body,
        symbols: &Symbols,
        op: Op,
    ) -> Result<(), Obstacle> {
        if std::iter::successors(Some(op), |&it| body.parent_op(it)).nth(MAX_NESTING).is_some() {
            return Err(Obstacle::new(op, "it is nested too deeply"));
        }
        let results: Vec<Value> = body.results(op).collect();
        let fill = |this: &mut Self, block: Block| {
            let mut ops: Vec<Op> = body.ops(block).collect();
            let yielded = ops.pop().map_or(&[][..], |end| body.operands(end));
            this.add_ops(body, symbols, &ops).map(|_| yielded.to_vec())
        };
        let counted = (ScfFor::of(body, op)
            .map(|it| (it.inits, it.carried, it.block, it.induction)))
        .or(AffineFor::of(body, op).map(|it| (it.inits, it.carried, it.block, it.induction)));
        if let Some((first, carried, block, induction)) = counted {
            let header = self.add_counted(op, [first, carried, &results], |it| fill(it, block))?;
            self.args.insert(induction, header);
            return Ok(());
        }
        let test = |holds| match body.opcode(op) {
            Opcode::SCF_IF => Ok(Test::Is(body.operand(op, 0), holds)),
            Opcode::AFFINE_IF => Ok(Test::Enters(op, holds)),
            _ => Err(Obstacle::new(op, format!("`{}` is no `for` and no `if`", body.op_name(op)))),
        };
        let before = self.parts.len() - 1;
        let (within, mut ends) = (self.parts[before].within, Vec::new());
        for arm in 0..2 {
            let (test, start) = (test(arm == 0)?, self.add_part(within, &[]));
            self.add_way(before, Goal::Part(start), test, &[], op);
            let yielded = body.region_entry(op, arm).map(|block| fill(self, block)).transpose()?;
            ends.push((self.parts.len() - 1, yielded.unwrap_or_default()));
        }
        let join = self.add_part(within, &results);
        for (from, yielded) in ends {
            self.add_way(from, Goal::Part(join), Test::Always, &yielded, op);
        }
        Ok(())
    }
}

impl Affine<'_> {
    /// The numbers that a map gives.
    pub(super) fn applied(
        &mut self,
        applied: AppliedMap<'_>,
        at: Op,
        fits: &mut Vec<Fits>,
    ) -> Result<Vec<Polynomial>, Obstacle> {
        let inputs = applied.operands.iter().map(|&it| self.signed(it, at, fits));
        let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let (dims, symbols) = inputs.split_at(applied.map.dims as usize);
        applied.map.results.iter().map(|&it| self.expression(it, [dims, symbols], at)).collect()
    }

    fn expression(
        &mut self,
        expr: AffineExpr,
        inputs: [&[Polynomial]; 2],
        at: Op,
    ) -> Result<Polynomial, Obstacle> {
        let (operator, left, right) = match self.body.cx().affine_expr_data(expr) {
            AffineExprData::Dim(dim) => return Ok(inputs[0][dim as usize].clone()),
            AffineExprData::Symbol(symbol) => return Ok(inputs[1][symbol as usize].clone()),
            AffineExprData::Const(number) => return Ok(i128::from(number).into()),
            AffineExprData::Binary(operator, left, right) => (operator, left, right),
        };
        let (left, right) =
            (self.expression(left, inputs, at)?, self.expression(right, inputs, at)?);
        let result = match (operator, right.as_number().filter(|&it| it > 0)) {
            (AffineOperator::Add, _) => left + right,
            (AffineOperator::Mul, _) => left * right,
            (AffineOperator::FloorDiv, Some(by)) => self.floor(left, by, at)?,
            (AffineOperator::CeilDiv, Some(by)) => self.floor(left + (by - 1), by, at)?,
            (AffineOperator::Mod, Some(by)) => left.clone() - self.floor(left, by, at)? * by,
            _ => return Err(Obstacle::new(at, "it divides by a variable")),
        };
        result.is_modest().then_some(result).ok_or_else(|| Obstacle::new(at, "it is too involved"))
    }

    /// The least or the greatest of some numbers.
    pub(super) fn extreme(
        &mut self,
        kind: fn(Polynomial, Polynomial) -> Piecewise,
        numbers: Vec<Polynomial>,
        at: Op,
    ) -> Result<Polynomial, Obstacle> {
        let mut numbers = numbers.into_iter();
        let first = numbers.next().unwrap_or_default();
        numbers.try_fold(first, |all, next| self.piecewise(kind(all, next), at))
    }

    /// Describes the induction variable and settles the counter, if the loop is a structured one.
    pub(super) fn find_induction(&mut self, of: usize) -> bool {
        let (op, mut fits) = (self.outline.loops[of].op, Vec::new());
        let (induction, start, step) = if let Some(it) = ScfFor::of(self.body, op) {
            (
                it.induction,
                self.signed(it.lower, op, &mut fits),
                self.signed(it.step, op, &mut fits),
            )
        } else if let Some(it) = AffineFor::of(self.body, op) {
            let bounds = self.applied(it.lower, op, &mut fits);
            let start = bounds.and_then(|bounds| self.extreme(Piecewise::Max, bounds, op));
            (it.induction, start, Ok(i128::from(it.step).into()))
        } else {
            return false;
        };
        let is_exact = ScfFor::of(self.body, op).is_none_or(|it| !it.unsigned);
        let form = start.and_then(|start| {
            let (step, counter) = (step?, Polynomial::from(Atom::Counter(of)));
            let mut sum = start.clone() + step.clone() * counter.clone();
            if step == 1.into() && start.is_affine() {
                self.counters[of] =
                    Counter { first: start, variable: Some(induction), is_negated: false };
                sum = counter;
            }
            Ok(Form { root: None, sum, is_exact, fits })
        });
        self.forms.insert(induction, form);
        true
    }

    /// When a structured op runs its first region.
    pub(super) fn enters(&mut self, op: Op, fits: &mut Vec<Fits>) -> Result<Condition, Obstacle> {
        let body = self.body;
        if let Some(it) = ScfFor::of(body, op) {
            let [induction, upper] = [it.induction, it.upper].map(|value| match it.unsigned {
                true => self.unsigned(value, op, fits),
                false => self.signed(value, op, fits),
            });
            return Ok(Condition::below(induction?, upper?));
        }
        if let Some(it) = AffineFor::of(body, op) {
            let induction = self.signed(it.induction, op, fits)?;
            let bounds = self.applied(it.upper, op, fits)?.into_iter();
            return Ok(Condition::All(
                bounds.map(|it| Condition::below(induction.clone(), it)).collect(),
            ));
        }
        let (Some(applied), Some(set)) =
            (AppliedMap::of(body, op), AppliedMap::condition(body, op))
        else {
            return Err(Obstacle::new(op, "it has no condition"));
        };
        let constraints = std::iter::zip(self.applied(applied, op, fits)?, &set.is_equality);
        let each = constraints.map(|(number, &is_equality)| match is_equality {
            true => Condition::Zero(number),
            false => Condition::NotNegative(number),
        });
        Ok(Condition::All(each.collect()))
    }
}
