//! Runs the commands of a page, one block after another, in a scratch directory.
//!
//! Every line of an `sh` block must succeed. Each command of a `console` block must print what
//! follows it, where `...` stands for any text, and must succeed unless that shows an error.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use lapidary_toolchain::find_llvm_tool;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::Guide;
use super::page::{Block, Page};
use crate::process::{Run, text};
use crate::workspace::{Profile, build_executables, root};

const EXECUTABLES: [&str; 5] =
    ["lapidary", "lapidary-cc", "accelerator", "interchange", "safe-math"];

/// The files that commands name without a folder.
const SAMPLES: &str = "examples/samples";

/// What they name by its path from the root.
const FOLDERS: [&str; 4] =
    ["benchmarks/kernels", "crates/lapidary-plugin/include", "examples", "tests/debugging/inputs"];

/// The languages of blocks without commands. Any other is refused, lest it hide some.
const LISTINGS: [&str; 9] =
    ["c", "json", "llvm", "mlir", "python", "rust", "rust,ignore", "text", "toml"];

/// Cargo's commands that would fetch or build. Cargo only reads their flags.
const CARGO_COMMANDS: [&str; 5] = ["add", "doc", "install", "new", "test"];

/// The lines that cannot run here, by a part of them, each with the test that does the same.
const TESTED_ELSEWHERE: [(&str, &str); 2] = [
    ("CXX=\"lapidary c++\" cargo build", "cc_crate in tests/cc/build_systems.rs"),
    ("DISTCC_", "distcc in tests/cc/routes.rs"),
];

/// A directory with our executables, as if installed.
pub struct Tools(TempDir);

impl Tools {
    pub fn build(profile: Profile) -> Result<Tools> {
        let (built, tools) = (build_executables(&EXECUTABLES, profile)?, tempfile::tempdir()?);
        let link = |from: &str, name: &str| {
            Command::new("ln").arg("-s").arg(built.join(from)).arg(tools.path().join(name)).show()
        };
        EXECUTABLES.iter().try_for_each(|name| link(name, name))?;
        link("lapidary", "lapidary-c++")?;
        Ok(Tools(tools))
    }
}

pub fn run(page: &Page, guide: Option<&Guide>, tools: &Tools) -> Result<()> {
    for Block { language, text, .. } in page.blocks.iter().filter(|it| !it.has_commands()) {
        ensure!(LISTINGS.contains(&&**language), "this block needs a known language:\n{text}");
    }
    let scratch = tempfile::tempdir()?;
    copy(&root().join(SAMPLES), scratch.path())?;
    FOLDERS.iter().try_for_each(|it| copy(&root().join(it), &scratch.path().join(it)))?;
    let shell = Shell {
        tools,
        directory: scratch.path().join(guide.map_or("", |guide| guide.directory)),
        package: guide.map_or("lapidary", |guide| guide.package),
    };
    page.blocks.iter().try_for_each(|block| match &*block.language {
        "sh" => shell.run(&block.text, None),
        "console" => shell.replay(&block.text),
        _ => Ok(()),
    })
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

struct Shell<'a> {
    tools: &'a Tools,
    directory: PathBuf,
    /// What `cargo run` runs.
    package: &'a str,
}

impl Shell<'_> {
    fn replay(&self, session: &str) -> Result<()> {
        let steps = session.strip_prefix("$ ").context("a session starts with `$ `")?;
        steps.split("\n$ ").try_for_each(|step| {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            self.run(command, Some(shown.trim_end()))
        })
    }

    fn run(&self, commands: &str, shown: Option<&str>) -> Result<()> {
        let lines = commands.lines().map(|line| runnable(line, self.package));
        let script = format!("exec 2>&1\n{}", lines.collect::<Result<Vec<_>>>()?.join("\n"));
        let llvm = find_llvm_tool("clang")?.canonicalize()?.with_file_name("");
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = [self.tools.0.path().to_owned(), llvm];
        let finished = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", &script])
            .env("PATH", env::join_paths(path.into_iter().chain(env::split_paths(&inherited)))?)
            .env("CCACHE_DIR", self.directory.join("ccache"))
            // A file that is to be edited must be there.
            .env("EDITOR", "test -f")
            .env("NO_COLOR", "1")
            .current_dir(&self.directory)
            .stdin(Stdio::null())
            .capture()?;
        let printed = text(&finished.stdout);
        let should_fail = shown.is_some_and(|shown| shown.contains("error: "));
        let is_as_shown = shown.is_none_or(|shown| matches(printed.trim_end(), shown));
        ensure!(
            is_as_shown && finished.status.success() != should_fail,
            "{}\nends with {}, and prints:\n{printed}",
            commands.trim_end(),
            finished.status
        );
        Ok(())
    }
}

/// The line itself, or what checks as much of it as a test can.
fn runnable(line: &str, package: &str) -> Result<String> {
    if let Some((_, test)) = TESTED_ELSEWHERE.iter().find(|it| line.contains(it.0)) {
        println!("left to the test {test}: {line}");
        return Ok(String::new());
    }
    let Some(rest) = line.strip_prefix("cargo ") else { return Ok(line.to_owned()) };
    let rest = rest.split(" #").next().unwrap_or(rest);
    match rest.split(' ').next().unwrap_or(rest) {
        "run" => {
            let (flags, arguments) = rest.split_once(" -- ").context("`cargo run` needs `--`")?;
            let named = flags.split(' ').skip_while(|&word| word != "-p").nth(1);
            Ok(format!("{} {arguments}", named.unwrap_or(package)))
        }
        // A task takes minutes, or is this test.
        "xtask" => {
            let words = rest.replace(['[', ']'], "").replace("...", "");
            let words = words.split_whitespace().map(|word| if word == "N" { "1" } else { word });
            crate::Task::try_parse_from(words).with_context(|| line.to_owned())?;
            Ok(String::new())
        }
        command if CARGO_COMMANDS.contains(&command) => {
            Ok(format!("cargo {} --help", rest.split(" && ").next().unwrap_or(rest)))
        }
        _ => bail!("no test accounts for: {line}"),
    }
}

/// Whether a text is what is shown, with any text for each `...`.
fn matches(printed: &str, shown: &str) -> bool {
    let Some((first, rest)) = shown.split_once("...") else { return printed == shown };
    let (middle, last) = rest.rsplit_once("...").unwrap_or(("", rest));
    let inner = printed.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    let after = |text, part| Some(str::split_once(text, part)?.1);
    inner.and_then(|inner| middle.split("...").try_fold(inner, after)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dots_stand_for_other_text() {
        assert!(matches("a 12 b\nc", "a ... b...") && matches("a", "a") && matches("ab", "a...b"));
        assert!(!matches("a b", "a") && !matches("a", "a...a") && !matches("acb", "...b...c..."));
    }

    #[test]
    fn no_command_of_cargo_goes_unchecked() {
        assert_eq!(runnable("cargo run -q -p other -- opt", "ours").unwrap(), "other opt");
        assert!(runnable("cargo xtask fuzz --count 3   # a comment", "ours").is_ok());
        assert!(runnable("cargo xtask fuzz --cuont 3", "ours").is_err());
        assert!(runnable("cargo publish", "ours").is_err());
    }
}
