//! `lapidary opt`. There is no pipeline yet: the text passes through unchanged.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use clap::Parser;

use super::failure::{Blame, Failure};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The file to optimize
    input: PathBuf,
    /// Where to write the result
    #[arg(short)]
    output: PathBuf,
    /// Flags of the pipeline
    #[arg(allow_hyphen_values = true)]
    flags: Vec<OsString>,
}

pub(crate) fn run(Arguments { input, output, flags }: Arguments) -> Result<(), Failure> {
    let name = input.display().to_string();
    let ir = fs::read(&input).map_err(|error| Failure::io(format!("read {name}"), error))?;
    let ir = Optimizer::from_flags(&flags)?.run_on_text(&name, ir)?;
    fs::write(&output, ir)
        .map_err(|error| Failure::io(format!("write {}", output.display()), error))
}

/// A pipeline and its settings.
#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
pub(crate) struct Optimizer {
    #[arg(short = 'O')]
    level: Option<u8>,
    #[arg(short)]
    jobs: Option<usize>,
    #[arg(long)]
    verify_each: bool,
}

impl Optimizer {
    /// Takes the flags of `lapidary opt`, without input or output. The last `-O` counts.
    pub(crate) fn from_flags(flags: &[OsString]) -> Result<Optimizer, Failure> {
        Optimizer::try_parse_from(flags)
            .map_err(|error| Failure::rendered(Blame::Usage, error.to_string()))
    }

    /// Optimizes the text of a module, which diagnostics call `name`.
    pub(crate) fn run_on_text(&self, _name: &str, ir: Vec<u8>) -> Result<Vec<u8>, Failure> {
        Ok(ir)
    }
}
