//! Which values are constant, and which branches therefore go one way.

use lapidary_ir::{Body, Context, Op, Opcode, Symbols, Value};
use smallvec::SmallVec;

use crate::dataflow::{Lattice, SparseForward, Taken};

/// What is known of a value.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[doc(hidden)]
pub enum Constness {
    /// Nothing that runs has computed it.
    #[default]
    Unreached,
    /// It is `undef` or `poison`, and so may be taken to be any constant.
    Arbitrary,
    /// It can always be replaced by this constant.
    Constant(Value),
    /// It is not one constant.
    Varying,
}

impl Lattice for Constness {
    fn top() -> Self {
        Self::Varying
    }

    fn join(&self, other: &Self) -> Self {
        match (*self, *other) {
            (Self::Unreached, fact)
            | (fact, Self::Unreached)
            | (Self::Arbitrary, fact)
            | (fact, Self::Arbitrary) => fact,
            (one, other) if one == other => one,
            _ => Self::Varying,
        }
    }
}

/// Constant propagation through the folds of the ops.
#[doc(hidden)]
pub struct Constants<'a> {
    symbols: &'a Symbols,
    cx: &'a Context,
}

impl<'a> Constants<'a> {
    /// The analysis for a function among these symbols.
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, cx: symbols.cx() }
    }
}

/// The operands of an op with what is known put in their place, unless one is not reached yet.
fn known_operands(body: &Body, op: Op, facts: &[Constness]) -> Option<SmallVec<[Value; 4]>> {
    let known = |(&operand, fact): (&Value, &Constness)| match *fact {
        Constness::Unreached => None,
        Constness::Constant(constant) => Some(constant),
        Constness::Arbitrary | Constness::Varying => Some(operand),
    };
    body.operands(op).iter().zip(facts).map(known).collect()
}

impl SparseForward for Constants<'_> {
    type Fact = Constness;

    fn constant(&self, value: Value) -> Constness {
        match self.cx.as_constant(value) {
            _ if self.cx.is_undef_or_poison(value) => Constness::Arbitrary,
            // Something that is partly poison may not stand in for `undef`.
            Some(whole)
                if whole.parts().iter().any(|&part| {
                    self.cx
                        .as_constant(part)
                        .is_some_and(|inner| self.cx.is_poison(part) || !inner.parts().is_empty())
                }) =>
            {
                Constness::Varying
            }
            _ => Constness::Constant(value),
        }
    }

    fn transfer(&self, body: &Body, op: Op, facts: &[Constness]) -> Constness {
        if let (Opcode::SELECT, &[condition, yes, no]) = (body.opcode(op), facts) {
            return match condition {
                Constness::Unreached => Constness::Unreached,
                Constness::Constant(Value::TRUE) => yes,
                Constness::Constant(Value::FALSE) => no,
                _ => yes.join(&no),
            };
        }
        let Some(operands) = known_operands(body, op, facts) else { return Constness::Unreached };
        if operands.iter().any(|operand| operand.is_const()) && body.regions(op).is_empty() {
            let folded =
                body.fold_with(self.symbols, op, &operands).filter(|folded| folded.is_const());
            return folded.map_or(Constness::Varying, |folded| self.constant(folded));
        }
        Constness::Varying
    }

    fn taken(&self, body: &Body, op: Op, facts: &[Constness]) -> Taken {
        let Some(operands) = known_operands(body, op, facts) else { return Taken::None };
        let through_regions = || {
            let owner = if body.region_flow(op).is_some() { op } else { body.parent_op(op)? };
            (body.region_flow(owner)?.taken)(body, owner, op, &operands)
        };
        let taken = match body.edges(op) {
            [] => through_regions(),
            _ => body.info(op).taken_edge.and_then(|taken| taken(body, op, &operands)),
        };
        taken.map_or(Taken::Any, Taken::Only)
    }
}
