//! Affine functions, in pieces and in tuples.

use crate::*;

functions! { Aff "aff":
    val_on_domain(ls: take &LocalSpace, val: take &Val) -> Aff;
    var_on_domain(ls: take &LocalSpace, kind: copy Dim, pos: copy usize) -> Aff;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    get_domain_space(keep self) -> Space;
    get_constant_val(keep self) -> Val;
    get_coefficient_val(keep self, kind: copy Dim, pos: copy i32) -> Val;
    get_denominator_val(keep self) -> Val;
    set_coefficient_val(take self, kind: copy Dim, pos: copy i32, v: take &Val) -> Aff;
    add(take self, other: take &Aff) -> Aff;
    sub(take self, other: take &Aff) -> Aff;
    neg(take self) -> Aff;
    scale_val(take self, v: take &Val) -> Aff;
    scale_down_val(take self, v: take &Val) -> Aff;
    floor(take self) -> Aff;
    involves_dims(keep self, kind: copy Dim, first: copy usize, n: copy usize) -> Result<bool>;
    ge_set(take self, other: take &Aff) -> Set;
    le_set(take self, other: take &Aff) -> Set;
    lt_set(take self, other: take &Aff) -> Set;
}

functions! { PwAff "pw_aff":
    move_dims(take self, dst_type: copy Dim, dst_pos: copy usize, src_type: copy Dim, src_pos: copy usize, n: copy usize) -> PwAff;
    set_dim_id(take self, kind: copy Dim, pos: copy usize, id: take &Id) -> PwAff;
    reset_tuple_id(take self, kind: copy Dim) -> PwAff;
    read_from_str(ctx: keep &Ctx, text: copy &str) -> PwAff;
    from_aff(aff: take &Aff) -> PwAff;
    val_on_domain(domain: take &Set, v: take &Val) -> PwAff;
    var_on_domain(ls: take &LocalSpace, kind: copy Dim, pos: copy usize) -> PwAff;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    get_domain_space(keep self) -> Space;
    n_piece(keep self) -> Result<usize>;
    isa_aff(keep self) -> Result<bool>;
    domain(take self) -> Set;
    set_tuple_id(take self, kind: copy Dim, id: take &Id) -> PwAff;
    add_dims(take self, kind: copy Dim, n: copy usize) -> PwAff;
    project_domain_on_params(take self) -> PwAff;
    insert_domain(take self, domain: take &Space) -> PwAff;
    align_params(take self, model: take &Space) -> PwAff;
    intersect_domain(take self, set: take &Set) -> PwAff;
    intersect_params(take self, set: take &Set) -> PwAff;
    add(take self, other: take &PwAff) -> PwAff;
    sub(take self, other: take &PwAff) -> PwAff;
    neg(take self) -> PwAff;
    mul(take self, other: take &PwAff) -> PwAff;
    scale_val(take self, v: take &Val) -> PwAff;
    scale_down_val(take self, f: take &Val) -> PwAff;
    drop_dims(take self, kind: copy Dim, first: copy usize, n: copy usize) -> PwAff;
    floor(take self) -> PwAff;
    min(take self, other: take &PwAff) -> PwAff;
    max(take self, other: take &PwAff) -> PwAff;
    union_add(take self, other: take &PwAff) -> PwAff;
    coalesce(take self) -> PwAff;
    gist(take self, context: take &Set) -> PwAff;
    gist_params(take self, context: take &Set) -> PwAff;
    ne_set(take self, other: take &PwAff) -> Set;
    lt_set(take self, other: take &PwAff) -> Set;
    le_set(take self, other: take &PwAff) -> Set;
    ge_set(take self, other: take &PwAff) -> Set;
    nonneg_set(take self) -> Set;
    zero_set(take self) -> Set;
    plain_is_equal(keep self, other: keep &PwAff) -> Result<bool>;
    involves_dims(keep self, kind: copy Dim, first: copy usize, n: copy usize) -> Result<bool>;
}

functions! { MultiAff "multi_aff":
    identity_on_domain_space(space: take &Space) -> MultiAff;
    neg(take self) -> MultiAff;
    from_aff(aff: take &Aff) -> MultiAff;
}

functions! { PwMultiAff "pw_multi_aff":
    from_map(map: take &Map) -> PwMultiAff;
    get_pw_aff(keep self, pos: copy i32) -> PwAff;
    n_piece(keep self) -> Result<usize>;
}

functions! { UnionPwAff "union_pw_aff":
    empty(space: take &Space) -> UnionPwAff;
    from_pw_aff(pa: take &PwAff) -> UnionPwAff;
    union_add(take self, other: take &UnionPwAff) -> UnionPwAff;
}

functions! { MultiUnionPwAff "multi_union_pw_aff":
    from_union_pw_aff(upa: take &UnionPwAff) -> MultiUnionPwAff;
    from_union_map(umap: take &UnionMap) -> MultiUnionPwAff;
}

functions! { MultiVal "multi_val":
    zero(space: take &Space) -> MultiVal;
    set_val(take self, pos: copy i32, el: take &Val) -> MultiVal;
}
