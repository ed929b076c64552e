//! `cargo xtask api`: holds what users can rely on to the snapshots in `api/`.
//!
//! A snapshot has one promise a line. Lines may be added, but none may go.

mod command_line;
mod header;
mod library;
mod rustdoc;

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::workspace::{Lapidary, Profile, root};

type Promises = BTreeSet<String>;

#[derive(clap::Args)]
pub struct Arguments {
    /// Add what is new to the snapshots
    #[arg(long)]
    add: bool,
}

pub fn run(Arguments { add }: &Arguments) -> Result<()> {
    let lapidary = Lapidary::build(Profile { release: false })?;
    let header = fs::read_to_string(root().join("crates/lapidary-plugin/include/lapidary.h"))?;
    let parts = [
        ("flags", command_line::flags(&lapidary)?),
        ("passes", command_line::passes(&lapidary)?),
        ("json", command_line::json(&lapidary)?),
        ("plugin-abi", header::promises(&header)),
        ("library", library::promises()?),
    ];
    let mut faults = Vec::new();
    for (name, offered) in parts {
        let name = format!("api/{name}.txt");
        let stored = fs::read_to_string(root().join(&name)).context(name.clone())?;
        let mut promised: Promises = stored.lines().map(str::to_owned).collect();
        if *add {
            promised.extend(offered.iter().cloned());
            let lines: String = promised.iter().map(|line| format!("{line}\n")).collect();
            fs::write(root().join(&name), lines)?;
        }
        faults.extend(
            differences(&promised, &offered).iter().map(|fault| format!("{name}: {fault}")),
        );
        println!("{name}: {} promises", promised.len());
    }
    ensure!(
        faults.is_empty(),
        "{}\nBring back what is gone. Hide what is new, or promise it with `cargo xtask api --add`.",
        faults.join("\n")
    );
    Ok(())
}

fn differences(promised: &Promises, offered: &Promises) -> Vec<String> {
    let gone = promised.difference(offered).map(|line| format!("gone: {line}"));
    gone.chain(offered.difference(promised).map(|line| format!("new: {line}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_line_is_one_gone_and_one_new() {
        let [promised, offered] =
            [["fn a()", "fn b(u8)"], ["fn a()", "fn b(u16)"]].map(|it| it.map(String::from).into());
        assert_eq!(differences(&promised, &offered), ["gone: fn b(u8)", "new: fn b(u16)"]);
    }
}
