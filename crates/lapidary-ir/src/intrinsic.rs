//! The LLVM intrinsics that passes know.

use crate::Opcode;

/// What a function named `llvm.*` is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Intrinsic {
    /// Another spelling of a built-in op.
    Op(Opcode),
    /// `add`, `sub` or `mul`, with a bit that says whether it overflowed.
    WithOverflow {
        opcode: Opcode,
        signed: bool,
    },
    Assume,
    Expect,
    ExpectWithProbability,
    IsConstant,
    LifetimeStart,
    LifetimeEnd,
    Memcpy,
    Memmove,
    Memset,
    NoAliasScopeDecl,
    ObjectSize,
    StackRestore,
    StackSave,
    Trap,
    VaStart,
    /// One that gives a different answer, or is invalid, in another function's frame.
    FrameBound,
    /// Any other. Its attributes alone say what it does.
    Other,
}

/// Whether `part` spells a type in the name of an overloaded intrinsic, as `i32` and `v4f64` do.
fn is_type_suffix(part: &str) -> bool {
    let digits = part.trim_start_matches("nx").trim_start_matches(['i', 'f', 'p', 'v', 'b']);
    digits.starts_with(|first: char| first.is_ascii_digit()) || part == "ppcf128"
}

impl Intrinsic {
    /// The intrinsic that a function of this name is.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let Ok(mut name) = std::str::from_utf8(name.strip_prefix(b"llvm.")?) else {
            return Some(Self::Other);
        };
        while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| is_type_suffix(last)) {
            name = stem;
        }
        let with_overflow = |opcode| Self::WithOverflow { opcode, signed: name.starts_with('s') };
        Some(match name {
            "sadd.with.overflow" | "uadd.with.overflow" => with_overflow(Opcode::ADD),
            "ssub.with.overflow" | "usub.with.overflow" => with_overflow(Opcode::SUB),
            "smul.with.overflow" | "umul.with.overflow" => with_overflow(Opcode::MUL),
            "assume" => Self::Assume,
            "expect" => Self::Expect,
            "expect.with.probability" => Self::ExpectWithProbability,
            "is.constant" => Self::IsConstant,
            "lifetime.start" => Self::LifetimeStart,
            "lifetime.end" => Self::LifetimeEnd,
            "memcpy" => Self::Memcpy,
            "memmove" => Self::Memmove,
            "memset" => Self::Memset,
            "experimental.noalias.scope.decl" => Self::NoAliasScopeDecl,
            "objectsize" => Self::ObjectSize,
            "stackrestore" => Self::StackRestore,
            "stacksave" => Self::StackSave,
            "trap" => Self::Trap,
            "va_start" => Self::VaStart,
            "localescape" | "icall.branch.funnel" | "gcroot" | "stackprotector" => Self::FrameBound,
            _ if name.starts_with("experimental.deoptimize")
                || name.starts_with("experimental.convergence")
                || name.starts_with("experimental.guard")
                || name.starts_with("call.preallocated")
                || name.starts_with("eh.sjlj") =>
            {
                Self::FrameBound
            }
            _ => Opcode::of_intrinsic(name).map_or(Self::Other, Self::Op),
        })
    }
}
