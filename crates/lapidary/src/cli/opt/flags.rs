//! The flags that choose a pipeline and say how to run it. `lapidary cc` takes them after `-Xlapidary`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Parser;
use lapidary_ir::{Diagnostic, Target};
use lapidary_pass::{Passes, Pipeline, PipelineError, Settings};

use super::polly::PollyFlags;
use super::processor::Processor;
use super::replayed::Replayed;
use super::report::ReportFlags;
use crate::Toolbox;
use crate::cli::failure::{Blame, Failure};
use crate::cli::plugins::{PluginFlags, SerialPasses};
use crate::targets::{CHECK, then_check};

#[derive(Parser)]
#[command(name = "-Xlapidary", no_binary_name = true, args_override_self = true)]
pub(crate) struct Flags {
    // First, since each field takes its values out of the matches.
    #[command(flatten)]
    pub(super) replayed: Replayed,
    /// Run a standard pipeline
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub(super) level: Option<String>,
    /// Run these passes instead, as in 'sroa,instcombine' or 'function(dce),globaldce'
    #[arg(long, short = 'p', value_name = "TEXT", visible_alias = "pass-pipeline")]
    pub(super) passes: Option<String>,
    /// Take the input for the whole program, of which only these globals are used from outside
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(super) internalize: Vec<String>,
    /// Leave these passes out
    #[arg(long, value_name = "PASSES", value_delimiter = ',', alias = "disable-passes")]
    disable_pass: Vec<String>,
    /// Give an option of a pass another default, as in 'inliner:threshold=500'
    #[arg(long, value_name = "PASS:OPTION=VALUE", value_parser = pair)]
    pass_option: Vec<(String, String)>,
    /// Add passes to the standard pipeline, at start, after-inlining, before-vectorizer or end
    #[arg(long, value_name = "POINT:TEXT", value_parser = pair)]
    insert: Vec<(String, String)>,
    /// The processor of the functions that name none, such as x86-64-v3 or native
    #[arg(long, value_name = "CPU", alias = "mcpu", value_parser = Processor::parse)]
    pub(super) target_cpu: Option<Processor>,
    /// Compile for a machine that a plugin adds: with its costs and its pipeline, to its legal ops
    #[arg(long, value_name = "NAME", conflicts_with = "target_cpu")]
    pub(super) target: Option<String>,
    /// Do not hold the result to the legal ops of --target
    #[arg(long, requires = "target")]
    allow_illegal_ops: bool,
    #[arg(skip)]
    selected: Option<Arc<dyn Target>>,
    #[command(flatten)]
    plugins: PluginFlags,
    /// Give an argument to the passes of a plugin
    #[arg(short = 'X', value_name = "PLUGIN:ARG", value_parser = pair)]
    plugin_arguments: Vec<(String, String)>,
    /// Use this many threads [default: one for each core that a parallel make can spare]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) jobs: Option<u16>,
    /// Optimize functions that are marked optnone too
    #[arg(long)]
    ignore_optnone: bool,
    /// Run the verifier after each pass that changes something
    #[arg(long)]
    pub(super) verify_each: bool,
    /// Run what each pass changes, before and after, and stop at the first that goes wrong
    #[arg(long)]
    pub(super) check_each: bool,
    /// Recompute every cached analysis after each pass, and fail if one is stale
    #[arg(long)]
    verify_analyses: bool,
    /// Leave out all executions of optimizations after the first N
    #[arg(long, value_name = "N", alias = "opt-bisect-limit")]
    pub(super) bisect_limit: Option<u64>,
    /// Where to leave the reproducer if a pass has a bug [default: a new temporary file]
    #[arg(long, value_name = "FILE")]
    pub(super) reproducer: Option<PathBuf>,
    #[command(flatten)]
    pub(super) reports: ReportFlags,
    #[command(flatten)]
    pub(super) polly: PollyFlags,
}

pub(crate) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, rest) = text.split_once(':').ok_or("expected a name and a colon first")?;
    Ok((name.to_owned(), rest.to_owned()))
}

/// A mistake in the value of a flag, with a caret at its start.
pub(super) fn misuse(flag: &str, value: &str, error: &PipelineError) -> Failure {
    Failure::rendered(Blame::Usage, error.render(flag, value))
}

impl Flags {
    pub(crate) fn require_one_pipeline(&self) -> Result<(), Failure> {
        if let (Some(level), Some(passes)) = (&self.level, &self.passes) {
            let name = if self.target.is_some() { "target" } else { "default" };
            let message = format!(
                "-O{level} and --passes exclude each other; write --passes='{name}<O{level}>,{passes}'"
            );
            return Err(Failure::new(Blame::Usage, message));
        }
        Ok(())
    }

    /// These flags, with a level if they ask for no pipeline.
    pub(crate) fn or_level(self, level: &str) -> Self {
        Self { level: self.level.or(Some(level.to_owned())), ..self }
    }

    /// These flags, with another standard pipeline of their level unless they name passes.
    #[cfg(feature = "python")]
    pub(crate) fn or_pipeline(self, text: impl FnOnce(&str) -> String) -> Self {
        let standard = self.level().map(text);
        Self { passes: self.passes.or(standard), ..self }
    }

    #[cfg(feature = "python")]
    pub(crate) fn level(&self) -> Option<&str> {
        self.level.as_deref()
    }

    /// The text of the pipeline that the flags ask for.
    pub(super) fn pipeline_text(&self) -> String {
        let standard = match (&self.target, self.level.as_deref()) {
            (Some(_), level) => Some(format!("target<O{}>", level.unwrap_or("0"))),
            (None, level) => level.map(|level| format!("default<O{level}>")),
        };
        self.passes.clone().or(standard).unwrap_or_default()
    }

    /// Reads that pipeline. For a target, it checks the legality of ops somewhere.
    pub(super) fn pipeline(&self, passes: &Passes) -> Result<Pipeline, Failure> {
        let parse = |text| passes.parse(text).map_err(|error| misuse("--passes", text, &error));
        let text = self.pipeline_text();
        let (pipeline, checked): (Pipeline, _) = (parse(&text)?, then_check(&text));
        let is_checked = pipeline.passes().any(|pass| pass.name == CHECK);
        if self.target.is_none() || is_checked { Ok(pipeline) } else { parse(&checked) }
    }

    /// Makes the pipelines of `--target` known.
    pub(super) fn select_target(&mut self, toolbox: &mut Toolbox) -> Result<(), Failure> {
        let Some(name) = &self.target else { return Ok(()) };
        let refuse =
            |error: Diagnostic| Failure::rendered(Blame::Usage, error.render("lapidary", b""));
        self.selected = Some(toolbox.select_target(name).map_err(refuse)?);
        self.disable_pass.extend(self.allow_illegal_ops.then(|| CHECK.to_owned()));
        Ok(())
    }

    /// Loads the plugins that the flags name.
    pub(super) fn load_plugins(&self, passes: &mut Passes) -> Result<SerialPasses, Failure> {
        self.plugins.load(passes, &self.plugin_arguments)
    }

    /// Applies the flags that change how pipeline text is read. All plugins must be known by now.
    pub(super) fn configure(&self, passes: &mut Passes) -> Result<(), Failure> {
        self.polly.configure(passes)?;
        for (plugin, argument) in &self.plugin_arguments {
            let given = passes.give_argument(plugin, argument);
            given.map_err(|error| misuse("-X", &format!("{plugin}:{argument}"), &error))?;
        }
        for (point, text) in &self.insert {
            let inserted = passes.insert(point, text);
            inserted.map_err(|error| misuse("--insert", &format!("{point}:{text}"), &error))?;
        }
        for (pass, setting) in &self.pass_option {
            let (option, value) = setting.split_once('=').unwrap_or((setting, "true"));
            let set = passes.set_default(pass, option, value);
            set.map_err(|error| misuse("--pass-option", &format!("{pass}:{setting}"), &error))?;
        }
        self.disable_pass.iter().try_for_each(|name| {
            passes.disable(name).map_err(|error| misuse("--disable-pass", name, &error))
        })
    }

    /// The settings that bear on what passes do, without instruments or reports.
    pub(super) fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        if let Some(processor) = &self.target_cpu {
            settings.target = Arc::new(processor.clone());
        } else if let Some(target) = &self.selected {
            settings.target = target.clone();
        }
        settings.ignore_optnone = self.ignore_optnone;
        settings.verify_analyses = self.verify_analyses;
        settings
    }
}
