//! `lapidary bisect`: finds the execution of a pass after which a test fails.
//!
//! The executions that change something stand in one list: module by module, and within a module
//! as they come on one thread. A trial runs the start of that list and leaves out the rest.

mod limit;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(super) use self::limit::Limiter;
use self::limit::{Plan, Record, UNLIMITED, VARIABLE};
use super::failure::{Blame, Failure};
use super::input::Source;
use super::opt::{Rerun, RerunFlags, diff};
use super::output::print;
use super::scratch::Scratch;
use super::trial::{self, Finished, Progress, Test};

/// Without `--timeout`, a test may take so many times as long as with nothing optimized, and more.
const SLOWDOWN: u32 = 10;
const GRACE: Duration = Duration::from_secs(10);

#[derive(clap::Parser)]
#[command(args_override_self = true)]
pub(crate) struct Arguments {
    /// The file to optimize. Without it, the test is a build that runs `lapidary cc` or `opt`
    input: Option<PathBuf>,
    /// A shell command that fails if the optimized file, $1, is wrong. Status 125 means "cannot tell"
    #[arg(long, value_name = "CMD")]
    test: String,
    /// Count a test as failed after this long [default: ten times its first run, and 10 s more]
    #[arg(long, value_name = "SECONDS", value_parser = trial::seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    flags: RerunFlags,
}

/// The one file that we optimize for the test.
struct Subject {
    /// As the user named it.
    name: PathBuf,
    /// A copy, since the file may be a pipe, and the test may change it.
    copy: PathBuf,
    rerun: Rerun,
}

impl Subject {
    fn new(name: PathBuf, flags: RerunFlags, scratch: &Scratch) -> Result<Self, Failure> {
        let source = Source::open(&name)?;
        let rerun = Rerun::new(flags, source.format())?;
        if rerun.pipeline.is_empty() {
            return Err(Failure::new(Blame::Usage, "name the passes, with -O2 or --passes"));
        }
        source.parse_alone()?;
        let copy = scratch.directory("input")?.join(source.format().file_name("input"));
        fs::write(&copy, &*source.text()).map_err(|error| Failure::io("copy the input", error))?;
        Ok(Self { name, copy, rerun })
    }

    fn optimize(&self, directory: &Path) -> Result<PathBuf, Failure> {
        let output = directory.join(self.rerun.format.file_name("optimized"));
        let mut command = self.rerun.command(&self.copy, &self.rerun.pipeline, &output);
        command.env(VARIABLE, directory).arg("--reproducer").arg(directory.join("reproducer"));
        let finished = trial::run(&mut command, None)?;
        if finished.ending.is_success() {
            return Ok(output);
        }
        let cause = finished.printed.lines().next().unwrap_or_default();
        let message = format!("the optimizer itself fails ({})\n  {cause}", finished.ending);
        let help = "`lapidary opt` tells more, and `lapidary reduce` shrinks the input";
        Err(Failure::new(Blame::Input, message).with_note(help))
    }
}

struct Bisection {
    subject: Option<Subject>,
    test: Test,
    timeout: Option<Duration>,
    scratch: Scratch,
    progress: Progress,
}

/// The position of a module among the records, and the number of an execution on it.
type Change = (usize, u64);

/// A failure that comes in with the last of some changes, or with any before it.
struct Finding {
    suspects: Vec<Change>,
    /// Of the trial that ended with the last.
    record: Record,
}

pub(super) fn run(Arguments { input, test, timeout, flags }: Arguments) -> Result<(), Failure> {
    if input.is_none() && flags.name_passes() {
        let message = "name the file to optimize; a build chooses its passes itself";
        return Err(Failure::new(Blame::Usage, message));
    }
    let scratch = trial::prepare()?;
    let subject = input.map(|input| Subject::new(input, flags, &scratch)).transpose()?;
    let (test, progress) = (Test(test), Progress::new());
    let mut bisection = Bisection { subject, test, timeout, scratch, progress };
    let modules = bisection.try_extremes()?;
    let finding = bisection.search(&modules)?;
    let text = bisection.describe(&finding, &modules);
    drop(bisection);
    print(&text)
}

impl Bisection {
    fn attempt(&self, plan: &Plan, label: &str) -> Result<(Finished, Vec<Record>), Failure> {
        self.progress.0.set_message(format!("trying {label}"));
        let directory = self.scratch.directory("trial")?;
        plan.write(&directory).map_err(|error| Failure::io("write the plan", error))?;
        let mut test = match &self.subject {
            Some(subject) => self.test.command(&[&subject.optimize(&directory)?, &subject.copy]),
            None => self.test.command(&[]),
        };
        test.envs(self.subject.is_none().then_some((VARIABLE, &directory)));
        let finished = trial::run(&mut test, self.timeout)?;
        let verdict = match finished.ending {
            ending if ending.is_success() => "passes".to_owned(),
            ending if ending.is_undecided() => "cannot tell".to_owned(),
            ending => format!("fails ({ending})"),
        };
        self.progress.say(&format!("{label}: {verdict}"));
        self.progress.0.inc(1);
        let records = Record::read_all(&directory);
        Ok((finished, records.map_err(|error| Failure::io("read the records", error))?))
    }

    /// Checks that optimization is to blame, and returns what it does to each module.
    fn try_extremes(&mut self) -> Result<Vec<Record>, Failure> {
        let for_all = |others| Plan { limits: Default::default(), others };
        self.progress.0.set_length(u64::from(u64::BITS));
        let (none, _) = self.attempt(&for_all(0), "no optimization")?;
        let none = none.require_runnable()?;
        if !none.ending.is_success() {
            return Err(none.refusal("the test fails even with every optimization left out"));
        }
        self.timeout.get_or_insert(none.time * SLOWDOWN + GRACE);
        let (all, modules) = self.attempt(&for_all(UNLIMITED), "all optimizations")?;
        if modules.is_empty() {
            return Err(not_rebuilt("anything"));
        } else if all.ending.is_success() || all.ending.is_undecided() {
            return Err(all.refusal("the test does not fail with all optimizations"));
        }
        Ok(modules)
    }

    /// Returns the trial that ends with a change, and the record of that change's module.
    fn try_up_to(
        &self,
        (module, number): Change,
        modules: &[Record],
        label: &str,
    ) -> Result<(Finished, Record), Failure> {
        let whole = modules[..module].iter().map(|it| (it.key.clone(), UNLIMITED));
        let Record { key, name, .. } = &modules[module];
        let plan = Plan { limits: whole.chain([(key.clone(), number)]).collect(), others: 0 };
        let (finished, records) = self.attempt(&plan, label)?;
        match records.into_iter().find(|record| record.key == *key) {
            Some(record) => Ok((finished, record)),
            // A tool that the build makes and runs may have failed before the module's turn.
            None if !finished.ending.is_success() => Ok((finished, Record::default())),
            None => Err(not_rebuilt(&format!("{name} again as it was"))),
        }
    }

    fn search(&self, modules: &[Record]) -> Result<Finding, Failure> {
        let changes: Vec<Change> = (modules.iter().enumerate())
            .flat_map(|(module, record)| record.changes.iter().map(move |&number| (module, number)))
            .collect();
        let unsteady = || Failure::new(Blame::Input, "the test does not always give one answer");
        let total = changes.len();
        let attempt = |count: usize| {
            self.try_up_to(changes[count - 1], modules, &format!("{count} of {total} changes"))
        };
        // The test passes with `good` changes and fails with `bad`. `open` are the counts between.
        let (mut good, mut bad, mut record) = (0, total, None);
        let mut open: Vec<usize> = (1..total).collect();
        let mut undecided = 0;
        while !open.is_empty() {
            let left = u64::from(open.len().ilog2()) + 1;
            self.progress.0.set_length(self.progress.0.position() + left);
            // Counts at which the test cannot tell tend to be neighbours, so move well away.
            let count = open.remove(open.len() * [4, 2, 6, 1, 7, 3, 5][undecided % 7] / 8);
            match attempt(count)? {
                (finished, _) if finished.ending.is_undecided() => {
                    undecided += 1;
                    continue;
                }
                (finished, _) if finished.ending.is_success() => good = count,
                (_, failed) => (bad, record) = (count, Some(failed)),
            }
            undecided = 0;
            open.retain(|&count| good < count && count < bad);
        }
        let record = match record {
            Some(record) => record,
            None if total == 0 => return Err(unsteady()),
            None => {
                Some(attempt(bad)?).filter(|it| !it.0.ending.is_success()).ok_or_else(unsteady)?.1
            }
        };
        if record.last.is_none() {
            return Err(unsteady());
        }
        Ok(Finding { suspects: changes[good..bad].to_vec(), record })
    }

    fn describe(&self, Finding { suspects, record }: &Finding, modules: &[Record]) -> String {
        let (Some(&(_, number)), Some(last)) = (suspects.last(), &record.last) else {
            return String::new();
        };
        let name_of = |record: &Record| match &self.subject {
            Some(subject) => subject.name.display().to_string(),
            None => record.name.clone(),
        };
        let (culprit, name) = (last.describe(), name_of(record));
        let mut text = format!("The test first fails after {culprit} in {name}.\n");
        if let &[(module, first), _, ..] = &suspects[..] {
            let name = name_of(&modules[module]);
            text += &format!(
                "It cannot tell from execution {first} in {name} on, so the fault may be earlier.\n"
            );
        }
        let flag = if self.subject.is_some() { "" } else { "-Xlapidary " };
        text += &format!(
            "That is execution {number}: compare {flag}--bisect-limit={} with {flag}--bisect-limit={number}.\n\n",
            number - 1
        );
        if last.before == last.after {
            text += "It changes only attributes, metadata or debug information.\n";
        }
        text + &diff::between(&last.before, &last.after, super::colour::suits(&std::io::stdout()))
    }
}

fn not_rebuilt(what: &str) -> Failure {
    Failure::new(Blame::Input, format!("the test did not have Lapidary optimize {what}")).with_note(
        "it must build from scratch each time, as with `make -B`, and without a compiler cache",
    )
}
