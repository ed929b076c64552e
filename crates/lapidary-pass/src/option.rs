//! The types that a pass's options can have.

use crate::{Contract, OptionText, PipelineError};

/// The kind of an option that holds a pipeline. It is written in parentheses after the pass.
pub(crate) const PIPELINE_KIND: &str = "pipeline";

/// The kind of a first option that is written without its key, as in `require<domtree>`.
pub(crate) const NAME_KIND: &str = "name";

pub(crate) const LIST_KIND: &str = "list";

/// A type that an option can have.
pub trait OptionValue: Sized {
    /// What to call such values in messages and listings.
    const KIND: &'static str;

    /// Reads a value.
    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError>;

    /// Writes a value so that it reads back.
    fn print(&self) -> String;

    #[doc(hidden)]
    fn contract(&self) -> Contract {
        Contract::default()
    }
}

macro_rules! from_str_options {
    ($($ty:ty = $kind:literal,)*) => {$(
        impl OptionValue for $ty {
            const KIND: &'static str = $kind;

            fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
                text.as_str().parse().map_err(|cause| {
                    text.error(format!("expected a value of type {} ({cause})", $kind))
                })
            }

            fn print(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

from_str_options! {
    u8 = "unsigned integer",
    u16 = "unsigned integer",
    u32 = "unsigned integer",
    u64 = "unsigned integer",
    usize = "unsigned integer",
    i32 = "integer",
    i64 = "integer",
    f64 = "number",
    String = "string",
}

impl OptionValue for bool {
    const KIND: &'static str = "boolean";

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        match text.as_str() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            _ => Err(text.error("expected 'true' or 'false'")),
        }
    }

    fn print(&self) -> String {
        self.to_string()
    }
}

/// Values between commas.
impl<T: OptionValue> OptionValue for Vec<T> {
    const KIND: &'static str = LIST_KIND;

    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
        text.items()?.iter().map(T::parse).collect()
    }

    fn print(&self) -> String {
        self.iter().map(|item| crate::text::quote(&item.print())).collect::<Vec<_>>().join(",")
    }
}
