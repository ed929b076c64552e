//! Static control parts as units.

use lapidary_ir::{Block, Body, Op, Stamp, Symbols, Value};
use lapidary_pass::{Details, FunctionScope, Ir, PassContext, Unit};

use crate::build::Model;
use crate::cache::Cache;
use crate::detect::Region;
use crate::guard::Entry;
use crate::model::{ArrayId, Scop};
use crate::program::Program;

/// The most operations that isl may spend on showing the old loops.
const TEXT_BUDGET: u64 = 1_000_000;

/// The context of a pass on a [`ScopUnit`].
pub type ScopContext<'a> = PassContext<'a, ScopUnit>;

/// A region of loops, with its model. Passes edit the model, and only `codegen` edits the body.
pub struct ScopUnit {
    pub(crate) body: Body,
    /// The op that remarks about the whole region point at.
    pub(crate) anchor: Op,
    pub(crate) region: Region,
    pub(crate) entry: Entry,
    /// An op of each of its outermost loops.
    nests: Vec<Op>,
    scop: Scop,
    /// The new loops, once they are chosen.
    pub(crate) program: Option<Program>,
    /// The loops as they were found, if remarks are on.
    before: Option<String>,
    edits: u32,
    is_finished: bool,
    pub(crate) cache: Cache,
}

/// The place for new loops, behind the entry test.
pub(crate) struct Versioned {
    /// The terminator that they go before. It leads to the exit of the region.
    pub(crate) end: Op,
    /// The value of each invariant.
    pub(crate) invariants: Vec<Value>,
    /// A block without arguments that leads to the old loops.
    pub(crate) fallback: Block,
    /// For each scalar that outlives the region, the stack slot that takes its last value.
    pub(crate) results: Vec<(ArrayId, Value)>,
}

impl ScopUnit {
    pub(crate) fn new(body: Body, region: Region, Model { scop, entry, nests }: Model) -> Self {
        let (program, before, edits, is_finished, cache) = Default::default();
        Self {
            body,
            anchor: nests[0],
            region,
            entry,
            nests,
            scop,
            program,
            before,
            edits,
            is_finished,
            cache,
        }
    }

    /// What ties a remark to all the loops of the region.
    pub(crate) fn details(&self) -> Details {
        let mut details = Details::default().with_ops(&self.body, self.nests.iter().copied());
        details.before.clone_from(&self.before);
        details.with_blocks(self.region.blocks(&self.body))
    }

    /// Keeps the text of the loops for remarks, before any pass changes the model.
    pub(crate) fn describe_loops(&mut self, symbols: &Symbols) {
        let scop = &self.scop;
        let program = scop.isl.within(TEXT_BUDGET, || Program::of_source(scop));
        self.before = program.ok().map(|program| program.print(scop, &self.body, symbols));
    }

    pub(crate) fn scop(&self) -> &Scop {
        &self.scop
    }

    /// The model, to change. This counts as an edit.
    pub(crate) fn edit(&mut self) -> &mut Scop {
        self.edits += 1;
        self.program = None;
        &mut self.scop
    }

    /// Leaves the loops as they are, and says why. No further optimization runs on them.
    pub fn abandon(&mut self, cx: &mut ScopContext, reason: impl std::fmt::Display) {
        cx.detailed_remark(&self.body, self.anchor, || {
            (format!("left as it is: {reason}"), self.details())
        });
        self.finish();
    }

    /// Lets no further optimization run on it.
    pub(crate) fn finish(&mut self) {
        self.is_finished = true;
    }
}

impl Unit for ScopUnit {
    const NAME: &'static str = "scop";
    type Scope<'a> = FunctionScope<'a>;
    type Stamp = (Stamp, u32);

    fn stamp(&self) -> Self::Stamp {
        (self.body.stamp(), self.edits)
    }

    fn ir<'a>(&'a self, scope: &'a FunctionScope<'_>) -> Ir<'a> {
        self.body.ir(scope)
    }

    fn wants(&self, _: &FunctionScope<'_>, _: u64) -> bool {
        !self.is_finished
    }
}
