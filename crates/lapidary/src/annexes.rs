//! Library definitions that a plugin or a front end supplies.

use std::borrow::Cow;
use std::sync::Arc;

use lapidary_ir::{Diagnostic, LinkInput, Linked, Module, Registry};

/// Libraries in LLVM IR whose exported definitions are linked into every module, for passes to call
/// on, inline and rewrite.
///
/// They yield to the program's own definitions. They stay until the pass `release-annexes` removes
/// the unused ones, which the command line runs last.
///
/// ```
/// use lapidary::ir::LinkInput;
///
/// let mut annexes = lapidary::Annexes::default();
/// annexes.add("helpers.ll", "define i32 @one() {\n  ret i32 1\n}");
/// let registry = Default::default();
/// let program = lapidary::llvm::read(b"declare i32 @one()", std::sync::Arc::clone(&registry))?;
/// let linked = annexes.link(&[LinkInput::new(&program, "main.ll")], &registry)?;
/// assert_eq!(linked.module.bodies().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default, Debug)]
pub struct Annexes {
    libraries: Vec<(String, Cow<'static, str>)>,
}

impl Annexes {
    /// Adds the text of a library, which messages call `name`.
    pub fn add(&mut self, name: &str, text: impl Into<Cow<'static, str>>) {
        self.libraries.push((name.to_owned(), text.into()));
    }

    /// Whether there is no library.
    pub fn is_empty(&self) -> bool {
        self.libraries.is_empty()
    }

    /// Links the modules of a program, which were read with `registry`, and then the libraries.
    pub fn link(
        &self,
        program: &[LinkInput<'_>],
        registry: &Arc<Registry>,
    ) -> Result<Linked, Diagnostic> {
        let read = |(name, text): &(String, Cow<'_, str>)| {
            let module = lapidary_llvm::read(text.as_bytes(), registry.clone());
            module.and_then(|it| lapidary_ir::verify_module(&it).map(|()| it)).map_err(|fault| {
                let fault = fault.render(name, text.as_bytes());
                Diagnostic::new(None, format!("an annex is not valid LLVM IR\n{fault}"))
            })
        };
        let modules: Vec<Module> = self.libraries.iter().map(read).collect::<Result<_, _>>()?;
        let annexes = (modules.iter().zip(&self.libraries)).map(|(module, (name, _))| LinkInput {
            is_annex: true,
            ..LinkInput::new(module, name)
        });
        lapidary_ir::link(&program.iter().copied().chain(annexes).collect::<Vec<_>>())
    }
}
