//! What all the bodies of a module share.

use std::sync::{Arc, OnceLock};

use crate::dialects::{AffineExprData, MlirAttr};
use crate::intern::Interner;
use crate::name::KNOWN_NAMES;
use crate::types::{FIXED_TYPES, TypeEntry};
use crate::{Attr, Constant, DataLayout, MdNode, NamedAttr, PropsData, Registry, Type};

/// A module's interned names, types, constants, attributes and metadata, with its data layout and
/// dialects. Everything is added through a shared reference, from any thread, and never removed.
pub struct Context {
    pub(crate) registry: Arc<Registry>,
    data_layout: DataLayout,
    pub(crate) names: Interner<Box<[u8]>>,
    pub(crate) types: Interner<TypeEntry>,
    pub(crate) constants: Interner<(Type, Constant)>,
    pub(crate) dicts: Interner<Box<[NamedAttr]>>,
    pub(crate) lists: Interner<Box<[Attr]>>,
    pub(crate) props: Interner<PropsData>,
    pub(crate) metadata: Interner<OnceLock<MdNode>>,
    pub(crate) mlir_attrs: Interner<MlirAttr>,
    pub(crate) affine_exprs: Interner<AffineExprData>,
}

impl Context {
    /// A context that holds only the entries with fixed handles.
    pub fn new(registry: Arc<Registry>, data_layout: DataLayout) -> Arc<Self> {
        let cx = Self {
            registry,
            data_layout,
            names: Interner::default(),
            types: Interner::default(),
            constants: Interner::default(),
            dicts: Interner::default(),
            lists: Interner::default(),
            props: Interner::default(),
            metadata: Interner::default(),
            mlir_attrs: Interner::default(),
            affine_exprs: Interner::default(),
        };
        for name in KNOWN_NAMES {
            cx.name(name);
        }
        for ty in FIXED_TYPES {
            cx.intern_type(ty.clone());
        }
        cx.dicts.intern_slice(&[]);
        cx.lists.intern_slice(&[]);
        cx.props.intern(PropsData::None);
        Arc::new(cx)
    }

    /// The ops that may appear, and their interfaces.
    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// How types lie in memory.
    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }
}
