//! Turns a module of MLIR's dialects into one of LLVM IR, with MLIR's calling convention.
//!
//! Globals get their new types first. Then each body is written anew, in parallel, with every
//! memref as the separate values of its descriptor. The C interfaces come last.

mod access;
mod allocation;
mod arith;
mod c_interface;
mod calls;
mod copy;
mod descriptor;
mod function;
mod globals;
mod instructions;
mod line_tables;
mod math;
mod runtime;
mod stack;
mod types;
mod views;

use lapidary_ir::{Diagnostic, Module, Opcode, Spelling};
use lapidary_pass::{Pass, PassContext, PassResult, Prerequisites, Role, pass};

use super::Refusal;
use super::affine::lower_affine;
use super::scf::flatten;

pass! {
    /// Lowers affine, scf, memref, func, arith, math, cf and ub to LLVM IR.
    pub struct ConvertToLlvm("convert-to-llvm") {}
}

impl Pass<Module> for ConvertToLlvm {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let has_mlir_body = module.bodies().any(|(_, body)| body.spelling() == Spelling::Mlir);
        if module.outline().is_none() && !has_mlir_body {
            return Ok(());
        }
        check_outline(module)?;
        runtime::free_library_names(module);
        let interfaces = c_interface::requested(module);
        let located = line_tables::located_functions(module);
        globals::lower_globals(module)?;
        let subprograms = line_tables::describe_functions(module, &located);
        let messages = runtime::define_messages(module);
        let context = module.cx().clone();
        cx.sweep(module, &Prerequisites::default(), |body, cx, _| {
            if body.spelling() == Spelling::Mlir {
                lower_affine(body, cx.symbols())?;
                flatten(body, cx.symbols(), function::has_inlined_region)?;
                let subprogram = subprograms[cx.function()];
                *body = function::translate(&context, cx.symbols(), &messages, subprogram, body)?;
            }
            Ok(())
        })?;
        interfaces.into_iter().try_for_each(|interface| interface.define(module))?;
        module.set_outline(None);
        module.header.aliases.clear();
        module.header.verbatim.clear();
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

fn check_outline(module: &Module) -> Result<(), Diagnostic> {
    let Some(outline) = module.outline() else { return Ok(()) };
    let is_stray = |&op: &_| !matches!(outline.opcode(op), Opcode::MODULE | Opcode::DEFINITION);
    match outline.all_ops().find(is_stray) {
        Some(op) => Err(Refusal("it stands outside any function".into()).at(outline, op)),
        None => Ok(()),
    }
}
