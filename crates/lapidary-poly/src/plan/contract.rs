//! Shrinks an expanded array to what is alive at one time in the chosen loops.

use lapidary_isl::{Expr, Result};

use super::Planner;
use super::expand::Expansion;
use super::nest::{Axis, Nest};
use crate::model::ArrayId;
use crate::program::{
    Linear, Loop, Reference, Slice, Step, Temporary, all_loops, all_runs, edit_runs,
};

/// What is left of an expanded array.
pub(super) enum Remains {
    Registers,
    Memory(Temporary),
    /// It would cost more to touch than the loops around it do.
    TooMuch,
}

fn uses(steps: &[Step], array: ArrayId) -> impl Iterator<Item = &Reference> {
    all_runs(steps).flat_map(|run| run.references()).filter(move |it| it.array == array)
}

/// The one loop among these steps that holds all uses of an array.
fn holder(steps: &mut [Step], array: ArrayId) -> Option<&mut Loop> {
    let mut users =
        steps.iter_mut().filter(|it| uses(std::slice::from_ref(it), array).next().is_some());
    match (users.next()?, users.next()) {
        (Step::Loop(it), None) => Some(it),
        (Step::If(_, then, otherwise), None) if otherwise.is_empty() => holder(then, array),
        _ => None,
    }
}

fn edit_uses(steps: &mut [Step], array: ArrayId, edit: impl Fn(&mut Vec<Linear>)) {
    edit_runs(steps, &mut |run| {
        run.references_mut().filter(|it| it.array == array).for_each(|it| edit(&mut it.subscripts));
    });
}

impl Planner<'_> {
    /// See [`Loop::slices`]. Each iteration takes `length` values of the axis.
    pub(super) fn slices(
        &self,
        nest: &Nest,
        axis: &Axis,
        iterator: &str,
        length: i128,
    ) -> Result<Vec<Slice>> {
        let mut slices = Vec::new();
        for &Expansion { array, ref extents, .. } in &self.expansions {
            let window = |dimension: usize| {
                let mut offsets = nest.parts.iter().zip(axis).flat_map(|(part, form)| {
                    let own = part.run.references().filter(move |it| it.array == array);
                    own.map(move |it| {
                        Some(it.subscripts[dimension].clone() - form.clone())
                            .filter(|it| part.is_free_of_counters(it))
                    })
                });
                let offset = offsets.next()??;
                let is_common = offsets.all(|it| it.as_ref() == Some(&offset));
                is_common.then(|| (dimension, Linear::name(iterator) * length + offset, length))
            };
            if !nest.carries(self.solver, axis, array)? {
                slices.push(Slice { array, window: (0..extents.len()).find_map(window) });
            }
        }
        Ok(slices)
    }
}

pub(super) fn contract(steps: &mut [Step], expansion: &Expansion) -> Remains {
    let (array, mut extents) = (expansion.array, expansion.extents.clone());
    let rank = extents.len();
    // Lanes should lie side by side.
    let across =
        all_loops(steps).filter(|it| it.jam.is_some_and(|jam| jam.in_vectors)).find_map(|it| {
            uses(&it.body, array)
                .next()?
                .subscripts
                .iter()
                .position(|sum| sum.mentions(&it.iterator))
        });
    let last = across.unwrap_or(rank - 1);
    let to_back = |subscripts: &mut Vec<Linear>| subscripts[last..].rotate_left(1);

    // For each dimension, the first subscript that is alive and how many are.
    let mut windows: Vec<Option<(Linear, i128)>> = vec![None; rank];
    let (mut fixed, mut is_jammed, mut is_per_thread) = (vec![None; rank], false, false);
    let mut inside = &mut *steps;
    while let Some(it) = holder(inside, array)
        && let Some(slice) = it.slices.iter().find(|it| it.array == array).cloned()
    {
        if let Some((dimension, only, 1)) = &slice.window {
            fixed[*dimension].get_or_insert_with(|| only.clone());
        }
        if let Some(mut only) = fixed.iter().cloned().collect::<Option<Vec<_>>>() {
            to_back(&mut only);
            it.private.push(Reference { array, subscripts: only.clone() });
            // A statement that runs in just one iteration spells it in another way.
            edit_uses(steps, array, |subscripts| subscripts.clone_from(&only));
            return Remains::Registers;
        }
        // Iterations that run side by side are alive at once.
        is_jammed |= it.jam.is_some_and(|jam| jam.in_vectors || jam.copies > 1);
        if !is_jammed {
            slice
                .window
                .into_iter()
                .for_each(|(dimension, first, length)| windows[dimension] = Some((first, length)));
            is_per_thread |= it.sharing.is_some();
        }
        inside = &mut it.body;
    }
    for (extent, window) in extents.iter_mut().zip(&windows) {
        window.iter().for_each(|it| *extent = [Expr::Int(0), Expr::Int(it.1 - 1)]);
    }
    extents[last..].rotate_left(1);
    edit_uses(steps, array, |subscripts| {
        for (subscript, window) in subscripts.iter_mut().zip(&windows) {
            window.iter().for_each(|it| *subscript = subscript.clone() - it.0.clone());
        }
        to_back(subscripts);
    });
    match windows.iter().filter(|it| it.is_none()).count() < expansion.depth {
        true => Remains::Memory(Temporary { array, extents, is_per_thread }),
        false => Remains::TooMuch,
    }
}
