//! The steps that take a program from source to output, with Lapidary or without.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use lapidary_harness::languages::{
    FLANG_UNOPTIMIZED_IR, PASSES_OFF, RUSTC_UNOPTIMIZED_IR, rust_link_flags,
};
use rayon::prelude::*;
use tempfile::TempDir;

use super::catalog::{Language, Program, Sources};
use crate::process::{Run, llvm};
use crate::workspace::{self, Lapidary};

/// One build of a program, in a directory of its own. Any message from a tool is an error.
pub struct Build {
    language: Language,
    pub sources: Sources,
    directory: TempDir,
}

impl Build {
    /// The directory is named after `purpose`, so that one kept by a failure is replaced next time.
    pub fn new(purpose: &str, program: &Program, extra_flags: &[&str]) -> Result<Build> {
        let mut sources = program.sources()?;
        sources.flags.extend(extra_flags.iter().map(|&flag| flag.to_owned()));
        let (parent, name) =
            (workspace::target_directory().join("builds"), purpose.replace("::", "-"));
        fs::create_dir_all(parent.join(&name))?;
        fs::remove_dir_all(parent.join(&name))?;
        let directory = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(parent)?;
        Ok(Build { language: program.language, sources, directory })
    }

    /// Where a file made from `source` goes.
    pub fn product(&self, source: &Path, extension: &str) -> PathBuf {
        self.directory
            .path()
            .join(source.file_name().unwrap_or_default())
            .with_added_extension(extension)
    }

    fn compiler(&self) -> Result<Command> {
        match self.language {
            Language::C => llvm("clang"),
            Language::Cxx => llvm("clang++"),
            Language::Fortran => llvm("flang"),
            Language::Rust => Ok(Command::new("rustc")),
        }
    }

    fn translate(&self, mut compiler: Command, source: &Path, extension: &str) -> Result<PathBuf> {
        let output = self.product(source, extension);
        compiler.args(&self.sources.flags).arg(source).arg("-o").arg(&output);
        // flang writes a file for each module where it stands.
        compiler.current_dir(self.directory.path()).quietly()?;
        Ok(output)
    }

    /// What the front end makes of `source` when it expects an optimizer to follow.
    pub fn unoptimized_ir(&self, source: &Path) -> Result<PathBuf> {
        let mut compiler = self.compiler()?;
        match self.language {
            Language::C | Language::Cxx => compiler.args(PASSES_OFF).args(["-S", "-emit-llvm"]),
            Language::Fortran => compiler.args(FLANG_UNOPTIMIZED_IR),
            Language::Rust => compiler.args(RUSTC_UNOPTIMIZED_IR),
        };
        self.translate(compiler, source, "ll")
    }

    /// Compiles with the language's own compiler, unoptimized to save time.
    pub fn plain_object(&self, source: &Path) -> Result<PathBuf> {
        let mut compiler = self.compiler()?;
        compiler.arg("-c");
        self.translate(compiler, source, "o")
    }

    /// Runs LLVM's code generator, and nothing else of LLVM's.
    pub fn object_from_ir(&self, ir: &Path, level: &str) -> Result<PathBuf> {
        let object = self.product(ir, "o");
        let mut clang = llvm("clang")?;
        clang.args(PASSES_OFF).args([level, "-Wno-override-module", "-c"]);
        clang.arg(ir).arg("-o").arg(&object).quietly()?;
        Ok(object)
    }

    fn lapidary_object(&self, lapidary: &Lapidary, source: &Path, level: &str) -> Result<PathBuf> {
        let mut driver = match self.language {
            Language::C => lapidary.command("cc"),
            Language::Cxx => lapidary.command("c++"),
            Language::Rust | Language::Fortran => {
                let optimized = self.product(source, "optimized.ll");
                lapidary.opt(&self.unoptimized_ir(source)?, &optimized, &[level]).quietly()?;
                return self.object_from_ir(&optimized, level);
            }
        };
        driver.args([level, "-c"]);
        self.translate(driver, source, "o")
    }

    pub fn link(&self, objects: &[PathBuf]) -> Result<PathBuf> {
        let mut linker = match self.language {
            Language::Rust => {
                let mut clang = llvm("clang")?;
                clang.args(rust_link_flags()?);
                clang
            }
            _ => self.compiler()?,
        };
        let executable = self.product(&self.sources.workload, "exe");
        linker.args(objects).arg("-lm").arg("-o").arg(&executable).quietly()?;
        Ok(executable)
    }

    pub fn link_each(&self, compile: impl Fn(&Path) -> Result<PathBuf> + Sync) -> Result<PathBuf> {
        let objects: Result<Vec<_>> = self.sources.all().into_par_iter().map(&compile).collect();
        self.link(&objects?)
    }

    pub fn plain_executable(&self) -> Result<PathBuf> {
        match self.language {
            Language::Rust => self.translate(self.compiler()?, &self.sources.workload, "exe"),
            _ => self.link_each(|source| self.plain_object(source)),
        }
    }

    pub fn lapidary_executable(&self, lapidary: &Lapidary, level: &str) -> Result<PathBuf> {
        self.link_each(|source| self.lapidary_object(lapidary, source, level))
    }

    /// Leaves the files on disk for a post-mortem, and says where.
    pub fn keep(self) -> PathBuf {
        self.directory.keep()
    }
}
