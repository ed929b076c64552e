//! The symbol table: what a function pass may know of the rest of the module.

use std::ops::Index;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::handle::handle;
use crate::{Body, Constant, Context, Global, GlobalKind, Handle, Intrinsic, Name, Value};

handle! {
    /// A global of a module.
    pub Symbol
}

#[derive(Clone)]
struct Entry {
    global: Global,
    name: Option<Name>,
    intrinsic: Option<Intrinsic>,
    has_body: bool,
    removed: bool,
}

/// The globals of a module, in order.
pub struct Symbols {
    cx: Arc<Context>,
    entries: boxcar::Vec<Entry>,
    order: Vec<Symbol>,
    by_name: FxHashMap<Name, Symbol>,
    /// Declarations that workers asked for since the last barrier.
    requested: Mutex<FxHashMap<Name, Symbol>>,
    /// The bodies that came with some of them.
    pub(crate) requested_bodies: Mutex<Vec<(Symbol, Body)>>,
    edits: u64,
    pub(crate) semantic_interposition: bool,
}

impl Clone for Symbols {
    fn clone(&self) -> Self {
        let requested = self.requested.lock().unwrap_or_else(PoisonError::into_inner);
        let bodies = self.requested_bodies.lock().unwrap_or_else(PoisonError::into_inner);
        Self {
            requested_bodies: Mutex::new(bodies.clone()),
            cx: self.cx.clone(),
            entries: self.entries.clone(),
            order: self.order.clone(),
            by_name: self.by_name.clone(),
            requested: Mutex::new(requested.clone()),
            ..*self
        }
    }
}

impl Index<Symbol> for Symbols {
    type Output = Global;
    #[inline]
    fn index(&self, symbol: Symbol) -> &Global {
        &self.entries[symbol.index()].global
    }
}

impl Symbols {
    pub(crate) fn new(cx: Arc<Context>) -> Self {
        let (entries, order, by_name, requested, requested_bodies) = Default::default();
        let (edits, semantic_interposition) = (0, false);
        Self {
            cx,
            entries,
            order,
            by_name,
            requested,
            requested_bodies,
            edits,
            semantic_interposition,
        }
    }

    /// The context that the globals live in.
    #[inline]
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    fn push(&self, name: Option<Name>, global: Global) -> Symbol {
        let intrinsic = Intrinsic::of(&self.cx, name, &global);
        let entry = Entry { global, name, intrinsic, has_body: false, removed: false };
        Symbol::from_index(self.entries.push(entry))
    }

    fn entry_mut(&mut self, symbol: Symbol) -> &mut Entry {
        self.edits += 1;
        self.entries.get_mut(symbol.index()).expect("the symbol belongs to this module")
    }

    /// Appends a global. Returns `None` if the name is taken.
    pub fn add(&mut self, name: Option<Name>, global: Global) -> Option<Symbol> {
        self.commit_requests();
        if name.is_some_and(|name| self.by_name.contains_key(&name)) {
            return None;
        }
        let symbol = self.push(name, global);
        self.by_name.extend(name.map(|name| (name, symbol)));
        self.order.push(symbol);
        self.edits += 1;
        Some(symbol)
    }

    /// The global of that name, declared by `make` if there is none. Any thread may ask.
    ///
    /// For output not to depend on timing, all who ask for one name must make the same global.
    pub fn request(&self, name: Name, make: impl FnOnce() -> Global) -> Symbol {
        self.lookup(name).unwrap_or_else(|| {
            let mut requested = self.requested.lock().unwrap_or_else(PoisonError::into_inner);
            *requested.entry(name).or_insert_with(|| self.push(Some(name), make()))
        })
    }

    /// Adds a function that is split off `parent`, and named after it and `purpose`. Its body joins
    /// the module once all functions have been through the passes that are running on them.
    pub fn request_part(
        &self,
        parent: Symbol,
        purpose: &str,
        global: Global,
        body: Body,
    ) -> Symbol {
        let mut requested = self.requested.lock().unwrap_or_else(PoisonError::into_inner);
        let stem = match self.name(parent) {
            Some(name) => format!("{}.{purpose}", self.cx.text(name).replace('\u{1}', "")),
            None => format!("unnamed.{}.{purpose}", parent.index()),
        };
        let mut names = (0u64..).map(|number| self.cx.name(format!("{stem}.{number}")));
        let is_free = |name: &Name| self.lookup(*name).is_none() && !requested.contains_key(name);
        let name = names.find(is_free).expect("there are more numbers than symbols");
        let symbol = self.push(Some(name), global);
        requested.insert(name, symbol);
        self.requested_bodies.lock().unwrap_or_else(PoisonError::into_inner).push((symbol, body));
        symbol
    }

    /// Appends the requested declarations, ordered by name.
    pub fn commit_requests(&mut self) {
        let requested = self.requested.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut requested: Vec<_> = requested.drain().collect();
        requested.sort_by_key(|&(name, _)| self.cx.bytes(name));
        self.order.extend(requested.iter().map(|&(_, symbol)| symbol));
        self.by_name.extend(requested);
    }

    pub(crate) fn remove_where(&mut self, doomed: impl Fn(Symbol) -> bool) {
        self.commit_requests();
        let removed: Vec<_> = self.order.extract_if(.., |symbol| doomed(*symbol)).collect();
        for symbol in removed {
            let entry = self.entry_mut(symbol);
            (entry.removed, entry.has_body) = (true, false);
            if let Some(name) = entry.name {
                self.by_name.remove(&name);
            }
        }
    }

    pub(crate) fn set_has_body(&mut self, symbol: Symbol, has_body: bool) {
        if self.has_body(symbol) != has_body {
            self.entry_mut(symbol).has_body = has_body;
        }
    }

    /// Replaces the description of a global.
    pub fn set(&mut self, symbol: Symbol, global: Global) {
        if self[symbol] != global {
            let intrinsic = Intrinsic::of(&self.cx, self.name(symbol), &global);
            let entry = self.entry_mut(symbol);
            (entry.global, entry.intrinsic) = (global, intrinsic);
        }
    }

    /// Gives a global another name, which must be free.
    pub fn rename(&mut self, symbol: Symbol, name: Name) {
        self.commit_requests();
        assert!(self.by_name.insert(name, symbol).is_none(), "the new name is taken");
        if let Some(old) = self.entry_mut(symbol).name.replace(name) {
            self.by_name.remove(&old);
        }
    }

    /// Says that another shared object may replace any definition that is not `dso_local`.
    #[doc(hidden)]
    pub fn set_semantic_interposition(&mut self, enabled: bool) {
        self.edits += u64::from(self.semantic_interposition != enabled);
        self.semantic_interposition = enabled;
    }

    /// Every global, in the module's order.
    pub fn all(&self) -> &[Symbol] {
        &self.order
    }

    /// The global of that name.
    #[inline]
    pub fn lookup(&self, name: Name) -> Option<Symbol> {
        self.by_name.get(&name).copied()
    }

    /// The name of a global, unless it goes by a number.
    #[inline]
    pub fn name(&self, symbol: Symbol) -> Option<Name> {
        self.entries[symbol.index()].name
    }

    /// The name of a global, for a message.
    pub fn display_name(&self, symbol: Symbol) -> String {
        self.name(symbol).map_or_else(|| "<unnamed>".into(), |name| self.cx.text(name).into_owned())
    }

    /// The intrinsic that a global is.
    #[inline]
    pub fn intrinsic(&self, symbol: Symbol) -> Option<Intrinsic> {
        self.entries[symbol.index()].intrinsic
    }

    /// Whether the module holds a body for this global.
    #[inline]
    pub fn has_body(&self, symbol: Symbol) -> bool {
        self.entries[symbol.index()].has_body
    }

    /// Whether the module defines the global, and does not only declare it.
    pub fn is_defined(&self, symbol: Symbol) -> bool {
        match &self[symbol].kind {
            GlobalKind::Function(_) => self.has_body(symbol),
            GlobalKind::Variable(variable) => variable.initializer.is_some(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => true,
        }
    }

    /// The global that an alias leads into; any other global itself.
    pub(crate) fn base_object(&self, mut symbol: Symbol) -> Option<Symbol> {
        for _ in 0..crate::MAX_NESTING {
            let GlobalKind::Alias(target) = self[symbol].kind else { return Some(symbol) };
            symbol = *crate::symbols_in(&self.cx, [target].into_iter()).first()?;
        }
        None
    }

    /// The comdat that a global stays or goes with. That of an alias is the one that it leads into.
    pub fn comdat_of(&self, symbol: Symbol) -> Option<Name> {
        self[self.base_object(symbol)?].comdat
    }

    /// Whether the global was removed. Metadata may still mention it.
    #[inline]
    #[doc(hidden)]
    pub fn is_removed(&self, symbol: Symbol) -> bool {
        self.entries[symbol.index()].removed
    }

    /// Whether the program may run with a definition that behaves differently from this module's.
    pub fn is_interposable(&self, symbol: Symbol) -> bool {
        let global = &self[symbol];
        let binds_locally = global.dso_local
            || global.linkage.is_local()
            || global.visibility != crate::Visibility::Default;
        global.linkage.is_interposable() || (self.semantic_interposition && !binds_locally)
    }

    /// The address of a global, as a constant.
    pub fn address(&self, symbol: Symbol) -> Value {
        self.cx.constant(self.cx.ptr_type(self[symbol].address_space), Constant::Symbol(symbol))
    }

    /// A counter that advances with every change to the table.
    #[doc(hidden)]
    pub fn edits(&self) -> u64 {
        self.edits
    }
}
