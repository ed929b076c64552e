//! Types, attributes and locations as text.

use std::ops::Range;

use lapidary_ir::dialects::{
    AffineExpr, AffineExprData, AffineMap, AffineOperator, Alias, DYNAMIC, Location, MlirAttr,
    MlirType, ShapeKind, ShapedType,
};
use lapidary_ir::{Attr, Constant, Context, Md, Name, NamedAttr, Type, TypeData, Value};
use rustc_hash::FxHashMap;

use crate::syntax::{is_word_byte, starts_word};
use crate::{embed, float};

/// The name that is written in place of each attribute or type that has one.
pub(super) type AliasNames = FxHashMap<Attr, Name>;

pub(super) struct Text<'a> {
    pub cx: &'a Context,
    pub bytes: Vec<u8>,
    aliases: &'a AliasNames,
    /// Where in `bytes` each type was written before.
    written_types: FxHashMap<Type, Range<usize>>,
    /// Whether something was met that MLIR's dialects cannot say.
    pub is_unspellable: bool,
    /// The length past which nothing is spelled out. Without its aliases, a type may be vast.
    room: usize,
}

/// A type, for a message.
pub(crate) fn type_text(cx: &Context, ty: Type) -> String {
    const ROOM: usize = 400;
    let aliases = AliasNames::default();
    let mut text = Text { room: ROOM, ..Text::new(cx, &aliases) };
    if text.ty(ty).bytes.len() > ROOM {
        text.truncate(ROOM);
        text.put("...");
    }
    String::from_utf8_lossy(&text.bytes).into_owned()
}

/// Writes the definitions of aliases, each in terms of those before it.
pub(super) fn define_aliases(
    cx: &Context,
    aliases: impl Iterator<Item = Alias>,
) -> (Vec<u8>, AliasNames) {
    let (mut bytes, mut names) = (Vec::new(), AliasNames::default());
    for Alias { name, value, .. } in aliases {
        let mut text = Text { bytes, ..Text::new(cx, &names) };
        text.name(name).put(" = ").attr(value).put("\n");
        bytes = text.bytes;
        let is_large = match value {
            Attr::Type(ty) => {
                cx.bytes(name).starts_with(b"!")
                    && cx.int_width(ty).is_none()
                    && cx.float_kind(ty).is_none()
            }
            Attr::Const(constant) => cx.constant_type(constant).is_some_and(|ty| cx.is_vector(ty)),
            other => matches!(other, Attr::List(_) | Attr::Dict(_) | Attr::Mlir(_)),
        };
        if is_large {
            names.entry(value).or_insert(name);
        }
    }
    (bytes, names)
}

/// How tightly an affine expression must bind where it stands.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Binding {
    Sum,
    Product,
    Factor,
}

impl<'a> Text<'a> {
    pub fn new(cx: &'a Context, aliases: &'a AliasNames) -> Self {
        Self {
            cx,
            bytes: Vec::new(),
            aliases,
            written_types: FxHashMap::default(),
            is_unspellable: false,
            room: usize::MAX,
        }
    }

    #[inline]
    pub fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.bytes.extend_from_slice(text.as_ref());
        self
    }

    /// A space, unless there is one or a bracket was just opened.
    #[inline]
    pub fn space(&mut self) -> &mut Self {
        if !matches!(self.bytes.last(), Some(b' ' | b'(' | b'[')) {
            self.bytes.push(b' ');
        }
        self
    }

    pub fn truncate(&mut self, len: usize) {
        self.bytes.truncate(len);
        self.written_types.clear();
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    #[inline]
    pub fn name(&mut self, name: Name) -> &mut Self {
        self.put(self.cx.bytes(name))
    }

    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, each) in items.into_iter().enumerate() {
            item(if index > 0 { self.put(", ") } else { self }, each);
        }
        self
    }

    pub fn string(&mut self, text: &[u8]) -> &mut Self {
        self.put("\"");
        for &byte in text {
            match byte {
                b'\\' => self.put("\\\\"),
                b' '..=b'~' if byte != b'"' => self.put([byte]),
                _ => self.put(format!("\\{byte:02X}")),
            };
        }
        self.put("\"")
    }

    fn key(&mut self, key: Name) -> &mut Self {
        let text = self.cx.bytes(key);
        let is_bare = text.first().is_some_and(|&first| starts_word(first))
            && text.iter().all(|&byte| is_word_byte(byte));
        if is_bare { self.put(text) } else { self.string(text) }
    }

    pub fn symbol(&mut self, name: Name) -> &mut Self {
        self.put("@").key(name)
    }

    fn size(&mut self, size: i64) -> &mut Self {
        if size == DYNAMIC { self.put("?") } else { self.number(size) }
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::INDEX => self.put("index"),
            Type::I32 => self.put("i32"),
            Type::F32 => self.put("f32"),
            _ => self.other_type(ty),
        }
    }

    fn other_type(&mut self, ty: Type) -> &mut Self {
        if self.bytes.len() > self.room {
            return self;
        }
        if let Some(earlier) = self.written_types.get(&ty) {
            self.bytes.extend_from_within(earlier.clone());
            return self;
        }
        let start = self.bytes.len();
        match self.aliases.get(&Attr::Type(ty)) {
            Some(&alias) => self.name(alias),
            None => self.spell_type(ty),
        };
        self.written_types.insert(ty, start..self.bytes.len());
        self
    }

    fn spell_type(&mut self, ty: Type) -> &mut Self {
        let cx = self.cx;
        let float_name =
            |kind| float::KINDS.iter().find(|known| known.1 == kind).map(|known| known.0);
        let is_lane = |element| {
            cx.int_width(element).is_some()
                || cx.float_kind(element).and_then(float_name).is_some()
                || matches!(cx.type_data(element), TypeData::Mlir(_))
        };
        match cx.type_data(ty) {
            TypeData::Int(bits) => self.put("i").number(*bits),
            TypeData::Index => self.put("index"),
            TypeData::Float(kind) if let Some(name) = float_name(*kind) => self.put(name),
            &TypeData::Vector { element, len, scalable } if is_lane(element) => {
                let [open, close] = if scalable { ["vector<[", "]x"] } else { ["vector<", "x"] };
                self.put(open).number(len).put(close).ty(element).put(">")
            }
            TypeData::Function(function) if !function.variadic => {
                self.signature(function.params.iter().copied(), &function.results)
            }
            TypeData::Mlir(MlirType::Signed(bits)) => self.put("si").number(*bits),
            TypeData::Mlir(MlirType::Unsigned(bits)) => self.put("ui").number(*bits),
            TypeData::Mlir(MlirType::Float(text) | MlirType::Opaque(text)) => self.name(*text),
            TypeData::Mlir(MlirType::Complex(part)) => self.put("complex<").ty(*part).put(">"),
            TypeData::Mlir(MlirType::Tuple(members)) => {
                self.put("tuple<").types(members.iter().copied()).put(">")
            }
            TypeData::Mlir(MlirType::None) => self.put("none"),
            TypeData::Mlir(MlirType::Shaped(shaped)) => self.shaped(shaped),
            _ => {
                let (kind, params) = embed::type_parts(cx, ty);
                self.put("!").put(embed::PREFIX).name(kind);
                if params.is_empty() {
                    self
                } else {
                    self.put("<").list(params, Self::item).put(">")
                }
            }
        }
    }

    fn shaped(&mut self, shaped: &ShapedType) -> &mut Self {
        self.put(match shaped.kind {
            ShapeKind::Vector => "vector<",
            ShapeKind::Tensor => "tensor<",
            ShapeKind::MemRef => "memref<",
        });
        for (dim, &size) in shaped.dims.iter().enumerate() {
            let is_scalable = shaped.scalable.binary_search(&(dim as u32)).is_ok();
            if is_scalable {
                self.put("[").size(size).put("]x")
            } else {
                self.size(size).put("x")
            };
        }
        self.put(if shaped.ranked { "" } else { "*x" }).ty(shaped.element);
        for attr in shaped.layout.into_iter().chain(shaped.space) {
            self.put(", ").item(attr);
        }
        self.put(">")
    }

    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, Self::ty)
    }

    pub fn result_types(&mut self, results: &[Type]) -> &mut Self {
        match *results {
            [only] if self.cx.function_type(only).is_none() => self.ty(only),
            _ => self.put("(").types(results.iter().copied()).put(")"),
        }
    }

    pub fn signature(
        &mut self,
        params: impl IntoIterator<Item = Type>,
        results: &[Type],
    ) -> &mut Self {
        self.put("(").types(params).put(") -> ").result_types(results)
    }

    pub fn attr(&mut self, attr: Attr) -> &mut Self {
        if let Some(&alias) = self.aliases.get(&attr) {
            return self.name(alias);
        }
        let ty = self.untyped_attr(attr);
        if let Some(ty) = ty { self.put(" : ").ty(ty) } else { self }
    }

    /// An attribute in a list, where an `i64` needs no type.
    fn item(&mut self, attr: Attr) -> &mut Self {
        match (attr, self.cx.as_number(attr)) {
            (Attr::Const(value), Some(number))
                if self.cx.constant_type(value) == Some(Type::I64) =>
            {
                self.number(number)
            }
            _ => self.attr(attr),
        }
    }

    /// Writes an attribute, and returns the type that must follow it.
    pub fn untyped_attr(&mut self, attr: Attr) -> Option<Type> {
        let cx = self.cx;
        match (attr, cx.as_mlir_attr(attr)) {
            _ if self.bytes.len() > self.room => return None,
            (Attr::Const(value), _) => return self.constant(value),
            (_, Some(&MlirAttr::Opaque(text, ty))) => {
                self.name(text);
                return ty;
            }
            (Attr::Unit, _) => self.put("unit"),
            (Attr::String(text), _) => self.string(cx.bytes(text)),
            (Attr::Type(ty), _) => self.ty(ty),
            (Attr::List(list), _) => {
                self.put("[").list(cx.items(list).iter().copied(), Self::item).put("]")
            }
            (Attr::Dict(dict), _) => self.dict(cx.entries(dict)),
            (_, Some(MlirAttr::Map(map))) => self.put("affine_map<").bare_map(map).put(">"),
            (_, Some(MlirAttr::Set(set))) => {
                let constraints = set.constraints.results.iter().zip(&set.is_equality);
                self.put("affine_set<").declarations(&set.constraints).put(" : (");
                self.list(constraints, |text, (&expr, &is_equality)| {
                    text.declared_expr(expr).put(if is_equality { " == 0" } else { " >= 0" })
                });
                self.put(")>")
            }
            (_, Some(MlirAttr::Strided(layout))) => {
                self.put("strided<[").list(layout.strides.iter().copied(), Self::size).put("]");
                if layout.offset == 0 {
                    self.put(">")
                } else {
                    self.put(", offset: ").size(layout.offset).put(">")
                }
            }
            (_, Some(MlirAttr::Ints(ty, numbers))) => {
                self.put("array<").ty(*ty).put(if numbers.is_empty() { "" } else { ": " });
                self.list(numbers.iter().copied(), Self::number).put(">")
            }
            (_, Some(MlirAttr::SymbolRef(path))) => {
                for (index, &name) in path.iter().enumerate() {
                    self.put(if index > 0 { "::" } else { "" }).symbol(name);
                }
                self
            }
            (_, Some(MlirAttr::Location(location))) => {
                self.put("loc(").spell_location(*location).put(")")
            }
            _ => self.unspellable(),
        };
        None
    }

    pub fn unspellable(&mut self) -> &mut Self {
        self.is_unspellable = true;
        self
    }

    pub fn dict<'e>(&mut self, entries: impl IntoIterator<Item = &'e NamedAttr>) -> &mut Self {
        self.put("{").list(entries, |text, entry| match entry.value {
            Attr::Unit => text.key(entry.key),
            value => text.key(entry.key).put(" = ").attr(value),
        });
        self.put("}")
    }

    fn constant(&mut self, value: Value) -> Option<Type> {
        let (cx, ty) = (self.cx, self.cx.constant_type(value)?);
        let dims: &[i64] = match (cx.as_constant(value), cx.type_data(ty)) {
            (Some(&Constant::Opaque(attr)), _) => return self.untyped_attr(attr),
            _ if !cx.is_vector(ty) => {
                self.scalar(value, ty);
                return (ty != Type::I1).then_some(ty);
            }
            (_, &TypeData::Vector { len, .. }) => &[len.into()],
            _ => cx.as_shaped(ty).map_or(&[][..], |shaped| &shaped.dims),
        };
        self.put("dense<");
        match cx.as_constant(value) {
            _ if dims.contains(&0) => self.put(""),
            Some(Constant::Bytes(bytes)) => {
                let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
                let digits = bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]);
                self.put("\"0x").bytes.extend(digits);
                self.put("\"")
            }
            Some(Constant::Aggregate(members)) => self.rows(members, dims, cx.scalar_type(ty)),
            _ => self.scalar(cx.lane_value(value), cx.scalar_type(ty)),
        };
        self.put(">");
        Some(ty)
    }

    fn rows(&mut self, members: &[Value], dims: &[i64], element: Type) -> &mut Self {
        let Some((&size, inner)) = dims.split_first() else {
            return self.scalar(members[0], element);
        };
        let rows = members.chunks((members.len() / size as usize).max(1));
        self.put("[").list(rows, |text, row| text.rows(row, inner, element)).put("]")
    }

    /// A number. Zero stands for one that is undefined.
    fn scalar(&mut self, value: Value, ty: Type) -> &mut Self {
        let cx = self.cx;
        let value = if cx.is_undef_or_poison(value) { cx.zero(ty) } else { value };
        match (cx.as_int(value), cx.as_constant(value), cx.float_kind(ty)) {
            (Some(bit), ..) if ty == Type::I1 => {
                self.put(if bit.is_zero() { "false" } else { "true" })
            }
            (Some(int), ..)
                if matches!(cx.type_data(ty), TypeData::Mlir(MlirType::Unsigned(_))) =>
            {
                self.number(int.unsigned())
            }
            (Some(int), ..) => self.number(int.signed()),
            (_, Some(&Constant::Float(bits)), Some(kind)) => self.put(float::literal(bits, kind)),
            (_, Some(Constant::WideInt(digits)), _) => match **digits {
                [] => self.put("0"),
                [only] => self.number(only),
                [ref lower @ .., top] => {
                    lower.iter().rev().fold(self.put(format!("0x{top:X}")), |text, digit| {
                        text.put(format!("{digit:016X}"))
                    })
                }
            },
            _ => self.unspellable(),
        }
    }

    fn declarations(&mut self, map: &AffineMap) -> &mut Self {
        self.put("(").list(0..map.dims, |text, dim| text.put("d").number(dim)).put(")");
        if map.symbols > 0 {
            self.put("[")
                .list(0..map.symbols, |text, symbol| text.put("s").number(symbol))
                .put("]");
        }
        self
    }

    pub fn bare_map(&mut self, map: &AffineMap) -> &mut Self {
        self.declarations(map)
            .put(" -> (")
            .list(map.results.iter().copied(), Self::declared_expr)
            .put(")")
    }

    fn declared_expr(&mut self, expr: AffineExpr) -> &mut Self {
        self.affine_expr(expr, Binding::Sum, &|text, is_symbol, position| {
            text.put(if is_symbol { "s" } else { "d" }).number(position);
        })
    }

    /// An expression that reads back as the same tree. `input` writes a dimension or a symbol.
    pub fn affine_expr(
        &mut self,
        expr: AffineExpr,
        needed: Binding,
        input: &impl Fn(&mut Self, bool, u32),
    ) -> &mut Self {
        use AffineExprData::{Binary, Const, Dim, Symbol};
        let cx = self.cx;
        let negated = |expr| match cx.affine_expr_data(expr) {
            Binary(AffineOperator::Mul, inner, by) if cx.affine_expr_data(by) == Const(-1) => {
                Some(inner)
            }
            Const(value @ ..0) => Some(cx.affine_expr(Const(value.checked_neg()?))),
            _ => None,
        };
        let (operator, left, right) = match cx.affine_expr_data(expr) {
            Const(value) => return self.number(value),
            leaf @ (Dim(position) | Symbol(position)) => {
                input(self, leaf == Symbol(position), position);
                return self;
            }
            Binary(operator, left, right) => (operator, left, right),
        };
        if let Some(inner) =
            negated(expr).filter(|&inner| !matches!(cx.affine_expr_data(inner), Binary(..)))
        {
            return self.put("-").affine_expr(inner, Binding::Factor, input);
        }
        let (text, right) = match (operator, negated(right)) {
            (AffineOperator::Add, Some(subtracted)) => (" - ", subtracted),
            (AffineOperator::Add, _) => (" + ", right),
            (AffineOperator::Mul, _) => (" * ", right),
            (AffineOperator::Mod, _) => (" mod ", right),
            (AffineOperator::FloorDiv, _) => (" floordiv ", right),
            (AffineOperator::CeilDiv, _) => (" ceildiv ", right),
        };
        let (own, tighter) = match operator {
            AffineOperator::Add => (Binding::Sum, Binding::Product),
            _ => (Binding::Product, Binding::Factor),
        };
        let [open, close] = if own < needed { ["(", ")"] } else { ["", ""] };
        self.put(open)
            .affine_expr(left, own, input)
            .put(text)
            .affine_expr(right, tighter, input)
            .put(close)
    }

    pub fn location(&mut self, location: Md) -> &mut Self {
        let alias = (!self.aliases.is_empty())
            .then(|| self.aliases.get(&self.cx.mlir_attr(MlirAttr::Location(location))));
        if let Some(&alias) = alias.flatten() {
            self.name(alias)
        } else {
            self.spell_location(location)
        }
    }

    fn spell_location(&mut self, location: Md) -> &mut Self {
        let cx = self.cx;
        match cx.as_location(location).unwrap_or(Location::Unknown) {
            _ if self.bytes.len() > self.room => self,
            Location::Unknown => self.put("unknown"),
            Location::File(file, numbers) => {
                let marks = [":", ":", if numbers.len() == 3 { " to :" } else { " to " }, ":"];
                let text = self.string(cx.bytes(file));
                marks
                    .iter()
                    .zip(numbers)
                    .fold(text, |text, (mark, number)| text.put(mark).number(number))
            }
            Location::Named(name, None) => self.string(cx.bytes(name)),
            Location::Named(name, Some(inner)) => {
                self.string(cx.bytes(name)).put("(").location(inner).put(")")
            }
            Location::CallSite(callee, caller) => {
                self.put("callsite(").location(callee).put(" at ").location(caller).put(")")
            }
            Location::Fused(note, members) => {
                self.put("fused");
                if let Some(note) = note {
                    self.put("<").attr(note).put(">");
                }
                self.put("[").list(members, Self::location).put("]")
            }
        }
    }
}
