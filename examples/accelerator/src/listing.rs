//! A kernel as text. Registers and generators are numbered as they appear.

use std::collections::HashMap;

use lapidary::analysis::affine::Atom;
use lapidary::ir::{Symbols, Type};

use crate::program::{
    Address, Base, Carried, Generator, Instruction, Kernel, Operand, Register, Size, Source,
};

struct Listing<'a> {
    symbols: &'a Symbols,
    registers: HashMap<Register, usize>,
    generators: Vec<Generator>,
    lines: Vec<String>,
}

pub fn listing(kernel: &Kernel, symbols: &Symbols) -> String {
    let (registers, generators, lines) = Default::default();
    let mut listing = Listing { symbols, registers, generators, lines };
    listing.block(&kernel.body, "  ", 0);
    let result = kernel.result.map(|result| format!(" {}", listing.operand(result)));
    listing.lines.push(format!("  return{}", result.unwrap_or_default()));

    let param = |(index, &ty)| format!("a{index}: {}", type_name(ty));
    let params: Vec<_> = kernel.params.iter().enumerate().map(param).collect();
    let mut text =
        format!("kernel {}({})\n", symbols.display_name(kernel.symbol), params.join(", "));
    for (index, generator) in listing.generators.iter().enumerate() {
        text += &format!("  g{index} = {}\n", generator_text(generator, symbols));
    }
    text + &listing.lines.join("\n") + "\n"
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "f32",
        Type::F64 => "f64",
        Type::I1 => "flag",
        Type::I32 | Type::I64 => "size",
        Type::PTR => "array",
        _ => "unused",
    }
}

fn size_text(size: &Size) -> String {
    let term = |(atoms, factor): (&[Atom], i128)| {
        let name = |atom: &Atom| match atom {
            Atom::Counter(level) => format!("i{level}"),
            Atom::Invariant(index) | Atom::Function(index) => format!("a{index}"),
        };
        let number = (factor.abs() != 1 || atoms.is_empty()).then(|| factor.abs().to_string());
        let factors = Vec::from_iter(number.into_iter().chain(atoms.iter().map(name)));
        format!(" {} {}", if factor < 0 { '-' } else { '+' }, factors.join("*"))
    };
    let (constant, others): (Vec<_>, Vec<_>) = size.terms().partition(|term| term.0.is_empty());
    others.into_iter().chain(constant).map(term).collect()
}

pub fn generator_text(
    Generator { base, offset, strides }: &Generator,
    symbols: &Symbols,
) -> String {
    let base = match *base {
        Base::Argument(index) => format!("a{index}"),
        Base::Global(symbol) => format!("@{}", symbols.display_name(symbol)),
    };
    let steps = strides.iter().map(|(level, by)| size_text(&(by.clone() * Atom::Counter(*level))));
    base + &size_text(offset) + &steps.collect::<String>()
}

impl Listing<'_> {
    fn register(&mut self, register: Register) -> String {
        let next = self.registers.len();
        format!("r{}", self.registers.entry(register).or_insert(next))
    }

    fn operand(&mut self, Operand { source, ty, is_negated }: Operand) -> String {
        let sign = if !is_negated {
            ""
        } else if ty == Type::I1 {
            "!"
        } else {
            "-"
        };
        match (source, ty) {
            (Source::Register(register), _) => format!("{sign}{}", self.register(register)),
            (Source::Argument(index), _) => format!("{sign}a{index}"),
            (Source::Constant(bits), Type::F32) => {
                format!("{sign}{:?}", f32::from_bits(bits as u32))
            }
            (Source::Constant(bits), Type::F64) => format!("{sign}{:?}", f64::from_bits(bits)),
            (Source::Constant(_), _) => is_negated.to_string(),
        }
    }

    fn operands(&mut self, operands: &[Operand]) -> String {
        Vec::from_iter(operands.iter().map(|&operand| self.operand(operand))).join(", ")
    }

    fn address(&mut self, Address { generator, displacement }: &Address) -> String {
        let index = self.generators.iter().position(|it| it == generator).unwrap_or_else(|| {
            self.generators.push(generator.clone());
            self.generators.len() - 1
        });
        format!("[g{index}{}]", size_text(&i128::from(*displacement).into()))
    }

    fn moves(&mut self, carried: &[Carried], source: fn(&Carried) -> Operand) -> String {
        let text =
            |it: &Carried| format!("{} = {}", self.register(it.register), self.operand(source(it)));
        let moves = Vec::from_iter(carried.iter().map(text)).join(", ");
        if moves.is_empty() { moves } else { format!(" with {moves}") }
    }

    fn block(&mut self, instructions: &[Instruction], indent: &str, level: usize) {
        for instruction in instructions {
            let line = match instruction {
                Instruction::Load { to, ty, from } => {
                    format!(
                        "{} = load.{} {}",
                        self.register(*to),
                        type_name(*ty),
                        self.address(from)
                    )
                }
                Instruction::Store { to, value } => {
                    format!(
                        "store.{} {}, {}",
                        type_name(value.ty),
                        self.address(to),
                        self.operand(*value)
                    )
                }
                Instruction::Compute { to, ty, opcode, operands } => {
                    let (name, ty) =
                        (self.symbols.cx().registry().info(*opcode).name, type_name(*ty));
                    format!("{} = {name}.{ty} {}", self.register(*to), self.operands(operands))
                }
                Instruction::Compare { to, predicate, operands } => {
                    let (name, ty) = (predicate.name(), type_name(operands[0].ty));
                    format!("{} = {name}.{ty} {}", self.register(*to), self.operands(operands))
                }
                Instruction::Block { count, step, carried, body } => {
                    let count = size_text(count);
                    let count = count.strip_prefix(" + ").unwrap_or(count.trim_start());
                    let head = match step {
                        Some(1) => format!("loop i{level} < {count}"),
                        Some(step) => format!("loop {step}*i{level} < {count}"),
                        None => format!("when 0 < {count}"),
                    };
                    let first = self.moves(carried, |it| it.first);
                    self.lines.push(format!("{indent}{head}{first}"));
                    self.block(body, &format!("{indent}  "), level + usize::from(step.is_some()));
                    format!("end{}", self.moves(carried, |it| it.next))
                }
            };
            self.lines.push(format!("{indent}{line}"));
        }
    }
}
