//! The difference between two texts of IR.
//!
//! Functions are matched by name and compared one by one: the lines of a whole module repeat so much
//! that comparing it at once would take time in the square of its size.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp, DiffTag};

/// How many unchanged lines are shown around a change.
const CONTEXT: usize = 3;

/// Parts with more lines than this on both sides are shown as replaced, apart from their equal ends.
const MAX_COMPARED_LINES: usize = 20_000;

const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const CYAN: &str = "\x1b[36m";

/// The name of a function and its lines, or with an empty name all lines outside functions.
type Part<'a> = (&'a str, Vec<&'a str>);

fn function_name(line: &str) -> Option<&str> {
    let starts_function =
        ["define ", "func.func "].iter().any(|it| line.trim_start().starts_with(it));
    let name = &line[line.find('@').filter(|_| starts_function && line.ends_with('{'))?..];
    name.split('(').next()
}

fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts = vec![("", Vec::new())];
    // How far the open function is indented.
    let mut open: Option<usize> = None;
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        if let Some(name) = function_name(line).filter(|_| open.is_none()) {
            parts.push((name, Vec::new()));
            open = Some(indent);
        }
        let current = if open.is_some() { parts.len() - 1 } else { 0 };
        // The blank lines between functions come and go with them.
        if open.is_some() || !line.is_empty() {
            parts[current].1.push(line);
        }
        open = open.filter(|&open| !(open == indent && line[indent..].starts_with('}')));
    }
    parts
}

/// What stays and what changes, from the first line to the last.
pub(super) fn changes(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let start = std::iter::zip(old, new).take_while(|(old, new)| old == new).count();
    let ends = std::iter::zip(old[start..].iter().rev(), new[start..].iter().rev());
    let end = ends.take_while(|(old, new)| old == new).count();
    let [old_len, new_len] = [old, new].map(|lines| lines.len() - start - end);
    if old_len.min(new_len) <= MAX_COMPARED_LINES {
        return similar::capture_diff_slices(Algorithm::Patience, old, new);
    }
    vec![
        DiffOp::Equal { old_index: 0, new_index: 0, len: start },
        DiffOp::Replace { old_index: start, old_len, new_index: start, new_len },
        DiffOp::Equal { old_index: start + old_len, new_index: start + new_len, len: end },
    ]
}

struct Writer {
    text: String,
    is_coloured: bool,
}

impl Writer {
    fn lines(&mut self, colour: &str, mark: &str, lines: &[&str]) {
        let (on, off) =
            if self.is_coloured && !colour.is_empty() { (colour, "\x1b[0m") } else { ("", "") };
        lines.iter().for_each(|line| self.text.extend([on, mark, line, off, "\n"]));
    }

    fn compare(&mut self, name: &str, old: &[&str], new: &[&str]) {
        let (heading, changes) = ([name], changes(old, new));
        for group in similar::group_diff_ops(changes, CONTEXT) {
            self.lines(CYAN, if name.is_empty() { "@@" } else { "@@ " }, &heading);
            for change in group {
                if change.tag() == DiffTag::Equal {
                    self.lines("", " ", &old[change.old_range()]);
                } else {
                    self.lines(RED, "-", &old[change.old_range()]);
                    self.lines(GREEN, "+", &new[change.new_range()]);
                }
            }
        }
    }
}

/// The changed lines with some context, each stretch under `@@` and the name of its function.
pub(crate) fn between(old: &str, new: &str, is_coloured: bool) -> String {
    let (old, new) = (parts(old), parts(new));
    // Nested modules may each have a function of the same name.
    let mut unmatched: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, part) in new.iter().enumerate().rev() {
        unmatched.entry(part.0).or_default().push(index);
    }
    let mut writer = Writer { text: String::new(), is_coloured };
    for (name, lines) in &old {
        let same = unmatched.get_mut(name).and_then(Vec::pop);
        writer.compare(name, lines, same.map_or(&[], |index| &new[index].1));
    }
    let mut added: Vec<_> = unmatched.into_values().flatten().collect();
    added.sort_unstable();
    added.into_iter().for_each(|index| writer.compare(new[index].0, &[], &new[index].1));
    writer.text
}
