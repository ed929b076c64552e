//! The LLVM intrinsics that passes know.

use crate::{Context, FunctionType, Global, Name, Opcode, Traits, Type};

/// What a function named `llvm.*` is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
#[non_exhaustive]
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
    #[doc(hidden)]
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
    /// The intrinsic that a global is. With a signature that passes do not expect, such as one
    /// that LLVM upgrades, it is [`Self::Other`].
    pub(crate) fn of(cx: &Context, name: Option<Name>, global: &Global) -> Option<Self> {
        let named = Self::from_name(cx.bytes(name?))?;
        let signature = global.as_function().and(cx.function_type(global.ty))?;
        Some(if named.has_signature(cx, signature) { named } else { Self::Other })
    }

    fn has_signature(self, cx: &Context, signature: &FunctionType) -> bool {
        const VOID: Type = Type::VOID;
        let is_int = |ty| cx.int_width(ty).is_some();
        let is_pointer = |ty| cx.address_space(ty).is_some();
        let fits = match (self, &*signature.params, signature.result()) {
            (Self::FrameBound | Self::Other, ..) => return true,
            (Self::Op(opcode), params, result) => {
                let flag = opcode.intrinsic_flag().map(|_| Type::I1);
                let expected = std::iter::repeat_n(result, opcode.intrinsic_arity()).chain(flag);
                let width = cx.int_width(cx.scalar_type(result));
                let lanes_fit = if cx.registry().info(opcode).traits.contains(Traits::FAST_MATH) {
                    cx.float_kind(cx.scalar_type(result)).is_some()
                } else {
                    width.is_some_and(|width| opcode != Opcode::BSWAP || width % 16 == 0)
                };
                lanes_fit && params.iter().copied().eq(expected)
            }
            (Self::WithOverflow { .. }, &[left, right], result) => {
                let pair = [left, cx.with_scalar_type(left, Type::I1)];
                let gives_pair = cx.struct_type(result).is_some_and(|of| *of.fields == pair);
                left == right && is_int(cx.scalar_type(left)) && gives_pair
            }
            (Self::Expect, &[value, expected], result)
            | (Self::ExpectWithProbability, &[value, expected, Type::F64], result) => {
                value == result && expected == result && is_int(cx.scalar_type(result))
            }
            (Self::Assume, [Type::I1], VOID)
            | (Self::IsConstant, [_], Type::I1)
            | (Self::NoAliasScopeDecl, [Type::METADATA], VOID)
            | (Self::Trap, [], VOID) => true,
            (Self::LifetimeStart | Self::LifetimeEnd, &[slot] | &[Type::I64, slot], VOID)
            | (Self::StackRestore | Self::VaStart, &[slot], VOID)
            | (Self::StackSave, [], slot) => is_pointer(slot),
            (Self::Memcpy | Self::Memmove, &[to, from, len, Type::I1], VOID) => {
                is_pointer(to) && is_pointer(from) && is_int(len)
            }
            (Self::Memset, &[to, Type::I8, len, Type::I1], VOID)
            | (Self::ObjectSize, &[to, Type::I1, Type::I1, Type::I1], len) => {
                is_pointer(to) && is_int(len)
            }
            _ => false,
        };
        fits && !signature.variadic
    }

    /// The intrinsic that a function of this name is.
    #[doc(hidden)]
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
