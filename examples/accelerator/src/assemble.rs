//! Turns a lowered function into the machine's instructions.
//!
//! The result follows from what is computed, and not from how it is spelled. Signs become part of
//! the operands, operands that commute are sorted, and an instruction is placed where it is needed.

use std::collections::HashMap;

use lapidary::analysis::affine::Atom;
use lapidary::ir::{
    Block, Body, Diagnostic, FloatPredicate, Op, Opcode, Symbol, Symbols, Traits, Type, Value,
};

use crate::dialect::Accel;
use crate::listing::generator_text;
use crate::machine::is_data;
use crate::program::{
    Address, Base, Carried, Generator, Instruction, Kernel, Operand, Register, Size, Source,
};

/// How much of a computation's description decides its order.
const KEY_LENGTH: usize = 400;

struct Assembler<'a> {
    body: &'a Body,
    symbols: &'a Symbols,
    operands: HashMap<Value, Operand>,
    /// Sizes, and counters by their level.
    sizes: HashMap<Value, Size>,
    generators: HashMap<Value, Generator>,
    globals: Vec<Symbol>,
    /// For each register, a description of its value.
    keys: Vec<String>,
    /// The instructions that nothing has needed yet.
    waiting: HashMap<Register, Instruction>,
    placed: Vec<Instruction>,
    /// The op that is being assembled.
    at: Option<Op>,
}

pub fn assemble(body: &Body, symbols: &Symbols, symbol: Symbol) -> Result<Kernel, Diagnostic> {
    let (operands, sizes, generators, globals, keys, waiting, placed, at) = Default::default();
    let mut this = Assembler {
        body,
        symbols,
        operands,
        sizes,
        generators,
        globals,
        keys,
        waiting,
        placed,
        at,
    };
    let results = body.entry_of(Body::ROOT).and_then(|entry| this.block(entry, 0));
    let Assembler { globals, keys, placed, at, .. } = this;
    let refusal = || Diagnostic::at(body, at.expect("it fails at an op"), "this is not lowered");
    let result = results.ok_or_else(refusal)?.first().copied();
    let params = body.params().iter().map(|&param| body.ty(param)).collect();
    Ok(Kernel { symbol, params, registers: keys.len(), globals, body: placed, result })
}

fn negated(operand: Operand, flips: bool) -> Operand {
    Operand { is_negated: operand.is_negated != flips, ..operand }
}

impl Assembler<'_> {
    fn argument(&self, value: Value) -> Option<usize> {
        self.body.params().iter().position(|&param| param == value)
    }

    fn operand(&self, value: Value) -> Option<Operand> {
        let (cx, ty) = (self.body.cx(), Some(self.body.ty(value)).filter(|&ty| is_data(ty))?);
        if let Some(index) = self.argument(value) {
            return Some(Operand { source: Source::Argument(index), ty, is_negated: false });
        } else if !value.is_const() {
            return self.operands.get(&value).copied();
        }
        // Any number will do for poison.
        let bits = cx.as_float(value).map_or(u64::from(value == Value::TRUE), |bits| bits as u64);
        let sign = 1 << (cx.bit_size(ty)? - 1);
        Some(Operand { source: Source::Constant(bits & !sign), ty, is_negated: bits & sign != 0 })
    }

    fn operands(&self, values: &[Value]) -> Option<Vec<Operand>> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    fn size(&self, value: Value) -> Option<Size> {
        let constant = self.body.cx().as_int(value).map(|number| number.signed().into());
        constant.or_else(|| self.sizes.get(&value).cloned())
    }

    fn address(&self, op: Op) -> Option<Address> {
        let generator = self.generators.get(&self.body.operand(op, 0))?.clone();
        Some(Address { generator, displacement: self.body.known_number(self.body.operand(op, 1))? })
    }

    fn key(&self, operand: &Operand) -> String {
        let sign = if operand.is_negated { "-" } else { "" };
        match operand.source {
            Source::Register(register) => format!("{}{sign}", self.keys[register]),
            Source::Argument(index) => format!("a{index}{sign}"),
            Source::Constant(bits) => format!("~{bits}{sign}"),
        }
    }

    fn register(&mut self, ty: Type, name: &str, inputs: &[Operand]) -> (Register, Operand) {
        let inputs = Vec::from_iter(inputs.iter().map(|input| self.key(input))).join(",");
        self.keys.push(format!("{name}({inputs})").chars().take(KEY_LENGTH).collect());
        let register = self.keys.len() - 1;
        (register, Operand { source: Source::Register(register), ty, is_negated: false })
    }

    /// Places the instruction that sets a register, after those that it needs.
    fn place(&mut self, source: Source) {
        let mut stack = vec![source];
        while let Some(&top) = stack.last() {
            let waits = |source| match source {
                Source::Register(register) => {
                    self.waiting.contains_key(&register).then_some(register)
                }
                _ => None,
            };
            let inputs: &[Operand] = match waits(top).map(|register| &self.waiting[&register]) {
                Some(Instruction::Compute { operands, .. }) => operands,
                Some(Instruction::Compare { operands, .. }) => operands,
                _ => &[],
            };
            if let Some(input) = inputs.iter().find(|input| waits(input.source).is_some()) {
                stack.push(input.source);
            } else {
                stack.pop();
                self.placed.extend(waits(top).and_then(|register| self.waiting.remove(&register)));
            }
        }
    }

    fn place_all(&mut self, wanted: fn(&Instruction) -> bool) {
        let mut registers =
            Vec::from_iter(self.waiting.iter().filter(|it| wanted(it.1)).map(|it| *it.0));
        registers.sort_by_key(|&register| (&self.keys[register], register));
        registers.into_iter().for_each(|register| self.place(Source::Register(register)));
    }

    /// Assembles a block inside `level` loops, and returns what it hands on.
    fn block(&mut self, block: Block, level: usize) -> Option<Vec<Operand>> {
        let body = self.body;
        for op in body.ops(block) {
            self.at = Some(op);
            let (result, ty, operands) = (body.result(op), body.result_type(op), body.operands(op));
            match Accel::of(body, op) {
                _ if body.next_op(op).is_none() => {
                    let results = self.operands(operands)?;
                    let mut sorted = results.clone();
                    sorted.sort_by_cached_key(|result| self.key(result));
                    sorted.iter().for_each(|result| self.place(result.source));
                    self.waiting.clear();
                    return Some(results);
                }
                Some(Accel::Argument) => {
                    self.sizes.insert(result, Atom::Invariant(self.argument(operands[0])?).into());
                }
                Some(Accel::Size) => {
                    let [a, b, c] = [0, 1, 2].map(|index| self.size(operands[index]));
                    self.sizes.insert(result, a? * b? + c?);
                }
                Some(Accel::Address) => {
                    let generator = self.generator(operands)?;
                    self.generators.insert(result, generator);
                }
                Some(Accel::Load) => {
                    let from = self.address(op)?;
                    let place = generator_text(&from.generator, self.symbols);
                    let (to, loaded) =
                        self.register(ty, &format!("load {place} {:9}", from.displacement), &[]);
                    self.waiting.insert(to, Instruction::Load { to, ty, from });
                    self.operands.insert(result, loaded);
                }
                Some(Accel::Store) => {
                    let (to, value) = (self.address(op)?, self.operand(operands[2])?);
                    self.place(value.source);
                    self.place_all(|it| matches!(it, Instruction::Load { .. }));
                    self.placed.push(Instruction::Store { to, value });
                }
                Some(Accel::Loop | Accel::When) => self.region(op, level)?,
                _ => {
                    let computed = self.arithmetic(op, self.operands(operands)?);
                    self.operands.insert(result, computed);
                }
            }
        }
        None
    }

    fn generator(&mut self, operands: &[Value]) -> Option<Generator> {
        let global = self.body.cx().as_symbol(operands[0]);
        self.globals.extend(global.filter(|symbol| !self.globals.contains(symbol)));
        let base = global.map(Base::Global).or(self.argument(operands[0]).map(Base::Argument))?;
        let stride = |pair: &[Value]| match self.size(pair[0])?.atoms().next()? {
            Atom::Counter(level) => Some((level, self.size(pair[1])?)),
            _ => None,
        };
        let strides = operands[2..].chunks(2).map(stride).collect::<Option<_>>()?;
        Some(Generator { base, offset: self.size(operands[1])?, strides })
    }

    fn region(&mut self, op: Op, level: usize) -> Option<()> {
        let (body, entry) = (self.body, self.body.region_entry(op, 0)?);
        let (operands, args) = (body.operands(op), body.block_args(entry));
        let counters = usize::from(Accel::of(body, op) == Some(Accel::Loop));
        let (count, firsts) = (self.size(operands[0])?, self.operands(&operands[1 + counters..])?);
        let mut step = None;
        if counters == 1 {
            step = Some(self.size(operands[1])?.as_number()?);
            self.sizes.insert(args[0], Atom::Counter(level).into());
        }
        let mut carried = Vec::new();
        for ((&arg, result), first) in args[counters..].iter().zip(body.results(op)).zip(firsts) {
            let (register, held) = self.register(first.ty, &format!("carried{level}"), &[first]);
            self.operands.extend([(arg, held), (result, held)]);
            carried.push(Carried { register, first, next: held });
        }
        self.place_all(|_| true);
        let before = std::mem::take(&mut self.placed);
        let nexts = self.block(entry, level + counters)?;
        let body = std::mem::replace(&mut self.placed, before);
        for (carried, next) in carried.iter_mut().zip(nexts) {
            carried.next = next;
            let key = self.key(&next);
            self.keys[carried.register].extend(key.chars().take(KEY_LENGTH));
        }
        carried.sort_by_key(|carried| &self.keys[carried.register]);
        self.placed.push(Instruction::Block { count, step, carried, body });
        Some(())
    }

    fn arithmetic(&mut self, op: Op, mut operands: Vec<Operand>) -> Operand {
        let (mut opcode, ty, mut is_negated) =
            (self.body.opcode(op), self.body.result_type(op), false);
        match opcode {
            Opcode::FNEG => return negated(operands[0], true),
            Opcode::FCMP => return self.comparison(op, [operands[0], operands[1]]),
            Opcode::FSUB => (opcode, operands[1]) = (Opcode::FADD, negated(operands[1], true)),
            Opcode::FMUL | Opcode::FDIV | Opcode::FPEXT | Opcode::FPTRUNC => {
                operands.iter_mut().for_each(|it| is_negated ^= std::mem::take(&mut it.is_negated));
            }
            Opcode::SELECT if std::mem::take(&mut operands[0].is_negated) => operands.swap(1, 2),
            _ => {}
        }
        let info = self.body.cx().registry().info(opcode);
        if info.traits.contains(Traits::COMMUTATIVE) {
            operands[..2].sort_by_cached_key(|operand| self.key(operand));
        }
        let (to, result) = self.register(ty, info.name, &operands);
        self.waiting.insert(to, Instruction::Compute { to, ty, opcode, operands });
        negated(result, is_negated)
    }

    /// The machine has only comparisons that fail for NaN, and no "greater".
    fn comparison(&mut self, op: Op, mut operands: [Operand; 2]) -> Operand {
        let mut predicate: FloatPredicate = self.body.flags(op).float_predicate();
        let is_negated = predicate.accepts(None);
        if is_negated {
            predicate = predicate.inverse();
        }
        let is_reversed = match predicate == predicate.swapped() {
            true => self.key(&operands[0]) > self.key(&operands[1]),
            false => predicate.accepts(Some(std::cmp::Ordering::Greater)),
        };
        if is_reversed {
            (predicate, operands) = (predicate.swapped(), [operands[1], operands[0]]);
        }
        let (to, flag) = self.register(Type::I1, predicate.name(), &operands);
        self.waiting.insert(to, Instruction::Compare { to, predicate, operands });
        negated(flag, is_negated)
    }
}
