//! Every loop kernel must compute after `-O3`, bit for bit, what its language's own compiler does.
//!
//! The kernels are those of `benchmarks/kernels` and `tests/pitfalls`, at small sizes.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use lapidary_harness::kernels::{Kernel, Set};
use lapidary_harness::languages::Language;
use lapidary_harness::workshop::{Built, Compiler, Options, Sizes, Workshop};
use libtest_mimic::{Arguments, Trial};

/// Empty, tiny and odd sizes, as the harness takes them.
const SMALL_SIZES: [&str; 6] = ["0", "1", "2", "4", "7 5 9 6 8", "13 17 11 19 14"];

/// The pitfalls that must be optimized. The others need only come out right.
const WHOLE_PITFALLS: [&str; 5] = ["09", "10", "12", "13", "14"];

fn main() -> ExitCode {
    let workshop = Arc::new(Workshop::new().expect("the harness compiles"));
    let mut trials = Vec::new();
    // Each share of the large sizes leaves some full tiles and some partial ones.
    let sets =
        [(Set::Textbook, "textbook", 7), (Set::More, "more", 15), (Set::Pitfalls, "pitfalls", 35)];
    for (set, label, percent) in sets {
        for kernel in set.kernels().expect("the kernels can be listed") {
            let workshop = workshop.clone();
            let is_whole =
                label != "pitfalls" || WHOLE_PITFALLS.iter().any(|it| kernel.name.starts_with(it));
            trials.push(Trial::test(format!("kernels/{label}/{}", kernel.name), move || {
                check(&workshop, &kernel, percent, is_whole)
                    .map_err(|error| format!("{error:#}").into())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(workshop: &Workshop, kernel: &Kernel, percent: u32, is_whole: bool) -> Result<()> {
    let subject = Subject::new(workshop, kernel, percent)?;
    subject.optimize(Sizes::Runtime, &[])?;
    subject.optimize(Sizes::Runtime, &["--pass-option=plan:miniature", "--parallel"])?;
    if kernel.language.is_clangs() {
        subject.optimize(Sizes::Percent(percent), &[])?;
    }
    if is_whole {
        subject.check_whole(Sizes::Runtime)?;
        if kernel.language.is_clangs() {
            subject.check_whole(Sizes::Percent(percent))?;
        }
    }
    Ok(())
}

/// A kernel, and what the reference compiler makes of it.
struct Subject<'a> {
    workshop: &'a Workshop,
    kernel: &'a Kernel,
    reference: Built,
    /// The largest size to try, as a share of the large one.
    percent: u32,
}

impl<'a> Subject<'a> {
    fn new(workshop: &'a Workshop, kernel: &'a Kernel, percent: u32) -> Result<Self> {
        let options = options(kernel, Sizes::Runtime);
        let reference = workshop.build(kernel, Compiler::Reference, options)?;
        Ok(Self { workshop, kernel, reference, percent })
    }

    /// Requires that all loops of the kernel are in one model, and that its entry test passes.
    fn check_whole(&self, sizes: Sizes) -> Result<()> {
        // That kernel is meant to fail its test in a second call.
        let throws = self.kernel.name.starts_with("12");
        let aborts = format!("--pass-option=scop:abort-on-fallback={}", !throws);
        let flags =
            ["-polly-optimizer=none", "--remarks=scop,prune-unprofitable,ast,codegen", &aborts];
        let lapidary = Compiler::Lapidary(Path::new(env!("CARGO_BIN_EXE_lapidary")), &flags);
        let built = self.workshop.build(self.kernel, lapidary, options(self.kernel, sizes))?;
        // One kernel has its nests in a method, which stays a function of its own.
        let function = if self.kernel.name == "class-stencil" { "4stepE" } else { "kernel'" };
        let is_kernels = |line: &&str| line.contains(function);
        let remarks: Vec<&str> = built.remarks.lines().filter(is_kernels).collect();
        ensure!(
            matches!(remarks[..], [only] if only.contains("new loops")),
            "built with {sizes:?}, it is not one region:\n{}",
            built.remarks
        );
        let largest = format!("{}%", self.percent);
        let found = built.hashes(if sizes == Sizes::Runtime { &largest } else { "" })?;
        ensure!(found == self.reference.hashes(&largest)?, "its model computes something else");
        Ok(())
    }

    /// Builds with `-O3` and these flags of `lapidary opt`, requires the reference's output at
    /// every size that the build can take, and returns the remarks that the flags asked for.
    fn optimize(&self, sizes: Sizes, flags: &[&str]) -> Result<String> {
        let lapidary = Compiler::Lapidary(Path::new(env!("CARGO_BIN_EXE_lapidary")), flags);
        let built = self.workshop.build(self.kernel, lapidary, options(self.kernel, sizes))?;
        let compare = |ours: &str, theirs: &str| {
            let (found, expected) = (built.hashes(ours)?, self.reference.hashes(theirs)?);
            ensure!(
                found == expected && (theirs == "0" || !expected.is_empty()),
                "built with {sizes:?} and {flags:?}, at `{theirs}` it prints\n{found}in place of\n{expected}"
            );
            Ok(())
        };
        match sizes {
            Sizes::Percent(percent) => compare("", &format!("{percent}%"))?,
            Sizes::Runtime => {
                let largest = format!("{}%", self.percent);
                SMALL_SIZES.into_iter().chain([&*largest]).try_for_each(|at| compare(at, at))?;
            }
        }
        Ok(built.remarks)
    }
}

/// MLIR names no processor, so its kernels cover code for the baseline one.
fn options(kernel: &Kernel, sizes: Sizes) -> Options {
    Options { sizes, native: kernel.language != Language::Mlir }
}
