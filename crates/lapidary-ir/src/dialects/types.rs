//! The types that only MLIR has.

use smallvec::SmallVec;

use super::MlirAttr;
use crate::{Attr, Context, Name, Type, TypeData};

/// Stands for a size, an offset or a stride that is known only at run time (`?`).
pub const DYNAMIC: i64 = i64::MIN;

/// A type that only MLIR has.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum MlirType {
    /// `si32`. No arithmetic is defined on it.
    Signed(u32),
    /// `ui32`. No arithmetic is defined on it.
    Unsigned(u32),
    /// A floating-point format that LLVM lacks, such as `f8E5M2`, by name.
    Float(Name),
    /// `complex<f32>`.
    Complex(Type),
    /// `tuple<i32, f32>`.
    Tuple(Box<[Type]>),
    /// `none`.
    None,
    /// A tensor, a memref, or a vector that has not exactly one dimension.
    Shaped(Box<ShapedType>),
    /// A type of a dialect that we do not know, as written.
    #[doc(hidden)]
    Opaque(Name),
}

/// The kinds of [`ShapedType`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum ShapeKind {
    Vector,
    Tensor,
    MemRef,
}

/// Elements arranged in any number of dimensions.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ShapedType {
    /// What it is.
    pub kind: ShapeKind,
    /// The type of each element.
    pub element: Type,
    /// Whether the number of dimensions is known. If not, `dims` is empty.
    pub ranked: bool,
    /// The size of each dimension, or [`DYNAMIC`].
    pub dims: Box<[i64]>,
    /// The positions of a vector's scalable dimensions.
    #[doc(hidden)]
    pub scalable: Box<[u32]>,
    /// A memref's layout, unless it is row-major; a tensor's encoding.
    pub layout: Option<Attr>,
    /// A memref's memory space, unless it is the default.
    pub space: Option<Attr>,
}

/// Where a memref's elements lie, counted in elements. Any number may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Strides {
    /// The position of the first element.
    pub offset: i64,
    /// The distance between neighbours in each dimension.
    pub strides: SmallVec<[i64; 4]>,
}

impl ShapedType {
    /// A ranked type with nothing else stated.
    pub fn new(kind: ShapeKind, dims: &[i64], element: Type) -> Self {
        let (dims, scalable) = (dims.into(), Box::default());
        Self { kind, element, ranked: true, dims, scalable, layout: None, space: None }
    }

    /// How many dimensions have a size known only at run time.
    pub fn dynamic_dims(&self) -> usize {
        self.dims.iter().filter(|&&size| size == DYNAMIC).count()
    }

    /// The number of elements, if it is a constant.
    pub fn element_count(&self) -> Option<u64> {
        let one = (self.ranked && self.scalable.is_empty()).then_some(1u64)?;
        self.dims.iter().try_fold(one, |count, &size| count.checked_mul(size.try_into().ok()?))
    }

    /// The offset and strides of a ranked memref, if its layout has that form.
    pub fn strides(&self, cx: &Context) -> Option<Strides> {
        let Some(layout) = self.layout else { return self.ranked.then(|| self.row_major()) };
        match cx.as_mlir_attr(layout)? {
            MlirAttr::Strided(strides) => Some(strides.clone()),
            MlirAttr::Map(map) => map.strides(cx),
            _ => None,
        }
    }

    fn row_major(&self) -> Strides {
        let mut strides: SmallVec<[i64; 4]> = SmallVec::from_elem(1, self.dims.len());
        for inner in (1..self.dims.len()).rev() {
            strides[inner - 1] = dynamic_or(strides[inner], self.dims[inner], i64::checked_mul);
        }
        Strides { offset: 0, strides }
    }
}

/// Combines two numbers that may be [`DYNAMIC`].
pub(crate) fn dynamic_or(left: i64, right: i64, combine: fn(i64, i64) -> Option<i64>) -> i64 {
    combine(left, right).filter(|_| left != DYNAMIC && right != DYNAMIC).unwrap_or(DYNAMIC)
}

impl Context {
    /// Interns one of MLIR's types. Shaped ones go through [`Self::shaped_type`].
    pub fn mlir_type(&self, ty: MlirType) -> Type {
        self.intern_type(TypeData::Mlir(ty))
    }

    /// A constant of type `index`.
    #[inline]
    pub fn index(&self, number: i64) -> crate::Value {
        self.int(Type::INDEX, crate::Int::from_signed(64, number.into()))
    }

    /// Interns a shaped type. A vector of one dimension becomes a [`TypeData::Vector`].
    pub fn shaped_type(&self, shaped: ShapedType) -> Type {
        if let (ShapeKind::Vector, &[len]) = (shaped.kind, &*shaped.dims)
            && let Ok(len) = len.try_into()
        {
            let (element, scalable) = (shaped.element, !shaped.scalable.is_empty());
            return self.intern_type(TypeData::Vector { element, len, scalable });
        }
        self.mlir_type(MlirType::Shaped(Box::new(shaped)))
    }

    /// The shape of a tensor, a memref, or a vector that has not exactly one dimension.
    #[inline]
    pub fn as_shaped(&self, ty: Type) -> Option<&ShapedType> {
        match self.type_data(ty) {
            TypeData::Mlir(MlirType::Shaped(shaped)) => Some(shaped),
            _ => None,
        }
    }

    /// The shape of a memref.
    #[inline]
    pub fn as_memref(&self, ty: Type) -> Option<&ShapedType> {
        self.as_shaped(ty).filter(|shaped| shaped.kind == ShapeKind::MemRef)
    }

    /// The shape of a tensor or of a vector that has not exactly one dimension. Ops work on their
    /// elements as on lanes, and constants list them in row-major order.
    #[inline]
    pub(crate) fn as_lanes(&self, ty: Type) -> Option<&ShapedType> {
        self.as_shaped(ty).filter(|shaped| shaped.kind != ShapeKind::MemRef)
    }
}
