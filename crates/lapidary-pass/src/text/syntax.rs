//! The grammar of pipeline text, in LLVM's spelling and in MLIR's.
//!
//! ```text
//! pipeline = [element {"," element}]
//! element  = name ["<" option {";" option} ">" | "{" option {" " option} "}"] ["(" pipeline ")"]
//! option   = word ["=" value]
//! ```
//!
//! One level is parsed at a time: what stands in brackets stays text until its pass asks for it.

use super::{NamedText, PipelineError};

/// A part of the pipeline text, with its place in the whole.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub(crate) text: &'a str,
    pub(crate) offset: usize,
    /// The whole, unless that is the text which the caller gave.
    within: Option<&'a NamedText>,
}

/// One pass as written.
#[derive(Clone)]
pub(crate) struct Element<'a> {
    /// All of it.
    pub(crate) whole: Piece<'a>,
    pub(crate) name: Piece<'a>,
    pub(crate) options: Vec<(Piece<'a>, Option<Piece<'a>>)>,
    pub(crate) children: Option<Piece<'a>>,
}

fn closer(opener: u8) -> Option<u8> {
    b"(<{[\"'".iter().position(|&known| known == opener).map(|index| b")>}]\"'"[index])
}

impl<'a> Piece<'a> {
    pub(crate) fn error(self, message: impl Into<String>) -> PipelineError {
        let within = self.within.cloned().map(Box::new);
        PipelineError { offset: self.offset, message: message.into(), within }
    }

    pub(crate) fn given(text: &'a str) -> Self {
        Self { text, offset: 0, within: None }
    }

    pub(crate) fn named(named: &'a NamedText) -> Self {
        Self { text: &named.text, offset: 0, within: Some(named) }
    }

    /// Other text, that errors place where this is.
    pub(crate) fn standing_for(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    fn slice(self, start: usize, end: usize) -> Self {
        Self { text: &self.text[start..end], offset: self.offset + start, ..self }
    }

    fn tail(self, start: usize) -> Self {
        self.slice(start, self.text.len())
    }

    fn trim(self) -> Self {
        let start = self.text.len() - self.text.trim_start().len();
        self.slice(start, start + self.text.trim().len())
    }

    /// The position just past the bracket or quote that closes the one at `open`.
    fn group_end(self, open: usize) -> Result<usize, PipelineError> {
        let mut expected: Vec<(u8, usize)> = Vec::new();
        for (position, &byte) in self.text.as_bytes().iter().enumerate().skip(open) {
            match expected.last() {
                Some(&(close, _)) if close == byte => _ = expected.pop(),
                Some((b'"' | b'\'', _)) => {}
                _ if b")>}]".contains(&byte) => break,
                _ => expected.extend(closer(byte).map(|close| (close, position))),
            }
            if expected.is_empty() {
                return Ok(position + 1);
            }
        }
        let (close, position) = expected.last().copied().unwrap_or((b')', open));
        Err(self.tail(position).error(format!("this is not closed by a '{}'", close as char)))
    }

    /// Splits at the separators that stand outside all brackets.
    fn split(self, is_separator: impl Fn(u8) -> bool) -> Result<Vec<Self>, PipelineError> {
        let (mut parts, mut start, mut position) = (Vec::new(), 0, 0);
        while let Some(&byte) = self.text.as_bytes().get(position) {
            if closer(byte).is_some() {
                position = self.group_end(position)?;
                continue;
            }
            if b")>}]".contains(&byte) {
                return Err(self
                    .tail(position)
                    .error(format!("this '{}' closes nothing", byte as char)));
            }
            if is_separator(byte) {
                parts.push(self.slice(start, position).trim());
                start = position + 1;
            }
            position += 1;
        }
        parts.push(self.tail(start).trim());
        Ok(parts)
    }

    /// Takes a leading group that one of `openers` starts: what is inside it, and what follows.
    fn take_group(self, openers: &[char]) -> Result<(Option<Self>, Self), PipelineError> {
        if !self.text.starts_with(openers) {
            return Ok((None, self));
        }
        let end = self.group_end(0)?;
        Ok((Some(self.slice(1, end - 1)), self.tail(end).trim()))
    }

    pub(crate) fn elements(self) -> Result<Vec<Element<'a>>, PipelineError> {
        self.items()?.into_iter().map(Self::element).collect()
    }

    /// The parts between commas.
    pub(crate) fn items(self) -> Result<Vec<Self>, PipelineError> {
        if self.text.trim().is_empty() { Ok(Vec::new()) } else { self.split(|byte| byte == b',') }
    }

    /// The text without the quotes or braces that enclose all of it.
    pub(crate) fn unquoted(self) -> Result<Self, PipelineError> {
        match self.take_group(&['{', '"', '\''])? {
            (Some(inside), rest) if rest.text.is_empty() => Ok(inside),
            _ => Ok(self),
        }
    }

    fn element(self) -> Result<Element<'a>, PipelineError> {
        let in_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        let name =
            self.slice(0, self.text.find(|letter| !in_name(letter)).unwrap_or(self.text.len()));
        if name.text.is_empty() {
            return Err(self.error("expected the name of a pass"));
        }
        let (options, rest) = self.tail(name.text.len()).trim().take_group(&['<', '{'])?;
        let (children, rest) = rest.take_group(&['('])?;
        if !rest.text.is_empty() {
            return Err(rest.error("expected a comma between passes"));
        }
        let options = match options {
            Some(options) => options.split(|byte| byte == b';' || byte.is_ascii_whitespace())?,
            None => Vec::new(),
        };
        let options =
            options.into_iter().filter(|option| !option.text.is_empty()).map(Self::option);
        Ok(Element { whole: self, name, options: options.collect::<Result<_, _>>()?, children })
    }

    fn option(self) -> Result<(Self, Option<Self>), PipelineError> {
        let Some(equals) = self.text.find('=') else { return Ok((self, None)) };
        Ok((self.slice(0, equals), Some(self.tail(equals + 1).unquoted()?)))
    }
}
