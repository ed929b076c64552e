//! `lapidary explain`: runs `-O3`, and sorts the remarks of its passes under the loop nests of the input.

mod clang;
mod nests;
mod places;
mod report;

use std::ffi::OsString;
use std::path::PathBuf;

pub(super) use self::clang::set_clangs_flags_apart;
use self::nests::Nests;
use self::places::Places;
use super::failure::{Blame, Failure};
use super::input::Source;
use super::opt::{Flags, Optimizer};
use super::output::print;

/// The most characters of a source line that are shown.
pub(super) const LONGEST_LINE: usize = 160;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(crate) struct Arguments {
    /// A file of LLVM IR, MLIR, C, C++ or Python, or - for IR on standard input
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Flags for clang. Those like -I, -D, -f, -m and -std need no -- before them
    #[arg(last = true)]
    clang: Vec<OsString>,
    #[command(flatten)]
    flags: Flags,
}

pub(super) fn run(Arguments { input, json, clang, flags }: Arguments) -> Result<(), Failure> {
    #[cfg(feature = "python")]
    if input.extension().is_some_and(|it| it == "py") && clang.is_empty() {
        return super::python::explain(&input, flags, json);
    }
    let optimizer = Optimizer::new(flags.or_level("3"))?;
    let driver = clang::driver_for(&input);
    let source = match (driver, clang.first()) {
        (Some(driver), _) => clang::compile(driver, &input, &clang, optimizer.processor())?,
        (None, None) => Source::open(&input)?,
        (None, Some(flag)) => {
            let (flag, input) = (flag.display(), input.display());
            return Err(Failure::new(
                Blame::Usage,
                format!("{flag} is for clang, but {input} is not C or C++"),
            ));
        }
    };
    let (nests, optimized, log) = optimizer.observe(&source, Nests::of)?;
    let mut places = Places::new(&source);
    let mut entries = nests.explain(&optimized, &log, &mut places);
    entries.retain(|entry| driver.is_none() || !clang::is_system_header(&entry.place.file));
    print(&if json { report::json(&entries) } else { report::text(&entries, &input, &mut places) })
}
