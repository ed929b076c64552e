//! What the statements of a model compute, apart from the body that holds their ops.

use lapidary_ir::{Body, Context, Dict, Flags, NewOp, Op, Symbols, Traits, Type};
use lapidary_transforms::edit::lanes::{has_vectors, lane_bits};
use rustc_hash::FxHashMap;

use super::{Leaf, Run};
use crate::model::{ArrayId, Node, NodeId, Scop};

/// An op of the source, without its operands.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub(crate) like: NewOp<'static>,
    /// Whether it may run where the source does not run it, on any operands.
    pub(crate) is_speculatable: bool,
    /// Whether it does the same to each lane of vectors.
    pub(crate) is_lanewise: bool,
    /// Whether it may set `errno`.
    pub(crate) has_effects: bool,
    /// The one value that it may give `errno`, if it has just one.
    error: Option<&'static str>,
}

/// The value of `errno` after a function of the C library fails, if it can fail in only one way.
pub(crate) fn only_error(function: &str) -> Option<&'static str> {
    match function.trim_start_matches('@').trim_end_matches(['f', 'l']) {
        "sqrt" | "sin" | "cos" | "acos" | "acosh" | "fmod" => Some("EDOM"),
        "exp" | "exp2" | "expm1" | "sinh" | "cosh" | "tanh" | "hypot" | "erfc" => Some("ERANGE"),
        _ => None,
    }
}

/// A model with its ops.
#[derive(Clone)]
pub(crate) struct Operations<'a> {
    pub(crate) scop: Scop,
    pub(crate) cx: &'a Context,
    ops: FxHashMap<Op, Operation>,
}

impl<'a> Operations<'a> {
    pub(crate) fn of(scop: &Scop, body: &Body, symbols: &'a Symbols) -> Self {
        let (cx, mut ops) = (symbols.cx(), FxHashMap::default());
        for node in scop.statements.iter().flat_map(|statement| &statement.nodes) {
            let &Node::Compute { like: op, .. } = node else { continue };
            // Other notes speak of the place where the op stood.
            let notes: Dict = cx.retain_attrs(body.notes(op), |it| it.key == cx.name("fpmath"));
            let like = NewOp { operands: &[], notes, ..body.describe(op) };
            let mut values = body.operands(op).iter().copied().chain([body.result(op)]);
            let is_lanewise =
                body.has_traits(op, Traits::LANEWISE) && values.all(|it| has_vectors(body, it));
            let effects = body.effects(symbols, op);
            let (is_speculatable, has_effects) =
                (effects.is_speculatable(), !effects.is_removable());
            let callee = body.operands(op).first().and_then(|&it| cx.as_symbol(it));
            let error = callee.and_then(|it| only_error(&symbols.display_name(it)));
            ops.insert(op, Operation { like, is_speculatable, is_lanewise, has_effects, error });
        }
        // A schedule may reorder a reduction, whose partial results may then overflow.
        for statement in scop.statements.iter().filter(|_| scop.schedule.is_some()) {
            let path = statement.accumulation(body);
            let path = path.unwrap_or_else(|_| Some((0..statement.nodes.len()).collect()));
            for node in path.into_iter().flatten() {
                if let Node::Compute { like, .. } = &statement.nodes[node]
                    && let Some(Operation { like, .. }) = ops.get_mut(like)
                    && !like.flags.contains(Flags::REASSOC)
                {
                    like.flags = like.flags.without(Flags::PROMISES);
                }
            }
        }
        Self { scop: scop.clone(), cx, ops }
    }

    pub(crate) fn node(&self, run: &Run, node: NodeId) -> &Node {
        &self.scop.statements[run.statement].nodes[node]
    }

    /// The op that a node of a run applies, if any.
    pub(crate) fn operation(&self, run: &Run, node: NodeId) -> Option<&Operation> {
        match (&run.leaves[node], self.node(run, node)) {
            (Leaf::None, Node::Compute { like, .. }) => Some(&self.ops[like]),
            _ => None,
        }
    }

    /// The nodes that a node of a run may need.
    pub(crate) fn operands(&self, run: &Run, node: NodeId) -> &[NodeId] {
        if run.leaves[node] == Leaf::None { self.node(run, node).operands() } else { &[] }
    }

    pub(crate) fn is_choice(&self, run: &Run, node: NodeId) -> bool {
        run.leaves[node] == Leaf::None && matches!(self.node(run, node), Node::Choose(_))
    }

    pub(crate) fn ty(&self, run: &Run, mut node: NodeId) -> Type {
        loop {
            match self.node(run, node) {
                Node::Read(access) => return self.scop[access.array].element,
                Node::Invariant(id) => return self.scop.invariants[id.0].ty,
                Node::Index(_, ty) => return *ty,
                Node::Compute { like, .. } => return self.ops[like].like.ty,
                Node::Choose(parts) => node = parts[1],
            }
        }
    }

    pub(crate) fn bytes(&self, ty: Type) -> u64 {
        self.cx.layout(ty).map_or(1, |layout| layout.size.max(1))
    }

    pub(crate) fn element_bytes(&self, array: ArrayId) -> u64 {
        self.bytes(self.scop[array].element)
    }

    pub(crate) fn has_lanes(&self, ty: Type) -> bool {
        ty == Type::I1 || lane_bits(self.cx, ty).is_some()
    }

    /// The nodes that computing `roots` may need, in order, and whether it is sure to.
    pub(crate) fn needs(&self, run: &Run, roots: &[NodeId]) -> Vec<(NodeId, bool)> {
        let mut need = vec![None; run.leaves.len()];
        roots.iter().for_each(|&root| need[root] = Some(true));
        for node in (0..need.len()).rev() {
            let Some(is_sure) = need[node] else { continue };
            for (position, &operand) in self.operands(run, node).iter().enumerate() {
                let is_sure = is_sure && (position == 0 || !self.is_choice(run, node));
                need[operand] = need[operand].max(Some(is_sure));
            }
        }
        need.into_iter().enumerate().filter_map(|(node, need)| Some((node, need?))).collect()
    }

    /// The nodes that a run may compute, in order.
    pub(crate) fn nodes(&self, run: &Run) -> impl Iterator<Item = NodeId> + use<> {
        let roots: Vec<_> = run.guard.into_iter().chain([run.value]).collect();
        self.needs(run, &roots).into_iter().map(|need| need.0)
    }

    /// The ops that a run may apply.
    pub(crate) fn applied<'s>(&'s self, run: &'s Run) -> impl Iterator<Item = &'s Operation> {
        self.nodes(run).filter_map(|node| self.operation(run, node))
    }

    /// Whether the order of two runs may decide what `errno` ends up as.
    pub(crate) fn race_for_errno(&self, first: &Run, second: &Run) -> bool {
        let errors = |run| self.applied(run).filter(|it| it.has_effects).map(|it| it.error);
        errors(first).any(|own| errors(second).any(|other| own.is_none() || own != other))
    }

    /// The run without the leaves that it does not need.
    pub(crate) fn trimmed(&self, run: Run) -> Run {
        let mut leaves = vec![Leaf::None; run.leaves.len()];
        self.nodes(&run).for_each(|node| leaves[node] = run.leaves[node].clone());
        Run { leaves, ..run }
    }

    /// The references that every instance of a run touches.
    pub(crate) fn sure_references<'r>(&self, run: &'r Run) -> Vec<&'r super::Reference> {
        let sure = self.needs(run, &[run.guard.unwrap_or(run.value)]).into_iter().filter(|it| it.1);
        let reads = sure.filter_map(|(node, _)| match &run.leaves[node] {
            Leaf::Read(reference) => Some(reference),
            _ => None,
        });
        reads.chain(run.guard.is_none().then_some(&run.write)).collect()
    }

    /// For each node, whether any instance may compute it, whatever its conditions say.
    pub(crate) fn harmless_nodes(&self, run: &Run) -> Vec<bool> {
        let (sure, mut harmless) = (self.sure_references(run), vec![false; run.leaves.len()]);
        for (node, is_sure) in self.needs(run, &[run.guard.unwrap_or(run.value)]) {
            harmless[node] = is_sure;
        }
        for node in self.nodes(run) {
            let itself = match &run.leaves[node] {
                Leaf::Read(read) => sure.contains(&read) || self.scop[read.array].is_own(),
                _ => self.operation(run, node).is_none_or(|it| it.is_speculatable),
            };
            harmless[node] |= itself && self.operands(run, node).iter().all(|&it| harmless[it]);
        }
        harmless
    }

    /// How many choices of a run need a branch. Each may double its code.
    pub(crate) fn branches(&self, run: &Run) -> usize {
        let harmless = self.harmless_nodes(run);
        let needs_branch = |&node: &NodeId| {
            self.is_choice(run, node)
                && self.operands(run, node)[1..].iter().any(|&it| !harmless[it])
        };
        self.nodes(run).filter(needs_branch).count()
    }
}
