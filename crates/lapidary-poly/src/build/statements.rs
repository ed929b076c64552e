//! The statements: one for each store, each value that needs a scalar, and each copy on a way.

use lapidary_analysis::BulkOp;
use lapidary_analysis::affine::{Goal, Test};
use lapidary_ir::{Intrinsic, Op, Type, Value};
use lapidary_isl::{Dim, Id, PwAff, Set};
use rustc_hash::FxHashMap;

use super::names::source_name;
use super::{Builder, Built, Source, refuse};
use crate::guard::{Last, Recipe};
use crate::model::{Access, Array, ArrayId, Node, NodeId, Statement, Storage, widened};
use crate::survey::{Kind, Variable};

/// The most statements of a model, before copies are dropped.
const MOST_STATEMENTS: usize = 400;

/// Where in the source a statement runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seat {
    Part(usize),
    Way(usize),
}

/// The statements so far.
#[derive(Default)]
struct Listing {
    statements: Vec<(Seat, Statement)>,
    scalars: FxHashMap<Variable, ArrayId>,
}

/// What a node may stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Value(Value),
    /// That the parts with this guard run, given that those with the other do.
    Runs(usize, Option<usize>),
}

/// A statement whose nodes are being added.
struct Draft<'l> {
    listing: &'l mut Listing,
    seat: Seat,
    name: String,
    loops: Vec<usize>,
    domain: Set,
    source: Op,
    nodes: Vec<Node>,
    known: FxHashMap<Term, NodeId>,
    /// How many nodes wait for their operands.
    open: usize,
}

impl Draft<'_> {
    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

impl Builder<'_> {
    pub(super) fn statements(&mut self, source: &Source) -> Built<Vec<(Seat, Statement)>> {
        let (body, outline, mut listing) = (self.survey.body, self.outline, Listing::default());
        for (position, part) in outline.parts.iter().enumerate() {
            for &arg in &part.args {
                if self.survey.uses.kept.contains(&arg)
                    && !matches!(self.survey.uses.kinds[&arg], Kind::Assigned)
                {
                    let op = part.ways_in.first().map_or(self.anchor(), |&it| outline.ways[it].op);
                    self.define(&mut listing, position, arg, op)?;
                }
            }
            for &op in &part.ops {
                if self.survey.affine.stored(op).is_some()
                    || BulkOp::of(body, self.survey.symbols, op).is_some()
                {
                    self.store(&mut listing, position, op)?;
                } else if let Some(value) =
                    body.results(op).find(|it| self.survey.uses.kept.contains(it))
                {
                    self.define(&mut listing, position, value, op)?;
                }
            }
            let mut ways = part.ways_out.clone();
            ways.retain(|&it| outline.loop_left_by(it).is_none());
            for ended in outline
                .loops_around(position)
                .into_iter()
                .rev()
                .filter(|&it| outline.loops[it].parts.end == position + 1)
            {
                ways.extend(
                    outline
                        .exits(ended)
                        .into_iter()
                        .filter(|&it| outline.loop_left_by(it) == Some(ended)),
                );
            }
            ways.into_iter().try_for_each(|way| self.copies(&mut listing, way))?;
        }
        for &value in &source.escaping {
            let resolved = outline.resolve(body, value);
            let kind = self.survey.uses.kinds[&resolved].clone();
            if let Kind::Index(_) = kind {
                self.define(&mut listing, outline.parts.len() - 1, resolved, self.anchor())?;
            }
            let last = match kind {
                Kind::Invariant(id) => Last::Invariant(self.invariant(Recipe::Value(id))),
                _ => Last::Scalar(self.scalar(
                    &mut listing,
                    Variable::Value(resolved),
                    body.ty(value),
                )),
            };
            self.entry.escaping.push(last);
        }
        for (position, &ty) in source.results.iter().enumerate() {
            let array = self.scalar(&mut listing, Variable::Result(position), ty);
            self.entry.results.push(array);
        }
        Ok(listing.statements)
    }

    fn scalar(&mut self, listing: &mut Listing, variable: Variable, ty: Type) -> ArrayId {
        *listing.scalars.entry(variable).or_insert_with(|| {
            let name = match variable {
                Variable::Value(value) => source_name(self.survey.body, self.survey.symbols, value),
                Variable::Result(_) => None,
            };
            self.add_scalar(name.as_deref().unwrap_or("t"), ty)
        })
    }

    fn add_scalar(&mut self, name: &str, element: Type) -> ArrayId {
        let (name, storage) =
            (self.names.fresh(&format!("MemRef_{name}")), Storage::Scalar { escapes: false });
        self.arrays.push(Array { name, element, sizes: Vec::new(), storage });
        ArrayId(self.arrays.len() - 1)
    }

    /// Starts a statement, unless it never runs.
    fn draft<'l>(
        &mut self,
        listing: &'l mut Listing,
        seat: Seat,
        source: Op,
    ) -> Built<Option<Draft<'l>>> {
        let (part, domain) = match seat {
            Seat::Part(part) => (part, self.domains[part].clone()),
            Seat::Way(way) => (self.outline.ways[way].from, self.taken(way)?),
        };
        let (domain, mut loops) =
            (domain.intersect_params(&self.context()), self.outline.loops_around(part));
        loops.truncate(domain.dim(Dim::SET)?);
        if domain.is_empty()? {
            return Ok(None);
        } else if listing.statements.len() == MOST_STATEMENTS {
            return refuse(source, "it has too many statements");
        }
        let (name, nodes, known) = ("Stmt".to_owned(), Vec::new(), FxHashMap::default());
        Ok(Some(Draft { listing, seat, name, loops, domain, source, nodes, known, open: 0 }))
    }

    fn close(&mut self, mut draft: Draft, value: NodeId, write: Access) -> Built<()> {
        let guard = match draft.seat {
            Seat::Part(part) => self.runs(&mut draft, self.survey.control.guards[part], None)?,
            Seat::Way(way) => self.takes(&mut draft, way, None, false)?,
        };
        let Draft { listing, seat, name, loops, domain, source, nodes, .. } = draft;
        if nodes.len() > Statement::MOST_NODES {
            return refuse(source, "it computes too much in one statement");
        }
        let domain = domain.coalesce().gist_params(&self.context()).coalesce();
        listing
            .statements
            .push((seat, Statement { name, loops, domain, nodes, guard, value, write, source }));
        Ok(())
    }

    fn store(&mut self, listing: &mut Listing, part: usize, op: Op) -> Built<()> {
        let Some(mut draft) = self.draft(listing, Seat::Part(part), op)? else { return Ok(()) };
        let Some(write) = self.access(&draft, op, true)? else { return Ok(()) };
        let (body, ty) = (self.survey.body, self.arrays[write.array.0].element);
        let value = match (self.survey.affine.stored(op), BulkOp::of(body, self.survey.symbols, op))
        {
            (Some(value), _) => self.value(&mut draft, value)?,
            (_, Some(BulkOp { kind: Intrinsic::Memset, from, .. })) if ty == Type::I8 => {
                self.value(&mut draft, from)?
            }
            (_, Some(BulkOp { kind: Intrinsic::Memset, .. })) => {
                self.constant(&mut draft, body.cx().zero(ty))
            }
            _ => self.read(&mut draft, op, ty)?,
        };
        self.close(draft, value, write)
    }

    /// Writes a value to its scalar.
    fn define(&mut self, listing: &mut Listing, part: usize, value: Value, op: Op) -> Built<()> {
        let array = self.scalar(listing, Variable::Value(value), self.survey.body.ty(value));
        let Some(mut draft) = self.draft(listing, Seat::Part(part), op)? else { return Ok(()) };
        let value = self.compute(&mut draft, value)?;
        self.close(draft, value, Access::scalar(array))
    }

    /// Writes the scalars of the arguments that a way leads to. Each is read before it is written.
    fn copies(&mut self, listing: &mut Listing, id: usize) -> Built<()> {
        let (body, outline, way) = (self.survey.body, self.outline, &self.outline.ways[id]);
        let part = match way.to {
            Goal::Part(part) => part,
            Goal::Repeat(repeated) => outline.loops[repeated].parts.start,
            Goal::Failure => return Ok(()),
        };
        let mut copies: Vec<(Variable, Value)> = Vec::new();
        for (position, &value) in way.values.iter().enumerate() {
            let (value, uses) = (outline.resolve(body, value), &self.survey.uses);
            match outline.parts[part].args.get(position) {
                None => copies.push((Variable::Result(position), value)),
                Some(&arg)
                    if arg != value
                        && uses.kept.contains(&arg)
                        && matches!(uses.kinds[&arg], Kind::Assigned) =>
                {
                    copies.push((Variable::Value(arg), value));
                }
                Some(_) => {}
            }
        }
        let mut saved: Vec<(Value, ArrayId)> = Vec::new();
        while !copies.is_empty() {
            let is_read = |target| {
                copies.iter().any(|it| {
                    Variable::Value(it.1) == target && saved.iter().all(|saved| saved.0 != it.1)
                })
            };
            let (array, value) = match copies.iter().position(|it| !is_read(it.0)) {
                Some(free) => {
                    let (target, value) = copies.remove(free);
                    (self.scalar(listing, target, body.ty(value)), value)
                }
                None => {
                    let unsaved =
                        copies.iter().map(|it| it.1).filter(|&it| is_read(Variable::Value(it)));
                    let value = { unsaved }
                        .find(|&value| copies.iter().any(|it| it.0 == Variable::Value(value)));
                    let Some(value) = value else {
                        return refuse(way.op, "its variables change places");
                    };
                    saved.push((value, self.add_scalar("old", body.ty(value))));
                    (saved[saved.len() - 1].1, value)
                }
            };
            let Some(mut draft) = self.draft(listing, Seat::Way(id), way.op)? else {
                return Ok(());
            };
            let value = match saved.iter().find(|it| it.0 == value && it.1 != array) {
                Some(saved) => draft.add(Node::Read(Access::scalar(saved.1))),
                None => self.value(&mut draft, value)?,
            };
            self.close(draft, value, Access::scalar(array))?;
        }
        Ok(())
    }

    /// A function on the domain of a statement.
    fn fitted(&self, draft: &Draft, function: &PwAff) -> Built<PwAff> {
        Ok(if function.isa_aff()? {
            function.clone()
        } else {
            widened(&function.gist(&draft.domain).coalesce())?
        })
    }

    /// The element that an op touches; none if it never runs.
    fn access(&mut self, draft: &Draft, op: Op, is_write: bool) -> Built<Option<Access>> {
        let found = self.groups.iter().enumerate().find_map(|(array, group)| {
            let touch =
                group.touches.iter().position(|it| (it.op, it.is_write) == (op, is_write))?;
            Some((
                array,
                group.dimensions.iter().map(|it| it.subscripts[touch].clone()).collect::<Vec<_>>(),
            ))
        });
        let Some((array, subscripts)) = found else { return Ok(None) };
        let subscripts = subscripts.iter().map(|it| {
            let function = self.function(it, &draft.loops)?;
            self.fitted(draft, &function)
        });
        Ok(Some(Access { array: ArrayId(array), subscripts: subscripts.collect::<Built<_>>()? }))
    }

    fn read(&mut self, draft: &mut Draft, op: Op, ty: Type) -> Built<NodeId> {
        Ok(match self.access(draft, op, false)? {
            Some(access) => draft.add(Node::Read(access)),
            None => self.constant(draft, self.survey.body.cx().poison(ty)),
        })
    }

    fn constant(&mut self, draft: &mut Draft, constant: Value) -> NodeId {
        let id = self.survey.affine.invariant_of(constant).expect("a constant is invariant");
        *draft.known.entry(Term::Value(constant)).or_insert_with(|| {
            draft.nodes.push(Node::Invariant(self.invariant(Recipe::Value(id))));
            draft.nodes.len() - 1
        })
    }

    fn value(&mut self, draft: &mut Draft, value: Value) -> Built<NodeId> {
        let value = self.outline.resolve(self.survey.body, value);
        if let Some(&known) = draft.known.get(&Term::Value(value)) {
            return Ok(known);
        }
        let uses = &self.survey.uses;
        let node = if uses.kept.contains(&value)
            && !matches!(uses.kinds[&value], Kind::Invariant(_) | Kind::Index(_))
        {
            let array =
                self.scalar(draft.listing, Variable::Value(value), self.survey.body.ty(value));
            draft.add(Node::Read(Access::scalar(array)))
        } else {
            self.nested(draft, |this, draft| this.compute(draft, value))?
        };
        draft.known.insert(Term::Value(value), node);
        Ok(node)
    }

    fn nested<T>(
        &mut self,
        draft: &mut Draft,
        add: impl FnOnce(&mut Self, &mut Draft) -> Built<T>,
    ) -> Built<T> {
        draft.open += 1;
        if draft.open > Statement::MOST_NODES / 2 || draft.nodes.len() > Statement::MOST_NODES {
            return refuse(draft.source, "it computes too much in one statement");
        }
        let added = add(self, draft);
        draft.open -= 1;
        added
    }

    fn compute(&mut self, draft: &mut Draft, value: Value) -> Built<NodeId> {
        let body = self.survey.body;
        let node = match self.survey.uses.kinds[&value].clone() {
            Kind::Invariant(id) => Node::Invariant(self.invariant(Recipe::Value(id))),
            Kind::Index(number) => {
                let function = self.function(&number, &draft.loops)?;
                Node::Index(self.fitted(draft, &function)?, body.ty(value))
            }
            Kind::Read(op) => return self.read(draft, op, body.ty(value)),
            Kind::Compute(like) => {
                let operands = body.operands(like).iter().map(|&it| self.value(draft, it));
                Node::Compute { like, operands: operands.collect::<Built<_>>()? }
            }
            Kind::Choice | Kind::Assigned => return self.choice(draft, value),
        };
        Ok(draft.add(node))
    }

    /// The value of an argument, chosen by the way that led to it.
    fn choice(&mut self, draft: &mut Draft, arg: Value) -> Built<NodeId> {
        let (outline, control) = (self.outline, &self.survey.control);
        let part = outline.home(self.survey.body, arg).unwrap_or(0);
        let given = outline.parts[part].dominator.and_then(|it| control.guards[it]);
        let mut incoming = outline.incoming(arg);
        // The last needs no test, so it is best one that would need a negation.
        incoming.sort_by_key(|&(way, _)| {
            let into = outline.parts[outline.ways[way].from]
                .ways_in
                .first()
                .filter(|_| outline.ways[way].test == Test::Always);
            matches!(outline.ways[*into.unwrap_or(&way)].test, Test::Is(_, false))
        });
        let mut chosen = None;
        for (way, value) in incoming.into_iter().rev() {
            let value = self.value(draft, value)?;
            chosen = Some(match chosen {
                Some(otherwise) => {
                    let taken = self
                        .takes(draft, way, given, true)?
                        .unwrap_or_else(|| self.constant(draft, Value::TRUE));
                    draft.add(Node::Choose([taken, value, otherwise]))
                }
                None => value,
            });
        }
        Ok(chosen.unwrap_or_else(|| {
            self.constant(draft, self.survey.body.cx().poison(self.survey.body.ty(arg)))
        }))
    }

    /// Whether the parts with a guard run, given that those with another do. None means that they do.
    fn runs(
        &mut self,
        draft: &mut Draft,
        guard: Option<usize>,
        given: Option<usize>,
    ) -> Built<Option<NodeId>> {
        let Some(part) = guard.filter(|_| guard != given) else { return Ok(None) };
        if let Some(&known) = draft.known.get(&Term::Runs(part, given)) {
            return Ok(Some(known));
        }
        let (ways, mut any) = (&self.outline.parts[part].ways_in, None);
        for &way in ways.iter().rev() {
            let taken =
                self.nested(draft, |this, draft| this.takes(draft, way, given, ways.len() > 1))?;
            let taken = taken.unwrap_or_else(|| self.constant(draft, Value::TRUE));
            any = Some(any.map_or(taken, |other| {
                let yes = self.constant(draft, Value::TRUE);
                draft.add(Node::Choose([taken, yes, other]))
            }));
        }
        draft.known.extend(any.map(|it| (Term::Runs(part, given), it)));
        Ok(any)
    }

    /// Whether a way is taken. Unless it `has_rivals`, the counters allow that wherever this is asked.
    fn takes(
        &mut self,
        draft: &mut Draft,
        way: usize,
        given: Option<usize>,
        has_rivals: bool,
    ) -> Built<Option<NodeId>> {
        let (from, mut conditions) = (self.outline.ways[way].from, Vec::new());
        if has_rivals {
            let allowed = self.taken(way)?;
            let allowed = allowed
                .add_dims(Dim::SET, draft.loops.len().saturating_sub(allowed.dim(Dim::SET)?));
            if !draft.domain.is_subset(&allowed)? {
                let indicator = self.fitted(draft, &allowed.indicator_function())?;
                conditions.push(draft.add(Node::Index(indicator, Type::I1)));
            }
        }
        conditions.extend(self.runs(draft, self.survey.control.guards[from], given)?);
        if let (None, &Test::Is(condition, holds)) =
            (&self.survey.control.conditions[way], &self.outline.ways[way].test)
        {
            let mut condition = self.value(draft, condition)?;
            if !holds {
                let parts = [
                    condition,
                    self.constant(draft, Value::FALSE),
                    self.constant(draft, Value::TRUE),
                ];
                condition = draft.add(Node::Choose(parts));
            }
            conditions.push(condition);
        }
        Ok(conditions.into_iter().reduce(|first, second| {
            let no = self.constant(draft, Value::FALSE);
            draft.add(Node::Choose([first, second, no]))
        }))
    }
}

/// Gives a statement its name, in its domain and all its functions.
pub(super) fn rename(statement: &mut Statement, name: String) {
    let id = Id::new(statement.domain.ctx(), &name);
    statement.domain = statement.domain.set_tuple_name(&name);
    statement.name = name;
    super::functions(std::slice::from_mut(statement), &mut [])
        .for_each(|it| *it = it.set_tuple_id(Dim::In, &id));
}
