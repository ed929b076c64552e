//! harness.h for Rust, with arrays of `f64` only.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

const DOUBLES: i32 = 0;

unsafe extern "C" {
    safe fn runtime_size(position: i32, large: i32) -> i32;
    #[link_name = "output"]
    fn allocate(name: *const c_char, element: i32, count: i64) -> *mut f64;
    fn pass_argument(argument: usize);
}

/// Reads the one size, and makes it the first argument.
pub fn size(large: i32) -> usize {
    let size = runtime_size(0, large) as usize;
    unsafe { pass_argument(size) };
    size
}

pub fn input(count: usize) {
    unsafe { allocate(ptr::null(), DOUBLES, count as i64) };
}

pub fn output(name: &'static CStr, count: usize) {
    unsafe { allocate(name.as_ptr(), DOUBLES, count as i64) };
}

#[repr(C)]
pub struct Arguments {
    pub size: usize,
    arrays: [*mut f64; 15],
}

impl Arguments {
    /// The array at `position`, whose length the optimizer does not learn.
    pub unsafe fn array<'a>(&self, position: usize, count: usize) -> &'a mut [f64] {
        unsafe { slice::from_raw_parts_mut(self.arrays[position], std::hint::black_box(count)) }
    }
}
