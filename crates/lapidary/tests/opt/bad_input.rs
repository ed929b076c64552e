//! What the command says of input that it cannot use, and what it reads all the same.

use std::fs;

use crate::sandbox::{HELLO, Sandbox, assert_has, assert_lacks};

const CLEAN: &str = "\
; Doubles.
define i32 @f(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}
";

/// Each faulty text, with the place of its fault.
fn faulty() -> [(String, &'static str); 5] {
    [
        (CLEAN.replace("add", "adde"), "3:8"),
        (CLEAN.replace("%x, %x", "%x, %z"), "3:20"),
        (CLEAN.replace("add i32", "add i64"), "3:16"),
        (CLEAN.replace("%x, %x", "%x, %y"), "3:3"),
        (CLEAN[..CLEAN.find(" %y\n").unwrap()].to_owned(), "4:10"),
    ]
}

#[test]
fn a_fault_is_shown_in_its_line() {
    for (text, place) in faulty() {
        let line: usize = place.split(':').next().unwrap().parse().unwrap();
        let sandbox = Sandbox::with(&[("a.ll", &text)]);
        for (command, name) in [("-O1 a.ll", "a.ll"), ("< a.ll", "<stdin>")] {
            let finished = sandbox.run(&format!("lapidary opt {command}")).exits(1);
            assert_has(&finished.stderr, &format!("{name}:{place}: error: "));
            assert_has(&finished.stderr, text.lines().nth(line - 1).unwrap());
            assert_eq!(finished.stdout, "");
        }
    }
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    for (text, _) in faulty() {
        let sandbox = Sandbox::with(&[("a.ll", &text), ("old.ll", "precious")]);
        for output in ["old.ll", "a.ll", "new.ll"] {
            sandbox.run(&format!("lapidary opt -O1 a.ll -o {output}")).exits(1);
        }
        assert_eq!(sandbox.read("a.ll"), text);
        assert_eq!(sandbox.read("old.ll"), "precious");
        assert_eq!(sandbox.ok("ls -A"), "a.ll\nold.ll\n");
    }
}

#[test]
fn the_input_can_be_replaced_by_its_result() {
    let sandbox = Sandbox::with(&[("a.ll", CLEAN)]);
    let expected = sandbox.ok("lapidary opt -O1 a.ll");
    sandbox.ok("lapidary opt -O1 a.ll -o a.ll");
    assert_eq!(sandbox.read("a.ll"), expected);
}

#[test]
fn a_missing_file_is_named() {
    let sandbox = Sandbox::with(&[("a.ll", CLEAN)]);
    sandbox.run("lapidary opt absent.ll").exits(1).says("cannot read absent.ll");
    sandbox.run("lapidary opt a.ll -o absent/b.ll").exits(1).says("cannot write absent/b.ll");
}

#[test]
fn a_flag_that_only_llvm_has_is_no_output_and_no_pipeline() {
    let sandbox = Sandbox::with(&[("a.ll", CLEAN)]);
    for flag in ["-opaque-pointers", "-opt-disable", "-pass-remarks", "-print-module-scope"] {
        let refusal = format!("unexpected argument '-{flag}'");
        sandbox.run(&format!("lapidary opt a.ll {flag}=1")).exits(2).says(&refusal);
    }
    sandbox.ok("lapidary opt a.ll -pdce -ob-c.ll");
    assert_eq!(sandbox.ok("ls -A"), "a.ll\nb-c.ll\n");
}

#[test]
fn explain_quotes_only_files_that_are_named_like_source_code() {
    let nest = |file: &str| {
        format!("#line 1 \"{file}\"\nvoid f(int n, int *a) {{ while (n--) a[n] = n; }}\n")
    };
    let sandbox = Sandbox::with(&[("notes", "first line\n"), ("notes.h", "first line\n")]);
    sandbox.write("a.c", &nest("notes.h"));
    assert_has(&sandbox.ok("lapidary explain a.c"), "first line");
    sandbox.write("a.c", &nest("notes"));
    assert_lacks(&sandbox.ok("lapidary explain a.c"), "first line");
}

#[test]
fn the_habits_of_editors_change_nothing() {
    let sandbox = Sandbox::with(&[("a.ll", CLEAN)]);
    let expected = sandbox.ok("lapidary opt a.ll");
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace(' ', "\t").into_bytes(),
        CLEAN.trim_end().into(),
        [b"; caf\xe9 \xff\n", CLEAN.as_bytes()].concat(),
    ];
    for text in variants {
        fs::write(sandbox.path("a.ll"), &text).unwrap();
        assert_eq!(sandbox.ok("lapidary opt a.ll"), expected, "{}", text.escape_ascii());
        assert_eq!(sandbox.ok("lapidary opt < a.ll"), expected, "{}", text.escape_ascii());
    }
}

#[test]
fn the_habits_of_editors_move_no_fault() {
    let sandbox = Sandbox::with(&[("a.ll", "\u{feff}@a = globl i8 0\r\n")]);
    let finished = sandbox.run("lapidary opt a.ll").exits(1).says("a.ll:1:6: error: ");
    assert_lacks(&finished.stderr, "\r");
}

#[test]
fn bitcode_goes_through_llvm_dis() {
    let sandbox = Sandbox::with(&[("a.ll", CLEAN)]);
    sandbox.ok("llvm-as a.ll -o a.bc && head -c 40 a.bc > short.bc && mkdir no-tools");
    for command in ["lapidary opt a.bc", "lapidary opt < a.bc"] {
        assert_has(&sandbox.ok(command), "%y = add i32 %x, %x");
    }
    sandbox.run("lapidary opt short.bc").exits(1).says("`llvm-dis` cannot read it");
    let without = sandbox.run("LAPIDARY_LLVM_BIN=no-tools lapidary opt a.bc").exits(1);
    without.says("this is LLVM bitcode").says("cannot find `llvm-dis`").says("-S -emit-llvm");
}

#[test]
fn typed_pointers_and_c_get_a_cause_and_a_remedy() {
    let sandbox = Sandbox::with(&[("typed.ll", "declare void @f(i8*)\n"), ("a.c", HELLO)]);
    let typed = sandbox.run("lapidary opt typed.ll").exits(1);
    typed.says("typed.ll:1:").says("typed pointer").says("opt -S");
    sandbox.run("lapidary opt a.c").exits(1).says("looks like C").says("lapidary cc");
}

#[test]
fn nesting_is_optimized_up_to_the_limit_and_refused_past_it() {
    let nested = |depth: usize| {
        let ty = format!("{}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
        format!(
            "define {ty} @f({ty} %x) {{\n%s = alloca {ty}\nstore {ty} %x, ptr %s\n\
             %y = load {ty}, ptr %s\nret {ty} %y\n}}\n"
        )
    };
    let sandbox = Sandbox::with(&[("deep.ll", &nested(1000)), ("deeper.ll", &nested(100_000))]);
    assert_lacks(&sandbox.ok("lapidary opt -O1 deep.ll"), "alloca");
    sandbox.run("lapidary opt deeper.ll").exits(1).says("deeper.ll:1:").says("nesting is deeper");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let globals: String = (0..20_000).map(|index| format!("@g{index} = global i8 0\n")).collect();
    let sandbox = Sandbox::with(&[("a.ll", &globals)]);
    assert_eq!(sandbox.ok("{ lapidary opt a.ll; echo $? > status; } | head -c 3"), "@g0");
    assert_eq!(sandbox.read("status"), "0\n");
}
