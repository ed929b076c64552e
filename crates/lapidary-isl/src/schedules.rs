//! Schedule trees, and the scheduler.

use crate::*;

functions! { ScheduleConstraints "schedule_constraints":
    on_domain(domain: take &UnionSet) -> ScheduleConstraints;
    set_validity(take self, validity: take &UnionMap) -> ScheduleConstraints;
    set_proximity(take self, proximity: take &UnionMap) -> ScheduleConstraints;
    set_coincidence(take self, coincidence: take &UnionMap) -> ScheduleConstraints;
    compute_schedule(take self) -> Schedule;
}

functions! { Schedule "schedule":
    read_from_str(ctx: keep &Ctx, text: copy &str) -> Schedule;
    empty(space: take &Space) -> Schedule;
    from_domain(domain: take &UnionSet) -> Schedule;
    get_domain(keep self) -> UnionSet;
    get_map(keep self) -> UnionMap;
    get_root(keep self) -> ScheduleNode;
    sequence(take self, other: take &Schedule) -> Schedule;
    insert_partial_schedule(take self, partial: take &MultiUnionPwAff) -> Schedule;
    intersect_domain(take self, domain: take &UnionSet) -> Schedule;
    align_params(take self, space: take &Space) -> Schedule;
}

functions! { ScheduleNode "schedule_node":
    has_next_sibling(keep self) -> Result<bool>;
    has_parent(keep self) -> Result<bool>;
    next_sibling(take self) -> ScheduleNode;
    get_schedule(keep self) -> Schedule;
    get_domain(keep self) -> UnionSet;
    n_children(keep self) -> Result<usize>;
    child(take self, pos: copy i32) -> ScheduleNode;
    parent(take self) -> ScheduleNode;
    root(take self) -> ScheduleNode;
    get_schedule_depth(keep self) -> Result<usize>;
    get_prefix_schedule_union_map(keep self) -> UnionMap;
    insert_mark(take self, mark: take &Id) -> ScheduleNode;
    insert_partial_schedule(take self, schedule: take &MultiUnionPwAff) -> ScheduleNode;
    band_n_member(keep self) -> Result<usize>;
    band_get_space(keep self) -> Space;
    band_get_permutable(keep self) -> Result<bool>;
    band_member_get_coincident(keep self, pos: copy i32) -> Result<bool>;
    band_split(take self, pos: copy i32) -> ScheduleNode;
    band_sink(take self) -> ScheduleNode;
    band_tile(take self, sizes: take &MultiVal) -> ScheduleNode;
}

functions! { AstBuild "ast_build":
    from_context(set: take &Set) -> AstBuild;
    node_from_schedule(keep self, schedule: take &Schedule) -> AstNode;
    expr_from_set(keep self, set: take &Set) -> AstExpr;
    expr_from_pw_aff(keep self, pa: take &PwAff) -> AstExpr;
}
