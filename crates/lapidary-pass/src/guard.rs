//! Turns the panic of a pass into an error that names it.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use lapidary_ir::Diagnostic;

use crate::{PassContext, PassError, PassResult, Unit};

thread_local! {
    static IS_IN_PASSES: Cell<bool> = const { Cell::new(false) };
    /// Where the last panic in a pass was, with its backtrace if one is asked for.
    static LAST_PANIC: Cell<Option<(String, Backtrace)>> = const { Cell::new(None) };
}

/// Has a pass's panic reported once, in its [`PassError`] and with its place in the source, and not
/// printed for every function that it strikes. Other panics go to the hook that is set now.
///
/// This sets the panic hook of the process, so it is for a program's `main` to call.
pub fn report_panics_as_errors() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match panic.location() {
        Some(place) if IS_IN_PASSES.get() => {
            LAST_PANIC.set(Some((format!(" at {place}"), Backtrace::capture())));
        }
        _ => usual(panic),
    }));
}

/// Marks this thread, while it lives, as one whose panics [`guarded`] reports.
pub(crate) struct InPasses(bool);

impl InPasses {
    pub(crate) fn enter() -> Self {
        Self(IS_IN_PASSES.replace(true))
    }
}

impl Drop for InPasses {
    fn drop(&mut self) {
        IS_IN_PASSES.set(self.0);
    }
}

#[cold]
fn panicked(panic: &(dyn std::any::Any + Send)) -> Box<PassError> {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message");
    let (place, backtrace) = LAST_PANIC.take().unwrap_or((String::new(), Backtrace::disabled()));
    let mut fault = Diagnostic::new(None, format!("it panicked{place}: {text}"));
    if backtrace.status() == BacktraceStatus::Captured {
        fault.help = Some(format!("the backtrace is\n{backtrace}"));
    }
    PassError::fault(fault)
}

/// Turns a panic of `work` into an error, and has any error name the pass and the function.
#[inline]
pub(crate) fn guarded<U: Unit>(
    unit: &mut U,
    cx: &mut PassContext<'_, U>,
    work: impl FnOnce(&mut U, &mut PassContext<'_, U>) -> PassResult,
) -> PassResult {
    let pass = cx.pass;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(unit, cx)));
    outcome.unwrap_or_else(|panic| Err(panicked(&*panic))).map_err(|mut error| {
        error.pass.get_or_insert(pass);
        error.in_function(unit.ir(&cx.scope).function_name())
    })
}
