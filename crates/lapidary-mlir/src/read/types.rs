//! Types.

use lapidary_ir::dialects::{DYNAMIC, MlirAttr, MlirType, ShapeKind, ShapedType};
use lapidary_ir::{Attr, FunctionType, Type, TypeData};
use smallvec::SmallVec;

use super::tokens::{fault, shown};
use super::{Parser, Result};
use crate::syntax::ROUND;
use crate::{embed, float};

pub(super) type Types = SmallVec<[Type; 4]>;

const MAX_INT_WIDTH: u32 = (1 << 24) - 1;
/// The longest text by which a shaped type is remembered.
const REMEMBERED_LEN: usize = 200;

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let word = self.peek_word();
        let common = match word {
            b"index" => Type::INDEX,
            b"i1" => Type::I1,
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"f32" => Type::F32,
            b"f64" => Type::F64,
            _ => return self.remembered_type(word),
        };
        self.go_to(self.pos + word.len());
        Ok(common)
    }

    /// A module uses a few shaped types over and over, so each is built once for its text.
    fn remembered_type(&mut self, word: &'a [u8]) -> Result<Type> {
        let text = self.simple_type_text(word);
        if let Some(text) = text
            && let Some(&(ty, levels)) = self.known_types.get(text)
        {
            self.reach(levels, self.pos)?;
            self.go_to(self.pos + text.len());
            return Ok(ty);
        }
        let (start, deepest) = (self.pos, std::mem::take(&mut self.deepest));
        let ty = self.nested(|parser| parser.new_type(word))?;
        let levels = self.deepest - self.depth;
        self.deepest = self.deepest.max(deepest);
        let text = text.filter(|text| start + text.len() == self.token_end);
        self.known_types.extend(text.map(|text| (text, (ty, levels))));
        Ok(ty)
    }

    /// What looks like the whole text of a shaped type.
    fn simple_type_text(&self, word: &[u8]) -> Option<&'a [u8]> {
        if !matches!(word, b"memref" | b"tensor" | b"vector") {
            return None;
        }
        let (rest, mut depth) = (&self.source[self.pos..], 0);
        for (index, &byte) in rest.iter().enumerate().take(REMEMBERED_LEN).skip(word.len()) {
            match byte {
                b'<' => depth += 1,
                b'>' if rest[index - 1] == b'-' => {}
                b'>' if depth == 1 => return Some(&rest[..=index]),
                b'>' => depth -= 1,
                _ => {}
            }
        }
        None
    }

    fn new_type(&mut self, word: &[u8]) -> Result<Type> {
        let (at, cx) = (self.pos, self.cx);
        match self.peek() {
            b'(' => {
                let (params, results) = self.signature()?;
                return Ok(self.function_type(&params, &results));
            }
            b'!' => return self.dialect_type(),
            _ => self.word("a type")?,
        };
        let width = |digits: &[u8]| match str::from_utf8(digits).map(str::parse) {
            Ok(Ok(bits)) if bits <= MAX_INT_WIDTH => Ok(bits),
            _ => fault(at, format!("an integer type has at most {MAX_INT_WIDTH} bits")),
        };
        let is_number = |digits: &[u8]| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
        let ty = match word {
            b"memref" => return self.shaped_type(ShapeKind::MemRef),
            b"tensor" => return self.shaped_type(ShapeKind::Tensor),
            b"vector" => return self.shaped_type(ShapeKind::Vector),
            b"none" => MlirType::None,
            b"tuple" => MlirType::Tuple(self.collect::<_, Vec<_>>(*b"<>", Self::ty)?.into()),
            b"complex" => {
                self.expect(b'<')?;
                let (at, part) = (self.pos, self.ty()?);
                if !self.is_number_type(part) || part == Type::INDEX {
                    return fault(at, "the parts of a complex number are integers or floats");
                }
                self.expect(b'>')?;
                MlirType::Complex(part)
            }
            [b'i', digits @ ..] if is_number(digits) => return Ok(cx.int_type(width(digits)?)),
            [b's', b'i', digits @ ..] if is_number(digits) => MlirType::Signed(width(digits)?),
            [b'u', b'i', digits @ ..] if is_number(digits) => MlirType::Unsigned(width(digits)?),
            _ if float::OTHER_KINDS.iter().any(|name| name.as_bytes() == word) => {
                MlirType::Float(cx.name(word))
            }
            _ => {
                return match float::KINDS.iter().find(|kind| kind.0.as_bytes() == word) {
                    Some(&(_, kind)) => Ok(cx.intern_type(TypeData::Float(kind))),
                    None => fault(at, format!("expected a type, not '{}'", shown(word))),
                };
            }
        };
        Ok(cx.mlir_type(ty))
    }

    pub(super) fn is_number_type(&self, ty: Type) -> bool {
        let is_float = matches!(
            self.cx.type_data(ty),
            TypeData::Float(_) | TypeData::Mlir(MlirType::Float(_))
        );
        is_float || self.cx.int_width(ty).is_some()
    }

    fn dialect_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let name = self.suffix(b'!', "a type")?;
        let has_body = self.byte(self.token_end) == b'<';
        if let Some(kind) = name.strip_prefix(embed::PREFIX.as_bytes()) {
            let params: Vec<_> =
                if has_body { self.collect(*b"<>", Self::attr)? } else { Vec::new() };
            return embed::type_from_parts(self.cx, kind, &params, self.token_end - start)
                .map_or_else(|| fault(start, "malformed type of Lapidary's own"), Ok);
        }
        if has_body {
            self.skip_angles(false)?;
        } else if !name.contains(&b'.') {
            let Attr::Type(ty) = self.aliased(start)? else {
                return fault(start, "expected a type");
            };
            return Ok(ty);
        }
        Ok(self.cx.mlir_type(MlirType::Opaque(self.text_since(start))))
    }

    fn shaped_type(&mut self, kind: ShapeKind) -> Result<Type> {
        self.expect(b'<')?;
        let (mut dims, mut scalable) = (SmallVec::<[i64; 4]>::new(), Vec::new());
        let is_vector = kind == ShapeKind::Vector;
        let ranked = is_vector || !self.eat(b'*');
        if !ranked {
            self.expect(b'x')?;
        }
        while ranked && matches!(self.peek(), b'0'..=b'9' | b'?' | b'[') {
            let (at, is_scalable) = (self.pos, is_vector && self.eat(b'['));
            scalable.extend(is_scalable.then_some(dims.len() as u32));
            let size = if self.eat(b'?') { DYNAMIC } else { self.dimension()? };
            if is_vector && size <= 0 {
                return fault(at, "the sizes of a vector are positive constants");
            }
            dims.push(size);
            // Its elements are written in as many brackets.
            self.reach(dims.len(), at)?;
            if is_scalable {
                self.expect(b']')?;
            }
            self.expect(b'x')?;
        }
        let (at, element) = (self.pos, self.ty()?);
        if !self.can_hold(kind, element) {
            return fault(at, "this type cannot be an element here");
        }
        let mut shaped = ShapedType::new(kind, &dims, element);
        (shaped.ranked, shaped.scalable) = (ranked, scalable.into());
        if kind == ShapeKind::MemRef {
            self.layout_and_space(&mut shaped)?;
        } else if !is_vector && ranked && self.eat(b',') {
            shaped.layout = Some(self.attr()?);
        }
        self.expect(b'>')?;
        Ok(self.cx.shaped_type(shaped))
    }

    fn dimension(&mut self) -> Result<i64> {
        let end = self.run_end(self.pos, |byte| byte.is_ascii_digit());
        let Ok(size) = shown(&self.source[self.pos..end]).parse() else {
            return self.expected("a size that fits in 63 bits");
        };
        self.go_to(end);
        Ok(size)
    }

    fn can_hold(&self, kind: ShapeKind, element: Type) -> bool {
        match self.cx.type_data(element) {
            TypeData::Function(_) | TypeData::Mlir(MlirType::None | MlirType::Tuple(_)) => false,
            TypeData::Mlir(MlirType::Shaped(inner)) if inner.kind != ShapeKind::Vector => {
                (kind, inner.kind) == (ShapeKind::MemRef, ShapeKind::MemRef)
            }
            TypeData::Vector { .. }
            | TypeData::Mlir(MlirType::Shaped(_) | MlirType::Complex(_)) => {
                kind != ShapeKind::Vector
            }
            _ => true,
        }
    }

    fn layout_and_space(&mut self, memref: &mut ShapedType) -> Result<()> {
        let (cx, rank) = (self.cx, memref.dims.len());
        if !self.eat(b',') {
            return Ok(());
        }
        let (at, first) = (self.pos, self.attr()?);
        let second = if self.eat(b',') { Some(self.attr()?) } else { None };
        let (layout_rank, is_default) = match cx.as_mlir_attr(first) {
            Some(MlirAttr::Map(map)) => {
                (map.dims as usize, map.symbols == 0 && map.is_identity(cx))
            }
            Some(MlirAttr::Strided(layout)) => (layout.strides.len(), false),
            Some(MlirAttr::Opaque(..)) if second.is_some() => (rank, false),
            _ if second.is_some() => return fault(at, "expected a layout before the memory space"),
            _ => {
                memref.space = Some(first).filter(|&space| cx.as_number(space) != Some(0));
                return Ok(());
            }
        };
        if layout_rank != rank || !memref.ranked {
            return fault(at, "the layout does not have the memref's number of dimensions");
        }
        memref.layout = (!is_default).then_some(first);
        memref.space = second.filter(|&space| cx.as_number(space) != Some(0));
        Ok(())
    }

    /// At least one type, between commas.
    pub(super) fn types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// One type, or any number in parentheses.
    pub(super) fn result_types(&mut self) -> Result<Types> {
        if self.peek() == b'(' {
            self.collect(ROUND, Self::ty)
        } else {
            Ok(Types::from_elem(self.ty()?, 1))
        }
    }

    /// The same after an arrow, if there is one.
    pub(super) fn arrow_types(&mut self) -> Result<Types> {
        if self.eat_text("->") { self.result_types() } else { Ok(Types::new()) }
    }

    /// The parameters and results of a function type.
    pub(super) fn signature(&mut self) -> Result<(Types, Types)> {
        if self.peek() == b'!' {
            let (at, ty) = (self.pos, self.ty()?);
            return match self.cx.function_type(ty) {
                Some(function) => Ok((function.params[..].into(), function.results[..].into())),
                None => fault(at, "expected a function type"),
            };
        }
        let params = self.collect(ROUND, Self::ty)?;
        self.expect_text("->")?;
        Ok((params, self.result_types()?))
    }

    pub(super) fn function_type(&self, params: &[Type], results: &[Type]) -> Type {
        let function =
            FunctionType { params: params.into(), results: results.into(), variadic: false };
        self.cx.intern_type(TypeData::Function(function))
    }
}
