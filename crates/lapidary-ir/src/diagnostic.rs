//! Messages about the input.

use std::fmt;

use crate::{Body, Op};

/// What is wrong, and where in the input.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// One sentence without a full stop.
    pub message: String,
    /// The offset of the byte that it is about.
    pub origin: Option<u32>,
    /// What the user can do about it.
    pub help: Option<String>,
    /// Where that is in the program that a front end made the input of.
    #[doc(hidden)]
    pub place: Option<Box<ProgramPlace>>,
}

/// A place in a source program, as debug information gives it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ProgramPlace {
    /// The name of the file.
    pub file: String,
    /// What that is relative to.
    pub directory: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 for none.
    pub column: u32,
}

impl fmt::Display for ProgramPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.replace(char::is_control, " "), self.line, self.column)
    }
}

impl Diagnostic {
    /// A message about the byte at `origin`.
    pub fn new(origin: Option<u32>, message: impl Into<String>) -> Self {
        Self { message: message.into(), origin, help: None, place: None }
    }

    /// A message about an op, at its place in the source program if it has one.
    pub fn at(body: &Body, op: Op, message: impl Into<String>) -> Self {
        let place = body.location(op).and_then(|location| body.cx().program_place(location));
        Self { place: place.map(Box::new), ..Self::new(body.origin(op), message) }
    }

    /// The fault of the character at `at`, if it is one that only strings and comments can hold.
    #[doc(hidden)]
    pub fn stray_character(source: &[u8], at: usize) -> Option<Self> {
        let rest = source.get(at..)?;
        let first =
            *rest.first().filter(|byte| !byte.is_ascii_graphic() && !b" \t\r\n".contains(byte))?;
        let what = match rest.utf8_chunks().next()?.valid().chars().next() {
            Some(character) => format!("character U+{:04X}", u32::from(character)),
            None => format!("byte 0x{first:02X}"),
        };
        let error =
            Self::new(Some(at as u32), format!("unexpected {what} outside a string or a comment"));
        Some(error.with_help("remove it, or put the name that holds it in quotes"))
    }

    /// This message with a remedy.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The message as `file:line:column: error: ...`, with the line of `source` and a caret.
    pub fn render(&self, file: &str, source: &[u8]) -> String {
        self.lay_out(file, self.origin.map(|origin| Excerpt::at(source, origin as usize)))
    }

    /// The message with the line of the file that its [place](Self::place) names, if that has it.
    #[doc(hidden)]
    pub fn render_in_program(&self, program: &[u8]) -> Option<String> {
        let place = self.place.as_ref()?;
        let mut lines = program.split_inclusive(|&byte| byte == b'\n');
        let before = lines.by_ref().take(place.line.checked_sub(1)? as usize);
        let start: usize = before.map(<[u8]>::len).sum();
        let column = (place.column.saturating_sub(1) as usize).min(lines.next()?.len() - 1);
        Some(self.lay_out("", Some(Excerpt::at(program, start + column))))
    }

    fn lay_out(&self, file: &str, excerpt: Option<Excerpt>) -> String {
        let place = match (&self.place, &excerpt) {
            (Some(place), _) => place.to_string(),
            (None, Some(Excerpt { line, column, .. })) => format!("{file}:{line}:{column}"),
            (None, None) => file.to_owned(),
        };
        let mut text = format!("{place}: error: {}", self.message);
        text.extend(
            excerpt.map(|Excerpt { shown, caret, .. }| format!("\n{shown}\n{:caret$}^", "")),
        );
        text.extend(self.help.iter().map(|help| format!("\nhelp: {help}")));
        text
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The part of a line around one byte, made safe to print.
struct Excerpt {
    line: usize,
    column: usize,
    shown: String,
    caret: usize,
}

impl Excerpt {
    /// How much of a long line is shown on each side.
    const REACH: usize = 120;

    fn at(source: &[u8], offset: usize) -> Self {
        let (before, after) = source.split_at(offset.min(source.len()));
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let after = after.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
        let printable =
            |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let ellipsis = |bytes: &[u8]| if bytes.len() > Self::REACH { "..." } else { "" };
        let left = printable(&before[before.len().saturating_sub(Self::REACH)..]);
        let left = format!("{}{left}", ellipsis(before));
        let right = printable(&after[..after.len().min(Self::REACH)]);
        let shown = format!("{left}{right}{}", ellipsis(after));
        Self { line, column: before.len() + 1, shown, caret: left.chars().count() }
    }
}
