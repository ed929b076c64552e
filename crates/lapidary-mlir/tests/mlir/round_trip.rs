//! What is read is written back, as it was or in a form that MLIR takes for the same.

use lapidary_mlir::{ReadOptions, read_with, split};

use crate::{
    CUSTOM, FIXTURES, GENERIC, LOCATED, assert_same_lines, in_function, mlir_reading,
    mlir_readings, on_threads, print, valid,
};

#[test]
fn every_construct_is_written_as_it_was_read() {
    for threads in [1, 4] {
        for (fixture, options) in FIXTURES {
            assert_same_lines(&on_threads(threads, || print(&valid(fixture), options)), fixture);
        }
    }
}

#[test]
fn the_generic_syntax_is_the_one_that_mlir_has() {
    for (fixture, options) in FIXTURES {
        let theirs = mlir_reading(fixture, options);
        let ours = print(&valid(fixture), crate::generic(options));
        assert_same_lines(&mlir_reading(&ours, options), &theirs);
        assert_same_lines(&mlir_reading(&print(&valid(&theirs), options), options), &theirs);
    }
}

#[test]
fn layout_of_the_text_does_not_matter() {
    for (fixture, options) in FIXTURES {
        let commented = fixture.replace('\n', " // } \" ) %x = \u{1}\n").into_bytes();
        for variant in [
            fixture.replace('\n', "\r\n").into_bytes(),
            fixture.replace('\n', "\r").into_bytes(),
            fixture.replace('\n', " ").into_bytes(),
            fixture.replace("  ", "\t").replace(" = %", "\t=\n%").into_bytes(),
            format!("\u{feff}{}", fixture.trim_end()).into_bytes(),
            commented.iter().map(|&byte| if byte == 1 { 0xe9 } else { byte }).collect(),
        ] {
            assert_same_lines(&print(&valid(variant), options), fixture);
        }
    }
}

/// The ops of a function, and a part of what is written for them.
const NORMALIZED: &[(&str, &str)] = &[
    ("%7 = arith.constant 255 : i8", "%0 = arith.constant -1 : i8"),
    ("%a = arith.constant 0x10", "16 : i64"),
    ("%a = arith.constant 1 : i1", "arith.constant true"),
    ("%a = arith.constant 0.1 : bf16", "1.000977e-01"),
    ("%a = arith.constant 0.30000000000000004", "3.0000000000000004e-01"),
    ("%a = arith.constant 0x7F800000 : f32", "0x7F800000"),
    ("%a = arith.constant -1 : i129", "0x1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF :"),
    ("%a = arith.constant dense<[2, 2]> : vector<2xi8>", "dense<2>"),
    (r#"%a = arith.constant dense<"0x01000200"> : tensor<2xi16>"#, "dense<[1, 2]>"),
    (r#"%a = "arith.addi"(%i, %i) : (i32, i32) -> i32"#, "arith.addi %i, %i : i32"),
    (r#"%a = "arith.cmpi"(%i, %i) {predicate = 2} : (i32, i32) -> i1"#, "cmpi slt"),
    (r#"%a = arith.cmpf "oge", %x, %x fastmath<none> : f32"#, "oge, %x, %x : f32"),
    ("%a = memref.alloc() : memref<2 x f32, affine_map<(i) -> (i)>, 0>", "memref<2xf32>"),
    ("%a = affine.apply affine_map<(i) -> (2 * i + 0 + (1 + 2))>(%n)", "(d0 * 2 + 3)"),
    ("scf.if %c { scf.yield } else {}", "scf.if %c {\n    } else {\n    }"),
    ("affine.for %j = 0 to 4 step 1 { affine.yield }", "0 to 4 {\n    }"),
    ("affine.if affine_set<(i) : (i <= 3)>(%n) {}", "-d0 + 3 >= 0"),
    ("cf.br ^next\n^next:", "cf.br ^bb1"),
    ("%a = arith.addi %i, %i : i32 loc(\"dropped\")", "i32\n"),
    (
        r#"%a = "affine.load"(%m, %n, %n) <{map = affine_map<(i, j) -> (j, j)>}> : (memref<4x?xf32>, index, index) -> f32"#,
        "\"affine.load\"",
    ),
];

#[test]
fn other_spellings_mean_the_same_to_mlir() {
    let inputs = || NORMALIZED.iter().map(|case| in_function(case.0));
    for (input, (_, part)) in inputs().zip(NORMALIZED) {
        let written = print(&valid(input), CUSTOM);
        assert!(written.contains(part), "no '{part}' in {written}");
    }
    let theirs = mlir_readings(inputs());
    assert_eq!(theirs.1, "");
    for options in [CUSTOM, GENERIC] {
        assert_eq!(mlir_readings(inputs().map(|input| print(&valid(input), options))), theirs);
    }
}

#[test]
fn large_tensors_keep_their_elements() {
    let list = |point: &str| {
        (-600..600).map(|n| format!("{}{point}", n % 128)).collect::<Vec<_>>().join(",")
    };
    let mut text = String::new();
    for ty in ["i1", "i8", "si16", "i24", "index", "i128", "bf16", "f32", "f64", "f80"] {
        let list = if ty == "i1" {
            format!("{}true", "false,".repeat(1199))
        } else {
            list(if ty.contains('f') { ".3" } else { "" })
        };
        text += &format!("memref.global @{ty} : memref<1200x{ty}> = dense<[{list}]>\n");
        text += &format!("arith.constant dense<[[{list}]]> : tensor<1x1200x{ty}>\n");
    }
    let theirs = mlir_reading(&text, CUSTOM);
    for text in [&text, &theirs] {
        assert!(mlir_reading(&print(&valid(text), CUSTOM), CUSTOM) == theirs);
    }
}

#[test]
fn parts_of_a_file_keep_their_lines() {
    let source = b"\"a.b\"() : () -> ()\n// -----\n// ------\n  \"c.d\"() : () -> ()\n// -----\n?";
    let read = |range| {
        let mut options = ReadOptions::default();
        (options.range, options.locate_in) = (Some(range), Some("f.mlir"));
        read_with(source, Default::default(), &options).map(|module| print(&module, LOCATED))
    };
    let [first, second, third] = split(source).try_into().unwrap();
    assert!(read(first).unwrap().contains(r#""a.b"() : () -> () loc("f.mlir":1:1)"#));
    assert!(read(second).unwrap().contains(r#""c.d"() : () -> () loc("f.mlir":4:3)"#));
    assert!(read(third).unwrap_err().render("f.mlir", source).starts_with("f.mlir:6:1:"));
}
