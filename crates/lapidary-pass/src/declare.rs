//! Declaring a pass: its name, description, options and statistics, all in one place.

use crate::{Contract, OptionText, PipelineError, Property};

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
    /// The only ops that it runs on, if it is a pass on an [`Operation`](crate::Operation).
    pub ops: &'static [&'static str],
    /// What must hold before it.
    pub requires: &'static [Property],
    /// What holds after it.
    pub establishes: &'static [Property],
    /// What may no longer hold after it.
    pub destroys: &'static [Property],
}

impl PassInfo {
    /// The description of a pass that has only a name and a purpose.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self {
            name,
            doc: description,
            aliases: &[],
            options: &[],
            statistics: &[],
            ops: &[],
            requires: &[],
            establishes: &[],
            destroys: &[],
        }
    }

    /// What it does.
    pub fn description(&self) -> &'static str {
        self.doc.trim()
    }
}

/// What [`pass!`](crate::pass) implements.
pub trait Declared: std::any::Any + Send + Sync {
    /// The description of the pass.
    fn info(&self) -> &'static PassInfo;

    /// Sets the option at `index` of that description.
    #[doc(hidden)]
    fn set_option(&mut self, index: usize, text: &OptionText<'_>) -> Result<(), PipelineError>;

    /// The value of each option, as text.
    #[doc(hidden)]
    fn option_values(&self) -> Vec<String>;

    #[doc(hidden)]
    fn option_contracts(&self) -> Vec<Contract> {
        Vec::new()
    }
}

/// Declares a pass. Its fields are its options, and the constants after it its statistics.
///
/// ```
/// # use lapidary_ir::Body;
/// # use lapidary_pass::{Pass, PassContext, PassResult, pass};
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
///
/// Further names in the parentheses are aliases. Between them and the fields may stand, in this
/// order, the ops that a pass on an [`Operation`](crate::Operation) is for, and the
/// [properties](Property) that it deals in. Fields after `let` are no options: they start as their
/// default, for [`initialize`](crate::Pass::initialize) to fill.
///
/// ```
/// # use lapidary_pass::{Property, pass};
/// const TILED: Property = Property::new("tiled");
/// const STRUCTURED: Property = Property::initial("structured");
///
/// pass! {
///     /// Tiles loops.
///     pub struct Tile("tile", "loop-tile")
///     on ["scf.for", "affine.for"] requires [STRUCTURED] establishes [TILED] destroys [] {
///         /// The size of a tile in each dimension.
///         sizes: Vec<u32> = vec![32, 32],
///         let volume: u64;
///     }
/// }
/// ```
#[macro_export]
macro_rules! pass {
    (
        $(#[doc = $doc:literal])+
        $vis:vis struct $pass:ident $(<$unit:ident>)? ($name:literal $(, $alias:literal)*)
        $(on [$($op:literal),*])?
        $(requires [$($required:expr),*])?
        $(establishes [$($established:expr),*])?
        $(destroys [$($destroyed:expr),*])?
        {
            $($(#[doc = $option_doc:literal])+ $option:ident: $ty:ty = $default:expr,)*
            $(let $state:ident: $state_ty:ty;)*
        }
        $($statistic_vis:vis const $statistic:ident = $counted:literal;)*
    ) => {
        $(#[doc = $doc])+
        #[non_exhaustive]
        $vis struct $pass $(<$unit: $crate::Unit>)? {
            $($(#[doc = $option_doc])+ pub $option: $ty,)*
            $($state: $state_ty,)*
        }

        $($statistic_vis const $statistic: $crate::Statistic = $crate::Statistic($counted);)*

        impl $(<$unit: $crate::Unit>)? ::std::default::Default for $pass $(<$unit>)? {
            fn default() -> Self {
                Self { $($option: $default,)* $($state: ::std::default::Default::default(),)* }
            }
        }

        impl $(<$unit: $crate::Unit>)? $crate::Declared for $pass $(<$unit>)? {
            fn info(&self) -> &'static $crate::PassInfo {
                const { &$crate::PassInfo {
                    name: $name,
                    doc: concat!($($doc),+),
                    aliases: &[$($alias),*],
                    options: &[$($crate::OptionInfo {
                        field: stringify!($option),
                        doc: concat!($($option_doc),+),
                        kind: <$ty as $crate::OptionValue>::KIND,
                    }),*],
                    statistics: &[$($statistic),*],
                    ops: &[$($($op),*)?],
                    requires: &[$($($required),*)?],
                    establishes: &[$($($established),*)?],
                    destroys: &[$($($destroyed),*)?],
                } }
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

            fn option_contracts(&self) -> ::std::vec::Vec<$crate::Contract> {
                vec![$($crate::OptionValue::contract(&self.$option)),*]
            }
        }
    };
}
