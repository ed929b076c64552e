//! Why a run ends other than by returning.

use std::fmt;

use lapidary_ir::semantics::Fault;

/// The end of a run that did not return.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Stop {
    /// The program did this, which is undefined behaviour.
    Undefined(String),
    /// The interpreter cannot do this.
    Unsupported(String),
    /// The budget of steps is spent.
    OutOfSteps,
    /// The program called `exit`.
    Exit(i32),
    /// The program ended abnormally, in this way.
    Abort(String),
    /// An exception left the outermost function.
    Unwound,
    /// The world outside ended the run.
    Halted,
}

/// What most steps of a run give.
pub type Step<T = ()> = Result<T, Stop>;

#[cold]
pub(crate) fn undefined(what: impl fmt::Display) -> Stop {
    Stop::Undefined(what.to_string())
}

#[cold]
pub(crate) fn unsupported(what: impl fmt::Display) -> Stop {
    Stop::Unsupported(what.to_string())
}

/// For what the verifier rules out.
#[cold]
pub(crate) fn malformed() -> Stop {
    unsupported("an op with operands of these types")
}

/// Separates poison, which is `None`, from the faults that end a run.
#[inline]
pub(crate) fn or_poison<T>(computed: Result<T, Fault>) -> Step<Option<T>> {
    match computed {
        Ok(result) => Ok(Some(result)),
        Err(Fault::Poison) => Ok(None),
        Err(Fault::Undefined(what)) => Err(undefined(what)),
        Err(Fault::Unsupported) => Err(malformed()),
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined(what) => write!(f, "undefined behaviour: {what}"),
            Self::Unsupported(what) => write!(f, "the interpreter does not support {what}"),
            Self::OutOfSteps => f.write_str("the budget of steps is spent"),
            Self::Exit(status) => write!(f, "the program exited with status {status}"),
            Self::Abort(how) => write!(f, "the program aborted: {how}"),
            Self::Unwound => f.write_str("an exception was not caught"),
            Self::Halted => f.write_str("the run was ended from outside"),
        }
    }
}

impl std::error::Error for Stop {}
