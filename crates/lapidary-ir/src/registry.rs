//! The open set of ops, and the interfaces through which passes ask about them.
//!
//! What every pass asks lives in [`OpInfo`]. Any other interface is a type that dialects
//! [attach](Registry::attach) to their ops; a pass fetches its dense table once.

use std::any::{Any, TypeId};

use bitflags::bitflags;
use rustc_hash::FxHashMap;

use crate::{Body, Effects, Op, Symbols, Value};

/// The kind of an op: one of the built-in constants, or what [`Registry::add_op`] returned.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Opcode(pub(crate) u16);

bitflags! {
    /// What holds of every op of a kind.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u16 {
        /// It ends a block.
        const TERMINATOR = 1;
        /// Its first two operands can be exchanged.
        const COMMUTATIVE = 1 << 1;
        /// It converts its one operand to another type.
        const CAST = 1 << 2;
        /// It works on each lane of a vector by itself.
        const LANEWISE = 1 << 3;
        /// Its result is poison whenever an operand is.
        const SPREADS_POISON = 1 << 4;
        /// Its promises are fast-math flags, where it works on floating-point numbers.
        const FAST_MATH = 1 << 5;
        /// It calls its first operand, as its [`CallProps`](crate::CallProps) say.
        const CALL = 1 << 6;
        /// It receives exceptions, so it comes first in a block that only unwinding enters.
        const EXCEPTION_PAD = 1 << 7;
        /// It is a terminator that does nothing but choose an edge, so that its edges can be
        /// split, redirected or, once the choice is known, replaced by a jump.
        const BRANCH = 1 << 8;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 9;
        /// It also has the effects of the ops in its regions.
        const NESTED_EFFECTS = 1 << 10;
        /// Its regions need not obey dominance or end in terminators.
        const GRAPH_REGIONS = 1 << 11;
    }
}

/// Finds an existing value or a constant that can stand for an op's only result.
///
/// The operands are passed in, so that a caller can ask what the op would be with other ones.
pub type FoldFn = fn(&Body, &Symbols, Op, &[Value]) -> Option<Value>;

/// Finds the effects of one op, where they depend on more than its kind.
pub type EffectsFn = fn(&Body, &Symbols, Op) -> Effects;

/// Checks an op's operands, results, edges, regions and properties.
pub type VerifyFn = fn(&Body, &Symbols, Op) -> Result<(), String>;

/// Finds the position of the edge that a terminator takes, given these operands.
pub type TakenEdgeFn = fn(&Body, Op, &[Value]) -> Option<usize>;

/// The description of a kind of op.
#[derive(Clone, Copy)]
pub struct OpInfo {
    /// Its name. A dialect's ops are qualified, as in `scf.for`.
    pub name: &'static str,
    /// What holds of all such ops.
    pub traits: Traits,
    /// The most that such an op may do.
    pub effects: Effects,
    /// What one op may do, in place of `effects`.
    pub effects_of: Option<EffectsFn>,
    /// How it folds.
    pub fold: Option<FoldFn>,
    /// How it is checked.
    pub verify: Option<VerifyFn>,
    /// How it chooses an edge.
    pub taken_edge: Option<TakenEdgeFn>,
    /// Keeps room for more fields, as `#[non_exhaustive]` would, but lets `..` fill them in.
    #[doc(hidden)]
    pub reserved: (),
}

impl OpInfo {
    /// An op that may do anything.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            traits: Traits::empty(),
            effects: Effects::all(),
            effects_of: None,
            fold: None,
            verify: None,
            taken_edge: None,
            reserved: (),
        }
    }
}

/// The implementations of the interface `I`, by opcode.
pub struct Interface<'a, I>(&'a [Vec<I>]);

impl<I> Clone for Interface<'_, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for Interface<'_, I> {}

impl<'a, I> Interface<'a, I> {
    /// Everything attached to `opcode`, in the order of attachment.
    #[inline]
    pub fn all(self, opcode: Opcode) -> &'a [I] {
        self.0.get(usize::from(opcode.0)).map_or(&[], Vec::as_slice)
    }

    /// The implementation attached last.
    #[inline]
    pub fn get(self, opcode: Opcode) -> Option<&'a I> {
        self.all(opcode).last()
    }
}

/// The ops that a module may hold. A [`Context`](crate::Context) shares it, which freezes it.
pub struct Registry {
    ops: Vec<OpInfo>,
    by_name: FxHashMap<&'static str, Opcode>,
    interfaces: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
}

impl Default for Registry {
    /// A registry of the built-in ops.
    fn default() -> Self {
        let mut registry = Self {
            ops: Vec::new(),
            by_name: FxHashMap::default(),
            interfaces: FxHashMap::default(),
        };
        crate::builtin::register(&mut registry);
        crate::dialects::register(&mut registry);
        registry
    }
}

impl Registry {
    /// Adds a kind of op. If its name is taken, that kind is described anew.
    pub fn add_op(&mut self, info: OpInfo) -> Opcode {
        let opcode = *self.by_name.entry(info.name).or_insert(Opcode(self.ops.len() as u16));
        match self.ops.get_mut(usize::from(opcode.0)) {
            Some(known) => *known = info,
            None => self.ops.push(info),
        }
        opcode
    }

    /// The description of a kind of op.
    #[inline]
    pub fn info(&self, opcode: Opcode) -> &OpInfo {
        &self.ops[usize::from(opcode.0)]
    }

    /// The kind of op with that name.
    pub fn opcode(&self, name: &str) -> Option<Opcode> {
        self.by_name.get(name).copied()
    }

    /// Every kind of op.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + use<> {
        (0..self.ops.len() as u16).map(Opcode)
    }

    /// Gives a kind of op an implementation of the interface `I`.
    pub fn attach<I: Send + Sync + 'static>(&mut self, opcode: Opcode, implementation: I) {
        let table = self.interfaces.entry(TypeId::of::<I>());
        let table = table.or_insert_with(|| Box::new(Vec::<Vec<I>>::new()));
        if let Some(table) = table.downcast_mut::<Vec<Vec<I>>>() {
            let index = usize::from(opcode.0);
            table.resize_with(table.len().max(index + 1), Vec::new);
            table[index].push(implementation);
        }
    }

    /// The implementations of the interface `I`.
    pub fn interface<I: 'static>(&self) -> Interface<'_, I> {
        let table = self.interfaces.get(&TypeId::of::<I>());
        Interface(
            table.and_then(|table| table.downcast_ref::<Vec<Vec<I>>>()).map_or(&[], |all| all),
        )
    }
}
