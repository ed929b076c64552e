//! Compiles each program under `tests/python` at the root, which must print its `.out` file: at `-O0`,
//! at `-O2`, and at `-O2` with a collection at every allocation.
//!
//! Each `.out` file is what CPython 3.11 prints. A name that starts with `_` is a module to import.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Result, ensure};
use lapidary_harness::process::Run;
use libtest_mimic::{Arguments, Trial};
use walkdir::WalkDir;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/python");
    let entries = WalkDir::new(&root).sort_by_file_name().into_iter();
    let programs = entries
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"_"))
        .map(|entry| entry.expect("the tests can be listed").into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "py"));
    let trial = |path: PathBuf| {
        let name = format!("python/{}", path.strip_prefix(&root).unwrap_or(&path).display());
        Trial::test(name, move || check(&path).map_err(|error| format!("{error:#}").into()))
    };
    libtest_mimic::run(&Arguments::from_args(), programs.map(trial).collect()).exit_code()
}

fn check(program: &Path) -> Result<()> {
    let (expected, built) =
        (fs::read_to_string(program.with_extension("out"))?, tempfile::tempdir()?);
    let executable = built.path().join("program");
    for (level, stresses) in [("-O0", &["0"][..]), ("-O2", &["0", "1"])] {
        let mut build = Command::new(env!("CARGO_BIN_EXE_lapidary"));
        build
            .args(["py", "build", "-j1", level])
            .arg(program)
            .arg("-o")
            .arg(&executable)
            .quietly()?;
        for stress in stresses {
            let (folder, mut run) = (tempfile::tempdir()?, Command::new(&executable));
            let printed = run
                .env("LAPIDARY_PY_GC_STRESS", stress)
                .current_dir(&folder)
                .stdin(Stdio::null())
                .quietly()?;
            let diff =
                similar::TextDiff::from_lines(&expected, &printed).unified_diff().to_string();
            ensure!(
                printed == expected,
                "at {level}, with LAPIDARY_PY_GC_STRESS={stress}:\n{diff}"
            );
        }
    }
    Ok(())
}
