//! The model of a static control part: statements over arrays, in loops with affine bounds.
//!
//! It describes what the region does whenever the entry test passes. Then:
//!
//! - the parameters lie in [`Scop::context`], and within ±[`PARAMETER_LIMIT`];
//! - two different elements, of one array or of two, share no byte if either is written;
//! - no invariant changes, and every loop ends.

mod array;
mod edit;
mod order;
mod statement;
mod text;

use lapidary_ir::{Op, Type};
use lapidary_isl::{Ctx, Schedule, Set, UnionSet};

pub(crate) use array::{Array, ArrayId, Storage, Stride};
pub(crate) use edit::{subscripts, widened};
pub(crate) use statement::{Access, Node, NodeId, Statement};
pub(crate) use text::type_text;

/// What no parameter exceeds, so that generated code can count in 64 bits.
pub(crate) const PARAMETER_LIMIT: i128 = 1 << 40;

/// A value that is the same throughout the region, and that is at hand once the entry test passed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct InvariantId(pub(crate) usize);

/// What is known of an invariant without computing it.
#[derive(Clone, Debug)]
pub(crate) struct Invariant {
    /// Its type.
    pub(crate) ty: Type,
    /// How it is printed: a name, or a constant.
    pub(crate) name: String,
}

/// An invariant integer that bounds, conditions or subscripts mention.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    /// Its name in isl's sets: a C identifier that no other parameter has, and no keyword of isl.
    pub(crate) name: String,
    /// The number, as a signed 64-bit integer or an `index`.
    pub(crate) value: InvariantId,
}

/// A loop of the source. Its counter rises.
#[derive(Clone, Debug)]
pub(crate) struct SourceLoop {
    /// What its counter is called, for people.
    pub(crate) counter: String,
    /// An op at its place in the source.
    pub(crate) op: Op,
}

/// A static control part.
#[derive(Clone)]
pub(crate) struct Scop {
    /// Where all its sets live.
    pub(crate) isl: Ctx,
    /// `%entry---%exit`.
    pub(crate) name: String,
    /// The invariants.
    pub(crate) invariants: Vec<Invariant>,
    /// The parameters. Every set and function of the model has these, in this order.
    pub(crate) parameters: Vec<Parameter>,
    /// What holds of the parameters, known or tested.
    pub(crate) context: Set,
    /// The arrays and scalars.
    pub(crate) arrays: Vec<Array>,
    /// The loops of the source.
    pub(crate) loops: Vec<SourceLoop>,
    /// The statements, in the order of the source: within one iteration of the loops that two of
    /// them share, the first runs first. Those of one loop stand together.
    pub(crate) statements: Vec<Statement>,
    /// The order that isl's scheduler or a JScop file chose; none for that of the source.
    pub(crate) schedule: Option<Schedule>,
}

impl Scop {
    /// The instances of all statements.
    pub(crate) fn domain(&self) -> UnionSet {
        let nothing = UnionSet::empty(&self.context.get_space());
        (self.statements.iter()).fold(nothing, |all, it| all.union(&UnionSet::from_set(&it.domain)))
    }

    /// The position of the statement with this name.
    pub(crate) fn statement_named(&self, name: &str) -> Option<usize> {
        self.statements.iter().position(|statement| statement.name == name)
    }

    /// Adds an array that exists only while the generated code runs. Its name starts with `stem`.
    pub(crate) fn add_temporary(&mut self, stem: &str, element: Type, rank: usize) -> ArrayId {
        let names = (0..).map(|it| if it == 0 { stem.to_owned() } else { format!("{stem}_{it}") });
        let name = names.into_iter().find(|name| self.arrays.iter().all(|it| it.name != *name));
        let (name, sizes) = (name.unwrap_or_default(), vec![None; rank]);
        self.arrays.push(Array { name, element, sizes, storage: Storage::Temporary });
        ArrayId(self.arrays.len() - 1)
    }
}

impl std::ops::Index<ArrayId> for Scop {
    type Output = Array;

    fn index(&self, array: ArrayId) -> &Array {
        &self.arrays[array.0]
    }
}
