//! Functions as units.

use std::sync::Arc;

use lapidary_ir::{Body, Dict, Name, Op, Stamp, Symbol, Symbols};

use crate::analysis::AnalysisCache;
use crate::{Analysis, Ir, PassContext, Settings, Unit};

/// What the pass manager remembers of a function from one pass to the next.
#[derive(Default)]
pub(crate) struct FunctionState {
    pub(crate) analyses: AnalysisCache,
    /// The state of the body and the symbols at which the passes in `idle` had nothing to do.
    idle_at: Option<(Stamp, u64)>,
    idle: Vec<u64>,
}

/// What a function pass knows besides the body.
pub struct FunctionScope<'a> {
    symbols: &'a Symbols,
    symbol: Symbol,
    off_limits: bool,
    state: &'a mut FunctionState,
}

impl<'a> FunctionScope<'a> {
    pub(crate) fn new(
        settings: &Settings,
        symbols: &'a Symbols,
        symbol: Symbol,
        state: &'a mut FunctionState,
    ) -> Self {
        Self { symbols, symbol, off_limits: !settings.may_optimize(symbols, symbol), state }
    }
}

impl Settings {
    /// Whether optimizations run on a function.
    ///
    /// A naked function is only its assembly, and a coroutine that is not yet split may change
    /// threads and frames between any two ops.
    pub fn may_optimize(&self, symbols: &Symbols, function: Symbol) -> bool {
        let has = |key| symbols.cx().has_attr(symbols[function].function_attrs(), key);
        !(has(Name::NAKED)
            || has(Name::PRESPLITCOROUTINE)
            || has(Name::OPTNONE) && !self.ignore_optnone)
    }
}

impl Unit for Body {
    const NAME: &'static str = "function";
    type Scope<'a> = FunctionScope<'a>;
    type Stamp = Stamp;

    fn stamp(&self) -> Stamp {
        Body::stamp(self)
    }

    fn ir<'a>(&'a self, scope: &'a FunctionScope<'_>) -> Ir<'a> {
        Ir::Function { symbol: scope.symbol, body: self, symbols: scope.symbols }
    }

    fn wants(&self, scope: &FunctionScope<'_>, key: u64) -> bool {
        let unchanged = scope.state.idle_at == Some((self.stamp(), scope.symbols.edits()));
        !(scope.off_limits || unchanged && scope.state.idle.contains(&key))
    }

    fn note_idle(&self, scope: &mut FunctionScope<'_>, key: u64) {
        let now = Some((self.stamp(), scope.symbols.edits()));
        if std::mem::replace(&mut scope.state.idle_at, now) != now {
            scope.state.idle.clear();
        }
        scope.state.idle.push(key);
    }
}

impl<'a> PassContext<'a, Body> {
    /// The module's globals.
    #[inline]
    pub fn symbols(&self) -> &'a Symbols {
        self.scope.symbols
    }

    /// The context of the module's types and constants. It can be held while the body is edited.
    #[inline]
    pub fn ir(&self) -> &'a lapidary_ir::Context {
        self.scope.symbols.cx()
    }

    /// The function that the body belongs to.
    pub fn function(&self) -> Symbol {
        self.scope.symbol
    }

    /// The attributes of that function as a whole.
    pub fn function_attrs(&self) -> Dict {
        self.symbols()[self.function()].function_attrs()
    }

    /// An analysis of the body as it is now. The result stays as it is while the body is edited.
    pub fn analysis<A: Analysis>(&mut self, body: &Body) -> Arc<A> {
        self.scope.state.analyses.get(body, self.scope.symbols)
    }

    /// Tells the user, if remarks are on, what was done to an op or why it was left alone.
    pub fn remark(&mut self, body: &Body, op: Op, message: impl FnOnce() -> String) {
        if self.settings.remarks {
            let function = self.symbols().display_name(self.function());
            let place =
                body.location(op).and_then(|location| self.ir().describe_location(location));
            let place = place.map_or_else(String::new, |place| format!("{place}: "));
            self.log.print(&format!(
                "{place}remark: {}: in '{function}': {}\n",
                self.pass,
                message()
            ));
        }
    }
}
