//! Convex sets of the instances of one statement.

use lapidary_isl::{BasicSet, Dim, Error, Result};

use crate::model::Scop;
use crate::program::{Linear, Reference, Run, counter_name};

/// Instances of a statement, within one iteration of the loops that are placed so far.
#[derive(Clone)]
pub(super) struct Part {
    pub(super) run: Run,
    /// Sums of parameters, iterators and counters that are not negative.
    pub(super) constraints: Vec<Linear>,
    /// The counters that have no loop yet, in the order of the source.
    pub(super) counters: Vec<String>,
    /// When an instance runs in the source: positions in turn with counters, compared in order.
    pub(super) time: Vec<Linear>,
}

/// The constraints of a set, if it has no strides.
pub(super) fn constraints_of(set: &BasicSet) -> Result<Option<Vec<Linear>>> {
    if set.dim(Dim::Div)? > 0 {
        return Ok(None);
    }
    let space = set.get_space();
    let parameters =
        (0..set.dim(Dim::Param)?).map(|it| space.get_dim_name(Dim::Param, it).unwrap_or_default());
    let names: Vec<String> = parameters.chain((0..set.dim(Dim::SET)?).map(counter_name)).collect();
    let sum = |row: &Vec<i64>| {
        let terms = names.iter().zip(&row[1..]).filter(|it| *it.1 != 0);
        terms.fold(Linear::from(i128::from(row[0])), |sum, (name, &by)| {
            sum + Linear::name(name) * by.into()
        })
    };
    let [equalities, inequalities] = set.constraints()?;
    let both_ways = equalities.iter().map(sum).flat_map(|zero| [zero.clone(), -zero]);
    Ok(Some(inequalities.iter().map(sum).chain(both_ways).collect()))
}

/// The time of a statement. Positions are even, to leave room for further parts.
fn time_of(scop: &Scop, position: usize) -> Vec<Linear> {
    let statement = &scop.statements[position];
    let at = |position: usize| Linear::from(2 * position as i128);
    let levels = (0..statement.depth()).flat_map(|depth| {
        let first = scop.statements.iter().position(|it| it.common_depth(statement) > depth);
        [at(first.unwrap_or(position)), Linear::name(&counter_name(depth))]
    });
    levels.chain([at(position)]).collect()
}

impl Part {
    /// All the instances of a model.
    pub(super) fn all_of(scop: &Scop) -> Result<Vec<Self>> {
        let mut parts = Vec::new();
        for (position, statement) in scop.statements.iter().enumerate() {
            let (run, time) = (Run::of(scop, position)?, time_of(scop, position));
            let mut domain = statement.domain.clone();
            if domain.n_basic_set()? > 1 {
                domain = domain.gist_params(&scop.context).coalesce().make_disjoint();
            }
            for piece in domain.basic_sets()? {
                let strided = || {
                    Error::Failed("a statement runs only in every so many iterations".to_owned())
                };
                let constraints = constraints_of(&piece)?.ok_or_else(strided)?;
                let counters = (0..statement.depth()).map(counter_name).collect();
                parts.push(Self { run: run.clone(), constraints, counters, time: time.clone() });
            }
        }
        Ok(parts)
    }

    /// Gives a counter a meaning.
    pub(super) fn substitute(&mut self, counter: &str, meaning: &Linear) {
        self.run = self.run.substitute(counter, meaning);
        for sum in self.constraints.iter_mut().chain(&mut self.time) {
            *sum = sum.substitute(counter, meaning);
        }
        self.constraints.retain(|it| it.as_number().is_none_or(|number| number < 0));
        self.counters.retain(|it| it != counter);
    }

    /// The innermost counter of which a sum holds exactly one, or minus one.
    pub(super) fn lead(&self, sum: &Linear) -> Option<&String> {
        self.counters.iter().rfind(|it| sum.coefficient(it).abs() == 1)
    }

    /// Keeps the instances where a sum is zero.
    pub(super) fn equate(&mut self, zero: &Linear) {
        match self.lead(zero).cloned() {
            Some(lead) => {
                let meaning = Linear::name(&lead) - zero.clone() * zero.coefficient(&lead);
                self.substitute(&lead, &meaning);
            }
            None if zero.as_number() == Some(0) => {}
            None => self.constraints.extend([zero.clone(), -zero.clone()]),
        }
    }

    /// Removes the counters that those around them leave just one value. So the instances still
    /// run in the order of the counters that are left.
    pub(super) fn settle(&mut self) {
        let is_zero = |part: &Self, sum: &Linear| {
            let innermost = part.counters.iter().rfind(|it| sum.mentions(it));
            innermost.is_some_and(|it| part.lead(sum) == Some(it))
                && part.constraints.contains(&-sum.clone())
        };
        while let Some(zero) = self.constraints.iter().find(|it| is_zero(self, it)).cloned() {
            self.equate(&zero);
        }
    }

    /// The values of the counters of its first loops in the source, settled or not.
    pub(super) fn iteration(&self, loops: usize) -> Vec<Linear> {
        self.time.iter().skip(1).step_by(2).take(loops).cloned().collect()
    }

    pub(super) fn is_free_of_counters(&self, sum: &Linear) -> bool {
        self.counters.iter().all(|it| !sum.mentions(it))
    }

    /// Its different references.
    pub(super) fn references(&self) -> Vec<&Reference> {
        let mut all: Vec<_> = self.run.references().collect();
        all.sort();
        all.dedup();
        all
    }

    /// How many values a counter takes, if its own bounds say so.
    pub(super) fn extent(&self, counter: &str) -> Option<i128> {
        extent(&self.constraints, counter)
    }
}

/// How many values a name takes, if two of these constraints say so.
pub(super) fn extent(constraints: &[Linear], name: &str) -> Option<i128> {
    let side = |sign| constraints.iter().filter(move |it| it.coefficient(name) == sign);
    let spans = side(1)
        .flat_map(|low| side(-1).filter_map(|high| (low.clone() + high.clone()).as_number()));
    spans.min().map(|span| span + 1)
}
