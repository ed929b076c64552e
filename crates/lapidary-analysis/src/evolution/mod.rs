//! Scalar evolution: how integers and pointers change from one iteration of a loop to the next.
//!
//! Each value has two descriptions. [`Evolution::of`] gives it in its own width, where sums wrap.
//! [`Evolution::exact`] gives the number that it stands for, signed or unsigned, as an expression
//! that never wraps: `a[i * n + j]` with `int` counters comes out as `sext n * i + j`. That a
//! recurrence does not wrap is thus no flag: its exact form is a recurrence too.
//!
//! Both hold wherever the value is not poison. So a flag on an op is used for that op's result
//! alone, and an expression itself promises nothing.
//!
//! Answers are worked out on demand and remembered in an [`EvolutionMemo`], which a loop pass keeps
//! for one loop at a time.

mod algebra;
mod bounds;
mod counts;
mod expressions;
mod guards;
mod print;
mod prove;
mod running;
mod values;

use std::rc::Rc;

use lapidary_ir::{Body, Flags, Symbols, Value};
use rustc_hash::FxHashMap;

pub use bounds::Interval;
pub use counts::ExitCount;
pub use expressions::{Expr, Expressions, Scev};
pub use print::EvolutionReport;

use crate::{Loop, LoopGraph};
use guards::Guards;

/// The width of exact expressions. Values have at most 64 bits, so it is never exhausted.
const EXACT: u32 = 128;

/// How bits are read as a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    /// In two's complement.
    Signed,
    /// As a number that is not negative.
    Unsigned,
}

impl Sign {
    /// The flag by which an op promises that its result does not wrap in this reading.
    pub fn no_wrap_flag(self) -> Flags {
        if self == Self::Signed { Flags::NSW } else { Flags::NUW }
    }

    /// The other reading.
    fn other(self) -> Self {
        if self == Self::Signed { Self::Unsigned } else { Self::Signed }
    }
}

/// The expressions built so far, and the answers found so far.
#[derive(Default)]
pub struct EvolutionMemo {
    /// The expressions.
    #[doc(hidden)]
    pub expressions: Expressions,
    /// The description of each value: exact if there is a sign, else in its own width.
    values: FxHashMap<(Value, Option<Sign>), Scev>,
    /// The values that were found to wrap while a trip count was not yet known.
    provisional: Vec<(Value, Option<Sign>)>,
    guards: FxHashMap<Loop, Rc<Guards>>,
    /// The exits of each loop; none while they are being counted.
    exits: FxHashMap<Loop, Option<Rc<[ExitCount]>>>,
    most_backedges: FxHashMap<Loop, Option<u64>>,
    leaf_bounds: FxHashMap<(Value, Sign), Interval>,
    depth: u32,
}

impl EvolutionMemo {
    /// Forgets the answers, after an edit. The expressions stay.
    pub fn forget(&mut self) {
        if self.values.capacity() > 1024 {
            (self.values, self.leaf_bounds) = Default::default();
        }
        self.values.clear();
        self.provisional.clear();
        self.guards.clear();
        self.exits.clear();
        self.most_backedges.clear();
        self.leaf_bounds.clear();
    }

    /// Forgets the expressions too.
    pub fn clear(&mut self) {
        self.forget();
        self.expressions.clear();
    }
}

/// The scalar evolution of a body. Its loops need not be in canonical form.
pub struct Evolution<'a> {
    body: &'a Body,
    symbols: &'a Symbols,
    graph: &'a LoopGraph,
    memo: &'a mut EvolutionMemo,
}

impl<'a> Evolution<'a> {
    /// A view of `body`. The memo holds no answer that an edit has outdated.
    pub fn new(
        body: &'a Body,
        symbols: &'a Symbols,
        graph: &'a LoopGraph,
        memo: &'a mut EvolutionMemo,
    ) -> Self {
        Self { body, symbols, graph, memo }
    }

    /// The body.
    pub fn body(&self) -> &'a Body {
        self.body
    }

    /// Its loops and dominators.
    pub fn graph(&self) -> &'a LoopGraph {
        self.graph
    }
}

impl std::ops::Deref for Evolution<'_> {
    type Target = Expressions;

    #[inline]
    fn deref(&self) -> &Expressions {
        &self.memo.expressions
    }
}
