//! The command line, as a library function.

mod about;
mod bisect;
mod cc;
mod colour;
mod explain;
mod failure;
mod format;
mod input;
mod lines;
mod opt;
mod output;
mod passes;
mod plugins;
#[cfg(feature = "python")]
mod python;
mod reduce;
mod run;
mod scratch;
mod trial;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::{env, panic};

use clap::Parser;

use crate::{Plugin, Toolbox};
use failure::{Blame, Failure};

/// The plugins of this executable.
static PLUGINS: OnceLock<Vec<Plugin>> = OnceLock::new();

const ENVIRONMENT_AND_STATUS: &str = "\
Environment:
  LAPIDARY_LLVM_BIN     The only directory to search for clang
  LAPIDARY_PLUGIN_PATH  The directories to search for plugins
  MAKEFLAGS             Names the jobserver that threads share
  NO_COLOR              Turns colour off
  CLICOLOR_FORCE        Turns colour on without a terminal

Exit status:
  0 success, 1 bad input, 2 bad usage, 70 a fault in Lapidary";

/// An optimizing middle end for LLVM IR, MLIR and Python
#[derive(Parser)]
#[command(name = "lapidary", version, after_long_help = ENVIRONMENT_AND_STATUS)]
enum Command {
    /// Optimize a file of IR
    Opt(Box<opt::Arguments>),
    /// List the passes and analyses, with their options and statistics
    Passes(passes::Arguments),
    /// Run a module on the reference interpreter
    Run(run::Arguments),
    /// Find the pass, and the function, after which a test fails
    Bisect(Box<bisect::Arguments>),
    /// Shrink a module and a pipeline while they still fail
    Reduce(Box<reduce::Arguments>),
    /// Say what is done to each loop nest, or why nothing is
    Explain(Box<explain::Arguments>),
    /// Compile Python to native code
    #[cfg(feature = "python")]
    #[command(subcommand)]
    Py(python::Arguments),
    /// Compile C as clang does, with Lapidary as the middle end
    Cc(cc::Arguments),
    /// Compile C++ as clang++ does, with Lapidary as the middle end
    #[command(name = "c++")]
    Cxx(cc::Arguments),
    /// Print a script with which a shell completes commands and flags
    Completions(about::Completions),
    /// Print the manual page, for `man -l -`
    Man(about::Manual),
    /// List every command, flag and choice, for the snapshot of them
    #[command(hide = true)]
    Spellings,
}

/// Runs the `lapidary` command on the arguments of this process.
///
/// An executable or a link named `lapidary-cc` or `lapidary-c++` runs that subcommand.
///
/// The exit status is 0 for success, 1 for bad input, 2 for bad usage and 70 for a fault in
/// Lapidary.
pub fn main() -> ExitCode {
    main_with(&[])
}

/// Runs the `lapidary` command as [`main`] does, with all that `plugins` add.
///
/// # Panics
/// If either has been called before.
pub fn main_with(plugins: &[Plugin]) -> ExitCode {
    PLUGINS.set(plugins.to_vec()).expect("a process has one command line");
    lapidary_os::threads::join_build();
    lapidary_os::interruption::watch();
    lapidary_pass::report_panics_as_errors();
    let outcome = panic::catch_unwind(run).unwrap_or_else(|_| {
        Err(Failure::new(Blame::Lapidary, "this is a bug in Lapidary; please report it"))
    });
    outcome.unwrap_or_else(Failure::report)
}

/// All that this executable is made of.
fn toolbox() -> Toolbox {
    let mut toolbox = Toolbox::standard();
    opt::viewers::register(&mut toolbox.passes);
    PLUGINS.get().into_iter().flatten().for_each(|&plugin| toolbox.add_plugin(plugin));
    toolbox
}

fn run() -> Result<ExitCode, Failure> {
    let command = match Command::try_parse_from(arguments()) {
        Ok(command) => command,
        // Answered here, since finding clang's version takes too long to do for every command.
        Err(question) if question.kind() == clap::error::ErrorKind::DisplayVersion => {
            return about::print_version().map(|()| ExitCode::SUCCESS);
        }
        Err(error) => error.exit(),
    };
    let done = match command {
        Command::Completions(arguments) => about::print_completions(arguments),
        Command::Man(arguments) => about::write_manual(arguments),
        Command::Spellings => about::print_spellings(),
        Command::Opt(arguments) => opt::run(*arguments),
        Command::Passes(arguments) => passes::run(&arguments),
        Command::Bisect(arguments) => bisect::run(*arguments),
        Command::Reduce(arguments) => reduce::run(*arguments),
        Command::Explain(arguments) => explain::run(*arguments),
        Command::Cc(arguments) => cc::run("clang", arguments),
        Command::Cxx(arguments) => cc::run("clang++", arguments),
        #[cfg(feature = "python")]
        Command::Py(arguments) => return python::run(arguments),
        Command::Run(arguments) => return run::run(arguments),
    };
    done.map(|()| ExitCode::SUCCESS)
}

fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    if let Some(subcommand) = implied_subcommand(&arguments) {
        arguments.splice(..1, ["lapidary".into(), subcommand.into()]);
    }
    if arguments.get(1).is_some_and(|it| it == "opt" || it == "bisect" || it == "reduce") {
        let flags = opt::accept_llvm_habits(&arguments[2..]);
        arguments.splice(2.., flags);
    }
    if arguments.get(1).is_some_and(|subcommand| subcommand == "explain") {
        let flags = explain::set_clangs_flags_apart(opt::accept_llvm_habits(&arguments[2..]));
        arguments.splice(2.., flags);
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
