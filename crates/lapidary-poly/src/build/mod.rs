//! Builds the model of a region, and the entry test under which it is right.

mod assumptions;
mod coalesce;
mod domains;
mod hoisting;
mod names;
mod numbers;
mod overlap;
mod ranges;
mod shapes;
mod statements;

use lapidary_analysis::affine::{Obstacle, Outline};
use lapidary_ir::{Body, Op, Symbol, Symbols, Type, Value};
use lapidary_isl::{Ctx, Dim, Expr, PwAff, Set, Space};
use rustc_hash::FxHashMap;

use self::names::Names;
use crate::guard::{Entry, Recipe};
use crate::model::{Array, Invariant, InvariantId, Node, Parameter, Scop, SourceLoop, Statement};
use crate::survey::Survey;

/// How often a model is started again with fewer invariants.
const MOST_ROUNDS: usize = 4;

/// The most parameters of a model.
const MOST_PARAMETERS: usize = 24;

/// The code to model.
pub(crate) struct Source<'a> {
    pub(crate) body: &'a Body,
    pub(crate) symbols: &'a Symbols,
    pub(crate) function: Symbol,
    pub(crate) outline: &'a Outline,
    pub(crate) name: String,
    /// Its values that are used after it.
    pub(crate) escaping: Vec<Value>,
    /// The types of the values on the ways to its end.
    pub(crate) results: Vec<Type>,
}

pub(crate) struct Model {
    pub(crate) scop: Scop,
    pub(crate) entry: Entry,
    /// An op of each outermost loop. There is at least one.
    pub(crate) nests: Vec<Op>,
}

/// Why building stopped.
enum Stop {
    Obstacle(Obstacle),
    /// This invariant cannot be computed before the loops, for this reason.
    Unhoistable(usize, &'static str),
    Isl(lapidary_isl::Error),
}

type Built<T> = Result<T, Stop>;

impl From<lapidary_isl::Error> for Stop {
    fn from(error: lapidary_isl::Error) -> Self {
        Self::Isl(error)
    }
}

fn refuse<T>(op: Op, reason: impl Into<String>) -> Built<T> {
    Err(Stop::Obstacle(Obstacle::new(op, reason)))
}

impl Model {
    pub(crate) fn of(source: &Source, budget: u64) -> Result<Self, Obstacle> {
        let (mut varying, mut first_obstacle) = (Vec::new(), None::<Obstacle>);
        let mut rounds = 0;
        loop {
            rounds += 1;
            let survey = Survey::of(source, &mut varying)
                .map_err(|it| first_obstacle.clone().unwrap_or(it))?;
            let isl = Ctx::new();
            let mut builder = Builder::new(&isl, survey);
            match isl.within(budget, || builder.build(source)) {
                Ok(model) => return Ok(model),
                Err(Stop::Obstacle(obstacle)) => return Err(obstacle),
                Err(Stop::Isl(error)) => {
                    return Err(Obstacle::new(builder.anchor(), error.to_string()));
                }
                Err(Stop::Unhoistable(id, reason)) => {
                    let ops = builder.ops_of(id);
                    let obstacle =
                        first_obstacle.get_or_insert_with(|| Obstacle::new(ops[0], reason));
                    if rounds == MOST_ROUNDS {
                        return Err(obstacle.clone());
                    }
                    varying.extend(ops);
                }
            }
        }
    }
}

/// A model in the making.
struct Builder<'a> {
    isl: Ctx,
    survey: Survey<'a>,
    outline: &'a Outline,
    names: Names,
    /// The parameters so far, in the order of `entry.numbers`. It only grows.
    space: Space,
    /// For each part, the iterations in which it may run.
    domains: Vec<Set>,
    /// For each loop, the iterations of those around it in which it starts.
    starts: Vec<Set>,
    /// For each loop, those of its starts after which it would not end.
    endless: Vec<Set>,
    /// For each loop that tests at its end, those for which only that makes it run.
    forced: Vec<Option<Set>>,
    /// What holds once the tests of each stage have passed. Stages rise.
    contexts: Vec<(usize, Set)>,
    /// The tests that a hoisted op may rely on: the stage of each, and the place that it speaks of.
    safeguards: Vec<hoisting::Safeguard>,
    groups: Vec<shapes::Group>,
    samples: FxHashMap<(usize, i128), Option<Vec<i128>>>,
    /// The least and the greatest subscript, for an array and a dimension.
    subscript_ends: FxHashMap<(usize, usize), [Expr; 2]>,
    entry: Entry,
    invariants: Vec<Invariant>,
    arrays: Vec<Array>,
}

impl<'a> Builder<'a> {
    fn new(isl: &Ctx, survey: Survey<'a>) -> Self {
        let (outline, space) = (survey.outline, Space::params_alloc(isl, 0));
        let nothing = Set::empty(&space);
        Self {
            isl: isl.clone(),
            survey,
            outline,
            names: Names::default(),
            domains: vec![nothing.clone(); outline.parts.len()],
            starts: vec![nothing.clone(); outline.loops.len()],
            endless: vec![nothing; outline.loops.len()],
            forced: vec![None; outline.loops.len()],
            contexts: vec![(0, Set::universe(&space))],
            space,
            safeguards: Vec::new(),
            groups: Vec::new(),
            samples: FxHashMap::default(),
            subscript_ends: FxHashMap::default(),
            entry: Entry::default(),
            invariants: Vec::new(),
            arrays: Vec::new(),
        }
    }

    fn anchor(&self) -> Op {
        self.outline.loops[0].op
    }

    fn build(&mut self, source: &Source) -> Built<Model> {
        self.find_domains()?;
        self.assume_control()?;
        self.find_shapes()?;
        self.test_overlaps()?;
        let statements = self.statements(source)?;
        let statements = self.coalesce(statements);
        self.hoist()?;
        self.finish(source, statements)
    }

    /// The number of an invariant of the model.
    fn invariant(&mut self, recipe: Recipe) -> InvariantId {
        InvariantId(self.entry.invariants.iter().position(|it| *it == recipe).unwrap_or_else(
            || {
                let (body, affine) = (self.survey.body, &self.survey.affine);
                self.invariants.push(match &recipe {
                    Recipe::Number(number) => Invariant { ty: Type::I64, name: number.to_string() },
                    Recipe::Value(id) | Recipe::Address(id, _) => {
                        let value = affine.invariant_value(*id);
                        Invariant {
                            ty: body.ty(value),
                            name: self.names.of_invariant(body, self.survey.symbols, value),
                        }
                    }
                });
                self.entry.invariants.push(recipe);
                self.invariants.len() - 1
            },
        ))
    }

    /// Gives all sets and functions the same parameters: those that the statements or sizes need.
    fn finish(&mut self, source: &Source, mut statements: Vec<Statement>) -> Built<Model> {
        let (all, count) = (self.space.clone(), self.entry.numbers.len());
        let mut is_used = vec![false; count];
        for statement in &mut statements {
            statement.domain = statement.domain.align_params(&all);
            for (position, is_used) in is_used.iter_mut().enumerate() {
                *is_used = *is_used || statement.domain.involves_dims(Dim::Param, position, 1)?;
            }
        }
        for function in functions(&mut statements, &mut self.arrays) {
            *function = function.align_params(&all);
            for (position, is_used) in is_used.iter_mut().enumerate() {
                *is_used = *is_used || function.involves_dims(Dim::Param, position, 1)?;
            }
        }
        let mut context = self.context().intersect(&self.limits()).align_params(&all);
        for unused in (0..count).rev().filter(|&it| !is_used[it]) {
            context = context.project_out(Dim::Param, unused, 1);
            statements
                .iter_mut()
                .for_each(|it| it.domain = it.domain.project_out(Dim::Param, unused, 1));
            functions(&mut statements, &mut self.arrays)
                .for_each(|it| *it = it.drop_dims(Dim::Param, unused, 1));
        }
        let used: Vec<String> = (0..count)
            .filter(|&it| is_used[it])
            .map(|it| self.entry.numbers[it].0.clone())
            .collect();
        if used.len() > MOST_PARAMETERS {
            return refuse(
                self.anchor(),
                "its bounds, conditions and subscripts have too many variables",
            );
        }
        let parameter = |name: String| Parameter {
            value: self.invariant(Recipe::Number(Expr::Name(name.clone()))),
            name,
        };
        let parameters = used.into_iter().map(parameter).collect();
        let (body, outline) = (self.survey.body, self.outline);
        let mut loops: Vec<SourceLoop> = Vec::new();
        for (id, each) in outline.loops.iter().enumerate() {
            let around = std::iter::successors(each.parent, |&it| outline.loops[it].parent);
            let around: Vec<&str> = around.map(|it| loops[it].counter.as_str()).collect();
            let counter = self.names.of_counter(
                body,
                self.survey.symbols,
                self.survey.affine.counter(id),
                &around,
            );
            loops.push(SourceLoop { counter, op: each.op });
        }
        let scop = Scop {
            isl: self.isl.clone(),
            name: source.name.clone(),
            loops,
            invariants: std::mem::take(&mut self.invariants),
            parameters,
            context: context.remove_divs().coalesce(),
            arrays: std::mem::take(&mut self.arrays),
            statements,
            schedule: None,
        };
        let affine = &self.survey.affine;
        self.entry.sources =
            (0..affine.invariant_count()).map(|id| affine.invariant(id).clone()).collect();
        let nests = outline.loops.iter().filter(|it| it.parent.is_none()).map(|it| it.op).collect();
        Ok(Model { scop, entry: std::mem::take(&mut self.entry), nests })
    }
}

fn functions<'m>(
    statements: &'m mut [Statement],
    arrays: &'m mut [Array],
) -> impl Iterator<Item = &'m mut PwAff> {
    let of_statements = statements.iter_mut().flat_map(|statement| {
        let of_nodes = statement.nodes.iter_mut().flat_map(|node| match node {
            Node::Read(access) => &mut access.subscripts[..],
            Node::Index(function, _) => std::slice::from_mut(function),
            _ => &mut [],
        });
        of_nodes.chain(&mut statement.write.subscripts)
    });
    of_statements.chain(arrays.iter_mut().flat_map(|it| it.sizes.iter_mut().flatten()))
}
