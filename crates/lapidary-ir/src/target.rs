//! What passes may ask about the machine that the code is for.

use crate::{Body, Context, Dict, Intrinsic, Op, Opcode, Symbols, Traits};

/// The cost of an ordinary op. Costs estimate code size, in fifths of an instruction.
pub const OP_COST: u32 = 5;

/// The interface through which a dialect gives the cost of an op, where it is not [`OP_COST`].
pub struct Cost(pub fn(&Body, Op) -> u32);

/// The vector registers that a function may use.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct VectorShape {
    /// The width of one.
    pub bits: u32,
    /// How many there are.
    pub registers: u32,
    /// Whether a load or store can leave out some lanes.
    pub masks: bool,
    /// Whether it multiplies, shifts, compares and rounds lanes of most widths in one instruction.
    pub is_complete: bool,
    /// Keeps room for more fields, as `#[non_exhaustive]` would, but lets `..` fill them in.
    #[doc(hidden)]
    pub reserved: (),
}

impl VectorShape {
    /// Registers that have all the usual instructions, but no masks.
    pub const fn new(bits: u32, registers: u32) -> Self {
        Self { bits, registers, masks: false, is_complete: true, reserved: () }
    }
}

/// One level of data cache.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Cache {
    /// Its capacity in bytes.
    pub size: u64,
    /// The bytes in a line.
    pub line: u32,
}

impl Cache {
    /// A cache of `size` bytes, in lines of `line`.
    pub const fn new(size: u64, line: u32) -> Self {
        Self { size, line }
    }
}

/// A machine. The defaults describe an ordinary scalar processor that can run every op.
pub trait Target: Send + Sync {
    /// The name that users know it by.
    fn name(&self) -> &str;

    /// What an op costs, in the units of [`OP_COST`].
    fn cost(&self, body: &Body, symbols: &Symbols, op: Op) -> u32 {
        usual_cost(body, symbols, op)
    }

    /// The vector registers of a function with these attributes, if it has any.
    fn vector_shape(&self, _cx: &Context, _function_attrs: Dict) -> Option<VectorShape> {
        None
    }

    /// The data caches, nearest first.
    fn caches(&self) -> &[Cache] {
        &[]
    }

    /// Whether the machine can run an op as it stands. The `check-legal` pass asks it of each.
    fn is_legal(&self, _body: &Body, _symbols: &Symbols, _op: Op) -> bool {
        true
    }
}

/// The processor that each function's attributes name.
#[derive(Clone, Copy, Default, Debug)]
pub struct GenericTarget;

impl Target for GenericTarget {
    fn name(&self) -> &str {
        "generic"
    }

    fn vector_shape(&self, cx: &Context, function_attrs: Dict) -> Option<VectorShape> {
        VectorShape::of_function(cx, function_attrs)
    }
}

fn usual_cost(body: &Body, symbols: &Symbols, op: Op) -> u32 {
    let operands = body.operands(op);
    match body.opcode(op) {
        Opcode::CONSTANT | Opcode::RET | Opcode::JUMP | Opcode::UNREACHABLE | Opcode::FREEZE => 0,
        Opcode::BITCAST | Opcode::PTRTOINT | Opcode::INTTOPTR | Opcode::TRUNC => 0,
        Opcode::EXTRACTVALUE | Opcode::INSERTVALUE => 0,
        Opcode::GEP if operands[1..].iter().all(|index| index.is_const()) => 0,
        Opcode::SWITCH => OP_COST * operands.len() as u32,
        Opcode::UDIV | Opcode::SDIV | Opcode::UREM | Opcode::SREM => 4 * OP_COST,
        Opcode::FDIV | Opcode::FREM | Opcode::SQRT => 4 * OP_COST,
        _ if body.has_traits(op, Traits::CALL) => match body.intrinsic(symbols, op) {
            Some(
                Intrinsic::Assume
                | Intrinsic::Expect
                | Intrinsic::IsConstant
                | Intrinsic::LifetimeStart
                | Intrinsic::LifetimeEnd
                | Intrinsic::NoAliasScopeDecl
                | Intrinsic::ObjectSize,
            ) => 0,
            Some(Intrinsic::Op(_) | Intrinsic::WithOverflow { .. }) => OP_COST,
            _ => OP_COST * (4 + operands.len() as u32),
        },
        opcode => {
            let declared = body.cx().registry().interface::<Cost>().get(opcode);
            declared.map_or(OP_COST, |cost| cost.0(body, op))
        }
    }
}
