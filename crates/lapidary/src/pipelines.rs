//! The standard pipelines.

use lapidary_pass::Passes;

/// Only what correctness needs: libstdc++ and the intrinsics' headers do not link without it.
const O0: &str = "always-inline";

const O1: &str = concat!(
    "always-inline,",
    // Each function is simplified before its callers price it.
    "inliner<threshold=15>(",
    // Before anything folds the branches that the expectations belong to.
    "lower-expect,",
    "sroa,",
    "early-cse,",
    "instcombine,",
    "simplifycfg,",
    // Again, for the slots whose addresses were passed through branches or selects.
    "sroa,",
    "sccp,",
    "early-cse,",
    "instcombine,",
    "dce,",
    "simplifycfg,",
    // After promotion, since a slot whose address escapes bars tail calls.
    "tailcallelim",
    "),",
    // A function that was inlined everywhere may not even compile by itself.
    "globaldce",
);

const LEVELS: [(&str, &str); 6] =
    [("O0", O0), ("O1", O1), ("O2", O1), ("O3", O1), ("Os", O1), ("Oz", O1)];

pub(crate) fn register(passes: &mut Passes) {
    for (level, text) in LEVELS {
        passes.add_pipeline(&format!("default<{level}>"), text);
    }
}
