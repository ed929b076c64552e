//! Types. They are interned, so two handles are equal exactly when the types are.

use std::sync::OnceLock;

use crate::data_layout::Layout;
use crate::dialects::{MlirType, ShapedType};
use crate::handle::handle;
use crate::{AttrList, Context, Handle, Name};

handle! {
    /// An interned type.
    pub Type
}

/// A floating-point format.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatKind {
    /// IEEE binary16.
    Half,
    /// The upper half of a binary32.
    BFloat,
    /// IEEE binary32.
    Single,
    /// IEEE binary64.
    Double,
    /// The x87's 80 bits.
    X87,
    /// IEEE binary128.
    Quad,
    /// PowerPC's pair of doubles.
    #[doc(hidden)]
    DoubleDouble,
}

impl FloatKind {
    /// The width of the encoding.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }
}

/// The members of a structure.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct StructType {
    /// The members' types, in order.
    pub fields: Box<[Type]>,
    /// Whether the members lie without padding.
    pub packed: bool,
}

/// What a function takes and gives.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct FunctionType {
    /// The fixed parameters.
    pub params: Box<[Type]>,
    /// The results: none for `void`, and at most one in LLVM IR.
    pub results: Box<[Type]>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

impl FunctionType {
    /// The first result, or [`Type::VOID`].
    pub fn result(&self) -> Type {
        self.results.first().copied().unwrap_or(Type::VOID)
    }
}

/// The structure of a type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TypeData {
    /// The type of an op without results.
    Void,
    /// An integer of that many bits, neither signed nor unsigned.
    Int(u32),
    /// An integer as wide as the target's addresses.
    Index,
    /// A floating-point number.
    Float(FloatKind),
    /// A pointer into that address space.
    Ptr(u32),
    /// A fixed number of elements in memory.
    Array {
        /// The type of each element.
        element: Type,
        /// How many there are.
        len: u64,
    },
    /// Lanes that ops work on at once.
    Vector {
        /// The type of each lane.
        element: Type,
        /// How many there are, or the least there can be when scalable.
        len: u32,
        /// Whether the length is multiplied by a constant of the machine.
        scalable: bool,
    },
    /// A structure that is identified by its members.
    Struct(StructType),
    /// A structure that is identified by its name. See [`Context::define_struct`].
    Named {
        /// The name, without a sigil.
        name: Name,
        /// Whether the name is a number that stands for no name (`%0`, not `%"0"`).
        numbered: bool,
    },
    /// The type of a function.
    Function(FunctionType),
    /// A value whose origin must stay visible, so it cannot be a block argument or be selected.
    Token,
    /// The type of metadata that is passed to an intrinsic.
    Metadata,
    /// The type of a block.
    #[doc(hidden)]
    Label,
    /// A type that a dialect or a target gives meaning to.
    Dialect {
        /// Its qualified name.
        name: Name,
        /// Its parameters.
        params: AttrList,
    },
    /// One that only MLIR has, such as a memref.
    Mlir(MlirType),
}

pub(crate) struct TypeEntry {
    pub(crate) data: TypeData,
    pub(crate) members: OnceLock<StructType>,
    pub(crate) layout: OnceLock<Option<Layout>>,
}

macro_rules! fixed_types {
    ($($(#[$doc:meta])* $constant:ident = $data:expr,)*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum Fixed { $($constant,)* }

        impl Type {
            $($(#[$doc])* pub const $constant: Type = Type::at(Fixed::$constant as u32);)*
        }

        pub(crate) const FIXED_TYPES: &[TypeData] = &[$($data,)*];
    };
}

// The integers come first, since a small integer value stores its type in three bits.
fixed_types! {
    /// `i1`.
    I1 = TypeData::Int(1),
    /// `i8`.
    I8 = TypeData::Int(8),
    /// `i16`.
    I16 = TypeData::Int(16),
    /// `i32`.
    I32 = TypeData::Int(32),
    /// `i64`.
    I64 = TypeData::Int(64),
    /// `i128`.
    I128 = TypeData::Int(128),
    /// `index`.
    INDEX = TypeData::Index,
    /// `void`.
    VOID = TypeData::Void,
    /// `ptr`, in address space 0.
    PTR = TypeData::Ptr(0),
    /// `float`.
    F32 = TypeData::Float(FloatKind::Single),
    /// `double`.
    F64 = TypeData::Float(FloatKind::Double),
    /// `token`.
    TOKEN = TypeData::Token,
    /// `metadata`.
    METADATA = TypeData::Metadata,
    /// `label`.
    LABEL = TypeData::Label,
}

/// The widths of the fixed integer types, by index. Constants of `index` are held in 64 bits.
pub(crate) const FIXED_INT_WIDTHS: [u32; 7] = [1, 8, 16, 32, 64, 128, 64];

impl Context {
    /// Interns a type.
    pub fn intern_type(&self, data: TypeData) -> Type {
        Type::at(self.types.intern_with(
            data,
            |entry, data| entry.data == *data,
            |data| TypeEntry { data, members: OnceLock::new(), layout: OnceLock::new() },
        ))
    }

    /// The structure of a type.
    #[inline]
    pub fn type_data(&self, ty: Type) -> &TypeData {
        &self.types.get(ty.index()).data
    }

    /// The integer type of that width.
    #[inline]
    pub fn int_type(&self, bits: u32) -> Type {
        match FIXED_INT_WIDTHS.iter().position(|&width| width == bits) {
            Some(index) => Type::from_index(index),
            None => self.intern_type(TypeData::Int(bits)),
        }
    }

    /// The pointer type of that address space.
    #[inline]
    pub fn ptr_type(&self, space: u32) -> Type {
        if space == 0 { Type::PTR } else { self.intern_type(TypeData::Ptr(space)) }
    }

    /// The type of a function with fixed parameters and one result or [`Type::VOID`].
    pub fn simple_function_type(&self, params: &[Type], result: Type) -> Type {
        let results = if result == Type::VOID { Box::default() } else { Box::from([result]) };
        let params = params.into();
        self.intern_type(TypeData::Function(FunctionType { params, results, variadic: false }))
    }

    /// Gives a named structure its members; until then it is opaque. Returns false if it had some.
    ///
    /// The caller sees to it that no structure contains itself or nests deeper than
    /// [`MAX_NESTING`](crate::MAX_NESTING), and defines them all before asking for a layout.
    pub fn define_struct(&self, named: Type, members: StructType) -> bool {
        self.types.get(named.index()).members.set(members).is_ok()
    }

    /// The members of a literal structure, or of a named one that is not opaque.
    #[inline]
    pub fn struct_type(&self, ty: Type) -> Option<&StructType> {
        let entry = self.types.get(ty.index());
        match &entry.data {
            TypeData::Struct(members) => Some(members),
            _ => entry.members.get(),
        }
    }

    /// The signature, if `ty` is the type of a function.
    #[inline]
    pub fn function_type(&self, ty: Type) -> Option<&FunctionType> {
        match self.type_data(ty) {
            TypeData::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The width of a scalar integer type. That of `index` is the 64 bits that hold its constants.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if ty.index() < FIXED_TYPES.len() {
            return FIXED_INT_WIDTHS.get(ty.index()).copied();
        }
        match *self.type_data(ty) {
            TypeData::Int(bits)
            | TypeData::Mlir(MlirType::Signed(bits) | MlirType::Unsigned(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The format of a scalar floating-point type.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match *self.type_data(ty) {
            TypeData::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The address space of a scalar pointer type.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if ty.index() < FIXED_TYPES.len() {
            return (ty == Type::PTR).then_some(0);
        }
        match *self.type_data(ty) {
            TypeData::Ptr(space) => Some(space),
            _ => None,
        }
    }

    /// The type of a lane of a vector or a tensor; any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        if ty.index() < FIXED_TYPES.len() {
            return ty;
        }
        match *self.type_data(ty) {
            TypeData::Vector { element, .. } => element,
            TypeData::Mlir(_) => self.as_lanes(ty).map_or(ty, |shaped| shaped.element),
            _ => ty,
        }
    }

    /// Whether `ty` has lanes.
    #[inline]
    pub fn is_vector(&self, ty: Type) -> bool {
        self.scalar_type(ty) != ty
    }

    /// The type with the lanes of `shape` and the lane type `scalar`.
    #[inline]
    pub fn with_scalar_type(&self, shape: Type, scalar: Type) -> Type {
        match *self.type_data(shape) {
            TypeData::Vector { len, scalable, .. } => {
                self.intern_type(TypeData::Vector { element: scalar, len, scalable })
            }
            TypeData::Mlir(_) => self.as_lanes(shape).map_or(scalar, |shaped| {
                self.shaped_type(ShapedType { element: scalar, ..shaped.clone() })
            }),
            _ => scalar,
        }
    }

    /// Whether `ty` is an array or a structure.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        ty.index() >= FIXED_TYPES.len()
            && matches!(
                self.type_data(ty),
                TypeData::Array { .. } | TypeData::Struct(_) | TypeData::Named { .. }
            )
    }

    /// How many members an array, a structure or a vector of fixed length has.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match *self.type_data(ty) {
            TypeData::Array { len, .. } => Some(len),
            TypeData::Vector { len, scalable: false, .. } => Some(len.into()),
            TypeData::Mlir(_) => self.as_lanes(ty)?.element_count(),
            _ => Some(self.struct_type(ty)?.fields.len() as u64),
        }
    }

    /// The type of a member of an array, a structure or a vector, if there is one at `index`.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match *self.type_data(ty) {
            TypeData::Array { element, len } => (index < len).then_some(element),
            TypeData::Vector { element, len, .. } => (index < len.into()).then_some(element),
            TypeData::Mlir(_) => (index < self.member_count(ty)?).then(|| self.scalar_type(ty)),
            _ => self.struct_type(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }
}
