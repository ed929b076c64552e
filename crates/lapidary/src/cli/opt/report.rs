//! What a run tells besides its result: IR between passes, remarks, statistics, times and a trace.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::ColorChoice;
use lapidary_pass::{Activity, Log, Passes, Remark, Settings};

use super::flags::misuse;
use super::page::Page;
use super::print_ir::{Changes, PrintIr};
use super::trace;
use crate::cli::failure::{Failure, write_to_stderr};
use crate::cli::input::Source;
use crate::cli::lines::Lines;
use crate::cli::output::write_to;

pub(super) const HEADING: &str = "Reports (text goes to standard error)";

/// What a list of passes holds to name them all.
const ALL: &str = "all";

#[derive(Clone, clap::Args)]
#[command(next_help_heading = HEADING)]
pub(super) struct ReportFlags {
    /// Print the IR before these passes, or before all
    #[arg(long, value_name = "PASSES", value_delimiter = ',', alias = "print-before-all")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = ALL)]
    print_before: Vec<String>,
    /// Print the IR after these passes, or after all
    #[arg(long, value_name = "PASSES", value_delimiter = ',', alias = "print-after-all")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = ALL)]
    print_after: Vec<String>,
    /// Print what each pass changes
    #[arg(long, value_name = "HOW")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "diff")]
    print_changed: Option<Changes>,
    /// Print what these passes, or all, did and why they left code alone
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = ALL)]
    remarks: Vec<String>,
    /// Print IR, changes and remarks only for these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',', visible_alias = "filter-functions")]
    filter_print_funcs: Vec<String>,
    /// Print changes only for these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', requires = "print_changed")]
    filter_passes: Vec<String>,
    /// When to colour changes
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Print what each pass counted
    #[arg(long)]
    stats: bool,
    /// Write what each pass counted to a file, as JSON
    #[arg(long, value_name = "FILE")]
    stats_json: Option<PathBuf>,
    /// Print the time that each pass and analysis took
    #[arg(long)]
    time_passes: bool,
    /// Write a trace of the run to a file, for Chrome's or Perfetto's viewer
    #[arg(long, value_name = "FILE", alias = "time-trace-file")]
    trace: Option<PathBuf>,
    /// Write a web page that tells all of the run, as DIR/index.html
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

/// Some passes or functions, by name.
#[derive(Clone)]
pub(super) enum Selection {
    All,
    Only(Vec<String>),
}

impl Selection {
    fn of_passes(flag: &str, names: &[String], passes: &Passes) -> Result<Self, Failure> {
        let resolve = |name: &String| {
            passes.resolve(name).map(str::to_owned).map_err(|error| misuse(flag, name, &error))
        };
        let resolved = names.iter().filter(|&name| name != ALL).map(resolve);
        let resolved = resolved.collect::<Result<_, _>>()?;
        Ok(if names.iter().any(|name| name == ALL) { Self::All } else { Self::Only(resolved) })
    }

    fn or_all(self) -> Self {
        if self.is_empty() { Self::All } else { self }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Only(names) if names.is_empty())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        // A function in a nested MLIR module is told from its namesakes by what follows this.
        let local = name.rsplit_once(" at ").map_or(name, |(local, _)| local);
        match self {
            Self::All => true,
            Self::Only(names) => names.iter().any(|selected| selected == name || selected == local),
        }
    }
}

/// The steps of the whole command, by the clock on the wall.
pub(super) struct Stages {
    pub(super) started: Instant,
    /// Each with its start and its length.
    pub(super) finished: Vec<(&'static str, Instant, Duration)>,
}

impl Stages {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), finished: Vec::new() }
    }

    pub(super) fn finish(&mut self, name: &'static str) {
        let started = self.finished.last().map_or(self.started, |last| last.1 + last.2);
        self.finished.push((name, started, started.elapsed()));
    }
}

/// The reports that were asked for.
pub(super) struct Reports {
    flags: ReportFlags,
    remarks: Selection,
    functions: Selection,
    pub(super) page: Option<Page>,
}

fn is_coloured(choice: ColorChoice) -> bool {
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => crate::cli::colour::suits(&io::stderr()),
    }
}

impl Reports {
    /// Also turns on in `settings` what they need.
    pub(super) fn new(
        flags: &ReportFlags,
        passes: &Passes,
        settings: &mut Settings,
    ) -> Result<Self, Failure> {
        let select = |flag, names| Selection::of_passes(flag, names, passes);
        let functions = flags.filter_print_funcs.iter().map(|name| name.trim_start_matches('@'));
        let functions = Selection::Only(functions.map(str::to_owned).collect()).or_all();
        let printer = PrintIr {
            before: select("--print-before", &flags.print_before)?,
            after: select("--print-after", &flags.print_after)?,
            changes: flags.print_changed,
            changers: select("--filter-passes", &flags.filter_passes)?.or_all(),
            functions: functions.clone(),
            is_coloured: is_coloured(flags.color),
        };
        if !printer.before.is_empty() || !printer.after.is_empty() || printer.changes.is_some() {
            settings.instruments.push(Box::new(printer));
        }
        let remarks = select("--remarks", &flags.remarks)?;
        settings.remarks = !remarks.is_empty();
        settings.statistics = flags.stats || flags.stats_json.is_some();
        settings.timing = flags.time_passes;
        settings.tracing = flags.trace.is_some();
        let page = flags.report.as_ref().map(|it| Page::new(it, functions.clone(), settings));
        Ok(Self { flags: flags.clone(), remarks, functions, page })
    }

    /// Prints what passes and instruments wrote. A remark that has no place in a source program
    /// gets the one in the IR's text.
    pub(super) fn print_text(&self, log: &Log, source: &Source) {
        let mut files: HashMap<&str, Lines> = HashMap::new();
        let show = |remark: &Remark| {
            let is_wanted = remark.function.as_ref().is_none_or(|name| self.functions.has(name));
            match source.locate(remark.origin) {
                _ if !is_wanted || !self.remarks.has(remark.pass) => String::new(),
                (file, Some(origin)) if remark.location.is_none() => {
                    let lines = files.entry(&file.name).or_insert_with(|| Lines::new(file.text()));
                    let (line, column) = lines.locate(origin);
                    format!("{}:{line}:{column}: {remark}\n", file.name)
                }
                _ => format!("{remark}\n"),
            }
        };
        write_to_stderr(log.text_with(show));
    }

    /// Prints and writes what sums up a run.
    pub(super) fn finish(&self, log: &Log, stages: &Stages) -> Result<(), Failure> {
        if self.flags.stats {
            write_to_stderr(statistics(log));
        }
        if self.flags.time_passes {
            write_to_stderr(times(log, stages));
        }
        let write =
            |path: &Path, text: String| write_to(path, |out| Ok(out.write_all(text.as_bytes())?));
        self.flags.stats_json.iter().try_for_each(|path| write(path, statistics_json(log)))?;
        self.flags.trace.iter().try_for_each(|path| write(path, trace::json(log, stages)))
    }
}

fn statistics(log: &Log) -> String {
    let rows = log.statistics();
    let pass_width = rows.iter().map(|row| row.0.len()).max().unwrap_or(0);
    let lines = rows
        .iter()
        .map(|(pass, statistic, count)| format!("{count:>9} {pass:pass_width$} - {statistic}\n"));
    std::iter::once("Statistics\n".to_owned()).chain(lines).collect()
}

/// An object with a member for each pass, which has one for each statistic.
fn statistics_json(log: &Log) -> String {
    let mut passes = serde_json::json!({});
    for (pass, statistic, count) in log.statistics() {
        passes[pass][statistic] = count.into();
    }
    format!("{passes:#}\n")
}

fn times(log: &Log, stages: &Stages) -> String {
    let rows = log.times();
    let total = rows.iter().map(|row| row.time).sum::<Duration>();
    let total = total.as_secs_f64().max(f64::MIN_POSITIVE);
    let mut text = format!(
        "Time of passes, summed over threads\n{:>10} {:>6} {:>8}  pass\n",
        "seconds", "share", "runs"
    );
    for row in rows {
        let (seconds, runs, name) = (row.time.as_secs_f64(), row.runs, row.name);
        let share = 100.0 * seconds / total;
        let kind = if row.activity == Activity::Analysis { " (analysis)" } else { "" };
        text += &format!("{seconds:>10.4} {share:>5.1}% {runs:>8}  {name}{kind}\n");
    }
    text += "Elapsed time\n";
    for (stage, _, time) in &stages.finished {
        text += &format!("{:>10.4}  {stage}\n", time.as_secs_f64());
    }
    text
}
