//! Makes a module of kernels out of what a C compiler writes.

use lapidary::ir::{GlobalKind, Module, Name};
use lapidary::pass::{Pass, PassContext, PassResult, Role, pass};

use crate::machine::KERNELS;

/// `clang -O0` forbids optimization, and what `-O2` infers is not true of the machine's code.
const DROPPED: [Name; 4] = [Name::OPTNONE, Name::NOINLINE, Name::MEMORY, Name::WILLRETURN];

pass! {
    /// Leaves `main` to the host, and opens the other functions to optimization.
    pub struct Prepare("accel-prepare") establishes [KERNELS] {}
}

impl Pass<Module> for Prepare {
    fn run(&self, module: &mut Module, _: &mut PassContext<Module>) -> PassResult {
        let cx = module.cx().clone();
        let main = module.symbols().lookup(cx.name("main"));
        for symbol in Vec::from_iter(module.bodies().map(|(symbol, _)| symbol)) {
            let mut global = module.symbols()[symbol].clone();
            if let GlobalKind::Function(function) = &mut global.kind {
                let attrs = &mut function.attrs.function;
                *attrs = cx.retain_attrs(*attrs, |attr| !DROPPED.contains(&attr.key));
            }
            if Some(symbol) == main {
                module.set_body(symbol, None);
                global.notes = Default::default();
            }
            module.symbols_mut().set(symbol, global);
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}
