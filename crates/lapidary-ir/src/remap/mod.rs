//! Old-to-new maps: what types, constants and attributes become, within a context or in another.
//!
//! A few substitutions are given, and all that is made from them follows by memoised recursion. That
//! recursion is as deep as the input nests; only metadata, whose chains have no bound, is walked.

mod metadata;
mod types;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    AtomicProps, Attr, CallProps, ConstExpr, Constant, Context, DebugKind, DebugRecordData, Dict,
    Flags, Function, Global, GlobalKind, InlineAsm, Int, Md, Name, NamedAttr, Opcode, Props,
    PropsData, Relabel, SignatureAttrs, Symbol, Table, Type, Value, Variable,
};

/// Rules that a [`Remap`] asks before it looks at the parts of something.
pub trait Replacements {
    /// What a type becomes.
    fn replace_type(&self, _cx: &Context, _old: Type) -> Option<Type> {
        None
    }

    /// What a constant becomes.
    fn replace_constant(&self, _cx: &Context, _old: Value) -> Option<Value> {
        None
    }
}

#[derive(Default)]
struct Scope {
    types: FxHashMap<Type, Type>,
    values: FxHashMap<Value, Value>,
}

/// What follows from the scopes as they are.
#[derive(Default)]
struct Derived {
    types: FxHashMap<Type, Type>,
    constants: FxHashMap<Value, Value>,
    dicts: FxHashMap<Dict, Dict>,
    props: FxHashMap<Props, Props>,
}

/// A stack of substitutions, searched newest first.
///
/// An integer constant whose type changes is truncated or sign-extended. Within one context,
/// metadata and the parts of MLIR's own types and attributes stay as they are.
pub struct Remap<'a> {
    from: Arc<Context>,
    to: Arc<Context>,
    rules: Option<&'a dyn Replacements>,
    root: Scope,
    scopes: Vec<Scope>,
    derived: Derived,
    /// The named structures of the target, and those of them that were made here, in order.
    known_structs: FxHashSet<Type>,
    new_structs: Vec<Type>,
    nodes: Table<Md, Option<Md>>,
    unfilled_nodes: Vec<(Md, Md)>,
    is_filling_nodes: bool,
    changes: u64,
    /// Where the blocks of each function went.
    pub(crate) block_owners: Table<Symbol, Option<Symbol>>,
    /// What is added to offsets in the input, if they are kept.
    pub(crate) origin_shift: Option<u32>,
    /// Whether something of MLIR's, which cannot change contexts, was met.
    pub(crate) met_mlir: bool,
}

impl<'a> Remap<'a> {
    /// A map within the context of a module whose named structures are `named_types`.
    #[doc(hidden)]
    pub fn new(
        cx: Arc<Context>,
        named_types: &[Type],
        rules: Option<&'a dyn Replacements>,
    ) -> Self {
        Self { rules, ..Self::between(cx.clone(), cx, named_types.iter().copied().collect()) }
    }

    pub(crate) fn between(
        from: Arc<Context>,
        to: Arc<Context>,
        known_structs: FxHashSet<Type>,
    ) -> Self {
        Self {
            from,
            to,
            rules: None,
            root: Scope::default(),
            scopes: Vec::new(),
            derived: Derived::default(),
            known_structs,
            new_structs: Vec::new(),
            nodes: Table::default(),
            unfilled_nodes: Vec::new(),
            is_filling_nodes: false,
            changes: 0,
            block_owners: Table::default(),
            origin_shift: Some(0),
            met_mlir: false,
        }
    }

    /// The named structures that were made, for the header of the module.
    #[doc(hidden)]
    pub fn take_new_structs(&mut self) -> Vec<Type> {
        std::mem::take(&mut self.new_structs)
    }

    pub(crate) fn into_known_structs(self) -> FxHashSet<Type> {
        self.known_structs
    }

    #[inline]
    fn stays_in_context(&self) -> bool {
        Arc::ptr_eq(&self.from, &self.to)
    }

    fn newest_first(&self) -> impl Iterator<Item = &Scope> {
        self.scopes.iter().rev().chain([&self.root])
    }

    /// Whether everything maps to itself.
    #[doc(hidden)]
    pub fn is_identity(&self) -> bool {
        self.stays_in_context()
            && self.rules.is_none()
            && self.newest_first().all(|scope| scope.types.is_empty() && scope.values.is_empty())
    }

    /// A counter that advances whenever something is mapped to another thing.
    #[doc(hidden)]
    pub fn changes(&self) -> u64 {
        self.changes
    }

    fn noting<T: PartialEq>(&mut self, old: T, new: T) -> T {
        self.changes += u64::from(old != new);
        new
    }

    /// Opens a scope.
    #[doc(hidden)]
    pub fn push(&mut self) {
        self.scopes.push(Scope::default());
    }

    /// Closes the newest scope, and forgets what was mapped in it.
    #[doc(hidden)]
    pub fn pop(&mut self) {
        self.scopes.pop();
        self.derived = Derived::default();
    }

    fn scope_mut(&mut self, root: bool) -> &mut Scope {
        self.derived = Derived::default();
        self.scopes.last_mut().filter(|_| !root).unwrap_or(&mut self.root)
    }

    /// Substitutes the constant `new` for a value, until the newest scope closes.
    ///
    /// A result or block argument means one of whichever body is copied, so map it in a scope.
    pub fn map(&mut self, old: Value, new: Value) {
        self.scope_mut(false).values.insert(old, new);
    }

    /// Substitutes one constant for another for good, wherever no scope says otherwise.
    pub fn map_root(&mut self, old: Value, new: Value) {
        self.scope_mut(true).values.insert(old, new);
    }

    /// Substitutes a type, until the newest scope closes.
    pub fn map_type(&mut self, old: Type, new: Type) {
        self.scope_mut(false).types.insert(old, new);
    }

    /// What was substituted for a value.
    pub fn lookup(&self, old: Value) -> Option<Value> {
        self.newest_first().find_map(|scope| scope.values.get(&old).copied())
    }

    pub(crate) fn opt_name(&self, old: Option<Name>) -> Option<Name> {
        old.map(|old| self.name(old))
    }

    /// What a constant becomes.
    pub fn constant(&mut self, old: Value) -> Value {
        let known = self.derived.constants.get(&old).copied();
        let new = known.unwrap_or_else(|| {
            let given = self.lookup(old).or_else(|| self.rules?.replace_constant(&self.from, old));
            let new = given.unwrap_or_else(|| self.constant_from_parts(old));
            self.derived.constants.insert(old, new);
            new
        });
        self.noting(old, new)
    }

    fn constants(&mut self, old: &[Value]) -> Box<[Value]> {
        old.iter().map(|&part| self.constant(part)).collect()
    }

    fn constant_from_parts(&mut self, old: Value) -> Value {
        let (from, to) = (self.from.clone(), self.to.clone());
        let Some(old_type) = from.constant_type(old) else { return old };
        let ty = self.ty(old_type);
        if let Some(int) = from.as_int(old) {
            let width = to.int_width(ty).filter(|&width| width <= Int::MAX_WIDTH);
            let bits = width.map_or(int, |width| Int::from_signed(width, int.signed()));
            return to.constant(ty, Constant::Int(bits.unsigned()));
        }
        let Some(constant) = from.as_constant(old) else { return old };
        let new = match constant {
            Constant::Aggregate(members) => Constant::Aggregate(self.constants(members)),
            &Constant::Splat(lane) => Constant::Splat(self.constant(lane)),
            Constant::Derived(how, parts) => {
                Constant::Derived(self.name(*how), self.constants(parts))
            }
            Constant::Expr(expr) => Constant::Expr(Box::new(ConstExpr {
                props: self.props(expr.props),
                operands: self.constants(&expr.operands),
                ..**expr
            })),
            other if self.stays_in_context() => other.clone(),
            // It was removed, so that only metadata mentions it.
            Constant::Symbol(_) => Constant::Poison,
            &Constant::BlockAddress(function, label) => match self.block_owners[function] {
                Some(owner) => Constant::BlockAddress(owner, self.name(label)),
                None => return to.cast_constant(Opcode::INTTOPTR, to.uint(Type::I32, 1), ty),
            },
            Constant::InlineAsm(asm) => Constant::InlineAsm(InlineAsm {
                text: self.name(asm.text),
                constraints: self.name(asm.constraints),
                ..*asm
            }),
            &Constant::Metadata(node) => Constant::Metadata(self.node(node)),
            &Constant::MetadataLeaf(leaf) => Constant::MetadataLeaf(self.md_operand(leaf)),
            &Constant::Opaque(attr) => Constant::Opaque(self.attr(attr)),
            Constant::Int(_)
            | Constant::WideInt(_)
            | Constant::Float(_)
            | Constant::Bytes(_)
            | Constant::Zero
            | Constant::Undef
            | Constant::Poison => constant.clone(),
        };
        to.constant(ty, new)
    }

    fn attr(&mut self, old: Attr) -> Attr {
        match old {
            Attr::Unit | Attr::Int(_) | Attr::Memory(_) => old,
            Attr::String(text) => Attr::String(self.name(text)),
            Attr::Text(text) => Attr::Text(self.name(text)),
            Attr::Type(ty) => Attr::Type(self.ty(ty)),
            Attr::Const(value) => Attr::Const(self.constant(value)),
            Attr::Metadata(node) => Attr::Metadata(self.node(node)),
            Attr::List(list) => Attr::List(self.list(list)),
            Attr::Dict(dict) => Attr::Dict(self.notes(dict)),
            Attr::Symbol(_) | Attr::Mlir(_) if self.stays_in_context() => old,
            Attr::Symbol(_) | Attr::Mlir(_) => {
                self.met_mlir = true;
                Attr::Unit
            }
        }
    }

    fn list(&mut self, old: crate::AttrList) -> crate::AttrList {
        let from = self.from.clone();
        let items: Vec<Attr> = from.items(old).iter().map(|&item| self.attr(item)).collect();
        self.to.attr_list(&items)
    }

    fn signature_attrs(&mut self, old: &SignatureAttrs) -> SignatureAttrs {
        SignatureAttrs {
            function: self.notes(old.function),
            result: self.notes(old.result),
            params: old.params.iter().map(|&param| self.notes(param)).collect(),
        }
    }

    fn props_from_parts(&mut self, old: Props) -> Props {
        let from = self.from.clone();
        let new = match from.props_data(old) {
            data @ (PropsData::None | PropsData::Path(_)) => data.clone(),
            &PropsData::Type(ty) => PropsData::Type(self.ty(ty)),
            &PropsData::Dict(dict) => PropsData::Dict(self.notes(dict)),
            &PropsData::Unknown(name, dict) => {
                PropsData::Unknown(self.name(name), self.notes(dict))
            }
            &PropsData::Atomic(atomic) => PropsData::Atomic(AtomicProps {
                scope: self.opt_name(atomic.scope),
                operation: self.opt_name(atomic.operation),
                ..atomic
            }),
            PropsData::Call(call) => PropsData::Call(CallProps {
                signature: self.ty(call.signature),
                convention: self.name(call.convention),
                attrs: self.signature_attrs(&call.attrs),
                bundles: call.bundles.iter().map(|&(tag, len)| (self.name(tag), len)).collect(),
            }),
        };
        self.to.props(new)
    }

    /// What a global becomes, apart from the constants that it holds.
    #[doc(hidden)]
    pub fn head(&mut self, old: &Global) -> Global {
        let kind = match &old.kind {
            GlobalKind::Function(function) => GlobalKind::Function(Function {
                convention: self.name(function.convention),
                attrs: self.signature_attrs(&function.attrs),
                gc: self.opt_name(function.gc),
                ..*function
            }),
            GlobalKind::Variable(variable) => {
                GlobalKind::Variable(Variable { attrs: self.notes(variable.attrs), ..*variable })
            }
            other => other.clone(),
        };
        Global {
            kind,
            ty: self.ty(old.ty),
            thread_local: self.opt_name(old.thread_local),
            section: self.opt_name(old.section),
            comdat: self.opt_name(old.comdat),
            details: self.notes(old.details),
            notes: self.notes(old.notes),
            origin: self.origin(old.origin),
            ..*old
        }
    }

    /// Maps the constants that a global holds.
    #[doc(hidden)]
    pub fn contents(&mut self, global: &mut Global) {
        let held = match &mut global.kind {
            GlobalKind::Function(Function { personality, prefix, prologue, .. }) => {
                [personality.as_mut(), prefix.as_mut(), prologue.as_mut()]
            }
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        held.into_iter().flatten().for_each(|value| *value = self.constant(*value));
    }
}

impl Relabel for Remap<'_> {
    fn name(&self, old: Name) -> Name {
        if self.stays_in_context() { old } else { self.to.name(self.from.bytes(old)) }
    }

    fn origin(&self, old: Option<u32>) -> Option<u32> {
        old?.checked_add(self.origin_shift?)
    }

    fn ty(&mut self, old: Type) -> Type {
        let new = self.derived.types.get(&old).copied().unwrap_or_else(|| self.new_type(old));
        self.noting(old, new)
    }

    fn substitute(&mut self, old: Value) -> Option<Value> {
        if old.is_const() {
            return Some(self.constant(old));
        }
        self.lookup(old).map(|new| self.noting(old, new))
    }

    fn props(&mut self, old: Props) -> Props {
        let new = self.derived.props.get(&old).copied().unwrap_or_else(|| {
            let new = self.props_from_parts(old);
            self.derived.props.insert(old, new);
            new
        });
        self.noting(old, new)
    }

    fn location(&mut self, old: Option<Md>) -> Option<Md> {
        old.map(|old| self.node(old))
    }

    fn notes(&mut self, old: Dict) -> Dict {
        if old == Dict::EMPTY {
            return old;
        }
        let new = self.derived.dicts.get(&old).copied().unwrap_or_else(|| {
            let from = self.from.clone();
            let map = |entry: &NamedAttr| NamedAttr {
                key: self.name(entry.key),
                value: self.attr(entry.value),
                ..*entry
            };
            let entries: Vec<_> = from.entries(old).iter().map(map).collect();
            *self.derived.dicts.entry(old).or_insert(self.to.dict(&entries))
        });
        self.noting(old, new)
    }

    fn record(&mut self, old: DebugRecordData) -> Option<DebugRecordData> {
        let kind = match old.kind {
            DebugKind::Assign { id, address_expression } => DebugKind::Assign {
                id: self.node(id),
                address_expression: self.node(address_expression),
            },
            other => other,
        };
        Some(DebugRecordData {
            kind,
            subject: self.node(old.subject),
            expression: old.expression.map(|expression| self.node(expression)),
            location: self.location(old.location),
            ..old
        })
    }
}

impl Context {
    /// A cast of a constant, left for the linker to compute.
    pub(crate) fn cast_constant(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        let (flags, props, operands) = (Flags::NONE, Props::NONE, [value].into());
        let cast = ConstExpr { opcode, flags, props, operands, in_range: None };
        self.constant(ty, Constant::Expr(Box::new(cast)))
    }
}
