//! How to take each language's compiler apart, so that another middle end fits in.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, llvm};

/// Keeps the level's effect on clang's front end and code generator, and runs no pass between.
pub const PASSES_OFF: [&str; 3] = ["-O2", "-Xclang", "-disable-llvm-passes"];

/// Makes flang write the IR that it would optimize.
pub const FLANG_UNOPTIMIZED_IR: [&str; 7] = [
    "-O2",
    "-S",
    "-emit-llvm",
    "-mllvm",
    "-opt-bisect-limit=0",
    "-mllvm",
    "-opt-bisect-verbose=false",
];

/// Makes rustc write the IR that it would optimize.
pub const RUSTC_UNOPTIMIZED_IR: [&str; 4] =
    ["-O", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "--emit=llvm-ir"];

/// Links against Rust's shared standard library: the static one needs a shim that only rustc makes.
pub fn rust_link_flags() -> Result<[String; 3]> {
    let directory = Command::new("rustc").args(["--print", "target-libdir"]).quietly()?;
    let directory = directory.trim();
    let is_shared_std = |name: &str| name.starts_with("libstd-") && name.ends_with(".so");
    let library = fs::read_dir(directory)?
        .flatten()
        .find(|entry| is_shared_std(&entry.file_name().to_string_lossy()))
        .with_context(|| format!("no shared standard library in {directory}"))?;
    let library = library.path().display().to_string();
    Ok(["-Wl,--no-as-needed".to_owned(), library, format!("-Wl,-rpath,{directory}")])
}

/// The language of a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs)]
pub enum Language {
    C,
    Cxx,
    Fortran,
    Rust,
    Mlir,
}

impl Language {
    pub(crate) fn of_extension(extension: &str) -> Option<Language> {
        Some(match extension {
            "c" => Language::C,
            "cpp" => Language::Cxx,
            "f90" => Language::Fortran,
            "rs" => Language::Rust,
            "mlir" => Language::Mlir,
            _ => return None,
        })
    }

    /// Whether clang compiles it, and so whether its sizes can be constants.
    pub fn is_clangs(self) -> bool {
        matches!(self, Language::C | Language::Cxx)
    }

    /// The clang that compiles its source or IR, and links it.
    pub(crate) fn clang(self) -> Result<Command> {
        llvm(if self == Language::Cxx { "clang++" } else { "clang" })
    }
}
