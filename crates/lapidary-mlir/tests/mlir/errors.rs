//! Bad input is refused with a message and a place. In each case, `»` marks the place.

use crate::{in_function, load, mlir_readings};

const MODULES: &[(&str, &str)] = &[
    ("»junk", "expected an op, not 'junk'"),
    ("module {»\u{a0}}", "character U+00A0"),
    ("func.func private @f(»int)", "expected a type, not 'int'"),
    ("func.func private @f(»!t)", "the alias '!t' is not defined"),
    ("func.func private @f(vector<»?xi8>)", "positive constants"),
    ("func.func private @f(memref<2x»none>)", "cannot be an element"),
    ("func.func private @f(memref<2xi8, »strided<[1, 1]>>)", "number of dimensions"),
    ("func.func private @f(»i16777216)", "at most 16777215 bits"),
    ("func.func private @f(!a.b»<[", "never closed"),
    ("func.func private @f(i8»", "but the input ends here"),
    ("func.func private @f(%x: i8, »i8)", "every parameter has a name, or none"),
    ("»func.func @f()", "must be 'private'"),
    ("func.func @f() »{}", "cannot be empty"),
    ("func.func @f() { return»", "but the input ends here"),
    ("func.func @f() { return } »}", "expected an op"),
    ("func.func @f() -> i8 { »return }", "result type"),
    ("func.func private @f()\n»func.func private @f()", "'@f' is defined twice"),
    ("#a = 1\n»#a = 2", "defined twice"),
    ("#a = »\"open", "no closing quote"),
    ("#a = \"»\\q\"", "unknown escape"),
    ("#a = »256 : i8", "out of range"),
    ("#a = »1 : f32", "with a point"),
    ("#a = {k, »k}", "given twice"),
    ("#a = dense<»[1, 2]> : tensor<3xi8>", "3 elements here, not 2"),
    ("#a = dense<»\"0x0102\"> : tensor<3xi8>", "does not encode"),
    ("#a = »dense<1> : tensor<?xi8>", "static shape"),
    ("#a = affine_map<(i, j) -> (i »* j)>", "not affine"),
    ("#a = affine_map<(i) -> (»j)>", "no dimension or symbol"),
    ("module {} loc(»#nowhere)", "no location has the alias"),
    ("memref.global @g : »memref<?xi8>", "static shape"),
];

const OPS: &[(&str, &str)] = &[
    ("%a = »arith.plus %i, %i : i32", "the dialect 'arith' has no op 'arith.plus'"),
    ("%a = arith.addi %i »%i : i32", "expected ','"),
    ("%a = arith.addi %i, »%b : i32", "'%b' is not defined"),
    ("»%i = arith.constant 1", "'%i' is defined twice"),
    ("%a = math.absi »%i#1 : i32", "no result #1"),
    ("»%a, %b = math.absi %i : i32", "1 results, but 2 are named"),
    ("%a = arith.addi %i, %i : »i64", "'i32' is used as 'i64'"),
    ("%a = »arith.addi %i, %n : i32", "of one type"),
    ("%a = »arith.addf %i, %i : i32", "floating-point operands"),
    ("%a = »arith.extsi %i : i32 to i8", "cannot convert"),
    ("%a = arith.cmpi »less, %i, %i : i32", "one of eq, ne"),
    ("%a = arith.addi %i, %i overflow<»exact> : i32", "nsw, nuw"),
    ("%a = »math.absi %b : i32\n%b = math.absi %i : i32", "does not dominate"),
    ("scf.if %c { %a = math.absi %i : i32 }\n%b = math.absi »%a : i32", "not defined"),
    ("%a = memref.load %m»[%n] : memref<4x?xf32>", "2 indices, not 1"),
    ("»memref.store %i, %m[%n, %n] : memref<4x?xf32>", "element type"),
    ("%a = »memref.alloc() : memref<?xi8>", "as many operands"),
    (
        "%a = ub.poison : tensor<?xf32>\n%b = »arith.addi %a, %a : tensor<?xf32>",
        "signless integers",
    ),
    ("%a = »arith.extf %x : f32 to f8E5M2", "cannot convert"),
    ("%a = »arith.scaling_extf %i, %x : i32, f32 to f32", "floating-point operands"),
    (
        "%a = »memref.atomic_rmw addi %x, %m[%n, %n] : (f32, memref<4x?xf32>) -> f32",
        "cannot combine",
    ),
    (
        "%a = »memref.subview %m[0, 2] [1, 3] [1, 2] : memref<4x?xf32> to memref<3xf32, strided<[1], offset: 2>>",
        "offset or strides",
    ),
    (
        "%a = »memref.subview %m[0, 0] [2, 3] [1, 1] : memref<4x?xf32> to memref<3xf32>",
        "sizes are not",
    ),
    (
        "%a = »memref.cast %m : memref<4x?xf32> to memref<4x?xf32, strided<[?, 1], offset: 1>>",
        "offset or strides",
    ),
    (
        "%a = »memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [3] : memref<4x?xf32> to memref<2xf32>",
        "offset or strides",
    ),
    (
        "%a = »memref.expand_shape %m [[0, 1], [2]] output_shape [2, 3, %n] : memref<4x?xf32> into memref<2x3x?xf32>",
        "sizes are not",
    ),
    ("»call @g() : () -> ()", "'@g' is not defined"),
    ("»call @f() : () -> ()", "differ from the function's parameters"),
    ("cf.br »^nowhere", "'^nowhere' is not defined"),
    ("»cf.br ^b(%i : i32)\n^b:", "differ from its arguments"),
    ("»return", "must be the last op"),
    ("%a = »scf.if %c -> i32 { scf.yield %i : i32 }", "needs an 'else'"),
    ("%a = »scf.for %j = %n to %n step %n iter_args(%b = %i) -> i32 {}", "yields other types"),
    ("»scf.if %c { affine.yield }", "wrong terminator"),
    ("affine.for %j = 0 to »affine_map<() -> (1, 2)>() {}", "needs 'min'"),
    (r#"%a = »"arith.cmpi"(%i, %i) : (i32, i32) -> i1"#, "predicate"),
    (r#""a.b"(%i) : »() -> ()"#, "expected 1 types, not 0"),
];

fn cases() -> impl Iterator<Item = (String, &'static str)> {
    let modules = MODULES.iter().map(|&(text, message)| (text.to_owned(), message));
    modules.chain(OPS.iter().map(|&(ops, message)| (in_function(ops), message)))
}

#[test]
fn each_fault_is_named_and_placed() {
    let mut wrong = Vec::new();
    for (marked, message) in cases() {
        let text = marked.replace('»', "");
        let Err(error) = load(&text) else { panic!("accepted: {text}") };
        if !error.message.contains(message) || error.origin != marked.find('»').map(|at| at as u32)
        {
            wrong.push(error.render("case", text.as_bytes()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.concat());
}

#[test]
fn mlir_refuses_them_too() {
    let (readings, _) = mlir_readings(cases().map(|case| case.0.replace('»', "")));
    assert_eq!(readings, vec![""; cases().count()]);
}

#[test]
fn the_custom_syntax_of_an_unknown_dialect_has_a_remedy() {
    let text = in_function("  %t = tensor.empty() : tensor<4xf32>");
    let message = load(&text).err().unwrap().render("f.mlir", text.as_bytes());
    assert!(message.starts_with("f.mlir:2:8: error:"), "{message}");
    assert!(
        message.contains("the dialect 'tensor'") && message.contains("--mlir-print-op-generic")
    );
}

#[test]
fn the_first_of_several_faults_is_reported() {
    let text = "func.func @f() { one }\nfunc.func @g() { two }\nthree";
    assert!(load(text).err().unwrap().message.contains("'one'"));
    assert!(load(text.replace("three", "")).err().unwrap().message.contains("'one'"));
}

#[test]
fn files_of_other_kinds_are_named() {
    for (text, kind) in [
        (&b"ML\xefR\x0d"[..], "MLIR bytecode"),
        (b"\xff\xfem\0o\0d\0", "UTF-16"),
        (b"; ModuleID = 'a'\ndefine void @f() {", "LLVM IR"),
        (b"define void @f() {", "LLVM IR"),
    ] {
        let message = load(text).err().unwrap().render("f", text);
        assert!(message.contains(kind), "{message}");
    }
}
