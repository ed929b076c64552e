//! Tests of the reader, the verifier and the writer, through text.

mod edited;
mod errors;
mod limits;
mod round_trip;

use std::io::{Seek, Write};

use lapidary_ir::{Diagnostic, Module, STACK_SIZE, verify_module};

/// Modules as the writer prints them, which between them hold every construct.
const FIXTURES: [&str; 3] = [
    include_str!("fixtures/globals.ll"),
    include_str!("fixtures/instructions.ll"),
    include_str!("fixtures/debug_info.ll"),
];

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    pool.build().unwrap().install(work)
}

fn load(text: impl AsRef<[u8]>) -> Result<Module, Diagnostic> {
    let module = lapidary_llvm::read(text.as_ref(), Default::default())?;
    verify_module(&module).map(|()| module)
}

#[track_caller]
fn valid(text: impl AsRef<[u8]>) -> Module {
    load(&text).unwrap_or_else(|error| panic!("{}", error.render("input", text.as_ref())))
}

fn print(module: &Module) -> String {
    let mut out = Vec::new();
    lapidary_llvm::write(module, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// What `opt -S` prints, without comments, or else its complaint.
fn llvm_reading(text: &str) -> Result<String, String> {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(text.as_bytes()).and_then(|()| input.rewind()).unwrap();
    let opt = lapidary_toolchain::find_llvm_tool("opt").unwrap();
    let output = std::process::Command::new(opt).arg("-S").stdin(input).output().unwrap();
    if !output.status.success() || !output.stderr.is_empty() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    let printed = String::from_utf8(output.stdout).unwrap();
    Ok(printed.lines().flat_map(|line| line.split(';').take(1).chain(["\n"])).collect())
}
