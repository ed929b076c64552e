//! The patterns of `match` that take a value apart. Each gives a list of the parts, or `None`.

use crate::abstract_classes::is_subclass;
use crate::class::name;
use crate::entry::export;
use crate::prelude::*;

export! {
    /// One of the `count` parts is a list of the rest, unless `star` is negative.
    fn py_match_sequence(subject: Value, count: usize, star: isize) {
        let star = usize::try_from(star).ok();
        let is_sequence = matches!(subject.kind(), Type::List | Type::Tuple | Type::Range | Type::Deque | Type::Array);
        let fits = |len: usize| if star.is_some() { len + 1 >= count } else { len == count };
        if !(is_sequence || derives_from_abstract(subject, "Sequence")) || !fits(len(subject)?) {
            return Ok(NONE);
        }
        // A copy, since matching one part may change the others.
        crate::iteration::unpack(collect(subject)?.value(), count, star)
    }
    fn py_match_mapping(subject: Value, keys: Value, takes_rest: usize) {
        if !matches!(subject.kind(), Type::Dict | Type::MappingProxy) && !derives_from_abstract(subject, "Mapping") {
            return Ok(NONE);
        }
        let (parts, rest) = (List::new(), Dict::new());
        for &key in keys.sequence() {
            if !contains(subject, key)? {
                return Ok(NONE);
            }
            parts.push(get_item(subject, key)?);
        }
        if takes_rest != 0 {
            rest.update(subject)?;
            keys.sequence().iter().try_for_each(|&key| rest.remove(key).map(drop))?;
            parts.push(rest.value());
        }
        ok(parts)
    }
    fn py_match_class(subject: Value, class: Value, names: Value, positional: usize) {
        match class.as_class() {
            None => fail!(TypeError, "called match pattern must be a type"),
            Some(class) if is_subclass(subject.class(), class)? => attributes(subject, class, names.sequence(), positional),
            Some(_) => Ok(NONE),
        }
    }
}

fn derives_from_abstract(subject: Value, name: &str) -> bool {
    let is_it =
        |it: Ref<Class>| it.name.str() == name && it.module().as_str() == Some("collections.abc");
    subject.special(Special::Admits).is_some() && subject.class().ancestors().any(is_it)
}

fn attributes(subject: Value, class: Ref<Class>, names: &[Value], positional: usize) -> Outcome {
    use Type::{ByteArray, Bytes, Float, FrozenSet, Int, Set, Str, Tuple};
    let (parts, title, declared) =
        (List::new(), class.display_name(), class.lookup(name!("__match_args__")));
    let is_plain = matches!(
        class.instances.kind,
        Int | Float | Str | Bytes | ByteArray | Type::List | Tuple | Type::Dict | Set | FrozenSet
    );
    let (implied, most) = match declared.filter(|_| positional > 0) {
        Some(declared) if declared.is(Tuple) => (declared.sequence(), declared.sequence().len()),
        Some(other) => {
            return fail!(
                TypeError,
                "{title}.__match_args__ must be a tuple (got {})",
                other.type_name()
            );
        }
        None => (&[][..], usize::from(is_plain)),
    };
    if positional > most {
        let plural = if most == 1 { "" } else { "s" };
        return fail!(
            TypeError,
            "{title}() accepts {most} positional sub-pattern{plural} ({positional} given)"
        );
    } else if positional > implied.len() {
        parts.push(subject);
    }
    let all = implied.iter().take(positional).chain(names);
    for (index, &name) in all.clone().enumerate() {
        let text = name.expect_str("each of __match_args__")?;
        if all.clone().take(index).any(|earlier| earlier.str() == text) {
            return fail!(TypeError, "{title}() got multiple sub-patterns for attribute '{text}'");
        }
        let Some(part) = find_attribute(subject, name)? else { return Ok(NONE) };
        parts.push(part);
    }
    ok(parts)
}
