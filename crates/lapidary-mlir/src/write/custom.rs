//! Custom syntax, as the table describes it. Each method gives `None` where that syntax would lose
//! something, and does so before it writes any region.

use lapidary_ir::dialects::{DYNAMIC, MlirAttr, Reduction};
use lapidary_ir::{Attr, Body, Edge, Flags, Int, Name, NamedAttr, Op, Opcode, Type, Value};
use smallvec::SmallVec;

use super::ops::{Header, OpWriter};
use super::view::View;
use crate::syntax::{Brackets, Form, Piece, ROUNDING_MODES, SQUARE, Special, Syntax};

/// How far the writing of one op has come.
pub(super) struct Progress<'v, 'a> {
    pub syntax: &'static Syntax,
    pub view: &'v View<'a>,
    pub op: Option<Op>,
    /// The operands that are not written yet.
    pub rest: &'a [Value],
    results: usize,
    edges: usize,
    memrefs: SmallVec<[Value; 4]>,
}

impl<'a> Progress<'_, 'a> {
    pub fn take(&mut self, count: usize) -> Option<&'a [Value]> {
        self.rest.split_off(..count)
    }

    fn take_all(&mut self) -> &'a [Value] {
        std::mem::take(&mut self.rest)
    }

    /// The operand that was just written, which subscripts follow.
    fn memref(&mut self) -> Option<Value> {
        let memref = *self.view.operands[..self.view.operands.len() - self.rest.len()].last()?;
        self.memrefs.push(memref);
        Some(memref)
    }
}

impl<'a> OpWriter<'a> {
    #[inline]
    pub(super) fn custom(
        &mut self,
        syntax: &'static Syntax,
        view: &View<'a>,
        op: Option<Op>,
    ) -> Option<()> {
        self.out.put(op.and_then(|op| self.short_name(syntax, op)).unwrap_or(syntax.name));
        let (rest, memrefs) = (view.operands, SmallVec::new());
        let mut at = Progress { syntax, view, op, rest, results: 0, edges: 0, memrefs };
        for &piece in &syntax.pieces {
            // The pieces that most ops are made of.
            match piece {
                Piece::Operand => {
                    self.out.space();
                    self.value(*at.rest.split_off_first()?);
                }
                Piece::Literal(text, true) => _ = self.out.space().put(text),
                Piece::Literal(text, false) => _ = self.out.put(text),
                Piece::OperandType(index) => {
                    _ = self.out.space().ty(self.body.ty(*view.operands.get(index)?))
                }
                Piece::Attrs => self.attrs(&at, " "),
                Piece::Flags(set) if set.is_stated(view.flags) => {
                    set.spell(view.flags, &mut self.out.space().bytes)
                }
                Piece::Flags(_) => {}
                _ => self.piece(piece, &mut at)?,
            }
        }
        at.rest.is_empty().then_some(())
    }

    /// Directly inside a function or a module, the ops of its dialect go without a prefix.
    #[inline]
    fn short_name(&self, syntax: &Syntax, op: Op) -> Option<&'static str> {
        let body = self.body;
        let is_short = match syntax.opcode {
            Opcode::RET | Opcode::CALL | Opcode::FUNC_CONSTANT => {
                body.region_of(body.block_of(op)) == Body::ROOT
            }
            Opcode::MODULE => body
                .parent_op(op)
                .map_or(self.indent == 0, |parent| body.opcode(parent) == Opcode::MODULE),
            _ => false,
        };
        is_short.then(|| syntax.name.split_once('.'))?.map(|(_, name)| name)
    }

    /// The attributes, and the properties that have no other place, after `lead`.
    #[inline]
    pub(super) fn attrs(&mut self, at: &Progress<'_, 'a>, lead: &str) {
        let Progress { syntax, view, .. } = at;
        let has_flags = syntax
            .flag_set
            .is_some_and(|set| set.is_stated(view.flags) && !syntax.has(Piece::Flags(set)));
        let is_loose = |entry: &&NamedAttr| syntax.loose_props.contains(&entry.key);
        if has_flags || !view.attrs.is_empty() || view.props.iter().any(|entry| is_loose(&entry)) {
            let flags = self.flags_entry(syntax, view.flags).filter(|_| has_flags);
            self.out
                .put(lead)
                .dict(flags.iter().chain(view.props.iter().filter(is_loose)).chain(view.attrs));
        }
    }

    fn bracketed(&mut self, values: &[Value], [open, close]: Brackets) {
        self.out.put([open]);
        self.values(values).put([close]);
    }

    fn typed(&mut self, values: &[Value]) {
        self.values(values).put(" : ");
        self.types_of(values);
    }

    fn piece(&mut self, piece: Piece, at: &mut Progress<'_, 'a>) -> Option<()> {
        let (body, cx, view) = (self.body, self.body.cx(), at.view);
        match piece {
            Piece::Space => _ = self.out.space(),
            Piece::Operands => {
                self.out.space();
                self.values(at.take_all());
            }
            Piece::MoreOperands if !at.rest.is_empty() => {
                self.out.put(", ");
                self.values(at.take_all());
            }
            Piece::OptionalOperands(brackets) if !at.rest.is_empty() => {
                self.bracketed(at.take_all(), brackets)
            }
            Piece::TypedOperands(is_enclosed) if !at.rest.is_empty() => {
                self.out.put(if is_enclosed { "(" } else { " " });
                self.typed(at.take_all());
                self.out.put(if is_enclosed { ")" } else { "" });
            }
            Piece::Sizes => {
                _ = self.values(at.take(cx.as_memref(*view.results.first()?)?.dynamic_dims())?)
            }
            Piece::Coordinates => {
                let basis = cx
                    .as_ints(view.get(Name::STATIC_BASIS)?)?
                    .iter()
                    .filter(|&&size| size == DYNAMIC);
                self.values(at.take(at.rest.len().checked_sub(basis.count())?)?);
            }
            Piece::Indices => {
                let rank = cx.as_memref(body.ty(at.memref()?))?.dims.len();
                self.bracketed(at.take(rank)?, SQUARE);
            }
            Piece::Subscripts(key) => {
                at.memref()?;
                self.subscripts(at, key)?;
            }
            Piece::Applied(key) => self.applied(at, key)?,
            Piece::Mixed(key, brackets) => self.mixed(at, key, brackets)?,
            Piece::SharedTypes | Piece::ResultTypes => {
                view.results.first()?;
                self.out.space().types(view.results.iter().copied());
            }
            Piece::MemRefTypes => {
                self.out.space();
                self.types_of(&at.memrefs);
            }
            Piece::ResultType => {
                self.out.space().ty(*view.results.get(at.results)?);
                at.results += 1;
            }
            Piece::Arrow => self.arrow(&view.results),
            Piece::Signature => {
                self.out
                    .space()
                    .signature(view.operands.iter().map(|&value| body.ty(value)), &view.results);
            }
            Piece::CalleeType => _ = self.out.space().ty(body.ty(*view.operands.first()?)),
            Piece::NoAttrs if !view.attrs.is_empty() => return None,
            Piece::Exact if view.flags.contains(Flags::EXACT) => _ = self.out.put(" exact"),
            Piece::IntPredicate => _ = self.out.space().put(view.flags.int_predicate().name()),
            Piece::FloatPredicate => _ = self.out.space().put(view.flags.float_predicate().name()),
            Piece::Property(key, form) => match view.get(key) {
                Some(value) => self.property(key, form, value)?,
                None => matches!(form, Form::Rounding | Form::Unit | Form::Weights).then_some(())?,
            },
            Piece::Successor => {
                self.edge(*body.edges(at.op?).get(at.edges)?);
                at.edges += 1;
            }
            Piece::Region | Piece::Regions => {
                for (index, &region) in body.regions(at.op?).iter().enumerate() {
                    self.out.put(if index == 0 { " " } else { ", " });
                    self.region(region, Header::Nothing);
                }
            }
            Piece::Block => self.block_region(at.op?, 0, " "),
            Piece::ThenElse => {
                self.block_region(at.op?, 0, " ");
                self.block_region(at.op?, 1, " else ");
            }
            Piece::Special(special) => self.special(special, at)?,
            _ => {}
        }
        Some(())
    }

    pub(super) fn arrow(&mut self, results: &[Type]) {
        if !results.is_empty() {
            self.out.put(" -> (").types(results.iter().copied()).put(")");
        }
    }

    /// Writes `lead` and a region whose arguments are named already, if it has a block.
    pub(super) fn block_region(&mut self, op: Op, index: usize, lead: &str) {
        if self.body.region_entry(op, index).is_some() {
            self.out.put(lead);
            self.region(self.body.regions(op)[index], Header::Block);
        }
    }

    fn special(&mut self, special: Special, at: &mut Progress<'_, 'a>) -> Option<()> {
        let (body, cx, view) = (self.body, self.body.cx(), at.view);
        match special {
            Special::AffineFor => self.affine_for(at)?,
            Special::AffineParallel => self.affine_parallel(at)?,
            Special::For => self.scf_for(at)?,
            Special::Forall => self.forall(at)?,
            Special::IndexSwitch => self.index_switch(at)?,
            Special::Parallel => self.parallel(at)?,
            Special::While => self.scf_while(at)?,
            Special::Func | Special::Global => return None,
            Special::Poison => {}
            Special::Constant => _ = self.out.space().attr(view.get(Name::VALUE)?),
            Special::Select => {
                let condition = body.ty(*view.operands.first()?);
                if condition != Type::I1 {
                    self.out.space().ty(condition).put(",");
                }
                self.out.space().ty(*view.results.first()?);
            }
            Special::Prefetch => {
                let is_set = |key| Some(view.get(key)? == Attr::Const(Value::TRUE));
                self.out.put(if is_set(Name::IS_WRITE)? { " write" } else { " read" });
                self.out.put(", locality<").number(cx.as_number(view.get(Name::LOCALITY_HINT)?)?);
                self.out.put(if is_set(Name::IS_DATA_CACHE)? { ">, data" } else { ">, instr" });
            }
            Special::Cases => {
                self.cases(at.op.filter(|_| !view.flags.contains(Flags::AS_WRITTEN))?)?
            }
            Special::Module => {
                match view.get(Name::SYM_NAME) {
                    Some(Attr::String(name)) => _ = self.out.space().symbol(name),
                    other => other.is_none().then_some(())?,
                }
                let visibility = view.props.iter().filter(|entry| entry.key != Name::SYM_NAME);
                if !view.attrs.is_empty() || visibility.clone().next().is_some() {
                    self.out.put(" attributes ").dict(visibility.chain(view.attrs));
                }
                self.block_region(at.op?, 0, " ");
            }
        }
        Some(())
    }

    fn cases(&mut self, op: Op) -> Option<()> {
        let body = self.body;
        self.out.put("[");
        self.indent += 1;
        let written = body.edges(op).iter().zip(body.operands(op)).enumerate().try_for_each(
            |(index, (&edge, &case))| {
                self.out.put(if index == 0 { "\n" } else { ",\n" });
                self.start_line();
                // This syntax has room for 64 bits.
                let fits = |int: &Int| int.width() <= 64 || int.unsigned() <= i64::MAX as u128;
                match index {
                    0 => self.out.put("default:"),
                    _ => self.out.number(body.cx().as_int(case).filter(fits)?.signed()).put(":"),
                };
                self.edge(edge);
                Some(())
            },
        );
        self.indent -= 1;
        self.out.put("\n");
        self.start_line();
        self.out.put("]");
        written
    }

    fn edge(&mut self, edge: Edge) {
        self.labels.block(self.body.target(edge), self.out.space());
        if let args @ [_, ..] = self.body.edge_args(edge) {
            self.out.put("(");
            self.typed(args);
            self.out.put(")");
        }
    }

    fn property(&mut self, key: Name, form: Form, value: Attr) -> Option<()> {
        let (cx, out) = (self.body.cx(), self.out.space());
        match (form, value) {
            (Form::Attr, _) => out.attr(value),
            (Form::BareMap, _) => out.bare_map(cx.as_map(value)?),
            (Form::I32, _) => out.number(cx.as_number(value)?),
            (Form::Kind, _) => out.put(Reduction::from_number(cx.as_number(value)?)?.name),
            (Form::Rounding, _) => {
                out.put(ROUNDING_MODES.get(usize::try_from(cx.as_number(value)?).ok()?)?)
            }
            (Form::String, Attr::String(text)) => out.string(cx.bytes(text)),
            (Form::Symbol, _) => match cx.as_mlir_attr(value)? {
                MlirAttr::SymbolRef(path) => out.symbol(*path.first()?),
                _ => return None,
            },
            (Form::Unit, Attr::Unit) => out.name(key),
            (Form::Weights, _) => out
                .put("weights([")
                .list(cx.as_ints(value)?, |out, &weight| out.number(weight))
                .put("])"),
            _ => return None,
        };
        Some(())
    }

    pub(super) fn mixed(
        &mut self,
        at: &mut Progress<'_, 'a>,
        key: Name,
        [open, close]: Brackets,
    ) -> Option<()> {
        self.out.put([open]);
        for (index, &number) in self.body.cx().as_ints(at.view.get(key)?)?.iter().enumerate() {
            self.out.put(if index == 0 { "" } else { ", " });
            if number == DYNAMIC {
                self.value(*at.rest.split_off_first()?)
            } else {
                self.out.number(number)
            };
        }
        self.out.put([close]);
        Some(())
    }
}
