//! The cursor through which every lowering adds ops. It folds as it goes, so that static sizes and
//! strides leave no arithmetic behind.

use lapidary_ir::{
    Block, Body, Context, Flags, Int, IntPredicate, Md, NewOp, Op, Opcode, Point, Symbols, Type,
    Value,
};
use smallvec::SmallVec;

pub(super) type Values = SmallVec<[Value; 8]>;

/// Which way a division rounds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Down,
    Up,
}

pub(super) struct Builder<'a> {
    pub body: &'a mut Body,
    pub symbols: &'a Symbols,
    pub cx: &'a Context,
    /// Where ops go. Blocks and branches can be built only at the end of a block.
    pub at: Point,
    pub location: Option<Md>,
    pub origin: Option<u32>,
}

impl<'a> Builder<'a> {
    pub fn new(body: &'a mut Body, symbols: &'a Symbols, at: Point) -> Self {
        Self { body, symbols, cx: symbols.cx(), at, location: None, origin: None }
    }

    /// A builder of what takes the place of `op`.
    pub fn before(body: &'a mut Body, symbols: &'a Symbols, op: Op) -> Self {
        let (location, origin) = (body.location(op), body.origin(op));
        Self { location, origin, ..Self::new(body, symbols, Point::Before(op)) }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    pub fn op(&mut self, new: NewOp<'_>) -> Op {
        self.body.insert(self.at, NewOp { location: self.location, origin: self.origin, ..new })
    }

    /// Adds an op without results.
    pub fn effect(&mut self, opcode: Opcode, operands: &[Value]) -> Op {
        self.op(NewOp::new(opcode, Type::VOID, operands))
    }

    pub fn value(&mut self, new: NewOp<'_>) -> Value {
        let operands: Values = new.operands.iter().map(|&value| self.resolved(value)).collect();
        let (location, origin) = (self.location, self.origin);
        self.body.insert_or_fold(self.at, NewOp { operands: &operands, location, origin, ..new })
    }

    /// The constant that an `arith.constant` gives; any other value itself.
    fn resolved(&self, value: Value) -> Value {
        self.body.operands_of(value, Opcode::CONSTANT).map_or(value, |[constant]| constant)
    }

    pub fn known(&self, value: Value) -> Option<Int> {
        self.cx.as_splat_int(self.resolved(value))
    }

    pub fn number(&self, ty: Type, number: i64) -> Value {
        match self.cx.int_width(self.cx.scalar_type(ty)) {
            Some(width @ ..=Int::MAX_WIDTH) => {
                self.cx.int(ty, Int::from_signed(width, number.into()))
            }
            // No lowering needs a negative number that is wider.
            _ => self.cx.uint(ty, number as u64),
        }
    }

    /// A number of the type that `other` has.
    pub fn number_like(&self, other: Value, number: i64) -> Value {
        self.number(self.ty(other), number)
    }

    pub fn all_ones(&mut self, ty: Type) -> Value {
        self.binary(Opcode::SUB, self.number(ty, 0), self.number(ty, 1))
    }

    pub fn signed_max(&mut self, ty: Type) -> Value {
        if ty == Type::I1 {
            return Value::FALSE;
        }
        let ones = self.all_ones(ty);
        self.binary(Opcode::LSHR, ones, self.number(ty, 1))
    }

    pub fn signed_min(&mut self, ty: Type) -> Value {
        let (greatest, ones) = (self.signed_max(ty), self.all_ones(ty));
        self.binary(Opcode::XOR, greatest, ones)
    }

    /// Zero or one, in a floating-point type.
    pub fn float(&mut self, ty: Type, is_one: bool) -> Value {
        let bit = self.number(self.cx.with_scalar_type(ty, Type::I1), is_one.into());
        self.cast(Opcode::UITOFP, bit, ty)
    }

    pub fn infinity(&mut self, ty: Type) -> Value {
        let (one, zero) = (self.float(ty, true), self.float(ty, false));
        self.binary(Opcode::FDIV, one, zero)
    }

    pub fn unary(&mut self, opcode: Opcode, operand: Value) -> Value {
        self.value(NewOp::new(opcode, self.ty(operand), &[operand]))
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.promising(opcode, Flags::NONE, left, right)
    }

    pub fn promising(&mut self, opcode: Opcode, flags: Flags, left: Value, right: Value) -> Value {
        let is = |value, test: fn(Int) -> bool| self.known(value).is_some_and(test);
        match opcode {
            Opcode::ADD | Opcode::SUB | Opcode::ASHR if is(right, Int::is_zero) => left,
            Opcode::ADD if is(left, Int::is_zero) => right,
            Opcode::MUL if is(right, Int::is_one) || is(left, Int::is_zero) => left,
            Opcode::MUL if is(left, Int::is_one) || is(right, Int::is_zero) => right,
            Opcode::AND if is(left, Int::is_all_ones) => right,
            _ => self.value(NewOp::new(opcode, self.ty(left), &[left, right]).flags(flags)),
        }
    }

    pub fn add(&mut self, left: Value, right: Value) -> Value {
        self.binary(Opcode::ADD, left, right)
    }

    pub fn mul(&mut self, left: Value, right: Value) -> Value {
        self.binary(Opcode::MUL, left, right)
    }

    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.value(NewOp::new(opcode, ty, &[value])) }
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.cx.with_scalar_type(self.ty(left), Type::I1);
        let flags = Flags::NONE.with_int_predicate(predicate);
        self.value(NewOp::new(Opcode::ICMP, ty, &[left, right]).flags(flags))
    }

    pub fn compare_to(&mut self, predicate: IntPredicate, left: Value, number: i64) -> Value {
        self.compare(predicate, left, self.number_like(left, number))
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.known(condition) {
            Some(bit) if bit.is_zero() => no,
            Some(_) => yes,
            None if yes == no => yes,
            None => self.value(NewOp::new(Opcode::SELECT, self.ty(yes), &[condition, yes, no])),
        }
    }

    /// The neighbour of a truncated quotient in the direction of `rounding`, where `condition` holds.
    pub fn round_if(&mut self, condition: Value, quotient: Value, rounding: Rounding) -> Value {
        let opcode = if rounding == Rounding::Up { Opcode::ADD } else { Opcode::SUB };
        let neighbour = self.binary(opcode, quotient, self.number_like(quotient, 1));
        self.select(condition, neighbour, quotient)
    }

    pub fn block(&self) -> Block {
        match self.at {
            Point::Start(block) | Point::End(block) => block,
            Point::Before(op) | Point::After(op) => self.body.block_of(op),
        }
    }

    /// Makes a block just after the current one.
    pub fn new_block(&mut self, args: &[Type]) -> Block {
        let block = self.body.insert_block_after(self.block());
        args.iter().for_each(|&ty| _ = self.body.add_block_arg(block, ty));
        block
    }

    /// Goes on at the end of a block, and returns its arguments.
    pub fn enter(&mut self, block: Block) -> Values {
        self.at = Point::End(block);
        self.body.block_args(block).into()
    }

    pub fn jump(&mut self, to: Block, args: &[Value]) {
        let jump = self.effect(Opcode::JUMP, &[]);
        self.body.add_edge(jump, to, args);
    }

    pub fn branch(&mut self, condition: Value, yes: (Block, &[Value]), no: (Block, &[Value])) {
        let branch = self.effect(Opcode::BR, &[condition]);
        self.body.add_edge(branch, yes.0, yes.1);
        self.body.add_edge(branch, no.0, no.1);
    }

    /// Gives the users of an op's results `values` instead, and erases it.
    pub fn replace(&mut self, op: Op, values: &[Value]) {
        for (result, &value) in self.body.results(op).collect::<Values>().into_iter().zip(values) {
            self.body.replace_all_uses(result, value);
        }
        self.body.erase(op);
    }
}
