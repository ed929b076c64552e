//! Expressions as text, and `print<scalar-evolution>`.

use std::fmt::Write;

use lapidary_ir::{Body, DomTree, Handle, Value};
use lapidary_pass::{Analysis, AnalysisContext, Printable, block_label};

use super::{Evolution, EvolutionMemo, Expr, Scev, Sign};
use crate::{Loop, LoopGraph, Loops};

impl Evolution<'_> {
    fn label(&self, value: Value) -> String {
        let cx = self.body.cx();
        match (cx.as_symbol(value), value.is_const()) {
            (Some(symbol), _) => format!("@{}", self.symbols.display_name(symbol)),
            (None, true) => if cx.is_zero(value) { "null" } else { "constant" }.into(),
            _ => (self.body.value_name(value)).map_or_else(
                || format!("#{}", value.index()),
                |name| format!("%{}", cx.text(name)),
            ),
        }
    }

    /// An expression as text, such as `{%p,+,4}<%loop>`.
    pub fn display(&self, of: Scev) -> String {
        let sorted = |mut parts: Vec<String>, joint| {
            parts.sort();
            parts.join(joint)
        };
        match *self.expr(of) {
            Expr::Const(number) => number.to_string(),
            Expr::Value(value) => self.label(value),
            Expr::Address(value) => format!("address({})", self.label(value)),
            Expr::Sum(number, ref terms) => {
                let terms = terms.iter().map(|&(factor, term)| match factor {
                    1 => self.display(term),
                    _ => format!("{factor} * {}", self.display(term)),
                });
                let number = if number == 0 { String::new() } else { format!(" + {number}") };
                format!("({}{number})", sorted(terms.collect(), " + "))
            }
            Expr::Product(ref factors) => {
                sorted(factors.iter().map(|&factor| self.display(factor)).collect(), " * ")
            }
            Expr::Recurrence { start, step, of } => {
                let header = block_label(self.body, self.graph.loops.header(of));
                format!("{{{},+,{}}}<{header}>", self.display(start), self.display(step))
            }
            Expr::Extend(Sign::Signed, part) => format!("sext({})", self.display(part)),
            Expr::Extend(Sign::Unsigned, part) => format!("zext({})", self.display(part)),
            Expr::Truncate(part) => format!("trunc({})", self.display(part)),
            Expr::Frozen(part) => format!("freeze({})", self.display(part)),
            Expr::Quotient(left, right) => {
                format!("({} / {})", self.display(left), self.display(right))
            }
            Expr::Extreme(kind, left, right) => {
                let name = self.body.cx().registry().info(kind).name;
                format!("{name}({})", sorted(vec![self.display(left), self.display(right)], ", "))
            }
        }
    }

    fn report(&mut self, of: Loop, text: &mut String) {
        let (body, loops) = (self.body, &self.graph.loops);
        let count = self.backedge_count(of).map_or("unknown".into(), |count| self.display(count));
        let most = self.max_backedge_count(of).map_or("unknown".into(), |most| most.to_string());
        let header = block_label(body, loops.header(of));
        _ = writeln!(text, "  loop {header}: back edges {count}, at most {most}");
        for exit in self.exit_counts(of).iter() {
            let count = exit.count.map_or("unknown".into(), |count| self.display(count));
            let source = block_label(body, body.source(exit.edge));
            _ = writeln!(text, "    exit from {source} after {count}");
        }
        for &block in loops.blocks(of).iter().filter(|&&it| loops.innermost(it) == Some(of)) {
            let results = body.ops(block).flat_map(|op| body.results(op));
            for value in body.block_args(block).iter().copied().chain(results) {
                let Some(own) = self.of(value).filter(|&it| self.node(it).mentions & 1 != 0) else {
                    continue;
                };
                _ = write!(text, "    {} = {}", self.label(value), self.display(own));
                for (sign, flag) in [(Sign::Unsigned, " nuw"), (Sign::Signed, " nsw")] {
                    let exact = self.exact(value, sign);
                    let is_affine = exact.and_then(|it| self.as_recurrence(it, of)).is_some();
                    text.push_str(if is_affine { flag } else { "" });
                }
                text.push('\n');
            }
        }
    }
}

/// The trip counts and recurrences of every loop, as text.
#[doc(hidden)]
pub struct EvolutionReport(String);

impl Analysis for EvolutionReport {
    const NAME: &'static str = "scalar-evolution";

    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self {
        let graph = LoopGraph::new(body, Loops::new(body), &cx.analysis::<DomTree>(body));
        let (mut memo, mut text) = (EvolutionMemo::default(), String::from("\n"));
        for each in graph.loops.inner_first() {
            memo.clear();
            Evolution::new(body, cx.symbols(), &graph, &mut memo).report(each, &mut text);
        }
        Self(text)
    }
}

impl Printable for EvolutionReport {
    fn print(&self, _: &Body) -> String {
        self.0.clone()
    }
}
