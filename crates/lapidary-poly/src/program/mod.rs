//! The loops to generate, as plain data that needs no isl.
//!
//! Running the steps in order is always right. A loop's [`Jam`] and [`Sharing`] only give leave to
//! run it in another way, which the code generator takes where the loop has the shape for it.

mod forms;
mod from_schedule;
mod linear;
mod operations;
mod print;
mod range;
mod shape;

use lapidary_isl::Expr;

pub(crate) use self::forms::{counter_name, temporaries_of};
pub(crate) use self::linear::{Linear, Sum, gcd};
pub(crate) use self::operations::{Operations, only_error};
pub(crate) use self::shape::{Walk, Widening};
use crate::model::{ArrayId, NodeId};

/// How many statement instances, or vectors of them, make it worth waking other threads.
pub(crate) const LEAST_SHARED_WORK: i128 = 40_000;

/// The new code of a SCoP.
#[derive(Clone, Default, Debug)]
pub(crate) struct Program {
    pub(crate) steps: Vec<Step>,
    pub(crate) temporaries: Vec<Temporary>,
    /// Whether it may use the widest vectors of the processor.
    pub(crate) is_wide: bool,
    /// A condition on the parameters. Where it fails, the old loops are at least as fast.
    pub(crate) pays_if: Option<Expr>,
    /// Whether that fails only where every loop runs a few times.
    pub(crate) leaves_tiny: bool,
    /// A condition on the parameters, and the steps to take in place of the others where it fails.
    /// They need no threads, no wide vectors and no temporaries.
    pub(crate) otherwise: Option<(Expr, Vec<Step>)>,
    /// What takes the place of [`LEAST_SHARED_WORK`].
    pub(crate) shared_work: Option<i128>,
    /// What was done, for people.
    pub(crate) changes: Vec<String>,
}

impl Program {
    /// Its steps and those for small sizes, with the test between them.
    pub(crate) fn for_all_sizes(&self) -> Vec<Step> {
        match self.otherwise.clone() {
            Some((is_large, small)) => vec![Step::If(is_large, self.steps.clone(), small)],
            None => self.steps.clone(),
        }
    }
}

/// An array that the program allocates.
#[derive(Clone, Debug)]
pub(crate) struct Temporary {
    pub(crate) array: ArrayId,
    /// The least and the greatest subscript of each dimension.
    pub(crate) extents: Vec<[Expr; 2]>,
    /// Whether each thread has its own.
    pub(crate) is_per_thread: bool,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Step {
    Loop(Box<Loop>),
    If(Expr, Vec<Step>, Vec<Step>),
    Run(Run),
}

/// `for (iterator = first; iterator <= last; iterator += step) body`
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Loop {
    pub(crate) iterator: String,
    pub(crate) first: Expr,
    pub(crate) last: Expr,
    pub(crate) step: i128,
    pub(crate) body: Vec<Step>,
    pub(crate) jam: Option<Jam>,
    /// Whether threads may share its iterations.
    pub(crate) sharing: Option<Sharing>,
    /// The arrays in which, during one run of the loop, what a statement writes is touched only
    /// by that statement, and only through references that are spelled the same.
    pub(crate) separate: Vec<ArrayId>,
    /// Elements that each iteration writes before it reads them, and that nothing else touches.
    /// They need no memory.
    pub(crate) private: Vec<Reference>,
    /// The temporaries in which no value passes from one iteration to another.
    pub(crate) slices: Vec<Slice>,
    /// Elements that will be needed after it, and are fetched into the cache while it runs.
    pub(crate) prefetched: Vec<Reference>,
}

/// What one iteration of a loop touches of an array.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Slice {
    pub(crate) array: ArrayId,
    /// A dimension, the first subscript in it and their number, if those are known.
    pub(crate) window: Option<(usize, Linear, i128)>,
}

/// Leave to run consecutive iterations side by side, through all the loops inside.
///
/// Statements that stand together still run for one copy after another. So the loop is either
/// parallel, or may be interchanged with the one innermost loop that is its body.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Jam {
    /// How many copies of the body there are.
    pub(crate) copies: u32,
    /// Whether each copy is a vector of iterations. Then the loop is parallel.
    pub(crate) in_vectors: bool,
    /// Whether the loop ends so soon that what it stores is needed again at once. Then vectors are
    /// narrow and never masked, since a processor does not forward a masked store to a load.
    /// And later passes leave the loop as it is.
    pub(crate) is_brief: bool,
}

impl Jam {
    pub(crate) const fn scalars(copies: u32) -> Self {
        Self { copies, in_vectors: false, is_brief: false }
    }

    pub(crate) const fn vectors(copies: u32) -> Self {
        Self { copies, in_vectors: true, is_brief: false }
    }
}

/// How threads share a loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Sharing {
    /// It is parallel, and each thread takes one stretch.
    Stretches,
    /// It is parallel, its iterations differ in size, and threads take them in turns.
    Turns,
    /// Its body is one loop with bounds of its own, and an iteration of the two depends only on
    /// those that are later in neither. Threads take the rows in turn.
    Wavefront,
}

/// An element of an array.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Reference {
    pub(crate) array: ArrayId,
    pub(crate) subscripts: Vec<Linear>,
}

/// What a node of a statement stands for in one place of the program.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Leaf {
    /// It is as in the model, or not needed.
    None,
    Zero,
    Read(Reference),
    Index(Linear),
}

/// A statement or a part of its computation, in terms of the iterators around it.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Run {
    pub(crate) statement: usize,
    /// One for each node.
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) guard: Option<NodeId>,
    pub(crate) value: NodeId,
    pub(crate) write: Reference,
}

impl Reference {
    /// The one element of an array without dimensions.
    pub(crate) fn scalar(array: ArrayId) -> Self {
        Self { array, subscripts: Vec::new() }
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.subscripts.iter().any(|subscript| subscript.mentions(name))
    }

    pub(crate) fn map(&self, change: impl Fn(&Linear) -> Linear) -> Self {
        Self { array: self.array, subscripts: self.subscripts.iter().map(change).collect() }
    }
}

impl Leaf {
    pub(crate) fn mentions(&self, name: &str) -> bool {
        match self {
            Self::None | Self::Zero => false,
            Self::Read(reference) => reference.mentions(name),
            Self::Index(index) => index.mentions(name),
        }
    }
}

impl Run {
    pub(crate) fn reads(&self) -> impl Iterator<Item = (NodeId, &Reference)> {
        self.leaves.iter().enumerate().filter_map(|(id, leaf)| match leaf {
            Leaf::Read(reference) => Some((id, reference)),
            _ => None,
        })
    }

    /// Its reads, then its write.
    pub(crate) fn references(&self) -> impl Iterator<Item = &Reference> {
        self.reads().map(|read| read.1).chain([&self.write])
    }

    pub(crate) fn references_mut(&mut self) -> impl Iterator<Item = &mut Reference> {
        let reads = self.leaves.iter_mut().filter_map(|leaf| match leaf {
            Leaf::Read(reference) => Some(reference),
            _ => None,
        });
        reads.chain([&mut self.write])
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.write.mentions(name) || self.leaves.iter().any(|leaf| leaf.mentions(name))
    }

    /// A copy in which `name` is `meaning`.
    pub(crate) fn substitute(&self, name: &str, meaning: &Linear) -> Self {
        let change = |it: &Linear| it.substitute(name, meaning);
        let leaves = self.leaves.iter().map(|leaf| match leaf {
            Leaf::None | Leaf::Zero => leaf.clone(),
            Leaf::Read(reference) => Leaf::Read(reference.map(change)),
            Leaf::Index(index) => Leaf::Index(change(index)),
        });
        Self { leaves: leaves.collect(), write: self.write.map(change), ..*self }
    }

    /// `to = from`, by way of a node of this statement that has their type.
    pub(crate) fn copying(&self, node: NodeId, from: Leaf, to: Reference) -> Self {
        let mut leaves = vec![Leaf::None; self.leaves.len()];
        leaves[node] = from;
        Self { statement: self.statement, leaves, guard: None, value: node, write: to }
    }
}

impl Loop {
    /// A loop that runs in order, by steps of one.
    pub(crate) fn new(iterator: &str, [first, last]: [Expr; 2], body: Vec<Step>) -> Self {
        let (iterator, (jam, sharing, separate, private, slices, prefetched)) =
            (iterator.to_owned(), Default::default());
        Self {
            iterator,
            first,
            last,
            step: 1,
            body,
            jam,
            sharing,
            separate,
            private,
            slices,
            prefetched,
        }
    }

    /// Whether its body is statements alone.
    pub(crate) fn is_straight(&self) -> bool {
        self.body.iter().all(|step| step.as_run().is_some())
    }

    /// How often it runs, if that is a number.
    pub(crate) fn count(&self) -> Option<i128> {
        let span = Linear::from(&self.last).distance(&Linear::from(&self.first))?;
        Some(span.div_euclid(self.step).saturating_add(1).max(0))
    }
}

impl From<Loop> for Step {
    fn from(it: Loop) -> Self {
        Self::Loop(Box::new(it))
    }
}

impl Step {
    pub(crate) fn as_run(&self) -> Option<&Run> {
        if let Self::Run(run) = self { Some(run) } else { None }
    }

    /// The lists of steps directly inside it.
    pub(crate) fn parts(&self) -> [&[Step]; 2] {
        match self {
            Self::Loop(inner) => [&inner.body, &[]],
            Self::If(_, then, otherwise) => [then, otherwise],
            Self::Run(_) => [&[], &[]],
        }
    }

    /// Whether a bound or a condition of its own mentions a name.
    pub(crate) fn is_steered_by(&self, name: &str) -> bool {
        match self {
            Self::Loop(inner) => inner.first.mentions(name) || inner.last.mentions(name),
            Self::If(condition, ..) => condition.mentions(name),
            Self::Run(_) => false,
        }
    }
}

/// These steps and all inside them, outer before inner.
pub(crate) fn all_steps(steps: &[Step]) -> impl Iterator<Item = &Step> {
    let mut pending: Vec<&Step> = steps.iter().rev().collect();
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.parts().into_iter().flatten().rev());
        Some(next)
    })
}

pub(crate) fn all_runs(steps: &[Step]) -> impl Iterator<Item = &Run> {
    all_steps(steps).filter_map(Step::as_run)
}

pub(crate) fn all_loops(steps: &[Step]) -> impl Iterator<Item = &Loop> {
    all_steps(steps).filter_map(|step| if let Step::Loop(it) = step { Some(&**it) } else { None })
}

/// Changes each statement in these steps.
pub(crate) fn edit_runs(steps: &mut [Step], edit: &mut impl FnMut(&mut Run)) {
    for step in steps {
        match step {
            Step::Loop(inner) => edit_runs(&mut inner.body, edit),
            Step::If(_, then, otherwise) => {
                edit_runs(then, edit);
                edit_runs(otherwise, edit);
            }
            Step::Run(run) => edit(run),
        }
    }
}
