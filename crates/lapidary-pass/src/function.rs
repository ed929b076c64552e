//! Functions as units.

use std::sync::Arc;

use lapidary_ir::{Body, Dict, Name, Op, Stamp, Symbol, Symbols};

use crate::analysis::{AnalysisCache, Reads};
use crate::{
    Analysis, AnalysisContext, Checked, Details, Ir, OpAnalysis, PassContext, PassError, Remark,
    Settings, Unit,
};

/// The passes that had nothing to do, and the state of the unit at which they had not.
pub(crate) struct Idle<S> {
    at: Option<S>,
    passes: Vec<u64>,
}

impl<S> Default for Idle<S> {
    fn default() -> Self {
        Self { at: None, passes: Vec::new() }
    }
}

impl<S: PartialEq> Idle<S> {
    pub(crate) fn holds(&self, key: u64, now: impl FnOnce() -> S) -> bool {
        self.passes.contains(&key) && self.at == Some(now())
    }

    pub(crate) fn note(&mut self, key: u64, now: S) {
        if self.at.as_ref() != Some(&now) {
            self.passes.clear();
            self.at = Some(now);
        }
        self.passes.push(key);
    }
}

/// What the pass manager remembers of a function from one pass to the next.
#[derive(Default)]
pub(crate) struct FunctionState {
    pub(crate) analyses: AnalysisCache,
    idle: Idle<(Stamp, u64)>,
}

/// What a function pass knows besides the body.
pub struct FunctionScope<'a> {
    symbols: &'a Symbols,
    symbol: Symbol,
    off_limits: bool,
    pub(crate) state: &'a mut FunctionState,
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

    /// Whether optimizations run on the function.
    pub fn may_optimize(&self) -> bool {
        !self.off_limits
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
        !(scope.off_limits || scope.state.idle.holds(key, || (self.stamp(), scope.symbols.edits())))
    }

    fn note_idle(&self, scope: &mut FunctionScope<'_>, key: u64) {
        scope.state.idle.note(key, (self.stamp(), scope.symbols.edits()));
    }

    fn verify_analyses(&self, scope: &mut FunctionScope<'_>, settings: &Settings) -> Checked {
        let analyses = &mut scope.state.analyses;
        analyses.verify(self, scope.symbols, scope.symbol, settings).map_err(PassError::fault)
    }
}

/// What passes on a function, and on any unit that shares its scope, can ask.
impl<'a, U: Unit<Scope<'a> = FunctionScope<'a>>> PassContext<'a, U> {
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

    /// The context for passes on another unit of the same function, with the same analyses.
    pub fn enter_part<'b, V: Unit<Scope<'b> = FunctionScope<'b>>>(
        &'b mut self,
    ) -> PassContext<'b, V> {
        let FunctionScope { symbols, symbol, off_limits, .. } = self.scope;
        let scope = FunctionScope { symbols, symbol, off_limits, state: self.scope.state };
        let Self { settings, pass, names_editors, .. } = *self;
        PassContext { settings, log: self.log, pass, names_editors, scope }
    }

    fn analyses(&mut self) -> AnalysisContext<'_> {
        AnalysisContext {
            cache: &mut self.scope.state.analyses,
            symbols: self.scope.symbols,
            function: self.scope.symbol,
            settings: self.settings,
            log: Some(self.log),
            reads: Reads::LEAST,
        }
    }

    /// An analysis of the body as it is now. The result stays as it is while the body is edited.
    pub fn analysis<A: Analysis>(&mut self, body: &Body) -> Arc<A> {
        self.analyses().analysis(body)
    }

    /// An analysis of one op as it is now.
    pub fn op_analysis<A: OpAnalysis>(&mut self, body: &Body, op: Op) -> Arc<A> {
        self.analyses().op_analysis(body, op)
    }

    /// Caches a result that the pass has kept right through its edits, to spare computing it.
    pub fn update_analysis<A: Analysis>(&mut self, body: &Body, result: A) {
        self.scope.state.analyses.update(body, self.scope.symbols, result);
    }

    /// Tells the user, if remarks are on, what was done to an op or why it was left alone.
    pub fn remark(&mut self, body: &Body, op: Op, message: impl FnOnce() -> String) {
        self.detailed_remark(body, op, || (message(), Details::default()));
    }

    /// Makes a [remark](Self::remark) that also names blocks, or shows texts.
    pub fn detailed_remark(
        &mut self,
        body: &Body,
        op: Op,
        content: impl FnOnce() -> (String, Details),
    ) {
        if self.settings.remarks {
            let (message, details) = content();
            let remark = Remark {
                pass: self.pass,
                function: Some(self.symbols().display_name(self.function())),
                location: body.location(op).and_then(|place| self.ir().describe_location(place)),
                origin: body.origin(op).or(self.symbols()[self.function()].origin),
                message,
                details,
            };
            self.log.remark(self.settings, body.ir(&self.scope), remark);
        }
    }
}
