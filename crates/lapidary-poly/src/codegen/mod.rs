//! The passes that turn a model into new loops, and write those as IR.

pub(crate) mod code;
mod emitter;
mod holding;
mod loops;
mod memory;
mod outline;
mod squares;
mod structured;
mod temporaries;
mod threads;
mod values;
mod wavefront;

use lapidary_ir::Type;
use lapidary_isl::{Binary, Expr};
use lapidary_pass::{Pass, PassResult, Passes, pass};
use lapidary_transforms::edit::intrinsics::Aligned;

use self::code::Code;
use self::emitter::{Cell, Emitter};
use crate::detect::Region;
use crate::machine::Machine;
use crate::model::{ArrayId, Invariant};
use crate::program::{
    LEAST_SHARED_WORK, Operations, Program, Reference, Step, all_loops, all_runs,
};
use crate::{ScopContext, ScopUnit};

/// How many choices of one statement may need a branch.
const MOST_BRANCHES: usize = 8;

pub(crate) fn register(passes: &mut Passes) {
    passes.add(BuildLoops::default);
    passes.add(GenerateCode::default);
}

pass! {
    /// Works out the loops that run a polyhedral model in its chosen order.
    pub struct BuildLoops("ast", "polly-ast") {
        /// How many operations isl may take for one region.
        budget: u64 = 3_000_000,
        /// Whether to print the loops, as C-like text.
        print: bool = false,
    }
    const LOOPS = "Loops laid out";
}

impl Pass<ScopUnit> for BuildLoops {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let Some(program) = unit.program(cx, self.budget) else { return Ok(()) };
        cx.add(LOOPS, all_loops(&program.steps).count());
        if self.print {
            let (scop, symbols) = (unit.scop(), cx.symbols());
            let (function, text) =
                (symbols.display_name(cx.function()), program.print(scop, &unit.body, symbols));
            cx.print(&format!("loops of {} in {function}:\n{text}", scop.name));
        }
        Ok(())
    }
}

impl ScopUnit {
    /// The loops that `plan` chose, or else those of the schedule. Without any, the region is abandoned.
    fn program(&mut self, cx: &mut ScopContext, budget: u64) -> Option<Program> {
        if self.program.is_none() {
            let scop = self.scop();
            match scop.isl.within(budget, || Program::of_schedule(scop, &scop.order())) {
                Ok(program) => self.program = Some(program),
                Err(error) => self.abandon(cx, error),
            }
        }
        self.program.clone()
    }
}

pass! {
    /// Writes the loops of a polyhedral model, behind a test that falls back on the old ones.
    pub struct GenerateCode("codegen", "polly-codegen") {}
    const REGIONS = "Regions given new loops";
    const VECTOR = "Loops written in vectors";
    const JAMMED = "Loops unrolled and jammed";
    const SHARED = "Loops shared among threads";
}

impl Pass<ScopUnit> for GenerateCode {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let Some(program) = unit.program(cx, BuildLoops::default().budget) else { return Ok(()) };
        if let Err(reason) = generate(unit, cx, &program) {
            unit.abandon(cx, reason);
            return Ok(());
        }
        cx.count(REGIONS);
        for it in all_loops(&program.steps) {
            it.jam.iter().for_each(|jam| cx.count(if jam.in_vectors { VECTOR } else { JAMMED }));
            it.sharing.iter().for_each(|_| cx.count(SHARED));
        }
        let symbols = cx.symbols();
        cx.detailed_remark(&unit.body, unit.anchor, || {
            let changes = match &program.changes[..] {
                [] if unit.scop().schedule.is_some() => "rescheduled".to_owned(),
                [] => "in the same order".to_owned(),
                changes => changes.join("; "),
            };
            let text = program.print(unit.scop(), &unit.body, symbols);
            (format!("new loops: {changes}"), unit.details().with_text("new loops", text))
        });
        unit.finish();
        Ok(())
    }
}

fn generate(unit: &mut ScopUnit, cx: &mut ScopContext, program: &Program) -> Result<(), String> {
    let (machine, symbols) = (Machine::of(cx, &unit.body), cx.symbols());
    let operations = Operations::of(unit.scop(), &unit.body, symbols);
    let is_threaded = all_loops(&program.steps).any(|it| it.sharing.is_some());
    if !program.check_range() {
        return Err("its bounds are too large to compute".to_owned());
    }
    if all_runs(&program.steps).any(|run| operations.branches(run) > MOST_BRANCHES) {
        return Err("a statement in it has too many conditions".to_owned());
    }
    if is_threaded && !machine.has_threads || !program.temporaries.is_empty() && !machine.is_hosted
    {
        return Err("it would need memory or threads, and has no C library".to_owned());
    }
    if let Region::Ops(ops) = unit.region.clone() {
        structured::generate(unit, cx, &operations, program, &ops);
        return Ok(());
    }
    let has_size = |it: &Invariant| operations.cx.layout(it.ty).is_some();
    if (is_threaded || program.is_wide) && !operations.scop.invariants.iter().all(has_size) {
        return Err("it uses a value whose size is not fixed".to_owned());
    }
    let versioned = unit.version(cx, program)?;
    let mut code = Code::before(unit.body.take(), symbols, versioned.end);
    let parameters = operations.scop.parameters.iter();
    code.names = parameters.map(|it| (it.name.clone(), versioned.invariants[it.value.0])).collect();
    let (buffers, cells, known, together) = Default::default();
    let mut emitter = Emitter {
        code,
        operations: &operations,
        function: cx.function(),
        shape: machine.usual,
        invariants: versioned.invariants,
        buffers,
        threads: None,
        shared_work: program.shared_work.unwrap_or(LEAST_SHARED_WORK),
        cells,
        known,
        together,
    };
    let (arrays, slots): (Vec<_>, Vec<_>) = versioned.results.into_iter().unzip();
    let small = program.otherwise.as_ref().map(|(is_large, steps)| {
        let is_small = emitter.code.condition(&is_large.clone().with(Binary::Eq, Expr::Int(0)));
        let open = emitter.code.open_if(is_small);
        emitter.program(steps, &arrays, &slots);
        emitter.known.clear();
        emitter.code.open_else(open)
    });
    emitter.threads = is_threaded.then(|| emitter.count_threads());
    let memory = emitter.allocate(&program.temporaries, versioned.fallback);
    // A function has one width of vectors, and a pass cannot change that of the one that it is in.
    if program.is_wide {
        emitter.shape = machine.widest;
        emitter.cells.clear();
        let [function, frame] = emitter
            .outline("loops", &slots, |it, slots| it.program(&program.steps, &arrays, slots));
        emitter.code.call_value(function, &[frame]);
    } else {
        emitter.program(&program.steps, &arrays, &slots);
    }
    memory.into_iter().for_each(|memory| _ = emitter.code.call("free", Type::VOID, &[memory]));
    small.into_iter().for_each(|open| emitter.code.close_if(open));
    unit.body = emitter.code.body;
    Ok(())
}

impl Emitter<'_> {
    /// Writes all the loops, and then the last values of some scalars to their slots.
    fn program(&mut self, steps: &[Step], scalars: &[ArrayId], slots: &[lapidary_ir::Value]) {
        let scop = &self.operations.scop;

        for (position, array) in scop.arrays.iter().enumerate() {
            if array.is_own() && array.rank() == 0 {
                let slot = self.code.slots(array.element, 1);
                self.cells.insert(
                    Reference::scalar(ArrayId(position)),
                    Cell::Variable(slot, array.element),
                );
            }
        }
        self.steps(steps);
        for (&array, &address) in scalars.iter().zip(slots) {
            let value = self.read(&Reference::scalar(array), None);
            let align = self.code.cx.layout(scop[array].element).map_or(1, |it| it.align);
            self.code.store(value, Aligned { address, align });
        }
    }
}
