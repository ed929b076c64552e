//! The pipelines of Python programs, each of which goes on where the one before ends.

use super::Rows;

pub(super) const TABLE: &[(&str, Rows)] = &[
    ("python-py", TO_PY),
    ("python-pymem", TO_PYMEM),
    ("python", TO_LLVM),
    ("python-simplify", SIMPLIFY),
];

#[rustfmt::skip]
const TO_PY: Rows = &[
    ("0123sz", "extension<start>"),
    ("0123sz", "class-body-outlining"),
    ("0123sz", "func-outlining"),
    ("0123sz", "dce,sroa,simplifycfg"),
    // The names of a module become variables, and most of those constants.
    (" 123sz", "global-sroa"),
    (" 123sz", "fold-globals"),
    (" 123sz", "global-load-store-elimination"),
    (" 123sz", "fixpoint<max-iteration-count=3;quiet>(py-propagate-types,py-resolve-calls,python-simplify<LEVEL>,globaldce)"),
    ("  23  ", "py-guess-calls"),
    ("  23  ", "inliner<threshold=400;last-call-bonus=0;max-inlining-iterations=1>(python-simplify<LEVEL>,py-resolve-calls)"),
    ("  23  ", "globaldce,py-propagate-types,python-simplify<LEVEL>"),
    (" 123sz", "extension<after-inlining>"),
    ("  23  ", "heap-to-stack<max-object-size=16>"),
    (" 123  ", "expand-py-dialect"),
    (" 123  ", "simplifycfg,load-forwarding,py-unbox-floats,early-cse,jump-threading,simplifycfg"),
];

/// One function, while its operations are still Python's.
const SIMPLIFY: Rows = &[(
    " 123sz",
    "py-canonicalize,jump-threading,simplifycfg,early-cse,py-canonicalize,simplifycfg,dce",
)];

#[rustfmt::skip]
const TO_PYMEM: Rows = &[
    ("0123sz", "python-py<LEVEL>,py-lower-generators,convert-py-to-pymem"),
    (" 123sz", "load-forwarding"),
    // A closure whose calls were all inlined goes in the first round, and its cells in the next.
    ("  23  ", "fixpoint<max-iteration-count=2;quiet>(heap-to-stack<max-object-size=16>,sroa)"),
];

#[rustfmt::skip]
const TO_LLVM: Rows = &[
    ("0123sz", "python-pymem<LEVEL>"),
    ("0   sz", "convert-py-to-llvm<no-inline-allocation>"),
    (" 123  ", "convert-py-to-llvm"),
    // Only now are tests of types comparisons of numbers, which ranges can decide.
    (" 123sz", "mem2reg,early-cse,instcombine,conditionals-implications"),
    // Where a fast path joins a slow one, only the edge knows the types.
    ("  23  ", "jump-threading"),
    (" 123sz", "simplifycfg,dce"),
    (" 123sz", "globaldce"),
    ("0123sz", "extension<end>"),
];
