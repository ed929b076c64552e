//! The polyhedral optimizer's part of the standard pipelines, which Polly's controls can rearrange.

use lapidary_pass::Passes;

/// The passes on one static control part, each with whether it runs without being asked for.
const MODEL: &[(&str, bool)] = &[
    ("print-model", false),
    ("simplify", true),
    ("forward-optree", true),
    ("delicm", true),
    ("simplify", true),
    ("dead-instances", false),
    ("static-expansion", false),
    // After all that changes statements, so that an export has the same ones.
    ("import-jscop", false),
    ("prune-unprofitable", true),
    ("plan", true),
    ("schedule", false),
    ("export-jscop", false),
    ("ast", true),
    ("codegen", true),
];

/// What makes a front end's loops fit for detection, when that comes before inlining.
const EARLY: &str =
    "inferattrs,prepare<O3>,reassociate,loop(loop-rotate,licm<no-promote>,indvars),instcombine";

/// When the optimizer runs, and with which passes.
pub(crate) struct Polyhedral {
    /// The levels that have it.
    pub(crate) levels: &'static str,
    /// Whether it comes before inlining.
    pub(crate) is_early: bool,
    pub(crate) only_detects: bool,
    /// Passes on the model, each with whether it runs.
    pub(crate) choices: Vec<(&'static str, bool)>,
    /// Pipelines that run just before it, and just after.
    pub(crate) before: Vec<String>,
    pub(crate) after: Vec<String>,
}

impl Default for Polyhedral {
    fn default() -> Self {
        let levels = if cfg!(feature = "polyhedral") { "3" } else { "" };
        let (is_early, only_detects, choices, before, after) = Default::default();
        Self { levels, is_early, only_detects, choices, before, after }
    }
}

impl Polyhedral {
    /// Whether a pass is one of the optimizer's.
    pub(crate) fn has_pass(name: &str) -> bool {
        name == "scop" || MODEL.iter().any(|pass| pass.0 == name)
    }

    /// Defines `polyhedral<LEVEL>` and `polyhedral-early<LEVEL>`. At most one of them has passes.
    pub(crate) fn register(&self, passes: &mut Passes) {
        let runs = |&&(name, usually): &&(&str, bool)| {
            let chosen = self.choices.iter().find(|choice| choice.0 == name);
            !self.only_detects
                && chosen.map_or(usually, |choice| choice.1)
                && passes.resolve(name).is_ok()
        };
        let model: Vec<_> = MODEL.iter().filter(runs).map(|pass| pass.0).collect();
        // The functions that `codegen` outlines join the module once a pass on all of it comes.
        let nest = [format!("scop({}),no-op-module", model.join(","))];
        let text = [&self.before[..], &nest, &self.after].concat().join(",");
        let (early, late) = if self.is_early {
            (format!("{EARLY},{text}"), String::new())
        } else {
            (String::new(), text)
        };
        for level in super::LEVELS.chars() {
            for (name, text) in [("polyhedral-early", &early), ("polyhedral", &late)] {
                let text = if self.levels.contains(level) { text.as_str() } else { "" };
                passes.add_pipeline(&format!("{name}<O{level}>"), text);
            }
        }
    }
}
