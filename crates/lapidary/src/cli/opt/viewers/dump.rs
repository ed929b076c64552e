//! Saves the module as it is in the middle of a pipeline.

use std::path::Path;

use lapidary_ir::{Diagnostic, Module};
use lapidary_pass::{Pass, PassContext, PassResult, Role, pass};

pass! {
    /// Writes the module to a file.
    pub(super) struct DumpModule("dump-module", "polly-dump-module") {
        /// The file. Without one it is the stem, the suffix, and `.ll` or `.mlir`.
        file: String = String::new(),
        /// The start of that name. Without one it is that of the module's source file.
        stem: String = String::new(),
        /// What follows the stem.
        suffix: String = "-dump".to_owned(),
    }
}

impl Pass<Module> for DumpModule {
    fn run(&self, module: &mut Module, _: &mut PassContext<'_, Module>) -> PassResult {
        let file = if self.file.is_empty() { self.usual_name(module) } else { self.file.clone() };
        let written = lapidary_os::files::write(&file, super::module_text(module));
        written
            .map_err(|error| Diagnostic::new(None, format!("cannot write {file}: {error}")).into())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

impl DumpModule {
    fn usual_name(&self, module: &Module) -> String {
        let source = module.header.source_filename.map(|name| module.cx().text(name).to_string());
        let source = source.as_ref().and_then(|name| Path::new(name).file_stem()?.to_str());
        let stem = Some(&*self.stem).filter(|stem| !stem.is_empty()).or(source).unwrap_or("module");
        let extension = if module.outline().is_some() { "mlir" } else { "ll" };
        format!("{stem}{}.{extension}", self.suffix)
    }
}
