//! The command line, as a library function.

mod cc;
mod failure;
mod format;
mod input;
mod opt;
mod output;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::{env, panic};

use clap::Parser;

use failure::{Blame, Failure};

/// An optimizing middle end for LLVM IR.
#[derive(Parser)]
#[command(name = "lapidary", version)]
enum Command {
    /// Optimize a file of IR
    Opt(Box<opt::Arguments>),
    /// Compile C as clang does, with Lapidary as the middle end
    Cc(cc::Arguments),
    /// Compile C++ as clang++ does, with Lapidary as the middle end
    #[command(name = "c++")]
    Cxx(cc::Arguments),
}

/// Runs the `lapidary` command on the arguments of this process.
///
/// An executable or a link named `lapidary-cc` or `lapidary-c++` runs that subcommand.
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
    match Command::parse_from(arguments()) {
        Command::Opt(arguments) => opt::run(*arguments),
        Command::Cc(arguments) => cc::run("clang", arguments),
        Command::Cxx(arguments) => cc::run("clang++", arguments),
    }
}

fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    if let Some(subcommand) = implied_subcommand(&arguments) {
        arguments.splice(..1, ["lapidary".into(), subcommand.into()]);
    }
    if arguments.get(1).is_some_and(|subcommand| subcommand == "opt") {
        opt::accept_one_dash(&mut arguments[2..]);
    }
    arguments
}

fn implied_subcommand(arguments: &[OsString]) -> Option<&'static str> {
    let (program, arguments) = arguments.split_first()?;
    // Given `CC="lapidary cc"`, the `cc` crate probes the compiler without the second word. Were
    // the probes to fail, it would quietly drop every optional flag.
    let is_probe = || {
        arguments.first().is_some_and(|first| first.as_encoded_bytes().starts_with(b"-"))
            && arguments.iter().any(|argument| argument == "-E" || argument == "-c")
    };
    match Path::new(program).file_stem()?.to_str()? {
        "lapidary-cc" => Some("cc"),
        "lapidary-c++" => Some("c++"),
        _ => is_probe().then_some("cc"),
    }
}
