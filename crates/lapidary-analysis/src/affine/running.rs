//! Variables that run on through inner loops, as in `*out++ = x` at the heart of a nest.

use lapidary_ir::{IntPredicate, Value};

use super::counters::MAX_STEPS;
use super::values::{Form, merge};
use super::{Affine, Atom, Fits, Polynomial, Test};

impl Affine<'_> {
    /// What the iterations before the last add to an argument of a loop, if that is invariant.
    pub(super) fn gain(&mut self, arg: Value, of: usize) -> Option<Form> {
        let [repeat] = self.outline.loops[of].repeats[..] else { return None };
        let next = self.outline.incoming(arg).into_iter().find(|it| it.0 == repeat)?.1;
        let mut step = self.step(arg, next, of, &mut { MAX_STEPS })?;
        let repeats = self.repeats(of, &mut step.fits)?;
        let sum = step.sum * repeats;
        (sum.is_invariant() && sum.is_modest()).then_some(Form { sum, ..step })
    }

    /// How often a loop goes back, if it counts by one between invariants and has one exit.
    fn repeats(&mut self, of: usize, fits: &mut Vec<Fits>) -> Option<Polynomial> {
        use IntPredicate::{Ne, Sle, Slt, Ule, Ult};
        let (body, outline) = (self.body, self.outline);
        let ([exit], [repeat]) = (&outline.exits(of)[..], &outline.loops[of].repeats[..]) else {
            return None;
        };
        let (exit, repeat) = (&outline.ways[*exit], *repeat);
        let is_always_tested = outline.parts[exit.from].within == Some(of)
            && outline.dominates(exit.from, outline.ways[repeat].from);
        let Test::Is(condition, leaves) = exit.test else { return None };
        let (predicate, tested, bound) = body.as_icmp(condition).filter(|_| is_always_tested)?;
        let predicate = if leaves { predicate.inverse() } else { predicate };
        self.invariant_of(bound).filter(|_| matches!(predicate, Ne | Sle | Slt | Ule | Ult))?;
        for &counter in &outline.parts[outline.loops[of].parts.start].args {
            let [(_, first), (_, next)] = outline.incoming(counter)[..] else { continue };
            // This comes first, since each step through a loop asks about all those inside it.
            let is_number = body.cx().int_width(body.ty(counter)).is_some_and(|it| it >= 8);
            if !is_number
                || body.ty(counter) != body.ty(bound)
                || self.invariant_of(first).is_none()
            {
                continue;
            }
            let [step, ahead] = [next, tested].map(|it| {
                let step = self.step(counter, it, of, &mut { MAX_STEPS })?;
                step.sum.as_number().filter(|_| step.fits.is_empty())
            });
            if step != Some(1) {
                continue;
            }
            let (mut own, ahead) = (Vec::new(), ahead.filter(|it| (0..=1).contains(it))?);
            let first = self.signed(first, exit.op, &mut own).ok()?;
            let end = self.signed(bound, exit.op, &mut own).ok()?
                + i128::from(matches!(predicate, Sle | Ule));
            // Between zero and the greatest signed number, all comparisons agree and nothing wraps.
            let (repeats, most) =
                (end.clone() - first.clone() - ahead, (1 << (self.width(bound)? - 1)) - 1);
            own.extend([first, end, repeats.clone()].map(|number| Fits {
                number,
                least: 0,
                most,
                part: None,
            }));
            merge(fits, own.into_iter().map(|it| Fits { part: None, ..it }));
            return Some(repeats);
        }
        None
    }

    /// That a way with an invariant test is not taken.
    pub(super) fn avoiding(&mut self, way: usize) -> Option<Fits> {
        let Test::Is(condition, holds) = self.outline.ways[way].test else { return None };
        let (number, other) =
            (Atom::Invariant(self.invariant_of(condition)?).into(), i128::from(!holds));
        Some(Fits { number, least: other, most: other, part: None })
    }
}
