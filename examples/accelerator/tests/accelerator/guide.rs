//! Holds docs/custom-targets.md to this crate: its excerpts are from our files, and its commands
//! print what it shows.

use std::fs;
use std::path::Path;

use crate::shell::Shell;

const GUIDE: &str = include_str!("../../../../docs/custom-targets.md");

/// The fenced blocks in some languages, each with the text before it.
fn blocks(languages: &[&str]) -> Vec<(&'static str, &'static str)> {
    let parts: Vec<_> = GUIDE.split("```").collect();
    let block = |pair: &[&'static str]| {
        let (language, content) = pair[1].split_once('\n').expect("a block has lines");
        languages.contains(&language).then_some((pair[0], content))
    };
    let found: Vec<_> = parts.chunks_exact(2).filter_map(block).collect();
    assert!(found.len() >= 4);
    found
}

#[test]
fn the_excerpts_are_from_the_files_of_this_crate() {
    let unindented = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    for (before, excerpt) in blocks(&["rust", "c"]) {
        let name = before.rsplit('`').nth(1).expect("an excerpt follows the name of its file");
        let file =
            fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).expect(name);
        assert!(unindented(&file).contains(&unindented(excerpt)), "{name} lacks\n{excerpt}");
    }
}

#[test]
fn the_commands_print_what_the_guide_shows() {
    let shell = Shell::new();
    for step in blocks(&["console"]).iter().flat_map(|block| block.1.split("$ ").skip(1)) {
        let (command, shown) = step.split_once('\n').unwrap();
        let printed = shell.attempt(&format!("exec 2>&1; {command}")).stdout;
        assert_eq!(String::from_utf8_lossy(&printed).trim_end(), shown.trim_end(), "{command}");
    }
}
