//! The macros that declare isl's objects and functions, and the conversions at the boundary.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_uint, c_void};

use crate::{Ctx, Dim, Result};

pub(crate) type Raw = *mut c_void;

/// What can be passed to isl.
pub(crate) trait Argument: Sized {
    type Raw;
    /// What must outlive the call.
    type Held;
    fn hold(self) -> Self::Held;
    /// Whether it stands for the failure to make an object.
    fn is_failure(_: &Self::Held) -> bool {
        false
    }
    /// For a parameter that isl only looks at.
    fn keep(held: &Self::Held) -> Self::Raw;
    /// For a parameter that isl consumes.
    fn take(held: &Self::Held) -> Self::Raw {
        Self::keep(held)
    }
    /// For a parameter that is no object.
    fn copy(held: &Self::Held) -> Self::Raw {
        Self::keep(held)
    }
}

macro_rules! plain_arguments {
    ($($ty:ty => $raw:ty),*) => {$(
        impl Argument for $ty {
            type Raw = $raw;
            type Held = Self;
            fn hold(self) -> Self {
                self
            }
            fn keep(held: &Self) -> $raw {
                *held as $raw
            }
        }
    )*};
}

plain_arguments!(usize => c_uint, i32 => c_int, i64 => c_long, Dim => c_int);

impl Argument for &str {
    type Raw = *const c_char;
    type Held = CString;
    fn hold(self) -> CString {
        CString::new(self.replace('\0', "\u{1}")).unwrap_or_default()
    }
    fn keep(held: &CString) -> *const c_char {
        held.as_ptr()
    }
}

/// What isl's functions return, as C has it.
pub(crate) trait Status {
    const FAILURE: Self;
}

impl Status for c_int {
    const FAILURE: Self = -1;
}

impl Status for Raw {
    const FAILURE: Self = std::ptr::null_mut();
}

impl Status for *const c_char {
    const FAILURE: Self = std::ptr::null();
}

/// What isl can return.
pub(crate) trait Returned {
    type Raw: Status;
    /// # Safety
    /// `raw` is what a function of isl that returns this kind of thing has just returned.
    unsafe fn from_raw(ctx: &Ctx, raw: Self::Raw) -> Self;
}

impl Returned for Result<bool> {
    type Raw = c_int;
    unsafe fn from_raw(ctx: &Ctx, raw: c_int) -> Self {
        ctx.check(raw >= 0).map(|()| raw > 0)
    }
}

impl Returned for Result<usize> {
    type Raw = c_int;
    unsafe fn from_raw(ctx: &Ctx, raw: c_int) -> Self {
        ctx.check(raw >= 0).map(|()| raw as usize)
    }
}

impl Returned for i32 {
    type Raw = c_int;
    unsafe fn from_raw(_: &Ctx, raw: c_int) -> Self {
        raw
    }
}

impl Returned for Option<String> {
    type Raw = *const c_char;
    unsafe fn from_raw(_: &Ctx, raw: *const c_char) -> Self {
        // SAFETY: isl's strings end in a zero, and live as long as the object that was asked.
        (!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned())
    }
}

/// Copies and frees a string that isl has handed over.
///
/// # Safety
/// `raw` is null, or a string from `malloc` that nothing else owns.
pub(crate) unsafe fn take_string(ctx: &Ctx, raw: *mut c_char) -> Option<String> {
    unsafe extern "C" {
        fn free(pointer: *mut c_void);
    }
    // SAFETY: by the caller's promise.
    unsafe {
        let text = <Option<String>>::from_raw(ctx, raw);
        free(raw.cast());
        text
    }
}

/// Declares counted objects. Each holds its context, which thus outlives it.
macro_rules! objects {
    (printable: $($name:ident $c:literal),*) => {
        objects!($($name $c),*);
        $(impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                unsafe extern "C" {
                    #[link_name = concat!("isl_", $c, "_to_str")]
                    fn to_str(object: $crate::binding::Raw) -> *mut std::ffi::c_char;
                }
                // SAFETY: the object is live or null, and the string is ours.
                let text = unsafe { $crate::binding::take_string(&self.ctx, to_str(self.raw)) };
                f.write_str(text.as_deref().unwrap_or("(failed)"))
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        })*
    };
    ($($name:ident $c:literal),*) => {$(
        #[doc = concat!("An `isl_", $c, "`, or the failure to make one.")]
        pub struct $name {
            raw: $crate::binding::Raw,
            ctx: $crate::Ctx,
        }

        const _: () = {
            use $crate::binding::{Argument, Raw, Returned};

            unsafe extern "C" {
                #[link_name = concat!("isl_", $c, "_copy")]
                fn copy(object: Raw) -> Raw;
                #[link_name = concat!("isl_", $c, "_free")]
                fn free(object: Raw) -> Raw;
            }

            impl $name {
                /// The context that it belongs to.
                pub fn ctx(&self) -> &$crate::Ctx {
                    &self.ctx
                }

                /// The object, unless making it failed.
                pub fn checked(self) -> $crate::Result<Self> {
                    self.ctx.check(!self.raw.is_null())?;
                    Ok(self)
                }
            }

            impl Clone for $name {
                fn clone(&self) -> Self {
                    Self { raw: <&Self>::take(&self), ctx: self.ctx.clone() }
                }
            }

            impl Drop for $name {
                fn drop(&mut self) {
                    // SAFETY: this value owns one count.
                    unsafe { free(self.raw) };
                }
            }

            impl Argument for &$name {
                type Raw = Raw;
                type Held = Self;
                fn hold(self) -> Self {
                    self
                }
                fn keep(held: &Self) -> Raw {
                    held.raw
                }
                fn is_failure(held: &Self) -> bool {
                    held.raw.is_null()
                }
                fn take(held: &Self) -> Raw {
                    // SAFETY: the object is live.
                    if held.raw.is_null() { held.raw } else { unsafe { copy(held.raw) } }
                }
            }

            impl Returned for $name {
                type Raw = Raw;
                unsafe fn from_raw(ctx: &$crate::Ctx, raw: Raw) -> Self {
                    Self { raw, ctx: ctx.clone() }
                }
            }
        };
    )*};
}

/// Declares functions of one kind of object. Each parameter is marked as in isl's header: `take`,
/// `keep`, or `copy` if it is no object.
macro_rules! functions {
    ($object:ident $c:literal: $($name:ident $parameters:tt -> $returned:ty;)*) => {
        impl $object {
            $(functions!(@one $c $name $parameters $returned);)*
        }
    };
    (@one $c:literal $name:ident
        ($mode:ident self $(, $rest:ident: $rest_mode:ident $rest_ty:ty)*) $returned:ty) => {
        #[doc = concat!("`isl_", $c, "_", stringify!($name), "`.")]
        pub fn $name(&self $(, $rest: $rest_ty)*) -> $returned {
            let this = self;
            functions!(@call $c $name $returned, this: $mode &Self $(, $rest: $rest_mode $rest_ty)*)
        }
    };
    (@one $c:literal $name:ident ($($each:ident: $mode:ident $ty:ty),*) $returned:ty) => {
        #[doc = concat!("`isl_", $c, "_", stringify!($name), "`.")]
        pub fn $name($($each: $ty),*) -> $returned {
            functions!(@call $c $name $returned $(, $each: $mode $ty)*)
        }
    };
    (@call $c:literal $name:ident $returned:ty, $first:ident: $first_mode:ident $first_ty:ty
        $(, $rest:ident: $mode:ident $ty:ty)*) => {{
        use $crate::binding::{Argument, Raw, Returned, Status};
        unsafe extern "C" {
            #[link_name = concat!("isl_", $c, "_", stringify!($name))]
            fn function(
                first: Raw $(, $rest: <$ty as Argument>::Raw)*
            ) -> <$returned as Returned>::Raw;
        }
        $(let $rest = <$ty as Argument>::hold($rest);)*
        // Not every function of isl passes a failure on: some would follow the null pointer.
        let has_failed = <$first_ty as Argument>::is_failure(&$first)
            $(|| <$ty as Argument>::is_failure(&$rest))*;
        // SAFETY: the declaration is the header's, objects are live, and isl checks the rest.
        unsafe {
            let raw = if has_failed {
                Status::FAILURE
            } else {
                let first = <$first_ty as Argument>::$first_mode(&$first);
                function(first $(, <$ty as Argument>::$mode(&$rest))*)
            };
            <$returned as Returned>::from_raw($first.ctx(), raw)
        }
    }};
}
