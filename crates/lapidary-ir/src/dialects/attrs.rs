//! The attributes that only MLIR has.
//!
//! Its others are plain [`Attr`]s: a number, a boolean or `dense<...>` is an [`Attr::Const`].

use super::{AffineMap, IntegerSet, Strides};
use crate::handle::handle;
use crate::{Attr, Context, Handle, Md, Name, Type};

handle! {
    /// An interned [`MlirAttr`].
    pub MlirAttrId
}

/// An attribute that only MLIR has.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum MlirAttr {
    /// `affine_map<...>`.
    Map(AffineMap),
    /// `affine_set<...>`.
    Set(IntegerSet),
    /// `strided<[...], offset: ...>`.
    Strided(Strides),
    /// `array<i64: ...>`, of `i32` or `i64`.
    Ints(Type, Box<[i64]>),
    /// `@outer::@inner`.
    SymbolRef(Box<[Name]>),
    /// `loc(...)`. See [`Context::as_location`].
    #[doc(hidden)]
    Location(Md),
    /// Any other, as written, with the type that follows it after a colon.
    #[doc(hidden)]
    Opaque(Name, Option<Type>),
}

/// A name that the input gave to an attribute or a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Alias {
    /// The name, with its `#` or `!`.
    pub name: Name,
    /// What it stands for.
    pub value: Attr,
    /// Whether only the locations of ops need it.
    pub only_for_locations: bool,
}

impl Context {
    /// Interns one of MLIR's attributes.
    #[inline]
    pub fn mlir_attr(&self, attr: MlirAttr) -> Attr {
        Attr::Mlir(MlirAttrId::at(self.mlir_attrs.intern(attr)))
    }

    /// What one of MLIR's attributes holds.
    #[inline]
    pub fn as_mlir_attr(&self, attr: Attr) -> Option<&MlirAttr> {
        let Attr::Mlir(id) = attr else { return None };
        Some(self.mlir_attrs.get(id.index()))
    }

    /// The affine map that an attribute is.
    #[inline]
    pub fn as_map(&self, attr: Attr) -> Option<&AffineMap> {
        let MlirAttr::Map(map) = self.as_mlir_attr(attr)? else { return None };
        Some(map)
    }

    /// The integer set that an attribute is.
    pub fn as_set(&self, attr: Attr) -> Option<&IntegerSet> {
        let MlirAttr::Set(set) = self.as_mlir_attr(attr)? else { return None };
        Some(set)
    }

    /// The numbers of an `array<i64: ...>` or `array<i32: ...>`.
    #[inline]
    pub fn as_ints(&self, attr: Attr) -> Option<&[i64]> {
        let MlirAttr::Ints(_, numbers) = self.as_mlir_attr(attr)? else { return None };
        Some(numbers)
    }

    /// The signed value of an integer attribute.
    #[inline]
    pub fn as_number(&self, attr: Attr) -> Option<i64> {
        let Attr::Const(value) = attr else { return None };
        self.as_int(value)?.signed().try_into().ok()
    }

    /// The signed values in a list of integer attributes, or in a dense constant of integers that
    /// has at most `limit` elements.
    pub fn as_numbers(&self, attr: Attr, limit: usize) -> Option<Vec<i64>> {
        match attr {
            Attr::List(list) => self.items(list).iter().map(|&item| self.as_number(item)).collect(),
            Attr::Const(dense) => {
                let count = self.member_count(self.constant_type(dense)?)?;
                let element = |index| self.as_number(Attr::Const(self.member(dense, index)?));
                (count <= limit as u64).then(|| (0..count).map(element).collect())?
            }
            _ => None,
        }
    }
}

impl crate::Linkage {
    /// What `#llvm.linkage<...>` says of a definition.
    #[doc(hidden)]
    pub fn stated_in_mlir(cx: &Context, attr: Attr) -> Option<Self> {
        let &MlirAttr::Opaque(text, _) = cx.as_mlir_attr(attr)? else { return None };
        Some(match cx.text(text).split(['<', '>']).nth(1)?.trim_matches([' ', '"']) {
            "external" => Self::External,
            "private" => Self::Private,
            "internal" => Self::Internal,
            "available_externally" => Self::AvailableExternally,
            "linkonce" => Self::LinkOnce,
            "linkonce_odr" => Self::LinkOnceOdr,
            "weak" => Self::Weak,
            "weak_odr" => Self::WeakOdr,
            _ => return None,
        })
    }
}
