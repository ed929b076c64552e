//! Facts about the IR that passes share. Nothing here edits it.

pub use lapidary_analysis::*;
