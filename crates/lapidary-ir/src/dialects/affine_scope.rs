//! What keeps affine's rules on dimensions and symbols true while ops move.
//!
//! Any value that a function defines outside all regions is a symbol. Inside one, the same op may
//! give none, so what an affine op depends on must not move inward.

use super::AppliedMap;
use crate::{Body, Def, Op, Opcode, Spelling, Type, Value};

/// How many uses are looked at before the answer is "yes" for safety.
const MAX_USES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Symbol,
    Dimension,
}

impl Opcode {
    /// Whether this op of affine asks that its indices be dimensions or symbols.
    pub(crate) fn restricts_indices(self) -> bool {
        (Self::AFFINE_FOR.0..=Self::AFFINE_DMA_WAIT.0).contains(&self.0)
            && self != Self::AFFINE_YIELD
    }
}

impl Body {
    /// Whether an affine op may rely on `value` being a dimension or a symbol, or on its size being
    /// one, directly or through the ops between them.
    #[doc(hidden)]
    pub fn feeds_affine_index(&self, value: Value) -> bool {
        let is_index = |value| self.ty(value) == Type::INDEX;
        let matters =
            |&value: &Value| is_index(value) || self.cx().as_memref(self.ty(value)).is_some();
        if self.spelling() != Spelling::Mlir || !matters(&value) {
            return false;
        }
        let (mut pending, mut budget) = (vec![value], MAX_USES);
        while let Some(value) = pending.pop() {
            for user in self.users(value) {
                if budget == 0 || is_index(value) && self.opcode(user).restricts_indices() {
                    return true;
                }
                budget -= 1;
                let effects = self.info(user).effects;
                if (effects - crate::Effects::ALLOCATE - crate::Effects::PINNED).is_pure() {
                    pending.extend(self.results(user).filter(matters));
                }
            }
        }
        false
    }

    /// Whether an `affine.apply` has come to take as a symbol what is only a dimension, as when a
    /// load is replaced by the induction variable that was stored. MLIR refuses that.
    #[doc(hidden)]
    pub fn takes_dimension_as_symbol(&self, op: Op) -> bool {
        let Some(applied) = AppliedMap::of(self, op) else { return false };
        let symbols = &applied.operands[applied.map.dims as usize..];
        symbols.iter().any(|&it| self.role(it, op, &mut { MAX_USES }) == Some(Role::Dimension))
    }

    /// What `user` may take a value for, if a short search shows it.
    fn role(&self, value: Value, user: Op, budget: &mut usize) -> Option<Role> {
        *budget = budget.checked_sub(1)?;
        let home = self.defining_block(value).map(|block| self.region_of(block));
        let Some(owner) = home.and_then(|home| self.region_parent(home)) else {
            return (self.ty(value) == Type::INDEX).then_some(Role::Symbol);
        };
        let Some(op) = self.defining_op(value) else {
            // An op that we do not know may make a symbol of all that stands outside it.
            let mut around = std::iter::successors(Some(user), |&inner| self.parent_op(inner));
            let stop = around.find(|&op| op == owner || self.opcode(op) == Opcode::UNKNOWN);
            return (stop == Some(owner) && self.is_affine_induction(value))
                .then_some(Role::Dimension);
        };
        let keeps_dimensions = match self.opcode(op) {
            Opcode::CONSTANT => return Some(Role::Symbol),
            Opcode::AFFINE_APPLY
            | Opcode::AFFINE_LINEARIZE_INDEX
            | Opcode::AFFINE_DELINEARIZE_INDEX => true,
            _ if self.info(op).effects.is_empty() && self.regions(op).is_empty() => false,
            _ => return None,
        };
        let mut roles = self.operands(op).iter().map(|&operand| self.role(operand, user, budget));
        let role = roles.try_fold(Role::Symbol, |most, role| Some(most.max(role?)))?;
        (role == Role::Symbol || keeps_dimensions).then_some(role)
    }

    /// Whether a value is an induction variable of an affine loop, which is never a symbol.
    #[doc(hidden)]
    pub fn is_affine_induction(&self, value: Value) -> bool {
        let Def::Arg(block, index) = self.def(value) else { return false };
        match self.region_parent(self.region_of(block)).map(|op| self.opcode(op)) {
            Some(Opcode::AFFINE_FOR) => index == 0,
            opcode => opcode == Some(Opcode::AFFINE_PARALLEL),
        }
    }

    /// Whether an op that moves into a region may thereby break the rules of affine.
    pub fn is_bound_to_scope(&self, op: Op) -> bool {
        // Constants and what `affine.apply` makes of symbols are symbols anywhere.
        !matches!(self.opcode(op), Opcode::CONSTANT | Opcode::AFFINE_APPLY)
            && self.results(op).any(|result| self.feeds_affine_index(result))
    }
}
