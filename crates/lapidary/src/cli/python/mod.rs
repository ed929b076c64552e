//! `lapidary py`: compiles a Python program to an executable, and runs it.

mod explain;

use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::{fs, thread};

use lapidary_os::files::Kind;
use lapidary_py::Program;
use lapidary_toolchain::find_llvm_tool;

pub(super) use self::explain::explain;
use super::failure::{Blame, Failure};
use super::input::Source;
use super::opt::{Flags, Optimizer, write_module};
use super::output::{write_as, write_to};
use super::scratch::Scratch;

#[derive(clap::Subcommand)]
pub(crate) enum Arguments {
    /// Compile a program and run it
    Run(Box<Run>),
    /// Compile a program to an executable that needs no Python
    Build(Box<Build>),
}

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(crate) struct Run {
    /// The main module, and then the program's arguments
    #[arg(value_name = "FILE [ARGS]", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(crate) struct Build {
    /// The main module
    file: PathBuf,
    /// Where to write the result [default with --emit: standard output]
    #[arg(short, long, value_name = "EXE", required_unless_present = "emit")]
    output: Option<PathBuf>,
    /// Write the IR at this level instead, as text that `lapidary opt` reads
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    emit: Option<Level>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Level {
    Pyhir,
    Py,
    Pymem,
    Llvm,
}

impl Level {
    /// What takes a program to this level, at `-O2` unless the flags say otherwise.
    fn optimizer(self, flags: Flags) -> Result<Optimizer, Failure> {
        flags.require_one_pipeline()?;
        Optimizer::new(flags.or_level("2").or_pipeline(|level| match self {
            Self::Pyhir => String::new(),
            Self::Py => format!("python-py<O{level}>"),
            Self::Pymem => format!("python-pymem<O{level}>"),
            Self::Llvm => format!("python<O{level}>"),
        }))
    }
}

/// Runs the front end, on a stack that can take the deepest program. An error is a diagnostic.
fn front_end<T: Send>(work: impl FnOnce() -> Result<T, String> + Send) -> Result<T, Failure> {
    thread::scope(|threads| {
        let worker =
            thread::Builder::new().stack_size(lapidary_py::STACK_SIZE).spawn_scoped(threads, work);
        let finished = worker.map_err(|error| Failure::io("start a thread", error))?.join();
        let outcome = finished.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        outcome.map_err(|diagnostic| Failure::rendered(Blame::Input, diagnostic))
    })
}

fn open(path: &Path) -> Result<(Source, Arc<Program>), Failure> {
    let program = Arc::new(front_end(|| Program::load(path))?);
    let files =
        program.files().iter().map(|file| (file.path.clone(), file.text.clone().into_bytes()));
    let shared = program.clone();
    let source = Source::of_front_end(
        files,
        Box::new(move |registry| front_end(|| shared.translate(registry))),
    );
    Ok((source, program))
}

/// Builds an executable in a folder that lasts as long as the first result.
fn build(file: &Path, flags: Flags) -> Result<(Scratch, PathBuf), Failure> {
    let is_quick = flags.level() == Some("0");
    let (optimizer, (source, _)) = (Level::Llvm.optimizer(flags)?, open(file)?);
    let scratch = Scratch::new()?;
    let [ir, runtime, executable] =
        ["program.ll", "runtime.a", "program"].map(|name| scratch.path().join(name));
    optimizer.run(&source, &Default::default(), |module| {
        write_to(&ir, |out| write_module(&module, &source, out))
    })?;
    write_to(&runtime, |out| Ok(out.write_all(lapidary_py::RUNTIME)?))?;
    let finished = Command::new(find_llvm_tool("clang")?)
        .args([
            if is_quick { "-O0" } else { "-O2" },
            "-Xclang",
            "-disable-llvm-passes",
            "-w",
            "-fno-pic",
            "-no-pie",
        ])
        .args([&ir, &runtime])
        .args(["-Wl,--gc-sections,--strip-debug", "-lm", "-lpthread", "-ldl", "-o"])
        .arg(&executable)
        .output()
        .map_err(|error| Failure::io("run clang", error))?;
    if !finished.status.success() {
        let complaint = String::from_utf8_lossy(&finished.stderr);
        return Err(Failure::new(
            Blame::Input,
            format!("clang cannot make an executable of {}\n{complaint}", file.display()),
        ));
    }
    Ok((scratch, executable))
}

pub(super) fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    match arguments {
        Arguments::Run(run) => execute(*run),
        Arguments::Build(build) => write(*build).map(|()| ExitCode::SUCCESS),
    }
}

fn execute(Run { command, flags }: Run) -> Result<ExitCode, Failure> {
    let (scratch, executable) = build(command[0].as_ref(), flags)?;
    let child = Command::new(executable).arg0(&command[0]).args(&command[1..]).spawn();
    // It has started, so nothing is left behind however it ends.
    drop(scratch);
    let status = child
        .and_then(|mut child| child.wait())
        .map_err(|error| Failure::io("run the program", error))?;
    Ok(ExitCode::from(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8))
}

fn write(Build { file, output, emit, flags }: Build) -> Result<(), Failure> {
    let output = output.unwrap_or_else(|| "-".into());
    let is_source = |output: PathBuf| file.canonicalize().is_ok_and(|file| file == output);
    if output.canonicalize().is_ok_and(is_source) {
        return Err(Failure::new(
            Blame::Usage,
            format!("the output would replace {}", file.display()),
        ));
    }
    let Some(level) = emit else {
        let (_scratch, built) = build(&file, flags)?;
        return write_as(Kind::Executable, &output, |out| Ok(out.write_all(&fs::read(&built)?)?));
    };
    let (optimizer, (source, _)) = (level.optimizer(flags)?, open(&file)?);
    optimizer.run(&source, &Default::default(), |module| {
        write_to(&output, |out| {
            if level == Level::Llvm {
                return write_module(&module, &source, out);
            }
            let mut out = BufWriter::new(out);
            lapidary_mlir::write(&module, Default::default(), &mut out)?;
            Ok(out.flush()?)
        })
    })
}
