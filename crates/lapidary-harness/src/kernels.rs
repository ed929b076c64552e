//! The loop kernels: programs that run on the harness under `benchmarks/kernels`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::languages::Language;

/// A folder of kernels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Set {
    /// The thirty computations of PolyBench, in plain C.
    Textbook,
    /// Other computations, styles and languages.
    More,
    /// Shapes that polyhedral optimizers have got wrong.
    Pitfalls,
}

/// One source file.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The file's name without its extension. No two kernels share one.
    pub name: String,
    /// Where the file is.
    pub path: PathBuf,
    /// What it is written in.
    pub language: Language,
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A file of the harness.
pub fn harness_file(name: &str) -> PathBuf {
    in_repository("benchmarks/kernels/harness").join(name)
}

impl Kernel {
    /// The kernel at `path`, if that names a source file.
    pub fn at(path: PathBuf) -> Option<Kernel> {
        let language = Language::of_extension(path.extension()?.to_str()?)?;
        Some(Kernel { name: path.file_stem()?.to_str()?.to_owned(), path, language })
    }
}

impl Set {
    /// Its kernels, by name.
    pub fn kernels(self) -> Result<Vec<Kernel>> {
        let folder = in_repository(match self {
            Set::Textbook => "benchmarks/kernels",
            Set::More => "benchmarks/kernels/more",
            Set::Pitfalls => "tests/pitfalls",
        });
        let mut kernels = Vec::new();
        for entry in fs::read_dir(&folder).with_context(|| folder.display().to_string())? {
            kernels.extend(Kernel::at(entry?.path()));
        }
        kernels.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(kernels)
    }
}
