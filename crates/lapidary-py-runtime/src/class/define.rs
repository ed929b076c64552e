//! Making the classes that a program defines.

use super::{DEFINED, MAX_CAPACITY};
use crate::prelude::*;
use crate::types::{self, descriptors};

/// The C3 order of a class and its ancestors.
pub(super) fn linearize(class: Ref<Class>, bases: &[Value]) -> Outcome {
    let orders = bases.iter().map(|base| base.cast::<Class>().mro.sequence());
    let mut orders: Vec<&[Value]> = orders.chain([bases]).collect();
    let merged = List::from_slice(&[class.value()]);
    loop {
        orders.retain(|order| !order.is_empty());
        let mut heads = orders.iter().map(|order| order[0]);
        let Some(next) = heads.find(|head| orders.iter().all(|it| !it[1..].contains(head))) else {
            break;
        };
        merged.push(next);
        orders.iter_mut().for_each(|order| *order = order.strip_prefix(&[next]).unwrap_or(order));
    }
    let mut stuck = Vec::new();
    for name in orders.iter().map(|order| order[0].cast::<Class>().name.str()) {
        stuck.extend((!stuck.contains(&name)).then_some(name));
    }
    if !stuck.is_empty() {
        let names = stuck.join(", ");
        return fail!(
            TypeError,
            "Cannot create a consistent method resolution\norder (MRO) for bases {names}"
        );
    }
    Ok(tuple(merged.slice()))
}

/// The base whose layout includes those of all the others.
fn widest_base(bases: &[Value], is_metaclass: bool) -> Outcome<Ref<Class>> {
    let mut widest = Type::Object.class();
    for (index, &base) in bases.iter().enumerate() {
        let Some(class) = base.as_class() else {
            return fail!(TypeError, "bases must be types");
        };
        let name = class.display_name();
        match class.id {
            Some(Type::Bool | Type::Range | Type::Slice | Type::None | Type::Function) => {
                return fail!(TypeError, "type '{name}' is not an acceptable base type");
            }
            Some(Type::Type) if is_metaclass => widest = class,
            _ if class.instances.kind == Type::Type => {
                return unsupported(format_args!("a metaclass"));
            }
            Some(id) if !types::can_be_base(id.layout()) => {
                return unsupported(format_args!("deriving a class from '{name}'"));
            }
            _ if bases[..index].contains(&base) => {
                return fail!(TypeError, "duplicate base class {name}");
            }
            _ if widest.layout.derives_from(class.layout) && index > 0 => {}
            _ if class.layout.derives_from(widest.layout) => widest = class,
            _ => return fail!(TypeError, "multiple bases have instance lay-out conflict"),
        }
    }
    Ok(widest)
}

/// Makes a class whose methods set about `attributes` attributes of its instances.
pub fn define(
    name: Value,
    bases: Value,
    dict: Ref<Dict>,
    attributes: usize,
) -> Outcome<Ref<Class>> {
    let bases = if bases.sequence().is_empty() { tuple(&[Type::Object.value()]) } else { bases };
    // Only `enum` has a metaclass. It says so by `__governs__`, and `Enum` names it as `__governor__`.
    let widest = widest_base(bases.sequence(), dict.get_str("__governs__").is_some())?;
    let named = dict.get_str("__governor__").and_then(Value::as_class);
    let mut metaclasses = named.into_iter().chain(bases.sequence().iter().map(|base| base.class()));
    let metaclass = metaclasses.find(|it| it.id.is_none() && it.instances.kind == Type::Type);
    if dict.get_str("__del__").is_some() {
        return unsupported(format_args!("__del__"));
    }
    let parents = || bases.sequence().iter().map(|base| base.cast::<Class>());
    let qualified_name = dict.remove("__qualname__".into())?.unwrap_or(name);
    let slots = dict.get_str("__slots__");
    let mut class = Ref::new(Class {
        // A shape of its own, so that its attributes can be cached.
        shape: Shape::root(metaclass.unwrap_or(Type::Type.class()), Type::Type, 0).allocate(),
        name,
        qualified_name,
        dict,
        bases,
        dictionary_shape: None,
        has_dict: slots.is_none() || parents().any(|base| base.has_dict),
        missing_methods: None,
        id: None,
        ..*widest
    });
    class.mro = linearize(class, bases.sequence())?;
    if let Some(slots) = slots {
        add_slots(class, slots)?;
    }
    let inherited: usize = parents().map(|base| base.instances.capacity).sum();
    let capacity = (attributes + inherited).min(MAX_CAPACITY) * usize::from(class.has_dict);
    class.instances = Shape::root(class, widest.instances.kind, capacity).allocate();
    let implied = [
        ("__new__", Type::StaticMethod),
        ("__init_subclass__", Type::ClassMethod),
        ("__class_getitem__", Type::ClassMethod),
    ];
    for (name, wrapper) in implied {
        if let Some(function) = dict.get_str(name).filter(|it| it.is(Type::Function)) {
            dict.set_name(name.into(), descriptors::wrap(wrapper, function));
        }
    }
    if dict.get_str("__doc__").is_none() {
        dict.set_name("__doc__".into(), NONE);
    }
    if dict.get_str("__eq__").is_some() && dict.get_str("__hash__").is_none() {
        dict.set_name("__hash__".into(), NONE);
    }
    class.find_specials();
    if class.special[Special::Admits as usize].is_some() {
        class.missing_methods = crate::abstract_classes::missing_methods(class)?;
        class.find_initializer();
    }
    DEFINED.get().push(class);
    Ok(class)
}

fn add_slots(mut class: Ref<Class>, slots: Value) -> Outcome<()> {
    for &name in items_of(if slots.kind() == Type::Str { tuple(&[slots]) } else { slots })? {
        let Some(text) = name.as_str() else {
            let found = name.type_name();
            return fail!(TypeError, "__slots__ items must be strings, not '{found}'");
        };
        let is_private = text.starts_with("__") && !text.ends_with("__");
        let owner = class.name.str().trim_start_matches('_');
        let name = if is_private { format!("_{owner}{text}").into() } else { name };
        if text == "__dict__" || text == "__weakref__" {
            class.has_dict |= text == "__dict__";
        } else if class.dict.get_name(name).is_some() {
            return fail!(ValueError, "'{text}' in __slots__ conflicts with class variable");
        } else {
            class.add_member(name, false);
        }
    }
    Ok(())
}

/// Tells the descriptors of a new class their names, and its metaclass and its ancestors of it.
pub fn announce(class: Ref<Class>, keywords: Option<Ref<Dict>>) -> Outcome {
    for (name, value) in class.dict.copy().pairs().filter(|pair| pair.1.class().id.is_none()) {
        if let Some(hook) = value.class().lookup("__set_name__".into()) {
            call_special(hook, &[value, class.value(), name])?;
        }
    }
    if class.value().class().id.is_none() {
        call_special(class.value().special(Special::Init).into(), &[class.value()])?;
    }
    let hook = descriptors::inherited(class, class.value(), "__init_subclass__".into())?;
    call_with(hook, &[], keywords)?;
    ok(class)
}
