//! The program that runs an isl schedule.

use lapidary_isl::{Ast, AstBuild, Error, Expr, Result, Schedule, Setting};

use super::linear::substitute;
use super::{
    Jam, Linear, Loop, Program, Run, Sharing, Step, all_runs, counter_name, temporaries_of,
};
use crate::model::Scop;

/// The marks that apply to the next loop.
#[derive(Clone, Copy, Default)]
struct Marks {
    vector: bool,
    threads: bool,
    /// Which of isl's iterators they are about. That loop may have turned out to need no code.
    depth: usize,
}

impl Program {
    /// A mark `vector` or `threads` above a band says that its first member is parallel.
    pub(crate) fn of_schedule(scop: &Scop, schedule: &Schedule) -> Result<Self> {
        scop.isl.set(Setting::AstDetectMinMax, 1);
        let schedule = with_depths_in_marks(schedule)?;
        let ast = AstBuild::from_context(&scop.context).generate(&schedule)?;
        let runs = (0..scop.statements.len()).map(|it| Run::of(scop, it));
        let mut steps = Vec::new();
        convert(scop, &runs.collect::<Result<Vec<_>>>()?, ast, Marks::default(), &mut steps)?;
        Ok(Self { steps, temporaries: temporaries_of(scop)?, ..Self::default() })
    }

    /// The loops of the source, with its names for their counters. It is only for people to read.
    pub(crate) fn of_source(scop: &Scop) -> Result<Self> {
        let mut program = Self::of_schedule(scop, &scop.source_order())?;
        name_counters(scop, &mut program.steps, &mut Vec::new());
        Ok(program)
    }
}

/// `names` has isl's iterators of the loops around the steps, each with its new name.
fn name_counters(scop: &Scop, steps: &mut [Step], names: &mut Vec<(String, Linear)>) {
    let renamed = |expr: &Expr, names: &[(String, Linear)]| {
        names.iter().fold(expr.clone(), |expr, (old, new)| substitute(&expr, old, new))
    };
    for step in steps {
        match step {
            Step::Loop(it) => {
                let around =
                    all_runs(&it.body).next().map(|run| &scop.statements[run.statement].loops);
                let source =
                    around.zip(depth_of(&it.iterator)).and_then(|(all, depth)| all.get(depth));
                let name = source.map(|&source| &scop.loops[source].counter);
                let name =
                    name.filter(|name| depth_of(name).is_none()).unwrap_or(&it.iterator).clone();
                (it.first, it.last) = (renamed(&it.first, names), renamed(&it.last, names));
                names.push((std::mem::replace(&mut it.iterator, name), Linear::name(&it.iterator)));
                name_counters(scop, &mut it.body, names);
                names.pop();
            }
            Step::If(condition, then, otherwise) => {
                *condition = renamed(condition, names);
                name_counters(scop, then, names);
                name_counters(scop, otherwise, names);
            }
            Step::Run(run) => names.iter().for_each(|(old, new)| *run = run.substitute(old, new)),
        }
    }
}

/// Puts below each mark another, which gives the number of loops around it.
fn with_depths_in_marks(schedule: &Schedule) -> Result<Schedule> {
    let mut node = schedule.get_root();
    loop {
        if node.kind()? == lapidary_isl::NodeKind::Mark {
            let depth = node.get_schedule_depth()?.to_string();
            node = node.child(0).insert_mark(&lapidary_isl::Id::new(schedule.ctx(), &depth));
        }
        if node.n_children()? > 0 {
            node = node.child(0);
            continue;
        }
        while !node.has_next_sibling()? {
            if !node.has_parent()? {
                return node.get_schedule().checked();
            }
            node = node.parent();
        }
        node = node.next_sibling();
    }
}

/// The position in the schedule of one of isl's iterators, `c3` or `c3_0`.
fn depth_of(iterator: &str) -> Option<usize> {
    iterator.strip_prefix('c')?.split('_').next()?.parse().ok()
}

fn convert(scop: &Scop, runs: &[Run], ast: Ast, marks: Marks, into: &mut Vec<Step>) -> Result<()> {
    let nested = |ast, marks| {
        let mut steps = Vec::new();
        convert(scop, runs, ast, marks, &mut steps).map(|()| steps)
    };
    match ast {
        Ast::For { iterator, first, last, step, body } => {
            let is_marked = depth_of(&iterator) == Some(marks.depth);
            let jam = (is_marked && marks.vector).then_some(Jam::vectors(1));
            let sharing = (is_marked && marks.threads).then_some(Sharing::Stretches);
            let (step, body) = (step.into(), nested(*body, Marks::default())?);
            into.push(
                Loop { step, jam, sharing, ..Loop::new(&iterator, [first, last], body) }.into(),
            );
        }
        Ast::If(condition, arms) => {
            let [then, otherwise] = *arms;
            into.push(Step::If(condition, nested(then, marks)?, nested(otherwise, marks)?));
        }
        Ast::Block(parts) => {
            parts.into_iter().try_for_each(|part| convert(scop, runs, part, marks, into))?
        }
        Ast::Mark(name, body) => {
            let marks = match (name.as_str(), name.parse()) {
                ("vector", _) => Marks { vector: true, ..Marks::default() },
                ("threads", _) => Marks { threads: true, ..Marks::default() },
                (_, Ok(depth)) => Marks { depth, ..marks },
                _ => marks,
            };
            convert(scop, runs, *body, marks, into)?;
        }
        Ast::Instance(name, counters) => {
            let unknown = || Error::Failed(format!("there is no statement {name}"));
            let run = runs[scop.statement_named(&name).ok_or_else(unknown)?].clone();
            into.push(Step::Run(counters.iter().enumerate().fold(run, |run, (depth, counter)| {
                run.substitute(&counter_name(depth), &Linear::from(counter))
            })));
        }
    }
    Ok(())
}
