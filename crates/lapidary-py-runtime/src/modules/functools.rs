//! The parts of `functools` that CPython also has natively: `partial`, `reduce` and the caches.

use crate::call::{call_either, with_both, with_names};
use crate::prelude::*;
use crate::protocols::repr_items;
use crate::types::descriptors;
use crate::types::tuple::Tuple;
use crate::value::STOP;

#[repr(C)]
pub struct Partial {
    shape: Ref<Shape>,
    function: Value,
    args: Value,
    keywords: Ref<Dict>,
}

impl Ref<Partial> {
    #[inline(never)]
    pub fn call(self, args: &[Value], names: &[Value]) -> Outcome {
        if self.keywords.len == 0 {
            return with_both(self.args.sequence(), args, |all| {
                call_either(self.function, all, names)
            });
        }
        let (given, named) = args.split_at(args.len() - names.len());
        let keywords = if names.is_empty() { self.keywords } else { self.keywords.copy() };
        names.iter().zip(named).for_each(|(&name, &value)| keywords.set_name(name, value));
        with_both(self.args.sequence(), given, |all| call_with(self.function, all, Some(keywords)))
    }
}

fn require_callable(function: Value) -> Outcome {
    match function.special(Special::Call) {
        Some(_) => Ok(function),
        None => fail!(TypeError, "the first argument must be callable"),
    }
}

fn new_partial(a: Args) -> Outcome {
    let (mut function, mut earlier, keywords) = (require_callable(a[1])?, &[][..], Dict::new());
    // One that has attributes has another shape.
    if function.is(Type::Partial) {
        let inner = function.cast::<Partial>();
        (function, earlier) = (inner.function, inner.args.sequence());
        keywords.update(inner.keywords.value())?;
    }
    a.keywords.map(|more| keywords.update(more.value())).transpose()?;
    let args = with_both(earlier, &a.all[2..], tuple);
    let mut made = a.class().instantiate::<Partial>();
    (made.function, made.args, made.keywords) = (function, args, keywords);
    ok(made)
}

pub const PARTIAL: Methods = &[
    ("__new__ _ * **", new_partial),
    ("__call__ * **", |a| {
        with_names(&a.all[1..], a.keywords, |all, names| a.this::<Partial>().call(all, names))
    }),
    ("@func", |a| Ok(a.this::<Partial>().function)),
    ("@args", |a| Ok(a.this::<Partial>().args)),
    ("@keywords", |a| ok(a.this::<Partial>().keywords)),
    ("__repr__", |a| {
        let Partial { function, args, keywords, .. } = *a.this();
        let shown = with_both(&[function], args.sequence(), repr_items)?;
        ok(format!("{}({shown}{})", a[0].type_name(), super::operator::repr_keywords(keywords)?))
    }),
];

/// What `lru_cache` puts in the place of a function.
#[repr(C)]
pub struct Memo {
    shape: Ref<Shape>,
    function: Value,
    results: Ref<Dict>,
    limit: Option<usize>,
    is_typed: bool,
    hits: usize,
    misses: usize,
}

impl Ref<Memo> {
    #[inline(never)]
    pub fn call(self, args: &[Value], names: &[Value]) -> Outcome {
        if names.is_empty() && !self.is_typed {
            return self.look_up(args, args, names);
        }
        let parts = List::from_slice(args);
        if !names.is_empty() {
            // No program can pass this.
            parts.push(STOP);
            parts.extend_from_slice(names);
        }
        args.iter().filter(|_| self.is_typed).for_each(|arg| parts.push(arg.class().value()));
        self.look_up(parts.slice(), args, names)
    }

    #[inline(always)]
    fn look_up(mut self, parts: &[Value], args: &[Value], names: &[Value]) -> Outcome {
        if self.limit == Some(0) {
            self.misses += 1;
            return call_either(self.function, args, names);
        }
        let only = match *parts {
            [only] if only.is(Type::Int) || only.is(Type::Str) => Some(only),
            _ => None,
        };
        // It is compared only with the keys that are made here, so nothing keeps it.
        let mut view = Tuple::view(parts);
        let wanted = only.unwrap_or(Ref::at(&raw mut view).value());
        let hash = hash(wanted)?;
        let found = match self.limit {
            Some(_) => self.results.move_to_end(wanted, hash, true)?,
            None => self.results.get_hashed(wanted, hash)?,
        };
        if let Some(result) = found {
            self.hits += 1;
            return Ok(result);
        }
        self.misses += 1;
        let key = only.unwrap_or_else(|| tuple(parts));
        let result = call_either(self.function, args, names)?;
        self.results.set_hashed(key, hash, result)?;
        if self.limit.is_some_and(|limit| self.results.len > limit) {
            self.results.pop_end(false);
        }
        Ok(result)
    }
}

pub const MEMO: Methods = &[
    ("__new__ _ _ _", |a| {
        let limit = a.given(2).map(Value::index).transpose()?.map(|it| it.max(0) as usize);
        let (function, is_typed, results) = (require_callable(a[1])?, a.flag(3)?, Dict::new());
        let mut made = a.class().instantiate::<Memo>();
        *made = Memo { shape: made.shape, function, results, limit, is_typed, hits: 0, misses: 0 };
        ok(made)
    }),
    descriptors::GET,
    ("__call__ * **", |a| call_with(a[0], &a.all[1..], a.keywords)),
    ("__copy__", |a| Ok(a[0])),
    ("__deepcopy__ _", |a| Ok(a[0])),
    ("_statistics", |a| {
        let Memo { hits, misses, limit, results, .. } = *a.this();
        Ok(tuple(&[hits.into(), misses.into(), limit.map(Value::from).into(), results.len.into()]))
    }),
    ("cache_clear", |a| {
        let mut this = a.this::<Memo>();
        ok((this.results, this.hits, this.misses) = (Dict::new(), 0, 0))
    }),
];

pub const FUNCTIONS: Methods = &[("reduce _ _ _?", |a| {
    if !crate::iteration::is_iterable(a[1]) {
        return fail!(TypeError, "reduce() arg 2 must support iteration");
    }
    let mut total = a.get(2);
    for_each(a[1], |item| {
        Ok(total = Some(total.map_or(Ok(item), |total| call(a[0], &[total, item]))?))
    })?;
    total.map_or_else(|| fail!(TypeError, "reduce() of empty iterable with no initial value"), Ok)
})];
