//! What a pass outside this crate can ask of a region, and do to it. Sets and maps cross as text.

use std::any::Any;
use std::rc::Rc;

use lapidary_ir::{Body, Op};

use crate::dependences::{Dependences, Kind};
use crate::jscop::{Refusal, read_schedule};
use crate::{ScopContext, ScopUnit};

/// What isl may spend on one question.
const BUDGET: u64 = 1_000_000;

/// Something that is computed from a region, and kept until that is edited. A pass gets it from
/// [`ScopUnit::analysis`].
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
    /// Whether data decides if an instance writes at all.
    pub is_guarded: bool,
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

impl ScopUnit {
    /// The function that the region is in. Only `codegen` edits it.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// What printed models and JScop files call it, such as `%entry---%exit`.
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
            is_guarded: it.guard.is_some(),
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
    /// Times are compared from left to right, and shorter ones are padded with zeros.
    ///
    /// # Errors
    /// If a map is malformed, the new order breaks a dependence, or checking that takes too much
    /// work. Nothing then changes.
    pub fn reschedule(
        &mut self,
        cx: &ScopContext,
        times: &[impl AsRef<str>],
    ) -> Result<(), Refusal> {
        let times: Vec<_> = times.iter().map(AsRef::as_ref).collect();
        let schedule = read_schedule(self, cx, &times)?;
        self.set_schedule(schedule);
        Ok(())
    }

    /// An analysis of the region as it is now.
    pub fn analysis<A: ScopAnalysis>(&self, cx: &mut ScopContext) -> Rc<A> {
        self.cached().unwrap_or_else(|| self.keep(Rc::new(A::compute(self, cx))))
    }
}
