//! What is read is written back, as it was or in a form that LLVM takes for the same.

use lapidary_ir::{Intrinsic, Opcode};

use crate::{FIXTURES, llvm_reading, on_threads, print, valid};

#[test]
fn every_construct_is_written_as_it_was_read() {
    for fixture in FIXTURES {
        llvm_reading(fixture).unwrap();
        let written = print(&valid(fixture));
        written.lines().zip(fixture.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert_eq!(written, fixture);
    }
}

#[test]
fn layout_of_the_text_does_not_matter() {
    for fixture in FIXTURES {
        let commented = fixture.replace('\n', " ; } \" ) @x = \u{1}\n").into_bytes();
        for variant in [
            fixture.replace('\n', "\r\n").into_bytes(),
            fixture.replace('\n', "\r").into_bytes(),
            fixture.replace('\n', " ").into_bytes(),
            fixture.replace('\n', "/* } \" ; \n define */").into_bytes(),
            fixture.replace("  ", "\t").replace(" = ", "\t=\n").into_bytes(),
            format!("\u{feff}{}", fixture.trim_end()).into_bytes(),
            commented.iter().map(|&byte| if byte == 1 { 0xe9 } else { byte }).collect(),
        ] {
            assert_eq!(print(&valid(variant)), fixture);
        }
    }
}

/// Each input, and a part of what is written for it.
const NORMALIZED: &[(&str, &str)] = &[
    ("", ""),
    ("@a = global i8 300", "i8 44"),
    ("@a = global i16 s0x0F", "i16 -1"),
    ("@a = global i200 -340282366920938463463374607431768211457", "u0xFFFFFFFFFFFFFFFFFEFFFF"),
    ("@a = global half 1.5", "0xH3E00"),
    ("@a = global double +1.e1", "1.000000e+01"),
    ("@a = global [2 x i8] [i8 65, i8 0]", r#"c"A\00""#),
    ("@a = global [0 x i8] []", "poison"),
    (r#"@"\61\\" = global i8 0"#, r#"@"a\5C""#),
    ("@7 = global ptr @4000000000 @4000000000 = global i8 0", "@0 = global ptr @1"),
    ("@a = alias i8, getelementptr (i8, ptr @b, i8 1) @b = global i16 0", "ptr getelementptr"),
    ("%t = type [2 x i8] @a = external global %t", "global [2 x i8]"),
    ("$unused = comdat any declare dso_preemptable default ccc void @f(i8 %x) #9", "void @f(i8)\n"),
    (
        "declare void @f() cold #1 align 8 attributes #1 = { hot } attributes #1 = { ssp }",
        "{ cold ssp }",
    ),
    ("declare cc10 void @f(ptr nocapture) readonly argmemonly", "cc 10 void @f(ptr nocapture)"),
    ("!n = !{!4294967295} !n = !{!1} !1 = !{!{}} !4294967295 = !{} !2 = !{i8 2}", "!n = !{!0, !1}"),
    (
        "define i8 @f(i8) { 9: %4000000000 = add i8 %0, 1 add i8 1, 1 ret i8 %4000000001 }",
        "ret i8 %3",
    ),
    ("define void @f() { br label %1 ret void }", "\n1:\n"),
    ("define void @f(ptr %p) { load i64, ptr %p ret void }", "align 4"),
    ("define void @f() { alloca i64 ret void }", "align 8"),
    ("define void @f() { alloca { i8 }, i32 1 ret void }", "alloca { i8 }, align 8"),
    ("define void @f(ptr %p) { load <vscale x 4 x i32>, ptr %p ret void }", "align 16"),
    ("define void @f(ptr %p) { atomicrmw add ptr %p, i64 1 seq_cst ret void }", "align 8"),
    ("target triple = \"x86_64\" define void @f(ptr %p) { load i64, ptr %p ret void }", "align 8"),
    (
        "target datalayout = \"P1-A5\" define void @f() { alloca i8, addrspace(\"A\") call void @f() ret void }",
        "call addrspace(1) void @f",
    ),
    (
        "define i8 @f(i8 %x) { %y = add i8 %x, %x ret i8 %y uselistorder i8 %x, { 1, 0 } }",
        "ret i8 %y\n}",
    ),
    (
        "^0 = module: (path: \"a.o\", hash: (0, 0, 0, 0, 0)) ; note\n^1 = flags: 8",
        "0))\n^1 = flags: 8\n",
    ),
];

#[test]
fn other_spellings_are_normalized_without_a_change_of_meaning() {
    for (input, part) in NORMALIZED {
        let written = print(&valid(input));
        assert!(written.contains(part), "{input}\nbecame\n{written}");
        assert_eq!(llvm_reading(&written).unwrap(), llvm_reading(input).unwrap());
    }
}

#[test]
fn debug_intrinsics_become_records() {
    let (_, metadata) = FIXTURES[2].split_once("}\n").unwrap();
    let input = format!(
        "define void @f(ptr %p) !dbg !3 {{
           tail call void @llvm.dbg.value(metadata ptr %p, metadata !6, metadata !DIExpression()), !dbg !10
           call void @llvm.dbg.value(metadata i8 1, i64 0, metadata !6, metadata !DIExpression()), !dbg !10
           call void @llvm.dbg.addr(metadata ptr %p, metadata !6, metadata !DIExpression()), !dbg !10
           call void @llvm.dbg.label(metadata !12) nounwind, !dbg !10
           ret void
         }}{metadata}"
    );
    let written = print(&valid(input));
    let expected = "    #dbg_value(ptr %p, !6, !DIExpression(), !9)
    #dbg_value(i8 1, !6, !DIExpression(), !9)
    #dbg_value(ptr %p, !6, !DIExpression(DW_OP_deref), !9)
    #dbg_label(!10, !9)
  ret void";
    assert!(written.contains(expected), "{written}");
    llvm_reading(&written).unwrap();
}

#[test]
fn intrinsics_are_known_only_with_the_expected_signature() {
    for (declaration, expected) in [
        ("i8 @llvm.ctlz.i8(i8, i1)", Intrinsic::Op(Opcode::CTLZ)),
        ("i8 @llvm.ctlz.i8(i8)", Intrinsic::Other),
        ("i8 @llvm.sqrt.i8(i8)", Intrinsic::Other),
        ("void @llvm.lifetime.end.p0(ptr)", Intrinsic::LifetimeEnd),
        ("void @llvm.lifetime.end.p0(i64, ptr)", Intrinsic::LifetimeEnd),
        ("void @llvm.lifetime.end.p0()", Intrinsic::Other),
        ("void @llvm.memset.p0.i64(ptr, i8, i64, i32, i1)", Intrinsic::Other),
    ] {
        let module = valid(format!("declare {declaration}"));
        let symbols = module.symbols();
        assert_eq!(symbols.intrinsic(symbols.all()[0]), Some(expected), "{declaration}");
    }
}

#[test]
fn semantic_interposition_follows_the_module_flag() {
    for (flag, expected) in [(0, false), (1, true)] {
        let module = valid(format!(
            "@g = global i8 0 !llvm.module.flags = !{{!0}}
             !0 = !{{i32 1, !\"SemanticInterposition\", i32 {flag}}}"
        ));
        assert_eq!(module.symbols().is_interposable(module.symbols().all()[0]), expected);
    }
}

#[test]
fn threads_change_neither_the_output_nor_the_error() {
    let function = |n: usize| {
        let width = n % 60 + 1;
        format!(
            "define void @f{n}() {{ call i{width} @llvm.ctpop(i{width} 1) \"a{width}\", !k !{{i32 {n}, !{n}}}
             ret void }} !{n} = !{{ptr @f{n}}}\n"
        )
    };
    let text: String = (0..20_000).map(function).collect();
    let broken = text.replace("7() { call", "7() { cal");
    let run = |threads| on_threads(threads, || (print(&valid(&text)), crate::load(&broken).err()));
    let (written, error) = run(1);
    assert_eq!(error.as_ref().unwrap().origin, broken.find("cal ").map(|at| at as u32));
    assert!(run(7) == (written, error));
}

#[test]
fn numbers_of_every_length_keep_their_value() {
    let near = |power| [1, 7, 10].into_iter().flat_map(move |n| [-1, 0, 1].map(|d| n * power + d));
    for number in (0..38).map(|exponent| 10i128.pow(exponent)).flat_map(near) {
        let text =
            format!("@a = global [2 x i128] [i128 {number}, i128 {}], align 1\n", -number - 1);
        assert_eq!(print(&valid(&text)), text);
    }
}
