//! Which branches are affine, and which parts run only if data says so.

use lapidary_analysis::affine::{Affine, Condition, Fits, Goal, Obstacle, Outline, Test};

/// The branches of a region.
#[derive(Default)]
pub(crate) struct Control {
    /// For each part, an earlier one that runs in exactly the same iterations.
    pub(crate) twins: Vec<Option<usize>>,
    /// For each way, when it is taken once its part has run; none if that depends on data.
    pub(crate) conditions: Vec<Option<Condition>>,
    /// For each part that runs only if data says so, the first part that runs on the same data.
    pub(crate) guards: Vec<Option<usize>>,
    /// The ways that fail, each with what keeps it from being taken.
    pub(crate) checks: Vec<(usize, Condition)>,
    /// What the conditions rest on.
    pub(crate) fits: Vec<Fits>,
}

impl Control {
    pub(super) fn of(outline: &Outline, affine: &mut Affine) -> Result<Self, Obstacle> {
        let (mut this, mut obstacles) = (Self::default(), Vec::new());
        for id in 0..outline.ways.len() {
            let found = this.condition(outline, affine, id)?;
            this.conditions.push(found.clone().ok());
            obstacles.push(found.err());
        }
        // For each part, the last test of data on the way to it.
        let mut causes: Vec<Option<&Obstacle>> = Vec::new();
        for (position, part) in outline.parts.iter().enumerate() {
            let twin = twin_of(outline, position);
            let cause = |&way: &usize| obstacles[way].as_ref().or(causes[outline.ways[way].from]);
            let (guard, cause) = match (twin, &part.ways_in[..]) {
                (Some(twin), _) => (this.guards[twin], causes[twin]),
                (_, [only]) if obstacles[*only].is_none() => {
                    (this.guards[outline.ways[*only].from], cause(only))
                }
                (_, ways) => {
                    let cause = ways.iter().find_map(cause);
                    (cause.map(|_| position), cause)
                }
            };
            this.twins.push(twin);
            this.guards.push(guard);
            causes.push(cause);
        }
        for (id, each) in outline.loops.iter().enumerate() {
            let exits = outline.exits(id);
            if exits.is_empty() {
                return Err(Obstacle::new(each.op, "the loop never ends"));
            }
            for &way in exits.iter().chain(&each.repeats) {
                let from = outline.ways[way].from;
                let is_guarded = this.guards[from] != this.guards[each.parts.start];
                if let Some(cause) = obstacles[way].as_ref().or(causes[from].filter(|_| is_guarded))
                {
                    let what = match exits.len() {
                        1 => "a loop bound is not affine",
                        _ => {
                            "a loop may stop early, as by `break` or `return`, on a test that is not affine"
                        }
                    };
                    let reason = format!("{what}: {}", cause.reason);
                    return Err(Obstacle::new(cause.op, reason));
                }
            }
        }
        Ok(this)
    }

    /// The inner error says why a way depends on data. The outer one rules the region out.
    fn condition(
        &mut self,
        outline: &Outline,
        affine: &mut Affine,
        id: usize,
    ) -> Result<Result<Condition, Obstacle>, Obstacle> {
        let way = &outline.ways[id];
        let others = outline.parts[way.from].ways_out.iter().filter(|&&it| it != id);
        if way.to != Goal::Failure && others.clone().all(|&it| outline.ways[it].to == Goal::Failure)
        {
            return Ok(Ok(Condition::All(Vec::new())));
        }
        let found = affine.condition(&way.test, way.op);
        if way.to == Goal::Failure {
            let reason = |it: Obstacle| {
                format!("a check that may fail cannot be made before the loops: {}", it.reason)
            };
            let found = found.map_err(|it| Obstacle::new(way.op, reason(it)))?;
            self.fits.extend(found.fits);
            self.checks.push((id, found.answer.being(false)));
            return Ok(Ok(Condition::Any(Vec::new())));
        }
        let found =
            found.and_then(|found| match found.answer.numbers().iter().all(|it| it.is_affine()) {
                true => Ok(found),
                false => {
                    Err(Obstacle::new(way.op, "it compares a product of a counter and a variable"))
                }
            });
        match found {
            Ok(found) => {
                self.fits.extend(found.fits);
                Ok(Ok(found.answer))
            }
            Err(obstacle) if matches!(way.test, Test::Is(..)) => Ok(Err(obstacle)),
            Err(it) if matches!(way.test, Test::Enters(..)) => Err(Obstacle::new(
                it.op,
                format!("a bound or a condition is not affine: {}", it.reason),
            )),
            Err(it) => Err(Obstacle::new(
                way.op,
                format!("this chooses among cases by data: {}", it.reason),
            )),
        }
    }

    /// The first of the parts that run exactly when one does.
    pub(crate) fn leader(&self, part: usize) -> usize {
        std::iter::successors(Some(part), |&it| self.twins[it]).last().unwrap_or(part)
    }
}

/// The last part of the same loop that every path to `part` runs through, if all paths from it lead there.
fn twin_of(outline: &Outline, part: usize) -> Option<usize> {
    let within = outline.parts[part].within;
    let mut above =
        std::iter::successors(outline.parts[part].dominator, |&it| outline.parts[it].dominator);
    let twin = above.find(|&it| outline.parts[it].within == within)?;
    let stays = |&way: &usize| match outline.ways[way].to {
        Goal::Part(next) => next <= part && outline.dominates(twin, next),
        Goal::Repeat(repeated) => outline.loops[repeated].parts.start > twin,
        Goal::Failure => true,
    };
    let mut between = (twin..part).filter(|&it| outline.dominates(twin, it));
    between.all(|it| outline.parts[it].ways_out.iter().all(stays)).then_some(twin)
}
