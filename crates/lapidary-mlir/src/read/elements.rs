//! Dense constants, and the resources that stand for some.

use lapidary_ir::dialects::{MlirAttr, ShapeKind};
use lapidary_ir::{Attr, Constant, Global, GlobalKind, Name, NamedAttr, Type, TypeData, Value};
use rustc_hash::FxHashMap;

use super::tokens::{fault, hex_bytes, shown};
use super::{Parser, Result};

/// A tensor with more elements is held as bytes: a model's weights are not worth a constant each.
const MAX_SEPARATE: u64 = 1024;

/// The bytes of each of a file's resources, after the four of its alignment.
pub(super) type Resources = FxHashMap<Name, Vec<u8>>;

impl Parser<'_> {
    /// `dense<...>`, of the type `known` or else of the one that follows.
    pub(super) fn dense(&mut self, known: Option<Type>) -> Result<Attr> {
        let (cx, start) = (self.cx, self.pos);
        let is_dense = self.word("'dense'")? == b"dense";
        let open = self.pos;
        self.skip_angles(true)?;
        let close = self.token_end;
        let ty = match known {
            Some(ty) => ty,
            None => self.expect(b':').and_then(|()| self.ty())?,
        };
        let end = self.token_end;
        let (dims, is_fixed) = match (cx.type_data(ty), cx.as_shaped(ty)) {
            (&TypeData::Vector { len, scalable, .. }, _) => (vec![len.into()], !scalable),
            (_, Some(shaped)) if shaped.ranked && shaped.dynamic_dims() == 0 => {
                (shaped.dims.to_vec(), shaped.scalable.is_empty())
            }
            _ => return fault(start, "the elements need a type of static shape"),
        };
        let is_memref = cx.as_shaped(ty).is_some_and(|shaped| shaped.kind == ShapeKind::MemRef);
        let mut value = None;
        if is_dense && !is_memref && !dims.contains(&0) && self.computes_with(cx.scalar_type(ty)) {
            self.go_to(open + 1);
            value = self.elements(ty, &dims, is_fixed)?;
        }
        self.token_end = close;
        let as_text = || cx.mlir_attr(MlirAttr::Opaque(self.text_since(start), Some(ty)));
        let attr = value.map_or_else(as_text, Attr::Const);
        self.go_to(end);
        Ok(attr)
    }

    fn elements(&mut self, ty: Type, dims: &[i64], is_fixed: bool) -> Result<Option<Value>> {
        let (cx, element) = (self.cx, self.cx.scalar_type(ty));
        let value = match (self.peek(), self.element_size(ty)) {
            (b'"' | b'[', _) if !is_fixed => None,
            (b'"', None) => None,
            (b'"', Some(size)) => self.encoded_elements(ty, size)?,
            (b'[', Some(size)) if self.is_large(ty) => {
                let mut bytes = Vec::new();
                self.rows(dims, &mut |parser| {
                    let literal = parser.literal()?;
                    bytes.extend(&parser.encoding(literal, element)?.to_le_bytes()[..size]);
                    Ok(())
                })?;
                Some(cx.constant(ty, Constant::Bytes(bytes.into())))
            }
            (b'[', _) => {
                let mut values = Vec::new();
                self.rows(dims, &mut |parser| parser.element(element).map(|it| values.push(it)))?;
                Some(cx.aggregate(ty, &values))
            }
            _ => Some(cx.splat(ty, self.element(element)?)),
        };
        value.map(|value| self.expect(b'>').map(|()| value)).transpose()
    }

    /// How many bytes encode an element. Elements of other widths are not decoded.
    fn element_size(&self, ty: Type) -> Option<usize> {
        let bits = self.cx.bit_size(self.cx.scalar_type(ty))?;
        matches!(bits, 8 | 16 | 32 | 64 | 128).then_some(bits as usize / 8)
    }

    fn is_large(&self, ty: Type) -> bool {
        self.cx.as_shaped(ty).is_some_and(|shaped| shaped.kind == ShapeKind::Tensor)
            && self.cx.member_count(ty) > Some(MAX_SEPARATE)
            && self.element_size(ty) <= Some(8)
    }

    fn element(&mut self, ty: Type) -> Result<Value> {
        for (word, bit) in [("true", 1), ("false", 0)] {
            if self.cx.int_width(ty) == Some(1) && self.eat_text(word) {
                return Ok(self.cx.uint(ty, bit));
            }
        }
        let literal = self.literal()?;
        self.number(literal, ty)
    }

    fn rows(
        &mut self,
        dims: &[i64],
        element: &mut impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some((&size, inner)) = dims.split_first() else { return element(self) };
        let (at, mut count) = (self.pos, 0);
        self.list(*b"[]", |parser| {
            count += 1;
            parser.nested(|parser| parser.rows(inner, element))
        })?;
        if count != size {
            return fault(at, format!("the type has {size} elements here, not {count}"));
        }
        Ok(())
    }

    fn encoded_elements(&mut self, ty: Type, size: usize) -> Result<Option<Value>> {
        let (at, text) = (self.pos, self.string()?);
        let bytes = text.strip_prefix(b"0x").and_then(hex_bytes);
        match bytes.and_then(|bytes| self.decode(ty, size, &bytes)) {
            None => fault(at, format!("'{}' does not encode the type's elements", shown(&text))),
            value => Ok(value),
        }
    }

    /// The constant with these bytes for all elements, or for each.
    fn decode(&self, ty: Type, size: usize, bytes: &[u8]) -> Option<Value> {
        let (cx, element) = (self.cx, self.cx.scalar_type(ty));
        if bytes.len() != size {
            (cx.member_count(ty)?.checked_mul(size as u64)? == bytes.len() as u64).then_some(())?;
            if self.is_large(ty) {
                return Some(cx.constant(ty, Constant::Bytes(bytes.into())));
            }
        }
        let constant =
            if cx.float_kind(element).is_some() { Constant::Float } else { Constant::Int };
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let values: Vec<_> =
            bytes.chunks(size).map(|bytes| cx.constant(element, constant(bits(bytes)))).collect();
        Some(cx.aggregate(ty, &values))
    }

    /// Reads `{-# section: {group: {key: value}} #-}`, and adds the builtin dialect's resources.
    pub(super) fn file_metadata(&mut self, resources: &mut Resources) -> Result<()> {
        self.expect_text("{-#")?;
        let keyed = |parser: &mut Self| {
            let key = parser.key("a key")?;
            parser.expect(b':').map(|()| key)
        };
        let mut section = |parser: &mut Self| {
            keyed(parser)?;
            parser.list(*b"{}", |parser| {
                let is_builtin = parser.cx.bytes(keyed(parser)?) == b"builtin";
                parser.list(*b"{}", |parser| {
                    let key = keyed(parser)?;
                    if !parser.eat_text("true") && !parser.eat_text("false") {
                        let text = parser.string()?;
                        let digits =
                            text.get(10..).filter(|_| is_builtin && text.starts_with(b"0x"));
                        resources.extend(digits.and_then(hex_bytes).map(|bytes| (key, bytes)));
                    }
                    Ok(())
                })
            })
        };
        if self.peek() != b'#' {
            self.separated(&mut section)?;
        }
        self.expect_text("#-}")
    }

    /// Gives a global whose initial value names a resource the elements of that. Its details keep
    /// both, so that the writer can name the resource again.
    pub(super) fn resolve_resource(
        &self,
        global: &mut Global,
        resources: &Resources,
    ) -> Option<()> {
        let (cx, GlobalKind::Variable(variable)) = (self.cx, &mut global.kind) else { return None };
        let &Constant::Opaque(named) = cx.as_constant(variable.initializer?)? else { return None };
        let &MlirAttr::Opaque(text, Some(ty)) = cx.as_mlir_attr(named)? else { return None };
        let key = cx.bytes(text).strip_prefix(b"dense_resource<")?.strip_suffix(b">")?;
        let bytes = resources.get(&cx.name(key.trim_ascii()))?;
        let elements = self.decode(ty, self.element_size(ty)?, bytes)?;
        let both = Attr::List(cx.attr_list(&[named, Attr::Const(elements)]));
        let both = NamedAttr::new(Name::INITIAL_VALUE, both);
        variable.initializer = Some(elements);
        global.details = cx.dict(&[cx.entries(global.details), &[both]].concat());
        Some(())
    }
}
