//! Functions that the program defines, and how arguments are bound to their parameters.

use std::mem::transmute;

use crate::abi::{Code, MAX_DIRECT, offset};
use crate::prelude::*;

/// What it has captured follows.
#[repr(C)]
pub struct Function {
    shape: Ref<Shape>,
    pub arity: i64,
    /// Takes the function and then each parameter, or the address of them all.
    pub entry: usize,
    code: Value,
    defaults: Value,
    keyword_defaults: Value,
    /// What the program has set `__name__` and its like to.
    overrides: Option<Ref<Dict>>,
    pub dict: Option<Ref<Dict>>,
}

const _: () = assert!(size_of::<Function>() == offset::CAPTURES);

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

impl Ref<Function> {
    /// Runs it, given a value for each parameter.
    #[inline(always)]
    pub fn enter(self, args: &[Value]) -> Outcome {
        macro_rules! enter {
            ($($arg:ident)*) => {{
                type Entry = extern "C" fn(Ref<Function>, $(enter!(@ $arg)),*) -> Option<Value>;
                // SAFETY: this is the signature of a function with that many parameters.
                (unsafe { transmute::<usize, Entry>(self.entry) })(self, $($arg),*)
            }};
            (@ $arg:ident) => { Value };
        }
        let result = match *args {
            [] => enter!(),
            [a] => enter!(a),
            [a, b] => enter!(a b),
            [a, b, c] => enter!(a b c),
            [a, b, c, d] => enter!(a b c d),
            [a, b, c, d, e] => enter!(a b c d e),
            [a, b, c, d, e, f] => enter!(a b c d e f),
            [a, b, c, d, e, f, g] => enter!(a b c d e f g),
            [a, b, c, d, e, f, g, h] => enter!(a b c d e f g h),
            _ => {
                let all = Ref::at(args.as_ptr().cast_mut()).value();
                enter!(all)
            }
        };
        result.ok_or(Raised)
    }

    fn code(self, part: Code) -> Value {
        self.code.sequence()[part as usize]
    }

    fn number(self, part: Code) -> usize {
        self.code(part).small().unwrap_or(0) as usize
    }

    fn field_or(self, name: &str, part: Code) -> Outcome {
        Ok(self.overrides.and_then(|it| it.get_str(name)).unwrap_or(self.code(part)))
    }

    fn qualified_name(self) -> &'static str {
        self.field_or("__qualname__", Code::QualifiedName).map_or("", Value::str)
    }

    /// Sets one of the attributes that every function has. Returns whether `name` is one.
    pub fn set_field(mut self, name: Value, value: Value) -> Outcome<bool> {
        match name.str() {
            text @ ("__name__" | "__qualname__") if value.kind() != Type::Str => {
                return fail!(TypeError, "{text} must be set to a string object");
            }
            "__name__" | "__qualname__" | "__doc__" | "__module__" => {
                self.overrides.get_or_insert_with(Dict::new).set_name(name, value);
            }
            "__code__" => return unsupported(format_args!("setting a function's __code__")),
            "__defaults__" | "__kwdefaults__" if !crate::start::may_be_set(name) => {
                return unsupported(format_args!("setting {} by a computed name", name.str()));
            }
            "__defaults__" if value == NONE || value.is(Type::Tuple) => self.defaults = value,
            "__kwdefaults__" if value == NONE || value.is(Type::Dict) => {
                self.keyword_defaults = value
            }
            "__defaults__" => {
                return fail!(TypeError, "__defaults__ must be set to a tuple object");
            }
            "__kwdefaults__" => {
                return fail!(TypeError, "__kwdefaults__ must be set to a dict object");
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Calls it with arguments the last of which are passed under `names`.
    #[inline(never)]
    pub fn call(self, args: &[Value], names: &[Value]) -> Outcome {
        let parameters = self.code(Code::Parameters).sequence();
        let positional = self.number(Code::Positional);
        let [has_star, has_rest] =
            [Code::HasStar, Code::HasDoubleStar].map(|it| self.code(it) == TRUE);
        let total = parameters.len() + usize::from(has_star) + usize::from(has_rest);
        let mut few = [ABSENT; MAX_DIRECT];
        let bound = match few.get_mut(..total) {
            Some(few) => few,
            None => List::filled(ABSENT, total).slice_mut(),
        };
        // The usual call of a wrapper: `(*args, **keywords)`, perhaps after `self`.
        if has_star
            && names.is_empty()
            && args.len() >= positional
            && parameters.len() == positional
        {
            (0..positional).take_while(|&at| at < args.len()).for_each(|at| bound[at] = args[at]);
            bound[positional] = tuple(&args[positional..]);
            if has_rest {
                bound[positional + 1] = Dict::new().value();
            }
            return self.enter(bound);
        }
        let (given, named) = args.split_at(args.len() - names.len());
        let (fixed, extra) = given.split_at(given.len().min(positional));
        bound.iter_mut().zip(fixed).for_each(|(parameter, &value)| *parameter = value);
        if has_star {
            bound[parameters.len()] = tuple(extra);
        }
        let rest = has_rest.then(Dict::new);
        rest.into_iter().for_each(|rest| bound[total - 1] = rest.value());
        let first_named = self.number(Code::PositionalOnly);
        for (&name, &value) in names.iter().zip(named) {
            let found =
                (first_named..parameters.len()).find(|&at| parameters[at].has_same_text(name));
            match (found, rest) {
                (Some(at), _) if bound[at] == ABSENT => bound[at] = value,
                (Some(_), _) => {
                    let (function, name) = (self.qualified_name(), name.str());
                    return fail!(
                        TypeError,
                        "{function}() got multiple values for argument '{name}'"
                    );
                }
                (None, Some(rest)) => rest.set_name(name, value),
                (None, None) => return self.refuse_keyword(name, names),
            }
        }
        let defaults = self.defaults.items().unwrap_or_default();
        if !has_star && !extra.is_empty() {
            let keywords = bound[positional..parameters.len()].iter().filter(|&&it| it != ABSENT);
            return self.refuse_extra(given.len(), defaults.len(), keywords.count());
        }
        for (parameter, &default) in bound[..positional].iter_mut().rev().zip(defaults.iter().rev())
        {
            if *parameter == ABSENT {
                *parameter = default;
            }
        }
        for at in positional..parameters.len() {
            if bound[at] == ABSENT {
                let default =
                    self.keyword_defaults.as_dict().and_then(|it| it.get_name(parameters[at]));
                bound[at] = default.unwrap_or(ABSENT);
            }
        }
        if bound.contains(&ABSENT) { self.refuse_missing(bound) } else { self.enter(bound) }
    }

    #[cold]
    fn refuse_keyword(self, name: Value, names: &[Value]) -> Outcome {
        let (function, name) = (self.qualified_name(), name.str());
        let only = &self.code(Code::Parameters).sequence()[..self.number(Code::PositionalOnly)];
        let misused = only.iter().filter(|it| names.iter().any(|&name| it.has_same_text(name)));
        match misused.map(|it| it.str()).collect::<Vec<_>>().join(", ").as_str() {
            "" => fail!(TypeError, "{function}() got an unexpected keyword argument '{name}'"),
            misused => fail!(
                TypeError,
                "{function}() got some positional-only arguments passed as keyword arguments: '{misused}'"
            ),
        }
    }

    #[cold]
    fn refuse_extra(self, given: usize, defaults: usize, keywords: usize) -> Outcome {
        let most = self.number(Code::Positional);
        let takes = match most.saturating_sub(defaults) {
            least if least < most => format!("from {least} to {most} positional arguments"),
            _ => format!("{most} positional argument{}", plural(most)),
        };
        let given = match (given, keywords) {
            (1, 0) => "1 was".to_owned(),
            (_, 0) => format!("{given} were"),
            _ => format!(
                "{given} positional argument{} (and {keywords} keyword-only argument{}) were",
                plural(given),
                plural(keywords)
            ),
        };
        fail!(TypeError, "{}() takes {takes} but {given} given", self.qualified_name())
    }

    #[cold]
    fn refuse_missing(self, bound: &[Value]) -> Outcome {
        let (parameters, positional) = (self.code(Code::Parameters), self.number(Code::Positional));
        let is_positional = bound[..positional].contains(&ABSENT);
        let (kind, end) =
            if is_positional { ("positional", positional) } else { ("keyword-only", bound.len()) };
        let absent = parameters.sequence().iter().zip(&bound[..end]).filter(|it| *it.1 == ABSENT);
        let names: Vec<_> = absent.map(|(name, _)| format!("'{}'", name.str())).collect();
        let list = match &names[..] {
            [first, second] => format!("{first} and {second}"),
            [most @ .., last] if !most.is_empty() => format!("{}, and {last}", most.join(", ")),
            _ => names.concat(),
        };
        let (function, count) = (self.qualified_name(), names.len());
        let plural = plural(count);
        fail!(TypeError, "{function}() missing {count} required {kind} argument{plural}: {list}")
    }
}

pub const METHODS: Methods = &[
    super::descriptors::GET,
    ("__call__ * **", |a| call_with(a[0], &a.all[1..], a.keywords)),
    ("@__name__", |a| a.this::<Function>().field_or("__name__", Code::Name)),
    ("@__qualname__", |a| a.this::<Function>().field_or("__qualname__", Code::QualifiedName)),
    ("@__doc__", |a| a.this::<Function>().field_or("__doc__", Code::Doc)),
    ("@__module__", |a| a.this::<Function>().field_or("__module__", Code::Module)),
    ("@__defaults__", |a| Ok(a.this::<Function>().defaults)),
    ("@__kwdefaults__", |a| Ok(a.this::<Function>().keyword_defaults)),
    ("__repr__", |a| {
        ok(format!("<function {} at {:#x}>", a.this::<Function>().qualified_name(), a[0].bits()))
    }),
];
