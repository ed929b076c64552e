//! Custom syntax, as the table describes it.

use lapidary_ir::dialects::{DYNAMIC, MlirAttr};
use lapidary_ir::{Attr, Flags, IntPredicate, Name, Type};
use smallvec::SmallVec;

use super::ops::OpState;
use super::tokens::fault;
use super::{Parser, Result};
use crate::syntax::{
    Brackets, FLOAT_PREDICATES, FlagSet, Form, Piece, ROUNDING_MODES, Results, SQUARE, Special,
    Syntax, float_predicate,
};

/// What one piece leaves for a later one.
#[derive(Default)]
struct Progress {
    /// The first operand type that was stated, and where.
    stated: Option<(Type, usize)>,
    /// The positions of the operands that have subscripts.
    memrefs: SmallVec<[u32; 4]>,
}

impl Parser<'_> {
    pub(super) fn custom_syntax(&mut self, syntax: &Syntax, state: &mut OpState) -> Result<()> {
        let mut progress = Progress::default();
        for &piece in &syntax.pieces {
            // The pieces that most ops are made of.
            match piece {
                Piece::Operand => state.operands.push(self.operand()?),
                Piece::Literal(text, _) => self.expect_text(text)?,
                Piece::Attrs => self.optional_attrs(state)?,
                Piece::OperandType(index) => {
                    let (at, ty) = (self.pos, self.ty()?);
                    progress.stated.get_or_insert((ty, at));
                    self.state_type(state.operands[index], ty, at)?;
                }
                Piece::Flags(set) if self.eat_text(set.keyword) => {
                    state.flags |= self.flag_words(set)?
                }
                Piece::Flags(_) | Piece::Space | Piece::NoAttrs => {}
                _ => self.piece(piece, state, &mut progress)?,
            }
        }
        let (stated, at) = progress.stated.unwrap_or((Type::INDEX, state.origin));
        match syntax.results {
            Results::Stated => {}
            Results::Same(count) => (0..count).for_each(|_| state.results.push(stated)),
            Results::Bool => state.results.push(self.cx.with_scalar_type(stated, Type::I1)),
            Results::Index => state.results.push(Type::INDEX),
            Results::Element => match self.cx.as_memref(stated) {
                Some(memref) => state.results.push(memref.element),
                None => return fault(at, "expected a memref type"),
            },
        }
        Ok(())
    }

    fn piece(&mut self, piece: Piece, state: &mut OpState, progress: &mut Progress) -> Result<()> {
        let at = self.pos;
        match piece {
            Piece::Operands => self.operands(state)?,
            Piece::Sizes | Piece::Coordinates => {
                self.operands(state)?;
                state.first_group = Some(state.operands.len());
            }
            Piece::MoreOperands if self.eat(b',') => {
                self.separated(|parser| parser.operand().map(|value| state.operands.push(value)))?
            }
            Piece::OptionalOperands(brackets) if self.peek() == brackets[0] => {
                self.bracketed_operands(state, brackets)?;
            }
            Piece::TypedOperands(false) if self.peek() == b'%' => self.typed_operands(state)?,
            Piece::TypedOperands(true) if self.eat(b'(') => {
                self.typed_operands(state)?;
                self.expect(b')')?;
            }
            Piece::Indices => {
                let memref = state.operands.len() - 1;
                progress.memrefs.push(memref as u32);
                let count = self.bracketed_operands(state, SQUARE)?;
                let shape = self.cx.as_memref(self.body.ty(state.operands[memref]));
                if let Some(rank) =
                    shape.map(|shape| shape.dims.len()).filter(|&rank| rank != count)
                {
                    return fault(at, format!("the memref needs {rank} indices, not {count}"));
                }
            }
            Piece::Subscripts(key) => {
                progress.memrefs.push(state.operands.len() as u32 - 1);
                self.subscripts(state, key)?;
            }
            Piece::Applied(key) => drop(self.applied(state, key)?),
            Piece::Mixed(key, brackets) => self.mixed(state, key, brackets)?,
            Piece::SharedTypes => {
                state.results = self.types()?;
                self.state_types(&state.operands, &state.results, at)?;
            }
            Piece::MemRefTypes => {
                let memrefs: Vec<_> =
                    progress.memrefs.iter().map(|&at| state.operands[at as usize]).collect();
                let types = self.types()?;
                self.state_types(&memrefs, &types, at)?;
            }
            Piece::ResultType => state.results.push(self.ty()?),
            Piece::ResultTypes => state.results = self.types()?,
            Piece::Arrow => state.results = self.arrow_types()?,
            Piece::Signature | Piece::CalleeType => {
                let (mut params, results) = self.signature()?;
                if piece == Piece::CalleeType {
                    params.insert(0, self.function_type(&params, &results));
                }
                self.state_types(&state.operands, &params, at)?;
                state.results = results;
            }
            Piece::Exact => state.flags |= Flags::EXACT.when(self.eat_text("exact")),
            Piece::IntPredicate => {
                let number =
                    self.choice("a predicate", &IntPredicate::ALL.map(IntPredicate::name))?;
                state.flags = state.flags.with_int_predicate(IntPredicate::ALL[number]);
            }
            Piece::FloatPredicate => {
                let predicate = float_predicate(self.choice("a predicate", &FLOAT_PREDICATES)?);
                state.flags =
                    predicate.map_or(state.flags, |it| state.flags.with_float_predicate(it));
            }
            Piece::Property(key, form) => {
                if let Some(value) = self.property(key, form)? {
                    state.set(key, value);
                }
            }
            Piece::Successor => self.edge(state)?,
            Piece::Region => self.plain_region(state)?,
            Piece::Regions if self.peek() == b'{' => {
                self.separated(|parser| parser.plain_region(state))?
            }
            Piece::Block => self.single_block(state, &[])?,
            Piece::ThenElse => {
                self.single_block(state, &[])?;
                if self.eat_text("else") {
                    self.single_block(state, &[])?;
                } else {
                    self.new_region(state);
                }
            }
            Piece::Special(special) => self.special(special, state, progress.stated)?,
            _ => {}
        }
        Ok(())
    }

    fn special(
        &mut self,
        special: Special,
        state: &mut OpState,
        stated: Option<(Type, usize)>,
    ) -> Result<()> {
        match special {
            Special::AffineFor => self.affine_for(state),
            Special::AffineParallel => self.affine_parallel(state),
            Special::Cases => self.switch_cases(state, stated.map_or(Type::I64, |stated| stated.0)),
            Special::For => self.scf_for(state),
            Special::Forall => self.forall(state),
            Special::Func => self.function(state),
            Special::Global => self.global(state),
            Special::IndexSwitch => self.index_switch(state),
            Special::Module => self.module(state),
            Special::Parallel => self.parallel(state),
            Special::While => self.scf_while(state),
            Special::Prefetch => self.prefetch(state),
            Special::Constant => {
                let (at, value) = (self.pos, self.attr()?);
                let Some(ty) = self.attr_type(value) else {
                    return fault(at, "expected a number or elements, with their type");
                };
                state.results.push(ty);
                state.set(Name::VALUE, value);
                Ok(())
            }
            Special::Poison if self.eat(b'<') => {
                state.set(Name::VALUE, self.attr()?);
                self.expect(b'>')
            }
            Special::Poison => Ok(()),
            Special::Select => {
                let (at, mut ty, mut condition) = (self.pos, self.ty()?, Type::I1);
                if self.eat(b',') {
                    (condition, ty) = (ty, self.ty()?);
                }
                state.results.push(ty);
                self.state_types(&state.operands, &[condition, ty, ty], at)
            }
        }
    }

    pub(super) fn attr_type(&self, attr: Attr) -> Option<Type> {
        match (attr, self.cx.as_mlir_attr(attr)) {
            (Attr::Const(value), _) => self.cx.constant_type(value),
            (_, Some(&MlirAttr::Opaque(_, ty))) => ty,
            _ => None,
        }
    }

    fn property(&mut self, key: Name, form: Form) -> Result<Option<Attr>> {
        let cx = self.cx;
        Ok(Some(match form {
            Form::Attr => self.attr()?,
            Form::BareMap => cx.mlir_attr(MlirAttr::Map(self.bare_map()?)),
            Form::I32 => self
                .literal()
                .and_then(|literal| self.number(literal, Type::I32))
                .map(Attr::Const)?,
            Form::Kind => self.reduction().map(|kind| self.int_attr(Type::I64, kind))?,
            Form::Rounding if !matches!(self.peek_word(), b"" | b"fastmath") => {
                let mode = self.choice("a rounding mode", &ROUNDING_MODES)?;
                self.int_attr(Type::I32, mode as i64)
            }
            Form::String if self.peek() == b'#' => self.attr()?,
            Form::String => Attr::String(cx.name(self.string()?)),
            Form::Symbol => {
                let name = self.symbol_name()?;
                self.mentions.symbols.push(name);
                cx.mlir_attr(MlirAttr::SymbolRef([name].into()))
            }
            Form::Unit if self.eat_text(&cx.text(key)) => Attr::Unit,
            Form::Weights if self.eat_text("weights") => {
                self.expect(b'(')?;
                let weights: Vec<_> = self.collect(SQUARE, Self::integer)?;
                self.expect(b')')?;
                cx.mlir_attr(MlirAttr::Ints(Type::I32, weights.into()))
            }
            Form::Rounding | Form::Unit | Form::Weights => return Ok(None),
        }))
    }

    fn flag_words(&mut self, set: &FlagSet) -> Result<Flags> {
        let at = self.pos;
        self.skip_angles(true)?;
        set.parse(&self.source[at + 1..self.token_end - 1]).map_or_else(
            || {
                let words: Vec<_> = set.words.iter().map(|word| word.0).collect();
                fault(at + 1, format!("expected 'none', or some of {}", words.join(", ")))
            },
            Ok,
        )
    }

    fn operands(&mut self, state: &mut OpState) -> Result<()> {
        if self.peek() != b'%' {
            return Ok(());
        }
        self.separated(|parser| parser.operand().map(|value| state.operands.push(value)))
    }

    fn typed_operands(&mut self, state: &mut OpState) -> Result<()> {
        let before = state.operands.len();
        self.operands(state)?;
        self.expect(b':')?;
        let (at, types) = (self.pos, self.types()?);
        self.state_types(&state.operands[before..], &types, at)
    }

    /// A list of numbers and operands.
    pub(super) fn mixed(
        &mut self,
        state: &mut OpState,
        key: Name,
        brackets: Brackets,
    ) -> Result<()> {
        let numbers: Vec<_> =
            self.collect(brackets, |parser| match (parser.pos, parser.peek()) {
                (_, b'%') => {
                    parser.operand().map(|value| state.operands.push(value)).map(|()| DYNAMIC)
                }
                (at, _) => match parser.integer()? {
                    DYNAMIC => fault(at, "this number is out of range"),
                    number => Ok(number),
                },
            })?;
        state.set(key, self.cx.mlir_attr(MlirAttr::Ints(Type::I64, numbers.into())));
        Ok(())
    }

    pub(super) fn edge(&mut self, state: &mut OpState) -> Result<()> {
        let (block, before) = (self.successor()?, state.operands.len());
        if self.eat(b'(') {
            if self.peek() != b')' {
                self.typed_operands(state)?;
            }
            self.expect(b')')?;
        }
        state.successors.push((block, state.operands.len() - before));
        Ok(())
    }

    fn prefetch(&mut self, state: &mut OpState) -> Result<()> {
        let is_write = self.choice("an access", &["read", "write"])? == 1;
        self.expect(b',')?;
        self.expect_text("locality")?;
        self.expect(b'<')?;
        let locality = self.literal().and_then(|literal| self.number(literal, Type::I32))?;
        self.expect(b'>')?;
        self.expect(b',')?;
        let is_data = self.choice("a cache", &["instr", "data"])? == 1;
        state.set(Name::IS_WRITE, Attr::Const(is_write.into()));
        state.set(Name::LOCALITY_HINT, Attr::Const(locality));
        state.set(Name::IS_DATA_CACHE, Attr::Const(is_data.into()));
        Ok(())
    }
}
