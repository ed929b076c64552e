//! The analyses of a module, which any edit outdates together.

use std::any::TypeId;
use std::sync::Arc;

use lapidary_ir::{Diagnostic, Module, Symbol};

use super::cache::{Shared, compare, stale, unshare};
use super::{Analysis, AnalysisContext, ModuleAnalysis, Reads};
use crate::{Ir, Log, ModuleScope, PassContext, Settings, Unit};

struct Entry {
    name: &'static str,
    kind: TypeId,
    /// `None` while it is being computed.
    result: Option<Shared>,
    is_stale: fn(&Shared, &Module, &mut ModuleAnalysisContext<'_>) -> bool,
}

#[derive(Default)]
pub(crate) struct ModuleCache {
    stamp: Option<<Module as Unit>::Stamp>,
    entries: Vec<Entry>,
}

impl ModuleCache {
    /// Drops the results of that name, or with `None` all.
    pub(crate) fn forget(&mut self, name: Option<&str>) {
        self.entries.retain(|entry| name.is_some_and(|name| entry.name != name));
    }

    /// Recomputes each result that would be handed out and compares. Returns how many there are.
    pub(crate) fn verify(&self, module: &Module, settings: &Settings) -> Result<usize, Diagnostic> {
        if self.stamp != Some(module.stamp()) {
            return Ok(0);
        }
        let mut fresh =
            ModuleAnalysisContext { scope: &mut ModuleScope::default(), settings, log: None };
        let is_stale = |entry: &&Entry| {
            entry.result.as_ref().is_some_and(|cached| (entry.is_stale)(cached, module, &mut fresh))
        };
        self.entries.iter().find(is_stale).map_or(Ok(self.entries.len()), |it| Err(stale(it.name)))
    }
}

/// What an analysis of a module can reach while it is computed.
pub struct ModuleAnalysisContext<'a> {
    scope: &'a mut ModuleScope,
    settings: &'a Settings,
    /// `None` hides the work from instruments.
    log: Option<&'a mut Log>,
}

impl ModuleAnalysisContext<'_> {
    /// Another analysis of the module.
    pub fn module_analysis<A: ModuleAnalysis>(&mut self, module: &Module) -> Arc<A> {
        let (cache, kind, now) = (&mut self.scope.analyses, TypeId::of::<A>(), module.stamp());
        if cache.stamp.as_ref() != Some(&now) {
            *cache = ModuleCache { stamp: Some(now), entries: Vec::new() };
        }
        if let Some(entry) = cache.entries.iter().find(|entry| entry.kind == kind) {
            let Some(result) = &entry.result else {
                panic!("the analysis '{}' depends on itself", A::NAME)
            };
            return unshare(result.clone());
        }
        let is_stale = |cached: &Shared, module: &Module, cx: &mut ModuleAnalysisContext<'_>| {
            compare(A::SAME, cached, &(cx.module_analysis::<A>(module) as Shared)) == Some(false)
        };
        let index = cache.entries.len();
        cache.entries.push(Entry { name: A::NAME, kind, result: None, is_stale });
        let (settings, ir) = (self.settings, Ir::Module(module));
        let span = self.log.as_mut().and_then(|log| log.begin_analysis(settings, A::NAME, ir));
        let result = Arc::new(A::compute(module, self));
        if let Some(log) = &mut self.log {
            log.end_analysis(settings, span, A::NAME, ir);
        }
        self.scope.analyses.entries[index].result = Some(result.clone());
        result
    }

    /// An analysis of one function, if it has a body. Function passes share the result.
    pub fn function_analysis<A: Analysis>(
        &mut self,
        module: &Module,
        function: Symbol,
    ) -> Option<Arc<A>> {
        let body = module.body(function)?;
        let mut cx = AnalysisContext {
            cache: &mut self.scope.functions[function].analyses,
            symbols: module.symbols(),
            function,
            settings: self.settings,
            log: self.log.as_deref_mut(),
            reads: Reads::LEAST,
        };
        Some(cx.analysis(body))
    }
}

impl PassContext<'_, Module> {
    fn module_analyses(&mut self) -> ModuleAnalysisContext<'_> {
        ModuleAnalysisContext {
            scope: &mut self.scope,
            settings: self.settings,
            log: Some(self.log),
        }
    }

    /// An analysis of the module as it is now. The result stays as it is while the module is edited.
    pub fn module_analysis<A: ModuleAnalysis>(&mut self, module: &Module) -> Arc<A> {
        self.module_analyses().module_analysis(module)
    }

    /// An analysis of one function, if it has a body. Function passes share the result.
    pub fn function_analysis<A: Analysis>(
        &mut self,
        module: &Module,
        function: Symbol,
    ) -> Option<Arc<A>> {
        self.module_analyses().function_analysis(module, function)
    }
}
