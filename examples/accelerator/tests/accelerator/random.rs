//! Random kernels over overlapping arrays compute what they do natively, by every route.

use std::env;

use fastrand::Rng;

use crate::shell::{ROUTES, Shell, assert_same};

const KERNELS: u64 = 24;

/// Another first seed, for a longer hunt.
const SEED_VARIABLE: &str = "ACCELERATOR_SEED";

struct Writer {
    random: Rng,
    /// How many loops are open. Their counters are `i0`, `i1`...
    depth: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn element(&mut self) -> String {
        let mut index = self.pick(&["0", "0", "1", "2", "-1", "n"]).to_owned();
        for level in 0..self.depth {
            index += &format!(" + {} * i{level}", self.pick(&["0", "1", "1", "2", "-1", "4", "m"]));
        }
        format!("{}[{index}]", self.pick(&["x", "y", "y", "own"]))
    }

    fn value(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth == 0 { 4 } else { 9 }) {
            0 => self.pick(&["s", "t", "0.5f", "-3.0f"]).to_owned(),
            1 => self.pick(&["s", "t"]).to_owned(),
            2 | 3 => self.element(),
            4 => format!("-({})", self.value(depth - 1)),
            5 => format!("lesser({}, {})", self.value(depth - 1), self.value(depth - 1)),
            6 => format!("({} * {})", self.value(depth - 1), self.pick(&["0.25f", "-0.3f"])),
            _ => format!(
                "({} {} {})",
                self.value(depth - 1),
                self.pick(&["+", "-"]),
                self.value(depth - 1)
            ),
        }
    }

    fn statement(&mut self, nesting: u32) -> String {
        match self.random.u32(..if nesting == 0 { 4 } else { 9 }) {
            0 => format!(
                "{} {} {};\n",
                self.pick(&["s", "t"]),
                self.pick(&["=", "+="]),
                self.value(1)
            ),
            1..=3 => {
                format!("{} {} {};\n", self.element(), self.pick(&["=", "=", "-="]), self.value(2))
            }
            4 => format!(
                "if ({}) {}",
                self.pick(&["n > 1", "m < 3", "n == 2"]),
                self.block(nesting - 1)
            ),
            _ => {
                let header = self.pick(&[
                    "int # = 0; # < $; #++",
                    "int # = 1; # <= $; #++",
                    "int # = $ - 1; # >= 0; #--",
                    "long # = 0; # < $; # += 2",
                    "int # = $; # > 1; # -= 3",
                ]);
                let header = header.replace('#', &format!("i{}", self.depth));
                let header = header.replace('$', self.pick(&["n", "m", "4", "n + m"]));
                self.depth += 1;
                let body = self.block(nesting - 1);
                self.depth -= 1;
                format!("for ({header}) {body}")
            }
        }
    }

    fn block(&mut self, nesting: u32) -> String {
        let statements = (0..self.random.u32(1..4)).map(|_| self.statement(nesting));
        format!("{{\n{}}}\n", statements.collect::<String>())
    }
}

const SIGNATURE: &str = "(int n, int m, float s, float *x, float *y, float *restrict own)";

const HOST: &str = r#"
int printf(const char *, ...);
static float memory[512];
int main(void) {
  for (int k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (int run = 0; run < 5; run++) {
      if (run == 0)
        for (int i = 0; i < 512; i++)
          memory[i] = (i * 37 % 101 - 50) * 0.07f;
      float result = kernels[k](run, (run * 2 + k) % 5, 1.3f, memory + 62 + run, memory + 64, memory + 320);
      unsigned long hash = 0;
      for (int i = 0; run == 4 && i < 256; i++)
        hash = hash * 31 + ((unsigned long *)memory)[i];
      printf("kernel %d, run %d: %.9g %lx\n", k, run, result, hash);
    }
}"#;

#[test]
fn random_kernels_compute_what_they_do_natively() {
    let first: u64 = env::var(SEED_VARIABLE).map_or(100, |seed| seed.parse().unwrap());
    let mut source = "static float lesser(float a, float b) { return a < b ? a : b; }\n".to_owned();
    let (mut declarations, mut names) = (String::new(), String::new());
    for seed in first..first + KERNELS {
        let body = Writer { random: Rng::with_seed(seed), depth: 0 }.block(2);
        source += &format!("float k{seed}{SIGNATURE} {{\nfloat t = 2;\n{body}return s - t;\n}}\n");
        declarations += &format!("float k{seed}{SIGNATURE};\n");
        names += &format!("k{seed}, ");
    }
    let shell = Shell::new();
    shell.write("k.c", &source);
    shell.write(
        "host.c",
        &format!("{declarations}float (*kernels[]){SIGNATURE} = {{{names}}};{HOST}"),
    );
    shell.translate();
    let expected = shell.native_output();
    for route in ROUTES {
        assert_same(&shell.run(&format!("accelerator simulate {route} host.ll")), &expected, route);
    }
}
