//! Holds docs/writing-a-pass.md to this crate: its listings are our files, and its commands print
//! what it shows.

use std::fs;
use std::path::Path;
use std::process::Command;

const GUIDE: &str = include_str!("../../../docs/writing-a-pass.md");
const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// Each fenced block, as the text before it, its language and its content.
fn blocks() -> Vec<(&'static str, &'static str, &'static str)> {
    let parts: Vec<_> = GUIDE.split("```").collect();
    let block = |pair: &[&'static str]| {
        let (language, content) = pair[1].split_once('\n').expect("a block has lines");
        (pair[0], language, content)
    };
    parts.chunks_exact(2).map(block).collect()
}

#[test]
fn the_listings_are_the_files_of_this_crate() {
    let mut listed = Vec::new();
    for (before, language, content) in blocks() {
        if ["rust", "llvm", "mlir"].contains(&language) {
            let name = before.rsplit('`').nth(1).expect("a listing follows the name of its file");
            let file = fs::read_to_string(Path::new(HERE).join(name)).expect(name);
            assert_eq!(content, file, "the guide's copy of {name} differs");
            listed.push(name);
        }
    }
    for source in fs::read_dir(Path::new(HERE).join("src")).unwrap() {
        let name = format!("src/{}", source.unwrap().file_name().display());
        assert!(listed.contains(&name.as_str()), "the guide lacks {name}");
    }
}

#[test]
fn the_commands_print_what_the_guide_shows() {
    let sessions = blocks().into_iter().filter(|block| block.1 == "console");
    let steps: Vec<_> =
        sessions.flat_map(|block| block.2.split("$ cargo run -q --").skip(1)).collect();
    assert!(steps.len() >= 5);
    for step in steps {
        let (arguments, shown) = step.split_once('\n').unwrap();
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("exec 2>&1; \"$0\" {arguments}"),
            env!("CARGO_BIN_EXE_safe-math"),
        ]);
        let printed = shell.current_dir(HERE).output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&printed).trim_end(), shown.trim_end(), "{arguments}");
    }
}
