//! `cargo xtask install`: `cargo install`, and what Cargo cannot install.

use std::fs;
use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::Run;
use crate::workspace::{Lapidary, cargo};

/// Where each shell looks, under `share/`.
const COMPLETIONS: [(&str, &str, &str); 3] = [
    ("bash", "bash-completion/completions", "lapidary"),
    ("fish", "fish/vendor_completions.d", "lapidary.fish"),
    ("zsh", "zsh/site-functions", "_lapidary"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The executables go in `bin/` under this directory, and the rest in `share/`
    root: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let root = path::absolute(&arguments.root)?;
    cargo()
        .args(["install", "--locked", "--path", "crates/lapidary", "--root"])
        .arg(&root)
        .show()?;
    Command::new("ln").args(["-sf", "lapidary"]).arg(root.join("bin/lapidary-c++")).show()?;
    let (lapidary, share) = (Lapidary(root.join("bin/lapidary")), root.join("share"));
    for (shell, folder, file) in COMPLETIONS {
        let script = lapidary.command("completions").arg(shell).quietly()?;
        fs::create_dir_all(share.join(folder))?;
        fs::write(share.join(folder).join(file), script)?;
    }
    lapidary.command("man").arg("--directory").arg(share.join("man/man1")).show()
}
