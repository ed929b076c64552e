//! Tiles the sweeps of a stencil in time, so that several of them pass over rows that are in cache.
//!
//! The contiguous loop stays whole. The others are skewed by time and cut into strips.

use std::collections::BTreeSet;

use lapidary_isl::Result;

use super::Planner;
use super::nest::{Axis, Nest};
use crate::machine::LAST_CACHE_SHARE;
use crate::program::{Loop, Sharing, Step};

/// How many rows a sweep may lag behind the one before.
const LARGEST_SKEW: i128 = 6;

impl Planner<'_> {
    pub(super) fn tile_time(&mut self, nest: &Nest, time: &Axis) -> Result<Option<Vec<Step>>> {
        let part = &nest.parts[nest.dominant()];
        let Some(sweep) = part.lead(&time[nest.dominant()]) else { return Ok(None) };
        let space: Vec<_> = self.by_cost(part).into_iter().filter(|it| *it != sweep).collect();
        let Some((row, outer @ ([_] | [_, _]))) = space.split_last() else { return Ok(None) };
        if part.run.write.mentions(sweep)
            || !space.iter().all(|it| part.run.write.mentions(it))
            || self.is_short(part, sweep, 1)?
            || self.is_short(part, outer[0], 4 * self.lengths.advance[0])?
        {
            return Ok(None);
        }
        let mut strips = Vec::new();
        for (counter, length) in outer.iter().zip(self.lengths.advance) {
            let Some((axis, skew)) = self.skewed_axis(nest, counter, time)? else {
                return Ok(None);
            };
            strips.insert(0, (axis, skew, length));
        }
        let references = nest.parts.iter().flat_map(|part| part.run.references());
        let arrays: BTreeSet<_> =
            references.filter(|it| it.subscripts.len() >= space.len()).map(|it| it.array).collect();
        let bytes: u64 = arrays.into_iter().map(|it| self.operations.element_bytes(it)).sum();
        // A grid of unknown size is taken to have some millions of points.
        let extent = |counter: &str| {
            part.extent(counter).unwrap_or(if outer.len() == 1 { 1400 } else { 128 })
        };
        let (row_bytes, cache) =
            (extent(row).saturating_mul(bytes.into()), i128::from(self.machine.caches[1]));
        let footprint = |sweeps: i128| {
            strips.iter().fold(row_bytes, |all, it| all.saturating_mul(it.2 + it.1 * sweeps))
        };
        let whole = outer.iter().fold(row_bytes, |all, it| all.saturating_mul(extent(it)));
        // A sweep finds most of its rows where the last one left them, so the rest may lie further away.
        let is_in_memory = whole > LAST_CACHE_SHARE && footprint(1) <= cache;
        let room = if is_in_memory { LAST_CACHE_SHARE } else { cache * 5 / 8 };
        let sweeps = (2..=self.lengths.sweeps).rev().find(|&it| footprint(it) <= room);

        let Some(sweeps) = sweeps.filter(|_| {
            (whole > cache || self.lengths.tiles_any_grid) && strips.iter().any(|it| it.1 > 0)
        }) else {
            return Ok(None);
        };
        self.note("tiled in time");
        // A pair that changes places could lie on one diagonal.
        let has_front =
            nest.keeps_order(self.solver, time)? && nest.keeps_order(self.solver, &strips[0].0)?;
        let sharing = self.sharing(nest, time)?.filter(|_| has_front).map(|_| Sharing::Wavefront);
        let was_shared = self.is_shared;
        self.is_shared |= sharing.is_some();
        let strips: Vec<_> = strips.iter().map(|it| (&it.0, it.2)).collect();
        let it =
            self.open(nest, time, sweeps, false, |planner, inner| planner.tile(inner, &strips));
        self.is_shared = was_shared;
        let it = it?;
        let sharing = sharing.filter(|_| matches!(it.body[..], [Step::Loop(_)]));
        Ok(Some(vec![Loop { sharing, ..it }.into()]))
    }

    /// The legal axis that adds the least multiple of time to a counter, and that multiple.
    fn skewed_axis(&self, nest: &Nest, counter: &str, time: &Axis) -> Result<Option<(Axis, i128)>> {
        for skew in 0..=LARGEST_SKEW {
            let lag: Axis = time.iter().map(|it| it.clone() * skew).collect();
            if let Some(axis) = self.strip_axis(nest, counter, Some(&lag))? {
                return Ok(Some((axis, skew)));
            }
        }
        Ok(None)
    }

    fn tile(&mut self, nest: Nest, strips: &[(&Axis, i128)]) -> Result<Vec<Step>> {
        let Some((&(axis, length), rest)) = strips.split_first() else { return self.arrange(nest) };
        Ok(vec![
            self.open(&nest, axis, length, false, |planner, inner| planner.tile(inner, rest))?
                .into(),
        ])
    }
}
