//! Dataflow analysis over lattices that the client defines.

mod sparse;

pub use self::sparse::{Solution, SparseForward, Taken, solve_forward};

/// Facts ordered by how much they allow. Every ascending chain must be finite.
///
/// The default is the bottom: the fact about a value that nothing has reached yet.
pub trait Lattice: Clone + PartialEq + Default {
    /// The fact that allows anything.
    fn top() -> Self;

    /// The least fact that allows all that these two do.
    fn join(&self, other: &Self) -> Self;
}
