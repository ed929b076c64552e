//! How the tables of ops are written, and the short names of traits and effects in them.

use crate::{Effects, Traits};

/// Declares a constant of `Opcode` for each row, numbered from `first`, and the rows as `OPS`.
macro_rules! op_table {
    (
        first = $first:expr;
        $($(#[$doc:meta])* $constant:ident = $name:literal, $traits:expr, $effects:expr;)*
    ) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        impl Opcode {
            $(#[doc = concat!("`", $name, "`.")]
            $(#[$doc])*
            pub const $constant: Opcode = Opcode($first + Position::$constant as u16);)*
        }

        pub(super) const OPS: &[(&str, Traits, Effects)] = &[$(($name, $traits, $effects),)*];
    };
}
pub(crate) use op_table;

pub(crate) const PLAIN: Traits = Traits::empty();
pub(crate) const ARITH: Traits = Traits::LANEWISE.union(Traits::SPREADS_POISON);
pub(crate) const SYMMETRIC: Traits = ARITH.union(Traits::COMMUTATIVE);
pub(crate) const FLOAT: Traits = ARITH.union(Traits::FAST_MATH);
pub(crate) const END: Traits = Traits::TERMINATOR;
pub(crate) const PURE: Effects = Effects::empty();
pub(crate) const PARTIAL: Effects = Effects::PARTIAL;
pub(crate) const PINNED: Effects = Effects::PINNED;
pub(crate) const READS: Effects = Effects::READ.union(PARTIAL);
pub(crate) const WRITES: Effects = Effects::WRITE.union(PARTIAL);
pub(crate) const UPDATES: Effects = READS.union(WRITES);
pub(crate) const ANYTHING: Effects = Effects::all();
