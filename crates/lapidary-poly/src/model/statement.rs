//! Statements. Each computes one value from what it reads, and writes it to one place.

use lapidary_ir::{Op, Type};
use lapidary_isl::{Dim, Map, PwAff, Set};

use super::{ArrayId, InvariantId, Scop};

/// A position in [`Statement::nodes`].
pub(crate) type NodeId = usize;

/// An element of an array.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    /// The array.
    pub(crate) array: ArrayId,
    /// One function of the statement's counters for each dimension, defined on all of its domain.
    pub(crate) subscripts: Vec<PwAff>,
}

impl Access {
    /// The one element of an array without dimensions.
    pub(crate) fn scalar(array: ArrayId) -> Self {
        Self { array, subscripts: Vec::new() }
    }
}

/// A step in the computation of a statement. It comes after its operands.
#[derive(Clone, Debug)]
pub(crate) enum Node {
    /// What an element holds when the statement starts.
    Read(Access),
    /// A value from outside the region, or a constant.
    Invariant(InvariantId),
    /// A function of the counters, cut to the width of an integer type. For `i1` it is 0 or 1.
    Index(PwAff, Type),
    /// What an op of the source gives for other operands. It touches none of the arrays.
    Compute {
        /// The op.
        like: Op,
        /// One for each of its own.
        operands: Vec<NodeId>,
    },
    /// A condition, the value if it holds, and the value if not. Only the chosen one is computed.
    Choose([NodeId; 3]),
}

impl Node {
    /// The nodes that it may need.
    pub(crate) fn operands(&self) -> &[NodeId] {
        match self {
            Self::Compute { operands, .. } => operands,
            Self::Choose(operands) => operands,
            _ => &[],
        }
    }

    /// The same, to change.
    pub(crate) fn operands_mut(&mut self) -> &mut [NodeId] {
        match self {
            Self::Compute { operands, .. } => operands,
            Self::Choose(operands) => operands,
            _ => &mut [],
        }
    }
}

/// `if (guard) write = value`, once for each point of the domain.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// The name of its tuple in isl's sets.
    pub(crate) name: String,
    /// The positions in [`Scop::loops`] of the loops around it, outermost first.
    pub(crate) loops: Vec<usize>,
    /// The values of their counters for which it runs.
    pub(crate) domain: Set,
    /// Its computation, of at most [`Statement::MOST_NODES`]. The guard or the value needs each.
    pub(crate) nodes: Vec<Node>,
    /// A condition that depends on data. Where it is false, the value is not even computed.
    pub(crate) guard: Option<NodeId>,
    /// What it writes.
    pub(crate) value: NodeId,
    /// Where it writes.
    pub(crate) write: Access,
    /// An op at its place in the source.
    pub(crate) source: Op,
}

impl Statement {
    /// The limit on nodes, which bounds the recursion of all code that walks them.
    pub(crate) const MOST_NODES: usize = 512;

    /// How many loops are around it.
    pub(crate) fn depth(&self) -> usize {
        self.loops.len()
    }

    /// How many loops it shares with another.
    pub(crate) fn common_depth(&self, other: &Self) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(own, other)| own == other).count()
    }

    /// What it may read, each with its node.
    pub(crate) fn reads(&self) -> impl Iterator<Item = (NodeId, &Access)> {
        self.nodes.iter().enumerate().filter_map(|(id, node)| match node {
            Node::Read(access) => Some((id, access)),
            _ => None,
        })
    }

    /// Its reads, then its write.
    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.reads().map(|read| read.1).chain([&self.write])
    }

    /// The same, to change.
    pub(crate) fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        let reads = self.nodes.iter_mut().filter_map(|node| match node {
            Node::Read(access) => Some(access),
            _ => None,
        });
        reads.chain([&mut self.write])
    }

    /// For each node, whether every instance computes it.
    pub(crate) fn unconditional_nodes(&self) -> Vec<bool> {
        let mut always = vec![false; self.nodes.len()];
        always[self.guard.unwrap_or(self.value)] = true;
        for (id, node) in self.nodes.iter().enumerate().rev() {
            let needed = if let Node::Choose(parts) = node { &parts[..1] } else { node.operands() };
            if always[id] {
                needed.iter().for_each(|&operand| always[operand] = true);
            }
        }
        always
    }

    /// The map from each instance to the element that an access of this statement selects.
    pub(crate) fn relation(&self, scop: &Scop, access: &Access) -> Map {
        let join = |map: Map, subscript| map.flat_range_product(&Map::from_pw_aff(subscript));
        let map = access.subscripts.iter().fold(Map::from_domain(&self.domain), join);
        map.set_tuple_name(Dim::Out, &scop[access.array].name)
    }
}
