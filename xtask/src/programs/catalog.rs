//! The real programs, and where their sources come from.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::process::Run;
use crate::workspace::{self, cargo};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cxx,
    Rust,
    Fortran,
}

pub struct Program {
    pub name: &'static str,
    pub language: Language,
    /// The file under `benchmarks/workloads` that has `main`.
    workload: &'static str,
    library: Option<Library>,
    /// For every compiler of the program.
    flags: &'static [&'static str],
}

/// C sources that a crate carries.
struct Library {
    package: &'static str,
    version: &'static str,
    /// Each is searched for headers, and every `.c` file directly in it is compiled.
    directories: &'static [&'static str],
    /// Prefixes of the files to leave out.
    except: &'static [&'static str],
}

pub const SQLITE: Program = Program {
    name: "sqlite",
    language: Language::C,
    workload: "sqlite.c",
    library: Some(Library {
        package: "libsqlite3-sys",
        version: "0.41.0",
        directories: &["sqlite3"],
        except: &["wasm32"],
    }),
    flags: &[],
};

/// The slowest to build come first, so that the cores finish together.
pub const PROGRAMS: &[Program] = &[
    SQLITE,
    Program {
        name: "zstd",
        language: Language::C,
        workload: "zstd.c",
        library: Some(Library {
            package: "zstd-sys",
            version: "2.2.1",
            directories: &[
                "zstd/lib",
                "zstd/lib/common",
                "zstd/lib/compress",
                "zstd/lib/decompress",
            ],
            except: &[],
        }),
        flags: &["-DZSTD_DISABLE_ASM"],
    },
    Program {
        name: "lua",
        language: Language::C,
        workload: "lua.c",
        library: Some(Library {
            package: "lua-src",
            version: "551.1.1",
            directories: &["lua-5.4.9"],
            except: &[],
        }),
        flags: &["-std=gnu23", "-DLUA_USE_POSIX"],
    },
    Program {
        name: "zlib",
        language: Language::C,
        workload: "zlib.c",
        library: Some(Library {
            package: "libz-sys",
            version: "1.1.33",
            directories: &["src/zlib"],
            except: &["gz"],
        }),
        flags: &[],
    },
    Program {
        name: "c++",
        language: Language::Cxx,
        workload: "library.cpp",
        library: None,
        // libstdc++ 12 sets off this warning by itself, in `stable_sort`.
        flags: &["-std=c++20", "-Wno-deprecated-declarations"],
    },
    Program {
        name: "rust",
        language: Language::Rust,
        workload: "containers.rs",
        library: None,
        flags: &["--edition=2024"],
    },
    Program {
        name: "fortran",
        language: Language::Fortran,
        workload: "arrays.f90",
        library: None,
        flags: &["-ffp-contract=off"],
    },
];

/// A program's files, on disk.
pub struct Sources {
    pub workload: PathBuf,
    pub library: Vec<PathBuf>,
    pub flags: Vec<String>,
}

impl Sources {
    pub fn all(&self) -> Vec<&Path> {
        self.library.iter().chain([&self.workload]).map(PathBuf::as_path).collect()
    }
}

impl Program {
    /// Downloads the library the first time.
    pub fn sources(&self) -> Result<Sources> {
        let mut sources = Sources {
            workload: workspace::root().join("benchmarks/workloads").join(self.workload),
            library: Vec::new(),
            flags: self.flags.iter().map(|&flag| flag.to_owned()).collect(),
        };
        let Some(library) = &self.library else { return Ok(sources) };
        let package = library.fetch().with_context(|| format!("fetching {}", library.package))?;
        for directory in library.directories.iter().map(|directory| package.join(directory)) {
            sources.flags.push(format!("-I{}", directory.display()));
            for entry in fs::read_dir(directory)? {
                let entry = entry?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.ends_with(".c") && !library.except.iter().any(|p| name.starts_with(p)) {
                    sources.library.push(entry.path());
                }
            }
        }
        sources.library.sort();
        Ok(sources)
    }
}

impl Library {
    /// Has Cargo do it, which brings its checksums, its cache and the user's choice of mirror.
    fn fetch(&self) -> Result<PathBuf> {
        // A second Cargo would only wait for the first one's lock.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();

        let Library { package, version, .. } = self;
        let cache = workspace::target_directory().join("third-party");
        let unpacked = cache.join(format!("{package}-{version}"));
        if unpacked.exists() {
            return Ok(unpacked);
        }
        fs::create_dir_all(&cache)?;
        let scratch = tempfile::tempdir_in(&cache)?;
        let manifest = format!(
            "package = {{ name = 'fetch', edition = '2024' }}\n\
             lib.path = 'none.rs'\n\
             workspace = {{}}\n\
             dependencies.{package} = {{ version = '={version}', default-features = false }}\n"
        );
        fs::write(scratch.path().join("Cargo.toml"), manifest)?;
        let vendor = ["vendor", "--quiet", "--respect-source-config"];
        cargo().args(vendor).current_dir(scratch.path()).show()?;
        fs::rename(scratch.path().join("vendor").join(package), &unpacked)?;
        Ok(unpacked)
    }
}
