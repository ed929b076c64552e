//! The entry test, which chooses between new loops and the old ones.

mod arithmetic;
mod emit;
mod memory;
mod version;

use lapidary_analysis::affine::Invariant;
use lapidary_isl::Expr;

pub(crate) use self::emit::write_test;
use crate::model::{ArrayId, InvariantId};

/// The hint on loops that have new ones beside them.
pub(crate) const FALLBACK_HINT: &str = "polyhedral.fallback";

/// How an invariant of the model is computed. Numbers other than in an [`Expr`] are positions in
/// [`Entry::sources`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Recipe {
    Value(usize),
    Number(Expr),
    /// Some bytes past a pointer.
    Address(usize, Expr),
}

/// The entries of a table that hold the pointers to some rows.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Rows {
    /// The bytes from the table's pointer to entry 0.
    pub(crate) origin: Expr,
    pub(crate) stride: i128,
    /// The first entry and the last. There is at least one.
    pub(crate) subscripts: [Expr; 2],
}

/// Bytes of memory.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Extent {
    /// A pointer.
    pub(crate) base: usize,
    /// If that points to a table, the rows that are meant.
    pub(crate) rows: Option<Rows>,
    /// The first byte and the end, counted from the pointer or from each row. A `memref` is
    /// meant whole.
    pub(crate) bytes: [Expr; 2],
}

/// Something that must hold for the model to be right.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Test {
    Holds(Expr),
    /// They share no byte.
    Apart([Extent; 2]),
    /// It does not wrap around the address space, and its rows share no byte.
    Distinct(Extent),
}

/// Where a value is once the new loops have run.
#[derive(Clone, Copy)]
pub(crate) enum Last {
    Scalar(ArrayId),
    Invariant(InvariantId),
}

/// All that ties a model to the code around its region.
#[derive(Default)]
pub(crate) struct Entry {
    /// The invariants of the affine analysis.
    pub(crate) sources: Vec<Invariant>,
    /// The names in expressions, each with the sources that it is the product of.
    pub(crate) numbers: Vec<(String, Vec<usize>)>,
    /// Each with its stage: it is made before the hoisted op of that number, or of any higher one.
    pub(crate) tests: Vec<(usize, Test)>,
    /// The sources that may be computed only once the earlier tests have passed, in order.
    pub(crate) hoisted: Vec<usize>,
    /// Whether the program aborts if a test fails.
    pub(crate) aborts: bool,
    /// One for each invariant of the model.
    pub(crate) invariants: Vec<Recipe>,
    /// One for each value that is used after the region.
    pub(crate) escaping: Vec<Last>,
    /// The scalar of each argument of its exit.
    pub(crate) results: Vec<ArrayId>,
}

impl Entry {
    /// The sources that a test mentions.
    pub(crate) fn needs(&self, test: &Test) -> Vec<usize> {
        let extents = match test {
            Test::Holds(holds) => return self.needs_of(holds).collect(),
            Test::Apart(extents) => &extents[..],
            Test::Distinct(extent) => std::slice::from_ref(extent),
        };
        let rows = extents
            .iter()
            .flat_map(|it| &it.rows)
            .flat_map(|it| it.subscripts.iter().chain([&it.origin]));
        let numbers = extents.iter().flat_map(|it| &it.bytes).chain(rows);
        numbers.flat_map(|it| self.needs_of(it)).chain(extents.iter().map(|it| it.base)).collect()
    }

    fn needs_of(&self, expr: &Expr) -> impl Iterator<Item = usize> {
        self.numbers.iter().filter(|it| expr.mentions(&it.0)).flat_map(|it| it.1.iter().copied())
    }

    /// The sources that anything mentions.
    pub(crate) fn all_needs(&self) -> Vec<usize> {
        let values = self.invariants.iter().filter_map(|recipe| match recipe {
            Recipe::Value(source) | Recipe::Address(source, _) => Some(*source),
            Recipe::Number(_) => None,
        });
        let numbers = self.numbers.iter().flat_map(|it| it.1.iter().copied());
        values.chain(numbers).chain(self.tests.iter().flat_map(|it| self.needs(&it.1))).collect()
    }
}
