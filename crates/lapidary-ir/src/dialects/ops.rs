//! The table of MLIR's own ops. Their properties are a dictionary with MLIR's keys, except that
//! the sizes of operand groups are not stored, since they follow from the rest.

use crate::op_table::*;
use crate::{Effects, Opcode, Traits};

pub(super) const FIRST: u16 = crate::builtin::OP_COUNT;

const NESTS: Traits = Traits::NESTED_EFFECTS;

const MAY_LOOP: Effects = Effects::DIVERGE.union(PARTIAL);
const ALLOCATES: Effects = Effects::ALLOCATE.union(PINNED);

op_table! {
    first = FIRST;

    /// One region of one block.
    MODULE = "builtin.module", Traits::ISOLATED.union(Traits::GRAPH_REGIONS), ANYTHING;
    UNREALIZED_CAST = "builtin.unrealized_conversion_cast", PLAIN, PURE;
    /// Marks the place in an outline of the global in its property `symbol`, unless that is removed.
    DEFINITION = "lapidary.definition", PLAIN, ANYTHING;
    /// An op of arith or math that folds must not see, such as one on tensors of dynamic shape, of
    /// which there are no constants. Its name and properties are held as an unknown op's.
    UNFOLDED = "lapidary.unfolded", PLAIN, PARTIAL;
    /// A function inside another's body. Any other is a symbol.
    NESTED_FUNC = "func.func", Traits::ISOLATED, ANYTHING;
    /// Operand: the address of a function. Its result has the function's type.
    FUNC_CONSTANT = "func.constant", PLAIN, PURE;
    /// Operand: the condition. Property: `msg`.
    CF_ASSERT = "cf.assert", PLAIN, Effects::WRITE.union(Effects::DIVERGE);

    /// Truncates or sign-extends, to or from `index`.
    INDEX_CAST = "arith.index_cast", ARITH, PURE;
    /// Truncates or zero-extends, to or from `index`.
    INDEX_CASTUI = "arith.index_castui", ARITH, PURE;
    CEILDIVSI = "arith.ceildivsi", ARITH, PARTIAL;
    CEILDIVUI = "arith.ceildivui", ARITH, PARTIAL;
    FLOORDIVSI = "arith.floordivsi", ARITH, PARTIAL;
    /// Results: the sum, the carry.
    ADDUI_EXTENDED = "arith.addui_extended", SYMMETRIC, PURE;
    /// Results: the low half, the high half.
    MULSI_EXTENDED = "arith.mulsi_extended", SYMMETRIC, PURE;
    /// Results: the low half, the high half.
    MULUI_EXTENDED = "arith.mului_extended", SYMMETRIC, PURE;

    MATH_ACOS = "math.acos", FLOAT, PURE;
    MATH_ACOSH = "math.acosh", FLOAT, PURE;
    MATH_ASIN = "math.asin", FLOAT, PURE;
    MATH_ASINH = "math.asinh", FLOAT, PURE;
    MATH_ATAN = "math.atan", FLOAT, PURE;
    MATH_ATAN2 = "math.atan2", FLOAT, PURE;
    MATH_ATANH = "math.atanh", FLOAT, PURE;
    MATH_CBRT = "math.cbrt", FLOAT, PURE;
    MATH_CLAMPF = "math.clampf", FLOAT, PURE;
    MATH_COS = "math.cos", FLOAT, PURE;
    MATH_COSH = "math.cosh", FLOAT, PURE;
    MATH_ERF = "math.erf", FLOAT, PURE;
    MATH_ERFC = "math.erfc", FLOAT, PURE;
    MATH_EXP = "math.exp", FLOAT, PURE;
    MATH_EXP2 = "math.exp2", FLOAT, PURE;
    MATH_EXPM1 = "math.expm1", FLOAT, PURE;
    MATH_FPOWI = "math.fpowi", FLOAT, PURE;
    MATH_ISFINITE = "math.isfinite", FLOAT, PURE;
    MATH_ISINF = "math.isinf", FLOAT, PURE;
    MATH_ISNAN = "math.isnan", FLOAT, PURE;
    MATH_ISNORMAL = "math.isnormal", FLOAT, PURE;
    MATH_LOG = "math.log", FLOAT, PURE;
    MATH_LOG10 = "math.log10", FLOAT, PURE;
    MATH_LOG1P = "math.log1p", FLOAT, PURE;
    MATH_LOG2 = "math.log2", FLOAT, PURE;
    MATH_POWF = "math.powf", FLOAT, PURE;
    MATH_RSQRT = "math.rsqrt", FLOAT, PURE;
    MATH_SIN = "math.sin", FLOAT, PURE;
    MATH_SINCOS = "math.sincos", FLOAT, PURE;
    MATH_SINH = "math.sinh", FLOAT, PURE;
    MATH_TAN = "math.tan", FLOAT, PURE;
    MATH_TANH = "math.tanh", FLOAT, PURE;
    MATH_TRUNC = "math.trunc", FLOAT, PURE;
    MATH_IPOWI = "math.ipowi", ARITH, PARTIAL;

    /// See [`ScfFor`](crate::dialects::ScfFor).
    SCF_FOR = "scf.for", NESTS, PARTIAL;
    /// Operand: the condition. Regions: then, else. The second may have no block.
    SCF_IF = "scf.if", NESTS, PARTIAL;
    /// Operands: the first region's arguments. Regions: one that ends in `scf.condition`, and one
    /// that yields to the first.
    SCF_WHILE = "scf.while", NESTS, MAY_LOOP;
    /// Operands: whether to go on, then the second region's arguments or else the results.
    SCF_CONDITION = "scf.condition", END, PINNED;
    SCF_YIELD = "scf.yield", END, PINNED;
    /// Runs its region, of any number of blocks, once.
    SCF_EXECUTE_REGION = "scf.execute_region", NESTS, PARTIAL;
    /// Operand: the selector. Regions: the default, then one for each number in `cases`.
    SCF_INDEX_SWITCH = "scf.index_switch", NESTS, PARTIAL;
    /// See [`ScfParallel`](crate::dialects::ScfParallel).
    SCF_PARALLEL = "scf.parallel", NESTS, PARTIAL;
    /// Ends `scf.parallel`. Each operand has a region that combines two such values.
    SCF_REDUCE = "scf.reduce", END.union(NESTS), PINNED;
    SCF_REDUCE_RETURN = "scf.reduce.return", END, PINNED;
    /// See [`ScfParallel`](crate::dialects::ScfParallel).
    SCF_FORALL = "scf.forall", NESTS, PARTIAL;
    /// Ends `scf.forall`. Its region has no terminator.
    SCF_IN_PARALLEL = "scf.forall.in_parallel", END.union(NESTS).union(Traits::GRAPH_REGIONS), PINNED;

    /// Operands: the dynamic sizes, then the layout's symbols. Property: `alignment`.
    MEMREF_ALLOC = "memref.alloc", PLAIN, ALLOCATES;
    /// As `memref.alloc`.
    MEMREF_ALLOCA = "memref.alloca", PLAIN, ALLOCATES;
    /// Operands: the memref, and the new size if it is dynamic.
    MEMREF_REALLOC = "memref.realloc", PLAIN, UPDATES.union(ALLOCATES);
    MEMREF_DEALLOC = "memref.dealloc", PLAIN, WRITES;
    MEMREF_ALLOCA_SCOPE = "memref.alloca_scope", NESTS, PINNED;
    MEMREF_ALLOCA_SCOPE_RETURN = "memref.alloca_scope.return", END, PINNED;
    /// Operand: the address of the global.
    MEMREF_GET_GLOBAL = "memref.get_global", PLAIN, PURE;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    MEMREF_LOAD = "memref.load", PLAIN, READS;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    MEMREF_STORE = "memref.store", PLAIN, WRITES;
    /// Operands as for `memref.store`. Property: `kind`, a [`Reduction`](crate::dialects::Reduction).
    MEMREF_ATOMIC_RMW = "memref.atomic_rmw", PLAIN, UPDATES;
    /// Operands as for `memref.load`. Its region maps the old value to the new.
    MEMREF_GENERIC_ATOMIC_RMW = "memref.generic_atomic_rmw", NESTS, UPDATES;
    MEMREF_ATOMIC_YIELD = "memref.atomic_yield", END, PINNED;
    /// Operands as for `memref.load`.
    MEMREF_PREFETCH = "memref.prefetch", PLAIN, UPDATES;
    /// Operands: the source, the target.
    MEMREF_COPY = "memref.copy", PLAIN, UPDATES;
    MEMREF_DMA_START = "memref.dma_start", PLAIN, ANYTHING;
    MEMREF_DMA_WAIT = "memref.dma_wait", PLAIN, ANYTHING;
    /// Operands: the memref, the dimension.
    MEMREF_DIM = "memref.dim", PLAIN, PARTIAL;
    MEMREF_RANK = "memref.rank", PLAIN, PURE;
    MEMREF_CAST = "memref.cast", PLAIN, PURE;
    MEMREF_MEMORY_SPACE_CAST = "memref.memory_space_cast", PLAIN, PURE;
    MEMREF_ASSUME_ALIGNMENT = "memref.assume_alignment", PLAIN, PARTIAL;
    MEMREF_DISTINCT_OBJECTS = "memref.distinct_objects", PLAIN, PARTIAL;
    MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX = "memref.extract_aligned_pointer_as_index", PLAIN, PURE;
    /// Results: the base, the offset, each size, each stride.
    MEMREF_EXTRACT_STRIDED_METADATA = "memref.extract_strided_metadata", PLAIN, PURE;
    /// See [`Slice`](crate::dialects::Slice).
    MEMREF_SUBVIEW = "memref.subview", PLAIN, PURE;
    /// See [`Slice`](crate::dialects::Slice).
    MEMREF_REINTERPRET_CAST = "memref.reinterpret_cast", PLAIN, PURE;
    /// Operands: the bytes, an offset into them, the dynamic sizes.
    MEMREF_VIEW = "memref.view", PLAIN, PURE;
    /// Operands: the source, a memref that holds the shape.
    MEMREF_RESHAPE = "memref.reshape", PLAIN, READS;
    /// Property: the map `permutation`.
    MEMREF_TRANSPOSE = "memref.transpose", PLAIN, PURE;
    /// Property: `reassociation`, a list of lists of dimensions.
    MEMREF_COLLAPSE_SHAPE = "memref.collapse_shape", PLAIN, PURE;
    /// Operands: the source, the dynamic sizes. Properties: `reassociation`, `static_output_shape`.
    MEMREF_EXPAND_SHAPE = "memref.expand_shape", PLAIN, PURE;

    /// See [`AppliedMap::of`](crate::dialects::AppliedMap::of).
    AFFINE_APPLY = "affine.apply", PLAIN, PURE;
    /// See [`AppliedMap::of`](crate::dialects::AppliedMap::of).
    AFFINE_MIN = "affine.min", PLAIN, PURE;
    /// See [`AppliedMap::of`](crate::dialects::AppliedMap::of).
    AFFINE_MAX = "affine.max", PLAIN, PURE;
    /// See [`AffineFor`](crate::dialects::AffineFor).
    AFFINE_FOR = "affine.for", NESTS, PURE;
    /// See [`AffineParallel`](crate::dialects::AffineParallel).
    AFFINE_PARALLEL = "affine.parallel", NESTS, PURE;
    /// Operands: the inputs of the set in `condition`. Regions as for `scf.if`.
    AFFINE_IF = "affine.if", NESTS, PURE;
    AFFINE_YIELD = "affine.yield", END, PINNED;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    AFFINE_LOAD = "affine.load", PLAIN, READS;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    AFFINE_STORE = "affine.store", PLAIN, WRITES;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    AFFINE_VECTOR_LOAD = "affine.vector_load", PLAIN, READS;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    AFFINE_VECTOR_STORE = "affine.vector_store", PLAIN, WRITES;
    /// See [`MemRefAccess`](crate::dialects::MemRefAccess).
    AFFINE_PREFETCH = "affine.prefetch", PLAIN, UPDATES;
    AFFINE_DMA_START = "affine.dma_start", PLAIN, ANYTHING;
    AFFINE_DMA_WAIT = "affine.dma_wait", PLAIN, ANYTHING;
    /// Operands: the index, then the dynamic entries of `static_basis`.
    AFFINE_DELINEARIZE_INDEX = "affine.delinearize_index", PLAIN, PARTIAL;
    /// Operands: the indices, then the dynamic entries of `static_basis`.
    AFFINE_LINEARIZE_INDEX = "affine.linearize_index", PLAIN, PURE;
}
