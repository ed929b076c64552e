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

use lapidary_ir::dialects::MlirAttr;
use lapidary_ir::{Body, Diagnostic, Module, Op, Opcode, Spelling};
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
    for op in outline.all_ops() {
        let reason = match (outline.opcode(op), stated_index_width(outline, op)) {
            (Opcode::MODULE | Opcode::DEFINITION, None | Some(64)) => continue,
            (Opcode::MODULE, Some(bits)) => format!("it gives 'index' {bits} bits, and not 64"),
            _ => "it stands outside any function".to_owned(),
        };
        return Err(Refusal(reason).at(outline, op));
    }
    Ok(())
}

/// The number in `index = 32` or `<index, 32>` within a module's data layout.
fn stated_index_width(outline: &Body, module: Op) -> Option<u32> {
    let cx = outline.cx();
    let layout = cx.attr(outline.notes(module), cx.name("dlti.dl_spec"))?;
    let &MlirAttr::Opaque(text, _) = cx.as_mlir_attr(layout)? else { return None };
    let text = cx.text(text);
    let words = text.split([' ', '<', '>', '=', ',', ':']).filter(|word| !word.is_empty());
    words.skip_while(|&word| word != "index").nth(1)?.parse().ok()
}
