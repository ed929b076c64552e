//! `lapidary opt`: reads a module, runs a pipeline on it and writes it back.

mod flags;
mod optimizer;
mod report;

use std::path::PathBuf;

use self::flags::Flags;
pub(super) use self::flags::accept_one_dash;
pub(super) use self::optimizer::Optimizer;
use self::optimizer::write_module;
use super::failure::{Blame, Failure};
use super::input::Source;
use super::output::{print, write_to};

#[derive(clap::Parser)]
#[command(args_override_self = true)]
pub(crate) struct Arguments {
    /// The file to optimize, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write the result, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Write no result
    #[arg(long)]
    disable_output: bool,
    /// Print the pipeline as text that --passes takes, and stop
    #[arg(long)]
    print_pipeline: bool,
    /// Accepted from habit: the result is always text
    #[arg(short = 'S')]
    _text: bool,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(arguments: Arguments) -> Result<(), Failure> {
    if let (Some(level), Some(passes)) = (&arguments.flags.level, &arguments.flags.passes) {
        let message = format!(
            "-O{level} and --passes exclude each other; write --passes='default<O{level}>,{passes}'"
        );
        return Err(Failure::new(Blame::Usage, message));
    }
    let optimizer = Optimizer::new(arguments.flags)?;
    if arguments.print_pipeline {
        return print(&format!("{}\n", optimizer.pipeline));
    }
    let source = Source::open(&arguments.input)?;
    optimizer.run(&source, |module| {
        // The process is about to end, and that frees a module much sooner than dropping it would.
        let module = std::mem::ManuallyDrop::new(module);
        if arguments.disable_output {
            Ok(())
        } else {
            write_to(&arguments.output, |out| write_module(&module, &source, out))
        }
    })
}
