//! Puts the affine analysis's answers in the machine's terms: how often each loop runs, in which
//! launches each part of the code does, and where each access goes.

use lapidary::analysis::affine::{
    Affine, Atom, Condition, Fits, Goal, Invariant, Obstacle, Outline, Polynomial, Root, Test,
};
use lapidary::ir::{Body, Op, Opcode, Symbols, Type, Value};

use super::bounds::{Launches, MAX_CASES, Span, merged, restricted};
use crate::machine::LOOP_LEVELS;

pub type Answer<T> = Result<T, Obstacle>;

/// A loop runs `count / step` times, rounded up.
#[derive(Clone, Default)]
pub struct Trips {
    pub count: Polynomial,
    pub step: i128,
}

pub struct Survey<'a> {
    body: &'a Body,
    outline: &'a Outline,
    affine: Affine<'a>,
    /// For each loop.
    pub trips: Vec<Trips>,
    /// The launches in which each part runs.
    pub parts: Vec<Vec<Launches>>,
    /// And those in which each way is taken.
    pub ways: Vec<Vec<Launches>>,
}

/// Says what an obstacle stands in the way of. Hoisted ops have no line, and then `op` is blamed.
fn hindering(body: &Body, op: Op, goal: &str) -> impl Fn(Obstacle) -> Obstacle {
    move |obstacle| {
        let place = body.location(obstacle.op).and_then(|it| body.cx().program_place(it));
        let blamed = if place.is_some() { obstacle.op } else { op };
        Obstacle::new(blamed, format!("{goal}: {}", obstacle.reason))
    }
}

impl<'a> Survey<'a> {
    pub fn new(body: &'a Body, symbols: &'a Symbols, outline: &'a Outline) -> Answer<Self> {
        // The machine cannot load a size, even one that never changes.
        let loads = Vec::from_iter(outline.ops().filter(|&op| body.opcode(op) == Opcode::LOAD));
        let mut this = Self {
            body,
            outline,
            affine: Affine::new(body, symbols, outline, &loads),
            trips: vec![Trips::default(); outline.loops.len()],
            parts: Vec::new(),
            ways: vec![Vec::new(); outline.ways.len()],
        };
        for (index, part) in outline.parts.iter().enumerate() {
            let entered = part.ways_in.iter().flat_map(|&way| this.ways[way].clone());
            this.parts.push(merged(entered.chain((index == 0).then(Launches::default))));
            if let Some(&way) = part.ways_in.first().filter(|_| this.parts[index].len() > MAX_CASES)
            {
                return Err(Obstacle::new(outline.ways[way].op, "too many cases meet after this"));
            }
            if let Some(headed) = outline.loop_headed_by(index) {
                let explain = hindering(body, outline.loops[headed].op, "this is no hardware loop");
                this.count(headed).map_err(explain)?;
            }
            let repeats = |&way: &usize| matches!(outline.ways[way].to, Goal::Repeat(_));
            for &id in &part.ways_out {
                let way = &outline.ways[id];
                this.ways[id] = match part.ways_out.iter().any(repeats) {
                    true => this.parts[index].clone(),
                    false => this.launches_where(&way.test, way.op, index)?,
                };
            }
        }
        Ok(this)
    }

    /// The launches in which a part runs and a test, which `op` makes there, passes.
    pub fn launches_where(&mut self, test: &Test, op: Op, part: usize) -> Answer<Vec<Launches>> {
        let explain =
            hindering(self.body, op, "the machine branches only on its integer arguments");
        let mut find = || {
            let found = self.affine.condition(test, op)?;
            let condition = self.condition(&found.answer, op)?;
            if !condition.numbers().iter().all(|number| number.is_invariant()) {
                return Err(Obstacle::new(op, "this depends on the counter of a loop"));
            }
            self.prove(&found.fits, part, op)?;
            restricted(&self.parts[part], &condition)
                .ok_or_else(|| Obstacle::new(op, "this has too many cases"))
        };
        find().map_err(explain)
    }

    /// The base of the address that a load or a store uses, and the bytes past that.
    pub fn address(&mut self, op: Op, part: usize) -> Answer<(Value, Polynomial)> {
        let (body, around) = (self.body, self.outline.loops_around(part));
        let mut find = || {
            let found = self.affine.place(op, body.opcode(op) == Opcode::STORE)?;
            let base = match found.answer.root {
                Root::Invariant(id) => self.given(id),
                Root::Row(_) => None,
            };
            let base = base.filter(|&it| !it.is_const() || body.cx().as_symbol(it).is_some());
            let base =
                base.ok_or_else(|| Obstacle::new(op, "its array is no argument or global"))?;
            let mut offset = self.number(&found.answer.offsets[0], op)?;
            for atom in Vec::from_iter(offset.atoms()) {
                let Atom::Counter(of) = atom else { continue };
                match &self.trips[of] {
                    _ if around.contains(&of) => {}
                    Trips { count, step: 1 } => {
                        offset = offset.coefficient(atom) * (count.clone() - 1 - atom) + offset;
                    }
                    _ => {
                        return Err(Obstacle::new(
                            op,
                            "it uses the last value of a counter with a step",
                        ));
                    }
                }
            }
            self.prove(&found.fits, part, op).map(|()| (base, offset))
        };
        find().map_err(hindering(body, op, "no address generator makes this address"))
    }

    fn given(&self, invariant: usize) -> Option<Value> {
        match self.affine.invariant(invariant) {
            Invariant::Given(value) => Some(*value),
            Invariant::Computed { .. } => None,
        }
    }

    /// A number in terms of the arguments, and of counters that start at 0.
    fn number(&self, number: &Polynomial, op: Op) -> Answer<Polynomial> {
        let restated = |&atom: &Atom| match atom {
            Atom::Invariant(id) => {
                let is_it = |&it| {
                    Some(it) == self.given(id) && matches!(self.body.ty(it), Type::I32 | Type::I64)
                };
                let index = self.body.params().iter().position(is_it);
                let refusal = || {
                    Obstacle::new(
                        op,
                        "it does more than add and multiply `int` and `long` arguments",
                    )
                };
                Ok(Atom::Invariant(index.ok_or_else(refusal)?).into())
            }
            Atom::Counter(of) => Ok(self.number(&self.affine.counter(of).first, op)? + atom),
            Atom::Function(_) => Err(Obstacle::new(op, "it divides, masks or compares a counter")),
        };
        let term = |(atoms, factor): (&[Atom], i128)| {
            atoms.iter().try_fold(Polynomial::from(factor), |all, atom| Ok(all * restated(atom)?))
        };
        number.terms().map(term).sum()
    }

    fn condition(&self, condition: &Condition, op: Op) -> Answer<Condition> {
        let each =
            |parts: &[_]| parts.iter().map(|it| self.condition(it, op)).collect::<Answer<_>>();
        Ok(match condition {
            Condition::NotNegative(number) => Condition::NotNegative(self.number(number, op)?),
            Condition::Zero(number) => Condition::Zero(self.number(number, op)?),
            Condition::All(parts) => Condition::All(each(parts)?),
            Condition::Any(parts) => Condition::Any(each(parts)?),
        })
    }

    /// All iterations of the loops around a part.
    fn spans(&self, part: usize) -> Vec<Span> {
        let span = |of: usize| {
            let Trips { count, step } = self.trips[of].clone();
            Span { of, step, least: 0.into(), most: count - 1 }
        };
        self.outline.loops_around(part).into_iter().map(span).collect()
    }

    /// The analysis answers provided that nothing wraps. The machine cannot test that as it runs.
    fn prove(&self, fits: &[Fits], part: usize, op: Op) -> Answer<()> {
        let spans = self.spans(part);
        for Fits { number, least, most, .. } in fits {
            let number = self.number(number, op)?;
            let margins = [number.clone() - *least, -number + *most];
            let holds = |case: &Launches| margins.iter().all(|it| case.proves(&spans, it.clone()));
            if !self.parts[part].iter().all(holds) {
                return Err(Obstacle::new(op, "an integer in it may wrap around"));
            }
        }
        Ok(())
    }

    /// Finds the trips of a loop whose one exit is at its end.
    fn count(&mut self, of: usize) -> Answer<()> {
        let (outline, this) = (self.outline, &self.outline.loops[of]);
        let refuse = |reason: &str| Err(Obstacle::new(this.op, reason));
        if this.depth > LOOP_LEVELS {
            return refuse(&format!("only {LOOP_LEVELS} can nest"));
        }
        let &[repeat] = &this.repeats[..] else { return refuse("it repeats from several places") };
        let (latch, test) = (outline.ways[repeat].from, &outline.ways[repeat].test);
        for way in this.parts.clone().flat_map(|part| &outline.parts[part].ways_out) {
            let way = &outline.ways[*way];
            let is_expected = match way.to {
                Goal::Part(to) => this.parts.contains(&to) != (way.from == latch),
                Goal::Repeat(repeated) => outline.parts[way.from].within == Some(repeated),
                Goal::Failure => false,
            };
            if !is_expected {
                return Err(Obstacle::new(way.op, "it can be left before the end of its body"));
            }
        }
        let found = self.affine.condition(test, this.op)?;
        let repeats = self.condition(&found.answer, this.op)?;

        // Any number that falls as the loop runs may be the one that ends it.
        for number in repeats.numbers() {
            let slope = number.coefficient(Atom::Counter(of)).as_number();
            let Some(step) = slope.map(|slope| -slope).filter(|&step| step > 0) else { continue };
            let count = number.clone() + Polynomial::from(Atom::Counter(of)) * step + step + 1;
            if !count.is_invariant() {
                return refuse("its count changes with the counter of another loop");
            }
            self.trips[of] = match (count.clone() - count.constant()).divide_exactly(&step.into()) {
                Some(whole) => {
                    Trips { count: whole - (-count.constant()).div_euclid(step), step: 1 }
                }
                None => Trips { count, step },
            };
            if self.ends_as_counted(of, &repeats) {
                return self.prove(&found.fits, this.parts.start, this.op);
            }
        }
        refuse("its count does not follow from the arguments")
    }

    /// Whether a loop repeats in each of its trips but the last.
    fn ends_as_counted(&self, of: usize, repeats: &Condition) -> bool {
        let (start, Trips { count, step }) = (self.outline.loops[of].parts.start, &self.trips[of]);
        let (mut early, mut last) = (self.spans(start), self.spans(start));
        let level = early.len() - 1;
        early[level].most = count.clone() - *step - 1;
        last[level].least = count.clone() - *step;
        let ends = repeats.clone().being(false);
        self.parts[start].iter().all(|case| {
            case.is_positive(count) && case.ensures(&early, repeats) && case.ensures(&last, &ends)
        })
    }
}
