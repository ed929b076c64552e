//! Units that need a pass of LLVM's get it, and the driver says so.

use crate::sandbox::{DELEGATED, HELLO, Sandbox, assert_has};

const BUSY: &str = r#"
int table[8];
int (*hook)(int);
int pick(int i) { return i > 2 ? table[i] : hook(i); }
"#;

const COROUTINE: &str = r#"
#include <coroutine>
struct Task {
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};
Task store(int &result) { result = 42; co_return; }
int main() { int result = 0; store(result).handle.resume(); return result; }
"#;

#[test]
fn delegated_objects_are_exactly_those_of_clang() {
    let dir = Sandbox::with(&[("a.c", BUSY), ("samples", "pick:1000:100\n 0: 100\n")]);
    dir.write("counts.proftext", ":ir\nother\n1\n1\n100\n");
    dir.ok("llvm-profdata merge counts.proftext -o counts");
    for (flags, reason) in [
        ("-fsanitize=address,undefined", "-fsanitize=address"),
        ("-fsanitize=thread", "-fsanitize=thread"),
        ("-fsanitize=memory", "-fsanitize=memory"),
        ("-fsanitize=hwaddress", "-fsanitize=hwaddress"),
        ("-fsanitize=dataflow", "-fsanitize=dataflow"),
        ("-fsanitize=bounds", "-fsanitize=local-bounds"),
        ("-fsanitize=kcfi", "-fsanitize=kcfi"),
        ("-fsanitize=type", "-fsanitize=type"),
        ("-fsanitize=cfi -flto -fvisibility=hidden", "needs LLVM's passes"),
        ("-fsanitize=fuzzer-no-link", "sanitizer coverage"),
        ("-fsanitize-coverage=trace-pc-guard", "sanitizer coverage"),
        ("-fexperimental-sanitize-metadata=covered", "sanitizer metadata"),
        ("--coverage", "coverage"),
        ("-fprofile-generate", "profile instrumentation"),
        ("-fprofile-instr-generate -fcoverage-mapping", "profile instrumentation"),
        ("-fprofile-use=counts", "optimizing with a profile"),
        ("-gline-tables-only -fprofile-sample-use=samples", "optimizing with a profile"),
        ("-fpseudo-probe-for-profiling", "-fpseudo-probe-for-profiling"),
        ("-g -fdebug-info-for-profiling", "-fdebug-info-for-profiling"),
        ("-fmemory-profile", "memory profiling"),
        ("-finstrument-functions", "-finstrument-functions"),
        ("-flto", "link-time optimization"),
        ("-flto=thin", "link-time optimization"),
        ("-flto -ffat-lto-objects", "link-time optimization"),
        ("-Xclang -fembed-bitcode=bitcode", "embedding bitcode"),
        ("-fsave-optimization-record", "an optimization record"),
        ("-Rpass=inline", "optimization remarks"),
        ("-xobjective-c -fobjc-arc -fobjc-runtime=gnustep-2.0", "reference counting"),
        ("--target=bpf", "the target bpf"),
    ] {
        let compile = format!("-O2 {flags} -c a.c");
        dir.ok(&format!("clang {compile} && mv a.o theirs.o"));
        dir.delegates(&format!("lapidary cc {compile} && cmp a.o theirs.o"), reason);
    }
}

#[test]
fn the_address_sanitizer_catches_an_overflow() {
    let source = r#"
        #include <stdlib.h>
        int main(int argc, char **argv) { volatile char *p = malloc(1); return p[argc]; }"#;
    let dir = Sandbox::with(&[("a.c", source)]);
    let built = dir.delegates("lapidary cc -O2 -fsanitize=address a.c", "address");
    assert_eq!(
        built.stderr,
        "lapidary: note: a.c goes through clang's own pipeline: -fsanitize=address needs LLVM's \
         passes\n"
    );
    dir.run("ASAN_OPTIONS=symbolize=0 ./a.out").exits(1).says("heap-buffer-overflow");
}

#[test]
fn coverage_and_profiles_are_recorded() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    dir.delegates("lapidary cc -O2 --coverage a.c && ./a.out", "coverage");
    assert_has(&dir.ok("llvm-cov gcov a-a.gcda"), "Lines executed:100.00%");
    dir.delegates("lapidary cc -O2 -fprofile-instr-generate a.c && ./a.out", "profile");
    assert_has(&dir.ok("llvm-profdata show default.profraw"), "Maximum function count: 1");
}

#[test]
fn coroutines_run_from_a_file_or_a_pipe() {
    let dir = Sandbox::with(&[("a.cpp", COROUTINE)]);
    for line in [
        "lapidary c++ -std=c++20 -O2 a.cpp",
        "lapidary c++ -std=c++20 -O0 a.cpp",
        "cat a.cpp | lapidary c++ -std=c++20 -O2 -xc++ -",
        "cat a.cpp | lapidary c++ -std=c++20 -O2 -xc++ /dev/stdin",
    ] {
        dir.delegates(&format!("rm -f a.out; {line}"), "a coroutine");
        dir.run("./a.out").exits(42);
    }
}

#[test]
fn matrices_multiply() {
    let source = r#"
        typedef int Matrix __attribute__((matrix_type(2, 2)));
        int main(int argc, char **argv) {
            int cells[] = {argc, 2, 3, 4};
            Matrix m = __builtin_matrix_column_major_load(cells, 2, 2, 2);
            return (m * m)[1][1];
        }"#;
    let dir = Sandbox::with(&[("a.c", source)]);
    dir.delegates("lapidary cc -O2 -fenable-matrix a.c", "a matrix type");
    dir.run("./a.out").exits(22);
}

#[test]
fn only_the_unit_in_need_is_delegated() {
    let mention = r#"const char *text = "\ndeclare void @llvm.coro.id() presplitcoroutine ";"#;
    let dir = Sandbox::with(&[("a.cpp", COROUTINE), ("b.cpp", mention)]);
    let built = dir.delegates("lapidary c++ -std=c++20 -O1 a.cpp b.cpp", "a.cpp");
    assert_eq!(built.stderr.matches(DELEGATED).count(), 1);
}

#[test]
fn plugins_reach_clang() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    for flag in ["-fpass-plugin", "-fplugin"] {
        let line = format!("lapidary cc -O2 {flag}=./absent.so -c a.c");
        dir.run(&line).exits(1).says(DELEGATED).says("unable to load plugin");
    }
}

#[test]
fn offloading_is_left_to_clang() {
    let source = "void f(int *p) {\n#pragma omp target map(p[0:1])\n  *p = 1;\n}\n";
    let dir = Sandbox::with(&[("a.c", source)]);
    let line = "lapidary cc -O2 -fopenmp -fopenmp-targets=$(clang -dumpmachine) -c a.c";
    dir.delegates(line, "offloading");
    assert_has(&dir.ok("llvm-readelf -S a.o"), ".llvm.offloading");
}

/// Our pipeline is turned off, so that these cases stay beyond it however good it gets.
#[test]
fn a_unit_that_counts_on_folding_still_compiles() {
    let immediate = r##"
        static inline void mark(int n) { __asm__ volatile("# mark %c0" : : "i"(n)); }
        void f(int unused) { mark(7); }"##;
    let assertion = r#"
        void too_big(void) __attribute__((error("too big")));
        static inline void check(int n) { if (n > 9) too_big(); }
        void f(void) { check(7); }"#;
    let dir = Sandbox::with(&[("immediate.c", immediate), ("assertion.c", assertion)]);
    let compile = "lapidary cc -O2 -Wextra -Xlapidary -O0 -S";

    let built = dir.delegates(&format!("{compile} immediate.c"), "constraint 'i'");
    assert_eq!(built.stderr.matches("unused parameter").count(), 1);
    assert_has(&dir.read("immediate.s"), "mark 7");
    let piped = dir.delegates(&format!("cat immediate.c | {compile} -xc - -o -"), "<stdin>");
    assert_eq!(piped.stdout.matches("\t.file").count(), 1);
    assert_has(&piped.stdout, "mark 7");
    dir.delegates(&format!("{compile} assertion.c"), "too big");
}
