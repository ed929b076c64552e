//! Turns `__builtin_expect` into branch weights, which the code generator lays blocks out by.
//!
//! ```text
//! %e = call i64 @llvm.expect.i64(i64 %x, i64 0)
//! %c = icmp ne i64 %e, 0                           =>   %c = icmp ne i64 %x, 0
//! br i1 %c, label %rare, label %usual                   br i1 %c, label %rare, label %usual, !prof ...
//! ```

use lapidary_ir::{Body, Intrinsic, Op, Opcode, Symbols, Value};
use lapidary_pass::{Pass, PassContext, PassResult, pass};

use crate::edit::weights;

pass! {
    /// Replaces `llvm.expect` by weights on the branches that depend on it.
    pub struct LowerExpect("lower-expect") {}
    const LOWERED = "Expectations lowered";
}

/// How much likelier the expected edge is than each other, when no probability is given.
const LIKELY_WEIGHT: u32 = 2000;

/// How many ops may lie between the expectation and a branch.
const MAX_DEPTH: u32 = 3;

impl Pass for LowerExpect {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        let is_expect = |&op: &Op| {
            matches!(
                body.intrinsic(cx.symbols(), op),
                Some(Intrinsic::Expect | Intrinsic::ExpectWithProbability)
            )
        };
        for op in body.all_ops().filter(is_expect).collect::<Vec<_>>() {
            let &[_, actual, expected, ref rest @ ..] = body.operands(op) else { continue };
            let probability = rest
                .first()
                .and_then(|&given| cx.ir().as_float(given))
                .map(|bits| f64::from_bits(bits as u64));
            weigh_users(body, cx.symbols(), body.result(op), expected, probability, 0);
            body.replace_op(op, actual);
            cx.count(LOWERED);
        }
        Ok(())
    }
}

/// Weighs the choices that follow from `value` being `expected`.
fn weigh_users(
    body: &mut Body,
    symbols: &Symbols,
    value: Value,
    expected: Value,
    probability: Option<f64>,
    depth: u32,
) {
    if !expected.is_const() || depth > MAX_DEPTH {
        return;
    }
    for user in body.users(value).collect::<Vec<_>>() {
        let operands: Vec<Value> = body
            .operands(user)
            .iter()
            .map(|&operand| if operand == value { expected } else { operand })
            .collect();
        let decides = body.operands(user).first() == Some(&value);
        let choice = match body.info(user).taken_edge {
            Some(taken) => {
                taken(body, user, &operands).map(|likely| (likely, body.edges(user).len()))
            }
            None if body.opcode(user) == Opcode::SELECT => {
                body.cx().as_int(expected).map(|bit| (bit.is_zero().into(), 2))
            }
            None => {
                if let Some(follows) = body.fold_with(symbols, user, &operands) {
                    weigh_users(body, symbols, body.result(user), follows, probability, depth + 1);
                }
                None
            }
        };
        if let Some((likely, ways @ 2..)) = choice.filter(|_| decides) {
            let scale = |share: f64| (share.clamp(0.0, 1.0) * f64::from(i32::MAX - 1)) as u32 + 1;
            let (high, low) = probability.map_or((LIKELY_WEIGHT, 1), |share| {
                (scale(share), scale((1.0 - share) / (ways - 1) as f64))
            });
            weights::set_expected(
                body,
                user,
                (0..ways).map(|way| if way == likely { high } else { low }),
            );
        }
    }
}
