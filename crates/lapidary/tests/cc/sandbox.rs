//! A temporary directory to compile in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use lapidary_toolchain::find_llvm_tool;
use tempfile::TempDir;

pub const LAPIDARY: &str = env!("CARGO_BIN_EXE_lapidary");

/// Part of what the driver says when it hands a unit to clang.
pub const DELEGATED: &str = "goes through clang's own pipeline";

pub const HELLO: &str = "int puts(const char *);\nint main(void) { puts(\"hello\"); }\n";

pub struct Sandbox(TempDir);

pub struct Finished {
    line: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a line of shell, with `lapidary` and LLVM's tools first on the path.
    pub fn run(&self, line: &str) -> Finished {
        let clang = find_llvm_tool("clang").unwrap().canonicalize().unwrap();
        let mut path = vec![PathBuf::from(LAPIDARY).with_file_name(""), clang.with_file_name("")];
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
        let output = Command::new("sh")
            .args(["-c", line])
            .current_dir(self.0.path())
            .env("PATH", std::env::join_paths(path).unwrap())
            .output()
            .unwrap();
        Finished {
            line: line.to_owned(),
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Runs a line that must succeed in silence, and so without delegating. Returns its output.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let finished = self.run(line).exits(0);
        assert_eq!(finished.stderr, "", "from `{line}`");
        finished.stdout
    }

    /// Runs a line that must succeed by delegating, and give `reason`.
    #[track_caller]
    pub fn delegates(&self, line: &str, reason: &str) -> Finished {
        self.run(line).exits(0).says(DELEGATED).says(reason)
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, status: i32) -> Finished {
        assert_eq!(self.status, Some(status), "`{}`:\n{}{}", self.line, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, message: &str) -> Finished {
        assert_has(&self.stderr, message);
        self
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` in:\n{text}");
}

/// Waits for what another process is about to do.
#[track_caller]
pub fn eventually(event: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain until {event}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
