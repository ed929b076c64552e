//! `lapidary opt`: reads a module, runs a pipeline on it and writes it back.

pub(super) mod diff;
mod fault;
mod flags;
mod habits;
mod link;
mod mlir;
mod namer;
mod optimizer;
mod page;
mod polly;
mod print_ir;
mod processor;
mod replayed;
mod report;
mod rerun;
mod trace;
pub(super) mod viewers;

use std::io::Write;
use std::path::{Path, PathBuf};

use lapidary_ir::Module;

pub(super) use self::flags::{Flags, pair};
pub(super) use self::habits::accept_llvm_habits;
use self::mlir::MlirFlags;
pub(super) use self::namer::Namer;
pub(super) use self::optimizer::{Optimizer, write_module};
pub(super) use self::print_ir::function_text;
pub(super) use self::rerun::{Rerun, RerunFlags};
use super::failure::{Blame, Failure, diagnose};
use super::format::Format;
use super::input::Source;
use super::output::{Unwritten, print, write_to};

#[derive(clap::Parser)]
#[command(args_override_self = true)]
pub(crate) struct Arguments {
    /// The file to optimize, or - for standard input. Several are linked into one module
    #[arg(default_value = "-")]
    input: Vec<PathBuf>,
    /// Where to write the result, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The format of the result [default: that of the input]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Format>,
    /// Write no result
    #[arg(long)]
    disable_output: bool,
    /// Print the pipeline as text that --passes takes, and stop
    #[arg(long)]
    print_pipeline: bool,
    /// Accepted from habit: the result is always text
    #[arg(short = 'S')]
    _text: bool,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    mlir: MlirFlags,
}

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    arguments.flags.require_one_pipeline()?;
    let file = arguments.input.first().filter(|&file| file != "-");
    let stem = file.and_then(|file| file.file_stem()).unwrap_or_default();
    arguments.flags.polly.stem = stem.display().to_string();
    let has_controls = arguments.flags.polly.expects_optimizer();
    let optimizer = Optimizer::new(arguments.flags)?;
    if has_controls && !optimizer.pipeline.to_string().contains("scop<") {
        let advice = "use -O3, or -polly with -O1 or -O2";
        diagnose(&format!("lapidary: warning: the polyhedral optimizer does not run; {advice}"));
    }
    if arguments.print_pipeline {
        return print(&format!("{}\n", optimizer.pipeline));
    }
    let source = link::open(&arguments.input)?;
    let (output, mlir) =
        ((!arguments.disable_output).then_some(&*arguments.output), &arguments.mlir);
    let (optimizer, format) = optimizer.for_formats(source.format(), arguments.emit)?;
    let write = |module: &Module, out: &mut dyn Write| match format {
        Format::Llvm => write_module(module, &source, out),
        Format::Mlir => mlir.write(module, out),
    };
    if mlir.split_input_file {
        if source.format() != Format::Mlir || format != Format::Mlir {
            return Err(Failure::new(
                Blame::Usage,
                "--split-input-file reads and writes MLIR only",
            ));
        }
        return run_on_parts(&optimizer, &source, mlir, output);
    }
    optimizer.run(&source, &mlir.read_options(&source, None), |module| {
        // The process is about to end, and that frees a module much sooner than dropping it would.
        let module = std::mem::ManuallyDrop::new(module);
        output.map_or(Ok(()), |path| write_to(path, |out| write(&module, out)))
    })
}

/// Reports the fault of every part. If there is any, only standard output gets the other parts.
fn run_on_parts(
    optimizer: &Optimizer,
    source: &Source,
    mlir: &MlirFlags,
    output: Option<&Path>,
) -> Result<(), Failure> {
    let (mut text, mut outcome) = (Vec::new(), Ok(()));
    for (index, part) in lapidary_mlir::split(&source.text()).into_iter().enumerate() {
        if index > 0 {
            text.extend(format!("\n{}\n", lapidary_mlir::SPLIT_MARKER).bytes());
        }
        let done = optimizer.run(source, &mlir.read_options(source, Some(part)), |module| {
            mlir.write(&module, &mut text).map_err(Unwritten::into_failure)
        });
        outcome = outcome.and(done.map_err(Failure::printed));
    }
    if let Some(path) = output.filter(|&path| outcome.is_ok() || path == "-") {
        write_to(path, |out| Ok(out.write_all(&text)?))?;
    }
    outcome
}
