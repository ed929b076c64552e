//! The words that the reader and the writer share.

use lapidary_ir::{
    AtomicOrdering, Context, Effects, Flags, FloatKind, Linkage, MemoryKind, Opcode, Tail, Type,
    TypeData, UnnamedAddr, Visibility,
};

/// Keywords with their meanings.
pub(crate) type Words<T> = [(&'static str, T)];

/// The keyword for `meaning`, unless it goes without saying.
pub(crate) fn word_for<T: PartialEq>(words: &Words<T>, meaning: T) -> Option<&'static str> {
    words.iter().find(|entry| entry.1 == meaning).map(|entry| entry.0)
}

/// The dialect type that stands for `target(...)`. Its first parameter is the target's name for it.
pub(crate) const TARGET_TYPE: &str = "llvm.target";
/// The dialect type that stands for `x86_amx`.
pub(crate) const AMX_TYPE: &str = "llvm.x86_amx";
/// The detail of an intrinsic that is called without a declaration: its name as written.
pub(crate) const UNDECLARED: &str = "undeclared";

pub(crate) const DLL_STORAGE: [&str; 2] = ["dllimport", "dllexport"];

pub(crate) const LINKAGES: &Words<Linkage> = &[
    ("private", Linkage::Private),
    ("internal", Linkage::Internal),
    ("linkonce_odr", Linkage::LinkOnceOdr),
    ("external", Linkage::External),
    ("available_externally", Linkage::AvailableExternally),
    ("linkonce", Linkage::LinkOnce),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::WeakOdr),
    ("common", Linkage::Common),
    ("appending", Linkage::Appending),
    ("extern_weak", Linkage::ExternWeak),
];

pub(crate) const VISIBILITIES: &Words<Visibility> =
    &[("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];

pub(crate) const UNNAMED_ADDRS: &Words<UnnamedAddr> =
    &[("unnamed_addr", UnnamedAddr::Global), ("local_unnamed_addr", UnnamedAddr::Local)];

pub(crate) const TAILS: &Words<Tail> =
    &[("tail", Tail::May), ("musttail", Tail::Must), ("notail", Tail::Never)];

pub(crate) const ORDERINGS: &Words<AtomicOrdering> = &[
    ("unordered", AtomicOrdering::Unordered),
    ("monotonic", AtomicOrdering::Monotonic),
    ("acquire", AtomicOrdering::Acquire),
    ("release", AtomicOrdering::Release),
    ("acq_rel", AtomicOrdering::AcqRel),
    ("seq_cst", AtomicOrdering::SeqCst),
];

pub(crate) const FLOATS: &Words<FloatKind> = &[
    ("double", FloatKind::Double),
    ("float", FloatKind::Single),
    ("half", FloatKind::Half),
    ("bfloat", FloatKind::BFloat),
    ("x86_fp80", FloatKind::X87),
    ("fp128", FloatKind::Quad),
    ("ppc_fp128", FloatKind::DoubleDouble),
];

pub(crate) const MEMORY_KINDS: &Words<MemoryKind> = &[
    ("argmem", MemoryKind::Argument),
    ("inaccessiblemem", MemoryKind::Inaccessible),
    ("errnomem", MemoryKind::Errno),
    ("target_mem0", MemoryKind::Target0),
    ("target_mem1", MemoryKind::Target1),
];

pub(crate) const ACCESSES: &Words<Effects> = &[
    ("none", Effects::empty()),
    ("read", Effects::READ),
    ("write", Effects::WRITE),
    ("readwrite", Effects::READ.union(Effects::WRITE)),
];

pub(crate) const FAST_MATH: &Words<Flags> = &[
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
];

/// The flags that may follow an opcode. One that includes another comes before it.
#[inline]
pub fn flag_words(opcode: Opcode) -> &'static Words<Flags> {
    use Opcode as O;
    match opcode {
        O::ADD | O::SUB | O::MUL | O::SHL | O::TRUNC => &[("nuw", Flags::NUW), ("nsw", Flags::NSW)],
        O::UDIV | O::SDIV | O::LSHR | O::ASHR => &[("exact", Flags::EXACT)],
        O::OR => &[("disjoint", Flags::DISJOINT)],
        O::ZEXT | O::UITOFP => &[("nneg", Flags::NNEG)],
        O::ICMP => &[("samesign", Flags::SAMESIGN)],
        O::GEP => &[("inbounds", Flags::INBOUNDS), ("nusw", Flags::NSW), ("nuw", Flags::NUW)],
        O::FNEG | O::FADD | O::FSUB | O::FMUL | O::FDIV | O::FREM => FAST_MATH,
        O::FCMP | O::FPTRUNC | O::FPEXT | O::SELECT | O::CALL => FAST_MATH,
        O::ALLOCA => &[("inalloca", Flags::INALLOCA), ("swifterror", Flags::SWIFTERROR)],
        O::LOAD | O::STORE | O::ATOMICRMW => &[("volatile", Flags::VOLATILE)],
        O::CMPXCHG => &[("weak", Flags::WEAK), ("volatile", Flags::VOLATILE)],
        _ => &[],
    }
}

/// Whether a `phi`, `select` or `call` of this type can have fast-math flags.
pub(crate) fn takes_fast_math(cx: &Context, ty: Type) -> bool {
    match cx.type_data(ty) {
        TypeData::Array { element, .. } => takes_fast_math(cx, *element),
        TypeData::Struct(members) => members.fields.first().is_some_and(|&first| {
            members.fields.iter().all(|&field| field == first) && takes_fast_math(cx, first)
        }),
        _ => cx.float_kind(cx.scalar_type(ty)).is_some(),
    }
}

const KEYWORD: u8 = 1;
const NAME: u8 = 2;

const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => KEYWORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            _ => 0,
        };
        byte += 1u8;
    }
    classes
};

#[inline]
pub(crate) fn is_keyword_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & KEYWORD != 0
}

/// Whether a name can hold this byte without quotes.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME != 0
}
