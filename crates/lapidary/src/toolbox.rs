//! The dialects and passes that a compiler is made of.

use std::sync::Arc;

use lapidary_ir::{Registry, Target};
use lapidary_pass::Passes;

use crate::{Annexes, ExtensionPoint, TargetPipeline};

/// What a crate adds to Lapidary. [`cli::main_with`](crate::cli::main_with) takes a list of them.
///
/// ```
/// use lapidary::{ExtensionPoint, Plugin, Toolbox};
///
/// const CAREFUL: Plugin = Plugin::new("careful", |tools| tools.insert(ExtensionPoint::End, "verify"));
///
/// let mut toolbox = Toolbox::standard();
/// toolbox.add_plugin(CAREFUL);
/// let pipeline: lapidary::pass::Pipeline = toolbox.passes.parse("default<O2>")?;
/// assert!(pipeline.to_string().ends_with("verify"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Plugin {
    name: &'static str,
    register: fn(&mut Toolbox),
}

impl Plugin {
    /// A plugin whose passes get the arguments given as `-X name:argument`.
    pub const fn new(name: &'static str, register: fn(&mut Toolbox)) -> Self {
        Self { name, register }
    }
}

/// The ops that modules may hold, and the passes and pipelines that may run on them.
///
/// ```
/// let mut toolbox = lapidary::Toolbox::standard();
/// toolbox.passes.disable("loop-vectorize")?;
/// let pipeline: lapidary::pass::Pipeline = toolbox.passes.parse("default<O2>")?;
/// assert!(!pipeline.to_string().contains("loop-vectorize"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub struct Toolbox {
    /// The dialects, with their rewriting rules.
    pub registry: Registry,
    /// The passes and named pipelines.
    pub passes: Passes,
    /// The library definitions that passes may call on.
    pub annexes: Annexes,
    pub(crate) targets: Vec<(Arc<dyn Target>, TargetPipeline)>,
}

impl Toolbox {
    /// All that Lapidary ships, the pipelines `default<O0>` to `default<O3>` included.
    pub fn standard() -> Self {
        let (registry, passes, annexes, targets) = Default::default();
        let mut toolbox = Self { registry, passes, annexes, targets };
        lapidary_transforms::register_patterns(&mut toolbox.registry);
        lapidary_transforms::register_passes(&mut toolbox.passes);
        #[cfg(feature = "polyhedral")]
        lapidary_poly::register_passes(&mut toolbox.passes);
        #[cfg(feature = "python")]
        {
            lapidary_py::register_dialects(&mut toolbox.registry);
            lapidary_py::register_passes(&mut toolbox.passes);
        }
        crate::pipelines::register(&mut toolbox.passes);
        // Pylir's users know the passes that came from it by such names.
        toolbox.passes.add_prefix("pylir-");
        toolbox
    }

    /// Adds the dialects, analyses, passes, insertions and targets of a plugin.
    pub fn add_plugin(&mut self, plugin: Plugin) {
        self.passes.add_plugin(plugin.name);
        (plugin.register)(self);
    }

    /// Has the standard pipelines run the pipeline `text` at `point`, after what is there already.
    pub fn insert(&mut self, point: ExtensionPoint, text: &str) {
        self.passes.add_extension_point(point.name());
        self.passes.insert(point.name(), text).expect("the point was just made known");
    }
}
