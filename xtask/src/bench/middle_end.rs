//! `-O2` against LLVM's: how long it takes, how that grows, and how good the code is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::comparisons::{Comparison, Figure, on_sqlite_ir, same_behaviour};
use crate::process::{Run, llvm};
use crate::programs::build::Build;
use crate::programs::catalog::{PROGRAMS, SQLITE};
use crate::programs::{output_of, require_output};
use crate::workspace::Lapidary;

/// How much of its workload a program is timed on.
const SCALE: &str = "10";

pub fn optimize(lapidary: &Lapidary, flags: &[&str]) -> Result<Comparison> {
    on_sqlite_ir(lapidary, flags, &["-O2"], same_behaviour)
}

/// The bytes of code and constants in some objects.
fn code_size(objects: &[PathBuf]) -> Result<usize> {
    let report = llvm("llvm-size")?.arg("--totals").args(objects).quietly()?;
    let total = report.lines().last().and_then(|line| line.split_whitespace().next());
    Ok(total.context("no total from llvm-size")?.parse()?)
}

/// A program's workload, after each middle end and then the same code generator.
pub fn run_program(lapidary: &Lapidary, name: &str) -> Result<Comparison> {
    let program =
        PROGRAMS.iter().find(|program| program.name == name).context("no such program")?;
    let build = Build::new("bench", program, &[])?;
    let compile = |source: &Path| -> Result<(PathBuf, PathBuf)> {
        let input = build.unoptimized_ir(source)?;
        let [ours, theirs] = ["ours.ll", "theirs.ll"].map(|side| build.product(source, side));
        lapidary.opt(&input, &ours, &["-O2"]).quietly()?;
        llvm("opt")?.args(["-O2", "-S"]).arg(&input).arg("-o").arg(&theirs).quietly()?;
        Ok((build.object_from_ir(&ours, "-O2")?, build.object_from_ir(&theirs, "-O2")?))
    };
    let (ours, theirs): (Vec<_>, Vec<_>) =
        build.sources.all().into_par_iter().map(compile).collect::<Result<_>>()?;
    let sizes = (code_size(&ours)?, code_size(&theirs)?);
    let our_program = build.product(Path::new("ours"), "exe");
    fs::rename(build.link(&ours)?, &our_program)?;
    let their_program = build.link(&theirs)?;
    let [ours, theirs] = [&our_program, &their_program].map(|program| {
        let mut command = Command::new(program);
        command.arg(SCALE);
        command
    });
    let check = move || {
        let _files = &build;
        require_output(&our_program, &output_of(&their_program)?)?;
        Ok(vec![Figure { name: "bytes of code", ours: sizes.0, theirs: sizes.1 }])
    };
    Ok(Comparison { ours, theirs, rival: "opt", check: Box::new(check) })
}

/// SQLite from source to object.
pub fn whole_build(lapidary: &Lapidary) -> Result<Comparison> {
    let build = Build::new("bench", &SQLITE, &[])?;
    let source = build.sources.library.first().context("no source")?;
    let objects = ["ours.o", "theirs.o"].map(|side| build.product(source, side));
    let (mut ours, mut theirs) = (lapidary.command("cc"), llvm("clang")?);
    for (compiler, object) in [&mut ours, &mut theirs].into_iter().zip(&objects) {
        compiler.args(["-O2", "-c"]).arg(source).arg("-o").arg(object);
    }
    let check = move || {
        let workload = build.plain_object(&build.sources.workload)?;
        let link = |object: &PathBuf| build.link(&[object.clone(), workload.clone()]);
        let expected = output_of(&link(&objects[1])?)?;
        require_output(&link(&objects[0])?, &expected)?;
        Ok(Vec::new())
    };
    Ok(Comparison { ours, theirs, rival: "clang", check: Box::new(check) })
}

/// `-O2` on a generated module of `size`, against itself on one of a tenth of that.
pub fn growth(
    lapidary: &Lapidary,
    generate: fn(usize) -> String,
    size: usize,
) -> Result<Comparison> {
    let directory = tempfile::tempdir()?;
    let output = directory.path().join("large.out.ll");
    let command = |size, name: &str| -> Result<Command> {
        let input = directory.path().join(name).with_extension("ll");
        fs::write(&input, generate(size))?;
        Ok(lapidary.opt(&input, &input.with_extension("out.ll"), &["-O2"]))
    };
    let (ours, theirs) = (command(size, "large")?, command(size / 10, "small")?);
    let check = move || {
        let _files = &directory;
        llvm("opt")?.arg("-disable-output").arg(&output).quietly().map(|_| Vec::new())
    };
    Ok(Comparison { ours, theirs, rival: "a tenth", check: Box::new(check) })
}
