//! Machines that plugins add, each with its pipeline.

use std::sync::Arc;

use lapidary_ir::{Diagnostic, Target};

use crate::pipelines::LEVELS;
use crate::{ExtensionPoint, Toolbox};

/// The pass that holds a module to the target's legal ops.
pub(crate) const CHECK: &str = "check-legal";

/// What runs on the way to a target.
///
/// ```
/// use lapidary::pass::{Log, Settings};
/// use lapidary::ir::{Body, Op, Opcode, Symbols, Target};
/// use lapidary::{TargetPipeline, Toolbox};
///
/// struct NoDivider;
///
/// impl Target for NoDivider {
///     fn name(&self) -> &str {
///         "no-divider"
///     }
///
///     fn is_legal(&self, body: &Body, _: &Symbols, op: Op) -> bool {
///         body.opcode(op) != Opcode::UDIV
///     }
/// }
///
/// let mut toolbox = Toolbox::standard();
/// toolbox.add_target(NoDivider, TargetPipeline::Own("instcombine"));
/// let mut settings = Settings::default();
/// settings.target = toolbox.select_target("no-divider")?;
/// let pipeline = toolbox.passes.parse("target<O2>")?;
///
/// let text = b"define i32 @f(i32 %x, i32 %y) {\n  %z = udiv i32 %x, %y\n  ret i32 %z\n}";
/// let mut module = lapidary::llvm::read(text, toolbox.registry.into())?;
/// let error = pipeline.run_on(&mut module, &settings, &mut Log::default()).unwrap_err();
/// assert!(lapidary::render_error(&error, "f.ll", text).starts_with("f.ll:2:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TargetPipeline {
    /// No pass, at any level.
    Empty,
    /// The standard pipeline of each level, with pipeline text inserted at some points.
    Standard(&'static [(ExtensionPoint, &'static str)]),
    /// This pipeline text, in which `LEVEL` stands for `O0` to `Oz`, as in `simplify<LEVEL>`.
    Own(&'static str),
}

impl Toolbox {
    /// Makes a machine known, for `--target` to name. It takes the place of one with its name.
    pub fn add_target(&mut self, target: impl Target + 'static, pipeline: TargetPipeline) {
        self.targets.retain(|known| known.0.name() != target.name());
        self.targets.push((Arc::new(target), pipeline));
    }

    /// The names of the known machines.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().map(|known| known.0.name())
    }

    /// Lets `target<O0>` to `target<Oz>` stand for a machine's pipeline and then `check-legal`.
    ///
    /// Returns the machine, for [`Settings::target`](lapidary_pass::Settings::target). Its
    /// insertions stay in the standard pipelines, so a toolbox serves one target.
    pub fn select_target(&mut self, name: &str) -> Result<Arc<dyn Target>, Diagnostic> {
        let Some((target, pipeline)) = self.targets.iter().find(|it| it.0.name() == name).cloned()
        else {
            let help = match self.targets().collect::<Vec<_>>().join("', '") {
                known if known.is_empty() => "a plugin adds one, and there is none".to_owned(),
                known => format!("this program has '{known}'"),
            };
            return Err(Diagnostic::new(None, format!("unknown target '{name}'")).with_help(help));
        };
        let text = match pipeline {
            TargetPipeline::Empty => "",
            TargetPipeline::Standard(insertions) => {
                insertions.iter().for_each(|&(point, text)| self.insert(point, text));
                "default<LEVEL>"
            }
            TargetPipeline::Own(text) => text,
        };
        for level in LEVELS.chars() {
            let text = then_check(&text.replace("LEVEL", &format!("O{level}")));
            self.passes.add_pipeline(&format!("target<O{level}>"), &text);
        }
        Ok(target)
    }
}

/// A pipeline, followed by the check of legality.
pub(crate) fn then_check(text: &str) -> String {
    if text.trim().is_empty() { CHECK.to_owned() } else { format!("{text},{CHECK}") }
}
