//! The repository, and the executable built from it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

pub fn target_directory() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// How to build Lapidary.
#[derive(Clone, Copy, clap::Args)]
pub struct Profile {
    /// Use a release build of Lapidary, which runs faster but checks no debug assertions
    #[arg(long)]
    pub release: bool,
}

/// Returns the directory that they are in.
pub fn build_executables(names: &[&str], profile: Profile) -> Result<PathBuf> {
    // `--workspace` selects the same features as `cargo test`, so nothing is built twice.
    cargo()
        .args(["build", "--quiet", "--workspace"])
        .args(names.iter().flat_map(|name| ["--bin", name]))
        .args(profile.release.then_some("--release"))
        .show()?;
    Ok(target_directory().join(if profile.release { "release" } else { "debug" }))
}

/// The `lapidary` executable.
pub struct Lapidary(pub PathBuf);

impl Lapidary {
    pub fn build(profile: Profile) -> Result<Lapidary> {
        Ok(Lapidary(build_executables(&["lapidary"], profile)?.join("lapidary")))
    }

    /// The executable at `path`, or without one a fresh build.
    pub fn given_or_built(path: Option<&Path>, profile: Profile) -> Result<Lapidary> {
        let Some(path) = path else { return Lapidary::build(profile) };
        Ok(Lapidary(path.canonicalize().with_context(|| path.display().to_string())?))
    }

    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.arg(subcommand);
        command
    }

    pub fn opt(&self, input: &Path, output: &Path, flags: &[&str]) -> Command {
        let mut command = self.command("opt");
        command.arg(input).arg("-o").arg(output).args(flags);
        command
    }
}
