//! From values to expressions.

use lapidary_ir::{Block, Def, Flags, Op, Opcode, Props, Value};

use super::algebra::Terms;
use super::guards::Guards;
use super::{EXACT, Evolution, Expr, Scev, Sign};
use crate::Loop;
use crate::pointers::{Offset, arithmetic_width, gep_offsets};

/// How deeply questions may lead to other questions.
const MAX_DEPTH: u32 = 48;

/// The most nodes that the description of a value may have.
const MAX_SIZE: u32 = 48;

/// The most bits that a number in it may have.
const MAX_MAGNITUDE: u32 = 72;

/// How many ops may lie between a counter and its next value.
const MAX_STEPS: usize = 64;

/// The most edges that may enter the header of a loop with recurrences.
pub(super) const MAX_HEADER_EDGES: usize = 16;

/// The form that is asked for: exact with this sign, or else in the value's own width.
type Form = Option<Sign>;

impl Evolution<'_> {
    pub(super) fn width_of(&self, value: Value) -> Option<u32> {
        arithmetic_width(self.body, value)
    }

    /// The description, in its own width, of an integer or a plain pointer of up to 64 bits.
    pub fn of(&mut self, value: Value) -> Option<Scev> {
        self.describe(value, None)
    }

    /// That description for a use in a block. What was computed in a loop that has ended is whole.
    pub fn of_at(&mut self, value: Value, at: Block) -> Option<Scev> {
        self.describe_at(value, None, at)
    }

    /// The number that a value stands for; for a pointer, its address.
    pub fn exact(&mut self, value: Value, sign: Sign) -> Option<Scev> {
        self.describe(value, Some(sign))
    }

    /// That number for a use in a block.
    pub fn exact_at(&mut self, value: Value, sign: Sign, at: Block) -> Option<Scev> {
        self.describe_at(value, Some(sign), at)
    }

    /// Whether an `add`, `sub`, `mul` or `shl` never wraps, or gives poison when it does.
    pub fn never_wraps(&mut self, op: Op, sign: Sign) -> bool {
        self.promises(op, sign)
            || self.width_of(self.body.result(op)).is_some_and(|width| {
                let guards = self.guards_in(self.graph.loops.innermost(self.body.block_of(op)));
                self.arithmetic(op, Some(sign))
                    .is_some_and(|exact| self.fits(exact, width, sign, &guards))
            })
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.memo.depth == MAX_DEPTH {
            return None;
        }
        self.memo.depth += 1;
        let answer = work(self);
        self.memo.depth -= 1;
        answer
    }

    fn describe_at(&mut self, value: Value, form: Form, at: Block) -> Option<Scev> {
        let home = self.body.defining_block(value);
        match home.and_then(|home| self.graph.loops.loop_apart_from(home, at)) {
            Some(_) => self.whole(value, form),
            None => self.describe(value, form),
        }
    }

    /// A value, not taken apart.
    fn whole(&mut self, value: Value, form: Form) -> Option<Scev> {
        let (cx, width) = (self.body.cx(), self.width_of(value)?);
        let is_pointer = cx.address_space(self.body.ty(value)).is_some();
        let mut own = match cx.as_int(self.body.see_constant(value)) {
            Some(number) => self.number(width, number.signed()),
            None => {
                let base = is_pointer.then_some(value);
                self.memo.expressions.intern_with_base(Expr::Value(value), width, base)
            }
        };
        if let Some(sign) = form {
            own = self.as_integer(own);
            own = self.extend_whole(own, sign, &Guards::default());
        }
        Some(own)
    }

    fn describe(&mut self, value: Value, form: Form) -> Option<Scev> {
        if let Some(&known) = self.memo.values.get(&(value, form)) {
            return Some(known);
        }
        let width = self.width_of(value)?;
        let found = self.deeper(|this| {
            let found = this.take_apart(value, width, form).filter(|&found| {
                let node = this.node(found);
                node.size <= MAX_SIZE && node.magnitude <= MAX_MAGNITUDE
            });
            found.or_else(|| this.exact_by_bounds(value, form?))
        });
        let found = found.or_else(|| self.whole(value, form))?;
        self.memo.values.insert((value, form), found);
        if form.is_some() && self.is_counting(value) && self.node(found).mentions & 1 != 0 {
            self.memo.provisional.push((value, form));
        }
        Some(found)
    }

    /// Whether the trip count of the loop around a value is being worked out.
    fn is_counting(&self, value: Value) -> bool {
        let around = self.body.defining_block(value).and_then(|it| self.graph.loops.innermost(it));
        around.is_some_and(|of| matches!(self.memo.exits.get(&of), Some(None)))
    }

    /// The exact form of a value whose flags do not give it.
    fn exact_by_bounds(&mut self, value: Value, sign: Sign) -> Option<Scev> {
        let own = self.of(value)?;
        let own = self.as_integer(own);
        if !matches!(self.expr(own), Expr::Sum(..) | Expr::Product(_) | Expr::Recurrence { .. }) {
            return Some(self.extend_whole(own, sign, &Guards::default()));
        }
        let around = self.body.defining_block(value).and_then(|it| self.graph.loops.innermost(it));
        let (guards, width) = (self.guards_in(around), self.width(own));
        let promised = self.take_apart(value, width, Some(sign.other()));
        Some(
            promised
                .filter(|&promised| self.fits(promised, width, sign, &guards))
                .unwrap_or_else(|| self.extend(own, sign, &guards)),
        )
    }

    fn take_apart(&mut self, value: Value, width: u32, form: Form) -> Option<Scev> {
        let body = self.body;
        let (op, at) = match body.def(value) {
            Def::Result(op, 0) => (op, body.block_of(op)),
            Def::Arg(block, index) => return self.of_argument(value, block, index as usize, form),
            Def::Const => {
                let found = body.offset_from_base(value);
                let base = self.whole(found.base, None).filter(|_| form.is_none())?;
                return Some(self.offset(base, found.bytes.into()));
            }
            _ => return None,
        };
        let (opcode, flags) = (body.opcode(op), body.flags(op));
        let first = *body.operands(op).first()?;
        match (opcode, form) {
            (Opcode::ZEXT | Opcode::SEXT, _) => {
                let is_signed = opcode == Opcode::SEXT || flags.contains(Flags::NNEG);
                (opcode == Opcode::ZEXT || form != Some(Sign::Unsigned)).then_some(())?;
                let sign = if is_signed { Sign::Signed } else { Sign::Unsigned };
                let exact = self.exact_at(first, sign, at)?;
                Some(if form.is_some() { exact } else { self.truncate(exact, width) })
            }
            (Opcode::TRUNC | Opcode::PTRTOINT, None) => {
                let wide = self.of_at(first, at).filter(|&wide| self.width(wide) >= width)?;
                let wide = self.as_integer(wide);
                Some(self.truncate(wide, width))
            }
            (Opcode::TRUNC, Some(sign)) if flags.contains(sign.no_wrap_flag()) => {
                self.exact_at(first, sign, at)
            }
            (Opcode::SMIN | Opcode::SMAX | Opcode::UMIN | Opcode::UMAX, None) => {
                let (left, right) = (self.of_at(first, at)?, self.of_at(body.operand(op, 1), at)?);
                Some(self.extreme(opcode, left, right))
            }
            (Opcode::UDIV | Opcode::LSHR, None) => {
                let by = body.cx().as_int(body.operand(op, 1))?;
                let by = if opcode == Opcode::LSHR { 1 << by.shift_count()? } else { by.signed() };
                let (dividend, by) = (self.of_at(first, at)?, self.number(width, by));
                (self.as_number(by) != Some(0)).then(|| self.quotient(dividend, by))
            }
            (_, Some(sign)) if !self.promises(op, sign) => None,
            _ => self.arithmetic(op, form),
        }
    }

    /// Whether the flags of an op make its result poison where it wraps.
    fn promises(&self, op: Op, sign: Sign) -> bool {
        let flags = self.body.flags(op);
        match self.body.opcode(op) {
            Opcode::ADD | Opcode::SUB | Opcode::MUL | Opcode::SHL => {
                flags.contains(sign.no_wrap_flag())
            }
            Opcode::OR => flags.contains(Flags::DISJOINT),
            Opcode::GEP => sign == Sign::Unsigned && flags.contains(Flags::NSW),
            Opcode::XOR => sign == Sign::Signed,
            _ => false,
        }
    }

    /// The polynomial that an op computes from its operands. `first` describes the first, or else it is 0.
    fn polynomial(&mut self, op: Op, form: Form, first: Option<Scev>) -> Option<Scev> {
        let body = self.body;
        let (at, operands) = (body.block_of(op), body.operands(op));
        let width = form.map_or(self.width_of(body.result(op))?, |_| EXACT);
        let first = first.unwrap_or_else(|| self.number(width, 0));
        if body.opcode(op) == Opcode::GEP {
            let offset = self.offset_of(body.props(op), &operands[1..], width, at)?;
            return Some(self.add(first, offset));
        }
        let &[_, second] = operands else { return None };
        let constant = body.cx().as_int(body.see_constant(second));
        match body.opcode(op) {
            Opcode::OR if !body.flags(op).contains(Flags::DISJOINT) => None,
            opcode @ (Opcode::ADD | Opcode::OR | Opcode::SUB | Opcode::MUL) => {
                let second = self.describe_at(second, form, at)?;
                match opcode {
                    Opcode::SUB => Some(self.subtract(first, second)),
                    Opcode::MUL => self.multiply(first, second),
                    _ => Some(self.add(first, second)),
                }
            }
            Opcode::SHL => {
                let factor = self.number(width, 1 << constant?.shift_count()?);
                self.multiply(first, factor)
            }
            Opcode::XOR if constant?.is_all_ones() && form != Some(Sign::Unsigned) => {
                Some(self.sum(width, -1, &[(-1, first)]))
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, op: Op, form: Form) -> Option<Scev> {
        use Opcode as O;
        let body = self.body;
        [O::ADD, O::SUB, O::MUL, O::SHL, O::OR, O::XOR, O::GEP]
            .contains(&body.opcode(op))
            .then_some(())?;
        let first = self.describe_at(body.operand(op, 0), form, body.block_of(op))?;
        self.polynomial(op, form, Some(first))
    }

    /// How far a `getelementptr` moves.
    fn offset_of(
        &mut self,
        props: Props,
        indices: &[Value],
        width: u32,
        at: Block,
    ) -> Option<Scev> {
        let (mut bytes, mut terms) = (0, Terms::new());
        for offset in gep_offsets(self.body.cx(), props, indices) {
            match offset? {
                Offset::Field(start) => bytes += i128::from(start),
                Offset::Elements(index, size) => {
                    let size = u32::try_from(size).ok()?;
                    let form = (self.width_of(index)? < width).then_some(Sign::Signed);
                    let index = self.describe_at(index, form, at)?;
                    terms.push((size.into(), self.truncate(index, width)));
                }
            }
        }
        Some(self.sum(width, bytes, &terms))
    }

    fn of_argument(&mut self, arg: Value, block: Block, index: usize, form: Form) -> Option<Scev> {
        let (body, loops) = (self.body, &self.graph.loops);
        let edges = body.edges_in(block);
        let Some(of) = loops.headed_by(block) else {
            let &[edge] = edges else { return None };
            let passed = body.edge_args(edge)[index];
            let leaves = loops.loop_apart_from(body.source(edge), block).is_some();
            return if leaves { None } else { self.describe_at(passed, form, block) };
        };
        (loops.is_natural(of) && edges.len() <= MAX_HEADER_EDGES).then_some(())?;
        let (mut first, mut next) = (None, None);
        for &edge in edges {
            let passed = body.edge_args(edge)[index];
            let side = if loops.contains(of, body.source(edge)) { &mut next } else { &mut first };
            (*side.get_or_insert(passed) == passed).then_some(())?;
        }
        let (first, next) = (first?, next?);
        if let Some(step) = self.step_between(arg, next, of, form) {
            let start = self.describe_at(first, form, block)?;
            return Some(self.recurrence(start, step, of));
        }
        // The argument may trail another recurrence by one iteration.
        let derived_from = |&value: &Value| {
            let op = body.defining_op(value)?;
            let is_affine = matches!(
                body.opcode(op),
                Opcode::ADD | Opcode::GEP | Opcode::SEXT | Opcode::ZEXT | Opcode::SHL
            );
            is_affine.then(|| body.operand(op, 0))
        };
        let source = std::iter::successors(Some(next), derived_from).take(4).last()?;
        (source != arg && matches!(body.def(source), Def::Arg(home, _) if home == block))
            .then_some(())?;
        let whole = self.whole(arg, form)?;
        let earlier = self.memo.values.insert((arg, form), whole);
        let next = self.describe_at(next, form, block);
        if earlier.is_none() {
            self.memo.values.remove(&(arg, form));
        }
        let (second, step) = self.as_recurrence(next?, of)?;
        let start = self.describe_at(first, form, block)?;
        (self.add(start, step) == second).then(|| self.recurrence(start, step, of))
    }

    /// What is added to `arg` to give `next`, if that is the same in each iteration.
    fn step_between(&mut self, arg: Value, mut next: Value, of: Loop, form: Form) -> Option<Scev> {
        let body = self.body;
        let mut steps = smallvec::SmallVec::<[(Op, bool); 2]>::new();
        while next != arg {
            let op = body.defining_op(next).filter(|_| steps.len() < MAX_STEPS)?;
            let (opcode, operands) = (body.opcode(op), body.operands(op));
            let is_here = self.graph.loops.innermost(body.block_of(op)) == Some(of);
            let is_step = matches!(opcode, Opcode::ADD | Opcode::SUB | Opcode::OR | Opcode::GEP);
            (is_here && is_step && form.is_none_or(|sign| self.promises(op, sign))).then_some(())?;
            let is_swapped = !operands[1..].iter().all(|&it| self.is_steady(it, of, 3));
            (!is_swapped || opcode == Opcode::ADD && self.is_steady(operands[0], of, 3))
                .then_some(())?;
            steps.push((op, is_swapped));
            next = operands[usize::from(is_swapped)];
        }
        let mut terms = Terms::new();
        for (op, is_swapped) in steps {
            let step = match is_swapped {
                true => self.describe_at(body.operand(op, 0), form, body.block_of(op)),
                false => self.polynomial(op, form, None),
            };
            terms.push((1, step?));
        }
        let width = form.map_or(self.width_of(arg)?, |_| EXACT);
        Some(self.sum(width, 0, &terms)).filter(|&step| self.is_invariant(step, of))
    }

    /// Whether a value comes from outside a loop, or by a few ops from such values.
    fn is_steady(&self, value: Value, of: Loop, depth: u32) -> bool {
        !self.is_defined_in(value, of)
            || self.body.defining_op(value).is_some_and(|op| {
                let operands = self.body.operands(op);
                depth > 0
                    && operands.len() <= 2
                    && operands.iter().all(|&operand| self.is_steady(operand, of, depth - 1))
            })
    }
}
