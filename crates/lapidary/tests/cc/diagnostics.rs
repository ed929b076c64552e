//! Mistakes are reported once, at their source, with the right exit status.

use crate::sandbox::{DELEGATED, HELLO, Sandbox, assert_lacks};

#[test]
fn warnings_are_those_of_clang() {
    let dir = Sandbox::with(&[("a.c", "int f(void) { int unused; return 0; }\n")]);
    let flags = "-O2 -Wall -c a.c -lm";
    let ours = dir.run(&format!("lapidary cc {flags}")).exits(0).says("a.c:1:19: warning");
    let theirs = dir.run(&format!("clang-22 {flags}")).exits(0);
    assert_eq!(ours.stderr, theirs.stderr);
    dir.run("lapidary cc -Wall -c a.c --serialize-diagnostics a.dia").exits(0);
    dir.ok("grep -q 'unused variable' a.dia");
    dir.run("lapidary cc -Wall -Werror -c a.c").exits(1).says("a.c:1:19: error");
}

#[test]
fn every_source_is_diagnosed_and_nothing_is_linked() {
    let dir = Sandbox::with(&[("a.c", "int a = ;"), ("b.c", HELLO), ("c.c", "int c = ;")]);
    let failed = dir.run("lapidary cc a.c b.c c.c").exits(1).says("a.c:1:9").says("c.c:1:9");
    assert_lacks(&failed.stderr, "ld:");
    assert!(!dir.path("a.out").exists());
}

#[test]
fn a_failure_removes_a_stale_output_unless_it_is_the_input() {
    let dir = Sandbox::with(&[("a.c", "?"), ("a.o", "stale")]);
    dir.run("lapidary cc -c a.c").exits(1);
    assert!(!dir.path("a.o").exists());
    dir.run("lapidary cc -S a.c -o ./a.c").exits(1);
    assert_eq!(dir.read("a.c"), "?");
}

#[test]
fn bad_commands() {
    let dir = Sandbox::with(&[("a.c", HELLO), ("b.c", "int f(void);\nint main(void) { f(); }")]);
    dir.run("lapidary cc").exits(1).says("no input files");
    dir.run("lapidary -O2 a.c").exits(2).says("Usage");
    dir.run("lapidary cc absent.c").exits(1).says("absent.c");
    dir.run("lapidary cc -fno-such-flag a.c").exits(1).says("-fno-such-flag");
    dir.run("lapidary cc -c a.c -o absent/a.o").exits(1).says("absent/a.o");
    dir.run("lapidary cc b.c").exits(1).says("undefined");
    dir.run("lapidary cc a.c -Xlapidary").exits(2).says("-Xlapidary needs a flag");
    dir.run("lapidary cc a.c -Xlapidary --no-such-flag").exits(2).says("no-such-flag");
    dir.run("LAPIDARY_LLVM_BIN=. lapidary cc a.c").exits(1).says("cannot find `clang`");
}

#[test]
fn an_error_of_the_code_generator_points_at_the_source() {
    let source = "void f(int unused) {\n  __asm__(\"no_such_instruction\");\n}\n";
    let dir = Sandbox::with(&[("a.c", source)]);
    let failed = dir.run("lapidary cc -O2 -Wextra -c a.c").exits(1).says("a.c:2:11: error");
    assert_eq!(failed.stderr.matches("unused parameter").count(), 1);
    assert_lacks(&failed.stderr, DELEGATED);
    dir.run("lapidary cc -O2 -c -xc - <a.c").exits(1).says("no_such_instruction");
}

#[test]
fn a_warning_of_the_code_generator_names_the_source() {
    let source = "void old(void) __attribute__((warning(\"too old\")));\nvoid f(void) { old(); }\n";
    let dir = Sandbox::with(&[("a.c", source)]);
    assert_eq!(
        dir.run("lapidary cc -O2 -c a.c").exits(0).stderr,
        "a.c: warning: call to 'old' declared with 'warning' attribute: too old \
         [-Wattribute-warning]\n"
    );
}
