//! `bisect` and `reduce` on real programs, with a deliberately wrong pass in `-O2`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lapidary_harness::languages::PASSES_OFF;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::packages::csmith_headers;
use crate::process::{Run, llvm, text};
use crate::programs::build::Build;
use crate::programs::catalog::PROGRAMS;
use crate::programs::output_of;
use crate::workspace::{Lapidary, root};

type Test = fn(&Lapidary) -> Result<()>;

pub const TESTS: [(&str, Test); 2] =
    [("programs::lua::bisect", bisect_lua), ("programs::csmith::reduce", reduce_csmith)];

/// A reduced program has fewer lines than this.
pub const MAX_LINES: usize = 30;

/// Builds the plugin whose pass turns `lshr` into `ashr`.
fn build_wrong_pass(plugin: &Path) -> Result<()> {
    let mut clang = llvm("clang")?;
    clang.args(["-shared", "-fPIC", "-I"]).arg(root().join("crates/lapidary-plugin/include"));
    clang.arg(root().join("tests/debugging/inputs/wrong.c")).arg("-o").arg(plugin);
    clang.quietly().map(drop)
}

fn quoted(path: impl AsRef<Path>) -> String {
    format!("'{}'", path.as_ref().display().to_string().replace('\'', r"'\''"))
}

/// Requires success, and returns standard output. The tools tell their progress on standard error.
fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.capture()?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", text(&output.stderr));
    Ok(text(&output.stdout))
}

/// To save time, each step of the search builds only two of Lua's units anew.
fn bisect_lua(lapidary: &Lapidary) -> Result<()> {
    let lua = PROGRAMS.iter().find(|program| program.name == "lua").context("no Lua")?;
    let build = Build::new("bisect", lua, &[])?;
    let (suspects, others): (Vec<_>, Vec<_>) = (build.sources.all().into_iter())
        .partition(|source| ["lcode.c", "lstring.c"].iter().any(|name| source.ends_with(name)));
    let objects = |sources: &[&Path]| -> Result<Vec<_>> {
        sources.par_iter().map(|source| build.plain_object(source)).collect()
    };
    let others = objects(&others)?;
    let [plugin, expected, program] =
        ["so", "expected", "program"].map(|it| build.product(&build.sources.workload, it));
    fs::write(
        &expected,
        output_of(&build.link(&[objects(&suspects)?, others.clone()].concat())?)?,
    )?;
    build_wrong_pass(&plugin)?;

    let units = suspects.iter().map(|source| build.unoptimized_ir(source));
    let inputs = [units.collect::<Result<_>>()?, others].concat();
    let inputs = Vec::from_iter(inputs.iter().map(quoted)).join(" ");
    let [cc, plugin, expected, program] = [&lapidary.0, &plugin, &expected, &program].map(quoted);
    let flags = format!("-O0 -Xlapidary -O2 -Xlapidary --load-plugin={plugin}");
    let test =
        format!("{cc} cc {flags} {inputs} -lm -o {program} && {program} 1 | cmp - {expected}");
    let answer = stdout_of(lapidary.command("bisect").args(["--test", &test]))?;
    // Both units are changed. The harm is where the offset of a jump is read, wherever that is inlined.
    let reads_offset =
        |line: &str| line.starts_with('+') && line.contains("= ashr ") && line.ends_with(", 7");
    let verdict = answer.lines().next().unwrap_or_default();
    let is_named =
        verdict.contains("pass 'wrong-shift' on function '") && verdict.contains("lcode.c");
    ensure!(is_named && answer.lines().any(reads_offset), "bisect says:\n{answer}");
    Ok(())
}

/// A Csmith program that the wrong pass miscompiles, with a script that tells whether a file is one.
pub struct Miscompiled {
    folder: TempDir,
    pub input: PathBuf,
    /// It succeeds on a program that is defined, and that fails or prints something else after `-O2`.
    pub script: PathBuf,
}

impl Miscompiled {
    pub fn new(lapidary: &Lapidary, seed: u32) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [source, input, plugin, script] =
            ["program.c", "program.ll", "wrong.so", "miscompiled"].map(|it| folder.path().join(it));
        let mut csmith = Command::new("csmith");
        csmith
            .args(["--no-argc", "--concise", "--seed", &seed.to_string(), "--output"])
            .arg(&source);
        csmith.current_dir(&folder).quietly()?;
        let mut clang = llvm("clang")?;
        clang.args(PASSES_OFF).args(["-w", "-S", "-emit-llvm", "-I"]).arg(csmith_headers()?);
        clang.arg(&source).arg("-o").arg(&input).quietly()?;
        build_wrong_pass(&plugin)?;
        let [lapidary, plugin] = [&lapidary.0, &plugin].map(quoted);
        let lines = format!(
            "before=$({lapidary} run --max-steps 1000000 \"$1\") &&\n\
             optimized=$({lapidary} opt \"$1\" -O2 -j1 --load-plugin {plugin}) || exit 1\n\
             after=$(printf '%s\\n' \"$optimized\" | {lapidary} run --max-steps 4000000 - 2> /dev/null) &&\n\
             test \"$before\" = \"$after\" && exit 1\n\
             exit 0\n"
        );
        fs::write(&script, lines)?;
        let this = Self { folder, input, script };
        this.lines_of(&this.input).with_context(|| format!("seed {seed} is not miscompiled"))?;
        Ok(this)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn reduce(&self, lapidary: &Lapidary, output: &Path) -> Command {
        let mut command = lapidary.command("reduce");
        command.arg(&self.input).arg("-o").arg(output);
        command.args(["--test", &format!("! sh {} \"$1\"", quoted(&self.script))]);
        command
    }

    /// The length of a module, which must be valid and miscompiled.
    pub fn lines_of(&self, module: &Path) -> Result<usize> {
        llvm("opt")?.arg("-disable-output").arg(module).quietly()?;
        Command::new("sh").arg(&self.script).arg(module).quietly()?;
        let text = fs::read_to_string(module)?;
        ensure!(text.contains("lshr"), "this is not the wrong pass's doing:\n{text}");
        Ok(text.lines().count())
    }
}

fn reduce_csmith(lapidary: &Lapidary) -> Result<()> {
    let case = Miscompiled::new(lapidary, 8)?;
    let reduced = case.file("reduced.ll");
    stdout_of(&mut case.reduce(lapidary, &reduced))?;
    ensure!(case.lines_of(&reduced)? < MAX_LINES, "it is long:\n{}", fs::read_to_string(reduced)?);
    Ok(())
}
