//! Takes the text of a module through a pipeline.

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;

use clap::Parser;
use lapidary_ir::{Module, Registry};
use lapidary_llvm::WriteError;
use lapidary_mlir::ReadOptions;
use lapidary_pass::{Log, Pipeline, Settings, Unit, VerifyEach};

use super::fault::{self, Case};
use super::flags::Flags;
use super::habits::accept_llvm_habits;
use super::link::Linker;
use super::page::Run;
use super::report::{Reports, Stages};
use crate::Toolbox;
use crate::cli::bisect::Limiter;
use crate::cli::failure::{Blame, Failure};
use crate::cli::format::Format;
use crate::cli::input::{Source, with_deep_stacks};
use crate::cli::output::Unwritten;

const LOWERING: &str = "convert-to-llvm";

/// A pipeline with its settings and threads.
pub(crate) struct Optimizer {
    flags: Flags,
    registry: Arc<Registry>,
    linker: Linker,
    pub(super) pipeline: Pipeline,
    settings: Settings,
    reports: Reports,
    limiter: Option<Arc<Limiter>>,
    /// How many threads, unless the machine and the build decide.
    threads: Option<usize>,
}

impl Optimizer {
    /// Takes the flags of `lapidary opt`, without input or output. The last `-O` counts.
    pub(crate) fn from_flags(flags: &[OsString]) -> Result<Self, Failure> {
        Self::new(
            Flags::try_parse_from(accept_llvm_habits(flags))
                .map_err(|error| Failure::rendered(Blame::Usage, error.to_string()))?,
        )
    }

    pub(crate) fn new(mut flags: Flags) -> Result<Self, Failure> {
        let mut toolbox = crate::cli::toolbox();
        flags.select_target(&mut toolbox)?;
        let Toolbox { registry, mut passes, annexes, .. } = toolbox;
        let serial = flags.load_plugins(&mut passes)?;
        flags.configure(&mut passes)?;
        let pipeline = flags.pipeline(&passes)?;
        let mut settings = flags.settings();
        let reports = Reports::new(&flags.reports, &passes, &mut settings)?;
        if flags.verify_each {
            settings.instruments.push(Box::new(VerifyEach));
        }
        if flags.check_each {
            settings.instruments.push(Box::new(crate::CheckEach));
        }
        let limiter = Limiter::new(flags.bisect_limit);
        settings.gate = limiter.clone().map(|limiter| limiter as _);
        let is_serial = limiter.is_some() || serial.occur_in(&pipeline.to_string());
        let threads = if is_serial { Some(1) } else { flags.jobs.map(usize::from) };
        let linker = Linker { annexes, entry_points: flags.internalize.clone() };
        Ok(Self {
            flags,
            registry: registry.into(),
            linker,
            pipeline,
            settings,
            reports,
            limiter,
            threads,
        })
    }

    /// The optimizer that takes a module from one format to that which `--emit` asks for, and that.
    pub(super) fn for_formats(
        self,
        input: Format,
        emit: Option<Format>,
    ) -> Result<(Self, Format), Failure> {
        let is_mlir = input == Format::Mlir && !self.lowers();
        let format = emit.unwrap_or(if is_mlir { Format::Mlir } else { Format::Llvm });
        Ok((if is_mlir && format == Format::Llvm { self.then_lower()? } else { self }, format))
    }

    /// This optimizer, followed by the lowering of MLIR's dialects. A standard pipeline then runs
    /// again, on what the lowering exposes. A target's pipeline runs only then.
    fn then_lower(self) -> Result<Self, Failure> {
        let mut flags = self.flags;
        let text = flags.pipeline_text();
        let (before, after) = match (&flags.passes, &flags.target) {
            (Some(_), _) => (&*text, ""),
            (None, Some(_)) => ("", &*text),
            // The polyhedral optimizer does more with the lowered loops, so it waits for them.
            (None, None) => (&*text.replace("default<O3>", "default<O2>"), &*text),
        };
        let stages: Vec<_> =
            [before, LOWERING, after].into_iter().filter(|text| !text.is_empty()).collect();
        flags.passes = Some(stages.join(","));
        Self::new(flags)
    }

    /// Whether the pipeline turns MLIR's dialects into LLVM IR.
    fn lowers(&self) -> bool {
        self.pipeline.to_string().contains(LOWERING)
    }

    /// Optimizes the text of the module that a front end has made of the file `name`.
    pub(crate) fn run_on_text(&self, name: &str, text: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let source = Source::translated(name, text);
        let mut written = Vec::new();
        self.run(&source, &ReadOptions::default(), |module| {
            write_module(&module, &source, &mut written).map_err(Unwritten::into_failure)
        })?;
        Ok(written)
    }

    /// The name of the processor that `--target-cpu` gives.
    pub(crate) fn processor(&self) -> Option<&str> {
        self.flags.target_cpu.as_ref().map(|processor| processor.name.as_str())
    }

    /// Gives what `look` makes of a module as it is read, the module once it is optimized, and the
    /// remarks of all passes.
    pub(crate) fn observe<T: Send>(
        mut self,
        source: &Source,
        look: fn(&Module, &Settings) -> T,
    ) -> Result<(T, Module, Log), Failure> {
        self.settings.remarks = true;
        let (options, mut result) = (ReadOptions::default(), None);
        let read = || self.linker.read(source, &self.registry, &options);
        let seen =
            with_deep_stacks(self.threads, || read().map(|module| look(&module, &self.settings)))?;
        let log = self.run_logged(source, &options, |module| {
            result = Some(module);
            Ok(())
        })?;
        Ok((seen, result.expect("the run succeeded"), log))
    }

    /// Reads and optimizes a module, hands it to `finish`, and prints the reports that were asked for.
    pub(crate) fn run(
        &self,
        source: &Source,
        options: &ReadOptions<'_>,
        finish: impl FnOnce(Module) -> Result<(), Failure> + Send,
    ) -> Result<(), Failure> {
        self.run_logged(source, options, finish).map(drop)
    }

    fn run_logged(
        &self,
        source: &Source,
        options: &ReadOptions<'_>,
        finish: impl FnOnce(Module) -> Result<(), Failure> + Send,
    ) -> Result<Log, Failure> {
        with_deep_stacks(self.threads, || {
            let mut stages = Stages::start();
            let load = || self.linker.read(source, &self.registry, options);
            let mut module = load()?;
            if options.range.is_none() {
                source.release();
            }
            stages.finish("read and verify");
            let (mut log, before) = (Log::default(), module.stamp());
            if let Some(limiter) = &self.limiter {
                limiter.start(source.title(), &module, &self.pipeline.to_string())?;
            }
            let mut outcome = self.pipeline.run_on(&mut module, &self.settings, &mut log);
            self.limiter.iter().try_for_each(|limiter| limiter.finish())?;
            stages.finish("optimize");
            self.reports.print_text(&log, source);
            if self.flags.check_each && outcome.is_ok() {
                crate::cli::failure::write_to_stderr(crate::CheckEach::summary(&log));
            }
            if outcome.is_ok() && module.stamp() != before {
                outcome = fault::verify(&module);
                stages.finish("verify");
            }
            if let Some(page) = &self.reports.page {
                let part = options.range.as_ref().map(|range| range.start);
                let (pipeline, error) = (&self.pipeline, outcome.as_ref().err().map(|it| &**it));
                let (module, log) = (&module, &log);
                page.write(&Run { source, part, module, pipeline, log, stages: &stages, error })?;
                stages.finish("report");
            }
            if let Err(error) = outcome {
                let (flags, pipeline, is_limited) =
                    (&self.flags, &self.pipeline, self.limiter.is_some());
                let case = Case { flags, pipeline, source, options, is_limited };
                return Err(case.failure(error, load));
            }
            let mut module = self.linker.finish(module, source, &self.registry)?;
            if let Some(processor) =
                self.flags.target_cpu.as_ref().filter(|_| module.outline().is_none())
            {
                processor.record_in(&mut module);
            }
            finish(module)?;
            stages.finish("write");
            self.reports.finish(&log, &stages).map(|()| log)
        })
    }
}

pub(crate) fn write_module(
    module: &Module,
    source: &Source,
    out: &mut dyn Write,
) -> Result<(), Unwritten> {
    lapidary_llvm::write(module, out).map_err(|error| match error {
        WriteError::Unspellable(diagnostic) => Unwritten::Failed(source.bad_input(&diagnostic)),
        WriteError::Io(error) => Unwritten::Io(error),
        other => Unwritten::Io(std::io::Error::other(other)),
    })
}
