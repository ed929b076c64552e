//! The figures that `-O3` is held to, and the measurements behind them.

use std::ops::{Bound, RangeBounds};
use std::process::Command;

use anyhow::{Context, Result};
use lapidary_harness::kernels::{Kernel, Set, harness_file};
use lapidary_harness::workshop::unoptimized_ir;

use super::table::{Row, Table, duration, ratio};
use super::timer::{Clock, Contender, Problem, Timer};
use crate::bench::comparisons::sqlite_ir;
use crate::bench::measure::{Spread, geometric_mean, interleave};
use crate::process::llvm;

use crate::workspace::Lapidary;

/// Each replaces all the sizes of a kernel.
const SMALL_SIZES: [u32; 5] = [4, 7, 16, 33, 64];

/// Shares of the large sizes.
const PERCENTS: [u32; 3] = [10, 30, 100];

/// A prime, a round number and a power of two.
const GEMM_ORDERS: [u32; 3] = [997, 1000, 1024];

/// Threads are judged on the kernels that take more seconds than this on one core.
const WORTH_THREADS: f64 = 0.1;

pub struct Target {
    measure: String,
    ratio: f64,
    goal: (Bound<f64>, Bound<f64>),
}

impl Target {
    fn new(measure: impl Into<String>, ratio: f64, goal: impl RangeBounds<f64>) -> Target {
        let goal = (goal.start_bound().cloned(), goal.end_bound().cloned());
        Target { measure: measure.into(), ratio, goal }
    }

    /// The second set is reported, and held to nothing.
    pub fn for_second_set(self) -> Target {
        Target::new(format!("second set: {}", self.measure), self.ratio, ..)
    }
}

pub fn print(targets: &[Target]) {
    println!();
    for Target { measure, ratio, goal } in targets {
        let verdict = if goal.contains(ratio) { "met" } else { "MISSED" };
        let goal = match goal {
            (Bound::Included(least), _) => format!("  at least {least}×: {verdict}"),
            (_, Bound::Included(most)) => format!("  at most {most}×: {verdict}"),
            _ => String::new(),
        };
        println!("{measure:<68}{ratio:>7.2}×{goal}");
    }
}

fn least(ratios: Vec<(String, f64)>) -> Option<(String, f64)> {
    ratios.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
}

pub fn means(table: &Table) -> Vec<Target> {
    let mean = |rival, ratios: Vec<f64>, goal| {
        let measure = format!("speed against {rival}, mean of {}", ratios.len());
        Some(Target::new(measure, geometric_mean(&ratios)?, goal..))
    };
    let polly = mean("the better Polly", table.all(Row::over_polly), 3.0);
    polly.into_iter().chain(mean("clang", table.all(Row::over_clang), 5.5)).collect()
}

pub fn sweep(timer: &mut Timer, kernels: &[Kernel]) -> Option<Target> {
    let shares = PERCENTS.map(|percent| format!("{}%", (percent * timer.percent()).div_ceil(100)));
    let sizes: Vec<String> = SMALL_SIZES.iter().map(u32::to_string).chain(shares).collect();
    let headings: String = sizes.iter().map(|size| format!("{size:>10}")).collect();
    println!("\n{:<20}{headings}", "vs clang, by size");
    let mut speeds = Vec::new();
    for kernel in kernels {
        let mut cells = String::new();
        for size in &sizes {
            let problem = Problem::at_runtime(size);
            let sides = [Contender::Clang, Contender::Lapidary];
            timer.settle(kernel, sides, &problem);
            let [clang, ours] = sides.map(|who| timer.seconds(kernel, who, &problem));
            let speed = clang.zip(ours).map(|(clang, ours)| clang / ours);
            cells += &ratio(speed);
            speeds.extend(speed.map(|speed| (format!("{} at {size}", kernel.name), speed)));
        }
        println!("  {:<18}{cells}", kernel.name);
    }
    let (worst, speed) = least(speeds)?;
    Some(Target::new(format!("worst speed against clang: {worst}"), speed, 0.9..))
}

pub fn openblas(timer: &mut Timer) -> Result<Option<Target>> {
    let gemm = Set::Textbook.kernels()?.into_iter().find(|kernel| kernel.name == "gemm");
    let gemm = gemm.context("gemm is missing")?;
    let library = Kernel::at(harness_file("openblas.c")).context("openblas.c is no kernel")?;
    println!("\n{:<20}{:>11}{:>11}", "gemm, by size", "OpenBLAS", "lapidary");
    let mut speeds = Vec::new();
    for order in GEMM_ORDERS.map(|order| order * timer.percent() / 100) {
        let problem = Problem::at_runtime(order);
        let theirs = timer.seconds(&library, Contender::Openblas, &problem);
        let ours = timer.seconds(&gemm, Contender::Lapidary, &problem);
        let speed = theirs.zip(ours).map(|(theirs, ours)| theirs / ours);
        println!("  {order:<18}{:>11}{:>11}{}", duration(theirs), duration(ours), ratio(speed));
        speeds.extend(speed.map(|speed| (order.to_string(), speed)));
    }
    Ok(least(speeds).map(|(order, speed)| {
        Target::new(format!("worst speed of gemm against OpenBLAS: at {order}"), speed, 0.85..)
    }))
}

pub fn parallel(timer: &mut Timer, kernels: &[Kernel]) -> Vec<Target> {
    println!("\n{:<20}{:>11}{:>11}", "--parallel", "one core", "two cores");
    let mut speeds = Vec::new();
    for kernel in kernels {
        let problem = timer.large(kernel);
        let sides = [Contender::Lapidary, Contender::LapidaryOnTwoCores];
        timer.settle(kernel, sides, &problem);
        let [one, two] = sides.map(|who| timer.seconds_by(Clock::Wall, kernel, who, &problem));
        let speed = one.zip(two).map(|(one, two)| one / two);
        let counts = one > Some(WORTH_THREADS);
        let note = if counts { "" } else { "  too short to count" };
        let [one, two] = [one, two].map(duration);
        println!("  {:<18}{one:>11}{two:>11}{}{note}", kernel.name, ratio(speed));
        speeds.extend(speed.filter(|_| counts).map(|speed| (kernel.name.clone(), speed)));
    }
    let all: Vec<f64> = speeds.iter().map(|(_, speed)| *speed).collect();
    let (Some(mean), Some((worst, speed))) = (geometric_mean(&all), least(speeds)) else {
        return Vec::new();
    };
    vec![
        Target::new(format!("speed on two cores against one, mean of {}", all.len()), mean, 1.5..),
        Target::new(format!("worst speed on two cores against one: {worst}"), speed, 1.0..),
    ]
}

/// The median seconds of each command.
fn race(ours: &Command, theirs: &Command, rounds: u32) -> Result<[f64; 2]> {
    let pairs = interleave(ours, theirs, rounds)?;
    Ok([0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side].seconds)).median))
}

fn print_race(name: &str, [ours, theirs]: [f64; 2]) {
    let [first, second] = [theirs, ours].map(|seconds| duration(Some(seconds)));
    println!("  {name:<18}{first:>11}{second:>11}{} as long", ratio(Some(ours / theirs)));
}

pub fn compile_time(
    timer: &Timer,
    lapidary: &Lapidary,
    kernels: &[Kernel],
    rounds: u32,
) -> Result<Target> {
    println!("\n{:<20}{:>11}{:>11}", "time to optimize", "opt -polly", "lapidary");
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("optimized.ll");
    let mut total = [0.0; 2];
    for kernel in kernels {
        let input = unoptimized_ir(kernel, timer.options(kernel), folder.path())?;
        let mut theirs = llvm("opt")?;
        theirs.args(["-O3", "-polly", "-S"]).arg(&input).arg("-o").arg(&output);
        let seconds = race(&lapidary.opt(&input, &output, &["-O3"]), &theirs, rounds)?;
        print_race(&kernel.name, seconds);
        total = [total[0] + seconds[0], total[1] + seconds[1]];
    }
    print_race("total", total);
    let measure = format!("time to optimize {} kernels against opt -O3 -polly", kernels.len());
    Ok(Target::new(measure, total[0] / total[1], ..=1.0))
}

pub fn sqlite(lapidary: &Lapidary, rounds: u32) -> Result<Target> {
    println!("\n{:<20}{:>11}{:>11}", "time to optimize", "-O2", "-O3");
    let (build, input) = sqlite_ir()?;
    let at = |level| lapidary.opt(&input, &build.product(&input, "optimized.ll"), &[level]);
    let seconds = race(&at("-O3"), &at("-O2"), rounds)?;
    print_race("SQLite", seconds);
    Ok(Target::new("time to optimize SQLite at -O3 against -O2", seconds[0] / seconds[1], ..=1.25))
}
