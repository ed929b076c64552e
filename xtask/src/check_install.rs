//! `cargo xtask check-install`: installs as a stranger would, and uses the result elsewhere.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::Run;
use crate::workspace::{cargo, root, target_directory};

#[derive(clap::Args)]
pub struct Arguments {
    /// Build without optimization, which is much quicker
    #[arg(long)]
    debug: bool,
}

const C: &str = "int printf(const char *, ...);\nint main(int n) { printf(\"%d\\n\", 42 * n); }\n";

/// It imports a module that is written in Python, and so must have been packaged.
const PYTHON: &str = "import heapq\nheap = [50, 42]\nheapq.heapify(heap)\nprint(heap[0])\n";

pub fn run(arguments: &Arguments) -> Result<()> {
    // Outside the checkout, so that no path can lead back into it.
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    let target = target_directory().join("check-install");
    let install = |prefix: &str| {
        let mut command = cargo();
        command
            .current_dir(scratch)
            .args(["install", "--root", prefix, "--target-dir"])
            .arg(&target);
        if arguments.debug {
            command.args(["--debug", "--config=profile.dev.opt-level=0"]);
            command.arg("--config=profile.dev.debug=false");
        }
        command
    };

    let url = format!("file://{}", root().display());
    install("from-git").args(["--locked", "--git", &url, "lapidary"]).show()?;
    try_out(&scratch.join("from-git")).context("installed from git")?;

    let sources = scratch.join("packages");
    let patches = unpack(&target, &sources)?;
    let main = sources.join(concat!("lapidary-", env!("CARGO_PKG_VERSION")));
    install("from-packages").args(patches).arg("--path").arg(main).show()?;
    fs::remove_dir_all(&sources)?;
    try_out(&scratch.join("from-packages")).context("installed from the packages")?;
    println!("both installations run opt -O3, cc and py run");
    Ok(())
}

/// Packages the workspace and unpacks it. Gives the flags that put those crates in the registry's place.
fn unpack(target: &Path, sources: &Path) -> Result<Vec<String>> {
    let packages = target.join("package");
    let _ = fs::remove_dir_all(&packages);
    // The installation builds them, so Cargo need not.
    let flags = ["package", "--workspace", "--no-verify", "--allow-dirty", "--target-dir"];
    cargo().args(flags).arg(target).show()?;
    fs::create_dir(sources)?;
    let mut patches = Vec::new();
    for entry in fs::read_dir(&packages)? {
        let file = entry?.file_name().display().to_string();
        let Some(folder) = file.strip_suffix(".crate") else { continue };
        Command::new("tar").arg("-xmf").arg(packages.join(&file)).current_dir(sources).show()?;
        let name = folder.rsplit_once('-').context("a package has no version")?.0;
        if root().join("crates").join(name).exists() && name != "lapidary" {
            patches
                .push(format!("--config=patch.crates-io.{name}.path={:?}", sources.join(folder)));
        }
    }
    Ok(patches)
}

fn try_out(prefix: &Path) -> Result<()> {
    fs::copy(root().join("examples/matmul.ll"), prefix.join("matmul.ll"))?;
    fs::write(prefix.join("a.c"), C)?;
    fs::write(prefix.join("a.py"), PYTHON)?;
    let run = |line: &str| {
        let mut words = line.split(' ');
        let program = prefix.join(words.next().unwrap_or_default());
        Command::new(program).args(words).current_dir(prefix).quietly()
    };
    print!("{}", run("bin/lapidary --version")?);
    let optimized = run("bin/lapidary opt -O3 matmul.ll")?;
    let unscheduled = run("bin/lapidary opt -O2 matmul.ll")?;
    ensure!(optimized != unscheduled, "-O3 does no more than -O2");
    for driver in ["bin/lapidary cc", "bin/lapidary-cc"] {
        run(&format!("{driver} -O3 -w a.c"))?;
        ensure!(run("a.out")? == "42\n", "the program from {driver} is wrong");
        fs::remove_file(prefix.join("a.out"))?;
    }
    ensure!(run("bin/lapidary py run a.py")? == "42\n", "the Python program is wrong");
    Ok(())
}
