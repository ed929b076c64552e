//! Sets of integer tuples.

use crate::*;

functions! { BasicSet "basic_set":
    gist(take self, other: take &BasicSet) -> BasicSet;
    is_subset(keep self, other: keep &BasicSet) -> Result<bool>;
    read_from_str(ctx: keep &Ctx, text: copy &str) -> BasicSet;
    universe(space: take &Space) -> BasicSet;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    get_space(keep self) -> Space;
    intersect(take self, other: take &BasicSet) -> BasicSet;
    is_empty(keep self) -> Result<bool>;
    remove_divs(take self) -> BasicSet;
    flatten(take self) -> BasicSet;
    equalities_matrix(keep self, c1: copy Dim, c2: copy Dim, c3: copy Dim, c4: copy Dim) -> Mat;
    inequalities_matrix(keep self, c1: copy Dim, c2: copy Dim, c3: copy Dim, c4: copy Dim) -> Mat;
    from_constraint_matrices(space: take &Space, eq: take &Mat, ineq: take &Mat, c1: copy Dim, c2: copy Dim, c3: copy Dim, c4: copy Dim) -> BasicSet;
}

functions! { Set "set":
    make_disjoint(take self) -> Set;
    read_from_str(ctx: keep &Ctx, text: copy &str) -> Set;
    universe(space: take &Space) -> Set;
    empty(space: take &Space) -> Set;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    get_space(keep self) -> Space;
    n_basic_set(keep self) -> Result<usize>;
    get_tuple_name(keep self) -> Option<String>;
    set_tuple_name(take self, name: copy &str) -> Set;
    reset_tuple_id(take self) -> Set;
    get_dim_name(keep self, kind: copy Dim, pos: copy usize) -> Option<String>;
    set_dim_name(take self, kind: copy Dim, pos: copy usize, name: copy &str) -> Set;
    intersect(take self, other: take &Set) -> Set;
    intersect_params(take self, other: take &Set) -> Set;
    union(take self, other: take &Set) -> Set;
    subtract(take self, other: take &Set) -> Set;
    complement(take self) -> Set;
    apply(take self, map: take &Map) -> Set;
    coalesce(take self) -> Set;
    gist(take self, other: take &Set) -> Set;
    gist_params(take self, other: take &Set) -> Set;
    params(take self) -> Set;
    project_out(take self, kind: copy Dim, first: copy usize, n: copy usize) -> Set;
    add_dims(take self, kind: copy Dim, n: copy usize) -> Set;
    move_dims(take self, dst_type: copy Dim, dst_pos: copy usize, src_type: copy Dim, src_pos: copy usize, n: copy usize) -> Set;
    eliminate(take self, kind: copy Dim, first: copy usize, n: copy usize) -> Set;
    remove_divs(take self) -> Set;
    compute_divs(take self) -> Set;
    align_params(take self, model: take &Space) -> Set;
    is_params(keep self) -> Result<bool>;
    fix_si(take self, kind: copy Dim, pos: copy usize, value: copy i32) -> Set;
    fix_val(take self, kind: copy Dim, pos: copy usize, v: take &Val) -> Set;
    lower_bound_val(take self, kind: copy Dim, pos: copy usize, value: take &Val) -> Set;
    upper_bound_val(take self, kind: copy Dim, pos: copy usize, value: take &Val) -> Set;
    lexmax(take self) -> Set;
    dim_min(take self, pos: copy i32) -> PwAff;
    dim_max(take self, pos: copy i32) -> PwAff;
    simple_hull(take self) -> BasicSet;
    affine_hull(take self) -> BasicSet;
    identity(take self) -> Map;
    flatten(take self) -> Set;
    indicator_function(take self) -> PwAff;
    sample_point(take self) -> Point;
    is_empty(keep self) -> Result<bool>;
    is_subset(keep self, other: keep &Set) -> Result<bool>;
    is_disjoint(keep self, other: keep &Set) -> Result<bool>;
    plain_is_empty(keep self) -> Result<bool>;
    involves_dims(keep self, kind: copy Dim, first: copy usize, n: copy usize) -> Result<bool>;
}

functions! { UnionSet "union_set":
    read_from_str(ctx: keep &Ctx, text: copy &str) -> UnionSet;
    empty(space: take &Space) -> UnionSet;
    from_set(set: take &Set) -> UnionSet;
    get_space(keep self) -> Space;
    extract_set(keep self, space: take &Space) -> Set;
    union(take self, other: take &UnionSet) -> UnionSet;
    intersect(take self, other: take &UnionSet) -> UnionSet;
    intersect_params(take self, set: take &Set) -> UnionSet;
    subtract(take self, other: take &UnionSet) -> UnionSet;
    apply(take self, umap: take &UnionMap) -> UnionSet;
    coalesce(take self) -> UnionSet;
    affine_hull(take self) -> UnionSet;
    gist(take self, other: take &UnionSet) -> UnionSet;
    gist_params(take self, set: take &Set) -> UnionSet;
    params(take self) -> Set;
    universe(take self) -> UnionSet;
    identity(take self) -> UnionMap;
    lexmax(take self) -> UnionSet;
    align_params(take self, model: take &Space) -> UnionSet;
    is_empty(keep self) -> Result<bool>;
    is_subset(keep self, other: keep &UnionSet) -> Result<bool>;
    is_disjoint(keep self, other: keep &UnionSet) -> Result<bool>;
}
