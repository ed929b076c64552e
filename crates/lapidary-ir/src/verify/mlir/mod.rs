//! The rules of MLIR's ops, and of built-in ops where they stand for one.

mod arithmetic;
mod control;
mod layouts;
mod memory;

use smallvec::SmallVec;

use super::{Verdict, require};
use crate::dialects::{AppliedMap, ShapedType};
use crate::{Attr, Body, Context, Name, Op, Opcode, Symbols, Traits, Type, Value};

/// An op with the types of its operands and results.
struct Subject<'a> {
    body: &'a Body,
    cx: &'a Context,
    op: Op,
    opcode: Opcode,
    operands: &'a [Type],
    results: &'a [Type],
}

const MALFORMED: &str = "does not have the operands, results, regions and properties that it needs";

pub(crate) fn mlir_op(body: &Body, symbols: &Symbols, op: Op) -> Result<(), String> {
    let (mut operands, mut results) = <(SmallVec<[Type; 8]>, SmallVec<[Type; 4]>)>::default();
    body.operands(op).iter().for_each(|&operand| operands.push(body.ty(operand)));
    body.results(op).for_each(|result| results.push(body.ty(result)));
    let (cx, opcode) = (body.cx(), body.opcode(op));
    let subject = Subject { body, cx, op, opcode, operands: &operands, results: &results };
    subject.check(symbols).map_err(|rule| format!("'{}' {rule}", body.op_name(op)))
}

impl<'a> Subject<'a> {
    fn check(&self, symbols: &Symbols) -> Verdict {
        let (body, op) = (self.body, self.op);
        let traits = body.info(op).traits;
        let has_regions = traits.intersects(Traits::NESTED_EFFECTS | Traits::ISOLATED);
        require(has_regions || body.regions(op).is_empty(), "cannot have regions")?;
        require(
            traits.contains(Traits::BRANCH) || body.edges(op).is_empty(),
            "cannot have successors",
        )?;
        if traits.contains(Traits::LANEWISE) || self.opcode == Opcode::BITCAST {
            self.arithmetic()
        } else if traits.contains(Traits::TERMINATOR) {
            require(self.results.is_empty(), "cannot have results")?;
            self.terminator()
        } else if has_regions {
            self.structured()
        } else {
            self.other(symbols)
        }
    }

    fn other(&self, symbols: &Symbols) -> Verdict {
        let (body, cx) = (self.body, self.cx);
        let target = || Some(symbols[cx.as_symbol(*body.operands(self.op).first()?)?].ty);
        match (self.opcode, self.operands, self.results) {
            (Opcode::CONSTANT, [value], [result]) => require(
                value == result && body.operand(self.op, 0).is_const(),
                "needs a constant of its type",
            ),
            (Opcode::CALL, [callee, args @ ..], results) => {
                let function = cx
                    .function_type(target().unwrap_or(*callee))
                    .ok_or("needs a function to call")?;
                require(
                    *function.params == *args,
                    "passes values that differ from the function's parameters",
                )?;
                require(
                    *function.results == *results,
                    "has results that differ from the function's",
                )
            }
            (Opcode::FUNC_CONSTANT, [_], &[result]) => require(
                target() == Some(result) && cx.function_type(result).is_some(),
                "needs a function of its type",
            ),
            (Opcode::MEMREF_GET_GLOBAL, [_], &[result]) => require(
                target() == Some(result) && cx.as_memref(result).is_some(),
                "needs a global of its type",
            ),
            (Opcode::CF_ASSERT, [Type::I1], []) => {
                require(matches!(self.property(Name::MSG)?, Attr::String(_)), "needs a message")
            }
            (Opcode::UNFOLDED, _, [_, ..]) => self.unfolded(),
            (Opcode::UNREALIZED_CAST, _, [_, ..]) | (Opcode::DEFINITION, [], []) => Ok(()),
            _ => self.memory(),
        }
    }

    fn property(&self, key: Name) -> Result<Attr, &'static str> {
        self.body.property(self.op, key).ok_or(MALFORMED)
    }

    fn memref(&self, ty: Type) -> Result<&'a ShapedType, &'static str> {
        self.cx.as_memref(ty).ok_or("needs a memref")
    }

    fn ranked(&self, ty: Type) -> Result<&'a ShapedType, &'static str> {
        self.cx.as_memref(ty).filter(|memref| memref.ranked).ok_or("needs a memref of known rank")
    }

    fn are(&self, values: &[Value], types: &[Type]) -> bool {
        values.iter().map(|&value| self.body.ty(value)).eq(types.iter().copied())
    }

    fn are_indices(&self, values: &[Value]) -> Verdict {
        require(
            values.iter().all(|&value| self.body.ty(value) == Type::INDEX),
            "needs values of type 'index'",
        )
    }

    /// Checks the inputs of a map that must have results.
    fn bound(&self, applied: AppliedMap<'_>) -> Verdict {
        require(!applied.map.results.is_empty(), "needs a map with at least one result")?;
        self.are_indices(applied.operands)
    }
}
