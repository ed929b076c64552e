//! Questions about conjunctions of linear constraints.
//!
//! Planning asks thousands of them, nearly all alike. So equalities are substituted and idle
//! variables dropped here, and isl sees each distinct remainder once.

use std::cell::{Cell, RefCell};

use lapidary_isl::{BasicSet, Ctx, Dim, Error, Expr, Mat, Result, Space};
use rustc_hash::FxHashMap;

use crate::program::{Linear, Sum};

/// A sum of numbered variables.
pub(super) type Row = Sum<u32>;

/// No number in a row is larger, so that sums of their products are exact.
const LARGEST: i128 = 1 << 60;

/// Integer points, at which each row is at least zero.
#[derive(Clone, Default)]
pub(super) struct System {
    /// Variables that no row mentions, each in terms of those that were left when it went.
    solved: Vec<(u32, Row)>,
    rows: Vec<Row>,
    is_false: bool,
}

fn checked(row: Row) -> Result<Row> {
    let mut numbers = row.terms().iter().map(|term| term.1).chain([row.constant]);
    match numbers.all(|number| number.saturating_abs() < LARGEST) {
        true => Ok(row),
        false => Err(Error::Failed("its bounds and subscripts have too large numbers".to_owned())),
    }
}

impl System {
    /// The row in terms of the variables that are left.
    pub(super) fn reduced(&self, row: Row) -> Result<Row> {
        self.solved.iter().try_fold(checked(row)?, |row, (variable, zero)| {
            match row.terms().iter().find(|term| term.0 == *variable) {
                Some(&(_, factor)) => checked(row - zero.clone() * factor),
                None => Ok(row),
            }
        })
    }

    /// Keeps the points where a row is not negative.
    pub(super) fn require(&mut self, row: Row) -> Result<()> {
        let row = self.reduced(row)?.tightened();
        if let Some(number) = row.as_number() {
            self.is_false |= number < 0;
        } else if let Some(alike) = self.rows.iter_mut().find(|it| it.terms() == row.terms()) {
            alike.constant = alike.constant.min(row.constant);
        } else {
            self.rows.push(row);
        }
        Ok(())
    }

    /// Keeps the points where a row is zero.
    pub(super) fn equate(&mut self, row: Row) -> Result<()> {
        let row = self.reduced(row)?;
        let (above, below) = (row.clone().tightened(), (-row).tightened());
        let unit = above.terms().iter().rfind(|term| term.1.abs() == 1).copied();
        let Some((variable, sign)) = unit.filter(|_| above.constant == -below.constant) else {
            return self.require(above).and(self.require(below));
        };
        self.solved.push((variable, above * sign));
        std::mem::take(&mut self.rows).into_iter().try_for_each(|row| self.require(row))
    }
}

pub(super) struct Solver {
    isl: Ctx,
    variables: RefCell<FxHashMap<Expr, u32>>,
    answers: RefCell<FxHashMap<Vec<i64>, bool>>,
    questions_left: Cell<u64>,
}

impl Solver {
    pub(super) fn new(isl: &Ctx, questions: u64) -> Self {
        let (variables, answers) = Default::default();
        Self { isl: isl.clone(), variables, answers, questions_left: Cell::new(questions) }
    }

    /// A sum of names. Where two instances are compared, `is_later` selects the counters of the
    /// second; parameters and iterators are common to both.
    pub(super) fn row(&self, sum: &Linear, is_later: bool) -> Row {
        let mut variables = self.variables.borrow_mut();
        sum.terms().iter().fold(sum.constant.into(), |row: Row, (atom, factor)| {
            let next = variables.len() as u32;
            let number = variables.get(atom).copied();
            let number = number.unwrap_or_else(|| *variables.entry(atom.clone()).or_insert(next));
            // Equalities eliminate the highest variable, which should be a counter.
            let is_counter = matches!(atom, Expr::Name(name) if name.starts_with('#'));
            let kind = u32::from(is_counter) + u32::from(is_counter && is_later);
            row + Row::atom(kind << 24 | number) * *factor
        })
    }

    /// What a sum gains from one instance to a later one, where it has another form.
    pub(super) fn rise(&self, from: &Linear, to: &Linear) -> Row {
        self.row(to, true) - self.row(from, false)
    }

    /// Adds constraints on one of the instances.
    pub(super) fn restrict(
        &self,
        system: &mut System,
        sums: &[Linear],
        is_later: bool,
    ) -> Result<()> {
        sums.iter().try_for_each(|sum| system.require(self.row(sum, is_later)))
    }

    /// The points at which the second of two times is later than the first, or earlier if `sign`
    /// is negative: one system for each level at which they may first differ.
    pub(super) fn in_order(
        &self,
        mut same: System,
        [first, second]: [&[Linear]; 2],
        sign: i128,
    ) -> Result<Vec<System>> {
        let mut levels = Vec::new();
        for (first, second) in first.iter().zip(second) {
            if same.is_false {
                break;
            }
            let rise = same.reduced(self.rise(first, second) * sign)?;
            if rise.as_number().is_none_or(|it| it > 0) {
                let mut level = same.clone();
                level.require(rise.clone() + -1)?;
                levels.push(level);
            }
            same.equate(rise)?;
        }
        Ok(levels)
    }

    /// Whether a row is negative at no point.
    pub(super) fn holds(&self, system: &System, row: Row) -> Result<bool> {
        let row = system.reduced(row)?;
        let is_stated = |it: &Row| row.distance(it).is_some_and(|slack| slack >= 0);
        if row.as_number().is_some_and(|it| it >= 0) || system.rows.iter().any(is_stated) {
            return Ok(true);
        }
        let mut against = System { solved: Vec::new(), rows: system.rows.clone(), ..*system };
        against.require(-row + -1)?;
        self.is_empty(&against)
    }

    /// The greatest number from `-most` to `most` that a row is never below.
    pub(super) fn floor(&self, system: &System, row: Row, most: i128) -> Result<Option<i128>> {
        let row = system.reduced(row)?;
        if let Some(number) = row.as_number() {
            return Ok((number >= -most).then_some(number.min(most)));
        }
        let is_floor = |number: i128| self.holds(system, row.clone() + -number);
        let mut floor = 0;
        if is_floor(0)? {
            while floor < most && is_floor(floor + 1)? {
                floor += 1;
            }
        } else if most > 0 && is_floor(-most)? {
            floor = -1;
            while !is_floor(floor)? {
                floor -= 1;
            }
        } else {
            return Ok(None);
        }
        Ok(Some(floor))
    }

    pub(super) fn is_empty(&self, system: &System) -> Result<bool> {
        self.questions_left.set(self.questions_left.get().checked_sub(1).ok_or(Error::Budget)?);
        if system.is_false {
            return Ok(true);
        }
        let (rows, variables) = without_idle_variables(system.rows.iter().collect());
        if rows.iter().all(|row| row.constant >= 0) {
            return Ok(false);
        }
        let columns = variables.len() + 1;
        let mut elements = vec![0; rows.len() * columns];
        for (row, elements) in rows.iter().zip(elements.chunks_mut(columns)) {
            elements[0] = row.constant as i64;
            for (variable, factor) in row.terms() {
                elements[1 + variables.partition_point(|it| it.0 < *variable)] = *factor as i64;
            }
        }
        elements.push(columns as i64);
        if let Some(&answer) = self.answers.borrow().get(&elements) {
            return Ok(answer);
        }
        let [none, matrix] =
            [&[], &elements[..]].map(|it| Mat::from_elements(&self.isl, columns, it));
        let space = Space::set_alloc(&self.isl, 0, variables.len());
        let [constant, parameters, own, divisions] =
            [Dim::Constant, Dim::Param, Dim::SET, Dim::Div];
        let set = BasicSet::from_constraint_matrices(
            &space, &none, &matrix, constant, parameters, own, divisions,
        );
        let answer = set.is_empty()?;
        self.answers.borrow_mut().insert(elements, answer);
        Ok(answer)
    }
}

/// Drops the rows of each variable that is bounded on one side only, since it can satisfy them all.
/// Also gives the variables that are left, in order, each with a bit for each sign that it has.
fn without_idle_variables(mut rows: Vec<&Row>) -> (Vec<&Row>, Vec<(u32, u8)>) {
    loop {
        let mut signs: Vec<(u32, u8)> = Vec::new();
        for &(variable, factor) in rows.iter().flat_map(|row| row.terms()) {
            let sign = if factor > 0 { 1 } else { 2 };
            match signs.binary_search_by_key(&variable, |it| it.0) {
                Ok(at) => signs[at].1 |= sign,
                Err(at) => signs.insert(at, (variable, sign)),
            }
        }
        if signs.iter().all(|it| it.1 == 3) {
            return (rows, signs);
        }
        rows.retain(|row| row.terms().iter().all(|term| signs.contains(&(term.0, 3))));
    }
}
