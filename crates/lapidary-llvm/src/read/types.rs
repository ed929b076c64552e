//! Types.

use lapidary_ir::{
    Attr, AttrList, Context, FunctionType, MAX_NESTING, StructType, Table, Type, TypeData,
};

use super::cursor::{Id, Parsed, fail, fault};
use super::parser::{Parser, too_deep};
use crate::spelling::{AMX_TYPE, FLOATS, TARGET_TYPE, is_keyword_byte};

const MAX_INT_WIDTH: u64 = 1 << 23;

/// A name for anything but a structure is spelled out at each use, and may double with each line.
const MAX_ALIAS_PARTS: u32 = 1 << 16;

/// The structure that `%id` names.
pub(super) fn named_type(cx: &Context, id: &Id<'_>) -> Type {
    let (name, numbered) = match id {
        Id::Number(number) => (cx.name(number.to_string()), true),
        Id::Name(name) => (cx.name(name), false),
    };
    cx.intern_type(TypeData::Named { name, numbered })
}

impl Parser<'_, '_> {
    /// Any type, `void` and function types included.
    #[inline(always)]
    pub(super) fn any_type(&mut self) -> Parsed<Type> {
        let common = match *self.rest() {
            [b'p', b't', b'r', b' ', b'%' | b'@', ..] => Some((Type::PTR, 4)),
            [b'p', b't', b'r', b',', ..] => Some((Type::PTR, 3)),
            [b'i', b'3', b'2', b',', ..] => Some((Type::I32, 3)),
            [b'i', b'3', b'2', b' ', b'%' | b'0'..=b'9', ..] => Some((Type::I32, 4)),
            [b'i', b'6', b'4', b' ', b'%' | b'0'..=b'9', ..] => Some((Type::I64, 4)),
            _ => None,
        };
        let Some((ty, len)) = common else { return self.uncommon_type() };
        self.pos += len;
        Ok(ty)
    }

    fn uncommon_type(&mut self) -> Parsed<Type> {
        let start = self.pos;
        let mut ty = self.base_type()?;
        if self.peek() == b'(' {
            ty = self.nested(|parser| parser.function_type(ty, start))?;
        }
        if self.peek() == b'*' || self.at_word("addrspace") {
            let error = fault(start, "typed pointers, which LLVM 17 removed, are not supported");
            let remedy = "write 'ptr' in their place, or upgrade the file with 'opt -S'";
            return Err(Box::new(error.with_help(remedy)));
        }
        Ok(ty)
    }

    /// The type of a value.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let (at, ty) = (self.pos, self.any_type()?);
        if matches!(ty, Type::PTR | Type::I32 | Type::I64) {
            Ok(ty)
        } else {
            self.first_class(ty, at)
        }
    }

    fn first_class(&self, ty: Type, at: usize) -> Parsed<Type> {
        match self.cx.type_data(ty) {
            TypeData::Void => fail(at, "only a function's result can be 'void'"),
            TypeData::Function(_) => fail(at, "a value cannot have a function's type"),
            _ => Ok(ty),
        }
    }

    /// Checks the type of a function's result.
    pub(super) fn returnable(&self, ty: Type, at: usize) -> Parsed<Type> {
        match self.cx.type_data(ty) {
            TypeData::Function(_) | TypeData::Label | TypeData::Metadata => {
                fail(at, "a function cannot return this type")
            }
            _ => Ok(ty),
        }
    }

    fn base_type(&mut self) -> Parsed<Type> {
        let start = self.pos;
        match self.peek() {
            b'%' => return self.type_reference(),
            b'[' | b'<' | b'{' => return self.nested(Self::composite_type),
            b'i' => {
                if let Some((width, len)) = self.short_number(1)
                    && !is_keyword_byte(self.byte(len))
                {
                    if !(1..=MAX_INT_WIDTH).contains(&width) {
                        return fail(start, format!("an integer has 1 to {MAX_INT_WIDTH} bits"));
                    }
                    self.advance(len);
                    return Ok(self.cx.int_type(width as u32));
                }
            }
            _ => {}
        }
        let data = match self.word() {
            b"ptr" => return Ok(self.cx.ptr_type(self.address_space()?.unwrap_or(0))),
            b"void" => return Ok(Type::VOID),
            b"double" => return Ok(Type::F64),
            b"float" => return Ok(Type::F32),
            b"label" => return Ok(Type::LABEL),
            b"metadata" => return Ok(Type::METADATA),
            b"token" => return Ok(Type::TOKEN),
            b"target" => self.nested(Self::target_type)?,
            b"x86_amx" => {
                TypeData::Dialect { name: self.cx.name(AMX_TYPE), params: AttrList::EMPTY }
            }
            b"x86_mmx" => TypeData::Vector { element: Type::I64, len: 1, scalable: false },
            _ => {
                self.pos = start;
                TypeData::Float(self.expect_any(FLOATS, "a type")?)
            }
        };
        Ok(self.cx.intern_type(data))
    }

    fn type_reference(&mut self) -> Parsed<Type> {
        let (at, id) = (self.pos, self.id()?);
        match self.scope.types.get(&id) {
            Some((_, depth)) if self.depth + depth > MAX_NESTING => too_deep(at),
            Some((ty, _)) => Ok(ty),
            None => fail(at, format!("use of undefined type '%{id}'")),
        }
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(Self::address_space_number).map(Some)
    }

    fn address_space_number(&mut self) -> Parsed<u32> {
        let (at, layout) = (self.pos, self.cx.data_layout());
        if self.peek() == b'"' {
            return match &*self.string()? {
                b"A" => Ok(layout.alloca_space),
                b"G" => Ok(layout.global_space),
                b"P" => Ok(layout.program_space),
                _ => fail(at, "expected an address space: a number, \"A\", \"G\" or \"P\""),
            };
        }
        let space = self.number()?;
        if space < 1 << 24 { Ok(space) } else { fail(at, "an address space has at most 24 bits") }
    }

    fn composite_type(&mut self) -> Parsed<Type> {
        if let Some(members) = self.struct_members()? {
            return Ok(self.cx.intern_type(TypeData::Struct(members)));
        }
        if self.eat(b'[') {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(b']')?;
            return Ok(self.cx.intern_type(TypeData::Array { element, len }));
        }
        self.expect(b'<')?;
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (at, len) = (self.pos, self.number()?);
        if len == 0 {
            return fail(at, "a vector needs at least one lane");
        }
        self.expect_word("x")?;
        let (at, element) = (self.pos, self.ty()?);
        use TypeData::{Dialect, Float, Int, Ptr};
        if !matches!(self.cx.type_data(element), Int(_) | Float(_) | Ptr(_) | Dialect { .. }) {
            return fail(at, "a vector holds integers, floating-point numbers or pointers");
        }
        self.expect(b'>')?;
        Ok(self.cx.intern_type(TypeData::Vector { element, len, scalable }))
    }

    fn member_type(&mut self) -> Parsed<Type> {
        let (at, ty) = (self.pos, self.ty()?);
        match ty {
            Type::LABEL | Type::METADATA | Type::TOKEN => {
                fail(at, "an array or a structure cannot hold this type")
            }
            _ => Ok(ty),
        }
    }

    /// Whether `{` or `<{` comes next.
    fn at_struct(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat(b'<');
        ahead.peek() == b'{'
    }

    pub(super) fn struct_members(&mut self) -> Parsed<Option<StructType>> {
        if !self.at_struct() {
            return Ok(None);
        }
        let (packed, mut fields) = (self.eat(b'<'), Vec::new());
        self.list(*b"{}", |parser| parser.member_type().map(|field| fields.push(field)))?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Some(StructType { fields: fields.into(), packed }))
    }

    fn function_type(&mut self, result: Type, at: usize) -> Parsed<Type> {
        self.returnable(result, at)?;
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(*b"()", |parser| {
            if variadic {
                return parser.expected("')' after '...'");
            }
            variadic = parser.eat_ellipsis();
            if variadic { Ok(()) } else { parser.ty().map(|param| params.push(param)) }
        })?;
        Ok(self.signature(&params, result, variadic))
    }

    pub(super) fn signature(&self, params: &[Type], result: Type, variadic: bool) -> Type {
        let results = (result != Type::VOID).then_some(result).into_iter().collect();
        let signature = FunctionType { params: params.into(), results, variadic };
        self.cx.intern_type(TypeData::Function(signature))
    }

    fn target_type(&mut self) -> Parsed<TypeData> {
        self.expect(b'(')?;
        let mut params = vec![Attr::String(self.string_name()?)];
        while self.continue_list(b')')? {
            params.push(match self.peek() {
                b'0'..=b'9' => Attr::Int(self.number::<u32>()?.into()),
                _ => Attr::Type(self.any_type()?),
            });
        }
        let (name, params) = (self.cx.name(TARGET_TYPE), self.cx.attr_list(&params));
        Ok(TypeData::Dialect { name, params })
    }
}

/// Measures how deeply types nest, through named structures too, without recursing.
#[derive(Default)]
pub(super) struct Depths(Table<Type, Depth>);

#[derive(Clone, Copy, Default)]
enum Depth {
    #[default]
    Unknown,
    Open,
    /// With the number of types in its text.
    Known(usize, u32),
}

fn parts(cx: &Context, ty: Type) -> Vec<Type> {
    let as_type = |param: &Attr| if let Attr::Type(ty) = *param { Some(ty) } else { None };
    match cx.type_data(ty) {
        TypeData::Array { element, .. } | TypeData::Vector { element, .. } => vec![*element],
        TypeData::Function(function) => [&*function.params, &*function.results].concat(),
        TypeData::Dialect { params, .. } => cx.items(*params).iter().filter_map(as_type).collect(),
        _ => cx.struct_type(ty).map_or(Vec::new(), |members| members.fields.to_vec()),
    }
}

impl Depths {
    /// The depth of `root`, which is defined at `at`.
    pub(super) fn measure(&mut self, cx: &Context, root: Type, at: usize) -> Parsed<usize> {
        let mut stack = vec![(root, false)];
        while let Some((ty, parts_known)) = stack.pop() {
            match self.0[ty] {
                Depth::Unknown => {
                    self.0[ty] = Depth::Open;
                    stack.push((ty, true));
                    stack.extend(parts(cx, ty).into_iter().map(|part| (part, false)));
                }
                Depth::Open if parts_known => {
                    let (mut depth, mut size) = (0, 1u32);
                    for (inner, count) in parts(cx, ty).into_iter().map(|part| self.known(part)) {
                        (depth, size) = (depth.max(inner + 1), size.saturating_add(count));
                    }
                    let is_named = matches!(cx.type_data(ty), TypeData::Named { .. });
                    self.0[ty] = Depth::Known(depth, if is_named { 1 } else { size });
                }
                Depth::Open => return fail(at, "a structure cannot contain itself"),
                Depth::Known(..) => {}
            }
        }
        match self.known(root) {
            (depth, _) if depth > MAX_NESTING => too_deep(at),
            (depth, ..=MAX_ALIAS_PARTS) => Ok(depth),
            _ => fail(at, format!("this alias stands for more than {MAX_ALIAS_PARTS} types")),
        }
    }

    pub(super) fn has_met(&self, ty: Type) -> bool {
        !matches!(self.0[ty], Depth::Unknown)
    }

    fn known(&self, ty: Type) -> (usize, u32) {
        if let Depth::Known(depth, size) = self.0[ty] { (depth, size) } else { (0, 1) }
    }
}
