//! Functions, variables and aliases, as seen from outside.

use crate::{Dict, Name, SignatureAttrs, Type, Value};

/// How the linker treats a global. The variants are LLVM's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether only this module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may choose a definition that behaves differently from this one.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }

    /// Whether the definition may go when nothing in the module refers to it.
    pub fn is_discardable(self) -> bool {
        self.is_local()
            || matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

/// Who can see a global outside its shared object.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// Who may rely on a global's address being its own.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub enum UnnamedAddr {
    /// Anyone.
    #[default]
    No,
    /// Only other modules: `local_unnamed_addr`.
    Local,
    /// No one: `unnamed_addr`.
    Global,
}

/// What is particular to a function. Its body, if it has one, is held by the module.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Function {
    /// The calling convention as written; [`Name::EMPTY`] for C's.
    pub convention: Name,
    /// Its attributes, and those of its result and parameters.
    pub attrs: SignatureAttrs,
    /// The routine that unwinds its frames.
    pub personality: Option<Value>,
    /// Data placed before its entry.
    #[doc(hidden)]
    pub prefix: Option<Value>,
    /// Data placed at its entry.
    #[doc(hidden)]
    pub prologue: Option<Value>,
    /// The garbage collection strategy.
    #[doc(hidden)]
    pub gc: Option<Name>,
}

impl Default for Function {
    fn default() -> Self {
        let (attrs, personality, prefix, prologue, gc) = Default::default();
        Self { convention: Name::EMPTY, attrs, personality, prefix, prologue, gc }
    }
}

/// What is particular to a variable.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Variable {
    /// Its first value, unless it is only declared.
    pub initializer: Option<Value>,
    /// Whether it is never written.
    pub constant: bool,
    /// Whether something outside the program may change it before the program starts.
    pub externally_initialized: bool,
    /// Its attributes.
    #[doc(hidden)]
    pub attrs: Dict,
}

/// The kinds of global.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum GlobalKind {
    /// A function.
    Function(Function),
    /// A variable or a constant.
    Variable(Variable),
    /// Another name for that address.
    Alias(Value),
    /// A function that this resolver chooses at load time.
    #[doc(hidden)]
    IFunc(Value),
}

/// An entry of a module's symbol table.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Global {
    /// What it is.
    pub kind: GlobalKind,
    /// The type of the function or of the variable's content.
    pub ty: Type,
    /// The address space that it lies in.
    pub address_space: u32,
    /// How it is linked.
    pub linkage: Linkage,
    /// Who can see it.
    pub visibility: Visibility,
    /// Whether it is known to resolve within the same shared object.
    pub dso_local: bool,
    /// Whether its address matters.
    pub unnamed_addr: UnnamedAddr,
    /// The model of a thread-local global; [`Name::EMPTY`] for the general one.
    pub thread_local: Option<Name>,
    /// Its alignment in bytes.
    pub align: Option<u64>,
    /// The section that it is placed in.
    pub section: Option<Name>,
    /// The group with which the linker keeps or drops it.
    pub comdat: Option<Name>,
    /// What only its text format and the code generator read, such as `dllexport` or `partition`.
    #[doc(hidden)]
    pub details: Dict,
    /// Its metadata attachments. A key may repeat.
    pub notes: Dict,
    /// The offset of its definition in the input.
    pub origin: Option<u32>,
}

impl Global {
    /// An external global with nothing else stated.
    pub fn new(kind: GlobalKind, ty: Type) -> Self {
        Self {
            kind,
            ty,
            address_space: 0,
            linkage: Linkage::default(),
            visibility: Visibility::default(),
            dso_local: false,
            unnamed_addr: UnnamedAddr::default(),
            thread_local: None,
            align: None,
            section: None,
            comdat: None,
            details: Dict::EMPTY,
            notes: Dict::EMPTY,
            origin: None,
        }
    }

    /// What is particular to a function, if this is one.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// What is particular to a variable, if this is one.
    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The attributes of a function as a whole; none for another global.
    #[inline]
    pub fn function_attrs(&self) -> Dict {
        self.as_function().map_or(Dict::EMPTY, |function| function.attrs.function)
    }

    /// The constants that it holds outside any body.
    pub fn constants(&self) -> impl Iterator<Item = Value> + use<> {
        let held = match &self.kind {
            GlobalKind::Function(function) => {
                [function.personality, function.prefix, function.prologue]
            }
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        held.into_iter().flatten()
    }
}
