//! `cargo xtask install`: `cargo install`, and the one executable that Cargo cannot name.

use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::workspace::cargo;

#[derive(clap::Args)]
pub struct Arguments {
    /// The executables go in `bin/` under this directory
    root: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let root = path::absolute(&arguments.root)?;
    cargo()
        .args(["install", "--locked", "--path", "crates/lapidary", "--root"])
        .arg(&root)
        .show()?;
    Command::new("ln").args(["-sf", "lapidary"]).arg(root.join("bin/lapidary-c++")).show()
}
