//! One command that clang's driver would run.
//!
//! A compiler job has the shape `clang -cc1 FLAGS -o OUTPUT -x LANGUAGE INPUT`, with each flag in
//! the one spelling that the driver gives it.

use std::ffi::{OsStr, OsString};
use std::fs;

/// The actions that run LLVM's middle end.
const CODE_ACTIONS: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];

/// Flags followed by a word of the user's choosing, which may itself look like a flag.
const FLAGS_WITH_FREE_VALUES: [&str; 8] =
    ["-o", "-main-file-name", "-dependency-file", "-MT", "-D", "-I", "-include", "-mllvm"];

#[derive(Clone)]
pub(super) struct Job {
    pub(super) program: OsString,
    pub(super) args: Vec<OsString>,
}

impl Job {
    /// Each flag with its position.
    fn indexed_flags(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut is_value = false;
        self.args.iter().enumerate().filter_map(move |(at, arg)| {
            if std::mem::take(&mut is_value) {
                return None;
            }
            // A file name after `=` need not be UTF-8; the flag before it is.
            let flag = arg.as_encoded_bytes().utf8_chunks().next()?.valid();
            is_value = FLAGS_WITH_FREE_VALUES.contains(&flag);
            flag.starts_with('-').then_some((at, flag))
        })
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = &str> {
        self.indexed_flags().map(|(_, flag)| flag)
    }

    fn position(&self, wanted: &str) -> Option<usize> {
        self.indexed_flags().filter(|&(_, flag)| flag == wanted).last().map(|(at, _)| at)
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.position(flag).is_some()
    }

    /// The word after the last `flag`.
    pub(super) fn value(&self, flag: &str) -> Option<&OsStr> {
        self.args.get(self.position(flag)? + 1).map(OsString::as_os_str)
    }

    pub(super) fn output(&self) -> Option<&OsStr> {
        self.value("-o")
    }

    pub(super) fn input(&self) -> &OsStr {
        self.args.last().map_or(OsStr::new(""), OsString::as_os_str)
    }

    /// What diagnostics call the input.
    pub(super) fn source_name(&self) -> String {
        if self.input() == "-" { "<stdin>".to_owned() } else { self.input().display().to_string() }
    }

    pub(super) fn is_compiler(&self) -> bool {
        self.args.first().is_some_and(|arg| arg == "-cc1")
    }

    pub(super) fn runs_middle_end(&self) -> bool {
        self.is_compiler()
            && self.flags().any(|flag| CODE_ACTIONS.contains(&flag))
            && !self.has("-disable-llvm-passes")
    }

    /// Our nearest level.
    pub(super) fn optimization_level(&self) -> &'static str {
        match self.flags().filter_map(|flag| flag.strip_prefix("-O")).last() {
            None | Some("0") => "-O0",
            Some("" | "1" | "g") => "-O1",
            Some("2") => "-O2",
            Some("s") => "-Os",
            Some("z") => "-Oz",
            Some(_) => "-O3",
        }
    }

    /// The passes of that level which `-fno-vectorize` and `-fno-slp-vectorize` turn off.
    pub(super) fn disabled_passes(&self) -> impl Iterator<Item = &'static str> {
        let vectorizes = matches!(self.optimization_level(), "-O2" | "-O3" | "-Os");
        [("-vectorize-loops", "loop-vectorize"), ("-vectorize-slp", "slp-vectorizer")]
            .into_iter()
            .filter(move |(flag, _)| vectorizes && !self.has(flag))
            .map(|(_, pass)| pass)
    }

    /// Adds a flag to a compiler job.
    pub(super) fn with(mut self, flag: &str) -> Job {
        self.args.insert(1, flag.into());
        self
    }

    /// Removes the flags that `is_unwanted` picks, and as many words after each as `values`.
    pub(super) fn without(mut self, is_unwanted: impl Fn(&str) -> bool, values: usize) -> Job {
        let unwanted = self.indexed_flags().filter(|&(_, flag)| is_unwanted(flag));
        for at in unwanted.map(|(at, _)| at).collect::<Vec<_>>().into_iter().rev() {
            self.args.drain(at..self.args.len().min(at + 1 + values));
        }
        self
    }

    pub(super) fn with_action(self, action: &str) -> Job {
        self.without(|flag| CODE_ACTIONS.contains(&flag), 0).with(action)
    }

    pub(super) fn with_output(self, path: &OsStr) -> Job {
        let mut job = self.without(|flag| flag == "-o", 1);
        job.args.splice(1..1, ["-o".into(), path.to_owned()]);
        job
    }

    /// Standard input has a fixed name, so no temporary one can end up in the object.
    pub(super) fn reading_ir_from_stdin(mut self) -> Job {
        self.args.pop();
        let mut job = self.without(|flag| flag == "-x", 1);
        job.args.extend(["-x", "ir", "-"].map(OsString::from));
        job
    }

    /// After a failure, as clang's driver does, lest a build link the previous object.
    pub(super) fn remove_stale_output(&self) {
        let Some(output) = self.output().filter(|&output| output != "-") else { return };
        let is_plain_file = fs::symlink_metadata(output).is_ok_and(|metadata| metadata.is_file());
        let is_input = fs::canonicalize(output).ok() == fs::canonicalize(self.input()).ok();
        if is_plain_file && !is_input {
            let _ = fs::remove_file(output);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(args: &str) -> Job {
        Job { program: "clang".into(), args: args.split(' ').map(OsString::from).collect() }
    }

    #[test]
    fn each_level_of_clang_has_one_of_ours() {
        for (flags, level) in [
            ("-cc1", "-O0"),
            ("-O3 -O0", "-O0"),
            ("-Og", "-O1"),
            ("-Os", "-Os"),
            ("-Oz", "-Oz"),
            ("-Ofast", "-O3"),
            ("-O9", "-O3"),
        ] {
            assert_eq!(job(flags).optimization_level(), level, "{flags}");
        }
    }

    #[test]
    fn a_value_is_not_taken_for_a_flag() {
        let preprocess = job("-cc1 -E -O1 -MT -O3 -o -S -x c a.c");
        assert!(!preprocess.runs_middle_end());
        assert_eq!(preprocess.optimization_level(), "-O1");
    }
}
