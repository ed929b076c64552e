//! The check that a function after a transformation refines the one before.
//!
//! The original runs first, on made-up input, and leaves a trace of what the outside can see:
//! calls of unknown functions, volatile accesses and its end, each with the memory visible then.
//! The new function then has to show the same, and the outside answers it as it did before.

mod inputs;
mod limits;
mod refine;
mod trace;
mod unknown;

use std::fmt;

pub(crate) use inputs::Inputs;
use lapidary_ir::{Int, Symbol};
pub(crate) use trace::Observer;

use self::trace::Action;
use crate::data::Data;
use crate::datum::Datum;
use crate::machine::{Machine, Outside, Program};
use crate::stop::{Step, Stop, malformed};
use crate::world::World;

/// The check stops early once a function has agreed on so many inputs, in so many steps.
const ENOUGH_INPUTS: usize = 14;
const ENOUGH_STEPS: u64 = 3_000;
/// What it costs to start a run, in steps.
const STEPS_TO_START: u64 = 16;
/// How many inputs are tried at most.
const MAX_INPUTS: u64 = 140;
/// The budget of one run of the original, and of all its runs together.
const STEPS_PER_RUN: u64 = 25_000;
const STEPS_PER_FUNCTION: u64 = 75_000;
/// How many times as many steps as the original the new function may take.
const SLOWDOWN: u64 = 200;
const MAX_STEPS_AFTER: u64 = 1 << 20;
/// The most combinations of arguments that are tried one by one.
const MAX_COMBINATIONS: u128 = 1 << 17;

/// One function in two versions of a program, which share a context.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// The original.
    pub before: Program<'a>,
    /// What a transformation made of it.
    pub after: Program<'a>,
    /// The function to call in both.
    pub function: Symbol,
    /// Whether the transformation knew all uses of internal variables. They then start from their
    /// initializers, and the function is called twice, to show what the first call left in them.
    pub sees_whole_module: bool,
}

/// What a [`Comparison`] found.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// The new function did only what the original allows. These functions of the original ran.
    Refines(Vec<Symbol>),
    /// It did something else.
    Differs(Counterexample),
    /// No input told, for this reason.
    Unjudged(Obstacle),
}

/// Why a function could not be judged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Obstacle {
    /// The original is undefined on every input that was tried.
    Undefined,
    /// The budget of steps ran out.
    OutOfSteps,
    /// The interpreter cannot run something in it.
    Unsupported,
    /// The two differ only where the original may behave in several ways.
    Unsure,
    /// It cannot be compared by itself, as when its signature has changed, and no caller ran it.
    Unreached,
}

/// An input on which the new function does not refine the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The call, and what it found in memory.
    pub input: String,
    /// What the original does.
    pub before: String,
    /// What the new function does in its place.
    pub after: String,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "input:  {}\nbefore: {}\nafter:  {}", self.input, self.before, self.after)
    }
}

/// What one input showed.
enum Finding {
    /// The two agree, and a difference would have been an error if `surely`.
    Agree {
        entered: Vec<Symbol>,
        surely: bool,
    },
    Differ(Counterexample),
    Nothing(Obstacle),
}

impl<'a> Comparison<'a> {
    /// A comparison that assumes nothing of the module's variables.
    pub fn new(before: Program<'a>, after: Program<'a>, function: Symbol) -> Self {
        Self { before, after, function, sees_whole_module: false }
    }

    /// Compares the two on inputs that depend on the original alone.
    pub fn on_seeded_inputs(&self) -> Verdict {
        let numbers = inputs::numbers_in(self.before, self.function);
        let (mut steps, mut telling) = (0, 0);
        self.judge((0..MAX_INPUTS).map_while(|seed| {
            let goes_on =
                steps < STEPS_PER_FUNCTION && (telling < ENOUGH_INPUTS || steps < ENOUGH_STEPS);
            let finding = goes_on
                .then(|| self.try_input(Inputs::new(seed, numbers.clone()), None, &mut steps))?;
            telling += usize::from(matches!(finding, Finding::Agree { surely: true, .. }));
            Some(finding)
        }))
    }

    /// Compares the two on every combination of arguments, poison included. Gives `None` unless
    /// all parameters are integers, and narrow enough for that.
    pub fn on_every_input(&self) -> Option<Verdict> {
        let cx = self.before.symbols.cx();
        let params = &cx.function_type(self.before.symbols[self.function].ty)?.params;
        let widths: Vec<u32> = params.iter().map(|&ty| cx.int_width(ty)).collect::<Option<_>>()?;
        let choices = |width: u32| Some(1u128.checked_shl(width)? + 1);
        let count =
            widths.iter().try_fold(1u128, |count, &width| count.checked_mul(choices(width)?));
        let combination = |mut rest: u128| {
            let argument = |&width: &u32| {
                let choice = rest % ((1 << width) + 1);
                rest /= (1 << width) + 1;
                if choice >> width == 0 { Int::new(width, choice).into() } else { Datum::Poison }
            };
            self.try_input(Inputs::default(), Some(widths.iter().map(argument).collect()), &mut 0)
        };
        Some(self.judge((0..count.filter(|&count| count <= MAX_COMBINATIONS)?).map(combination)))
    }

    fn judge(&self, findings: impl Iterator<Item = Finding>) -> Verdict {
        if self.before.symbols[self.function].ty != self.after.symbols[self.function].ty {
            return Verdict::Unjudged(Obstacle::Unreached);
        }
        let (mut ran, mut is_sure, mut obstacle) = (Vec::new(), false, Obstacle::Undefined);
        for finding in findings {
            match finding {
                Finding::Differ(counterexample) => return Verdict::Differs(counterexample),
                Finding::Nothing(reason) => obstacle = obstacle.max(reason),
                Finding::Agree { entered, surely } => {
                    is_sure |= surely;
                    ran.extend(entered);
                }
            }
        }
        ran.sort_unstable_by_key(|&symbol| lapidary_ir::Handle::index(symbol));
        ran.dedup();
        match is_sure || (!ran.is_empty() && obstacle != Obstacle::Unsure) {
            true => Verdict::Refines(ran),
            false => Verdict::Unjudged(obstacle),
        }
    }

    fn try_input(&self, inputs: Inputs, args: Option<Data>, steps: &mut u64) -> Finding {
        let observer = Outside::Observer(Box::new(Observer::new(self.sees_whole_module)));
        let mut before = Machine::new(self.before, World::new(inputs), observer, STEPS_PER_RUN);
        let Ok(args) = args.map_or_else(|| before.make_up_arguments(self.function), Ok) else {
            return Finding::Nothing(Obstacle::Unsupported);
        };
        let obstacle = match self.run(&mut before, &args) {
            Stop::Undefined(_) | Stop::Halted => Obstacle::Undefined,
            Stop::OutOfSteps => Obstacle::OutOfSteps,
            _ => Obstacle::Unsupported,
        };
        let spent = STEPS_PER_RUN - before.steps_left;
        *steps += spent + STEPS_TO_START;
        let (world, Outside::Observer(mut observer)) = (before.world, before.outside) else {
            return Finding::Nothing(Obstacle::Unsupported);
        };
        if !observer.start_replay(self.before.symbols) {
            return Finding::Nothing(obstacle);
        }
        let budget = spent * SLOWDOWN + STEPS_PER_RUN;
        let mut after = Machine::new(
            self.after,
            world,
            Outside::Observer(observer),
            budget.min(MAX_STEPS_AFTER),
        );
        // Another choice than the original's, so that a new dependence on `undef` shows.
        after.undef_byte = 0xa5;
        let stop = self.run(&mut after, &args);
        let Ok(observer) = after.observer() else { return Finding::Nothing(Obstacle::Unsupported) };
        let is_owed = observer.is_next_owed();
        let instead = match (observer.difference.take(), stop) {
            (Some(difference), _) => difference,
            (None, Stop::Halted) if obstacle == Obstacle::Unsupported => {
                return Finding::Nothing(obstacle);
            }
            (None, Stop::Halted) => {
                return Finding::Agree { entered: observer.entered(), surely: observer.is_sure() };
            }
            (None, stop @ Stop::Undefined(_)) => (after.describe_next(), stop.to_string()),
            (None, Stop::OutOfSteps) if budget <= MAX_STEPS_AFTER => {
                (after.describe_next(), format!("is still running after {budget} steps"))
            }
            (None, Stop::OutOfSteps) => return Finding::Nothing(Obstacle::OutOfSteps),
            (None, _) => return Finding::Nothing(Obstacle::Unsupported),
        };
        if !is_owed {
            return Finding::Nothing(Obstacle::Unsure);
        }
        let input = after.describe_input(self.function, &args);
        Finding::Differ(Counterexample { input, before: instead.0, after: instead.1 })
    }

    /// Calls the function until something stops that. [`Stop::Halted`] is the end of the trace.
    fn run(&self, machine: &mut Machine, args: &Data) -> Stop {
        let mut call = || -> Step {
            let types = &machine
                .cx
                .function_type(machine.program.symbols[self.function].ty)
                .ok_or_else(malformed)?
                .results;
            let callee = machine.address_of(self.function)?;
            let (action, results) = match machine.run(callee.into(), args.clone()) {
                Ok(results) => (Action::Return, results),
                Err(Stop::Unwound) => (Action::Unwind, Data::new()),
                Err(Stop::Abort(_)) => (Action::Abort, Data::new()),
                Err(stop) => return Err(stop),
            };
            machine.observe_end(
                action,
                self.function,
                args,
                types.iter().copied().zip(results).collect(),
            )
        };
        let calls = 1 + usize::from(self.sees_whole_module);
        (0..calls).try_for_each(|_| call()).err().unwrap_or(Stop::Halted)
    }
}
