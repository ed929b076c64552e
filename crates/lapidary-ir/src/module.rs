//! A module: its symbols, their bodies, and what belongs to neither.

use std::sync::{Arc, PoisonError};

use crate::{Body, Context, Md, Name, Symbol, Symbols, Table, Type};

/// What a module says of itself, outside any global.
#[derive(Clone, Default, Debug)]
pub struct ModuleHeader {
    /// The file that the front end compiled.
    pub source_filename: Option<Name>,
    /// The target triple.
    pub triple: Option<Name>,
    /// Lines of assembly at file scope.
    pub assembly: Vec<Name>,
    /// The named structures, in the order of their definitions.
    pub named_types: Vec<Type>,
    /// Each comdat's name and selection kind.
    #[doc(hidden)]
    pub comdats: Vec<(Name, Name)>,
    /// Named metadata, such as `llvm.module.flags`.
    pub named_metadata: Vec<(Name, Vec<Md>)>,
    /// The library definitions that were linked in for passes to call on. They stay, used or not.
    #[doc(hidden)]
    pub annexes: Vec<Symbol>,
    /// Lines of the input that mean nothing to passes and are written back as they were.
    #[doc(hidden)]
    pub verbatim: Vec<Name>,
    /// MLIR's names for attributes and types, in the order of their definitions.
    #[doc(hidden)]
    pub aliases: Vec<crate::dialects::Alias>,
}

/// A translation unit. A copy shares its context, and has the same handles.
#[derive(Clone)]
pub struct Module {
    cx: Arc<Context>,
    /// What the module says of itself.
    pub header: ModuleHeader,
    outline: Option<Box<Body>>,
    symbols: Symbols,
    bodies: Table<Symbol, Option<Box<Body>>>,
}

impl Module {
    /// A module without globals.
    pub fn new(cx: Arc<Context>) -> Self {
        let symbols = Symbols::new(cx.clone());
        Self {
            cx,
            header: ModuleHeader::default(),
            outline: None,
            symbols,
            bodies: Table::default(),
        }
    }

    /// The context that everything in the module lives in.
    pub fn cx(&self) -> &Arc<Context> {
        &self.cx
    }

    /// What an MLIR module holds outside its functions: one [`MODULE`](crate::Opcode::MODULE) op,
    /// in which a [`DEFINITION`](crate::Opcode::DEFINITION) marks the place of each global, at any
    /// depth. Globals without such a mark come last. Function passes do not run on it.
    pub fn outline(&self) -> Option<&Body> {
        self.outline.as_deref()
    }

    /// Replaces the outline.
    #[doc(hidden)]
    pub fn set_outline(&mut self, outline: Option<Body>) {
        self.outline = outline.map(Box::new);
    }

    /// The globals.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The globals, for editing.
    pub fn symbols_mut(&mut self) -> &mut Symbols {
        &mut self.symbols
    }

    /// The body of a function that is defined here.
    pub fn body(&self, symbol: Symbol) -> Option<&Body> {
        self.bodies[symbol].as_deref()
    }

    /// One body for editing, with the symbols that it may read.
    pub fn body_mut(&mut self, symbol: Symbol) -> Option<(&mut Body, &Symbols)> {
        Some((self.bodies[symbol].as_deref_mut()?, &self.symbols))
    }

    /// Defines a function, or with `None` leaves it only declared. Returns the body it had.
    pub fn set_body(&mut self, symbol: Symbol, body: Option<Body>) -> Option<Body> {
        self.symbols.set_has_body(symbol, body.is_some());
        std::mem::replace(&mut self.bodies[symbol], body.map(Box::new)).map(|old| *old)
    }

    /// Takes in the declarations and definitions that function passes have asked for.
    pub fn commit_requests(&mut self) {
        self.symbols.commit_requests();
        let bodies =
            self.symbols.requested_bodies.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (symbol, body) in std::mem::take(bodies) {
            self.set_body(symbol, Some(body));
        }
    }

    /// Every body, in the module's order.
    pub fn bodies(&self) -> impl Iterator<Item = (Symbol, &Body)> {
        self.symbols.all().iter().filter_map(|&symbol| Some((symbol, self.body(symbol)?)))
    }

    /// Every body for editing, in the module's order, with the symbols that they may read.
    pub fn bodies_mut(&mut self) -> (Vec<(Symbol, &mut Body)>, &Symbols) {
        let mut unclaimed: Table<Symbol, Option<&mut Body>> = Table::default();
        for (symbol, body) in self.bodies.iter_mut() {
            unclaimed[symbol] = body.as_deref_mut();
        }
        let in_order = self.symbols.all().iter();
        let bodies = in_order.filter_map(|&symbol| Some((symbol, unclaimed[symbol].take()?)));
        (bodies.collect(), &self.symbols)
    }

    /// Removes globals that nothing but metadata refers to.
    pub fn remove_symbols(&mut self, doomed: impl Fn(Symbol) -> bool) {
        for (_, body) in
            self.bodies.iter_mut().filter(|(symbol, body)| body.is_some() && doomed(*symbol))
        {
            *body = None;
        }
        self.header.annexes.retain(|&annex| !doomed(annex));
        self.symbols.remove_where(doomed);
    }
}
