//! Tests, conformance runs and benchmarks.

mod api;
mod bench;
mod check_install;
mod conformance;
mod debugging;
mod fuzz;
mod fuzz_readers;
mod install;
mod judge;
mod manual;
mod packages;
mod programs;
mod reference;
mod refinement;
mod scops;
mod test;
mod verdict;
mod workspace;

use std::process::ExitCode;

use clap::Parser;
use lapidary_harness::process;

/// Tests, conformance runs and benchmarks for Lapidary.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the tools that tests need, and run every test
    Test(test::Arguments),
    /// Round-trip and optimize every file of a corpus, judged by LLVM
    Conformance(conformance::Arguments),
    /// Compare random programs, after standard and random pipelines, with clang's
    Fuzz(fuzz::Arguments),
    /// Run cargo-fuzz on the readers of LLVM IR, MLIR, pipelines and JScop
    FuzzReaders(fuzz_readers::Arguments),
    /// Time Lapidary against LLVM, side by side
    Bench(bench::Arguments),
    /// Hold the API, flags, pass names and JSON to the snapshots in api/
    Api(api::Arguments),
    /// Write docs/passes.md from the declarations of the passes
    Reference,
    /// Install lapidary, lapidary-cc and lapidary-c++, with manual pages and completions
    Install(install::Arguments),
    /// Install from git and from packages, and try both outside the checkout
    CheckInstall(check_install::Arguments),
}

fn main() -> ExitCode {
    let succeeded = |()| ExitCode::SUCCESS;
    let outcome = match Task::parse() {
        Task::Test(arguments) => test::run(&arguments),
        Task::Conformance(arguments) => conformance::run(&arguments).map(succeeded),
        Task::Fuzz(arguments) => fuzz::run(&arguments).map(succeeded),
        Task::FuzzReaders(arguments) => fuzz_readers::run(&arguments).map(succeeded),
        Task::CheckInstall(arguments) => check_install::run(&arguments).map(succeeded),
        Task::Bench(arguments) => bench::run(&arguments).map(succeeded),
        Task::Api(arguments) => api::run(&arguments).map(succeeded),
        Task::Reference => reference::run().map(succeeded),
        Task::Install(arguments) => install::run(&arguments).map(succeeded),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Whether `name` is wanted: it contains one of the filters, or there are none.
fn is_selected(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}
