//! The entries as text and as JSON.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::LONGEST_LINE;
use super::nests::{Entry, Note, Outcome};
use super::places::Places;

impl Outcome {
    fn word(self) -> &'static str {
        match self {
            Self::Optimized => "optimized",
            Self::Kept => "not reordered",
            Self::Removed => "removed",
        }
    }
}

pub(super) fn text(entries: &[Entry], input: &Path, places: &mut Places) -> String {
    if entries.is_empty() {
        return format!("{} has no loops\n", input.display());
    }
    entries.iter().map(|entry| entry_text(entry, places)).collect::<Vec<_>>().join("\n")
}

fn entry_text(entry: &Entry, places: &mut Places) -> String {
    let Entry { place, function, depth, outcome, .. } = entry;
    let mut quoted = |place, indent| {
        let line =
            places.line(place).map(|line| line.chars().take(LONGEST_LINE).collect::<String>());
        line.map_or_else(String::new, |line| format!("{indent}| {line}\n"))
    };
    let kind = if *depth == 1 { "loop".to_owned() } else { format!("nest of depth {depth}") };
    let mut text =
        format!("{place}: {kind} in '{function}': {}\n{}", outcome.word(), quoted(place, "  "));
    text.extend(entry.reason.map(|reason| format!("  {reason}\n")));
    for Note { place: at, remark, function: host } in &entry.notes {
        let is_elsewhere = (&at.file, at.line) != (&place.file, place.line);
        let prefix = if is_elsewhere { format!("{at}: ") } else { String::new() };
        let host = host.as_ref().filter(|_| remark.function.as_ref() != Some(&entry.symbol));
        let host = host.map_or_else(String::new, |host| format!(" (as inlined into '{host}')"));
        let _ = writeln!(text, "  {prefix}{}{host}", remark.message);
        if is_elsewhere {
            text += &quoted(at, "    ");
        }
        for (title, lines) in &remark.details.texts {
            if !remark.message.starts_with(&**title) {
                let _ = writeln!(text, "  {title}:");
            }
            text.extend(lines.lines().map(|line| format!("    {line}\n")));
        }
    }
    text
}

pub(super) fn json(entries: &[Entry]) -> String {
    let note = |Note { place, remark, function }: &Note| {
        let texts = remark.details.texts.iter().map(|text| (text.0.clone(), Value::from(&*text.1)));
        json!({
            "file": place.file,
            "line": place.line,
            "column": place.column,
            "function": function,
            "pass": remark.pass,
            "message": remark.message,
            "texts": texts.collect::<Map<_, _>>(),
        })
    };
    let entry = |entry: &Entry| {
        json!({
            "file": entry.place.file,
            "line": entry.place.line,
            "column": entry.place.column,
            "function": entry.function,
            "symbol": entry.symbol,
            "depth": entry.depth,
            "outcome": entry.outcome.word(),
            "reason": entry.reason,
            "new_loops": entry.notes.iter().find_map(Note::new_loops),
            "remarks": entry.notes.iter().map(note).collect::<Vec<_>>(),
        })
    };
    format!("{:#}\n", json!({"nests": entries.iter().map(entry).collect::<Vec<_>>()}))
}
