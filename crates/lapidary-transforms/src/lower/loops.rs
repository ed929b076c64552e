//! The one shape that counted loops take: a guard, then a body that tests at its end.
//!
//! The counter never wraps. Where adding the step could pass the end of its type, the loop asks
//! before adding whether the counter is below `upper - step`.

use lapidary_ir::{Block, Flags, Int, IntPredicate, Opcode, Value};

use super::build::{Builder, Values};

/// The numbers from `lower` that are below `upper`, at a positive distance.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub lower: Value,
    pub upper: Value,
    pub step: Value,
    pub unsigned: bool,
}

/// A loop whose body is being built.
pub(super) struct OpenLoop {
    pub counter: Value,
    /// The values carried into this iteration.
    pub carried: Values,
    range: Range,
    /// What the counter must be below for another iteration, if the next value may overflow.
    limit: Option<Value>,
    header: Block,
    exit: Block,
}

impl Range {
    fn below(self) -> IntPredicate {
        if self.unsigned { IntPredicate::Ult } else { IntPredicate::Slt }
    }
}

impl Builder<'_> {
    /// Starts a loop and goes on in its body.
    pub fn open_loop(&mut self, range: Range, inits: &[Value]) -> OpenLoop {
        let limit = self.may_overflow(range).then(|| self.upper_less_step(range));
        let first: Values = [range.lower].iter().chain(inits).copied().collect();
        let types = self.types(&first);
        let (exit, header) = (self.new_block(&types[1..]), self.new_block(&types));
        match self.compare(range.below(), range.lower, range.upper) {
            Value::TRUE => self.jump(header, &first),
            runs => self.branch(runs, (header, &first), (exit, inits)),
        }
        let mut carried = self.enter(header);
        OpenLoop { counter: carried.remove(0), carried, range, limit, header, exit }
    }

    /// Starts a loop from zero to `count`.
    pub fn open_counting(&mut self, count: Value, inits: &[Value]) -> OpenLoop {
        let (lower, step) = (self.number_like(count, 0), self.number_like(count, 1));
        self.open_loop(Range { lower, upper: count, step, unsigned: false }, inits)
    }

    /// Ends an iteration with these values, goes on after the loop, and returns its results.
    pub fn close_loop(&mut self, open: OpenLoop, yielded: &[Value]) -> Values {
        let OpenLoop { counter, range, limit, header, exit, .. } = open;
        let no_wrap = if range.unsigned { Flags::NUW } else { Flags::NSW };
        let next = self.promising(Opcode::ADD, no_wrap, counter, range.step);
        let again = match limit {
            Some(limit) => self.compare(range.below(), counter, limit),
            None => self.compare(range.below(), next, range.upper),
        };
        let args: Values = [next].iter().chain(yielded).copied().collect();
        self.branch(again, (header, &args), (exit, yielded));
        self.enter(exit)
    }

    fn may_overflow(&self, range: Range) -> bool {
        match (self.known(range.upper), self.known(range.step)) {
            (_, Some(step)) if step.is_one() => false,
            (Some(upper), Some(step)) if range.unsigned => {
                Int::checked(upper, step, u128::checked_add).is_none()
            }
            (Some(upper), Some(step)) => upper.checked_signed(step, i128::checked_add).is_none(),
            _ => true,
        }
    }

    /// `upper - step`, or the least number of the type if that is greater.
    fn upper_less_step(&mut self, Range { upper, step, unsigned, .. }: Range) -> Value {
        let clamped = if unsigned {
            self.binary(Opcode::UMAX, upper, step)
        } else {
            let least = self.signed_min(self.ty(step));
            let floor = self.add(step, least);
            self.binary(Opcode::SMAX, upper, floor)
        };
        self.binary(Opcode::SUB, clamped, step)
    }
}
