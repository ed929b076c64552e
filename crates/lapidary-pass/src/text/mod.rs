//! Pipelines as text: the table of known passes, and reading and writing.

mod build;
mod expand;
mod outline;
mod syntax;
mod table;
mod write;

use std::fmt;

use lapidary_ir::Diagnostic;

pub use self::build::{OptionText, Setup};
pub use self::outline::{Outline, OutlinedPass};
pub use self::table::{Listed, Passes};
pub(crate) use self::write::{print_pass, quote};

/// Pipeline text that stands in the table, under the name by which messages call it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct NamedText {
    name: String,
    text: String,
}

/// What is wrong with pipeline text, and where.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct PipelineError {
    /// The offset in the text, or in the named pipeline or insertion that it led to.
    pub offset: usize,
    /// What is wrong.
    pub message: String,
    pub(crate) within: Option<Box<NamedText>>,
}

impl PipelineError {
    fn new(message: String) -> Self {
        Self { message, ..Self::default() }
    }

    /// The message, with a caret under its place. `text` is what was given, and `name` what to call it.
    pub fn render(&self, name: &str, text: &str) -> String {
        let (name, text) = self.within.as_ref().map_or((name, text), |it| (&it.name, &it.text));
        Diagnostic::new(self.offset.try_into().ok(), &self.message).render(name, text.as_bytes())
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for PipelineError {}

impl From<PipelineError> for Diagnostic {
    fn from(error: PipelineError) -> Self {
        Self::new(None, error.message)
    }
}

/// "; did you mean ...?", with the nearest of `known` if there is any.
fn suggestion<S: AsRef<str>>(name: &str, known: impl Iterator<Item = S>) -> String {
    // The distance takes time in proportion to the length.
    let name = &name[..name.floor_char_boundary(100)];
    let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(name, known.as_ref()));
    nearest.map_or_else(String::new, |nearest| format!("; did you mean '{}'?", nearest.as_ref()))
}
