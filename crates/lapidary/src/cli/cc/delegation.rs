//! Which units need a pass that only LLVM has.
//!
//! Without such a pass the code generator either crashes or, worse, quietly emits a program that
//! lacks what was asked for. These units go through clang's own pipeline.

use bstr::ByteSlice;

use super::job::Job;
use crate::cli::failure::diagnose;

/// Prefixes of `clang -cc1` flags, and the feature behind each.
const FLAGS: &[(&str, &str)] = &[
    ("-coverage-data-file", "coverage instrumentation"),
    ("-coverage-notes-file", "coverage instrumentation"),
    ("-fdebug-info-for-profiling", "-fdebug-info-for-profiling"),
    ("-fembed-bitcode", "embedding bitcode in one step"),
    ("-fexperimental-sanitize-metadata", "sanitizer metadata"),
    ("-flto", "link-time optimization"),
    ("-fmemory-profile", "memory profiling"),
    ("-fmerge-functions", "merging functions"),
    ("-fobjc-arc", "Objective-C's reference counting"),
    ("-fpass-plugin", "a pass plugin"),
    ("-fprofile-instrument-use", "optimizing with a profile"),
    ("-fprofile-instrument=", "profile instrumentation"),
    ("-fprofile-sample-use", "optimizing with a profile"),
    ("-fpseudo-probe-for-profiling", "-fpseudo-probe-for-profiling"),
    ("-fsanitize-coverage", "sanitizer coverage"),
    ("-fsplit-cold-code", "splitting cold code"),
    ("-fthinlto-index", "link-time optimization"),
    ("-fveclib=", "a vector library"),
    // A plugin for the front end can register passes too.
    ("-load", "a plugin"),
    ("-mlink-bitcode-file", "linking bitcode"),
    ("-mlink-builtin-bitcode", "linking bitcode"),
    ("-opt-record-file", "an optimization record"),
    ("-Rpass", "printing optimization remarks"),
];

/// The sanitizers that the front end, the code generator or a library implements alone. Any other,
/// one added to clang later included, is taken to need a pass.
const SANITIZERS_WITHOUT_A_PASS: &[&str] = &[
    "alignment",
    "array-bounds",
    "bool",
    "builtin",
    "enum",
    "float-cast-overflow",
    "float-divide-by-zero",
    "function",
    "implicit-bitfield-conversion",
    "implicit-integer-sign-change",
    "implicit-signed-integer-truncation",
    "implicit-unsigned-integer-truncation",
    "integer-divide-by-zero",
    "leak",
    "nonnull-attribute",
    "null",
    "nullability-arg",
    "nullability-assign",
    "nullability-return",
    "objc-cast",
    "object-size",
    "pointer-overflow",
    "return",
    "returns-nonnull-attribute",
    "safe-stack",
    "scudo",
    "shadow-call-stack",
    "shift-base",
    "shift-exponent",
    "signed-integer-overflow",
    "unreachable",
    "unsigned-integer-overflow",
    "unsigned-shift-base",
    "vla-bound",
    "vptr",
];

/// Targets whose code generators count on passes that they add to LLVM's middle end.
const ARCHITECTURES: &[&str] = &["amdgcn", "bpf", "dxil", "nvptx", "r600", "spir"];

/// Intrinsics and attributes that no flag announces, or that come in a file of IR.
const IR_MARKERS: &[(&str, &str)] = &[
    (" presplitcoroutine ", "a coroutine"),
    ("@llvm.coro.", "a coroutine"),
    ("@llvm.matrix.", "a matrix type"),
    ("@llvm.instrprof.", "profile instrumentation"),
    ("\"instrument-function-entry\"", "-finstrument-functions"),
    ("\"instrument-function-exit\"", "-finstrument-functions"),
    ("@llvm.type.checked.load", "type metadata"),
    ("@llvm.type.test", "type metadata"),
    ("@llvm.public.type.test", "type metadata"),
    ("@llvm.allow.", "a check that depends on a profile"),
    ("@llvm.alloc.token.", "an allocation token"),
];

/// The feature for which a job needs LLVM's passes, as far as its flags tell.
pub(super) fn feature_in_flags(job: &Job) -> Option<String> {
    let triple = job.value("-triple").unwrap_or_default().to_string_lossy();
    if ARCHITECTURES.iter().any(|architecture| triple.starts_with(architecture)) {
        return Some(format!("the target {triple}"));
    }
    if job.args.windows(2).any(|pair| pair[0] == "-mllvm" && pair[1] == "-polly") {
        return Some("Polly".to_owned());
    }
    job.flags().find_map(|flag| match flag.strip_prefix("-fsanitize=") {
        Some(list) => list
            .split(',')
            .find(|sanitizer| !SANITIZERS_WITHOUT_A_PASS.contains(sanitizer))
            .map(|sanitizer| format!("-fsanitize={sanitizer}")),
        None => FLAGS
            .iter()
            .find(|(prefix, _)| flag.starts_with(prefix))
            .map(|&(_, feature)| feature.to_owned()),
    })
}

/// The feature for which IR that clang has printed needs LLVM's passes.
pub(super) fn feature_in_ir(ir: &[u8]) -> Option<&'static str> {
    // Only these lines, so that a string in the program cannot pass for a marker.
    let lines =
        ir.lines().filter(|line| line.starts_with(b"declare ") || line.starts_with(b"attributes "));
    lines
        .flat_map(|line| IR_MARKERS.iter().filter(move |(marker, _)| line.contains_str(marker)))
        .map(|&(_, feature)| feature)
        .next()
}

/// Whether the job is part of a build for a device. Such jobs share files that only clang's driver
/// can make, so it must run them all.
pub(super) fn offloads(job: &Job) -> bool {
    job.is_compiler() && job.has("-aux-triple")
}

/// Worded so that no configure script mistakes it for a rejected flag.
pub(super) fn announce(job: &Job, reason: &str) {
    let name = job.source_name();
    diagnose(&format!("lapidary: note: {name} goes through clang's own pipeline: {reason}"));
}
