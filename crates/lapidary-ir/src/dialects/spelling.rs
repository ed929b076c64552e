//! Which ops each text format can spell.

use super::ops::{FIRST, OPS};
use crate::{Opcode, Spelling};

/// The built-in ops that MLIR has too, with their names there.
///
/// MLIR spells `nsw` and `nuw`, `exact` and fast-math flags; other promises are dropped in writing.
pub const SHARED_OPS: &[(Opcode, &str)] = &[
    (Opcode::ADD, "arith.addi"),
    (Opcode::SUB, "arith.subi"),
    (Opcode::MUL, "arith.muli"),
    (Opcode::UDIV, "arith.divui"),
    (Opcode::SDIV, "arith.divsi"),
    (Opcode::UREM, "arith.remui"),
    (Opcode::SREM, "arith.remsi"),
    (Opcode::SHL, "arith.shli"),
    (Opcode::LSHR, "arith.shrui"),
    (Opcode::ASHR, "arith.shrsi"),
    (Opcode::AND, "arith.andi"),
    (Opcode::OR, "arith.ori"),
    (Opcode::XOR, "arith.xori"),
    (Opcode::SMAX, "arith.maxsi"),
    (Opcode::SMIN, "arith.minsi"),
    (Opcode::UMAX, "arith.maxui"),
    (Opcode::UMIN, "arith.minui"),
    (Opcode::FNEG, "arith.negf"),
    (Opcode::FADD, "arith.addf"),
    (Opcode::FSUB, "arith.subf"),
    (Opcode::FMUL, "arith.mulf"),
    (Opcode::FDIV, "arith.divf"),
    (Opcode::FREM, "arith.remf"),
    (Opcode::MINNUM, "arith.minnumf"),
    (Opcode::MAXNUM, "arith.maxnumf"),
    (Opcode::MINIMUM, "arith.minimumf"),
    (Opcode::MAXIMUM, "arith.maximumf"),
    (Opcode::ICMP, "arith.cmpi"),
    (Opcode::FCMP, "arith.cmpf"),
    (Opcode::SELECT, "arith.select"),
    (Opcode::TRUNC, "arith.trunci"),
    (Opcode::ZEXT, "arith.extui"),
    (Opcode::SEXT, "arith.extsi"),
    (Opcode::FPTRUNC, "arith.truncf"),
    (Opcode::FPEXT, "arith.extf"),
    (Opcode::FPTOUI, "arith.fptoui"),
    (Opcode::FPTOSI, "arith.fptosi"),
    (Opcode::UITOFP, "arith.uitofp"),
    (Opcode::SITOFP, "arith.sitofp"),
    (Opcode::BITCAST, "arith.bitcast"),
    (Opcode::CONSTANT, "arith.constant"),
    (Opcode::ABS, "math.absi"),
    (Opcode::CTPOP, "math.ctpop"),
    (Opcode::CTLZ, "math.ctlz"),
    (Opcode::CTTZ, "math.cttz"),
    (Opcode::FABS, "math.absf"),
    (Opcode::COPYSIGN, "math.copysign"),
    (Opcode::SQRT, "math.sqrt"),
    (Opcode::FLOOR, "math.floor"),
    (Opcode::CEIL, "math.ceil"),
    (Opcode::ROUND, "math.round"),
    (Opcode::ROUNDEVEN, "math.roundeven"),
    (Opcode::FMA, "math.fma"),
    (Opcode::JUMP, "cf.br"),
    (Opcode::BR, "cf.cond_br"),
    (Opcode::SWITCH, "cf.switch"),
    (Opcode::CALL, "func.call"),
    (Opcode::RET, "func.return"),
    (Opcode::UNREACHABLE, "ub.unreachable"),
];

const IS_SHARED: [bool; FIRST as usize] = {
    let (mut table, mut index) = ([false; FIRST as usize], 0);
    while index < SHARED_OPS.len() {
        table[SHARED_OPS[index].0.0 as usize] = true;
        index += 1;
    }
    table
};

#[inline]
pub(crate) fn is_shared(opcode: Opcode) -> bool {
    IS_SHARED.get(usize::from(opcode.0)) == Some(&true)
}

/// Whether an op is neither unknown nor of a user's dialect.
pub(crate) fn is_standard(opcode: Opcode) -> bool {
    opcode != Opcode::UNKNOWN && opcode.0 < FIRST + OPS.len() as u16
}

impl Spelling {
    /// Whether a rewrite may introduce such an op. MLIR has no `freeze`, no `load` and no `bswap`.
    pub fn can_spell(self, opcode: Opcode) -> bool {
        match self {
            Self::Llvm => !(FIRST..FIRST + OPS.len() as u16).contains(&opcode.0),
            Self::Mlir => opcode.0 >= FIRST || is_shared(opcode),
        }
    }
}
