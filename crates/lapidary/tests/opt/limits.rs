//! Input past a limit of docs/limits.md is refused at once, and in little memory.

use crate::sandbox::Sandbox;

/// One second of processor time, which other tests cannot use up, 2 GB, and 64 cores.
const CAPPED: &str = "ulimit -t 1; ulimit -v 2000000; RAYON_NUM_THREADS=64 lapidary opt";

const DEEP: usize = 200_000;

fn nest(open: &str, inner: &str, close: &str) -> String {
    format!("{}{inner}{}", open.repeat(DEEP), close.repeat(DEEP))
}

/// Definitions of which each names the one before.
fn chain(link: impl Fn(usize, usize) -> String) -> String {
    (1..5000).map(|index| link(index, index - 1) + "\n").collect()
}

#[track_caller]
fn assert_refused(name: &str, text: &str, message: &str) {
    let dir = Sandbox::with(&[(name, text)]);
    let refusal = dir.run(&format!("{CAPPED} {name}")).exits(1).says(message);
    assert!(refusal.stderr.len() < 1000, "{}", refusal.stderr);
}

#[test]
fn a_huge_file_is_not_read() {
    let dir = Sandbox::with(&[]);
    dir.ok("truncate -s 4G a.ll a.mlir");
    for input in ["a.ll", "a.mlir", "< a.ll"] {
        dir.run(&format!("{CAPPED} {input}")).exits(1).says("must be under 4 GiB");
    }
}

#[test]
fn llvm() {
    let structures = chain(|this, last| format!("%t{this} = type {{ %t{last} }}"));
    for text in [
        format!("@a = external global {}", nest("[1 x ", "i8", "]")),
        format!("@a = external global {}", nest("{ ", "i8", " }")),
        format!("%t0 = type {{ i8 }}\n{structures}"),
        format!("@a = global ptr {}", nest("getelementptr (i8, ptr ", "@a", ", i8 1)")),
        format!("!0 = {}", nest("!{", "", "}")),
    ] {
        assert_refused("a.ll", &text, "deep");
    }
    assert_refused("a.ll", &format!("@a = global i8000000 {}", "9".repeat(DEEP)), "digits");
    assert_refused("a.ll", "@a = external global i8388609", "bit");
}

#[test]
fn mlir() {
    let attribute = |value: String| format!("\"a.b\"() {{c = {value}}} : () -> ()");
    for text in [
        nest("\"a.b\"() ({", "", "}) : () -> ()"),
        nest("module {", "", "}"),
        format!("!a = {}", nest("tuple<", "i8", ">")),
        attribute(nest("[", "1", "]")),
        attribute(format!("dense<{}> : tensor<{}i8>", nest("[", "1", "]"), "1x".repeat(DEEP))),
        attribute(format!("affine_map<(i) -> ({})>", nest("(", "i", ")"))),
        format!("\"a.b\"() : () -> () loc({})", nest("fused[", "unknown", "]")),
        format!("#a0 = 1\n{}", chain(|this, last| format!("#a{this} = [#a{last}]"))),
    ] {
        assert_refused("a.mlir", &text, "deep");
    }
    let elements = attribute(format!("dense<{}> : tensor<1xi8>", nest("[", "1", "]")));
    assert_refused("a.mlir", &elements, "expected a number");
    assert_refused("a.mlir", "!a = i16777216", "bits");
}

#[test]
fn pipelines() {
    let nested = format!("{}dce{}", "fixpoint(".repeat(1000), ")".repeat(1000));
    for (text, message) in [(nested, "64 deep"), ("default<O3>,".repeat(10_000), "64 KiB")] {
        let dir = Sandbox::with(&[("text", &text)]);
        dir.run(&format!("{CAPPED} --passes=\"$(cat text)\" /dev/null")).exits(2).says(message);
    }
}

#[cfg(feature = "polyhedral")]
#[test]
fn jscop() {
    use serde_json::{Value, json};

    let source = "void f(long n, double a[][64]) {
                    for (long i = 0; i < n; i++) for (long j = 0; j < 64; j++) a[i][j] *= a[j][i];
                  }";
    let dir = Sandbox::with(&[("a.c", source)]);
    dir.ok("clang -O2 -S -emit-llvm -Xclang -disable-llvm-passes a.c");
    dir.run("lapidary opt -O3 a.ll -polly-export -polly-optimizer=none").exits(0);
    let name = dir.ok("printf %s *.jscop");
    let exported: Value = serde_json::from_str(&dir.read(&name)).unwrap();
    let with = |place: &str, value: Value| {
        let mut file = exported.clone();
        *file.pointer_mut(place).unwrap() = value;
        file.to_string()
    };
    let time =
        |time: String| with("/statements/0/schedule", format!("{{ S[i, j] -> [{time}] }}").into());
    for (text, message) in [
        (" ".repeat(4 << 20), "under 4 MiB"),
        (nest("[", "", "]"), "recursion limit"),
        (with("/arrays", json!(vec![0; 300])), "256 arrays"),
        (time(format!("{}i{}", "(".repeat(100), ")".repeat(100))), "too large"),
        (time("i + ".repeat(6000) + "j"), "too large"),
        (time("0, ".repeat(64) + "i"), "64 dimensions"),
        (time("0,".repeat(9000) + "i"), "too large"),
    ] {
        dir.write(&name, &text);
        dir.run(&format!("{CAPPED} -O3 a.ll -polly-import")).exits(1).says(message);
    }
}
