//! `lapidary explain FILE.py`: what stays dynamic in each loop of a program's own modules, and why.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use lapidary_py::{EXPLAINING_PASS, File, HAS_FAST_PATH};
use serde_json::json;

use super::{Level, open};
use crate::cli::explain::LONGEST_LINE;
use crate::cli::failure::Failure;
use crate::cli::opt::Flags;
use crate::cli::output::print;

const NOT_JUDGED: &str = "it has no operations of its own, never runs, or is not optimized";

/// The line and the column of an origin, and the text of that line.
fn locate(file: &File, origin: u32) -> (usize, usize, &str) {
    let before = file.text.get(..(origin - file.start) as usize).unwrap_or_default();
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let line = file.text[start..].lines().next().unwrap_or_default();
    (before.matches('\n').count() + 1, before[start..].chars().count() + 1, line.trim())
}

pub(crate) fn explain(input: &Path, flags: Flags, as_json: bool) -> Result<(), Failure> {
    let (optimizer, (source, program)) = (Level::Py.optimizer(flags)?, open(input)?);
    let ((), _, log) = optimizer.observe(&source, |_, _| ())?;
    let loops = program.loops();
    let mut notes = vec![BTreeSet::new(); loops.len()];
    for remark in log.remarks().filter(|remark| remark.pass == EXPLAINING_PASS) {
        let Some(origin) = remark.origin else { continue };
        if let Some(innermost) = loops.iter().rposition(|(_, range)| range.contains(&origin)) {
            notes[innermost].insert((origin, &remark.message));
        }
    }
    let (mut text, mut entries) = (String::new(), Vec::new());
    for ((file, range), notes) in loops.iter().zip(notes) {
        let (line, column, quoted) = locate(file, range.start);
        let dynamic: Vec<_> = notes.iter().filter(|note| note.1 != HAS_FAST_PATH).collect();
        let (outcome, reason) = match (notes.len(), dynamic.len()) {
            (0, _) => ("not judged", Some(NOT_JUDGED)),
            (_, 0) => ("fast", Some("every operation has a fast path")),
            _ => ("partly dynamic", None),
        };
        let (gap, quoted) = (
            if text.is_empty() { "" } else { "\n" },
            String::from_iter(quoted.chars().take(LONGEST_LINE)),
        );
        let _ = writeln!(text, "{gap}{}:{line}:{column}: loop: {outcome}\n  | {quoted}", file.path);
        text.extend(reason.map(|reason| format!("  {reason}\n")));
        let mut remarks = Vec::new();
        for &(origin, message) in dynamic {
            let (line, column, _) = locate(file, origin);
            let _ = writeln!(text, "  {}:{line}:{column}: {message}", file.path);
            remarks.push(json!({
                "file": file.path, "line": line, "column": column,
                "pass": EXPLAINING_PASS, "message": message,
            }));
        }
        entries.push(json!({
            "file": file.path, "line": line, "column": column,
            "outcome": outcome, "reason": reason, "remarks": remarks,
        }));
    }
    print(&match as_json {
        true => format!("{:#}\n", json!({"nests": entries})),
        false if loops.is_empty() => format!("{} has no loops\n", input.display()),
        false => text,
    })
}
