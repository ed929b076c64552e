//! Finding the pass that has a bug, and leaving a file that shows it.
//!
//! Nothing is copied or checked beforehand. Passes are deterministic and the input's text is still
//! at hand, so after a fault the pipeline runs again, with the verifier after each pass.

use std::env;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use lapidary_ir::{Diagnostic, Module};
use lapidary_mlir::ReadOptions;
use lapidary_os::files;
use lapidary_pass::{Log, PassError, PassResult, Pipeline, VerifyEach};

use super::flags::Flags;
use crate::cli::failure::{Blame, Failure};
use crate::cli::format::Format;
use crate::cli::input::Source;
use crate::messages::render_each;

/// Checks what a pipeline has left.
pub(super) fn verify(module: &Module) -> PassResult {
    let verdict = catch_unwind(AssertUnwindSafe(|| lapidary_ir::verify_module(module)));
    verdict.unwrap_or_else(|_| Err(Diagnostic::new(None, "the verifier panicked"))).map_err(
        |fault| {
            let message = format!("the passes left invalid IR: {fault}");
            PassError::fault(Diagnostic { message, ..fault })
        },
    )
}

/// A word that a shell reads as `word`.
pub(super) fn quote(word: &str) -> String {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:,+".contains(&byte)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// This executable, under a name that does not make it a compiler driver.
pub(super) fn program() -> String {
    let Ok(mut path) = env::current_exe() else { return "lapidary".to_owned() };
    if path.file_stem().is_some_and(|stem| stem == "lapidary-cc" || stem == "lapidary-c++") {
        path.set_file_name("lapidary");
    }
    path.display().to_string()
}

/// A run that failed.
pub(super) struct Case<'a> {
    pub(super) flags: &'a Flags,
    pub(super) pipeline: &'a Pipeline,
    pub(super) source: &'a Source,
    pub(super) options: &'a ReadOptions<'a>,
    /// Whether optimizations were left out, so that another run would be a different one.
    pub(super) is_limited: bool,
}

impl Case<'_> {
    /// What to tell the user. `load` gives the module as it was before the pipeline.
    pub(super) fn failure(
        &self,
        error: Box<PassError>,
        load: impl FnOnce() -> Result<Module, Failure>,
    ) -> Failure {
        let describe = |error: &PassError| render_each(error, |it| self.source.render(it));
        if !error.is_fault {
            return Failure::rendered(Blame::Input, describe(&error));
        }
        let error = self.first_fault(load).unwrap_or(error);
        let note = match self.leave_reproducer(&error) {
            Ok(command) => {
                format!("this is a bug, and not your input's; replay it with\n  {command}")
            }
            Err(cause) => format!("this is a bug, and no reproducer could be written: {cause}"),
        };
        Failure::rendered(Blame::Lapidary, describe(&error)).with_note(&note)
    }

    /// A pass that panics may only have tripped over what an earlier one broke.
    fn first_fault(
        &self,
        load: impl FnOnce() -> Result<Module, Failure>,
    ) -> Option<Box<PassError>> {
        if self.flags.verify_each || self.flags.check_each || self.is_limited {
            return None;
        }
        let mut settings = self.flags.settings();
        settings.instruments.push(Box::new(VerifyEach));
        self.pipeline.run_on(&mut load().ok()?, &settings, &mut Log::default()).err()
    }

    fn command(&self, files: &[PathBuf]) -> String {
        let files = files.iter().map(|file| file.display().to_string());
        let words = [program(), "opt".to_owned()].into_iter().chain(files);
        let ours = [format!("--passes={}", self.pipeline), "--verify-each".to_owned()];
        let words = words.chain(ours).chain(self.flags.replayed.words.iter().cloned());
        words.map(|word| quote(&word) + " ").collect::<String>() + "--disable-output"
    }

    /// Writes the input with the command at its end, where it moves no line, and returns the command.
    fn leave_reproducer(&self, error: &PassError) -> io::Result<String> {
        let (extension, comment) =
            if self.source.format() == Format::Mlir { (".mlir", "//") } else { (".ll", ";") };
        let path: PathBuf = match &self.flags.reproducer {
            Some(path) => path.clone(),
            None => {
                let mut builder = tempfile::Builder::new();
                builder.prefix("lapidary-reproducer-").suffix(extension).tempfile()?.keep()?.1
            }
        };
        let mut files = vec![std::path::absolute(&path)?];
        for (index, linked) in self.source.linked.iter().enumerate() {
            let beside = files[0].with_extension(format!("{}.ll", index + 2));
            files::write(&beside, &*linked.text())?;
            files.push(beside);
        }
        let command = self.command(&files);
        let part = self.options.range.clone().unwrap_or(0..self.source.len);
        let mut file = self.source.text()[part].to_vec();
        let version = env!("CARGO_PKG_VERSION");
        let footer = format!("\nIn Lapidary {version}, {error}\nReplay it with\n  {command}");
        for line in footer.lines() {
            write!(file, "\n{}", format!("{comment} {line}").trim_end())?;
        }
        writeln!(file)?;
        files::write(&path, file)?;
        Ok(command)
    }
}
