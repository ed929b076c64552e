//! The passes that serve every dialect. They know no file format.

use lapidary_pass::Passes;

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(_passes: &mut Passes) {}
