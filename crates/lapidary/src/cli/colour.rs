//! Colour on terminals.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

const LABELS: [(&str, AnsiColor); 4] = [
    ("error: ", AnsiColor::Red),
    ("warning: ", AnsiColor::Magenta),
    ("note: ", AnsiColor::Cyan),
    ("help: ", AnsiColor::Cyan),
];

/// Whether a stream gets colour, unless a flag says. The rule is that of `--help`: `NO_COLOR`, then
/// `CLICOLOR_FORCE`, then whether it is a terminal that has colours.
pub(super) fn suits(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// Diagnostics, with their labels and carets in colour.
pub(super) fn paint(text: &str) -> String {
    let is_caret = |line: &str| line.trim() == "^";
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let painted = lines.iter().enumerate().map(|(index, &line)| {
        if is_caret(line) {
            let style = AnsiColor::Green.on_default().bold();
            line.replace('^', &format!("{style}^{style:#}"))
        } else if lines.get(index + 1).is_some_and(|next| is_caret(next)) {
            line.to_owned()
        } else {
            with_label_painted(line).unwrap_or_else(|| line.to_owned())
        }
    });
    painted.collect()
}

fn with_label_painted(line: &str) -> Option<String> {
    let found =
        LABELS.iter().filter_map(|&(label, colour)| Some((line.find(label)?, label, colour)));
    let (at, label, colour) = found.min_by_key(|found| found.0)?;
    let (place, message) = (&line[..at], &line[at + label.len()..]);
    let (bold, style) = (Style::new().bold(), colour.on_default().bold());
    (place.is_empty() || place.ends_with(": "))
        .then(|| format!("{bold}{place}{bold:#}{style}{label}{style:#}{message}"))
}
