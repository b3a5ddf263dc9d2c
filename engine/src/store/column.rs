//! Aligned memory for the values of one type.

use std::alloc::Layout;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::allocation::{allocate, free};
use super::registry::ComponentId;
use crate::describe::Description;

/// A cache line, so that no two columns share one and vector loads start aligned.
const LEAST_ALIGNMENT: usize = 64;

/// An allocation for values of a described type. Its owner knows how many are initialised.
pub(crate) struct Column {
    data: NonNull<u8>,
    /// The size of a value, kept here because every move of a row needs it.
    pub(super) size: usize,
    pub(crate) component: ComponentId,
    capacity: usize,
    /// Names the contents, or is 0 if they were written since it was handed out.
    pub(super) version: AtomicU64,
    pub(crate) ty: Arc<Description>,
}

// SAFETY: a column owns its values, and every described type is `Send + Sync`.
unsafe impl Send for Column {}
// SAFETY: every described type is `Sync`, and a write through a shared column takes `unsafe`.
unsafe impl Sync for Column {}

impl Column {
    pub(super) fn new(ty: Arc<Description>, component: ComponentId) -> Self {
        let align = ty.layout.align().max(LEAST_ALIGNMENT);
        let data = NonNull::new(ptr::without_provenance_mut(align)).expect("an alignment is not 0");
        Self {
            data,
            size: ty.layout.size(),
            component,
            capacity: 0,
            version: AtomicU64::new(0),
            ty,
        }
    }

    fn layout(&self, capacity: usize) -> Layout {
        let align = self.ty.layout.align().max(LEAST_ALIGNMENT);
        (self.size.checked_mul(capacity))
            .and_then(|bytes| Layout::from_size_align(bytes, align).ok())
            .expect("a column fits in the address space")
    }

    /// Makes room for `capacity` values, keeping the first `len`, which must not exceed the old room.
    pub(super) fn grow(&mut self, capacity: usize, len: usize) {
        assert!(len <= self.capacity);
        if capacity <= self.capacity {
            return;
        }
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        if new.size() > 0 {
            // SAFETY: the size is not zero.
            let data = unsafe { allocate(new, capacity, self.component.index()) };
            if old.size() > 0 {
                // SAFETY: both allocations hold `len` values, and the old one has the old layout.
                unsafe {
                    data.copy_from_nonoverlapping(self.data, len * self.size);
                    free(self.data, old, self.capacity);
                }
            }
            self.data = data;
        }
        self.capacity = capacity;
    }

    #[inline]
    pub(crate) fn data(&self) -> *mut u8 {
        self.data.as_ptr()
    }

    /// The address of `row`. It may be used only if the row is within the capacity.
    #[inline]
    pub(super) fn at(&self, row: usize) -> *mut u8 {
        self.data().wrapping_add(row * self.size)
    }

    /// Whether it is a marker's, so that a snapshot needs nothing of it but the number of rows.
    #[inline]
    pub(super) fn is_void(&self) -> bool {
        self.size == 0 && self.component != ComponentId::ABSENT && self.ty.plain
    }

    /// Asks the processor for the first lines. Its own prefetcher is slow to start on a short column.
    #[inline]
    pub(crate) fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..8 {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch of any address is allowed, and SSE is part of x86-64.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(self.data().wrapping_add(64 * line).cast()) };
        }
    }

    /// Notes that the contents are about to change.
    #[inline]
    pub(crate) fn touch(&self) {
        // Reading first keeps the line shared when several threads write rows of one column.
        if self.version.load(Ordering::Relaxed) != 0 {
            // It happens once between two records.
            cold();
            self.version.store(0, Ordering::Relaxed);
        }
    }

    /// Makes the first `count` values copies of those at `from`, reusing their allocations.
    ///
    /// # Safety
    /// There is room for `count` values, the first `len` are initialised, and `from` points to
    /// `count` others of this type. After a panic the caller must treat none as initialised.
    pub(super) unsafe fn assign(&mut self, len: usize, from: *const u8, count: usize) {
        let ops = &self.ty.ops;
        let reused = if self.ty.plain { 0 } else { len.min(count) };
        // SAFETY: there is room for `count` values. The first `len` are initialised, so they can be
        // overwritten or dropped, and the last copy fills only rows that hold no value.
        unsafe {
            ops.copy_over(from, self.data(), reused);
            ops.destroy(self.at(reused), len - reused);
            ops.copy(from.add(reused * self.size), self.at(reused), count - reused);
        }
    }
}

impl Drop for Column {
    fn drop(&mut self) {
        let layout = self.layout(self.capacity);
        if layout.size() > 0 {
            // SAFETY: `grow` allocated it with this layout.
            unsafe { free(self.data, layout, self.capacity) }
        }
    }
}

/// Copies one value. Most are small, and for those a call to memcpy costs more than the copy.
///
/// # Safety
/// Both are valid for `size` bytes, and they do not overlap.
#[inline(always)]
pub(super) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: both are valid for `size` bytes and apart, and in each arm `N <= size <= 2 * N`.
    unsafe {
        match size {
            8..=16 => both_ends::<8>(from, to, size),
            4..8 => both_ends::<4>(from, to, size),
            0 => {}
            17..=32 => both_ends::<16>(from, to, size),
            33..=64 => both_ends::<32>(from, to, size),
            _ => ptr::copy_nonoverlapping(from, to, size),
        }
    }
}

/// Copies a value with two moves of `N` bytes, which may overlap each other.
///
/// # Safety
/// Both are valid for `size` bytes, they do not overlap, and `N <= size <= 2 * N`.
#[inline(always)]
pub(super) unsafe fn both_ends<const N: usize>(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: `size` is at least `N`, so both copies are within bounds.
    unsafe {
        ptr::copy_nonoverlapping(from, to, N);
        ptr::copy_nonoverlapping(from.add(size - N), to.add(size - N), N);
    }
}

/// Marks the branch that calls it as seldom taken. `std::hint::cold_path` needs Rust 1.95.
#[cold]
#[inline]
fn cold() {}
