//! One round of a phase: the walk from the roots, and all that the hooks can do.

use std::sync::Arc;

use lapidary_ir::{
    Body, Context, Global, Module, Name, Remap, Symbol, Symbols, Table, Value, symbols_in_body,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::output::Output;
use super::{Phase, PhaseAnalysis};
use crate::{PassContext, PassError, PassResult, Settings, Statistic};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Unreached,
    /// It has its stub.
    Reached,
    /// Its content has been through the map too.
    Filled,
    /// It stays as it is.
    Protected,
}

/// The common base of both forms of [`Phase`], which its hooks work through.
pub struct Rewriting<'a, 'cx, P: Phase> {
    /// What the hooks share during this round.
    pub state: P::State,
    /// The old-to-new map, through which all that is reached goes. See also [`Self::scoped`].
    pub map: Remap<'a>,
    phase: &'a P,
    cx: &'a mut PassContext<'cx, Module>,
    output: Output<'a>,
    analysis: P::Analysis,
    progress: Table<Symbol, Progress>,
    unrewritten: Vec<Symbol>,
    /// Globals whose references have not been followed since they last changed.
    unfollowed: Vec<Symbol>,
    is_unfollowed: Table<Symbol, bool>,
    /// The members of each comdat that nothing has reached yet.
    comdats: FxHashMap<Name, Vec<Symbol>>,
    /// The externals, while they wait for the annexes to be done.
    is_waiting: Table<Symbol, bool>,
    round: u32,
    bootstrapping: bool,
    again: bool,
}

/// A body to edit, and what may be read meanwhile.
#[non_exhaustive]
pub struct Edit<'a, P: Phase> {
    /// The function that it belongs to.
    pub function: Symbol,
    /// The new body.
    pub body: &'a mut Body,
    /// The globals. When rebuilding they are the old ones.
    pub symbols: &'a Symbols,
    /// What the analysis found. Its values and ops are those of `body` unless the map changed it.
    pub analysis: &'a P::Analysis,
    /// What the hooks share.
    pub state: &'a P::State,
}

impl<'a, 'cx, P: Phase> Rewriting<'a, 'cx, P> {
    pub(super) fn new(
        phase: &'a P,
        module: &'a mut Module,
        cx: &'a mut PassContext<'cx, Module>,
        analysis: P::Analysis,
        round: u32,
    ) -> Self {
        let mut comdats = FxHashMap::<_, Vec<_>>::default();
        for &symbol in module.symbols().all() {
            if let Some(comdat) = module.symbols().comdat_of(symbol) {
                comdats.entry(comdat).or_default().push(symbol);
            }
        }
        Self {
            state: P::State::default(),
            map: Remap::new(module.cx().clone(), &module.header.named_types, phase.replacements()),
            phase,
            cx,
            analysis,
            progress: Table::default(),
            unrewritten: Vec::new(),
            unfollowed: Vec::new(),
            is_unfollowed: Table::default(),
            comdats,
            is_waiting: Table::default(),
            round,
            bootstrapping: false,
            again: false,
            output: Output::new(P::FORM, module),
        }
    }

    /// Returns whether another round was asked for.
    pub(super) fn run(mut self) -> Result<bool, Box<PassError>> {
        let (phase, module) = (self.phase, self.module());
        let annexes = module.header.annexes.clone();
        let mut is_annex: Table<Symbol, bool> = Table::default();
        annexes.iter().for_each(|&annex| is_annex[annex] = true);
        let all = module.symbols().all().iter().copied();
        let mut externals: Vec<_> =
            all.filter(|&it| !is_annex[it] && phase.is_external(module, it)).collect();
        externals.extend(module.outline().map(symbols_in_body).unwrap_or_default());
        externals.iter().for_each(|&root| self.is_waiting[root] = true);
        phase.start(&mut self)?;
        if P::REWRITES_ANNEXES {
            self.bootstrapping = true;
            annexes.into_iter().for_each(|annex| phase.rewrite_root(&mut self, annex));
            self.drain()?;
            self.bootstrapping = false;
        } else {
            annexes.into_iter().for_each(|annex| self.protect(annex));
        }
        externals.into_iter().for_each(|root| phase.rewrite_root(&mut self, root));
        self.drain()?;
        phase.finalize(&mut self)?;
        self.drain()?;
        let module = self.output.commit(|symbol| self.progress[symbol] != Progress::Unreached);
        module.header.named_types.extend(self.map.take_new_structs());
        Ok(self.again)
    }

    /// Rewrites breadth-first until all that is reached is done.
    fn drain(&mut self) -> PassResult {
        while !(self.unrewritten.is_empty() && self.unfollowed.is_empty()) {
            let stage = if self.bootstrapping { "Annexes rewritten" } else { "Globals rewritten" };
            self.cx.sample(stage, || self.unrewritten.len() as u64);
            for symbol in std::mem::take(&mut self.unrewritten) {
                if self.progress[symbol] != Progress::Protected {
                    self.phase.rewrite(self, symbol)?;
                    self.fill(symbol);
                }
            }
            let changed = std::mem::take(&mut self.unfollowed);
            changed.iter().for_each(|&symbol| self.is_unfollowed[symbol] = false);
            let (output, searched) = (&self.output, changed.par_iter().with_min_len(8));
            let named: Vec<Vec<Symbol>> =
                searched.map(|&symbol| output.references(symbol)).collect();
            for symbol in named.into_iter().flatten() {
                self.visit(symbol);
            }
            // The system's linker takes a comdat from one object, so its members stay together.
            for symbol in changed {
                let comdat = self.module().symbols().comdat_of(symbol);
                let members = comdat.and_then(|comdat| self.comdats.remove(&comdat));
                members.into_iter().flatten().for_each(|member| self.visit(member));
            }
        }
        Ok(())
    }

    /// Reaches a global that another names.
    fn visit(&mut self, symbol: Symbol) {
        if !(self.bootstrapping && self.is_waiting[symbol]) {
            self.reach(symbol);
        }
    }

    fn advance(&mut self, symbol: Symbol, to: Progress) {
        self.progress[symbol] = to;
        self.follow_again(symbol);
    }

    fn follow_again(&mut self, symbol: Symbol) {
        if self.progress[symbol] != Progress::Unreached
            && !std::mem::replace(&mut self.is_unfollowed[symbol], true)
        {
            self.unfollowed.push(symbol);
        }
    }

    /// Has a global rewritten in its turn, and returns its new description, which may be a stub.
    pub fn reach(&mut self, symbol: Symbol) -> &Global {
        if self.progress[symbol] == Progress::Unreached {
            self.advance(symbol, Progress::Reached);
            self.unrewritten.push(symbol);
            if let Some(stub) = self.phase.stub(self, symbol) {
                self.output.set_global(symbol, stub);
            }
            if !self.map.is_identity() {
                let head = self.map.head(self.output.global(symbol));
                self.output.set_global(symbol, head);
            }
        }
        self.output.global(symbol)
    }

    /// Keeps a global without rewriting it any further. What it names is still reached.
    pub fn protect(&mut self, symbol: Symbol) {
        self.advance(symbol, Progress::Protected);
    }

    /// Reaches a global and takes its initializer or body through the map as it is now, if that has
    /// not happened yet. Otherwise it happens before it is edited, or after [`Phase::rewrite`].
    pub fn fill(&mut self, symbol: Symbol) {
        self.reach(symbol);
        if self.progress[symbol] != Progress::Reached {
            return;
        }
        self.advance(symbol, Progress::Filled);
        if !self.map.is_identity() {
            let mut global = self.output.global(symbol).clone();
            self.map.contents(&mut global);
            self.output.set_global(symbol, global);
            let (cx, changes) = (self.ir(), self.map.changes());
            let copy = self.output.body(symbol).map(|body| Body::copy_of(body, cx, &mut self.map));
            if self.map.changes() != changes {
                self.output.set_body(symbol, copy);
            }
        }
    }

    /// Runs `work` in a new scope of the map: what it maps is forgotten afterwards.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.map.push();
        let result = work(self);
        self.map.pop();
        result
    }

    /// The module: the old one when rebuilding, else the one that is being edited.
    pub fn module(&self) -> &Module {
        self.output.module
    }

    /// The context that the old and the new share.
    pub fn ir(&self) -> Arc<Context> {
        self.module().cx().clone()
    }

    /// The description of a global, as new as it is so far.
    pub fn global(&self, symbol: Symbol) -> &Global {
        self.output.global(symbol)
    }

    /// Gives a global its final description.
    pub fn set_global(&mut self, symbol: Symbol, global: Global) {
        self.output.set_global(symbol, global);
        self.follow_again(symbol);
    }

    /// Gives a function its final body, or leaves it only declared.
    pub fn set_body(&mut self, symbol: Symbol, body: Option<Body>) {
        self.fill(symbol);
        self.output.set_body(symbol, body);
        self.follow_again(symbol);
    }

    /// The new body of a function, for editing. When rebuilding, that makes a copy of the old one.
    pub fn edit(&mut self, symbol: Symbol) -> Option<Edit<'_, P>> {
        self.fill(symbol);
        self.follow_again(symbol);
        let (body, symbols) = self.output.body_mut(symbol)?;
        Some(Edit { function: symbol, body, symbols, analysis: &self.analysis, state: &self.state })
    }

    /// Edits, on all cores, each body that has been rewritten so far and that is `wanted`. Returns
    /// what `work` does, in the module's order.
    pub fn edit_each<T: Send>(
        &mut self,
        wanted: impl Fn(&Self, Symbol) -> bool,
        work: impl Fn(Edit<'_, P>) -> T + Sync,
    ) -> Vec<T>
    where
        P::Analysis: Sync,
        P::State: Sync,
    {
        let mut is_chosen: Table<Symbol, bool> = Table::default();
        for &symbol in self.module().symbols().all() {
            is_chosen[symbol] = self.progress[symbol] == Progress::Filled && wanted(self, symbol);
        }
        let (analysis, state) = (&self.analysis, &self.state);
        let edited = self.output.edit_each(
            |symbol| is_chosen[symbol],
            |function, body, symbols| {
                let before = body.stamp();
                let result = work(Edit { function, body, symbols, analysis, state });
                ((body.stamp() != before).then_some(function), result)
            },
        );
        edited.iter().filter_map(|it| it.0).for_each(|function| self.follow_again(function));
        edited.into_iter().map(|it| it.1).collect()
    }

    /// A copy of a body of [the module](Self::module), taken through the map as it is now.
    pub fn copy_body(&mut self, symbol: Symbol) -> Option<Body> {
        let cx = self.ir();
        Some(Body::copy_of(self.output.module.body(symbol)?, cx, &mut self.map))
    }

    /// Adds a global that needs no rewriting, unless the name is taken.
    pub fn add(&mut self, name: Name, global: Global, body: Option<Body>) -> Option<Symbol> {
        let mut is_new = false;
        let symbol = self.module().symbols().request(name, || {
            is_new = true;
            Global { linkage: Default::default(), ..global.clone() }
        });
        is_new.then(|| {
            self.protect(symbol);
            self.output.set_global(symbol, global);
            self.output.set_body(symbol, body);
            symbol
        })
    }

    /// What the analysis found.
    pub fn analysis(&self) -> &P::Analysis {
        &self.analysis
    }

    /// The [fact](PhaseAnalysis::lattice) about a value of a function.
    pub fn lattice(&self, function: Symbol, value: Value) -> Option<Value> {
        self.analysis.lattice(function, value)
    }

    /// The fact about a value of a function, if it is another value.
    pub fn abstracted(&self, function: Symbol, value: Value) -> Option<Value> {
        self.analysis.abstracted(function, value)
    }

    /// Whether it is the annexes' turn. A rewrite that calls on an annex must wait until it is over.
    pub fn is_bootstrapping(&self) -> bool {
        self.bootstrapping
    }

    /// How many rounds came before this one.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// Asks for another round, with a fresh analysis, map and state.
    pub fn ask_for_another_round(&mut self) {
        self.again = true;
    }

    /// How the pipeline is run.
    pub fn settings(&self) -> &'cx Settings {
        self.cx.settings()
    }

    /// Counts events for the running pass.
    pub fn count(&mut self, statistic: Statistic, amount: usize) {
        self.cx.add(statistic, amount);
    }
}
