//! Writes the statements of a random kernel.
//!
//! Integers of type `int` stay below 1,024 and no product has more than three factors, so nothing
//! overflows. Constants are short binary fractions, so folding them is exact, fused or not.

use super::nest::{Counter, Writer};
use super::style::{Element, Layout, MATRICES, VECTORS, pick};

impl Writer {
    fn counter(&mut self) -> Counter {
        // The inner counters are the likelier.
        let [a, b] = [(); 2].map(|()| self.random.usize(..self.counters.len()));
        self.counters[if self.random.bool() { a.max(b) } else { a }]
    }

    /// The counter, moved by up to its margins.
    pub fn shifted(&mut self, Counter { name, low, high, .. }: Counter) -> String {
        match self.random.isize(-(low as isize)..=high as isize) {
            0 => name.to_owned(),
            by @ 1.. => format!("{name} + {by}"),
            by => format!("{name} - {}", -by),
        }
    }

    fn subscript(&mut self) -> String {
        let counter = self.counter();
        match self.random.u8(..24) {
            0 => "0".to_owned(),
            1 => format!("{} - 1 - {}", counter.extent, counter.name),
            2 if self.one_in(3) => format!("{} {} 2", counter.name, self.pick(&["/", "%"])),
            3..12 => self.shifted(counter),
            _ => counter.name.to_owned(),
        }
    }

    /// One that may pass the end of a row, where C allows that.
    fn loose_subscript(&mut self) -> String {
        let (a, b) = (self.counter(), self.counter().name);
        match self.random.u8(..16) {
            _ if a.has_byte && self.random.bool() => format!("{}8", a.name),
            0 => format!("{} + {b}", a.name),
            1 => format!("2 * {} + {}", a.name, self.random.u8(..2)),
            2 => format!("{} + {}", a.name, self.random.u8(1..5)),
            _ => self.subscript(),
        }
    }

    pub fn element(&mut self, matrix: &str, row: &str, column: &str) -> String {
        let plane = (matrix == "C" && self.style.has_tensor).then(|| self.counter().name);
        let w = self.style.width();
        let row = if row.contains(' ') && self.style.layout == Layout::Flat {
            format!("({row})")
        } else {
            row.to_owned()
        };
        match (self.style.layout, plane) {
            (Layout::Flat, None) => format!("{matrix}[{row} * {w} + {column}]"),
            (Layout::Flat, Some(plane)) => format!("C[({plane} * {w} + {row}) * {w} + {column}]"),
            (_, None) => format!("{matrix}[{row}][{column}]"),
            (_, Some(plane)) => format!("C[{plane}][{row}][{column}]"),
        }
    }

    fn place(&mut self) -> String {
        if self.one_in(4) {
            return format!("{}[{}]", self.pick(&VECTORS), self.loose_subscript());
        }
        let (matrix, row) = (self.pick(&MATRICES), self.subscript());
        let is_loose = self.style.layout == Layout::Flat && self.one_in(3);
        let mut column = || if is_loose { self.loose_subscript() } else { self.subscript() };
        // Two tries make the diagonal rarer.
        let column = Some(column()).filter(|column| *column != row).unwrap_or_else(column);
        self.element(matrix, &row, &column)
    }

    fn operand(&mut self) -> String {
        match self.random.u8(..16) {
            0..3 => pick(&mut self.random, &self.scalars),
            3 if self.style.element.is_real() => {
                let (counter, scale) = (self.counter().name, self.real("0.0009765625"));
                format!("({counter} * {scale})")
            }
            3 => format!("({}){}", self.style.element.name(), self.counter().name),
            _ => self.place(),
        }
    }

    fn real(&self, digits: &str) -> String {
        format!("{digits}{}", if self.style.element == Element::Float { "f" } else { "" })
    }

    pub fn constant(&mut self) -> String {
        if !self.style.element.is_real() {
            return self.random.u8(2..8).to_string();
        }
        let digits = self.pick(&["0.375", "0.3125", "0.1875", "0.4375", "0.25"]);
        self.real(digits)
    }

    fn value(&mut self) -> String {
        let ([a, b, c], k) = ([(); 3].map(|()| self.operand()), self.constant());
        let suffix = self.real("");
        match self.random.u8(..12) {
            0 => a,
            1 | 2 => format!("{k} * {a}"),
            3 | 4 => format!("{k} * ({a} {} {b})", self.pick(&["+", "-"])),
            5 => format!("{a} * {b} + {k} * {c}"),
            6 => format!("({a} < {b} ? {a} : {c})"),
            7 if self.style.element.is_real() => format!("{a} / (1 + {b} * {b})"),
            7 => format!("({a} ^ {b})"),
            8 if self.style.element.is_real() => {
                format!("{a} * __builtin_sqrt{suffix}(__builtin_fabs{suffix}({b}))")
            }
            _ => format!("{a} * {b}"),
        }
    }

    pub fn condition(&mut self) -> String {
        let (a, b, k) = (self.counter(), self.counter().name, self.random.u8(1..6));
        let (i, test) = (a.name, self.pick(&["<", "<=", ">", ">=", "==", "!="]));
        match self.random.u8(..9) {
            0 | 1 => format!("{} {} {}", self.place(), self.pick(&["<", ">="]), self.operand()),
            2 => format!("{i} {test} {k}"),
            3 => format!("{i} + {b} {test} {}", a.extent),
            4 => format!("({i} + {b}) % {} == 1", k + 1),
            5 => format!("{i} - {b} {test} {k}"),
            6 => format!("{i} > {k} {} {b} + {k} < n", self.pick(&["&&", "||"])),
            _ if i == b => format!("2 * {i} {test} n"),
            _ => format!("{i} {test} {b}"),
        }
    }

    /// `target operator= value`, where an empty operator assigns.
    pub fn update(&mut self, target: &str, operator: &str, value: &str) {
        self.statements += 1;
        self.line(&match (self.style.element, operator) {
            (Element::Int, "") => format!("{target} = ({value}) & 1023;"),
            (Element::Int | Element::Unsigned, "/") => format!("{target} /= ({value} & 3) + 1;"),
            (Element::Int, _) => format!("{target} = ({target} {operator} ({value})) & 1023;"),
            _ => format!("{target} {operator}= {value};"),
        });
    }

    /// `target = min(target, value)`, where the value is not negative if it is an `int`.
    pub fn lower(&mut self, target: &str, value: &str) {
        self.statements += 1;
        let line = match self.random.bool() {
            true => format!("if ({value} < {target}) {target} = {value};"),
            false => format!("{target} = {target} < {value} ? {target} : {value};"),
        };
        self.line(&line);
    }

    /// Declares a scalar that lives to the end of the block.
    pub fn temporary(&mut self, value: &str) -> String {
        let name = format!("t{}", self.scalars.len());
        let mask = if self.style.element == Element::Int { " & 1023" } else { "" };
        self.line(&format!("{} {name} = ({value}){mask};", self.style.element.name()));
        self.scalars.push(name.clone());
        name
    }

    pub fn random_statement(&mut self) {
        match self.random.u8(..12) {
            0 | 1 => {
                let condition = self.condition();
                self.braces(&format!("if ({condition})"), Self::assignment);
                if self.one_in(3) {
                    self.braces("else", Self::assignment);
                }
            }
            2 | 3 => {
                let value = self.value();
                let (temporary, place) = (self.temporary(&value), self.place());
                if self.random.bool() {
                    self.assignment();
                }
                self.update(&place, "", &temporary);
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) {
        let is_scalar = self.one_in(4);
        let target = if is_scalar { pick(&mut self.random, &self.scalars) } else { self.place() };
        let (value, k) = (self.value(), self.constant());
        match self.random.u8(..10) {
            0..3 => self.update(&target, "", &value),
            3 | 4 => self.update(&target, "", &format!("{k} * {target} + {value}")),
            5 => {
                let sum = format!("{} + {}", self.operand(), self.operand());
                self.lower(&target, &sum);
            }
            6 => self.update(&target, "-", &value),
            _ => self.update(&target, "+", &value),
        }
    }
}
