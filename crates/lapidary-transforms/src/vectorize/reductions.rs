//! Values that a loop accumulates with one associative op, so that each lane can have its own part.

use lapidary_ir::{Body, Def, Flags, Int, Op, Opcode, Type, Value};
use rustc_hash::FxHashSet;

use crate::loops::{LoopShape, LoopUnit};

pub(super) struct Reduction {
    /// The op that joins two parts.
    pub(super) opcode: Opcode,
    /// What every floating-point step allows.
    pub(super) flags: Flags,
    /// The header's argument, and all that is computed from it.
    pub(super) chain: FxHashSet<Value>,
}

/// The op that `op` accumulates with, if its operand at `index` is the running value.
fn step(body: &Body, op: Op, index: usize) -> Option<Opcode> {
    use Opcode as O;
    let flags = body.flags(op);
    match (body.opcode(op), index) {
        (
            kind @ (O::ADD
            | O::MUL
            | O::AND
            | O::OR
            | O::XOR
            | O::SMIN
            | O::SMAX
            | O::UMIN
            | O::UMAX),
            _,
        ) => Some(kind),
        (O::SUB, 0) => Some(O::ADD),
        (kind @ (O::MINNUM | O::MAXNUM), _) => {
            flags.contains(Flags::NNAN | Flags::NSZ).then_some(kind)
        }
        _ if !flags.contains(Flags::REASSOC) => None,
        (O::FADD, _) | (O::FSUB, 0) | (O::FMULADD, 2) => Some(O::FADD),
        (O::FMUL, _) => Some(O::FMUL),
        _ => None,
    }
}

impl Reduction {
    pub(super) fn of(unit: &LoopUnit, shape: &LoopShape, arg: Value, next: Value) -> Option<Self> {
        let body = &unit.body;
        let (mut chain, mut pending) = (FxHashSet::from_iter([arg]), vec![arg]);
        while let Some(value) = pending.pop() {
            for slot in body.uses(value) {
                let derived = match body.use_edge(slot) {
                    Some(edge) if !unit.contains(shape, body.target(edge)) => continue,
                    Some(edge) => body.block_args(body.target(edge))[body.use_index(slot)],
                    None => body.result(body.user(slot)),
                };
                pending.extend(chain.insert(derived).then_some(derived));
            }
        }
        let (mut opcode, mut flags) = (None, Flags::FAST);
        for &value in chain.iter().filter(|&&value| value != arg) {
            let is_part = |it: &Value| chain.contains(it);
            match body.def(value) {
                Def::Arg(block, index) if block != shape.header => body
                    .edges_in(block)
                    .iter()
                    .all(|&edge| is_part(&body.edge_args(edge)[index as usize]))
                    .then_some(())?,
                Def::Result(op, _)
                    if let (Opcode::SELECT, [condition, arms @ ..]) =
                        (body.opcode(op), body.operands(op)) =>
                {
                    (!is_part(condition) && arms.iter().all(is_part)).then_some(())?
                }
                Def::Result(op, _)
                    if body.operands(op).iter().filter(|it| is_part(it)).count() == 1 =>
                {
                    let kind = step(body, op, body.operands(op).iter().position(is_part)?)?;
                    (*opcode.get_or_insert(kind) == kind).then_some(())?;
                    flags = flags & body.flags(op);
                }
                _ => return None,
            }
        }
        let is_float = body.cx().float_kind(body.ty(arg)).is_some();
        chain.contains(&next).then_some(Self {
            opcode: opcode?,
            flags: flags.when(is_float),
            chain,
        })
    }

    /// What all lanes but the first start from; `None` where they may as well start like it.
    pub(super) fn identity(&self, body: &Body, ty: Type) -> Option<Value> {
        let cx = body.cx();
        match self.opcode {
            Opcode::ADD | Opcode::XOR => Some(cx.zero(ty)),
            Opcode::MUL => Some(cx.uint(ty, 1)),
            Opcode::FADD => {
                Some(cx.float(ty, Int::signed_min(cx.float_kind(ty)?.bits()).unsigned()))
            }
            Opcode::FMUL => cx.fold_constants(
                Opcode::UITOFP,
                Flags::NONE,
                lapidary_ir::Props::NONE,
                ty,
                &[Value::TRUE],
            ),
            _ => None,
        }
    }
}
