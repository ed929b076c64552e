//! The type of a view must not contradict what its op makes. Passes and the lowering believe it.

use super::{MALFORMED, Subject, Verdict, require};
use crate::dialects::{DYNAMIC, ShapedType, Strides, dynamic_or};
use crate::{Attr, Name, Opcode};

const WRONG_SIZES: &str = "has a result whose sizes are not the ones that it makes";

fn agree(first: i64, second: i64) -> bool {
    first == second || first == DYNAMIC || second == DYNAMIC
}

pub(super) fn all_agree(first: &[i64], second: &[i64]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(&one, &other)| agree(one, other))
}

fn product(left: i64, right: i64) -> i64 {
    dynamic_or(left, right, i64::checked_mul)
}

impl Subject<'_> {
    pub(super) fn view_layout(&self, from: &ShapedType, to: &ShapedType) -> Verdict {
        let list = |key| self.cx.as_ints(self.property(key)?).ok_or(MALFORMED);
        let Some(stated) = to.strides(self.cx).filter(|_| !to.dims.contains(&0)) else {
            return Ok(());
        };
        let (sizes, made) = match (self.opcode, from.strides(self.cx)) {
            (Opcode::MEMREF_CAST, Some(source)) => (&*to.dims, source),
            (Opcode::MEMREF_REINTERPRET_CAST, _) => {
                require(all_agree(list(Name::STATIC_SIZES)?, &to.dims), WRONG_SIZES)?;
                let (offset, strides) =
                    (list(Name::STATIC_OFFSETS)?[0], list(Name::STATIC_STRIDES)?);
                (&*to.dims, Strides { offset, strides: strides.into() })
            }
            (Opcode::MEMREF_SUBVIEW, Some(mut made)) => {
                let moves = list(Name::STATIC_OFFSETS)?.iter().zip(list(Name::STATIC_STRIDES)?);
                for (stride, (&start, &step)) in made.strides.iter_mut().zip(moves) {
                    let skipped = if start == 0 { 0 } else { product(start, *stride) };
                    made.offset = dynamic_or(made.offset, skipped, i64::checked_add);
                    *stride = product(*stride, step);
                }
                (list(Name::STATIC_SIZES)?, made)
            }
            _ => return Ok(()),
        };
        // A dimension of size one has no stride to speak of, and a subview may drop it.
        let significant = |sizes: &[i64], layout: &Strides| -> (Vec<_>, Vec<_>) {
            let dims = sizes.iter().copied().zip(layout.strides.iter().copied());
            dims.filter(|&(size, _)| size != 1).unzip()
        };
        let ((sizes, strides), stated_dims) =
            (significant(sizes, &made), significant(&to.dims, &stated));
        require(all_agree(&sizes, &stated_dims.0), WRONG_SIZES)?;
        require(
            agree(made.offset, stated.offset) && all_agree(&strides, &stated_dims.1),
            "has a result whose offset or strides are not the ones that it makes",
        )
    }

    /// Checks how the dimensions `many` are grouped into `few`.
    pub(super) fn regroups(&self, many: &[i64], few: &[i64]) -> Verdict {
        let Attr::List(groups) = self.property(Name::REASSOCIATION)? else { return Err(MALFORMED) };
        let group = |&group: &Attr| self.cx.as_numbers(group, 0).filter(|group| !group.is_empty());
        let groups: Vec<_> =
            self.cx.items(groups).iter().map(group).collect::<Option<_>>().ok_or(MALFORMED)?;
        let in_order = few.is_empty() || groups.iter().flatten().copied().eq(0..many.len() as i64);
        require(
            groups.len() == few.len() && in_order,
            "needs each dimension in one group, in order",
        )?;
        let sizes =
            groups.iter().map(|group| group.iter().map(|&dim| many[dim as usize]).fold(1, product));
        let drops_only_ones = !few.is_empty() || many.iter().all(|&size| agree(size, 1));
        require(drops_only_ones && all_agree(&sizes.collect::<Vec<_>>(), few), WRONG_SIZES)
    }
}
