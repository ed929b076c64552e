//! Builds a kernel with any compiler, and runs it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::kernels::{Kernel, harness_file};
use crate::languages::{
    FLANG_UNOPTIMIZED_IR, Language, PASSES_OFF, RUSTC_UNOPTIMIZED_IR, rust_link_flags,
};
use crate::process::{Run, llvm, text};

const MLIR_LOWERING: [&str; 4] =
    ["--lower-affine", "--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];

/// What optimizes a kernel, always at `-O3`.
#[derive(Clone, Copy)]
pub enum Compiler<'a> {
    /// The language's own: clang, flang or rustc. For MLIR, its own lowering and then clang.
    Reference,
    /// Clang with these further flags, on the source or on the IR of another front end.
    Clang(&'a [&'a str]),
    /// This executable, with these further flags of `lapidary opt`.
    Lapidary(&'a Path, &'a [&'a str]),
}

/// Where a kernel's sizes come from. Outside C and C++ they always come from the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sizes {
    /// Constants, at this share of the large sizes.
    Percent(u32),
    /// The command line.
    Runtime,
}

/// How a kernel is built, whatever the compiler.
#[derive(Clone, Copy)]
pub struct Options {
    /// Where its sizes come from.
    pub sizes: Sizes,
    /// Whether the code is for this processor.
    pub native: bool,
}

/// Holds the compiled harness, which all builds share.
pub struct Workshop(TempDir);

/// An executable, which is deleted with this.
pub struct Built {
    folder: TempDir,
    /// What the compiler wrote to standard error, such as the remarks that its flags asked for.
    pub remarks: String,
}

/// The result of a timed run.
#[derive(Clone)]
pub struct Timing {
    /// A line for each output array.
    pub hashes: String,
    /// The seconds that the best call took.
    pub wall: f64,
    /// The seconds for which the best call kept the calling thread busy.
    pub cpu: f64,
}

impl Workshop {
    /// Compiles the harness.
    pub fn new() -> Result<Workshop> {
        let folder = tempfile::tempdir()?;
        let sources = ["harness.c", "memrefs.c"].map(harness_file);
        llvm("clang")?.args(["-O2", "-c"]).args(sources).current_dir(&folder).quietly()?;
        Ok(Workshop(folder))
    }

    /// Compiles `kernel` and links it with the harness.
    pub fn build(&self, kernel: &Kernel, compiler: Compiler, options: Options) -> Result<Built> {
        let folder = tempfile::tempdir()?;
        let job = Job { kernel, options, folder: folder.path() };
        let remarks = job.compile(compiler)?;

        let mut linker = job.driver(compiler)?;
        linker.arg("kernel.o").arg(self.0.path().join("harness.o")).args(["-lm", "-o", "kernel"]);
        match kernel.language {
            Language::Rust => _ = linker.args(rust_link_flags()?),
            Language::Mlir => _ = linker.arg(self.0.path().join("memrefs.o")),
            _ => {}
        }
        job.run(linker.arg("-Qunused-arguments"))?;
        Ok(Built { folder, remarks })
    }
}

/// Writes into `folder` the LLVM IR that the kernel's front end would hand to an optimizer.
pub fn unoptimized_ir(kernel: &Kernel, options: Options, folder: &Path) -> Result<PathBuf> {
    Job { kernel, options, folder }.unoptimized_ir()
}

struct Job<'a> {
    kernel: &'a Kernel,
    options: Options,
    folder: &'a Path,
}

impl Job<'_> {
    /// Requires success, and returns standard error.
    fn run(&self, command: &mut Command) -> Result<String> {
        let finished = command.current_dir(self.folder).capture()?;
        let messages = text(&finished.stderr);
        ensure!(finished.status.success(), "{command:?} ({})\n{messages}", finished.status);
        Ok(messages)
    }

    fn native(&self, flag: &'static str) -> Option<&'static str> {
        self.options.native.then_some(flag)
    }

    fn size_flag(&self) -> String {
        match self.options.sizes {
            Sizes::Percent(percent) => format!("-DPERCENT={percent}"),
            Sizes::Runtime => "-DRUNTIME_SIZES".to_owned(),
        }
    }

    /// Clang or what stands in for it.
    fn driver(&self, compiler: Compiler) -> Result<Command> {
        let language = self.kernel.language;
        let mut driver = match compiler {
            Compiler::Lapidary(executable, _) => Command::new(executable),
            _ => language.clang()?,
        };
        match compiler {
            Compiler::Reference => {}
            Compiler::Clang(flags) => _ = driver.args(flags),
            Compiler::Lapidary(_, flags) => {
                driver.arg(if language == Language::Cxx { "c++" } else { "cc" });
                driver.args(flags.iter().flat_map(|flag| ["-Xlapidary", flag]));
            }
        }
        driver.args(["-O3", "-Wno-override-module"]).args(self.native("-march=native"));
        Ok(driver)
    }

    fn flang(&self) -> Result<Command> {
        let mut flang = llvm("flang")?;
        // Otherwise the code generator fuses what it happens to find together, and bits differ.
        flang.arg("-ffp-contract=off").args(self.native("-march=native")).arg(&self.kernel.path);
        Ok(flang)
    }

    fn rustc(&self) -> Command {
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=lib", "--crate-name=kernel"]);
        rustc.args(self.native("-Ctarget-cpu=native")).arg(&self.kernel.path);
        rustc
    }

    fn unoptimized_ir(&self) -> Result<PathBuf> {
        let Kernel { path, language, .. } = self.kernel;
        let mut front_end;
        match language {
            Language::C | Language::Cxx => {
                front_end = language.clang()?;
                front_end.args(PASSES_OFF).args(self.native("-march=native"));
                front_end.args(["-S", "-emit-llvm", &self.size_flag()]).arg(path)
            }
            Language::Fortran => {
                front_end = self.flang()?;
                front_end.args(FLANG_UNOPTIMIZED_IR)
            }
            Language::Rust => {
                front_end = self.rustc();
                front_end.args(RUSTC_UNOPTIMIZED_IR)
            }
            Language::Mlir => {
                self.run(llvm("mlir-opt")?.args(MLIR_LOWERING).arg(path).args(["-o", "low.mlir"]))?;
                front_end = llvm("mlir-translate")?;
                front_end.args(["--mlir-to-llvmir", "low.mlir"])
            }
        };
        self.run(front_end.args(["-o", "kernel.ll"]))?;
        Ok(self.folder.join("kernel.ll"))
    }

    /// Writes `kernel.o`, and returns the optimizer's messages.
    fn compile(&self, compiler: Compiler) -> Result<String> {
        let source = &self.kernel.path;
        let finish = |command: &mut Command| self.run(command.args(["-o", "kernel.o"]));
        match (self.kernel.language, compiler) {
            (Language::C | Language::Cxx, _) => {
                finish(self.driver(compiler)?.args(["-c", &self.size_flag()]).arg(source))
            }
            (Language::Fortran, Compiler::Reference) => finish(self.flang()?.args(["-O3", "-c"])),
            (Language::Rust, Compiler::Reference) => {
                finish(self.rustc().args(["-Copt-level=3", "-Ccodegen-units=1", "--emit=obj"]))
            }
            (Language::Mlir, Compiler::Lapidary(executable, flags)) => {
                let mut opt = Command::new(executable);
                opt.args(["opt", "-O3", "--emit=llvm", "-o", "kernel.ll"]).arg(source);
                let remarks = self.run(opt.args(self.native("--target-cpu=native")).args(flags))?;
                let mut generator = self.driver(Compiler::Reference)?;
                finish(generator.args(PASSES_OFF).args(["-O3", "-c", "kernel.ll"]))?;
                Ok(remarks)
            }
            _ => finish(self.driver(compiler)?.arg("-c").arg(self.unoptimized_ir()?)),
        }
    }
}

impl Built {
    /// `sizes` is as on the harness's command line: empty, `7 9` or `5%`.
    fn command(&self, sizes: &str) -> Command {
        let mut command = Command::new(self.folder.path().join("kernel"));
        command.args(sizes.split_whitespace());
        command
    }

    /// Calls the kernel once, and returns a line for each output array.
    pub fn hashes(&self, sizes: &str) -> Result<String> {
        // An odd number divides few loops evenly. Threads that spin would starve other tests.
        let threads = [("OMP_NUM_THREADS", "3"), ("OMP_WAIT_POLICY", "passive")];
        self.command(sizes).arg("--once").envs(threads).quietly()
    }

    /// Calls the kernel for about `seconds`, with these environment variables.
    pub fn time(&self, sizes: &str, seconds: f64, variables: &[(&str, &str)]) -> Result<Timing> {
        let mut command = self.command(sizes);
        command.arg(format!("--seconds={seconds}")).envs(variables.iter().copied());
        let output = command.quietly()?;
        let (hashes, times) = output.rsplit_once("time ").context("no time was printed")?;
        let mut times = times.split(' ');
        let mut next = || anyhow::Ok(times.next().context("a time is missing")?.parse()?);
        Ok(Timing { hashes: hashes.to_owned(), wall: next()?, cpu: next()? })
    }
}
