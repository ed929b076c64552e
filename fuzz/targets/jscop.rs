//! Imports a JScop file into the model of one function, and generates its loops.
#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use lapidary::Toolbox;
use lapidary::ir::verify_module;
use lapidary::pass::{Log, Pipeline, Settings};
use lapidary_fuzz::{REGISTRY, with_deep_stack};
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
