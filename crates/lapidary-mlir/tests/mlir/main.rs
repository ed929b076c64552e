//! Tests of the reader, the verifier and the writer, through text.

mod embedded;
mod errors;
mod limits;
mod round_trip;

use std::io::{Seek, Write};

use lapidary_ir::{Diagnostic, Module, STACK_SIZE, verify_module};
use lapidary_mlir::WriteOptions;

const CUSTOM: WriteOptions = WriteOptions::new();
const GENERIC: WriteOptions = generic(CUSTOM);
const LOCATED: WriteOptions = {
    let mut options = CUSTOM;
    options.debug_info = true;
    options
};

const fn generic(mut options: WriteOptions) -> WriteOptions {
    options.generic = true;
    options
}

/// Modules as the writer prints them, which between them hold every construct.
const FIXTURES: [(&str, WriteOptions); 4] = [
    (include_str!("fixtures/builtin.mlir"), CUSTOM),
    (include_str!("fixtures/scalars.mlir"), CUSTOM),
    (include_str!("fixtures/memory.mlir"), CUSTOM),
    (include_str!("fixtures/locations.mlir"), LOCATED),
];

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    pool.build().unwrap().install(work)
}

fn load(text: impl AsRef<[u8]>) -> Result<Module, Diagnostic> {
    let module = lapidary_mlir::read(text.as_ref(), Default::default())?;
    verify_module(&module).map(|()| module)
}

#[track_caller]
fn valid(text: impl AsRef<[u8]>) -> Module {
    load(&text).unwrap_or_else(|error| panic!("{}", error.render("input", text.as_ref())))
}

fn print(module: &Module, options: WriteOptions) -> String {
    let mut out = Vec::new();
    lapidary_mlir::write(module, options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// What `mlir-opt` prints in the generic syntax, and what it complains of.
fn mlir_opt(text: &str, flags: &[&str]) -> (String, String) {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(text.as_bytes()).and_then(|()| input.rewind()).unwrap();
    let output =
        std::process::Command::new(lapidary_toolchain::find_llvm_tool("mlir-opt").unwrap())
            .args(["--mlir-print-op-generic", "--allow-unregistered-dialect"])
            .args(flags)
            .stdin(input)
            .output()
            .unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).into()
}

#[track_caller]
fn mlir_reading(text: &str, options: WriteOptions) -> String {
    let flags: &[&str] = if options.debug_info { &["--mlir-print-debuginfo"] } else { &[] };
    let (printed, complaints) = mlir_opt(text, flags);
    assert!(complaints.is_empty(), "{complaints}");
    printed
}

/// Several modules as one input for `--split-input-file`, since `mlir-opt` is slow to start.
fn mlir_readings(texts: impl Iterator<Item = String>) -> (Vec<String>, String) {
    let marker = format!("\n{}\n", lapidary_mlir::SPLIT_MARKER);
    let (printed, complaints) =
        mlir_opt(&texts.collect::<Vec<_>>().join(&marker), &["--split-input-file"]);
    (printed.split(marker.trim()).map(|part| part.trim().to_owned()).collect(), complaints)
}

#[track_caller]
fn assert_same_lines(ours: &str, expected: &str) {
    ours.lines().zip(expected.lines()).for_each(|(ours, expected)| assert_eq!(ours, expected));
    assert_eq!(ours, expected);
}

/// The body of a function with a parameter of each common type.
fn in_function(ops: &str) -> String {
    let params = "%c: i1, %i: i32, %n: index, %x: f32, %m: memref<4x?xf32>";
    format!("func.func @f({params}) {{\n{ops}\nreturn\n}}")
}
