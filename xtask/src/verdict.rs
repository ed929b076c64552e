//! What becomes of one file in Lapidary's hands.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::judge::{Reading, is_mlir};
use crate::process::{Run, text};
use crate::workspace::Lapidary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// Exit status 1, with `file:line:column`.
    Refused,
    Changed,
    /// Any other failure, a hang included.
    Crashed,
    Invalid,
    CrashedOptimizing,
    InvalidOptimized,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Verdict::Same => "same",
            Verdict::Refused => "refused clearly",
            Verdict::Changed => "changed silently",
            Verdict::Crashed => "crashed",
            Verdict::Invalid => "invalid output",
            Verdict::CrashedOptimizing => "crashed when optimizing",
            Verdict::InvalidOptimized => "invalid output when optimizing",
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
pub fn check(lapidary: &Lapidary, input: &Path, optimize: bool) -> Result<Outcome> {
    let original = Reading::of(input).with_context(|| format!("judging {}", input.display()))?;
    let scratch = tempfile::tempdir()?;
    let (extension, level) = if is_mlir(input) { ("mlir", "-O2") } else { ("ll", "-O1") };
    let attempt = |name, flags: &[&str], crashed: Verdict, invalid: Verdict| {
        let output = scratch.path().join(format!("{name}.{extension}"));
        let ran = lapidary.opt(input, &output, flags).capture().map_err(|e| crashed.because(e))?;
        let stderr = text(&ran.stderr);
        match ran.status.code() {
            Some(0) => original.of_derived(&output).map_err(|error| invalid.because(error)),
            Some(1) if flags.is_empty() && names_a_place(&stderr, input) => {
                Err(Verdict::Refused.because(stderr))
            }
            _ => Err(crashed.because(format!("{}\n{}", stderr.trim(), ran.status))),
        }
    };
    let stages = || {
        let copy = attempt("copy", &[], Verdict::Crashed, Verdict::Invalid)?;
        if let Some(diff) = original.difference(&copy) {
            return Err(Verdict::Changed.because(diff));
        }
        if optimize {
            let flags = [level, "--verify-each"];
            attempt("optimized", &flags, Verdict::CrashedOptimizing, Verdict::InvalidOptimized)?;
        }
        Ok(())
    };
    Ok(stages().err().unwrap_or(Verdict::Same.because("")))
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
    fn verdict_on(script: &str) -> Verdict {
        let directory = tempfile::tempdir().unwrap();
        let input = directory.path().join("in.ll");
        fs::write(&input, "define i8 @f(i8 %x) {\n  %y = add nsw i8 %x, 1\n  ret i8 %y\n}\n")
            .unwrap();
        let stand_in = directory.path().join("lapidary");
        // Another process writes it: a handle of ours could leak into a fork and block the `exec`.
        std::process::Command::new("sh")
            .args(["-c", r#"printf '#!/bin/sh\nshift\n%s\n' "$1" >"$0" && chmod +x "$0""#])
            .arg(&stand_in)
            .arg(script)
            .show()
            .unwrap();
        check(&Lapidary(stand_in), &input, true).unwrap().verdict
    }

    #[test]
    fn each_kind_of_misbehaviour_is_told_apart() {
        let at_o1 = |script| format!(r#"cp "$1" "$3"; if [ "$4" = -O1 ]; then {script}; fi"#);
        for (script, expected) in [
            (r#"sed 's/$/ ; noted/' "$1" >"$3""#, Verdict::Same),
            (r#"echo "$1:2:3: no" >&2; exit 1"#, Verdict::Refused),
            (r#"echo "$1: no" >&2; exit 1"#, Verdict::Crashed),
            (r#"echo "$1:2:3: no" >&2; exit 70"#, Verdict::Crashed),
            (r#"sed 's/nsw//' "$1" >"$3""#, Verdict::Changed),
            (r#"sed 's/%x,/%y,/' "$1" >"$3""#, Verdict::Invalid),
            (&at_o1(r#"echo "$1:2:3: no" >&2; exit 1"#), Verdict::CrashedOptimizing),
            (&at_o1(r#"echo '!llvm.dbg.cu = !{!0} !0 = !{}' >>"$3""#), Verdict::InvalidOptimized),
        ] {
            assert_eq!(verdict_on(script), expected, "{script}");
        }
    }
}
