//! A scratch directory with a copy of `kernels/`, and a shell that finds `accelerator` and LLVM.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use lapidary_toolchain::find_llvm_tool;
use tempfile::TempDir;

const PLAIN: &str = "clang -w -O0 -S -emit-llvm k.c -o -";
const COMBINED: &str = "clang -w -O0 -Xclang -disable-O0-optnone -S -emit-llvm k.c -o - \
    | opt -S -passes='sroa,instcombine<no-verify-fixpoint>'";
const OPTIMIZED: &str = "clang -w -O2 -fno-builtin -fno-unroll-loops -fno-vectorize \
    -fno-slp-vectorize -S -emit-llvm k.c -o -";

/// The files of IR that [`Shell::translate`] makes.
pub const ROUTES: [&str; 4] = ["plain.ll", "combined.ll", "unflagged.ll", "optimized.ll"];

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")).unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), shell.0.path().join(file.file_name())).unwrap();
        }
        shell
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn attempt(&self, script: &str) -> Output {
        let llvm = find_llvm_tool("opt").unwrap().canonicalize().unwrap();
        let ours = Path::new(env!("CARGO_BIN_EXE_accelerator"));
        let directories = [ours, &llvm].map(|tool| tool.parent().unwrap().to_owned());
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths(directories.into_iter().chain(env::split_paths(&inherited)));
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", script]).env("PATH", path.unwrap());
        bash.current_dir(&self.0).output().unwrap()
    }

    /// What a script prints. It must succeed without a word on standard error.
    pub fn run(&self, script: &str) -> String {
        let Output { status, stdout, stderr } = self.attempt(script);
        let stderr = String::from_utf8_lossy(&stderr);
        assert!(status.success() && stderr.is_empty(), "{script} ({status})\n{stderr}");
        String::from_utf8(stdout).unwrap()
    }

    /// The errors of a script that must fail with status 1.
    pub fn fail(&self, script: &str) -> String {
        let Output { status, stdout, stderr } = self.attempt(script);
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(status.code() == Some(1) && stdout.is_empty(), "{script} ({status})\n{stderr}");
        stderr
    }

    /// Takes `k.c` along each route.
    pub fn translate(&self) {
        self.run(&format!(
            "{PLAIN} > plain.ll; {COMBINED} > combined.ll; {OPTIMIZED} > optimized.ll
             sed 's/or disjoint/or/' combined.ll > unflagged.ll"
        ));
    }

    /// What `k.c` and `host.c` print on this machine. It also makes `host.ll` and `host.o`.
    pub fn native_output(&self) -> String {
        self.run(
            "clang -w -ffp-contract=off -S -emit-llvm host.c && clang -c host.ll
             clang -w -ffp-contract=off k.c host.o -o native && ./native",
        )
    }
}

/// Fails at the first line in which two texts differ.
#[track_caller]
pub fn assert_same(found: &str, expected: &str, what: &str) {
    let mut title = "";
    for (found, expected) in found.lines().zip(expected.lines()) {
        title = if expected.starts_with("kernel") { expected } else { title };
        assert_eq!(found, expected, "{what} {title}");
    }
    assert_eq!(found.len(), expected.len(), "{what}");
}
