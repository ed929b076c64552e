//! One machine under three names, for the three kinds of pipeline.

use lapidary::ir::{
    Body, Context, Dict, GenericTarget, NewOp, Op, Opcode, Point, Symbols, Target, VectorShape,
};
use lapidary::pass::{Pass, PassContext, PassResult, Role, pass};
use lapidary::{ExtensionPoint, Plugin, TargetPipeline, Toolbox};

pub const PLUGIN: Plugin = Plugin::new("test-targets", register);

/// It has wide vectors and dear `xor`s, and neither negates, divides nor calls.
struct Toy(&'static str);

impl Target for Toy {
    fn name(&self) -> &str {
        self.0
    }

    fn cost(&self, body: &Body, symbols: &Symbols, op: Op) -> u32 {
        match body.opcode(op) {
            Opcode::XOR => 10_000,
            _ => GenericTarget.cost(body, symbols, op),
        }
    }

    fn vector_shape(&self, _: &Context, _: Dict) -> Option<VectorShape> {
        Some(VectorShape::new(512, 32))
    }

    fn is_legal(&self, body: &Body, _: &Symbols, op: Op) -> bool {
        !matches!(body.opcode(op), Opcode::FNEG | Opcode::SDIV | Opcode::CALL)
    }
}

pass! {
    /// Rewrites `-x` as `0 - x`.
    struct Lower("test-lower") {}
}

impl Pass for Lower {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        for op in Vec::from_iter(body.all_ops().filter(|&op| body.opcode(op) == Opcode::FNEG)) {
            let ty = body.result_type(op);
            let operands = [cx.ir().zero(ty), body.operand(op, 0)];
            let new = body.insert_value(Point::Before(op), NewOp::new(Opcode::FSUB, ty, &operands));
            body.replace_op(op, new);
        }
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}

fn register(toolbox: &mut Toolbox) {
    toolbox.passes.add(Lower::default);
    toolbox.add_target(Toy("bare"), TargetPipeline::Empty);
    toolbox
        .add_target(Toy("usual"), TargetPipeline::Standard(&[(ExtensionPoint::End, "test-lower")]));
    toolbox.add_target(Toy("own"), TargetPipeline::Own("prepare<LEVEL>,test-lower,cse,dce"));
}
