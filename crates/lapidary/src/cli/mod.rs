//! The command line, as a library function.

mod failure;
mod opt;

use std::panic;
use std::process::ExitCode;

use clap::Parser;

use failure::{Blame, Failure};

/// An optimizing middle end for LLVM IR.
#[derive(Parser)]
#[command(name = "lapidary", version)]
enum Command {
    /// Optimize a file of IR
    Opt(opt::Arguments),
}

/// Runs the `lapidary` command on the arguments of this process.
///
/// The exit status is 0 for success, 1 for bad input, 2 for bad usage and 70 for a fault in
/// Lapidary.
pub fn main() -> ExitCode {
    let outcome = panic::catch_unwind(run).unwrap_or_else(|_| {
        Err(Failure::new(Blame::Lapidary, "this is a bug in Lapidary; please report it"))
    });
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Failure> {
    match Command::parse() {
        Command::Opt(arguments) => opt::run(arguments),
    }
}
