use lapidary::ir::{Body, DomTree, Op, Opcode};
use lapidary::pass::{Analysis, AnalysisContext, Printable};

/// The unsigned divisions that can run, and whose divisor may be zero.
pub struct Divisions(pub Vec<Op>);

impl Analysis for Divisions {
    const NAME: &'static str = "divisions";

    fn compute(body: &Body, cx: &mut AnalysisContext) -> Self {
        let dominators = cx.analysis::<DomTree>(body);
        let reachable = dominators.preorder().iter().flat_map(|&block| body.ops(block));
        let is_risky = |&op: &Op| {
            body.opcode(op) == Opcode::UDIV
                && matches!(body.known_number(body.operand(op, 1)), None | Some(0))
        };
        Self(reachable.filter(is_risky).collect())
    }
}

impl Printable for Divisions {
    fn print(&self, _: &Body) -> String {
        format!("{} may divide by zero\n", self.0.len())
    }
}
