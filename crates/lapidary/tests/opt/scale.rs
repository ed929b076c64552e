//! Inputs so long that recursion would overflow the stack, and quadratic work would never end.

use crate::sandbox::{Sandbox, assert_has, assert_lacks};

const MILLION: usize = 1_000_000;
const MANY: usize = 20_000;

const DECLARATIONS: &str = "
declare void @use(i32)
declare i1 @ask()
declare i32 @personality(...)
";

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// A function that runs `code` and returns what is then in the slot `%s`.
fn function(code: &str) -> String {
    format!(
        "{DECLARATIONS} define i32 @f(i32 %x) personality ptr @personality {{
           %s = alloca i32\n store i32 0, ptr %s\n {code}\n %r = load i32, ptr %s\n ret i32 %r\n }}"
    )
}

fn optimized(text: &str) -> String {
    Sandbox::with(&[("a.ll", text)]).ok("lapidary opt -O1 a.ll")
}

#[test]
fn a_million_blocks() {
    let chain = repeat(MILLION, |n| format!("br label %b{n}\nb{n}:\n"));
    assert_has(&optimized(&function(&chain)), "{\n  ret i32 0\n}");
}

#[test]
fn a_million_metadata_nodes() {
    let nodes = repeat(MILLION, |n| format!("!{n} = !{{!{}}}\n", n + 1));
    let code = function("call void @use(i32 %x), !note !0");
    let result = optimized(&format!("{code}\n{nodes}!{MILLION} = !{{}}\n"));
    assert!(result.ends_with(&format!("!{MILLION} = !{{}}\n")));
}

#[test]
fn cases_that_fall_through_each_other() {
    let cases = repeat(MANY, |n| format!("i32 {n}, label %c{n}\n"));
    let blocks = repeat(MANY, |n| format!("c{n}:\n br label %c{}\n", n + 1));
    let code = format!(
        "switch i32 %x, label %end [{cases}]\n{blocks}
         c{MANY}:\n call void @use(i32 0)\n br label %end\n end:"
    );
    assert_eq!(optimized(&function(&code)).matches(":\n").count(), 2);
}

#[test]
fn cases_that_each_need_tidying() {
    let cases = repeat(MANY, |n| format!("i32 {n}, label %c{n}\n"));
    let blocks = repeat(MANY, |n| {
        format!(
            "c{n}:\n call void @use(i32 {n})\n br label %tail{n}
             tail{n}:\n store i32 {n}, ptr %s\n br label %end\n"
        )
    });
    let code = format!("switch i32 %x, label %end [{cases}]\n{blocks} end:");
    assert_eq!(optimized(&function(&code)).matches(":\n").count(), MANY + 1);
}

#[test]
fn conditions_inside_each_other() {
    let inwards = repeat(MANY, |n| {
        format!(
            "store i32 {n}, ptr %s\n %c{n} = call i1 @ask()
             br i1 %c{n}, label %in{n}, label %out{n}\n in{n}:\n"
        )
    });
    let outwards = repeat(MANY, |n| format!("br label %out{0}\n out{0}:\n", MANY - 1 - n));
    assert_eq!(optimized(&function(&(inwards + &outwards))).matches(" = phi ").count(), 1);
}

#[test]
fn variables_that_live_across_each_other() {
    let slots = repeat(MANY / 2, |n| format!("%v{n} = alloca i32\n store i32 0, ptr %v{n}\n"));
    let uses = repeat(MANY / 2, |n| {
        format!(
            "%c{n} = call i1 @ask()\n br i1 %c{n}, label %set{n}, label %get{n}
             set{n}:\n store i32 %x, ptr %v{n}\n br label %get{n}
             get{n}:\n %l{n} = load i32, ptr %v{n}\n call void @use(i32 %l{n})\n"
        )
    });
    let result = optimized(&function(&(slots + &uses)));
    assert_lacks(&result, "alloca");
    assert_eq!(result.matches(" = select ").count(), MANY / 2);
}

/// Functions that call earlier and later ones, and need intrinsics that nothing declares.
fn tangle(count: usize) -> String {
    repeat(count, |n| {
        let (linkage, forced) = if n % 3 == 0 { ("internal", "alwaysinline") } else { ("", "") };
        format!(
            "define {linkage} i32 @f{n}(i32 %x, ptr byval([90 x i8]) %p) {forced} {{
               %a = call i32 @f{}(i32 {n}, ptr byval([90 x i8]) %p)
               %b = call i32 @f{}(i32 %a, ptr byval([90 x i8]) %p), !note !{{i32 {n}}}
               %c = icmp {} i32 %b, %x
               %y = select i1 %c, i32 %b, i32 %x
               ret i32 %y
             }}\n",
            n / 2,
            (7 * n + 1) % count,
            ["slt", "ugt", "sgt", "ult"][n % 4],
        )
    })
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let sandbox = Sandbox::with(&[("a.ll", &tangle(300))]);
    for level in ["-O0", "-O1", "-O2", "-O3"] {
        let alone = sandbox.ok(&format!("lapidary opt {level} -j1 a.ll"));
        assert_has(&alone, "@llvm.memcpy");
        for _ in 0..2 {
            assert!(sandbox.ok(&format!("lapidary opt {level} -j8 a.ll")) == alone, "{level}");
        }
    }
}
