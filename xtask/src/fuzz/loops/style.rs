//! What holds throughout one generated kernel: its types, its arrays and the runs that it gets.

use std::fmt::Write;

use fastrand::Rng;

pub const MATRICES: [&str; 3] = ["A", "B", "C"];
pub const VECTORS: [&str; 2] = ["x", "y"];

/// Room after an array for subscripts that leave their row, and for any `unsigned char`.
const SLACK: usize = 320;

pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Double,
    Float,
    /// Every stored value is masked, so that nothing overflows.
    Int,
    Unsigned,
}

impl Element {
    pub fn name(self) -> &'static str {
        ["double", "float", "int", "unsigned"][self as usize]
    }

    pub fn is_real(self) -> bool {
        matches!(self, Element::Double | Element::Float)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// `A[i * w + j]`
    Flat,
    /// `A[][w]`
    Variable,
    /// `A[][104]`
    Fixed,
}

pub struct Style {
    pub element: Element,
    pub layout: Layout,
    /// The type of the sizes.
    pub size_type: &'static str,
    /// The types that counters have.
    pub counter_types: Vec<&'static str>,
    /// The most loops around one statement, a time loop included.
    pub depth: usize,
    /// Whether `n` is the only extent, and the length of a row. Otherwise those are `m` and `w`.
    pub is_square: bool,
    /// Whether `C` has three dimensions.
    pub has_tensor: bool,
    is_restrict: bool,
    /// `n`, `m` and `steps`, where they are not parameters.
    constants: Option<[usize; 3]>,
}

impl Style {
    pub fn draw(random: &mut Rng) -> Style {
        use {Element::*, Layout::*};
        let families: [(&str, &[&str]); 9] = [
            ("int", &["int"]),
            ("int", &["int"]),
            ("int", &["int"]),
            ("long", &["long"]),
            ("unsigned", &["unsigned"]),
            ("size_t", &["size_t"]),
            ("int", &["int", "short", "signed char", "unsigned char", "long"]),
            ("short", &["short", "unsigned short", "unsigned char"]),
            ("int", &["int", "unsigned", "size_t"]),
        ];
        let (size_type, counter_types) = pick(random, &families);
        let depth = pick(random, &[2, 3, 3, 3, 4]);
        let mut style = Style {
            element: pick(random, &[Double, Double, Double, Float, Float, Int, Unsigned]),
            layout: pick(random, &[Flat, Flat, Variable, Variable, Fixed]),
            size_type,
            counter_types: counter_types.to_vec(),
            depth,
            is_square: random.bool(),
            has_tensor: depth == 4 && random.bool(),
            is_restrict: random.u8(..8) == 0,
            constants: None,
        };
        if random.u8(..5) == 0 {
            let sizes = pick(random, &[2..=9, 10..=24, style.large(), style.large()]);
            let [n, m] = [(); 2].map(|()| random.usize(sizes.clone()));
            style.constants = Some([n, if style.is_square { n } else { m }, random.usize(1..=9)]);
        }
        style
    }

    /// The largest sizes. They fit any counter, with room for a step.
    fn large(&self) -> std::ops::RangeInclusive<usize> {
        if self.depth == 4 { 20..=29 } else { 65..=103 }
    }

    fn fixed_width(&self) -> usize {
        self.large().end() + 1
    }

    /// Whether `n - 1` may be a huge number.
    pub fn is_unsigned(&self) -> bool {
        self.counter_types.iter().any(|name| ["unsigned", "size_t"].contains(name))
    }

    /// The length of a row, in C.
    pub fn width(&self) -> String {
        match self.layout {
            Layout::Fixed => self.fixed_width().to_string(),
            _ => if self.is_square { "n" } else { "w" }.to_owned(),
        }
    }

    /// The text of the kernel around `body`, its runs, and its entry for the driver.
    pub fn kernel(&self, random: &mut Rng, seed: u32, body: &str) -> String {
        let (element, size) = (self.element.name(), self.size_type);
        let restrict = if self.is_restrict { "restrict " } else { "" };
        let matrices = MATRICES.map(|name| {
            let inner = if name == "C" && self.has_tensor { 2 } else { 1 };
            let row = format!("[{}]", self.width()).repeat(inner);
            match self.layout {
                Layout::Flat => format!("{element} *{restrict}{name}"),
                _ => format!("{element} (*{restrict}{name}){row}"),
            }
        });
        let vectors = VECTORS.map(|name| format!("{element} *{restrict}{name}"));
        let arrays = [matrices.join(", "), vectors.join(", ")].join(", ");
        let runs = self.runs(random);
        let (mut text, mut sizes, mut arguments, mut undefine) =
            (String::new(), String::new(), "", "");
        if let Some([n, m, steps]) = self.constants {
            let w = self.row_length(n, m);
            _ = writeln!(
                text,
                "#define n {n}\n#define m {m}\n#define w {w}\n#define steps {steps}"
            );
            undefine = "#undef n\n#undef m\n#undef w\n#undef steps\n";
        } else {
            sizes = format!("{size} n, {size} m, {size} w, int steps, ");
            arguments = "r->n, r->m, r->w, r->steps, ";
        }
        let kind = ["DOUBLES", "FLOATS", "INTEGERS", "INTEGERS"][self.element as usize];
        _ = write!(
            text,
            "__attribute__((noinline))\n\
             void kernel{seed}({sizes}{arrays}, {element} *out) {{\n{body}}}\n{undefine}\n\
             static void call{seed}(const struct run *r, void **p) {{\n    \
             kernel{seed}({arguments}p[0], p[1], p[2], p[3], p[4], p[5]);\n}}\n\n\
             static const struct run runs{seed}[] = {{\n{}}};\n\n\
             static const struct kernel entry{seed} = {{{seed}u, {kind}, call{seed}, runs{seed}, {}}};\n\n",
            runs.concat(),
            runs.len()
        );
        text
    }

    fn row_length(&self, n: usize, m: usize) -> usize {
        match self.layout {
            Layout::Fixed => self.fixed_width(),
            _ if self.is_square => n,
            _ => n.max(m).max(1) + (n + m) % 3,
        }
    }

    fn runs(&self, random: &mut Rng) -> Vec<String> {
        // An array type must not be empty.
        let empty = usize::from(self.is_square && self.layout == Layout::Variable);
        let (tiny, odd, large) = (1..=4, 5..=19, self.large());
        let plan = [
            (empty..=empty, odd.clone(), false),
            (odd.clone(), 0..=1, false),
            (tiny.clone(), tiny.clone(), false),
            (odd.clone(), odd.clone(), false),
            (large.clone(), tiny.clone(), false),
            (large.clone(), large.clone(), false),
            (tiny.clone(), tiny, true),
            (odd.clone(), odd.clone(), true),
            (odd.clone(), odd, true),
            (large.clone(), large.clone(), true),
            (large.clone(), large, true),
        ];
        // With constant sizes, runs differ only in how the arrays overlap.
        let wanted = if self.constants.is_some() { &plan[5..9] } else { &plan };
        let wanted = wanted.iter().filter(|(_, _, overlaps)| !(*overlaps && self.is_restrict));
        let run = |(n, m, overlaps): &(_, _, bool)| {
            let [n, m] =
                [n, m].map(|sizes: &std::ops::RangeInclusive<_>| random.usize(sizes.clone()));
            let drawn = [n, if self.is_square { n } else { m }, random.usize(..=n.min(19))];
            self.run(random, self.constants.unwrap_or(drawn), *overlaps)
        };
        wanted.map(run).collect()
    }

    fn run(&self, random: &mut Rng, [n, m, steps]: [usize; 3], overlaps: bool) -> String {
        let (w, rows) = (self.row_length(n, m), n.max(m));
        let matrix = rows * w;
        let lengths = [matrix, matrix, if self.has_tensor { matrix * w } else { matrix }, 0, 0];
        let (mut offsets, mut end) = (Vec::new(), 0);
        for length in lengths {
            offsets.push(end);
            end += length + SLACK + random.usize(..4);
        }
        for _ in 0..if overlaps { random.usize(1..=2) } else { 0 } {
            let moved = random.usize(..lengths.len());
            let other = (moved + random.usize(1..lengths.len())) % lengths.len();
            // The last two share only an end, which is where a test for overlap is wrong by one.
            let ends = [lengths[other].max(rows).saturating_sub(1), (n * w).saturating_sub(1)];
            offsets[moved] =
                offsets[other] + pick(random, &[0, 0, 1, 3, w, w + 1, ends[0], ends[1]]);
            end = end.max(offsets[moved] + lengths[moved] + SLACK);
        }
        offsets.push(end);
        let offsets: Vec<String> = offsets.iter().map(usize::to_string).collect();
        format!("    {{{n}, {m}, {w}, {steps}, {}, {{{}}}}},\n", end + 2, offsets.join(", "))
    }
}
