//! The dialects and passes that a compiler is made of.

use lapidary_ir::Registry;
use lapidary_pass::Passes;

use crate::Annexes;

/// The ops that modules may hold, and the passes and pipelines that may run on them.
#[non_exhaustive]
pub struct Toolbox {
    /// The dialects, with their rewriting rules.
    pub registry: Registry,
    /// The passes and named pipelines.
    pub passes: Passes,
    /// The library definitions that passes may call on.
    pub annexes: Annexes,
}

impl Toolbox {
    /// All that Lapidary ships, the pipelines `default<O0>` to `default<O3>` included.
    pub fn standard() -> Self {
        let (registry, passes, annexes) = Default::default();
        let mut toolbox = Self { registry, passes, annexes };
        lapidary_transforms::register_patterns(&mut toolbox.registry);
        lapidary_transforms::register_passes(&mut toolbox.passes);
        crate::pipelines::register(&mut toolbox.passes);
        toolbox
    }
}
