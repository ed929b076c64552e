//! The allocator of Rust's own memory, most of which is the text or the digits of one operation.
//!
//! Small blocks are kept in a list for each size, so that such a temporary costs a few instructions.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

const STEP: usize = 32;
const SIZES: usize = 4;

thread_local! {
    /// Each free block starts with the address of the next.
    static FREE: [Cell<*mut u8>; SIZES] = const { [const { Cell::new(null_mut()) }; SIZES] };
}

struct Recycler;

#[global_allocator]
static ALLOCATOR: Recycler = Recycler;

#[inline(always)]
fn list_for(size: usize, align: usize) -> Option<usize> {
    Some(size.wrapping_sub(1) / STEP).filter(|&list| list < SIZES && align <= 16)
}

// SAFETY: a small block has the full size of its list, and is in that list only while it is free.
// All others are the system's.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(list) = list_for(layout.size(), layout.align()) else {
            return unsafe { System.alloc(layout) };
        };
        FREE.with(|free| match free[list].get() {
            block if block.is_null() => unsafe { libc::malloc((list + 1) * STEP).cast() },
            block => free[list].replace(unsafe { *block.cast() }),
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match list_for(layout.size(), layout.align()) {
            Some(list) => unsafe { *block.cast() = FREE.with(|free| free[list].replace(block)) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| list_for(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [old, new] if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
