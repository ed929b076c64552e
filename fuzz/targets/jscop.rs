//! Imports a JScop file into the model of one function, and generates its loops.
#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use lapidary::Toolbox;
use lapidary::ir::verify_module;
use lapidary::pass::{Log, Pipeline, Settings};
use lapidary_fuzz::{REGISTRY, with_deep_stack};
use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;
use tempfile::TempDir;

struct Import {
    pipeline: Pipeline,
    file: PathBuf,
    _directory: TempDir,
}

static IMPORT: LazyLock<Import> = LazyLock::new(|| {
    let directory = TempDir::new_in(concat!(env!("CARGO_MANIFEST_DIR"), "/target")).unwrap();
    let parse = |passes: &str| {
        let passes = passes.replace("HERE", &format!("{:?}", directory.path()));
        Toolbox::standard().passes.parse(&format!("loop-simplify,scop({passes})")).unwrap()
    };
    // An export shows what the file must be called.
    run(&parse("export-jscop<directory=HERE>"));
    let file = fs::read_dir(&directory).unwrap().next().expect("there is a region").unwrap().path();
    Import {
        pipeline: parse("import-jscop<directory=HERE>,ast,codegen"),
        file,
        _directory: directory,
    }
});

fn run(pipeline: &Pipeline) {
    let text = include_bytes!("../inputs/nest.ll");
    let mut module = lapidary::llvm::read(text, REGISTRY.clone()).unwrap();
    match pipeline.run_on(&mut module, &Settings::default(), &mut Log::default()) {
        Ok(()) => verify_module(&module).unwrap(),
        Err(error) => assert!(!error.is_fault, "{error}"),
    }
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    with_deep_stack(|| {
        fs::write(&IMPORT.file, text).unwrap();
        run(&IMPORT.pipeline);
    });
});

// Most changes to bytes only break the JSON, so three in four are made inside one of its strings.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let edited = (!seed.is_multiple_of(4)).then(|| edit_string(&data[..size], seed as usize / 4));
    let Some(edited) = edited.flatten().filter(|edited| edited.len() <= max_size) else {
        return fuzzer_mutate(data, size, max_size);
    };
    data[..edited.len()].copy_from_slice(edited.as_bytes());
    edited.len()
});

fn edit_string(file: &[u8], choice: usize) -> Option<String> {
    let mut file: Value = serde_json::from_slice(file).ok()?;
    let (mut values, mut strings) = (vec![&mut file], Vec::new());
    while let Some(value) = values.pop() {
        match value {
            Value::String(string) => strings.push(string),
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => values.extend(fields.values_mut()),
            _ => {}
        }
    }
    let string = strings.swap_remove(choice.checked_rem(strings.len())?);
    let (mut bytes, room) = (string.clone().into_bytes(), string.len() + 32);
    bytes.resize(room, 0);
    let length = fuzzer_mutate(&mut bytes, string.len(), room);
    *string = String::from_utf8_lossy(&bytes[..length]).into_owned();
    Some(file.to_string())
}
