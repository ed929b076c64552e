//! Tests, conformance runs and benchmarks.

mod conformance;
mod judge;
mod process;
mod workspace;

use clap::Parser;

/// Tests, conformance runs and benchmarks for Lapidary.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Round-trip and optimize every file of a corpus, judged by LLVM
    Conformance(conformance::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(arguments) => conformance::run(&arguments),
    }
}
