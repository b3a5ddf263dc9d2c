//! The memory of one segment of the arena.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

/// The unit of allocation: two cache lines.
pub(super) const PAGE: usize = 128;
const SYSTEM_PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// Whole pages, which the system has already backed with memory.
pub(super) struct Memory {
    start: NonNull<MaybeUninit<u8>>,
    layout: Layout,
}

// SAFETY: it owns its bytes, as a `Box` would.
unsafe impl Send for Memory {}
// SAFETY: it owns its bytes, and a write through a shared reference takes `unsafe`.
unsafe impl Sync for Memory {}

impl Memory {
    pub(super) fn new(pages: usize) -> Self {
        let size = pages * PAGE;
        let layout = Layout::from_size_align(size, if size < HUGE_PAGE { PAGE } else { HUGE_PAGE })
            .expect("a segment fits in the address space");
        if size == 0 {
            return Self { start: NonNull::dangling(), layout };
        }
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })
            .unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // A ring never comes back to a page while the processor remembers its address, so with
        // small pages each 4 KiB of a copy would wait for a walk of the page table.
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGE {
            // SAFETY: the range is ours, and the advice changes no byte. It may be declined.
            unsafe {
                libc::madvise(
                    start.as_ptr().cast(),
                    size / HUGE_PAGE * HUGE_PAGE,
                    libc::MADV_HUGEPAGE,
                )
            };
        }
        // Touching it now keeps page faults, which cost ten times the copy, out of later ticks.
        for offset in (0..size).step_by(SYSTEM_PAGE) {
            // SAFETY: the offset is within the allocation. The write is volatile so that it stays.
            unsafe { start.add(offset).write_volatile(0) };
        }
        Self { start: start.cast(), layout }
    }

    #[inline]
    pub(super) fn pages(&self) -> usize {
        self.layout.size() / PAGE
    }

    #[inline]
    pub(super) fn bytes(&self, pages: Range<usize>) -> &[MaybeUninit<u8>] {
        // SAFETY: it owns this many bytes, and any memory is valid as possibly uninitialised bytes.
        let all = unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.layout.size()) };
        &all[pages.start * PAGE..pages.end * PAGE]
    }

    /// The start of `page`. Unlike a slice, it stays valid when the address of another is taken.
    #[inline]
    pub(super) fn address(&self, page: usize) -> *mut MaybeUninit<u8> {
        self.start.as_ptr().wrapping_add(page * PAGE)
    }
}

impl Default for Memory {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr().cast(), self.layout) }
        }
    }
}
