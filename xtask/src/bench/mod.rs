//! `cargo xtask bench`: Lapidary against its rivals, once the outputs are known to be right.

mod comparisons;
mod failures;
mod generated_llvm;
mod generated_mlir;
mod loops;
mod manager;
mod measure;
mod middle_end;
mod python;
mod reducers;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::comparisons::{COMPARISONS, compare};
use self::failures::Failures;
use crate::workspace::{Lapidary, Profile};
use crate::{is_selected, packages};

type Compare = fn(&str, &Lapidary, u32) -> Result<()>;

/// The comparisons that measure and print in a way of their own.
const OTHERS: &[(&str, Compare)] = &[
    ("sqlite-100-no-op-passes", manager::no_op_passes),
    ("sqlite-two-cores", manager::two_cores),
    ("csmith-reduce", reducers::compare),
];

const COMPARISON_ROUNDS: u32 = 7;

/// The suites have many programs, so each gets fewer rounds.
const SUITE_ROUNDS: u32 = 3;

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    suite: Option<Suite>,
    /// Measure this executable instead of a fresh release build
    #[arg(long, global = true, value_name = "FILE")]
    lapidary: Option<PathBuf>,
    /// Run only the comparisons whose name contains one of these, and neither suite
    filters: Vec<String>,
    /// How many times to run each side, except for loop kernels, which repeat as their time allows
    /// [default: 7 in comparisons, 3 in the suites]
    #[arg(long, global = true, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Draw the table of the textbook loop kernels as an SVG file
    #[arg(long, value_name = "FILE", conflicts_with = "filters")]
    chart: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Suite {
    /// Time only the loop kernels, against clang, Polly and OpenBLAS
    Loops(loops::Arguments),
    /// Time only compiled Python programs, against CPython and PyPy
    Python(python::Arguments),
}

pub fn run(Arguments { suite, lapidary, filters, rounds, chart }: &Arguments) -> Result<()> {
    let names = COMPARISONS.iter().map(|it| it.0).chain(OTHERS.iter().map(|it| it.0));
    let names: Vec<&str> = names.collect();
    let is_any_selected = names.iter().any(|name| is_selected(name, filters));
    ensure!(is_any_selected, "the comparisons are {}", names.join(", "));

    packages::install_missing()?;
    let lapidary = Lapidary::given_or_built(lapidary.as_deref(), Profile { release: true })?;
    let suite_rounds = rounds.unwrap_or(SUITE_ROUNDS);
    match suite {
        Some(Suite::Loops(arguments)) => return loops::run(&lapidary, arguments, suite_rounds),
        Some(Suite::Python(arguments)) => return python::run(&lapidary, arguments, suite_rounds),
        None => {}
    }
    let mut failures = compare_all(&lapidary, filters, rounds.unwrap_or(COMPARISON_ROUNDS))?;
    if filters.is_empty() {
        let all_loops = loops::Arguments::everything(chart.clone());
        failures.keep("loops", loops::run(&lapidary, &all_loops, suite_rounds));
        failures.keep("python", python::run(&lapidary, &Default::default(), suite_rounds));
    }
    failures.finish()
}

fn compare_all(lapidary: &Lapidary, filters: &[String], rounds: u32) -> Result<Failures> {
    let (cores, mut failures) = (std::thread::available_parallelism()?, Failures::default());
    println!("{cores} cores; medians of {rounds} rounds, with the range of the ratio");
    for (name, prepare) in COMPARISONS.iter().filter(|it| is_selected(it.0, filters)) {
        failures.keep(name, prepare(lapidary).and_then(|it| compare(name, &it, rounds)));
    }
    for (name, compare) in OTHERS.iter().filter(|it| is_selected(it.0, filters)) {
        failures.keep(name, compare(name, lapidary, rounds));
    }
    Ok(failures)
}
