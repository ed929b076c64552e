//! Value ranges, and the order between values, as the branches on the way to a block imply them.
//!
//! Every fact holds unless a value that it mentions is poison.

mod conditions;
mod facts;
mod joins;
mod order;
mod range;
mod transfer;

use std::fmt::Write;

use lapidary_ir::{Body, DomTree, Table, Value};
use lapidary_pass::{Analysis, AnalysisContext, Printable};

pub use self::conditions::Implies;
pub use self::facts::Facts;
pub use self::range::Range;

/// The range of each integer where it is defined.
pub struct Ranges(Table<Value, Option<Range>>);

impl Ranges {
    /// The range of a value, if it is narrower than its type's.
    pub fn of(&self, value: Value) -> Option<Range> {
        if value.is_const() { None } else { self.0[value] }
    }
}

impl Analysis for Ranges {
    const NAME: &'static str = "ranges";

    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self {
        let dominators = cx.analysis::<DomTree>(body);
        let mut facts = Facts::new(cx.symbols(), None, &dominators);
        let mut ranges = Table::default();
        for &block in dominators.preorder() {
            facts.enter(body, block);
            let mut note = |facts: &Facts<'_>, value| {
                ranges[value] = facts.range(body, value).filter(|range| !range.is_full());
            };
            body.block_args(block).iter().for_each(|&arg| note(&facts, arg));
            for op in body.ops(block) {
                facts.pass(body, op);
                body.results(op).for_each(|result| note(&facts, result));
            }
            facts.leave(body, block, |_, _| {});
        }
        Self(ranges)
    }
}

impl Printable for Ranges {
    fn print(&self, body: &Body) -> String {
        let mut text = String::from("\n");
        for block in body.all_blocks() {
            let results = body.ops(block).flat_map(|op| body.results(op));
            for value in body.block_args(block).iter().copied().chain(results) {
                if let Some((name, range)) = body.value_name(value).zip(self.of(value)) {
                    _ = writeln!(text, "  %{}: {range}", body.cx().text(name));
                }
            }
        }
        text
    }
}
