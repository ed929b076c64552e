//! Relations between integer tuples.

use crate::*;

functions! { BasicMap "basic_map":
    intersect(take self, other: take &BasicMap) -> BasicMap;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    get_space(keep self) -> Space;
    wrap(take self) -> BasicSet;
    remove_divs(take self) -> BasicMap;
    is_empty(keep self) -> Result<bool>;
}

functions! { Map "map":
    read_from_str(ctx: keep &Ctx, text: copy &str) -> Map;
    universe(space: take &Space) -> Map;
    empty(space: take &Space) -> Map;
    identity(space: take &Space) -> Map;
    lex_lt(set_space: take &Space) -> Map;
    lex_le(set_space: take &Space) -> Map;
    from_basic_map(bmap: take &BasicMap) -> Map;
    from_aff(aff: take &Aff) -> Map;
    from_pw_aff(pwaff: take &PwAff) -> Map;
    from_domain(set: take &Set) -> Map;
    from_range(set: take &Set) -> Map;
    from_domain_and_range(domain: take &Set, range: take &Set) -> Map;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    get_space(keep self) -> Space;
    n_basic_map(keep self) -> Result<usize>;
    get_tuple_name(keep self, kind: copy Dim) -> Option<String>;
    set_tuple_name(take self, kind: copy Dim, name: copy &str) -> Map;
    reset_tuple_id(take self, kind: copy Dim) -> Map;
    set_dim_name(take self, kind: copy Dim, pos: copy usize, name: copy &str) -> Map;
    intersect(take self, other: take &Map) -> Map;
    intersect_domain(take self, set: take &Set) -> Map;
    intersect_params(take self, params: take &Set) -> Map;
    union(take self, other: take &Map) -> Map;
    subtract(take self, other: take &Map) -> Map;
    apply_domain(take self, other: take &Map) -> Map;
    apply_range(take self, other: take &Map) -> Map;
    reverse(take self) -> Map;
    domain(take self) -> Set;
    range(take self) -> Set;
    params(take self) -> Set;
    wrap(take self) -> Set;
    preimage_domain_multi_aff(take self, ma: take &MultiAff) -> Map;
    get_dim_name(keep self, kind: copy Dim, pos: copy usize) -> Option<String>;
    lex_ge_map(take self, other: take &Map) -> Map;
    sample(take self) -> BasicMap;
    flat_range_product(take self, other: take &Map) -> Map;
    coalesce(take self) -> Map;
    gist_domain(take self, context: take &Set) -> Map;
    gist_params(take self, context: take &Set) -> Map;
    project_out(take self, kind: copy Dim, first: copy usize, n: copy usize) -> Map;
    add_dims(take self, kind: copy Dim, n: copy usize) -> Map;
    move_dims(take self, dst_type: copy Dim, dst_pos: copy usize, src_type: copy Dim, src_pos: copy usize, n: copy usize) -> Map;
    remove_divs(take self) -> Map;
    align_params(take self, model: take &Space) -> Map;
    fix_si(take self, kind: copy Dim, pos: copy usize, value: copy i32) -> Map;
    equate(take self, type1: copy Dim, pos1: copy i32, type2: copy Dim, pos2: copy i32) -> Map;
    order_lt(take self, type1: copy Dim, pos1: copy i32, type2: copy Dim, pos2: copy i32) -> Map;
    lexmax(take self) -> Map;
    simple_hull(take self) -> BasicMap;
    affine_hull(take self) -> BasicMap;
    is_empty(keep self) -> Result<bool>;
    is_subset(keep self, other: keep &Map) -> Result<bool>;
    is_disjoint(keep self, other: keep &Map) -> Result<bool>;
    is_single_valued(keep self) -> Result<bool>;
    is_injective(keep self) -> Result<bool>;
    plain_is_empty(keep self) -> Result<bool>;
    involves_dims(keep self, kind: copy Dim, first: copy usize, n: copy usize) -> Result<bool>;
}

functions! { UnionMap "union_map":
    read_from_str(ctx: keep &Ctx, text: copy &str) -> UnionMap;
    empty(space: take &Space) -> UnionMap;
    from_map(map: take &Map) -> UnionMap;
    from_domain(uset: take &UnionSet) -> UnionMap;
    from_range(uset: take &UnionSet) -> UnionMap;
    from_domain_and_range(domain: take &UnionSet, range: take &UnionSet) -> UnionMap;
    get_space(keep self) -> Space;
    union(take self, other: take &UnionMap) -> UnionMap;
    intersect(take self, other: take &UnionMap) -> UnionMap;
    intersect_domain(take self, uset: take &UnionSet) -> UnionMap;
    intersect_params(take self, set: take &Set) -> UnionMap;
    subtract(take self, other: take &UnionMap) -> UnionMap;
    apply_domain(take self, other: take &UnionMap) -> UnionMap;
    apply_range(take self, other: take &UnionMap) -> UnionMap;
    reverse(take self) -> UnionMap;
    domain(take self) -> UnionSet;
    range(take self) -> UnionSet;
    wrap(take self) -> UnionSet;
    flat_range_product(take self, other: take &UnionMap) -> UnionMap;
    coalesce(take self) -> UnionMap;
    gist_domain(take self, uset: take &UnionSet) -> UnionMap;
    gist_range(take self, uset: take &UnionSet) -> UnionMap;
    gist_params(take self, set: take &Set) -> UnionMap;
    align_params(take self, model: take &Space) -> UnionMap;
    universe(take self) -> UnionMap;
    lexmax(take self) -> UnionMap;
    is_empty(keep self) -> Result<bool>;
    is_subset(keep self, other: keep &UnionMap) -> Result<bool>;
    is_disjoint(keep self, other: keep &UnionMap) -> Result<bool>;
    is_single_valued(keep self) -> Result<bool>;
    is_injective(keep self) -> Result<bool>;
}
