//! Loops, in order or with several iterations side by side.

use lapidary_ir::{Flags, IntPredicate, NewOp, Opcode, Type, Value};
use lapidary_transforms::edit::lanes;

use super::emitter::{Emitter, Together, Vector};
use crate::machine::LINE;
use crate::program::{Jam, Loop, Step, Walk, Widening, all_runs};

/// How many vectors make a loop worth aligning. Its masked first one waits for the row before.
const LEAST_ALIGNED: i128 = 12;

/// The largest body of a vector loop that is unrolled, and the fewest iterations.
const MOST_UNROLLED_NODES: usize = 8;
const LEAST_UNROLLED: i128 = 64;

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
                    let runs: Vec<_> = all_runs(stretch).collect();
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
                    it.prefetched.iter().for_each(|element| self.prefetch(element));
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
                let copies = if jam == Jam::vectors(1) { self.unrolling(it) } else { jam.copies };
                widening.map_or(Gait::PLAIN, |it| Gait { copies, widening: Some(it) })
            }
            Some(jam) if it.can_jam() => Gait { copies: jam.copies, widening: None },
            None => Gait { copies: self.square_side(it).unwrap_or(1), widening: None },
            _ => Gait::PLAIN,
        }
    }

    /// How many vectors a loop takes at once, so that its test is no large part of it.
    fn unrolling(&self, it: &Loop) -> u32 {
        let is_alone = self.together.entangled.is_none() && it.is_straight();
        let nodes: usize = all_runs(&it.body).map(|run| self.operations.nodes(run).count()).sum();
        let is_own = all_runs(&it.body).any(|run| self.operations.scop[run.write.array].is_own());
        if is_alone
            && !is_own
            && nodes <= MOST_UNROLLED_NODES
            && it.count().is_none_or(|it| it >= LEAST_UNROLLED)
        {
            4
        } else {
            1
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
            emitter.holding(it, |emitter| match emitter.align(it, [first, last], gait, count) {
                Some(aligned) => emitter.stretches(it, [aligned, last], gait, None),
                None => emitter.stretches(it, [first, last], gait, count),
            });
        });
    }

    /// Runs as many whole strides as fit, and the rest in ever smaller ones.
    fn stretches(&mut self, it: &Loop, [first, last]: [Value; 2], gait: Gait, count: Option<i128>) {
        if gait.stride() == 1 {
            return self.repeat(it, [first, last], gait, count, false);
        }
        let (mut first, mut count, mut gait, mut most) = (first, count, gait, i128::MAX);
        let (past, widest) = (self.code.with_number(Opcode::ADD, last, 1), gait.lanes());
        loop {
            let stride = gait.stride();
            let last_start = self.code.with_number(Opcode::SUB, past, stride);
            let has_whole = self.at_most(first, last_start, count.map(|it| it >= stride));
            let wholes = count.map(|it| it / stride).or((most < 2 * stride).then_some(1));
            self.when(has_whole, |emitter| {
                emitter.repeat(it, [first, last_start], gait, wholes, false)
            });
            let total = self.code.binary(Opcode::SUB, past, first);
            let left = self.code.with_number(Opcode::UREM, total, stride);
            (first, count, most) = (
                self.code.binary(Opcode::SUB, past, left),
                count.map(|it| it % stride),
                stride - 1,
            );
            gait = match gait.widening {
                Some(widening) if widening.has_masked_tail => break,
                Some(_) if gait.copies > 1 => Gait { copies: 1, ..gait },
                Some(widening) if widening.lanes > 2 && widening.lanes == widest => Gait {
                    copies: 1,
                    widening: Some(Widening { lanes: widening.lanes / 2, ..widening }),
                },
                _ => break,
            };
        }
        let tail = Gait { copies: 1, widening: gait.widening.filter(|it| it.has_masked_tail) };
        let has_rest = self.at_most(first, last, count.map(|it| it > 0));
        let rounds = |left: i128| (left + tail.stride() - 1) / tail.stride();
        let count = count.map(rounds).or((rounds(most) == 1).then_some(1));
        self.when(has_rest, |emitter| emitter.repeat(it, [first, last], tail, count, true));
    }

    /// Runs the iterations of a long vector loop before its first store to a whole cache line, and
    /// gives the next. A vector that lies across two lines costs twice as much.
    fn align(
        &mut self,
        it: &Loop,
        [first, last]: [Value; 2],
        gait: Gait,
        count: Option<i128>,
    ) -> Option<Value> {
        let (widening, Step::Run(run)) = (gait.widening?, it.body.first()?) else { return None };
        let (array, lanes) = (&self.operations.scop[run.write.array], i128::from(widening.lanes));
        let size = i128::from(self.operations.bytes(array.element));
        if !widening.has_masked_tail
            || array.is_own()
            || self.operations.walk(&run.write, &it.iterator) != Walk::Forward
            || size * lanes != LINE
            || count.is_some_and(|it| it < LEAST_ALIGNED * lanes)
            || it.body.iter().any(|step| matches!(step, Step::Loop(_)))
        {
            return None;
        }
        self.code.names.insert(it.iterator.clone(), first);
        let address = self.address(&run.write).address;
        let code = &mut self.code;
        let address = code.op(Opcode::PTRTOINT, Type::I64, &[address]);
        let ahead = code.binary(Opcode::SUB, code.number(0), address);
        let ahead = code.with_number(Opcode::AND, ahead, LINE - 1);
        let ahead = code.with_number(Opcode::UDIV, ahead, size);
        let span = code.binary(Opcode::SUB, last, first);
        let is_long = code.compare(IntPredicate::Sge, span, code.number(LEAST_ALIGNED * lanes - 1));
        let ahead = code.select(is_long, ahead, code.number(0));
        let aligned = code.binary(Opcode::ADD, first, ahead);
        let end = code.with_number(Opcode::SUB, aligned, 1);
        let has_head = code.compare(IntPredicate::Sle, first, end);
        self.when(has_head, |emitter| {
            emitter.repeat(it, [first, end], Gait { copies: 1, ..gait }, Some(1), true)
        });
        Some(aligned)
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
        let is_plain = gait.stride() == 1 && count != Some(1) && !is_tail;
        let carried = if is_plain { self.start_carrying(it, first) } else { Vec::new() };
        let is_brief = it.jam.is_some_and(|jam| jam.is_brief);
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
            self.together.vector =
                Some(Vector { iterator: it.iterator.clone(), lanes, is_brief, mask });
        }
        self.iteration(it, |emitter| match &it.body[..] {
            [Step::Loop(inner)] if gait.copies > 1 && !it.is_uniform() => {
                emitter.ragged(it, inner, gait.copies, &outer);
            }
            body if gait.copies > 1 && it.jam.is_none() => {
                emitter.in_squares(it, &outer, |emitter| emitter.steps(body));
            }
            body => emitter.carrying(&carried, |emitter| emitter.steps(body)),
        });
        let is_final = is_tail || self.together.entangled.is_some() || is_brief;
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
    fn ragged(&mut self, it: &Loop, inner: &Loop, copies: u32, alone: &Together) {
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
