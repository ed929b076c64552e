//! The analyses of one function and of its ops, each kept with the stamp of what it read.

use std::any::{Any, TypeId};
use std::sync::Arc;

use lapidary_ir::{Body, Diagnostic, Op, Stamp, Symbol, Symbols, Target};
use rustc_hash::FxHashMap;

use super::{Analysis, Input, OpAnalysis, Same};
use crate::{Ir, Log, Settings};

pub(super) type Shared = Arc<dyn Any + Send + Sync>;

pub(super) fn unshare<A: Any + Send + Sync>(result: Shared) -> Arc<A> {
    result.downcast().expect("a result is kept under its own type")
}

/// Whether two results agree, if their type can tell.
pub(super) fn compare<A: Any>(same: Same<A>, cached: &Shared, fresh: &Shared) -> Option<bool> {
    Some(same?(cached.downcast_ref()?, fresh.downcast_ref()?))
}

pub(super) fn stale(name: &str) -> Diagnostic {
    Diagnostic::new(None, format!("after it, the cached analysis '{name}' is stale"))
}

/// An analysis without its type.
#[derive(Clone, Copy)]
struct Recipe {
    name: &'static str,
    kind: TypeId,
    input: Input,
    compute: fn(&Body, Option<Op>, &mut AnalysisContext<'_>) -> Shared,
    same: fn(&Shared, &Shared) -> Option<bool>,
}

impl Recipe {
    fn of_function<A: Analysis>() -> Self {
        Self {
            name: A::NAME,
            kind: TypeId::of::<A>(),
            input: A::INPUT,
            compute: |body, _, cx| Arc::new(A::compute(body, cx)),
            same: |cached, fresh| compare(A::SAME, cached, fresh),
        }
    }

    fn of_op<A: OpAnalysis>() -> Self {
        Self {
            name: A::NAME,
            kind: TypeId::of::<A>(),
            input: Input::Body,
            compute: |body, op, cx| Arc::new(A::compute(body, op.expect("it was given"), cx)),
            same: |cached, fresh| compare(A::SAME, cached, fresh),
        }
    }
}

/// All that an analysis read, directly or through others.
#[derive(Clone, Copy)]
pub(crate) struct Reads {
    input: Input,
    symbols: bool,
}

impl Reads {
    pub(crate) const LEAST: Self = Self { input: Input::ControlFlow, symbols: false };
}

struct Entry {
    recipe: Recipe,
    result: Shared,
    reads: Reads,
    stamp: Stamp,
    symbol_edits: u64,
    /// Whether a pass brought it up to date, rather than its being computed.
    is_updated: bool,
}

impl Entry {
    fn is_current(&self, body: &Body, symbols: &Symbols) -> bool {
        let same_body = match self.reads.input {
            Input::ControlFlow => self.stamp.same_cfg(body.stamp()),
            Input::Body => self.stamp == body.stamp(),
        };
        same_body && (!self.reads.symbols || self.symbol_edits == symbols.edits())
    }
}

type Key = (TypeId, Option<Op>);

#[derive(Default)]
pub(crate) struct AnalysisCache {
    /// `None` stands for an analysis that is being computed.
    entries: FxHashMap<Key, Option<Entry>>,
}

impl AnalysisCache {
    /// Frees the results that can never be used again.
    pub(crate) fn drop_stale(&mut self, body: &Body, symbols: &Symbols) {
        self.entries.retain(|_, it| it.as_ref().is_some_and(|it| it.is_current(body, symbols)));
    }

    /// Drops the results of that name, or with `None` all.
    pub(crate) fn forget(&mut self, name: Option<&str>) {
        self.entries.retain(|_, entry| {
            entry.as_ref().zip(name).is_some_and(|(entry, name)| entry.recipe.name != name)
        });
    }

    pub(crate) fn update<A: Analysis>(&mut self, body: &Body, symbols: &Symbols, result: A) {
        let recipe = Recipe::of_function::<A>();
        let slot = self.entries.entry((recipe.kind, None)).or_default();
        let everything = Reads { input: Input::Body, symbols: true };
        *slot = Some(Entry {
            recipe,
            result: Arc::new(result),
            reads: slot.as_ref().map_or(everything, |outdated| outdated.reads),
            stamp: body.stamp(),
            symbol_edits: symbols.edits(),
            is_updated: true,
        });
    }

    /// Recomputes each result that would be handed out and compares. Returns how many there are.
    ///
    /// Then renews the outdated results of the kind that outlives edits, so that every pass is put
    /// to the test, and not only one that happens to follow a use of them.
    pub(crate) fn verify(
        &mut self,
        body: &Body,
        symbols: &Symbols,
        function: Symbol,
        settings: &Settings,
    ) -> Result<usize, Diagnostic> {
        let mut current: Vec<_> = (self.entries.iter())
            .filter_map(|(&(_, op), entry)| Some((op, entry.as_ref()?)))
            .filter(|(_, entry)| entry.is_current(body, symbols))
            .collect();
        current.sort_by_key(|(_, entry)| entry.recipe.name);
        let (cache, reads) = (&mut Self::default(), Reads::LEAST);
        let mut fresh = AnalysisContext { cache, symbols, function, settings, log: None, reads };
        for &(op, entry) in &current {
            let name = entry.recipe.name;
            match (entry.recipe.same)(&entry.result, &fresh.fetch(body, entry.recipe, op)) {
                Some(false) => return Err(stale(name)),
                None if entry.is_updated || entry.stamp != body.stamp() => {
                    let message = format!("the analysis '{name}' outlives edits but is unchecked");
                    let help = "give it `const SAME: Same<Self> = Some(Self::eq);`";
                    return Err(Diagnostic::new(None, message).with_help(help));
                }
                _ => {}
            }
        }
        let count = current.len();
        let lasting = self.entries.values().flatten().filter(|it| it.reads.input != Input::Body);
        let recipes: Vec<_> = lasting.map(|entry| entry.recipe).collect();
        let mut cx = AnalysisContext { cache: self, symbols, function, settings, log: None, reads };
        recipes.into_iter().for_each(|recipe| drop(cx.fetch(body, recipe, None)));
        Ok(count)
    }
}

/// What an analysis can reach while it is computed.
pub struct AnalysisContext<'a> {
    pub(crate) cache: &'a mut AnalysisCache,
    pub(crate) symbols: &'a Symbols,
    pub(crate) function: Symbol,
    pub(crate) settings: &'a Settings,
    /// `None` hides the work from instruments.
    pub(crate) log: Option<&'a mut Log>,
    pub(crate) reads: Reads,
}

impl<'a> AnalysisContext<'a> {
    /// The module's globals. The analysis is then outdated by any change to them.
    pub fn symbols(&mut self) -> &'a Symbols {
        self.reads.symbols = true;
        self.symbols
    }

    /// The function that the body belongs to.
    pub fn function(&self) -> Symbol {
        self.function
    }

    /// The machine that the code is for.
    pub fn target(&self) -> &'a dyn Target {
        &*self.settings.target
    }

    /// Another analysis of the same body. This one is then outdated whenever that one is.
    pub fn analysis<A: Analysis>(&mut self, body: &Body) -> Arc<A> {
        unshare(self.fetch(body, Recipe::of_function::<A>(), None))
    }

    /// An analysis of one op of the same body. This one is then outdated whenever that one is.
    pub fn op_analysis<A: OpAnalysis>(&mut self, body: &Body, op: Op) -> Arc<A> {
        unshare(self.fetch(body, Recipe::of_op::<A>(), Some(op)))
    }

    fn fetch(&mut self, body: &Body, recipe: Recipe, op: Option<Op>) -> Shared {
        let (result, reads) = match self.cache.entries.get(&(recipe.kind, op)) {
            Some(Some(entry)) if entry.is_current(body, self.symbols) => {
                (entry.result.clone(), entry.reads)
            }
            Some(None) => panic!("the analysis '{}' depends on itself", recipe.name),
            _ => self.compute(body, recipe, op),
        };
        self.reads.input = self.reads.input.max(reads.input);
        self.reads.symbols |= reads.symbols;
        result
    }

    fn compute(&mut self, body: &Body, recipe: Recipe, op: Option<Op>) -> (Shared, Reads) {
        let (key, settings) = ((recipe.kind, op), self.settings);
        let ir = Ir::Function { symbol: self.function, body, symbols: self.symbols };
        self.cache.entries.insert(key, None);
        let outer =
            std::mem::replace(&mut self.reads, Reads { input: recipe.input, symbols: false });
        let span = self.log.as_mut().and_then(|log| log.begin_analysis(settings, recipe.name, ir));
        let result = (recipe.compute)(body, op, self);
        if let Some(log) = &mut self.log {
            log.end_analysis(settings, span, recipe.name, ir);
        }
        let reads = std::mem::replace(&mut self.reads, outer);
        let (stamp, symbol_edits) = (body.stamp(), self.symbols.edits());
        let entry =
            Entry { recipe, result: result.clone(), reads, stamp, symbol_edits, is_updated: false };
        self.cache.entries.insert(key, Some(entry));
        (result, reads)
    }
}
