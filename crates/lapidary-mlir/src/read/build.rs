//! Turns what was read of an op into the IR's form of it.

use lapidary_ir::dialects::{MlirAttr, MlirType, ShapeKind};
use lapidary_ir::{
    Attr, CallProps, Constant, Flags, IntPredicate, Name, NamedAttr, NewOp, Op, Opcode, Point,
    Props, PropsData, Symbol, Type, TypeData,
};

use super::ops::OpState;
use super::tokens::fault;
use super::{Parser, Result};
use crate::syntax::{Piece, Special, Syntax, float_predicate, operand_segments};

const POISON: &[u8] = b"#ub.poison";

fn needs<T>(syntax: &Syntax, state: &OpState, what: &str) -> Result<T> {
    fault(state.origin, format!("'{}' needs {what}", syntax.name))
}

impl Parser<'_> {
    pub(super) fn build(&mut self, syntax: &Syntax, state: &mut OpState) -> Result<Op> {
        let mut segments = None;
        if state.is_generic || !state.attrs.is_empty() {
            segments = self.sort_out_properties(syntax, state)?;
        }
        if state.props.len() > 1 {
            state.props.sort_by_key(|entry| syntax.props.iter().position(|&key| key == entry.key));
        }
        let is_definition =
            syntax.opcode == Opcode::NESTED_FUNC || syntax.opcode == Opcode::UNKNOWN;
        if is_definition && self.outline.is_some() {
            return self.definition(syntax, state);
        }
        let props = match syntax.opcode {
            Opcode::CONSTANT => self.constant(syntax, state)?,
            Opcode::CALL => self.call(syntax, state)?,
            Opcode::FUNC_CONSTANT => self.address(syntax, state, Name::VALUE)?,
            Opcode::MEMREF_GET_GLOBAL => self.address(syntax, state, Name::NAME)?,
            Opcode::UNKNOWN => self.by_name(syntax, state, Opcode::UNKNOWN),
            _ if syntax.is_arithmetic && !self.can_fold(state) => {
                self.by_name(syntax, state, Opcode::UNFOLDED)
            }
            _ => {
                if state.is_generic {
                    self.split_successor_operands(syntax, state, segments)?;
                }
                self.dict_props(state)
            }
        };
        let op = self.insert(state, props);
        if state.first_group.is_some() || segments.is_some() {
            let sizes = operand_segments(&self.body, op).unwrap_or_default();
            let stated = segments.map(|sizes| self.cx.as_ints(sizes).unwrap_or(&[-1]));
            if stated.is_some_and(|stated| {
                !sizes.iter().map(|&size| size as i64).eq(stated.iter().copied())
            }) || state.first_group.is_some_and(|size| sizes.first() != Some(&size))
            {
                return needs(
                    syntax,
                    state,
                    "as many operands in each group as its type and properties call for",
                );
            }
        }
        Ok(op)
    }

    /// Makes an op that has no syntax here: an unknown one, or one of a user's dialect.
    pub(super) fn build_foreign(&mut self, name: &[u8], state: &mut OpState) -> Op {
        let props = match state.opcode {
            Opcode::UNKNOWN => {
                self.cx.props(PropsData::Unknown(self.cx.name(name), self.cx.dict(&state.props)))
            }
            _ => self.dict_props(state),
        };
        let op = self.insert(state, props);
        if !state.successors.is_empty() {
            self.opaque_branches.push(op);
        }
        op
    }

    fn dict_props(&self, state: &OpState) -> Props {
        if state.props.is_empty() {
            Props::NONE
        } else {
            self.cx.props(PropsData::Dict(self.cx.dict(&state.props)))
        }
    }

    fn by_name(&self, syntax: &Syntax, state: &mut OpState, opcode: Opcode) -> Props {
        state.opcode = opcode;
        self.cx.props(PropsData::Unknown(self.cx.name(syntax.name), self.cx.dict(&state.props)))
    }

    pub(super) fn insert(&mut self, state: &OpState, props: Props) -> Op {
        let passed: usize = state.successors.iter().map(|successor| successor.1).sum();
        let (operands, mut passed) = state.operands.split_at(state.operands.len() - passed);
        let (body, notes) = (&mut self.body, self.cx.dict(&state.attrs));
        let &OpState { opcode, flags, location, .. } = state;
        let mut results = state.results.iter().copied();
        let op = if let Some(op) = state.op {
            body.set_opcode(op, opcode);
            body.set_operands(op, operands);
            body.set_flags(op, flags);
            body.set_props(op, props);
            body.set_notes(op, notes);
            body.set_location(op, location);
            if location.is_some() {
                self.locate_implied_terminators(op);
            }
            op
        } else {
            let (ty, origin) = (results.next().unwrap_or(Type::VOID), Some(state.origin as u32));
            body.insert(
                Point::End(state.block),
                NewOp { opcode, ty, operands, flags, props, notes, location, origin },
            )
        };
        for ty in results {
            self.body.add_result(op, ty);
        }
        for &(block, count) in &state.successors {
            self.body.add_edge(op, block, passed.split_off(..count).unwrap_or_default());
        }
        op
    }

    fn locate_implied_terminators(&mut self, op: Op) {
        for index in 0..self.body.regions(op).len() {
            let last = self.body.region_entry(op, index).and_then(|block| self.body.last_op(block));
            if let Some(end) = last.filter(|&end| self.body.origin(end) == self.body.origin(op)) {
                self.body.set_location(end, self.body.location(op));
            }
        }
    }

    /// Moves properties out of the attributes, and into the flags. Returns `operandSegmentSizes`.
    fn sort_out_properties(
        &mut self,
        syntax: &Syntax,
        state: &mut OpState,
    ) -> Result<Option<Attr>> {
        let cx = self.cx;
        let is_comparison = matches!(syntax.opcode, Opcode::ICMP | Opcode::FCMP);
        let is_property = |key: Name| match key {
            Name::OPERAND_SEGMENT_SIZES => has_segments(syntax.opcode),
            Name::PREDICATE => is_comparison,
            Name::IS_EXACT => syntax.has(Piece::Exact),
            _ => syntax.props.contains(&key) || syntax.flag_set.is_some_and(|set| set.key == key),
        };
        state.props.retain(|entry| {
            entry.value != Attr::Dict(lapidary_ir::Dict::EMPTY) || entry.key != Name::EMPTY
        });
        if let Some(stray) = state.props.iter().find(|entry| !is_property(entry.key)) {
            let key = cx.text(stray.key);
            return fault(state.origin, format!("'{}' has no property '{key}'", syntax.name));
        }
        for mut entry in std::mem::take(&mut state.attrs) {
            if has_segments(syntax.opcode) && cx.bytes(entry.key) == b"operand_segment_sizes" {
                entry.key = Name::OPERAND_SEGMENT_SIZES;
            }
            if is_property(entry.key) {
                state.take(entry.key);
                state.props.push(entry);
            } else {
                state.attrs.push(entry);
            }
        }
        state.props.retain(|entry| {
            (entry.key, entry.value) != (Name::DISJOINT, Attr::Const(false.into()))
        });
        let is_exact = state.take(Name::IS_EXACT).is_some();
        state.flags |= Flags::EXACT.when(is_exact);
        state.flags |= Flags::AS_WRITTEN.when(state.is_generic && syntax.inlines_maps());
        if let Some(set) = syntax.flag_set
            && let Some(words) = state.take(set.key)
        {
            let list = self.opaque_text(words).and_then(|text| {
                let (head, list) = text.split_at(text.iter().rposition(|&byte| byte == b'<')?);
                let list = list[1..].split(|&byte| byte == b'>').next();
                list.filter(|_| {
                    head.starts_with(b"#arith") && head.ends_with(set.keyword.as_bytes())
                })
            });
            let Some(flags) = list.and_then(|list| set.parse(list)) else {
                return needs(
                    syntax,
                    state,
                    &format!("flags of the form '#arith.{}<...>'", set.keyword),
                );
            };
            state.flags |= flags;
        }
        if is_comparison && state.is_generic {
            let number = state
                .take(Name::PREDICATE)
                .and_then(|number| cx.as_number(number)?.try_into().ok());
            let flags = number.and_then(|number: usize| match syntax.opcode {
                Opcode::ICMP => {
                    Some(state.flags.with_int_predicate(*IntPredicate::ALL.get(number)?))
                }
                _ => Some(state.flags.with_float_predicate(float_predicate(number)?)),
            });
            let Some(flags) = flags else {
                return needs(syntax, state, "the number of a predicate");
            };
            state.flags = flags;
        }
        Ok(state.take(Name::OPERAND_SEGMENT_SIZES))
    }

    fn opaque_text(&self, attr: Attr) -> Option<&[u8]> {
        let &MlirAttr::Opaque(text, None) = self.cx.as_mlir_attr(attr)? else { return None };
        Some(self.cx.bytes(text))
    }

    /// Whether an op of arith or math means just what its opcode says, on types that have constants.
    fn can_fold(&self, state: &OpState) -> bool {
        let cx = self.cx;
        let is_select = state.opcode == Opcode::SELECT;
        let has_constants = |ty: Type| match cx.type_data(ty) {
            TypeData::Mlir(MlirType::Shaped(shaped)) if shaped.kind == ShapeKind::MemRef => {
                is_select
            }
            TypeData::Mlir(MlirType::Shaped(shaped)) => {
                shaped.ranked
                    && shaped.dims.iter().all(|&size| size > 0)
                    && self.computes_with(shaped.element)
            }
            TypeData::Vector { element, .. } => self.computes_with(*element),
            TypeData::Void => true,
            _ => is_select || self.computes_with(ty),
        };
        let first = state.operands.first().map(|&operand| self.body.ty(operand));
        let is_common = |ty| {
            matches!(ty, Type::I1 | Type::I32 | Type::I64 | Type::INDEX | Type::F32 | Type::F64)
        };
        state.props.is_empty()
            && state.opcode != Opcode::UNFOLDED
            && state
                .results
                .iter()
                .copied()
                .chain(first)
                .all(|ty| is_common(ty) || has_constants(ty))
    }

    fn constant(&mut self, syntax: &Syntax, state: &mut OpState) -> Result<Props> {
        let (cx, value) = (self.cx, state.get(Name::VALUE));
        let ([ty], []) = (&*state.results, &*state.operands) else {
            return needs(syntax, state, "one result and no operands");
        };
        let constant = match value {
            _ if syntax.has(Piece::Special(Special::Poison)) => {
                if value.is_some_and(|value| self.opaque_text(value) != Some(POISON)) {
                    return Ok(self.by_name(syntax, state, Opcode::UNKNOWN));
                }
                cx.poison(*ty)
            }
            Some(Attr::Const(value))
                if cx.constant_type(value) == Some(*ty)
                    && !matches!(cx.as_constant(value), Some(Constant::Bytes(_))) =>
            {
                value
            }
            Some(other) if self.attr_type(other) == Some(*ty) => {
                cx.constant(*ty, Constant::Opaque(other))
            }
            _ => return needs(syntax, state, "a value of its result's type"),
        };
        state.operands.push(constant);
        Ok(Props::NONE)
    }

    /// The global that the property `key` names; none if it lies in a table that we do not keep.
    fn referenced(
        &mut self,
        syntax: &Syntax,
        state: &OpState,
        key: Name,
    ) -> Result<Option<Symbol>> {
        let path = state.get(key).and_then(|attr| self.cx.as_mlir_attr(attr));
        let Some(MlirAttr::SymbolRef(path)) =
            path.filter(|path| matches!(path, MlirAttr::SymbolRef(path) if path.len() == 1))
        else {
            return needs(syntax, state, &format!("a symbol as its '{}'", self.cx.text(key)));
        };
        let Some(globals) = self.globals.as_ref().filter(|_| self.module_parents == 0) else {
            return Ok(None);
        };
        let symbol = globals.names.get(&path[0]).copied();
        if symbol.is_some() {
            self.mentions.symbols.pop_if(|last| *last == path[0]);
        } else if globals.is_complete && self.unknown_parents == 0 {
            return fault(state.origin, format!("'@{}' is not defined", self.cx.text(path[0])));
        }
        Ok(symbol)
    }

    /// Puts the address of the global that `key` names before the operands.
    fn address(&mut self, syntax: &Syntax, state: &mut OpState, key: Name) -> Result<Props> {
        let Some(symbol) = self.referenced(syntax, state, key)? else {
            return Ok(self.by_name(syntax, state, Opcode::UNKNOWN));
        };
        state.take(key);
        state.operands.insert(0, self.cx.constant(Type::PTR, Constant::Symbol(symbol)));
        Ok(Props::NONE)
    }

    fn call(&mut self, syntax: &Syntax, state: &mut OpState) -> Result<Props> {
        if !syntax.has(Piece::CalleeType) {
            let props = self.address(syntax, state, Name::CALLEE)?;
            if state.opcode == Opcode::UNKNOWN {
                return Ok(props);
            }
        }
        let Some((_, args)) = state.operands.split_first() else {
            return needs(syntax, state, "a callee");
        };
        let params: super::types::Types = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let mut call = CallProps::plain(self.function_type(&params, &state.results));
        if state.take(Name::NO_INLINE).is_some() {
            state.props.push(NamedAttr::new(Name::NOINLINE, Attr::Unit));
        }
        call.attrs.function = self.cx.dict(&state.props);
        Ok(self.cx.props(PropsData::Call(call)))
    }

    /// Finds which operands a branch in the generic syntax passes to each successor.
    fn split_successor_operands(
        &self,
        syntax: &Syntax,
        state: &mut OpState,
        segments: Option<Attr>,
    ) -> Result<()> {
        let cx = self.cx;
        let segments = segments.and_then(|sizes| cx.as_ints(sizes)).unwrap_or_default();
        let (mut counts, mut own) = (segments.get(1..).unwrap_or_default().to_vec(), 1);
        match syntax.opcode {
            Opcode::JUMP => (counts, own) = (vec![state.operands.len() as i64], 0),
            Opcode::BR => {}
            Opcode::SWITCH if !state.operands.is_empty() => {
                counts.truncate(1);
                let passed =
                    state.take(Name::CASE_OPERAND_SEGMENTS).and_then(|sizes| cx.as_ints(sizes));
                counts.extend(passed.unwrap_or_default());
                let cases = counts.len().saturating_sub(1);
                let values: Option<Vec<_>> = match state.take(Name::CASE_VALUES) {
                    Some(Attr::Const(all))
                        if cx.constant_type(all).and_then(|ty| cx.member_count(ty))
                            == Some(cases as u64) =>
                    {
                        // Only the generic syntax can give the values as a tensor.
                        let ty = cx.constant_type(all).and_then(|ty| cx.as_shaped(ty));
                        state.flags |= Flags::AS_WRITTEN.when(ty.is_some());
                        (0..cases).map(|case| cx.member(all, case as u64)).collect()
                    }
                    None if cases == 0 => Some(Vec::new()),
                    _ => None,
                };
                let Some(values) = values else {
                    return needs(syntax, state, "a value for each case");
                };
                state.operands.insert_many(1, values);
                own += cases;
            }
            _ => return Ok(()),
        }
        let total =
            counts.iter().try_fold(own, |sum, &count| sum.checked_add(count.try_into().ok()?));
        if counts.len() != state.successors.len() || total != Some(state.operands.len()) {
            return needs(syntax, state, "successors and operands as its properties count them");
        }
        state
            .successors
            .iter_mut()
            .zip(counts)
            .for_each(|(successor, count)| successor.1 = count as usize);
        Ok(())
    }
}

fn has_segments(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::BR
            | Opcode::SWITCH
            | Opcode::MEMREF_ALLOC
            | Opcode::MEMREF_ALLOCA
            | Opcode::MEMREF_SUBVIEW
            | Opcode::MEMREF_REINTERPRET_CAST
            | Opcode::SCF_PARALLEL
            | Opcode::SCF_FORALL
            | Opcode::AFFINE_FOR
            | Opcode::AFFINE_LINEARIZE_INDEX
    )
}
