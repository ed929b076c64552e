//! Properties: the compile-time data that is part of an op's meaning.

use crate::handle::handle;
use crate::{Context, Dict, Handle, Name, SignatureAttrs, Type};

handle! {
    /// Interned properties.
    pub Props
}

impl Props {
    /// No properties.
    pub const NONE: Props = Props::at(0);
}

/// The properties of an op.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum PropsData {
    /// None.
    None,
    /// What an `alloca` allocates, or what a `getelementptr` steps through.
    Type(Type),
    /// The path of an `extractvalue` or `insertvalue`.
    Path(Box<[u32]>),
    /// Those of a `call`, `invoke` or `callbr`.
    Call(CallProps),
    /// Those of an atomic op. A plain load or store has none.
    #[doc(hidden)]
    Atomic(AtomicProps),
    /// Those of a dialect's op.
    Dict(Dict),
    /// The name and properties of an op that no dialect has registered.
    Unknown(Name, Dict),
}

/// How a call is made. Its operands are the callee, the arguments and then those of the bundles.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct CallProps {
    /// The type of the function that the call expects.
    pub signature: Type,
    /// The calling convention as written; [`Name::EMPTY`] for C's.
    pub convention: Name,
    /// The attributes at the call.
    pub attrs: SignatureAttrs,
    /// The tag of each operand bundle, with the number of its operands.
    #[doc(hidden)]
    pub bundles: Box<[(Name, u32)]>,
}

impl CallProps {
    /// A call in C's convention, without attributes.
    pub fn plain(signature: Type) -> Self {
        let (attrs, bundles) = Default::default();
        Self { signature, convention: Name::EMPTY, attrs, bundles }
    }
}

/// How an atomic op orders other accesses.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum AtomicOrdering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

/// How an op is atomic.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct AtomicProps {
    /// The ordering; for a `cmpxchg`, on success.
    pub ordering: AtomicOrdering,
    /// The ordering of a `cmpxchg` that fails.
    pub failure_ordering: Option<AtomicOrdering>,
    /// The `syncscope`, if it is not the whole system.
    pub scope: Option<Name>,
    /// What an `atomicrmw` computes, such as `add`.
    pub operation: Option<Name>,
}

impl Context {
    /// Interns properties.
    #[inline]
    pub fn props(&self, data: PropsData) -> Props {
        Props::at(self.props.intern(data))
    }

    /// What interned properties hold.
    #[inline]
    pub fn props_data(&self, props: Props) -> &PropsData {
        self.props.get(props.index())
    }

    /// The type in [`PropsData::Type`].
    #[inline]
    pub fn props_type(&self, props: Props) -> Option<Type> {
        match *self.props_data(props) {
            PropsData::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The path in [`PropsData::Path`]; empty for other properties.
    pub fn props_path(&self, props: Props) -> &[u32] {
        match self.props_data(props) {
            PropsData::Path(path) => path,
            _ => &[],
        }
    }

    /// What [`PropsData::Call`] holds.
    #[inline]
    pub fn call_props(&self, props: Props) -> Option<&CallProps> {
        match self.props_data(props) {
            PropsData::Call(call) => Some(call),
            _ => None,
        }
    }
}
