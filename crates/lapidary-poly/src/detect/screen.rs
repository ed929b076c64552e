//! The ops that no model can hold. This look is cheap, and rules out most loops of ordinary programs.

use lapidary_analysis::BulkOp;
use lapidary_analysis::affine::{Affine, Obstacle};
use lapidary_ir::{Body, Effects, Intrinsic, Op, Opcode, Symbols, Type};

/// Whether an op only tells the optimizer something, so that new loops can do without it.
pub(crate) fn is_hint(body: &Body, symbols: &Symbols, op: Op) -> bool {
    use Intrinsic::{Assume, LifetimeEnd, LifetimeStart, NoAliasScopeDecl};
    matches!(
        body.intrinsic(symbols, op),
        Some(Assume | LifetimeStart | LifetimeEnd | NoAliasScopeDecl)
    )
}

/// The type that a load or a store moves.
fn accessed(body: &Body, op: Op) -> Type {
    body.ty(body.results(op).next().unwrap_or_else(|| body.operand(op, 0)))
}

/// Says why no statement can do what an op does.
pub(super) fn screen(body: &Body, symbols: &Symbols, op: Op) -> Result<(), Obstacle> {
    let refuse = |reason: &str| Err(Obstacle::new(op, reason));
    let effects = body.effects(symbols, op);
    match body.opcode(op) {
        Opcode::JUMP | Opcode::BR | Opcode::SWITCH => Ok(()),
        Opcode::SCF_FOR
        | Opcode::SCF_IF
        | Opcode::SCF_YIELD
        | Opcode::MEMREF_LOAD
        | Opcode::MEMREF_STORE => Ok(()),
        Opcode::AFFINE_FOR
        | Opcode::AFFINE_IF
        | Opcode::AFFINE_YIELD
        | Opcode::AFFINE_LOAD
        | Opcode::AFFINE_STORE => Ok(()),
        Opcode::LOAD | Opcode::STORE if body.cx().layout(accessed(body, op)).is_none() => {
            refuse("what this accesses has no fixed size")
        }
        Opcode::LOAD if !effects.contains(Effects::WRITE) => Ok(()),
        Opcode::STORE if !effects.contains(Effects::READ) => Ok(()),
        Opcode::LOAD | Opcode::STORE => {
            refuse("this access is volatile or atomic, so it must keep its place")
        }
        Opcode::ALLOCA => {
            refuse("an array of variable size is declared here; declare it before the loops")
        }
        Opcode::CALL if is_hint(body, symbols, op) || BulkOp::of(body, symbols, op).is_some() => {
            Ok(())
        }
        _ if Affine::is_function(body, symbols, op)
            && body.edges(op).is_empty()
            && body.results(op).count() <= 1
            && body.result_type(op) != Type::TOKEN
            && body.opcode(op) != Opcode::RET =>
        {
            Ok(())
        }
        _ => match body.as_call(symbols, op).map(|call| body.cx().as_symbol(call.callee)) {
            Some(Some(callee)) => refuse(&format!(
                "the call of '{}' may use memory or never return; move it out of the loops, let it be inlined, or declare it `__attribute__((const))`",
                symbols.display_name(callee)
            )),
            Some(None) => {
                refuse("this calls through a pointer or runs assembly, which may do anything")
            }
            None => {
                refuse(&format!("`{}` has effects that must keep their order", body.op_name(op)))
            }
        },
    }
}
