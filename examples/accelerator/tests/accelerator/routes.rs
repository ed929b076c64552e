//! However LLVM has spelled a kernel, it compiles to the same and computes the same.

use crate::shell::{ROUTES, Shell, assert_same};

fn translated(files: &str) -> Shell {
    let shell = Shell::new();
    shell.run(&format!("cat {files} > k.c"));
    shell.translate();
    shell
}

fn assert_same_listings(shell: &Shell, routes: &[&str], kernels: usize) {
    let expected = shell.run("accelerator compile plain.ll");
    assert_eq!(expected.matches("kernel ").count(), kernels);
    for route in routes {
        assert_same(&shell.run(&format!("accelerator compile {route}")), &expected, route);
    }
}

#[test]
fn element_wise_kernels_have_one_listing_by_every_route() {
    let shell = translated("elementwise.c");
    shell.run("grep -q ' = shl ' combined.ll; grep -q ' = or disjoint ' combined.ll");
    shell.run("grep -q ' = phi i1 ' optimized.ll");
    shell.run("clang -O0 -g -S -emit-llvm k.c -o debug.ll");
    assert_same_listings(&shell, &[&ROUTES[..], &["debug.ll"]].concat(), 16);
}

#[test]
fn instcombine_changes_no_listing() {
    assert_same_listings(&translated("carried.c"), &ROUTES[..3], 9);
}

#[test]
fn the_simulator_prints_what_the_native_program_does() {
    let shell = translated("elementwise.c carried.c");
    shell.run("sed -n '/@prefix_sum/,/^}/p' optimized.ll | grep -q 'phi float'");
    let expected = shell.native_output();
    for route in ROUTES {
        assert_same(&shell.run(&format!("accelerator simulate {route} host.ll")), &expected, route);
    }
}

#[test]
fn so_do_the_intrinsics_whoever_optimizes_them() {
    let shell = translated("elementwise.c carried.c");
    let expected = shell.native_output();
    shell.run("clang -c intrinsics.c");
    for (route, optimizer) in [
        ("plain.ll", "opt -S"),
        ("optimized.ll", "opt -S -O2"),
        ("optimized.ll", "accelerator opt -O2"),
    ] {
        let found = shell.run(&format!(
            "accelerator compile {route} --emit=llvm | {optimizer} | sed s/@llvm.accel/@accel/ > calls.ll
             clang calls.ll intrinsics.o host.o -o calls && ./calls"
        ));
        assert_same(&found, &expected, optimizer);
    }
    let lowered = shell.run("accelerator compile optimized.ll --emit=llvm");
    for integer_op in ["getelementptr", "= add ", "= mul ", "icmp", "= load "] {
        assert!(!lowered.contains(integer_op), "{integer_op}");
    }
}

#[test]
fn the_standard_passes_clean_up_the_machines_own_ops() {
    let shell = translated("elementwise.c");
    let count = |after: &str, op: &str| {
        let pipeline = "accel-prepare,sroa,loop(loop-rotate),simplifycfg,accel-lower,mem2reg";
        let script = format!(
            "llvm-extract -S -func=overwrite plain.ll | accelerator opt --target accelerator \
             --verify-each --verify-analyses --passes='{pipeline}{after}' --print-after=check-legal --filter-print-funcs=overwrite --disable-output 2>&1"
        );
        shell.run(&script).matches(&format!("accel.{op} ")).count()
    };
    assert_eq!([count("", "address"), count(",cse", "address")], [6, 2]);
    assert_eq!([count(",cse", "store"), count(",cse,dse", "store")], [3, 2]);
    assert_eq!([count(",cse,dse", "load"), count(",cse,dse,dce", "load")], [3, 2]);
}

#[test]
fn main_may_stand_beside_the_kernels() {
    let shell = Shell::new();
    shell.write(
        "both.c",
        r#"int printf(const char *, ...);
        static float sums[4] = {1, 2, 3, 4};
        static void show(int i) { printf("%g\n", sums[i]); }
        void twice(void) { for (int i = 0; i < 4; i++) sums[i] += sums[i]; }
        int main(void) { twice(); show(3); return 0; }"#,
    );
    assert_eq!(shell.run("clang -g -S -emit-llvm both.c; accelerator simulate both.ll"), "8\n");
    shell.run("accelerator compile both.ll --emit=llvm | opt -disable-output");
    let inlined = shell
        .attempt("clang -O2 -fno-slp-vectorize -S -emit-llvm both.c; accelerator simulate both.ll");
    assert!(String::from_utf8_lossy(&inlined.stderr).contains("the program launched no kernel"));
}
