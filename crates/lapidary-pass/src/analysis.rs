//! Analyses, and the cache that knows from the edit record when they are stale.

use std::any::{Any, TypeId};
use std::sync::Arc;

use lapidary_ir::{Body, DomTree, Stamp, Symbols};

/// What the result of an analysis follows from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Input {
    /// The blocks, edges and regions of a body alone.
    ControlFlow,
    /// Anything in a body.
    Body,
}

/// Facts about one function, computed when first asked for and kept until an edit outdates them.
pub trait Analysis: Any + Send + Sync {
    /// Its name in pipeline text.
    const NAME: &'static str;

    /// What it reads of the body itself. What it reads through the context is noted as it does.
    const INPUT: Input = Input::Body;

    /// Computes it.
    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self;
}

impl Analysis for DomTree {
    const NAME: &'static str = "domtree";
    const INPUT: Input = Input::ControlFlow;

    fn compute(body: &Body, _: &mut AnalysisContext<'_>) -> Self {
        DomTree::new(body)
    }
}

/// All that an analysis read, directly or through others.
#[derive(Clone, Copy)]
struct Reads {
    input: Input,
    symbols: bool,
}

struct Entry {
    kind: TypeId,
    result: Arc<dyn Any + Send + Sync>,
    reads: Reads,
    stamp: Stamp,
    symbol_edits: u64,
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

/// The analyses of one function.
#[derive(Default)]
pub(crate) struct AnalysisCache(Vec<Entry>);

impl AnalysisCache {
    pub(crate) fn get<A: Analysis>(&mut self, body: &Body, symbols: &Symbols) -> Arc<A> {
        self.get_with_reads(body, symbols).0
    }

    fn get_with_reads<A: Analysis>(&mut self, body: &Body, symbols: &Symbols) -> (Arc<A>, Reads) {
        let kind = TypeId::of::<A>();
        if let Some(entry) =
            self.0.iter().find(|entry| entry.kind == kind && entry.is_current(body, symbols))
            && let Ok(result) = entry.result.clone().downcast()
        {
            return (result, entry.reads);
        }
        self.0.retain(|entry| entry.kind != kind);
        let mut cx = AnalysisContext {
            cache: self,
            symbols,
            reads: Reads { input: A::INPUT, symbols: false },
        };
        let result = Arc::new(A::compute(body, &mut cx));
        let (reads, stamp, symbol_edits) = (cx.reads, body.stamp(), symbols.edits());
        self.0.push(Entry { kind, result: result.clone(), reads, stamp, symbol_edits });
        (result, reads)
    }

    /// Frees the results that can never be used again.
    pub(crate) fn drop_stale(&mut self, body: &Body, symbols: &Symbols) {
        self.0.retain(|entry| entry.is_current(body, symbols));
    }
}

/// What an analysis can reach while it is computed.
pub struct AnalysisContext<'a> {
    cache: &'a mut AnalysisCache,
    symbols: &'a Symbols,
    reads: Reads,
}

impl<'a> AnalysisContext<'a> {
    /// The module's globals. The analysis is then outdated by any change to them.
    pub fn symbols(&mut self) -> &'a Symbols {
        self.reads.symbols = true;
        self.symbols
    }

    /// Another analysis of the same body. This one is then outdated whenever that one is.
    pub fn analysis<A: Analysis>(&mut self, body: &Body) -> Arc<A> {
        let (result, reads) = self.cache.get_with_reads(body, self.symbols);
        self.reads = Reads {
            input: self.reads.input.max(reads.input),
            symbols: self.reads.symbols || reads.symbols,
        };
        result
    }
}
