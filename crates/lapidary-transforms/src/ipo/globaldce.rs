//! Removes the globals that nothing outside the module can need and nothing inside it reaches.
//!
//! That is what rebuilding a module does by itself, so the phase rewrites nothing and every body
//! is moved.

use lapidary_ir::{Module, Symbol, Symbols, Table};
use lapidary_pass::phase::{Form, Phase, is_external};
use lapidary_pass::{Pass, PassContext, PassResult, Role, pass};

pass! {
    /// Removes functions, variables and declarations that are not referred to and not exported.
    pub struct GlobalDce("globaldce", "symbol-dce") {}
    const REMOVED = "Globals removed";
}

pass! {
    /// Stops holding the annexes for later passes, and removes what the program does not use of them.
    pub struct ReleaseAnnexes("release-annexes") {}
}

impl Pass<Module> for GlobalDce {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let before = module.symbols().all().len();
        cx.run_phase(&RemoveUnreachable(&|_, _| true), module)?;
        cx.add(REMOVED, before.saturating_sub(module.symbols().all().len()));
        Ok(())
    }
}

impl Pass<Module> for ReleaseAnnexes {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        if module.header.annexes.is_empty() {
            return Ok(());
        }
        let mut serves_annex: Table<Symbol, bool> = Table::default();
        let mut pending = module.header.annexes.clone();
        while let Some(symbol) = pending.pop() {
            if !std::mem::replace(&mut serves_annex[symbol], true) {
                pending.extend(module.references(symbol));
            }
        }
        module.release_annexes();
        cx.run_phase(&RemoveUnreachable(&|_, symbol| serves_annex[symbol]), module)
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

/// Removes the unreachable globals among those that the function accepts.
pub(super) struct RemoveUnreachable<'a>(pub(super) &'a dyn Fn(&Symbols, Symbol) -> bool);

impl Phase for RemoveUnreachable<'_> {
    const FORM: Form = Form::Rebuild;
    type Analysis = ();
    type State = ();

    fn is_external(&self, module: &Module, symbol: Symbol) -> bool {
        is_external(module, symbol, Self::FORM) || !self.0(module.symbols(), symbol)
    }
}
