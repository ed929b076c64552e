//! Messages about the input.

use std::fmt;

/// What is wrong, and where in the input.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// One sentence without a full stop.
    pub message: String,
    /// The offset of the byte that it is about.
    pub origin: Option<u32>,
    /// What the user can do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A message about the byte at `origin`.
    pub fn new(origin: Option<u32>, message: impl Into<String>) -> Self {
        Self { message: message.into(), origin, help: None }
    }

    /// The fault of the character at `at`, if it is one that only strings and comments can hold.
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
        let mut text = match self.origin {
            Some(origin) => {
                let Excerpt { line, column, shown, caret } = Excerpt::at(source, origin as usize);
                format!("{file}:{line}:{column}: error: {}\n{shown}\n{:caret$}^", self.message, "")
            }
            None => format!("{file}: error: {}", self.message),
        };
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
