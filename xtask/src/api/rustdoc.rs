//! Rustdoc's description of a crate, from which hidden items are left out.

use std::fs;

use anyhow::{Context, Result};
use public_api::PublicApi;
use serde_json::Value;

use crate::process::Run;
use crate::workspace::{cargo, target_directory};

pub struct Documented {
    json: Value,
    /// Each item as a line of text.
    pub api: PublicApi,
}

/// Documents the packages with these names.
pub fn document(packages: &[&str]) -> Result<Vec<Documented>> {
    // Apart, since the variable that unlocks JSON on a stable toolchain makes build scripts rerun.
    let directory = target_directory().join("api");
    cargo()
        .args(["doc", "--quiet", "--no-deps", "--lib", "--no-default-features"])
        .args(packages.iter().flat_map(|package| ["--package", package]))
        .args(["--features", "lapidary/polyhedral", "--target-dir"])
        .arg(&directory)
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json")
        .show()?;
    let read = |package: &&str| {
        let file = directory.join(format!("doc/{}.json", package.replace('-', "_")));
        let api = public_api::Builder::from_rustdoc_json(&file).omit_blanket_impls(true).build();
        let api = api.context("the version of `public-api` must suit the toolchain's rustdoc")?;
        Ok(Documented { json: serde_json::from_slice(&fs::read(file)?)?, api })
    };
    packages.iter().map(read).collect()
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

impl Documented {
    fn item(&self, id: impl ToString) -> &Value {
        &self.json["index"][id.to_string()]
    }

    /// The path at which an item is defined, which may lead through private modules.
    pub fn definition(&self, id: impl ToString) -> Option<String> {
        let path = self.json["paths"][id.to_string()]["path"].as_array()?;
        Some(path.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("::"))
    }

    /// The definition of each item of another crate that this one exports, and its path here.
    pub fn reexports(&self) -> Vec<(String, String)> {
        let root = self.item(&self.json["root"]);
        let mut modules = vec![(root["name"].as_str().unwrap_or_default().to_owned(), root)];
        let mut found = Vec::new();
        while let Some((parent, module)) = modules.pop() {
            for item in elements(&module["inner"]["module"]["items"]).map(|id| self.item(id)) {
                let import = &item["inner"]["use"];
                let name = import["name"].as_str().or(item["name"].as_str()).unwrap_or_default();
                let path = format!("{parent}::{name}");
                match if import.is_null() { item } else { self.item(&import["id"]) } {
                    Value::Null => found.extend(self.definition(&import["id"]).zip(Some(path))),
                    local => modules.push((path, local)),
                }
            }
        }
        found
    }

    /// The members that users must name in full, so that adding one would break their programs:
    /// the variants or fields of a type that is closed, or what a trait requires.
    pub fn closed_members(&self, id: u32) -> Option<Vec<&str>> {
        let item = self.item(id);
        let (kind, inner) = item["inner"].as_object()?.iter().next()?;
        let (members, hides_some) = match kind.as_str() {
            "enum" => (&inner["variants"], &inner["has_stripped_variants"]),
            "struct" => {
                (&inner["kind"]["plain"]["fields"], &inner["kind"]["plain"]["has_stripped_fields"])
            }
            "trait" => (&inner["items"], &Value::Null),
            _ => return None,
        };
        let is_open =
            hides_some == true || elements(&item["attrs"]).any(|it| it == "non_exhaustive");
        let has_default = |member: &Value| {
            let inner = &member["inner"];
            inner["function"]["has_body"] == true
                || !inner["assoc_const"]["value"].is_null()
                || !inner["assoc_type"]["type"].is_null()
        };
        let members = members.as_array().filter(|_| !is_open)?.iter().map(|id| self.item(id));
        Some(members.filter(|it| !has_default(it)).filter_map(|it| it["name"].as_str()).collect())
    }
}
