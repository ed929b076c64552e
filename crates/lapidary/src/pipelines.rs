//! The standard pipelines.
//!
//! Each row of the table gives the levels that have a step, and the step as pipeline text, in which
//! `LEVEL` stands for `O0` to `Oz`. `lapidary opt -O2 --print-pipeline` shows what a level comes to.

use lapidary_pass::Passes;

type Rows = &'static [(&'static str, &'static str)];

/// Each pipeline is known as `name<O0>` to `name<Oz>`.
const TABLE: &[(&str, Rows)] = &[("default", DEFAULT), ("simplify", SIMPLIFY)];

/// A whole module.
const DEFAULT: Rows = &[
    ("0123sz", "extension<start>"),
    // libstdc++ and the intrinsics' headers do not link without it.
    ("0123sz", "always-inline"),
    // Each function is simplified before its callers price it.
    (
        " 123sz",
        "inliner<threshold=15;last-call-bonus=0;max-inlining-iterations=1>(simplify<LEVEL>)",
    ),
    // A function that was inlined everywhere may not even compile by itself.
    (" 123sz", "globaldce"),
    (" 123sz", "extension<after-inlining>"),
    (" 123sz", "extension<before-vectorizer>"),
    ("0123sz", "extension<end>"),
];

/// One function, once its calls are inlined.
const SIMPLIFY: Rows = &[
    // Before anything folds the branches that the expectations belong to.
    (" 123sz", "lower-expect"),
    (" 123sz", "sroa"),
    (" 123sz", "early-cse"),
    (" 123sz", "instcombine"),
    (" 123sz", "simplifycfg"),
    // Again, for the slots whose addresses were passed through branches or selects.
    (" 123sz", "sroa"),
    (" 123sz", "sccp"),
    (" 123sz", "early-cse"),
    (" 123sz", "instcombine"),
    (" 123sz", "dce"),
    (" 123sz", "simplifycfg"),
    // After promotion, since a slot whose address escapes bars tail calls.
    (" 123sz", "tailcallelim"),
];

const LEVELS: &str = "0123sz";

/// A place in the standard pipelines for the passes of a target or a plugin.
///
/// Passes on any unit may stand at each.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ExtensionPoint {
    /// Before all else, at every level.
    Start,
    /// Once calls are inlined and functions simplified, above `-O0`.
    AfterInlining,
    /// Once loops are optimized, and before they are vectorized, above `-O0`.
    BeforeVectorizer,
    /// After all else, at every level.
    End,
}

impl ExtensionPoint {
    const ALL: [Self; 4] = [Self::Start, Self::AfterInlining, Self::BeforeVectorizer, Self::End];

    /// Its name in `--insert` and in `extension<name>`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::AfterInlining => "after-inlining",
            Self::BeforeVectorizer => "before-vectorizer",
            Self::End => "end",
        }
    }
}

pub(crate) fn register(passes: &mut Passes) {
    ExtensionPoint::ALL.iter().for_each(|point| passes.add_extension_point(point.name()));
    for (name, rows) in TABLE {
        for level in LEVELS.chars() {
            let steps = rows.iter().filter(|row| row.0.contains(level));
            let text = steps.map(|row| row.1).collect::<Vec<_>>().join(",");
            let level = format!("O{level}");
            passes.add_pipeline(&format!("{name}<{level}>"), &text.replace("LEVEL", &level));
        }
    }
}

#[cfg(test)]
mod tests {
    use lapidary_ir::Module;

    use super::*;
    use crate::Toolbox;

    #[test]
    fn every_level_has_its_extension_points_once_and_in_order_and_they_take_any_pass() {
        let mut toolbox = Toolbox::standard();
        let marker = "fixpoint<max-iteration-count=77";
        for (index, &point) in ExtensionPoint::ALL.iter().enumerate() {
            toolbox.insert(point, &format!("{marker}{index}>(no-op-module),no-op-function"));
        }
        for level in LEVELS.chars() {
            let pipeline = toolbox.passes.parse::<Module>(&format!("default<O{level}>"));
            let text = pipeline.expect("the level is valid").to_string();
            let found: String = text.split(marker).skip(1).map(|it| &it[..1]).collect();
            assert_eq!(found, if level == '0' { "03" } else { "0123" }, "-O{level}: {text}");
        }
    }
}
