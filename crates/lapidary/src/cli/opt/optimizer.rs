//! Takes the text of a module through a pipeline.

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

use clap::Parser;
use lapidary_ir::{Diagnostic, Module, Registry};
use lapidary_llvm::WriteError;
use lapidary_mlir::ReadOptions;
use lapidary_pass::{Log, PassError, Pipeline, Settings, VerifyEach};

use super::flags::{Flags, accept_one_dash};
use super::link::Linker;
use super::report;
use crate::Toolbox;
use crate::cli::failure::{Blame, Failure, write_to_stderr};
use crate::cli::input::Source;
use crate::cli::output::{Unwritten, write_to};

const LOWERING: &str = "convert-to-llvm";

/// A pipeline with its settings and threads.
pub(crate) struct Optimizer {
    flags: Flags,
    registry: Arc<Registry>,
    linker: Linker,
    pub(super) pipeline: Pipeline,
    settings: Settings,
    threads: rayon::ThreadPool,
}

impl Optimizer {
    /// Takes the flags of `lapidary opt`, without input or output. The last `-O` counts.
    pub(crate) fn from_flags(flags: &[OsString]) -> Result<Self, Failure> {
        let mut flags = flags.to_vec();
        accept_one_dash(&mut flags);
        Self::new(
            Flags::try_parse_from(flags)
                .map_err(|error| Failure::rendered(Blame::Usage, error.to_string()))?,
        )
    }

    pub(super) fn new(flags: Flags) -> Result<Self, Failure> {
        let Toolbox { registry, passes, annexes } = Toolbox::standard();
        let text = flags.pipeline_text();
        let pipeline = passes.parse(&text).map_err(|error| {
            let diagnostic = Diagnostic::new(error.offset.try_into().ok(), error.message);
            Failure::rendered(Blame::Usage, diagnostic.render("--passes", text.as_bytes()))
        })?;
        let mut settings = Settings::default();
        settings.statistics = flags.stats || flags.stats_json.is_some();
        settings.timing = flags.time_passes;
        settings.remarks = flags.remarks;
        settings.ignore_optnone = flags.ignore_optnone;
        if flags.verify_each {
            settings.instruments.push(Box::new(VerifyEach));
        }
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(flags.jobs.map_or(0, usize::from));
        let threads = threads.stack_size(lapidary_ir::STACK_SIZE).build();
        let threads = threads.map_err(|error| {
            Failure::new(Blame::Input, format!("cannot start threads: {error}"))
        })?;
        let linker = Linker { annexes, entry_points: flags.internalize.clone() };
        Ok(Self { flags, registry: registry.into(), linker, pipeline, settings, threads })
    }

    /// This optimizer, followed by the lowering of MLIR's dialects. A standard pipeline then runs
    /// again, on what the lowering exposes.
    pub(super) fn then_lower(self) -> Result<Self, Failure> {
        let mut flags = self.flags;
        let before = flags.pipeline_text();
        let after = if flags.level.is_some() { before.as_str() } else { "" };
        let stages: Vec<_> =
            [&before, LOWERING, after].into_iter().filter(|text| !text.is_empty()).collect();
        flags.passes = Some(stages.join(","));
        Self::new(flags)
    }

    /// Whether the pipeline turns MLIR's dialects into LLVM IR.
    pub(super) fn lowers(&self) -> bool {
        self.pipeline.to_string().contains(LOWERING)
    }

    /// Optimizes the text of a module, which diagnostics call `name`.
    pub(crate) fn run_on_text(&self, name: &str, text: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let source = Source::new(name.to_owned(), text);
        let mut written = Vec::new();
        self.run(&source, &ReadOptions::default(), |module| {
            write_module(&module, &source, &mut written).map_err(Unwritten::into_failure)
        })?;
        Ok(written)
    }

    /// Reads and optimizes a module, hands it to `finish`, and prints the reports that were asked for.
    pub(super) fn run(
        &self,
        source: &Source,
        options: &ReadOptions<'_>,
        finish: impl FnOnce(Module) -> Result<(), Failure> + Send,
    ) -> Result<(), Failure> {
        self.threads.install(|| {
            let started = Instant::now();
            let mut module = self.linker.read(source, &self.registry, options)?;
            let read = Instant::now();
            let log = self.optimize(&mut module, source)?;
            let module = self.linker.finish(module, source, &self.registry)?;
            let optimized = Instant::now();
            finish(module)?;
            if self.flags.stats {
                write_to_stderr(report::statistics(&log));
            }
            if self.flags.time_passes {
                let stages = [
                    ("read and verify", read - started),
                    ("optimize", optimized - read),
                    ("write", optimized.elapsed()),
                ];
                write_to_stderr(report::times(&log, &stages));
            }
            let json = self.flags.stats_json.as_deref();
            json.map_or(Ok(()), |path| {
                write_to(path, |out| Ok(out.write_all(report::statistics_json(&log).as_bytes())?))
            })
        })
    }

    fn optimize(&self, module: &mut Module, source: &Source) -> Result<Log, Failure> {
        let mut log = Log::default();
        if self.pipeline.is_empty() {
            return Ok(log);
        }
        let outcome = self.pipeline.run_on(module, &self.settings, &mut log);
        write_to_stderr(log.text());
        outcome.map_err(|error| {
            let PassError { diagnostic, is_fault, .. } = &*error;
            let blame = if *is_fault { Blame::Lapidary } else { Blame::Input };
            source.failure(blame, &Diagnostic { message: error.to_string(), ..diagnostic.clone() })
        })?;
        lapidary_ir::verify_module(module).map_err(|fault| {
            let fault =
                Diagnostic { message: format!("the passes left invalid IR: {fault}"), ..fault };
            source.failure(Blame::Lapidary, &fault.with_help("--verify-each names the pass"))
        })?;
        Ok(log)
    }
}

pub(super) fn write_module(
    module: &Module,
    source: &Source,
    out: &mut dyn Write,
) -> Result<(), Unwritten> {
    lapidary_llvm::write(module, out).map_err(|error| match error {
        WriteError::Unspellable(diagnostic) => Unwritten::Failed(source.bad_input(&diagnostic)),
        WriteError::Io(error) => Unwritten::Io(error),
    })
}
