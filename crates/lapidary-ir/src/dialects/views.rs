//! Typed views of the structured ops. Each is `None` for another op, or a malformed one.

use smallvec::SmallVec;

use super::{AffineExpr, AffineMap, DYNAMIC, IntegerSet};
use crate::{Attr, Block, Body, Name, Op, Opcode, PropsData, Value};

type Values = SmallVec<[Value; 4]>;

impl Body {
    /// A property of a dialect's op, or of an unknown one.
    #[inline]
    pub fn property(&self, op: Op, key: Name) -> Option<Attr> {
        match *self.cx().props_data(self.props(op)) {
            PropsData::Dict(dict) | PropsData::Unknown(_, dict) => self.cx().attr(dict, key),
            _ => None,
        }
    }

    /// Sets a property of a dialect's op.
    pub fn set_property(&mut self, op: Op, key: Name, value: Attr) {
        let cx = self.cx();
        let old = if let PropsData::Dict(dict) = *cx.props_data(self.props(op)) {
            dict
        } else {
            Default::default()
        };
        let new = cx.with_entry(old, crate::NamedAttr::new(key, value));
        self.set_props(op, self.cx().props(PropsData::Dict(new)));
    }

    /// The name of an op, be it an unknown one, for a message.
    pub fn op_name(&self, op: Op) -> std::borrow::Cow<'_, str> {
        if let PropsData::Unknown(name, _) = *self.cx().props_data(self.props(op)) {
            return self.cx().text(name);
        }
        let in_mlir = |shared: &&(Opcode, &str)| {
            shared.0 == self.opcode(op) && self.spelling() == crate::Spelling::Mlir
        };
        super::SHARED_OPS.iter().find(in_mlir).map_or(self.info(op).name, |shared| shared.1).into()
    }

    /// The first block of the region at `index` of an op.
    #[inline]
    pub fn region_entry(&self, op: Op, index: usize) -> Option<Block> {
        self.entry_of(*self.regions(op).get(index)?)
    }

    /// The list of indices under `key`, each a constant or else the next of `dynamic`.
    #[doc(hidden)]
    pub fn mixed_indices(&self, op: Op, key: Name, dynamic: &mut &[Value]) -> Option<Values> {
        let index = |&fixed: &i64| match fixed {
            DYNAMIC => dynamic.split_off_first().copied(),
            _ => Some(self.cx().index(fixed)),
        };
        self.cx().as_ints(self.property(op, key)?)?.iter().map(index).collect()
    }
}

/// An affine map with the values of its dimensions, then those of its symbols.
#[derive(Clone, Copy, Debug)]
pub struct AppliedMap<'a> {
    /// The map.
    pub map: &'a AffineMap,
    /// Its inputs.
    pub operands: &'a [Value],
}

impl<'a> AppliedMap<'a> {
    /// What an `affine.apply`, `affine.min` or `affine.max` computes, or the constraints of an
    /// `affine.if`.
    pub fn of(body: &'a Body, op: Op) -> Option<Self> {
        let operands = body.operands(op);
        let map = match body.opcode(op) {
            Opcode::AFFINE_IF => &Self::condition(body, op)?.constraints,
            Opcode::AFFINE_APPLY | Opcode::AFFINE_MIN | Opcode::AFFINE_MAX => {
                body.cx().as_map(body.property(op, Name::MAP)?)?
            }
            _ => return None,
        };
        (map.inputs() == operands.len()).then_some(Self { map, operands })
    }

    /// The set that an `affine.if` tests.
    pub fn condition(body: &'a Body, op: Op) -> Option<&'a IntegerSet> {
        body.cx().as_set(body.property(op, Name::CONDITION)?)
    }

    /// The map under `key`, applied to the first of `operands`, which are taken off.
    #[doc(hidden)]
    pub fn take(body: &'a Body, op: Op, key: Name, operands: &mut &'a [Value]) -> Option<Self> {
        let map = body.cx().as_map(body.property(op, key)?)?;
        Some(Self { map, operands: operands.split_off(..map.inputs())? })
    }
}

/// `scf.for`. Its operands are the bounds, the step and the first carried values.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ScfFor<'a> {
    /// The first value of the induction variable.
    pub lower: Value,
    /// The bound that it stays below.
    pub upper: Value,
    /// What is added to it, which is positive.
    pub step: Value,
    /// Whether the bounds are unsigned.
    pub unsigned: bool,
    /// The values carried into the first iteration.
    pub inits: &'a [Value],
    /// The one block. It takes the induction variable, then the carried values.
    pub block: Block,
    /// The induction variable.
    pub induction: Value,
    /// The values carried into this iteration.
    pub carried: &'a [Value],
}

impl<'a> ScfFor<'a> {
    /// Views an op.
    pub fn of(body: &'a Body, op: Op) -> Option<Self> {
        let block = body.region_entry(op, 0).filter(|_| body.opcode(op) == Opcode::SCF_FOR)?;
        let (&[lower, upper, step], inits) = body.operands(op).split_first_chunk()?;
        let (&induction, carried) = body.block_args(block).split_first()?;
        let unsigned = body.property(op, Name::UNSIGNED_CMP).is_some();
        Some(Self { lower, upper, step, unsigned, inits, block, induction, carried })
    }
}

/// `affine.for`. Its operands are the inputs of both bounds and the first carried values.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AffineFor<'a> {
    /// The induction variable starts at the greatest of these.
    pub lower: AppliedMap<'a>,
    /// It stays below the least of these.
    pub upper: AppliedMap<'a>,
    /// What is added to it, which is positive.
    pub step: i64,
    /// The values carried into the first iteration.
    pub inits: &'a [Value],
    /// The one block. It takes the induction variable, then the carried values.
    pub block: Block,
    /// The induction variable.
    pub induction: Value,
    /// The values carried into this iteration.
    pub carried: &'a [Value],
}

impl<'a> AffineFor<'a> {
    /// Views an op.
    pub fn of(body: &'a Body, op: Op) -> Option<Self> {
        let block = body.region_entry(op, 0).filter(|_| body.opcode(op) == Opcode::AFFINE_FOR)?;
        let mut inits = body.operands(op);
        let lower = AppliedMap::take(body, op, Name::LOWER_BOUND_MAP, &mut inits)?;
        let upper = AppliedMap::take(body, op, Name::UPPER_BOUND_MAP, &mut inits)?;
        let step = body.cx().as_number(body.property(op, Name::STEP)?)?;
        let (&induction, carried) = body.block_args(block).split_first()?;
        Some(Self { lower, upper, step, inits, block, induction, carried })
    }
}

/// `scf.parallel` or `scf.forall`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScfParallel<'a> {
    /// The first value of each induction variable.
    pub lower: Values,
    /// The bound that each stays below.
    pub upper: Values,
    /// What is added to each.
    pub steps: Values,
    /// What the reductions start from, or the tensors that the iterations share.
    pub inits: &'a [Value],
    /// The one block. It takes the induction variables, then any shared tensors.
    pub block: Block,
}

impl<'a> ScfParallel<'a> {
    /// Views an op.
    pub fn of(body: &'a Body, op: Op) -> Option<Self> {
        let (block, mut inits) = (body.region_entry(op, 0)?, body.operands(op));
        let mut take = |key| match body.opcode(op) {
            Opcode::SCF_FORALL => body.mixed_indices(op, key, &mut inits),
            Opcode::SCF_PARALLEL => Some(inits.split_off(..body.block_args(block).len())?.into()),
            _ => None,
        };
        let (lower, upper) = (take(Name::STATIC_LOWER_BOUND)?, take(Name::STATIC_UPPER_BOUND)?);
        let steps = take(Name::STATIC_STEP)?;
        Some(Self { lower, upper, steps, inits, block })
    }
}

/// How `affine.parallel` or `memref.atomic_rmw` combines two values.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Reduction {
    /// Its name in MLIR.
    pub name: &'static str,
    /// The op that combines them; none where the second replaces the first.
    pub opcode: Option<Opcode>,
}

impl Reduction {
    /// Every kind, at the position of the number that stands for it in a property.
    #[doc(hidden)]
    pub const ALL: [Reduction; 16] = {
        const fn by(name: &'static str, opcode: Opcode) -> Reduction {
            Reduction { name, opcode: Some(opcode) }
        }
        [
            by("addf", Opcode::FADD),
            by("addi", Opcode::ADD),
            by("andi", Opcode::AND),
            Reduction { name: "assign", opcode: None },
            by("maximumf", Opcode::MAXIMUM),
            by("maxnumf", Opcode::MAXNUM),
            by("maxs", Opcode::SMAX),
            by("maxu", Opcode::UMAX),
            by("minimumf", Opcode::MINIMUM),
            by("minnumf", Opcode::MINNUM),
            by("mins", Opcode::SMIN),
            by("minu", Opcode::UMIN),
            by("mulf", Opcode::FMUL),
            by("muli", Opcode::MUL),
            by("ori", Opcode::OR),
            by("xori", Opcode::XOR),
        ]
    };

    /// The kind that a number stands for.
    pub fn from_number(number: i64) -> Option<Self> {
        Self::ALL.get(usize::try_from(number).ok()?).copied()
    }
}

/// `affine.parallel`. Its operands are the inputs of the lower bounds, then of the upper.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AffineParallel<'a> {
    /// All the lower bounds.
    pub lower: AppliedMap<'a>,
    /// For each induction variable, the results of `lower` at whose greatest it starts.
    pub lower_groups: Vec<&'a [AffineExpr]>,
    /// All the upper bounds.
    pub upper: AppliedMap<'a>,
    /// For each induction variable, the results of `upper` that it stays below.
    pub upper_groups: Vec<&'a [AffineExpr]>,
    /// What is added to each.
    pub steps: Vec<i64>,
    /// How the yielded values make each result.
    pub reductions: Vec<Reduction>,
    /// The one block. It takes the induction variables.
    pub block: Block,
}

impl<'a> AffineParallel<'a> {
    /// Views an op.
    pub fn of(body: &'a Body, op: Op) -> Option<Self> {
        let block =
            body.region_entry(op, 0).filter(|_| body.opcode(op) == Opcode::AFFINE_PARALLEL)?;
        let (mut operands, rank) = (body.operands(op), body.block_args(block).len());
        let numbers = |key| body.cx().as_numbers(body.property(op, key)?, rank);
        let mut bounds = |map_key, groups_key| {
            let applied = AppliedMap::take(body, op, map_key, &mut operands)?;
            let mut results = &applied.map.results[..];
            let sizes = if rank == 0 { Vec::new() } else { numbers(groups_key)? };
            let group = |size: i64| results.split_off(..usize::try_from(size).ok()?);
            let groups: Vec<_> = sizes.into_iter().map(group).collect::<Option<_>>()?;
            (results.is_empty() && groups.len() == rank).then_some((applied, groups))
        };
        let (lower, lower_groups) = bounds(Name::LOWER_BOUNDS_MAP, Name::LOWER_BOUNDS_GROUPS)?;
        let (upper, upper_groups) = bounds(Name::UPPER_BOUNDS_MAP, Name::UPPER_BOUNDS_GROUPS)?;
        let steps = numbers(Name::STEPS).filter(|steps| steps.len() == rank)?;
        let reductions = numbers(Name::REDUCTIONS)?.into_iter().map(Reduction::from_number);
        let reductions = reductions.collect::<Option<_>>().filter(|_| operands.is_empty())?;
        Some(Self { lower, lower_groups, upper, upper_groups, steps, reductions, block })
    }
}

/// An op of memref or affine that names one element, or the first of a vector of them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemRefAccess<'a> {
    /// The value that is stored or combined, which is the first operand.
    pub stored: Option<Value>,
    /// The memref, which is the next.
    pub memref: Value,
    /// The rest: the subscripts, or the inputs of `map`.
    pub indices: &'a [Value],
    /// For an op of affine, what gives the subscripts.
    pub map: Option<&'a AffineMap>,
}

impl<'a> MemRefAccess<'a> {
    /// Views an op.
    #[inline]
    pub fn of(body: &'a Body, op: Op) -> Option<Self> {
        let (stores, is_affine) = match body.opcode(op) {
            Opcode::MEMREF_LOAD | Opcode::MEMREF_PREFETCH | Opcode::MEMREF_GENERIC_ATOMIC_RMW => {
                (false, false)
            }
            Opcode::MEMREF_STORE | Opcode::MEMREF_ATOMIC_RMW => (true, false),
            Opcode::AFFINE_LOAD | Opcode::AFFINE_VECTOR_LOAD | Opcode::AFFINE_PREFETCH => {
                (false, true)
            }
            Opcode::AFFINE_STORE | Opcode::AFFINE_VECTOR_STORE => (true, true),
            _ => return None,
        };
        let mut indices = body.operands(op);
        let stored = if stores { Some(*indices.split_off_first()?) } else { None };
        let memref = *indices.split_off_first()?;
        let map =
            if is_affine { Some(body.cx().as_map(body.property(op, Name::MAP)?)?) } else { None };
        Some(Self { stored, memref, indices, map })
    }
}

/// `memref.subview` or `memref.reinterpret_cast`. Static numbers appear as constants.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// The memref that is viewed.
    pub source: Value,
    /// Where the view starts: in each dimension, or for a cast, in the buffer.
    pub offsets: Values,
    /// Its size in each dimension. A subview's type may leave out dimensions of size one.
    pub sizes: Values,
    /// Its stride in each dimension: relative to the source's, or for a cast, in the buffer.
    pub strides: Values,
}

impl Slice {
    /// Views an op.
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        let (&source, mut dynamic) = body.operands(op).split_first()?;
        let offsets = body.mixed_indices(op, Name::STATIC_OFFSETS, &mut dynamic)?;
        let sizes = body.mixed_indices(op, Name::STATIC_SIZES, &mut dynamic)?;
        let strides = body.mixed_indices(op, Name::STATIC_STRIDES, &mut dynamic)?;
        (dynamic.is_empty() && body.opcode(op) != Opcode::UNKNOWN).then_some(Self {
            source,
            offsets,
            sizes,
            strides,
        })
    }
}
