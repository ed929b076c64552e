//! `cargo xtask reference`: writes the reference page of the passes.

use anyhow::Result;

use crate::process::Run;
use crate::workspace::{Lapidary, Profile, root};

pub fn run() -> Result<()> {
    let lapidary = Lapidary::build(Profile { release: false })?;
    let page = lapidary.command("passes").arg("--markdown").quietly()?;
    Ok(std::fs::write(root().join("docs/passes.md"), page)?)
}
