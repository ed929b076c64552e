//! What keeps affine's rules on dimensions and symbols true while ops move.
//!
//! Any value that a function defines outside all regions is a symbol. Inside one, the same op may
//! give none, so what an affine op depends on must not move inward.

use crate::{Body, Op, Opcode, Spelling, Type, Value};

/// How many uses are looked at before the answer is "yes" for safety.
const MAX_USES: usize = 256;

impl Opcode {
    /// Whether this op of affine asks that its indices be dimensions or symbols.
    pub fn restricts_indices(self) -> bool {
        (Self::AFFINE_FOR.0..=Self::AFFINE_DMA_WAIT.0).contains(&self.0)
            && self != Self::AFFINE_YIELD
    }
}

impl Body {
    /// Whether an affine op may rely on `value` being a dimension or a symbol, or on its size being
    /// one, directly or through the ops between them.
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

    /// Whether an op that moves into a region may thereby break the rules of affine.
    pub fn is_bound_to_scope(&self, op: Op) -> bool {
        // Constants and what `affine.apply` makes of symbols are symbols anywhere.
        !matches!(self.opcode(op), Opcode::CONSTANT | Opcode::AFFINE_APPLY)
            && self.results(op).any(|result| self.feeds_affine_index(result))
    }
}
