//! Runs the example on `sweeps.ll`.

use std::process::Command;

/// What the example says about the loops, once their result has been checked by running them.
fn optimize(pass: &str) -> String {
    let run = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_interchange"));
        command.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap()
    };
    let passes = format!("--passes=scop({pass},ast<print>,codegen)");
    let optimized = format!("{}/{}.ll", env!("CARGO_TARGET_TMPDIR"), pass.replace(['<', '>'], "-"));
    let output = run(&["opt", "sweeps.ll", &passes, "--remarks=interchange", "-o", &optimized]);
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    assert_eq!(run(&["run", "sweeps.ll"]).status.code(), Some(12));
    assert_eq!(run(&["run", &optimized]).status.code(), Some(12));
    said
}

#[test]
fn it_learns_which_loops_are_parallel_and_swaps_two() {
    let said = optimize("interchange");
    for expected in [
        "in 'along_rows': 'i' is parallel",
        "in 'along_rows': 'j' is not parallel",
        "in 'diagonally': 'i' is not parallel",
        "in 'diagonally': 'j' is parallel",
        "a[c1][c0] = a[c1][c0 - 1] + 1.0",
        "a[c0][c1] = a[c0 - 1][c1 + 1] + 1.0",
    ] {
        assert!(said.contains(expected), "no `{expected}` in:\n{said}");
    }
}

#[test]
fn an_order_that_breaks_a_dependence_is_refused() {
    let said = optimize("interchange<always>");
    let refusal = "in 'diagonally': left as it is: times[0]: it breaks the read-after-write";
    assert!(said.contains(refusal), "{said}");
}
