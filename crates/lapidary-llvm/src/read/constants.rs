//! Constants.

use lapidary_ir::{
    ConstExpr, Constant, Context, InlineAsm, Name, Opcode, Props, PropsData, Traits, Type,
    TypeData, Value,
};

use super::cursor::{Id, Parsed, fail};
use super::instructions::opcode_named;
use super::parser::Parser;
use crate::spelling::flag_words;

/// The label of the block `%id`. No name holds a null byte, so a number cannot clash with one.
pub(super) fn block_label(cx: &Context, id: &Id<'_>) -> Name {
    match id {
        Id::Number(number) => cx.name(format!("\0{number}")),
        Id::Name(name) => cx.name(name),
    }
}

/// The type of a `getelementptr` with operands of these types.
pub(super) fn address_type(
    cx: &Context,
    base: Type,
    types: impl IntoIterator<Item = Type>,
) -> Type {
    let shape = types.into_iter().find(|&ty| cx.is_vector(ty));
    shape.map_or(base, |shape| cx.with_scalar_type(shape, cx.scalar_type(base)))
}

/// The type of an op on vectors, from those of its first and last operands.
pub(super) fn vector_op_type(cx: &Context, opcode: Opcode, first: Type, last: Type) -> Type {
    match opcode {
        Opcode::EXTRACTELEMENT => cx.scalar_type(first),
        Opcode::SHUFFLEVECTOR => cx.with_scalar_type(last, cx.scalar_type(first)),
        _ => first,
    }
}

impl Parser<'_, '_> {
    pub(super) fn spell(&self, ty: Type) -> String {
        crate::write::type_to_string(self.cx, ty)
    }

    #[cold]
    pub(super) fn mismatch<T>(
        &self,
        at: usize,
        what: &str,
        actual: Type,
        wanted: Type,
    ) -> Parsed<T> {
        let (actual, wanted) = (self.spell(actual), self.spell(wanted));
        fail(at, format!("{what} has type '{actual}', but '{wanted}' is expected"))
    }

    pub(super) fn type_of(&self, constant: Value) -> Type {
        self.cx.constant_type(constant).unwrap_or(Type::VOID)
    }

    pub(super) fn typed_constant(&mut self) -> Parsed<Value> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Value> {
        match (self.peek(), self.cx.int_width(ty)) {
            (b'0'..=b'9' | b'-', Some(width)) => self.integer(ty, width),
            _ => self.other_constant(ty),
        }
    }

    fn other_constant(&mut self, ty: Type) -> Parsed<Value> {
        let at = self.pos;
        if matches!(ty, Type::LABEL | Type::METADATA) {
            return fail(at, format!("a value of type '{}' cannot stand here", self.spell(ty)));
        }
        let value = match (self.peek(), self.cx.float_kind(ty)) {
            (b'@', _) => self.global_address(ty)?,
            (b'0'..=b'9' | b'-' | b'+', Some(kind)) => return self.float(ty, kind),
            (b'[' | b'{' | b'<', _) => return self.nested(|parser| parser.aggregate(ty)),
            _ => self.keyword_constant(ty)?,
        };
        match self.type_of(value) {
            actual if actual == ty => Ok(value),
            actual => self.mismatch(at, "this constant", actual, ty),
        }
    }

    /// The address of a global; if it is undefined, poison of type `ty`.
    fn global_address(&mut self, ty: Type) -> Parsed<Value> {
        let (at, id) = (self.pos, self.expect_id(b'@', "a global")?);
        Ok(self.scope.globals.get(&id).unwrap_or_else(|| {
            self.findings.note_undefined(at, format!("use of undefined global '@{id}'"));
            self.cx.poison(ty)
        }))
    }

    fn not_of_type<T>(&self, at: usize, ty: Type) -> Parsed<T> {
        fail(at, format!("expected a value of type '{}'", self.spell(ty)))
    }

    fn keyword_constant(&mut self, ty: Type) -> Parsed<Value> {
        let (cx, at, word) = (self.cx, self.pos, self.peek_word());
        if let ([b'u' | b's', b'0', b'x', ..], Some(width)) = (word, cx.int_width(ty)) {
            return self.integer(ty, width);
        }
        if let Some(opcode) = opcode_named(word) {
            return self.nested(|parser| parser.constant_expression(opcode));
        }
        self.advance(word.len());
        let constant = match word {
            b"null" if cx.address_space(ty).is_some() => Constant::Zero,
            b"none" if ty == Type::TOKEN => Constant::Zero,
            b"zeroinitializer" => Constant::Zero,
            b"true" => return Ok(Value::TRUE),
            b"false" => return Ok(Value::FALSE),
            b"undef" => Constant::Undef,
            b"poison" => Constant::Poison,
            b"c" => {
                let bytes = self.string()?;
                let actual = TypeData::Array { element: Type::I8, len: bytes.len() as u64 };
                return Ok(cx.constant(cx.intern_type(actual), Constant::Bytes(bytes.into())));
            }
            b"splat" if cx.is_vector(ty) => {
                let lane = self.nested(|parser| parser.parenthesized(Self::typed_constant))?;
                if self.type_of(lane) != cx.scalar_type(ty) {
                    return self.mismatch(at, "the lane", self.type_of(lane), cx.scalar_type(ty));
                }
                Constant::Splat(lane)
            }
            _ if cx.address_space(ty).is_none() => return self.not_of_type(at, ty),
            b"blockaddress" => self.block_address(ty)?,
            b"dso_local_equivalent" | b"no_cfi" => {
                let address = self.global_address(ty)?;
                let derived = Constant::Derived(cx.name(word), [address].into());
                return Ok(cx.constant(self.type_of(address), derived));
            }
            b"ptrauth" => {
                let parts = self.nested(|parser| parser.constant_list(*b"()"))?;
                if !(2..=5).contains(&parts.len()) || self.type_of(parts[0]) != ty {
                    return fail(at, "'ptrauth' takes a pointer, a key and up to three more parts");
                }
                Constant::Derived(cx.name(word), parts.into())
            }
            _ => return self.not_of_type(at, ty),
        };
        Ok(cx.constant(ty, constant))
    }

    fn block_address(&mut self, ty: Type) -> Parsed<Constant> {
        self.expect(b'(')?;
        let function = self.global_address(ty)?;
        self.expect(b',')?;
        let (at, block) = (self.pos, self.expect_id(b'%', "a block")?);
        self.expect(b')')?;
        let Some(symbol) = self.cx.as_symbol(function) else { return Ok(Constant::Poison) };
        let label = block_label(self.cx, &block);
        self.findings.block_addresses.push((symbol, label, at));
        Ok(Constant::BlockAddress(symbol, label))
    }

    /// What follows `asm`.
    pub(super) fn inline_asm(&mut self) -> Parsed<Value> {
        let [side_effects, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string_name()?;
        self.expect(b',')?;
        let constraints = self.string_name()?;
        let asm = InlineAsm { text, constraints, side_effects, align_stack, intel_dialect, unwind };
        Ok(self.cx.constant(Type::PTR, Constant::InlineAsm(asm)))
    }

    fn constant_list(&mut self, brackets: [u8; 2]) -> Parsed<Vec<Value>> {
        let mut values = Vec::new();
        self.list(brackets, |parser| parser.typed_constant().map(|value| values.push(value)))?;
        Ok(values)
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Value> {
        let (cx, start) = (self.cx, self.pos);
        let (brackets, packed) = match (self.peek(), cx.type_data(ty), cx.struct_type(ty)) {
            (b'[', TypeData::Array { .. }, _) => (*b"[]", false),
            (b'<', TypeData::Vector { scalable: false, .. }, _) => (*b"<>", false),
            (b'{', _, Some(members)) if !members.packed => (*b"{}", false),
            (b'<', _, Some(members)) if members.packed => (*b"{}", self.eat(b'<')),
            _ => return self.not_of_type(start, ty),
        };
        let count = cx.member_count(ty).unwrap_or(0);
        let miscounted = || fail(start, format!("this constant's type has {count} members"));
        let mut members = Vec::new();
        self.list(brackets, |parser| {
            let (at, stated) = (parser.pos, parser.ty()?);
            match cx.member_type(ty, members.len() as u64) {
                None => miscounted(),
                Some(wanted) if wanted != stated => {
                    parser.mismatch(at, "this member", stated, wanted)
                }
                Some(_) => parser.constant(stated).map(|member| members.push(member)),
            }
        })?;
        if packed {
            self.expect(b'>')?;
        }
        if members.len() as u64 != count {
            miscounted()?;
        }
        // LLVM reads `[]` as `poison`.
        Ok(if brackets == *b"[]" && count == 0 {
            cx.poison(ty)
        } else {
            cx.aggregate(ty, &members)
        })
    }

    /// An op on constants, from its keyword on.
    pub(super) fn constant_expression(&mut self, opcode: Opcode) -> Parsed<Value> {
        use Opcode as O;
        let (cx, at, word) = (self.cx, self.pos, self.word());
        let flags = self.flags(flag_words(opcode));
        let (mut props, mut in_range) = (Props::NONE, None);
        let (ty, operands) = match opcode {
            O::GEP => {
                if self.eat_word("inrange") {
                    in_range = Some(self.parenthesized(Self::offset_range)?);
                }
                self.expect(b'(')?;
                props = cx.props(PropsData::Type(self.ty()?));
                self.expect(b',')?;
                let mut operands = vec![self.typed_constant()?];
                while self.continue_list(b')')? {
                    operands.push(self.typed_constant()?);
                }
                let types = operands.iter().map(|&operand| self.type_of(operand));
                (address_type(cx, self.type_of(operands[0]), types), operands)
            }
            O::TRUNC | O::PTRTOINT | O::PTRTOADDR | O::INTTOPTR | O::BITCAST | O::ADDRSPACECAST => {
                self.parenthesized(|parser| {
                    let operand = parser.typed_constant()?;
                    parser.expect_word("to")?;
                    Ok((parser.ty()?, vec![operand]))
                })?
            }
            O::ADD
            | O::SUB
            | O::MUL
            | O::XOR
            | O::EXTRACTELEMENT
            | O::INSERTELEMENT
            | O::SHUFFLEVECTOR => {
                let operands = self.constant_list(*b"()")?;
                let [first, .., last] = operands[..] else {
                    return fail(at, "this expression has too few operands");
                };
                (vector_op_type(cx, opcode, self.type_of(first), self.type_of(last)), operands)
            }
            _ if cx.registry().info(opcode).traits.contains(Traits::LANEWISE) => {
                let word = word.escape_ascii();
                return fail(at, format!("'{word}' is no longer a constant expression in LLVM"));
            }
            _ => return fail(at, "expected a value"),
        };
        let expr = ConstExpr { opcode, flags, props, operands: operands.into(), in_range };
        Ok(cx.constant(ty, Constant::Expr(Box::new(expr))))
    }

    fn offset_range(&mut self) -> Parsed<(i64, i64)> {
        let bound = |parser: &mut Self| {
            let value = parser.integer(Type::I64, 64)?;
            Parsed::Ok(parser.cx.as_u64(value).unwrap_or(0) as i64)
        };
        let start = bound(self)?;
        self.expect(b',')?;
        Ok((start, bound(self)?))
    }
}
