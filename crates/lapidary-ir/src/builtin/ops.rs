//! The table of built-in ops. Their meaning is LLVM's, poison included.

use crate::op_table::*;
use crate::{Effects, Opcode, Traits};

const FLOAT_SYMMETRIC: Traits = FLOAT.union(Traits::COMMUTATIVE);
const CAST: Traits = ARITH.union(Traits::CAST);
const BRANCH: Traits = END.union(Traits::BRANCH);
const CALL: Traits = Traits::CALL.union(Traits::FAST_MATH);
const PAD: Traits = Traits::EXCEPTION_PAD;

op_table! {
    first = 0;

    /// An op that no dialect has registered. Its name is in its properties.
    UNKNOWN = "unknown", Traits::GRAPH_REGIONS, ANYTHING;
    /// Gives its operand, which is a constant.
    CONSTANT = "constant", PLAIN, PURE;

    /// Operands: the results.
    RET = "ret", END, PINNED;
    /// The unconditional `br`, with one edge.
    JUMP = "jump", BRANCH, PINNED;
    /// Operand: the condition. Edges: if true, if false.
    BR = "br", BRANCH, PINNED;
    /// Operands: the selector, then each case's constant. Edges: the default, then each case's.
    SWITCH = "switch", BRANCH, PINNED;
    /// Operand: the address. Edges: the possible targets.
    INDIRECTBR = "indirectbr", END, PINNED;
    /// Operands as for `call`. Edges: normal, which alone sees the result, then unwind.
    INVOKE = "invoke", CALL.union(END), ANYTHING;
    /// Operands as for `call`. Edges: fall-through, then the indirect ones.
    CALLBR = "callbr", CALL.union(END), ANYTHING;
    /// Operand: the exception.
    RESUME = "resume", END, ANYTHING;
    UNREACHABLE = "unreachable", END, PINNED;
    /// Operand: the parent pad. Edges: the handlers, then any unwind edge, as the flags say.
    CATCHSWITCH = "catchswitch", END.union(PAD), ANYTHING;
    /// Operand: the pad. One edge.
    CATCHRET = "catchret", END, ANYTHING;
    /// Operand: the pad. An unwind edge, or none to unwind to the caller.
    CLEANUPRET = "cleanupret", END, ANYTHING;
    /// Operands: the clauses. One of array type is a filter, any other a catch.
    LANDINGPAD = "landingpad", PAD, ANYTHING;
    /// Operands: the `catchswitch`, then the arguments.
    CATCHPAD = "catchpad", PAD, ANYTHING;
    /// Operands: the parent pad, then the arguments.
    CLEANUPPAD = "cleanuppad", PAD, ANYTHING;

    ADD = "add", SYMMETRIC, PURE;
    SUB = "sub", ARITH, PURE;
    MUL = "mul", SYMMETRIC, PURE;
    UDIV = "udiv", ARITH, PARTIAL;
    SDIV = "sdiv", ARITH, PARTIAL;
    UREM = "urem", ARITH, PARTIAL;
    SREM = "srem", ARITH, PARTIAL;
    SHL = "shl", ARITH, PURE;
    LSHR = "lshr", ARITH, PURE;
    ASHR = "ashr", ARITH, PURE;
    AND = "and", SYMMETRIC, PURE;
    OR = "or", SYMMETRIC, PURE;
    XOR = "xor", SYMMETRIC, PURE;
    FNEG = "fneg", FLOAT, PURE;
    FADD = "fadd", FLOAT_SYMMETRIC, PURE;
    FSUB = "fsub", FLOAT, PURE;
    FMUL = "fmul", FLOAT_SYMMETRIC, PURE;
    FDIV = "fdiv", FLOAT, PURE;
    FREM = "frem", FLOAT, PURE;
    ICMP = "icmp", ARITH, PURE;
    FCMP = "fcmp", FLOAT, PURE;
    /// Operands: the condition, the value if true, the value if false.
    SELECT = "select", Traits::LANEWISE.union(Traits::FAST_MATH), PURE;
    FREEZE = "freeze", PLAIN, PURE;

    TRUNC = "trunc", CAST, PURE;
    ZEXT = "zext", CAST, PURE;
    SEXT = "sext", CAST, PURE;
    FPTRUNC = "fptrunc", CAST.union(FLOAT), PURE;
    FPEXT = "fpext", CAST.union(FLOAT), PURE;
    FPTOUI = "fptoui", CAST, PURE;
    FPTOSI = "fptosi", CAST, PURE;
    UITOFP = "uitofp", CAST, PURE;
    SITOFP = "sitofp", CAST, PURE;
    PTRTOINT = "ptrtoint", CAST, PURE;
    PTRTOADDR = "ptrtoaddr", CAST, PURE;
    INTTOPTR = "inttoptr", CAST, PURE;
    BITCAST = "bitcast", Traits::CAST.union(Traits::SPREADS_POISON), PURE;
    ADDRSPACECAST = "addrspacecast", CAST, PURE;

    /// Operands: the vector, the index.
    EXTRACTELEMENT = "extractelement", Traits::SPREADS_POISON, PURE;
    /// Operands: the vector, the lane's value, the index.
    INSERTELEMENT = "insertelement", PLAIN, PURE;
    /// Operands: two vectors and the constant mask.
    SHUFFLEVECTOR = "shufflevector", PLAIN, PURE;
    /// Operand: the aggregate. The path is a property.
    EXTRACTVALUE = "extractvalue", Traits::SPREADS_POISON, PURE;
    /// Operands: the aggregate, the member. The path is a property.
    INSERTVALUE = "insertvalue", PLAIN, PURE;

    /// Operand: the number of elements. Their type is a property.
    ALLOCA = "alloca", PLAIN, Effects::ALLOCATE.union(PINNED);
    /// Operand: the address.
    LOAD = "load", PLAIN, READS;
    /// Operands: the value, the address.
    STORE = "store", PLAIN, WRITES;
    /// Operands: the base, then the indices. The type stepped through is a property.
    GEP = "getelementptr", Traits::SPREADS_POISON, PURE;
    FENCE = "fence", PLAIN, UPDATES;
    /// Operands: the address, the expected value, the new one.
    CMPXCHG = "cmpxchg", PLAIN, UPDATES;
    /// Operands: the address, the value.
    ATOMICRMW = "atomicrmw", PLAIN, UPDATES;
    /// Operand: the argument list.
    VA_ARG = "va_arg", PLAIN, UPDATES;
    /// Operands: the callee, the arguments, then those of the bundles.
    CALL = "call", CALL, ANYTHING;

    // LLVM spells each of the rest as a call of the intrinsic `llvm.` + its name.
    SMAX = "smax", SYMMETRIC, PURE;
    SMIN = "smin", SYMMETRIC, PURE;
    UMAX = "umax", SYMMETRIC, PURE;
    UMIN = "umin", SYMMETRIC, PURE;
    /// The intrinsic's second argument is [`Flags::NSW`](crate::Flags::NSW).
    ABS = "abs", ARITH, PURE;
    CTPOP = "ctpop", ARITH, PURE;
    /// The intrinsic's second argument is [`Flags::NONZERO`](crate::Flags::NONZERO).
    CTLZ = "ctlz", ARITH, PURE;
    /// The intrinsic's second argument is [`Flags::NONZERO`](crate::Flags::NONZERO).
    CTTZ = "cttz", ARITH, PURE;
    BSWAP = "bswap", ARITH, PURE;
    BITREVERSE = "bitreverse", ARITH, PURE;
    FSHL = "fshl", ARITH, PURE;
    FSHR = "fshr", ARITH, PURE;
    UADD_SAT = "uadd.sat", SYMMETRIC, PURE;
    SADD_SAT = "sadd.sat", SYMMETRIC, PURE;
    USUB_SAT = "usub.sat", ARITH, PURE;
    SSUB_SAT = "ssub.sat", ARITH, PURE;
    FABS = "fabs", FLOAT, PURE;
    COPYSIGN = "copysign", FLOAT, PURE;
    SQRT = "sqrt", FLOAT, PURE;
    FLOOR = "floor", FLOAT, PURE;
    CEIL = "ceil", FLOAT, PURE;
    ROUND = "round", FLOAT, PURE;
    ROUNDEVEN = "roundeven", FLOAT, PURE;
    MINNUM = "minnum", FLOAT_SYMMETRIC, PURE;
    MAXNUM = "maxnum", FLOAT_SYMMETRIC, PURE;
    MINIMUM = "minimum", FLOAT_SYMMETRIC, PURE;
    MAXIMUM = "maximum", FLOAT_SYMMETRIC, PURE;
    FMA = "fma", FLOAT_SYMMETRIC, PURE;
    /// A multiplication and an addition that the code generator may fuse.
    FMULADD = "fmuladd", FLOAT_SYMMETRIC, PURE;
}

impl Opcode {
    /// Whether LLVM spells this op as a call of `llvm.NAME.TYPE`, where `TYPE` is its result's.
    #[doc(hidden)]
    pub fn is_llvm_intrinsic(self) -> bool {
        (Self::SMAX.0..=Self::FMULADD.0).contains(&self.0)
    }

    /// Whether LLVM has an instruction for this op.
    #[doc(hidden)]
    pub fn is_llvm_instruction(self) -> bool {
        (Self::RET.0..=Self::CALL.0).contains(&self.0)
    }

    /// How many operands an op has that LLVM spells as an intrinsic.
    #[doc(hidden)]
    pub fn intrinsic_arity(self) -> usize {
        match self {
            Self::FSHL | Self::FSHR | Self::FMA | Self::FMULADD => 3,
            Self::ABS | Self::CTPOP | Self::CTLZ | Self::CTTZ | Self::BSWAP | Self::BITREVERSE => 1,
            Self::FABS | Self::SQRT | Self::FLOOR | Self::CEIL | Self::ROUND | Self::ROUNDEVEN => 1,
            _ => 2,
        }
    }

    /// The promise that the intrinsic's extra `i1` argument makes, where it has one.
    #[doc(hidden)]
    pub fn intrinsic_flag(self) -> Option<crate::Flags> {
        match self {
            Self::ABS => Some(crate::Flags::NSW),
            Self::CTLZ | Self::CTTZ => Some(crate::Flags::NONZERO),
            _ => None,
        }
    }

    /// The flags and operands of this op, given the arguments of the intrinsic that spells it.
    #[doc(hidden)]
    pub fn intrinsic_operands(self, args: &[crate::Value]) -> (crate::Flags, &[crate::Value]) {
        match (self.intrinsic_flag(), args.split_last()) {
            (Some(flag), Some((&last, rest))) => (flag.when(last == crate::Value::TRUE), rest),
            _ => (crate::Flags::NONE, args),
        }
    }

    /// The op that the intrinsic `llvm.` + `name` stands for.
    pub(crate) fn of_intrinsic(name: &str) -> Option<Opcode> {
        (Self::SMAX.0..=Self::FMULADD.0)
            .map(Opcode)
            .find(|opcode| OPS[usize::from(opcode.0)].0 == name)
    }
}
