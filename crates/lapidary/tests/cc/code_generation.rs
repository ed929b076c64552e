//! Flags that IR does not carry still reach the code generator and the linker.

use crate::sandbox::{HELLO, Sandbox, assert_has};

/// Straight-line code, so that the order of uses, which text does not keep, cannot matter.
const UNIT: &str = r#"
extern int elsewhere;
int common;
_Thread_local int per_thread;
void use(char *);
int sum(void) { return elsewhere + common + per_thread; }
double fused(double a, double b, double c) { double p = a * b; return p + c; }
void buffer(void) { char bytes[64]; use(bytes); }
__attribute__((constructor)) static void first(void) { use("first"); }
"#;

/// With both middle ends idle, any difference from clang is a flag that we lost or added.
#[test]
fn objects_equal_those_of_clang_when_neither_optimizes() {
    let dir = Sandbox::with(&[("a.c", UNIT)]);
    dir.ok("clang -O2 -Xclang -disable-llvm-passes -c a.c -o plain.o");
    for flags in [
        "-ffunction-sections -fdata-sections",
        "-g -gz",
        "-g3 -gdwarf-4 -fdebug-prefix-map=$PWD=/src",
        "-g -gsplit-dwarf",
        "-fno-pic",
        "-fPIC",
        "-fcommon -fno-addrsig -fno-use-init-array",
        "-femulated-tls",
        "-fstack-protector-strong -fstack-size-section",
        "-fpatchable-function-entry=4",
        "-fno-integrated-as",
        "-Os",
        "--target=x86_64-linux-gnu -march=haswell -ffp-contract=fast -masm=intel -mcmodel=large",
        "--target=aarch64-linux-gnu -mbranch-protection=standard",
        "--target=riscv64-linux-gnu -mno-relax",
        "--target=arm-none-eabi -mcpu=cortex-m4 -mfloat-abi=hard -mthread-model single",
        "--target=x86_64-apple-macos13",
    ] {
        let compile = format!("-O2 {flags} -c a.c -o a.o");
        dir.ok(&format!("clang {compile} -Xclang -disable-llvm-passes && mv a.o theirs.o"));
        dir.ok(&format!("lapidary cc {compile} -Xlapidary -O0 && cmp a.o theirs.o # {flags}"));
        dir.run(&format!("cmp a.o plain.o # {flags} should matter")).exits(1);
    }
}

#[test]
fn split_debug_information_is_named_after_the_object() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    dir.ok("lapidary cc -O2 -g -gsplit-dwarf -c a.c -o b.o");
    assert_has(&dir.ok("llvm-dwarfdump b.o"), "b.dwo");
    assert_has(&dir.ok("llvm-dwarfdump b.dwo"), "\"main\"");
}

#[test]
fn position_independent_code_links_into_a_library() {
    let dir = Sandbox::with(&[
        ("lib.c", "int counter = 41;\nint next(void) { return ++counter; }\n"),
        ("a.c", "int next(void);\nint main(void) { return next(); }\n"),
    ]);
    dir.ok("lapidary cc -O2 -fPIC -shared lib.c -o lib.so && lapidary cc -O2 a.c ./lib.so");
    dir.run("./a.out").exits(42);
}

#[test]
fn two_builds_are_identical() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    let build = "lapidary cc -O2 -g -grecord-command-line -frecord-command-line a.c";
    dir.ok(&format!("{build} && mv a.out first && {build} && cmp a.out first"));
    let recorded = dir.ok("llvm-readelf -p .GCC.command.line a.out");
    assert_has(&recorded, "clang -O2 -g -grecord-command-line -frecord-command-line a.c");
}

#[test]
fn undefined_behaviour_is_still_caught() {
    let source = "int main(int argc, char **argv) { return 2147483647 + argc; }\n";
    let dir = Sandbox::with(&[("a.c", source)]);
    dir.ok("lapidary cc -O2 -fsanitize=undefined -fno-sanitize-recover=all a.c");
    dir.run("./a.out").exits(1).says("a.c:1:53: runtime error: signed integer overflow");
}

#[test]
fn instrumentation_by_the_code_generator_survives() {
    let dir = Sandbox::with(&[("a.c", UNIT), ("hello.c", HELLO)]);
    for (flag, symbol) in [
        ("-pg", "mcount"),
        ("-finstrument-functions-after-inlining", "__cyg_profile_func_enter"),
        ("-fstack-protector", "__stack_chk_fail"),
        ("-fsanitize=safe-stack", "__safestack_unsafe_stack_ptr"),
    ] {
        assert_has(&dir.ok(&format!("lapidary cc -O2 {flag} -c a.c && llvm-nm -u a.o")), symbol);
    }
    dir.ok("lapidary cc -O2 -pg hello.c && ./a.out && test -s gmon.out");
}

#[test]
fn openmp_runs_threads() {
    let source = r#"
        int main(void) {
            int threads = 0;
            #pragma omp parallel num_threads(3) reduction(+ : threads)
            threads++;
            return threads;
        }"#;
    let dir = Sandbox::with(&[("a.c", source)]);
    dir.ok("lapidary cc -O2 -fopenmp a.c -Wl,-rpath,$(llvm-config --libdir)");
    dir.run("./a.out").exits(3);
}

#[test]
fn embedded_bitcode_is_there() {
    let dir = Sandbox::with(&[("a.c", HELLO)]);
    dir.ok(
        "lapidary cc -O2 -fembed-bitcode -c a.c && llvm-objcopy --dump-section .llvmbc=a.bc a.o",
    );
    assert_has(&dir.ok("llvm-dis a.bc -o -"), "@main(");
}
