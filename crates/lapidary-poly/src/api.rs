//! Passes and analyses on static control parts: regions of loops with affine bounds and subscripts.
//!
//! A `Pass<ScopUnit>` stands inside `scop(...)` in pipeline text. It can list a region's loops and
//! statements, ask whether a loop is parallel, and give the statements a new order.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use lapidary_ir::{Body, Op};
use lapidary_isl::Schedule;
use lapidary_pass::Unit;

use crate::dependences::{Dependences, Kind};
pub use crate::unit::{ScopContext, ScopUnit};

pub(crate) const DEPENDENCE_BUDGET: u64 = 1_000_000;

/// What isl may spend on one question.
const BUDGET: u64 = 1_000_000;

/// Something that is computed from a region, and kept until that is edited.
pub trait ScopAnalysis: Any {
    /// Computes it. It may ask for others.
    fn compute(region: &ScopUnit, cx: &mut ScopContext) -> Self;
}

/// A loop of the source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// What its counter is called.
    pub counter: String,
    /// How many loops of the region are around it.
    pub depth: usize,
    /// An op at its place in the source, for remarks.
    pub op: Op,
    position: usize,
}

/// One write, with the computation of its value. Sets and maps are in isl's notation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Statement {
    /// The name of its instances in sets and maps.
    pub name: String,
    /// The positions in [`ScopUnit::loops`] of the loops around it, outermost first.
    pub loops: Vec<usize>,
    /// The set of its instances.
    pub domain: String,
    /// For each read, the map from instances to elements.
    pub reads: Vec<String>,
    /// The same for its write.
    pub write: String,
    /// An op at its place in the source, for remarks.
    pub op: Op,
}

/// Whether the iterations of a loop can run at once, given that the region's entry test passed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Parallelism {
    /// They can.
    Parallel,
    /// They can, if each has accumulators of its own.
    Reduction,
    /// One depends on another.
    Sequential,
    /// The work budget ran out.
    Unknown,
}

/// The analyses of a region, and its state when they were computed.
#[derive(Default)]
pub(crate) struct Cache(RefCell<Vec<(Stamp, Rc<dyn Any>)>>);

type Stamp = <ScopUnit as Unit>::Stamp;

impl ScopUnit {
    /// The function that the region is in. Only `codegen` edits it.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// `%entry---%exit`.
    pub fn name(&self) -> &str {
        &self.scop().name
    }

    /// The loops that hold statements, each before those inside it.
    pub fn loops(&self) -> Vec<Loop> {
        let (scop, mut loops) = (self.scop(), Vec::new());
        let mut is_listed = vec![false; scop.loops.len()];
        for (depth, &position) in scop.statements.iter().flat_map(|it| it.loops.iter().enumerate())
        {
            if !std::mem::replace(&mut is_listed[position], true) {
                let source = &scop.loops[position];
                loops.push(Loop {
                    counter: source.counter.clone(),
                    depth,
                    op: source.op,
                    position,
                });
            }
        }
        loops
    }

    /// The statements, in the order of the source.
    pub fn statements(&self) -> Vec<Statement> {
        let (scop, loops) = (self.scop(), self.loops());
        let listed = |&position: &usize| loops.iter().position(|it| it.position == position);
        let describe = |it: &crate::model::Statement| Statement {
            name: it.name.clone(),
            loops: it.loops.iter().filter_map(listed).collect(),
            domain: it.domain.to_string(),
            reads: it.reads().map(|read| scop.plain_relation(it, read.1).to_string()).collect(),
            write: scop.plain_relation(it, &it.write).to_string(),
            op: it.source,
        };
        scop.statements.iter().map(describe).collect()
    }

    /// Whether one of its [loops](Self::loops) is parallel, as the source has it.
    pub fn parallelism(&self, cx: &ScopContext, of: &Loop) -> Parallelism {
        let scop = self.scop();
        let carried =
            |all: Rc<Dependences>| scop.isl.within(BUDGET, || all.carried_by(scop, of.position));
        match self.dependences(cx).and_then(carried) {
            Ok(None) => Parallelism::Parallel,
            Ok(Some(Kind::Reduction)) => Parallelism::Reduction,
            Ok(Some(_)) => Parallelism::Sequential,
            Err(_) => Parallelism::Unknown,
        }
    }

    /// Has the statements run at these times: one map for each, as in `{ S[i, j] -> [j, i] }`.
    ///
    /// # Errors
    /// If a map is malformed, or the new order breaks a dependence. Nothing then changes.
    pub fn reschedule(
        &mut self,
        cx: &ScopContext,
        times: &[impl AsRef<str>],
    ) -> Result<(), String> {
        let times: Vec<_> = times.iter().map(AsRef::as_ref).collect();
        let schedule =
            crate::jscop::read_schedule(self, cx, &times).map_err(|it| it.to_string())?;
        self.set_schedule(schedule);
        Ok(())
    }

    /// An analysis of the region as it is now.
    pub fn analysis<A: ScopAnalysis>(&self, cx: &mut ScopContext) -> Rc<A> {
        self.cached().unwrap_or_else(|| self.keep(Rc::new(A::compute(self, cx))))
    }

    fn cached<A: Any>(&self) -> Option<Rc<A>> {
        let (mut entries, now) = (self.cache.0.borrow_mut(), self.stamp());
        entries.retain(|entry| entry.0 == now);
        entries.iter().find_map(|entry| entry.1.clone().downcast().ok())
    }

    fn keep<A: Any>(&self, result: Rc<A>) -> Rc<A> {
        self.cache.0.borrow_mut().push((self.stamp(), result.clone()));
        result
    }

    pub(crate) fn dependences(&self, cx: &ScopContext) -> lapidary_isl::Result<Rc<Dependences>> {
        self.dependences_within(cx, DEPENDENCE_BUDGET)
    }

    pub(crate) fn dependences_within(
        &self,
        cx: &ScopContext,
        budget: u64,
    ) -> lapidary_isl::Result<Rc<Dependences>> {
        if let Some(known) = self.cached() {
            return Ok(known);
        }
        let found = self
            .scop()
            .isl
            .within(budget, || Dependences::of(self.scop(), &self.body, cx.symbols()))?;
        Ok(self.keep(Rc::new(found)))
    }

    /// Dependences follow the order of the source, so they outlast this edit.
    pub(crate) fn set_schedule(&mut self, schedule: Schedule) {
        let dependences = self.cached::<Dependences>();
        self.edit().schedule = Some(schedule);
        if let Some(dependences) = dependences {
            self.keep(dependences);
        }
    }
}
