//! Writes the loops of a random kernel.
//!
//! Every counter is known to stay within `0..n` or `0..m` by some margin. Subscripts move by no more
//! than that, so none leaves its array whatever the sizes are.

use std::fmt::Write;

use fastrand::Rng;

use super::style::{Style, pick};

const NAMES: [&str; 4] = ["i", "j", "k", "l"];

/// After this many statements, no further loop is begun by chance.
const MOST_STATEMENTS: usize = 6;

/// A variable for which `low <= name && name + high < extent`.
#[derive(Clone, Copy)]
pub struct Counter {
    pub name: &'static str,
    pub extent: &'static str,
    pub low: usize,
    pub high: usize,
    /// Whether `{name}8` is the `unsigned char` that really counts, and wraps.
    pub has_byte: bool,
}

/// Where a loop runs, in terms of the sizes or of an outer counter.
#[derive(Clone, Copy)]
pub enum Range {
    Whole,
    /// Without this many at the start and at the end.
    Inner(usize, usize),
    Below(Counter),
    UpTo(Counter),
    From(Counter),
    Above(Counter),
    /// From the counter, for at most this many.
    Band(Counter, usize),
}

pub struct Writer {
    pub random: Rng,
    pub style: Style,
    pub counters: Vec<Counter>,
    /// The scalars in scope. `s` and `u` are read after all the loops.
    pub scalars: Vec<String>,
    pub statements: usize,
    in_time_loop: bool,
    text: String,
    indent: usize,
}

/// The kernel of `seed`, with its runs and an `entry{seed}` for the driver.
pub fn kernel(seed: u32) -> String {
    let mut random = Rng::with_seed(seed.into());
    let style = Style::draw(&mut random);
    let mut writer = Writer {
        random,
        style,
        counters: Vec::new(),
        scalars: vec!["s".to_owned(), "u".to_owned()],
        statements: 0,
        in_time_loop: false,
        text: String::new(),
        indent: 1,
    };
    writer.line(&format!("{} s = out[0], u = out[1];", writer.style.element.name()));
    for _ in 0..writer.pick(&[1, 1, 2, 2, 3]) {
        if writer.statements < MOST_STATEMENTS {
            writer.nest();
        }
    }
    for (index, scalar) in ["s", "u"].into_iter().enumerate() {
        if !writer.one_in(4) {
            writer.line(&format!("out[{index}] = {scalar};"));
        }
    }
    writer.style.kernel(&mut writer.random, seed, &writer.text)
}

impl Writer {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        pick(&mut self.random, choices)
    }

    pub fn one_in(&mut self, cases: u32) -> bool {
        self.random.u32(..cases) == 0
    }

    pub fn line(&mut self, text: &str) {
        _ = writeln!(self.text, "{:1$}{text}", "", 4 * self.indent);
    }

    pub fn braces(&mut self, head: &str, body: impl FnOnce(&mut Self)) {
        self.line(&format!("{head} {{"));
        self.indent += 1;
        let scalars = self.scalars.len();
        body(self);
        self.scalars.truncate(scalars);
        self.indent -= 1;
        self.line("}");
    }

    /// How many more loops may be opened here.
    pub fn room(&self) -> usize {
        self.style.depth - self.counters.len() - usize::from(self.in_time_loop)
    }

    fn nest(&mut self) {
        match self.random.u8(..10) {
            0 | 1 => self.contraction(),
            2 => self.factorization(),
            3 | 4 => self.in_time(Self::stencils),
            5 => self.in_time(Self::random_loop),
            _ => self.random_loop(),
        }
    }

    fn in_time(&mut self, body: fn(&mut Self)) {
        self.in_time_loop = true;
        self.braces("for (int t = 0; t < steps; t++)", body);
        self.in_time_loop = false;
    }

    fn random_loop(&mut self) {
        let range = self.random_range();
        self.in_loop(range, |writer, _| writer.random_body());
    }

    pub fn random_range(&mut self) -> Range {
        let choice = self.random.u8(..14);
        if choice < 3 {
            return Range::Inner(self.random.usize(..3), self.random.usize(..3));
        }
        if choice > 7 || self.counters.is_empty() {
            return Range::Whole;
        }
        let outer = pick(&mut self.random, &self.counters);
        let band = Range::Band(outer, self.random.usize(2..6));
        [Range::Below(outer), Range::UpTo(outer), Range::From(outer), Range::Above(outer), band]
            [usize::from(choice - 3)]
    }

    fn random_body(&mut self) {
        let count = self.pick(&[1, 1, 1, 2, 2, 3]);
        let deep = self.random.usize(..count);
        for position in 0..count {
            let is_short = self.statements < MOST_STATEMENTS;
            if self.room() > 0 && is_short && (position == deep) != self.one_in(5) {
                if self.one_in(8) {
                    let condition = self.condition();
                    self.braces(&format!("if ({condition})"), Self::random_loop);
                } else {
                    self.random_loop();
                }
            } else {
                self.random_statement();
            }
        }
    }

    /// A loop over `range`, in any direction and spelling.
    pub fn in_loop(&mut self, range: Range, body: impl FnOnce(&mut Self, Counter)) {
        let name = NAMES[self.counters.len()];
        let extent = if self.style.is_square || self.random.bool() { "n" } else { "m" };
        let (extent, low, high) = match range {
            Range::Whole => (extent, 0, 0),
            Range::Inner(low, high) => (extent, low, high),
            Range::Below(outer) => (outer.extent, 0, outer.high + 1),
            Range::UpTo(outer) => (outer.extent, 0, outer.high),
            Range::From(outer) | Range::Band(outer, _) => (extent, outer.low, 0),
            Range::Above(outer) => (extent, outer.low + 1, 0),
        };
        let mut counter = Counter { name, extent, low, high, has_byte: false };
        let (head, definition) = match range {
            Range::Whole if self.one_in(12) => self.wrapping_head(&mut counter),
            _ => (self.head(counter, range), None),
        };
        self.counters.push(counter);
        self.braces(&format!("for ({head})"), |writer| {
            definition.into_iter().for_each(|definition| writer.line(&definition));
            body(writer, counter);
        });
        self.counters.pop();
    }

    fn head(
        &mut self,
        Counter { name: i, extent, low, high, .. }: Counter,
        range: Range,
    ) -> String {
        let kind = pick(&mut self.random, &self.style.counter_types);
        let first = match range {
            Range::From(outer) | Range::Band(outer, _) => outer.name.to_owned(),
            Range::Above(outer) => format!("{} + 1", outer.name),
            _ => low.to_string(),
        };
        // One past the last, unless that might be below zero and wrap.
        let end = match range {
            Range::Below(outer) => Some(outer.name.to_owned()),
            Range::UpTo(outer) => Some(format!("{} + 1", outer.name)),
            Range::Band(Counter { name, .. }, width) => {
                Some(format!("({name} + {width} < {extent} ? {name} + {width} : {extent})"))
            }
            _ if high == 0 => Some(extent.to_owned()),
            _ if self.style.is_unsigned() || kind.starts_with("unsigned") => None,
            _ => Some(format!("{extent} - {high}")),
        };
        let step = if self.one_in(10) { self.random.usize(2..=3) } else { 1 };
        let [up, down] = ["+", "-"].map(|sign| match step {
            1 => format!("{i}{sign}{sign}"),
            _ => format!("{i} {sign}= {step}"),
        });
        let is_signed = !self.style.is_unsigned() && !kind.starts_with("unsigned");
        let Some(end) = end else {
            return format!("{kind} {i} = {first}; {i} + {high} < {extent}; {up}");
        };
        match self.random.u8(..14) {
            0 | 1 if is_signed => format!("{kind} {i} = {end} - 1; {i} >= {first}; {down}"),
            0 | 1 => format!("{kind} {i} = {end}; {i}-- > {first};"),
            2 if is_signed => format!("{kind} {i} = {first}; {i} <= {end} - 1; {up}"),
            // This one ends by wrapping.
            2 if first == "0" && self.style.counter_types == [kind] => {
                format!("{kind} {i} = {end} - 1; {i} < {end}; {down}")
            }
            3 if first == "0" && (high == 0 || matches!(range, Range::Below(_))) => {
                format!("{kind} {i} = 0; {i} != {end}; {i}++")
            }
            _ => format!("{kind} {i} = {first}; {i} < {end}; {up}"),
        }
    }

    /// A loop whose own counter passes the end of its type, and the line that derives `counter`.
    fn wrapping_head(&mut self, counter: &mut Counter) -> (String, Option<String>) {
        let (kind, bits) =
            self.pick(&[("unsigned char", 8), ("unsigned short", 16), ("unsigned", 32)]);
        counter.has_byte = bits == 8;
        let (own, start) =
            (format!("{}{bits}", counter.name), (1u64 << bits) - self.random.u64(1..24));
        let Counter { name, extent, .. } = counter;
        let head =
            format!("{kind} {own} = {start}u; {own} != ({kind})({start}u + {extent}); {own}++");
        (head, Some(format!("int {name} = ({kind})({own} - {start}u);")))
    }
}
