//! The instrument that keeps what each pass does to each function.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lapidary_ir::{Body, Global, Module, Stamp, Symbol, Symbols, Table};
use lapidary_pass::{Instrument, Ir, Kept, Log, PassInfo, PassResult, Remark};
use rayon::prelude::*;
use serde_json::{Value, json};
use similar::DiffTag;

use crate::cli::opt::diff;
use crate::cli::opt::namer::Names;
use crate::cli::opt::report::Selection;

/// What the first step of a function of the input is called.
const INPUT: &str = "input";

/// A remark, and when it was made.
pub(super) struct Noted {
    pub(super) remark: Remark,
    /// The step that the function had come to.
    pub(super) step: usize,
    pub(super) blocks: Vec<String>,
}

/// What became of one function. For another global, or the module, it has only remarks.
#[derive(Default)]
pub(super) struct History {
    name: String,
    /// Each is the pass, the number of ops, the edits to the lines, and the graph if it changed.
    steps: Vec<String>,
    pub(super) remarks: Vec<Noted>,
    names: Names,
    text: String,
    graph: Value,
    seen: Option<(Stamp, Global)>,
    /// The number of ops at the first step and at the last.
    sizes: (usize, usize),
    /// The passes that are running on it, outermost first.
    owners: Vec<&'static str>,
    /// The owner of the pipeline that has just ended on it, which may still tidy up.
    ended: Option<&'static str>,
}

impl History {
    fn observe(&mut self, pass: &str, body: &Body, symbols: &Symbols, symbol: Symbol) {
        let global = &symbols[symbol];
        if self.seen.as_ref().is_some_and(|seen| seen.0 == body.stamp() && seen.1 == *global) {
            return;
        }
        self.seen = Some((body.stamp(), global.clone()));
        let text = self.names.text(body, symbols, symbol);
        if text != self.text {
            let graph = self.graph_of(body);
            self.add_step(pass, text, graph, body.op_count());
        }
    }

    fn add_step(&mut self, pass: &str, text: String, graph: Value, size: usize) {
        let (old, new): (Vec<_>, Vec<_>) = (self.text.lines().collect(), text.lines().collect());
        let changes = diff::changes(&old, &new).into_iter().filter(|it| it.tag() != DiffTag::Equal);
        let edits: Value = changes
            .map(|it| json!([it.new_range().start, it.old_range().len(), &new[it.new_range()]]))
            .collect();
        let changed = (graph != self.graph).then_some(&graph);
        self.sizes = (if self.steps.is_empty() { size } else { self.sizes.0 }, size);
        self.steps.push(json!([pass, size, edits, changed]).to_string());
        (self.text, self.graph) = (text, graph);
    }

    /// For each block its name, its successors, and the entries of the regions in it.
    fn graph_of(&mut self, body: &Body) -> Value {
        let (blocks, mut numbers) = (body.all_blocks(), Table::<_, usize>::default());
        blocks.iter().enumerate().for_each(|(number, &block)| numbers[block] = number);
        let node = |&block| {
            let successors: Value = body.successors(block).map(|it| numbers[it]).collect();
            let regions = body.ops(block).flat_map(|op| body.regions(op));
            let inner: Value =
                regions.filter_map(|&it| Some(numbers[body.entry_of(it)?])).collect();
            json!([body.cx().text(self.names.block(body, block)), successors, inner])
        };
        blocks.iter().map(node).collect()
    }

    fn enter(&mut self, pass: &'static str) {
        self.ended = None;
        self.owners.push(pass);
    }

    /// Lays what has changed unseen to the pass that could have done it.
    fn catch_up(&mut self, otherwise: &'static str, ir: Ir<'_>) {
        let pass = self.ended.take().or(self.owners.last().copied()).unwrap_or(otherwise);
        if let Ir::Function { symbol, body, symbols } = ir {
            self.observe(pass, body, symbols, symbol);
        }
    }

    pub(super) fn summary(&self) -> Value {
        json!([self.name, self.steps.len(), self.sizes.0, self.sizes.1])
    }

    pub(super) fn into_steps(self) -> String {
        format!("[{}]", self.steps.join(","))
    }
}

#[derive(Default)]
struct State {
    /// By name, since a phase may number the symbols anew.
    histories: HashMap<String, Arc<Mutex<History>>>,
    /// The passes that are running on the module, outermost first.
    running: Vec<&'static str>,
}

#[derive(Clone)]
pub(super) struct Recorder {
    functions: Selection,
    state: Arc<Mutex<State>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recorder {
    pub(super) fn new(functions: Selection) -> Self {
        Self { functions, state: Arc::default() }
    }

    /// All that was recorded, in the order of names.
    pub(super) fn take(&self) -> Vec<History> {
        let histories = std::mem::take(&mut *lock(&self.state)).histories.into_values();
        let mut all: Vec<History> = histories.map(|it| std::mem::take(&mut *lock(&it))).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    fn with(&self, name: String, work: impl FnOnce(&mut History)) {
        if name.is_empty() || self.functions.has(&name) {
            let fresh = |name: &String| {
                Arc::new(Mutex::new(History { name: name.clone(), ..History::default() }))
            };
            let history = lock(&self.state).histories.entry(name).or_insert_with_key(fresh).clone();
            work(&mut lock(&history));
        }
    }

    fn observe_module(&self, pass: &'static str, module: &Module) {
        let (symbols, bodies) = (module.symbols(), module.bodies().collect::<Vec<_>>());
        let observe = |&(symbol, body): &(Symbol, &Body)| {
            let name = symbols.display_name(symbol);
            self.with(name.clone(), |history| {
                history.catch_up(pass, Ir::Function { symbol, body, symbols });
            });
            name
        };
        let present: HashSet<String> = bodies.par_iter().map(observe).collect();
        for (name, history) in &lock(&self.state).histories {
            let history = &mut *lock(history);
            if !present.contains(name) && history.seen.take().is_some() {
                history.add_step(pass, String::new(), json!([]), 0);
            }
        }
    }

    /// The innermost pass on the module, which is to blame if no other is.
    fn module_pass(&self) -> &'static str {
        lock(&self.state).running.last().copied().unwrap_or(INPUT)
    }

    /// Calls `then` on the history of a function, once all changes so far are in it.
    fn at(&self, ir: Ir<'_>, log: &mut Log, then: impl FnOnce(&mut History)) {
        let pass = self.module_pass();
        log.untimed(|| match ir {
            Ir::Module(module) => self.observe_module(pass, module),
            Ir::Function { symbol, symbols, .. } => self.with(symbols.display_name(symbol), |it| {
                it.catch_up(pass, ir);
                then(it);
            }),
        });
    }
}

impl Instrument for Recorder {
    fn before_pipeline(&self, owner: &'static str, ir: Ir<'_>, log: &mut Log) -> PassResult {
        // It is the owner that has prepared the function, as by inlining into it.
        ir.function_name().into_iter().for_each(|name| self.with(name, |it| it.enter(owner)));
        self.at(ir, log, |_| {});
        Ok(())
    }

    fn after_pipeline(&self, _: &'static str, ir: Ir<'_>, log: &mut Log) {
        // One that ends with the function's turn, such as `function`, edits nothing afterwards.
        self.at(ir, log, |history| {
            history.ended = history.owners.pop().filter(|_| !history.owners.is_empty());
        });
    }

    fn before_pass(&self, pass: &PassInfo, ir: Ir<'_>, log: &mut Log) -> Kept {
        self.at(ir, log, |history| history.enter(pass.name));
        lock(&self.state).running.extend(matches!(ir, Ir::Module(_)).then_some(pass.name));
        None
    }

    fn after_pass(&self, _: &PassInfo, ir: Ir<'_>, _: bool, _: Kept, log: &mut Log) -> PassResult {
        self.at(ir, log, |history| _ = history.owners.pop());
        if let Ir::Module(_) = ir {
            lock(&self.state).running.pop();
        }
        Ok(())
    }

    fn on_remark(&self, remark: &Remark, ir: Ir<'_>) {
        self.with(remark.function.clone().unwrap_or_default(), |history| {
            let blocks = match ir {
                Ir::Function { body, .. } => (remark.details.blocks.iter())
                    .map(|&block| body.cx().text(history.names.block(body, block)).into())
                    .collect(),
                Ir::Module(_) => Vec::new(),
            };
            let step = history.steps.len().saturating_sub(1);
            history.remarks.push(Noted { remark: remark.clone(), step, blocks });
        });
    }
}
