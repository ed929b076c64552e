//! `lapidary opt` as a process of its own, for tools that must outlive its crashes and hangs.

use std::path::Path;
use std::process::Command;

use super::fault::{program, quote};
use super::flags::Flags;
use super::optimizer::Optimizer;
use super::report;
use crate::cli::failure::{Blame, Failure};
use crate::cli::format::Format;

/// The flags of `opt` that bear on its result.
#[derive(clap::Args)]
#[command(mut_args = hide_if_unused)]
pub(crate) struct RerunFlags {
    /// The format in which the test gets the module [default: that of the input]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Format>,
    #[command(flatten)]
    flags: Flags,
}

fn hide_if_unused(flag: clap::Arg) -> clap::Arg {
    let is_unused =
        flag.get_help_heading() == Some(report::HEADING) || flag.get_id() == "reproducer";
    if is_unused { flag.hide(true) } else { flag }
}

impl RerunFlags {
    pub(crate) fn name_passes(&self) -> bool {
        !self.flags.pipeline_text().is_empty()
    }

    pub(crate) fn jobs(&self) -> Option<usize> {
        self.flags.jobs.map(usize::from)
    }
}

pub(crate) struct Rerun {
    /// The pipeline that the flags ask for, with all its passes spelled out.
    pub(crate) pipeline: String,
    /// The format of the result.
    pub(crate) format: Format,
    flags: Vec<String>,
}

impl Rerun {
    pub(crate) fn new(
        RerunFlags { emit, flags }: RerunFlags,
        input: Format,
    ) -> Result<Self, Failure> {
        flags.require_one_pipeline()?;
        if let Some(flag) = &flags.replayed.report {
            return Err(Failure::new(Blame::Usage, format!("{flag} is a flag of `lapidary opt`")));
        }
        let mut words = flags.replayed.words.clone();
        words.extend(flags.verify_each.then(|| "--verify-each".to_owned()));
        let (optimizer, format) = Optimizer::new(flags)?.for_formats(input, emit)?;
        if format != input {
            words.push(format!("--emit={}", if format == Format::Llvm { "llvm" } else { "mlir" }));
        }
        Ok(Self { pipeline: optimizer.pipeline.to_string(), format, flags: words })
    }

    /// Runs a pipeline with no other flag.
    pub(crate) fn bare_command(input: &Path, pipeline: &str, output: &Path) -> Command {
        let mut command = Command::new(program());
        command.arg("opt").arg(input).arg(format!("--passes={pipeline}")).arg("-o").arg(output);
        command.arg("-j1");
        command
    }

    pub(crate) fn command(&self, input: &Path, pipeline: &str, output: &Path) -> Command {
        let mut command = Self::bare_command(input, pipeline, output);
        command.args(&self.flags);
        command
    }

    /// What a user types to do the same.
    pub(crate) fn typed(&self, input: &Path, pipeline: &str) -> String {
        let words = [input.display().to_string(), format!("--passes={pipeline}")];
        let words = words.iter().chain(&self.flags).map(|word| format!(" {}", quote(word)));
        format!("lapidary opt{}", words.collect::<String>())
    }
}
