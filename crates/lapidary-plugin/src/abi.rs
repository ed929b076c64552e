//! The declarations of `include/lapidary.h`, which documents each field.
//!
//! To grow the ABI, append fields, and at least one to [`Api`]. A plugin's `api_size` then tells how
//! long its [`Plugin`] and each of its [`Pass`]es are, and the host must read no further.

#![allow(missing_docs)]

use std::ffi::{c_char, c_void};

/// The version of the ABI. Within one, the structures only grow.
pub const VERSION: u32 = 1;

/// The size of [`Api`] in the first header of this version.
pub const FIRST_API_SIZE: usize = 30 * size_of::<usize>();

/// The pass may run on several threads at once.
pub const THREAD_SAFE: u32 = 1;

/// The pass is never skipped.
pub const REQUIRED: u32 = 2;

/// A block, op, value or type, or 0 for none.
pub type Handle = u64;

/// A string that ends in a zero byte.
pub type Text = *const c_char;

/// `LapidaryApi`. The functions that read or write through a pointer are the unsafe ones.
#[repr(C)]
pub struct Api {
    pub function_name: extern "C" fn() -> Text,

    pub entry_block: extern "C" fn(Handle, usize) -> Handle,
    pub next_block: extern "C" fn(Handle) -> Handle,
    pub block_argument: extern "C" fn(Handle, usize) -> Handle,
    pub first_op: extern "C" fn(Handle) -> Handle,
    pub next_op: extern "C" fn(Handle) -> Handle,

    pub op_name: extern "C" fn(Handle) -> Text,
    pub operand: extern "C" fn(Handle, usize) -> Handle,
    pub result: extern "C" fn(Handle, usize) -> Handle,
    pub successor: extern "C" fn(Handle, usize) -> Handle,
    pub has_flag: unsafe extern "C" fn(Handle, Text) -> bool,
    pub is_dead: extern "C" fn(Handle) -> bool,

    pub defining_op: extern "C" fn(Handle) -> Handle,
    pub users: unsafe extern "C" fn(Handle, *mut Handle, usize) -> usize,
    pub symbol_name: extern "C" fn(Handle) -> Text,
    pub as_integer: unsafe extern "C" fn(Handle, *mut i64) -> bool,
    pub type_of: extern "C" fn(Handle) -> Handle,
    pub integer_width: extern "C" fn(Handle) -> u32,
    pub integer_type: extern "C" fn(u32) -> Handle,
    pub integer: extern "C" fn(Handle, i64) -> Handle,

    pub insert: Insert,
    pub insert_call: Insert,
    pub set_flag: unsafe extern "C" fn(Handle, Text, bool),
    pub set_operand: extern "C" fn(Handle, usize, Handle),
    pub replace_uses: extern "C" fn(Handle, Handle),
    pub erase: extern "C" fn(Handle),

    pub count: extern "C" fn(usize, u64),
    pub remark: unsafe extern "C" fn(Handle, Text),
    pub fail: unsafe extern "C" fn(Handle, Text),
    pub crash: unsafe extern "C" fn(Text),
}

pub type Insert = unsafe extern "C" fn(Handle, Text, Handle, *const Handle, usize) -> Handle;
pub type Run = unsafe extern "C" fn(*const Api, *mut c_void);
pub type Configure = unsafe extern "C" fn(*const Text, usize, *mut *mut c_void) -> Text;

/// `LapidaryPass`.
#[repr(C)]
pub struct Pass {
    pub name: Text,
    pub description: Text,
    pub extension_point: Text,
    pub statistics: *const Text,
    pub statistic_count: usize,
    pub flags: u32,
    pub run: Option<Run>,
}

/// `LapidaryPlugin`.
#[repr(C)]
pub struct Plugin {
    pub abi_version: u32,
    pub api_size: u32,
    pub name: Text,
    pub passes: *const Pass,
    pub pass_count: usize,
    pub configure: Option<Configure>,
}

/// A copy of a string that the other side holds, unless the pointer is null.
///
/// # Safety
/// A pointer that is not null leads to bytes that end in a zero.
pub(crate) unsafe fn string(text: Text) -> Option<String> {
    // SAFETY: the caller's promise.
    let text = (!text.is_null()).then(|| unsafe { std::ffi::CStr::from_ptr(text) })?;
    Some(text.to_string_lossy().into_owned())
}

/// An array that the other side holds. With a null pointer it is empty.
///
/// # Safety
/// A pointer that is not null leads to `count` items that live for `'a`.
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if first.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

/// A string for the other side, cut short at any zero byte.
pub(crate) fn c_string(text: impl AsRef<[u8]>) -> std::ffi::CString {
    let before_zero = text.as_ref().split(|&byte| byte == 0).next().unwrap_or_default();
    std::ffi::CString::new(before_zero).unwrap_or_default()
}

/// What a panic said.
pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message")
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use std::mem::offset_of;

    use super::{Api, FIRST_API_SIZE, Pass, Plugin};

    /// Plugins that are already built rely on each of these.
    #[test]
    fn released_fields_stay_where_they_are() {
        macro_rules! offsets {
            ($ty:ty: $($field:ident)*) => { [$(offset_of!($ty, $field)),*] };
        }
        let functions = offsets!(Api:
            function_name entry_block next_block block_argument first_op next_op op_name operand
            result successor has_flag is_dead defining_op users symbol_name as_integer type_of
            integer_width integer_type integer insert insert_call set_flag set_operand replace_uses
            erase count remark fail crash
        );
        assert!(functions.into_iter().eq((0..FIRST_API_SIZE).step_by(8)));
        assert_eq!(
            offsets!(Pass: name description extension_point statistics statistic_count flags run),
            [0, 8, 16, 24, 32, 40, 48]
        );
        assert_eq!(
            offsets!(Plugin: abi_version api_size name passes pass_count configure),
            [0, 4, 8, 16, 24, 32]
        );
        // The host steps through every plugin's passes by this size. Growth needs a size for each.
        assert_eq!((size_of::<Pass>(), size_of::<Plugin>()), (56, 40));
    }
}
