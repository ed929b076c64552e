//! Arrays, and scalars as arrays without dimensions.

use lapidary_ir::Type;
use lapidary_isl::PwAff;

use super::InvariantId;

/// A position in [`Scop::arrays`](super::Scop::arrays).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct ArrayId(pub(crate) usize);

/// An array, all of whose accesses have one type.
#[derive(Clone, Debug)]
pub(crate) struct Array {
    /// Its name in isl's maps: a C identifier that no other array has.
    pub(crate) name: String,
    /// The type of an element.
    pub(crate) element: Type,
    /// For each dimension, outermost first, its length in the parameters where that is known.
    pub(crate) sizes: Vec<Option<PwAff>>,
    /// Where it lives.
    pub(crate) storage: Storage,
}

/// The bytes from one subscript to the next.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Stride {
    /// A number.
    Bytes(i64),
    /// A 64-bit integer.
    Invariant(InvariantId),
}

/// Where the elements of an array are.
#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// At `base + Σ subscript × stride`.
    Strided {
        /// A pointer.
        base: InvariantId,
        /// One for each dimension.
        strides: Vec<Stride>,
        /// The alignment that every access has.
        align: u64,
    },
    /// The first subscript selects a pointer, in a table that does not change. The others step from it.
    Rows {
        /// The address of the pointer to row 0.
        table: InvariantId,
        /// One for each dimension. The first steps through the table.
        strides: Vec<Stride>,
        /// The alignment that every access to an element has.
        align: u64,
    },
    /// In a `memref`, which takes the subscripts as they are.
    Memref(InvariantId),
    /// In an SSA value of the source. It has no dimensions, and is written before it is read.
    Scalar {
        /// Whether its last value is used after the region.
        escapes: bool,
    },
    /// In memory that the generated code allocates, as large as the accesses need.
    Temporary,
}

impl Array {
    /// What remarks and printed loops call it.
    pub(crate) fn short_name(&self) -> &str {
        self.name.strip_prefix("MemRef_").unwrap_or(&self.name)
    }

    /// How many dimensions it has.
    pub(crate) fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// Whether it stands for an SSA value.
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.storage, Storage::Scalar { .. })
    }

    /// Whether the generated code provides its memory.
    pub(crate) fn is_own(&self) -> bool {
        matches!(self.storage, Storage::Scalar { .. } | Storage::Temporary)
    }

    /// Whether what it holds at the end of the region matters.
    pub(crate) fn is_live_out(&self) -> bool {
        !matches!(self.storage, Storage::Scalar { escapes: false } | Storage::Temporary)
    }
}
