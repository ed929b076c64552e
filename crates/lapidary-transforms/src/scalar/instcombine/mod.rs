//! Peephole rules for the built-in ops, run by the pattern rewriter.
//!
//! Every rule makes progress by the first of these measures that it changes: fewer ops, narrower or
//! cheaper ops, a shorter chain to the inputs, the agreed form (constants on the right, `add` for
//! `sub` of a constant, strict comparisons with constants). A rule that builds an op asks that one it
//! looks through have no other use. A rewritten op keeps a promise only where the rule proves it,
//! and no rule adds a use of a value that could be `undef`. An `add` never becomes an `or`.

mod aggregates;
mod arithmetic;
mod bitwise;
mod calls;
mod casts;
mod choices;
mod compare;
mod extremes;
mod memory;
mod offsets;
mod ranges;
mod scaling;

use lapidary_analysis::KnownBits;
use lapidary_ir::{Body, Diagnostic, Flags, Int, IntPredicate, NewOp, Op, Opcode, Registry, Value};
use lapidary_pass::{
    ERASED, FOLDED, Pass, PassContext, PassError, PassResult, Pattern, Rewrite, Rewriter, Stop,
    pass, rewrite_greedily,
};

pass! {
    /// Folds ops and rewrites them into fewer or simpler ones. Each rule is also a statistic.
    pub struct InstCombine("instcombine") {
        /// Fail if running it a second time would change anything.
        verify_fixpoint: bool = false,
    }
    const OPS_FOLDED = "Ops folded";
    const OPS_ERASED = "Unused ops erased";
    const OUT_OF_BUDGET = "Functions that ran out of budget";
}

impl Pass for InstCombine {
    fn run(&self, body: &mut Body, cx: &mut PassContext) -> PassResult {
        debug_assert_eq!([OPS_FOLDED, OPS_ERASED], [FOLDED, ERASED]);
        if rewrite_greedily(body, cx) == Stop::OutOfBudget {
            cx.count(OUT_OF_BUDGET);
        }
        if self.verify_fixpoint {
            let settled = body.stamp();
            rewrite_greedily(body, cx);
            if body.stamp() != settled {
                return Err(PassError::fault(Diagnostic::new(
                    None,
                    "a second run changed the function",
                )));
            }
        }
        Ok(())
    }
}

type Apply = fn(&mut Rewriter<'_>, Op) -> Option<Rewrite>;

/// A rule's name, the ops that it is tried on, and the rule. Earlier rules are tried first.
type Rule = (&'static str, &'static [Opcode], Apply);

pub(crate) fn register_patterns(registry: &mut Registry) {
    let groups = [
        arithmetic::RULES,
        bitwise::RULES,
        casts::RULES,
        compare::RULES,
        ranges::RULES,
        scaling::RULES,
        offsets::RULES,
        choices::RULES,
        extremes::RULES,
        aggregates::RULES,
        memory::RULES,
        calls::RULES,
    ];
    for &(name, opcodes, apply) in groups.into_iter().flatten() {
        opcodes.iter().for_each(|&opcode| registry.attach(opcode, Pattern { name, apply }));
    }
}

/// The two operands of an op.
#[inline]
fn pair(body: &Body, op: Op) -> Option<(Value, Value)> {
    let &[left, right] = body.operands(op) else { return None };
    Some((left, right))
}

/// The first operand of an op whose second is an integer constant, and that constant.
#[inline]
fn against_constant(body: &Body, op: Op) -> Option<(Value, Int)> {
    let (left, right) = pair(body, op)?;
    Some((left, body.cx().as_splat_int(Some(right).filter(|it| it.is_const())?)?))
}

/// The constant `number` in the type of `like`.
fn constant_like(body: &Body, like: Value, number: Int) -> Value {
    body.cx().int(body.ty(like), number)
}

/// The width of an integer or of its lanes, unless that depends on the target.
fn width_of(body: &Body, ty: lapidary_ir::Type) -> Option<u32> {
    let scalar = body.cx().scalar_type(ty);
    body.cx()
        .int_width(scalar)
        .filter(|&width| width <= Int::MAX_WIDTH && scalar != lapidary_ir::Type::INDEX)
}

fn is_non_negative(body: &Body, value: Value) -> bool {
    KnownBits::of(body, value).is_some_and(KnownBits::is_non_negative)
}

fn comparing(predicate: IntPredicate) -> Flags {
    Flags::NONE.with_int_predicate(predicate)
}

fn build_icmp(
    rewriter: &mut Rewriter<'_>,
    predicate: IntPredicate,
    left: Value,
    right: Value,
) -> Value {
    let ty = rewriter.cx.with_scalar_type(rewriter.ty(left), lapidary_ir::Type::I1);
    rewriter.build(NewOp::new(Opcode::ICMP, ty, &[left, right]).flags(comparing(predicate)))
}

/// The opposite of a truth value.
fn build_not(rewriter: &mut Rewriter<'_>, bit: Value) -> Value {
    let ones = constant_like(rewriter, bit, true.into());
    rewriter.binary(Opcode::XOR, Flags::NONE, bit, ones)
}
