//! Declaring a pass: its name, description, options and statistics, all in one place.

use crate::text::{OptionText, PipelineError};

/// Something that a pass counts.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Statistic(pub &'static str);

/// The description of one option of a pass.
#[derive(Clone, Copy, Debug)]
pub struct OptionInfo {
    #[doc(hidden)]
    pub field: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    /// What values it takes, such as `integer`.
    pub kind: &'static str,
}

impl OptionInfo {
    /// Its name in pipeline text.
    pub fn name(&self) -> String {
        self.field.replace('_', "-")
    }

    /// What it does.
    pub fn description(&self) -> &'static str {
        self.doc.trim()
    }
}

/// The description of a pass.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    /// Its name in pipeline text.
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    /// Other names that are accepted for it.
    pub aliases: &'static [&'static str],
    /// Its options.
    pub options: &'static [OptionInfo],
    /// What it counts.
    pub statistics: &'static [Statistic],
}

impl PassInfo {
    /// What it does.
    pub fn description(&self) -> &'static str {
        self.doc.trim()
    }
}

/// What [`pass!`](crate::pass) implements.
pub trait Declared: Send + Sync + 'static {
    /// The description of the pass.
    fn info(&self) -> &'static PassInfo;

    /// Sets the option at `index` of that description.
    fn set_option(&mut self, index: usize, text: &OptionText<'_>) -> Result<(), PipelineError>;

    /// The value of each option, as text.
    fn option_values(&self) -> Vec<String>;
}

/// A type that an option can have.
pub trait OptionValue: Sized {
    /// What to call such values in messages and listings.
    const KIND: &'static str;

    /// Reads a value.
    fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError>;

    /// Writes a value so that it reads back.
    fn print(&self) -> String;
}

macro_rules! from_str_options {
    ($($ty:ty = $kind:literal,)*) => {$(
        impl OptionValue for $ty {
            const KIND: &'static str = $kind;

            fn parse(text: &OptionText<'_>) -> Result<Self, PipelineError> {
                text.as_str().parse().map_err(|_| text.error(format!("expected a value of type {}", $kind)))
            }

            fn print(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

from_str_options! {
    bool = "boolean",
    u32 = "unsigned integer",
    u64 = "unsigned integer",
    i32 = "integer",
    i64 = "integer",
    String = "string",
}

/// Declares a pass. Its fields are its options, and the constants after it its statistics.
///
/// ```
/// use lapidary_ir::Body;
/// use lapidary_pass::{Pass, PassContext, PassResult, pass};
///
/// pass! {
///     /// Counts the functions that are large.
///     pub struct CountLarge("count-large") {
///         /// The most ops that a function may have and not be large.
///         limit: u32 = 100,
///     }
///     const LARGE = "Large functions";
/// }
///
/// impl Pass for CountLarge {
///     fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
///         if body.op_count() > self.limit as usize {
///             cx.count(LARGE);
///         }
///         Ok(())
///     }
/// }
/// ```
#[macro_export]
macro_rules! pass {
    (
        $(#[doc = $doc:literal])+
        $vis:vis struct $pass:ident $(<$unit:ident>)? ($name:literal $(, $alias:literal)*) {
            $($(#[doc = $option_doc:literal])+ $option:ident: $ty:ty = $default:expr,)*
        }
        $($statistic_vis:vis const $statistic:ident = $counted:literal;)*
    ) => {
        $(#[doc = $doc])+
        $vis struct $pass $(<$unit: $crate::Unit>)? {
            $($(#[doc = $option_doc])+ pub $option: $ty,)*
        }

        $($statistic_vis const $statistic: $crate::Statistic = $crate::Statistic($counted);)*

        impl $(<$unit: $crate::Unit>)? ::std::default::Default for $pass $(<$unit>)? {
            fn default() -> Self {
                Self { $($option: $default,)* }
            }
        }

        impl $(<$unit: $crate::Unit>)? $crate::Declared for $pass $(<$unit>)? {
            fn info(&self) -> &'static $crate::PassInfo {
                &$crate::PassInfo {
                    name: $name,
                    doc: concat!($($doc),+),
                    aliases: &[$($alias),*],
                    options: &[$($crate::OptionInfo {
                        field: stringify!($option),
                        doc: concat!($($option_doc),+),
                        kind: <$ty as $crate::OptionValue>::KIND,
                    }),*],
                    statistics: &[$($statistic),*],
                }
            }

            #[allow(unused_variables)]
            fn set_option(
                &mut self,
                index: usize,
                text: &$crate::OptionText<'_>,
            ) -> ::std::result::Result<(), $crate::PipelineError> {
                $(if self.info().options[index].field == stringify!($option) {
                    self.$option = $crate::OptionValue::parse(text)?;
                })*
                Ok(())
            }

            fn option_values(&self) -> ::std::vec::Vec<::std::string::String> {
                vec![$($crate::OptionValue::print(&self.$option)),*]
            }
        }
    };
}
