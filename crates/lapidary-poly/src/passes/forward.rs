//! Computes a scalar where it is read, so that no dependence passes through it.
//!
//! ```text
//! t = alpha * A[i][k]
//! for j: C[i][j] += t * B[k][j]    =>   for j: C[i][j] += alpha * A[i][k] * B[k][j]
//! ```
//!
//! The scalar must have one writer, which runs before each reader in the same iteration, and what
//! that reads must not change meanwhile. Only cheap computations are repeated, and a call that may
//! set `errno` runs exactly where it did.

use lapidary_ir::{OP_COST, Opcode};
use lapidary_isl::Result;
use lapidary_pass::{Pass, PassResult, pass};

use super::{Draft, finish, rewrite};
use crate::model::{ArrayId, Node, Statement};
use crate::{ScopContext, ScopUnit};

pass! {
    /// Computes the scalars of a polyhedral model in the statements that read them.
    pub struct ForwardOperandTrees("forward-optree", "polly-optree") {
        /// The most that a computation may cost, in additions, if it is to be repeated.
        repeated_cost: u32 = 3,
        /// The most operations that isl may spend on one region.
        budget: u64 = 1_000_000,
        /// Whether to print the model afterwards.
        print: bool = false,
    }
    const FORWARDED = "Scalars computed where they are read";
}

impl Pass<ScopUnit> for ForwardOperandTrees {
    fn run(&self, unit: &mut ScopUnit, cx: &mut ScopContext) -> PassResult {
        let scalars = unit.scop().local_scalars();
        if scalars.is_empty() {
            return finish(unit, cx, self, self.print);
        }
        let target = cx.target();
        rewrite(unit, cx, self.budget, |draft| {
            // Operands first, so that each tree is judged whole.
            for &scalar in scalars.iter().rev() {
                let [writer] = draft.scop.writers_of(scalar)[..] else { continue };
                let costs = draft.scop.statements[writer].nodes.iter().map(|node| match node {
                    Node::Compute { like, .. } => target.cost(draft.body, draft.symbols, *like),
                    _ => 0,
                });
                // Each copy of a `freeze` could make another value of poison.
                let freezes = draft.scop.statements[writer].nodes.iter().any(|node| {
                    matches!(node, Node::Compute { like, .. } if draft.body.opcode(*like) == Opcode::FREEZE)
                });
                let is_cheap =
                    !freezes && costs.sum::<u32>() <= self.repeated_cost.saturating_mul(OP_COST);
                forward(draft, scalar, writer, is_cheap)?;
            }
            Ok(())
        });
        finish(unit, cx, self, self.print)
    }
}

fn forward(draft: &mut Draft, scalar: ArrayId, at: usize, is_cheap: bool) -> Result<()> {
    let (statements, readers) = (&draft.scop.statements, draft.scop.readers_of(scalar));
    let writer = &statements[at];
    let is_repeated = !matches!(readers[..], [only] if statements[only].depth() == writer.depth());
    // A value that is stored as it is has a home, where `delicm` finds it.
    let is_stored = |&it: &usize| statements[it].copied().is_some_and(|read| read.array == scalar);
    if readers.first().is_none_or(|&first| first <= at)
        || is_repeated && (!is_cheap || writer.nodes.len() > 1 && readers.iter().any(is_stored))
        || draft.has_effects(at) && (is_repeated || !is_always_read(draft, at, readers[0])?)
        || draft.races_with(at, at + 1..readers[0] + 1)?
    {
        return Ok(());
    }
    let mut trees = Vec::new();
    for &reader in &readers {
        let Some(nodes) = tree_for(draft, at, reader)? else { return Ok(()) };
        trees.push(nodes);
    }
    let value = writer.value;
    draft.note(FORWARDED, at, format!("'{}' is computed where it is read", draft.name(scalar)));
    for (reader, nodes) in std::iter::zip(readers, trees) {
        draft.scop.statements[reader]
            .replace_reads(|_, read| (read.array == scalar).then(|| (nodes.clone(), value)))?;
    }
    draft.scop.statements.remove(at);
    Ok(())
}

/// Whether each instance of the writer has its value read by the reader.
fn is_always_read(Draft { scop, .. }: &Draft, writer: usize, reader: usize) -> Result<bool> {
    let (writer, reader) = (&scop.statements[writer], &scop.statements[reader]);
    let always = reader.unconditional_nodes();
    let is_read = reader.reads().any(|(id, read)| always[id] && read.array == writer.write.array);
    Ok(is_read && scop.covers(reader, writer)?)
}

/// The nodes of the writer, if they give the same value in the reader.
fn tree_for(Draft { scop, .. }: &Draft, at: usize, reader: usize) -> Result<Option<Vec<Node>>> {
    let (writer, statement) = (&scop.statements[at], &scop.statements[reader]);
    if writer.nodes.len() + statement.nodes.len() > Statement::MOST_NODES
        || !scop.covers(writer, statement)?
    {
        return Ok(None);
    }
    let Some(nodes) = statement.adopt_nodes(writer)? else { return Ok(None) };
    for node in &nodes {
        if let Node::Read(read) = node
            && scop.is_written_since(at + 1, writer.depth(), reader, read)?
        {
            return Ok(None);
        }
    }
    Ok(Some(nodes))
}
