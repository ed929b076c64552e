//! Finds libisl: in `ISL_LIB_DIR`, through pkg-config, or as the copy that gcc brings.

use std::path::{Path, PathBuf};
use std::process::Command;

const VERSIONED: &str = "libisl.so.23";

fn main() {
    println!("cargo::rerun-if-env-changed=ISL_LIB_DIR");
    if let Some(folder) = std::env::var_os("ISL_LIB_DIR") {
        return link_from(Path::new(&folder));
    }
    if pkg_config::Config::new().atleast_version("0.25").probe("isl").is_ok() {
        return;
    }
    match beside_the_c_compiler() {
        Some(folder) => link_from(&folder),
        None => println!(
            "cargo::error=isl 0.25 or later was not found. Install libisl-dev, set ISL_LIB_DIR, \
             or build without the feature `polyhedral`."
        ),
    }
}

fn link_from(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
    if folder.join(VERSIONED).exists() {
        println!("cargo::rustc-link-lib=dylib:+verbatim={VERSIONED}");
    } else {
        println!("cargo::rustc-link-lib=isl");
    }
}

fn beside_the_c_compiler() -> Option<PathBuf> {
    let found = Command::new("cc").arg(format!("-print-file-name={VERSIONED}")).output().ok()?;
    let library = PathBuf::from(String::from_utf8(found.stdout).ok()?.trim());
    Some(library.canonicalize().ok()?.parent()?.to_owned())
}
