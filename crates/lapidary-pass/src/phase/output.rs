//! Where the results of a round go.
//!
//! A fresh module takes over the context and the symbols' handles from the old one. So it need hold
//! only what differs: a definition that is reached and not rewritten is moved, at no cost.

use lapidary_ir::{
    Body, Global, Module, Stamp, Symbol, Symbols, Table, symbols_in, symbols_in_body,
};
use rayon::prelude::*;

use super::Form;

/// What differs in the fresh module.
#[derive(Default)]
struct Fresh {
    global: Option<Global>,
    /// `Some(None)` for a function that is now only declared.
    body: Option<Option<Body>>,
    /// The stamp of the body when it was a plain copy of the old one.
    unedited: Option<Stamp>,
}

impl Fresh {
    fn body_mut(&mut self, old: Option<&Body>) -> Option<&mut Body> {
        let copy = || old.cloned().inspect(|copy| self.unedited = Some(copy.stamp()));
        self.body.get_or_insert_with(copy).as_mut()
    }
}

pub(super) struct Output<'a> {
    form: Form,
    pub(super) module: &'a mut Module,
    fresh: Table<Symbol, Option<Box<Fresh>>>,
}

impl<'a> Output<'a> {
    pub(super) fn new(form: Form, module: &'a mut Module) -> Self {
        Self { form, module, fresh: Table::default() }
    }

    pub(super) fn global(&self, symbol: Symbol) -> &Global {
        let fresh = self.fresh[symbol].as_ref().and_then(|fresh| fresh.global.as_ref());
        fresh.unwrap_or(&self.module.symbols()[symbol])
    }

    pub(super) fn body(&self, symbol: Symbol) -> Option<&Body> {
        let fresh = self.fresh[symbol].as_ref().and_then(|fresh| fresh.body.as_ref());
        fresh.map_or(self.module.body(symbol), Option::as_ref)
    }

    pub(super) fn set_global(&mut self, symbol: Symbol, global: Global) {
        match self.form {
            Form::InPlace => self.module.symbols_mut().set(symbol, global),
            Form::Rebuild => self.fresh[symbol].get_or_insert_default().global = Some(global),
        }
    }

    pub(super) fn set_body(&mut self, symbol: Symbol, body: Option<Body>) {
        match self.form {
            Form::InPlace => _ = self.module.set_body(symbol, body),
            Form::Rebuild => self.fresh[symbol].get_or_insert_default().body = Some(body),
        }
    }

    pub(super) fn body_mut(&mut self, symbol: Symbol) -> Option<(&mut Body, &Symbols)> {
        if self.form == Form::InPlace {
            return self.module.body_mut(symbol);
        }
        let body = self.fresh[symbol].get_or_insert_default().body_mut(self.module.body(symbol))?;
        Some((body, self.module.symbols()))
    }

    /// Runs `work` on the bodies that are `wanted`, on all cores.
    pub(super) fn edit_each<T: Send>(
        &mut self,
        wanted: impl Fn(Symbol) -> bool,
        work: impl Fn(Symbol, &mut Body, &Symbols) -> T + Sync,
    ) -> Vec<T> {
        if self.form == Form::InPlace {
            let (mut bodies, symbols) = self.module.bodies_mut();
            bodies.retain(|&(symbol, _)| wanted(symbol));
            return bodies.into_par_iter().map(|(it, body)| work(it, body, symbols)).collect();
        }
        let module = &*self.module;
        let functions = module.symbols().all().iter().copied().filter(|&it| wanted(it));
        let mut taken: Vec<_> =
            functions.map(|it| (it, self.fresh[it].take().unwrap_or_default())).collect();
        let edit = |(symbol, fresh): &mut (Symbol, Box<Fresh>)| {
            Some(work(*symbol, fresh.body_mut(module.body(*symbol))?, module.symbols()))
        };
        let results = taken.par_iter_mut().filter_map(edit).collect();
        taken.into_iter().for_each(|(symbol, fresh)| self.fresh[symbol] = Some(fresh));
        results
    }

    /// The globals that the new definition names.
    pub(super) fn references(&self, symbol: Symbol) -> Vec<Symbol> {
        let cx = self.module.cx();
        let mut found = symbols_in(cx, self.global(symbol).held(cx));
        found.extend(self.body(symbol).map(symbols_in_body).unwrap_or_default());
        found
    }

    /// Puts the fresh module in the place of the old. Only real differences count as edits.
    pub(super) fn commit(mut self, is_reached: impl Fn(Symbol) -> bool) -> &'a mut Module {
        self.module.symbols_mut().commit_requests();
        if self.form == Form::Rebuild {
            self.module.remove_symbols(|symbol| !is_reached(symbol));
        }
        let changed = self.module.symbols().all().iter().filter(|&&it| self.fresh[it].is_some());
        for symbol in changed.copied().collect::<Vec<_>>() {
            let Fresh { global, body, unedited } = *self.fresh[symbol].take().unwrap_or_default();
            if let Some(global) = global {
                self.module.symbols_mut().set(symbol, global);
            }
            if let Some(body) =
                body.filter(|it| it.as_ref().is_none_or(|it| Some(it.stamp()) != unedited))
            {
                self.module.set_body(symbol, body);
            }
        }
        self.module
    }
}
