//! Runs every op that LLVM has on edge values, in the interpreter and in `lli`.
//!
//! Constant folding computes with the same [`ScalarOp`], which here also picks out the operands on
//! which an op has one right result.

use std::fmt::Write;
use std::process::Command;

use lapidary::ir::{Flags, FloatKind, FloatPredicate, Int, IntPredicate, Opcode, Registry, Traits};
use lapidary_ir::semantics::{Number, ScalarOp};
use lapidary_toolchain::find_llvm_tool;

const TYPES: [(&str, Number); 7] = [
    ("i1", Number::Int(1)),
    ("i13", Number::Int(13)),
    ("i32", Number::Int(32)),
    ("i64", Number::Int(64)),
    ("i128", Number::Int(128)),
    ("float", Number::Float(FloatKind::Single)),
    ("double", Number::Float(FloatKind::Double)),
];

/// Calls a function on each row of a table, and prints the results on one line.
const DRIVER: &str = r#"
@word = constant [11 x i8] c" %llx:%llx\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
define void @run(ptr %name, ptr %op, ptr %table, i32 %rows) {
entry:
  br label %row
row:
  %index = phi i32 [0, %entry], [%next, %row]
  %operands = getelementptr [3 x i128], ptr %table, i32 %index
  %result = call i128 %op(ptr %operands)
  %shifted = lshr i128 %result, 64
  %high = trunc i128 %shifted to i64
  %low = trunc i128 %result to i64
  call i32 (ptr, ...) @printf(ptr @word, i64 %high, i64 %low)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %rows
  br i1 %more, label %row, label %done
done:
  call i32 @puts(ptr %name)
  ret void
}
"#;

fn edge_values(number: Number) -> Vec<Int> {
    match number {
        Number::Int(width) => {
            let (least, pattern) = (
                Int::signed_min(width),
                Int::new(width, 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c834),
            );
            [0, 1, 7, -1, -6]
                .map(|small| Int::from_signed(width, small))
                .into_iter()
                .chain([least, !least, pattern])
                .collect()
        }
        Number::Float(kind) => {
            let numbers = [0.0, -0.0, 2.5, -1.5, 0.1, 3e9, 1e-40, f64::NEG_INFINITY, f64::NAN];
            numbers.into_iter().filter_map(|number| kind.nearest_to(number)).collect()
        }
    }
}

/// The operands on which an op has exactly one result, apart from the payload of a NaN.
fn rows(op: ScalarOp, arity: usize) -> Vec<Vec<Int>> {
    let values = edge_values(op.operand);
    let count = values.len();
    // Three operands are thinned out by a step that is prime to the number of values.
    let picks = (0..count.pow(arity as u32)).step_by(if arity == 3 { 7 } else { 1 });
    let rows = picks.map(|pick| {
        Vec::from_iter((0..arity as u32).map(|at| values[pick / count.pow(at) % count]))
    });
    let is_decided = |row: &Vec<Int>| {
        let operands = Vec::from_iter(row.iter().copied().map(Some));
        let result = op.apply(&operands);
        result.is_ok()
            && match op.opcode {
                Opcode::MINNUM | Opcode::MAXNUM => {
                    !row.iter().all(|bits| bits.shift_left(1).is_zero())
                }
                Opcode::FMULADD => {
                    result == ScalarOp { opcode: Opcode::FMA, ..op }.apply(&operands)
                }
                _ => true,
            }
    };
    rows.filter(is_decided).collect()
}

/// Each valid form of an op from one type to another: its flags, its arity and its text.
fn forms(
    registry: &Registry,
    opcode: Opcode,
    from: (&str, Number),
    to: (&str, Number),
) -> Vec<(Flags, usize, String)> {
    let (info, ty) = (registry.info(opcode), from.0);
    let (name, grows) = (info.name, to.1.width() > from.1.width());
    let floats = [from.1, to.1].map(|number| matches!(number, Number::Float(_)));
    let plain = |arity, text| vec![(Flags::NONE, arity, text)];
    if info.traits.contains(Traits::CAST) {
        let is_valid = match opcode {
            Opcode::ZEXT | Opcode::SEXT => floats == [false; 2] && grows,
            Opcode::TRUNC => floats == [false; 2] && !grows && from != to,
            Opcode::FPEXT => floats == [true; 2] && grows,
            Opcode::FPTRUNC => floats == [true; 2] && !grows && from != to,
            Opcode::FPTOSI | Opcode::FPTOUI => floats == [true, false],
            Opcode::SITOFP | Opcode::UITOFP => floats == [false, true],
            _ => false,
        };
        return if is_valid { plain(1, format!("{name} {ty} %a to {}", to.0)) } else { Vec::new() };
    }
    let is_comparison = matches!(opcode, Opcode::ICMP | Opcode::FCMP);
    let fits = info.traits.contains(Traits::FAST_MATH) == floats[0]
        && to == if is_comparison { TYPES[0] } else { from };
    let compare = |flags, predicate: &str| (flags, 2, format!("{name} {predicate} {ty} %a, %b"));
    match opcode {
        _ if !fits
            || opcode == Opcode::SELECT
            || (opcode == Opcode::BSWAP && !from.1.width().is_multiple_of(16)) =>
        {
            Vec::new()
        }
        Opcode::ICMP => IntPredicate::ALL
            .map(|it| compare(Flags::NONE.with_int_predicate(it), it.name()))
            .into(),
        Opcode::FCMP => {
            let names = ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"];
            let predicates =
                names.into_iter().filter_map(|name| FloatPredicate::from_name(name.as_bytes()));
            let both = predicates.flat_map(|it| [it, it.inverse()]);
            both.map(|it| compare(Flags::NONE.with_float_predicate(it), it.name())).collect()
        }
        Opcode::FNEG => plain(1, format!("fneg {ty} %a")),
        _ if opcode.is_llvm_instruction() => plain(2, format!("{name} {ty} %a, %b")),
        _ => {
            let args = ["a", "b", "c"].map(|arg| format!("{ty} %{arg}"))
                [..opcode.intrinsic_arity()]
                .join(", ");
            let flag = opcode.intrinsic_flag().map_or("", |_| ", i1 false");
            let suffix = if floats[0] { format!("f{}", from.1.width()) } else { ty.to_owned() };
            plain(
                opcode.intrinsic_arity(),
                format!("call {ty} @llvm.{name}.{suffix}({args}{flag})"),
            )
        }
    }
}

fn function(index: usize, text: &str, from: (&str, Number), to: (&str, Number)) -> String {
    let mut body = format!("define i128 @op{index}(ptr %row) {{\n");
    for (position, arg) in ["a", "b", "c"].iter().enumerate() {
        let width = from.1.width();
        _ = writeln!(body, "%{arg}.at = getelementptr i128, ptr %row, i32 {position}");
        _ = writeln!(body, "%{arg}.wide = load i128, ptr %{arg}.at");
        let narrow = if width < 128 { "trunc" } else { "bitcast" };
        _ = writeln!(body, "%{arg}.bits = {narrow} i128 %{arg}.wide to i{width}");
        _ = writeln!(body, "%{arg} = bitcast i{width} %{arg}.bits to {}", from.0);
    }
    let (ty, width) = (to.0, to.1.width());
    let is_nan = if let Number::Float(_) = to.1 {
        format!("fcmp uno {ty} %r, %r")
    } else {
        "or i1 false, false".into()
    };
    let widen = if width < 128 { "zext" } else { "bitcast" };
    body + &format!(
        "%r = {text}\n%nan = {is_nan}\n%bits = bitcast {ty} %r to i{width}\n%wide = {widen} i{width} %bits to i128\n\
         %shown = select i1 %nan, i128 -1, i128 %wide\nret i128 %shown\n}}\n"
    )
}

fn program() -> (String, usize) {
    let registry = Registry::default();
    let (mut text, mut calls, mut index) = (DRIVER.to_owned(), String::new(), 0);
    let is_llvms = |opcode: &Opcode| opcode.is_llvm_instruction() || opcode.is_llvm_intrinsic();
    for opcode in registry
        .opcodes()
        .filter(is_llvms)
        .filter(|&it| registry.info(it).traits.contains(Traits::LANEWISE))
    {
        for (from, to) in TYPES.into_iter().flat_map(|from| TYPES.map(|to| (from, to))) {
            for (flags, arity, form) in forms(&registry, opcode, from, to) {
                let rows = rows(ScalarOp { opcode, flags, operand: from.1, result: to.1 }, arity);
                assert!(!rows.is_empty(), "`{form}` has no definition");
                let cells = rows.iter().flat_map(|row| row.iter().cycle().take(3));
                let cells = Vec::from_iter(cells.map(|bits| format!("i128 {}", bits.unsigned())));
                _ = writeln!(
                    text,
                    "@rows{index} = constant [{} x i128] [{}]",
                    cells.len(),
                    cells.join(", ")
                );
                _ = writeln!(
                    text,
                    "@name{index} = constant [{} x i8] c\" {form}\\00\"",
                    form.len() + 2
                );
                _ = writeln!(
                    calls,
                    "call void @run(ptr @name{index}, ptr @op{index}, ptr @rows{index}, i32 {})",
                    rows.len()
                );
                text += &function(index, &form, from, to);
                index += 1;
            }
        }
    }
    (format!("{text}define i32 @main() {{\n{calls}ret i32 0\n}}\n"), index)
}

fn lines(command: &mut Command) -> Vec<String> {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect()
}

#[test]
fn each_op_computes_what_lli_does() {
    let ((text, count), file) = (program(), tempfile::NamedTempFile::with_suffix(".ll").unwrap());
    std::fs::write(&file, text).unwrap();
    let expected = lines(Command::new(find_llvm_tool("lli").unwrap()).arg("-O0").arg(file.path()));
    let found = lines(Command::new(env!("CARGO_BIN_EXE_lapidary")).arg("run").arg(file.path()));
    assert_eq!([expected.len(), found.len()], [count; 2]);
    std::iter::zip(found, expected).for_each(|(found, expected)| assert_eq!(found, expected));
}
