//! Small questions about how a value is computed, from which folds and patterns are built.

use crate::{Body, Constant, Flags, Int, IntPredicate, Name, Opcode, Value};

impl Body {
    /// The operands of the op that gives `value`, if it has that opcode.
    #[inline]
    pub fn operands_of<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let op = self.defining_op(value).filter(|&op| self.opcode(op) == opcode)?;
        self.operands(op).try_into().ok()
    }

    /// The constant that `value` is, where a `constant` op gives it; otherwise `value`.
    #[inline]
    pub fn see_constant(&self, value: Value) -> Value {
        self.operands_of(value, Opcode::CONSTANT).map_or(value, |[constant]| constant)
    }

    /// The signed value of an integer constant, be it an operand or an op.
    #[inline]
    pub fn known_number(&self, value: Value) -> Option<i64> {
        self.cx().as_int(self.see_constant(value))?.signed().try_into().ok()
    }

    /// The opcode of the op that gives `value`.
    #[inline]
    pub fn opcode_of(&self, value: Value) -> Option<Opcode> {
        self.defining_op(value).map(|op| self.opcode(op))
    }

    /// The flags of the op that gives `value`; none if no op does.
    #[inline]
    pub fn flags_of(&self, value: Value) -> Flags {
        self.defining_op(value).map_or(Flags::NONE, |op| self.flags(op))
    }

    /// `x` and `c`, if `value` is `opcode x, c` for an integer constant `c`.
    #[inline]
    pub fn with_constant(&self, value: Value, opcode: Opcode) -> Option<(Value, Int)> {
        let [left, right] = self.operands_of(value, opcode)?;
        Some((left, self.cx().as_splat_int(right)?))
    }

    /// `x`, if `value` is `xor x, -1`.
    #[inline]
    pub fn as_not(&self, value: Value) -> Option<Value> {
        self.with_constant(value, Opcode::XOR)
            .filter(|(_, mask)| mask.is_all_ones())
            .map(|(inner, _)| inner)
    }

    /// The predicate and operands of the `icmp` that gives `value`.
    #[inline]
    pub fn as_icmp(&self, value: Value) -> Option<(IntPredicate, Value, Value)> {
        let [left, right] = self.operands_of(value, Opcode::ICMP)?;
        Some((self.flags_of(value).int_predicate(), left, right))
    }

    /// Whether a glance shows that no part of `value` is undef or poison.
    pub fn is_well_defined(&self, value: Value) -> bool {
        let cx = self.cx();
        let Some(op) = self.defining_op(value) else {
            let is_plain = |value: Value| match cx.as_constant(value) {
                Some(constant) => {
                    !matches!(constant, Constant::Undef | Constant::Poison)
                        && constant.parts().is_empty()
                }
                None => value.is_const(),
            };
            return match cx.as_constant(value) {
                Some(vector @ (Constant::Splat(_) | Constant::Aggregate(_))) => {
                    vector.parts().iter().copied().all(is_plain)
                }
                _ => is_plain(value),
            };
        };
        match self.opcode(op) {
            Opcode::FREEZE | Opcode::ALLOCA => true,
            Opcode::LOAD => cx.has_attr(self.notes(op), Name::NOUNDEF),
            _ => cx
                .call_props(self.props(op))
                .is_some_and(|call| cx.has_attr(call.attrs.result, Name::NOUNDEF)),
        }
    }
}
