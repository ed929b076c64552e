//! Builds the lowered kernel, op by op.

use std::collections::HashMap;

use lapidary::analysis::affine::{Atom, Polynomial};
use lapidary::ir::{Block, Body, NewOp, Op, Opcode, Point, PropsData, Type, Value};

use crate::dialect::Accel;

/// What a stack slot holds. The values are those of the old kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Value(Value),
    /// What a block argument will be when its block is next entered.
    Incoming(Value),
    /// The outcome of the last test of the arguments.
    Test,
    Returned,
}

pub struct Builder<'a> {
    old: &'a Body,
    new: Body,
    /// The entry, and the blocks of the regions that are being filled.
    open: Vec<Block>,
    slots: HashMap<Slot, Value>,
    /// The sizes of the integer arguments, by position.
    arguments: HashMap<usize, Value>,
    counters: HashMap<usize, Value>,
    /// The old op whose place in the source new ones get.
    pub like: Op,
}

impl<'a> Builder<'a> {
    pub fn new(old: &'a Body) -> Self {
        let mut new = Body::new(old.shared_cx().clone(), old.spelling());
        let open = vec![new.append_block(Body::ROOT)];
        let like = old.all_ops().next().expect("a block has a terminator");
        let (slots, arguments, counters) = Default::default();
        let mut this = Self { old, new, open, slots, arguments, counters, like };
        for (index, &param) in old.params().iter().enumerate() {
            let (ty, copy) = (old.ty(param), this.new.add_block_arg(this.open[0], old.ty(param)));
            this.new.set_value_name(copy, old.value_name(param));
            match ty {
                Type::F32 | Type::F64 | Type::I1 => this.set(Slot::Value(param), copy),
                Type::I32 | Type::I64 => {
                    let size = this.accel(Accel::Argument, Type::I64, &[copy]);
                    this.arguments.insert(index, size);
                }
                _ => {}
            }
        }
        this
    }

    fn append(&mut self, new: NewOp<'_>) -> Op {
        let block = self.open[self.open.len() - 1];
        self.new.insert(Point::End(block), new.located_like(self.old, self.like))
    }

    pub fn add(&mut self, new: NewOp<'_>) -> Value {
        let op = self.append(new);
        self.new.result(op)
    }

    pub fn accel(&mut self, kind: Accel, ty: Type, operands: &[Value]) -> Value {
        self.add(NewOp::new(kind.opcode(self.old.cx()), ty, operands))
    }

    fn slot(&mut self, slot: Slot, ty: Type) -> Value {
        *self.slots.entry(slot).or_insert_with(|| {
            let (cx, start) = (self.old.cx(), Point::Start(self.open[0]));
            let (one, props) = ([cx.uint(Type::I32, 1)], cx.props(PropsData::Type(ty)));
            self.new.insert_value(start, NewOp::new(Opcode::ALLOCA, Type::PTR, &one).props(props))
        })
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.slots.contains_key(&slot)
    }

    pub fn get(&mut self, slot: Slot, ty: Type) -> Value {
        let address = self.slot(slot, ty);
        self.add(NewOp::new(Opcode::LOAD, ty, &[address]))
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        let address = self.slot(slot, self.new.ty(value));
        self.append(NewOp::new(Opcode::STORE, Type::VOID, &[value, address]));
    }

    /// A pointer argument of the old kernel, or a global, in the new one.
    pub fn pointer(&self, base: Value) -> Value {
        let index = self.old.params().iter().position(|&param| param == base);
        index.map_or(base, |index| self.new.params()[index])
    }

    /// The counter of a loop that is being filled.
    pub fn counter(&self, of: usize) -> Option<Value> {
        let counter = *self.counters.get(&of)?;
        self.open.contains(&self.new.defining_block(counter)?).then_some(counter)
    }

    pub fn size(&mut self, size: &Polynomial) -> Value {
        let number = |number: i128| self.old.cx().uint(Type::I64, number as u64);
        let mut sum = number(size.constant());
        for (atoms, factor) in size.terms().filter(|term| !term.0.is_empty()) {
            let mut product = number(factor);
            for (position, atom) in atoms.iter().enumerate() {
                let Atom::Invariant(index) = atom else { unreachable!("a size has no counter") };
                let added = if position + 1 == atoms.len() { sum } else { number(0) };
                let argument = self.arguments[index];
                product = match (product == number(1), added == number(0)) {
                    (true, true) => argument,
                    _ => self.accel(Accel::Size, Type::I64, &[argument, product, added]),
                };
            }
            sum = product;
        }
        sum
    }

    fn open(&mut self, kind: Accel, operands: &[Value]) -> Block {
        let op = self.append(NewOp::new(kind.opcode(self.old.cx()), Type::VOID, operands));
        let region = self.new.add_region(op);
        self.open.push(self.new.append_block(region));
        self.open[self.open.len() - 1]
    }

    pub fn open_when(&mut self, size: &Polynomial) {
        let size = self.size(size);
        self.open(Accel::When, &[size]);
    }

    pub fn open_loop(&mut self, of: usize, count: &Polynomial, step: i128) {
        let operands = [self.size(count), self.size(&step.into())];
        let block = self.open(Accel::Loop, &operands);
        self.counters.insert(of, self.new.add_block_arg(block, Type::I64));
    }

    pub fn close(&mut self) {
        self.accel(Accel::End, Type::VOID, &[]);
        self.open.pop();
    }

    pub fn finish(mut self, returned: Option<Type>) -> Body {
        let value = returned.map(|ty| self.get(Slot::Returned, ty));
        self.append(NewOp::new(Opcode::RET, Type::VOID, value.as_slice()));
        self.new
    }
}
