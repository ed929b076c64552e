//! Loops, in order or with several iterations side by side.

use lapidary_ir::{Flags, IntPredicate, NewOp, Opcode, Type, Value};
use lapidary_transforms::edit::lanes;

use super::emitter::{Emitter, Vector};
use crate::program::{Loop, Step, Widening};

/// How a loop runs.
#[derive(Clone, Copy)]
pub(super) struct Gait {
    copies: u32,
    widening: Option<Widening>,
}

impl Gait {
    const PLAIN: Self = Self { copies: 1, widening: None };

    pub(super) fn lanes(self) -> u32 {
        self.widening.map_or(1, |it| it.lanes)
    }

    /// How many iterations it takes at once.
    pub(super) fn stride(self) -> i128 {
        (self.copies * self.lanes()).into()
    }
}

impl Emitter<'_> {
    pub(super) fn steps(&mut self, steps: &[Step]) {
        for stretch in
            steps.chunk_by(|first, second| matches!((first, second), (Step::Run(_), Step::Run(_))))
        {
            match &stretch[0] {
                Step::Run(_) => {
                    let runs: Vec<_> = crate::program::all_runs(stretch).collect();
                    self.together.runs(&runs).iter().for_each(|run| self.run(run));
                }
                Step::If(condition, then, otherwise) => {
                    let (condition, known) = (self.code.condition(condition), self.known.clone());
                    let mut open = self.code.open_if(condition);
                    self.steps(then);
                    if !otherwise.is_empty() {
                        (open, self.known) = (self.code.open_else(open), known);
                        self.steps(otherwise);
                    }
                    self.code.close_if(open);
                    self.known.clear();
                }
                Step::Loop(it) => {
                    let bounds = [&it.first, &it.last].map(|bound| self.code.expr(bound));
                    match it.sharing.zip(self.threads).filter(|_| self.together.entangled.is_none())
                    {
                        Some((sharing, threads)) => self.share(it, bounds, sharing, threads),
                        None => self.range(it, bounds, self.gait(it), it.count()),
                    }
                }
            }
        }
    }

    pub(super) fn gait(&self, it: &Loop) -> Gait {
        match it.jam {
            Some(jam) if jam.in_vectors => {
                let shape = self.shape.filter(|_| self.together.vector.is_none());
                let widening = shape.and_then(|shape| self.operations.widening(it, shape));
                widening.map_or(Gait::PLAIN, |it| Gait { copies: jam.copies, widening: Some(it) })
            }
            Some(jam) if it.can_jam() => Gait { copies: jam.copies, widening: None },
            _ => Gait::PLAIN,
        }
    }

    /// Runs the iterations within bounds, of which there are `count` if that is known.
    pub(super) fn range(
        &mut self,
        it: &Loop,
        [first, last]: [Value; 2],
        gait: Gait,
        count: Option<i128>,
    ) {
        let runs = self.at_most(first, last, count.map(|count| count > 0));
        self.when(runs, |emitter| {
            emitter.holding(it, |emitter| {
                if gait.stride() == 1 {
                    return emitter.repeat(it, [first, last], gait, count, false);
                }
                let (stride, code) = (gait.stride(), &mut emitter.code);
                let last_start = code.with_number(Opcode::SUB, last, stride - 1);
                let span = code.binary(Opcode::SUB, last, first);
                let total = code.with_number(Opcode::ADD, span, 1);
                let left = code.with_number(Opcode::UREM, total, stride);
                let rest = code.binary(Opcode::SUB, last, left);
                let rest = code.with_number(Opcode::ADD, rest, 1);
                let has_whole = emitter.at_most(first, last_start, count.map(|it| it >= stride));
                let wholes = count.map(|it| it / stride);
                emitter.when(has_whole, |e| e.repeat(it, [first, last_start], gait, wholes, false));
                let has_rest = emitter.at_most(rest, last, count.map(|it| it % stride != 0));
                emitter.when(has_rest, |emitter| {
                    let tail =
                        Gait { copies: 1, widening: gait.widening.filter(|it| it.has_masked_tail) };
                    let count = count.map(|it| (it % stride + tail.stride() - 1) / tail.stride());
                    let count = count.or((tail.stride() == stride).then_some(1));
                    emitter.repeat(it, [rest, last], tail, count, true);
                });
            });
        });
    }

    fn at_most(&mut self, left: Value, right: Value, known: Option<bool>) -> Value {
        match known {
            Some(true) => Value::TRUE,
            Some(false) => Value::FALSE,
            None => self.code.compare(IntPredicate::Sle, left, right),
        }
    }

    /// Writes the body once, in a loop unless it is known to run just once. A tail ends at `last`.
    fn repeat(
        &mut self,
        it: &Loop,
        [first, last]: [Value; 2],
        gait: Gait,
        count: Option<i128>,
        is_tail: bool,
    ) {
        let step = self.code.number(it.step * gait.stride());
        let open = (count != Some(1)).then(|| self.code.open_loop([first, last], step));
        let counter = open.as_ref().map_or(first, |open| open.counter);
        self.code.names.insert(it.iterator.clone(), counter);
        let outer = self.together.clone();
        if gait.stride() > 1 {
            self.together = outer.times(&it.iterator, gait.copies, gait.lanes());
            self.together.entangled.get_or_insert_with(|| it.entangled());
        }
        if let Some(Widening { lanes, .. }) = gait.widening {
            let mask = is_tail.then(|| self.lanes_up_to(counter, last, lanes));
            self.together.vector = Some(Vector { iterator: it.iterator.clone(), lanes, mask });
        }
        self.iteration(it, |emitter| match &it.body[..] {
            [Step::Loop(inner)] if gait.copies > 1 && !it.is_uniform() => {
                emitter.ragged(it, inner, gait.copies, &outer);
            }
            body => emitter.steps(body),
        });
        let is_final = is_tail || self.together.entangled.is_some();
        self.together = outer;
        self.code.names.remove(&it.iterator);
        if let Some(open) = open {
            self.code.close_loop(open, is_final);
        }
    }

    /// The mask of the lanes from `counter` on that are not past `last`.
    fn lanes_up_to(&mut self, counter: Value, last: Value, count: u32) -> Value {
        let (code, cx) = (&mut self.code, self.operations.cx);
        let ty = if count > 16 { Type::I8 } else { Type::I32 };
        let left = code.binary(Opcode::SUB, last, counter);
        let left = code.with_number(Opcode::SMIN, left, count.into());
        let left = code.op(Opcode::TRUNC, ty, &[left]);
        let numbers: Vec<Value> = (0..count).map(|lane| cx.uint(ty, lane.into())).collect();
        let operands =
            [cx.aggregate(lanes::vector_type(cx, ty, count), &numbers), code.splat(left, count)];
        let new = NewOp::new(Opcode::ICMP, lanes::vector_type(cx, Type::I1, count), &operands);
        code.build(new.flags(Flags::NONE.with_int_predicate(IntPredicate::Sle)))
    }

    /// Runs copies of a loop that differ in its bounds: side by side where all of them run, and
    /// one after another before and after that.
    fn ragged(&mut self, it: &Loop, inner: &Loop, copies: u32, alone: &super::emitter::Together) {
        let (start, mut common) = (self.code.names[&it.iterator], None);
        for copy in 0..copies {
            let counter = self.code.with_number(Opcode::ADD, start, copy.into());
            self.code.names.insert(it.iterator.clone(), counter);
            let [first, last] = [&inner.first, &inner.last].map(|bound| self.code.expr(bound));
            common = Some(common.map_or([first, last], |[low, high]: [Value; 2]| {
                [
                    self.code.binary(Opcode::SMAX, low, first),
                    self.code.binary(Opcode::SMIN, high, last),
                ]
            }));
        }
        let Some([low, high]) = common else { return };
        let before = self.code.with_number(Opcode::SUB, low, 1);
        let high = self.code.binary(Opcode::SMAX, high, before);
        let after = self.code.with_number(Opcode::ADD, high, 1);
        let together = self.together.clone();
        let border = |emitter: &mut Self, from: Option<Value>, to: Option<Value>| {
            let end = emitter.code.with_number(Opcode::ADD, start, i128::from(copies) - 1);
            let open = emitter.code.open_loop([start, end], emitter.code.number(1));
            emitter.code.names.insert(it.iterator.clone(), open.counter);
            let [first, last] = [&inner.first, &inner.last].map(|bound| emitter.code.expr(bound));
            let first = from.map_or(first, |from| emitter.code.binary(Opcode::SMAX, first, from));
            let last = to.map_or(last, |to| emitter.code.binary(Opcode::SMIN, last, to));
            emitter.known.clear();
            emitter.together = alone.clone();
            emitter.together.entangled.clone_from(&together.entangled);
            emitter.range(inner, [first, last], Gait::PLAIN, None);
            emitter.code.close_loop(open, true);
            emitter.known.clear();
        };
        if inner.first.mentions(&it.iterator) {
            border(self, None, Some(before));
        }
        self.together = together.clone();
        self.code.names.insert(it.iterator.clone(), start);
        self.range(inner, [low, high], self.gait(inner), None);
        if inner.last.mentions(&it.iterator) {
            border(self, Some(after), None);
        }
        self.together = together;
    }
}
