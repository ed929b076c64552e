//! The passes that serve every dialect. They know no file format.

pub mod lower;

use lapidary_pass::Passes;

/// Makes the passes of this crate known to pipeline text.
pub fn register_passes(passes: &mut Passes) {
    lower::register_passes(passes);
}
