//! What becomes of one file in Lapidary's hands.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::judge::{Reading, is_mlir};
use crate::process::{Run, text};
use crate::workspace::Lapidary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// The same, but the lowering names an op that it cannot lower.
    NotLowered,
    /// Exit status 1, with `file:line:column`.
    Refused,
    Changed,
    /// Any other failure, a hang included.
    Crashed,
    Invalid,
    CrashedOptimizing,
    InvalidOptimized,
    LostInGeneric,
    BadlyLowered,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Verdict::Same => "same",
            Verdict::NotLowered => "same, and refused clearly by the lowering",
            Verdict::Refused => "refused clearly",
            Verdict::Changed => "changed silently",
            Verdict::Crashed => "crashed",
            Verdict::Invalid => "invalid output",
            Verdict::CrashedOptimizing => "crashed when optimizing",
            Verdict::InvalidOptimized => "invalid output when optimizing",
            Verdict::LostInGeneric => "lost in MLIR's generic syntax",
            Verdict::BadlyLowered => "badly lowered",
        })
    }
}

pub struct Outcome {
    pub verdict: Verdict,
    /// A diagnostic or a diff.
    pub evidence: String,
}

impl Verdict {
    fn because(self, evidence: impl fmt::Display) -> Outcome {
        Outcome { verdict: self, evidence: evidence.to_string() }
    }
}

/// Fails only when no verdict is possible, as when LLVM rejects the input itself.
pub fn check(lapidary: &Lapidary, input: &Path, levels: &[&str]) -> Result<Outcome> {
    let original = Reading::of(input).with_context(|| format!("judging {}", input.display()))?;
    let trial = Trial { lapidary, input, original, scratch: tempfile::tempdir()? };
    Ok(trial.stages(levels).err().unwrap_or(Verdict::Same.because("")))
}

/// Fills the cache, so that `--verify-analyses` also covers the analyses that no pass asks for.
const ALL_ANALYSES: &str = "--insert=start:require<all>";

/// What a stage gives, unless it settles the verdict.
type Stage<T = ()> = Result<T, Outcome>;

struct Trial<'a> {
    lapidary: &'a Lapidary,
    input: &'a Path,
    original: Reading,
    scratch: TempDir,
}

impl Trial<'_> {
    fn stages(&self, levels: &[&str]) -> Stage {
        let is_mlir = is_mlir(self.input);
        let extension = if is_mlir { "mlir" } else { "ll" };
        let copy = self.run(self.input, extension, &[], Verdict::Crashed, Verdict::Refused)?;
        self.is_unchanged(&copy, Verdict::Invalid, Verdict::Changed)?;
        self.through_generic_syntax(extension)?;
        for &level in levels {
            let flags = [level, "--verify-each", "--verify-analyses", ALL_ANALYSES];
            let crashed = Verdict::CrashedOptimizing;
            let optimized = self.run(self.input, extension, &flags, crashed, crashed)?;
            self.read(&optimized, Verdict::InvalidOptimized)?;
        }
        if is_mlir {
            self.lower(&[])?;
        }
        levels.last().filter(|_| is_mlir).map_or(Ok(()), |&level| self.lower(&[level]))
    }

    /// Any module can be written in MLIR's generic syntax and read back.
    fn through_generic_syntax(&self, extension: &str) -> Stage {
        let (flags, lost) = (["--emit=mlir", "--mlir-print-op-generic"], Verdict::LostInGeneric);
        let generic = self.run(self.input, "generic.mlir", &flags, lost, lost)?;
        self.read(&generic, lost)?;
        let emit = if is_mlir(self.input) { "--emit=mlir" } else { "--emit=llvm" };
        self.is_unchanged(&self.run(&generic, extension, &[emit], lost, lost)?, lost, lost)
    }

    fn lower(&self, level: &[&str]) -> Stage {
        let (flags, bad) =
            ([&["--emit=llvm", "--verify-each"], level].concat(), Verdict::BadlyLowered);
        let lowered = self.run(self.input, "ll", &flags, bad, Verdict::NotLowered);
        let is_unexplained = |outcome: &Outcome| !outcome.evidence.contains("cannot lower '");
        let lowered = lowered
            .map_err(|it| if is_unexplained(&it) { bad.because(it.evidence) } else { it })?;
        self.read(&lowered, bad).map(drop)
    }

    /// Runs `lapidary opt`. Exit status 1 with a place in the input is `refused`.
    fn run(
        &self,
        input: &Path,
        extension: &str,
        flags: &[&str],
        crashed: Verdict,
        refused: Verdict,
    ) -> Stage<PathBuf> {
        let output = self.scratch.path().join(format!("output.{extension}"));
        let ran =
            self.lapidary.opt(input, &output, flags).capture().map_err(|e| crashed.because(e))?;
        let stderr = text(&ran.stderr);
        match ran.status.code() {
            Some(0) => Ok(output),
            Some(1) if names_a_place(&stderr, input) => Err(refused.because(stderr)),
            _ => Err(crashed.because(format!("{}\n{}", stderr.trim(), ran.status))),
        }
    }

    fn read(&self, output: &Path, invalid: Verdict) -> Stage<Reading> {
        self.original.of_derived(output).map_err(|error| invalid.because(error))
    }

    fn is_unchanged(&self, output: &Path, invalid: Verdict, changed: Verdict) -> Stage {
        let difference = self.original.difference(&self.read(output, invalid)?);
        difference.map_or(Ok(()), |diff| Err(changed.because(diff)))
    }
}

fn names_a_place(diagnostic: &str, file: &Path) -> bool {
    let starts_with_digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    diagnostic.split(&format!("{}:", file.display())).skip(1).any(|place| {
        place
            .split_once(':')
            .is_some_and(|(line, rest)| line.parse::<u32>().is_ok() && starts_with_digit(rest))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The verdict on a shell script in Lapidary's place: `$1` is the input and `$3` the output.
    fn verdict_on(name: &str, source: &str, script: &str) -> Verdict {
        let directory = tempfile::tempdir().unwrap();
        let input = directory.path().join(name);
        fs::write(&input, source).unwrap();
        let stand_in = directory.path().join("lapidary");
        // Another process writes it: a handle of ours could leak into a fork and block the `exec`.
        std::process::Command::new("sh")
            .args(["-c", r#"printf '#!/bin/sh\nshift\n%s\n' "$1" >"$0" && chmod +x "$0""#])
            .arg(&stand_in)
            .arg(script)
            .show()
            .unwrap();
        check(&Lapidary(stand_in), &input, &["-O1"]).unwrap().verdict
    }

    #[test]
    fn each_kind_of_misbehaviour_is_told_apart() {
        let source = "define i8 @f(i8 %x) {\n  %y = add nsw i8 %x, 1\n  ret i8 %y\n}\n";
        // Its MLIR is the input in comments.
        let emit = r#"case "$4" in *mlir) sed 's|^|//|' "$1";; *) sed 's|^//||' "$1";; esac >"$3""#;
        let given = |flag, script| format!(r#"{emit}; if [ "$4" = {flag} ]; then {script}; fi"#);
        let at_o1 = |script| given("-O1", script);
        for (script, expected) in [
            (&*given("''", r#"sed -i 's/$/ ; noted/' "$3""#), Verdict::Same),
            (&given("--emit=mlir", r#"sed -i 's/nsw//' "$3""#), Verdict::LostInGeneric),
            (r#"echo "$1:2:3: no" >&2; exit 1"#, Verdict::Refused),
            (r#"echo "$1: no" >&2; exit 1"#, Verdict::Crashed),
            (r#"echo "$1:2:3: no" >&2; exit 70"#, Verdict::Crashed),
            (r#"sed 's/nsw//' "$1" >"$3""#, Verdict::Changed),
            (r#"sed 's/%x,/%y,/' "$1" >"$3""#, Verdict::Invalid),
            (&at_o1(r#"echo "$1:2:3: no" >&2; exit 1"#), Verdict::CrashedOptimizing),
            (&at_o1(r#"echo '!llvm.dbg.cu = !{!0} !0 = !{}' >>"$3""#), Verdict::InvalidOptimized),
        ] {
            assert_eq!(verdict_on("in.ll", source, script), expected, "{script}");
        }
    }

    #[test]
    fn a_lowering_is_valid_or_refused_by_name() {
        for (script, expected) in [
            (r#"echo 'declare void @f()' >"$3""#, Verdict::Same),
            (r#"echo "$1:1:1: cannot lower 'a.b'" >&2; exit 1"#, Verdict::NotLowered),
            (r#"echo "$1:1:1: no" >&2; exit 1"#, Verdict::BadlyLowered),
            ("true", Verdict::BadlyLowered),
        ] {
            let script = format!(r#"cp "$1" "$3"; if [ "$4" = --emit=llvm ]; then {script}; fi"#);
            assert_eq!(verdict_on("in.mlir", "module {}", &script), expected, "{script}");
        }
    }
}
