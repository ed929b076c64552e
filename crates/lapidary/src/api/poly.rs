//! Passes and analyses on static control parts.

pub use lapidary_poly::api::*;
