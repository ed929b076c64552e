//! The properties that are held as an op's [`Flags`].

use lapidary_ir::{Flags, FloatPredicate, Name};

/// A set of flags that is written as a list of words.
#[derive(PartialEq, Eq, Debug)]
pub(crate) struct FlagSet {
    pub keyword: &'static str,
    pub key: Name,
    /// A word comes before those that it includes.
    pub words: &'static [(&'static str, Flags)],
    /// Whether stating `none` differs from stating nothing.
    pub optional: bool,
}

const FAST_MATH_WORDS: &[(&str, Flags)] = &[
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
];

pub(super) const FAST_MATH: FlagSet =
    FlagSet { keyword: "fastmath", key: Name::FASTMATH, words: FAST_MATH_WORDS, optional: false };
pub(super) const OPTIONAL_FAST_MATH: FlagSet = FlagSet { optional: true, ..FAST_MATH };
pub(super) const OVERFLOW: FlagSet = FlagSet {
    keyword: "overflow",
    key: Name::OVERFLOW_FLAGS,
    words: &[("nsw", Flags::NSW), ("nuw", Flags::NUW)],
    optional: false,
};

impl FlagSet {
    /// The flags that the words between commas stand for.
    pub fn parse(&self, list: &[u8]) -> Option<Flags> {
        let mut flags = Flags::NONE;
        for word in list.split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
            if word != b"none" {
                flags |= self.words.iter().find(|known| known.0.as_bytes() == word)?.1;
            }
        }
        Some(flags | Flags::AS_WRITTEN.when(self.optional && flags == Flags::NONE))
    }

    /// Whether `flags` say anything that this set can spell.
    pub fn is_stated(&self, flags: Flags) -> bool {
        flags != Flags::NONE
            && (self.words.iter().any(|word| flags.contains(word.1))
                || (self.optional && flags.contains(Flags::AS_WRITTEN)))
    }

    /// Appends the keyword and the words in angle brackets.
    pub fn spell(&self, mut flags: Flags, out: &mut Vec<u8>) {
        out.extend_from_slice(self.keyword.as_bytes());
        let mut separator = "<";
        for &(word, flag) in self.words {
            if flags.contains(flag) {
                out.extend(separator.bytes().chain(word.bytes()));
                flags = flags.without(flag);
                separator = if self.key == Name::FASTMATH { "," } else { ", " };
            }
        }
        out.extend_from_slice(if separator == "<" { b"<none>" } else { b">" });
    }
}

/// The predicates of `arith.cmpf`, each at the position of the number that stands for it.
pub(crate) const FLOAT_PREDICATES: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];

pub(crate) fn float_predicate(number: usize) -> Option<FloatPredicate> {
    FloatPredicate::from_name(FLOAT_PREDICATES.get(number)?.as_bytes())
}

pub(crate) const ROUNDING_MODES: [&str; 5] =
    ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];
