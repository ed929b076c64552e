//! Edits that several passes make.

pub(crate) mod builder;
pub mod cfg;
pub mod intrinsics;
pub mod lanes;
pub(crate) mod obstacles;
pub(crate) mod place;
pub(crate) mod ssa;
pub(crate) mod weights;
