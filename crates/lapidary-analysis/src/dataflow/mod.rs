//! Dataflow analysis over lattices that the client defines. `lapidary::analysis::dataflow` has the
//! introduction.

mod backward;
mod dense;
mod flow_graph;
mod program;
mod sparse;

pub use self::backward::{SparseBackward, solve_backward};
pub use self::dense::{DenseAnalysis, DenseSolution, Direction};
pub use self::flow_graph::Crossing;
pub use self::program::{Program, Variable};
pub use self::sparse::{Solution, SparseForward, Taken, solve_forward, solve_forward_across_calls};

/// Facts ordered by how much they allow. Every ascending chain must be finite.
///
/// The default is the bottom: the fact about a value that nothing has reached yet.
pub trait Lattice: Clone + PartialEq + Default {
    /// The fact that allows anything.
    fn top() -> Self;

    /// The least fact that allows all that these two do.
    fn join(&self, other: &Self) -> Self;

    /// Joins `other` into this fact, and returns whether it rose.
    fn absorb(&mut self, other: &Self) -> bool {
        let joined = self.join(other);
        std::mem::replace(self, joined) != *self
    }
}
