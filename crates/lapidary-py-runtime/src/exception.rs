//! Exceptions: raising and catching them, and the methods of their classes.

use std::fmt;

use crate::prelude::*;
use crate::start::{DEPTH, DEPTH_LIMIT};
use crate::traceback::Traceback;

/// An exception is pending.
#[derive(Clone, Copy)]
pub struct Raised;

pub type Outcome<T = Value> = Result<T, Raised>;

#[repr(C)]
pub struct Exception {
    shape: Ref<Shape>,
    pub args: Value,
    pub traceback: Option<Ref<Traceback>>,
    pub cause: Option<Value>,
    pub context: Option<Value>,
    pub suppresses_context: bool,
    /// The file of an `OSError`, or the name that a `NameError` or an `AttributeError` is about.
    pub subject: Option<Value>,
}

/// Raises a built-in exception with a formatted message.
macro_rules! fail {
    ($class:ident, $($message:tt)*) => {
        Err($crate::exception::raise_message(Type::$class, format_args!($($message)*)))
    };
}
pub(crate) use fail;

#[cold]
#[inline(never)]
pub fn raise_message(ty: Type, message: fmt::Arguments) -> Raised {
    raise_with(ty, &[message.to_string().into()])
}

#[cold]
pub fn raise_with(ty: Type, args: &[Value]) -> Raised {
    raise(new(ty.class(), args))
}

/// Says what the pending exception is about.
pub fn about(subject: Value) -> Raised {
    STATE.get().pending.iter().for_each(|it| it.cast::<Exception>().subject = Some(subject));
    Raised
}

/// Ends the program's run as an uncaught exception would: a handler would hide the difference.
#[cold]
pub fn unsupported<T>(what: fmt::Arguments) -> Outcome<T> {
    let raised = raise_message(
        Type::NotImplementedError,
        format_args!("{what} is not supported by Lapidary"),
    );
    about(ABSENT);
    Err(raised)
}

/// Whether an exception says that something is unsupported, so that no handler may take it.
pub fn is_fatal(exception: Value) -> bool {
    exception.cast::<Exception>().subject == Some(ABSENT)
}

/// The exception whose handler is running.
pub fn being_handled() -> Option<Value> {
    let generators = std::iter::successors(STATE.get().generator, |it| it.caller);
    STATE.get().handled.or_else(|| generators.filter_map(|it| it.handled).next())
}

pub fn raise(exception: Value) -> Raised {
    if let Some(context) = being_handled().filter(|&it| it != exception) {
        // Cut the chain where it would become a cycle. The bound is for one that already is.
        let chain = std::iter::successors(Some(context), |it| it.cast::<Exception>().context);
        let mut links = chain.take(10_000).map(Value::cast::<Exception>);
        if let Some(mut link) = links.find(|link| link.context == Some(exception)) {
            link.context = None;
        }
        exception.cast::<Exception>().context = Some(context);
    }
    reraise(exception)
}

pub fn reraise(exception: Value) -> Raised {
    STATE.get().pending = Some(exception);
    Raised
}

pub fn take_pending() -> Value {
    STATE.get().pending.take().expect("an exception is pending")
}

/// Takes the pending exception if it is of a class.
pub fn catch(ty: Type) -> Outcome {
    STATE.get().pending.take_if(|it| it.is_instance(ty) && !is_fatal(*it)).ok_or(Raised)
}

pub fn is_exception_class(value: Value) -> bool {
    value.as_class().is_some_and(|class| class.instances.kind == Type::BaseException)
}

/// The exception that `raise value` raises.
pub fn instance_of(value: Value, what: &str) -> Outcome {
    match if is_exception_class(value) { call(value, &[])? } else { value } {
        made if made.kind() == Type::BaseException => Ok(made),
        _ => fail!(TypeError, "{what} must derive from BaseException"),
    }
}

/// Runs `inner`, which may come back here, as one more level of recursion.
#[inline(always)]
pub fn nested<T>(place: &str, inner: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    if *DEPTH.get() >= *DEPTH_LIMIT.get() {
        return fail!(RecursionError, "maximum recursion depth exceeded{place}");
    }
    *DEPTH.get() += 1;
    let outcome = inner();
    *DEPTH.get() -= 1;
    outcome
}

pub fn os_error(error: &std::io::Error, file: Option<Value>) -> Raised {
    let text = error.to_string();
    let message = text.split(" (os error").next().unwrap_or_default();
    let number = error.raw_os_error().unwrap_or(libc::EINVAL);
    raise_with(os_error_class(number.into()), &[number.into(), message.into()]);
    file.map_or(Raised, about)
}

fn os_error_class(number: i64) -> Type {
    match number as i32 {
        libc::ENOENT => Type::FileNotFoundError,
        libc::EEXIST => Type::FileExistsError,
        libc::EISDIR => Type::IsADirectoryError,
        libc::ENOTDIR => Type::NotADirectoryError,
        libc::EACCES | libc::EPERM => Type::PermissionError,
        libc::EPIPE => Type::BrokenPipeError,
        libc::EINTR => Type::InterruptedError,
        libc::ETIMEDOUT => Type::TimeoutError,
        libc::EAGAIN => Type::BlockingIOError,
        libc::ECHILD => Type::ChildProcessError,
        libc::ESRCH => Type::ProcessLookupError,
        libc::ECONNABORTED => Type::ConnectionAbortedError,
        libc::ECONNREFUSED => Type::ConnectionRefusedError,
        libc::ECONNRESET => Type::ConnectionResetError,
        _ => Type::OSError,
    }
}

fn args(a: Args) -> &'static [Value] {
    a.this::<Exception>().args.sequence()
}

fn new(class: Ref<Class>, args: &[Value]) -> Value {
    let args = tuple(args);
    let mut exception = class.instantiate::<Exception>();
    exception.args = args;
    exception.value()
}

fn describe(a: Args) -> Outcome {
    match args(a) {
        [] => ok(""),
        &[only] => to_str(only),
        _ => repr(a.this::<Exception>().args),
    }
}

/// Sets one of the attributes that every exception has. Returns whether `name` is one.
pub fn set_field(mut exception: Ref<Exception>, name: &str, value: Value) -> Outcome<bool> {
    let link = |what| match value.unless_none() {
        Some(other) if other.kind() != Type::BaseException => {
            fail!(TypeError, "exception {what} must be None or derive from BaseException")
        }
        link => Ok(link),
    };
    match name {
        "args" => exception.args = tuple(items_of(value)?),
        "__cause__" => (exception.cause, exception.suppresses_context) = (link("cause")?, true),
        "__context__" => exception.context = link("context")?,
        "__suppress_context__" => exception.suppresses_context = truth(value)?,
        "__traceback__" if value == NONE || value.is(Type::Traceback) => {
            exception.traceback = value.unless_none().map(Value::cast);
        }
        "__traceback__" => return fail!(TypeError, "__traceback__ must be a traceback or None"),
        _ => return Ok(false),
    }
    Ok(true)
}

pub const METHODS: Methods = &[
    ("__new__ * **", |a| Ok(new(a.class(), &a.all[1..]))),
    ("__init__ *", |a| ok(a.this::<Exception>().args = tuple(&a.all[1..]))),
    ("__str__", describe),
    ("__repr__", |a| {
        let name = a[0].class().name.str();
        match args(a) {
            &[only] => ok(format!("{name}({})", repr(only)?.str())),
            _ => ok(format!("{name}{}", repr(a.this::<Exception>().args)?.str())),
        }
    }),
    ("@args", |a| ok(a.this::<Exception>().args)),
    ("@__cause__", |a| ok(a.this::<Exception>().cause)),
    ("@__context__", |a| ok(a.this::<Exception>().context)),
    ("@__suppress_context__", |a| ok(a.this::<Exception>().suppresses_context)),
    ("@__traceback__", |a| ok(a.this::<Exception>().traceback.map(Ref::value))),
    ("with_traceback _", |a| set_field(a.this(), "__traceback__", a[1]).map(|_| a[0])),
    ("add_note _", |a| {
        if a[1].kind() != Type::Str {
            return fail!(TypeError, "note must be a str, not '{}'", a[1].type_name());
        }
        let notes = a[0].own_attribute("__notes__".into()).unwrap_or_else(|| List::new().value());
        a[0].set_own_attribute("__notes__".into(), notes);
        call_method(notes, "append", &[a[1]])
    }),
];

fn os_error_part(a: Args, index: usize) -> Outcome {
    ok((args(a).len() >= 2).then(|| args(a)[index]))
}

const OS_ERROR: Methods = &[
    ("__new__ * **", |a| {
        let number = a.get(1).and_then(Value::small).filter(|_| a.all.len() > 2);
        let exact = number.filter(|_| a[0] == Type::OSError.value()).map(os_error_class);
        Ok(new(exact.map_or(a.class(), Type::class), &a.all[1..]))
    }),
    ("__init__ *", |a| {
        if a.given(5).is_some() && a.all.len() == 6 {
            return unsupported(format_args!("an OSError about two files"));
        }
        let mut this = a.this::<Exception>();
        this.subject = a.given(3).filter(|_| a.all.len() <= 6);
        ok(this.args = tuple(&a.all[1..if this.subject.is_some() { 3 } else { a.all.len() }]))
    }),
    ("__str__", |a| {
        let &[number, message] = args(a) else { return describe(a) };
        let mut text = format!("[Errno {}] {}", to_str(number)?.str(), to_str(message)?.str());
        if let Some(file) = a.this::<Exception>().subject {
            text = format!("{text}: {}", repr(file)?.str());
        }
        ok(text)
    }),
    ("@filename2", |_| Ok(NONE)),
    ("@errno", |a| os_error_part(a, 0)),
    ("@strerror", |a| os_error_part(a, 1)),
    ("@filename", |a| ok(a.this::<Exception>().subject)),
];

fn argument(a: Args, index: usize) -> Outcome {
    ok(args(a).get(index).copied())
}

const UNICODE_ERROR: Methods = &[
    ("@encoding", |a| argument(a, 0)),
    ("@object", |a| argument(a, 1)),
    ("@start", |a| argument(a, 2)),
    ("@end", |a| argument(a, 3)),
    ("@reason", |a| argument(a, 4)),
    ("__str__", |a| {
        let &[encoding, object, start, end, reason] = args(a) else { return describe(a) };
        let (start, last) = (start.index()?, end.index()? - 1);
        let is_text = object.kind() == Type::Str;
        let what = match (start == last, is_text) {
            (true, true) => {
                let letter = get_item(object, start.into())?.expect_str("object")?.chars().next();
                format!("character '{}'", crate::text::escaped(letter.unwrap_or_default()))
            }
            (true, false) => format!("byte {:#04x}", get_item(object, start.into())?.index()?),
            (false, _) => if is_text { "characters" } else { "bytes" }.to_owned(),
        };
        let place = if start == last { start.to_string() } else { format!("{start}-{last}") };
        let (encoding, reason) = (to_str(encoding)?.str(), to_str(reason)?.str());
        let verb = if is_text { "encode" } else { "decode" };
        ok(format!("'{encoding}' codec can't {verb} {what} in position {place}: {reason}"))
    }),
];

/// `__init__` of the classes that take some attributes as keywords.
fn initialize_with_keywords(a: Args) -> Outcome {
    a.keywords.iter().flat_map(|it| it.pairs()).for_each(|it| a[0].set_own_attribute(it.0, it.1));
    ok(a.this::<Exception>().args = tuple(&a.all[1..]))
}

const NAME: crate::native::Method = ("@name", |a| ok(a.this::<Exception>().subject));

/// A part of the place that a `SyntaxError` was given.
fn syntax_detail(a: Args, index: usize) -> Outcome {
    let details = args(a).get(1).filter(|_| args(a).len() == 2).and_then(|it| it.items());
    ok(details.and_then(|it| it.get(index).copied()))
}

const SYNTAX_ERROR: Methods = &[
    ("@msg", |a| argument(a, 0)),
    ("@filename", |a| syntax_detail(a, 0)),
    ("@lineno", |a| syntax_detail(a, 1)),
    ("@offset", |a| syntax_detail(a, 2)),
    ("@text", |a| syntax_detail(a, 3)),
    ("@end_lineno", |a| syntax_detail(a, 4)),
    ("@end_offset", |a| syntax_detail(a, 5)),
    ("__str__", |a| {
        let part = |name: &str| get_attribute(a[0], name.into());
        let file =
            part("filename")?.as_str().and_then(|it| it.rsplit('/').next()).map(str::to_owned);
        let line = part("lineno")?.small().map(|line| format!("line {line}"));
        let (place, message) =
            (Vec::from_iter(file.into_iter().chain(line)), to_str(part("msg")?)?);
        if place.is_empty() {
            Ok(message)
        } else {
            ok(format!("{} ({})", message.str(), place.join(", ")))
        }
    }),
];

/// The methods that an exception class adds to those of its base.
pub fn methods_of(ty: Type) -> &'static [Methods] {
    match ty {
        Type::KeyError => &[&[("__str__", |a| match args(a) {
            &[key] => repr(key),
            _ => describe(a),
        })]],
        Type::StopIteration => &[&[("@value", |a| argument(a, 0))]],
        Type::SystemExit => &[&[("@code", |a| match args(a).len() {
            0 | 1 => argument(a, 0),
            _ => ok(a.this::<Exception>().args),
        })]],
        Type::NameError => &[&[NAME, ("__init__ * name?", initialize_with_keywords)]],
        Type::AttributeError => &[&[NAME, ("__init__ * name? obj?", initialize_with_keywords)]],
        Type::ImportError => &[&[
            NAME,
            ("__init__ * name? path?", initialize_with_keywords),
            ("@msg", |a| argument(a, 0)),
            ("@path", |_| Ok(NONE)),
        ]],
        Type::SyntaxError => &[SYNTAX_ERROR],
        Type::OSError => &[OS_ERROR],
        Type::UnicodeDecodeError | Type::UnicodeEncodeError => &[UNICODE_ERROR],
        _ => &[],
    }
}
