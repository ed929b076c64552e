//! What programs count on a middle end for, done by ours with no help from LLVM's.

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

/// Compiles for one target, whatever the host, so that the mnemonics are known.
fn x86_assembly(source: &str) -> String {
    Sandbox::with(&[("a.c", source)]).ok("lapidary cc --target=x86_64-linux-gnu -O1 -S a.c -o -")
}

#[test]
fn strings_of_the_standard_library_link() {
    let source = r#"
        #include <string>
        int main(int, char **argv) { std::string s("abc"); s += std::string(39, 'x'); return s.size(); }"#;
    let dir = Sandbox::with(&[("a.cpp", source)]);
    for level in ["-O0", "-O1", "-O2"] {
        dir.ok(&format!("lapidary c++ -std=c++20 {level} a.cpp"));
        dir.run("./a.out").exits(42);
    }
}

#[test]
fn fortify_catches_an_overflow() {
    let source = r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        static void copy(char *to, const char *from) { strcpy(to, from); }
        int main(int argc, char **argv) {
            char bytes[8];
            char *to = BUFFER;
            copy(to, argv[1]);
            puts(to);
        }"#;
    let dir = Sandbox::with(&[("a.c", source)]);
    for flags in
        ["-D_FORTIFY_SOURCE=2 -DBUFFER=bytes", "-D_FORTIFY_SOURCE=3 '-DBUFFER=malloc(4 * argc)'"]
    {
        assert_eq!(dir.ok(&format!("lapidary cc -O1 {flags} a.c && ./a.out short")), "short\n");
        dir.run("./a.out far-too-long").says("buffer overflow detected");
    }
}

#[test]
fn sizes_and_constants_are_seen_through_calls() {
    let source = r#"
        static inline int is_constant(int n) { return __builtin_constant_p(n); }
        static inline int size_of(void *p) { return __builtin_object_size(p, 0); }
        int main(void) { char bytes[41]; return is_constant(3) + size_of(bytes); }"#;
    let dir = Sandbox::with(&[("a.c", source)]);
    dir.ok("lapidary cc -O1 a.c");
    dir.run("./a.out").exits(42);
}

#[test]
fn immediates_and_static_assertions_are_folded() {
    let assembly = x86_assembly(
        r##"
        void too_big(void) __attribute__((error("too big")));
        static inline void check(int n) { if (n > 9) too_big(); }
        static inline void mark(int n) { __asm__ volatile("# mark %c0" : : "i"(n + 1)); }
        void f(void) { check(6); mark(6); }"##,
    );
    assert_has(&assembly, "mark 7");
}

#[test]
fn a_c99_inline_needs_no_external_definition() {
    let source = "inline int twice(int n) { return 2 * n; }\nint main(void) { return twice(21); }";
    let dir = Sandbox::with(&[("a.c", source)]);
    dir.ok("lapidary cc -O1 a.c");
    dir.run("./a.out").exits(42);
}

#[test]
fn the_expected_branch_comes_first() {
    for (expected, first, second) in [(1, "yes", "no"), (0, "no", "yes")] {
        let assembly = x86_assembly(&format!(
            "void yes(void), no(void);
             int f(int a, int b) {{ if (__builtin_expect(a > b, {expected})) yes(); else no(); return a; }}"
        ));
        let call = |name| assembly.find(&format!("\t{name}@PLT")).unwrap();
        assert!(call(first) < call(second), "{assembly}");
    }
}

#[test]
fn a_sibling_call_is_a_jump() {
    assert_has(&x86_assembly("int g(int);\nint f(int n) { return g(n + 1); }"), "jmp\tg");
}

#[test]
fn only_optimizing_levels_promote_variables() {
    let source = "ATTRIBUTE int f(int n) { int twice = 2 * n; return twice; }";
    let dir = Sandbox::with(&[("a.c", source)]);
    let ir = |flags| dir.ok(&format!("lapidary cc -S -emit-llvm a.c -o - -DATTRIBUTE={flags}"));
    for optimized in [" -O1", " -O2", " -O3", " -Os", " -Oz"] {
        assert_lacks(&ir(optimized), "alloca");
    }
    for untouched in [" -O0", " -Xlapidary -O1", "'__attribute__((optnone))' -O2"] {
        assert_has(&ir(untouched), "alloca");
    }
    assert_lacks(&ir(" -Xlapidary -O1 -Xlapidary --ignore-optnone"), "alloca");
}

#[test]
fn the_vectorizers_can_be_turned_off() {
    let source = "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i] += i; }";
    let dir = Sandbox::with(&[("a.c", source)]);
    let ir = |flags| dir.ok(&format!("lapidary cc -S -emit-llvm a.c -o - {flags}"));
    assert_has(&ir("-O2"), "x i32>");
    assert_lacks(&ir("-O2 -fno-vectorize -fno-slp-vectorize"), "x i32>");
    assert_lacks(&ir("-Os"), "x i32>");
}
