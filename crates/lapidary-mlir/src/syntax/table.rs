//! The custom syntax of every op. [`Piece`](super::Piece) explains the notation.

use super::Results::{self, Bool, Element, Index, Same, Stated};

/// A dialect, the ops of it that share a syntax, that syntax, where the results' types come from,
/// and the properties that the syntax does not name.
type Row = (&'static str, &'static str, &'static str, Results, &'static str);

const FUNCTION: &str = "sym_name function_type sym_visibility arg_attrs res_attrs no_inline";
const GLOBAL: &str = "sym_name sym_visibility type initial_value constant alignment";
const ACCESS: &str = "alignment nontemporal";
const PREFETCH: &str = "isDataCache isWrite localityHint";
const FORALL: &str = "staticLowerBound staticUpperBound staticStep mapping";
const PARALLEL: &str =
    "lowerBoundsGroups lowerBoundsMap reductions steps upperBoundsGroups upperBoundsMap";
const FLOAT_UNARY: &str = "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp \
    exp2 expm1 floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc";
const INT_BINARY: &str =
    "andi ori xori remsi remui ceildivsi ceildivui floordivsi maxsi maxui minsi minui";
const FLOAT_BINARY: &str = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf";
const CASTS: &str = "bitcast extsi extui fptosi fptoui sitofp uitofp index_cast index_castui";

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("builtin", "module", "!module", Stated, "sym_name sym_visibility"),
    ("builtin", "unrealized_conversion_cast", "%:T to R* {}", Stated, ""),
    ("ub", "poison", "{} !poison : R", Stated, "value"),
    ("ub", "unreachable", "{}", Stated, ""),

    ("func", "func", "!func", Stated, FUNCTION),
    ("func", "return", "{} %:T", Stated, ""),
    ("func", "call", "symbol=callee ( %* ) {} : T->R", Stated, "arg_attrs res_attrs no_inline"),
    ("func", "call_indirect", "% ( %* ) {} : callee-type", Stated, "arg_attrs res_attrs"),
    ("func", "constant", "{} symbol=value : R", Stated, ""),

    ("arith", "constant", "{} !constant", Stated, "value"),
    ("arith", "addi subi muli shli", "% , % overflow {} : T0", Same(1), ""),
    ("arith", "divsi divui shrsi shrui", "% , % exact {} : T0", Same(1), ""),
    ("arith", INT_BINARY, "% , % {} : T0", Same(1), ""),
    ("arith", "addui_extended", "% , % {} : R , R", Stated, ""),
    ("arith", "mulsi_extended mului_extended", "% , % {} : T0", Same(2), ""),
    ("arith", FLOAT_BINARY, "% , % fastmath {} : T0", Same(1), ""),
    ("arith", "negf", "% fastmath {} : T0", Same(1), ""),
    ("arith", "cmpi", "int-predicate , % , % {} : T0", Bool, ""),
    ("arith", "cmpf", "float-predicate , % , % fastmath {} : T0", Bool, ""),
    ("arith", "select", "% , % , % {} : !select", Stated, ""),
    ("arith", CASTS, "% {} : T0 to R", Stated, ""),
    ("arith", "trunci", "% overflow {} : T0 to R", Stated, ""),
    ("arith", "extf", "% fastmath? {} : T0 to R", Stated, ""),
    ("arith", "truncf", "% rounding=roundingmode fastmath? {} : T0 to R", Stated, ""),
    ("arith", "scaling_extf", "% , % fastmath? {} : T0 , T1 to R", Stated, ""),
    ("arith", "scaling_truncf", "% , % rounding=roundingmode fastmath? {} : T0 , T1 to R", Stated, ""),

    ("math", FLOAT_UNARY, "% fastmath {} : T0", Same(1), ""),
    ("math", "atan2 copysign powf", "% , % fastmath {} : T0", Same(1), ""),
    ("math", "absi ctlz cttz ctpop", "% {} : T0", Same(1), ""),
    ("math", "ipowi", "% , % {} : T0", Same(1), ""),
    ("math", "fpowi", "% , % fastmath {} : T0 , T1", Same(1), ""),
    ("math", "fma", "% , % , % fastmath {} : T0", Same(1), ""),
    ("math", "clampf", "% to _ [ % , % ] fastmath {} : T0", Same(1), ""),
    ("math", "sincos", "% fastmath {} : T0", Same(2), ""),
    ("math", "isfinite isinf isnan isnormal", "% {fastmath} : T0", Bool, ""),

    ("cf", "assert", "% , string=msg {}", Stated, ""),
    ("cf", "br", "^ {}", Stated, ""),
    ("cf", "cond_br", "% weights=branch_weights , ^ , ^ {}", Stated, ""),
    ("cf", "switch", "% : T0 , _ !cases {}", Stated, "case_operand_segments case_values"),

    ("scf", "for", "!for", Stated, "unsignedCmp"),
    ("scf", "if", "% -> then-else {}", Stated, ""),
    ("scf", "while", "!while", Stated, ""),
    ("scf", "condition", "( % ) {} %:T", Stated, ""),
    ("scf", "yield", "{} %:T", Stated, ""),
    ("scf", "execute_region", "-> unit=no_inline region {}", Stated, ""),
    ("scf", "index_switch", "% {} !index_switch", Stated, "cases"),
    ("scf", "parallel", "!parallel", Stated, ""),
    ("scf", "reduce", "(%:T) region* {}", Stated, ""),
    ("scf", "reduce.return", "% {} : T0", Stated, ""),
    ("scf", "forall", "!forall", Stated, FORALL),
    ("scf", "forall.in_parallel", "block {}", Stated, ""),

    ("memref", "global", "!global", Stated, GLOBAL),
    ("memref", "get_global", "symbol=name : R {}", Stated, ""),
    ("memref", "alloc alloca", "( sizes ) [%*]? {} : R", Stated, "alignment"),
    ("memref", "realloc", "% (%*)? {} : T0 to R", Stated, "alignment"),
    ("memref", "dealloc", "% {} : T0", Stated, ""),
    ("memref", "alloca_scope", "-> block {}", Stated, ""),
    ("memref", "alloca_scope.return", "{} %:T", Stated, ""),
    ("memref", "load", "% indices {} : T0", Element, ACCESS),
    ("memref", "store", "% , % indices {} : T1", Stated, ACCESS),
    ("memref", "atomic_rmw", "kind=kind % , % indices {} : _ ( T0 , T1 ) '-> R", Stated, ""),
    ("memref", "generic_atomic_rmw", "% indices : T0 region {}", Element, ""),
    ("memref", "atomic_yield", "% {} : T0", Stated, ""),
    ("memref", "prefetch", "% indices , !prefetch {} : T0", Stated, PREFETCH),
    ("memref", "copy", "% , % {} : T0 to T1", Stated, ""),
    ("memref", "dma_start", "% indices , % indices , % , % indices ,%* {none} : memrefs", Stated, ""),
    ("memref", "dma_wait", "% indices , % {} : T0", Stated, ""),
    ("memref", "dim", "{} % , % : T0", Index, ""),
    ("memref", "rank", "% {} : T0", Index, ""),
    ("memref", "cast memory_space_cast", "% {} : T0 to R", Stated, ""),
    ("memref", "assume_alignment", "% , i32=alignment {} : T0", Same(1), ""),
    ("memref", "distinct_objects", "%* {} : T=R", Stated, ""),
    ("memref", "extract_aligned_pointer_as_index extract_strided_metadata", "% : T0 '-> R* {}", Stated, ""),
    ("memref", "subview", "% []=static_offsets _ []=static_sizes _ []=static_strides {} : T0 to R", Stated, ""),
    ("memref", "reinterpret_cast", "% to offset ': _ []=static_offsets , 'sizes ': _ []=static_sizes , strides ': _ []=static_strides {} : T0 to R", Stated, ""),
    ("memref", "view", "% [ % ] [ %* ] {} : T0 to R", Stated, ""),
    ("memref", "reshape", "% ( % ) {} : T->R", Stated, ""),
    ("memref", "transpose", "% bare-map=permutation {} : T0 to R", Stated, ""),
    ("memref", "collapse_shape", "% attr=reassociation {} : T0 into R", Stated, ""),
    ("memref", "expand_shape", "% attr=reassociation output_shape _ []=static_output_shape {} : T0 into R", Stated, ""),

    ("affine", "apply min max", "applied=map {}", Index, ""),
    ("affine", "for", "!affine_for", Stated, "lowerBoundMap upperBoundMap step"),
    ("affine", "parallel", "!affine_parallel", Stated, PARALLEL),
    ("affine", "if", "applied=condition -> then-else {}", Stated, ""),
    ("affine", "yield", "{} %:T", Stated, ""),
    ("affine", "load", "% subscripts=map {} : T0", Element, ""),
    ("affine", "store", "% , % subscripts=map {} : T1", Stated, ""),
    ("affine", "vector_load", "% subscripts=map {} : T0 , R", Stated, ""),
    ("affine", "vector_store", "% , % subscripts=map {} : T1 , T0", Stated, ""),
    ("affine", "prefetch", "% subscripts=map , !prefetch {} : T0", Stated, PREFETCH),
    ("affine", "dma_start", "% subscripts=src_map , % subscripts=dst_map , % subscripts=tag_map , % ,%* {none} : memrefs", Stated, ""),
    ("affine", "dma_wait", "% subscripts=tag_map , % {none} : T0", Stated, ""),
    ("affine", "delinearize_index", "% into _ ()=static_basis {} : R*", Stated, ""),
    ("affine", "linearize_index", "unit=disjoint _ [ coordinates ] by _ ()=static_basis {} : R", Stated, ""),
];
