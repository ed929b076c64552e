//! The iterations in which each part may run.
//!
//! A loop runs from its first count up to the first at which it is left. Where it would never be,
//! its domain has no bound, and the entry test rules that out.

use lapidary_analysis::affine::{Atom, Condition, Polynomial};
use lapidary_isl::{Dim, Map, Set};

use super::{Builder, Built};

impl Builder<'_> {
    pub(super) fn find_domains(&mut self) -> Built<()> {
        self.domains[0] = Set::universe(&self.space_of(0));
        (1..self.outline.parts.len()).try_for_each(|part| self.find_domain(part))
    }

    fn find_domain(&mut self, part: usize) -> Built<()> {
        self.domains[part] =
            match (self.outline.loop_headed_by(part), self.survey.control.twins[part]) {
                (Some(headed), _) => self.iterations(headed)?,
                (_, Some(twin)) => self.domains[twin].clone(),
                _ => self.arrivals(part, self.outline.depth(part))?,
            };
        Ok(())
    }

    fn arrivals(&mut self, part: usize, depth: usize) -> Built<Set> {
        let nothing = Set::empty(&self.space_of(depth));
        self.outline.parts[part].ways_in.iter().try_fold(nothing, |all, &way| {
            let all = all.union(&self.taken(way)?);
            self.simplified(&all)
        })
    }

    /// When a way may be taken, in the counters of the loops that it stays in.
    pub(super) fn taken(&mut self, way: usize) -> Built<Set> {
        match self.outline.loop_left_by(way) {
            Some(left) if self.outline.exits(left).len() == 1 => Ok(self.starts[left].clone()),
            Some(left) => self.taken_within(way, self.outline.loops[left].depth - 1),
            None => self.taken_within(way, self.outline.depth(self.outline.ways[way].from)),
        }
    }

    /// The same, in the first `depth` counters of its part.
    fn taken_within(&mut self, way: usize, depth: usize) -> Built<Set> {
        let from = self.outline.ways[way].from;
        let (loops, mut set) = (self.outline.loops_around(from), self.domains[from].clone());
        if let Some(condition) = self.survey.control.conditions[way].clone() {
            set = set.intersect(&self.set(&condition, &loops)?);
        }
        self.simplified(&set.project_out(Dim::SET, depth, loops.len() - depth))
    }

    fn iterations(&mut self, of: usize) -> Built<Set> {
        let (outline, exits) = (self.outline, self.outline.exits(of));
        let (header, last) = (outline.loops[of].parts.start, outline.loops[of].depth - 1);
        let (loops, start) = (outline.loops_around(header), self.arrivals(header, last)?);
        let passed =
            Polynomial::from(Atom::Counter(of)) - self.survey.affine.counter(of).first.clone();
        let started = start.add_dims(Dim::SET, 1);
        let unbounded = started.intersect(&self.function(&passed, &loops)?.nonneg_set());
        self.domains[header] = unbounded.clone();
        self.deciding_parts(of, &exits).into_iter().try_for_each(|part| self.find_domain(part))?;

        let mut leaving = Set::empty(&self.space_of(last + 1));
        for &way in &exits {
            leaving = leaving.union(&self.taken_within(way, last + 1)?);
        }
        let mut later = Map::universe(&self.space_of(last + 1).map_from_set());
        for outer in 0..last as i32 {
            later = later.equate(Dim::In, outer, Dim::Out, outer);
        }
        let later = later.order_lt(Dim::In, last as i32, Dim::Out, last as i32);
        let domain = self.simplified(&unbounded.subtract(&leaving.apply(&later)))?;
        self.endless[of] = start.subtract(&leaving.project_out(Dim::SET, last, 1));
        self.forced[of] = None;
        if let [only] = exits[..]
            && domain.n_basic_set()? > start.n_basic_set()?
            && outline.parts[outline.ways[only].from].within == Some(of)
            && outline.loops[of]
                .repeats
                .iter()
                .any(|&it| outline.ways[it].from == outline.ways[only].from)
            && let Some(leaves) = self.survey.control.conditions[only].clone()
        {
            let before_first = Condition::All(vec![Condition::Zero(passed + 1), leaves]);
            self.forced[of] = Some(started.intersect(&self.set(&before_first, &loops)?).params());
        }
        self.starts[of] = start;
        Ok(domain)
    }

    /// The parts of a loop, apart from the first, whose domains say when it is left.
    fn deciding_parts(&self, of: usize, exits: &[usize]) -> Vec<usize> {
        let (outline, control) = (self.outline, &self.survey.control);
        let parts = outline.loops[of].parts.start + 1..outline.loops[of].parts.end;
        let (mut ways, mut found) = (exits.to_vec(), Vec::new());
        while let Some(way) = ways.pop() {
            let numbers = control.conditions[way].iter().flat_map(Condition::numbers);
            if numbers
                .flat_map(|it| self.survey.affine.leaves(it))
                .any(|it| matches!(it, Atom::Counter(inner) if inner > of))
            {
                return parts.collect();
            }
            for part in std::iter::successors(Some(outline.ways[way].from), |&it| control.twins[it])
            {
                if outline.parts[part].within != Some(of) {
                    return parts.collect();
                }
                if parts.contains(&part) && !found.contains(&part) {
                    found.push(part);
                    ways.extend(
                        outline.parts[part]
                            .ways_in
                            .iter()
                            .filter(|_| control.twins[part].is_none()),
                    );
                }
            }
        }
        found.sort_unstable();
        found
    }
}
