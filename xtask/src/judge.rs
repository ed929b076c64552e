//! LLVM's opinion of a file of IR: whether it is valid, and whether it equals another.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use similar::TextDiff;

use crate::process::{Run, llvm, text};

const MLIR_FLAGS: [&str; 3] =
    ["--mlir-print-op-generic", "--allow-unregistered-dialect", "--mlir-disable-threading"];

pub fn is_mlir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "mlir")
}

/// A module that LLVM or MLIR has read and verified.
pub struct Reading {
    /// What `opt -S` printed, without the differences that carry no meaning.
    normal_form: String,
    /// `opt` only warns about some faults, such as broken debug information.
    warnings: String,
}

impl Reading {
    /// Fails if LLVM rejects the file.
    pub fn of(path: &Path) -> Result<Reading> {
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        // On standard input, because a file's name is the default `source_filename`.
        let output = match is_mlir(path) {
            true => llvm("mlir-opt")?.args(MLIR_FLAGS).stdin(file).capture()?,
            false => llvm("opt")?.arg("-S").stdin(file).capture()?,
        };
        let warnings = text(&output.stderr);
        ensure!(output.status.success(), "{warnings}");
        let printed = text(&output.stdout);
        Ok(Reading {
            normal_form: if is_mlir(path) { printed } else { normal_form(&printed) },
            warnings,
        })
    }

    /// Reads a module made from this one. Fails if LLVM rejects it or has a new complaint.
    pub fn of_derived(&self, path: &Path) -> Result<Reading> {
        let derived = Reading::of(path)?;
        let is_no_worse = complaints(&derived.warnings).is_subset(&complaints(&self.warnings));
        ensure!(is_no_worse, "{}", derived.warnings);
        Ok(derived)
    }

    pub fn instruction_count(&self) -> usize {
        // Debug records and an instruction's further lines are indented deeper, but for a `]`.
        let indented = self.normal_form.lines().filter_map(|line| line.strip_prefix("  "));
        indented.filter(|line| !line.starts_with([' ', ']'])).count()
    }

    /// How many ops a module of MLIR's has. In the generic syntax, each has its name in quotes.
    pub fn op_count(&self) -> usize {
        self.normal_form.matches("\"(").count()
    }

    /// A unified diff from this module to `other`, unless they are the same.
    pub fn difference(&self, other: &Reading) -> Option<String> {
        (self.normal_form != other.normal_form).then(|| diff(&self.normal_form, &other.normal_form))
    }
}

/// A unified diff, which gets coarser rather than slow on large texts.
pub fn diff(expected: &str, actual: &str) -> String {
    let patience = std::time::Duration::from_secs(2);
    TextDiff::configure().timeout(patience).diff_lines(expected, actual).unified_diff().to_string()
}

/// The verifier's messages, without the IR quoted under them, which optimization changes.
fn complaints(warnings: &str) -> BTreeSet<&str> {
    let quotes_ir = |line: &str| {
        line.starts_with([' ', '!', '#']) || line.contains(" %") || line.contains(" @")
    };
    warnings.lines().filter(|line| !line.is_empty() && !quotes_ir(line)).collect()
}

/// Drops comments and use-list orders from what `opt -S` printed, and sorts each phi's entries.
fn normal_form(printed: &str) -> String {
    let mut normal = String::with_capacity(printed.len());
    for line in printed.lines() {
        let comment = unquoted(line).find(|&(_, c)| c == ';').map_or(line.len(), |(at, _)| at);
        let line = line[..comment].trim_end();
        let is_use_list_order = matches!(
            line.trim_start().split_once(' '),
            Some(("uselistorder" | "uselistorder_bb", _))
        );
        if !line.is_empty() && !is_use_list_order {
            normal += sorted_phi(line).as_deref().unwrap_or(line);
            normal.push('\n');
        }
    }
    normal
}

/// The characters outside string literals, in which LLVM writes a quote as `\22`.
fn unquoted(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut in_string = false;
    line.char_indices().filter(move |&(_, c)| {
        in_string ^= c == '"';
        !in_string
    })
}

fn sorted_phi(line: &str) -> Option<String> {
    let (equals, _) = unquoted(line).find(|&(_, c)| c == '=')?;
    if !line[equals..].starts_with("= phi ") {
        return None;
    }
    // An entry opens with `[ `, which tells it from an array type such as `[2 x i8]`.
    let mut entries = Vec::new();
    let (mut depth, mut start) = (0, 0);
    for (at, c) in unquoted(line) {
        match c {
            '[' | '{' | '(' => {
                if depth == 0 {
                    start = at;
                }
                depth += 1;
            }
            ']' | '}' | ')' => {
                depth -= 1;
                if depth == 0 && line[start..].starts_with("[ ") {
                    entries.push(start..at + 1);
                }
            }
            _ => {}
        }
    }
    let (before, after) = (&line[..entries.first()?.start], &line[entries.last()?.end..]);
    let mut entries: Vec<&str> = entries.into_iter().map(|range| &line[range]).collect();
    entries.sort_unstable();
    Some(format!("{before}{}{after}", entries.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_use_list_orders_do_not_count() {
        let printed = "; ModuleID\n\nb:   ; preds = %a\n  uselistorder i32 %x, { 1, 0 }\n";
        assert_eq!(normal_form(printed), "b:\n");
    }

    #[test]
    fn strings_are_left_alone() {
        let printed = "@s = constant [30 x i8] c\"; = phi i8 [ 2, %b ], [ 1, %a ]\"\n";
        assert_eq!(normal_form(printed), printed);
    }

    #[test]
    fn phi_entries_are_sorted_whole() {
        assert_eq!(
            normal_form("  %x = phi [1 x i8] [ [i8 2], %\"]a\" ], [ [i8 1], %b ], !dbg !1"),
            "  %x = phi [1 x i8] [ [i8 1], %b ], [ [i8 2], %\"]a\" ], !dbg !1\n"
        );
        assert_ne!(
            normal_form("%x = phi i8 [ 1, %a ], [ 2, %b ]"),
            normal_form("%x = phi i8 [ 2, %a ], [ 1, %b ]")
        );
    }

    #[test]
    fn an_instruction_counts_once_however_many_lines_it_takes() {
        let body = "a:\n  switch i8 %x, label %b [\n    i8 0, label %a\n  ]\nb:\n  ret void\n}\n";
        let reading = Reading { normal_form: normal_form(body), warnings: String::new() };
        assert_eq!(reading.instruction_count(), 2);
    }

    #[test]
    fn complaints_ignore_the_quoted_ir() {
        let warnings = "invalid scope\n!3 = !{}\n  ret void\nptr @f\nlabel %entry\n";
        assert_eq!(complaints(warnings), BTreeSet::from(["invalid scope"]));
    }
}
