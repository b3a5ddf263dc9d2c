//! The ring of memory that plain columns are copied into.
//!
//! A write head goes round the ring, and frames are evicted oldest first, so the space ahead of it
//! is normally free. It steps over a column that later frames still share, and a copy that meets
//! one goes on behind it. So nothing is ever moved, and no free page is too small to use.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::{Range, RangeInclusive};

use super::pages::PageMap;

/// The unit of allocation: two cache lines.
const PAGE: usize = 128;
/// The ring is made of eight or more segments of 64 KiB to 16 MiB, so that it can give some back.
const SEGMENT_PAGES: RangeInclusive<usize> = (64 << 10) / PAGE..=(16 << 20) / PAGE;
/// One write in this many pages makes the system back all of them with memory.
const PAGES_PER_TOUCH: usize = 4096 / PAGE;
const END: u32 = u32::MAX;

#[repr(C, align(128))]
struct Page([MaybeUninit<u8>; PAGE]);

/// The arena's size for `bytes` of one column.
pub(super) fn rounded(bytes: usize) -> usize {
    bytes.next_multiple_of(PAGE)
}

#[derive(Default)]
struct Segment {
    /// Empty once the segment is released.
    memory: Box<[MaybeUninit<Page>]>,
    used: PageMap,
    free_pages: usize,
    /// Whether it takes new copies. A closed segment is released when it empties.
    is_open: bool,
}

impl Segment {
    fn new(pages: usize) -> Self {
        let mut memory = Box::<[Page]>::new_uninit_slice(pages);
        // Touching it now keeps page faults, which cost ten times the copy, out of later ticks.
        for page in memory.iter_mut().step_by(PAGES_PER_TOUCH) {
            // SAFETY: the pointer is from a reference. The write is volatile so that it stays.
            unsafe { page.as_mut_ptr().cast::<u8>().write_volatile(0) };
        }
        Self { memory, used: PageMap::new(pages), free_pages: pages, is_open: true }
    }

    fn bytes(&self, pages: Range<usize>) -> &[MaybeUninit<u8>] {
        let pages = &self.memory[pages];
        // SAFETY: any memory is valid as possibly uninitialised bytes.
        unsafe { std::slice::from_raw_parts(pages.as_ptr().cast(), size_of_val(pages)) }
    }

    fn bytes_mut(&mut self, pages: Range<usize>) -> &mut [MaybeUninit<u8>] {
        let pages = &mut self.memory[pages];
        // SAFETY: as above, and a page may hold any bytes.
        unsafe { std::slice::from_raw_parts_mut(pages.as_mut_ptr().cast(), size_of_val(pages)) }
    }
}

/// Consecutive pages of one segment, and the rest of their copy.
#[derive(Clone)]
struct Extent {
    segment: usize,
    pages: Range<usize>,
    next: u32,
}

/// One column's bytes in the arena: a chain of extents, nearly always of one.
pub(super) struct Stored(u32);

/// A place in the ring.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    segment: usize,
    page: usize,
}

#[derive(Default)]
pub(super) struct Arena {
    segments: Vec<Segment>,
    /// Pages in open segments, those of them that are free, and pages in closed segments.
    open_pages: usize,
    free_pages: usize,
    closed_pages: usize,
    /// Where the search for room goes on.
    pub(super) head: Head,
    extents: Vec<Extent>,
    spare_extents: Vec<u32>,
}

impl Arena {
    /// The bytes of memory that it holds.
    pub(super) fn size(&self) -> usize {
        (self.open_pages + self.closed_pages) * PAGE
    }

    /// The bytes of the segments that take new copies.
    pub(super) fn open_size(&self) -> usize {
        self.open_pages * PAGE
    }

    pub(super) fn free(&self) -> usize {
        self.free_pages * PAGE
    }

    /// Adds segments until the open ones hold `bytes`, or as near as whole pages allow.
    pub(super) fn grow_to(&mut self, bytes: usize) {
        let goal = bytes / PAGE;
        while self.open_pages < goal {
            let pages = goal.div_ceil(8).clamp(*SEGMENT_PAGES.start(), *SEGMENT_PAGES.end());
            let segment = Segment::new(pages.min(goal - self.open_pages));
            self.open_pages += segment.free_pages;
            self.free_pages += segment.free_pages;
            match self.segments.iter_mut().find(|released| released.memory.is_empty()) {
                Some(released) => *released = segment,
                None => self.segments.push(segment),
            }
        }
    }

    /// Closes segments until the open ones hold at most `bytes`.
    pub(super) fn close_to(&mut self, bytes: usize) {
        for index in (0..self.segments.len()).rev() {
            let segment = &mut self.segments[index];
            if self.open_pages * PAGE > bytes && std::mem::take(&mut segment.is_open) {
                self.open_pages -= segment.memory.len();
                self.free_pages -= segment.free_pages;
                self.closed_pages += segment.memory.len();
                self.release_if_drained(index);
            }
        }
    }

    fn release_if_drained(&mut self, index: usize) {
        let segment = &mut self.segments[index];
        if !segment.is_open && segment.free_pages == segment.memory.len() {
            self.closed_pages -= std::mem::take(segment).memory.len();
        }
    }

    /// Claims the next run of free pages, of at most `wanted`.
    fn claim(&mut self, wanted: usize) -> Extent {
        assert!(wanted <= self.free_pages, "the history makes room before it stores");
        loop {
            let segment = &mut self.segments[self.head.segment];
            let end = if segment.is_open { segment.memory.len() } else { 0 };
            let start = segment.used.first(self.head.page.min(end)..end, false);
            if start == end {
                self.head =
                    Head { segment: (self.head.segment + 1) % self.segments.len(), page: 0 };
                continue;
            }
            let pages = start..segment.used.first(start..end.min(start + wanted), true);
            segment.used.mark(pages.clone(), true);
            segment.free_pages -= pages.len();
            self.free_pages -= pages.len();
            self.head.page = pages.end;
            return Extent { segment: self.head.segment, pages, next: END };
        }
    }

    /// Copies `bytes` in. There must be room.
    pub(super) fn store(&mut self, mut bytes: &[MaybeUninit<u8>]) -> Stored {
        let (mut first, mut last) = (END, END);
        while !bytes.is_empty() {
            let extent = self.claim(bytes.len().div_ceil(PAGE));
            let memory = self.segments[extent.segment].bytes_mut(extent.pages.clone());
            let (part, rest) = bytes.split_at(bytes.len().min(memory.len()));
            memory[..part.len()].copy_from_slice(part);
            bytes = rest;

            let index = super::slab::insert(&mut self.extents, &mut self.spare_extents, extent);
            match last {
                END => first = index,
                last => self.extents[last as usize].next = index,
            }
            last = index;
        }
        Stored(first)
    }

    fn chain(&self, stored: &Stored) -> impl Iterator<Item = &Extent> {
        let get = |index: u32| self.extents.get(index as usize);
        std::iter::successors(get(stored.0), move |extent| get(extent.next))
    }

    /// Copies out as many bytes as were stored.
    pub(super) fn load(&self, stored: &Stored, mut out: &mut [MaybeUninit<u8>]) {
        for extent in self.chain(stored) {
            let memory = self.segments[extent.segment].bytes(extent.pages.clone());
            let (part, rest) = out.split_at_mut(out.len().min(memory.len()));
            part.copy_from_slice(&memory[..part.len()]);
            out = rest;
        }
    }

    /// Whether a copy keeps a closed segment from being released.
    pub(super) fn is_in_the_way(&self, stored: &Stored) -> bool {
        self.closed_pages > 0
            && self.chain(stored).any(|extent| !self.segments[extent.segment].is_open)
    }

    pub(super) fn release(&mut self, stored: Stored) {
        let mut index = stored.0;
        while let Some(Extent { segment, pages, next }) = self.extents.get(index as usize).cloned()
        {
            let home = &mut self.segments[segment];
            home.free_pages += pages.len();
            self.free_pages += if home.is_open { pages.len() } else { 0 };
            home.used.mark(pages, false);
            self.release_if_drained(segment);
            self.spare_extents.push(index);
            index = next;
        }
    }
}
