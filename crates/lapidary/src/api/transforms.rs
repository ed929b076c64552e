//! The passes that serve every dialect. They know no file format.

pub use lapidary_transforms::*;
