//! The variables that a loop steps, in terms of its one counter.

use lapidary_ir::{Flags, Op, Opcode, Value};

use super::values::{Form, merge};
use super::{Affine, Atom, Counter, Goal, Obstacle, Polynomial, Test};

/// How many ops may lie between a variable and its next value.
pub(super) const MAX_STEPS: u32 = 24;

impl Affine<'_> {
    /// Chooses the counter of a loop, and describes the arguments of its first part.
    pub(super) fn find_counter(&mut self, of: usize) {
        let (outline, body) = (self.outline, self.body);
        let (op, args) = (outline.loops[of].op, &outline.parts[outline.loops[of].parts.start].args);
        self.reached = outline.loops[of].parts.start;
        let is_structured = self.find_induction(of);
        let varies =
            |&it: &Value| outline.resolve(body, it) == it && self.invariant_of(it).is_none();
        let args: Vec<Value> = args.iter().copied().filter(varies).collect();
        for &arg in &args {
            let reason = match body.cx().address_space(body.ty(arg)) {
                Some(_) => {
                    "it comes from a pointer that does not move by the same amount in each iteration; if two arrays swap, write out both steps"
                }
                None => {
                    "it comes from a variable that does not grow by the same amount in each iteration; compute it from the counters"
                }
            };
            self.forms.insert(arg, Err(Obstacle::new(op, reason)));
        }
        let stepped = args.iter().filter_map(|&arg| Some((arg, self.start_and_step(arg, of)?)));
        let stepped: Vec<(Value, [Form; 2])> = stepped.collect();

        // A variable that only counts down the iterations that are left is no subscript.
        let is_subscript = |arg| {
            body.users(arg)
                .chain(outline.incoming(arg).last().into_iter().flat_map(|it| body.users(it.1)))
                .filter(|&it| !matches!(body.opcode(it), Opcode::ICMP | Opcode::BR | Opcode::JUMP))
                .count()
                > 1
        };
        let steps_by = |by: i128| {
            stepped.iter().find(|(arg, [start, step])| {
                let is_plain = start.root.is_none()
                    && start.sum.is_affine()
                    && start.sum.constant().abs() < 1 << 31;
                is_plain && step.sum == by.into() && (by > 0 || is_subscript(*arg))
            })
        };
        let chosen = steps_by(1).or_else(|| steps_by(-1));
        if let Some((arg, [start, step])) = chosen.filter(|_| !is_structured) {
            let first = start.sum.clone() * step.sum.clone();
            self.counters[of] =
                Counter { first, variable: Some(*arg), is_negated: step.sum.constant() < 0 };
        }
        let iteration = Polynomial::from(Atom::Counter(of)) - self.counters[of].first.clone();
        for (arg, [mut start, step]) in stepped {
            merge(&mut start.fits, step.fits);
            let sum = start.sum + step.sum * iteration.clone();
            if sum.is_modest()
                && sum.terms().all(|it| it.0.iter().filter(|it| !it.is_invariant()).count() < 2)
            {
                self.forms.insert(
                    arg,
                    Ok(Form { sum, is_exact: start.is_exact && step.is_exact, ..start }),
                );
            }
        }
        for &arg in &args {
            if let Some(form) = self.lagging(arg, of, &args) {
                self.forms.insert(arg, Ok(form));
            }
        }
    }

    /// A variable that is what another was an iteration earlier, as rotation leaves them.
    fn lagging(&mut self, arg: Value, of: usize, args: &[Value]) -> Option<Form> {
        let (outline, counter) = (self.outline, Atom::Counter(of));
        let [(_, start), (_, leader)] = outline.incoming(arg)[..] else { return None };
        let leader = Some(outline.resolve(self.body, leader)).filter(|it| args.contains(it))?;
        let mut form = self.forms.get(&leader)?.clone().ok()?;
        let (start, step) =
            (self.form(start, outline.loops[of].op).ok()?, form.sum.coefficient(counter));
        form.sum = form.sum - step.clone();
        form.is_exact &= start.is_exact;
        merge(&mut form.fits, start.fits);
        let first = form.sum.clone() + step * (self.counters[of].first.clone() - counter);
        ((form.root, first) == (start.root, start.sum)).then_some(form)
    }

    fn start_and_step(&mut self, arg: Value, of: usize) -> Option<[Form; 2]> {
        let (outline, mut sides) = (self.outline, [None, None]);
        let op = outline.loops[of].op;
        for (way, value) in outline.incoming(arg) {
            let repeats = outline.loops[of].repeats.contains(&way);
            let mut form = if repeats {
                let step = self.step(arg, value, of, &mut { MAX_STEPS });
                step.or_else(|| self.only_step(arg, of))?
            } else {
                self.form(value, op).map_err(|it| self.forms.insert(arg, Err(it))).ok()?
            };
            let side: &mut Option<Form> = &mut sides[usize::from(repeats)];
            if let Some(other) = side.take() {
                ((other.root, &other.sum) == (form.root, &form.sum)).then_some(())?;
                form.is_exact &= other.is_exact;
                merge(&mut form.fits, other.fits);
            }
            *side = Some(form);
        }
        let [start, step] = sides;
        Some([start?, step?])
    }

    /// For an `i1` that changes after the first iteration of a loop, that loop and its first value.
    pub(super) fn first_iteration_flag(&self, flag: Value) -> Option<(usize, bool)> {
        let outline = self.outline;
        let [(_, first), (way, later)] = outline.incoming(flag)[..] else { return None };
        let Goal::Repeat(of) = outline.ways[way].to else { return None };
        let changes =
            matches!((first, later), (Value::TRUE, Value::FALSE) | (Value::FALSE, Value::TRUE));
        changes.then_some((of, first == Value::TRUE))
    }

    /// LLVM writes the variables of a loop of two iterations as their two values.
    fn only_step(&mut self, arg: Value, of: usize) -> Option<Form> {
        let [(_, first), (way, second)] = self.outline.incoming(arg)[..] else { return None };
        let Test::Is(flag, holds) = self.outline.ways[way].test else { return None };
        (self.first_iteration_flag(flag)? == (of, holds) && self.width(arg)? > 1).then_some(())?;
        let op = self.outline.loops[of].op;
        let (first, second) = (self.form(first, op).ok()?, self.steady_form(second, op)?);
        (first.root == second.root).then(|| Form {
            root: None,
            sum: second.sum - first.sum,
            ..second
        })
    }

    /// What is added to `arg` to give `next`, if that is the same in each iteration.
    pub(super) fn step(
        &mut self,
        arg: Value,
        next: Value,
        of: usize,
        fuel: &mut u32,
    ) -> Option<Form> {
        let (body, next) = (self.body, self.outline.resolve(self.body, next));
        if next == arg {
            return Some(Form { root: None, sum: 0.into(), is_exact: true, fits: Vec::new() });
        }
        *fuel = fuel.checked_sub(1)?;
        let home =
            self.outline.home(body, next).filter(|&it| self.outline.is_within(it, Some(of)))?;
        let Some(op) = body.defining_op(next).filter(|&op| body.regions(op).is_empty()) else {
            return match self.outline.loop_headed_by(home) {
                Some(inner) if inner == of => None,
                Some(inner) => self.step_through(arg, next, [of, inner], fuel),
                None => self.step_at_join(arg, next, of, fuel),
            };
        };
        let (opcode, operands) = (body.opcode(op), body.operands(op));
        let (rest, added) = match (opcode, operands) {
            (Opcode::GEP, [base, indices @ ..]) if indices.iter().all(|&it| self.is_steady(it)) => {
                (*base, self.offset(body.props(op), indices, op).ok()?)
            }
            (Opcode::ADD | Opcode::SUB | Opcode::OR, &[left, right]) if self.is_ring_op(op) => {
                let is_swapped = opcode == Opcode::ADD && !self.is_steady(right);
                let (rest, added) = if is_swapped { (right, left) } else { (left, right) };
                (rest, self.steady_form(added, op)?)
            }
            (Opcode::SEXT | Opcode::ZEXT | Opcode::TRUNC, &[rest])
                if self.width(rest).min(self.width(next)) >= self.width(arg) =>
            {
                let total = self.step(arg, rest, of, fuel)?;
                let keeps = opcode == Opcode::SEXT
                    || body.flags(op).contains(if opcode == Opcode::ZEXT {
                        Flags::NNEG
                    } else {
                        Flags::NSW
                    });
                return Some(Form { is_exact: total.is_exact && keeps, ..total });
            }
            _ => return None,
        };
        let mut total = self.step(arg, rest, of, fuel)?;
        merge(&mut total.fits, added.fits);
        let keeps =
            body.flags(op).contains(Flags::NSW) || matches!(opcode, Opcode::OR | Opcode::GEP);
        total.is_exact &= added.is_exact && keeps;
        total.sum =
            if opcode == Opcode::SUB { total.sum - added.sum } else { total.sum + added.sum };
        Some(total)
    }

    /// The step up to an argument of an inner loop, as it is in the last iteration of that.
    fn step_through(
        &mut self,
        arg: Value,
        next: Value,
        [of, inner]: [usize; 2],
        fuel: &mut u32,
    ) -> Option<Form> {
        let [(_, first), _] = self.outline.incoming(next)[..] else { return None };
        let (mut total, gain) = (self.step(arg, first, of, fuel)?, self.gain(next, inner)?);
        merge(&mut total.fits, gain.fits);
        Some(Form { sum: total.sum + gain.sum, is_exact: total.is_exact && gain.is_exact, ..total })
    }

    /// The step up to where branches meet. A way around an inner loop is taken to be unused.
    fn step_at_join(&mut self, arg: Value, next: Value, of: usize, fuel: &mut u32) -> Option<Form> {
        let steps = self
            .outline
            .incoming(next)
            .into_iter()
            .map(|it| Some((it.0, self.step(arg, it.1, of, fuel)?)));
        let mut steps = steps.collect::<Option<Vec<_>>>()?;
        steps.sort_by_key(|it| std::cmp::Reverse(self.outline.ways[it.0].from));
        let mut steps = steps.into_iter();
        let (main, first) = steps.next()?;
        steps.try_fold(first, |mut all, (way, next)| {
            if all.sum == next.sum {
                all.is_exact &= next.is_exact;
                merge(&mut all.fits, next.fits);
            } else {
                let looped = self.outline.ways[main].from;
                let is_after_loop = (self.outline.ways[way].from..=looped)
                    .any(|it| self.outline.loop_headed_by(it).is_some_and(|it| it > of));
                merge(&mut all.fits, [self.avoiding(way).filter(|_| is_after_loop)?]);
            }
            Some(all)
        })
    }

    fn steady_form(&mut self, value: Value, at: Op) -> Option<Form> {
        self.is_steady(value).then(|| self.form(value, at).ok())?
    }

    /// Whether a value is the same throughout the loop whose counter is being chosen.
    fn is_steady(&mut self, value: Value) -> bool {
        let home = self.outline.home(self.body, self.outline.resolve(self.body, value));
        home.is_none_or(|it| it < self.reached) || self.invariant_of(value).is_some()
    }
}
