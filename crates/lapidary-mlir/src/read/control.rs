//! The ops of scf and cf that have syntax of their own.

use lapidary_ir::dialects::MlirAttr;
use lapidary_ir::{Attr, Name, NewOp, Opcode, Point, Region, Traits, Type};

use super::ops::OpState;
use super::regions::{Arg, Args};
use super::tokens::fault;
use super::{Parser, Result};
use crate::syntax::{ROUND, implied_terminator};

impl<'a> Parser<'a> {
    pub(super) fn plain_region(&mut self, state: &mut OpState) -> Result<()> {
        let region = self.new_region(state);
        self.region(region, &[])
    }

    /// A region that has a block even if it is written empty, and whose terminator may be implied.
    pub(super) fn single_block(&mut self, state: &mut OpState, args: &[Arg<'a>]) -> Result<()> {
        let region = self.new_region(state);
        self.region(region, args)?;
        self.imply_terminator(region, implied_terminator(state.opcode), state.origin);
        Ok(())
    }

    fn imply_terminator(&mut self, region: Region, terminator: Option<Opcode>, origin: usize) {
        let body = &mut self.body;
        let block = body.blocks(region).last().unwrap_or_else(|| body.append_block(region));
        if let Some(opcode) = terminator
            && !body.last_op(block).is_some_and(|last| body.has_traits(last, Traits::TERMINATOR))
        {
            let origin = Some(origin as u32);
            let end = body
                .insert(Point::End(block), NewOp { origin, ..NewOp::new(opcode, Type::VOID, &[]) });
            if opcode == Opcode::SCF_IN_PARALLEL {
                let inner = body.add_region(end);
                body.append_block(inner);
            }
        }
    }

    /// `%i =`.
    pub(super) fn induction_variable(&mut self) -> Result<Args<'a>> {
        let arg = self.untyped_arg(Type::INDEX)?;
        self.expect(b'=').map(|()| Args::from_elem(arg, 1))
    }

    pub(super) fn induction_variables(&mut self) -> Result<Args<'a>> {
        self.collect(ROUND, |parser| parser.untyped_arg(Type::INDEX))
    }

    /// `(%a = %x, ...)`. Returns how many there are.
    fn assignments(&mut self, state: &mut OpState, args: &mut Args<'a>) -> Result<usize> {
        let before = args.len();
        self.list(ROUND, |parser| {
            args.push(parser.untyped_arg(Type::VOID)?);
            parser.expect(b'=')?;
            parser.operand().map(|value| state.operands.push(value))
        })?;
        Ok(args.len() - before)
    }

    /// Gives the last `count` operands and arguments their types.
    fn assign_types(
        &mut self,
        state: &OpState,
        args: &mut Args<'a>,
        count: usize,
        types: &[Type],
        at: usize,
    ) -> Result<()> {
        self.state_types(&state.operands[state.operands.len() - count..], types, at)?;
        args.iter_mut().rev().zip(types.iter().rev()).for_each(|(arg, &ty)| arg.ty = ty);
        Ok(())
    }

    /// `keyword(%a = %x, ...) -> types`, if it is there.
    pub(super) fn carried_values(
        &mut self,
        state: &mut OpState,
        keyword: &str,
        args: &mut Args<'a>,
    ) -> Result<()> {
        if !self.eat_text(keyword) {
            return Ok(());
        }
        let count = self.assignments(state, args)?;
        let at = self.pos;
        state.results = self.arrow_types()?;
        self.assign_types(state, args, count, &state.results, at)
    }

    pub(super) fn scf_for(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat_text("unsigned") {
            state.set(Name::UNSIGNED_CMP, Attr::Unit);
        }
        let mut args = self.induction_variable()?;
        state.operands.push(self.operand()?);
        for keyword in ["to", "step"] {
            self.expect_text(keyword)?;
            state.operands.push(self.operand()?);
        }
        self.carried_values(state, "iter_args", &mut args)?;
        if self.eat(b':') {
            args[0].ty = self.ty()?;
        }
        self.state_types(&state.operands[..3], &[args[0].ty; 3], state.origin)?;
        self.single_block(state, &args)?;
        self.optional_attrs(state)
    }

    pub(super) fn scf_while(&mut self, state: &mut OpState) -> Result<()> {
        let mut args = Args::new();
        let count = if self.peek() == b'(' { self.assignments(state, &mut args)? } else { 0 };
        self.expect(b':')?;
        let (at, (params, results)) = (self.pos, self.signature()?);
        self.assign_types(state, &mut args, count, &params, at)?;
        state.results = results;
        let before = self.new_region(state);
        self.region(before, &args)?;
        self.expect_text("do")?;
        self.plain_region(state)?;
        self.attrs_after_keyword(state)
    }

    pub(super) fn parallel(&mut self, state: &mut OpState) -> Result<()> {
        let args = self.induction_variables()?;
        for keyword in ["=", "to", "step"] {
            self.expect_text(keyword)?;
            let at = self.pos;
            if self.bracketed_operands(state, ROUND)? != args.len() {
                return fault(
                    at,
                    format!("expected {} values, one for each induction variable", args.len()),
                );
            }
        }
        if self.eat_text("init") {
            self.bracketed_operands(state, ROUND)?;
        }
        let at = self.pos;
        state.results = self.arrow_types()?;
        self.state_types(&state.operands[3 * args.len()..], &state.results, at)?;
        self.single_block(state, &args)?;
        self.optional_attrs(state)
    }

    pub(super) fn forall(&mut self, state: &mut OpState) -> Result<()> {
        let mut args = self.induction_variables()?;
        if self.eat_text("in") {
            self.mixed(state, Name::STATIC_UPPER_BOUND, ROUND)?;
            for (key, number) in [(Name::STATIC_LOWER_BOUND, 0), (Name::STATIC_STEP, 1)] {
                let numbers = MlirAttr::Ints(Type::I64, vec![number; args.len()].into());
                state.set(key, self.cx.mlir_attr(numbers));
            }
        } else {
            let keys = [Name::STATIC_LOWER_BOUND, Name::STATIC_UPPER_BOUND, Name::STATIC_STEP];
            for (keyword, key) in ["=", "to", "step"].into_iter().zip(keys) {
                self.expect_text(keyword)?;
                self.mixed(state, key, ROUND)?;
            }
        }
        self.carried_values(state, "shared_outs", &mut args)?;
        self.single_block(state, &args)?;
        self.optional_attrs(state)
    }

    pub(super) fn index_switch(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat_text("->") {
            state.results = self.types()?;
        }
        // The default is the first region, but the last to be written.
        let (default, mut cases) = (self.new_region(state), Vec::new());
        while self.eat_text("case") {
            cases.push(self.integer()?);
            self.plain_region(state)?;
        }
        state.set(Name::CASES, self.cx.mlir_attr(MlirAttr::Ints(Type::I64, cases.into())));
        self.expect_text("default")?;
        self.region(default, &[])?;
        self.imply_terminator(default, Some(Opcode::SCF_YIELD), state.origin);
        Ok(())
    }

    /// The cases of `cf.switch`, whose values follow the selector among the operands.
    pub(super) fn switch_cases(&mut self, state: &mut OpState, ty: Type) -> Result<()> {
        if self.cx.int_width(ty).is_none() || !self.computes_with(ty) {
            return fault(state.origin, "'cf.switch' needs an integer to choose by");
        }
        self.expect(b'[')?;
        self.expect_text("default")?;
        self.expect(b':')?;
        self.edge(state)?;
        let mut values = Vec::new();
        while self.eat(b',') {
            let literal = self.literal()?;
            values.push(self.number(literal, ty)?);
            self.expect(b':')?;
            self.edge(state)?;
        }
        state.operands.insert_many(1, values);
        self.expect(b']')
    }
}
