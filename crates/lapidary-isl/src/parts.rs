//! Taking objects apart into Rust's own collections and numbers.

use std::ffi::{c_int, c_long, c_uint, c_void};

use crate::binding::{Argument, Raw, Returned};
use crate::*;

/// Declares a function that lists what one of isl's `foreach` functions visits.
macro_rules! parts {
    ($($object:ident::$name:ident = $c:literal -> $part:ident;)*) => {$(
        impl $object {
            #[doc = concat!("What `", $c, "` visits.")]
            pub fn $name(&self) -> Result<Vec<$part>> {
                unsafe extern "C" {
                    #[link_name = $c]
                    fn foreach(object: Raw, visit: Visit, user: *mut c_void) -> c_int;
                }
                let mut raws: Vec<Raw> = Vec::new();
                // SAFETY: `note` gets the vector that it expects, and each part is ours.
                unsafe {
                    let status = foreach(self.raw, note, (&raw mut raws).cast());
                    let parts = raws.iter().map(|&raw| $part::from_raw(&self.ctx, raw)).collect();
                    self.ctx.check(status >= 0).map(|()| parts)
                }
            }
        }
    )*};
}

type Visit = unsafe extern "C" fn(Raw, *mut c_void) -> c_int;

/// Callbacks only collect pointers, so no code of the caller's can unwind through isl.
unsafe extern "C" fn note(part: Raw, raws: *mut c_void) -> c_int {
    // SAFETY: the callers pass a vector.
    unsafe { &mut *raws.cast::<Vec<Raw>>() }.push(part);
    0
}

parts! {
    Set::basic_sets = "isl_set_foreach_basic_set" -> BasicSet;

    UnionSet::sets = "isl_union_set_foreach_set" -> Set;
    UnionMap::maps = "isl_union_map_foreach_map" -> Map;
}

impl PwAff {
    /// Each part of the domain, with the function there.
    pub fn pieces(&self) -> Result<Vec<(Set, Aff)>> {
        type Visit = unsafe extern "C" fn(Raw, Raw, *mut c_void) -> c_int;
        unsafe extern "C" {
            fn isl_pw_aff_foreach_piece(object: Raw, visit: Visit, user: *mut c_void) -> c_int;
        }
        unsafe extern "C" fn note_both(set: Raw, aff: Raw, raws: *mut c_void) -> c_int {
            // SAFETY: the caller passes a vector.
            unsafe { note(set, raws) + note(aff, raws) }
        }
        let (mut raws, ctx) = (Vec::<Raw>::new(), &self.ctx);
        // SAFETY: `note_both` gets the vector that it expects, and each part is ours.
        unsafe {
            let status = isl_pw_aff_foreach_piece(self.raw, note_both, (&raw mut raws).cast());
            let pieces =
                raws.chunks(2).map(|it| (Set::from_raw(ctx, it[0]), Aff::from_raw(ctx, it[1])));
            let pieces = pieces.collect();
            ctx.check(status >= 0).map(|()| pieces)
        }
    }
}

impl BasicSet {
    /// Its equalities and its inequalities. A row has the constant, and then the factors of the
    /// parameters, the dimensions and the divisions.
    pub fn constraints(&self) -> Result<[Vec<Vec<i64>>; 2]> {
        let [equalities, inequalities] = [Self::equalities_matrix, Self::inequalities_matrix]
            .map(|matrix| matrix(self, Dim::Constant, Dim::Param, Dim::SET, Dim::Div).to_rows());
        Ok([equalities?, inequalities?])
    }
}

impl Val {
    /// An integer.
    pub fn int(ctx: &Ctx, number: i128) -> Self {
        match i32::try_from(number) {
            Ok(small) => Self::int_from_si(ctx, small.into()),
            Err(_) => Self::read_from_str(ctx, &number.to_string()),
        }
    }

    /// The number, if it is an integer that fits.
    pub fn to_i128(&self) -> Result<Option<i128>> {
        unsafe extern "C" {
            fn isl_val_cmp_si(value: Raw, other: c_long) -> c_int;
            fn isl_val_get_num_si(value: Raw) -> c_long;
        }
        if !self.is_int()? {
            return Ok(None);
        }
        let raw = <&Self>::keep(&self);
        // SAFETY: the value is live, and an integer.
        let small = unsafe {
            let fits = isl_val_cmp_si(raw, c_long::MAX) < 0 && isl_val_cmp_si(raw, c_long::MIN) > 0;
            fits.then(|| isl_val_get_num_si(raw))
        };
        Ok(small.map(i128::from).or_else(|| self.to_string().parse().ok()))
    }

    /// The number. It is an error if it is no integer, or too large.
    pub fn to_i64(&self) -> Result<i64> {
        let number = self.to_i128()?.and_then(|number| number.try_into().ok());
        number.ok_or_else(|| Error::Failed(format!("{self} is no 64-bit integer")))
    }
}

functions! { Val "val":
    read_from_str(ctx: keep &Ctx, text: copy &str) -> Val;
}

impl Id {
    /// The identifier with this name.
    pub fn new(ctx: &Ctx, name: &str) -> Self {
        unsafe extern "C" {
            fn isl_id_alloc(ctx: Raw, name: *const std::ffi::c_char, user: Raw) -> Raw;
        }
        let name = name.hold();
        // SAFETY: the context is live, and isl copies the name.
        unsafe {
            Self::from_raw(ctx, isl_id_alloc(<&Ctx>::keep(&ctx), name.as_ptr(), Raw::default()))
        }
    }
}

impl Mat {
    /// The matrix with these elements, row by row.
    pub fn from_elements(ctx: &Ctx, columns: usize, elements: &[i64]) -> Self {
        unsafe extern "C" {
            fn isl_mat_alloc(ctx: Raw, rows: c_uint, columns: c_uint) -> Raw;
            fn isl_mat_set_element_si(mat: Raw, row: c_int, column: c_int, value: c_int) -> Raw;
            fn isl_mat_set_element_val(mat: Raw, row: c_int, column: c_int, value: Raw) -> Raw;
        }
        let rows = elements.len().checked_div(columns).unwrap_or(0);
        // SAFETY: the context is live, and each call takes the matrix that the last one gave.
        // isl checks the positions.
        unsafe {
            let mut raw = isl_mat_alloc(<&Ctx>::keep(&ctx), rows as c_uint, columns as c_uint);
            for (at, &element) in elements[..rows * columns].iter().enumerate() {
                let (row, column) = ((at / columns) as c_int, (at % columns) as c_int);
                raw = match c_int::try_from(element) {
                    Ok(small) => isl_mat_set_element_si(raw, row, column, small),
                    Err(_) => {
                        let value = Val::int(ctx, element.into());
                        isl_mat_set_element_val(raw, row, column, <&Val>::take(&&value))
                    }
                };
            }
            Self::from_raw(ctx, raw)
        }
    }

    /// The elements, row by row.
    pub fn to_rows(&self) -> Result<Vec<Vec<i64>>> {
        let (rows, columns) = (self.rows()? as i32, self.cols()? as i32);
        let row = |row| (0..columns).map(|it| self.get_element_val(row, it).to_i64()).collect();
        (0..rows).map(row).collect()
    }
}

/// The kind of a [`ScheduleNode`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum NodeKind {
    /// Loops.
    Band,

    /// The end of a branch.
    Leaf,
    /// A name on a subtree.
    Mark,

    /// Any other.
    Other,
}

functions! { ScheduleNode "schedule_node":
    get_type(keep self) -> Result<usize>;
}

impl ScheduleNode {
    /// What kind of node it is.
    pub fn kind(&self) -> Result<NodeKind> {
        Ok(match self.get_type()? {
            0 => NodeKind::Band,

            6 => NodeKind::Leaf,
            8 => NodeKind::Mark,

            _ => NodeKind::Other,
        })
    }
}
