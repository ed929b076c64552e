//! Interned byte strings, and the ones that passes know by heart.

use std::borrow::Cow;

use crate::handle::handle;
use crate::{Context, Handle};

handle! {
    /// An interned string. It need not be UTF-8.
    pub Name
}

macro_rules! known_names {
    ($($constant:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant,)* }

        impl Name {
            $(#[doc = concat!("The string \"", $text, "\".")]
            pub const $constant: Name = Name::at(Known::$constant as u32);)*
        }

        pub(crate) const KNOWN_NAMES: &[&str] = &[$($text,)*];
    };
}

known_names! {
    EMPTY = "",
    // Attributes of functions and calls.
    ALLOCKIND = "allockind",
    ALLOCSIZE = "allocsize",
    ALWAYSINLINE = "alwaysinline",
    ARGMEMONLY = "argmemonly",
    BUILTIN = "builtin",
    COLD = "cold",
    CONVERGENT = "convergent",
    INLINEHINT = "inlinehint",
    MEMORY = "memory",
    MINSIZE = "minsize",
    MUSTPROGRESS = "mustprogress",
    NAKED = "naked",
    NOBUILTIN = "nobuiltin",
    NODUPLICATE = "noduplicate",
    NOFREE = "nofree",
    NOINLINE = "noinline",
    NOMERGE = "nomerge",
    NORECURSE = "norecurse",
    NORETURN = "noreturn",
    NOSYNC = "nosync",
    NOUNWIND = "nounwind",
    NULL_POINTER_IS_VALID = "null_pointer_is_valid",
    OPTNONE = "optnone",
    OPTSIZE = "optsize",
    PRESPLITCOROUTINE = "presplitcoroutine",
    READNONE = "readnone",
    READONLY = "readonly",
    RETURNS_TWICE = "returns_twice",
    SPECULATABLE = "speculatable",
    STRICTFP = "strictfp",
    WILLRETURN = "willreturn",
    WRITEONLY = "writeonly",
    // Attributes of parameters and results.
    ALIGN = "align",
    ALLOCALIGN = "allocalign",
    ALLOCPTR = "allocptr",
    BYREF = "byref",
    BYVAL = "byval",
    CAPTURES = "captures",
    DEAD_ON_RETURN = "dead_on_return",
    DEAD_ON_UNWIND = "dead_on_unwind",
    DEREFERENCEABLE = "dereferenceable",
    IMMARG = "immarg",
    INALLOCA = "inalloca",
    NOALIAS = "noalias",
    NOCAPTURE = "nocapture",
    NONNULL = "nonnull",
    NOUNDEF = "noundef",
    PREALLOCATED = "preallocated",
    RANGE = "range",
    RETURNED = "returned",
    SRET = "sret",
    SWIFTERROR = "swifterror",
    WRITABLE = "writable",
    // Properties of MLIR's ops.
    ALIGNMENT = "alignment",
    ARG_ATTRS = "arg_attrs",
    CALLEE = "callee",
    CASE_OPERAND_SEGMENTS = "case_operand_segments",
    CASE_VALUES = "case_values",
    CASES = "cases",
    CONDITION = "condition",
    CONSTANT = "constant",
    DISJOINT = "disjoint",
    DST_MAP = "dst_map",
    FASTMATH = "fastmath",
    FUNCTION_TYPE = "function_type",
    INITIAL_VALUE = "initial_value",
    IS_DATA_CACHE = "isDataCache",
    IS_EXACT = "isExact",
    IS_WRITE = "isWrite",
    KIND = "kind",
    LOC = "loc",
    LOCALITY_HINT = "localityHint",
    LOWER_BOUND_MAP = "lowerBoundMap",
    LOWER_BOUNDS_GROUPS = "lowerBoundsGroups",
    LOWER_BOUNDS_MAP = "lowerBoundsMap",
    MAP = "map",
    MAPPING = "mapping",
    MSG = "msg",
    NAME = "name",
    NO_INLINE = "no_inline",
    NONTEMPORAL = "nontemporal",
    OPERAND_SEGMENT_SIZES = "operandSegmentSizes",
    OVERFLOW_FLAGS = "overflowFlags",
    PERMUTATION = "permutation",
    PREDICATE = "predicate",
    REASSOCIATION = "reassociation",
    REDUCTIONS = "reductions",
    RES_ATTRS = "res_attrs",
    ROUNDINGMODE = "roundingmode",
    SRC_MAP = "src_map",
    STATIC_LOWER_BOUND = "staticLowerBound",
    STATIC_STEP = "staticStep",
    STATIC_UPPER_BOUND = "staticUpperBound",
    STATIC_BASIS = "static_basis",
    STATIC_OFFSETS = "static_offsets",
    STATIC_OUTPUT_SHAPE = "static_output_shape",
    STATIC_SIZES = "static_sizes",
    STATIC_STRIDES = "static_strides",
    STEP = "step",
    STEPS = "steps",
    SYM_NAME = "sym_name",
    SYM_VISIBILITY = "sym_visibility",
    SYMBOL = "symbol",
    TAG_MAP = "tag_map",
    TYPE = "type",
    UNSIGNED_CMP = "unsignedCmp",
    UPPER_BOUND_MAP = "upperBoundMap",
    UPPER_BOUNDS_GROUPS = "upperBoundsGroups",
    UPPER_BOUNDS_MAP = "upperBoundsMap",
    VALUE = "value",
    // Kinds of metadata attachment.
    ACCESS_GROUP = "llvm.access.group",
    ALIAS_SCOPE = "alias.scope",
    ASSIGN_ID = "DIAssignID",
    DBG = "dbg",
    INVARIANT_LOAD = "invariant.load",
    LOOP = "llvm.loop",
    PROF = "prof",
    TBAA = "tbaa",
    UNPREDICTABLE = "unpredictable",
    // Parts of metadata.
    BRANCH_WEIGHTS = "branch_weights",
    FRAGMENT = "DW_OP_LLVM_fragment",
    SCOPE = "scope",
}

impl Context {
    /// Interns a string.
    #[inline]
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        Name::at(self.names.intern_slice(text.as_ref()))
    }

    /// The bytes of a name.
    #[inline]
    pub fn bytes(&self, name: Name) -> &[u8] {
        self.names.get(name.index())
    }

    /// A name as text for a message. Bytes that are not UTF-8 are replaced.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }
}
