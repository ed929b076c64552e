//! How likely each edge is, and which blocks hardly ever run.
//!
//! Branch weights decide where a branch has them. Otherwise an edge is unlikely if it leads only to
//! an error: to `unreachable`, a `cold` call or an exception handler. A loop is likely to go on.

use std::fmt::Write;

use lapidary_ir::{
    Block, Body, DomTree, Edge, MdOperand, Name, Op, Opcode, Symbols, Table, Traits,
};
use lapidary_pass::{Analysis, AnalysisContext, Printable, block_label};

use crate::Loops;

/// The weights of an edge that leads to an error, leaves a loop, or does neither.
const ERROR: f64 = 1.0;
const EXIT: f64 = 128.0;
const USUAL: f64 = 4096.0;

/// An edge that is taken less often than this is cold.
const COLD_BELOW: f64 = 0.02;

/// The probability of each edge, given that its branch runs.
pub struct Probabilities {
    edges: Table<Edge, f64>,
    is_warm: Table<Block, bool>,
}

impl Probabilities {
    /// How likely an edge is to be taken, from 0 to 1.
    pub fn of(&self, edge: Edge) -> f64 {
        self.edges[edge]
    }

    /// Whether every way to a block takes an edge that is known to be unlikely.
    pub fn is_cold(&self, block: Block) -> bool {
        !self.is_warm[block]
    }
}

/// The weights in the `!prof` note of a branch, if it has one for each edge.
fn stated_weights(body: &Body, branch: Op) -> Option<Vec<f64>> {
    let cx = body.cx();
    let operands = cx.md_operands(cx.md_attr(body.notes(branch), Name::PROF)?);
    let weight = |operand: &MdOperand| match *operand {
        MdOperand::Const(weight) => Some(cx.as_u64(weight)?.max(1) as f64),
        _ => None,
    };
    Some(operands.iter().filter_map(weight).collect::<Vec<_>>())
        .filter(|weights| weights.len() == body.edges(branch).len())
}

/// The blocks from which every way leads to an error.
fn doomed_blocks(body: &Body, symbols: &Symbols, dominators: &DomTree) -> Table<Block, bool> {
    let is_error = |op| {
        body.opcode(op) == Opcode::UNREACHABLE
            || body.has_traits(op, Traits::EXCEPTION_PAD)
            || body.as_call(symbols, op).is_some_and(|call| call.has(Name::COLD))
    };
    let mut doomed = Table::default();
    for &block in dominators.reverse_postorder().iter().rev() {
        let goes_on = !body.edges_out(block).is_empty();
        doomed[block] = goes_on && body.successors(block).all(|next| doomed[next])
            || body.ops(block).any(is_error);
    }
    doomed
}

impl Analysis for Probabilities {
    const NAME: &'static str = "branch-probability";

    fn compute(body: &Body, cx: &mut AnalysisContext<'_>) -> Self {
        let (dominators, loops) = (cx.analysis::<DomTree>(body), cx.analysis::<Loops>(body));
        let doomed = doomed_blocks(body, cx.symbols(), &dominators);
        let mut found = Self { edges: Table::default(), is_warm: Table::default() };
        for &block in dominators.reverse_postorder() {
            if body.is_entry(block) {
                found.is_warm[block] = dominators.parent(block).is_none_or(|it| found.is_warm[it]);
            }
            let (Some(branch), edges) = (body.last_op(block), body.edges_out(block)) else {
                continue;
            };
            let guess = |&edge: &Edge| match body.target(edge) {
                target if doomed[target] => ERROR,
                target if loops.loop_apart_from(block, target).is_some() => EXIT,
                _ => USUAL,
            };
            let weights =
                stated_weights(body, branch).unwrap_or_else(|| edges.iter().map(guess).collect());
            let (total, most) =
                weights.iter().fold((0.0, 0.0), |(sum, most), &it| (sum + it, it.max(most)));
            for (&edge, weight) in edges.iter().zip(weights) {
                found.edges[edge] = weight / total;
                // However unlikely each time round, a loop does end.
                let is_likely = weight >= COLD_BELOW * most || guess(&edge) == EXIT;
                found.is_warm[body.target(edge)] |= found.is_warm[block] && is_likely;
            }
        }
        found
    }
}

impl Printable for Probabilities {
    fn print(&self, body: &Body) -> String {
        let mut text = String::from("\n");
        for block in body.all_blocks() {
            let (from, edges) = (block_label(body, block), body.edges_out(block));
            if self.is_cold(block) {
                _ = writeln!(text, "  {from} is cold");
            }
            for &edge in edges.iter().filter(|_| edges.len() > 1) {
                let to = block_label(body, body.target(edge));
                _ = writeln!(text, "  {from} to {to}: {:.1}%", 100.0 * self.of(edge));
            }
        }
        text
    }
}
