//! MLIR programs must print the same however they are run.
//!
//! A program defines `@run` and prints through `inputs/prelude.mlir`. MLIR's own lowering judges
//! those under `agreed/`. The others state their output, in `OUTPUT:` comments.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use lapidary_toolchain::find_llvm_tool;
use libtest_mimic::{Arguments, Failed, Trial};
use tempfile::TempDir;

type Result<T = ()> = std::result::Result<T, Failed>;
type Judge = fn(Program) -> Result;

const MLIR_LOWERING: [&str; 13] = [
    "--convert-math-to-funcs",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--memref-expand",
    "--affine-expand-index-ops",
    "--expand-realloc",
    "--expand-strided-metadata",
    "--lower-affine",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

fn main() -> ExitCode {
    let judges: [(_, Judge); 3] = [
        ("agreed", agrees_with_mlir),
        ("beyond-mlir", |program| program.check_lapidary()),
        ("linked", links_every_way),
    ];
    let mut trials = Vec::new();
    for (directory, judge) in judges {
        for entry in walkdir::WalkDir::new(here(directory)).min_depth(1).sort_by_file_name() {
            let entry = entry.expect("the programs can be listed");
            let name = format!("mlir_programs/{directory}/{}", entry.file_name().display());
            trials.push(Trial::test(name, move || judge(Program::new(entry.path())?)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mlir_programs").join(path)
}

/// MLIR's lowering also runs what our passes leave, which tests those apart from our lowering.
fn agrees_with_mlir(mut program: Program) -> Result {
    program.expected = program.run_with_mlir("program.mlir")?;
    program.check_lapidary()?;
    for pipeline in ["--passes=lower-affine,convert-scf-to-cf", "-O2"] {
        program.opt(&["program.mlir", pipeline], "changed.mlir")?;
        program.expect(pipeline, &program.run_with_mlir("changed.mlir")?)?;
    }
    Ok(())
}

/// Each lowering of the program must link with each lowering of the library, and with C.
fn links_every_way(program: Program) -> Result {
    for file in ["library.mlir", "bridge.c"] {
        fs::copy(here("inputs").join(file), program.scratch.path().join(file))?;
    }
    let lowerings = |part: &str| -> Result<[String; 3]> {
        let source = format!("{part}.mlir");
        let files = ["plain", "optimized", "theirs"].map(|way| format!("{part}.{way}.ll"));
        program.opt(&[&source, "--emit=llvm"], &files[0])?;
        program.opt(&[&source, "--emit=llvm", "-O2"], &files[1])?;
        program.lower_with_mlir(&source)?;
        program.llvm("mlir-translate", &["--mlir-to-llvmir", "theirs.mlir", "-o", &files[2]])?;
        Ok(files)
    };
    let libraries = lowerings("library")?;
    program.llvm("clang", &["-c", "bridge.c"])?;
    for caller in lowerings("program")? {
        for library in &libraries {
            program.check_with_clang(&[&caller, library, "bridge.o"])?;
        }
    }
    Ok(())
}

/// A directory that holds a program and the prelude as `program.mlir`.
struct Program {
    scratch: TempDir,
    expected: String,
}

impl Program {
    fn new(path: &Path) -> Result<Self> {
        let (scratch, text) = (tempfile::tempdir()?, fs::read_to_string(path)?);
        let stated = text.lines().filter_map(|line| line.trim().strip_prefix("// OUTPUT: "));
        let expected = stated.collect::<Vec<_>>().join("\n");
        let whole = text + include_str!("inputs/prelude.mlir");
        fs::write(scratch.path().join("program.mlir"), whole)?;
        Ok(Self { scratch, expected })
    }

    fn check_lapidary(&self) -> Result {
        self.opt(&["program.mlir", "--emit=llvm"], "plain.ll")?;
        self.opt(&["program.mlir", "--emit=llvm", "-O2"], "optimized.ll")?;
        // The interpreter sees undefined behaviour that a compiled program may get away with.
        for file in ["program.mlir", "plain.ll", "optimized.ll"] {
            self.expect(file, &self.lapidary(&["run", file])?)?;
        }
        // LLVM's passes take the lowering at its word on every flag.
        self.check_with_clang(&["-O2", "plain.ll"])?;
        self.check_with_clang(&["-O0", "optimized.ll"])
    }

    fn check_with_clang(&self, arguments: &[&str]) -> Result {
        let common = ["-Wno-override-module", "-fverify-intermediate-code", "-lm", "-o", "program"];
        self.llvm("clang", &[arguments, &common].concat())?;
        self.expect(&arguments.join(" "), &self.run(&self.scratch.path().join("program"), &[])?)
    }

    fn lower_with_mlir(&self, file: &str) -> Result {
        self.llvm("mlir-opt", &[&MLIR_LOWERING[..], &[file, "-o", "theirs.mlir"]].concat())
            .map(drop)
    }

    fn run_with_mlir(&self, file: &str) -> Result<String> {
        self.lower_with_mlir(file)?;
        let runtime = format!("--shared-libs={}", mlir_runtime()?.display());
        self.llvm(
            "mlir-runner",
            &["theirs.mlir", "-e", "run", "--entry-point-result=void", &runtime],
        )
    }

    fn expect(&self, way: &str, printed: &str) -> Result {
        let expected = &self.expected;
        let lines = [printed, expected].map(|text| text.lines().map(str::trim_end));
        match lines {
            [ours, theirs] if ours.clone().eq(theirs.clone()) && !expected.is_empty() => Ok(()),
            _ => Err(format!("{way} printed\n{printed}\ninstead of\n{expected}").into()),
        }
    }

    fn opt(&self, arguments: &[&str], output: &str) -> Result {
        self.lapidary(&[&["opt", "--verify-each", "-o", output], arguments].concat()).map(drop)
    }

    fn lapidary(&self, arguments: &[&str]) -> Result<String> {
        self.run(Path::new(env!("CARGO_BIN_EXE_lapidary")), arguments)
    }

    fn llvm(&self, tool: &str, arguments: &[&str]) -> Result<String> {
        self.run(&find_llvm_tool(tool)?, arguments)
    }

    /// Requires success, and returns standard output.
    fn run(&self, tool: &Path, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(tool);
        let output =
            command.args(arguments).current_dir(&self.scratch).stdin(Stdio::null()).output()?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{command:?}: {}\n{complaint}", output.status).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// The library that has `memrefCopy`. Packages end its name with a version.
fn mlir_runtime() -> Result<PathBuf> {
    let runner = find_llvm_tool("mlir-runner")?.canonicalize()?;
    let libraries = fs::read_dir(runner.with_file_name("../lib"))?.flatten();
    let mut runtimes = libraries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("libmlir_c_runner_utils."));
    Ok(runtimes.next().ok_or("MLIR's runtime library is not installed")?.path())
}
