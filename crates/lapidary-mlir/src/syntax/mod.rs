//! What the reader and the writer both know of each op's custom syntax.

mod flags;
mod table;

use std::sync::{Arc, LazyLock};

use lapidary_ir::dialects::{AffineFor, DYNAMIC, SHARED_OPS};
use lapidary_ir::{Body, Context, DataLayout, Name, Op, Opcode, Registry};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(crate) use self::flags::{FLOAT_PREDICATES, FlagSet, ROUNDING_MODES, float_predicate};

/// One part of an op's syntax, with its notation in the table. Operands are taken in order.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Piece {
    /// Any word or mark that is not listed here, or one that follows `'`; and whether a space
    /// is written before it.
    Literal(&'static str, bool),
    /// `_`: a space before the next bracket.
    Space,
    /// `%`.
    Operand,
    /// `%*`: the remaining operands.
    Operands,
    /// `,%*`: the same, each after a comma.
    MoreOperands,
    /// `[%*]?`, `(%*)?`: the same in brackets, if there are any.
    OptionalOperands(Brackets),
    /// `%:T`, `(%:T)`: the same with their types, if there are any; and whether in parentheses.
    TypedOperands(bool),
    /// `sizes`: an operand for each dynamic dimension of the result.
    Sizes,
    /// `coordinates`: the operands that the basis leaves over.
    Coordinates,
    /// `indices`: an operand for each dimension of the one before, in square brackets.
    Indices,
    /// `subscripts=KEY`: affine expressions of operands, in square brackets.
    Subscripts(Name),
    /// `applied=KEY`: a map or a set, then its dimensions and symbols.
    Applied(Name),
    /// `[]=KEY`, `()=KEY`: a list of numbers and operands.
    Mixed(Name, Brackets),
    /// `T0`, `T1`: the type of that operand.
    OperandType(usize),
    /// `T=R`: the types of all operands, which are also those of the results.
    SharedTypes,
    /// `memrefs`: the types of the operands that have subscripts.
    MemRefTypes,
    /// `R`: the type of the next result.
    ResultType,
    /// `R*`: those of all results.
    ResultTypes,
    /// `->`: the same after an arrow, if there are any.
    Arrow,
    /// `T->R`: the types of operands and results as a function type.
    Signature,
    /// `callee-type`: the same without the first operand, whose type it is.
    CalleeType,
    /// `{}`: the attributes, with the properties that have no place of their own.
    Attrs,
    /// `{none}`: an op with attributes needs the generic syntax.
    NoAttrs,
    /// `overflow`, `fastmath`, `fastmath?`.
    Flags(&'static FlagSet),
    /// `exact`.
    Exact,
    /// `int-predicate`.
    IntPredicate,
    /// `float-predicate`.
    FloatPredicate,
    /// `FORM=KEY`: a property.
    Property(Name, Form),
    /// `^`: a successor with its arguments.
    Successor,
    /// `region`.
    Region,
    /// `region*`: any number, between commas.
    Regions,
    /// `block`: a region of one block, whose terminator may be implied.
    Block,
    /// `then-else`: one or two of those.
    ThenElse,
    /// `!NAME`: syntax that has code of its own.
    Special(Special),
}

/// An opening and a closing bracket.
pub(crate) type Brackets = [u8; 2];
pub(crate) const ROUND: Brackets = *b"()";
pub(crate) const SQUARE: Brackets = *b"[]";

/// How a property is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Form {
    Attr,
    BareMap,
    I32,
    Kind,
    Rounding,
    String,
    Symbol,
    Unit,
    Weights,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Special {
    AffineFor,
    AffineParallel,
    Cases,
    Constant,
    For,
    Forall,
    Func,
    Global,
    IndexSwitch,
    Module,
    Parallel,
    Poison,
    Prefetch,
    Select,
    While,
}

/// Where the types of the results come from: the syntax, or the first operand type that it states.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Results {
    Stated,
    Same(usize),
    Bool,
    Element,
    Index,
}

pub(crate) struct Syntax {
    pub name: &'static str,
    pub opcode: Opcode,
    pub pieces: Vec<Piece>,
    pub results: Results,
    /// The keys of its properties, besides those that are held as flags.
    pub props: Vec<Name>,
    /// Those of them that are written among the attributes.
    pub loose_props: Vec<Name>,
    pub flag_set: Option<&'static FlagSet>,
    /// Whether it belongs to arith or math, and computes something.
    pub is_arithmetic: bool,
}

pub(crate) struct Syntaxes {
    all: Vec<Syntax>,
    by_name: FxHashMap<&'static [u8], usize>,
    by_opcode: FxHashMap<Opcode, usize>,
}

pub(crate) static SYNTAXES: LazyLock<Syntaxes> = LazyLock::new(Syntaxes::compile);

impl Syntaxes {
    fn compile() -> Self {
        // The keys are among the names that have the same handle in every context.
        let cx = Context::new(Arc::new(Registry::default()), DataLayout::default());
        let (mut all, mut by_name, mut by_opcode) =
            <(Vec<_>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        for &(dialect, ops, format, results, props) in table::ROWS {
            for op in ops.split_whitespace() {
                let name: &'static str = format!("{dialect}.{op}").leak();
                let syntax = Syntax::compile(&cx, name, format, results, props);
                by_name.insert(name.as_bytes(), all.len());
                if matches!(dialect, "builtin" | "func") {
                    by_name.insert(op.as_bytes(), all.len());
                }
                if !matches!(name, "ub.poison" | "func.call_indirect" | "memref.global") {
                    by_opcode.insert(syntax.opcode, all.len());
                }
                all.push(syntax);
            }
        }
        Self { all, by_name, by_opcode }
    }

    /// Ops of builtin and func are also found without their dialect's name.
    pub fn named(&self, name: &[u8]) -> Option<&Syntax> {
        self.by_name.get(name).map(|&index| &self.all[index])
    }

    pub fn of(&self, opcode: Opcode) -> Option<&Syntax> {
        self.by_opcode.get(&opcode).map(|&index| &self.all[index])
    }

    pub fn knows_dialect(&self, dialect: &str) -> bool {
        table::ROWS.iter().any(|row| row.0 == dialect)
    }
}

impl Syntax {
    fn compile(
        cx: &Context,
        name: &'static str,
        format: &'static str,
        results: Results,
        props: &str,
    ) -> Self {
        let opcode = match name {
            "ub.poison" => Some(Opcode::CONSTANT),
            "func.call_indirect" => Some(Opcode::CALL),
            "memref.global" => Some(Opcode::UNKNOWN),
            _ => SHARED_OPS.iter().find(|shared| shared.1 == name).map(|shared| shared.0),
        };
        let opcode = opcode.or(cx.registry().opcode(name)).unwrap_or(Opcode::UNFOLDED);
        let pieces: Vec<_> = format.split(' ').map(|token| Piece::compile(cx, token)).collect();
        let mut props: Vec<_> = props.split_whitespace().map(|key| cx.name(key)).collect();
        let mut loose_props = props.clone();
        if pieces.iter().any(|piece| matches!(piece, Piece::Special(_))) {
            loose_props.retain(|&key| matches!(key, Name::MAPPING | Name::ALIGNMENT));
        }
        let mut flag_set = format.contains("{fastmath}").then_some(&flags::FAST_MATH);
        for piece in &pieces {
            match *piece {
                Piece::Flags(set) => flag_set = Some(set),
                Piece::Subscripts(key) | Piece::Applied(key) => props.push(key),
                Piece::Mixed(key, _) | Piece::Property(key, _) => props.push(key),
                _ => {}
            }
        }
        let is_arithmetic =
            (name.starts_with("arith.") || name.starts_with("math.")) && opcode != Opcode::CONSTANT;
        Self { name, opcode, pieces, results, props, loose_props, flag_set, is_arithmetic }
    }

    pub fn has(&self, piece: Piece) -> bool {
        self.pieces.contains(&piece)
    }

    /// Whether it writes affine maps as expressions of its operands, which not every map allows.
    pub fn inlines_maps(&self) -> bool {
        self.pieces.iter().any(|piece| {
            matches!(piece, Piece::Subscripts(_) | Piece::Special(Special::AffineParallel))
        })
    }
}

impl Piece {
    fn compile(cx: &Context, token: &'static str) -> Self {
        if let Some((form, key)) = token.split_once('=').filter(|_| token != "T=R") {
            let key = cx.name(key);
            let form = match form {
                "subscripts" => return Self::Subscripts(key),
                "applied" => return Self::Applied(key),
                "[]" => return Self::Mixed(key, SQUARE),
                "()" => return Self::Mixed(key, ROUND),
                "bare-map" => Form::BareMap,
                "i32" => Form::I32,
                "kind" => Form::Kind,
                "rounding" => Form::Rounding,
                "string" => Form::String,
                "symbol" => Form::Symbol,
                "unit" => Form::Unit,
                "weights" => Form::Weights,
                _ => Form::Attr,
            };
            return Self::Property(key, form);
        }
        match token {
            "_" => Self::Space,
            "%" => Self::Operand,
            "%*" => Self::Operands,
            ",%*" => Self::MoreOperands,
            "[%*]?" => Self::OptionalOperands(SQUARE),
            "(%*)?" => Self::OptionalOperands(ROUND),
            "%:T" => Self::TypedOperands(false),
            "(%:T)" => Self::TypedOperands(true),
            "sizes" => Self::Sizes,
            "coordinates" => Self::Coordinates,
            "indices" => Self::Indices,
            "T0" => Self::OperandType(0),
            "T1" => Self::OperandType(1),
            "T=R" => Self::SharedTypes,
            "memrefs" => Self::MemRefTypes,
            "R" => Self::ResultType,
            "R*" => Self::ResultTypes,
            "->" => Self::Arrow,
            "T->R" => Self::Signature,
            "callee-type" => Self::CalleeType,
            "{}" | "{fastmath}" => Self::Attrs,
            "{none}" => Self::NoAttrs,
            "overflow" => Self::Flags(&flags::OVERFLOW),
            "fastmath" => Self::Flags(&flags::FAST_MATH),
            "fastmath?" => Self::Flags(&flags::OPTIONAL_FAST_MATH),
            "exact" => Self::Exact,
            "int-predicate" => Self::IntPredicate,
            "float-predicate" => Self::FloatPredicate,
            "^" => Self::Successor,
            "region" => Self::Region,
            "region*" => Self::Regions,
            "block" => Self::Block,
            "then-else" => Self::ThenElse,
            "!affine_for" => Self::Special(Special::AffineFor),
            "!affine_parallel" => Self::Special(Special::AffineParallel),
            "!cases" => Self::Special(Special::Cases),
            "!constant" => Self::Special(Special::Constant),
            "!for" => Self::Special(Special::For),
            "!forall" => Self::Special(Special::Forall),
            "!func" => Self::Special(Special::Func),
            "!global" => Self::Special(Special::Global),
            "!index_switch" => Self::Special(Special::IndexSwitch),
            "!module" => Self::Special(Special::Module),
            "!parallel" => Self::Special(Special::Parallel),
            "!poison" => Self::Special(Special::Poison),
            "!prefetch" => Self::Special(Special::Prefetch),
            "!select" => Self::Special(Special::Select),
            "!while" => Self::Special(Special::While),
            "," | "(" | ")" | "[" | "]" | "':" => {
                Self::Literal(token.trim_start_matches('\''), false)
            }
            _ => Self::Literal(token.trim_start_matches('\''), true),
        }
    }
}

/// The terminator that the custom syntax of an op may leave out.
pub(crate) fn implied_terminator(parent: Opcode) -> Option<Opcode> {
    Some(match parent {
        Opcode::SCF_FOR | Opcode::SCF_IF => Opcode::SCF_YIELD,
        Opcode::AFFINE_FOR | Opcode::AFFINE_IF | Opcode::AFFINE_PARALLEL => Opcode::AFFINE_YIELD,
        Opcode::SCF_PARALLEL => Opcode::SCF_REDUCE,
        Opcode::SCF_FORALL => Opcode::SCF_IN_PARALLEL,
        Opcode::MEMREF_ALLOCA_SCOPE => Opcode::MEMREF_ALLOCA_SCOPE_RETURN,
        _ => return None,
    })
}

/// The sizes of an op's groups of operands, if its generic syntax states them.
pub(crate) fn operand_segments(body: &Body, op: Op) -> Option<SmallVec<[usize; 4]>> {
    let dynamic = |key| {
        let numbers = body.cx().as_ints(body.property(op, key)?)?;
        Some(numbers.iter().filter(|&&number| number == DYNAMIC).count())
    };
    let passed = |index: usize| Some(body.edge_args(*body.edges(op).get(index)?).len());
    let count = body.operands(op).len();
    let mut sizes: SmallVec<[usize; 4]> = match body.opcode(op) {
        Opcode::BR => return Some(smallvec![1, passed(0)?, passed(1)?]),
        Opcode::SWITCH => {
            return Some(smallvec![1, passed(0)?, (1..).map_while(passed).sum()]);
        }
        Opcode::MEMREF_ALLOC | Opcode::MEMREF_ALLOCA => {
            smallvec![body.cx().as_memref(body.result_type(op))?.dynamic_dims()]
        }
        Opcode::MEMREF_SUBVIEW | Opcode::MEMREF_REINTERPRET_CAST => {
            smallvec![1, dynamic(Name::STATIC_OFFSETS)?, dynamic(Name::STATIC_SIZES)?]
        }
        Opcode::SCF_PARALLEL => smallvec![body.block_args(body.region_entry(op, 0)?).len(); 3],
        Opcode::SCF_FORALL => smallvec![
            dynamic(Name::STATIC_LOWER_BOUND)?,
            dynamic(Name::STATIC_UPPER_BOUND)?,
            dynamic(Name::STATIC_STEP)?
        ],
        Opcode::AFFINE_FOR => {
            let AffineFor { lower, upper, .. } = AffineFor::of(body, op)?;
            smallvec![lower.operands.len(), upper.operands.len()]
        }
        Opcode::AFFINE_LINEARIZE_INDEX => {
            smallvec![count.checked_sub(dynamic(Name::STATIC_BASIS)?)?]
        }
        _ => return None,
    };
    sizes.push(count.checked_sub(sizes.iter().sum())?);
    Some(sizes)
}

/// Whether `name` is one of those that the writer makes up, such as `7`, `arg0` or `top1`.
pub(crate) fn is_generated_name(name: &[u8]) -> bool {
    let number = name.strip_prefix(b"arg").or(name.strip_prefix(b"top")).unwrap_or(name);
    name.is_empty() || (!number.is_empty() && number.iter().all(u8::is_ascii_digit))
}

const WORD: u8 = 1;
const SUFFIX: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.') {
            classes[byte as usize] = WORD | SUFFIX;
        }
        byte += 1;
    }
    classes[b'-' as usize] = SUFFIX;
    classes
};

/// Whether a keyword or a bare name can go on with `byte`.
#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & WORD != 0
}

/// Whether a name after `%`, `^`, `#` or `!` can go on with `byte`.
#[inline]
pub(crate) fn is_suffix_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & SUFFIX != 0
}

#[inline]
pub(crate) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_the_same_handle_in_every_context() {
        let cx = Context::new(Arc::default(), DataLayout::default());
        let first_unknown = lapidary_ir::Handle::index(cx.name("no such key"));
        for syntax in &SYNTAXES.all {
            let known = |&key: &Name| lapidary_ir::Handle::index(key) < first_unknown;
            assert!(syntax.props.iter().all(known), "{}", syntax.name);
        }
    }
}
