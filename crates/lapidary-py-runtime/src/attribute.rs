//! Getting, setting and deleting attributes, and filling the inline caches on the way.

use crate::call::is_method;
use crate::exception::{self, about};
use crate::modules::Module;
use crate::prelude::*;
use crate::shape::{Cache, How};
use crate::types::descriptors::{self, Member, Property, bind};
use crate::types::function::Function;

pub fn get_attribute(object: Value, name: Value) -> Outcome {
    get_cached(object, name, None)
}

/// The attribute, or nothing in place of an `AttributeError`.
pub fn find_attribute(object: Value, name: Value) -> Outcome<Option<Value>> {
    let is_plain = object.special(Special::GetAttr).or(object.special(Special::GetAttribute));
    let found = match is_plain {
        None => look_up(object, name, None),
        Some(_) => get_attribute(object, name).map(Some),
    };
    found.or_else(|_| catch(Type::AttributeError).map(|_| None))
}

pub fn call_method(object: Value, name: &str, args: &[Value]) -> Outcome {
    call(get_attribute(object, name.into())?, args)
}

#[inline(never)]
pub fn get_cached(object: Value, name: Value, cache: Option<Ref<Cache>>) -> Outcome {
    let fallback = object.special(Special::GetAttr);
    let found = match object.special(Special::GetAttribute) {
        Some(hook) => call_special(hook, &[object, name]).map(Some),
        None => look_up(object, name, cache),
    };
    match (found, fallback) {
        (Ok(Some(value)), _) => Ok(value),
        (Ok(None), None) => Err(missing(object, name)),
        (Err(raised), None) => Err(raised),
        (found, Some(fallback)) => {
            if found.is_err() {
                catch(Type::AttributeError)?;
            }
            call_special(fallback, &[object, name])
        }
    }
}

#[cold]
pub fn missing(object: Value, name: Value) -> Raised {
    let text = name.str();
    let class = object.as_class().unwrap_or(object.class());
    let mut built_in = class.ancestors().filter_map(|class| class.id);
    if let Some(ty) = built_in.find(|&ty| crate::types::lacks(ty, text)) {
        let class = ty.class().display_name();
        return unsupported::<()>(format_args!("{class}.{text}")).err().unwrap_or(Raised);
    }
    let owner = match object.kind() {
        Type::Type => format!("type object '{}'", class.display_name()),
        Type::Module => match object.cast::<Module>().refuse_if_unsupported(text) {
            Ok(module) => format!("module '{module}'"),
            Err(raised) => return raised,
        },
        _ => format!("'{}' object", object.type_name()),
    };
    exception::raise_message(
        Type::AttributeError,
        format_args!("{owner} has no attribute '{text}'"),
    );
    about(name)
}

/// Whether an attribute of a class comes before those of its instances.
fn is_data_descriptor(value: Value) -> bool {
    value.special(Special::Set).or(value.special(Special::Delete)).is_some()
}

#[inline(always)]
fn remember(cache: Option<Ref<Cache>>, name: Value, first: usize, second: usize, how: How) {
    cache.into_iter().for_each(|cache| cache.fill(name, first, second, how));
}

/// `object.__getattribute__`, with nothing where there is no such attribute.
pub fn look_up(object: Value, name: Value, cache: Option<Ref<Cache>>) -> Outcome<Option<Value>> {
    let (shape, class) = (object.shape(), object.class());
    match shape.kind {
        Type::Type => return look_up_in_class(object.cast(), name, cache),
        Type::Super => return descriptors::look_up_in_super(object.cast(), name),
        Type::Module => {
            if let Some(found) = object.cast::<Module>().get(name, cache) {
                return Ok(Some(found));
            }
        }
        _ => {}
    }
    let inherited = class.lookup(name);
    if let Some(found) = inherited.filter(|&it| is_data_descriptor(it)) {
        if found.is(Type::Member) && class.derives_from(found.cast::<Member>().class) {
            let offset = found.cast::<Member>().offset;
            remember(cache, name, offset, 0, How::Unknown);
            if let Some(value) = *object.cast::<u8>().field(offset) {
                return Ok(Some(value));
            }
        } else if found.is(Type::Property)
            && class.special[Special::GetAttr as usize].is_none()
            && let Some(getter) = found.cast::<Property>().functions[0]
        {
            remember(cache, name, 0, getter.bits() as usize, How::Getter);
        }
        if found.special(Special::Get).is_some() {
            return bind(found, Some(object), class).map(Some);
        }
    }
    if let Some(index) = shape.find(name) {
        match shape.offset(index) {
            Some(offset) => remember(cache, name, offset, 0, How::Unknown),
            None => remember(cache, name, 0, index, How::Overflow),
        }
        return Ok(Some(*object.attribute_at(index)));
    }
    if let Some(own) = shape.is_dictionary.then(|| object.own_attribute(name)).flatten() {
        return Ok(Some(own));
    }
    let Some(found) = inherited else {
        return Ok(
            (class.has_dict && name.str() == "__dict__").then(|| object.attribute_dict().value())
        );
    };
    let how = match found.special(Special::Get) {
        _ if is_method(found) => Some(How::Method),
        Some(_) => found.is(Type::Getter).then_some(How::Computed),
        None => Some(How::Constant),
    };
    if let Some(how) = how.filter(|_| !shape.is_dictionary) {
        remember(cache, name, 0, found.bits() as usize, how);
    }
    bind(found, Some(object), class).map(Some)
}

fn look_up_in_class(
    class: Ref<Class>,
    name: Value,
    cache: Option<Ref<Cache>>,
) -> Outcome<Option<Value>> {
    let metaclass = class.value().class();
    let of_type = metaclass.lookup(name);
    let computed = of_type.filter(|it| it.is(Type::Getter));
    computed.iter().for_each(|it| remember(cache, name, 0, it.bits() as usize, How::Computed));
    let Some(found) = computed.is_none().then(|| class.lookup(name)).flatten() else {
        return of_type.map(|it| bind(it, Some(class.value()), metaclass)).transpose();
    };
    let bound = bind(found, None, class)?;
    let is_fixed = found.is(Type::Function)
        || found.is(Type::StaticMethod)
        || found.special(Special::Get).is_none();
    if is_fixed && class.id.is_none() {
        remember(cache, name, 0, bound.bits() as usize, How::Constant);
    }
    Ok(Some(bound))
}

/// What a call of `object.name` calls.
pub struct Callee {
    pub function: Value,
    pub takes_object: bool,
    /// Whether it is the same for every object of the shape.
    pub is_fixed: bool,
}

#[inline(never)]
pub fn find_method(object: Value, name: Value, cache: Option<Ref<Cache>>) -> Outcome<Callee> {
    let (shape, class) = (object.shape(), object.class());
    let is_plain = object.special(Special::GetAttribute).is_none()
        && !matches!(shape.kind, Type::Super | Type::Module)
        && !(class.has_dict && object.own_attribute(name).is_some());
    let own_class = object.as_class();
    if let Some(found) = is_plain.then(|| own_class.unwrap_or(class).lookup(name)).flatten() {
        let is_fixed = own_class.map_or(!shape.is_dictionary, |class| class.id.is_none());
        if is_method(found) {
            return Ok(Callee { function: found, takes_object: own_class.is_none(), is_fixed });
        }
        let takes_object = found.is(Type::ClassMethod) && own_class.is_some();
        if found.is(Type::StaticMethod) || takes_object {
            let function = descriptors::wrapped(found);
            if function.is(Type::Function) {
                return Ok(Callee { function, takes_object, is_fixed });
            }
        }
    }
    if cache.is_some() && object.special(Special::GetAttribute).is_none() {
        match (class.lookup(name), shape.find(name)) {
            (None, Some(index)) => remember(cache, name, 0, index, How::Overflow),
            (Some(found), _)
                if found.is(Type::Member)
                    && let Member { class: owner, offset, .. } = *found.cast()
                    && class.derives_from(owner) =>
            {
                remember(cache, name, 0, offset, How::Slot)
            }
            _ => {}
        }
    }
    Ok(Callee { function: get_attribute(object, name)?, takes_object: false, is_fixed: false })
}

pub fn set_attribute(object: Value, name: Value, value: Value) -> Outcome<()> {
    set_cached(object, name, value, None)
}

pub fn set_cached(
    object: Value,
    name: Value,
    value: Value,
    cache: Option<Ref<Cache>>,
) -> Outcome<()> {
    match object.special(Special::SetAttr) {
        Some(hook) => call_special(hook, &[object, name, value]).map(drop),
        None => store(object, name, Some(value), cache),
    }
}

pub fn delete_attribute(object: Value, name: Value) -> Outcome<()> {
    match object.special(Special::DelAttr) {
        Some(hook) => call_special(hook, &[object, name]).map(drop),
        None => store(object, name, None, None),
    }
}

/// `object.__setattr__` or, without a value, `object.__delattr__`.
pub fn store(
    object: Value,
    name: Value,
    value: Option<Value>,
    cache: Option<Ref<Cache>>,
) -> Outcome<()> {
    let (shape, class, text) = (object.shape(), object.class(), name.str());
    match shape.kind {
        Type::Type => return object.cast::<Class>().set(name, value),
        Type::Module => return object.cast::<Module>().set(name, value),
        _ => {}
    }
    let inherited = class.lookup(name);
    if let Some(found) = inherited.filter(|&it| is_data_descriptor(it)) {
        if found.is(Type::Member)
            && let Member { class: owner, offset, is_read_only: false, .. } = *found.cast()
            && class.derives_from(owner)
        {
            remember(cache, name, offset, shape.address() as usize, How::Unknown);
        }
        let which = if value.is_some() { Special::Set } else { Special::Delete };
        return match (found.special(which), value) {
            (Some(hook), Some(value)) => call_special(hook, &[found, object, value]).map(drop),
            (Some(hook), None) => call_special(hook, &[found, object]).map(drop),
            (None, Some(_)) => fail!(AttributeError, "__set__"),
            (None, None) => fail!(AttributeError, "__delete__"),
        };
    }
    if inherited.is_some_and(|it| it.is(Type::Getter)) {
        let is_set = match shape.kind {
            _ if text == "__class__" => return change_class(object, value.into()),
            Type::Function => object.cast::<Function>().set_field(name, value.into())?,
            Type::BaseException => exception::set_field(object.cast(), text, value.into())?,
            _ => false,
        };
        if is_set {
            return Ok(());
        } else if !class.has_dict {
            return match shape.kind {
                Type::Range | Type::Slice => fail!(AttributeError, "readonly attribute"),
                _ => {
                    let class = class.display_name();
                    fail!(AttributeError, "attribute '{text}' of '{class}' objects is not writable")
                }
            };
        }
    }
    match value {
        _ if !class.has_dict && inherited.is_some() => {
            let class = class.display_name();
            fail!(AttributeError, "'{class}' object attribute '{text}' is read-only")
        }
        _ if !class.has_dict => Err(missing(object, name)),
        None => {
            object.attribute_dict().remove(name)?.map(drop).ok_or_else(|| missing(object, name))
        }
        Some(dict) if text == "__dict__" => match dict.as_dict() {
            Some(dict) => Ok(object.set_attribute_dict(dict)),
            None => {
                let found = dict.type_name();
                fail!(TypeError, "__dict__ must be set to a dictionary, not a '{found}'")
            }
        },
        Some(value) => {
            object.set_own_attribute(name, value);
            let after = object.shape();
            if let Some(offset) = cache.and_then(|_| after.offset(after.find(name)?)) {
                remember(cache, name, offset, after.address() as usize, How::Unknown);
            }
            Ok(())
        }
    }
}

fn change_class(object: Value, to: Value) -> Outcome<()> {
    let Some(new) = to.as_class() else {
        return fail!(
            TypeError,
            "__class__ must be set to a class, not '{}' object",
            to.type_name()
        );
    };
    let old = object.class();
    if old.id.or(new.id).is_some() {
        return fail!(
            TypeError,
            "__class__ assignment only supported for mutable types or ModuleType subclasses"
        );
    }
    let layout = |it: Ref<Class>| (it.size, it.has_dict, it.instances.kind, it.item_names);
    if layout(old) != layout(new) {
        let (new, old) = (new.display_name(), old.display_name());
        return fail!(
            TypeError,
            "__class__ assignment: '{new}' object layout differs from '{old}'"
        );
    }
    let dict = old.has_dict.then(|| object.attribute_dict());
    object.set_shape(new.instances);
    dict.into_iter().for_each(|dict| object.set_attribute_dict(dict));
    Ok(())
}
