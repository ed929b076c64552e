//! Builds and times kernels, each way at most once, and lets no time count whose output is wrong.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use lapidary_harness::kernels::{Kernel, harness_file};
use lapidary_harness::workshop::{Built, Compiler, Options, Sizes, Timing, Workshop};

use super::{Arguments, SizeKind};
use crate::bench::failures::Failures;
use crate::workspace::{Lapidary, target_directory};

const POLLY: &[&str] = &["-mllvm", "-polly"];
const POLLY_TUNED: &[&str] = &[
    "-mllvm",
    "-polly",
    "-mllvm",
    "-polly-invariant-load-hoisting",
    "-mllvm",
    "-polly-vectorizer=stripmine",
];

/// For how long one process repeats a short call. It makes three calls if they fit in a second.
const SECONDS: f64 = 0.02;

/// A call this short depends on where a process happens to get its memory, so several try.
const SHORT_CALL: f64 = 0.02;
const PROCESSES: usize = 3;

/// The ratios that drift can explain, and how often such a pair runs again unless a call is long.
const CLOSE: Range<f64> = 0.5..1.2;
const MORE_TURNS: usize = 5;
const LONG_CALL: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Contender {
    Clang,
    Polly,
    PollyTuned,
    Lapidary,
    #[value(skip)]
    LapidaryOnTwoCores,
    /// Its kernel is `openblas.c`, which sums in an order of its own.
    #[value(skip)]
    Openblas,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Clock {
    Wall,
    Cpu,
}

/// The sizes of a run: as they are built in, and as they are given on the command line.
pub struct Problem(Sizes, String);

impl Problem {
    pub fn at_runtime(sizes: impl ToString) -> Problem {
        Problem(Sizes::Runtime, sizes.to_string())
    }
}

/// Hashes, wall time and processor time, by a description of the run.
type Records = BTreeMap<String, (String, f64, f64)>;

pub struct Timer<'a> {
    lapidary: &'a Lapidary,
    arguments: &'a Arguments,
    workshop: Workshop,
    builds: HashMap<(String, Contender, Sizes), Built>,
    timings: HashMap<String, Timing>,
    /// The rivals' runs, now and earlier.
    records: Records,
    pub failures: Failures,
}

fn records_file() -> PathBuf {
    target_directory().join("loop-rivals.json")
}

fn key_of(kernel: &Kernel, who: Contender, Problem(built, given): &Problem) -> Result<String> {
    let mut sources = DefaultHasher::new();
    (fs::read(&kernel.path)?, fs::read(harness_file("harness.c"))?).hash(&mut sources);
    Ok(format!("{} {who:?} {built:?} {given} {:x}", kernel.name, sources.finish()))
}

fn keep_best(best: &mut Timing, next: &Timing) -> Result<()> {
    ensure!(next.hashes == best.hashes, "its output changes from run to run");
    (best.wall, best.cpu) = (best.wall.min(next.wall), best.cpu.min(next.cpu));
    Ok(())
}

impl<'a> Timer<'a> {
    pub fn new(lapidary: &'a Lapidary, arguments: &'a Arguments) -> Result<Self> {
        let earlier = fs::read(records_file()).ok();
        Ok(Timer {
            lapidary,
            arguments,
            workshop: Workshop::new()?,
            builds: HashMap::new(),
            timings: HashMap::new(),
            records: earlier
                .and_then(|json| serde_json::from_slice(&json).ok())
                .unwrap_or_default(),
            failures: Failures::default(),
        })
    }

    /// The share of the large sizes that this run takes for large.
    pub fn percent(&self) -> u32 {
        self.arguments.percent
    }

    /// The problem of the tables.
    pub fn large(&self, kernel: &Kernel) -> Problem {
        if self.arguments.sizes == SizeKind::Constant && kernel.language.is_clangs() {
            return Problem(Sizes::Percent(self.percent()), String::new());
        }
        Problem::at_runtime(format!("{}%", self.percent()))
    }

    /// How the tables build `kernel`.
    pub fn options(&self, kernel: &Kernel) -> Options {
        Options { sizes: self.large(kernel).0, native: true }
    }

    /// The seconds that a call takes. A failure is kept for the end, so that the rest still runs.
    pub fn seconds(&mut self, kernel: &Kernel, who: Contender, problem: &Problem) -> Option<f64> {
        self.seconds_by(self.arguments.clock, kernel, who, problem)
    }

    pub fn seconds_by(
        &mut self,
        clock: Clock,
        kernel: &Kernel,
        who: Contender,
        problem: &Problem,
    ) -> Option<f64> {
        let (Problem(built, given), timing) = (problem, self.checked(kernel, who, problem));
        let timing =
            self.failures.keep(&format!("{}, {who:?}, {built:?} {given}", kernel.name), timing)?;
        Some(match clock {
            Clock::Wall => timing.wall,
            Clock::Cpu => timing.cpu,
        })
    }

    /// Times a rival and its challenger afresh, and has them take more turns while they are too close
    /// to tell apart from the drift of the machine. Each keeps its best time.
    pub fn settle(&mut self, kernel: &Kernel, sides: [Contender; 2], problem: &Problem) {
        for key in sides.iter().flat_map(|&who| key_of(kernel, who, problem)) {
            self.timings.remove(&key);
        }
        let outcome = self.take_turns(kernel, sides, problem);
        self.failures.keep(&format!("{} at {}", kernel.name, problem.1), outcome);
    }

    fn take_turns(
        &mut self,
        kernel: &Kernel,
        sides: [Contender; 2],
        problem: &Problem,
    ) -> Result<()> {
        for _ in 0..MORE_TURNS {
            let [rival, ours] = sides.map(|who| self.timing(kernel, who, problem));
            let (rival, ours) = (rival?.wall, ours?.wall);
            if rival > LONG_CALL || !CLOSE.contains(&(rival / ours)) {
                break;
            }
            for who in sides {
                let mut best = self.timing(kernel, who, problem)?;
                keep_best(&mut best, &self.run(kernel, who, problem)?)?;
                self.timings.insert(key_of(kernel, who, problem)?, best);
            }
        }
        Ok(())
    }

    fn checked(&mut self, kernel: &Kernel, who: Contender, problem: &Problem) -> Result<Timing> {
        if who == Contender::Openblas {
            return self.timing(kernel, who, problem);
        }
        let expected = self.timing(kernel, Contender::Clang, problem)?.hashes;
        let timing = self.timing(kernel, who, problem)?;
        ensure!(timing.hashes == expected, "it prints\n{}in place of\n{expected}", timing.hashes);
        Ok(timing)
    }

    fn timing(&mut self, kernel: &Kernel, who: Contender, problem: &Problem) -> Result<Timing> {
        let key = key_of(kernel, who, problem)?;
        if let Some(timing) = self.timings.get(&key) {
            return Ok(timing.clone());
        }
        if let Some((hashes, wall, cpu)) = self.records.get(&key).filter(|_| self.arguments.reuse) {
            let timing = Timing { hashes: hashes.clone(), wall: *wall, cpu: *cpu };
            return Ok(self.timings.entry(key).or_insert(timing).clone());
        }
        let timing = self.run(kernel, who, problem)?;
        if !matches!(who, Contender::Lapidary | Contender::LapidaryOnTwoCores) {
            self.records.insert(key.clone(), (timing.hashes.clone(), timing.wall, timing.cpu));
            fs::create_dir_all(target_directory())?;
            fs::write(records_file(), serde_json::to_vec(&self.records)?)?;
        }
        self.timings.insert(key, timing.clone());
        Ok(timing)
    }

    fn run(&mut self, kernel: &Kernel, who: Contender, problem: &Problem) -> Result<Timing> {
        let &Problem(sizes, ref given) = problem;
        let (compiler, variables): (_, &[_]) = match who {
            Contender::Clang => (Compiler::Reference, &[]),
            Contender::Polly => (Compiler::Clang(POLLY), &[]),
            Contender::PollyTuned => (Compiler::Clang(POLLY_TUNED), &[]),
            Contender::Lapidary => (Compiler::Lapidary(&self.lapidary.0, &[]), &[]),
            Contender::LapidaryOnTwoCores => {
                (Compiler::Lapidary(&self.lapidary.0, &["--parallel"]), &[("OMP_NUM_THREADS", "2")])
            }
            Contender::Openblas => (
                Compiler::Clang(&["-Wl,--no-as-needed", "-lopenblas"]),
                &[("OPENBLAS_CORETYPE", "Haswell"), ("OPENBLAS_NUM_THREADS", "1")],
            ),
        };
        let key = (kernel.name.clone(), who, sizes);
        if !self.builds.contains_key(&key) {
            let built = self.workshop.build(kernel, compiler, Options { sizes, native: true })?;
            self.builds.insert(key.clone(), built);
        }
        let time = || self.builds[&key].time(given, SECONDS, variables);
        let mut best = time()?;
        for _ in 1..if best.wall < SHORT_CALL { PROCESSES } else { 1 } {
            keep_best(&mut best, &time()?)?;
        }
        Ok(best)
    }
}
