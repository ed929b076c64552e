//! Whether the target can run what the passes have left.

use lapidary_ir::{Diagnostic, Module};

use crate::{Pass, PassContext, PassError, PassResult, Role, pass};

pass! {
    /// Fails with an error at each op that the target cannot run.
    pub(super) struct CheckLegal("check-legal") {}
}

impl Pass<Module> for CheckLegal {
    fn run(&self, module: &mut Module, cx: &mut PassContext<'_, Module>) -> PassResult {
        let (target, symbols) = (cx.target(), module.symbols());
        let mut errors = Vec::new();
        for (function, body) in module.bodies() {
            for op in body.all_ops().filter(|&op| !target.is_legal(body, symbols, op)) {
                let what = match body.as_call(symbols, op).and_then(|call| call.direct) {
                    Some((callee, _)) => format!("a call of '{}'", symbols.display_name(callee)),
                    None => format!("`{}`", body.op_name(op)),
                };
                let (target, function) = (target.name(), symbols.display_name(function));
                let message = format!("the target '{target}' cannot run {what}, in '{function}'");
                errors.push(Diagnostic::at(body, op, message));
            }
        }
        PassError::unless_empty(errors)
    }

    fn role(&self) -> Role {
        Role::Required
    }
}
