//! C and C++ become IR through clang's front end.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use lapidary_toolchain::find_llvm_tool;

use crate::cli::failure::{Blame, Failure};
use crate::cli::input::Source;

const FRONT_END_ONLY: &str = "-O3 -S -emit-llvm -Xclang -disable-llvm-passes -o -";

/// So that remarks have the lines and the names of the source, and its path as it was given.
const READABLE: &str = "-g -fdebug-compilation-dir=. -fno-discard-value-names";

/// `clang` or `clang++`, if the file is for one of them.
pub(super) fn driver_for(file: &Path) -> Option<&'static str> {
    match file.extension()?.to_str()? {
        "c" | "i" => Some("clang"),
        "C" | "cc" | "cpp" | "cxx" | "c++" | "ii" => Some("clang++"),
        _ => None,
    }
}

pub(super) fn compile(
    driver: &str,
    file: &Path,
    flags: &[OsString],
    processor: Option<&str>,
) -> Result<Source, Failure> {
    let mut command = Command::new(find_llvm_tool(driver)?);
    command.args(processor.map(|name| format!("-march={name}"))).args(flags);
    command.args(FRONT_END_ONLY.split(' ')).args(READABLE.split(' ')).arg("--").arg(file);
    let finished = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let finished = finished.map_err(|error| Failure::io(format_args!("run {driver}"), error))?;
    match finished.status.code() {
        Some(0) => Ok(Source::new(format!("{} (as LLVM IR)", file.display()), finished.stdout)),
        Some(_) => Err(Failure::rendered(Blame::Input, String::new())),
        None => Err(Failure::new(Blame::Input, format!("{driver} ended by {}", finished.status))),
    }
}

pub(super) fn is_system_header(file: &str) -> bool {
    ["/usr/include/", "/include/c++/", "/lib/clang/"].iter().any(|part| file.contains(part))
}

/// Moves the usual flags of a compiler behind `--`, and drops `-mllvm`, since we take what follows it.
pub(crate) fn set_clangs_flags_apart(arguments: Vec<OsString>) -> Vec<OsString> {
    const WITH_VALUE: [&str; 6] = ["-I", "-D", "-U", "-include", "-isystem", "-iquote"];
    const STARTS: [&str; 8] = ["-I", "-D", "-U", "-f", "-m", "-W", "-std=", "--target="];
    let (mut ours, mut clangs) = (Vec::new(), vec![OsString::from("--")]);
    let mut words = arguments.into_iter();
    while let Some(word) = words.next() {
        match word.to_str().unwrap_or_default() {
            "--" => clangs.extend(&mut words),
            "-mllvm" => {}
            flag if WITH_VALUE.contains(&flag) => {
                clangs.extend([word].into_iter().chain(words.next()))
            }
            flag if STARTS.iter().any(|start| flag.starts_with(start)) => clangs.push(word),
            _ => ours.push(word),
        }
    }
    [ours, clangs].concat()
}
