//! `cargo xtask bench`: Lapidary against LLVM, side by side, once the outputs are known to be right.

mod comparisons;
mod kernels;
mod loops;
mod manager;
mod measure;
mod middle_end;
mod python;
mod reducers;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::workspace::{Lapidary, Profile};
use crate::{is_selected, packages};
use comparisons::{COMPARISONS, Comparison, Figure};
use measure::Spread;

type Compare = fn(&str, &Lapidary, u32) -> Result<()>;

/// The comparisons that measure and print in a way of their own.
const OTHERS: &[(&str, Compare)] = &[
    ("sqlite-100-no-op-passes", manager::no_op_passes),
    ("sqlite-two-cores", manager::two_cores),
    ("csmith-reduce", reducers::compare),
];

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    suite: Option<Suite>,
    /// Measure this executable instead of a fresh release build
    #[arg(long, global = true, value_name = "FILE")]
    lapidary: Option<PathBuf>,
    /// Run only the comparisons whose name contains one of these
    filters: Vec<String>,
    /// How many times to run each side
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(clap::Subcommand)]
enum Suite {
    /// Time the loop kernels against clang, Polly and OpenBLAS
    Loops(loops::Arguments),
    /// Time compiled Python programs against CPython and PyPy
    Python(python::Arguments),
}

pub fn run(Arguments { suite, lapidary, filters, rounds }: &Arguments) -> Result<()> {
    let prepare_tools = || {
        packages::install_missing()?;
        Lapidary::given_or_built(lapidary.as_deref(), Profile { release: true })
    };
    if let Some(Suite::Loops(arguments)) = suite {
        return loops::run(&prepare_tools()?, arguments);
    }
    if let Some(Suite::Python(arguments)) = suite {
        return python::run(&prepare_tools()?, arguments);
    }
    let selected: Vec<_> =
        COMPARISONS.iter().filter(|(name, _)| is_selected(name, filters)).collect();
    let names = COMPARISONS.iter().map(|it| it.0).chain(OTHERS.iter().map(|it| it.0));
    let names: Vec<&str> = names.collect();
    let is_any_selected = names.iter().any(|name| is_selected(name, filters));
    ensure!(is_any_selected, "the comparisons are {}", names.join(", "));

    let lapidary = prepare_tools()?;
    let cores = std::thread::available_parallelism()?;
    println!("{cores} cores; medians of {rounds} rounds, with the range of the ratio");
    for (name, prepare) in selected {
        prepare(&lapidary)
            .and_then(|comparison| compare(name, &comparison, *rounds))
            .context(name)?;
    }
    for (name, compare) in OTHERS.iter().filter(|it| is_selected(it.0, filters)) {
        compare(name, &lapidary, *rounds).context(name)?;
    }
    Ok(())
}

fn compare(name: &str, comparison: &Comparison, rounds: u32) -> Result<()> {
    let Comparison { ours, theirs, rival, check } = comparison;
    // This round also warms the file cache.
    measure::interleave(ours, theirs, 1)?;
    let figures = check()?;
    let pairs = measure::interleave(ours, theirs, rounds)?;

    println!("\n{name:<26}{:>12}{rival:>12}", "lapidary");
    let seconds = [0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side].seconds)).median);
    let speedup = Spread::of(pairs.iter().map(|[ours, theirs]| theirs.seconds / ours.seconds));
    print_row("seconds", seconds, 3, speedup, "as fast");

    let peaks =
        [0, 1].map(|side| Spread::of(pairs.iter().map(|pair| pair[side].peak_megabytes)).median);
    let growth = pairs.iter().map(|[ours, theirs]| ours.peak_megabytes / theirs.peak_megabytes);
    print_row("peak megabytes", peaks, 0, Spread::of(growth), "as much");

    for Figure { name, ours, theirs } in figures {
        let ratio = ours as f64 / theirs as f64;
        println!("  {name:<24}{ours:>12}{theirs:>12}{ratio:>9.2}× as many");
    }
    Ok(())
}

fn print_row(name: &str, [ours, theirs]: [f64; 2], decimals: usize, ratio: Spread, sense: &str) {
    let Spread { least, median, greatest } = ratio;
    println!(
        "  {name:<24}{ours:>12.decimals$}{theirs:>12.decimals$}{median:>9.2}× {sense} \
         ({least:.2} to {greatest:.2})"
    );
}
