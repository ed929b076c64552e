//! What the methods of a dataclass are made of. An `attrgetter` holds the fields' names and caches.

use super::operator::{Accessor, accessor};
use crate::abi::MAX_DIRECT;
use crate::attribute;
use crate::call::room;
use crate::prelude::*;
use crate::types::tuple::{Tuple, hash_items};

fn fields(a: Args) -> Outcome<Ref<Accessor>> {
    if a[0].is(Type::AttrGetter) {
        Ok(a.this())
    } else {
        fail!(TypeError, "expected an attrgetter")
    }
}

/// The values of the fields, which are put in `few` if that is long enough.
#[inline(always)]
fn values(fields: Ref<Accessor>, object: Value, few: &mut [Value]) -> Outcome<&[Value]> {
    let names = fields.args.sequence();
    let values = room(few, names.len());
    for (index, (value, &name)) in values.iter_mut().zip(names).enumerate() {
        *value = fields.attribute(index, object, name)?;
    }
    Ok(values)
}

/// Takes the fields, an object, its values, and whether `__setattr__` is passed over.
fn store(a: Args) -> Outcome {
    let (fields, object, is_forced) = (fields(a)?, a[1], a[3] == TRUE);
    for (index, (&name, &value)) in fields.args.sequence().iter().zip(items_of(a[2])?).enumerate() {
        let cache = fields.recent(index, true).cache_for(object);
        if !is_forced && object.special(Special::SetAttr).is_some() {
            attribute::set_attribute(object, name, value)?;
        } else if cache.first == 0 {
            attribute::store(object, name, Some(value), Some(cache))?;
        } else {
            *object.cast::<u8>().field(cache.first) = value;
            object.set_shape(Ref::at(cache.second as *mut Shape));
        }
    }
    Ok(NONE)
}

/// Takes the fields, two objects, and the number of a [`Comparison`].
fn order(a: Args) -> Outcome {
    let Some(&op) = Comparison::ALL.get(a[3].index()? as usize) else {
        return fail!(ValueError, "there is no such comparison");
    };
    let (fields, [mut first, mut second]) = (fields(a)?, [[NONE; MAX_DIRECT]; 2]);
    // Comparing two plain tuples keeps neither.
    let mut left = Tuple::view(values(fields, a[1], &mut first)?);
    let mut right = Tuple::view(values(fields, a[2], &mut second)?);
    compare(op, Ref::at(&raw mut left).value(), Ref::at(&raw mut right).value())
}

pub const HELPERS: Methods = &[
    ("_fields *", |a| accessor(Type::AttrGetter.shape(), a.all, None)),
    ("_store_fields _ _ _ _", store),
    ("_compare_fields _ _ _ _", order),
    ("_hash_fields _ _", |a| ok(hash_items(values(fields(a)?, a[1], &mut [NONE; MAX_DIRECT])?)?)),
];
