//! Where lanes lie in different rows and an inner loop runs along them, takes a square of elements
//! at a time: one vector from each row, transposed in registers.

use lapidary_ir::Value;
use lapidary_transforms::edit::lanes;

use super::emitter::{Cell, Emitter, Together, Vector};
use crate::model::Storage;
use crate::program::{Linear, Loop, Reference, Run, Walk, all_runs};

/// How many iterations early a row is asked for.
const ROWS_AHEAD: i128 = 16;

/// The elements that one reference selects in a square of iterations.
struct Square {
    /// As each iteration of the inner loop spells it, in the order of memory.
    columns: Vec<Reference>,
    is_written: bool,
}

impl Emitter<'_> {
    /// The side of the squares that a loop takes, if it takes any.
    pub(super) fn square_side(&self, it: &Loop) -> Option<u32> {
        let vector =
            self.together.vector.as_ref().filter(|it| it.mask.is_none() && !it.is_brief)?;
        (!self.operations.crossed(it, &vector.iterator).is_empty()).then_some(vector.lanes)
    }

    /// Swaps the rows and columns of a square, by halves, quarters and so on.
    fn transposed(&mut self, mut vectors: Vec<Value>) -> Vec<Value> {
        let (side, here) = (vectors.len() as u32, self.code.here());
        for bit in (0..side.ilog2()).map(|it| 1 << it) {
            for first in (0..side).filter(|it| it & bit == 0) {
                let pair = [first, first + bit].map(|it| it as usize);
                let sources = pair.map(|it| vectors[it]);
                for (target, shift) in pair.into_iter().zip([0, bit]) {
                    let lanes = (0..side)
                        .map(|it| if it & bit == 0 { it + shift } else { side + it - bit + shift });
                    vectors[target] =
                        lanes::shuffle_pair(&mut self.code.body, &here, sources, lanes);
                }
            }
        }
        vectors
    }

    fn squares(&self, it: &Loop, vector: &Vector, outer: &Together) -> Vec<Square> {
        let crossed = self.operations.crossed(it, &vector.iterator).into_iter();
        let each = crossed.flat_map(|reference| {
            let is_written = all_runs(&it.body).any(|run| run.write == *reference);
            let is_backward = self.operations.walk(reference, &it.iterator) == Walk::Backward;
            outer.references(reference).into_iter().map(move |spelled| {
                let steps = (0..vector.lanes)
                    .map(|step| if is_backward { vector.lanes - 1 - step } else { step });
                let moved = steps.map(|step| Linear::name(&it.iterator) + i128::from(step));
                let columns = moved.map(|to| spelled.map(|sum| sum.substitute(&it.iterator, &to)));
                Square { columns: columns.collect(), is_written }
            })
        });
        each.collect()
    }

    /// Asks for the coming rows of the arrays that a loop walks down. A processor does not foresee
    /// such long steps, and the work on a square keeps it from looking far ahead.
    fn prefetch_columns(&mut self, it: &Loop, vector: &Vector) {
        let (operations, mut columns) = (self.operations, Vec::new());
        for reference in all_runs(&it.body).flat_map(Run::references) {
            // The pointer to a row that is never reached may not be there to load.
            if matches!(operations.scop[reference.array].storage, Storage::Strided { .. })
                && operations.walk(reference, &it.iterator) == Walk::Scattered
                && operations.walk(reference, &vector.iterator) == Walk::Forward
            {
                columns.push(reference);
            }
        }
        // The last of some neighbours is the first to reach a new line.
        columns.sort_by(|first, second| second.cmp(first));
        columns.dedup_by_key(|it| it.array);
        let ahead = Linear::name(&it.iterator) + ROWS_AHEAD;
        let last_lane = Linear::name(&vector.iterator) + i128::from(vector.lanes - 1);
        for column in columns {
            let column = column.map(|sum| sum.substitute(&it.iterator, &ahead));
            let column = column.map(|sum| sum.substitute(&vector.iterator, &last_lane));
            self.together.references(&column).iter().for_each(|element| self.prefetch(element));
        }
    }

    /// Writes as many iterations of a loop as there are lanes, with its squares in registers.
    /// `outer` is what runs side by side around the loop.
    pub(super) fn in_squares(
        &mut self,
        it: &Loop,
        outer: &Together,
        steps: impl FnOnce(&mut Self),
    ) {
        let Some(vector) = &outer.vector else { return steps(self) };
        self.prefetch_columns(it, vector);
        let mut squares = self.squares(it, vector, outer);
        squares.retain(|square| square.columns.iter().all(|it| !self.cells.contains_key(it)));
        for square in &squares {
            let ty = self.type_of(&square.columns[0]);
            let rows = (0..vector.lanes).map(|lane| {
                let from = self.row_address(&square.columns[0], &vector.iterator, lane);
                self.code.load(ty, from)
            });
            let rows = rows.collect();
            for (column, value) in square.columns.iter().zip(self.transposed(rows)) {
                let cell = match square.is_written {
                    true => Cell::Variable(self.code.variable(value), ty),
                    false => Cell::Fixed(value),
                };
                self.cells.insert(column.clone(), cell);
            }
        }
        steps(self);
        for square in &squares {
            let columns = square.columns.iter().filter_map(|it| match self.cells.remove(it)? {
                Cell::Variable(slot, ty) => Some(self.code.load(ty, slot)),
                Cell::Fixed(_) => None,
            });
            let columns: Vec<Value> = columns.collect();
            if square.is_written {
                for (lane, row) in (0..).zip(self.transposed(columns)) {
                    let to = self.row_address(&square.columns[0], &vector.iterator, lane);
                    self.code.store(row, to);
                }
            }
        }
    }
}
