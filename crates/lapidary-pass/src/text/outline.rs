//! Pipeline text as a tree, for tools that edit it.

use std::fmt;

use super::PipelineError;
use super::syntax::Piece;

/// Passes as they are written, whether or not they exist. It prints as pipeline text.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Outline(pub Vec<OutlinedPass>);

/// One pass of an [`Outline`].
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct OutlinedPass {
    /// Its name.
    pub name: String,
    /// Its options with their brackets, or nothing.
    pub options: String,
    /// What stands in its parentheses, if it has any.
    pub nested: Option<Outline>,
}

impl Outline {
    /// Reads pipeline text.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        Self::of(Piece::given(text), 0)
    }

    fn of(piece: Piece<'_>, depth: usize) -> Result<Self, PipelineError> {
        if depth > lapidary_ir::MAX_NESTING {
            return Err(piece.error("pipelines are nested too deeply"));
        }
        let mut passes = Vec::new();
        for element in piece.elements()? {
            let (whole, name, nested) = (element.whole, element.name.text, element.children);
            let end = nested.map_or(whole.text.len(), |it| it.offset - whole.offset - "(".len());
            passes.push(OutlinedPass {
                name: name.to_owned(),
                options: whole.text[name.len()..end].trim().to_owned(),
                nested: nested.map(|nested| Self::of(nested, depth + 1)).transpose()?,
            });
        }
        Ok(Self(passes))
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, pass)| {
            write!(f, "{}{}{}", if index == 0 { "" } else { "," }, pass.name, pass.options)?;
            pass.nested.iter().try_for_each(|nested| write!(f, "({nested})"))
        })
    }
}
