//! Runs the files under `tests/` at the root, which carry their own commands and expectations.
//!
//! A file has one or more directives in comments:
//!
//! - `RUN: command` runs in a shell that finds `lapidary` and LLVM's tools. `%s` is the file, `%S`
//!   its directory and `%t` a scratch path.
//! - `PASSES: pipeline` optimizes the file, has LLVM or MLIR verify the result, and matches it with
//!   `FileCheck`. If an LLVM file defines `@main`, that must print and return the same before and after.
//!
//! `lapidary-test` in a command is `lapidary` with [passes that misbehave](test_passes), and
//! [three targets](test_targets).
//!
//! Directories named `inputs` hold what other tests read, and `kernels.rs` runs `pitfalls`.

#[path = "files/test_passes.rs"]
mod test_passes;
#[path = "files/test_targets.rs"]
mod test_targets;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use lapidary_toolchain::find_llvm_tool;
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

/// Where it is set, it holds the path of this executable, which then acts as `lapidary-test`.
const SELF: &str = "LAPIDARY_TEST";

fn main() -> ExitCode {
    if env::var_os(SELF).is_some() {
        return lapidary::cli::main_with(&[test_passes::PLUGIN, test_targets::PLUGIN]);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let entries = WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(|entry| {
        !["inputs", "pitfalls", "python"].iter().any(|it| entry.file_name() == *it)
    });
    let files = entries
        .map(|entry| entry.expect("the tests can be listed").into_path())
        .filter(|path| path.is_file());
    let trial = |path: PathBuf| {
        Trial::test(path.strip_prefix(&root).unwrap_or(&path).display().to_string(), move || {
            run(&path)
        })
    };
    libtest_mimic::run(&Arguments::from_args(), files.map(trial).collect()).exit_code()
}

fn commands(path: &Path, text: &str) -> Vec<String> {
    let is_mlir = path.extension().is_some_and(|extension| extension == "mlir");
    let mut commands = Vec::new();
    for comment in text.lines().map(|line| line.trim_start_matches([';', '/', '#', ' '])) {
        commands.extend(comment.strip_prefix("RUN:").map(str::to_owned));
        let Some(passes) = comment.strip_prefix("PASSES:") else { continue };
        commands.push(format!("lapidary opt %s --verify-each --passes='{}' -o %t", passes.trim()));
        let verifier = if is_mlir {
            "mlir-opt --allow-unregistered-dialect -o /dev/null"
        } else {
            "opt -disable-output"
        };
        commands.push(format!(
            "{verifier} %t 2> %t.complaints; cat %t.complaints; test ! -s %t.complaints"
        ));
        commands.push("FileCheck %s < %t".to_owned());
        if !is_mlir && text.contains(" @main(") {
            commands.push("diff <(lli %s; echo $?) <(lli %t; echo $?)".to_owned());
        }
    }
    commands
}

fn run(path: &Path) -> Result<(), Failed> {
    let commands = commands(path, &String::from_utf8_lossy(&fs::read(path)?));
    if commands.is_empty() {
        return Err("the file has no RUN or PASSES line".into());
    }
    let tools = [
        PathBuf::from(env!("CARGO_BIN_EXE_lapidary")),
        find_llvm_tool("FileCheck")?.canonicalize()?,
    ];
    let inherited = env::var_os("PATH").unwrap_or_default();
    let search = env::join_paths(
        tools
            .iter()
            .filter_map(|tool| Some(tool.parent()?.to_owned()))
            .chain(env::split_paths(&inherited)),
    )?;
    let scratch = tempfile::tempdir()?;
    for command in commands {
        let script = command
            .replace("lapidary-test ", &format!(r#""${SELF}" "#))
            .replace("%s", r#""$FILE""#)
            .replace("%S", r#""${FILE%/*}""#)
            .replace("%t", "out");
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &script]).env("FILE", path).env("PATH", &search);
        shell.env(SELF, env::current_exe()?);
        let output = shell.current_dir(&scratch).stdin(Stdio::null()).output()?;
        if !output.status.success() {
            let printed = [output.stdout, output.stderr].concat();
            return Err(format!("{command}\n{}", String::from_utf8_lossy(&printed)).into());
        }
    }
    Ok(())
}
