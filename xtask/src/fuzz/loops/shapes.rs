//! Nests of the kinds that the optimizer treats specially, and near misses of them.

use super::nest::{Counter, Range, Writer};
use super::style::MATRICES;

impl Writer {
    /// Now and then, a statement that spoils the pattern.
    fn stray(&mut self) {
        if self.one_in(12) {
            self.random_statement();
        }
    }

    fn at(&mut self, matrix: &str, row: Counter, column: Counter) -> String {
        self.element(matrix, row.name, column.name)
    }

    /// Perhaps transposed, perhaps shifted.
    fn around(&mut self, matrix: &str, row: Counter, column: Counter) -> String {
        let (row, column) = if self.one_in(3) { (column, row) } else { (row, column) };
        let (row, column) = (self.shifted(row), self.shifted(column));
        self.element(matrix, &row, &column)
    }

    fn mostly_whole(&mut self, body: impl FnOnce(&mut Self, Counter)) {
        let range = if self.one_in(3) { self.random_range() } else { Range::Whole };
        self.in_loop(range, body);
    }

    /// Folds the product of two elements into `target`, in some semiring.
    fn accumulate(&mut self, target: &str, a: &str, b: &str) {
        match self.random.u8(..8) {
            0 => self.lower(target, &format!("{a} + {b}")),
            1 => self.update(target, "-", &format!("{a} * {b}")),
            2 | 3 => {
                let scale = self.constant();
                self.update(target, "+", &format!("{scale} * {a} * {b}"));
            }
            _ => self.update(target, "+", &format!("{a} * {b}")),
        }
        self.stray();
    }

    /// A loop that `step` fills, and that sums into `target` directly or through a scalar.
    fn reduce(&mut self, target: &str, range: Range, step: impl FnOnce(&mut Self, &str, Counter)) {
        let sum = match self.random.u8(..6) {
            0 => self.temporary("0"),
            1 => self.temporary(target),
            2 => {
                self.update("s", "", "0");
                "s".to_owned()
            }
            choice => {
                if choice == 3 {
                    let (operator, value) = (self.pick(&["", "*"]), self.constant());
                    self.update(target, operator, &value);
                }
                target.to_owned()
            }
        };
        self.in_loop(range, |writer, k| step(writer, &sum, k));
        if sum != target {
            let operator = self.pick(&["", "", "+"]);
            self.update(target, operator, &sum);
        }
        self.stray();
    }

    pub fn contraction(&mut self) {
        let mut names = MATRICES;
        self.random.shuffle(&mut names);
        if self.one_in(5) {
            names[self.random.usize(1..3)] = names[self.random.usize(..3)];
        }
        match self.room() {
            2 => self.matrix_times_vector(names[0]),
            _ if self.one_in(6) => self.matrix_times_vector(names[0]),
            4 => self.mostly_whole(|writer, _| writer.matrix_product(names)),
            _ => self.matrix_product(names),
        }
    }

    fn matrix_times_vector(&mut self, matrix: &str) {
        self.mostly_whole(|writer, i| {
            let range = writer.random_range();
            writer.reduce(&format!("y[{}]", i.name), range, |writer, sum, j| {
                let (a, vector) = (writer.around(matrix, i, j), writer.pick(&["x", "x", "x", "y"]));
                writer.accumulate(sum, &a, &format!("{vector}[{}]", j.name));
            });
        });
    }

    fn matrix_product(&mut self, [c, a, b]: [&str; 3]) {
        let step = |writer: &mut Self, sum: &str, [i, j, k]: [Counter; 3]| {
            let (a, b) = (writer.around(a, i, k), writer.around(b, k, j));
            writer.accumulate(sum, &a, &b);
        };
        self.mostly_whole(|writer, first| {
            writer.stray();
            writer.mostly_whole(|writer, second| {
                let range = if writer.one_in(3) { writer.random_range() } else { Range::Whole };
                if writer.random.bool() {
                    let target = writer.at(c, first, second);
                    return writer.reduce(&target, range, |writer, sum, k| {
                        step(writer, sum, [first, second, k]);
                    });
                }
                writer.in_loop(range, |writer, third| {
                    let mut order = [first, second, third];
                    writer.random.shuffle(&mut order);
                    let target = writer.at(c, order[0], order[1]);
                    step(writer, &target, order);
                });
            });
        });
    }

    pub fn factorization(&mut self) {
        match self.random.u8(..4) {
            _ if self.room() == 2 => self.substitution(),
            0 => self.elimination(),
            1 => self.closure(),
            _ => self.row_by_row(),
        }
    }

    fn divide_by_diagonal(&mut self, target: &str, at: Counter) {
        let pivot = self.at("A", at, at);
        self.update(target, "/", &pivot);
    }

    fn substitution(&mut self) {
        self.in_loop(Range::Whole, |writer, i| {
            let (target, range) =
                (format!("x[{}]", i.name), writer.pick(&[Range::Below(i), Range::Above(i)]));
            writer.reduce(&target, range, |writer, sum, j| {
                let a = writer.around("A", i, j);
                writer.accumulate(sum, &a, &format!("x[{}]", j.name));
            });
            writer.divide_by_diagonal(&target, i);
        });
    }

    /// LU or Cholesky, in the order of Doolittle or Banachiewicz.
    fn row_by_row(&mut self) {
        let subtract = |writer: &mut Self, i, j, range| {
            let target = writer.at("A", i, j);
            let step = |writer: &mut Self, sum: &str, k| {
                let (a, b) = (writer.at("A", i, k), writer.around("A", k, j));
                writer.accumulate(sum, &a, &b);
            };
            match writer.one_in(3) {
                true => writer.reduce(&target, range, step),
                false => writer.in_loop(range, |writer, k| step(writer, &target, k)),
            }
            target
        };
        self.in_loop(Range::Whole, |writer, i| {
            writer.in_loop(Range::Below(i), |writer, j| {
                let target = subtract(writer, i, j, Range::Below(j));
                writer.divide_by_diagonal(&target, j);
            });
            if !writer.one_in(3) {
                writer.in_loop(Range::From(i), |writer, j| {
                    _ = subtract(writer, i, j, Range::Below(i))
                });
            }
            writer.stray();
        });
    }

    fn update_by_pivot(&mut self, k: Counter, i: Counter, range: Range) {
        self.in_loop(range, |writer, j| {
            let (target, a, b) = (writer.at("A", i, j), writer.at("A", i, k), writer.at("A", k, j));
            match range {
                Range::Whole if !writer.one_in(3) => writer.lower(&target, &format!("{a} + {b}")),
                _ => writer.accumulate(&target, &a, &b),
            }
        });
    }

    fn elimination(&mut self) {
        self.in_loop(Range::Whole, |writer, k| {
            writer.in_loop(Range::Above(k), |writer, i| {
                let target = writer.at("A", i, k);
                writer.divide_by_diagonal(&target, k);
                let range = writer.pick(&[Range::Above(k), Range::Above(k), Range::From(k)]);
                writer.update_by_pivot(k, i, range);
            });
        });
    }

    /// As Floyd and Warshall's, where the pivot's row and column are among what is written.
    fn closure(&mut self) {
        self.in_loop(Range::Whole, |writer, k| {
            writer.mostly_whole(|writer, i| writer.update_by_pivot(k, i, Range::Whole));
        });
    }

    /// The body of a time loop: sweeps that each read what the one before wrote.
    pub fn stencils(&mut self) {
        let count = self.pick(&[1, 2, 2, 3]);
        let dimensions = self.room().min(self.pick(&[1, 2, 2, 2, 3]));
        for sweep in 0..count {
            self.sweep(dimensions, (sweep + 1) % count, sweep);
        }
    }

    fn sweep(&mut self, dimensions: usize, to: usize, from: usize) {
        if self.counters.len() < dimensions {
            let [low, high] = [(); 2].map(|()| self.pick(&[1, 1, 1, 1, 0, 2]));
            return self
                .in_loop(Range::Inner(low, high), |writer, _| writer.sweep(dimensions, to, from));
        }
        let (row, column) =
            (self.counters[dimensions.saturating_sub(2)], self.counters[dimensions - 1]);
        let point = |writer: &mut Self, array: usize, is_shifted: bool| {
            let [row, column] = [row, column].map(|counter| match is_shifted {
                true => writer.shifted(counter),
                false => counter.name.to_owned(),
            });
            match dimensions {
                1 => format!("{}[{column}]", ["x", "y"][array % 2]),
                _ => writer.element(MATRICES[array], &row, &column),
            }
        };
        let target = point(self, to, false);
        let points: Vec<_> = (0..self.random.u8(2..=5)).map(|_| point(self, from, true)).collect();
        let (operator, weight) = (self.pick(&["", "", "", "-"]), self.constant());
        self.update(&target, operator, &format!("{weight} * ({})", points.join(" + ")));
        self.stray();
    }
}
