use lapidary::ir::{Body, Diagnostic, NewOp, Opcode, Point};
use lapidary::pass::{Pass, PassContext, PassResult, Role, Setup, pass};

use crate::analysis::Divisions;

pass! {
    /// Makes an unsigned division by zero divide by one.
    pub struct GuardDivision("guard-division") {
        /// The most divisions that one function may need guarded.
        limit: usize = 100,
        let trusted: Vec<String>;
    }
    const GUARDED = "Divisions guarded";
}

impl Pass for GuardDivision {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        if self.trusted.contains(&cx.symbols().display_name(cx.function())) {
            return Ok(());
        }
        let divisions = cx.analysis::<Divisions>(body);
        if let Some(&op) = divisions.0.get(self.limit) {
            return Err(Diagnostic::new(body.origin(op), "one division too many").into());
        }
        for &op in &divisions.0 {
            let ty = body.result_type(op);
            let operands = [body.operand(op, 1), cx.ir().uint(ty, 1)];
            let at_least_one = NewOp::new(Opcode::UMAX, ty, &operands).located_like(body, op);
            let divisor = body.insert_value(Point::Before(op), at_least_one);
            body.set_operand(op, 1, divisor);
            cx.count(GUARDED);
            cx.remark(body, op, || "this division is guarded".to_owned());
        }
        Ok(())
    }

    fn initialize(&mut self, setup: &Setup) -> Result<(), Diagnostic> {
        self.trusted = setup.arguments("safe").to_vec();
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}
