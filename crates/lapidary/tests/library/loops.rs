//! Random loop nests go through the loop passes in random orders. The interpreter judges each pass,
//! and the updated dominators and loops are compared with fresh ones.
//!
//! `LOOP_SEEDS=FIRST..END` runs other seeds than the few that every test run takes.

use std::fmt::Write;

use fastrand::Rng;
use lapidary::pass::{Log, Settings};
use lapidary::{CheckEach, Toolbox};

const PASSES: [&str; 8] = [
    "loop-rotate",
    "licm",
    "indvars",
    "loop-idiom",
    "loop-deletion",
    "loop-unswitch<threshold=100>",
    "loop-unroll-full",
    "loop-unroll<partial-threshold=80>",
];

const PREDICATES: [&str; 10] = ["slt", "ult", "ne", "sle", "ule", "sgt", "ugt", "sge", "uge", "eq"];

/// Writes a function whose variables are stack slots, as a front end does.
struct Writer {
    rng: Rng,
    text: String,
    names: u32,
    width: u32,
    /// The slot of each enclosing loop's counter, and its labels for `continue` and `break`.
    loops: Vec<(String, [String; 2])>,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// Writes a line, in which `T` stands for the type of the counters.
    fn line(&mut self, line: &str) {
        _ = writeln!(self.text, "  {}", line.replace('T', &format!("i{}", self.width)));
    }

    fn value(&mut self, op: &str) -> String {
        let name = self.name();
        self.line(&format!("%{name} = {op}"));
        format!("%{name}")
    }

    fn flags(&mut self) -> &'static str {
        self.pick(&["", "", "nsw", "nsw", "nuw"])
    }

    fn counter(&mut self) -> String {
        let outward = self.pick(&[1, 1, 1, 2]);
        match self.loops.get(self.loops.len().saturating_sub(outward)) {
            Some((slot, _)) => self.value(&format!("load T, ptr {slot}")),
            None => "%a".to_owned(),
        }
    }

    fn number(&mut self) -> String {
        match self.rng.u32(..10) {
            0..3 => self.rng.i32(-2..12).to_string(),
            3..6 => self.pick(&["%a", "%b", "%b"]).to_owned(),
            6..8 => self.counter(),
            _ => {
                let (op, flags) = (self.pick(&["add", "add", "sub", "mul"]), self.flags());
                let (left, right) = (self.counter(), self.number());
                self.value(&format!("{op} {flags} T {left}, {right}"))
            }
        }
    }

    fn element(&mut self, array: &str, ty: &str) -> String {
        let mut index = if self.rng.u32(..4) == 0 { self.number() } else { self.counter() };
        if self.width < 64 {
            let cast = self.pick(&["sext", "sext", "zext"]);
            index = self.value(&format!("{cast} T {index} to i64"));
        }
        let step = self.pick(&[0, 0, 0, 1, -1]);
        let base = self.value(&format!("getelementptr {ty}, ptr {array}, i64 {step}"));
        self.value(&format!("getelementptr {ty}, ptr {base}, i64 {index}"))
    }

    fn condition(&mut self) -> String {
        match self.rng.u32(..8) {
            0 => "%c".to_owned(),
            1 => {
                let (left, right) = (self.condition(), self.condition());
                let join = self.pick(&["and i1 L, R", "or i1 L, R", "select i1 L, i1 R, i1 false"]);
                self.value(&join.replace('L', &left).replace('R', &right))
            }
            2 => {
                let seen = self.value("load T, ptr %sum");
                self.value(&format!("icmp eq T {seen}, 0"))
            }
            _ => {
                let (predicate, left, right) =
                    (self.pick(&PREDICATES), self.counter(), self.number());
                self.value(&format!("icmp {predicate} T {left}, {right}"))
            }
        }
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(0..4) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u32) {
        match self.rng.u32(..14) {
            0..2 => {
                let number = self.number();
                self.line(&format!("call void @observe(T {number})"));
            }
            2..5 => {
                let place = self.pick(&["%sum", "%sum", "@total", "%p", "%q"]);
                let (old, number) = (self.value(&format!("load T, ptr {place}")), self.number());
                let op = self.pick(&["add", "add", "xor", "udiv"]);
                let new = self.value(&format!("{op} T {old}, {number}"));
                self.line(&format!("store T {new}, ptr {place}"));
            }
            5 => {
                let number = self.number();
                self.line(&format!("store T {number}, ptr %sum"));
            }
            6 => {
                let (place, fill) = (self.element("%p", "i16"), self.pick(&[0, -1, 257, 5]));
                self.line(&format!("store i16 {fill}, ptr {place}"));
            }
            7 => {
                let source = self.pick(&["%p", "%q"]);
                let from = self.element(source, "i32");
                let (moved, to) =
                    (self.value(&format!("load i32, ptr {from}")), self.element("%p", "i32"));
                self.line(&format!("store i32 {moved}, ptr {to}"));
            }
            8..10 if !self.loops.is_empty() => {
                let (condition, rest) = (self.condition(), self.name());
                let labels = &self.loops[self.rng.usize(..self.loops.len())].1;
                let target = labels[self.rng.usize(..3).min(1)].clone();
                self.line(&format!("br i1 {condition}, label %{target}, label %{rest}\n{rest}:"));
            }
            10 if depth < 3 => {
                let (condition, then, rest) = (self.condition(), self.name(), self.name());
                self.line(&format!("br i1 {condition}, label %{then}, label %{rest}\n{then}:"));
                self.statement(depth + 1);
                self.line(&format!("br label %{rest}\n{rest}:"));
            }
            11.. if depth < 3 => self.counted_loop(depth),
            _ => {}
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let slot = format!("%i{}", self.loops.len());
        let (start, end) = (self.number(), self.number());
        // Some loops run close to where their counter wraps.
        let half = 1i128 << (self.width - 1);
        let shift = self.pick(&[0, 0, 0, 0, half - 12, -12]);
        let [start, end] = [start, end].map(|it| self.value(&format!("add T {it}, {shift}")));
        let step = self.pick(&["1", "1", "1", "1", "2", "3", "-1", "-1", "-2", "%b"]);
        let predicate = match step.starts_with('-') {
            true => self.pick(&["sgt", "ugt", "sge", "uge", "ne"]),
            false => self.pick(&PREDICATES[..5]),
        };
        let [test, body, next, done] = [(); 4].map(|()| self.name());
        let first = self.pick(&[&test, &test, &body]);
        self.line(&format!("store T {start}, ptr {slot}\n  br label %{first}\n{test}:"));
        let counter = self.value(&format!("load T, ptr {slot}"));
        let more = self.value(&format!("icmp {predicate} T {counter}, {end}"));
        self.line(&format!("br i1 {more}, label %{body}, label %{done}\n{body}:"));
        self.loops.push((slot.clone(), [next.clone(), done.clone()]));
        self.statements(depth + 1);
        self.loops.pop();
        self.line(&format!("br label %{next}\n{next}:"));
        let (counter, flags) = (self.value(&format!("load T, ptr {slot}")), self.flags());
        let counter = self.value(&format!("add {flags} T {counter}, {step}"));
        let pragma =
            self.pick(&["", "", "", ", !llvm.loop !4", ", !llvm.loop !0", ", !llvm.loop !1"]);
        self.line(&format!("store T {counter}, ptr {slot}\n  br label %{test}{pragma}\n{done}:"));
        if self.rng.bool() {
            let last = self.value(&format!("load T, ptr {slot}"));
            self.line(&format!("call void @observe(T {last})"));
        }
    }

    fn module(mut self) -> String {
        self.line("@total = global T 0, align 8\n  declare void @observe(T) memory(inaccessiblemem: write) nounwind willreturn");
        self.line("define T @f(T %x, T %y, i1 %c, ptr %p, ptr noalias %q) {");
        for slot in ["sum", "i0", "i1", "i2"] {
            self.line(&format!("%{slot} = alloca T\n  store T 0, ptr %{slot}"));
        }
        for (name, param) in [("a", "x"), ("b", "y")] {
            let op = self.pick(&["and", "srem", "srem", "freeze"]);
            let limit = if op == "freeze" { "" } else { ", 15" };
            self.line(&format!("%{name} = {op} T %{param}{limit}"));
        }
        for _ in 0..self.rng.u32(1..3) {
            self.counted_loop(0);
        }
        let sum = self.value("load T, ptr %sum");
        self.line(&format!("ret T {sum}\n}}"));
        self.line("!0 = distinct !{!0, !2}\n!2 = !{!\"llvm.loop.unroll.count\", i32 3}");
        self.line("!1 = distinct !{!1, !3}\n!3 = !{!\"llvm.loop.unroll.count\", i32 2}");
        self.line("!4 = distinct !{!4, !5}\n!5 = !{!\"llvm.loop.mustprogress\"}");
        self.text
    }
}

fn run(text: &str, passes: &str, settings: &Settings, log: &mut Log) -> Result<String, String> {
    let toolbox = Toolbox::standard();
    let pipeline = toolbox.passes.parse(passes).expect("the pipeline is valid");
    let read = lapidary::llvm::read(text.as_bytes(), toolbox.registry.into());
    let mut module = read.map_err(|error| error.to_string())?;
    pipeline.run_on(&mut module, settings, log).map_err(|error| error.to_string())?;
    let mut written = Vec::new();
    lapidary::llvm::write(&module, &mut written).expect("the module can be written");
    Ok(String::from_utf8_lossy(&written).into_owned())
}

#[test]
fn loop_passes_keep_the_meaning_of_random_loops() {
    let seeds = std::env::var("LOOP_SEEDS").unwrap_or_else(|_| "0..40".to_owned());
    let (first, end) = seeds.split_once("..").expect("LOOP_SEEDS is a range");
    let (mut checked, mut log) = (Settings::default(), Log::default());
    checked.statistics = true;
    checked.instruments.push(Box::new(CheckEach));
    for seed in first.parse().expect("a number")..end.parse().expect("a number") {
        let mut rng = Rng::with_seed(seed);
        let width = [8, 8, 32, 32, 64][rng.usize(..5)];
        let writer =
            Writer { rng: rng.fork(), text: String::new(), names: 0, width, loops: Vec::new() };
        let prepare = if rng.bool() { "sroa,instcombine,simplifycfg" } else { "sroa,early-cse" };
        let input = run(&writer.module(), prepare, &Settings::default(), &mut Log::default())
            .expect("the input is valid");
        let mut order = PASSES;
        let kept = rng.usize(..PASSES.len());
        rng.shuffle(&mut order[kept..]);
        let passes = format!("loop<verify>({})", order.join(","));
        if let Err(error) = run(&input, &passes, &checked, &mut log) {
            panic!("seed {seed}, --passes='{passes}': {error}\n{input}");
        }
    }
    let statistics = log.statistics();
    for pass in [
        "check-each",
        "indvars",
        "licm",
        "loop-deletion",
        "loop-rotate",
        "loop-unroll",
        "loop-unswitch",
    ] {
        assert!(statistics.iter().any(|row| row.0 == pass), "{pass} had nothing to do");
    }
}
