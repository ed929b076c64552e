//! Folds of the built-in ops: each finds a value that exists already, and builds no op.
//!
//! They hold for vectors as for scalars, and assume no width.

mod compare;
mod integer;
mod memory;

use crate::{Body, Flags, FoldFn, Intrinsic, Op, Opcode, Symbols, Traits, Value};

pub(super) fn of_kind(opcode: Opcode) -> Option<FoldFn> {
    Some(match opcode {
        Opcode::CONSTANT => |_, _, _, operands| operands.first().copied(),
        Opcode::ICMP => compare::icmp,
        Opcode::FCMP => compare::fcmp,
        Opcode::SELECT => select,
        Opcode::FREEZE => freeze,
        Opcode::GEP => memory::gep,
        Opcode::LOAD => memory::load,
        Opcode::CALL => call,
        Opcode::EXTRACTVALUE => extract_value,
        Opcode::INSERTVALUE => insert_value,
        Opcode::EXTRACTELEMENT => extract_element,
        Opcode::TRUNC | Opcode::BITCAST | Opcode::PTRTOINT | Opcode::FPTRUNC => cast,
        Opcode::FADD | Opcode::FSUB | Opcode::FMUL | Opcode::FDIV => float_identity,
        Opcode::FNEG => {
            |body, _, _, operands| body.operands_of(operands[0], Opcode::FNEG).map(|[inner]| inner)
        }
        _ => return integer::of_kind(opcode),
    })
}

fn select(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let &[condition, yes, no] = operands else { return None };
    if let Some(known) = cx.as_splat_int(condition) {
        return Some(if known.is_zero() { no } else { yes });
    }
    // `undef` may become the other arm only if that is not poison.
    let absorbs = |arm, other| cx.is_poison(arm) || cx.is_undef(arm) && body.is_well_defined(other);
    if yes == no || absorbs(no, yes) || cx.is_undef_or_poison(condition) {
        return Some(yes);
    }
    if absorbs(yes, no) {
        return Some(no);
    }
    let is = |arm, bit: Value| arm == condition || cx.lane_value(arm) == bit;
    if body.ty(condition) == body.ty(yes) && is(yes, Value::TRUE) && is(no, Value::FALSE) {
        return Some(condition);
    }
    // Equal pointers may differ in provenance, so this is for integers only.
    let (predicate, left, right) = body.as_icmp(condition)?;
    cx.int_width(cx.scalar_type(body.ty(yes)))?;
    let chooses_between = (left, right) == (yes, no) || (left, right) == (no, yes);
    (predicate.is_equality() && chooses_between)
        .then_some(if predicate == crate::IntPredicate::Eq { no } else { yes })
}

fn freeze(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    body.is_well_defined(operands[0]).then_some(operands[0])
}

/// A conversion that undoes another.
fn cast(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let (cx, ty) = (body.cx(), body.result_type(op));
    if body.ty(operands[0]) == ty {
        return Some(operands[0]);
    }
    let inner = body.defining_op(operands[0])?;
    let undoes = match (body.opcode(op), body.opcode(inner)) {
        (Opcode::TRUNC, Opcode::ZEXT | Opcode::SEXT) | (Opcode::BITCAST, Opcode::BITCAST) => true,
        (Opcode::FPTRUNC, Opcode::FPEXT) => true,
        (Opcode::PTRTOINT, Opcode::INTTOPTR) => {
            let pointer = cx.scalar_type(body.result_type(inner));
            cx.data_layout().is_integral(cx.address_space(pointer)?)
                && cx.bit_size(cx.scalar_type(ty))? <= cx.bit_size(pointer)?
        }
        _ => false,
    };
    undoes.then(|| body.operand(inner, 0)).filter(|&original| body.ty(original) == ty)
}

/// `x + -0`, `x - 0`, `x * 1` and `x / 1`.
fn float_identity(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let bits = cx.as_float(cx.lane_value(operands[1]))?;
    let kind = cx.float_kind(cx.scalar_type(body.result_type(op)))?;
    let negative_zero = 1 << (kind.bits() - 1);
    let any_zero = body.flags(op).contains(Flags::NSZ) && bits & !negative_zero == 0;
    let is_identity = match body.opcode(op) {
        _ if kind == crate::FloatKind::DoubleDouble => false,
        Opcode::FADD => bits == negative_zero || any_zero,
        Opcode::FSUB => bits == 0 || any_zero,
        _ => {
            cx.fold_constants(
                Opcode::UITOFP,
                Flags::NONE,
                crate::Props::NONE,
                cx.scalar_type(body.result_type(op)),
                &[Value::TRUE],
            ) == Some(cx.lane_value(operands[1]))
        }
    };
    is_identity.then_some(operands[0])
}

/// How many insertions an extraction looks back through.
const MAX_INSERTIONS: usize = 64;

fn extract_value(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let (mut aggregate, mut path) = (operands[0], cx.props_path(body.props(op)));
    for _ in 0..MAX_INSERTIONS {
        if path.is_empty() || aggregate.is_const() {
            return path.iter().try_fold(aggregate, |outer, &index| cx.member(outer, index.into()));
        }
        let [outer, member] = body.operands_of(aggregate, Opcode::INSERTVALUE)?;
        let written = cx.props_path(body.props(body.defining_op(aggregate)?));
        match path.strip_prefix(written) {
            Some(rest) => (aggregate, path) = (member, rest),
            None if written.starts_with(path) => return None,
            None => aggregate = outer,
        }
    }
    None
}

/// Putting back what was taken out, or rebuilding a whole aggregate from its own members.
fn insert_value(body: &Body, _: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let (mut outer, mut member, mut props) = (operands[0], operands[1], body.props(op));
    if cx.is_poison(member) {
        return Some(outer);
    }
    let ty = body.result_type(op);
    let [source] =
        body.operands_of(member, Opcode::EXTRACTVALUE).filter(|&[source]| body.ty(source) == ty)?;
    let mut missing =
        u64::MAX.checked_shl(cx.member_count(ty)?.min(64) as u32).map_or(u64::MAX, |high| !high);
    for _ in 0..MAX_INSERTIONS - 1 {
        if body.operands_of(member, Opcode::EXTRACTVALUE)? != [source]
            || body.props(body.defining_op(member)?) != props
        {
            return None;
        }
        if let &[index @ 0..64] = cx.props_path(props) {
            missing &= !(1 << index);
        }
        if outer == source || missing == 0 {
            return Some(source);
        }
        props = body.props(body.defining_op(outer)?);
        [outer, member] = body.operands_of(outer, Opcode::INSERTVALUE)?;
    }
    None
}

fn extract_element(body: &Body, _: &Symbols, _: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let (mut vector, index) = (operands[0], cx.as_u64(operands[1])?);
    for _ in 0..MAX_INSERTIONS {
        if vector.is_const() {
            return cx.member(vector, index);
        }
        let [outer, lane, written] = body.operands_of(vector, Opcode::INSERTELEMENT)?;
        if cx.as_u64(written)? == index {
            return Some(lane);
        }
        vector = outer;
    }
    None
}

fn call(body: &Body, symbols: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
    let cx = body.cx();
    let intrinsic = body.intrinsic(symbols, op)?;
    let ty = body.result_type(op);
    let folded = match (intrinsic, &operands[1..]) {
        // "No" is left to the code generator: more inlining may yet make it "yes".
        (Intrinsic::IsConstant, &[value]) => {
            cx.as_int(value).map(|_| Value::TRUE).or(cx.as_float(value).map(|_| Value::TRUE))
        }
        (Intrinsic::WithOverflow { opcode, signed }, &[left, right])
            if left.is_const() && right.is_const() =>
        {
            cx.fold_with_overflow(opcode, signed, ty, left, right)
        }
        (Intrinsic::Op(opcode), args) if args.iter().all(|arg| arg.is_const()) => {
            let (flags, args) = opcode.intrinsic_operands(args);
            cx.fold_constants(
                opcode,
                flags | body.flags(op) & Flags::PROMISES,
                crate::Props::NONE,
                ty,
                args,
            )
        }
        _ => None,
    };
    folded.filter(|_| body.effects(symbols, op).is_removable())
}

impl Body {
    /// An existing value or a constant that can replace an op that has one result.
    #[inline]
    pub fn fold(&self, symbols: &Symbols, op: Op) -> Option<Value> {
        self.fold_with(symbols, op, self.operands(op))
    }

    /// What [`Self::fold`] would find if the op had these operands.
    #[inline]
    pub fn fold_with(&self, symbols: &Symbols, op: Op, operands: &[Value]) -> Option<Value> {
        let (cx, info, ty) = (self.cx(), self.info(op), self.result_type(op));
        if operands.iter().any(|operand| operand.is_const())
            && info.effects.is_pure()
            && self.further_results(op).is_empty()
        {
            if info.traits.contains(Traits::SPREADS_POISON)
                && operands.iter().any(|&operand| cx.is_poison(operand))
            {
                return Some(cx.poison(ty));
            }
            if operands.iter().all(|operand| operand.is_const())
                && let Some(constant) =
                    cx.fold_constants(self.opcode(op), self.flags(op), self.props(op), ty, operands)
            {
                return Some(constant);
            }
        }
        let folded = match *operands {
            [left, right] if left.is_const() && info.traits.contains(Traits::COMMUTATIVE) => {
                info.fold?(self, symbols, op, &[right, left])
            }
            _ => info.fold?(self, symbols, op, operands),
        };
        folded.filter(|&value| value != self.result(op))
    }

    /// Adds an op and returns its result, unless its operands are constants from which it folds.
    pub fn insert_or_fold(&mut self, at: crate::Point, new: crate::NewOp<'_>) -> Value {
        let constant = new.operands.iter().all(|operand| operand.is_const());
        let folded = constant.then(|| {
            self.cx().fold_constants(new.opcode, new.flags, new.props, new.ty, new.operands)
        });
        folded.flatten().unwrap_or_else(|| self.insert_value(at, new))
    }
}
