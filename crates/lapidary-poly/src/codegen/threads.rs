//! Shares the iterations of a loop among the threads of the OpenMP runtime.
//!
//! libgomp and libomp both have these entry points.

use lapidary_ir::{IntPredicate, Opcode, Type, Value};

use super::emitter::Emitter;
use super::wavefront;
use crate::program::{Loop, Sharing, Step};

/// The most threads that are started.
const MOST_THREADS: i128 = 1024;

/// The one that runs the code, and how many there are.
#[derive(Clone, Copy)]
pub(super) struct Team {
    pub(super) own: Value,
    pub(super) size: Value,
}

impl Emitter<'_> {
    fn ask_runtime(&mut self, name: &str) -> Value {
        let answer = self.code.call(name, Type::I32, &[]);
        self.code.op(Opcode::ZEXT, Type::I64, &[answer])
    }

    /// How many threads a team may have.
    pub(super) fn count_threads(&mut self) -> Value {
        let most = self.ask_runtime("omp_get_max_threads");
        self.code.with_number(Opcode::SMIN, most, MOST_THREADS)
    }

    /// Roughly how many statement instances these steps run, judging each loop by its middle.
    fn work(&mut self, steps: &[Step]) -> Value {
        steps.iter().fold(self.code.number(0), |total, step| {
            let work = match step {
                Step::Run(_) => self.code.number(1),
                Step::If(_, then, _) => self.work(then),
                Step::Loop(it) => {
                    let [first, last] = [&it.first, &it.last].map(|bound| self.code.expr(bound));
                    let span = self.code.binary(Opcode::SUB, last, first);
                    let span = self.code.with_number(Opcode::SMAX, span, 0);
                    let half = self.code.with_number(Opcode::LSHR, span, 1);
                    let middle = self.code.binary(Opcode::ADD, first, half);
                    self.code.names.insert(it.iterator.clone(), middle);
                    let each = self.work(&it.body);
                    self.code.names.remove(&it.iterator);
                    let lanes = self.gait(it).lanes();
                    let count =
                        self.code.with_number(Opcode::UDIV, span, it.step * i128::from(lanes));
                    let count = self.code.with_number(Opcode::ADD, count, 1);
                    let count = self.code.with_number(Opcode::SMIN, count, self.shared_work);
                    self.code.binary(Opcode::MUL, count, each)
                }
            };
            let total = self.code.binary(Opcode::ADD, total, work);
            self.code.with_number(Opcode::SMIN, total, self.shared_work)
        })
    }

    pub(super) fn share(
        &mut self,
        it: &Loop,
        bounds: [Value; 2],
        sharing: Sharing,
        threads: Value,
    ) {
        let work = self.work(&[Loop::clone(it).into()]);
        let is_small =
            self.code.compare(IntPredicate::Slt, work, self.code.number(self.shared_work));
        let has_one = self.code.compare(IntPredicate::Sle, threads, self.code.number(1));
        let runs_once = self.code.compare(IntPredicate::Eq, bounds[0], bounds[1]);
        let is_short = self.code.op(Opcode::OR, Type::I1, &[is_small, runs_once]);
        let is_alone = self.code.op(Opcode::OR, Type::I1, &[is_short, has_one]);
        let runs = self.code.compare(IntPredicate::Sle, bounds[0], bounds[1]);
        self.when(runs, |emitter| {
            let (mut passed, mut threads) = (vec![bounds[0], bounds[1], is_alone], threads);
            if sharing == Sharing::Wavefront {
                threads = emitter.code.with_number(Opcode::SMIN, threads, wavefront::MOST_THREADS);
                passed.push(emitter.new_board(it, bounds[0], threads));
            }
            let [worker, frame] = emitter.outline("threads", &passed, |emitter, passed| {
                let (team, bounds) = (emitter.join(passed[2]), [passed[0], passed[1]]);
                match (sharing, &it.body[..]) {
                    (Sharing::Wavefront, [Step::Loop(inner)]) => {
                        emitter.wavefront([it, inner], bounds, team, passed[3])
                    }
                    _ => emitter.take_share(it, bounds, sharing, team),
                }
            });
            let code = &mut emitter.code;
            let open = code.open_if(is_alone);
            code.call_value(worker, &[frame]);
            let open = code.open_else(open);
            let threads = code.op(Opcode::TRUNC, Type::I32, &[threads]);
            code.call(
                "GOMP_parallel",
                Type::VOID,
                &[worker, frame, threads, code.cx.zero(Type::I32)],
            );
            code.close_if(open);
        });
    }

    /// Finds this thread's place in the team, and its own buffers.
    fn join(&mut self, is_alone: Value) -> Team {
        let slots = [0, 1].map(|alone| self.code.variable(self.code.number(alone)));
        let open = self.code.open_if(is_alone);
        let open = self.code.open_else(open);
        for (slot, name) in slots.into_iter().zip(["omp_get_thread_num", "omp_get_num_threads"]) {
            let answer = self.ask_runtime(name);
            self.code.store(answer, slot);
        }
        self.code.close_if(open);
        let [own, size] = slots.map(|slot| self.code.load(Type::I64, slot));
        for buffer in self.buffers.values_mut() {
            let skipped = self.code.binary(Opcode::MUL, own, buffer.thread_stride);
            buffer.origin = self.code.binary(Opcode::GEP, buffer.origin, skipped);
        }
        self.threads = None;
        Team { own, size }
    }

    /// Runs this thread's pieces of a parallel loop.
    fn take_share(&mut self, it: &Loop, [first, last]: [Value; 2], sharing: Sharing, team: Team) {
        let (gait, code) = (self.gait(it), &mut self.code);
        let (unit, span) = (it.step * gait.stride(), code.binary(Opcode::SUB, last, first));
        // A few turns each even out a triangle, and still keep threads off each other's cache lines.
        let turns = if sharing == Sharing::Stretches { 1 } else { 32 };
        let pieces = code.with_number(Opcode::MUL, team.size, turns * unit);
        let units = code.binary(Opcode::UDIV, span, pieces);
        let units = code.with_number(Opcode::ADD, units, 1);
        let length = code.with_number(Opcode::MUL, units, unit);
        let [skipped, round] = [team.own, team.size].map(|it| code.binary(Opcode::MUL, it, length));
        let start = code.binary(Opcode::ADD, first, skipped);
        let runs = code.compare(IntPredicate::Sle, start, last);
        self.when(runs, |emitter| {
            let open = emitter.code.open_loop([start, last], round);
            let past = emitter.code.binary(Opcode::ADD, open.counter, length);
            let end = emitter.code.with_number(Opcode::SUB, past, 1);
            let end = emitter.code.binary(Opcode::SMIN, end, last);
            emitter.range(it, [open.counter, end], gait, None);
            emitter.code.close_loop(open, true);
        });
    }
}
