//! The order of the source, as isl describes it.

use lapidary_isl::{Dim, LocalSpace, MultiUnionPwAff, PwAff, Schedule, UnionPwAff, UnionSet};

use super::{Scop, Statement};

impl Statement {
    /// The counter of the loop at `depth`, as a function on this statement's space.
    pub(crate) fn counter(&self, depth: usize) -> PwAff {
        PwAff::var_on_domain(&LocalSpace::from_space(&self.domain.get_space()), Dim::SET, depth)
    }
}

impl Scop {
    /// The schedule tree of the source.
    pub(crate) fn source_order(&self) -> Schedule {
        self.order_within(&self.statements, 0)
    }

    /// The order that code is generated in.
    pub(crate) fn order(&self) -> Schedule {
        self.schedule.clone().unwrap_or_else(|| self.source_order())
    }

    fn order_within(&self, statements: &[Statement], depth: usize) -> Schedule {
        let share_loop = |first: &Statement, second: &Statement| first.common_depth(second) > depth;
        let parts = statements.chunk_by(share_loop).map(|part| {
            if part[0].depth() == depth {
                return Schedule::from_domain(&UnionSet::from_set(&part[0].domain));
            }
            let counters = part.iter().map(|it| UnionPwAff::from_pw_aff(&it.counter(depth)));
            let nothing = UnionPwAff::empty(&self.context.get_space());
            let counter = counters.fold(nothing, |all, it| all.union_add(&it));
            let band = MultiUnionPwAff::from_union_pw_aff(&counter);
            self.order_within(part, depth + 1).insert_partial_schedule(&band)
        });
        let whole = parts.reduce(|first, second| first.sequence(&second));
        whole.unwrap_or_else(|| Schedule::empty(&self.context.get_space()))
    }
}
