//! Generators, whose code the compiler has made a state machine.

use crate::abi::{Code, offset};
use crate::class::name;
use crate::entry::export;
use crate::exception::{Exception, instance_of, raise, reraise, take_pending};
use crate::iteration::{Step, catch_returned};
use crate::prelude::*;
use crate::start::DEPTH;
use crate::value::STOP;

/// What the compiler says of a generator's code.
#[repr(C)]
struct Machine {
    /// Takes what is sent, or zero to raise the pending exception. Gives what is yielded, or `STOP`.
    resume: extern "C" fn(Ref<Generator>, Option<Value>) -> Option<Value>,
    code: Value,
}

/// Its frame follows.
#[repr(C)]
pub struct Generator {
    shape: Ref<Shape>,
    machine: Ref<Machine>,
    /// 0 until it has started.
    state: usize,
    returned: Value,
    /// The exception that it is handling or, while it runs, that its caller is.
    pub handled: Option<Value>,
    pub caller: Option<Ref<Generator>>,
    is_running: bool,
    is_finished: bool,
    /// How it ended, until the `yield from` that was passed over on the way to it has seen that.
    ending: Ending,
    /// The generator whose item it is suspended with, in a `yield from`.
    inner: Option<Ref<Generator>>,
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Ending {
    /// What the zeros of a new generator say.
    Seen,
    Returned,
    Raised,
}

const _: () = assert!(size_of::<Generator>() <= offset::FRAME);

impl Ref<Generator> {
    #[inline]
    pub fn resume(self, sent: Option<Value>) -> Step {
        if self.inner.is_some() && sent.is_some() && !self.is_running && !self.is_finished {
            return self.resume_innermost(sent);
        }
        self.run(sent)
    }

    /// Passes over the generators that would only hand the item on. Each runs if its inner one ends.
    #[inline(never)]
    fn resume_innermost(self, sent: Option<Value>) -> Step {
        let (mut current, mut outer, mut depth) = (self, None, *DEPTH.get());
        while let Some(inner) = current.inner
            && current.handled.is_none()
            && !(inner.is_running || inner.is_finished)
        {
            (current.caller, current.is_running) = (outer, true);
            (outer, current, depth) = (Some(current), inner, depth + 1);
        }
        *DEPTH.get() = depth;
        let mut step = current.run(sent);
        while let Some(mut next) = outer {
            (outer, next.is_running, depth) = (next.caller.take(), false, depth - 1);
            if !matches!(step, Ok(Some(_))) {
                current.ending = if step.is_ok() { Ending::Returned } else { Ending::Raised };
                *DEPTH.get() = depth;
                step = next.run(Some(NONE));
                current.ending = Ending::Seen;
            }
            current = next;
        }
        *DEPTH.get() = depth;
        step
    }

    #[inline]
    fn run(mut self, sent: Option<Value>) -> Step {
        if self.is_running {
            return fail!(ValueError, "generator already executing");
        } else if self.is_finished || self.state == 0 && sent.is_none() {
            (self.is_finished, self.returned) = (true, NONE);
            return sent.map(|_| None).ok_or(Raised);
        }
        let mut state = STATE.get();
        std::mem::swap(&mut state.handled, &mut self.handled);
        (self.caller, self.is_running) = (state.generator.replace(self), true);
        if sent.is_none() && self.inner.is_none() {
            chain_thrown();
        }
        let result = (self.machine.resume)(self, sent);
        (state.generator, self.is_running) = (self.caller.take(), false);
        std::mem::swap(&mut state.handled, &mut self.handled);
        match result {
            Some(item) if item != STOP => Ok(Some(item)),
            _ => {
                (self.is_finished, self.inner) = (true, None);
                crate::heap::clear_from(self.address(), offset::FRAME);
                result.map(|_| None).ok_or_else(leave_generator)
            }
        }
    }

    fn send(self, sent: Option<Value>) -> Outcome {
        let returned = || self.returned.unless_none();
        self.resume(sent)?.ok_or_else(|| raise_with(Type::StopIteration, returned().as_slice()))
    }
}

/// Gives what is thrown into a generator the exception that it is handling as its context.
#[cold]
fn chain_thrown() {
    if STATE.get().handled.is_some() {
        raise(take_pending());
    }
}

/// A `StopIteration` must not leave a generator.
#[cold]
fn leave_generator() -> Raised {
    if let Ok(stop) = catch(Type::StopIteration) {
        raise_with(Type::RuntimeError, &["generator raised StopIteration".into()]);
        let mut error = take_pending().cast::<Exception>();
        (error.cause, error.context, error.suppresses_context) = (Some(stop), Some(stop), true);
        reraise(error.value());
    }
    Raised
}

/// One step of `yield from`: an item, or what `inner` returned.
fn delegate(inner: Value, sent: Option<Value>) -> Outcome<Result<Value, Value>> {
    let outer = STATE.get().generator;
    outer.into_iter().for_each(|mut outer| outer.inner = None);
    let is_closing =
        sent.is_none() && STATE.get().pending.is_some_and(|it| it.is_instance(Type::GeneratorExit));
    let outcome = match (sent, inner.kind()) {
        (_, Type::Generator) if !is_closing => {
            let mut inner = inner.cast::<Generator>();
            let item = match std::mem::replace(&mut inner.ending, Ending::Seen) {
                Ending::Seen => inner.resume(sent)?,
                Ending::Returned => None,
                Ending::Raised => return Err(Raised),
            };
            outer.into_iter().for_each(|mut outer| outer.inner = item.and(Some(inner)));
            return Ok(item.ok_or_else(|| inner.returned));
        }
        (Some(sent), Type::Iterator) if sent == NONE => return Ok(next(inner)?.ok_or(NONE)),
        (Some(sent), _) if sent == NONE => {
            call_special(inner.special(Special::Next).into(), &[inner])
        }
        (Some(sent), _) => call_method(inner, "send", &[sent]),
        (None, _) => {
            let thrown = take_pending();
            match find_attribute(inner, if is_closing { name!("close") } else { name!("throw") })? {
                Some(close) if is_closing => {
                    return call(close, &[]).and_then(|_| Err(reraise(thrown)));
                }
                Some(throw) => call(throw, &[thrown]),
                None => return Err(reraise(thrown)),
            }
        }
    };
    outcome.map(Ok).or_else(|_| catch_returned().map(Err))
}

/// What the last `yield from` to end was given. Nothing is allocated before it is read.
static DELEGATED: Global<Option<Value>> = Global::new(None);

export! {
    fn py_delegate(inner: Value, sent: Option<Value>) {
        let step = delegate(inner, sent).inspect_err(|_| {
            if sent.is_none() {
                chain_thrown();
            }
        });
        Ok(step?.unwrap_or_else(|returned| {
            *DELEGATED.get() = Some(returned);
            STOP
        }))
    }
    fn py_delegated() { Ok(DELEGATED.get().take()) }
    fn py_leave_generator() {
        leave_generator();
        Ok(())
    }
}

fn code(a: Args, part: Code) -> Value {
    a.this::<Generator>().machine.code.sequence()[part as usize]
}

pub const METHODS: Methods = &[
    ("__iter__", |a| Ok(a[0])),
    ("__next__", |a| a.this::<Generator>().send(Some(NONE))),
    ("send _", |a| {
        let this = a.this::<Generator>();
        if this.state == 0 && !this.is_finished && a[1] != NONE {
            return fail!(TypeError, "can't send non-None value to a just-started generator");
        }
        this.send(Some(a[1]))
    }),
    ("throw _ _? _?", |a| {
        let thrown = match a.given(2) {
            Some(value) if value.kind() == Type::BaseException => value,
            Some(value) => call(a[1], &[value])?,
            None => a[1],
        };
        reraise(instance_of(thrown, "exceptions")?);
        a.this::<Generator>().send(None)
    }),
    ("close", |a| {
        raise_with(Type::GeneratorExit, &[]);
        match a.this::<Generator>().resume(None) {
            Ok(Some(_)) => fail!(RuntimeError, "generator ignored GeneratorExit"),
            Ok(None) => Ok(NONE),
            Err(_) => catch(Type::GeneratorExit).map(|_| NONE),
        }
    }),
    ("@__name__", |a| Ok(code(a, Code::Name))),
    ("@__qualname__", |a| Ok(code(a, Code::QualifiedName))),
    ("@gi_running", |a| ok(a.this::<Generator>().is_running)),
    ("__repr__", |a| {
        ok(format!(
            "<generator object {} at {:#x}>",
            code(a, Code::QualifiedName).str(),
            a[0].bits()
        ))
    }),
];
