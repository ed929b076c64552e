//! What binds attributes to objects: methods, properties, slots and `super`.

use crate::attribute::missing;
use crate::call::is_method;
use crate::class::name;
use crate::native::Native;
use crate::prelude::*;
use crate::protocols::hash_identity;

#[repr(C)]
pub struct BoundMethod {
    shape: Ref<Shape>,
    pub function: Value,
    pub this: Value,
}

/// An entry of `__slots__`, or an item of a named tuple.
#[repr(C)]
pub struct Member {
    pub shape: Ref<Shape>,
    pub class: Ref<Class>,
    pub name: Value,
    pub offset: usize,
    pub is_read_only: bool,
}

#[repr(C)]
pub struct Property {
    shape: Ref<Shape>,
    /// The getter, the setter and the deleter.
    pub functions: [Option<Value>; 3],
    doc: Option<Value>,
}

#[repr(C)]
pub struct Super {
    shape: Ref<Shape>,
    class: Ref<Class>,
    this: Value,
}

/// A `classmethod` or a `staticmethod`.
pub fn wrap(ty: Type, function: Value) -> Value {
    Ref::new([ty.shape().value(), function]).value()
}

pub fn wrapped(wrapper: Value) -> Value {
    wrapper.cast::<[Value; 2]>()[1]
}

#[inline]
pub fn method(function: Value, this: Value) -> Outcome {
    ok(Ref::new(BoundMethod { shape: Type::Method.shape(), function, this }))
}

/// What an attribute of `class` is when it is found through `object`, or through the class itself.
pub fn bind(found: Value, object: Option<Value>, class: Ref<Class>) -> Outcome {
    match (found.class().id, object) {
        (Some(Type::Function | Type::Native | Type::Memo), Some(object)) if is_method(found) => {
            method(found, object)
        }
        (Some(Type::Getter), Some(object)) => found.cast::<Native>().call(&[object]),
        (Some(Type::Function | Type::Native | Type::Memo | Type::Getter), _) => Ok(found),
        (Some(Type::StaticMethod), _) => Ok(wrapped(found)),
        (Some(Type::ClassMethod), _) if wrapped(found).kind() == Type::Property => {
            bind(wrapped(found), Some(class.value()), class)
        }
        (Some(Type::ClassMethod), _) => method(wrapped(found), class.value()),
        _ => match found.special(Special::Get) {
            Some(get) => call_special(get, &[found, object.into(), class.value()]),
            None => Ok(found),
        },
    }
}

pub const GET: crate::native::Method = ("__get__ _ _?", |a| {
    bind(a[0], a.given(1), a.get(2).and_then(Value::as_class).unwrap_or(a[1].class()))
});

pub fn new_super(class: Value, this: Value) -> Outcome {
    let Some(class) = class.as_class() else {
        return fail!(TypeError, "super() argument 1 must be a type, not {}", class.type_name());
    };
    if !this.class().derives_from(class)
        && !this.as_class().is_some_and(|it| it.derives_from(class))
    {
        return fail!(TypeError, "super(type, obj): obj must be an instance or subtype of type");
    }
    ok(Ref::new(Super { shape: Type::Super.shape(), class, this }))
}

pub fn look_up_in_super(proxy: Ref<Super>, name: Value) -> Outcome<Option<Value>> {
    let Super { class, this, .. } = *proxy;
    let subclass = this.as_class().filter(|it| it.derives_from(class));
    let start = subclass.unwrap_or(this.class());
    let mut after = start.ancestors().skip_while(|&it| it != class).skip(1);
    let found = after.find_map(|it| it.dict.get_name(name));
    found.map(|found| bind(found, subclass.is_none().then_some(this), start)).transpose()
}

/// `super(class, this).name`.
pub fn inherited(class: Ref<Class>, this: Value, name: Value) -> Outcome {
    get_attribute(new_super(class.value(), this)?, name)
}

pub const SUPER: Methods = &[("__new__ _? _?", |a| match a.get(1).zip(a.get(2)) {
    Some((class, this)) => new_super(class, this),
    None if a.all.len() == 1 => fail!(RuntimeError, "super(): no arguments"),
    None => unsupported(format_args!("super() with one argument")),
})];

pub const WRAPPER: Methods = &[
    ("__new__ _", |a| Ok(wrap(a.class().instances.kind, a[1]))),
    GET,
    ("@__func__", |a| Ok(wrapped(a[0]))),
    ("@__wrapped__", |a| Ok(wrapped(a[0]))),
    ("__getattr__ _", |a| get_attribute(wrapped(a[0]), a[1])),
    ("__call__ * **", |a| match a[0].is(Type::StaticMethod) {
        true => call_with(wrapped(a[0]), &a.all[1..], a.keywords),
        false => fail!(TypeError, "'classmethod' object is not callable"),
    }),
];

pub const GETTER: Methods = &[GET];

pub const NATIVE: Methods = &[
    ("__call__ * **", |a| call_with(a[0], &a.all[1..], a.keywords)),
    ("@__name__", |a| ok(a.this::<Native>().name())),
    ("@__qualname__", |a| ok(a.this::<Native>().qualified_name().replace("math.", ""))),
    ("__repr__", |a| match (a.this::<Native>().name(), a.this::<Native>().owner) {
        (name, Some(owner)) => {
            ok(format!("<method '{name}' of '{}' objects>", owner.class().display_name()))
        }
        (name, None) => ok(format!("<built-in function {name}>")),
    }),
];

pub const METHOD: Methods = &[
    ("__new__ _ _", |a| method(a[1], a[2])),
    ("__call__ * **", |a| call_with(a[0], &a.all[1..], a.keywords)),
    ("@__self__", |a| Ok(a.this::<BoundMethod>().this)),
    ("@__func__", |a| Ok(a.this::<BoundMethod>().function)),
    ("__getattr__ _", |a| get_attribute(a.this::<BoundMethod>().function, a[1])),
    ("__eq__ _", |a| {
        let parts = |it: Value| (it.cast::<BoundMethod>().function, it.cast::<BoundMethod>().this);
        if a[1].is(Type::Method) { ok(parts(a[0]) == parts(a[1])) } else { Ok(NOT_IMPLEMENTED) }
    }),
    ("__hash__", |a| {
        let BoundMethod { function, this, .. } = *a.this();
        ok(hash_identity(function) ^ hash_identity(this))
    }),
    ("__repr__", |a| {
        let BoundMethod { function, this, .. } = *a.this();
        if function.is(Type::Native) {
            let (name, class) = (function.cast::<Native>().name(), this.type_name());
            return ok(format!("<built-in method {name} of {class} object at {:#x}>", this.bits()));
        }
        let name = to_str(get_attribute(function, name!("__qualname__"))?)?;
        ok(format!("<bound method {} of {}>", name.str(), repr(this)?.str()))
    }),
];

fn slot(a: Args) -> Outcome<Ref<Option<Value>>> {
    let Member { class, name, offset, .. } = *a.this();
    if !a[1].class().derives_from(class) {
        let (name, class, found) = (name.str(), class.display_name(), a[1].type_name());
        return fail!(
            TypeError,
            "descriptor '{name}' for '{class}' objects doesn't apply to a '{found}' object"
        );
    }
    Ok(a[1].cast::<u8>().field(offset))
}

fn writable_slot(a: Args, verb: &str) -> Outcome<Ref<Option<Value>>> {
    if a.this::<Member>().is_read_only {
        fail!(AttributeError, "can't {verb} attribute")
    } else {
        slot(a)
    }
}

pub const MEMBER: Methods = &[
    ("__get__ _ _?", |a| match a.given(1) {
        None => Ok(a[0]),
        Some(object) => slot(a)?.ok_or_else(|| missing(object, a.this::<Member>().name)),
    }),
    ("__set__ _ _", |a| ok(*writable_slot(a, "set")? = Some(a[2]))),
    ("__delete__ _", |a| match writable_slot(a, "delete")?.take() {
        Some(_) => Ok(NONE),
        None => Err(raise_with(Type::AttributeError, &[a.this::<Member>().name])),
    }),
];

/// Calls the getter, the setter or the deleter.
fn use_property(a: Args, which: usize, args: &[Value]) -> Outcome {
    if let Some(function) = a.this::<Property>().functions[which] {
        return call(function, args);
    }
    let mut attributes = a[1].class().ancestors().flat_map(|class| class.dict.pairs());
    let name = attributes.find(|pair| pair.1 == a[0]).map_or("", |pair| pair.0.str());
    let (class, role) = (a[1].class().qualified_name.str(), ["getter", "setter", "deleter"][which]);
    fail!(AttributeError, "property '{name}' of '{class}' object has no {role}")
}

fn with_function(a: Args, which: usize) -> Outcome {
    let mut args = a.this::<Property>().functions.map(Value::from);
    args[which] = a[1];
    call(a[0].class().value(), &args)
}

pub const PROPERTY: Methods = &[
    ("__new__ * **", |a| ok(a.class().instantiate::<Property>())),
    ("__init__ fget? fset? fdel? doc?", |a| {
        a.this::<Property>().functions = [1, 2, 3].map(|index| a.given(index));
        ok(a.this::<Property>().doc = a.given(4))
    }),
    ("__get__ _ _?", |a| if a[1] == NONE { Ok(a[0]) } else { use_property(a, 0, &[a[1]]) }),
    ("__set__ _ _", |a| use_property(a, 1, &a.all[1..]).map(|_| NONE)),
    ("__delete__ _", |a| use_property(a, 2, &[a[1]]).map(|_| NONE)),
    ("getter _", |a| with_function(a, 0)),
    ("setter _", |a| with_function(a, 1)),
    ("deleter _", |a| with_function(a, 2)),
    ("@fget", |a| ok(a.this::<Property>().functions[0])),
    ("@fset", |a| ok(a.this::<Property>().functions[1])),
    ("@fdel", |a| ok(a.this::<Property>().functions[2])),
    ("@__doc__", |a| match *a.this() {
        Property { doc: None, functions: [Some(getter), ..], .. } => {
            ok(find_attribute(getter, name!("__doc__"))?)
        }
        Property { doc, .. } => ok(doc),
    }),
];
