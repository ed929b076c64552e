//! `lapidary reduce`: shrinks a module and a pipeline while a failure stays.
//!
//! Each kind of edit is tried at all its places, then at halves of them, and so on. All kinds get a
//! coarse turn before any gets a finer one, since tests are dear and one cut spares many. A
//! candidate is tested only if it is valid, smaller and new.

mod edits;
mod judge;
mod pipeline;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use bstr::ByteSlice;
use lapidary_ir::{Module, Registry};
use lapidary_pass::Outline;

use self::edits::Pick;
use self::judge::Judge;
use super::failure::{Blame, Failure};
use super::format::Format;
use super::input::{Source, with_deep_stacks};
use super::opt::{Rerun, RerunFlags};
use super::output::{print, write_to};
use super::trial::{self, Progress, Test};

/// Pipelines that keep what a program does and often make it much shorter.
const SIMPLIFIERS: [&str; 6] = [
    "default<Oz>",
    "inliner<threshold=10000>,globaldce",
    "sroa",
    "instcombine,dce",
    "simplifycfg",
    "early-cse",
];

/// By how much the number of parts grows once a round gains little.
const REFINEMENT: usize = 4;

#[derive(clap::Parser)]
#[command(args_override_self = true)]
pub(crate) struct Arguments {
    /// The file to shrink, or - for standard input
    input: PathBuf,
    /// A shell command that fails on the optimized file, $1. $2 is the file before the passes
    /// [default: the optimizer itself must fail]
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Where to keep the best result so far [default: reduced.ll or reduced.mlir]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// End a command after this long [default: five times the first run, and 1 s more]
    #[arg(long, value_name = "SECONDS", value_parser = trial::seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    flags: RerunFlags,
}

#[derive(Clone)]
struct Case {
    module: Arc<Module>,
    text: Arc<Vec<u8>>,
    pipeline: Outline,
}

impl Case {
    /// Every step lowers it, so reduction ends. A parameter weighs less than the op it stands for.
    fn size(&self) -> [usize; 4] {
        let (mut weight, mut variables) = (4 * self.module.symbols().all().len(), 0);
        for (_, body) in self.module.bodies() {
            let args = body.all_blocks().into_iter().map(|block| body.block_args(block).len());
            weight += 2 * body.op_count() + args.sum::<usize>();
            variables +=
                body.all_ops().flat_map(|op| body.inputs(op)).filter(|it| !it.is_const()).count();
        }
        [self.pipeline.to_string().len(), weight, variables, self.text.len()]
    }

    fn lines(&self) -> usize {
        self.text.lines().count()
    }
}

/// Reads and writes modules in one format.
struct Codec {
    format: Format,
    registry: Arc<Registry>,
}

impl Codec {
    fn write(&self, module: &Module) -> Option<Vec<u8>> {
        lapidary_ir::verify_module(module).ok()?;
        let mut text = Vec::new();
        match self.format {
            Format::Llvm => lapidary_llvm::write(module, &mut text).ok()?,
            Format::Mlir => {
                let options = lapidary_mlir::WriteOptions::default();
                lapidary_mlir::write(module, options, &mut text).ok()?;
            }
        }
        Some(text)
    }

    fn read(&self, text: Vec<u8>, pipeline: Outline) -> Option<Case> {
        let source = Source::new(self.format.file_name("candidate"), text);
        let module = source.parse(self.registry.clone(), &Default::default()).ok()?;
        Some(Case { module: Arc::new(module), text: source.text(), pipeline })
    }
}

struct Reduction {
    best: Case,
    codec: Codec,
    judge: Judge,
    /// The hashes of the cases that did not fail.
    rejected: HashSet<u64>,
    jobs: usize,
    output: PathBuf,
    progress: Progress,
}

pub(super) fn run(arguments: Arguments) -> Result<(), Failure> {
    with_deep_stacks(None, || {
        let mut reduction = Reduction::start(arguments)?;
        let (lines, outcome) = (reduction.best.lines(), reduction.reduce());
        let Reduction { best, judge, output, progress, .. } = reduction;
        drop(progress);
        let (left, runs) = (best.lines(), judge.runs.load(Ordering::Relaxed));
        let mut summary =
            format!("{} has {left} lines of {lines}, after {runs} tests.\n", output.display());
        if !best.pipeline.0.is_empty() {
            summary += &format!("{}\n", judge.rerun.typed(&output, &best.pipeline.to_string()));
        }
        outcome.and(print(&summary))
    })
}

/// Picks the places whose numbers lie in `range`, and returns how many there were.
fn picking(range: Range<usize>, edit: impl FnOnce(Pick<'_>)) -> usize {
    let mut count = 0;
    edit(&mut || {
        count += 1;
        range.contains(&(count - 1))
    });
    count
}

impl Reduction {
    fn start(
        Arguments { input, test, output, timeout, flags }: Arguments,
    ) -> Result<Self, Failure> {
        let source = Source::open(&input)?;
        let format = source.format();
        let is_input = |path: &PathBuf| {
            path.canonicalize().is_ok_and(|it| Some(it) == input.canonicalize().ok())
        };
        let output = output.or(Some(format.file_name("reduced").into()).filter(|it| !is_input(it)));
        let output = output.filter(|path| path != "-");
        let output = output
            .ok_or_else(|| Failure::new(Blame::Usage, "name a file for the result with -o"))?;
        let jobs = flags.jobs().unwrap_or_else(rayon::current_num_threads);
        let rerun = Rerun::new(flags, format)?;
        if test.is_none() && rerun.pipeline.is_empty() {
            let message = "say what fails: a command with --test, or passes with -O2 or --passes";
            return Err(Failure::new(Blame::Usage, message));
        }
        let pipeline =
            Outline::parse(&rerun.pipeline).map_err(|it| Failure::new(Blame::Usage, it))?;
        let codec = Codec { format, registry: super::toolbox().registry.into() };
        let module = Arc::new(source.parse(codec.registry.clone(), &Default::default())?);
        let mut judge = Judge::new(rerun, format, test.map(Test), timeout)?;
        let best = Case { module, text: source.text(), pipeline };
        let symptom = judge.learn(&best.text, &best.pipeline.to_string())?;
        let (rejected, progress) = (HashSet::new(), Progress::new());
        progress.say(&symptom);
        Ok(Self { best, codec, judge, rejected, jobs, output, progress })
    }

    fn save(&self) -> Result<(), Failure> {
        write_to(&self.output, |out| Ok(out.write_all(&self.best.text)?))
    }

    fn reduce(&mut self) -> Result<(), Failure> {
        self.save()?;
        self.edit_module("debug information", edits::debug_information, 1)?;
        let mut parts = 1;
        loop {
            let before = self.best.size();
            let mut is_finest = true;
            if parts == 1 || parts > REFINEMENT {
                self.shorten_pipeline()?;
            }
            self.simplify()?;
            for &(name, edit) in edits::STRUCTURE {
                is_finest &= self.edit_module(name, edit, parts)?;
            }
            let is_stuck = self.best.size() == before;
            if parts == 1 || is_finest && is_stuck {
                for &(name, edit) in edits::DETAIL {
                    self.edit_module(name, edit, if parts == 1 { 1 } else { usize::MAX })?;
                }
            }
            let after = self.best.size();
            if is_finest && after == before && parts > REFINEMENT {
                return Ok(());
            } else if parts == 1 || 4 * after[1] >= 3 * before[1] {
                parts = parts.saturating_mul(REFINEMENT);
            }
        }
    }

    fn shorten_pipeline(&mut self) -> Result<(), Failure> {
        for &(name, edit) in pipeline::EDITS {
            let count = |best: &Case| picking(0..0, |pick| edit(&mut best.pipeline.clone(), pick));
            self.cut(name, usize::MAX, count, |this, range| {
                let mut case = this.best.clone();
                picking(range, |pick| edit(&mut case.pipeline, pick));
                Some(case)
            })?;
        }
        // The first pass may only prepare the ground, and then its result can be the input.
        while self.best.pipeline.0.len() > 1 {
            let mut rest = self.best.pipeline.clone();
            let first = Outline(vec![rest.0.remove(0)]).to_string();
            let text = self.judge.transform(&self.best.text, &first, true)?;
            let case = text.and_then(|text| self.codec.read(text, rest));
            if self.adopt_first("the first pass", vec![case])?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn simplify(&mut self) -> Result<(), Failure> {
        for passes in SIMPLIFIERS {
            let text = self.judge.transform(&self.best.text, passes, false)?;
            let case = text.and_then(|text| self.codec.read(text, self.best.pipeline.clone()));
            self.adopt_first(passes, vec![case])?;
        }
        Ok(())
    }

    fn edit_module(
        &mut self,
        name: &str,
        edit: edits::Edit,
        parts: usize,
    ) -> Result<bool, Failure> {
        let count =
            |best: &Case| picking(0..0, |pick| edit(&mut Module::clone(&best.module), pick));
        self.cut(name, parts, count, |this, range| {
            let mut module = Module::clone(&this.best.module);
            picking(range, |pick| edit(&mut module, pick));
            this.codec.read(this.codec.write(&module)?, this.best.pipeline.clone())
        })
    }

    /// Edits ever shorter runs of places, until there are `parts` of them. It goes from last to
    /// first, so that a success moves no place that is still to come.
    ///
    /// Returns whether each place had a turn by itself.
    fn cut(
        &mut self,
        name: &str,
        parts: usize,
        count: impl Fn(&Case) -> usize,
        candidate: impl Fn(&Self, Range<usize>) -> Option<Case>,
    ) -> Result<bool, Failure> {
        let mut length = usize::MAX;
        loop {
            let places = count(&self.best);
            length = length.min(places);
            self.progress.0.set_length(places as u64);
            let mut end = places;
            while end > 0 {
                self.progress.0.set_position((places - end) as u64);
                let ends = (1..=end).rev().step_by(length).take(self.jobs);
                let ranges: Vec<_> = ends.map(|end| end.saturating_sub(length)..end).collect();
                let cases = ranges.iter().map(|range| candidate(self, range.clone())).collect();
                end = ranges[self.adopt_first(name, cases)?.unwrap_or(ranges.len() - 1)].start;
            }
            if length <= places.div_ceil(parts).max(1) {
                return Ok(length <= 1);
            }
            length = length.div_ceil(2);
        }
    }

    /// Tests candidates side by side, and keeps the first that still fails, whichever ends first.
    fn adopt_first(
        &mut self,
        name: &str,
        cases: Vec<Option<Case>>,
    ) -> Result<Option<usize>, Failure> {
        trial::check_interruption()?;
        let runs = self.judge.runs.load(Ordering::Relaxed);
        self.progress.0.set_message(format!("{} lines, {runs} tests: {name}", self.best.lines()));
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let hash = |case: &Case| hasher.hash_one((&case.text, case.pipeline.to_string()));
        let (size, judge) = (self.best.size(), &self.judge);
        let cases: Vec<(usize, Case)> = (cases.into_iter().enumerate())
            .filter_map(|(index, case)| Some((index, case?)))
            .filter(|(_, case)| case.size() < size && !self.rejected.contains(&hash(case)))
            .collect();
        let verdicts: Vec<_> = thread::scope(|threads| {
            let start = |(worker, case): &(usize, Case)| {
                let (worker, text, pipeline) =
                    (*worker, case.text.clone(), case.pipeline.to_string());
                threads.spawn(move || judge.still_fails(&text, &pipeline, worker))
            };
            let running: Vec<_> = cases.iter().map(start).collect();
            let join = |it: thread::ScopedJoinHandle<'_, _>| {
                it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            running.into_iter().map(join).collect()
        });
        for ((index, case), still_fails) in cases.into_iter().zip(verdicts) {
            if !still_fails? {
                self.rejected.insert(hash(&case));
                continue;
            }
            let lines = std::mem::replace(&mut self.best, case).lines();
            self.save()?;
            if self.progress.0.is_hidden() && self.best.lines() < lines {
                self.progress.say(&format!("{} lines, {runs} tests: {name}", self.best.lines()));
            }
            return Ok(Some(index));
        }
        Ok(None)
    }
}
