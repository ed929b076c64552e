//! The patterns for ops with regions, and for the rest of MLIR's own ops.

mod affine;
mod affine_form;
mod arith;
pub(crate) mod basis;
mod carried;
mod conditionals;
mod dissolve;
mod floats;
mod induction;
mod loops;
mod memref;
mod views;

use lapidary_ir::{Body, NewOp, Op, Opcode, Point, Registry, Type, Value};
use lapidary_pass::{Pattern, Rewrite, Rewriter};

type Rule = fn(&mut Rewriter<'_>, Op) -> Option<Rewrite>;

/// Each rule with its name and the ops that it is tried on.
type Rules = &'static [(&'static str, Rule, &'static [Opcode])];

pub(crate) fn register(registry: &mut Registry) {
    let tables = [
        dissolve::RULES,
        carried::RULES,
        conditionals::RULES,
        loops::RULES,
        affine::RULES,
        memref::RULES,
        views::RULES,
        arith::RULES,
        floats::RULES,
    ];
    for &(name, apply, opcodes) in tables.into_iter().flatten() {
        opcodes.iter().for_each(|&opcode| registry.attach(opcode, Pattern { name, apply }));
    }
}

/// Puts `values` in place of an op's results.
fn replace(body: &mut Body, op: Op, values: &[Value]) -> Option<Rewrite> {
    body.replace_results(op, values);
    Some(Rewrite::Done)
}

/// Whether a value that the ops directly in the regions of `op` can see exists before `op` does.
fn is_from_outside(body: &Body, op: Op, value: Value) -> bool {
    let parent = |block| body.region_parent(body.region_of(block));
    body.defining_block(value).and_then(parent) != Some(op)
}

/// Gives the result of an op another type, and its users a `memref.cast` back to the old one.
fn retype(body: &mut Body, op: Op, ty: Type) {
    let (result, old) = (body.result(op), body.result_type(op));
    if ty != old {
        let (blank, uses) = ([body.cx().poison(ty)], Vec::from_iter(body.uses(result)));
        let cast = NewOp::new(Opcode::MEMREF_CAST, old, &blank).located_like(body, op);
        let cast = body.insert(Point::After(op), cast);
        uses.into_iter().for_each(|slot| body.set_use(slot, body.result(cast)));
        body.set_type(result, ty);
        body.set_operand(cast, 0, result);
    }
}
