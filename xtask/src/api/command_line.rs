//! What the executable promises: its flags, the names in pipeline text, and the keys of its JSON.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Promises;
use crate::process::Run;
use crate::workspace::{Lapidary, root};

/// Commands that write JSON to `OUT` or else to standard output, on files of `examples/samples`.
const WRITERS: [&str; 5] = [
    "passes --json",
    "explain nests.c --json",
    "explain main.py --json",
    "opt in.ll -O2 --disable-output --stats-json OUT",
    "opt in.ll -O2 --disable-output --trace OUT",
];

/// The objects whose keys are names of passes, statistics or titles, and no part of the format.
const TABLES: [&str; 4] = ["OUT: ", "OUT: .*", ".texts", ".args"];

pub fn flags(lapidary: &Lapidary) -> Result<Promises> {
    Ok(lapidary.command("spellings").quietly()?.lines().map(str::to_owned).collect())
}

pub fn passes(lapidary: &Lapidary) -> Result<Promises> {
    let listing: Value =
        serde_json::from_str(&lapidary.command("passes").arg("--json").quietly()?)?;
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut found = Promises::new();
    for entry in listing.as_array().context("the listing is no array")? {
        let name = format!("{} {}", word(&entry["kind"]), word(&entry["name"]));
        let items = |key| entry[key].as_array().into_iter().flatten();
        for (key, relation) in [("units", "on"), ("aliases", "alias"), ("statistics", "counts")] {
            found.extend(items(key).map(|item| format!("{name} {relation} {}", word(item))));
        }
        let option =
            |it: &Value| format!("{name} option {}: {}", word(&it["name"]), word(&it["type"]));
        found.extend(items("options").map(option));
    }
    Ok(found)
}

pub fn json(lapidary: &Lapidary) -> Result<Promises> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("out.json");
    let mut found = Promises::new();
    for writer in WRITERS {
        let (subcommand, arguments) = writer.split_once(' ').unwrap_or_default();
        let mut command = lapidary.command(subcommand);
        command.current_dir(root().join("examples/samples"));
        command
            .args(arguments.split(' ').map(|it| if it == "OUT" { &*output } else { it.as_ref() }));
        let printed = command.quietly()?;
        let text = if writer.ends_with("OUT") { fs::read_to_string(&output)? } else { printed };
        add_shape(
            &format!("{writer}: "),
            &serde_json::from_str(&text).context(writer)?,
            &mut found,
        );
    }
    Ok(found)
}

/// Adds the path to each leaf of `value`, with its type.
fn add_shape(path: &str, value: &Value, found: &mut Promises) {
    let is_table =
        TABLES.iter().any(|table| path.ends_with(table)) && value["traceEvents"].is_null();
    match value {
        Value::Array(items) => {
            items.iter().for_each(|item| add_shape(&format!("{path}[]"), item, found));
        }
        Value::Object(entries) => entries.iter().for_each(|(key, entry)| {
            add_shape(&format!("{path}.{}", if is_table { "*" } else { key }), entry, found);
        }),
        Value::String(_) => _ = found.insert(format!("{path} string")),
        Value::Number(_) => _ = found.insert(format!("{path} number")),
        Value::Bool(_) => _ = found.insert(format!("{path} boolean")),
        Value::Null => {}
    }
}
