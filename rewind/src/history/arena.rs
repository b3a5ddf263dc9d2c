//! The ring of memory that plain columns are copied into.
//!
//! A write head goes round the ring, and frames are evicted oldest first, so the space ahead of it
//! is normally free. It steps over a column that later frames still share, and a copy that meets
//! one goes on behind it. So nothing is ever moved, and no free page is too small to use.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::{Range, RangeInclusive};

use retick::Workers;

use super::memory::{Memory, PAGE};
use super::pages::PageMap;
use super::transfers::Transfers;

/// The ring is made of eight or more segments of 64 KiB to 16 MiB, so that it can give some back.
const SEGMENT_PAGES: RangeInclusive<usize> = (64 << 10) / PAGE..=(16 << 20) / PAGE;
const END: u32 = u32::MAX;

/// The arena's size for `bytes` of one column.
pub(super) fn rounded(bytes: usize) -> usize {
    bytes.next_multiple_of(PAGE)
}

#[derive(Default)]
struct Segment {
    /// Empty once the segment is released.
    memory: Memory,
    used: PageMap,
    free_pages: usize,
    /// Whether it takes new copies. A closed segment is released when it empties.
    is_open: bool,
}

impl Segment {
    fn new(pages: usize) -> Self {
        let (memory, used) = (Memory::new(pages), PageMap::new(pages));
        Self { memory, used, free_pages: pages, is_open: true }
    }
}

/// Consecutive pages of one segment, and the rest of their copy.
#[derive(Clone, Copy)]
struct Extent {
    segment: u32,
    start: u32,
    end: u32,
    next: u32,
}

impl Extent {
    const EMPTY: Self = Self { segment: 0, start: 0, end: 0, next: END };

    fn pages(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One column's bytes in the arena: a chain of extents. It is nearly always of one, so the first is
/// here, and finding the bytes costs no cache miss.
#[derive(Clone, Copy)]
pub(super) struct Stored(Extent);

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
    /// The extents that follow a first one.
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
            match self.segments.iter_mut().find(|released| released.memory.pages() == 0) {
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
                self.open_pages -= segment.memory.pages();
                self.free_pages -= segment.free_pages;
                self.closed_pages += segment.memory.pages();
                self.release_if_drained(index);
            }
        }
    }

    fn release_if_drained(&mut self, index: usize) {
        let segment = &mut self.segments[index];
        if !segment.is_open && segment.free_pages == segment.memory.pages() {
            self.closed_pages -= std::mem::take(segment).memory.pages();
        }
    }

    /// Claims the next run of free pages, of at most `wanted`.
    #[inline]
    fn claim(&mut self, wanted: usize) -> Extent {
        assert!(wanted <= self.free_pages, "the history makes room before it stores");
        loop {
            let segment = &mut self.segments[self.head.segment];
            let end = if segment.is_open { segment.memory.pages() } else { 0 };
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
            let [segment, start, end] =
                [self.head.segment, pages.start, pages.end].map(|n| n as u32);
            return Extent { segment, start, end, next: END };
        }
    }

    /// Takes pages for `bytes`. There must be room.
    #[inline]
    pub(super) fn allocate(&mut self, bytes: usize) -> Stored {
        let mut wanted = bytes.div_ceil(PAGE);
        let mut first = if wanted == 0 { Extent::EMPTY } else { self.claim(wanted) };
        let mut last = END;
        wanted -= first.pages().len();
        while wanted > 0 {
            let extent = self.claim(wanted);
            let index = super::slab::insert(&mut self.extents, &mut self.spare_extents, extent);
            self.extents.get_mut(last as usize).unwrap_or(&mut first).next = index;
            (last, wanted) = (index, wanted - extent.pages().len());
        }
        Stored(first)
    }

    /// Fills allocations with their bytes, on `helpers` if there are any.
    ///
    /// # Safety
    /// Each allocation is this arena's, has not been released, and comes once.
    #[inline]
    pub(super) unsafe fn store<'a>(
        &mut self,
        helpers: Option<(Workers<'_>, &mut Transfers)>,
        columns: impl Iterator<Item = (Stored, &'a [MaybeUninit<u8>])>,
    ) {
        // SAFETY: a part fits its extent, no two of the extents overlap, and the
        // arena is borrowed exclusively.
        unsafe {
            match helpers {
                Some((workers, transfers)) => {
                    transfers.clear();
                    self.for_each_part(columns, |part, to| transfers.add(part, to));
                    transfers.run(workers);
                }
                None => self.for_each_part(columns, |part, to| {
                    to.copy_from_nonoverlapping(part.as_ptr(), part.len());
                }),
            }
        }
    }

    /// Calls `visit` with each extent's share of the bytes, and its address.
    #[inline]
    fn for_each_part<'a>(
        &self,
        columns: impl Iterator<Item = (Stored, &'a [MaybeUninit<u8>])>,
        mut visit: impl FnMut(&'a [MaybeUninit<u8>], *mut MaybeUninit<u8>),
    ) {
        columns.for_each(|(stored, mut bytes)| {
            for extent in self.chain(stored) {
                let (part, rest) = bytes.split_at(bytes.len().min(extent.pages().len() * PAGE));
                visit(
                    part,
                    self.segments[extent.segment as usize].memory.address(extent.start as usize),
                );
                bytes = rest;
            }
        });
    }

    fn chain(&self, Stored(first): Stored) -> impl Iterator<Item = Extent> {
        let first = Some(first).filter(|first| !first.pages().is_empty());
        std::iter::successors(first, |extent| self.extents.get(extent.next as usize).copied())
    }

    /// Calls `visit` with each part of the first `len` bytes that were stored, and its offset.
    #[inline]
    pub(super) fn read(
        &self,
        stored: Stored,
        len: usize,
        mut visit: impl FnMut(&[MaybeUninit<u8>], usize),
    ) {
        let mut offset = 0;
        for extent in self.chain(stored) {
            let memory = self.segments[extent.segment as usize].memory.bytes(extent.pages());
            let part = &memory[..memory.len().min(len - offset)];
            visit(part, offset);
            offset += part.len();
        }
    }

    /// Whether a copy keeps a closed segment from being released.
    #[inline]
    pub(super) fn is_in_the_way(&self, stored: Stored) -> bool {
        self.closed_pages > 0
            && self.chain(stored).any(|extent| !self.segments[extent.segment as usize].is_open)
    }

    pub(super) fn release(&mut self, Stored(mut extent): Stored) {
        while !extent.pages().is_empty() {
            let (home, pages) = (&mut self.segments[extent.segment as usize], extent.pages());
            home.free_pages += pages.len();
            self.free_pages += if home.is_open { pages.len() } else { 0 };
            home.used.mark(pages, false);
            self.release_if_drained(extent.segment as usize);

            let Some(&next) = self.extents.get(extent.next as usize) else { return };
            self.spare_extents.push(extent.next);
            extent = next;
        }
    }
}
