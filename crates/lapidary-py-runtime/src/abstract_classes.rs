//! What `abc.ABC` has in place of a metaclass. Its `__admits__` marks the classes that derive from it.

use crate::class::name;
use crate::prelude::*;
use crate::types::descriptors::Property;

/// `issubclass`, where an abstract class may admit one that does not derive from it.
#[inline]
pub fn is_subclass(class: Ref<Class>, base: Ref<Class>) -> Outcome<bool> {
    match base.special[Special::Admits as usize] {
        _ if class.derives_from(base) => Ok(true),
        Some(admits) => truth(call(admits, &[base.value(), class.value()])?),
        None => Ok(false),
    }
}

fn is_abstract(member: Value) -> Outcome<bool> {
    let is_marked =
        |it| find_attribute(it, name!("__isabstractmethod__"))?.map_or(Ok(false), truth);
    if member.kind() != Type::Property {
        return is_marked(member);
    }
    let functions = member.cast::<Property>().functions.into_iter().flatten();
    functions.map(is_marked).find(|it| !matches!(it, Ok(false))).unwrap_or(Ok(false))
}

/// The sorted names of the methods that a new class has yet to be given, if there are any.
pub fn missing_methods(class: Ref<Class>) -> Outcome<Option<Ref<List>>> {
    let (names, all) = (List::new(), Dict::new());
    for ancestor in class.ancestors().filter(|it| it.special[Special::Admits as usize].is_some()) {
        all.update(ancestor.dict.value())?;
    }
    for (name, _) in all.pairs().filter(|it| it.0.is(Type::Str)) {
        if class.lookup(name).map_or(Ok(false), is_abstract)? {
            names.push(name);
        }
    }
    names.slice_mut().sort_unstable_by_key(|name| name.str());
    Ok((names.len > 0).then_some(names))
}

/// Fails if a class lacks methods, and so can have no instances.
#[inline]
pub fn require_concrete(class: Ref<Class>) -> Outcome<()> {
    let Some(names) = class.missing_methods else { return Ok(()) };
    let (title, plural) = (class.name.str(), if names.len == 1 { "" } else { "s" });
    let names = Vec::from_iter(names.slice().iter().map(|name| name.str())).join(", ");
    fail!(
        TypeError,
        "Can't instantiate abstract class {title} with abstract method{plural} {names}"
    )
}
