//! Functions that are written in Rust, and how their arguments are checked.
//!
//! A signature is a name and then parameters, apart from a method's `self`:
//!
//! | Text | Meaning |
//! |---|---|
//! | `_`, `key` | A positional parameter; one that may also be passed by name |
//! | `_?`, `key?` | The same, optional |
//! | `*`, `;` | Any more positional arguments; no more. Names after either are only keywords |
//! | `**` | Any keywords |
//! | `@name`, `^name` | An attribute that is computed; a class method |

use crate::abi::{FUNCTION_STRIDE, FUNCTIONS, MAX_DIRECT};
use crate::prelude::*;
use crate::types::descriptors;

pub type Method = (&'static str, fn(Args) -> Outcome);
pub type Methods = &'static [Method];

#[repr(C)]
pub struct Native {
    shape: Ref<Shape>,
    pub function: fn(Args) -> Outcome,
    signature: &'static str,
    /// The path of its class, or its module.
    home: &'static str,
    /// The class whose instances, or for `__new__` and class methods whose subclasses, it takes first.
    pub owner: Option<Type>,
    /// The layout that is proof enough of that.
    layout: Option<Type>,
    takes_class: bool,
    least: u32,
    most: u32,
}

const _: () = assert!(size_of::<Native>() <= FUNCTION_STRIDE);

#[unsafe(export_name = "py_functions")]
static KNOWN: Global<[[usize; FUNCTION_STRIDE / 8]; FUNCTIONS.len()]> =
    Global::new([[0; FUNCTION_STRIDE / 8]; FUNCTIONS.len()]);

pub fn known_function(index: usize) -> Ref<Native> {
    KNOWN.get().field(index * FUNCTION_STRIDE)
}

/// The arguments of a call, those that were passed by name in their places.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub all: &'a [Value],
    pub keywords: Option<Ref<Dict>>,
}

impl std::ops::Index<usize> for Args<'_> {
    type Output = Value;

    #[inline(always)]
    fn index(&self, index: usize) -> &Value {
        &self.all[index]
    }
}

impl Args<'_> {
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        self.all.get(index).copied().filter(|&value| value != ABSENT)
    }

    /// An optional argument for which `None` means the same as none.
    pub fn given(self, index: usize) -> Option<Value> {
        self.get(index)?.unless_none()
    }

    pub fn keyword(self, name: &str) -> Option<Value> {
        self.keywords?.get_str(name)
    }

    pub fn index_or(self, index: usize, default: i64) -> Outcome<i64> {
        self.get(index).map_or(Ok(default), Value::index)
    }

    pub fn flag(self, index: usize) -> Outcome<bool> {
        self.get(index).map_or(Ok(false), truth)
    }

    /// `self`, whose class has been checked.
    #[inline(always)]
    pub fn this<T>(self) -> Ref<T> {
        self[0].cast()
    }

    /// The class that `__new__` or a class method is given.
    pub fn class(self) -> Ref<Class> {
        self[0].cast()
    }
}

/// Makes the object for a row of a table, and returns its name too.
pub fn define(method: &Method, home: &'static str, owner: Option<Type>) -> (&'static str, Value) {
    let &(text, function) = method;
    let signature = text.trim_start_matches(['@', '^']);
    let mut words = signature.split(' ');
    let name = words.next().unwrap_or_default();
    let takes_class = text.starts_with('^') || name == "__new__";
    let (mut least, mut most) = (u32::from(owner.is_some()), u32::from(owner.is_some()));
    for word in words.take_while(|&word| word != ";" && word != "**") {
        if word == "*" {
            most = u32::MAX;
            break;
        }
        (least, most) = (least + u32::from(!word.ends_with('?')), most + 1);
    }
    let layout = owner.filter(|&owner| !takes_class && owner.shape().kind == owner);
    let shape = if text.starts_with('@') { Type::Getter } else { Type::Native }.shape();
    let native =
        Native { shape, function, signature, home, owner, layout, takes_class, least, most };
    let is_it = |path: &&str| match path.strip_suffix(name) {
        Some("") => home == "builtins",
        prefix => prefix.and_then(|it| it.strip_suffix('.')) == Some(home),
    };
    let is_candidate = matches!(home, "builtins" | "math");
    let value = match is_candidate.then(|| FUNCTIONS.iter().position(is_it)).flatten() {
        Some(index) => {
            *known_function(index) = native;
            known_function(index).value()
        }
        None => Ref::new(native).value(),
    };
    (name, if text.starts_with('^') { descriptors::wrap(Type::ClassMethod, value) } else { value })
}

impl Ref<Native> {
    pub fn name(self) -> &'static str {
        self.signature.split(' ').next().unwrap_or_default()
    }

    pub fn qualified_name(self) -> String {
        match (self.owner, self.name()) {
            (Some(owner), "__new__" | "__init__") => owner.class().name.str().to_owned(),
            (Some(owner), name) => format!("{}.{name}", owner.class().name.str()),
            (None, name) if self.home == "builtins" => name.to_owned(),
            (None, name) => format!("{}.{name}", self.home),
        }
    }

    /// Whether it is bound to the object that it is found on.
    #[inline]
    pub fn is_method(self) -> bool {
        self.owner.is_some() && !self.takes_class
    }

    /// Whether so many arguments need no closer look, given the first.
    #[inline(always)]
    pub fn surely_takes(self, count: usize, first: impl Fn() -> Value) -> bool {
        let is_own = |owner: Type| {
            self.layout == Some(first().kind()) || self.takes_class && first() == owner.value()
        };
        (self.least as usize..=self.most as usize).contains(&count) && self.owner.is_none_or(is_own)
    }

    #[inline(always)]
    pub fn call(self, all: &[Value]) -> Outcome {
        if !self.surely_takes(all.len(), || all[0]) {
            self.check(all)?;
        }
        (self.function)(Args { all, keywords: None })
    }

    #[inline(never)]
    fn check(self, all: &[Value]) -> Outcome<()> {
        if let Some(owner) = self.owner.map(Type::class) {
            let names = || (self.name(), owner.display_name());
            let Some(&first) = all.first() else {
                let (name, class) = names();
                return fail!(TypeError, "unbound method {class}.{name}() needs an argument");
            };
            let found = if self.takes_class { first.as_class() } else { Some(first.class()) };
            let is_sound = |it: Ref<Class>| {
                it.derives_from(owner)
                    && (it.instances.kind == owner.instances.kind || self.name() != "__new__")
            };
            if !found.is_some_and(is_sound) {
                let ((name, class), found) = (names(), first.type_name());
                return fail!(
                    TypeError,
                    "descriptor '{name}' for '{class}' objects doesn't apply to a '{found}' object"
                );
            }
        }
        if (self.least as usize..=self.most as usize).contains(&all.len()) {
            return Ok(());
        }
        let implicit = u32::from(self.owner.is_some());
        let (least, most) = (self.least - implicit, self.most - implicit);
        let (given, name) = (all.len() as u32 - implicit, self.qualified_name());
        let short = self.short_name();
        let (bound, count) = match given < least {
            _ if least == most => ("", least),
            true => ("at least ", least),
            false => ("at most ", most),
        };
        let plural = if count == 1 { "" } else { "s" };
        match (least, most) {
            (0, 0) => fail!(TypeError, "{name}() takes no arguments ({given} given)"),
            (1, 1) => fail!(TypeError, "{name}() takes exactly one argument ({given} given)"),
            _ => fail!(TypeError, "{short} expected {bound}{count} argument{plural}, got {given}"),
        }
    }

    /// Where a keyword goes, if it is taken: to a position, or with nothing among the keywords.
    fn place_of(self, keyword: &[u8]) -> Option<Option<usize>> {
        let mut position = Some(usize::from(self.owner.is_some()));
        for word in self.signature.as_bytes().split(|&byte| byte == b' ').skip(1) {
            match word.strip_suffix(b"?").unwrap_or(word) {
                b"**" => return Some(None),
                b"*" | b";" => position = None,
                word if word == keyword && word != b"_" => return Some(position),
                _ => position = position.map(|it| it + 1),
            }
        }
        None
    }

    /// Calls it with arguments the last of which are passed under `names`.
    #[inline(never)]
    pub fn call_named(self, args: &[Value], names: &[Value]) -> Outcome {
        let (mut all, named) = args.split_at(args.len() - names.len());
        let (mut placed, mut count, mut keywords) = ([ABSENT; MAX_DIRECT], all.len(), None);
        for (&name, &value) in names.iter().zip(named) {
            match self.place_of(name.bytes()) {
                Some(None) => keywords.get_or_insert_with(Dict::new).set_name(name, value),
                Some(Some(at)) if at >= all.len() => {
                    (placed[at], count) = (value, count.max(at + 1))
                }
                place => return self.refuse_keyword(name.str(), place.flatten()),
            }
        }
        if count > all.len() {
            placed.iter_mut().zip(all).for_each(|(to, &from)| *to = from);
            all = &placed[..count];
        }
        if all.iter().take(self.least as usize).any(|&value| value == ABSENT) {
            return fail!(TypeError, "{}() is missing a required argument", self.short_name());
        } else if !self.surely_takes(all.len(), || all[0]) {
            self.check(all)?;
        }
        (self.function)(Args { all, keywords })
    }

    #[cold]
    fn refuse_keyword(self, keyword: &str, position: Option<usize>) -> Outcome {
        let name = self.short_name();
        if let Some(position) = position.map(|it| it + usize::from(self.owner.is_none())) {
            return fail!(
                TypeError,
                "argument for {name}() given by name ('{keyword}') and position ({position})"
            );
        } else if self.signature.split(' ').skip(1).all(|word| matches!(word, "_" | "_?" | "*")) {
            return fail!(TypeError, "{}() takes no keyword arguments", self.qualified_name());
        }
        fail!(TypeError, "'{keyword}' is an invalid keyword argument for {name}()")
    }

    fn short_name(self) -> String {
        self.qualified_name().rsplit('.').next().unwrap_or_default().to_owned()
    }
}
