//! Loops and conditions that enforce constraints.
//!
//! A loop covers at least the instances inside it. Whatever its bounds leave open is tested further in.

use lapidary_isl::{Binary, Error, Expr, Result};

use super::Planner;
use super::part::Part;
use super::solver::System;
use crate::program::{Linear, Loop, Step};

/// How many constraints a projection may have.
const MOST_CONSTRAINTS: usize = 200;

/// What constraints say of their other names. It is exact where all factors of these are one.
pub(super) fn project(constraints: &[Linear], names: &[impl AsRef<str>]) -> Result<Vec<Linear>> {
    let mut left = constraints.to_vec();
    for name in names.iter().rev().map(AsRef::as_ref) {
        let (bounds, mut rest): (Vec<_>, Vec<_>) =
            left.into_iter().partition(|it| it.mentions(name));
        let side =
            |sign: i128| bounds.iter().filter(move |it| it.coefficient(name).signum() == sign);
        for (low, high) in side(1).flat_map(|low| side(-1).map(move |high| (low, high))) {
            let sum = (low.clone() * -high.coefficient(name)
                + high.clone() * low.coefficient(name))
            .tightened();
            match rest.iter_mut().find(|it| it.terms() == sum.terms()) {
                Some(alike) => alike.constant = alike.constant.min(sum.constant),
                None if sum.as_number().is_some_and(|it| it >= 0) => {}
                None => rest.push(sum),
            }
        }
        if rest.len() > MOST_CONSTRAINTS {
            return Err(Error::Budget);
        }
        left = rest;
    }
    Ok(left)
}

/// The first or the last value that constraints leave to a name.
fn limit(constraints: &[Linear], name: &str, is_last: bool) -> Result<Expr> {
    let each = constraints
        .iter()
        .filter(|it| it.coefficient(name) != 0 && (it.coefficient(name) < 0) == is_last);
    let each = each.map(|constraint| {
        let (factor, rest) =
            (constraint.coefficient(name).abs(), constraint.substitute(name, &0.into()));
        let top = if is_last { rest } else { -rest + (factor - 1) };
        match top.as_number() {
            Some(number) => Expr::Int(number.div_euclid(factor)),
            None if factor == 1 => top.to_expr(),
            None => top.to_expr().with(Binary::FloorDiv, Expr::Int(factor)),
        }
    });
    let tightest = if is_last { Binary::Min } else { Binary::Max };
    let all = each.reduce(|all, it| all.with(tightest, it));
    all.ok_or_else(|| Error::Failed(format!("nothing bounds {name}")))
}

/// That all these sums are at least zero, unless there are none.
pub(super) fn condition(constraints: &[Linear]) -> Option<Expr> {
    let each = constraints.iter().map(|sum| {
        let falling = sum.terms().iter().filter(|term| term.1 < 0);
        let right = falling
            .fold(Linear::from(-sum.constant), |all, (atom, by)| all - Linear::from(atom) * *by);
        (sum.clone() + right.clone()).to_expr().with(Binary::Ge, right.to_expr())
    });
    each.reduce(|all, it| all.with(Binary::And, it))
}

/// The values of an iterator.
#[derive(PartialEq)]
pub(super) struct Range {
    pub(super) limits: [Expr; 2],
    /// What holds of all of them.
    pub(super) facts: Vec<Linear>,
}

impl Planner<'_> {
    /// The points that satisfy these constraints here.
    pub(super) fn system(&self, constraints: &[Linear]) -> Result<System> {
        let mut system = System::default();
        self.solver.restrict(&mut system, &self.known, false)?;
        self.solver.restrict(&mut system, constraints, false).map(|()| system)
    }

    pub(super) fn implies(&self, constraints: &[Linear], sum: &Linear) -> Result<bool> {
        Ok(constraints.contains(sum)
            || self.known.contains(sum)
            || self.solver.holds(&self.system(constraints)?, self.solver.row(sum, false))?)
    }

    /// The constraints without those that say nothing new here. Those with most terms go first.
    pub(super) fn essential(&self, mut constraints: Vec<Linear>) -> Result<Vec<Linear>> {
        constraints.sort_by_key(|it| it.terms().len());
        for at in (0..constraints.len()).rev() {
            let candidate = constraints.remove(at);
            if !self.implies(&constraints, &candidate)? {
                constraints.insert(at, candidate);
            }
        }
        Ok(constraints)
    }

    /// The bounds of a part that tie one of its counters to another, as in a triangle. The names in
    /// `placed` count as others.
    pub(super) fn ties(&self, part: &Part, placed: &[String]) -> Result<Vec<Linear>> {
        let is_tie = |sum: &Linear| {
            let names = part.counters.iter().chain(placed).filter(|it| sum.mentions(it));
            !part.is_free_of_counters(sum) && names.count() > 1
        };
        if !part.constraints.iter().any(is_tie) {
            return Ok(Vec::new());
        }
        Ok(self.essential(part.constraints.clone())?.into_iter().filter(is_tie).collect())
    }

    /// Whether the bounds of a part tie this counter to another.
    pub(super) fn is_tied(&self, part: &Part, counter: &str) -> Result<bool> {
        Ok(self.ties(part, &[])?.iter().any(|it| it.mentions(counter)))
    }

    /// Whether a counter takes at most `most` values here.
    pub(super) fn is_short(&self, part: &Part, counter: &str, most: i128) -> Result<bool> {
        if part.extent(counter).is_some_and(|it| it <= most) {
            return Ok(true);
        }
        let (mut pairs, counter) = (self.system(&part.constraints)?, Linear::name(counter));
        self.solver.restrict(&mut pairs, &part.constraints, true)?;
        self.solver.holds(&pairs, -self.solver.rise(&counter, &counter) + (most - 1))
    }

    /// Whether a part may have more instances than this.
    pub(super) fn is_large(&self, part: &Part, instances: i128) -> Result<bool> {
        let mut most = 1;
        for counter in &part.counters {
            let mut bounds = [4, self.lengths.blocks[1], self.lengths.blocks[0], 1024]
                .into_iter()
                .map(|it| Ok(self.is_short(part, counter, it)?.then_some(it)));
            most *= bounds.find_map(Result::transpose).transpose()?.unwrap_or(instances + 1);
            if most > instances {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The values of a name that cover several sets, in which no other name is free.
    pub(super) fn range(&self, sets: &[Vec<Linear>], name: &str) -> Result<Range> {
        let mut own: Vec<Vec<Linear>> = Vec::new();
        for set in sets {
            let all: Vec<_> = set.iter().filter(|it| it.mentions(name)).cloned().collect();
            let few = self.essential(all.clone())?;
            // Where nothing can run, every bound follows from what is known.
            let has_side = |is_last| few.iter().any(|it| (it.coefficient(name) < 0) == is_last);
            own.push(if has_side(false) && has_side(true) { few } else { all });
        }
        let mut facts: Vec<Linear> = Vec::new();
        'facts: for candidate in own.iter().flatten() {
            for set in sets {
                if facts.contains(candidate) || !self.implies(set, candidate)? {
                    continue 'facts;
                }
            }
            facts.push(candidate.clone());
        }
        let side = |is_last: bool| {
            let is_side = |it: &&Linear| (it.coefficient(name) < 0) == is_last;
            if let Some(widest) =
                own.iter().find(|own| own.iter().filter(is_side).all(|it| facts.contains(it)))
            {
                return limit(widest, name, is_last);
            }
            let mut each =
                own.iter().map(|own| limit(own, name, is_last)).collect::<Result<Vec<_>>>()?;
            each.sort();
            each.dedup();
            let loosest = if is_last { Binary::Max } else { Binary::Min };
            Ok(each.into_iter().reduce(|all, it| all.with(loosest, it)).unwrap_or(Expr::Int(0)))
        };
        let limits = [side(false)?, side(true)?];
        // A side that is the loosest of several bounds makes none of them hold.
        let enforced = |is_last: bool| {
            let is_side = move |it: &&Linear| (it.coefficient(name) < 0) == is_last;
            let widest =
                own.iter().find(|own| own.iter().filter(is_side).all(|it| facts.contains(it)));
            widest.into_iter().flatten().filter(is_side).cloned()
        };
        Ok(Range { limits, facts: enforced(false).chain(enforced(true)).collect() })
    }

    /// The values of an iterator that cover these parts.
    pub(super) fn range_of(&self, parts: &[Part], iterator: &str) -> Result<Range> {
        let sets = parts.iter().map(|part| project(&part.constraints, &part.counters));
        let mut sets = sets.collect::<Result<Vec<_>>>()?;
        sets.dedup();
        self.range(&sets, iterator)
    }

    /// The least and the greatest value that some parts give their subscripts, in the parameters.
    pub(super) fn extent_of(&self, subscripts: &[(&Part, &Linear)]) -> Result<[Expr; 2]> {
        let name = self.fresh("subscript");
        let sets = subscripts.iter().map(|&(part, subscript)| {
            let zero = subscript.clone() - Linear::name(&name);
            let set =
                project(&[&part.constraints[..], &[zero.clone(), -zero]].concat(), &part.counters)?;
            let names = set.iter().flat_map(Linear::terms).filter_map(|term| match &term.0 {
                Expr::Name(own) if *own != name && !self.is_parameter(own) => Some(own),
                _ => None,
            });
            project(&set, &names.collect::<Vec<_>>())
        });
        let anywhere = Planner { known: Vec::new(), ..self.clone() };
        Ok(anywhere.range(&sets.collect::<Result<Vec<_>>>()?, &name)?.limits)
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.operations.scop.parameters.iter().any(|it| it.name == name)
    }

    /// Plans steps for a place where more is known.
    pub(super) fn knowing<T>(
        &mut self,
        facts: &[Linear],
        plan: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let before = self.known.len();
        self.known.extend_from_slice(facts);
        let planned = plan(self);
        self.known.truncate(before);
        planned
    }

    /// Steps that run only where constraints hold.
    pub(super) fn guarded(
        &mut self,
        constraints: Vec<Linear>,
        plan: impl FnOnce(&mut Self) -> Result<Vec<Step>>,
    ) -> Result<Vec<Step>> {
        let tests = self.essential(constraints)?;
        if !tests.is_empty() && self.solver.is_empty(&self.system(&tests)?)? {
            return Ok(Vec::new());
        }
        let steps = self.knowing(&tests, plan)?;
        Ok(match condition(&tests) {
            Some(condition) if !steps.is_empty() => vec![Step::If(condition, steps, Vec::new())],
            _ => steps,
        })
    }

    /// A loop over a range.
    pub(super) fn repeat(
        &mut self,
        iterator: &str,
        range: Range,
        plan: impl FnOnce(&mut Self) -> Result<Vec<Step>>,
    ) -> Result<Loop> {
        self.iterators.push(iterator.to_owned());
        let body = self.knowing(&range.facts, plan);
        self.iterators.pop();
        Ok(Loop::new(iterator, range.limits, body?))
    }

    /// A loop over the first of the names that are free in a set.
    pub(super) fn scan(
        &mut self,
        set: &[Linear],
        names: &[&str],
        plan: impl FnOnce(&mut Self) -> Result<Vec<Step>>,
    ) -> Result<Loop> {
        let range = self.range(&[project(set, &names[1..])?], names[0])?;
        self.repeat(names[0], range, plan)
    }

    /// A name for an iterator that nothing here has.
    pub(super) fn fresh(&self, stem: &str) -> String {
        let is_taken = |name: &String| self.iterators.contains(name) || self.is_parameter(name);
        let mut name = stem.trim_start_matches('#').to_owned();
        while name.is_empty() || is_taken(&name) {
            name.push('_');
        }
        name
    }
}
