//! Each way of calling clang works the same through us.

use crate::sandbox::{HELLO, Sandbox, assert_has, assert_lacks};

const TWICE: &str = "int twice(int number) { return 2 * number; }\n";
const CALLS_TWICE: &str = "int twice(int);\nint main(void) { return twice(21); }\n";

#[test]
fn every_level_builds_a_program() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    for level in ["", "-O", "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-Ofast"] {
        let line = format!("lapidary cc {level} -Wno-deprecated-ofast a.c && ./a.out && rm a.out");
        assert_eq!(dir.ok(&line), "hello\n");
    }
}

#[test]
fn no_pass_of_llvm_runs() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    let flags = "-O2 -c a.c -Xclang -fdebug-pass-manager 2>&1";
    assert_has(&dir.ok(&format!("clang {flags}")), "Running pass");
    let only_printing = "Running pass: PrintModulePass on [module]\n";
    assert_eq!(dir.ok(&format!("lapidary cc {flags}")), only_printing);
}

#[test]
fn sources_objects_and_assembly_link_in_one_command() {
    let dir = Sandbox::with(&[
        ("main.c", "int twice(int); extern int a, b;\nint main(void) { return twice(a + b); }"),
        ("other/main.c", TWICE),
        ("a.s", ".data\n.globl a\na: .long 20\n.section .note.GNU-stack,\"\"\n"),
        ("b.S", ".data\n.globl b\nb: .long ONE\n.section .note.GNU-stack,\"\"\n"),
    ]);
    dir.ok("lapidary cc -c a.s && lapidary cc -O2 -DONE=1 main.c other/main.c a.o b.S -o p");
    dir.run("./p").exits(42);
}

#[test]
fn several_sources_give_an_object_each() {
    let dir = Sandbox::with(&[("a.c", CALLS_TWICE), ("src/b.c", TWICE)]);
    dir.ok("lapidary cc -O1 -c a.c src/b.c && lapidary cc a.o b.o");
    dir.run("./a.out").exits(42);
}

#[test]
fn questions_get_the_answers_of_clang() {
    let dir = Sandbox::with(&[("a.c", "#include <stddef.h>\nsize_t n = __OPTIMIZE__;\n")]);
    for question in [
        "-dumpmachine",
        "-dumpversion",
        "-print-prog-name=ld",
        "--help",
        "-v",
        "-O2 -E a.c",
        "-dM -E -xc /dev/null",
        "-M a.c",
        "-MM -MP a.c",
        "-O2 -fsyntax-only a.c",
        "-### -c a.c",
    ] {
        let answer = |compiler| dir.ok(&format!("{compiler} {question} 2>&1"));
        assert_eq!(answer("lapidary cc"), answer("clang"), "{question}");
    }
}

#[test]
fn version_is_that_of_clang_and_then_ours() {
    let dir = Sandbox::with(&[]);
    let ours = format!("Middle end: Lapidary {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(dir.ok("lapidary cc --version"), dir.ok("clang --version") + &ours);
}

#[test]
fn one_word_names_choose_the_language() {
    let cxx = "#include <iostream>\nint main() { std::cout << \"hello\\n\"; }\n";
    let dir = Sandbox::with(&[("a.c", HELLO), ("b.cpp", cxx)]);
    assert_eq!(dir.ok("lapidary-cc a.c && ./a.out"), "hello\n");
    dir.ok("ln -s \"$(command -v lapidary)\" lapidary-c++ && ./lapidary-c++ b.cpp -o b");
    assert_eq!(dir.ok("./b"), "hello\n");
}

#[test]
fn a_link_named_clang_does_not_make_the_driver_call_itself() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    dir.ok("ln -s \"$(command -v lapidary-cc)\" clang-22");
    assert_eq!(dir.ok("PATH=$PWD:$PATH lapidary cc a.c && ./a.out"), "hello\n");
}

#[test]
fn assembly_text_and_bitcode_can_be_written_and_read_back() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    dir.ok(
        "lapidary cc -O1 -S a.c; lapidary cc -O1 -S -emit-llvm a.c; lapidary cc -c -emit-llvm a.c",
    );
    assert_has(&dir.read("a.s"), "main:");
    assert_has(&dir.read("a.ll"), "source_filename = \"a.c\"");
    assert_has(&dir.ok("llvm-dis a.bc -o -"), "@main(");
    for input in ["a.s", "a.ll", "a.bc"] {
        assert_eq!(dir.ok(&format!("lapidary cc -O1 {input} -o p && ./p && rm p")), "hello\n");
    }
}

#[test]
fn standard_streams_and_explicit_languages() {
    let dir = Sandbox::with(&[("a.txt", TWICE)]);
    assert_has(&dir.ok("cat a.txt | lapidary cc -O2 -x c - -S -o -"), "twice:");
    assert_has(&dir.ok("lapidary cc -xc++ a.txt -S -o -"), "_Z5twicei:");
    dir.ok("lapidary cc -xc a.txt -c -o /dev/null && test -c /dev/null");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let more_than_a_pipe_holds = format!("char text[] = \"{}\";", "x".repeat(500_000));
    let dir = Sandbox::with(&[("a.c", &more_than_a_pipe_holds)]);
    for stage in ["-E", "-S"] {
        assert_eq!(dir.ok(&format!("lapidary cc {stage} a.c -o - | head -c 1")).len(), 1);
    }
}

#[test]
fn awkward_file_names() {
    let dir = Sandbox::with(&[("a \"b\" $c\\d\n.c", HELLO)]);
    assert_eq!(dir.ok("lapidary cc -O1 a*.c -o 'p q' && './p q'"), "hello\n");
    dir.ok(r#"n=$(printf 'x\377'); mv a*.c "$n.c"; lapidary cc -c "$n.c" && test -f "$n.o""#);
}

#[test]
fn response_files_nest_and_may_hold_our_flags() {
    let dir = Sandbox::with(&[
        ("a b.c", "int puts(const char *);\nint main(void) { puts(TEXT); }\n"),
        ("outer", "\u{feff}-O2 'a b.c'\r\n@inner"),
        ("inner", r#"-Xlapidary --verify-each -DTEXT=\"x\ y\""#),
        ("loop", "@loop"),
    ]);
    assert_eq!(dir.ok("lapidary cc @outer && ./a.out"), "x y\n");
    dir.run("lapidary cc @loop").exits(1).says("@loop includes itself");
    dir.run("lapidary cc @absent").exits(1).says("@absent");
}

#[test]
fn a_command_line_too_long_for_the_system_still_runs() {
    let flag = format!("-DTEXT=\\\"{}\\\"", "x".repeat(200_000));
    let source = "int main(void) { return sizeof TEXT == 200001 ? 42 : 1; }\n";
    let dir = Sandbox::with(&[("a.c", source), ("flags", &flag)]);
    dir.ok("lapidary cc @flags a.c");
    dir.run("./a.out").exits(42);
}

#[test]
fn dependency_files_name_the_real_target() {
    let dir = Sandbox::with(&[("a.c", "#include \"a.h\"\n"), ("include/a.h", TWICE)]);
    dir.ok("mkdir out; lapidary cc -O2 -Werror -Iinclude -MD -c a.c -o out/b.o");
    assert_eq!(dir.read("out/b.d"), "out/b.o: a.c include/a.h\n");
    dir.ok("lapidary cc -O2 -Werror -Iinclude -MMD -MP -MF deps -MT goal -c a.c");
    assert_eq!(dir.read("deps"), "goal: a.c include/a.h\ninclude/a.h:\n");
}

#[test]
fn precompiled_headers() {
    let dir = Sandbox::with(&[("a.h", TWICE), ("a.c", CALLS_TWICE)]);
    dir.ok("lapidary cc -O1 a.h -o a.pch && lapidary cc -O1 -Werror -include-pch a.pch a.c");
    dir.run("./a.out").exits(42);
}

#[test]
fn cxx_modules() {
    let dir = Sandbox::with(&[
        ("m.cppm", "export module m;\nexport int answer() { return 42; }\n"),
        ("a.cpp", "import m;\nint main() { return answer(); }\n"),
    ]);
    dir.ok("lapidary c++ -std=c++20 -O1 -c m.cppm -fmodule-output");
    dir.ok("lapidary c++ -std=c++20 -O1 -fmodule-file=m=m.pcm a.cpp m.o");
    dir.run("./a.out").exits(42);
}

#[test]
fn side_outputs_are_written() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    dir.ok("lapidary cc -O1 -c a.c -MJ ours.json -fstack-usage -ftime-trace");
    assert_has(&dir.read("a.su"), "main");
    assert_has(&dir.read("a.json"), "ParseFunctionDefinition");
    dir.ok("clang -O1 -c a.c -MJ theirs.json -fstack-usage -ftime-trace");
    assert_eq!(dir.read("ours.json"), dir.read("theirs.json"));

    assert_eq!(dir.ok("lapidary cc -O1 -save-temps a.c && ./a.out"), "hello\n");
    dir.ok("test -s a.i && test -s a.bc && test -s a.s");
}

#[test]
fn verbose_shows_the_commands_that_run() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    let shown = dir.run("lapidary cc -v a.c").exits(0).says("search starts here").says(" -lc ");
    assert_eq!(shown.stderr.matches(" -disable-llvm-passes ").count(), 2);
    assert_lacks(&shown.stderr, "\"-cc1\"");
}

#[test]
fn values_keep_their_names_when_a_report_may_be_wanted() {
    let dir = Sandbox::with(&[("a.c", TWICE)]);
    let ir = |flags| dir.ok(&format!("lapidary cc -O1 -S -emit-llvm a.c -o - {flags}"));
    assert_lacks(&ir(""), "%number");
    assert_has(&ir("-Xlapidary --verify-each"), "%number");
    assert_has(&ir("-fno-discard-value-names"), "%number");
}

#[test]
fn no_temporary_file_outlives_the_command() {
    let dir = Sandbox::with(&[("a.c", HELLO), ("bad.c", "?")]);
    dir.ok("mkdir tmp && TMPDIR=tmp lapidary cc -O1 a.c");
    dir.run("TMPDIR=tmp lapidary cc -O1 a.c bad.c").exits(1);
    // The pipe opens once the front end reads it, and holds the front end until the signal is in.
    let interrupted = "mkfifo slow.c; TMPDIR=tmp lapidary cc slow.c & \
                       exec 3>slow.c; kill $!; wait $!";
    dir.run(interrupted).exits(128 + 15);
    assert_eq!(dir.ok("ls -A tmp"), "");
}
