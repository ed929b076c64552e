//! The standard pipelines.
//!
//! Each row of the table gives the levels that have a step, and the step as pipeline text, in which
//! `LEVEL` stands for `O0` to `Oz`. `lapidary opt -O2 --print-pipeline` shows what a level comes to.

mod polyhedral;
#[cfg(feature = "python")]
mod python;

use lapidary_pass::Passes;

pub(crate) use self::polyhedral::Polyhedral;

type Rows = &'static [(&'static str, &'static str)];

/// Each pipeline is known as `name<O0>` to `name<Oz>`.
const TABLE: &[(&str, Rows)] = &[
    ("default", DEFAULT),
    ("prepare", PREPARE),
    ("simplify", SIMPLIFY),
    ("tidy-loop", TIDY_LOOP),
    ("refine", REFINE),
    ("finish", FINISH),
];

/// A whole module.
#[rustfmt::skip]
const DEFAULT: Rows = &[
    ("0123sz", "extension<start>"),
    // libstdc++ and the intrinsics' headers do not link without it.
    ("0123sz", "always-inline"),
    (" 123sz", "polyhedral-early<LEVEL>"),
    // Each function is simplified before its callers price it.
    (" 1    ", "inliner<threshold=15;last-call-bonus=0;max-inlining-iterations=1>(prepare<O1>)"),
    ("  23sz", "inferattrs"),
    ("  23sz", "prepare<LEVEL>"),
    // So that what follows counts only the calls and stores that can happen.
    ("  23sz", "globaldce"),
    ("  23sz", "fold-globals"),
    ("  23sz", "ipsccp"),
    ("  23sz", "function-attrs"),
    ("  2   ", "inliner<threshold=225;max-inlining-iterations=3>(globaldce,simplify<O2>)"),
    ("   3  ", "inliner<threshold=250;max-inlining-iterations=3>(globaldce,simplify<O3>)"),
    ("    s ", "inliner<threshold=50;max-inlining-iterations=3>(globaldce,simplify<Os>)"),
    ("     z", "inliner<threshold=5;max-inlining-iterations=3>(globaldce,simplify<Oz>)"),
    // A function that was inlined everywhere may not even compile by itself.
    (" 123sz", "globaldce"),
    ("  23sz", "global-sroa"),
    ("  23sz", "fold-globals"),
    ("  23sz", "function-attrs"),
    ("  23sz", "scalarize-arguments"),
    (" 123sz", "extension<after-inlining>"),
    // While loops still load and store much as the source does.
    (" 123sz", "polyhedral<LEVEL>"),
    // Not before inlining, which may make a selector constant.
    ("  23sz", "switch-to-table"),
    ("  23sz", "refine<LEVEL>"),
    (" 123sz", "extension<before-vectorizer>"),
    ("  23sz", "finish<LEVEL>"),
    ("  23sz", "globaldce"),
    ("0123sz", "extension<end>"),
];

/// One function, as a front end writes it.
const PREPARE: Rows = &[
    // Before anything folds the branches that the expectations belong to.
    (" 123sz", "lower-expect"),
    (" 123sz", "sroa"),
    (" 123sz", "early-cse"),
    (" 123sz", "instcombine"),
    (" 123sz", "simplifycfg"),
    // Again, for the slots whose addresses were passed through branches or selects.
    (" 1    ", "sroa"),
    (" 1    ", "sccp"),
    (" 1    ", "early-cse"),
    (" 1    ", "instcombine"),
    (" 1    ", "dce"),
    (" 1    ", "simplifycfg"),
    // After promotion, since a slot whose address escapes bars tail calls.
    (" 1    ", "tailcallelim"),
    ("  23sz", "compact"),
];

/// One function, once its calls are inlined. Its callers then see what is left of it.
const SIMPLIFY: Rows = &[
    ("  23sz", "sroa"),
    ("  23sz", "early-cse"),
    ("  23sz", "instcombine"),
    ("  23sz", "simplifycfg"),
    ("  23sz", "jump-threading"),
    ("  23sz", "conditionals-implications"),
    ("  2 sz", "simplifycfg<join-branches>"),
    // Joining would lift the first load of a loop into its test, and rotation would then carry it.
    ("   3  ", "simplifycfg"),
    ("  23sz", "instcombine"),
    ("  23sz", "tailcallelim"),
    ("  23sz", "reassociate"),
    ("  23sz", "loop(tidy-loop<LEVEL>)"),
    // Unrolling makes the indices of small arrays constant.
    ("  23sz", "sroa"),
    ("  23sz", "simplifycfg"),
    ("  2 sz", "gvn"),
    ("   3  ", "gvn<no-loop-joins>"),
    ("  23sz", "sccp"),
    ("  23sz", "instcombine"),
    ("  23sz", "jump-threading"),
    ("  23sz", "conditionals-implications"),
    ("  23sz", "memcpyopt"),
    ("  23sz", "dse"),
    ("  23sz", "adce"),
    ("  23sz", "simplifycfg<join-branches>"),
    ("  23sz", "instcombine"),
    ("  23sz", "compact"),
];

/// One loop of such a function.
const TIDY_LOOP: Rows = &[
    ("  23s ", "loop-rotate"),
    ("  2 sz", "licm"),
    // What hides the accesses of the source waits until the polyhedral optimizer has seen them.
    ("   3  ", "licm<no-promote>"),
    ("  23s ", "loop-unswitch<no-nontrivial>"),
    ("  2 sz", "loop-idiom"),
    ("  23sz", "indvars<no-equality-exits>"),
    ("  23sz", "loop-deletion"),
    ("  2 sz", "loop-unroll-full"),
    // A sum of some dozen terms is better packed than written out.
    ("   3  ", "loop-unroll-full<threshold=64>"),
];

/// One function, once nothing more is inlined and the attributes of its callees are final.
const REFINE: Rows = &[
    ("  23sz", "heap-to-stack"),
    ("  23sz", "sroa"),
    ("  23sz", "gvn"),
    ("  23  ", "loop(loop-rotate,licm,loop-unswitch)"),
    ("    sz", "licm"),
    ("  23sz", "simplifycfg"),
    ("  23sz", "instcombine"),
    ("  23sz", "loop(loop-idiom,indvars,loop-deletion)"),
];

/// One function, on its way to the code generator.
const FINISH: Rows = &[
    ("  2 sz", "loop(loop-vectorize,loop-load-elim,loop-unroll)"),
    ("   3  ", "loop(loop-vectorize<epilogue>,loop-load-elim,loop-unroll)"),
    ("  23sz", "simplifycfg"),
    ("  23sz", "early-cse"),
    ("  23s ", "slp-vectorizer"),
    ("  23sz", "instcombine"),
    ("  23sz", "dce"),
    ("  23sz", "simplifycfg<join-branches>"),
    ("  23sz", "tailcallelim"),
];

pub(crate) const LEVELS: &str = "0123sz";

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
    Polyhedral::default().register(passes);
    register_table(passes, TABLE);
    #[cfg(feature = "python")]
    register_table(passes, python::TABLE);
}

fn register_table(passes: &mut Passes, table: &[(&str, Rows)]) {
    for (name, rows) in table {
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
