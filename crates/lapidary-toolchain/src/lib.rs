//! Finds LLVM's executables, for the command line, the tests and the benchmarks alike.
//!
//! **Internal:** this crate may change in any release. Programs depend on `lapidary` instead.
//!
//! The version matters: a plain `llvm-dis` on the path is often years older than the `clang-22`
//! beside it, and each major version writes slightly different IR.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The major version of LLVM whose IR Lapidary writes.
pub const LLVM_VERSION: u32 = 22;

/// Names the only directory to search, when set.
const DIRECTORY_VARIABLE: &str = "LAPIDARY_LLVM_BIN";

/// A tool is not installed. The message gives the remedy.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot find `{tool}` of LLVM {LLVM_VERSION}; install it, or set {DIRECTORY_VARIABLE} to the \
     directory that holds it"
)]
pub struct ToolNotFound {
    tool: String,
}

/// Returns the path of a tool such as `clang++` or `llvm-dis`.
///
/// Only `$LAPIDARY_LLVM_BIN` is searched when it is set. Otherwise the candidates are `TOOL-22` on
/// the path, the directories that packages install to, and a `TOOL` on the path that reports the
/// right version.
pub fn find_llvm_tool(tool: &str) -> Result<PathBuf, ToolNotFound> {
    let found = match env::var_os(DIRECTORY_VARIABLE).filter(|directory| !directory.is_empty()) {
        Some(directory) => which::which(Path::new(&directory).join(tool)).ok(),
        None => on_path(&format!("{tool}-{LLVM_VERSION}"))
            .next()
            .or_else(|| in_package_directory(tool))
            .or_else(|| on_path(tool).find(|path| reports_supported_version(path))),
    };
    found.ok_or_else(|| ToolNotFound { tool: tool.to_owned() })
}

fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    which::which_all(name).into_iter().flatten().filter(|path| !is_stand_in(path))
}

/// A link from `clang` to our own driver would have it call itself without end. One to a cache or a
/// distributor would get our questions to clang's driver, and take them for compilations.
fn is_stand_in(path: &Path) -> bool {
    let target = path.canonicalize().unwrap_or_default();
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("lapidary") || ["ccache", "sccache", "distcc", "icecc"].contains(&&*name)
}

fn in_package_directory(tool: &str) -> Option<PathBuf> {
    ["/usr/lib/llvm-", "/usr/lib64/llvm", "/opt/homebrew/opt/llvm@", "/usr/local/opt/llvm@"]
        .iter()
        .find_map(|prefix| which::which(format!("{prefix}{LLVM_VERSION}/bin/{tool}")).ok())
}

fn reports_supported_version(tool: &Path) -> bool {
    version_of(tool).is_some_and(|version| version.starts_with(&format!("{LLVM_VERSION}.")))
}

/// The version that one of LLVM's tools reports, such as `22.1.8`.
pub fn version_of(tool: &Path) -> Option<String> {
    let output = Command::new(tool).arg("--version").stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    Some(text.split_once("version ")?.1.split_whitespace().next()?.to_owned())
}
