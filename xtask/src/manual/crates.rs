//! Holds each crate's dependencies to the table in docs/architecture.md.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::process::Run;
use crate::workspace::{cargo, root};

/// The crates in which something lies that another "never knows".
fn crates_of(subject: &str) -> Result<&'static [&'static str]> {
    Ok(match subject {
        "" => &[],
        "the IR" => &["lapidary-ir"],
        "passes" => &["lapidary-pass"],
        "any particular pass" | "editing" => {
            &["lapidary-transforms", "lapidary-poly", "lapidary-py"]
        }
        "file formats" | "file formats other than JScop" | "each other" => {
            &["lapidary-llvm", "lapidary-mlir"]
        }
        "the polyhedral optimizer" => &["lapidary-poly", "lapidary-isl"],
        "Python" => &["lapidary-py", "lapidary-py-runtime"],
        _ => bail!("say here which crates '{subject}' stands for"),
    })
}

/// Each crate under `crates/`, with those of them that it needs outside its tests.
fn dependencies(metadata: &Value) -> Option<BTreeMap<&str, Vec<&str>>> {
    let is_ours = |name: &&str| name.starts_with("lapidary");
    let mut all = BTreeMap::new();
    for package in metadata["packages"].as_array()? {
        let needed = package["dependencies"].as_array()?.iter().filter(|it| it["kind"] != "dev");
        let names = needed.filter_map(|it| it["name"].as_str()).filter(is_ours).collect();
        all.insert(package["name"].as_str()?, names);
    }
    all.retain(|name, _| is_ours(name));
    Some(all)
}

pub fn check() -> Result<()> {
    let metadata =
        cargo().args(["metadata", "--quiet", "--no-deps", "--format-version=1"]).quietly()?;
    let metadata = serde_json::from_str(&metadata)?;
    let mut unlisted = dependencies(&metadata).context("Cargo's metadata has another shape")?;
    let page = fs::read_to_string(root().join("docs/architecture.md"))?;
    // Each crate so far, with all that it depends on, directly or not.
    let mut above: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for row in page.lines().filter(|line| line.starts_with("| `lapidary")) {
        let ["", names, _, unknown, ""] = row.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            bail!("this row does not have three cells: {row}");
        };
        for name in names.split(", ").map(|name| name.trim_matches('`')) {
            let mut known = unlisted.remove(name).with_context(|| format!("{name} is no crate"))?;
            for needed in known.clone() {
                let misplaced = || format!("{name} depends on {needed}, which is not above it");
                known.extend(above.get(needed).with_context(misplaced)?);
            }
            for subject in unknown.split(", ") {
                for banned in crates_of(subject)? {
                    ensure!(!known.contains(banned), "{name} knows {subject}, through {banned}");
                }
            }
            above.insert(name, known);
        }
    }
    ensure!(unlisted.is_empty(), "the table lacks {:?}", unlisted.keys());
    Ok(())
}
