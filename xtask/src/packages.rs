//! The system packages that tests and benchmarks need.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use lapidary_toolchain::find_llvm_tool;

use crate::process::{Run, llvm};

/// How to tell that a package is there. Asking `dpkg` would miss what was installed another way.
enum Probe {
    LlvmTool(&'static str),
    Program(&'static str),
    /// `clang++` can link a program with this flag.
    Links(&'static str),
    CsmithHeaders,
}

const DEBIAN_PACKAGES: &[(&str, Probe)] = &[
    ("clang-22", Probe::LlvmTool("clang")),
    ("llvm-22", Probe::LlvmTool("opt")),
    ("llvm-22-tools", Probe::LlvmTool("FileCheck")),
    ("mlir-22-tools", Probe::LlvmTool("mlir-opt")),
    ("flang-22", Probe::LlvmTool("flang")),
    ("libclang-rt-22-dev", Probe::Links("-fsanitize=address")),
    ("libomp-22-dev", Probe::Links("-fopenmp")),
    ("libopenblas-dev", Probe::Links("-lopenblas")),
    ("csmith", Probe::Program("csmith")),
    ("libcsmith-dev", Probe::CsmithHeaders),
    ("ccache", Probe::Program("ccache")),
    ("chromium", Probe::Program("chromium")),
    ("cmake", Probe::Program("cmake")),
    ("distcc", Probe::Program("distccd")),
    ("gdb", Probe::Program("gdb")),
    ("make", Probe::Program("make")),
    ("ninja-build", Probe::Program("ninja")),
    ("pypy3", Probe::Program("pypy3")),
    ("python3-pip", Probe::Program("/usr/bin/pip3")),
    ("time", Probe::Program("time")),
];

impl Probe {
    fn succeeds(&self) -> bool {
        match self {
            Probe::LlvmTool(tool) => find_llvm_tool(tool).is_ok(),
            Probe::Program(program) => which::which(program).is_ok(),
            Probe::Links(flag) => link_with(flag).is_ok(),
            Probe::CsmithHeaders => csmith_headers().is_ok(),
        }
    }
}

/// The folder of `csmith.h`, under the prefix that holds `csmith` itself.
pub fn csmith_headers() -> Result<PathBuf> {
    let program = which::which("csmith")?.canonicalize()?;
    let include = program.ancestors().nth(2).context("csmith has no prefix")?.join("include");
    let folders = fs::read_dir(&include)?.flatten().map(|entry| entry.path());
    let mut folders = folders.chain([include.clone()]);
    folders.find(|folder| folder.join("csmith.h").is_file()).context("csmith.h is missing")
}

fn link_with(flag: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("a.cpp"), "int main() {}")?;
    llvm("clang++")?.args([flag, "a.cpp"]).current_dir(scratch.path()).quietly().map(drop)
}

fn missing() -> Vec<&'static str> {
    DEBIAN_PACKAGES.iter().filter(|(_, probe)| !probe.succeeds()).map(|&(name, _)| name).collect()
}

/// Installs what is missing, or fails and names it.
pub fn install_missing() -> Result<()> {
    let packages = missing();
    if packages.is_empty() {
        return Ok(());
    }
    let names = packages.join(" ");
    eprintln!("installing {names}");
    if let Err(error) = install(&packages) {
        bail!("{error:#}\ninstall these Debian packages, or your system's equivalents: {names}");
    }
    let packages = missing();
    ensure!(packages.is_empty(), "installed, but not working: {}", packages.join(" "));
    Ok(())
}

fn install(packages: &[&str]) -> Result<()> {
    ensure!(which::which("apt-get").is_ok(), "this system has no apt-get");
    let is_root = Command::new("id").arg("-u").quietly()?.trim() == "0";
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes"]);
        command.args(["--option", "DPkg::Lock::Timeout=300"]);
        command
    };
    // One unreachable source fails the update, though the others may have all that we need.
    if let Err(error) = apt_get().arg("update").show() {
        eprintln!("warning: {error:#}");
    }
    apt_get().args(["install", "--no-install-recommends"]).args(packages).show()
}
