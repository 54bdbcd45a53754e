//! The standard allocator, made to grow memory by doubling.
//!
//! On its own it asks for 64 KB at a time, and once memory is large V8 answers each request with a full garbage
//! collection. Pages that are never touched cost nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::arch::wasm32::memory_size;

const PAGE: usize = 64 << 10;
const LARGEST_STEP: usize = 256 << 20;

#[global_allocator]
static HEAP: Doubling = Doubling;

struct Doubling;

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Doubling {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        keeping_ahead(|| unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        keeping_ahead(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline(always)]
fn keeping_ahead(allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let pages = memory_size::<0>();
    let block = allocate();
    if memory_size::<0>() != pages {
        reserve(pages.saturating_mul(PAGE).min(LARGEST_STEP));
    }
    block
}

/// Wasm memory never shrinks, so a block that is freed at once stays with the allocator.
#[cold]
fn reserve(size: usize) {
    let Ok(layout) = Layout::array::<u8>(size) else { return };
    // SAFETY: memory holds the stack, so the size is not zero, and the block is freed with its own layout.
    unsafe {
        let spare = std::hint::black_box(System.alloc(layout));
        if !spare.is_null() {
            System.dealloc(spare, layout);
        }
    }
}
