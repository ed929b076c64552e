//! Branches, returns and unwinding.

use lapidary_ir::{Block, Body, Edge, IntPredicate, Name, Op, Opcode};

use super::{Frame, Machine, Reply};
use crate::data::Data;
use crate::datum::Datum;
use crate::memory::Origin;
use crate::stop::{Step, Stop, malformed, undefined, unsupported};

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn follow(&mut self, body: &Body, edge: Edge) -> Step {
        let args = self.values(body.edge_args(edge))?;
        self.enter_block(body, body.target(edge), args)
    }

    #[inline]
    pub(crate) fn enter_block(&mut self, body: &Body, block: Block, args: Data) -> Step {
        let params = body.block_args(block);
        if params.len() != args.len() {
            return Err(malformed());
        }
        for (&param, arg) in params.iter().zip(args) {
            let arg = self.apply_fast_math(body.arg_info(param).flags, body.ty(param), arg)?;
            *self.register(param) = arg;
        }
        self.go_to(body.first_op(block))
    }

    pub(super) fn execute_control(&mut self, body: &'a Body, op: Op) -> Step {
        let operands = body.operands(op);
        let taken = match (body.opcode(op), operands) {
            (Opcode::JUMP, _) => 0,
            (Opcode::BR, &[condition]) => {
                let condition = self.value(condition)?;
                usize::from(self.number(&condition, "the condition of a branch")?.is_zero())
            }
            (Opcode::SWITCH, [_, ..]) => self.choose_case(body, op)?,
            (Opcode::INDIRECTBR, &[address]) => {
                let address = self.value(address)?;
                let address = self.demand(&address, "the address of a block")?;
                let extent = address.object.and_then(|id| self.extent(id));
                let found = extent.filter(|extent| extent.base == address.address());
                let symbol = self.frame()?.symbol;
                let origin_of =
                    |edge| body.label(body.target(edge)).map(|l| Origin::Label(symbol, l));
                (body.edges(op).iter())
                    .position(|&edge| {
                        found.is_some_and(|found| Some(found.origin) == origin_of(edge))
                    })
                    .ok_or_else(|| undefined("a branch to none of the listed blocks"))?
            }
            (Opcode::RET, _) => return self.execute_return(body, op),
            (Opcode::RESUME, &[exception]) => {
                let exception = self.value(exception)?;
                self.leave_by_unwinding()?;
                return self.unwind(exception);
            }
            (Opcode::UNREACHABLE, _) => return Err(undefined("`unreachable` was reached")),
            (Opcode::UNKNOWN | Opcode::UNREALIZED_CAST, _) => {
                return self.execute_unknown(body, op);
            }
            _ => return Err(unsupported(format_args!("`{}`", body.info(op).name))),
        };
        self.follow(body, *body.edges(op).get(taken).ok_or_else(malformed)?)
    }

    fn choose_case(&mut self, body: &Body, op: Op) -> Step<usize> {
        const ROLE: &str = "the selector of a switch";
        let operands = body.operands(op);
        let selector = self.value(operands[0])?;
        if let Datum::Wide(_) = selector {
            for (position, &case) in operands.iter().enumerate().skip(1) {
                let (ty, case) = (body.ty(case), self.value(case)?);
                let equal = self.compare(IntPredicate::Eq, ty, &selector, &case)?;
                if self.number(&equal, ROLE)?.is_one() {
                    return Ok(position);
                }
            }
            return Ok(0);
        }
        let selector = self.cx.int(body.ty(operands[0]), self.number(&selector, ROLE)?);
        Ok(operands[1..].iter().position(|&case| case == selector).map_or(0, |case| case + 1))
    }

    fn execute_return(&mut self, body: &Body, op: Op) -> Step {
        let symbol = self.frame()?.symbol;
        let attrs = &self.program.symbols[symbol].as_function().ok_or_else(malformed)?.attrs;
        if self.cx.has_attr(attrs.function, Name::NORETURN) {
            return Err(undefined("a noreturn function returns"));
        }
        let mut results = Data::new();
        for &value in body.operands(op) {
            let result = self.value(value)?;
            results.push(self.enforce_all(
                &[attrs.result],
                body.ty(value),
                result,
                "the result",
            )?);
        }
        self.pop_frame();
        self.deliver(Reply::Results(results))
    }

    pub(crate) fn pop_frame(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.shrink_stack(frame.stack_base);
        }
        self.abandon_callbacks(self.frames.len() + 1);
        self.note_exit();
    }

    /// Forgets the library calls that wait on top of `depth` frames or more.
    pub(crate) fn abandon_callbacks(&mut self, depth: usize) {
        while self.continuations.pop_if(|(below, _)| *below >= depth).is_some() {}
    }

    fn leave_by_unwinding(&mut self) -> Step {
        let symbol = self.frame()?.symbol;
        if self.cx.has_attr(self.program.symbols[symbol].function_attrs(), Name::NOUNWIND) {
            return Err(undefined("an exception leaves a nounwind function"));
        }
        self.pop_frame();
        Ok(())
    }

    /// Makes the running call throw, and goes to the nearest `landingpad`.
    pub(super) fn unwind(&mut self, exception: Datum) -> Step {
        while let Some(&Frame { body, op, .. }) = self.frames.last() {
            self.abandon_callbacks(self.frames.len());
            let call = self.cx.call_props(body.props(op));
            if call.is_some_and(|call| self.cx.has_attr(call.attrs.function, Name::NOUNWIND)) {
                return Err(undefined("a nounwind call throws"));
            }
            if let (Opcode::INVOKE, &[_, edge]) = (body.opcode(op), body.edges(op)) {
                let pad = body.first_op(body.target(edge)).ok_or_else(malformed)?;
                if body.opcode(pad) != Opcode::LANDINGPAD {
                    return Err(unsupported("exceptions that are handled in funclets"));
                }
                if let Some(caught) = self.receive_exception(body, pad, &exception)? {
                    self.exception = Some(caught);
                    return self.follow(body, edge);
                }
            }
            self.leave_by_unwinding()?;
        }
        Err(Stop::Unwound)
    }
}
