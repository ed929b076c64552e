//! Modules as units, and running something on all their functions in parallel.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use lapidary_ir::{Body, Module, Stamp, Symbol, Table};

use crate::function::{FunctionScope, FunctionState};
use crate::{Ir, Log, PassContext, PassResult, Unit, pipeline};

/// What the pass manager remembers of a module from one pass to the next.
#[derive(Default)]
pub struct ModuleScope {
    functions: Table<Symbol, FunctionState>,
}

impl Unit for Module {
    const NAME: &'static str = "module";
    type Scope<'a> = ModuleScope;
    type Stamp = (u64, Vec<Stamp>);

    fn stamp(&self) -> Self::Stamp {
        (self.symbols().edits(), self.bodies().map(|(_, body)| body.stamp()).collect())
    }

    fn ir<'a>(&'a self, _: &'a ModuleScope) -> Ir<'a> {
        Ir::Module(self)
    }
}

/// For each function, those that must be finished before it starts. They form no cycle.
pub type Prerequisites = Table<Symbol, Vec<Symbol>>;

/// The bodies of one function's prerequisites. Others may be finished too, but that depends on timing.
pub type Finished<'a> = &'a [(Symbol, &'a Body)];

/// Hands out the functions whose prerequisites are finished, the most urgent first.
struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
    dependents: Vec<Vec<usize>>,
    urgency: Vec<usize>,
}

struct QueueState {
    ready: BinaryHeap<(usize, Reverse<usize>)>,
    waiting_for: Vec<usize>,
    running: usize,
    sleeping: usize,
}

impl Queue {
    fn new(sizes: Vec<usize>, prerequisites: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut dependents = vec![Vec::new(); sizes.len()];
        let mut waiting_for = vec![0; sizes.len()];
        for (task, first) in prerequisites {
            dependents[first].push(task);
            waiting_for[task] += 1;
        }
        // A task is as urgent as the longest chain of work that starts with it.
        let mut unordered = waiting_for.clone();
        let mut order: Vec<usize> = (0..sizes.len()).filter(|&task| unordered[task] == 0).collect();
        let roots = order.len();
        let mut next = 0;
        while let Some(&task) = order.get(next) {
            for &later in &dependents[task] {
                unordered[later] -= 1;
                order.extend((unordered[later] == 0).then_some(later));
            }
            next += 1;
        }
        assert_eq!(order.len(), sizes.len(), "the prerequisites of a sweep form a cycle");
        let mut urgency = sizes;
        for &task in order.iter().rev() {
            urgency[task] +=
                dependents[task].iter().map(|&later| urgency[later]).max().unwrap_or(0);
        }
        let ready = order[..roots].iter().map(|&task| (urgency[task], Reverse(task))).collect();
        let state = Mutex::new(QueueState { ready, waiting_for, running: 0, sleeping: 0 });
        Self { state, changed: Condvar::new(), dependents, urgency }
    }

    /// Reports one task as done, and waits for the next. `None` means that all are done.
    fn next(&self, done: Option<usize>) -> Option<usize> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(done) = done {
            state.running -= 1;
            for &task in &self.dependents[done] {
                state.waiting_for[task] -= 1;
                if state.waiting_for[task] == 0 {
                    state.ready.push((self.urgency[task], Reverse(task)));
                }
            }
            if state.sleeping > 0 {
                self.changed.notify_all();
            }
        }
        loop {
            if let Some((_, Reverse(task))) = state.ready.pop() {
                state.running += 1;
                return Some(task);
            }
            if state.running == 0 {
                return None;
            }
            state.sleeping += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleeping -= 1;
        }
    }
}

impl PassContext<'_, Module> {
    /// Runs `work` on every function, on all the threads of the current pool, largest first.
    ///
    /// A function starts once its prerequisites are finished, and may read their bodies. `work`
    /// must not itself wait on the pool. The first error in the module's order is returned.
    pub fn sweep(
        &mut self,
        module: &mut Module,
        prerequisites: &Prerequisites,
        work: impl Fn(&mut Body, &mut PassContext<'_>, Finished<'_>) -> PassResult + Sync,
    ) -> PassResult {
        let (settings, pass) = (self.settings, self.pass);
        let started = Instant::now();
        let (bodies, symbols) = module.bodies_mut();
        let mut positions: Table<Symbol, Option<usize>> = Table::default();
        for (position, &(symbol, _)) in bodies.iter().enumerate() {
            positions[symbol] = Some(position);
        }
        let pairs = bodies.iter().enumerate().flat_map(|(task, &(symbol, _))| {
            prerequisites[symbol]
                .iter()
                .filter_map(|&first| positions[first])
                .map(move |first| (task, first))
        });
        let queue = Queue::new(bodies.iter().map(|(_, body)| body.op_count()).collect(), pairs);
        let finished: Vec<OnceLock<&Body>> = bodies.iter().map(|_| OnceLock::new()).collect();
        let tasks: Vec<_> = bodies
            .into_iter()
            .map(|(symbol, body)| {
                let state = std::mem::take(&mut self.scope.functions[symbol]);
                Mutex::new((symbol, Some(body), state, Log::default(), Ok(())))
            })
            .collect();

        let run = |position: usize| {
            let mut task = tasks[position].lock().unwrap_or_else(PoisonError::into_inner);
            let (symbol, body, state, log, outcome) = &mut *task;
            let Some(body) = body.take() else { return };
            let started = settings.timing.then(Instant::now);
            let scope = FunctionScope::new(settings, symbols, *symbol, state);
            let mut cx = PassContext { settings, log, pass, scope };
            let body_of = |&first: &Symbol| Some((first, *finished[positions[first]?].get()?));
            let readable: Vec<_> = prerequisites[*symbol].iter().filter_map(body_of).collect();
            *outcome = pipeline::guarded(body, &mut cx, |body, cx| work(body, cx, &readable));
            if let Some(started) = started {
                log.add_time(pass, started.elapsed().saturating_sub(log.nested_time), 0);
            }
            state.analyses.drop_stale(body, symbols);
            finished[position].get_or_init(|| body);
        };
        let worker = || {
            std::iter::successors(queue.next(None), |&task| {
                run(task);
                queue.next(Some(task))
            })
            .count()
        };
        rayon::scope(|threads| {
            for _ in 1..rayon::current_num_threads().min(tasks.len()) {
                threads.spawn(|_| _ = worker());
            }
            worker();
        });

        let mut first_error = Ok(());
        for task in tasks {
            let (symbol, _, state, log, outcome) =
                task.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.scope.functions[symbol] = state;
            self.log.absorb(log);
            first_error = first_error.and(outcome);
        }
        drop(finished);
        module.symbols_mut().commit_requests();
        self.log.nested_time += started.elapsed();
        first_error
    }
}
