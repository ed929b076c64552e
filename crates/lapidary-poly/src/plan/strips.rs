//! Cuts a nest whose loops carry dependences, so that most of its instances are free of them.

use lapidary_isl::Result;

use super::axis::Freedom;
use super::nest::{Axis, Nest};
use super::part::Part;
use super::solver::System;
use super::{Effort, Planner};
use crate::program::{Linear, Step};

/// How many stretches an innermost loop may be cut into, less one. Each repeats its code.
const MOST_BORDERS: usize = 3;

/// How far apart two counters may be held by their bounds, and still count as tied.
const NEAR: i128 = 2;

impl Planner<'_> {
    /// The other counters of a part that a triangular bound keeps on one side of an axis, or that
    /// it writes at where it reads at the axis. Each has the sign that makes it run the same way.
    fn tied_counters(&self, part: &Part, form: &Linear) -> Result<Vec<Linear>> {
        let mut system = System::default();
        self.solver.restrict(&mut system, &self.ties(part, &[])?, false)?;
        let is_near =
            |apart: Linear| self.solver.holds(&system, self.solver.row(&(apart + NEAR), false));
        let crosses = |value: &Linear| {
            let reads = part.run.reads().filter(|it| it.1.array == part.run.write.array);
            let mut pairs =
                reads.flat_map(|it| it.1.subscripts.iter().zip(&part.run.write.subscripts));
            pairs.any(|(read, written)| {
                let apart = read.clone() - written.clone();
                [1, -1]
                    .into_iter()
                    .any(|sign| apart.distance(&((form.clone() - value.clone()) * sign)).is_some())
            })
        };
        let mut tied = Vec::new();
        for counter in part.counters.iter().filter(|it| !form.mentions(it)) {
            for value in [Linear::name(counter), -Linear::name(counter)] {
                let apart = value.clone() - form.clone();
                let is_aside = |apart: Linear| self.implies(&part.constraints, &apart);
                if is_near(apart.clone())?
                    || is_near(-apart.clone())?
                    || crosses(&value) && !is_aside(apart.clone())? && !is_aside(-apart)?
                {
                    tied.push(value);
                    break;
                }
            }
        }
        Ok(tied)
    }

    /// One strip of an axis, with each tied counter split into its values before, in and after it.
    fn split_at_strip(
        &self,
        strip: &Nest,
        axis: &Axis,
        iterator: &str,
        length: i128,
    ) -> Result<Nest> {
        let each = strip.parts.iter().zip(axis).map(|(part, form)| self.tied_counters(part, form));
        let tied = each.collect::<Result<Vec<_>>>()?;
        strip.split(self.solver, |part| {
            tied[part].iter().take(3).fold(vec![Vec::new()], |pieces, value| {
                let offset = value.clone() - Linear::name(iterator) * length;
                let inside = vec![offset.clone(), -offset.clone() + (length - 1)];
                let sides = [vec![-offset.clone() + -1], inside, vec![offset + -length]];
                pieces
                    .iter()
                    .flat_map(|piece| sides.iter().map(move |side| [&piece[..], side].concat()))
                    .collect()
            })
        })
    }

    /// One strip of an axis, split at its borders, and the strip's iterator.
    pub(super) fn split_strip(
        &self,
        nest: &Nest,
        axis: &Axis,
        length: i128,
    ) -> Result<(Nest, String)> {
        let iterator = self.iterator_for(nest, axis, length);
        let strip = nest.place(self.solver, axis, &iterator, length)?;
        Ok((self.split_at_strip(&strip, axis, &iterator, length)?, iterator))
    }

    /// Runs a nest in strips of an axis, each as `split`, if a component of that is a gain.
    pub(super) fn block(
        &mut self,
        (nest, axis, length): (&Nest, &Axis, i128),
        split: Nest,
        is_gain: impl Fn(&Self, &Nest) -> Result<bool>,
    ) -> Result<Option<Vec<Step>>> {
        for members in split.components() {
            if is_gain(self, &split.select(&members))? {
                self.note("split into boxes and borders");
                let it =
                    self.open(nest, axis, length, false, |planner, _| planner.arrange(split))?;
                return Ok(Some(vec![it.into()]));
            }
        }
        Ok(None)
    }

    /// Another way to run a nest whose next loop is not parallel, if there is a better one.
    pub(super) fn loosen(&mut self, nest: &Nest, axis: &Axis) -> Result<Option<Vec<Step>>> {
        self.has_rounds |= nest.depth() > 1 && nest.edges.iter().any(|it| it.is_flow && !it.is_own);
        if self.effort == Effort::Plain {
            return Ok(None);
        }
        if let Some(split) = self.split_at_pivot(nest, axis)? {
            self.note("split at the pivot");
            self.has_pivot = true;
            return self.arrange(split).map(Some);
        }
        if self.effort == Effort::Light {
            return Ok(None);
        }
        match self.solve_by_rows(nest, axis)? {
            None => self.tile_time(nest, axis),
            steps => Ok(steps),
        }
    }

    /// Where each row of a triangle sums over the rows before it, those of earlier strips can be
    /// summed for several rows at once.
    fn solve_by_rows(&mut self, nest: &Nest, axis: &Axis) -> Result<Option<Vec<Step>>> {
        let (part, form) = (&nest.parts[nest.dominant()], &axis[nest.dominant()]);
        let rows = self.lengths.rows;
        let written: Vec<_> =
            part.counters.iter().filter(|it| part.run.write.mentions(it)).collect();
        let ([row], [_, _]) = (&written[..], &part.counters[..]) else { return Ok(None) };
        if part.lead(form) != Some(row)
            || self.is_short(part, row, 2 * rows)?
            || self.tied_counters(part, form)?.is_empty()
        {
            return Ok(None);
        }
        let (statement, split) = (part.run.statement, self.split_strip(nest, axis, rows)?.0);
        self.block((nest, axis, rows), split, |planner, piece| match &piece.parts[..] {
            [only] if only.run.statement == statement => {
                piece.is_parallel(planner.solver, &vec![form.clone()])
            }
            _ => Ok(false),
        })
    }

    /// Where a loop reads one element that it also passes over, it is parallel before and after that.
    fn split_at_pivot(&self, nest: &Nest, axis: &Axis) -> Result<Option<Nest>> {
        let ([part], [form]) = (&nest.parts[..], &axis[..]) else { return Ok(None) };
        let (write, Some(lead)) = (&part.run.write, part.lead(form)) else { return Ok(None) };
        for (_, read) in
            part.run.reads().filter(|it| it.1.array == write.array && !it.1.mentions(lead))
        {
            let apart = write
                .subscripts
                .iter()
                .zip(&read.subscripts)
                .map(|(own, pivot)| own.clone() - pivot.clone());
            let mut apart = apart.filter(|it| it.is_plain() && it.coefficient(lead).abs() == 1);
            let Some(apart) =
                apart.find(|it| part.is_free_of_counters(&it.substitute(lead, &0.into())))
            else {
                continue;
            };
            let pieces = vec![
                vec![-apart.clone() + -1],
                vec![apart.clone(), -apart.clone()],
                vec![apart + -1],
            ];
            let split = nest.split(self.solver, |_| pieces.clone())?;
            let mut is_gain =
                split.parts.len() > 1 && split.components().len() == split.parts.len();
            for piece in 0..split.parts.len() {
                is_gain = is_gain && split.select(&[piece]).is_parallel(self.solver, axis)?;
            }
            if is_gain {
                return Ok(Some(split.settled()));
            }
        }
        Ok(None)
    }

    /// Runs an innermost loop in two stretches, if some of its parts start or end between those.
    pub(super) fn separate(&mut self, nest: &Nest, axis: &Axis) -> Result<Option<Vec<Step>>> {
        let iterator = self.fresh("place");
        let (parts, mut borders) = (nest.parts_at(axis, &iterator), Vec::new());
        for border in
            parts.iter().flat_map(|part| &part.constraints).filter(|it| it.mentions(&iterator))
        {
            for part in &parts {
                if !borders.contains(border) && !self.implies(&part.constraints, border)? {
                    borders.push(border.clone());
                }
            }
        }
        let Some(border) = borders.first().filter(|_| borders.len() <= MOST_BORDERS) else {
            return Ok(None);
        };
        let mut sides = [border.clone(), -border.clone() + -1];
        sides.sort_by_key(|it| it.coefficient(&iterator));
        let mut steps = Vec::new();
        for side in &sides {
            let stretch = nest
                .split(self.solver, |part| vec![vec![side.substitute(&iterator, &axis[part])]])?;
            steps.extend(self.arrange(stretch.settled())?);
        }
        Ok(Some(steps))
    }

    /// The axis of a counter of the dominant part, with shifts if need be.
    pub(super) fn strip_axis(
        &self,
        nest: &Nest,
        counter: &str,
        skew: Option<&Axis>,
    ) -> Result<Option<Axis>> {
        self.find_axis(nest, nest.dominant(), counter, Freedom { shifts: true, skew })
    }
}
