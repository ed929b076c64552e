//! What compiled code calls. `py_NAME` is the op `pyHIR.NAME` or `py.NAME`, in all its generality.
//!
//! A result of zero says that an exception is pending. An op without a result gives `None`.

use crate::abi::{MAX_DIRECT, Unary};
use crate::attribute::{self, Callee};
use crate::call::{call_named, initialized, is_method, plain_initializer, with_first};
use crate::class::{self, name};
use crate::exception::{self, Exception, about};
use crate::iteration::{self, is_iterable, is_plain_sequence};
use crate::native::Native;
use crate::prelude::*;
use crate::shape::How;
use crate::text::format;
use crate::types::descriptors::BoundMethod;
use crate::types::function::Function;
use crate::types::set::Set;
use crate::types::slice::Slice;
use crate::types::{descriptors, generic, list, range, views};
use crate::value::STOP;
use crate::{operators, protocols, text};

/// Exports functions whose bodies give an [`Outcome`] of anything that converts to a value.
macro_rules! export {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $ty:ty),*) $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $ty),*) -> Option<Value> {
            #[inline(always)]
            fn outcome($($parameter: $ty),*) -> Outcome<impl Into<Value>> $body
            outcome($($parameter),*).ok().map(Into::into)
        }
    )*};
}
pub(crate) use export;

/// The operands of an op that takes any number of them.
pub fn operands(start: *const Value, count: usize) -> &'static [Value] {
    // SAFETY: compiled code passes an array in its frame.
    unsafe { std::slice::from_raw_parts(start, count) }
}

export! {
    fn py_binary(op: usize, left: Value, right: Value) {
        operators::operate(Binary::ALL[op], left, right, false)
    }
    fn py_inplace(op: usize, left: Value, right: Value) {
        operators::operate(Binary::ALL[op], left, right, true)
    }
    fn py_unary(op: usize, operand: Value) { operators::unary(Unary::ALL[op], operand) }
    fn py_compare(op: usize, left: Value, right: Value) { compare(Comparison::ALL[op], left, right) }
    fn py_test(op: usize, left: Value, right: Value) { holds(Comparison::ALL[op], left, right) }
    fn py_truth(value: Value) { truth(value) }
    fn py_contains(container: Value, item: Value) { contains(container, item) }
    fn py_get_item(object: Value, key: Value) { get_item(object, key) }
    fn py_set_item(object: Value, key: Value, value: Value) { set_item(object, key, value) }
    fn py_delete_item(object: Value, key: Value) { protocols::delete_item(object, key) }
    fn py_get_slice(object: Value, start: Value, stop: Value, step: Value) {
        protocols::get_slice(object, [start, stop, step])
    }
    fn py_set_slice(object: Value, start: Value, stop: Value, step: Value, value: Value) {
        let slice = Slice::of([start, stop, step]);
        if object.is(Type::List) {
            return list::set_slice(object.cast(), &slice, value);
        }
        set_item(object, Ref::new(slice).value(), value)
    }
    fn py_make_slice(start: Value, stop: Value, step: Value) {
        Ok(Ref::new(Slice::of([start, stop, step])))
    }
    fn py_make_tuple(items: *const Value, count: usize) { Ok(tuple(operands(items, count))) }
    fn py_make_list(items: *const Value, count: usize) { Ok(List::from_slice(operands(items, count))) }
    fn py_make_dict(items: *const Value, count: usize) {
        let dict = Dict::with_capacity(count / 2);
        operands(items, count).chunks(2).try_for_each(|it| dict.set(it[0], it[1])).map(|()| dict)
    }
    fn py_make_set(items: *const Value, count: usize) {
        let set = Set::new(Type::Set.class());
        operands(items, count).iter().try_for_each(|&item| set.add(item)).map(|()| set)
    }
    fn py_make_int(digits: Value) { text::integers::parse(digits, 0) }
    fn py_append(list: Ref<List>, item: Value) { Ok(list.push(item)) }
    fn py_add(set: Ref<Set>, item: Value) { set.add(item) }
    fn py_extend(list: Ref<List>, items: Value) {
        if !is_iterable(items) {
            return fail!(TypeError, "Value after * must be an iterable, not {}", items.type_name());
        }
        list.extend(items)
    }
    fn py_update(dict: Ref<Dict>, other: Value) {
        if other.as_dict().is_none() && find_attribute(other, name!("keys"))?.is_none() {
            return fail!(TypeError, "'{}' object is not a mapping", other.type_name());
        }
        dict.update(other)
    }
    fn py_format(value: Value, spec: Value) { format::format(value, spec) }
    fn py_join(parts: *const Value, count: usize) { Ok(text::join_parts(operands(parts, count))) }
    fn py_unpack(value: Value, count: usize) { iteration::unpack(value, count, None) }
    fn py_unpack_starred(value: Value, count: usize, star: usize) {
        iteration::unpack(value, count, Some(star))
    }
    fn py_iter(value: Value) { iter(value) }
    /// What a loop goes through: an iterator, or something that it can index.
    fn py_iterate(value: Value) {
        let is_indexed = is_plain_sequence(value)
            || is_list(value) && value.special(Special::Iter) == Type::List.class().special[Special::Iter as usize]
            || value.is(Type::Str) && value.cast::<Text>().is_narrow()
            || value.is(Type::Range) && range::is_small(value.cast());
        if is_indexed { Ok(value) } else { iter(value) }
    }
    fn py_lend(items: Value) {
        if items.is(Type::Items) { views::lend(items) } else { Ok(items) }
    }
    fn py_advance(source: Value, index: usize) {
        let item = match source.class().id {
            Some(Type::List | Type::Tuple) => iteration::item_of(source, index),
            Some(Type::Str) => source.bytes().get(index).map(|&byte| text::character(byte.into())),
            Some(Type::Range) => range::small_item(source.cast(), index),
            None if is_list(source) => source.sequence().get(index).copied(),
            _ => next(source)?,
        };
        Ok(item.unwrap_or(STOP))
    }
    fn py_index(value: Value) { value.to_int() }
    /// The length of a range, or as much of it as any loop could get through.
    fn py_count(start: Value, stop: Value, step: Value) {
        let count = range::count(start, stop, step)?;
        Ok(Value::from_small(count.small().unwrap_or(crate::abi::INT_LIMIT - 1)))
    }

    fn py_get_attribute(object: Value, name: Value, cache: usize) {
        let cache = object.shape().cache(cache);
        let offset = cache.map(|cache| cache.first).filter(|&offset| offset != 0);
        if let Some(value) = offset.and_then(|offset| *object.cast::<u8>().field::<Option<Value>>(offset)) {
            return Ok(value);
        }
        match cache.map(|cache| (cache.how, cache.second)) {
            Some((How::Constant, bits)) => return Ok(Ref::at(bits as *mut u8).value()),
            Some((How::Method, bits)) => return descriptors::method(Ref::at(bits as *mut u8).value(), object),
            Some((How::Computed, bits)) => return Ref::at(bits as *mut Native).call(&[object]),
            Some((How::Overflow, index)) => return Ok(*object.attribute_at(index)),
            Some((How::Getter, bits)) => return call(Ref::at(bits as *mut u8).value(), &[object]),
            Some((How::Variable, position)) => {
                if let Some(value) = object.cast::<crate::modules::Module>().variable(position) {
                    return Ok(value);
                }
            }
            _ => {}
        }
        attribute::get_cached(object, name, cache)
    }
    fn py_set_attribute(object: Value, name: Value, value: Value, cache: usize) {
        attribute::set_cached(object, name, value, object.shape().cache(cache))
    }
    fn py_delete_attribute(object: Value, name: Value) { attribute::delete_attribute(object, name) }
    /// The address of a callee and of the code that takes it, the object and `count` arguments.
    fn py_find_method(object: Value, name: Value, count: usize, cache: usize) {
        let cache = object.shape().cache(cache);
        if let Some(cache) = cache.filter(|cache| cache.first != 0) {
            return Ok(cache.value());
        }
        let held = match cache.map(|cache| (cache.how, cache.second)) {
            Some((How::Overflow, index)) => Some(*object.attribute_at(index)),
            Some((How::Slot, offset)) => *object.cast::<u8>().field(offset),
            _ => None,
        };
        let callee = match held {
            Some(function) => Callee { function, takes_object: false, is_fixed: false },
            None => attribute::find_method(object, name, cache)?,
        };
        let found = found_method(&callee, object, count);
        if let Some(cache) = cache.filter(|_| callee.is_fixed) {
            cache.fill(name, found[0], found[1], How::Unknown);
        }
        Ok(found.value())
    }
    /// The same for `super(class, object).name`.
    fn py_find_inherited(class: Value, object: Value, name: Value, count: usize) {
        let after = object.class().ancestors().skip_while(|it| it.value() != class).skip(1);
        let method = after.filter_map(|it| it.dict.get_name(name)).next().filter(|&it| is_method(it));
        let function = match method {
            Some(method) => method,
            None => get_attribute(descriptors::new_super(class, object)?, name)?,
        };
        Ok(found_method(&Callee { function, takes_object: method.is_some(), is_fixed: false }, object, count))
    }
    fn py_initialized(object: Value, returned: Value) { initialized(object, returned) }
    fn py_call_named(callee: Value, names: Value, args: *const Value, count: usize) {
        call_named(callee, operands(args, count), names.sequence())
    }
    fn py_call_spread(callee: Value, args: Value, keywords: Value) {
        if !is_iterable(args) {
            let (callee, found) = (describe_callee(callee)?, args.type_name());
            return fail!(TypeError, "{callee} argument after * must be an iterable, not {found}");
        }
        let args = if args.is(Type::Tuple) { args } else { tuple(items_of(args)?) };
        call_with(callee, args.sequence(), keywords.as_dict())
    }
    fn py_add_keywords(keywords: Ref<Dict>, more: Value, callee: Value) {
        if more.as_dict().is_none() && find_attribute(more, name!("keys"))?.is_none() {
            let (callee, found) = (describe_callee(callee)?, more.type_name());
            return fail!(TypeError, "{callee} argument after ** must be a mapping, not {found}");
        }
        if keywords.len == 0 {
            return keywords.update(more);
        }
        let added = Dict::new();
        added.update(more)?;
        for (name, value) in added.pairs() {
            if keywords.get(name)?.is_some() {
                let (callee, name) = (describe_callee(callee)?, to_str(name)?.str());
                return fail!(TypeError, "{callee} got multiple values for keyword argument '{name}'");
            }
            keywords.set(name, value)?;
        }
        Ok(())
    }
    fn py_build_class(
        body: Value, name: Value, bases: Value, keywords: Value, cell: Value, attributes: usize
    ) {
        let (bases, namespace) = (generic::resolve_bases(bases)?, Dict::new());
        call(body, &[namespace.value()])?;
        let class = class::define(name, bases, namespace, attributes)?;
        if cell != NONE {
            *cell.cast::<u8>().field(crate::abi::offset::CELL) = class.value();
        }
        class::announce(class, keywords.as_dict())
    }

    fn py_raise(value: Value) {
        Err::<(), _>(exception::raise(exception::instance_of(value, "exceptions")?))
    }
    fn py_raise_from(value: Value, cause: Value) {
        let mut raised = exception::instance_of(value, "exceptions")?.cast::<Exception>();
        let cause = cause.unless_none().map(|it| exception::instance_of(it, "exception causes"));
        (raised.cause, raised.suppresses_context) = (cause.transpose()?, true);
        Err::<(), _>(exception::raise(raised.value()))
    }
    /// Gives `None` if it raised what was being handled, whose traceback is then left as it is.
    fn py_raise_again() {
        match exception::being_handled() {
            Some(handled) => Ok(STATE.get().pending = Some(handled)),
            None => fail!(RuntimeError, "No active exception to reraise"),
        }
    }
    fn py_resume_raising(exception: Value) { Ok(STATE.get().pending = Some(exception)) }
    fn py_catch() {
        crate::traceback::refuse_if_fatal();
        Ok(exception::take_pending())
    }
    /// Says which exception is being handled, if any, and returns the one that was.
    fn py_handle(exception: Value) {
        Ok(std::mem::replace(&mut STATE.get().handled, exception.unless_none()))
    }
    fn py_matches(raised: Value, classes: Value) {
        let classes = if classes.kind() == Type::Tuple { classes.sequence() } else { &[classes] };
        if !classes.iter().all(|&class| exception::is_exception_class(class)) {
            return fail!(
                TypeError,
                "catching classes that do not inherit from BaseException is not allowed"
            );
        }
        Ok(classes.iter().any(|class| raised.class().derives_from(class.cast())))
    }
    /// The bound `__exit__` of a context manager.
    fn py_find_exit(manager: Value) {
        let missed = match (manager.special(Special::Enter), manager.special(Special::Exit)) {
            (Some(_), Some(exit)) => return descriptors::bind(exit, Some(manager), manager.class()),
            (Some(_), None) => " (missed __exit__ method)",
            (None, _) => "",
        };
        let name = manager.type_name();
        fail!(TypeError, "'{name}' object does not support the context manager protocol{missed}")
    }
    fn py_enter(manager: Value) { call_special(manager.special(Special::Enter).into(), &[manager]) }
    /// Whether `__exit__` swallows an exception.
    fn py_exit(exit: Value, raised: Value) {
        let traceback = raised.cast::<Exception>().traceback.map(Ref::value);
        truth(call(exit, &[raised.class().value(), raised, traceback.into()])?)
    }
    /// Raises for a variable that is local, free or global, as `place` is 0, 1 or 2.
    fn py_unbound(name: Value, place: usize) {
        let (text, reason) = (name.str(), "where it is not associated with a value");
        let raised: Outcome<()> = match place {
            0 => fail!(UnboundLocalError, "cannot access local variable '{text}' {reason}"),
            1 => fail!(NameError, "cannot access free variable '{text}' {reason} in enclosing scope"),
            _ => fail!(NameError, "name '{text}' is not defined"),
        };
        raised.map_err(|_| about(name))
    }
    /// A name in a class's body, which may be unbound.
    fn py_find_name(namespace: Ref<Dict>, name: Value) { Ok(namespace.get_name(name).unwrap_or(ABSENT)) }
    fn py_too_deep() {
        let raised: Outcome<()> = fail!(RecursionError, "maximum recursion depth exceeded");
        raised
    }
}

/// Whether a value is of a class that derives from `list`, and is no iterator.
fn is_list(value: Value) -> bool {
    value.kind() == Type::List && value.special(Special::Next).is_none()
}

fn describe_callee(callee: Value) -> Outcome<String> {
    let Some(name) = find_attribute(callee, name!("__qualname__"))? else {
        return Ok(to_str(callee)?.str().to_owned());
    };
    let module = find_attribute(callee, name!("__module__"))?.and_then(Value::as_str);
    let prefix = module.filter(|&it| it != "builtins").map(|it| format!("{it}."));
    Ok(format!("{}{}()", prefix.unwrap_or_default(), to_str(name)?.str()))
}

fn found_method(callee: &Callee, object: Value, count: usize) -> Ref<[usize; 2]> {
    let function = callee.function;
    let code = match function.is(Type::Function).then(|| function.cast::<Function>()) {
        _ if !callee.takes_object => trampolines(count)[1],
        Some(function) if function.arity == count as i64 + 1 => function.entry,
        None if function.is(Type::Native)
            && function.cast::<Native>().surely_takes(count + 1, || object) =>
        {
            trampolines(count + 1)[2]
        }
        _ => trampolines(count + 1)[0],
    };
    STATE.get().found_method = [function.bits() as usize, code];
    Ref::at(&raw mut STATE.get().found_method)
}

#[inline(always)]
fn call_any(callee: Value, args: &[Value]) -> Outcome {
    if callee.is(Type::Method) {
        let BoundMethod { function, this, .. } = *callee.cast();
        return with_first(this, args, |all| call(function, all));
    }
    let init = callee.as_class().and_then(plain_initializer);
    if let Some(init) = init.filter(|init| init.arity == args.len() as i64 + 1) {
        let object = callee.cast::<Class>().instantiate::<u8>().value();
        return initialized(object, with_first(object, args, |all| init.enter(all))?);
    }
    call(callee, args)
}

macro_rules! trampolines {
    ($($count:literal $call:ident $skip:ident $native:ident($($arg:ident)*))*) => {
        $(
            #[unsafe(no_mangle)]
            extern "C" fn $call(callee: Value, $($arg: Value),*) -> Option<Value> {
                call_any(callee, &[$($arg),*]).ok()
            }

            extern "C" fn $skip(callee: Value, _: Value, $($arg: Value),*) -> Option<Value> {
                $call(callee, $($arg),*)
            }

            extern "C" fn $native(callee: Ref<Native>, $($arg: Value),*) -> Option<Value> {
                (callee.function)(Args { all: &[$($arg),*], keywords: None }).ok()
            }
        )*

        /// The code that calls anything with `count` arguments, that which first drops one, and that
        /// which calls a built-in that is known to take them.
        fn trampolines(count: usize) -> [usize; 3] {
            match count {
                $($count => [$call as *const (), $skip as _, $native as _].map(|it| it as usize),)*
                _ => unreachable!("at most {MAX_DIRECT} arguments are passed one by one"),
            }
        }
    };
}

trampolines! {
    0 py_call0 skip0 native0()
    1 py_call1 skip1 native1(a)
    2 py_call2 skip2 native2(a b)
    3 py_call3 skip3 native3(a b c)
    4 py_call4 skip4 native4(a b c d)
    5 py_call5 skip5 native5(a b c d e)
    6 py_call6 skip6 native6(a b c d e f)
    7 py_call7 skip7 native7(a b c d e f g)
    8 py_call8 skip8 native8(a b c d e f g h)
}
