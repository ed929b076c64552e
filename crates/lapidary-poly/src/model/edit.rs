//! Comparing and rewriting statements.

use lapidary_ir::{Body, Symbols};
use lapidary_isl::{Dim, Id, Map, PwAff, PwMultiAff, Result, Set, Val};

use super::{Access, ArrayId, Node, NodeId, Scop, Statement};

/// The same function, defined everywhere if it has only one piece.
pub(crate) fn widened(function: &PwAff) -> Result<PwAff> {
    Ok(match &function.pieces()?[..] {
        [(_, only)] => PwAff::from_aff(only),
        _ => function.clone(),
    })
}

/// A map that has one value where it has any, as functions that are defined everywhere.
pub(crate) fn subscripts(map: &Map) -> Result<Vec<PwAff>> {
    let function = PwMultiAff::from_map(map);
    let subscript = |at: usize| {
        let known = widened(&function.get_pw_aff(at as i32).coalesce())?;
        let zero = PwAff::val_on_domain(&known.domain().complement(), &Val::int(map.ctx(), 0));
        Ok(known.union_add(&zero))
    };
    (0..map.dim(Dim::Out)?).map(subscript).collect()
}

impl Scop {
    /// Whether a set is empty whenever the entry test passes.
    pub(crate) fn rules_out(&self, set: &Set) -> Result<bool> {
        Ok(set.plain_is_empty()? || set.intersect_params(&self.context).is_empty()?)
    }

    /// The positions of the statements that write an array.
    pub(crate) fn writers_of(&self, array: ArrayId) -> Vec<usize> {
        (0..self.statements.len()).filter(|&it| self.statements[it].write.array == array).collect()
    }

    /// The positions of the statements that read an array.
    pub(crate) fn readers_of(&self, array: ArrayId) -> Vec<usize> {
        (0..self.statements.len()).filter(|&it| self.statements[it].reads_array(array)).collect()
    }

    /// The scalars that are written, and that nothing after the region uses, last written first.
    pub(crate) fn local_scalars(&self) -> Vec<ArrayId> {
        let mut seen = vec![false; self.arrays.len()];
        let written = self.statements.iter().rev().map(|statement| statement.write.array);
        let local = written.filter(|&it| self[it].is_scalar() && !self[it].is_live_out());
        local.filter(|it| !std::mem::replace(&mut seen[it.0], true)).collect()
    }

    /// Whether `outer` has run in the same iteration of its loops whenever `inner` runs. Those
    /// loops are around `inner` too.
    pub(crate) fn covers(&self, outer: &Statement, inner: &Statement) -> Result<bool> {
        if outer.guard.is_some() || outer.common_depth(inner) < outer.depth() {
            return Ok(false);
        }
        self.rules_out(&inner.domain.subtract(&inner.adopt_set(&outer.domain, outer.depth())))
    }
}

impl Statement {
    pub(crate) fn reads_array(&self, array: ArrayId) -> bool {
        self.reads().any(|read| read.1.array == array)
    }

    /// The element that it reads, if it writes just that.
    pub(crate) fn copied(&self) -> Option<&Access> {
        match &self.nodes[self.value] {
            Node::Read(access) => Some(access),
            _ => None,
        }
    }

    /// Whether it does more than write its value: a call may set `errno`.
    pub(crate) fn has_effects(&self, body: &Body, symbols: &Symbols) -> bool {
        self.nodes.iter().any(|node| {
            matches!(node, Node::Compute { like, .. } if !body.effects(symbols, *like).is_removable())
        })
    }

    /// A set of the first `depth` counters of this statement, as a set of its instances.
    pub(crate) fn adopt_set(&self, set: &Set, depth: usize) -> Set {
        set.add_dims(Dim::SET, self.depth() - depth).set_tuple_name(&self.name)
    }

    /// A function of the counters of `from` as one of this statement's, if it needs only those
    /// that the two share.
    pub(crate) fn adopt(&self, from: &Self, function: &PwAff) -> Result<Option<PwAff>> {
        let (shared, function) = (self.common_depth(from), widened(function)?);
        let unshared = from.depth() - shared;
        if unshared > 0 && function.involves_dims(Dim::In, shared, unshared)? {
            return Ok(None);
        }
        let function = function.drop_dims(Dim::In, shared, unshared);
        let name = Id::new(function.ctx(), &self.name);
        Ok(Some(function.add_dims(Dim::In, self.depth() - shared).set_tuple_id(Dim::In, &name)))
    }

    /// The same for an access.
    pub(crate) fn adopt_access(&self, from: &Self, access: &Access) -> Result<Option<Access>> {
        let subscripts = access.subscripts.iter().map(|it| self.adopt(from, it));
        let subscripts = subscripts.collect::<Result<Option<_>>>()?;
        Ok(subscripts.map(|subscripts| Access { array: access.array, subscripts }))
    }

    /// The same for all the nodes of `from`.
    pub(crate) fn adopt_nodes(&self, from: &Self) -> Result<Option<Vec<Node>>> {
        let adopt = |node: &Node| match node {
            Node::Read(access) => Ok(self.adopt_access(from, access)?.map(Node::Read)),
            Node::Index(index, ty) => Ok(self.adopt(from, index)?.map(|it| Node::Index(it, *ty))),
            _ => Ok(Some(node.clone())),
        };
        from.nodes.iter().map(adopt).collect()
    }

    /// Whether two accesses select the same element in each of its instances.
    pub(crate) fn is_same_element(&self, first: &Access, second: &Access) -> Result<bool> {
        if first.array != second.array {
            return Ok(false);
        }
        for (first, second) in std::iter::zip(&first.subscripts, &second.subscripts) {
            if !first.plain_is_equal(second)?
                && !first.ne_set(second).intersect(&self.domain).is_empty()?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether it is `X = X`.
    pub(crate) fn is_idle_copy(&self) -> Result<bool> {
        self.copied().map_or(Ok(false), |read| self.is_same_element(read, &self.write))
    }

    /// Whether `other` has the same steps as this statement, apart from the functions in them.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        (self.guard, self.value, self.nodes.len()) == (other.guard, other.value, other.nodes.len())
            && std::iter::zip(&self.nodes, &other.nodes).all(|(own, other)| own.resembles(other))
    }

    /// Whether `other` has the same guard and value, in the same iteration and from the same memory.
    pub(crate) fn computes_like(&self, other: &Self) -> Result<bool> {
        if !self.resembles(other) {
            return Ok(false);
        }
        let (own, other) = (self.adopt_nodes(self)?, self.adopt_nodes(other)?);
        let (Some(own), Some(other)) = (own, other) else { return Ok(false) };
        for (own, other) in std::iter::zip(&own, &other) {
            if !own.is_same(other)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Puts a computation in the place of each read that `replacement` gives one for: its nodes,
    /// and the position of its value among them.
    pub(crate) fn replace_reads(
        &mut self,
        mut replacement: impl FnMut(NodeId, &Access) -> Option<(Vec<Node>, NodeId)>,
    ) -> Result<()> {
        let mut moved = Vec::with_capacity(self.nodes.len());
        for (id, mut node) in std::mem::take(&mut self.nodes).into_iter().enumerate() {
            let new = if let Node::Read(access) = &node { replacement(id, access) } else { None };
            let start = self.nodes.len();
            if let Some((mut nodes, value)) = new {
                nodes.iter_mut().flat_map(Node::operands_mut).for_each(|it| *it += start);
                self.nodes.extend(nodes);
                moved.push(start + value);
            } else {
                node.operands_mut().iter_mut().for_each(|it| *it = moved[*it]);
                self.nodes.push(node);
                moved.push(start);
            }
        }
        (self.guard, self.value) = (self.guard.map(|it| moved[it]), moved[self.value]);
        self.merge_equal_nodes()
    }

    pub(crate) fn merge_equal_nodes(&mut self) -> Result<()> {
        let mut moved = Vec::with_capacity(self.nodes.len());
        for mut node in std::mem::take(&mut self.nodes) {
            node.operands_mut().iter_mut().for_each(|it| *it = moved[*it]);
            let mut position = 0;
            while position < self.nodes.len() && !self.nodes[position].is_same(&node)? {
                position += 1;
            }
            if position == self.nodes.len() {
                self.nodes.push(node);
            }
            moved.push(position);
        }
        (self.guard, self.value) = (self.guard.map(|it| moved[it]), moved[self.value]);
        Ok(())
    }
}

impl Node {
    fn resembles(&self, other: &Self) -> bool {
        self.operands() == other.operands()
            && match (self, other) {
                (Self::Read(own), Self::Read(other)) => own.array == other.array,
                (Self::Invariant(own), Self::Invariant(other)) => own == other,
                (Self::Index(_, own), Self::Index(_, other)) => own == other,
                (Self::Compute { like, .. }, Self::Compute { like: other, .. }) => like == other,
                (Self::Choose(_), Self::Choose(_)) => true,
                _ => false,
            }
    }

    fn functions(&self) -> &[PwAff] {
        match self {
            Self::Read(access) => &access.subscripts,
            Self::Index(index, _) => std::slice::from_ref(index),
            _ => &[],
        }
    }

    fn is_same(&self, other: &Self) -> Result<bool> {
        if !self.resembles(other) {
            return Ok(false);
        }
        let mut pairs = std::iter::zip(self.functions(), other.functions());
        pairs.try_fold(true, |all, (own, other)| Ok(all && own.plain_is_equal(other)?))
    }
}
