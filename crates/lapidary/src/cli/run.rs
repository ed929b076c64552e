//! `lapidary run`: runs a module on the reference interpreter.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use lapidary_interp::{Datum, Ending, Invocation, Stop};
use lapidary_ir::{Diagnostic, Type};

use super::failure::Failure;
use super::input::{Source, with_deep_stacks};

/// What a shell reports of a process that `SIGABRT` or `SIGPIPE` has ended.
const ABORTED: u8 = 134;
const PIPE_CLOSED: u8 = 141;

#[derive(clap::Parser)]
pub(crate) struct Arguments {
    /// The file to run, or - for standard input
    input: PathBuf,
    /// The function to call. The results of any but main are printed
    #[arg(long, value_name = "F", default_value = "main")]
    entry: String,
    /// Give up after this many ops
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// The program's arguments; numbers for an entry that does not take argc and argv
    #[arg(allow_negative_numbers = true)]
    args: Vec<OsString>,
}

pub(super) fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    let source = Source::open(&arguments.input)?;
    with_deep_stacks(None, || interpret(&source, &arguments))
}

fn interpret(source: &Source, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let module = source.parse(super::toolbox().registry.into(), &Default::default())?;
    let entry = module.symbols().lookup(module.cx().name(&arguments.entry));
    let entry = entry.filter(|&entry| module.body(entry).is_some()).ok_or_else(|| {
        let missing =
            Diagnostic::new(None, format!("no function named '{}' is defined", arguments.entry));
        source.bad_input(&missing.with_help("name the function to run with --entry"))
    })?;
    let words =
        [arguments.input.as_os_str()].into_iter().chain(arguments.args.iter().map(AsRef::as_ref));
    let args: Vec<_> = words.map(|word| word.as_encoded_bytes().to_vec()).collect();
    let mut stdout = BufWriter::new(io::stdout().lock());
    let (mut stdin, mut stderr) = (io::stdin().lock(), io::stderr());
    let mut invocation = Invocation::new(entry);
    invocation.args = &args;
    invocation.steps = arguments.max_steps.unwrap_or(invocation.steps);
    (invocation.stdin, invocation.stdout, invocation.stderr) =
        (&mut stdin, &mut stdout, &mut stderr);
    let outcome = match lapidary_interp::run(&module, invocation) {
        Ending::Returned(results) => match &results[..] {
            [(Type::I32, Datum::Scalar(status))] if arguments.entry == "main" => {
                Ok(status.int().unsigned() as u8)
            }
            _ => {
                let mut lines = results.iter().map(|(ty, result)| result.display(module.cx(), *ty));
                Ok(lines
                    .try_for_each(|line| writeln!(stdout, "{line}"))
                    .map_or(PIPE_CLOSED, |()| 0))
            }
        },
        Ending::Stopped(Stop::Exit(status), _) => Ok(status as u8),
        Ending::Stopped(Stop::Halted, _) => Ok(PIPE_CLOSED),
        Ending::Stopped(stop, diagnostic) => Err((stop, source.bad_input(&diagnostic))),
    };
    match (stdout.flush(), outcome) {
        (_, Err((Stop::Abort(_) | Stop::Unwound, failure))) => {
            failure.printed();
            Ok(ABORTED.into())
        }
        (_, Err((_, failure))) => Err(failure),
        (Ok(()), Ok(status)) => Ok(status.into()),
        (Err(error), _) if error.kind() == io::ErrorKind::BrokenPipe => Ok(PIPE_CLOSED.into()),
        (Err(error), _) => Err(Failure::io("write the program's output", error)),
    }
}
