//! A compiler and a simulator for an accelerator with hardware loops and address generators.

mod assemble;
mod dialect;
mod intrinsics;
mod listing;
mod lower;
mod machine;
mod prepare;
mod program;
mod simulate;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{env, fs};

use clap::Parser;
use lapidary::Toolbox;
use lapidary::interp::{Datum, Ending, Invocation, Stop};
use lapidary::ir::{Diagnostic, LinkInput, Module, Registry};
use lapidary::pass::{Log, Pipeline, Settings};

use crate::program::Kernel;

/// Compiles C kernels, given as LLVM IR, for the accelerator.
#[derive(Parser)]
#[command(after_help = "Lapidary's own commands work too, as in `opt --target accelerator`.")]
enum Command {
    /// Print the listing of each kernel: each exported function but main
    Compile {
        input: PathBuf,
        /// What to print
        #[arg(long, default_value = "listing", value_parser = ["listing", "llvm"])]
        emit: String,
        /// The pipeline
        #[arg(long, value_name = "TEXT", default_value = PIPELINE)]
        passes: String,
    },
    /// Run main on the interpreter, and the kernels that it calls on the simulated machine
    Simulate {
        /// The kernels, and perhaps main
        input: PathBuf,
        /// The rest of the program
        host: Vec<PathBuf>,
    },
}

const PIPELINE: &str = "target<O2>";

/// An error is text that is ready to print.
type Outcome<T> = Result<T, String>;

struct File {
    name: String,
    text: Vec<u8>,
}

impl File {
    fn open(path: &Path) -> Outcome<Self> {
        let name = path.display().to_string();
        let text = fs::read(path).map_err(|error| format!("{name}: error: {error}"))?;
        Ok(Self { name, text })
    }

    fn render(&self, diagnostic: &Diagnostic) -> String {
        diagnostic.render(&self.name, &self.text)
    }

    fn read(&self, registry: Arc<Registry>) -> Outcome<Module> {
        let module = lapidary::llvm::read(&self.text, registry).map_err(|it| self.render(&it))?;
        lapidary::ir::verify_module(&module).map_err(|it| self.render(&it))?;
        Ok(module)
    }

    fn kernels(&self, module: &Module) -> Outcome<Vec<Kernel>> {
        let symbols = module.symbols();
        let exported = module.bodies().filter(|it| !symbols[it.0].linkage.is_local());
        let kernels = exported.map(|(symbol, body)| assemble::assemble(body, symbols, symbol));
        kernels.collect::<Result<_, _>>().map_err(|it| self.render(&it))
    }
}

/// Reads the pipeline, which is refused if its order is wrong; only then the input.
fn compile(input: &Path, passes: &str) -> Outcome<(File, Module)> {
    let mut toolbox = Toolbox::standard();
    toolbox.add_plugin(machine::PLUGIN);
    let mut settings = Settings::default();
    settings.target = toolbox.select_target(machine::NAME).map_err(|it| it.to_string())?;
    let pipeline: Pipeline =
        toolbox.passes.parse(passes).map_err(|it| it.render("--passes", passes))?;

    let file = File::open(input)?;
    let mut module = file.read(toolbox.registry.into())?;
    let outcome = pipeline.run_on(&mut module, &settings, &mut Log::default());
    outcome.map_err(|error| lapidary::render_error(&error, &file.name, &file.text))?;
    Ok((file, module))
}

fn print(input: &Path, emit: &str, passes: &str) -> Outcome<ExitCode> {
    let mut text = Vec::new();
    if emit == "llvm" {
        let (_, module) = compile(input, &format!("{passes},check-legal,accel-to-intrinsics"))?;
        lapidary::llvm::write(&module, &mut text).map_err(|it| format!("error: {it}"))?;
    } else {
        let (file, module) = compile(input, &format!("{passes},check-legal"))?;
        let kernels = file.kernels(&module)?;
        let listings = kernels.iter().map(|kernel| listing::listing(kernel, module.symbols()));
        text = Vec::from_iter(listings).join("\n").into_bytes();
    }
    match io::stdout().write_all(&text) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("error: {error}")),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn simulate(input: &Path, hosts: &[PathBuf]) -> Outcome<ExitCode> {
    let (file, compiled) = compile(input, PIPELINE)?;
    let mut registry = Registry::default();
    simulate::register(&mut registry, file.kernels(&compiled)?);
    let registry = Arc::new(registry);
    let files = [Ok(file)].into_iter().chain(hosts.iter().map(|host| File::open(host)));
    let files = files.collect::<Outcome<Vec<_>>>()?;
    let mut modules =
        files.iter().map(|it| it.read(registry.clone())).collect::<Outcome<Vec<_>>>()?;
    simulate::install(&mut modules[0]);

    // Only the offsets of the kernels' file are kept, so that an error is at the kernel that ran.
    let inputs = modules.iter().zip(&files).enumerate().map(|(index, (module, file))| LinkInput {
        origin: (index == 0).then_some(0),
        ..LinkInput::new(module, &file.name)
    });
    let render = |diagnostic: Diagnostic| files[0].render(&diagnostic);
    let program = lapidary::ir::link(&Vec::from_iter(inputs)).map_err(render)?.module;
    let main = program.symbols().lookup(program.cx().name("main"));
    let entry = main.filter(|&main| program.body(main).is_some()).ok_or_else(|| {
        let help = "add a host program that calls the kernels: simulate KERNELS.ll HOST.ll";
        render(Diagnostic::new(None, "there is no `main`").with_help(help))
    })?;
    let (stdin, stdout, stderr) =
        (&mut io::stdin().lock(), &mut io::stdout().lock(), &mut io::stderr());
    let args = &[files[0].name.clone().into_bytes()];
    let mut invocation = Invocation::new(entry);
    invocation.args = args;
    (invocation.stdin, invocation.stdout, invocation.stderr) = (stdin, stdout, stderr);
    let status = match lapidary::interp::run(&program, invocation) {
        Ending::Returned(results) => match &results[..] {
            [(_, Datum::Scalar(status))] => status.int().unsigned() as u8,
            _ => 0,
        },
        Ending::Stopped(Stop::Exit(status), _) => status as u8,
        Ending::Stopped(_, diagnostic) => return Err(render(diagnostic)),
    };
    if simulate::loaded(&registry).1.launches.load(Ordering::Relaxed) == 0 {
        let help = "if clang has inlined the kernels, keep `main` in a file of its own";
        return Err(render(
            Diagnostic::new(None, "the program launched no kernel").with_help(help),
        ));
    }
    Ok(status.into())
}

fn main() -> ExitCode {
    let is_ours =
        |word: &str| word.starts_with('-') || ["compile", "simulate", "help"].contains(&word);
    if env::args_os().nth(1).is_some_and(|word| !is_ours(&word.to_string_lossy())) {
        return lapidary::cli::main_with(&[machine::PLUGIN]);
    }
    let command = Command::parse();
    let run = || match &command {
        Command::Compile { input, emit, passes } => print(input, emit, passes),
        Command::Simulate { input, host } => simulate(input, host),
    };
    let threads = rayon::ThreadPoolBuilder::new().stack_size(lapidary::ir::STACK_SIZE).build();
    let outcome = threads.map_err(|error| format!("error: {error}")).and_then(|it| it.install(run));
    outcome.unwrap_or_else(|message| {
        eprintln!("{message}");
        ExitCode::FAILURE
    })
}
