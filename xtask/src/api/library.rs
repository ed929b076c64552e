//! What the crates `lapidary` and `lapidary-plugin` promise, under the paths that users write.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};
use public_api::PublicItem;
use public_api::tokens::Token;

use super::Promises;
use super::rustdoc::{Documented, document};

/// The crates whose items `lapidary` exports.
const INNER: [&str; 8] = [
    "lapidary-analysis",
    "lapidary-interp",
    "lapidary-ir",
    "lapidary-llvm",
    "lapidary-mlir",
    "lapidary-pass",
    "lapidary-poly",
    "lapidary-transforms",
];

/// The crates whose types may show in a signature. Their major versions are thus promised too.
const NAMEABLE: [&str; 7] =
    ["lapidary", "lapidary_plugin", "std", "core", "alloc", "smallvec", "bitflags"];

/// Marker traits that say little, or that come and go with the toolchain.
const UNPROMISED_TRAITS: [&str; 5] =
    ["::Freeze for", "Unpin for", "UnwindSafe for", "::StructuralPartialEq for", "impl !"];

/// The path that users write for each one under which rustdoc knows an item.
type Renames = HashMap<String, String>;

pub fn promises() -> Result<Promises> {
    let crates = document(&[&["lapidary", "lapidary-plugin"][..], &INNER].concat())?;
    let mut renames: Renames = crates[0].reexports().into_iter().collect();
    for documented in &crates[2..] {
        for item in documented.api.items() {
            let exported = documented.definition(item.id().0).and_then(|it| renames.get(&it));
            renames.extend(subject(&item.to_string()).map(str::to_owned).zip(exported.cloned()));
        }
    }
    let found: Promises = crates.iter().flat_map(|it| promises_of(it, &renames)).collect();
    let leaks: BTreeSet<_> = found.iter().filter(|line| !is_nameable(line)).cloned().collect();
    let leaks = Vec::from_iter(leaks).join("\n");
    ensure!(leaks.is_empty(), "these name types that are not exported:\n{leaks}");
    Ok(found)
}

fn promises_of(documented: &Documented, renames: &Renames) -> Promises {
    let items: HashMap<u32, &PublicItem> =
        documented.api.items().map(|it| (it.id().0, it)).collect();
    let mut found = Promises::new();
    for item in documented.api.items() {
        let line = renamed(&without_parameter_names(item), renames);
        let parent = item.parent_id().and_then(|id| items.get(&id.0));
        let is_promised = if line.starts_with("impl") {
            let names_ours = paths(&line).any(|path| path.starts_with("lapidary"));
            line.contains(" for ")
                && names_ours
                && is_nameable(&line)
                && !line.contains("> !")
                && !UNPROMISED_TRAITS.iter().any(|name| line.contains(name))
        } else {
            // The trait says what its implementations hold.
            let is_in_trait_impl = parent.is_some_and(|it| it.to_string().contains(" for "));
            subject(&line).is_some_and(is_nameable)
                && !line.starts_with("pub use")
                && !is_in_trait_impl
        };
        if is_promised {
            let members = documented.closed_members(item.id().0).zip(subject(&line));
            found.extend(members.map(|(all, name)| format!("all of {name}: {}", all.join(", "))));
            found.insert(line);
        }
    }
    found
}

/// A parameter can be renamed without breaking anything.
fn without_parameter_names(item: &PublicItem) -> String {
    let tokens: Vec<&Token> = item.tokens().collect();
    let (mut text, mut rest) = (String::new(), &tokens[..]);
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (Token::Identifier(_), [Token::Symbol(colon), Token::Whitespace, after @ ..])
                if colon == ":" && text.ends_with(['(', ' ']) && text.contains('(') =>
            {
                after
            }
            _ => {
                text += first.text();
                after
            }
        };
    }
    text
}

fn is_in_path(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == ':'
}

/// The paths in a line that start with a crate.
fn paths(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|letter| !is_in_path(letter)).map(|word| word.trim_end_matches(':'));
    words.filter(|word| word.starts_with(char::is_lowercase) && word.contains("::"))
}

/// The item that a line declares.
fn subject(line: &str) -> Option<&str> {
    paths(line).find(|path| path.starts_with("lapidary")).filter(|_| !line.starts_with("impl"))
}

fn is_nameable(line: &str) -> bool {
    paths(line).all(|path| path.split("::").next().is_some_and(|name| NAMEABLE.contains(&name)))
}

/// The line with each path as users write it. Of another crate's, only the ends are sure to last.
fn renamed(line: &str, renames: &Renames) -> String {
    let rename = |word: &str| {
        let ends = word
            .match_indices(|it| !is_in_path(it) || it == ':')
            .map(|it| it.0)
            .chain([word.len()]);
        let known = ends
            .rev()
            .find_map(|end| Some(format!("{}{}", renames.get(&word[..end])?, &word[end..])));
        known.unwrap_or_else(|| match (word.split_once("::"), word.rsplit_once("::")) {
            (Some((first @ ("std" | "core" | "alloc"), _)), Some((_, last))) => {
                format!("{first}::{last}")
            }
            _ => word.to_owned(),
        })
    };
    line.split_inclusive(|letter| !is_in_path(letter)).map(rename).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_is_not_exported_is_a_leak() {
        let renames = [("lapidary_ir::body::Body".into(), "lapidary::ir::Body".into())].into();
        let line = |result| {
            renamed(&format!("pub fn lapidary_ir::body::Body::f(&self) -> {result}"), &renames)
        };
        let sound = line("core::option::Option<u8>");
        assert_eq!(sound, "pub fn lapidary::ir::Body::f(&self) -> core::Option<u8>");
        assert!(is_nameable(&sound));
        assert!(!is_nameable(&line("lapidary_ir::body::BodyPart")));
    }
}
