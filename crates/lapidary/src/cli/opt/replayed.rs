//! Flags as words again, for the commands that repeat a run.

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory};

use super::flags::Flags;
use super::report;

/// The flags, as they were given, that the command of a reproducer repeats.
pub(super) struct Replayed {
    pub(super) words: Vec<String>,
    /// One of the flags that ask for a report, which are not among them.
    pub(super) report: Option<String>,
}

impl Replayed {
    /// The printed pipeline takes the place of these, or the reproducer has no use for them.
    const LEFT_OUT: [&str; 8] = [
        "level",
        "passes",
        "disable_pass",
        "pass_option",
        "insert",
        "jobs",
        "verify_each",
        "reproducer",
    ];
}

impl clap::FromArgMatches for Replayed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (mut words, mut report) = (Vec::new(), None);
        for flag in Flags::command().get_arguments() {
            let id = flag.get_id().as_str();
            if Self::LEFT_OUT.contains(&id)
                || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            let long = flag.get_long().map(|long| format!("--{long}"));
            let name =
                long.or(flag.get_short().map(|short| format!("-{short}"))).unwrap_or_default();
            if flag.get_help_heading() == Some(report::HEADING) {
                report = Some(name);
            } else if flag.get_action().takes_values() {
                let values = matches.get_raw(id).into_iter().flatten();
                words.extend(values.map(|value| format!("{name}={}", value.display())));
            } else {
                words.push(name);
            }
        }
        Ok(Self { words, report })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

impl clap::Args for Replayed {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}
