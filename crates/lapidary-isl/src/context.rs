//! Contexts, their budgets and their errors.

use std::ffi::{CStr, c_char, c_int, c_ulong};
use std::fmt;
use std::rc::Rc;

use crate::binding::{Argument, Raw};

unsafe extern "C" {
    fn isl_ctx_alloc() -> Raw;
    fn isl_ctx_free(ctx: Raw);
    fn isl_ctx_last_error(ctx: Raw) -> c_int;
    fn isl_ctx_last_error_msg(ctx: Raw) -> *const c_char;
    fn isl_ctx_reset_error(ctx: Raw);
    fn isl_ctx_reset_operations(ctx: Raw);
    fn isl_ctx_set_max_operations(ctx: Raw, most: c_ulong);
    fn isl_options_set_on_error(ctx: Raw, action: c_int) -> c_int;
    fn isl_val_free(value: Raw) -> Raw;
    fn isl_val_zero(ctx: Raw) -> Raw;
    fn isl_version() -> *const c_char;
}

const ON_ERROR_CONTINUE: c_int = 1;
const ERROR_NONE: c_int = 0;

/// Why isl gave no answer.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Error {
    /// The budget of operations ran out.
    Budget,
    /// An argument was not valid, or a result cannot be represented.
    Failed(String),
}

/// What a question to isl gives.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget => f.write_str("the work budget ran out"),
            Self::Failed(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// The version of the library, such as `isl-0.25-GMP`.
pub fn version() -> String {
    // SAFETY: it is a constant string.
    unsafe { CStr::from_ptr(isl_version()) }.to_string_lossy().trim().to_owned()
}

struct Owned(Raw);

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: every object holds a count of this, so none is left.
        unsafe { isl_ctx_free(self.0) }
    }
}

/// The home of a family of objects. They all stay on one thread.
#[derive(Clone)]
pub struct Ctx(Rc<Owned>);

macro_rules! settings {
    ($($name:ident $c:literal,)*) => {
        /// An option of a context.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Setting {
            $(#[doc = concat!("`", $c, "`.")] $name,)*
        }

        impl Ctx {
            /// Sets an option.
            pub fn set(&self, setting: Setting, value: i32) {
                match setting {
                    $(Setting::$name => {
                        unsafe extern "C" {
                            #[link_name = concat!("isl_options_set_", $c)]
                            fn set(ctx: Raw, value: c_int) -> c_int;
                        }
                        // SAFETY: the context is live.
                        unsafe { set(self.0.0, value) };
                    })*
                }
            }
        }
    };
}

settings! {
    AstAtomicUpperBound "ast_build_atomic_upper_bound",
    AstDetectMinMax "ast_build_detect_min_max",
    ScheduleMaxCoefficient "schedule_max_coefficient",
    ScheduleMaxConstantTerm "schedule_max_constant_term",
    ScheduleMaximizeBandDepth "schedule_maximize_band_depth",
    ScheduleOuterCoincidence "schedule_outer_coincidence",
    TileScaleTileLoops "tile_scale_tile_loops",
}

impl Ctx {
    /// A context that reports errors and prints nothing.
    pub fn new() -> Self {
        // SAFETY: these have no precondition but a live context.
        unsafe {
            let raw = isl_ctx_alloc();
            assert!(!raw.is_null(), "out of memory");
            isl_options_set_on_error(raw, ON_ERROR_CONTINUE);
            Self(Rc::new(Owned(raw)))
        }
    }

    /// Runs one phase of work, which may take `budget` of isl's operations: allocations and pivots.
    ///
    /// If anything failed in it, so does the phase, whatever `work` returns. Phases do not nest.
    pub fn within<T, E: From<Error>>(
        &self,
        budget: u64,
        work: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        // To isl, zero means no limit.
        self.restart(budget.max(1));
        let outcome = work();
        let health = self.check(true);
        self.restart(0);
        health?;
        outcome
    }

    /// Runs a step that may fail without failing its phase, unless the budget runs out.
    pub fn attempt<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check(true)?;
        let outcome = step();
        if matches!(outcome, Err(Error::Failed(_))) {
            // SAFETY: the context is live.
            unsafe { isl_ctx_reset_error(self.0.0) };
        }
        outcome
    }

    fn restart(&self, budget: u64) {
        // SAFETY: the context is live.
        unsafe {
            isl_ctx_reset_error(self.0.0);
            isl_ctx_reset_operations(self.0.0);
            isl_ctx_set_max_operations(self.0.0, budget.min(u32::MAX.into()) as c_ulong);
        }
    }

    /// Fails if `is_valid` is false, or anything has failed in this phase.
    pub(crate) fn check(&self, is_valid: bool) -> Result<()> {
        // SAFETY: the context is live, and the message is a constant string or null.
        unsafe {
            match isl_ctx_last_error(self.0.0) {
                ERROR_NONE if is_valid => Ok(()),
                _ if self.is_spent() => Err(Error::Budget),
                _ => Err(Error::Failed(match isl_ctx_last_error_msg(self.0.0) {
                    message if message.is_null() => "isl failed".to_owned(),
                    message => CStr::from_ptr(message).to_string_lossy().into_owned(),
                })),
            }
        }
    }

    /// Whether the budget has run out. The last error cannot tell, since one failure causes others.
    fn is_spent(&self) -> bool {
        // SAFETY: the context is live, and the value is ours.
        unsafe {
            let probe = isl_val_zero(self.0.0);
            isl_val_free(probe);
            probe.is_null()
        }
    }

    pub(crate) fn ctx(&self) -> &Self {
        self
    }
}

impl Default for Ctx {
    fn default() -> Self {
        Self::new()
    }
}

impl Argument for &Ctx {
    type Raw = Raw;
    type Held = Self;
    fn hold(self) -> Self {
        self
    }
    fn keep(held: &Self) -> Raw {
        held.0.0
    }
}
