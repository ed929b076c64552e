//! Polly's controls. Each sets an option of a pass, or puts a pass into the pipeline or leaves it out.

use clap::builder::BoolishValueParser;
use lapidary_pass::{Passes, PipelineError};

use crate::cli::failure::{Blame, Failure};
use crate::pipelines::Polyhedral;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Position {
    Early,
    BeforeVectorizer,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Scheduler {
    None,
    Isl,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Generation {
    Full,
    Ast,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Vectorizer {
    None,
    Stripmine,
}

/// Declares the flags. As in LLVM, a switch may be given a value: `-polly-enable-delicm=false`.
macro_rules! controls {
    (switches { $($(#[$help:meta])* $switch:ident,)* } $($others:tt)*) => {
        #[derive(Default, PartialEq, clap::Args)]
        #[command(next_help_heading = "Loop nests (Polly's controls; switches also take =false)")]
        pub(super) struct PollyFlags {
            $(
                $(#[$help])*
                #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new())]
                #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
                #[arg(hide_possible_values = true)]
                $switch: Option<bool>,
            )*
            $($others)*
        }
    };
}

controls! {
    switches {
        /// Share loops among threads, through the OpenMP runtime
        #[arg(visible_alias = "polly-parallel")]
        parallel,
        /// Run the polyhedral optimizer at any level above -O0
        polly,
        /// Take regions that seem to have nothing to gain, too
        polly_process_unprofitable,
        /// Stop once the regions are found
        polly_only_scop_detection,
        /// Run 'simplify' [default: true]
        polly_enable_simplify,
        /// Run 'forward-optree' [default: true]
        polly_enable_optree,
        /// Run 'delicm' [default: true]
        polly_enable_delicm,
        /// Run 'prune-unprofitable' [default: true]
        polly_enable_prune_unprofitable,
        /// Run 'static-expansion'
        polly_enable_mse,
        /// Run 'dead-instances'
        polly_run_dce,
        /// Print each model as it is built
        polly_print_scops,
        /// Write each model to a JScop file
        polly_export,
        /// Apply the JScop file of each model
        polly_import,
        /// Write the module to NAME-before.ll, before the polyhedral optimizer
        polly_dump_before,
        /// Write the module to NAME-after.ll, after it
        polly_dump_after,
        /// Write each function's graph, with its regions in colour, to scops.FUNCTION.dot
        polly_dot,
        /// The same without instructions, to scopsonly.FUNCTION.dot
        polly_dot_only,
        /// As -polly-dot, and display it
        polly_show,
        /// As -polly-dot-only, and display it
        polly_show_only,
        /// Display each function's graph once code is generated
        polly_view_cfg,
        /// Accepted from habit: invariant loads are always hoisted, and names always the IR's
        #[arg(alias = "polly-use-llvm-names", hide = true)]
        polly_invariant_load_hoisting,
    }
    /// Before inlining, or before the vectorizer [default: before-vectorizer]
    #[arg(long, value_name = "WHERE")]
    polly_position: Option<Position>,
    /// Keep the order of the source, or use isl's scheduler [default: Lapidary's planner]
    #[arg(long, value_name = "WHICH")]
    polly_optimizer: Option<Scheduler>,
    /// How far code generation goes [default: full]
    #[arg(long, value_name = "HOW")]
    polly_code_generation: Option<Generation>,
    /// Use isl's scheduler, and cut parallel loops into strips for vectors
    #[arg(long, value_name = "HOW")]
    polly_vectorizer: Option<Vectorizer>,
    /// Use isl's scheduler, with tiles of these lengths, outermost first
    #[arg(long, value_name = "SIZES", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    polly_tile_sizes: Vec<u32>,
    /// Where JScop files are written and read [default: .]
    #[arg(long, value_name = "DIR")]
    polly_import_jscop_dir: Option<String>,
    /// Import NAME.jscop.POSTFIX
    #[arg(long, value_name = "POSTFIX")]
    polly_import_jscop_postfix: Option<String>,
    /// Write the module to this file, before the polyhedral optimizer
    #[arg(long, value_name = "FILE")]
    polly_dump_before_file: Vec<String>,
    /// Write the module to this file, after it
    #[arg(long, value_name = "FILE")]
    polly_dump_after_file: Vec<String>,
    /// What the input is called, without directory or extension.
    #[arg(skip)]
    pub(super) stem: String,
}

fn is_on(switch: Option<bool>) -> bool {
    switch == Some(true)
}

impl PollyFlags {
    /// Whether any is on the command line.
    fn is_given(&self) -> bool {
        *self != Self { stem: self.stem.clone(), ..Self::default() }
    }

    /// Whether any is given that means nothing without the polyhedral optimizer.
    pub(super) fn expects_optimizer(&self) -> bool {
        self.is_given() && self.polly != Some(false)
    }

    /// Applies them to the pipelines that are read from now on.
    pub(super) fn configure(&self, passes: &mut Passes) -> Result<(), Failure> {
        if !self.is_given() {
            return Ok(());
        }
        if !cfg!(feature = "polyhedral") {
            let message = "this Lapidary was built without the polyhedral optimizer";
            return Err(Failure::new(Blame::Usage, message));
        }
        self.arrangement().register(passes);
        let done = self.set_options(passes).and_then(|()| self.leave_out(passes));
        done.map_err(|error| Failure::new(Blame::Usage, error))
    }

    fn arrangement(&self) -> Polyhedral {
        let is_reordered = self.polly_optimizer != Some(Scheduler::None);
        let (imports, exports) = (is_on(self.polly_import), is_on(self.polly_export));
        // The planner's loops have no isl schedule, and only `schedule` marks a given one.
        let uses_isl = self.polly_optimizer == Some(Scheduler::Isl)
            || !self.polly_tile_sizes.is_empty()
            || self.polly_vectorizer == Some(Vectorizer::Stripmine)
            || exports
            || is_on(self.parallel) && (imports || !is_reordered);
        let generation = self.polly_code_generation.unwrap_or(Generation::Full);
        let choices = vec![
            ("print-model", is_on(self.polly_print_scops)),
            ("dead-instances", is_on(self.polly_run_dce)),
            ("static-expansion", is_on(self.polly_enable_mse)),
            ("import-jscop", imports),
            ("plan", is_reordered && !uses_isl),
            ("schedule", uses_isl),
            ("export-jscop", exports),
            ("ast", generation != Generation::None),
            ("codegen", generation == Generation::Full),
        ];
        let graphs = [
            (self.polly_dot, "dot-cfg<scops>"),
            (self.polly_dot_only, "dot-cfg<scops;no-instructions>"),
            (self.polly_show, "dot-cfg<scops;show>"),
            (self.polly_show_only, "dot-cfg<scops;no-instructions;show>"),
        ];
        let graphs: Vec<_> = graphs.iter().filter(|it| is_on(it.0)).map(|it| it.1.into()).collect();
        let is_implied = imports || exports || !graphs.is_empty();
        let before = self.dumps(self.polly_dump_before, "-before", &self.polly_dump_before_file);
        let mut after = self.dumps(self.polly_dump_after, "-after", &self.polly_dump_after_file);
        after.extend(is_on(self.polly_view_cfg).then(|| "dot-cfg<show>".to_owned()));
        Polyhedral {
            levels: match self.polly.or(is_implied.then_some(true)) {
                Some(true) => "123sz",
                Some(false) => "",
                None => "3",
            },
            is_early: self.polly_position == Some(Position::Early),
            only_detects: is_on(self.polly_only_scop_detection),
            choices,
            before: [before, graphs].concat(),
            after,
        }
    }

    fn dumps(&self, switch: Option<bool>, suffix: &str, files: &[String]) -> Vec<String> {
        let quote = |word: &String| lapidary_pass::OptionValue::print(&vec![word.clone()]);
        let usual = format!("dump-module<stem={};suffix={suffix}>", quote(&self.stem));
        let named = files.iter().map(|file| format!("dump-module<file={}>", quote(file)));
        is_on(switch).then_some(usual).into_iter().chain(named).collect()
    }

    fn set_options(&self, passes: &mut Passes) -> Result<(), PipelineError> {
        let word = |value: Option<bool>| value.map(|it| it.to_string());
        let sizes: Vec<_> = self.polly_tile_sizes.iter().map(u32::to_string).collect();
        let is_reordered = self.polly_optimizer.map(|it| it == Scheduler::Isl);
        let strips = self.polly_vectorizer.map(|it| it == Vectorizer::Stripmine);
        let only_prints = self.polly_code_generation.map(|it| it == Generation::Ast);
        let options = [
            ("scop", "process-unprofitable", word(self.polly_process_unprofitable)),
            ("plan", "parallel", word(self.parallel)),
            ("schedule", "parallel", word(self.parallel)),
            ("schedule", "reorder", word(is_reordered)),
            ("schedule", "strip-mine", word(strips.filter(|_| is_reordered != Some(false)))),
            ("schedule", "tile-sizes", (!sizes.is_empty()).then(|| sizes.join(","))),
            ("import-jscop", "directory", self.polly_import_jscop_dir.clone()),
            ("import-jscop", "postfix", self.polly_import_jscop_postfix.clone()),
            ("export-jscop", "directory", self.polly_import_jscop_dir.clone()),
            ("ast", "print", word(only_prints.filter(|&it| it))),
        ];
        let known: Vec<_> = options.iter().filter(|it| passes.resolve(it.0).is_ok()).collect();
        known.iter().try_for_each(|(pass, option, value)| {
            value.iter().try_for_each(|value| passes.set_default(pass, option, value))
        })
    }

    fn leave_out(&self, passes: &mut Passes) -> Result<(), PipelineError> {
        let prunes = self.polly_process_unprofitable.map(|it| !it);
        let switches = [
            ("simplify", self.polly_enable_simplify),
            ("forward-optree", self.polly_enable_optree),
            ("delicm", self.polly_enable_delicm),
            ("prune-unprofitable", self.polly_enable_prune_unprofitable.or(prunes)),
        ];
        switches.iter().filter(|it| it.1 == Some(false)).try_for_each(|it| passes.disable(it.0))
    }
}
