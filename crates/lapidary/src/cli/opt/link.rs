//! Makes one module of the input files and the annexes.

use std::path::PathBuf;
use std::sync::Arc;

use lapidary_ir::{Diagnostic, LinkInput, Module, Registry};
use lapidary_mlir::ReadOptions;
use lapidary_pass::{Log, Pipeline, Settings};
use lapidary_transforms::ipo::ReleaseAnnexes;

use crate::Annexes;
use crate::cli::failure::{Blame, Failure, diagnose};
use crate::cli::format::Format;
use crate::cli::input::Source;

/// The first file, with the others to be linked to it.
pub(super) fn open(paths: &[PathBuf]) -> Result<Source, Failure> {
    let mut files = paths.iter().map(|path| Source::open(path));
    let mut source =
        files.next().ok_or_else(|| Failure::new(Blame::Usage, "no input is named"))??;
    source.linked = files.collect::<Result<_, _>>()?;
    let mlir = source.files().find(|(file, _)| file.format() == Format::Mlir);
    if let Some((file, _)) = mlir.filter(|_| !source.linked.is_empty()) {
        let refusal = Diagnostic::new(None, "only LLVM IR can be linked");
        return Err(file.bad_input(&refusal.with_help("lower it with --emit=llvm first")));
    }
    Ok(source)
}

pub(super) struct Linker {
    pub(super) annexes: Annexes,
    /// What `--internalize` names.
    pub(super) entry_points: Vec<String>,
}

impl Linker {
    /// The module that the pipeline starts from.
    pub(super) fn read(
        &self,
        source: &Source,
        registry: &Arc<Registry>,
        options: &ReadOptions<'_>,
    ) -> Result<Module, Failure> {
        let mut module = source.parse(registry.clone(), options)?;
        let takes_annexes = !self.annexes.is_empty() && source.format() == Format::Llvm;
        let others = if source.front_end.is_some() { &[][..] } else { &source.linked };
        if takes_annexes || !others.is_empty() {
            let others = others.iter().map(|file| file.parse(registry.clone(), options));
            let modules: Result<Vec<_>, _> = [Ok(module)].into_iter().chain(others).collect();
            module = self.link(&modules?, source, registry)?;
        }
        if !self.entry_points.is_empty() {
            lapidary_ir::internalize(&mut module, &self.entry_points)
                .map_err(|error| source.bad_input(&error))?;
        }
        Ok(module)
    }

    /// Drops the unused annexes. MLIR gets them only now, if it has been lowered.
    pub(super) fn finish(
        &self,
        mut module: Module,
        source: &Source,
        registry: &Arc<Registry>,
    ) -> Result<Module, Failure> {
        if self.annexes.is_empty() || module.outline().is_some() {
            return Ok(module);
        } else if source.format() == Format::Mlir {
            module = self.link(&[module], source, registry)?;
        }
        let mut release = Pipeline::default();
        let pushed = release.push(ReleaseAnnexes::default());
        pushed.map_err(|error| Failure::new(Blame::Lapidary, error))?;
        let outcome = release.run_on(&mut module, &Settings::default(), &mut Log::default());
        outcome.map_err(|error| Failure::new(Blame::Lapidary, error))?;
        Ok(module)
    }

    fn link(
        &self,
        modules: &[Module],
        source: &Source,
        registry: &Arc<Registry>,
    ) -> Result<Module, Failure> {
        let inputs = modules.iter().zip(source.files()).map(|(module, (file, origin))| LinkInput {
            origin,
            ..LinkInput::new(module, &file.name)
        });
        let linked = self.annexes.link(&inputs.collect::<Vec<_>>(), registry);
        let linked = linked.map_err(|error| source.bad_input(&error))?;
        for warning in &linked.warnings {
            let (file, _) = source.locate(warning.origin);
            diagnose(&format!("{}: warning: {warning}", file.name));
        }
        // Inputs that are each valid can clash, as when an alias loses the definition it stands for.
        lapidary_ir::verify_module(&linked.module).map_err(|fault| {
            source.bad_input(&Diagnostic { message: format!("once linked, {fault}"), ..fault })
        })?;
        Ok(linked.module)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Plugin, Toolbox};

    const RUNTIME: Plugin = Plugin::new("runtime", |toolbox| {
        let text = "define i32 @answer() {\n  ret i32 42\n}\n@spare = global i8 0\n";
        toolbox.annexes.add("runtime.ll", text);
    });

    /// What the command line makes of a file when a plugin supplies an annex.
    fn optimize(name: &str, text: &str, pipeline: &str) -> String {
        let mut toolbox = Toolbox::standard();
        toolbox.add_plugin(RUNTIME);
        let Toolbox { registry, passes, annexes, .. } = toolbox;
        let (linker, registry) = (Linker { annexes, entry_points: Vec::new() }, Arc::new(registry));
        let source = Source::new(name.into(), text.into());
        let mut module = linker.read(&source, &registry, &ReadOptions::default()).unwrap();
        let pipeline = passes.parse::<Module>(pipeline).unwrap();
        pipeline.run_on(&mut module, &Settings::default(), &mut Log::default()).unwrap();
        let mut written = Vec::new();
        lapidary_llvm::write(&linker.finish(module, &source, &registry).unwrap(), &mut written)
            .unwrap();
        String::from_utf8(written).unwrap()
    }

    #[test]
    fn the_annex_of_a_plugin_is_inlined_and_then_dropped() {
        let text = "declare i32 @answer()\ndefine i32 @f() {\n%x = call i32 @answer()\nret i32 %x}";
        assert_eq!(optimize("a.ll", text, "default<O1>"), "define i32 @f() {\n  ret i32 42\n}\n");
    }

    #[test]
    fn mlir_gets_its_annexes_once_lowered() {
        let text = "func.func private @answer() -> i32
            func.func @f() -> i32 { %x = call @answer() : () -> i32  return %x : i32 }";
        let lowered = optimize("a.mlir", text, "convert-to-llvm");
        assert!(lowered.contains("define linkonce_odr i32 @answer()"), "{lowered}");
        assert!(!lowered.contains("@spare"), "{lowered}");
    }
}
