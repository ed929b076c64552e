//! Modules as units, and running something on all their functions in parallel.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use lapidary_ir::{Body, Module, Stamp, Symbol, Table};

use crate::analysis::ModuleCache;
use crate::function::{FunctionScope, FunctionState, Idle};
use crate::queue::Queue;
use crate::{
    Activity, Checked, Details, Ir, Log, PassContext, PassError, PassResult, Remark, Settings,
    Unit, guard,
};

/// What the pass manager remembers of a module from one pass to the next.
#[derive(Default)]
pub struct ModuleScope {
    pub(crate) functions: Table<Symbol, FunctionState>,
    pub(crate) analyses: ModuleCache,
    idle: Idle<<Module as Unit>::Stamp>,
}

impl Unit for Module {
    const NAME: &'static str = "module";
    type Scope<'a> = ModuleScope;
    type Stamp = (u64, Vec<Stamp>);

    fn stamp(&self) -> Self::Stamp {
        let bodies = self.bodies().map(|(_, body)| body).chain(self.outline());
        (self.symbols().edits(), bodies.map(Body::stamp).collect())
    }

    fn ir<'a>(&'a self, _: &'a ModuleScope) -> Ir<'a> {
        Ir::Module(self)
    }

    fn wants(&self, scope: &ModuleScope, key: u64) -> bool {
        !scope.idle.holds(key, || self.stamp())
    }

    fn note_idle(&self, scope: &mut ModuleScope, key: u64) {
        scope.idle.note(key, self.stamp());
    }

    fn verify_analyses(&self, scope: &mut ModuleScope, settings: &Settings) -> Checked {
        let symbols = self.symbols();
        let mut count = 0;
        for (symbol, body) in self.bodies() {
            let verified = scope.functions[symbol].analyses.verify(body, symbols, symbol, settings);
            count += verified.map_err(|fault| {
                PassError::fault(fault).in_function(Some(symbols.display_name(symbol)))
            })?;
        }
        Ok(count + scope.analyses.verify(self, settings).map_err(PassError::fault)?)
    }
}

/// For each function, those that must be finished before it starts. They form no cycle.
pub type Prerequisites = Table<Symbol, Vec<Symbol>>;

/// The bodies of one function's prerequisites. Others may be finished too, but that depends on timing.
pub type Finished<'a> = &'a [(Symbol, &'a Body)];

/// One function's part in a sweep.
struct Task<'a> {
    symbol: Symbol,
    body: Option<&'a mut Body>,
    state: FunctionState,
    /// Most functions leave nothing in their log.
    log: Option<Box<Log>>,
    outcome: PassResult,
}

impl PassContext<'_, Module> {
    /// Tells the user, if remarks are on, what was done to a global or why it was left alone.
    pub fn remark_on(&mut self, module: &Module, global: Symbol, message: impl FnOnce() -> String) {
        if self.settings.remarks {
            let remark = Remark {
                pass: self.pass,
                function: Some(module.symbols().display_name(global)),
                location: None,
                origin: module.symbols()[global].origin,
                message: message(),
                details: Details::default(),
            };
            self.log.remark(self.settings, Ir::Module(module), remark);
        }
    }

    /// Runs `work` on every function, on all the threads of the current pool, largest first.
    ///
    /// A function starts once its prerequisites are finished, and may read their bodies; it is left
    /// out if one of them failed. `work` must not itself wait on the pool. The first error in the
    /// module's order is returned.
    pub fn sweep(
        &mut self,
        module: &mut Module,
        prerequisites: &Prerequisites,
        work: impl Fn(&mut Body, &mut PassContext<'_>, Finished<'_>) -> PassResult + Sync,
    ) -> PassResult {
        let Self { settings, pass, names_editors, .. } = *self;
        let started = Instant::now();
        let (bodies, symbols) = module.bodies_mut();
        let mut positions: Table<Symbol, Option<usize>> = Table::default();
        for (position, &(symbol, _)) in bodies.iter().enumerate() {
            positions[symbol] = Some(position);
        }
        let earlier = |symbol: Symbol| {
            prerequisites[symbol].iter().filter_map(|&first| Some((first, positions[first]?)))
        };
        let pairs = (bodies.iter().enumerate())
            .flat_map(|(task, &(symbol, _))| earlier(symbol).map(move |(_, first)| (task, first)));
        let queue = Queue::new(bodies.iter().map(|(_, body)| body.op_count()).collect(), pairs);
        let finished: Vec<OnceLock<&Body>> = bodies.iter().map(|_| OnceLock::new()).collect();
        let task = |(symbol, body)| {
            let state = std::mem::take(&mut self.scope.functions[symbol]);
            Mutex::new(Task { symbol, body: Some(body), state, log: None, outcome: Ok(()) })
        };
        let tasks: Vec<_> = bodies.into_iter().map(task).collect();

        let run = |position: usize| {
            let task = &mut *tasks[position].lock().unwrap_or_else(PoisonError::into_inner);
            let body_of = |(first, at): (Symbol, usize)| Some((first, *finished[at].get()?));
            let readable: Option<Vec<_>> = earlier(task.symbol).map(body_of).collect();
            let Some((body, readable)) = task.body.take().zip(readable) else { return };
            let mut log = Log::default();
            let span = log.begin(settings);
            let scope = FunctionScope::new(settings, symbols, task.symbol, &mut task.state);
            let mut cx = PassContext { settings, log: &mut log, pass, names_editors, scope };
            let before = body.stamp();
            task.outcome = guard::guarded(body, &mut cx, |body, cx| work(body, cx, &readable));
            let ir = Ir::Function { symbol: task.symbol, body, symbols };
            log.end(settings, span, pass, Activity::Sweep, ir);
            task.log = (!log.is_empty()).then(|| Box::new(log));
            if task.outcome.is_ok() {
                if body.stamp() != before && !settings.verify_analyses {
                    task.state.analyses.drop_stale(body, symbols);
                }
                finished[position].get_or_init(|| body);
            }
        };
        let worker = || {
            let _passes = guard::InPasses::enter();
            let mut next = queue.next(None);
            while let Some(task) = next {
                run(task);
                next = queue.next(Some(task));
            }
        };
        rayon::scope(|threads| {
            for _ in 1..rayon::current_num_threads().min(tasks.len()) {
                threads.spawn(|_| worker());
            }
            worker();
        });

        let mut first_error = Ok(());
        for task in tasks {
            let task = task.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.scope.functions[task.symbol] = task.state;
            task.log.into_iter().for_each(|log| self.log.absorb(*log));
            first_error = first_error.and(task.outcome);
        }
        drop(finished);
        module.commit_requests();
        self.log.nested_time += started.elapsed();
        first_error
    }
}
