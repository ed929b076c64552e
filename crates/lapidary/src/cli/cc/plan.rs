//! Asks clang's driver what it would run.
//!
//! `-fdriver-only` with a log file is used rather than `-###`, which mixes the jobs with the
//! diagnostics and skips the driver's own outputs, such as `-MJ`.

use std::ffi::OsString;
use std::fs;
use std::process::Stdio;

use bstr::ByteSlice;

use super::job::Job;
use super::runner::Runner;
use super::words;
use crate::cli::failure::Failure;

const DRIVER_ONLY: &str = "-fdriver-only";

pub(super) struct Plan {
    pub(super) jobs: Vec<Job>,
    /// The driver's warnings and, under `-v`, its account of itself.
    pub(super) messages: Vec<u8>,
}

impl Plan {
    /// There is no plan when the driver would run nothing: it rejects the command line, answers a
    /// question such as `--version`, or was asked for a dry run.
    pub(super) fn of(clang: &Job, runner: &Runner) -> Result<Option<Plan>, Failure> {
        if clang.has("-###") || clang.has(DRIVER_ONLY) {
            return Ok(None);
        }
        let log = runner.scratch_file("jobs");
        // Clang appends to it, and may have been asked before.
        let _ = fs::remove_file(&log);
        let mut dry_run = clang.clone();
        dry_run.args.insert(0, DRIVER_ONLY.into());
        let finished = runner.capture(&dry_run, |command| {
            command.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
            // The files that pass between jobs are then private, and go when we do.
            command.env("TMPDIR", runner.scratch_directory());
            command.stdin(Stdio::null()).stdout(Stdio::null());
            Ok(())
        })?;
        if !finished.status.success() || !log.exists() {
            return Ok(None);
        }
        let log =
            fs::read(&log).map_err(|error| Failure::io("read clang's list of jobs", error))?;
        clean_compilation_database(clang)?;

        // Under `-v` the driver lists its jobs, which are not quite those that will run.
        let is_job = |line: &[u8]| line.starts_with(b" \"") || line.starts_with(b" (in-process)");
        let messages = finished.stderr.lines_with_terminator().filter(|line| !is_job(line));
        let jobs = words::split(&log).into_iter().filter_map(parse_job).collect();
        Ok(Some(Plan { jobs, messages: bstr::concat(messages) }))
    }
}

fn parse_job(line: Vec<OsString>) -> Option<Job> {
    let mut line = line.into_iter();
    let program = line.next().filter(|word| word != "[Logging" && word != "(in-process)")?;
    let mut args: Vec<OsString> = line.collect();
    for at in 1..args.len() {
        // These copy the driver's command line into the object.
        if args[at - 1] == "-record-command-line" || args[at - 1] == "-dwarf-debug-flags" {
            let recorded = args[at].as_encoded_bytes().replacen(format!(" {DRIVER_ONLY}"), "", 1);
            args[at] = words::from_bytes(recorded);
        }
    }
    Some(Job { program, args })
}

/// Takes our flag back out of the commands that `-MJ` has recorded.
fn clean_compilation_database(clang: &Job) -> Result<(), Failure> {
    let joined = || clang.flags().find_map(|flag| flag.strip_prefix("-MJ")).map(AsRef::as_ref);
    let Some(path) = clang.value("-MJ").or_else(joined) else { return Ok(()) };
    if !fs::metadata(path).is_ok_and(|metadata| metadata.is_file()) {
        return Ok(());
    }
    fs::read(path)
        .and_then(|entries| {
            lapidary_os::files::write(path, entries.replace(format!(" \"{DRIVER_ONLY}\","), ""))
        })
        .map_err(|error| Failure::io(format_args!("rewrite {}", path.display()), error))
}
