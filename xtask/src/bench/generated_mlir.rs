//! A large MLIR module in the style of a front end's output: loop nests over memrefs, in which
//! constants and addresses are computed anew wherever they are needed.

use std::fmt::Write;

const MATRIX: &str = "memref<?x?xf32>";
const TILE: &str = "memref<64x64xf32>";

/// The same text every time, at least `size` bytes of it.
pub fn module(size: usize) -> String {
    let mut writer = Writer { text: String::new(), seed: 1, values: 0, depth: 0 };
    let mut kernels = 0;
    while writer.text.len() < size {
        writer.kernel(kernels);
        kernels += 1;
    }
    writer.text
}

struct Writer {
    text: String,
    seed: u64,
    values: usize,
    depth: usize,
}

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn line(&mut self, text: &str) {
        self.depth -= usize::from(text.starts_with('}'));
        let _ = writeln!(self.text, "{:1$}{text}", "", 2 * self.depth);
        self.depth += usize::from(text.ends_with('{'));
    }

    fn name(&mut self) -> String {
        self.values += 1;
        format!("%{}", self.values)
    }

    fn define(&mut self, op: &str) -> String {
        let name = self.name();
        self.line(&format!("{name} = {op}"));
        name
    }

    fn index(&mut self, value: usize) -> String {
        self.define(&format!("arith.constant {value} : index"))
    }

    fn kernel(&mut self, number: usize) {
        self.values = 0;
        self.line(&format!(
            "func.func @kernel{number}(%a: {MATRIX}, %b: {MATRIX}, %t: {TILE}, %x: f32) -> f32 {{"
        ));
        let mut total = "%x".to_owned();
        for _ in 0..2 + self.below(4) {
            match self.below(8) {
                0 if number > 0 => {
                    let (callee, types) =
                        (self.below(number), format!("({MATRIX}, {MATRIX}, {TILE}, f32) -> f32"));
                    total = self
                        .define(&format!("call @kernel{callee}(%b, %a, %t, {total}) : {types}"));
                }
                1..=3 => self.stencil(&total),
                _ => total = self.reduction(&total),
            }
        }
        self.line(&format!("return {total} : f32"));
        self.line("}");
    }

    fn stencil(&mut self, scale: &str) {
        self.line("affine.for %i = 1 to 62 {");
        self.line("affine.for %j = 1 to 62 {");
        let mut values = vec![scale.to_owned()];
        for _ in 0..3 + self.below(4) {
            let [row, column] = [(); 2].map(|()| self.pick(&["", " + 1", " - 1"]));
            values.push(self.define(&format!("affine.load %t[%i{row}, %j{column}] : {TILE}")));
        }
        let result = self.formula(values);
        self.line(&format!("affine.store {result}, %t[%i, %j] : {TILE}"));
        self.line("}");
        self.line("}");
    }

    /// `from` to `%a`'s size in one dimension, in the syntax of `scf.for`.
    fn range(&mut self, dimension: usize) -> String {
        let (from, step, dimension) = (self.index(0), self.index(1), self.index(dimension));
        let size = self.define(&format!("memref.dim %a, {dimension} : {MATRIX}"));
        format!("{from} to {size} step {step}")
    }

    fn subscript(&mut self, counter: &str) -> String {
        let (stride, offset) = (self.pick(&[1, 1, 2]), self.below(3));
        let (stride, offset) = (self.index(stride), self.index(offset));
        let scaled = self.define(&format!("arith.muli {counter}, {stride} : index"));
        self.define(&format!("arith.addi {scaled}, {offset} : index"))
    }

    fn reduction(&mut self, start: &str) -> String {
        let rows = self.range(0);
        let outer =
            self.define(&format!("scf.for %i = {rows} iter_args(%sum = {start}) -> (f32) {{"));
        let columns = self.range(1);
        let inner =
            self.define(&format!("scf.for %j = {columns} iter_args(%part = %sum) -> (f32) {{"));
        let mut values = vec!["%part".to_owned()];
        for _ in 0..2 + self.below(3) {
            let (matrix, row, column) =
                (self.pick(&["%a", "%b"]), self.subscript("%i"), self.subscript("%j"));
            values.push(self.define(&format!("memref.load {matrix}[{row}, {column}] : {MATRIX}")));
        }
        let result = self.formula(values);
        let is_large = self.define(&format!("arith.cmpf ogt, {result}, %x : f32"));
        self.line(&format!("scf.if {is_large} {{"));
        let (row, column) = (self.subscript("%i"), self.subscript("%j"));
        self.line(&format!("memref.store {result}, %b[{row}, {column}] : {MATRIX}"));
        self.line("}");
        for yielded in [result, inner] {
            self.line(&format!("scf.yield {yielded} : f32"));
            self.line("}");
        }
        outer
    }

    /// Combines all of `values`, with some terms repeated, constant or unused.
    fn formula(&mut self, mut values: Vec<String>) -> String {
        let mut result = values[0].clone();
        for index in 1..values.len() {
            let weight = self.pick(&["0.5", "1.0", "2.0", "0.25"]);
            let weight = self.define(&format!("arith.constant {weight} : f32"));
            let mut term = self.define(&format!("arith.mulf {}, {weight} : f32", values[index]));
            if self.below(3) == 0 {
                let (function, argument) =
                    (self.pick(&["sqrt", "absf", "exp"]), self.pick(&values));
                values.push(self.define(&format!("math.{function} {argument} : f32")));
                let factor = self.pick(&values);
                term = self.define(&format!("arith.mulf {term}, {factor} : f32"));
            }
            let combine = self.pick(&["addf", "addf", "subf", "maximumf"]);
            result = self.define(&format!("arith.{combine} {result}, {term} : f32"));
        }
        result
    }
}
