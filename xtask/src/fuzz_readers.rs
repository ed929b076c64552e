//! `cargo xtask fuzz-readers`: runs the targets of `fuzz/`, starting from the texts of our tests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::process::Run;
use crate::workspace::{cargo, root};

const READERS: [&str; 4] = ["llvm", "mlir", "pipeline", "jscop"];

/// Longer inputs slow the search more than they widen it.
const MAX_LENGTH: usize = 8192;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these
    #[arg(value_parser = READERS)]
    readers: Vec<String>,
    /// How long each runs
    #[arg(long, default_value_t = 1200)]
    seconds: u32,
}

pub fn run(Arguments { readers, seconds }: &Arguments) -> Result<()> {
    let found = cargo().args(["fuzz", "--version"]).quietly();
    found.context("this needs `cargo install cargo-fuzz`")?;
    let mut failed = Vec::new();
    for reader in READERS.into_iter().filter(|reader| crate::is_selected(reader, readers)) {
        let corpus = root().join("fuzz/corpus").join(reader);
        fs::create_dir_all(&corpus)?;
        for (index, seed) in seeds(reader)?.iter().enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), seed)?;
        }
        // The sanitizers need a nightly compiler, and the readers have no `unsafe`.
        let outcome = cargo()
            .args(["fuzz", "run", "--dev", "--sanitizer=none", reader, "--"])
            .args(["-timeout=10", "-rss_limit_mb=2000", "-print_final_stats=1"])
            .args([format!("-max_len={MAX_LENGTH}"), format!("-max_total_time={seconds}")])
            .show();
        failed.extend(outcome.is_err().then_some(reader));
    }
    ensure!(failed.is_empty(), "these failed: {}; see fuzz/artifacts", failed.join(", "));
    Ok(())
}

fn seeds(reader: &str) -> Result<Vec<String>> {
    let mut seeds = Vec::new();
    let files = ["tests", "crates", "fuzz/inputs"].into_iter();
    for file in files.flat_map(|folder| WalkDir::new(root().join(folder)).sort_by_file_name()) {
        let file = file?;
        let Ok(text) = fs::read_to_string(file.path()) else { continue };
        seeds.extend(seeds_in(reader, file.path(), &text));
    }
    seeds.retain(|seed| seed.len() <= MAX_LENGTH);
    Ok(seeds)
}

fn seeds_in(reader: &str, file: &Path, text: &str) -> Vec<String> {
    let without = |comment| {
        let lines = text.split_inclusive('\n');
        lines.filter(|line| !line.trim_start().starts_with(comment)).collect::<String>()
    };
    let pipeline = |line: &str| {
        let quoted = || Some(line.split_once("passes='")?.1.split_once('\'')?.0);
        Some(line.split_once("PASSES: ").map(|it| it.1).or_else(quoted)?.to_owned())
    };
    match (reader, file.extension().and_then(|it| it.to_str())) {
        ("llvm", Some("ll")) => vec![without(";")],
        ("mlir", Some("mlir")) => vec![without("//")],
        ("jscop", Some("jscop")) => vec![text.to_owned()],
        ("pipeline", Some("ll" | "mlir" | "test")) => text.lines().filter_map(pipeline).collect(),
        _ => Vec::new(),
    }
}
