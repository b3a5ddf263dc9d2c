//! The memory of a column, on huge pages where that pays.
//!
//! A system walks many columns at once, and in a large table each would wait for the page table at
//! every 4 KiB.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

const HUGE_PAGE: usize = 2 << 20;
/// A column with fewer rows, or less than half a huge page, stays on small pages.
const MANY_ROWS: usize = 1 << 16;
/// Columns on huge pages start at different multiples of this, or they would share cache sets.
const STAGGER: usize = 33 * 64;
const STAGGERS: usize = 61;

/// The layout to ask for, if values of `layout` belong on huge pages.
fn on_huge_pages(layout: Layout, rows: usize) -> Option<Layout> {
    let pays = cfg!(target_os = "linux") && rows >= MANY_ROWS && layout.size() >= HUGE_PAGE / 2;
    if !pays || !STAGGER.is_multiple_of(layout.align()) {
        return None;
    }
    // The last page is a huge one only if half of it is used.
    let whole_pages = (layout.size() + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE;
    Layout::from_size_align(whole_pages.max(layout.size() + STAGGER * STAGGERS), HUGE_PAGE).ok()
}

/// Memory for `rows` values that together have `layout`. Give each column of a table another `place`.
///
/// # Safety
/// The size is not zero.
pub(super) unsafe fn allocate(layout: Layout, rows: usize, place: usize) -> NonNull<u8> {
    let huge = on_huge_pages(layout, rows);
    let layout = huge.unwrap_or(layout);
    // SAFETY: the size is not zero, and a huge layout is no smaller.
    let start = NonNull::new(unsafe { alloc::alloc(layout) })
        .unwrap_or_else(|| alloc::handle_alloc_error(layout));
    if huge.is_none() {
        return start;
    }
    // SAFETY: the range is ours, and the advice changes no byte. It may be declined.
    #[cfg(target_os = "linux")]
    unsafe {
        let whole_pages = layout.size() / HUGE_PAGE * HUGE_PAGE;
        libc::madvise(start.as_ptr().cast(), whole_pages, libc::MADV_HUGEPAGE);
    }
    // SAFETY: the layout has room for any stagger.
    unsafe { start.add(place % STAGGERS * STAGGER) }
}

/// # Safety
/// `data` came from [`allocate`] with these arguments, and is not used again.
pub(super) unsafe fn free(data: NonNull<u8>, layout: Layout, rows: usize) {
    // SAFETY: `allocate` chose the same layout from the same arguments. A stagger is less than the
    // alignment of a huge page, so rounding down finds the start.
    unsafe {
        match on_huge_pages(layout, rows) {
            Some(huge) => alloc::dealloc(data.as_ptr().sub(data.addr().get() % HUGE_PAGE), huge),
            None => alloc::dealloc(data.as_ptr(), layout),
        }
    }
}
