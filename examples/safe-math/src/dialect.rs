use lapidary::ir::{Body, Effects, Int, NewOp, Op, OpInfo, Opcode, Point, Symbols, Traits, Value};
use lapidary::pass::{Operation, Pass, PassContext, PassResult, Role, pass};

/// An unsigned addition that stops at the greatest number.
pub const ADD: OpInfo = OpInfo {
    traits: Traits::COMMUTATIVE,
    effects: Effects::empty(),
    verify: Some(verify_add),
    fold: Some(fold_add),
    ..OpInfo::new("safe.add")
};

fn verify_add(body: &Body, _: &Symbols, op: Op) -> Result<(), String> {
    let ty = body.result_type(op);
    let types: Vec<_> = body.operands(op).iter().map(|&operand| body.ty(operand)).collect();
    let is_valid = types == [ty, ty] && body.cx().int_width(ty).is_some_and(|bits| bits <= 64);
    if is_valid {
        Ok(())
    } else {
        Err("it takes two integers of its own type, up to i64".to_owned())
    }
}

fn fold_add(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    (body.known_number(operands[1])? == 0).then_some(operands[0])
}

pass! {
    /// Rewrites `safe.add` as `a + min(b, !a)`.
    pub struct LowerSafe("lower-safe") on ["safe.add"] {}
}

impl Pass<Operation> for LowerSafe {
    fn run(&self, unit: &mut Operation, cx: &mut PassContext<Operation>) -> PassResult {
        let (body, op) = (&mut unit.body, unit.op);
        let (a, b, ty) = (body.operand(op, 0), body.operand(op, 1), body.result_type(op));
        let mut build = |opcode, operands: [Value; 2]| {
            let new = NewOp::new(opcode, ty, &operands).located_like(body, op);
            body.insert_value(Point::Before(op), new)
        };
        let ones = cx.ir().int(ty, Int::all_ones(cx.ir().int_width(ty).expect("it is verified")));
        let room = build(Opcode::XOR, [a, ones]);
        let step = build(Opcode::UMIN, [b, room]);
        let sum = build(Opcode::ADD, [a, step]);
        body.replace_op(op, sum);
        Ok(())
    }

    fn role(&self) -> Role {
        Role::Required
    }
}
