//! What the machine runs.

use lapidary::analysis::affine::Polynomial;
use lapidary::ir::{FloatPredicate, Opcode, Symbol, Type};

/// A number that is fixed at the launch. `Atom::Invariant(n)` is the argument `n`.
pub type Size = Polynomial;

pub type Register = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Register(Register),
    Argument(usize),
    /// The bits of a number or a flag.
    Constant(u64),
}

/// Negation is free: any operand may have its top bit flipped.
#[derive(Clone, Copy, PartialEq)]
pub struct Operand {
    pub source: Source,
    pub ty: Type,
    pub is_negated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    Argument(usize),
    Global(Symbol),
}

/// It gives `base + offset`, plus the counter of each loop times its stride.
#[derive(Clone, PartialEq)]
pub struct Generator {
    pub base: Base,
    pub offset: Size,
    /// Each with the level of its loop. The outermost is 0.
    pub strides: Vec<(usize, Size)>,
}

#[derive(Clone)]
pub struct Address {
    pub generator: Generator,
    pub displacement: i64,
}

/// A register that is set before a block, and again after each run of it.
#[derive(Clone)]
pub struct Carried {
    pub register: Register,
    pub first: Operand,
    pub next: Operand,
}

#[derive(Clone)]
pub enum Instruction {
    Load {
        to: Register,
        ty: Type,
        from: Address,
    },
    Store {
        to: Address,
        value: Operand,
    },
    Compute {
        to: Register,
        ty: Type,
        opcode: Opcode,
        operands: Vec<Operand>,
    },
    Compare {
        to: Register,
        predicate: FloatPredicate,
        operands: [Operand; 2],
    },
    /// With a step, a hardware loop. Without, it runs once if the count is positive.
    Block {
        count: Size,
        step: Option<i128>,
        carried: Vec<Carried>,
        body: Vec<Instruction>,
    },
}

pub struct Kernel {
    pub symbol: Symbol,
    pub params: Vec<Type>,
    pub registers: usize,
    /// The globals that its generators start from.
    pub globals: Vec<Symbol>,
    pub body: Vec<Instruction>,
    pub result: Option<Operand>,
}
