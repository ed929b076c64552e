//! Edits that several passes make.

pub(crate) mod builder;
pub(crate) mod cfg;
pub(crate) mod intrinsics;
pub(crate) mod place;
pub(crate) mod ssa;
pub(crate) mod weights;
