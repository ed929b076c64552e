//! Links the OpenMP runtime, which loops call under `--parallel`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;

use super::job::Job;
use super::runner::Runner;
use super::words;
use crate::cli::failure::Failure;

/// The driver's command with a runtime among its libraries, or none if clang links one anyway.
pub(super) fn with_runtime(
    clang: &Job,
    jobs: &[Job],
    runner: &Runner,
) -> Result<Option<Job>, Failure> {
    let is_linker = |job: &&Job| job.flags().any(|flag| flag.starts_with("-L"));
    let Some(linker) = jobs.last().filter(is_linker) else { return Ok(None) };
    if ["-lgomp", "-lomp", "-liomp5", "-r"].iter().any(|flag| linker.has(flag)) {
        return Ok(None);
    }
    let mut libraries: Vec<OsString> = vec!["-lgomp".into()];
    if find(clang, "libgomp.so", runner)?.is_none() {
        // LLVM's has the same entry points, and lies where the loader does not look.
        let beside_clang = PathBuf::from(&clang.program).canonicalize().unwrap_or_default();
        let directory = beside_clang.with_file_name("../lib");
        if directory.join("libomp.so").exists() {
            let directory = directory.as_os_str();
            let words = ["-L".as_ref(), directory, "-rpath".as_ref(), directory, "-lomp".as_ref()];
            libraries = words.map(OsString::from).into();
        } else if find(clang, "libgomp.so.1", runner)?.is_some() {
            libraries = vec!["-l:libgomp.so.1".into()];
        }
    }
    let mut linking = clang.clone();
    // After `--`, every word is a file.
    let end = linking.args.iter().position(|word| word == "--").unwrap_or(linking.args.len());
    if end < linking.args.len() {
        libraries.insert(0, "-Wl,--push-state,--no-as-needed".into());
        libraries.push("-Wl,--pop-state".into());
    }
    linking.args.splice(end..end, libraries);
    Ok(Some(linking))
}

/// Where the linker would find a library.
fn find(clang: &Job, library: &str, runner: &Runner) -> Result<Option<PathBuf>, Failure> {
    let mut question = clang.clone();
    question.args.insert(0, format!("-print-file-name={library}").into());
    let answer = runner.capture(&question, |command| {
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        Ok(())
    })?;
    let path = PathBuf::from(words::from_bytes(answer.stdout.trim_ascii().to_vec()));
    Ok(path.is_absolute().then_some(path))
}
