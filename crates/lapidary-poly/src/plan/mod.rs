//! Chooses the loops for a model, by strides, reuse, trip counts and the processor.
//!
//! From the outside in, it distributes the statements as far as their dependences allow, fuses
//! again those that share data, and picks a loop for each group. Products are cut out and packed,
//! and stencils tiled in time. On the way back out it picks the loops to widen and to jam.
//!
//! No floating-point operation changes its operands, so results stay the same to the bit.

mod axis;
mod bounds;
mod contract;
mod edges;
mod expand;
mod fusion;
mod lengths;
mod marks;
mod nest;
mod order;
mod packing;
mod part;
mod product;
mod size;
mod snapshots;
mod solver;
mod strides;
mod strips;
mod threads;
mod time;

use lapidary_ir::{Body, Opcode, Symbols, VectorShape};
use lapidary_isl::Result;
use lapidary_pass::{Pass, PassResult, pass};

use self::contract::{Remains, contract};
use self::expand::Expansion;
use self::lengths::Lengths;
use self::part::Part;
use self::size::Size;
use self::solver::Solver;
use crate::machine::Machine;
use crate::model::{ArrayId, Scop};
use crate::program::{Linear, Operations, Program, Step, Temporary, temporaries_of};
use crate::{ScopContext, ScopUnit};

/// Constraints on the parameters with larger numbers say too little to be worth their cost.
const LARGEST_USEFUL_BOUND: i128 = 1 << 20;

pass! {
    /// Chooses order, tiles, vectors and copies for the loops of a polyhedral model, by a cost model.
    pub struct PlanLoops("plan") {
        /// Whether to share loops among threads.
        parallel: bool = false,
        /// Whether to make tiles and thresholds tiny, so that a test on small arrays takes every path.
        miniature: bool = false,
        /// How many operations isl may take for one region.
        budget: u64 = 3_000_000,
    }
    const PLANNED = "Regions planned";
    const LEFT = "Regions in which nothing would gain";
}

impl Pass<ScopUnit> for PlanLoops {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        if unit.scop().schedule.is_some() {
            return Ok(());
        }
        let (machine, scop) = (Machine::of(cx, &unit.body), unit.scop());
        match scop.isl.within(self.budget, || self.plan(scop, &unit.body, cx.symbols(), machine)) {
            Ok((_, program)) if program.changes.is_empty() => {
                cx.count(LEFT);
                unit.abandon(cx, "its loops are in their best order already");
            }
            Ok((scop, program)) => {
                cx.count(PLANNED);
                *unit.edit() = scop;
                unit.program = Some(program);
            }
            Err(error) => unit.abandon(cx, error),
        }
        Ok(())
    }
}

impl PlanLoops {
    /// The model with the arrays that its new loops need, and those loops.
    fn plan(
        &self,
        scop: &Scop,
        body: &Body,
        symbols: &Symbols,
        machine: Machine,
    ) -> Result<(Scop, Program)> {
        let context =
            part::constraints_of(&scop.context.simple_hull().remove_divs())?.unwrap_or_default();
        let known: Vec<_> =
            context.into_iter().filter(|it| it.constant.abs() < LARGEST_USEFUL_BOUND).collect();
        let (solver, gatherings) =
            (Solver::new(&scop.isl, self.budget / 20), edges::gatherings(scop, body)?);
        let mut large = Planner {
            operations: Operations::of(scop, body, symbols),
            gatherings: &gatherings,
            solver: &solver,
            machine,
            lengths: if self.miniature { Lengths::MINIATURE } else { Lengths::USUAL },
            shape: machine.widest,
            effort: if machine.is_hosted { Effort::Full } else { Effort::Light },
            has_rounds: false,
            has_pivot: false,
            has_parallel_core: false,
            may_share: self.parallel && machine.has_threads,
            is_shared: false,
            known,
            iterators: Vec::new(),
            expansions: Vec::new(),
            buffers: Vec::new(),
            packed: Vec::new(),
            changes: Vec::new(),
        };
        let (parts, unplanned) = (large.parts()?, large.clone());
        let mut program = large.program(&parts)?;
        let of_model = temporaries_of(scop)?;
        let size = if program.changes.is_empty() { Size::Large } else { large.size(&parts)? };
        let operations = large.operations;
        let mut small = Planner {
            operations,
            shape: machine.usual,
            effort: Effort::Light,
            may_share: false,
            ..unplanned
        };
        match size {
            Size::Large => {}
            Size::Small => program = small.small_program(&parts)?,
            // These need memory at any size.
            Size::LargeIf(is_large) if !of_model.is_empty() => program.pays_if = Some(is_large),
            Size::LargeIf(is_large) => match small.small_program(&parts)? {
                Program { changes, .. } if changes.is_empty() && !small.has_parallel_core => {
                    program.pays_if = Some(is_large)
                }
                Program { steps, pays_if, leaves_tiny, .. } => {
                    program.leaves_tiny = leaves_tiny;
                    (program.otherwise, program.pays_if) = (Some((is_large, steps)), pays_if)
                }
            },
        }
        program.temporaries.extend(of_model);
        Ok((small.operations.scop, program))
    }
}

/// How much the loops may spend on getting started.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    /// They take one iteration at a time.
    Plain,
    /// They do without tiles and memory of their own.
    Light,
    Full,
}

/// What is known at the place in the new loops that is being planned.
#[derive(Clone)]
struct Planner<'a> {
    operations: Operations<'a>,
    /// For each statement, the operation with which its instances gather in any order.
    gatherings: &'a [Option<Opcode>],
    solver: &'a Solver,
    machine: Machine,
    lengths: Lengths,
    shape: Option<VectorShape>,
    effort: Effort,
    /// Whether some loops read what they wrote in the last iteration of a loop around them.
    has_rounds: bool,
    /// Whether a loop is parallel but for one iteration.
    has_pivot: bool,
    /// Whether an innermost loop of a deepest statement is parallel.
    has_parallel_core: bool,
    may_share: bool,
    /// Whether threads share a loop around this place.
    is_shared: bool,
    /// Sums of parameters and iterators that are not negative here.
    known: Vec<Linear>,
    iterators: Vec<String>,
    expansions: Vec<Expansion>,
    /// The arrays that hold copies, each with its purpose.
    buffers: Vec<(String, Temporary)>,
    /// The statements that are packed, with the counters of their products.
    packed: Vec<(usize, String)>,
    changes: Vec<String>,
}

impl Planner<'_> {
    fn note(&mut self, change: &str) {
        if !self.changes.iter().any(|it| it == change) {
            self.changes.push(change.to_owned());
        }
    }

    /// The loops of the source around a part.
    fn source_loops(&self, part: &Part) -> &[usize] {
        &self.operations.scop.statements[part.run.statement].loops
    }

    /// The instances of the model.
    fn parts(&self) -> Result<Vec<Part>> {
        let mut alive = Vec::new();
        for mut part in Part::all_of(&self.operations.scop)? {
            part.settle();
            if !self.solver.is_empty(&self.system(&part.constraints)?)? {
                alive.push(Part { constraints: self.essential(part.constraints.clone())?, ..part });
            }
        }
        Ok(alive)
    }

    /// The loops for small sizes. Where rounds follow each other, the tiniest get no vectors, which
    /// would only wait for the stores of the last round.
    fn small_program(&mut self, parts: &[Part]) -> Result<Program> {
        let unplanned = self.clone();
        let mut program = self.program(parts)?;
        if !self.has_rounds || program.changes.is_empty() {
            return Ok(program);
        }
        let (operations, has_parallel_core) = (self.operations.clone(), self.has_pivot);
        *self = Self { operations, effort: Effort::Plain, has_parallel_core, ..unplanned };
        let plain = self.program(parts)?;
        // The old loops need no entry test, and are as plain if the vectorizer cannot take them.
        let keeps_old = !self.has_parallel_core;
        match self.exceeds(parts, self.lengths.tiny[usize::from(keeps_old)])? {
            Size::Large => {}
            Size::Small if keeps_old => program.changes.clear(),
            Size::Small => program.steps = plain.steps,
            Size::LargeIf(is_light) if keeps_old => {
                (program.pays_if, program.leaves_tiny) = (Some(is_light), true)
            }
            Size::LargeIf(is_light) => {
                program.steps = vec![Step::If(is_light, program.steps, plain.steps)]
            }
        }
        Ok(program)
    }

    fn program(&mut self, parts: &[Part]) -> Result<Program> {
        let mut scratch: Vec<ArrayId> = parts.iter().map(|part| part.run.write.array).collect();
        scratch.sort();
        scratch.dedup();
        let unplanned = self.clone();
        loop {
            match self.attempt(parts.to_vec(), &scratch)? {
                Ok(program) => return Ok(program),
                Err(too_large) => scratch.retain(|it| !too_large.contains(it)),
            }
            self.clone_from(&unplanned);
        }
    }

    /// The new loops, or the arrays among `scratch` that they would expand too far.
    fn attempt(
        &mut self,
        mut parts: Vec<Part>,
        scratch: &[ArrayId],
    ) -> Result<std::result::Result<Program, Vec<ArrayId>>> {
        scratch.iter().try_for_each(|&array| self.expand(&mut parts, array))?;
        let nest = self.connect(parts)?;
        let mut steps = self.arrange(nest)?;
        let (mut temporaries, mut too_large) = (Vec::new(), Vec::new());
        for expansion in &self.expansions {
            match contract(&mut steps, expansion) {
                Remains::Registers => {}
                Remains::Memory(temporary) if self.effort == Effort::Full => {
                    temporaries.push(temporary)
                }
                _ => too_large.push(expansion.original),
            }
        }
        if !too_large.is_empty() {
            return Ok(Err(too_large));
        }
        if !temporaries.is_empty() {
            self.note("temporaries expanded");
        }
        if crate::program::all_loops(&steps).any(|it| it.sharing.is_some()) {
            self.note("shared among threads");
        }
        temporaries.extend(self.buffers.drain(..).map(|it| it.1));
        let (is_wide, changes) =
            (self.shape != self.machine.usual, std::mem::take(&mut self.changes));
        Ok(Ok(Program {
            steps,
            temporaries,
            is_wide,
            changes,
            shared_work: Some(self.lengths.shared_work),
            ..Program::default()
        }))
    }
}
