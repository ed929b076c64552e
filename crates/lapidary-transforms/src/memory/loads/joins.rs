//! The value of a place at a join, from its values at the ends of the blocks that lead there.

use lapidary_analysis::Location;
use lapidary_ir::{Block, Body, Edge, Flags, NewOp, Op, Opcode, Traits, Value};
use smallvec::SmallVec;

use super::{Answer, Loads, Replaced};
use crate::edit::builder::Builder;
use crate::memory::content::Content;

/// How many joins the search for one read passes.
const MAX_JOINS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Found(Content),
    /// The join at that position in the list.
    Join(usize),
    Missing,
    /// The edge is never taken.
    Unreachable,
}

/// A place on entry to a block. The first in a list is the one that the read sees.
struct Join {
    block: Block,
    location: Location,
    /// One for each edge that enters it, unless one is missing.
    sources: SmallVec<[Source; 4]>,
    /// Whether some path to it, other than through the first, has no value.
    is_incomplete: bool,
}

impl Loads<'_> {
    /// A value for `read`, which sees what a place holds on entry to a block.
    pub(super) fn merge(
        &mut self,
        body: &mut Body,
        read: Op,
        (block, location): (Block, Location),
        may_move: bool,
        budget: usize,
    ) -> Option<(Value, Replaced)> {
        let mut joins =
            vec![Join { block, location, sources: SmallVec::new(), is_incomplete: false }];
        let may_move = may_move && body.opcode(read) == Opcode::LOAD;
        self.explore(body, read, &mut joins, may_move, budget)?;
        if !self.joins_in_loops && joins.iter().any(|it| self.reach.may_repeat(it.block)) {
            // One value from all sides needs no argument.
            let sources = joins.iter().flat_map(|it| &it.sources);
            let mut found =
                sources.filter(|it| !matches!(it, Source::Join(_) | Source::Unreachable));
            let first = found.next().filter(|_| !joins.iter().any(|it| it.is_incomplete))?;
            found.all(|it| it == first).then_some(())?;
        }
        let lacks = |source: Source| match source {
            Source::Join(index) => joins[index].is_incomplete,
            _ => source == Source::Missing,
        };
        let mut lacking =
            (0..joins[0].sources.len()).filter(|&index| lacks(joins[0].sources[index]));
        let how = match (lacking.next(), lacking.next()) {
            (None, _) => Replaced::Fully,
            (Some(index), None) if may_move => {
                let others =
                    joins[0].sources.iter().filter(|&&source| source != Source::Unreachable);
                let edge = Some(body.edges_in(block)[index]).filter(|_| others.count() > 1)?;
                let value = self.read_on_edge(body, read, location, edge)?;
                joins[0].sources[index] = Source::Found(Content::Value(value));
                Replaced::Partly
            }
            _ => return None,
        };
        Some((self.build_arguments(body, read, &mut joins)?, how))
    }

    /// Finds the sources of every join that the first leads to. Fails early if too many are missing.
    fn explore(
        &self,
        body: &Body,
        read: Op,
        joins: &mut Vec<Join>,
        may_move: bool,
        mut budget: usize,
    ) -> Option<()> {
        let (mut next, mut spare) = (0, usize::from(may_move));
        while let Some(&Join { block, location, .. }) = joins.get(next) {
            for &edge in body.edges_in(block) {
                let source = self.source(body, read, location, edge, joins, &mut budget);
                joins[next].sources.push(source);
                if source == Source::Missing && (next == 0 || !may_move) {
                    spare = spare.checked_sub(1)?;
                } else if source == Source::Missing {
                    joins[next].is_incomplete = true;
                    joins[next].sources.clear();
                    break;
                }
            }
            next += 1;
        }
        let depends = |joins: &[Join], join: &Join| {
            join.sources
                .iter()
                .any(|source| matches!(*source, Source::Join(index) if joins[index].is_incomplete))
        };
        let mut changed = joins.iter().any(|join| join.is_incomplete);
        while std::mem::take(&mut changed) {
            for index in (1..joins.len()).rev() {
                if !joins[index].is_incomplete && depends(joins, &joins[index]) {
                    (joins[index].is_incomplete, changed) = (true, true);
                }
            }
        }
        Some(())
    }

    fn source(
        &self,
        body: &Body,
        read: Op,
        location: Location,
        edge: Edge,
        joins: &mut Vec<Join>,
        budget: &mut usize,
    ) -> Source {
        // No argument can be added to the edge of an op whose meaning is unknown.
        if body.opcode(body.edge_op(edge)) == Opcode::UNKNOWN {
            return Source::Missing;
        }
        let state = self.memory.at_end(body, body.source(edge));
        let Some(state) = state else {
            *budget = budget.saturating_sub(1);
            return if *budget > 0 { Source::Unreachable } else { Source::Missing };
        };
        let Some(place) = self.translate(body, location, edge) else { return Source::Missing };
        let address = |location: Location| (location.base, location.start);
        match self.search(body, state, place, body.result_type(read), body.edge_op(edge), budget) {
            Answer::Found(Content::Loaded(earlier)) if earlier == read => Source::Join(0),
            // Handing one iteration's read to the next of a straight loop would keep it from being vectorized.
            Answer::Found(Content::Loaded(earlier))
                if body.block_of(earlier) == body.block_of(read)
                    && address(place) != address(location) =>
            {
                Source::Missing
            }
            Answer::Found(content) => Source::Found(content),
            Answer::Missing => Source::Missing,
            Answer::AtJoin(block, location) => {
                let here = || joins.iter().enumerate().filter(|(_, join)| join.block == block);
                if let Some((index, _)) = here().find(|(_, join)| join.location == location) {
                    return Source::Join(index);
                }
                if joins.len() == MAX_JOINS
                    || here().any(|(_, join)| address(join.location) != address(location))
                {
                    return Source::Missing;
                }
                joins.push(Join {
                    block,
                    location,
                    sources: SmallVec::new(),
                    is_incomplete: false,
                });
                Source::Join(joins.len() - 1)
            }
        }
    }

    /// Adds a copy of `read` for one edge into its block.
    fn read_on_edge(
        &mut self,
        body: &mut Body,
        read: Op,
        location: Location,
        edge: Edge,
    ) -> Option<Value> {
        let (cx, branch) = (self.memory.aliases.symbols().cx(), body.edge_op(edge));
        if !body.has_traits(branch, Traits::BRANCH) || self.reach.goes_back(body, edge) {
            return None;
        }
        let place = self.translate(body, location, edge)?.unscoped(body);
        let (ty, flags, mut address) =
            (body.result_type(read), body.flags(read), body.operand(read, 0));
        let (is_above, previous) = (self.is_above(body, address, edge), body.prev_op(branch));
        let mut base = place.base;
        if let Some(op) =
            body.defining_op(base).filter(|&op| body.block_of(op) == body.target(edge))
        {
            let operands = body.operands(op).to_vec();
            let early = NewOp {
                props: body.props(op),
                ..NewOp::new(Opcode::GEP, body.ty(base), &operands).flags(body.flags(op))
            };
            base = Builder::before(body, cx, branch).build(early);
        }
        let mut builder = Builder::before(body, cx, branch);
        if !is_above {
            address = builder.offset(base, place.start, Flags::NONE);
        }
        let operands = [address];
        let value = builder.build(NewOp {
            notes: place.notes,
            ..NewOp::new(Opcode::LOAD, ty, &operands).flags(flags)
        });
        let added = std::iter::successors(body.prev_op(branch), |&op| body.prev_op(op));
        let mut added: SmallVec<[Op; 2]> = added.take_while(|&op| Some(op) != previous).collect();
        added.reverse();
        self.on_edges.push((edge, added));
        Some(value)
    }

    /// Adds an argument to each block where different values meet, and returns the value of the first.
    fn build_arguments(&self, body: &mut Body, read: Op, joins: &mut [Join]) -> Option<Value> {
        let (cx, ty) = (self.memory.aliases.symbols().cx(), body.result_type(read));
        let notes = joins[0].location.notes;
        let mut needed: SmallVec<[usize; 8]> = [0].into_iter().collect();
        let mut built: SmallVec<[(Content, Value); 8]> = SmallVec::new();
        let mut next = 0;
        while let Some(&index) = needed.get(next) {
            next += 1;
            for source in &mut joins[index].sources {
                match *source {
                    Source::Join(other) if !needed.contains(&other) => needed.push(other),
                    Source::Found(content) => {
                        let known = built.iter().find(|pair| pair.0 == content).map(|pair| pair.1);
                        let value = known.unwrap_or_else(|| content.build(body, cx, ty, notes));
                        built.push((content, value));
                        *source = Source::Found(Content::Value(value));
                    }
                    _ => {}
                }
            }
        }
        needed.sort_by_key(|&index| self.memory.dominators.preorder_index(joins[index].block));
        let meanings = meanings(joins, &needed);
        needed.retain(|&mut index| meanings[index] == Source::Join(index));
        let mut arguments = vec![None; joins.len()];
        for &index in &needed {
            let argument = body.add_block_arg(joins[index].block, ty);
            body.set_value_name(argument, body.value_name(body.result(read)));
            arguments[index] = Some(argument);
        }
        let value_of = |source| match meaning(&meanings, source) {
            Source::Found(Content::Value(value)) => Some(value),
            Source::Join(index) => arguments[index],
            _ => None,
        };
        for &index in &needed {
            for (position, &source) in joins[index].sources.iter().enumerate() {
                let edge = body.edges_in(joins[index].block)[position];
                body.push_edge_arg(edge, value_of(source).unwrap_or_else(|| cx.poison(ty)));
            }
        }
        value_of(Source::Join(0))
    }
}

fn meaning(meanings: &[Source], source: Source) -> Source {
    if let Source::Join(index) = source { meanings[index] } else { source }
}

/// For each join in `order`, the one value that all its sources have, or else itself.
fn meanings(joins: &[Join], order: &[usize]) -> Vec<Source> {
    let mut meanings = vec![Source::Unreachable; joins.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &index in order {
            if meanings[index] == Source::Join(index) {
                continue;
            }
            let all = joins[index].sources.iter().filter(|&&source| source != Source::Join(index));
            let mut known = all
                .map(|&source| meaning(&meanings, source))
                .filter(|&it| it != Source::Unreachable);
            let first = known.next().unwrap_or(Source::Unreachable);
            let found = if known.all(|other| other == first) { first } else { Source::Join(index) };
            changed |= std::mem::replace(&mut meanings[index], found) != found;
        }
    }
    meanings
}
