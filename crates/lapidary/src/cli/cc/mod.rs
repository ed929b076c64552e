//! `lapidary cc` and `lapidary c++`: clang, with its middle end replaced.
//!
//! Clang's driver turns the command line into jobs, and we run them, splitting each job that
//! generates code around our pipeline. No table of clang's options is needed, and none is lost:
//! both halves get the flags of the whole.

mod arguments;
mod delegation;
mod job;
mod plan;
mod runner;
mod threads;
mod unit;
mod words;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};

use lapidary_toolchain::find_llvm_tool;

use super::failure::{Failure, write_to_stderr};
use arguments::Invocation;
use job::Job;
use plan::Plan;
use runner::Runner;
use unit::Unit;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Arguments {
    /// Clang's arguments, and `-Xlapidary FLAG` for each flag of `lapidary opt`
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

/// Stands in for `driver`, which is `clang` or `clang++`.
pub(crate) fn run(driver: &str, Arguments { arguments }: Arguments) -> Result<(), Failure> {
    let invocation = Invocation::parse(arguments)?;
    let mut clang =
        Job { program: find_llvm_tool(driver)?.into(), args: invocation.for_clang.clone() };
    let runner = Runner::new()?;

    let mut plan = Plan::of(&clang, &runner)?;
    if let Some(Plan { jobs, .. }) = plan.as_ref().filter(|_| invocation.is_parallel())
        && let Some(linking) = threads::with_runtime(&clang, jobs, &runner)?
    {
        plan = Plan::of(&linking, &runner)?;
        clang = linking;
    }
    let Some(plan) = plan.filter(|plan| plan.jobs.iter().any(Job::runs_middle_end)) else {
        runner.run(&clang)?;
        if clang.has("--version") {
            // Last, because build systems identify a compiler by the first lines.
            let _ = writeln!(io::stdout(), "Middle end: Lapidary {}", env!("CARGO_PKG_VERSION"));
        }
        return Ok(());
    };
    if plan.jobs.iter().any(delegation::offloads) {
        for job in plan.jobs.iter().filter(|job| job.runs_middle_end()).take(1) {
            delegation::announce(job, "offloading needs LLVM's passes");
        }
        return runner.run(&clang);
    }
    write_to_stderr(&plan.messages);
    run_jobs(&plan.jobs, &invocation, &runner.echoing(invocation.is_verbose()))
}

/// As in clang, a failure stops only the jobs that depend on it, so all sources are diagnosed.
fn run_jobs(jobs: &[Job], invocation: &Invocation, runner: &Runner) -> Result<(), Failure> {
    let mut outcome = Ok(());
    let mut missing_files: Vec<&OsStr> = Vec::new();
    for job in jobs {
        if job.args.iter().any(|arg| missing_files.contains(&arg.as_os_str())) {
            missing_files.extend(job.output());
            continue;
        }
        let result = if job.runs_middle_end() {
            Unit { job, invocation, runner }.compile()
        } else {
            runner.run(job)
        };
        if let Err(failure) = result {
            if !failure.is_the_systems {
                job.remove_stale_output();
            }
            missing_files.extend(job.output());
            outcome = outcome.and(Err(failure.printed()));
        }
    }
    outcome
}
