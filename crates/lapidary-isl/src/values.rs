//! Numbers, names, spaces and matrices.

use crate::*;

functions! { Val "val":
    int_from_si(ctx: keep &Ctx, i: copy i64) -> Val;
    is_int(keep self) -> Result<bool>;
    neg(take self) -> Val;
    add(take self, other: take &Val) -> Val;
    sub(take self, other: take &Val) -> Val;
    mul(take self, other: take &Val) -> Val;
}

functions! { Id "id":
    get_name(keep self) -> Option<String>;
}

functions! { Space "space":
    params_alloc(ctx: keep &Ctx, nparam: copy usize) -> Space;
    set_alloc(ctx: keep &Ctx, nparam: copy usize, dim: copy usize) -> Space;
    dim(keep self, kind: copy Dim) -> Result<usize>;
    params(take self) -> Space;
    domain(take self) -> Space;
    range(take self) -> Space;
    reverse(take self) -> Space;
    wrap(take self) -> Space;
    map_from_set(take self) -> Space;
    is_set(keep self) -> Result<bool>;
    set_from_params(take self) -> Space;
    add_dims(take self, kind: copy Dim, n: copy usize) -> Space;
    drop_dims(take self, kind: copy Dim, first: copy usize, num: copy usize) -> Space;
    add_param_id(take self, id: take &Id) -> Space;
    set_dim_name(take self, kind: copy Dim, pos: copy usize, name: copy &str) -> Space;
    set_tuple_name(take self, kind: copy Dim, name: copy &str) -> Space;
    get_dim_name(keep self, kind: copy Dim, pos: copy usize) -> Option<String>;
    get_tuple_name(keep self, kind: copy Dim) -> Option<String>;
    align_params(take self, other: take &Space) -> Space;
    is_params(keep self) -> Result<bool>;
    is_wrapping(keep self) -> Result<bool>;
}

functions! { LocalSpace "local_space":
    from_space(space: take &Space) -> LocalSpace;
}

functions! { Mat "mat":
    rows(keep self) -> Result<usize>;
    cols(keep self) -> Result<usize>;
    get_element_val(keep self, row: copy i32, col: copy i32) -> Val;
}

functions! { Point "point":
    is_void(keep self) -> Result<bool>;
    get_coordinate_val(keep self, kind: copy Dim, pos: copy i32) -> Val;
}
