//! The analysis that a phase runs to a fixpoint before it rewrites.

use lapidary_ir::{Module, Symbol, Table, Value};

use crate::{PassContext, Settings};

/// Facts about a whole module, which start optimistic and only rise from round to round.
///
/// A fact is itself a value: none is the bottom, the value that it is about is the top, and any
/// other can stand for that value.
pub trait PhaseAnalysis: Default {
    /// Looks at [some globals](Round::symbols), and tells `round` what its findings outdate.
    fn round(&mut self, module: &Module, round: &mut Round<'_>);

    /// The fact about a value in the body of a function.
    fn lattice(&self, function: Symbol, value: Value) -> Option<Value>;

    /// That fact, if it is another value.
    fn abstracted(&self, function: Symbol, value: Value) -> Option<Value> {
        self.lattice(function, value).filter(|&fact| fact != value)
    }
}

/// No analysis: every fact is the top.
impl PhaseAnalysis for () {
    fn round(&mut self, _: &Module, _: &mut Round<'_>) {}

    fn lattice(&self, _: Symbol, value: Value) -> Option<Value> {
        Some(value)
    }
}

/// One round of an analysis. The first is full; after a sparse one, a quiet full one must confirm.
pub struct Round<'a> {
    settings: &'a Settings,
    symbols: &'a [Symbol],
    number: u32,
    dirty: Vec<Symbol>,
    is_dirty: Table<Symbol, bool>,
    all_dirty: bool,
}

impl<'a> Round<'a> {
    /// The globals to look at: all of them, or those that the round before asked to revisit.
    pub fn symbols(&self) -> &'a [Symbol] {
        self.symbols
    }

    /// How many rounds came before.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// How the pipeline is run.
    pub fn settings(&self) -> &'a Settings {
        self.settings
    }

    /// Asks for another round that looks at this global.
    pub fn revisit(&mut self, symbol: Symbol) {
        self.dirty.extend((!std::mem::replace(&mut self.is_dirty[symbol], true)).then_some(symbol));
    }

    /// Asks for another full round.
    pub fn revisit_all(&mut self) {
        self.all_dirty = true;
    }
}

/// The analysis at its fixpoint, if `max_rounds` suffice.
pub(super) fn solve<A: PhaseAnalysis>(
    module: &Module,
    cx: &mut PassContext<'_, Module>,
    max_rounds: u32,
) -> Option<A> {
    let (mut analysis, settings) = (A::default(), cx.settings());
    let mut sparse: Option<Vec<Symbol>> = None;
    for number in 0..max_rounds {
        let symbols = sparse.as_deref().unwrap_or(module.symbols().all());
        let (dirty, is_dirty, all_dirty) = Default::default();
        let mut round = Round { settings, symbols, number, dirty, is_dirty, all_dirty };
        cx.sample("Globals analysed", || symbols.len() as u64);
        analysis.round(module, &mut round);
        let Round { dirty, all_dirty, .. } = round;
        if sparse.is_none() && dirty.is_empty() && !all_dirty {
            return Some(analysis);
        }
        sparse = (!all_dirty && !dirty.is_empty()).then_some(dirty);
    }
    None
}
