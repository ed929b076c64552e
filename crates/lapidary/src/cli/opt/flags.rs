//! The flags that choose a pipeline and say how to run it. `lapidary cc` takes them after `-Xlapidary`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};

#[derive(Parser)]
#[command(name = "-Xlapidary", no_binary_name = true, args_override_self = true)]
pub(crate) struct Flags {
    /// Run a standard pipeline
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub(super) level: Option<String>,
    /// Run these passes instead, as in 'sroa,instcombine' or 'function(dce),globaldce'
    #[arg(long, short = 'p', value_name = "TEXT", visible_alias = "pass-pipeline")]
    pub(super) passes: Option<String>,
    /// Take the input for the whole program, of which only these globals are used from outside
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(super) internalize: Vec<String>,
    /// Use this many threads [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) jobs: Option<u16>,
    /// Optimize functions that are marked optnone too
    #[arg(long)]
    pub(super) ignore_optnone: bool,
    /// Run the verifier after each pass that changes something
    #[arg(long)]
    pub(super) verify_each: bool,
    /// Print what each pass counted to standard error
    #[arg(long)]
    pub(super) stats: bool,
    /// Write what each pass counted to a file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) stats_json: Option<PathBuf>,
    /// Print the time that each pass took to standard error
    #[arg(long)]
    pub(super) time_passes: bool,
    /// Print what passes did, and why they left code alone, to standard error
    #[arg(long)]
    pub(super) remarks: bool,
}

impl Flags {
    /// The text of the pipeline that the flags ask for.
    pub(super) fn pipeline_text(&self) -> String {
        let standard = self.level.as_ref().map(|level| format!("default<O{level}>"));
        self.passes.clone().or(standard).unwrap_or_default()
    }
}

/// Gives a second dash to the long flags of `opt` that have LLVM's single one.
pub(crate) fn accept_one_dash(arguments: &mut [OsString]) {
    let command = super::Arguments::command();
    let is_long = |name: &str| {
        let names = |flag: &clap::Arg| {
            flag.get_long() == Some(name)
                || flag.get_all_aliases().is_some_and(|all| all.contains(&name))
        };
        name == "help" || command.get_arguments().any(names)
    };
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        if let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-'))
            && is_long(flag.split('=').next().unwrap_or(flag))
        {
            *argument = format!("--{flag}").into();
        }
    }
}
