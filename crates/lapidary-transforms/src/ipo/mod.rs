//! Passes that look at more than one function.

mod globaldce;
mod inline;

pub use self::globaldce::GlobalDce;
pub use self::inline::{AlwaysInline, Inliner};
