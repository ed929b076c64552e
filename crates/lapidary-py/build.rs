//! Builds the runtime as a static library, which this crate embeds.
//!
//! Stable Cargo cannot depend on such an artifact, so this runs Cargo on a small package of its own.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const MANIFEST: &str = r#"
[package]
name = "runtime"
edition = "2024"

[lib]
path = "lib.rs"
crate-type = ["staticlib"]

[workspace]

[profile.embedded]
inherits = "release"
opt-level = 3
lto = "fat"
codegen-units = 1
incremental = false
debug = false
panic = "abort"

[dependencies.lapidary-py-runtime]
features = ["runtime"]
"#;

/// Leaves a file that has this text alone, lest Cargo take it for new.
fn update(path: &Path, text: &str) -> std::io::Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        Ok(())
    } else {
        fs::write(path, text)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let sources = PathBuf::from(env::var("DEP_LAPIDARY_PY_RUNTIME_ROOT")?);
    let (out, target) = (PathBuf::from(env::var("OUT_DIR")?), env::var("TARGET")?);
    // Beside the profiles' folders, so that they, `check` and `clippy` all share one build.
    let profile = out.ancestors().nth(2).filter(|it| it.ends_with("build")).and_then(Path::parent);
    let package = profile.and_then(Path::parent).unwrap_or(&out).join("python-runtime");
    fs::create_dir_all(&package)?;
    println!("cargo::rerun-if-changed={}", sources.join("src").display());
    println!("cargo::rerun-if-changed={}", sources.join("Cargo.toml").display());
    println!("cargo::rustc-env=LAPIDARY_TARGET={target}");
    update(
        &package.join("Cargo.toml"),
        &format!("{MANIFEST}path = {:?}\n", sources.to_str().ok_or("the path is not UTF-8")?),
    )?;
    update(&package.join("lib.rs"), "extern crate lapidary_py_runtime;\n")?;
    // A packaged crate has a lock file of its own. In a checkout it is the workspace's.
    let locks = ["Cargo.lock", "../../Cargo.lock"].map(|lock| sources.join(lock));
    if let Some(lock) = locks.iter().find(|lock| lock.exists()) {
        fs::write(package.join("Cargo.lock"), fs::read(lock)?)?;
    }
    let cargo = env::var("CARGO")?;
    let build = |flags: &[&str]| {
        Command::new(&cargo)
            .args(["build", "--profile=embedded", "--target-dir=target", "--target", &target])
            .args(flags)
            .current_dir(&package)
            // Programs are linked at a fixed address, so those of shapes and classes are constants.
            // The mangling lets a profile tell the closures of built-in methods apart.
            .env(
                "CARGO_ENCODED_RUSTFLAGS",
                "-Crelocation-model=static\x1f-Csymbol-mangling-version=v0",
            )
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CARGO_BUILD_BUILD_DIR")
            .status()
    };
    // The outer build has not fetched the dependencies that only the runtime itself needs.
    if !build(&["--offline"])?.success() && !build(&[])?.success() {
        return Err("the Python runtime does not build".into());
    }
    let library = package.join("target").join(&target).join("embedded/libruntime.a");
    fs::copy(library, out.join("libruntime.a"))?;
    Ok(())
}
