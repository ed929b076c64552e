//! Holds the manual to the product: its commands run, its listings and links are real, and its
//! table of crates is true.

mod commands;
mod crates;
mod page;

use std::fs;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use self::commands::Tools;
use self::page::Page;
use crate::is_selected;
use crate::programs::report;
use crate::workspace::{Profile, root};

/// Starts the name of each of these tests.
pub const PREFIX: &str = "manual";

const README: &str = "README.md";

/// A page that walks through a crate under `examples/`.
struct Guide {
    page: &'static str,
    package: &'static str,
    /// Where its commands run.
    directory: &'static str,
    /// Whether it lists all the crate's sources, and not just excerpts.
    is_complete: bool,
}

const GUIDES: [Guide; 2] = [
    Guide {
        page: "docs/writing-a-pass.md",
        package: "safe-math",
        directory: "examples/safe-math",
        is_complete: true,
    },
    Guide {
        page: "docs/custom-targets.md",
        package: "accelerator",
        directory: "examples/accelerator/kernels",
        is_complete: false,
    },
];

/// Runs the selected tests, reporting each as it ends. Returns whether each passed.
pub fn test_all(profile: Profile, filters: &[String]) -> Result<Vec<bool>> {
    let pages = Page::all()?;
    let named = pages.iter().map(|page| (format!("{PREFIX}::{}", page.name), page));
    let selected: Vec<_> = named.filter(|(name, _)| is_selected(name, filters)).collect();
    let mut results = Vec::new();
    if !selected.is_empty() {
        let tools = Tools::build(profile)?;
        let test = |(name, page): &(String, &Page)| report(name, || check(page, &pages, &tools));
        results.par_extend(selected.par_iter().map(test));
    }
    let name = format!("{PREFIX}::crates");
    if is_selected(&name, filters) {
        results.push(report(&name, crates::check));
    }
    Ok(results)
}

fn check(page: &Page, pages: &[Page], tools: &Tools) -> Result<()> {
    let guide = GUIDES.iter().find(|guide| guide.page == page.name);
    commands::run(page, guide, tools)?;
    guide.map_or(Ok(()), |guide| check_listings(page, guide))?;
    check_links(page, pages)
}

fn check_listings(page: &Page, guide: &Guide) -> Result<()> {
    let home = root().join("examples").join(guide.package);
    let unindented = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    let listings = || page.blocks.iter().filter(|block| !block.has_commands());
    for listing in listings() {
        let name = &listing.introduction;
        let file = fs::read_to_string(home.join(name))
            .with_context(|| format!("a listing follows the name of its file, not `{name}`"))?;
        let is_excerpt = unindented(&file).contains(&unindented(&listing.text));
        ensure!(listing.text == file || is_excerpt && !guide.is_complete, "{name} differs");
    }
    for source in fs::read_dir(home.join("src"))?.filter(|_| guide.is_complete) {
        let name = format!("src/{}", source?.file_name().display());
        ensure!(listings().any(|listing| listing.introduction == name), "{name} is not listed");
    }
    Ok(())
}

fn check_links(page: &Page, pages: &[Page]) -> Result<()> {
    for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
        let path = path.canonicalize().with_context(|| format!("the link to {link} is dead"))?;
        let has_anchor = |to: &Page| to.path == path && to.anchors.iter().any(|it| it == anchor);
        ensure!(anchor.is_empty() || pages.iter().any(has_anchor), "no heading for {link}");
    }
    for other in pages.iter().filter(|other| page.name == README && other.name != README) {
        ensure!(page.links.contains(&other.name), "there is no link to {}", other.name);
    }
    Ok(())
}
